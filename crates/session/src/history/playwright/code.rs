//! JavaScript in which our own source is kept apart from texts, so that no text is ever written unescaped.

use std::fmt::{Display, Write};
use std::path::Path;

use crate::history::line::{around_variables, literal, parts_of};

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Code {
    pieces: Vec<Piece>,
    /// A locator in it counts siblings.
    pub is_by_position: bool,
}

#[derive(Clone, PartialEq)]
enum Piece {
    Source(String),
    /// The variable that holds the step's tab.
    Page,
    Text(Kind, String),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::history) enum Kind {
    /// It is entered.
    Value,
    /// The page says it, and may be repeating a value.
    Said,
    /// A selector, a key, a path or the like, for which only a secret's variable stands.
    Fixed,
}

impl Code {
    /// In `source`, `@` is the page, and each `%` is the next of `slots`.
    pub(super) fn new(source: &'static str, slots: impl IntoIterator<Item = Self>) -> Self {
        let (mut code, mut slots) = (Self::default(), slots.into_iter());
        for part in source.split_inclusive(['@', '%']) {
            code.pieces.push(Piece::Source(part.trim_end_matches(['@', '%']).to_owned()));
            if part.ends_with('@') {
                code.pieces.push(Piece::Page);
            } else if part.ends_with('%') {
                code.append(slots.next().unwrap_or_default());
            }
        }
        code
    }

    pub(super) fn source(source: &'static str) -> Self {
        Self::new(source, [])
    }

    fn of(piece: Piece) -> Self {
        Self { pieces: vec![piece], is_by_position: false }
    }

    pub(super) fn value(text: &str) -> Self {
        Self::of(Piece::Text(Kind::Value, literal(text)))
    }

    pub(super) fn said(text: &str) -> Self {
        Self::of(Piece::Text(Kind::Said, literal(text)))
    }

    pub(super) fn fixed(text: &str) -> Self {
        Self::of(Piece::Text(Kind::Fixed, literal(text)))
    }

    pub fn path(path: &Path) -> Self {
        Self::fixed(&path.to_string_lossy())
    }

    /// A number or a boolean.
    pub(super) fn plain(value: impl Display + Into<serde_json::Value>) -> Self {
        Self::of(Piece::Source(if value.to_string() == "-0" { "0".into() } else { value.to_string() }))
    }

    pub(super) fn joined(items: impl IntoIterator<Item = Self>) -> Self {
        items.into_iter().reduce(|all, next| Self::new("%, %", [all, next])).unwrap_or_default()
    }

    /// The only item as it is, and any other number of them as an array.
    pub(super) fn one_or_list(items: impl ExactSizeIterator<Item = Self>) -> Self {
        Self::new(if items.len() == 1 { "%" } else { "[%]" }, [Self::joined(items)])
    }

    /// A last argument with these members, or nothing if there are none.
    pub(super) fn options(members: impl IntoIterator<Item = Option<Self>>) -> Option<Self> {
        let members: Vec<Self> = members.into_iter().flatten().collect();
        (!members.is_empty()).then(|| Self::new("{ % }", [Self::joined(members)]))
    }

    pub(super) fn append(&mut self, other: Self) {
        self.pieces.extend(other.pieces);
        self.is_by_position |= other.is_by_position;
    }

    pub(in crate::history) fn texts(&self) -> impl Iterator<Item = (Kind, &str)> {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Text(kind, text) => Some((*kind, text.as_str())),
            _ => None,
        })
    }

    pub fn said_texts(&self) -> impl Iterator<Item = &str> {
        self.texts().filter(|(kind, _)| *kind == Kind::Said).map(|(_, text)| text)
    }

    /// Edits the parts of its texts that are no variables.
    pub(in crate::history) fn edit(&mut self, mut edit: impl FnMut(Kind, &str) -> String) {
        for piece in &mut self.pieces {
            if let Piece::Text(kind, text) = piece {
                *text = around_variables(text, |part| edit(*kind, part));
            }
        }
    }

    pub fn bytes(&self) -> usize {
        self.pieces.len() * size_of::<Piece>() + self.texts().map(|(_, text)| text.len()).sum::<usize>()
    }

    /// Whether our own source has this name in it.
    pub fn mentions(&self, name: &str) -> bool {
        self.pieces.iter().any(|piece| matches!(piece, Piece::Source(source) if source.contains(name)))
    }

    /// Also adds the names of the variables in it to `used`.
    pub fn spell(&self, page: &str, used: &mut Vec<String>) -> String {
        let piece = |piece: &Piece| match piece {
            Piece::Source(source) => source.clone(),
            Piece::Page => page.to_owned(),
            Piece::Text(_, text) => expression(text, used),
        };
        self.pieces.iter().map(piece).collect()
    }

    /// A string literal.
    pub fn quoted(text: &str) -> String {
        format!("'{}'", escaped(text, '\''))
    }
}

fn expression(text: &str, used: &mut Vec<String>) -> String {
    let parts = parts_of(text);
    let mut variable = |name: &str| {
        used.extend((!used.iter().any(|known| known == name)).then(|| name.to_owned()));
        match name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') && !name.starts_with(char::is_numeric) {
            true => format!("process.env.{name}"),
            false => format!("process.env[{}]", Code::quoted(name)),
        }
    };
    match parts[..] {
        [plain] => Code::quoted(plain),
        ["", name, ""] => variable(name),
        _ => {
            let part = |(nth, part): (usize, &&str)| {
                if nth % 2 == 0 { escaped(part, '`') } else { format!("${{{}}}", variable(part)) }
            };
            format!("`{}`", parts.iter().enumerate().map(part).collect::<String>())
        }
    }
}

/// What is not seen, or changes the direction of writing, is escaped too, so that the file reads as it runs.
fn escaped(text: &str, quote: char) -> String {
    let is_unseen = |c: char| {
        c.is_control()
            || matches!(c, '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
    };
    let mut escaped = String::new();
    for c in text.chars() {
        match c {
            '\n' => escaped.push_str("\\n"),
            _ if c == quote || c == '\\' || c == '$' && quote == '`' => escaped.extend(['\\', c]),
            _ if is_unseen(c) => drop(write!(escaped, "\\u{:04x}", u32::from(c))),
            _ => escaped.push(c),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::history::line::variable;

    #[test]
    fn a_text_never_leaves_its_string() {
        let mut used = Vec::new();
        let hostile = "'); exit(`${1}`) @ % \\\n\u{2028}\0";
        let code = Code::new("@.fill(%, %)", [Code::said(hostile), Code::value("")]);
        assert_eq!(code.spell("page", &mut used), r"page.fill('\'); exit(`${1}`) @ % \\\n\u2028', '')");

        let mut code = Code::joined([Code::value("hunter2"), Code::said("`${x}` hunter2 'a'")]);
        code.edit(|_, text| text.replace("hunter2", &variable("PW")));
        assert_eq!(code.spell("page", &mut used), r"process.env.PW, `\`\${x}\` ${process.env.PW} 'a'`");
        assert_eq!(used, ["PW"]);
    }
}
