//! Everything that a script prints passes through here, and so through the redactor.

use std::path::Path;

use browse_protocol::redact::Redactor;
use browse_protocol::{Code, Error, Reply, Secret};
use serde_json::{Map, Value, json};

use super::plan::Place;
use super::progress::Progress;
use crate::output::{Caller, Output};

/// A line is compared with at most this many that are held.
const MOST_HELD: usize = 200;
const MOST_NAMED_ROWS: usize = 5;

/// What a step that reads data prints.
#[derive(Clone, Copy, PartialEq)]
pub enum Data {
    Csv,
    JsonLines,
    Value,
    /// The page's text, which is not what a script that ends with `extract` or `get` is for.
    Text,
}

pub struct Printer<'a> {
    output: &'a mut dyn Output,
    /// The environment variables, and those of them that are secrets.
    variables: Vec<(String, String)>,
    secrets: Vec<(String, String)>,
    /// Masks every variable and every secret.
    redactor: Redactor,
    /// Masks only secrets, since data must stay as the page has it.
    data_redactor: Redactor,
    /// The secrets among the cells and the values of `--as`, the latest of each name.
    late_secrets: Vec<(String, String)>,
    json: bool,
    /// All that is not data goes to stderr.
    is_only_data: bool,
    /// The row of `--csv` that is being run.
    pub row: Option<usize>,
    /// The line of the last `extract` that printed CSV, and its header.
    header: Option<(usize, String)>,
    held: Vec<Held>,
    /// The line of the step that is running.
    line: usize,
}

/// A message that waits for the end of its loop or its job.
struct Held {
    text: String,
    count: usize,
    /// The line that brought it first, and the first few rows.
    line: usize,
    rows: Vec<usize>,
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
    pub fn new(
        output: &'a mut dyn Output,
        variables: Vec<(String, String)>,
        secrets: Vec<(String, String)>,
        json: bool,
    ) -> Self {
        Self {
            output,
            redactor: Redactor::new(&variables),
            data_redactor: Redactor::new(&secrets),
            variables,
            secrets,
            late_secrets: Vec::new(),
            json,
            is_only_data: false,
            row: None,
            header: None,
            held: Vec::new(),
            line: 0,
        }
    }

    pub fn print_only_data(&mut self) {
        self.is_only_data = true;
        self.output.keep_notes_apart();
    }

    pub fn add_secrets(&mut self, secrets: &[(String, Secret)]) {
        for secret in secrets.iter().map(|(name, value)| (name.clone(), value.expose().to_owned())) {
            if !self.secrets.contains(&secret) && !self.late_secrets.contains(&secret) {
                self.late_secrets.retain(|(name, _)| *name != secret.0);
                self.late_secrets.push(secret);
                self.redactor = Redactor::new(&[&self.variables[..], &self.late_secrets].concat());
                self.data_redactor = Redactor::new(&[&self.secrets[..], &self.late_secrets].concat());
            }
        }
    }

    /// A line that is no data.
    fn message(&mut self, text: &str) -> Result<(), Error> {
        // With `--json`, stdout has only objects.
        if self.json || self.is_only_data {
            self.output.note(text);
            return Ok(());
        }
        self.output.line(text)
    }

    fn messages(&mut self, text: &str, notes: &[String]) -> Result<(), Error> {
        if !text.is_empty() {
            self.message(text)?;
        }
        self.notes(notes);
        Ok(())
    }

    pub fn notes(&mut self, notes: &[String]) {
        notes.iter().for_each(|note| self.output.note(&self.redactor.text(note)));
    }

    /// A line for stdout, which has a job's or the page's own text.
    pub fn data(&mut self, text: &str) -> Result<(), Error> {
        self.output.line(&self.data_redactor.text(text))
    }

    /// Tabs part the keys and the values of a record, so those have none themselves, nor line ends.
    pub fn record(&mut self, cells: &[String]) -> Result<(), Error> {
        let flat = |cell: &String| cell.replace("\r\n", " ").replace(['\t', '\n', '\r'], " ");
        self.data(&cells.iter().map(flat).collect::<Vec<_>>().join("\t"))
    }

    /// The reply of a step that reads data. `keys` are those of the records that it is for.
    pub fn data_reply(&mut self, place: &Place, reply: &Reply, kind: Data, keys: &[String]) -> Result<(), Error> {
        self.release_unless_apart()?;
        let mut text = reply.output.as_str();
        if place.settings.json {
            let mut result = parsed(text);
            if let (Some(fields), false) = (result.as_object_mut(), keys.is_empty()) {
                fields.insert("key".into(), keys.join("\t").into());
            }
            self.data_redactor.json(&mut result);
            self.output.line(&self.object(place, reply.failure.is_none(), result))?;
        } else if kind == Data::Text && self.is_only_data && self.row.is_none() {
            self.messages(&self.data_redactor.text(text), &[])?;
        } else {
            let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
            let header = Some((place.line, first.to_owned())).filter(|_| kind == Data::Csv);
            // A loop's records have one header.
            if header.is_some() && std::mem::replace(&mut self.header, header.clone()) == header {
                text = rest;
            }
            if !text.is_empty() || kind == Data::Value {
                self.data(text)?;
            }
        }
        self.notes(&reply.notes);
        Ok(())
    }

    fn release_unless_apart(&mut self) -> Result<(), Error> {
        if self.is_only_data { Ok(()) } else { self.release() }
    }

    pub fn begin_step(&mut self, place: &Place) {
        self.line = place.line;
        self.output.begin_step(place.line, &place.name);
    }

    pub fn redacted(&self, text: &str) -> String {
        self.redactor.text(text)
    }

    /// Keeps a reply's lines back. Of those that differ only in their numbers, the last stands for all.
    pub fn hold(&mut self, reply: &Reply) {
        for line in self.redactor.text(&reply.output).lines() {
            let wanted = shape(line);
            match self.held.iter_mut().take(MOST_HELD).find(|held| shape(&held.text) == wanted) {
                Some(held) => {
                    (held.text, held.count) = (line.to_owned(), held.count + 1);
                    held.rows
                        .extend(self.row.filter(|row| held.rows.len() <= MOST_NAMED_ROWS && !held.rows.contains(row)));
                }
                None => self.held.push(Held {
                    text: line.to_owned(),
                    count: 1,
                    line: self.line,
                    rows: Vec::from_iter(self.row),
                }),
            }
        }
        self.notes(&reply.notes);
        // A job's messages often name its rows, and so are all different.
        if self.row.is_some() && self.held.len() >= MOST_HELD {
            self.take_held().iter().for_each(|line| self.output.note(line));
        }
    }

    fn take_held(&mut self) -> Vec<String> {
        let counted = |Held { text, count, line, rows }| match (rows.len(), count) {
            (0, 1) => text,
            (0, _) => format!("{text} (last of {count})"),
            (1..=MOST_NAMED_ROWS, _) => {
                format!("row {}, line {line}: {text}", rows.iter().map(usize::to_string).collect::<Vec<_>>().join(","))
            }
            _ => format!("{count} times, line {line}: {text}"),
        };
        self.held.drain(..).map(counted).collect()
    }

    pub fn release(&mut self) -> Result<(), Error> {
        self.take_held().iter().try_for_each(|line| self.message(line))
    }

    pub fn reply(&mut self, place: &Place, reply: &Reply) -> Result<(), Error> {
        if !reply.output.is_empty() {
            self.release()?;
        }
        if !place.settings.json {
            return self.messages(&self.redactor.text(&reply.output), &reply.notes);
        }
        let mut result = parsed(&reply.output);
        self.redactor.json(&mut result);
        self.output.line(&self.object(place, reply.failure.is_none(), result))?;
        self.messages("", &reply.notes)
    }

    /// The reply of a step that is not the last, under a line that says which step it is. A match names itself.
    pub fn earlier_reply(&mut self, place: &Place, reply: &Reply) -> Result<(), Error> {
        if !place.settings.json && !reply.output.lines().all(|line| line.starts_with("! matched ")) {
            self.release()?;
            self.message(&format!("line {} ({}):", place.line, place.name))?;
        }
        self.reply(place, reply)
    }

    /// A loop's report: its verdict, then those of the held messages that it does not show, then the rest.
    pub fn report(&mut self, place: &Place, reply: &Reply) -> Result<(), Error> {
        if place.settings.json {
            return self.reply(place, reply);
        }
        let output = self.redactor.text(&reply.output);
        let mut lines = output.lines().map(str::to_owned);
        let shown: Vec<_> = output.lines().map(shape).collect();
        self.held.retain(|held| held.text.starts_with('!') || !shown.contains(&shape(&held.text)));
        let all: Vec<_> = lines.next().into_iter().chain(self.take_held()).chain(lines).collect();
        self.messages(&all.join("\n"), &reply.notes)
    }

    /// What an `if` or an `each` has found, which only JSON shows.
    pub fn block(&mut self, place: &Place, found: Value) -> Result<(), Error> {
        if place.settings.json { self.output.line(&self.object(place, true, found)) } else { Ok(()) }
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
        let row = self.row.map(|row| format!("row {row}, ")).unwrap_or_default();
        error.message = format!("{row}line {} ({}): {}", place.line, place.name, error.message);
        let view = view.map(|view| self.redactor.text(&view));
        let mut shown = None;
        if self.json && !(has_printed && loops.is_empty()) {
            let mut fields = json!({ "error": error, "view": view });
            if !loops.is_empty() {
                fields["loops"] = json!(loops);
            }
            self.output.line(&self.object(place, false, fields))?;
        } else {
            shown = view;
        }
        // After a miss, the controls that the error offers take the place of the view.
        let is_miss = error.code == Code::TargetNotFound && !self.json && !has_printed;
        let suggestions = if is_miss { std::mem::take(&mut error.details) } else { Vec::new() };
        self.output.note(&error.with_details(loops.iter().map(Progress::line)).to_string());
        shown.iter().chain(&suggestions).try_for_each(|line| self.message(line))
    }

    /// The command's JSON object, with `line`, `command` and `ok` in front.
    fn object(&self, place: &Place, ok: bool, result: Value) -> String {
        let front = [("line", json!(place.line)), ("command", json!(place.name)), ("ok", json!(ok))];
        let front = front.into_iter().chain(self.row.map(|row| ("row", json!(row))));
        let mut object: Map<_, _> = front.map(|(key, value)| (key.to_owned(), value)).collect();
        let fields = match result {
            Value::Object(fields) => fields,
            other => Map::from_iter([("output".into(), other)]),
        };
        for (key, value) in fields {
            object.entry(key).or_insert(value);
        }
        Value::Object(object).to_string()
    }
}

fn parsed(output: &str) -> Value {
    serde_json::from_str(output).unwrap_or_else(|_| Value::from(output))
}

/// A line without its numbers and its mark of a change.
fn shape(line: &str) -> String {
    line.trim_start_matches(['+', '~', ' ']).replace(|c: char| c.is_ascii_digit(), "")
}
