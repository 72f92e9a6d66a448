//! A report's parts, and its three formats.

use std::collections::HashSet;
use std::path::PathBuf;

use browse_page::Message;
use browse_protocol::{Error, Format, Reply};
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::recording::RecordedReport;

#[derive(Default)]
pub(crate) struct Report {
    pub verdict: Option<VerdictLine>,
    /// Messages and surprises. Page text in them has been quoted.
    pub notes: Vec<String>,
    /// A difference, a listing or data.
    pub body: String,
    /// The body is for programs to read, so notes go to stderr.
    pub is_data: bool,
    pub view: Option<ViewText>,
    /// What a script prints in place of the body when this is not its last step. None: all of the body.
    pub digest: Option<Vec<String>>,
    /// The lines after the view: its statistics and its handle.
    pub footer: Vec<String>,
    pub fields: Map<String, Value>,
    /// Why the body is not all that was asked for.
    pub failure: Option<Error>,
    pub has_dead_click: bool,
    /// The file of a screenshot.
    pub image: Option<PathBuf>,
    /// For a recording: an action's difference as it reads by itself, which a script or JSON does not print.
    pub whole_body: Option<String>,
}

pub(crate) struct VerdictLine {
    pub word: &'static str,
    /// An address, a dialog's text or a reason.
    pub rest: String,
    /// A script expects a change or a navigation, and prints only the other verdicts.
    pub is_surprise: bool,
}

pub(crate) struct ViewText {
    pub text: String,
    /// The user asked for this view, so a script prints it.
    pub asked: bool,
}

impl Report {
    pub fn data(&mut self, body: impl Into<String>) {
        (self.body, self.is_data) = (body.into(), true);
    }

    /// Says that something was done, which a script need not print.
    pub fn confirm(&mut self, body: impl Into<String>) {
        (self.body, self.digest) = (body.into(), Some(Vec::new()));
    }

    pub fn set(&mut self, name: &str, value: impl Serialize) {
        self.fields.insert(name.to_owned(), json!(value));
    }

    /// Appends to a list in the JSON.
    pub fn push(&mut self, list: &str, item: impl Serialize) {
        if let Some(items) = self.fields.entry(list).or_insert_with(|| json!([])).as_array_mut() {
            items.push(json!(item));
        }
    }

    /// Drops the new and altered lines of a difference that a view in the same report has too.
    pub fn drop_lines_shown_in(&mut self, view: &str) {
        let shown: HashSet<&str> = view.lines().map(str::trim_start).collect();
        let is_shown = |line: &&str| {
            ["+ ", "~ "].iter().filter_map(|sign| line.strip_prefix(sign)).any(|rest| shown.contains(rest))
        };
        self.body = self.body.lines().filter(|line| !is_shown(line)).collect::<Vec<_>>().join("\n");
    }

    /// Whether the user reads the message's text in this report already.
    pub fn prints(&self, message: &Message, format: Format) -> bool {
        let printed = self.lines(format).join("\n");
        let text = browse_view::escape(&message.text);
        // Content that is still there is printed with uids and line ends between its words.
        let is_spread_out = || {
            let rest = text.split(' ').try_fold(printed.as_str(), |rest, word| Some(rest.split_once(word)?.1));
            !message.gone && !message.live && rest.is_some()
        };
        !self.is_data && (printed.contains(&text) || is_spread_out())
    }

    pub fn marked_notes(&self) -> impl Iterator<Item = String> {
        self.notes.iter().map(|note| format!("! {note}"))
    }

    pub fn lines(&self, format: Format) -> Vec<String> {
        let is_digest = format == Format::Digest;
        let verdict = self.verdict.iter().filter(|verdict| verdict.is_surprise || !is_digest);
        let verdict = verdict.map(|verdict| format!("{} {}", verdict.word, verdict.rest).trim_end().to_owned());
        let notes = self.marked_notes().filter(|_| !self.is_data);
        let body = self.digest.clone().filter(|_| is_digest).unwrap_or_else(|| vec![self.body.clone()]);
        let view = self.view.iter().filter(|view| view.asked || !is_digest).map(|view| view.text.clone());
        verdict
            .chain(notes)
            .chain(body)
            .chain(view)
            .chain(self.footer.clone())
            .filter(|line| !line.is_empty())
            .collect()
    }

    pub fn for_recording(&self) -> RecordedReport {
        let rest = self.verdict.iter().map(|verdict| verdict.rest.clone());
        let body = self.whole_body.clone().unwrap_or_else(|| self.body.clone());
        let lines = rest.chain(self.marked_notes()).chain([body]).chain(self.view.iter().map(|view| view.text.clone()));
        let text = lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
        RecordedReport { verdict: self.verdict.as_ref().map(|verdict| verdict.word), text }
    }

    /// Whether the verdict of the action, or of one of its inputs, is `unknown`.
    pub fn is_unknown(&self) -> bool {
        let mut inputs = self.fields.get("done").and_then(Value::as_array).into_iter().flatten();
        self.verdict.as_ref().is_some_and(|verdict| verdict.word == "unknown")
            || inputs.any(|input| input["verdict"] == "unknown")
    }

    pub fn into_reply(mut self, format: Format) -> Reply {
        let is_unknown = self.is_unknown();
        if format != Format::Json {
            let notes = self.marked_notes().filter(|_| self.is_data).collect();
            return Reply {
                output: self.lines(format).join("\n"),
                notes,
                failure: self.failure,
                image: self.image,
                is_unknown,
            };
        }
        let mut object = Map::new();
        object.extend(self.verdict.map(|verdict| ("verdict".to_owned(), json!(verdict.word))));
        object.append(&mut self.fields);
        object.extend((!self.notes.is_empty()).then(|| ("notes".to_owned(), json!(self.notes))));
        object.extend(self.failure.as_ref().map(|error| ("error".to_owned(), json!(error))));
        Reply { failure: self.failure, image: self.image, is_unknown, ..Reply::new(Value::Object(object).to_string()) }
    }
}
