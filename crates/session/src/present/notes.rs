//! The lines that start with `!`.

use browse_page::{ByScript, Copied, Message, Notice, RequestEntry, clip, short_url};
use browse_protocol::limits;
use browse_view::{escape, quote};
use serde_json::json;

use super::report::Report;
use super::verdict::dialog;
use crate::outcome::{Kept, Note, PageError};

const MOST_NOTICES: usize = 10;
const MOST_MESSAGES: usize = 4;
const MOST_ERRORS: usize = 3;
const MOST_SENT: usize = 3;
const LONGEST_QUOTE: usize = 200;
const LONGEST_NAME: usize = 80;

pub(super) fn add_notes(report: &mut Report, notes: impl IntoIterator<Item = Note>) {
    notes.into_iter().for_each(|note| add_note(report, note));
}

fn add_note(report: &mut Report, note: Note) {
    let line = match note {
        Note::Notices(notices) => return add_notices(report, notices),
        Note::CameAndWent(messages) => return add_messages(report, "came and went", messages),
        Note::PageErrors(errors) => return add_errors(report, &errors),
        Note::Sent(requests) => {
            report.notes.extend(requests.iter().take(MOST_SENT).map(|sent| format!("it sent {}", request(sent))));
            let Some(more @ 1..) = requests.len().checked_sub(MOST_SENT) else { return };
            format!("it sent {more} more; see `browse network`")
        }
        Note::Kept(Kept::Unshown(text)) => {
            format!("it still shows {}, but the option is marked as chosen", quote(&clip(&text, LONGEST_QUOTE)))
        }
        Note::Kept(kept) => {
            let kept = match kept {
                Kept::Checked(true) => "it checked".into(),
                Kept::Checked(false) => "it unchecked".into(),
                Kept::State(words) => words.into(),
                Kept::Mixed => "it mixed".into(),
                Kept::AnotherPassword => "another password than the one given".into(),
                Kept::Text(text) | Kept::Unshown(text) | Kept::Reformatted(text) => quote(&clip(&text, LONGEST_QUOTE)),
            };
            report.set("kept", &kept);
            format!("the page kept {kept}")
        }
        Note::Removed(values) if values.is_empty() => return,
        Note::Removed(values) => {
            report.set("removed", &values);
            format!(
                "removed {}",
                values.iter().map(|value| quote(&clip(value, LONGEST_NAME))).collect::<Vec<_>>().join(" ")
            )
        }
        Note::Pressed(name) => format!("pressed its {}", quote(&clip(&name, LONGEST_NAME))),
        Note::Suggested(names) => {
            let names: Vec<String> = names.iter().map(|name| quote(&clip(name, LONGEST_NAME))).collect();
            format!("only typed; if the page needs a choice, `select` one of {}", names.join(" "))
        }
        Note::OnlyTyped => "no option fits, so the text was only typed".into(),
        Note::Unread => "the field was replaced before it could be read back".into(),
        Note::StillEditing => "its editor is still open".into(),
        Note::Unmarked => "it was clicked, but the page does not mark it as chosen".into(),
        Note::NotSubmitted => "Enter was not pressed".into(),
        Note::DidNothing => return report.has_dead_click = true,
        Note::Matched { role, name } => format!("matched {role} {}", quote(&clip(&name, LONGEST_NAME))),
        Note::SetByScript(ByScript::Color) => "set by script, since Chrome's colour picker takes no input".into(),
        Note::SetByScript(ByScript::ListDoesNotOpen) => "set by script, since keys do not open this list".into(),
        Note::SetByScript(ByScript::Paste) => "pasted by script, since the editor ignores typed text".into(),
        Note::SetByScript(ByScript::EditorApi) => {
            "set through the editor's API, since it changed the pasted text".into()
        }
        Note::ListStillOpen => {
            "the list is still open; the page may not save the choice until it is confirmed or closed".into()
        }
        Note::Appeared(messages) => return add_messages(report, "appeared", messages),
        Note::StillBusy(busy) => {
            report.set("busy", &busy);
            format!("still busy: {busy}")
        }
        Note::ReplacedWhilePressed => "it went between press and release, and so got no click".into(),
        Note::NoProgress { repeats } => {
            report.set("repeats", repeats);
            format!("no progress: the same action {repeats} times in a row; try another way")
        }
        Note::InputUnchecked(why) => {
            format!("the input was not checked against the tool's schema: {}", escape(&why))
        }
        Note::ScriptStopped => "the script that held up the page was stopped".into(),
        Note::DialogDismissed(open) => format!("dismissed {}", dialog(&open)),
        Note::TabReplaced { old, new, crashed } => {
            let fate = if crashed { "had crashed" } else { "did not respond" };
            format!("tab {old} {fate}, and its page is lost; this is tab {new}")
        }
        Note::Redirected { url } => format!("redirected to {}", short_url(&url)),
    };
    report.notes.push(line);
}

fn add_errors(report: &mut Report, errors: &[PageError]) {
    for error in errors.iter().take(MOST_ERRORS) {
        let line = match error {
            PageError::Uncaught(text) => format!("uncaught {}", quote(&clip(text, LONGEST_QUOTE))),
            PageError::FailedRequest(failed) => format!("failed {}", request(failed)),
            PageError::Blocked(text) => format!("blocked: {}", quote(&clip(text, LONGEST_QUOTE))),
        };
        report.push("errors", &line);
        report.notes.push(line);
    }
    let more = errors.len().saturating_sub(MOST_ERRORS);
    report.notes.extend((more > 0).then(|| format!("{more} more errors; see `browse console` and `browse network`")));
}

pub(super) fn request(request: &RequestEntry) -> String {
    format!("{} {} ({})", escape(&request.method), short_url(&request.url), request_result(request))
}

/// The timeline and the page script keep only so many events, so a count that high may be short of the truth.
fn at_least(count: usize) -> &'static str {
    if count >= limits::NOTICES { "at least " } else { "" }
}

fn add_notices(report: &mut Report, mut notices: Vec<Notice>) {
    let at_least = at_least(notices.len());
    notices.dedup();
    let more = notices.len().saturating_sub(MOST_NOTICES);
    for notice in notices.into_iter().take(MOST_NOTICES) {
        let line = match notice {
            Notice::Alert(text) => {
                report.push("alerts", &text);
                format!("alert {}", quote(&text))
            }
            Notice::LeftUnsaved => "left a page that warned of unsaved changes".into(),
            Notice::Downloaded { path, bytes, earlier } => {
                let path = path.to_string_lossy();
                report.push("downloads", json!({ "path": path, "bytes": bytes }));
                format!("downloaded {} ({bytes} bytes{})", escape(&path), if earlier { ", begun earlier" } else { "" })
            }
            Notice::DownloadFailed { name, error, earlier } => {
                format!(
                    "the {}download of {} failed: {}",
                    if earlier { "earlier " } else { "" },
                    quote(&name),
                    error.message
                )
            }
            Notice::TabOpened { number, url } => format!("the page opened tab {number} {}", short_url(&url)),
            Notice::TabClosed { number } => format!("tab {number} closed"),
            Notice::TabRefused => "a new tab was closed, since the session has as many as it may".into(),
            Notice::ExternalProtocol { url } => format!("it leads to {}, which is no web page", short_url(&url)),
            Notice::FileChooser => "it opens a file chooser; use `browse upload` on it".into(),
            Notice::Blocked { url } => format!("blocked {}: not an allowed host", short_url(&url)),
            Notice::Print { in_frame: false } => "the page asked to print; `browse pdf` saves it".into(),
            Notice::Print { in_frame: true } => "a frame of the page asked to print; nothing was printed".into(),
            Notice::Refresh { seconds, url } => format!("the page will refresh to {} in {seconds} s", short_url(&url)),
            Notice::Copied(copied) => copy_note(report, &copied),
            Notice::BrowserRestarted { asked_by, has_storage } => restart_note(asked_by.as_deref(), has_storage),
            Notice::NotReopened { url } => format!("{} could not be loaded again", short_url(&url)),
        };
        report.notes.push(line);
    }
    report.notes.extend((more > 0).then(|| format!("and {at_least}{more} more such events")));
}

/// A line each, those of live regions first if there are too many.
pub(super) fn add_messages(report: &mut Report, label: &str, messages: Vec<Message>) {
    let at_least = at_least(messages.len());
    let mut distinct: Vec<Message> = Vec::new();
    let shape = browse_view::without_numbers;
    for message in messages {
        // The steps of a counter are one message.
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
        report.push("messages", &message.text);
        report.notes.push(format!("{label}: {}", quote(&message.text)));
    }
    report.notes.extend((more > 0).then(|| format!("{label}: {at_least}{more} more texts")));
}

/// How a request ended, in a word or a few.
pub(super) fn request_result(request: &RequestEntry) -> String {
    let result = match (request.status, &request.failure, &request.reason) {
        (Some(status @ 400..), _, Some(reason)) => format!("{status}, {}", escape(reason)),
        (_, Some(failure), Some(reason)) => {
            format!("{}, {}", escape(failure), escape(reason)).trim_start_matches(", ").to_owned()
        }
        (Some(status), failure, _) if status >= 400 || failure.as_ref().is_none_or(|why| why == "net::ERR_ABORTED") => {
            status.to_string()
        }
        (_, Some(failure), _) => escape(failure),
        _ if request.kind == "worker" => "unseen".into(),
        _ if request.finished => "cancelled".into(),
        _ => "pending".into(),
    };
    if request.mocked { format!("{result} mocked") } else { result }
}

pub(super) fn copy_note(report: &mut Report, Copied { text, is_cut }: &Copied) -> String {
    let text = format!("{text}{}", if *is_cut { "…" } else { "" });
    report.set("copied", &text);
    match text.as_str() {
        "" => "copied something that has no text to the clipboard".into(),
        text => format!("copied to the clipboard: {}", quote(text)),
    }
}

pub(super) fn restart_note(asked_by: Option<&str>, has_storage: bool) -> String {
    let cause = asked_by.map(|name| format!(" for `window` in session {}", quote(name))).unwrap_or_default();
    let (kept, also_lost) =
        if has_storage { ("cookies and storage", "") } else { ("cookies", "some localStorage or IndexedDB data, ") };
    format!(
        "the browser was restarted{cause} and its tabs reloaded: {kept} are kept; unsaved input, {also_lost}\
         sessionStorage, the way back and uids are lost"
    )
}
