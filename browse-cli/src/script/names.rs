//! What each `$NAME` in a script stands for: a value of `get --as`, a column of `--csv`, or an environment variable.

use std::cell::RefCell;

use browse_protocol::Error;

use super::lexer::{self, Lexed};
use crate::args::{self, late};
use crate::errors::invalid;
use crate::input;
use crate::output::one_line;
use crate::settings::Settings;

#[derive(Clone, Copy)]
pub enum Script<'a> {
    Text(&'a str),
    /// A step in each argument of `run`.
    Arguments(&'a [String]),
}

pub(super) struct Names {
    /// After `--as`.
    declared: Vec<String>,
    /// All the others.
    pub used: Vec<String>,
}

impl Script<'_> {
    pub(super) fn text(self) -> String {
        match self {
            Self::Text(text) => text.to_owned(),
            Self::Arguments(steps) => steps.join("\n"),
        }
    }

    pub(super) fn names(self) -> Result<Names, Error> {
        let used = RefCell::new(Vec::new());
        let lexed = self.lex_with(&|name| {
            used.borrow_mut().push(name.to_owned());
            Ok(String::new())
        })?;
        let declared: Vec<String> = lexed.lines.iter().filter_map(|line| declared_in(&line.words)).collect();
        let mut used = used.into_inner();
        used.retain(|name| !declared.contains(name));
        used.sort_unstable();
        used.dedup();
        Ok(Names { declared, used })
    }

    /// A placeholder stands for each value that is not known yet. `variables` has only the others.
    pub(super) fn lex(self, columns: &[String], settings: &Settings) -> Result<Lexed, Error> {
        let Names { declared, used } = self.names()?;
        let lookup = |name: &str| {
            if declared.iter().chain(columns).any(|known| known == name) {
                return Ok(late::placeholder(name));
            }
            match (column_for(columns, name), variable(name, settings)) {
                (Some(column), Ok(_)) => Err(format!(
                    "${name:.40} may be a variable or a column; write ${{{}}} for the column",
                    one_line(&columns[column], 40)
                )),
                (Some(column), Err(_)) => Ok(late::placeholder(&columns[column])),
                (None, Err(_)) if !columns.is_empty() => Err(format!(
                    "${name:.40} is no column ({}) and is not set; correct it",
                    one_line(&columns.join(", "), 300)
                )),
                (None, value) => value,
            }
        };
        let mut lexed = self.lex_with(&lookup)?;
        // JavaScript keeps a `$NAME` that is not set, and would take it for the cell of a column that is missing.
        let in_capitals = used.iter().filter(|name| !columns.is_empty() && !name.contains(char::is_lowercase));
        in_capitals.map(|name| lookup(name)).try_for_each(|value| value.map(drop)).map_err(invalid)?;
        lexed.variables.retain(|(_, value)| late::name_in(value).is_none());
        Ok(lexed)
    }

    fn lex_with(self, lookup: &dyn Fn(&str) -> Result<String, String>) -> Result<Lexed, Error> {
        match self {
            Self::Text(text) => input::check_size(text.len()).and_then(|()| lexer::lex(text, lookup)),
            Self::Arguments(steps) => lexer::lex_arguments(steps, lookup, &args::is_command),
        }
    }
}

/// The name after a line's `--as`.
pub(super) fn declared_in(words: &[String]) -> Option<String> {
    let flags: Vec<&String> = words.iter().take_while(|word| *word != "--").collect();
    let apart = flags.windows(2).find(|pair| pair[0] == "--as").map(|pair| pair[1].as_str());
    apart.or_else(|| flags.iter().find_map(|word| word.strip_prefix("--as="))).map(|name| name.trim().to_owned())
}

/// The column with this name, or else the only one whose letters and digits are the name's: `$first_name` for `First Name`.
pub(super) fn column_for(columns: &[String], name: &str) -> Option<usize> {
    let core =
        |text: &str| text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect::<String>();
    let wanted = core(name);
    let mut alike = (0..columns.len()).filter(|&at| !wanted.is_empty() && core(&columns[at]) == wanted);
    columns.iter().position(|column| column == name).or_else(|| alike.next().filter(|_| alike.next().is_none()))
}

/// An environment variable, as a script or a goal sees it. The error says why there is none, and what to do.
pub fn variable(name: &str, settings: &Settings) -> Result<String, String> {
    match &settings.named_variables {
        // The same whether it is set or not, so that the server's environment cannot be explored.
        Some(named) if !named.iter().any(|named| named == name) => {
            Err(format!("${name:.40} was not given to this server; have the user start it with `mcp --env {name:.40}`"))
        }
        Some(_) => std::env::var(name).map_err(|_| {
            format!("${name:.40} is not set; have the user's MCP client pass it on (in Codex, `env_vars`)")
        }),
        None => std::env::var(name).map_err(|_| format!("${name:.40} is not set; export it")),
    }
}
