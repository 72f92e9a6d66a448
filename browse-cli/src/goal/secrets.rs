//! The variables that a goal names. A model sees `$NAME`, and only the page gets the value.

use std::ops::Range;

use browse_protocol::redact::Redactor;
use browse_protocol::{Error, Secret};

use crate::errors::invalid;

pub struct Secrets {
    variables: Vec<(String, Secret)>,
    pub redactor: Redactor,
}

/// Each `$NAME` or `${NAME}` in a text, with where it stands. `$5` and `\$NAME` are text.
fn references(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    text.match_indices('$').filter(|(at, _)| !text[..*at].ends_with('\\')).filter_map(|(at, _)| {
        let braces = usize::from(text[at + 1..].starts_with('{'));
        let rest = &text[at + 1 + braces..];
        let name = &rest[..rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(rest.len())];
        let is_closed = braces == 0 || rest[name.len()..].starts_with('}');
        (is_closed && name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_'))
            .then(|| (at..at + 1 + name.len() + 2 * braces, name))
    })
}

impl Secrets {
    pub fn in_goal(goal: &str, lookup: &dyn Fn(&str) -> Result<String, String>) -> Result<Self, Error> {
        let mut variables: Vec<(String, String)> = Vec::new();
        for (range, name) in references(goal) {
            match lookup(name) {
                Ok(_) if range.len() == goal.len() => {
                    return Err(invalid("the goal is only a variable, and the model is never sent one; write it out"));
                }
                Ok(value) if variables.iter().all(|(known, _)| known != name) => variables.push((name.into(), value)),
                Err(absence) if !name.contains(|c: char| c.is_ascii_lowercase()) => {
                    return Err(invalid(format!("{absence}, or write \\$ for a plain $")));
                }
                _ => {}
            }
        }
        let redactor = Redactor::new(&variables);
        Ok(Self {
            variables: variables.into_iter().map(|(name, value)| (name, Secret::new(value))).collect(),
            redactor,
        })
    }

    /// As a model is offered them.
    pub fn names(&self) -> impl Iterator<Item = String> {
        self.variables.iter().map(|(name, _)| format!("${name}"))
    }

    /// The text with the values of the goal's variables, and those that it used. Any other `$NAME` stays text.
    pub fn expand(&self, text: &str) -> (String, Vec<(String, Secret)>) {
        let (mut expanded, mut used, mut from) = (String::new(), Vec::new(), 0);
        for (range, name) in references(text) {
            if let Some(variable) = self.variables.iter().find(|(known, _)| known == name) {
                expanded += &text[from..range.start].replace("\\$", "$");
                expanded += variable.1.expose();
                used.push(variable.clone());
                from = range.end;
            }
        }
        (expanded + &text[from..].replace("\\$", "$"), used)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_variables_of_the_goal_are_expanded() {
        let lookup = |name: &str| ["PIN", "HOME"].contains(&name).then(|| format!("<{name}>")).ok_or_else(String::new);
        let secrets = Secrets::in_goal(r"Pay $5 in $cash with ${PIN}, for \$AAPL", &lookup).unwrap();
        assert_eq!(secrets.names().collect::<Vec<_>>(), ["$PIN"]);
        assert_eq!(secrets.expand(r"${PIN}x $PIN $HOME \$AAPL").0, "<PIN>x <PIN> $HOME $AAPL");
        assert!(Secrets::in_goal("Use $MISSING", &lookup).is_err());
        assert!(Secrets::in_goal("$PIN", &lookup).is_err());
    }
}
