//! `run`: many commands in one call. All of a script is parsed before any of it runs.

mod each;
mod journal;
mod lexer;
mod names;
mod pages;
mod plan;
mod printer;
mod progress;
mod rows;
mod runner;
mod sheet;
#[cfg(test)]
mod tests;
mod variables;

use std::path::Path;

use browse_protocol::Error;
use browse_protocol::redact::Redactor;

pub use names::{Script, variable};
use plan::{Node, check_ending, ends_with_data, plan};
use printer::Printer;
use runner::Runner;
use sheet::Sheet;

use crate::args::{Ending, Rows};
use crate::output::Output;
use crate::settings::Settings;

/// Returns the exit status. A failed step is printed here. An `Err`, for a script that does not parse, is left to the
/// caller.
pub fn run(script: Script<'_>, ending: &Ending, settings: &Settings, output: &mut dyn Output) -> Result<u8, Error> {
    let (nodes, mut printer) = prepare(script, &[], settings, output)?;
    check_ending(&nodes, ending)?;
    if ends_with_data(&nodes) {
        printer.print_only_data();
    }
    Runner::new(printer, ending, settings).run(&nodes)
}

/// As [`run`], once for each row. `path` is the script's file.
pub fn run_for_rows(
    script: Script<'_>,
    path: Option<&Path>,
    rows: &Rows,
    settings: &Settings,
    output: &mut dyn Output,
) -> Result<u8, Error> {
    let sheet = Sheet::read(rows.file.as_deref(), &script.names()?.used)?;
    let (nodes, mut printer) = prepare(script, &sheet.columns, settings, output)?;
    printer.print_only_data();
    let journal = journal::Journal::open(rows.file.as_deref(), path, &script.text(), &sheet.columns)?;
    rows::run(Runner::new(printer, &Ending::default(), settings), &nodes, &sheet, journal, &rows.rerun)
}

fn prepare<'a>(
    script: Script<'_>,
    columns: &[String],
    settings: &Settings,
    output: &'a mut dyn Output,
) -> Result<(Vec<Node>, Printer<'a>), Error> {
    let lexed = script.lex(columns, settings)?;
    let redact = |error| Redactor::new(&lexed.variables).error(error);
    let nodes = plan(&lexed.lines, columns, settings).map_err(redact)?;
    let printer = Printer::new(output, lexed.variables.clone(), plan::secrets(&nodes), settings.json);
    Ok((nodes, printer))
}
