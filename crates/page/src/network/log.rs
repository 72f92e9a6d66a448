//! What a tab has logged and requested lately.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use base64::Engine;
use browse_cdp::Channel;
use browse_protocol::{Code, limits};
use serde::Serialize;
use serde_json::{Value, json};

use crate::{Deadline, Fault, Tab};

const LONGEST_ENTRY: usize = 2000;
/// No event tells when a module that has arrived is run.
const COMPILING: Duration = Duration::from_millis(100);

#[derive(Debug, Clone, Serialize)]
pub struct ConsoleEntry {
    /// Chrome's word for the call, or `exception` for an uncaught one.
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
    id: String,
    #[serde(skip)]
    loader: String,
    /// A script asked for it, and not the page's markup.
    #[serde(skip)]
    by_script: bool,
    #[serde(skip)]
    ended: Option<Instant>,
    #[serde(skip)]
    channel: Channel,
}

impl RequestEntry {
    /// A request that the page itself called off has not failed.
    pub fn failed(&self) -> bool {
        self.status.is_some_and(|status| status >= 400)
            || self.failure.as_ref().is_some_and(|why| why != "net::ERR_ABORTED")
    }
}

/// A moment in a tab's journal.
#[derive(Debug, Clone, Copy, Default)]
pub struct LogPosition {
    logged: u64,
    requested: u64,
}

#[derive(Default)]
pub(crate) struct Journal {
    console: VecDeque<ConsoleEntry>,
    requests: VecDeque<RequestEntry>,
    /// How many entries there have been, and how many of them the user has cleared.
    now: LogPosition,
    cleared: LogPosition,
    last_traffic: Option<Instant>,
    top_loader: String,
}

impl Journal {
    pub fn on_event(&mut self, channel: &Channel, method: &str, params: &Value) {
        if method.starts_with("Network.") {
            self.last_traffic = Some(Instant::now());
        }
        match method {
            "Runtime.consoleAPICalled" => {
                let words: Vec<String> = params["args"].as_array().into_iter().flatten().map(describe).collect();
                self.log(text(&params["type"]), &words.join(" "), &params["stackTrace"]["callFrames"][0]);
            }
            "Runtime.exceptionThrown" => {
                let details = &params["exceptionDetails"];
                self.log("exception", &exception_message(details), details);
            }
            "Network.requestWillBeSent" => self.on_request(channel, params),
            _ => {
                let id = text(&params["requestId"]);
                if let Some(entry) = self.requests.iter_mut().rev().find(|entry| !id.is_empty() && entry.id == id) {
                    entry.on_event(channel, method, params);
                }
            }
        }
    }

    fn log(&mut self, level: &str, message: &str, place: &Value) {
        let file = text(&place["url"]).split(['?', '#']).next().and_then(|path| path.rsplit('/').next()).unwrap_or("");
        let line = place["lineNumber"].as_u64().filter(|_| !file.is_empty());
        let source = line.map(|line| format!("{}:{}", clip(file, 60), line + 1)).unwrap_or_default();
        self.now.logged += 1;
        let entry =
            ConsoleEntry { level: level.into(), text: clip(message, LONGEST_ENTRY), source, number: self.now.logged };
        keep(&mut self.console, entry);
    }

    fn on_request(&mut self, channel: &Channel, params: &Value) {
        let (id, url) = (text(&params["requestId"]), text(&params["request"]["url"]));
        if !url.starts_with("http") {
            return;
        }
        if let Some(hop) = self.requests.iter_mut().rev().find(|entry| entry.id == id) {
            hop.status = status(&params["redirectResponse"]["status"]);
            hop.finished = true;
        }
        // A worker's own script has no loader, and only the worker is told how the request ends.
        let starts_worker = params["type"] == "Script" && text(&params["loaderId"]).is_empty();
        self.now.requested += 1;
        let entry = RequestEntry {
            number: self.now.requested,
            method: clip(text(&params["request"]["method"]), 20),
            url: clip(&without_credentials(url), LONGEST_ENTRY),
            kind: if starts_worker { "worker".into() } else { text(&params["type"]).to_ascii_lowercase() },
            status: None,
            failure: None,
            bytes: None,
            finished: false,
            id: id.to_owned(),
            loader: text(&params["loaderId"]).to_owned(),
            by_script: params["initiator"]["type"] == "script",
            ended: None,
            channel: channel.clone(),
        };
        keep(&mut self.requests, entry);
    }

    /// Returns the request for the new top document. Those of the old one end without any event.
    pub fn on_new_document(&mut self, loader: &str) -> Option<RequestEntry> {
        loader.clone_into(&mut self.top_loader);
        self.requests.iter_mut().filter(|entry| entry.loader != loader).for_each(|entry| entry.finished = true);
        self.requests.iter().rev().find(|entry| entry.id == loader).cloned()
    }

    /// The time since a request began or ended, or a socket carried a message.
    pub fn lull(&self) -> Duration {
        self.last_traffic.map_or(Duration::MAX, |at| at.elapsed())
    }

    /// A frame in another process has gone, and its requests with it.
    pub fn on_detached(&mut self, channel: &str) {
        let is_its_own = |entry: &&mut RequestEntry| entry.channel.id() == channel;
        self.requests.iter_mut().filter(is_its_own).for_each(|entry| entry.finished = true);
    }

    /// A script or a style sheet that was asked for since `mark` and is still on its way.
    pub fn pending_code(&self, mark: LogPosition) -> Option<&RequestEntry> {
        let recent = self.requests.iter().rev().take_while(|entry| entry.number > mark.requested);
        // A frame that is written anew drops the bodies that it was reading, without an event.
        let is_read = |entry: &RequestEntry| entry.loader == self.top_loader && !entry.failed();
        recent
            .filter(|entry| !entry.finished && (entry.status.is_none() || is_read(entry)))
            .find(|entry| entry.kind == "script" || entry.kind == "stylesheet")
    }

    /// Whether a script that another has asked for since `mark` has only just come, and may not have run yet.
    pub fn has_new_code(&self, mark: LogPosition) -> bool {
        let mut recent = self.requests.iter().rev().take_while(|entry| entry.number > mark.requested);
        recent.any(|entry| {
            entry.kind == "script" && entry.by_script && entry.ended.is_some_and(|at| at.elapsed() < COMPILING)
        })
    }
}

impl RequestEntry {
    fn on_event(&mut self, channel: &Channel, method: &str, params: &Value) {
        match method {
            "Network.responseReceived" => self.status = status(&params["response"]["status"]),
            // The only word of an error status whose empty body Chrome replaces with a page of its own.
            "Network.responseReceivedExtraInfo" => {
                self.status = self.status.or(status(&params["statusCode"]).filter(|status| *status >= 400));
            }
            "Network.loadingFinished" => {
                (self.finished, self.ended) = (true, Some(Instant::now()));
                self.bytes = params["encodedDataLength"].as_f64().map(|bytes| bytes as u64);
                // A cross-site frame's request begins in its parent's process and ends in its own.
                self.channel = channel.clone();
            }
            "Network.loadingFailed" => {
                self.finished = true;
                self.failure = Some(text(&params["errorText"]).to_owned());
            }
            _ => {}
        }
    }
}

impl Tab {
    pub fn log_position(&self) -> LogPosition {
        self.state().journal.now
    }

    /// The entries that are kept, and the number of older ones that are not.
    pub fn console(&self, clear: bool) -> (Vec<ConsoleEntry>, u64) {
        let journal = &mut self.state().journal;
        let kept: Vec<_> =
            journal.console.iter().filter(|entry| entry.number > journal.cleared.logged).cloned().collect();
        let dropped = journal.now.logged - journal.cleared.logged - kept.len() as u64;
        if clear {
            journal.cleared.logged = journal.now.logged;
        }
        (kept, dropped)
    }

    pub fn requests(&self, clear: bool) -> (Vec<RequestEntry>, u64) {
        let mark = self.state().journal.cleared;
        let kept = self.requests_since(mark);
        let journal = &mut self.state().journal;
        let dropped = (journal.now.requested - mark.requested).saturating_sub(kept.len() as u64);
        if clear {
            journal.cleared.requested = journal.now.requested;
        }
        (kept, dropped)
    }

    pub fn requests_since(&self, mark: LogPosition) -> Vec<RequestEntry> {
        self.state().journal.requests.iter().filter(|entry| entry.number > mark.requested).cloned().collect()
    }

    /// Uncaught exceptions since `mark`, less those that a timer of the page's was throwing over and over already.
    pub fn exceptions_since(&self, mark: LogPosition) -> Vec<ConsoleEntry> {
        let state = self.state();
        let thrown = state.journal.console.iter().filter(|entry| entry.level == "exception");
        let (new, old): (Vec<_>, Vec<_>) = thrown.partition(|entry| entry.number > mark.logged);
        let habitual = |entry: &ConsoleEntry| old.iter().filter(|earlier| earlier.text == entry.text).count() > 4;
        new.into_iter().filter(|entry| !habitual(entry)).cloned().collect()
    }

    pub async fn response_body(&self, number: u64, deadline: Deadline) -> Result<Vec<u8>, Fault> {
        let entry = self.state().journal.requests.iter().find(|entry| entry.number == number).cloned();
        let Some(entry) = entry else {
            return Err(Fault::failed(
                Code::InvalidArguments,
                format!("there is no request {number}; see `browse network`"),
            ));
        };
        let call = entry.channel.call("Network.getResponseBody", json!({ "requestId": entry.id }));
        let reply: Value = self.ask(call, deadline).await.map_err(|fault| match fault {
            Fault::Refused(_) | Fault::Gone => Fault::failed(
                Code::BrowserError,
                format!("the browser holds no body for request {number}; it keeps only those of the present page, so make the request again"),
            ),
            other => other,
        })?;
        let body = text(&reply["body"]);
        if reply["base64Encoded"] == true { decode(body) } else { Ok(body.into()) }
    }
}

fn keep<T>(entries: &mut VecDeque<T>, entry: T) {
    if entries.len() == limits::LOG_ENTRIES {
        entries.pop_front();
    }
    entries.push_back(entry);
}

fn status(value: &Value) -> Option<u16> {
    value.as_u64()?.try_into().ok()
}

/// An argument of a console call, much as DevTools shows it when folded.
fn describe(object: &Value) -> String {
    if let (Some(properties), false) = (object["preview"]["properties"].as_array(), object["subtype"] == "error") {
        let array = object["subtype"] == "array";
        let item = |property: &Value| match array {
            true => text(&property["value"]).to_owned(),
            false => format!("{}: {}", text(&property["name"]), text(&property["value"])),
        };
        let more = (object["preview"]["overflow"] == true).then(|| "…".to_owned());
        let items = properties.iter().map(item).chain(more).collect::<Vec<_>>().join(", ");
        return if array { format!("[{items}]") } else { format!("{{{items}}}") };
    }
    match (&object["value"], object["description"].as_str()) {
        (Value::String(value), _) => value.clone(),
        (_, Some(description)) => description.split("\n    at ").next().unwrap_or(description).to_owned(),
        _ if object["type"] == "undefined" => "undefined".into(),
        (value, None) => value.to_string(),
    }
}

/// What was thrown, without its stack.
pub(crate) fn exception_message(details: &Value) -> String {
    if details["exception"].is_object() { describe(&details["exception"]) } else { text(&details["text"]).to_owned() }
}

pub(crate) fn decode(base64: &str) -> Result<Vec<u8>, Fault> {
    base64::engine::general_purpose::STANDARD.decode(base64).map_err(|error| Fault::Refused(error.to_string()))
}

pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or("")
}

/// At most `most` characters, the last of them `…` if any were cut.
pub fn clip(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some(_) => text.chars().take(most.saturating_sub(1)).chain(['…']).collect(),
        None => text.to_owned(),
    }
}

pub fn without_credentials(address: &str) -> String {
    match url::Url::parse(address) {
        Ok(mut url) if !url.username().is_empty() || url.password().is_some() => {
            let _ = (url.set_username(""), url.set_password(None));
            url.into()
        }
        _ => address.to_owned(),
    }
}

/// An address that is fit to print in a line of ours.
pub fn short_url(address: &str) -> String {
    let most = if address.starts_with("data:") { 40 } else { 200 };
    browse_view::escape(&clip(&without_credentials(address), most))
}
