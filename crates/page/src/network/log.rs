//! A tab's recent requests and console messages, each in a bounded buffer.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use browse_cdp::events::{EventKind, InitiatorKind, RequestWillBeSent};
use browse_cdp::types::RemoteObject;
use browse_cdp::{Channel, NetError};
use browse_protocol::limits;
use browse_view::clip;
use serde::Serialize;

use crate::without_credentials;

const MAX_ENTRY_CHARS: usize = 2000;
/// How long a fetched script may take to compile and run. No event reports that.
const COMPILE_TIME: Duration = Duration::from_millis(100);
/// An exception that was thrown more often than this before an action is not attributed to the action.
const MAX_EARLIER_REPEATS: usize = 4;

#[derive(Debug, Clone, Serialize)]
pub struct ConsoleEntry {
    /// The console method as Chrome names it, or `exception` for an uncaught one.
    pub level: String,
    pub text: String,
    /// `file:line`, when known.
    pub source: String,
    #[serde(skip)]
    number: u64,
}

#[derive(Clone, Serialize)]
pub struct RequestEntry {
    pub number: u64,
    pub method: String,
    pub url: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub status: Option<u16>,
    /// Chrome's name for the error, such as `net::ERR_CONNECTION_REFUSED`.
    pub failure: Option<String>,
    pub bytes: Option<u64>,
    pub finished: bool,
    #[serde(skip)]
    pub(super) id: String,
    #[serde(skip)]
    loader: String,
    /// Its initiator is a script, not the parser.
    #[serde(skip)]
    by_script: bool,
    #[serde(skip)]
    ended: Option<Instant>,
    #[serde(skip)]
    pub(super) channel: Channel,
}

impl RequestEntry {
    /// A request that the page itself aborted does not count as failed.
    pub fn failed(&self) -> bool {
        self.status.is_some_and(|status| status >= 400)
            || self.failure.as_ref().is_some_and(|name| NetError::classify(name) != NetError::Aborted)
    }
}

/// A position in a tab's log: the number of console messages and requests so far.
#[derive(Debug, Clone, Copy, Default)]
pub struct LogPosition {
    logged: u64,
    requested: u64,
}

#[derive(Default)]
pub(crate) struct Log {
    console: VecDeque<ConsoleEntry>,
    requests: VecDeque<RequestEntry>,
    now: LogPosition,
    /// Up to where the user has cleared the log.
    cleared: LogPosition,
    last_traffic: Option<Instant>,
    top_loader: String,
}

impl Log {
    pub fn on_event(&mut self, channel: &Channel, event: &EventKind) {
        match event {
            EventKind::ConsoleCalled(call) => {
                let words: Vec<String> = call.args.iter().map(RemoteObject::summary).collect();
                let caller = call.stack_trace.call_frames.first();
                let source = caller.and_then(|caller| source_label(&caller.url, caller.line_number));
                self.add_console(&call.kind, &words.join(" "), source);
            }
            EventKind::ExceptionThrown(thrown) => {
                let details = &thrown.exception_details;
                self.add_console("exception", &details.message(), source_label(&details.url, details.line_number));
            }
            EventKind::RequestWillBeSent(sent) => self.add_request(channel, sent),
            EventKind::ResponseReceived(received) => {
                self.update(&received.request_id, |entry| entry.status = received.response.status);
            }
            // When Chrome replaces an empty error response with its own page, only this event has the status.
            EventKind::ResponseExtraInfo(info) => self.update(&info.request_id, |entry| {
                entry.status = entry.status.or(info.status_code.filter(|status| *status >= 400));
            }),
            EventKind::LoadingFinished(finished) => self.update(&finished.request_id, |entry| {
                (entry.finished, entry.ended) = (true, Some(Instant::now()));
                entry.bytes = finished.encoded_data_length.map(|bytes| bytes as u64);
                // A cross-site frame's request begins in its parent's process and ends in its own.
                entry.channel = channel.clone();
            }),
            EventKind::LoadingFailed(failed) => self.update(&failed.request_id, |entry| {
                entry.finished = true;
                entry.failure = Some(failed.error_text.clone());
            }),
            EventKind::OtherNetwork => self.last_traffic = Some(Instant::now()),
            _ => {}
        }
    }

    fn add_console(&mut self, level: &str, message: &str, source: Option<String>) {
        self.now.logged += 1;
        let (text, source) = (clip(message, MAX_ENTRY_CHARS), source.unwrap_or_default());
        push_bounded(&mut self.console, ConsoleEntry { level: level.into(), text, source, number: self.now.logged });
    }

    fn add_request(&mut self, channel: &Channel, sent: &RequestWillBeSent) {
        self.last_traffic = Some(Instant::now());
        if !sent.request.url.starts_with("http") {
            return;
        }
        // A redirect reuses the request id, and ends the previous hop.
        self.update(&sent.request_id, |hop| (hop.status, hop.finished) = (sent.redirect_response.status, true));
        // A worker's main script has no loader, and only the worker is told how the request ends.
        let starts_worker = sent.kind == "Script" && sent.loader_id.is_empty();
        self.now.requested += 1;
        let entry = RequestEntry {
            number: self.now.requested,
            method: clip(&sent.request.method, 20),
            url: clip(&without_credentials(&sent.request.url), MAX_ENTRY_CHARS),
            kind: if starts_worker { "worker".into() } else { sent.kind.to_ascii_lowercase() },
            status: None,
            failure: None,
            bytes: None,
            finished: false,
            id: sent.request_id.clone(),
            loader: sent.loader_id.clone(),
            by_script: sent.initiator.kind == InitiatorKind::Script,
            ended: None,
            channel: channel.clone(),
        };
        push_bounded(&mut self.requests, entry);
    }

    fn update(&mut self, request_id: &str, change: impl FnOnce(&mut RequestEntry)) {
        self.last_traffic = Some(Instant::now());
        if let Some(entry) = self.requests.iter_mut().rev().find(|entry| entry.id == request_id) {
            change(entry);
        }
    }

    /// Returns the request for the new top document. The old document's requests end without any event.
    pub fn on_new_document(&mut self, loader: &str) -> Option<RequestEntry> {
        loader.clone_into(&mut self.top_loader);
        self.requests.iter_mut().filter(|entry| entry.loader != loader).for_each(|entry| entry.finished = true);
        self.request_by_id(loader).cloned()
    }

    /// Ends the requests of an out-of-process frame that has detached.
    pub fn on_detached(&mut self, channel: &str) {
        self.requests.iter_mut().filter(|entry| entry.channel.id() == channel).for_each(|entry| entry.finished = true);
    }

    /// The last hop of the request that Chrome calls `id`. A document's request has the id of its loader.
    pub fn request_by_id(&self, id: &str) -> Option<&RequestEntry> {
        self.requests.iter().rfind(|entry| entry.id == id)
    }

    pub fn position(&self) -> LogPosition {
        self.now
    }

    /// The time since a request began or ended, or a socket carried a message.
    pub fn network_idle(&self) -> Duration {
        self.last_traffic.map_or(Duration::MAX, |at| at.elapsed())
    }

    /// The latest script or style sheet that was requested since `since` and is still loading.
    pub fn pending_code(&self, since: LogPosition) -> Option<&RequestEntry> {
        // A child frame that is rewritten abandons the bodies that it was reading, without an event.
        let is_read = |entry: &RequestEntry| entry.loader == self.top_loader && !entry.failed();
        self.requests_since(since)
            .filter(|entry| !entry.finished && (entry.status.is_none() || is_read(entry)))
            .rfind(|entry| entry.kind == "script" || entry.kind == "stylesheet")
    }

    /// Whether a dynamically loaded script, requested since `since`, arrived so recently that it may not have run.
    pub fn has_new_code(&self, since: LogPosition) -> bool {
        self.requests_since(since).any(|entry| {
            entry.kind == "script" && entry.by_script && entry.ended.is_some_and(|at| at.elapsed() < COMPILE_TIME)
        })
    }

    pub(super) fn requests_since(&self, since: LogPosition) -> impl DoubleEndedIterator<Item = &RequestEntry> {
        self.requests.range(self.requests.partition_point(|entry| entry.number <= since.requested)..)
    }

    pub(super) fn list_requests(&mut self, clear: bool) -> (Vec<RequestEntry>, u64) {
        let kept: Vec<_> = self.requests_since(self.cleared).cloned().collect();
        let dropped = self.now.requested - self.cleared.requested - kept.len() as u64;
        if clear {
            self.cleared.requested = self.now.requested;
        }
        (kept, dropped)
    }

    pub(super) fn list_console(&mut self, clear: bool) -> (Vec<ConsoleEntry>, u64) {
        let kept: Vec<_> = self.console.iter().filter(|entry| entry.number > self.cleared.logged).cloned().collect();
        let dropped = self.now.logged - self.cleared.logged - kept.len() as u64;
        if clear {
            self.cleared.logged = self.now.logged;
        }
        (kept, dropped)
    }

    pub(super) fn exceptions_since(&self, since: LogPosition) -> Vec<ConsoleEntry> {
        let thrown = self.console.iter().filter(|entry| entry.level == "exception");
        let (new, old): (Vec<_>, Vec<_>) = thrown.partition(|entry| entry.number > since.logged);
        let repeats = |entry: &ConsoleEntry| old.iter().filter(|earlier| earlier.text == entry.text).count();
        new.into_iter().filter(|entry| repeats(entry) <= MAX_EARLIER_REPEATS).cloned().collect()
    }
}

fn push_bounded<T>(entries: &mut VecDeque<T>, entry: T) {
    if entries.len() == limits::LOG_ENTRIES {
        entries.pop_front();
    }
    entries.push_back(entry);
}

/// `file:line` for a zero-based line of a script.
fn source_label(url: &str, line: Option<u64>) -> Option<String> {
    let file = url.split(['?', '#']).next()?.rsplit('/').next().filter(|file| !file.is_empty())?;
    Some(format!("{}:{}", clip(file, 60), line? + 1))
}
