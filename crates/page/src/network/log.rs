//! A tab's recent requests and console messages, each in a bounded buffer.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use browse_cdp::events::{EventKind, ExtraInfo, InitiatorKind, LoadingFailed, RequestWillBeSent};
use browse_cdp::{Channel, NetError};
use browse_protocol::limits;
use browse_view::clip;
use serde::Serialize;

use super::console::{ConsoleEntry, Folded, MAX_ENTRY_CHARS};
use super::exchange::Exchange;
use crate::without_credentials;

/// How long a fetched script may take to compile and run. No event reports that.
const COMPILE_TIME: Duration = Duration::from_millis(100);
/// An exception that was thrown more often than this before an action is not attributed to the action.
const MAX_EARLIER_REPEATS: usize = 4;
/// The objects of this many messages of a document are opened as they are logged, and the rest when they are listed.
const OPENED_AT_ONCE: usize = 100;
/// How many events may wait for the request that they are about.
const MAX_EARLY_EVENTS: usize = 100;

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
    /// Why the browser itself stopped it, such as `CORS: missing allow origin header`.
    pub reason: Option<String>,
    pub bytes: Option<u64>,
    pub finished: bool,
    /// A mock has answered, delayed or failed it.
    pub mocked: bool,
    #[serde(skip)]
    pub exchange: Arc<Exchange>,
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

impl LogPosition {
    pub(crate) fn has_requests_since(self, before: Self) -> bool {
        self.requested != before.requested
    }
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
    /// The tab's address, and how many times that or its document has changed.
    page: String,
    visit: u64,
    opened: usize,
    /// By request id.
    early: VecDeque<(String, Addition)>,
}

/// What we learn of a request from another process than its page's, and so possibly before the request itself.
enum Addition {
    Sent(ExtraInfo),
    Received(ExtraInfo),
    Mocked,
}

impl Log {
    pub fn on_event(&mut self, channel: &Channel, event: &EventKind) {
        match event {
            EventKind::ConsoleCalled(call) => self.add_console(ConsoleEntry::of_call(channel, call)),
            EventKind::ExceptionThrown(thrown) => {
                self.add_console(ConsoleEntry::of_exception(channel, &thrown.exception_details));
            }
            EventKind::LogEntryAdded(added) => {
                ConsoleEntry::of_browser(&added.entry).into_iter().for_each(|entry| self.add_console(entry));
            }
            EventKind::RequestWillBeSent(sent) => self.add_request(channel, sent),
            EventKind::ResponseReceived(received) => self.update(&received.request_id, |entry| {
                entry.status = received.response.status;
                Arc::make_mut(&mut entry.exchange).response = Some(received.response.clone());
            }),
            EventKind::RequestExtraInfo(info) => self.add(info.request_id.clone(), Addition::Sent(info.clone())),
            EventKind::ResponseExtraInfo(info) => {
                self.last_traffic = Some(Instant::now());
                self.add(info.request_id.clone(), Addition::Received(info.clone()));
            }
            EventKind::LoadingFinished(finished) => self.update(&finished.request_id, |entry| {
                (entry.finished, entry.ended) = (true, Some(Instant::now()));
                Arc::make_mut(&mut entry.exchange).ended = Some(finished.timestamp);
                entry.bytes = finished.encoded_data_length.map(|bytes| bytes as u64);
                // A cross-site frame's request begins in its parent's process and ends in its own.
                entry.channel = channel.clone();
            }),
            EventKind::LoadingFailed(failed) => self.update(&failed.request_id, |entry| {
                entry.finished = true;
                (entry.failure, entry.reason) = (Some(failed.error_text.clone()), reason(failed));
                Arc::make_mut(&mut entry.exchange).ended = Some(failed.timestamp);
            }),
            EventKind::OtherNetwork => self.last_traffic = Some(Instant::now()),
            _ => {}
        }
    }

    fn add_console(&mut self, entry: ConsoleEntry) {
        self.now.logged += 1;
        let entry = ConsoleEntry { number: self.now.logged, page: self.page.clone(), visit: self.visit, ..entry };
        push_bounded(&mut self.console, entry);
    }

    /// The latest message, if its objects should be opened now, before the page changes them.
    pub fn next_to_open(&mut self) -> Option<(u64, Arc<Folded>)> {
        let latest = self.console.back().filter(|_| self.opened < OPENED_AT_ONCE)?;
        let folded = latest.folded.clone()?;
        self.opened += 1;
        Some((latest.number, folded))
    }

    pub(super) fn still_folded(&self) -> Vec<(u64, Arc<Folded>)> {
        let listed = self.console.iter().filter(|entry| entry.number > self.cleared.logged);
        listed.filter_map(|entry| Some((entry.number, entry.folded.clone()?))).collect()
    }

    pub(super) fn set_opened(&mut self, number: u64, text: String) {
        if let Some(entry) = self.console.iter_mut().rfind(|entry| entry.number == number && entry.folded.is_some()) {
            (entry.text, entry.folded) = (text, None);
        }
    }

    pub(super) fn mark_mocked(&mut self, request_id: &str) {
        self.add(request_id.to_owned(), Addition::Mocked);
    }

    /// Gives it to the first hop of the request that can take it, or keeps it for one that is yet to come.
    fn add(&mut self, request_id: String, addition: Addition) {
        let takes = |entry: &&mut RequestEntry| match &addition {
            Addition::Sent(_) => entry.exchange.sent_headers.is_none() && !entry.exchange.was_local,
            Addition::Received(_) => entry.exchange.received_headers.is_none() && !entry.exchange.was_local,
            Addition::Mocked => !entry.exchange.was_redirected,
        };
        let Some(entry) = self.requests.iter_mut().filter(|entry| entry.id == request_id).find(takes) else {
            self.early.drain(..(self.early.len() + 1).saturating_sub(MAX_EARLY_EVENTS));
            return self.early.push_back((request_id, addition));
        };
        match addition {
            Addition::Sent(info) => Arc::make_mut(&mut entry.exchange).sent_headers = Some(info.headers),
            Addition::Received(info) => {
                // When Chrome replaces an empty error response with its own page, only this event has the status.
                entry.status = entry.status.or(info.status_code.filter(|status| *status >= 400));
                Arc::make_mut(&mut entry.exchange).received_headers = Some(info.headers);
            }
            Addition::Mocked => entry.mocked = true,
        }
    }

    fn add_request(&mut self, channel: &Channel, sent: &RequestWillBeSent) {
        self.last_traffic = Some(Instant::now());
        if !sent.request.url.starts_with("http") {
            return;
        }
        // A redirect reuses the request id, and ends the previous hop.
        self.update(&sent.request_id, |hop| {
            (hop.status, hop.finished) = (sent.redirect_response.status, true);
            let exchange = Arc::make_mut(&mut hop.exchange);
            (exchange.response, exchange.ended) = (Some(sent.redirect_response.clone()), Some(sent.timestamp));
            (exchange.was_redirected, exchange.was_local) = (true, !sent.redirect_has_extra_info);
        });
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
            reason: None,
            mocked: false,
            exchange: Arc::new(Exchange::new(sent)),
            bytes: None,
            finished: false,
            id: sent.request_id.clone(),
            loader: sent.loader_id.clone(),
            by_script: sent.initiator.kind == InitiatorKind::Script,
            ended: None,
            channel: channel.clone(),
        };
        push_bounded(&mut self.requests, entry);
        let (own, others): (VecDeque<_>, _) = self.early.drain(..).partition(|(id, _)| *id == sent.request_id);
        self.early = others;
        own.into_iter().for_each(|(id, addition)| self.add(id, addition));
    }

    fn update(&mut self, request_id: &str, change: impl FnOnce(&mut RequestEntry)) {
        self.last_traffic = Some(Instant::now());
        if let Some(entry) = self.requests.iter_mut().rev().find(|entry| entry.id == request_id) {
            change(entry);
        }
    }

    /// Returns the request for the new top document. The old document's requests end without any event.
    pub fn on_new_document(&mut self, loader: &str, url: &str) -> Option<RequestEntry> {
        (self.page, self.visit, self.opened) = (clip(&without_credentials(url), MAX_ENTRY_CHARS), self.visit + 1, 0);
        loader.clone_into(&mut self.top_loader);
        self.requests.iter_mut().filter(|entry| entry.loader != loader).for_each(|entry| entry.finished = true);
        self.request_by_id(loader).cloned()
    }

    /// A script has changed the top frame's address. A new query alone, as while typing a search, is no new page.
    pub fn on_new_address(&mut self, url: &str) {
        let url = clip(&without_credentials(url), MAX_ENTRY_CHARS);
        self.visit += u64::from(url.split('?').next() != self.page.split('?').next());
        self.page = url;
    }

    /// The tab's address, and the [`ConsoleEntry::visit`] of a message that came now.
    pub(super) fn current_page(&self) -> (String, u64) {
        (self.page.clone(), self.visit)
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
        let listed = self.console_since(self.cleared);
        if clear {
            self.cleared.logged = self.now.logged;
        }
        listed
    }

    pub(super) fn console_since(&self, since: LogPosition) -> (Vec<ConsoleEntry>, u64) {
        let kept: Vec<_> = self.console.iter().filter(|entry| entry.number > since.logged).cloned().collect();
        let dropped = self.now.logged - since.logged - kept.len() as u64;
        (kept, dropped)
    }

    pub(super) fn errors_since(&self, since: LogPosition) -> Vec<ConsoleEntry> {
        let thrown = self.console.iter().filter(|entry| entry.level == "exception" || entry.is_blocked);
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

fn reason(failed: &LoadingFailed) -> Option<String> {
    if let Some(cors) = &failed.cors_error_status {
        let spaced = |letter: char| letter.is_uppercase().then_some(' ').into_iter().chain(letter.to_lowercase());
        let words: String = cors.cors_error.chars().flat_map(spaced).collect();
        return Some(format!("CORS:{words} {}", clip(&cors.failed_parameter, 80)).trim_end().to_owned());
    }
    match failed.blocked_reason.as_deref()? {
        // These say no more than the error's name does.
        "other" | "inspector" => None,
        "csp" => Some("blocked by the page's CSP".into()),
        reason => Some(format!("blocked: {}", clip(reason, 80).replace('-', " "))),
    }
}
