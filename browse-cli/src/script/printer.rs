//! Everything that a script prints passes through here, and so through the redactor.

use std::path::Path;

use browse_protocol::redact::Redactor;
use browse_protocol::{Code, Error, Reply};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::plan::Place;
use crate::output::{Caller, Output};

/// A line is compared with at most this many that are held.
const MOST_HELD: usize = 200;

pub struct Printer<'a> {
    output: &'a mut dyn Output,
    redactor: Redactor,
    json: bool,
    /// Messages that wait for the end of their loop, each with how often it came.
    held: Vec<(String, usize)>,
}

/// How far a loop had come when a step failed.
#[derive(Serialize)]
pub struct Progress {
    pub line: usize,
    pub done: Vec<u64>,
    /// The element whose steps had begun to send input.
    pub may_be_done: Vec<u64>,
    pub not_done: Vec<u64>,
}

impl Caller for Printer<'_> {
    fn progress(&mut self, text: &str) {
        self.output.progress(&self.redactor.text(text));
    }

    fn image(&mut self, path: &Path) {
        self.output.image(path);
    }

    fn cancelled(&self) -> bool {
        self.output.cancelled()
    }
}

impl<'a> Printer<'a> {
    pub fn new(output: &'a mut dyn Output, redactor: Redactor, json: bool) -> Self {
        Self { output, redactor, json, held: Vec::new() }
    }

    pub fn begin_step(&mut self, place: &Place) {
        self.output.begin_step(place.line, &place.name);
    }

    pub fn redacted(&self, text: &str) -> String {
        self.redactor.text(text)
    }

    /// Keeps a reply's lines back. Of those that differ only in their numbers, the last stands for all.
    pub fn hold(&mut self, reply: &Reply) {
        for line in self.redactor.text(&reply.output).lines() {
            let wanted = shape(line);
            match self.held.iter_mut().take(MOST_HELD).find(|(held, _)| shape(held) == wanted) {
                Some(held) => *held = (line.to_owned(), held.1 + 1),
                None => self.held.push((line.to_owned(), 1)),
            }
        }
        reply.notes.iter().for_each(|note| self.output.note(&self.redactor.text(note)));
    }

    fn take_held(&mut self) -> Vec<String> {
        let counted = |(line, count)| if count > 1 { format!("{line} (last of {count})") } else { line };
        self.held.drain(..).map(counted).collect()
    }

    pub fn release(&mut self) -> Result<(), Error> {
        for line in self.take_held() {
            // Stdout has only objects then.
            if self.json { self.output.note(&line) } else { self.output.line(&line)? }
        }
        Ok(())
    }

    pub fn reply(&mut self, place: &Place, reply: &Reply) -> Result<(), Error> {
        if !reply.output.is_empty() {
            self.release()?;
        }
        let output = if place.settings.json {
            let result = serde_json::from_str(&reply.output).unwrap_or_else(|_| Value::from(reply.output.as_str()));
            self.step_object(place, reply.failure.is_none(), result)
        } else {
            self.redactor.text(&reply.output)
        };
        let notes = reply.notes.iter().map(|note| self.redactor.text(note)).collect();
        self.output.reply(&Reply { output, notes, ..Reply::default() })
    }

    /// A loop's report: its verdict, then those of the held messages that it does not show, then the rest.
    pub fn report(&mut self, place: &Place, reply: &Reply) -> Result<(), Error> {
        if place.settings.json {
            return self.reply(place, reply);
        }
        let output = self.redactor.text(&reply.output);
        let mut lines = output.lines().map(str::to_owned);
        let shown: Vec<_> = output.lines().map(shape).collect();
        self.held.retain(|(held, _)| held.starts_with('!') || !shown.contains(&shape(held)));
        let all: Vec<_> = lines.next().into_iter().chain(self.take_held()).chain(lines).collect();
        let notes = reply.notes.iter().map(|note| self.redactor.text(note)).collect();
        self.output.reply(&Reply { output: all.join("\n"), notes, ..Reply::default() })
    }

    /// What an `if` or an `each` has found, which only JSON shows.
    pub fn block(&mut self, place: &Place, found: Value) -> Result<(), Error> {
        if place.settings.json { self.output.line(&object(place, true, found)) } else { Ok(()) }
    }

    /// Names the line only by its number and command, since its arguments may hold a password. `has_printed` is true
    /// when the step's own output, and so its JSON object, is out already.
    pub fn failure(
        &mut self,
        place: &Place,
        error: Error,
        view: Option<String>,
        loops: Vec<Progress>,
        has_printed: bool,
    ) -> Result<(), Error> {
        self.release()?;
        let mut error = self.redactor.error(error);
        error.message = format!("line {} ({}): {}", place.line, place.name, error.message);
        let view = view.map(|view| self.redactor.text(&view));
        let mut shown = None;
        if self.json && !(has_printed && loops.is_empty()) {
            let mut fields = json!({ "error": error, "view": view });
            if !loops.is_empty() {
                fields["loops"] = json!(loops);
            }
            self.output.line(&object(place, false, fields))?;
        } else {
            shown = view;
        }
        // After a miss, the controls that the error offers take the place of the view.
        let is_miss = error.code == Code::TargetNotFound && !self.json && !has_printed;
        let suggestions = if is_miss { std::mem::take(&mut error.details) } else { Vec::new() };
        self.output.note(&error.with_details(loops.iter().map(Progress::line)).to_string());
        shown.iter().chain(&suggestions).try_for_each(|line| self.output.line(line))
    }

    fn step_object(&self, place: &Place, ok: bool, mut result: Value) -> String {
        self.redactor.json(&mut result);
        object(place, ok, result)
    }
}

impl Progress {
    fn line(&self) -> String {
        let list = |uids: &[u64]| uids.iter().map(u64::to_string).collect::<Vec<_>>().join(",");
        let or_none = |uids: &[u64]| if uids.is_empty() { "none".into() } else { list(uids) };
        let begun: String = self.may_be_done.iter().map(|uid| format!("; may be done: {uid}")).collect();
        format!(
            "each of line {}: done: {}{begun}; not done: {}",
            self.line,
            or_none(&self.done),
            or_none(&self.not_done)
        )
    }
}

/// A line without its numbers and its mark of a change.
fn shape(line: &str) -> String {
    line.trim_start_matches(['+', '~', ' ']).replace(|c: char| c.is_ascii_digit(), "")
}

/// The command's JSON object, with `line`, `command` and `ok` in front.
fn object(place: &Place, ok: bool, result: Value) -> String {
    let front = [("line", json!(place.line)), ("command", json!(place.name)), ("ok", json!(ok))];
    let mut object = Map::from_iter(front.map(|(key, value)| (key.to_owned(), value)));
    let fields = match result {
        Value::Object(fields) => fields,
        other => Map::from_iter([("output".into(), other)]),
    };
    for (key, value) in fields {
        object.entry(key).or_insert(value);
    }
    Value::Object(object).to_string()
}
