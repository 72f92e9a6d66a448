//! Finds secrets, and replaces each with a mask such as `$NAME`, also where it is escaped for JSON, CSV, HTML or a URL.

use serde_json::Value;

use crate::{Error, Format, Reply};

/// A shorter value is redacted only as a whole word. Otherwise `$N` = 1 would match inside every number.
const DISTINCTIVE_CHARS: usize = 5;
/// From this length, a value is also hidden in another case, or when it was cut off with an ellipsis.
const UNMISTAKABLE_CHARS: usize = 8;
/// How many positions inside a run of white space are tried as the point where the value continues.
const MAX_CANDIDATES: usize = 64;
const SHORT_ESCAPES: [(char, &str); 5] =
    [('\u{8}', "\\b"), ('\t', "\\t"), ('\n', "\\n"), ('\u{c}', "\\f"), ('\r', "\\r")];

#[derive(Default)]
pub struct Redactor {
    /// Each mask and its secret, the longest secret first.
    secrets: Vec<(String, Vec<char>)>,
}

impl Redactor {
    pub fn new(variables: &[(String, String)]) -> Self {
        Self::with_masks(variables.iter().map(|(name, value)| (format!("${name}"), value.clone())))
    }

    pub fn is_empty(&self) -> bool {
        self.secrets.is_empty()
    }

    pub fn with_masks(masked: impl Iterator<Item = (String, String)>) -> Self {
        let collapsed =
            |value: &str| value.split_whitespace().collect::<Vec<_>>().join(" ").chars().collect::<Vec<_>>();
        let mut secrets: Vec<_> = masked.map(|(mask, value)| (mask, collapsed(&value))).collect();
        secrets.retain(|(_, value)| !value.is_empty());
        secrets.sort_by_key(|(_, value)| std::cmp::Reverse(value.len()));
        Self { secrets }
    }

    /// The mask of a secret that `bytes` hold. This is quick on megabytes that hold none.
    pub fn find(&self, bytes: &[u8]) -> Option<&str> {
        let holds = |secret: &[char]| {
            // No escaping changes letters and digits, so the longest run of them must be there as it is.
            let runs = secret.split(|c| !c.is_ascii_alphanumeric());
            let run: String = runs.max_by_key(|run| run.len()).unwrap_or_default().iter().collect();
            let cases = [run.to_ascii_lowercase(), run.to_ascii_uppercase(), run];
            cases.iter().any(|run| memchr::memmem::find(bytes, run.as_bytes()).is_some()) && {
                let text = String::from_utf8_lossy(bytes);
                text.char_indices().any(|(at, _)| strip_secret(&text[..at], &text[at..], secret).is_some())
            }
        };
        self.secrets.iter().find(|(_, secret)| holds(secret)).map(|(mask, _)| mask.as_str())
    }

    pub fn reply(&self, reply: Reply, format: Format) -> Reply {
        if self.secrets.is_empty() {
            return reply;
        }
        let object = (format == Format::Json).then(|| serde_json::from_str(&reply.output).ok()).flatten();
        let output = object.map_or_else(
            || self.text(&reply.output),
            |mut object| {
                self.json(&mut object);
                object.to_string()
            },
        );
        let notes = reply.notes.iter().map(|note| self.text(note)).collect();
        Reply { output, notes, failure: reply.failure.map(|error| self.error(error)), ..reply }
    }

    pub fn text(&self, text: &str) -> String {
        if self.secrets.is_empty() {
            return text.to_owned();
        }
        let mut clean = String::with_capacity(text.len());
        let mut rest = text;
        while let Some(next) = rest.chars().next() {
            let found = self.secrets.iter().find_map(|(name, value)| Some((name, strip_secret(&clean, rest, value)?)));
            if let Some((name, after)) = found {
                clean.push_str(name);
                rest = after;
            } else {
                clean.push(next);
                rest = &rest[next.len_utf8()..];
            }
        }
        clean
    }

    /// Redacts the parsed values, so that the result is still JSON with the same fields.
    pub fn json(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.text(text),
            Value::Number(number) if self.text(&number.to_string()) != number.to_string() => {
                *value = self.text(&number.to_string()).into();
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.json(item)),
            Value::Object(fields) => {
                for (key, mut field) in std::mem::take(fields) {
                    if key != "uid" || !field.is_number() {
                        self.json(&mut field);
                    }
                    // Page data may have the secret as a key. Our own keys are lower-case words, and are left alone.
                    fields.insert(
                        if key.chars().all(|c| c.is_ascii_lowercase() || c == '_') { key } else { self.text(&key) },
                        field,
                    );
                }
            }
            _ => {}
        }
    }

    pub fn error(&self, error: Error) -> Error {
        let details = error.details.iter().map(|line| self.text(line)).collect();
        Error { message: self.text(&error.message), details, ..error }
    }
}

/// What follows the secret, if `text` starts with it.
fn strip_secret<'a>(before: &str, text: &'a str, secret: &[char]) -> Option<&'a str> {
    if !text.starts_with(['\\', '%', '&']) && !same(text.chars().next()?, *secret.first()?, true) {
        return None;
    }
    // `\\` may be one escaped character or two plain ones, so every possible match is tracked.
    let mut candidates = vec![text];
    for (matched, wanted) in secret.iter().enumerate() {
        let any_case = secret.len() >= UNMISTAKABLE_CHARS;
        let mut next: Vec<_> = candidates.iter().flat_map(|rest| after_char(rest, *wanted, any_case)).collect();
        if next.is_empty() {
            return candidates.into_iter().find(|rest| matched >= UNMISTAKABLE_CHARS && rest.starts_with('…'));
        }
        next.sort_unstable_by_key(|rest| rest.len());
        next.dedup_by_key(|rest| rest.len());
        candidates = next;
    }
    let rest = *candidates.first()?;
    let in_word = before.ends_with(char::is_alphanumeric) || rest.starts_with(char::is_alphanumeric);
    let is_uid = before.ends_with('[') && rest.starts_with("] ") && secret.iter().all(char::is_ascii_digit);
    (secret.len() >= DISTINCTIVE_CHARS || !(in_word || is_uid)).then_some(rest)
}

/// The rest of `text` after each encoding of `wanted` that it starts with.
fn after_char(text: &str, wanted: char, any_case: bool) -> Vec<&str> {
    if wanted != ' ' {
        return after_spellings(text, wanted, any_case);
    }
    // The secret may continue with a character that also encodes a space, such as `+`, so try each position in the run.
    let mut run = std::iter::successors(after_space(text), |rest| after_space(rest));
    let may_continue = |rest: &&str| !rest.starts_with(char::is_whitespace);
    let mut candidates: Vec<_> = run.by_ref().filter(may_continue).take(MAX_CANDIDATES).collect();
    candidates.extend(run.last());
    candidates
}

/// The rest of `text` after one white space character, in any encoding.
fn after_space(text: &str) -> Option<&str> {
    if !text.starts_with(['\\', '%']) {
        return text.strip_prefix(|c: char| c.is_whitespace() || c == '+');
    }
    let mut spaces =
        ('\t'..='\u{a0}').chain(['\u{1680}', '\u{3000}']).chain('\u{2000}'..='\u{205f}').filter(|c| c.is_whitespace());
    spaces.find_map(|space| after_spellings(text, space, false).pop())
}

fn after_spellings(text: &str, wanted: char, any_case: bool) -> Vec<&str> {
    let Some(first) = text.chars().next() else { return Vec::new() };
    let escaped = match first {
        '\\' if wanted.is_ascii_punctuation() => text[1..].strip_prefix(wanted),
        '\\' => {
            let units = wanted.encode_utf16(&mut [0; 2]).to_vec();
            let short = SHORT_ESCAPES.iter().find(|(plain, _)| *plain == wanted);
            short.and_then(|(_, escape)| text.strip_prefix(escape)).or_else(|| {
                strip_spelling(text, &units.iter().map(|unit| format!("\\u{unit:04x}")).collect::<String>())
            })
        }
        '"' if wanted == '"' => text.strip_prefix("\"\""),
        '%' => strip_spelling(text, &wanted.to_string().bytes().map(|byte| format!("%{byte:02x}")).collect::<String>()),
        '&' => [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;"), ('\'', "&#39;")]
            .iter()
            .find_map(|(plain, entity)| text.strip_prefix(entity).filter(|_| *plain == wanted)),
        _ => None,
    };
    escaped.into_iter().chain(same(first, wanted, any_case).then(|| &text[first.len_utf8()..])).collect()
}

fn same(a: char, b: char, any_case: bool) -> bool {
    if a.is_ascii() && b.is_ascii() {
        return a == b || (any_case && a.eq_ignore_ascii_case(&b));
    }
    a == b || (any_case && a.to_lowercase().eq(b.to_lowercase()))
}

fn strip_spelling<'a>(text: &'a str, spelling: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(spelling.len())?;
    start.eq_ignore_ascii_case(spelling).then_some(rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_run_of_spaces_before_an_escape_hides_no_secret() {
        let secret = format!("first{}\\tsecond", " ".repeat(2 * MAX_CANDIDATES));
        assert_eq!(Redactor::new(&[("KEY".into(), secret.clone())]).text(&secret), "$KEY");
    }
}
