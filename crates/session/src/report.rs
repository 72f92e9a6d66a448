//! What a command has to say, and its three renderings.

use browse_page::Message;
use browse_protocol::{Error, Format, Reply};
use browse_store::Store;
use browse_view::count_tokens;
use serde::Serialize;
use serde_json::{Map, Value, json};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Verdict {
    Changed,
    Unchanged,
    Navigated,
    Dialog,
    Unknown,
}

impl Verdict {
    fn word(self) -> &'static str {
        match self {
            Self::Changed => "changed",
            Self::Unchanged => "unchanged",
            Self::Navigated => "navigated",
            Self::Dialog => "dialog",
            Self::Unknown => "unknown",
        }
    }
}

#[derive(Default)]
pub(crate) struct Report {
    pub verdict: Option<Verdict>,
    /// The rest of the verdict's line: an address, a dialog's text, a reason.
    pub headline: String,
    /// Messages and surprises. Page text in them has been quoted.
    pub notes: Vec<String>,
    /// A difference, a listing or data.
    pub body: String,
    /// The body is for programs to read, so notes go to stderr.
    pub data: bool,
    pub view: Option<Shown>,
    /// What a script prints of the body when this is not its last step. None: all of it.
    pub digest: Option<Vec<String>>,
    pub fields: Map<String, Value>,
    /// Why the body is not all that was asked for.
    pub failure: Option<Error>,
}

/// A view, and the handle of what it was made of.
pub(crate) struct Shown {
    pub text: String,
    pub handle: String,
    /// The user asked for this view in so many words, so a script prints it.
    pub asked: bool,
    /// The raw trees' tokens, with `--stats`.
    pub raw_tokens: Option<usize>,
}

impl Report {
    pub fn verdict(verdict: Verdict, headline: impl Into<String>) -> Self {
        Self { verdict: Some(verdict), headline: headline.into(), ..Self::default() }
    }

    pub fn text(body: impl Into<String>) -> Self {
        Self { body: body.into(), ..Self::default() }
    }

    pub fn data(body: impl Into<String>) -> Self {
        Self { data: true, ..Self::text(body) }
    }

    pub fn set(&mut self, name: &str, value: impl Serialize) {
        self.fields.insert(name.to_owned(), json!(value));
    }

    #[must_use]
    pub fn with(mut self, name: &str, value: impl Serialize) -> Self {
        self.set(name, value);
        self
    }

    /// Whether the user reads `text` in this report already.
    pub fn says(&self, message: &Message, format: Format) -> bool {
        let printed = if format == Format::Digest { self.digest_lines() } else { self.lines() }.join("\n");
        let text = browse_view::escape(&message.text);
        // Content that is still there is printed with uids and line ends between its words.
        let is_spread_out = || {
            let rest = text.split(' ').try_fold(printed.as_str(), |rest, word| Some(rest.split_once(word)?.1));
            !message.gone && !message.live && rest.is_some()
        };
        !self.data && (printed.contains(&text) || is_spread_out())
    }

    pub fn render(mut self, format: Format, store: &Store) -> Reply {
        let mut lines = if format == Format::Digest { self.digest_lines() } else { self.lines() };
        if let Some(view) = self.view.take().filter(|view| view.asked || format != Format::Digest) {
            let tokens = count_tokens(&format!("{}\n{}\n", lines.join("\n"), view.handle));
            if let Some(raw) = view.raw_tokens {
                lines.push(format!("tokens_before {raw} tokens_after {tokens} basis inferred"));
                self = self.with("tokens_before", raw).with("tokens_after", tokens).with("basis", "inferred");
            }
            store.record_view(&view.handle, tokens);
            self = self.with("view", view.text).with("recovery_handle", &view.handle);
            lines.push(view.handle);
        }
        if format != Format::Json {
            return Reply {
                output: lines.join("\n"),
                notes: if self.data { self.marked_notes().collect() } else { Vec::new() },
                failure: self.failure,
            };
        }
        let mut object = Map::new();
        object.extend(self.verdict.map(|verdict| ("verdict".to_owned(), json!(verdict))));
        object.append(&mut self.fields);
        object.extend((!self.notes.is_empty()).then(|| ("notes".to_owned(), json!(self.notes))));
        object.extend(self.failure.as_ref().map(|error| ("error".to_owned(), json!(error))));
        Reply { failure: self.failure, ..Reply::new(Value::Object(object).to_string()) }
    }

    fn marked_notes(&self) -> impl Iterator<Item = String> {
        self.notes.iter().map(|note| format!("! {note}"))
    }

    fn first_line(&self) -> Option<String> {
        self.verdict.map(|verdict| format!("{} {}", verdict.word(), self.headline).trim_end().to_owned())
    }

    fn lines(&self) -> Vec<String> {
        let notes = self.marked_notes().filter(|_| !self.data);
        let parts = [self.body.clone()].into_iter().chain(self.view.as_ref().map(|view| view.text.clone()));
        self.first_line().into_iter().chain(notes).chain(parts.filter(|part| !part.is_empty())).collect()
    }

    /// A change and a navigation are what a script expects. The other verdicts are surprises.
    fn digest_lines(&self) -> Vec<String> {
        let surprise =
            self.first_line().filter(|_| !matches!(self.verdict, Some(Verdict::Changed | Verdict::Navigated)));
        let body = self.digest.clone().unwrap_or_else(|| vec![self.body.clone()]);
        let view = self.view.as_ref().filter(|view| view.asked).map(|view| view.text.clone());
        let notes = self.marked_notes().filter(|_| !self.data);
        surprise.into_iter().chain(notes).chain(body).chain(view).filter(|line| !line.is_empty()).collect()
    }
}
