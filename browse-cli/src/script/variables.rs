//! Which of a line's variables are secrets, and whether their values go anywhere but to a site.

use browse_protocol::credentials::{self, Place, is_credential, words_of};
use browse_protocol::{Action, Command, Inputs, Secret, SessionOptions, url};

use super::lexer::Line;
use crate::args::late::Values;
use crate::args::{Job, Parser, Step};
use crate::settings::Settings;

/// These say what to look at, however random their values seem.
const ORDINARY_WORDS: &str = "host id order page path query search sku slug";
const MIN_TOKEN_CHARS: usize = 12;
/// Parses as an address, a text, a header and a login.
const STAND_IN: &str = "http://variable.invalid/";

/// The name of each variable that holds a secret, with that secret.
pub fn secrets(line: &Line, opens: Option<&str>, settings: &Settings) -> Vec<(String, Secret)> {
    let address = opens.unwrap_or_default();
    let credentials = credentials_in(address, &line.words);
    let mut secrets = Vec::new();
    for (name, value) in line.variables.iter().map(|used| (&used.name, used.value.as_str())) {
        let is_secret = if settings.is_confined_server {
            !names_allowed_site(value, address, settings)
        } else {
            (name != "PWD" && is_credential(name, value, Place::Variable))
                || credentials.iter().any(|credential| credential.contains(value))
                || (!address.is_empty() && looks_random(value) && !is_ordinary(name))
        };
        // A variable that holds a whole address, such as a sign-in link, may have a secret inside.
        let parts = credentials.iter().copied().filter(|credential| value.contains(credential));
        let parts = parts.chain(credentials::find_tokens(value).into_iter().map(|found| &value[found.at]));
        let found: Vec<_> = if is_secret { vec![value] } else { parts.collect() };
        secrets.extend(found.into_iter().map(|secret| (name.clone(), Secret::new(secret))));
    }
    secrets
}

/// The same for cells and the values of `--as`. They are data, so none is taken for a secret by its looks alone.
pub fn secret_values(values: &Values, opens: Option<&str>) -> Vec<(String, Secret)> {
    let address = opens.unwrap_or_default();
    let in_address: Vec<&str> = credentials::find(address).into_iter().map(|found| &address[found.at]).collect();
    let secrets_in = |(name, value): (&String, &String)| {
        let parts = in_address.iter().copied().filter(|credential| value.contains(credential));
        let parts = parts.chain(credentials::find_tokens(value).into_iter().map(|found| &value[found.at]));
        let found: Vec<&str> = if is_credential(name, value, Place::Variable) { vec![value] } else { parts.collect() };
        found.into_iter().map(|secret| (name.clone(), Secret::new(secret))).collect::<Vec<_>>()
    };
    values.iter().flat_map(secrets_in).collect()
}

/// For a `do`, the line with names in place of the values that went into its goal, which a model will read.
pub fn with_names_in_goal(line: &Line, values: &Values, parser: &mut Parser) -> Option<Line> {
    let mut goal = |line: &Line| match parser.parse_with(&line.words, values).ok()?.job {
        Job::Step(Step::Do(goal)) => Some(goal.text),
        _ => None,
    };
    let mut named = Some(line).filter(|line| !line.variables.is_empty() && goal(line).is_some())?.clone();
    // Backwards, so that the offsets of the others stay right.
    for (nth, used) in line.variables.iter().enumerate().rev() {
        let mut tried = named.clone();
        let (word, end) = (tried.words.get_mut(used.word)?, used.offset + used.value.len());
        let runs_on = word.get(end..)?.starts_with(|c: char| c.is_alphanumeric() || c == '_');
        word.replace_range(
            used.offset..end,
            &if runs_on { format!("${{{}}}", used.name) } else { format!("${}", used.name) },
        );
        if goal(&tried).is_some_and(|text| Some(text) != goal(&named)) {
            tried.variables.remove(nth);
            named = tried;
        }
    }
    Some(named)
}

/// Whether the variables decide nothing but the text to enter, the address to open, and credentials. Anywhere else, as
/// in a query or a target, the command's result would tell the caller about the value.
pub fn only_reach_the_site(line: &Line, values: &Values, parser: &mut Parser, settings: &Settings) -> bool {
    let mut masked = line.words.clone();
    let is_set = line.words.first().is_some_and(|word| word == "set");
    // Backwards, so that a word's first variable decides.
    for used in line.variables.iter().rev() {
        if let Some((masked, word)) = masked.get_mut(used.word).zip(line.words.get(used.word)) {
            let flag = ["--header=", "--http-auth="].into_iter().find(|flag| word.starts_with(flag));
            let label = word.get(..used.offset).filter(|_| is_set);
            *masked = format!("{}{STAND_IN}", flag.or(label).unwrap_or_default());
        }
    }
    let mut remainder = |words: &[String]| {
        let parsed = parser.parse_with(words, values).ok()?;
        let Job::Step(Step::Send(command)) = parsed.job else { return None };
        let Settings { options, timeout, json, .. } = settings.for_step(parsed.flags).ok()?;
        Some((
            without_site_data(command),
            SessionOptions { headers: Vec::new(), http_auth: None, ..options },
            timeout,
            json,
        ))
    };
    remainder(&line.words).is_some_and(|real| remainder(&masked) == Some(real))
}

fn without_site_data(mut command: Command) -> Command {
    match &mut command {
        Command::View { url: Some(text), .. }
        | Command::TabNew { url: Some(text), .. }
        | Command::Dialog { text: Some(text), .. } => text.clear(),
        Command::Act(act) => clear_text(&mut act.action),
        Command::Batch(batch) => match &mut batch.inputs {
            Inputs::Uids { action, .. } | Inputs::All { action, .. } | Inputs::Repeated { action, .. } => {
                clear_text(action)
            }
            Inputs::Fields { fields, .. } => fields.iter_mut().for_each(|(_, value)| value.clear()),
        },
        _ => {}
    }
    command
}

fn clear_text(action: &mut Action) {
    match action {
        Action::Fill { text, .. } | Action::Type { text, .. } => text.clear(),
        Action::Select { options } => options.clear(),
        _ => {}
    }
}

/// Whether the value is the start of the address, as `$BASE_URL` is, and tells the caller of nothing but a site that it
/// was given.
fn names_allowed_site(value: &str, address: &str, settings: &Settings) -> bool {
    let Ok(site) = url::resolve(value) else { return false };
    let is_given = match &settings.options.allowed_hosts {
        Some(hosts) => url::host_allowed(&site, hosts),
        None => site.matches('/').count() == 3 && site.ends_with('/'),
    };
    site.starts_with("http") && !site.contains('@') && is_given && address.starts_with(site.trim_end_matches('/'))
}

/// The credentials in the address, as they were written.
fn credentials_in<'a>(address: &str, words: &'a [String]) -> Vec<&'a str> {
    let typed = words.iter().find(|word| url::resolve(word).is_ok_and(|resolved| resolved == address));
    let found = |typed: &'a String| credentials::find(typed).into_iter().map(|found| &typed[found.at]);
    typed.into_iter().flat_map(found).collect()
}

fn is_ordinary(name: &str) -> bool {
    words_of(name).iter().any(|word| ORDINARY_WORDS.split(' ').any(|listed| listed == word))
}

fn looks_random(value: &str) -> bool {
    value.len() >= MIN_TOKEN_CHARS
        && value.chars().all(|c| c.is_ascii_alphanumeric() || "_-+=".contains(c))
        && value.contains(|c: char| c.is_ascii_digit())
        && value.contains(|c: char| c.is_ascii_alphabetic())
}
