//! `run`: many commands in one call. All of a script is parsed before any of it runs.

mod lexer;
#[cfg(test)]
mod tests;
mod variables;

use std::time::Duration;

use browse_protocol::redact::Redactor;
use browse_protocol::{Code, Command, Error, Format, PageUse, Reply, Scope, Traits, VariableUse, ViewOptions, limits};
use serde_json::{Map, Value, json};

use lexer::Line;

use crate::args::{Job, Parser, Step};
use crate::output::{Caller, Output};
use crate::settings::Settings;
use crate::{input, invalid, step};

/// Enough to see the messages and the controls that a failed step might have meant.
const FAILURE_VIEW_TOKENS: usize = 400;
const FAILURE_VIEW_TIMEOUT: Duration = Duration::from_secs(5);

struct PlannedStep {
    line: usize,
    name: String,
    step: Step,
    settings: Settings,
}

/// Returns the exit status. A failed step is printed here. An `Err`, for a script that does not parse, is left to the
/// caller.
pub fn run(script: &str, settings: &Settings, output: &mut dyn Output) -> Result<u8, Error> {
    input::check_size(script.len())?;
    // Our own variables hold the headers and logins that the server was started with.
    let is_hidden = |name: &str| settings.is_confined_server && name.starts_with("CAVEMAN_");
    let lexed = lexer::lex(script, &|name| std::env::var(name).ok().filter(|_| !is_hidden(name)))?;
    let redactor = Redactor::new(&lexed.variables);
    let plan = plan(&lexed.lines, settings).map_err(|error| redactor.error(error))?;
    // The last step prints its full output. A trailing `close` does not count as the last.
    let result = plan.iter().rposition(|planned| !matches!(planned.step, Step::Send(Command::Close { .. })));
    let mut printer = Printer { output, redactor, json: settings.json };

    for (index, PlannedStep { line, name, step, settings }) in plan.into_iter().enumerate() {
        if printer.output.cancelled() {
            return Ok(1);
        }
        let format = if result.is_none_or(|result| result == index) { Format::Text } else { Format::Digest };
        let on_page = matches!(step, Step::Send(_));
        printer.output.begin_step(line, &name);
        match step::perform(step, &settings, format, &mut printer) {
            Ok(reply) => {
                printer.reply(line, &name, &reply, settings.json)?;
                if let Some(error) = reply.failure {
                    return Ok(printer.print_error(line, &name, error).code.exit_status());
                }
            }
            Err(error) => {
                let status = error.code.exit_status();
                let reachable = !matches!(error.code, Code::BrowserUnavailable | Code::DaemonUnavailable);
                let page = (on_page && reachable).then(|| current_view(settings, &mut printer)).flatten();
                printer.failure(line, &name, error, page)?;
                return Ok(status);
            }
        }
    }
    Ok(0)
}

fn plan(lines: &[Line], settings: &Settings) -> Result<Vec<PlannedStep>, Error> {
    if lines.is_empty() {
        return Err(invalid("the script has no commands; give one a line, as on the command line"));
    }
    if lines.len() > limits::SCRIPT_STEPS {
        return Err(invalid(format!("the script is over the limit of {} steps; split it", limits::SCRIPT_STEPS)));
    }
    let mut parser = Parser::new();
    let mut plan_line = |line: &Line| {
        // This comes first, since an error about the line might quote a part of the value.
        if settings.is_confined_server
            && !line.variables.is_empty()
            && !variables::only_reach_the_site(line, &mut parser, settings)
        {
            let this_line = Traits::new("this line", Scope::Session, PageUse::Independent);
            settings.authorize(&Traits { variables: VariableUse::Elsewhere, ..this_line })?;
        }
        let parsed = parser.parse(&line.words)?;
        let step = match parsed.job {
            Job::Step(step) => step,
            Job::EvalStdin => return Err(invalid("`eval -` has no stdin in a script; put the JavaScript on the line")),
            _ => return Err(invalid(format!("`{}` cannot stand in a script; run it by itself", parsed.name))),
        };
        let secrets = variables::secrets(line, &step, settings);
        let settings = Settings { secrets, ..settings.for_step(parsed.flags)? };
        Ok(PlannedStep { line: line.number, name: parsed.name, step, settings })
    };
    let locate = |line: &Line, error: Error| {
        let hint = if line.tight_comment { " (a word that starts with # is a comment unless quoted)" } else { "" };
        Error { message: format!("line {}: {}{hint}", line.number, error.message), ..error }
    };
    lines.iter().map(|line| plan_line(line).map_err(|error| locate(line, error))).collect()
}

fn current_view(mut settings: Settings, caller: &mut dyn Caller) -> Option<String> {
    if !std::mem::take(&mut settings.secrets).is_empty() {
        // They may hold the secrets, and were meant for the step that failed.
        (settings.options.headers, settings.options.http_auth) = (Vec::new(), None);
    }
    let view = ViewOptions { budget: Some(FAILURE_VIEW_TOKENS), ..ViewOptions::default() };
    let snapshot = Step::Send(Command::View { url: None, view, no_wait: true });
    let settings = Settings { json: false, timeout: Some(FAILURE_VIEW_TIMEOUT), ..settings };
    step::perform(snapshot, &settings, Format::Text, caller).ok().map(|reply| reply.output)
}

/// Everything that a script prints passes through here, and so through the redactor.
struct Printer<'a> {
    output: &'a mut dyn Output,
    redactor: Redactor,
    json: bool,
}

impl Caller for Printer<'_> {
    fn progress(&mut self, text: &str) {
        self.output.progress(&self.redactor.text(text));
    }

    fn cancelled(&self) -> bool {
        self.output.cancelled()
    }
}

impl Printer<'_> {
    fn reply(&mut self, line: usize, name: &str, reply: &Reply, step_is_json: bool) -> Result<(), Error> {
        let output = if step_is_json {
            let mut result = serde_json::from_str(&reply.output).unwrap_or_else(|_| Value::from(reply.output.as_str()));
            self.redactor.json(&mut result);
            step_object(line, name, reply.failure.is_none(), result)
        } else {
            self.redactor.text(&reply.output)
        };
        self.output.reply(&Reply {
            output,
            notes: reply.notes.iter().map(|note| self.redactor.text(note)).collect(),
            failure: None,
        })
    }

    /// Names the line only by its number and command, since its arguments may hold a password.
    fn print_error(&mut self, line: usize, name: &str, error: Error) -> Error {
        let mut error = self.redactor.error(error);
        error.message = format!("line {line} ({name}): {}", error.message);
        self.output.note(&error.to_string());
        error
    }

    fn failure(&mut self, line: usize, name: &str, error: Error, page: Option<String>) -> Result<(), Error> {
        let error = self.print_error(line, name, error);
        let page = page.map(|view| self.redactor.text(&view));
        match page {
            _ if self.json => self.output.line(&step_object(line, name, false, json!({"error": error, "view": page}))),
            Some(view) => self.output.line(&view),
            None => Ok(()),
        }
    }
}

/// The command's JSON object, with `line`, `command` and `ok` in front.
fn step_object(line: usize, name: &str, ok: bool, result: Value) -> String {
    let mut object =
        Map::from_iter([("line".into(), line.into()), ("command".into(), name.into()), ("ok".into(), ok.into())]);
    let fields = match result {
        Value::Object(fields) => fields,
        other => Map::from_iter([("output".into(), other)]),
    };
    for (key, value) in fields {
        object.entry(key).or_insert(value);
    }
    Value::Object(object).to_string()
}
