//! A condition of `--where`, as it is typed. `browse_view` tests it against records.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::limits;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Condition {
    pub column: String,
    pub comparison: Comparison,
    pub value: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Contains,
    Lacks,
}

/// A sign comes before those that it starts with.
const SIGNS: [(&str, Comparison); 9] = [
    ("!=", Comparison::NotEqual),
    ("!~", Comparison::Lacks),
    ("<=", Comparison::AtMost),
    (">=", Comparison::AtLeast),
    ("==", Comparison::Equal),
    ("=", Comparison::Equal),
    ("<", Comparison::Less),
    (">", Comparison::Greater),
    ("~", Comparison::Contains),
];

impl Condition {
    /// The column ends at the first sign outside double quotes. The error says what would have been right.
    pub fn parse(typed: &str) -> Result<Self, String> {
        if typed.len() > limits::QUERY_BYTES {
            return Err(format!("give at most {} bytes", limits::QUERY_BYTES));
        }
        let typed = typed.trim();
        let start = typed.strip_prefix('"').and_then(|rest| rest.find('"')).map_or(0, |end| end + 2);
        let sign_at = |at: usize| SIGNS.into_iter().find(|(sign, _)| typed[at..].starts_with(sign));
        let found = typed[start..].char_indices().find_map(|(at, _)| Some((start + at, sign_at(start + at)?)));
        let spelling = || "give a column, one of = != < <= > >= ~ !~, and a value, in quotes: 'Total>100'".to_owned();
        let (at, (sign, comparison)) = found.ok_or_else(spelling)?;
        let (column, value) = (unquoted(&typed[..at]), &typed[at + sign.len()..]);
        // `=>` and `<>` are other languages' signs. As the start of a value they would silently match nothing.
        let is_foreign = value.starts_with(['<', '>', '=', '~']);
        if column.is_empty() || is_foreign {
            return Err(spelling());
        }
        Ok(Self { column: column.to_owned(), comparison, value: unquoted(value).to_owned() })
    }
}

fn unquoted(text: &str) -> &str {
    let text = text.trim();
    let inside = |quote| text.strip_prefix(quote)?.strip_suffix(quote);
    inside('"').or_else(|| inside('\'')).unwrap_or(text)
}

/// The form that [`Condition::parse`] reads back.
impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = SIGNS.iter().rfind(|(_, comparison)| *comparison == self.comparison).map_or("=", |(sign, _)| sign);
        let quoted = |text: &str, is_needed| if is_needed { format!("\"{text}\"") } else { text.to_owned() };
        let column = quoted(&self.column, self.column.contains(['<', '>', '=', '~', '!']));
        write!(f, "{column}{sign}{}", quoted(&self.value, self.value.starts_with(['<', '>', '=', '~', '"', '\''])))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_sign_ends_the_column() {
        for (typed, column, comparison, value) in [
            ("Status=Paid", "Status", Comparison::Equal, "Paid"),
            (" Due date <= 2031-03-09", "Due date", Comparison::AtMost, "2031-03-09"),
            ("Note!~a=b", "Note", Comparison::Lacks, "a=b"),
            ("Note=", "Note", Comparison::Equal, ""),
            ("Status=='Not paid'", "Status", Comparison::Equal, "Not paid"),
            ("\"Age > 60\"!=\"<none>\"", "Age > 60", Comparison::NotEqual, "<none>"),
        ] {
            let condition = Condition { column: column.into(), comparison, value: value.into() };
            assert_eq!(Condition::parse(typed).as_ref(), Ok(&condition));
            assert_eq!(Condition::parse(&condition.to_string()), Ok(condition));
        }
        assert!(
            ["Total", "=5", "Total=>5", "Total<>5", "\"é"].into_iter().all(|typed| Condition::parse(typed).is_err())
        );
    }
}
