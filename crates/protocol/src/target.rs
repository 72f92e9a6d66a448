//! How a command names an element.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Code, Condition, Error, limits, roles};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Target {
    Uid(u64),
    Name {
        role: Option<String>,
        name: String,
    },
    Css(String),
    /// `xy=X,Y`: CSS pixels from the viewport's corner, as in a screenshot. The last resort.
    Point {
        x: u32,
        y: u32,
    },
    /// `--where`, which takes the place of `--in`: the records that meet all the conditions, in what `--in` names.
    Records {
        conditions: Vec<Condition>,
        within: Option<Box<Target>>,
    },
}

impl Target {
    /// The part of the page that `--in` and `--where` name together.
    pub fn narrowed(within: Option<Self>, conditions: Vec<Condition>) -> Option<Self> {
        if conditions.is_empty() { within } else { Some(Self::Records { conditions, within: within.map(Box::new) }) }
    }

    /// Reads `12`, `[12]`, `@12`, `Save`, `"Save"`, `button "Save"`, `css=#save` or `xy=10,20`.
    pub fn parse(typed: &str) -> Result<Self, Error> {
        if typed.len() > limits::QUERY_BYTES {
            let message = format!("a target may have {} bytes; use a uid or part of the name", limits::QUERY_BYTES);
            return Err(Error::new(Code::InvalidArguments, message));
        }
        let typed = typed.trim();
        if let Some(selector) = typed.strip_prefix("css=") {
            return match selector.trim() {
                "" => Err(invalid("css= has no selector; write it as css=#save")),
                selector => Ok(Self::Css(selector.to_owned())),
            };
        }
        if let Some(point) = typed.strip_prefix("xy=") {
            return parse_point(point).ok_or_else(|| invalid("xy= takes two pixel counts; write it as xy=120,48"));
        }
        if let Some(digits) = uid_digits(typed) {
            let too_long = |_| invalid("that number is no uid; to use it as a name, quote it twice: '\"123\"'");
            return digits.parse().map(Self::Uid).map_err(too_long);
        }
        if let Some((role, name)) = role_and_name(typed) {
            return Ok(Self::Name { role: Some(role.to_owned()), name });
        }
        let name = unquote(typed).unwrap_or_else(|| typed.to_owned());
        if name.trim().is_empty() {
            return Err(invalid("the target is empty; give a uid, a name or css=<selector>"));
        }
        Ok(Self::Name { role: None, name })
    }
}

/// The form that [`Target::parse`] reads back, or the flags that name the records.
impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Uid(uid) => write!(f, "{uid}"),
            Self::Css(selector) => write!(f, "css={selector}"),
            Self::Point { x, y } => write!(f, "xy={x},{y}"),
            Self::Records { conditions, within } => {
                let flags = conditions.iter().map(|condition| format!("--where {condition}"));
                let flags = flags.chain(within.iter().map(|within| format!("--in {within}")));
                f.write_str(&flags.collect::<Vec<_>>().join(" "))
            }
            Self::Name { role, name } => {
                if let Some(role) = role {
                    write!(f, "{role} ")?;
                }
                write!(f, "\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\""))
            }
        }
    }
}

fn invalid(message: &str) -> Error {
    Error::new(Code::InvalidArguments, message)
}

fn parse_point(text: &str) -> Option<Target> {
    // Fractions are accepted because `getBoundingClientRect` gives them.
    let pixels = |text: &str| {
        let number = text.trim().parse::<f64>().ok()?;
        (0.0..=f64::from(u32::MAX)).contains(&number).then(|| number.round() as u32)
    };
    let (x, y) = text.split_once(',')?;
    Some(Target::Point { x: pixels(x)?, y: pixels(y)? })
}

fn uid_digits(typed: &str) -> Option<&str> {
    let digits = match typed.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
        // A control may be pasted whole from a view: `[3] button "Save order"`.
        Some((digits, rest)) if rest.is_empty() || role_and_name(rest.trim()).is_some() => digits,
        _ => typed.strip_prefix('@').unwrap_or(typed),
    };
    (!digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())).then_some(digits)
}

fn role_and_name(typed: &str) -> Option<(&str, String)> {
    let (word, rest) = typed.split_once(char::is_whitespace)?;
    unquote(rest.trim_start()).filter(|_| roles::is_role(word)).map(|name| (word, name))
}

/// The text inside one pair of straight or curly quotes that spans all of `text`.
fn unquote(text: &str) -> Option<String> {
    let mut chars = text.chars();
    let close = match chars.next()? {
        quote @ ('"' | '\'') => quote,
        '“' => '”',
        '‘' => '’',
        _ => return None,
    };
    if chars.next_back()? != close {
        return None;
    }
    let mut name = String::new();
    let mut chars = chars.peekable();
    while let Some(next) = chars.next() {
        let escaped = chars.next_if(|after| next == '\\' && (*after == close || *after == '\\'));
        name.push(escaped.unwrap_or(next));
    }
    Some(name)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn name(role: Option<&str>, name: &str) -> Target {
        Target::Name { role: role.map(str::to_owned), name: name.to_owned() }
    }

    #[test]
    fn reads_every_form() {
        for (typed, expected) in [
            ("12", Target::Uid(12)),
            (" [12] ", Target::Uid(12)),
            ("@12", Target::Uid(12)),
            ("[12] button \"Save\"", Target::Uid(12)),
            ("[1] Footnote", name(None, "[1] Footnote")),
            ("\"12\"", name(None, "12")),
            ("@ada", name(None, "@ada")),
            ("Save order", name(None, "Save order")),
            ("button \"Save order\"", name(Some("button"), "Save order")),
            ("link “Next”", name(Some("link"), "Next")),
            (r#"button "Say \"hi\"""#, name(Some("button"), "Say \"hi\"")),
            ("Delete \"notes.txt\"", name(None, "Delete \"notes.txt\"")),
            ("css=a[href=\"x\"]", Target::Css("a[href=\"x\"]".into())),
            ("xy=10, 20.6", Target::Point { x: 10, y: 21 }),
        ] {
            assert_eq!(Target::parse(typed), Ok(expected), "{typed}");
        }
    }

    #[test]
    fn refuses_what_names_nothing() {
        for typed in ["", " ", "\"\"", "css=", "xy=1", "xy=-1,2", "xy=NaN,1", "99999999999999999999999"] {
            assert_eq!(Target::parse(typed).map_err(|error| error.code), Err(Code::InvalidArguments), "{typed}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn what_is_shown_reads_back(typed in r#"(button |css=|xy=|@|\[)?["'“”\\\]0-9a-c, 語]{0,12}"#) {
            if let Ok(target) = Target::parse(&typed) {
                prop_assert_eq!(Target::parse(&target.to_string()), Ok(target));
            }
        }
    }
}
