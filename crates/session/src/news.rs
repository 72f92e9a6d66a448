//! Lines for what happened outside the tree, or between two commands.

use browse_page::{Message, Notice, short_url};
use browse_view::{count_tokens, escape, quote};
use serde_json::json;

use crate::report::Report;
use crate::turn::Turn;

const MOST_NOTICES: usize = 10;
const MOST_MESSAGES: usize = 4;

impl Turn<'_> {
    /// Adds all that has happened and that the report does not tell already.
    pub fn add_news(&mut self, report: &mut Report) {
        add_notices(report, self.memory.inbox.read_notices());
        self.gather_messages();
        let mut messages = self.memory.inbox.take_unreported();
        messages.retain(|message| !report.says(message, self.request.format));
        // An error or a script's value is not about whatever else has appeared on the page.
        let about_the_page = report.verdict.is_some() || report.view.is_some();
        messages.retain(|message| message.live || message.gone || about_the_page);
        add_messages(report, "meanwhile", messages);
    }

    /// The tokens of the report so far, and at most those of the news that it is about to get.
    pub fn tokens_so_far(&mut self, report: &mut Report) -> usize {
        add_notices(report, self.memory.inbox.read_notices());
        self.gather_messages();
        let mut news = Report::default();
        add_messages(&mut news, "meanwhile", self.memory.inbox.unreported().to_vec());
        let lines = report.notes.iter().chain(&news.notes).chain([&report.headline, &report.body]);
        let tokens: usize = lines.filter(|line| !line.is_empty()).map(|line| count_tokens(line) + 2).sum();
        tokens + 2 * usize::from(report.verdict.is_some())
    }

    fn gather_messages(&mut self) {
        if let Some(tab) = self.session.tabs.current() {
            self.memory.inbox.end_phase(&tab, crate::inbox::Phase::Idle);
        }
    }
}

pub(crate) fn add_notices(report: &mut Report, mut notices: Vec<Notice>) {
    notices.dedup();
    let more = notices.len().saturating_sub(MOST_NOTICES);
    for notice in notices.into_iter().take(MOST_NOTICES) {
        let line = match notice {
            Notice::Alert(text) => {
                push(report, "alerts", json!(text));
                format!("alert {}", quote(&text))
            }
            Notice::LeftUnsaved => "left a page that warned of unsaved changes".into(),
            Notice::Downloaded { path, bytes } => {
                let path = path.to_string_lossy();
                push(report, "downloads", json!({ "path": path, "bytes": bytes }));
                format!("downloaded {} ({bytes} bytes)", escape(&path))
            }
            Notice::DownloadFailed { name, reason } => format!("the download of {} failed: {reason}", quote(&name)),
            Notice::TabOpened { number, url } => format!("the page opened tab {number} {}", short_url(&url)),
            Notice::TabClosed { number } => format!("tab {number} closed"),
            Notice::TabRefused => "a new tab was closed, since the session has as many as it may".into(),
            Notice::ExternalProtocol { url } => format!("it leads to {}, which is no web page", short_url(&url)),
            Notice::FileChooser => "it opens a file chooser; use `browse upload` on it".into(),
            Notice::Blocked { url } => format!("blocked {}: not an allowed host", short_url(&url)),
        };
        report.notes.push(line);
    }
    report.notes.extend((more > 0).then(|| format!("and {more} more such events")));
}

/// A line each, those of live regions first if there are too many.
pub(crate) fn add_messages(report: &mut Report, label: &str, messages: Vec<Message>) {
    let mut distinct: Vec<Message> = Vec::new();
    let shape = |text: &str| text.replace(|c: char| c.is_ascii_digit(), "");
    for message in messages {
        // The steps of a counter are one message, and a part of a message is no second one.
        let steps = distinct.iter().filter(|other| shape(&other.text) == shape(&message.text)).count();
        if steps >= 2 {
            distinct.retain(|other| shape(&other.text) != shape(&message.text));
        }
        if !distinct.iter().any(|other| other.text == message.text) {
            distinct.push(message);
        }
    }
    let more = distinct.len().saturating_sub(MOST_MESSAGES);
    if more > 0 {
        distinct.sort_by_key(|message| (message.live, message.gone));
    }
    for message in &distinct[more..] {
        push(report, "messages", json!(message.text));
        report.notes.push(format!("{label}: {}", quote(&message.text)));
    }
    report.notes.extend((more > 0).then(|| format!("{label}: {more} more texts")));
}

/// Appends to a list in the report's JSON.
pub(crate) fn push(report: &mut Report, list: &str, item: serde_json::Value) {
    if let Some(items) = report.fields.entry(list).or_insert_with(|| json!([])).as_array_mut() {
        items.push(item);
    }
}
