//! Puts a command line in the order that clap expects, so that flags may stand anywhere, text may start with a dash,
//! and an address needs no command before it.

use browse_protocol::{Code, Error, Target, roles, url};
use clap::Command;

use super::{actions, errors};
use crate::errors::invalid;

struct Flag {
    name: String,
    /// `--name` or `--name=value`.
    whole: String,
}

/// Builds only the subcommands that these words may name. Building all of them takes as long as a short command.
pub fn build_subcommands(grammar: &mut Command, typed: &[String]) {
    let named = |command: &&mut Command| {
        command.get_name() == "open" || typed.iter().any(|word| word.eq_ignore_ascii_case(command.get_name()))
    };
    grammar.get_subcommands_mut().filter(named).for_each(Command::build);
    let is_known = |word: &str| flag_name(word).is_some_and(|name| takes_value(grammar, name).is_some());
    if typed.iter().any(|word| word.starts_with(['-', '–', '—']) && !is_known(word)) {
        grammar.get_subcommands_mut().for_each(Command::build);
    }
}

/// Reorders the words as `browse <global flags> <command…> <its flags> -- <operands>`.
pub fn normalize(grammar: &Command, typed: &[String]) -> Result<Vec<String>, Error> {
    let (mut flags, words) = split_flags(grammar, typed)?;
    let mut words = words.into_iter().peekable();
    if words.next_if(|word| word == "help").is_some() || (words.peek().is_none() && typed.is_empty()) {
        flags.push(Flag { name: "help".into(), whole: "--help".into() });
    }

    let mut path = Vec::new();
    let mut command = grammar;
    while let Some(inner) = words.peek().and_then(|word| command.find_subcommand(word.to_ascii_lowercase())) {
        path.push(inner.get_name().to_owned());
        command = inner;
        words.next();
    }
    let wants_help = flags.iter().any(|flag| matches!(flag.name.as_str(), "help" | "version"));
    match words.peek() {
        Some(first) if path.is_empty() => {
            check_address(grammar, first)?;
            path.push("open".to_owned());
            command = grammar.find_subcommand("open").unwrap_or(grammar);
        }
        Some(word) if command.has_subcommands() => return Err(errors::unknown_subcommand(command, Some(word))),
        None if path.is_empty() && !wants_help => return Err(invalid("no command was given; see `browse --help`")),
        None if command.is_subcommand_required_set() && !wants_help => {
            return Err(errors::unknown_subcommand(command, None));
        }
        _ => {}
    }

    let (mut general, mut own) = (Vec::new(), Vec::new());
    for flag in flags {
        if flag.name == "version" || declares(grammar, &flag.name) {
            general.push(flag.whole);
        } else if flag.name == "help" || declares(command, &flag.name) {
            own.push(flag.whole);
        } else {
            return Err(errors::unknown_flag(grammar, command, &path.join(" "), &flag.name));
        }
    }
    let dashes = words.peek().map(|_| "--".to_owned());
    Ok(["browse".to_owned()].into_iter().chain(general).chain(path).chain(own).chain(dashes).chain(words).collect())
}

fn split_flags(grammar: &Command, typed: &[String]) -> Result<(Vec<Flag>, Vec<String>), Error> {
    let (mut flags, mut words) = (Vec::new(), Vec::new());
    let mut typed = typed.iter().peekable();
    while let Some(word) = typed.next() {
        let word = match word.as_str() {
            "--" => break,
            "-h" => "--help",
            "-V" => "--version",
            word => word,
        };
        let Some(name) = flag_name(word) else {
            check_not_meant_as_flag(grammar, word)?;
            words.push(word.to_owned());
            continue;
        };
        let mut whole = word.to_owned();
        if !word.contains('=') && takes_value(grammar, name) == Some(true) {
            let is_flag = |next: &str| flag_name(next).is_some_and(|name| takes_value(grammar, name).is_some());
            let value = typed.next().filter(|next| name == "chrome-arg" || !is_flag(next));
            let mut value =
                vec![value.ok_or_else(|| invalid(format!("--{name} has no value; put one after it")))?.as_str()];
            while let Some(more) = typed.next_if(|next| continues_value(grammar, name, &words, next)) {
                value.push(more);
            }
            whole = format!("{word}={}", joined(name, &value)?);
        }
        flags.push(Flag { name: name.to_owned(), whole });
    }
    words.extend(typed.cloned());
    Ok((flags, words))
}

/// Whether `next` is more of an unquoted value, as in `fill Code 42 --query order total`. It is when the command,
/// which so far has `words`, needs no further operand.
fn continues_value(grammar: &Command, flag: &str, words: &[String], next: &str) -> bool {
    let is_dashed = matches!(next, "--" | "-h" | "-V") || flag_name(next).is_some();
    if !matches!(flag, "query" | "in" | "watch" | "until")
        || is_dashed
        || check_not_meant_as_flag(grammar, next).is_err()
    {
        return false;
    }
    let Some((command, operands)) = words.split_first() else { return false };
    match (command.to_ascii_lowercase().as_str(), operands) {
        ("set", _) => operands.iter().any(|word| word.contains('=')) && !next.contains('='),
        ("back" | "forward" | "reload", _) | ("if" | "each" | "dialog", [_, _, ..]) | ("if" | "each", [_]) => true,
        ("dialog", [answer]) => answer == "dismiss",
        ("tab", [which]) => which != "new" && which != "close",
        ("diff", _) => !next.starts_with("ccr_"),
        ("expect", operands) => flag == "in" && !operands.is_empty(),
        ("run" | "do", _) => !operands.is_empty(),
        // After `--in`, the words of a view are its query.
        ("snapshot" | "extract", _) => flag == "query" && !url::has_scheme(next),
        ("open" | "wait" | "read" | "tab", _) => flag == "query" && !operands.is_empty(),
        (address, _) if grammar.find_subcommand(address).is_none() => flag == "query",
        _ => actions::is_complete(words),
    }
}

fn joined(flag: &str, value: &[&str]) -> Result<String, Error> {
    match (flag, value) {
        ("watch", [_, _, ..]) => Err(invalid("there are words after the value of --watch; quote the expression")),
        ("in", [role, name]) if roles::is_role(role) => {
            Ok(Target::Name { role: Some((*role).to_owned()), name: (*name).to_owned() }.to_string())
        }
        _ => Ok(value.join(" ")),
    }
}

fn flag_name(word: &str) -> Option<&str> {
    let name = word.strip_prefix("--")?.split('=').next()?;
    let shaped = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_');
    shaped.then_some(name)
}

/// `-5` and `- milk` are text. `-i`, `-json` and a dash from a word processor were meant as flags.
fn check_not_meant_as_flag(grammar: &Command, word: &str) -> Result<(), Error> {
    let Some(name) = word.strip_prefix(['-', '–', '—']) else { return Ok(()) };
    if takes_value(grammar, name).is_some() {
        return Err(invalid(format!(
            "{word} is not a flag; write --{name} with two plain hyphens, or put text after --"
        )));
    }
    if word.len() == 2 && name.chars().all(|c| c.is_ascii_alphabetic()) {
        return Err(invalid(format!("{word} is not a flag; see `browse --help`, or put text after --")));
    }
    Ok(())
}

fn declares(command: &Command, name: &str) -> bool {
    command.get_arguments().any(|argument| argument.get_long() == Some(name))
}

/// `None` when no command has this flag. A name means the same in every command that has it.
fn takes_value(command: &Command, name: &str) -> Option<bool> {
    let own = command.get_arguments().find(|argument| argument.get_long() == Some(name));
    own.map(|argument| argument.get_action().takes_values())
        .or_else(|| command.get_subcommands().find_map(|inner| takes_value(inner, name)))
}

fn check_address(grammar: &Command, word: &str) -> Result<(), Error> {
    match url::resolve(word) {
        Err(error) if error.code == Code::InvalidArguments && !word.contains([':', '/']) => {
            Err(errors::unknown_command(grammar, word))
        }
        other => other.map(drop),
    }
}
