//! A line of a script, quoted so that `run` reads it back, with variables in the place of secrets.

use browse_protocol::credentials::{self, Kind};
use browse_protocol::redact::Redactor;

use crate::secrets::MOST_SECRETS;

/// Stands on both sides of a variable's name inside a word. No script can hold it.
const MARK: char = '\0';

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Line {
    command: &'static str,
    operands: Vec<String>,
    flags: Vec<(&'static str, Option<String>)>,
}

impl Line {
    /// `command` may be two words.
    pub fn new(command: &'static str) -> Self {
        Self { command, ..Self::default() }
    }

    pub fn with<T: Into<String>>(mut self, operands: impl IntoIterator<Item = T>) -> Self {
        self.operands.extend(operands.into_iter().map(Into::into));
        self
    }

    pub fn switch(mut self, name: &'static str, is_on: bool) -> Self {
        self.flags.extend(is_on.then_some((name, None)));
        self
    }

    pub fn flag(mut self, name: &'static str, value: Option<impl ToString>) -> Self {
        self.flags.extend(value.map(|value| (name, Some(value.to_string()))));
        self
    }

    pub fn without_flag(mut self, name: &str) -> Self {
        self.flags.retain(|(flag, _)| *flag != name);
        self
    }

    pub fn bytes(&self) -> usize {
        let values = self.flags.iter().filter_map(|(_, value)| value.as_ref());
        self.operands.iter().chain(values).map(String::len).sum()
    }

    /// Puts variables in at once, so that the secrets need not be remembered for as long as the line.
    pub fn masked(self, secrets: &Redactor) -> Self {
        self.edited(|text| secrets.text(text))
    }

    /// Puts a new variable in the place of each credential.
    pub fn without_credentials(self, variables: &mut Variables) -> Self {
        self.edited(|text| variables.without_credentials(text))
    }

    /// Puts a variable in the place of the value that ends the line's operands.
    pub fn replace_value(&mut self, value: &str, variable: &str) {
        if let Some(last) = self.operands.last_mut()
            && let Some(before) = last.strip_suffix(value)
        {
            *last = format!("{before}{variable}");
        }
    }

    /// Puts a variable in the place of a whole operand or quoted name, and with `is_inside` also of whole words in one.
    pub fn replace_words(&mut self, value: &str, variable: &str, is_inside: bool) {
        let replace = |text: &str| with_variable(text, value, variable, is_inside);
        // These take keys, pixels, tabs and files, and a field's own name is not its value.
        if !matches!(self.command, "press" | "scroll" | "tab" | "tab close" | "upload" | "emulate" | "mock") {
            let label =
                matches!(self.command, "fill" | "type" | "set" | "select").then(|| std::mem::take(&mut self.operands));
            *self = std::mem::take(self).edited(replace);
            self.operands = label.unwrap_or_else(|| std::mem::take(&mut self.operands));
        }
    }

    /// The parts of its operands and flags that are no variables.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        let values = self.flags.iter().filter_map(|(_, value)| value.as_ref());
        self.operands.iter().chain(values).flat_map(|text| plain_parts(text))
    }

    fn edited(mut self, mut edit: impl FnMut(&str) -> String) -> Self {
        let values = self.flags.iter_mut().filter_map(|(_, value)| value.as_mut());
        self.operands.iter_mut().chain(values).for_each(|text| *text = around_variables(text, &mut edit));
        self
    }

    /// Also adds the names of the variables in it to `used`.
    pub fn spell(&self, secrets: &Redactor, used: &mut Vec<String>) -> String {
        let mut word = |text: &String| quote(&around_variables(text, |part| secrets.text(part)), used);
        let operands: Vec<String> = self.operands.iter().map(&mut word).collect();
        let flags = self.flags.iter().map(|(name, value)| match value {
            None => format!("--{name}"),
            Some(value) => format!("--{name}{}{}", if is_dashed(value) { '=' } else { ' ' }, word(value)),
        });
        let flags: Vec<String> = flags.collect();
        let words = if self.operands.iter().any(|operand| is_dashed(operand)) {
            [flags, vec!["--".to_owned()], operands].concat()
        } else {
            [operands, flags].concat()
        };
        words.iter().fold(self.command.to_owned(), |line, word| format!("{line} {word}"))
    }
}

/// As [`Line::replace_words`], for one text.
pub(super) fn with_variable(text: &str, value: &str, variable: &str, is_inside: bool) -> String {
    let (mut done, mut from) = (String::new(), 0);
    for (at, _) in text.match_indices(value) {
        let (before, after) = (&text[..at], &text[at + value.len()..]);
        let is_whole = before.is_empty() && after.is_empty() || before.ends_with('"') && after == "\"";
        let is_word = !before.ends_with(char::is_alphanumeric) && !after.starts_with(char::is_alphanumeric);
        // The word before a quoted name is its role.
        if is_whole || is_inside && is_word && !(before.is_empty() && after.starts_with(" \"")) {
            done.extend([&text[from..at], variable]);
            from = at + value.len();
        }
    }
    done + &text[from..]
}

/// Plain texts and the names of variables in turn, with a plain text at each end.
pub(super) fn parts_of(text: &str) -> Vec<&str> {
    text.split(MARK).collect()
}

pub(super) fn plain_parts(text: &str) -> impl Iterator<Item = &str> {
    text.split(MARK).step_by(2)
}

fn is_dashed(text: &str) -> bool {
    text.starts_with(['-', '–', '—'])
}

/// Leaves the names of the variables that are there already alone.
pub(super) fn around_variables(text: &str, mut edit: impl FnMut(&str) -> String) -> String {
    let parts = text.split(MARK).enumerate();
    let parts = parts.map(|(nth, part)| if nth % 2 == 0 { edit(part) } else { part.to_owned() });
    parts.collect::<Vec<_>>().join(&MARK.to_string())
}

fn quote(word: &str, used: &mut Vec<String>) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "-_.,:/@+=%?~*".contains(c);
    let word = word.replace("\r\n", "\n").replace(|c: char| c.is_control() && !['\n', '\t', MARK].contains(&c), " ");
    if !word.is_empty() && word.chars().all(is_plain) {
        return word;
    }
    if !word.contains(['\'', MARK]) {
        return format!("'{word}'");
    }
    let parts = parts_of(&word);
    let mut quoted = String::new();
    for (nth, part) in parts.iter().enumerate() {
        if nth % 2 == 0 {
            quoted.extend(part.chars().flat_map(|c| "\"\\$`".contains(c).then_some('\\').into_iter().chain([c])));
            continue;
        }
        let runs_on =
            parts.get(nth + 1).is_some_and(|next| next.starts_with(|c: char| c.is_alphanumeric() || c == '_'));
        quoted += &if runs_on { format!("${{{part}}}") } else { format!("${part}") };
        used.extend((!used.iter().any(|name| name == part)).then(|| (*part).to_owned()));
    }
    if matches!(parts[..], ["", _, ""]) { quoted } else { format!("\"{quoted}\"") }
}

/// The secrets that a session's steps have used.
#[derive(Clone, Default)]
pub(crate) struct Variables(Vec<Variable>);

#[derive(Clone)]
struct Variable {
    name: String,
    value: String,
    /// False for a password that may also be a plain word of the page, such as the user's name.
    is_distinctive: bool,
}

impl Variables {
    /// Returns the text that stands for the value in a [`Line`]. A name that is taken gets a number.
    pub fn add(&mut self, name: &str, value: &str, is_distinctive: bool) -> String {
        let name = match self.0.iter().find(|known| known.value == value) {
            Some(known) => known.name.clone(),
            None => {
                let names = std::iter::once(name.to_owned()).chain((2..).map(|number| format!("{name}_{number}")));
                let name = names.into_iter().find(|name| self.0.iter().all(|known| known.name != *name));
                let name = name.unwrap_or_default();
                self.0.drain(..self.0.len().saturating_sub(MOST_SECRETS - 1));
                self.0.push(Variable { name: name.clone(), value: value.to_owned(), is_distinctive });
                name
            }
        };
        variable(&name)
    }

    /// The text with a new variable in the place of each credential.
    pub fn without_credentials(&mut self, text: &str) -> String {
        credentials::replace(text, &credentials::find(text), &mut |value: &str, kind: &Kind| match kind {
            Kind::Password => self.add("PASSWORD", value, false),
            Kind::Parameter(word) if word.is_ascii() => self.add(&format!("URL_{}", word.to_uppercase()), value, false),
            _ => self.add("TOKEN", value, false),
        })
    }

    /// The text with no credential and no secret.
    pub fn masked(&mut self, text: &str) -> String {
        let text = self.without_credentials(text);
        let secrets = self.redactor();
        around_variables(&text, |part| secrets.text(part))
    }

    pub fn names(&self) -> Vec<String> {
        self.0.iter().map(|known| known.name.clone()).collect()
    }

    pub fn redactor(&self) -> Redactor {
        let distinctive = self.0.iter().filter(|known| known.is_distinctive);
        Redactor::with_masks(distinctive.map(|known| (format!("{MARK}{}{MARK}", known.name), known.value.clone())))
    }
}

/// The text that stands for a variable in a [`Line`].
pub(super) fn variable(name: &str) -> String {
    format!("{MARK}{name}{MARK}")
}

/// The text without the character that marks a variable.
pub(super) fn literal(text: &str) -> String {
    text.replace(MARK, "")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_quoted_as_little_as_run_needs() {
        let mut variables = Variables::default();
        let password = variables.add("PASSWORD", "admin", false);
        variables.add("TOKEN", "s3cr3t-t0ken", true);
        assert_eq!(variables.add("PASSWORD", "another", false), "\0PASSWORD_2\0");
        let mut used = Vec::new();
        let mut spell = |line: Line| line.spell(&variables.redactor(), &mut used);
        assert_eq!(spell(Line::new("fill").with(["admin", &password])), "fill admin $PASSWORD");
        assert_eq!(spell(Line::new("open").with(["http://a/s3cr3t-t0kenx"])), "open \"http://a/${TOKEN}x\"");
        assert_eq!(spell(Line::new("fill").with(["a \"b\"", "it's $5", ""])), r#"fill 'a "b"' "it's \$5" ''"#);
        assert_eq!(spell(Line::new("fill").with(["a", "--b"]).flag("in", Some("-c"))), "fill --in=-c -- a --b");
        assert_eq!(used, ["PASSWORD", "TOKEN"]);
    }
}
