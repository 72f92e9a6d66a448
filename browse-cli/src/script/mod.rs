//! `run`: many commands in one call. All of a script is parsed before any of it runs.

mod lexer;
mod plan;
mod printer;
mod runner;
#[cfg(test)]
mod tests;
mod variables;

use browse_protocol::Error;
use browse_protocol::redact::Redactor;

use plan::{check_ending, plan};
use printer::Printer;
use runner::Runner;

use crate::args::{self, Ending};
use crate::input;
use crate::output::Output;
use crate::settings::Settings;

#[derive(Clone, Copy)]
pub enum Script<'a> {
    Text(&'a str),
    /// A step in each argument of `run`.
    Arguments(&'a [String]),
}

/// Returns the exit status. A failed step is printed here. An `Err`, for a script that does not parse, is left to the
/// caller.
pub fn run(script: Script<'_>, ending: &Ending, settings: &Settings, output: &mut dyn Output) -> Result<u8, Error> {
    let lookup = |name: &str| variable(name, settings);
    let lexed = match script {
        Script::Text(text) => input::check_size(text.len()).and_then(|()| lexer::lex(text, &lookup))?,
        Script::Arguments(steps) => lexer::lex_arguments(steps, &lookup, &args::is_command)?,
    };
    let redactor = Redactor::new(&lexed.variables);
    let nodes = plan(&lexed.lines, settings).map_err(|error| redactor.error(error))?;
    check_ending(&nodes, ending)?;
    Runner::new(Printer::new(output, redactor, settings.json), ending).run(&nodes)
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
