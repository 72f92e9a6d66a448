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
    // Our own variables hold the headers and logins that the server was started with.
    let is_hidden = |name: &str| settings.is_confined_server && name.starts_with("CAVEMAN_");
    let lookup = |name: &str| std::env::var(name).ok().filter(|_| !is_hidden(name));
    let lexed = match script {
        Script::Text(text) => input::check_size(text.len()).and_then(|()| lexer::lex(text, &lookup))?,
        Script::Arguments(steps) => lexer::lex_arguments(steps, &lookup, &args::is_command)?,
    };
    let redactor = Redactor::new(&lexed.variables);
    let nodes = plan(&lexed.lines, settings).map_err(|error| redactor.error(error))?;
    check_ending(&nodes, ending)?;
    Runner::new(Printer::new(output, redactor, settings.json), ending).run(&nodes)
}
