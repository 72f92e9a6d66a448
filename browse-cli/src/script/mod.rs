//! `run`: many commands in one call. All of a script is parsed before any of it runs.

mod lexer;
mod redact;
#[cfg(test)]
mod tests;

use std::time::Duration;

use browse_protocol::{Command, Error, Format, Reply, ViewOptions, limits};
use serde_json::{Map, Value, json};

use lexer::Line;
use redact::Redactor;

use crate::args::{Job, Parser, Step};
use crate::output::Output;
use crate::settings::Settings;
use crate::{input, invalid, step};

/// Enough to see the messages and the controls that a failed step might have meant.
const FAILURE_VIEW_TOKENS: usize = 400;
const FAILURE_VIEW_TIMEOUT: Duration = Duration::from_secs(5);

struct Planned {
    line: usize,
    name: String,
    step: Step,
    settings: Settings,
}

/// Gives the exit status. A step's failure has been printed by then; an error in the script itself has not.
pub fn run(script: &str, settings: &Settings, output: &mut dyn Output) -> Result<u8, Error> {
    input::check_size(script.len())?;
    let lexed = lexer::lex(script, &|name| std::env::var(name).ok())?;
    let redactor = Redactor::new(&lexed.variables);
    let plan = plan(&lexed.lines, settings).map_err(|error| redactor.error(error))?;
    // A script that tidies up after itself is still run for the step before.
    let result = plan.iter().rposition(|planned| !matches!(planned.step, Step::Send(Command::Close { .. })));
    let mut report = Report { output, redactor, json: settings.json };

    for (index, Planned { line, name, step, settings }) in plan.into_iter().enumerate() {
        if report.output.cancelled() {
            return Ok(1);
        }
        let format = if result.is_none_or(|result| result == index) { Format::Text } else { Format::Digest };
        let on_page = matches!(step, Step::Send(_));
        match step::perform(step, &settings, format, &mut |text| report.progress(text)) {
            Ok(reply) => {
                report.reply(line, &name, &reply, settings.json)?;
                if let Some(error) = reply.failure {
                    return Ok(report.complain(line, &name, error).code.exit_status());
                }
            }
            Err(error) => {
                let status = error.code.exit_status();
                let page = (on_page && status != 3).then(|| where_the_page_stands(settings)).flatten();
                report.failure(line, &name, error, page)?;
                return Ok(status);
            }
        }
    }
    Ok(0)
}

fn plan(lines: &[Line], settings: &Settings) -> Result<Vec<Planned>, Error> {
    if lines.is_empty() {
        return Err(invalid("the script has no commands; give one a line, as on the command line"));
    }
    if lines.len() > limits::SCRIPT_STEPS {
        return Err(invalid(format!("the script is over the limit of {} steps; split it", limits::SCRIPT_STEPS)));
    }
    let mut parser = Parser::new();
    let mut plan_line = |line: &Line| {
        let parsed = parser.parse(&line.words)?;
        let step = match parsed.job {
            Job::Step(step) => step,
            Job::EvalStdin => return Err(invalid("`eval -` has no stdin in a script; put the JavaScript on the line")),
            _ => return Err(invalid(format!("`{}` cannot stand in a script; run it by itself", parsed.name))),
        };
        Ok(Planned { line: line.number, name: parsed.name, step, settings: settings.for_step(parsed.flags)? })
    };
    let locate = |line: &Line, error: Error| {
        let hint = if line.tight_comment { " (a word that starts with # is a comment unless quoted)" } else { "" };
        Error { message: format!("line {}: {}{hint}", line.number, error.message), ..error }
    };
    lines.iter().map(|line| plan_line(line).map_err(|error| locate(line, error))).collect()
}

fn where_the_page_stands(settings: Settings) -> Option<String> {
    let view = ViewOptions { budget: Some(FAILURE_VIEW_TOKENS), ..ViewOptions::default() };
    let look = Step::Send(Command::View { url: None, view, no_wait: true });
    let settings = Settings { json: false, timeout: Some(FAILURE_VIEW_TIMEOUT), ..settings };
    step::perform(look, &settings, Format::Text, &mut |_| {}).ok().map(|reply| reply.output)
}

/// Everything that a script prints passes through here, and so through the redactor.
struct Report<'a> {
    output: &'a mut dyn Output,
    redactor: Redactor,
    json: bool,
}

impl Report<'_> {
    fn progress(&mut self, text: &str) {
        self.output.progress(&self.redactor.text(text));
    }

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

    /// The line is named by its number and command alone: the rest may be a password.
    fn complain(&mut self, line: usize, name: &str, error: Error) -> Error {
        let mut error = self.redactor.error(error);
        error.message = format!("line {line} ({name}): {}", error.message);
        self.output.note(&error.to_string());
        error
    }

    fn failure(&mut self, line: usize, name: &str, error: Error, page: Option<String>) -> Result<(), Error> {
        let error = self.complain(line, name, error);
        let page = page.map(|view| self.redactor.text(&view));
        match page {
            _ if self.json => self.output.line(&step_object(line, name, false, json!({"error": error, "view": page}))),
            Some(view) => self.output.line(&view),
            None => Ok(()),
        }
    }
}

/// The command's own object, after the fields that say which step it was.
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
