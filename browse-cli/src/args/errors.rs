//! One-line errors for bad arguments. Clap's own span many lines and repeat values, which may be passwords.

use std::error::Error as _;

use browse_protocol::{Code, Error, Verb};
use clap::Command;
use clap::error::{ContextKind, ErrorKind};

use crate::errors::invalid;

/// What other tools call our commands.
const SYNONYMS: &[(&str, &str)] = &[
    ("goto go navigate visit", "open"),
    ("view look find search get query", "snapshot"),
    ("text markdown", "read"),
    ("evaluate js exec", "eval"),
    ("quit exit stop kill", "close"),
    ("refresh", "reload"),
    ("key", "press"),
    ("tap", "click"),
    ("input", "fill"),
    ("choose", "select"),
    ("sleep", "wait"),
    ("batch", "run"),
    ("for foreach", "each"),
    ("fi done endif", "end"),
    ("version", "--version"),
];

pub fn unknown_command(grammar: &Command, word: &str) -> Error {
    let advice = match suggest(word, grammar.get_subcommands().map(Command::get_name)) {
        Some(command) => format!("did you mean `browse {command}`?"),
        None => "see `browse --help`, or write a one-word host with http://".to_owned(),
    };
    invalid(format!("{} is neither a command nor an address; {advice}", quoted_if_safe(word)))
}

pub fn unknown_subcommand(command: &Command, word: Option<&str>) -> Error {
    let name = command.get_name();
    let what = word
        .map_or_else(|| format!("`{name}` is incomplete"), |word| format!("`{name}` has no {}", quoted_if_safe(word)));
    let choices: Vec<_> = command.get_subcommands().map(Command::get_name).filter(|name| *name != "help").collect();
    invalid(format!("{what}; use `browse {name} {}`", choices.join("|")))
}

pub fn unknown_flag(grammar: &Command, command: &Command, path: &str, name: &str) -> Error {
    let known = command.get_arguments().chain(grammar.get_arguments()).filter_map(clap::Arg::get_long);
    let advice = match nearest(name, known) {
        Some(flag) => format!("did you mean --{flag}?"),
        None => format!("see `browse {path} --help`, or put text after --"),
    };
    invalid(format!("`{path}` has no flag --{name:.32}; {advice}"))
}

pub fn unknown_action(target: &str, word: &str) -> Error {
    let actions: Vec<_> = Verb::ALL.iter().map(|verb| verb.name()).collect();
    let advice = match suggest(word, actions.iter().copied()).filter(|action| actions.contains(action)) {
        _ if actions.contains(&target) => format!("the target comes first: `browse act <target> {target}`"),
        Some(action) => format!("did you mean {action}?"),
        None => format!("use one of {}", actions.join(" ")),
    };
    Error::new(Code::UnknownAction, format!("{} is not an action; {advice}", quoted_if_safe(word)))
}

pub fn from_clap(error: &clap::Error, normalized: &[String]) -> Error {
    let command = normalized.iter().skip(1).find(|word| !word.starts_with('-')).map_or("", String::as_str);
    let context = |kind| error.get(kind).map(ToString::to_string).unwrap_or_default();
    let argument = context(ContextKind::InvalidArg);
    let help = format!("see `browse {command} --help`");
    invalid(match error.kind() {
        ErrorKind::MissingRequiredArgument => format!("`{command}` needs {argument}; {help}"),
        ErrorKind::ArgumentConflict => {
            format!("{argument} does not go with {}; drop one", context(ContextKind::PriorArg))
        }
        ErrorKind::ValueValidation => {
            format!("bad value for {argument}; {}", error.source().map_or(help, ToString::to_string))
        }
        ErrorKind::InvalidValue if !context(ContextKind::ValidValue).is_empty() => {
            format!("bad value for {argument}; use one of {}", context(ContextKind::ValidValue))
        }
        ErrorKind::InvalidValue => format!("{argument} is empty; {help}"),
        ErrorKind::TooManyValues => format!("{argument} takes no value; drop the ="),
        _ => format!("`{command}` was given too many words; quote a value that has spaces, or {help}"),
    })
}

fn suggest<'a>(word: &str, choices: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let synonym = SYNONYMS.iter().find(|(theirs, _)| theirs.split(' ').any(|theirs| theirs == word));
    synonym.map(|(_, ours)| *ours).or_else(|| nearest(word, choices))
}

fn nearest<'a>(word: &str, choices: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.chars().take(32).collect::<String>().to_lowercase();
    let distance = |choice: &str| match word.len() >= 3 && choice.starts_with(&word) {
        true => 1,
        false => strsim::damerau_levenshtein(&word, choice),
    };
    let close_enough = (word.len() / 3).clamp(1, 3);
    choices.min_by_key(|choice| distance(choice)).filter(|choice| distance(choice) <= close_enough)
}

/// Only a short alphabetic word is echoed. Anything else may be a credential that was meant as a flag's value.
fn quoted_if_safe(word: &str) -> String {
    let plain = (1..=24).contains(&word.len()) && word.chars().all(|c| c.is_alphabetic() || c == '-');
    if plain { format!("`{word}`") } else { "that word".to_owned() }
}
