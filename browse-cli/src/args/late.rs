//! Values that a script learns as it runs: the cells of `--csv`, and those of `get --as`.
//!
//! They are data from outside, and must stay text. So a line is parsed with a placeholder for each, and the value goes
//! into the parsed command. It can then be no command, flag, uid, selector or JavaScript, whatever it holds.

use std::borrow::Cow;
use std::collections::HashMap;

use browse_protocol::{Command, Error, limits, url};
use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::job::{Job, Step};
use crate::errors::invalid;

/// Stands on both sides of a name. No script can hold it.
const MARK: char = '\u{1}';
/// The flags whose values are parsed as targets, conditions or JavaScript.
const PARSED_FLAGS: [&str; 5] = ["--in=", "--where=", "--next=", "--js=", "--watch="];
const IN_PATH: &AsciiSet = &CONTROLS.add(b'?').add(b'#').add(b'\\');
const IN_QUERY: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

pub type Values = HashMap<String, String>;

pub fn placeholder(name: &str) -> String {
    format!("{MARK}{name}{MARK}")
}

/// The name in a text that is just a placeholder.
pub fn name_in(text: &str) -> Option<&str> {
    text.strip_prefix(MARK)?.strip_suffix(MARK)
}

fn has_placeholder(text: &str) -> bool {
    text.matches(MARK).count() > 1
}

/// `value` gets the text so far and a name.
fn replaced(text: &str, mut value: impl FnMut(&str, &str) -> String) -> String {
    text.split(MARK).enumerate().fold(String::new(), |done, (nth, part)| {
        let part = if nth % 2 == 0 { part.to_owned() } else { value(&done, part) };
        done + &part
    })
}

/// A line that starts with a value opens it as an address.
pub(super) fn with_command(words: &[String]) -> Cow<'_, [String]> {
    let is_address = words.first().is_some_and(|first| has_placeholder(first));
    if is_address { [&["open".to_owned()], words].concat().into() } else { words.into() }
}

/// Fills in addresses, paths and plain flags, which are checked while they are parsed. `words` are normalized, so what
/// is a flag and what an operand has been decided. Returns the names of the placeholders that are left.
pub(super) fn fill_words(words: &mut [String], values: &Values) -> Vec<String> {
    if values.is_empty() {
        return Vec::new();
    }
    let dashes = words.iter().position(|word| word == "--").unwrap_or(words.len());
    let command = words[1..dashes].iter().find(|word| !word.starts_with("--")).cloned().unwrap_or_default();
    let is_upload = command == "act" && words.get(dashes + 2).is_some_and(|verb| verb.eq_ignore_ascii_case("upload"));
    let mut left = Vec::new();
    for (at, word) in words.iter_mut().enumerate().filter(|(_, word)| has_placeholder(word)) {
        let value = |name: &str| values.get(name).cloned().unwrap_or_else(|| placeholder(name));
        let plain = replaced(word, |_, name| value(name));
        let address = replaced(word, |before, name| in_address(before, &value(name)));
        *word = match (&*command, at.checked_sub(dashes + 1)) {
            // There, `$NAME` would be another variable.
            ("do", Some(_)) => replaced(word, |_, name| value(name).replace('$', "\\$")),
            ("do", None) => plain,
            (_, None) if !PARSED_FLAGS.iter().any(|flag| word.starts_with(flag)) => plain,
            ("open", Some(0)) | ("tab", Some(1)) => address,
            ("snapshot", Some(0)) if url::has_scheme(word) => address,
            ("download", Some(0)) if url::has_scheme(&plain) || plain.starts_with('/') => address,
            ("download" | "upload", Some(1..)) | ("screenshot" | "pdf" | "record" | "state", Some(_)) => plain,
            ("act", Some(2..)) if is_upload => plain,
            _ => {
                left.extend(word.split(MARK).skip(1).step_by(2).map(str::to_owned));
                continue;
            }
        };
    }
    left
}

/// A value cannot end the part of an address that it stands in.
fn in_address(before: &str, value: &str) -> String {
    let after_host = before.split_once("://").map_or(before, |(_, rest)| rest);
    match () {
        () if before.contains('?') => utf8_percent_encode(value, IN_QUERY).to_string(),
        () if after_host.contains('/') => utf8_percent_encode(value, IN_PATH).to_string(),
        () => value.to_owned(),
    }
}

/// `names` are what [`fill_words`] has left.
pub(super) fn fill_job(job: Job, names: &[String], values: &Values) -> Result<Job, Error> {
    Ok(match job {
        job if names.is_empty() => job,
        Job::Step(Step::Send(command)) => {
            let is_check = matches!(command, Command::Expect(_));
            Job::Step(Step::Send(fill(&command, names, values, is_check)?))
        }
        Job::Block(block) => Job::Block(fill(&block, names, values, false)?),
        _ => return Err(out_of_place(&names[0])),
    })
}

fn fill<T: Serialize + DeserializeOwned>(
    parsed: &T,
    names: &[String],
    values: &Values,
    is_check: bool,
) -> Result<T, Error> {
    let mut tree = serde_json::to_value(parsed).map_err(|_| out_of_place(&names[0]))?;
    let (mut open, mut filled) = (vec![(String::new(), &mut tree)], Vec::new());
    while let Some((key, node)) = open.pop() {
        match node {
            Value::Object(fields) => open.extend(fields.iter_mut().map(|(key, field)| (key.clone(), field))),
            Value::Array(items) => open.extend(items.iter_mut().map(|item| (key.clone(), item))),
            Value::String(text) if has_placeholder(text) => {
                *text = replaced(text, |_, name| {
                    filled.push(name.to_owned());
                    let value = values.get(name).cloned().unwrap_or_else(|| placeholder(name));
                    match &*key {
                        "source" | "Js" | "watch" => in_javascript(&value),
                        "input" => in_json(&value),
                        _ => value,
                    }
                });
                let name = filled.last().map_or("", String::as_str);
                // An empty name fits anything, and an empty text is on every page.
                if text.trim().is_empty()
                    && (matches!(&*key, "name" | "Css" | "Text" | "Gone" | "query") || is_check && key == "text")
                {
                    return Err(invalid(format!("${name} is empty, and so names nothing; give it a value")));
                } else if text.len() > if key == "name" { limits::QUERY_BYTES } else { limits::FILL_BYTES } {
                    return Err(invalid(format!("${name} is too long to stand here; shorten it")));
                } else if key == "name" && text == "it" {
                    // Names match in any case, while only `it` is a loop's element.
                    *text = "It".into();
                }
            }
            _ => {}
        }
    }
    match names.iter().find(|name| !filled.contains(name)) {
        Some(lost) => Err(out_of_place(lost)),
        None => serde_json::from_value(tree).map_err(|_| out_of_place(&names[0])),
    }
}

fn out_of_place(name: &str) -> Error {
    invalid(format!(
        "${name} is only known as the script runs, and cannot stand here; use it as a text, a name or an address"
    ))
}

/// The same text between any kind of quotes. Outside them, a number is that number, and all else a syntax error.
fn in_javascript(value: &str) -> String {
    if value.parse::<f64>().is_ok_and(f64::is_finite) {
        return value.to_owned();
    }
    // A backslash before a line end adds nothing to a string, and is no part of an identifier.
    format!("\\\n{}", escaped(value))
}

/// The same for a tool's input, where `true` and `false` may stand outside quotes too.
fn in_json(value: &str) -> String {
    let is_literal = matches!(serde_json::from_str(value), Ok(Value::Number(_) | Value::Bool(_)));
    if is_literal && value.trim() == value { value.to_owned() } else { escaped(value) }
}

fn escaped(value: &str) -> String {
    value.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect()
}

#[cfg(test)]
mod tests {
    use browse_protocol::{Action, Inputs, Target};

    use super::super::Parser;
    use super::*;

    fn parsed(line: &str, value: &str) -> Result<Command, Error> {
        let words: Vec<String> = line.split(' ').map(|word| word.replace("$X", &placeholder("X"))).collect();
        match Parser::new().parse_with(&words, &Values::from([("X".into(), value.into())]))?.job {
            Job::Step(Step::Send(command)) => Ok(command),
            job => panic!("{job:?}"),
        }
    }

    #[test]
    fn a_value_stays_text() {
        for value in
            ["--all", "12", "1,2", "css=body", "button \"Delete\"", "a=b --submit", "--", "$HOME", "\u{1}X\u{1}"]
        {
            let name = Target::Name { role: None, name: value.into() };
            let Ok(Command::Act(act)) = parsed("fill $X $X --in $X", value) else { panic!("{value}") };
            assert_eq!((act.target, act.within), (Some(name.clone()), Some(name.clone())));
            assert_eq!(act.action, Action::Fill { text: value.into(), submit: false });
            let Ok(Command::Batch(batch)) = parsed("set $X=$X", value) else { panic!("{value}") };
            assert_eq!(batch.inputs, Inputs::Fields { fields: vec![(name, value.into())], submit: false });
        }
        assert_eq!(parsed("cookies $X", "clear"), Ok(Command::Cookies { filter: Some("clear".into()), values: false }));
        assert!(["$X", "tab $X", "act 3 $X"].iter().all(|line| parsed(line, "close").is_err()));
        assert!(
            ["click $X", "expect $X", "wait $X", "click Edit --in $X"].iter().all(|line| parsed(line, " ").is_err())
        );
    }

    #[test]
    fn a_value_cannot_end_its_part_of_an_address_or_of_javascript() {
        let opened = |line, value| parsed(line, value).unwrap().traits().opens.unwrap().to_owned();
        assert_eq!(opened("a.test/find?q=$X", "a&b #1"), "http://a.test/find?q=a%26b%20%231");
        assert_eq!(opened("open a.test/orders/$X/edit", "7?x"), "http://a.test/orders/7%3Fx/edit");
        assert_eq!(opened("$X", "http://a.test/?q=1&r=2"), "http://a.test/?q=1&r=2");
        assert_eq!(parsed("eval f('$X')", "'"), Ok(Command::Eval { source: "f('\\\n\\u0027')".into() }));
        let input = |line, value| match parsed(line, value) {
            Ok(Command::CallTool { input, .. }) => serde_json::from_str::<Value>(&input).ok(),
            other => panic!("{other:?}"),
        };
        assert_eq!(input(r#"tools add {"a":"$X"}"#, r#"","b":"😀"#), Some(serde_json::json!({ "a": r#"","b":"😀"# })));
        assert_eq!(input(r#"tools add {"a":[$X]}"#, "2.5"), Some(serde_json::json!({ "a": [2.5] })));
        assert_eq!(input(r#"tools add {"a":[$X]}"#, "2,5"), None);
        assert_eq!(parsed("eval 1+$X", "2.5"), Ok(Command::Eval { source: "1+2.5".into() }));
    }
}
