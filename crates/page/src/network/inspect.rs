//! Reading a tab's log, and fetching response bodies.

use std::sync::Arc;
use std::time::Duration;

use browse_protocol::Code;
use futures_util::future::join_all;
use serde::Deserialize;
use serde_json::json;

use super::console::Folded;
use crate::calls::decode_base64;
use crate::{ConsoleEntry, Deadline, Fault, LogPosition, Logs, RequestEntry, Tab};

/// A page that is stuck must not keep its console from being listed.
const OPENING_TIME: Duration = Duration::from_secs(2);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Body {
    #[serde(alias = "postData")]
    body: String,
    #[serde(default)]
    base64_encoded: bool,
}

impl Body {
    fn into_bytes(self) -> Result<Vec<u8>, Fault> {
        if self.base64_encoded { decode_base64(&self.body) } else { Ok(self.body.into()) }
    }
}

impl Logs {
    pub fn log_position(&self) -> LogPosition {
        self.state().log.position()
    }

    /// The entries since the log was last cleared, and how many older ones the buffer has dropped.
    pub async fn console(&self, clear: bool, deadline: Deadline) -> (Vec<ConsoleEntry>, u64) {
        let folded = self.state().log.still_folded();
        join_all(folded.into_iter().map(|(number, folded)| self.open_message(number, folded, deadline))).await;
        self.state().log.list_console(clear)
    }

    /// The entries since `since`, how many more of them the buffer has dropped, and the position after them.
    pub fn console_since(&self, since: LogPosition) -> (Vec<ConsoleEntry>, u64, LogPosition) {
        let state = self.state();
        let (entries, dropped) = state.log.console_since(since);
        (entries, dropped, state.log.position())
    }

    /// The address that the tab has now, and the `visit` of a console message that came now.
    pub fn console_page(&self) -> (String, u64) {
        self.state().log.current_page()
    }

    async fn open_message(&self, number: u64, folded: Arc<Folded>, deadline: Deadline) {
        if let Ok(text) = tokio::time::timeout_at(deadline.within(OPENING_TIME).at(), folded.expand()).await {
            self.state().log.set_opened(number, text);
        }
    }

    pub fn request(&self, number: u64) -> Option<RequestEntry> {
        self.state().log.requests_since(LogPosition::default()).find(|entry| entry.number == number).cloned()
    }

    pub async fn request_body(&self, entry: &RequestEntry, deadline: Deadline) -> Result<Vec<u8>, Fault> {
        if let Some(text) = &entry.exchange.request_body {
            return Ok(text.clone().into());
        }
        let call = entry.channel.call("Network.getRequestPostData", json!({ "requestId": entry.id }));
        match self.parsed_reply::<Body>(call, deadline).await {
            Err(Fault::Refused { .. } | Fault::Gone) => Err(no_body(entry.number)),
            reply => reply?.into_bytes(),
        }
    }

    /// As [`Logs::console`], for requests.
    pub fn requests(&self, clear: bool) -> (Vec<RequestEntry>, u64) {
        self.state().log.list_requests(clear)
    }

    /// All that are kept, whether or not the user has cleared the log.
    pub fn failed_requests(&self) -> Vec<RequestEntry> {
        self.state().log.requests_since(LogPosition::default()).filter(|entry| entry.failed()).cloned().collect()
    }

    pub fn requests_since(&self, since: LogPosition) -> Vec<RequestEntry> {
        self.state().log.requests_since(since).cloned().collect()
    }

    /// Uncaught exceptions and breaches of a security policy since `since`, except those that were already repeating.
    pub fn errors_since(&self, since: LogPosition) -> Vec<ConsoleEntry> {
        self.state().log.errors_since(since)
    }

    /// As [`Logs::errors_since`], with the exceptions only.
    pub fn exceptions_since(&self, since: LogPosition) -> Vec<ConsoleEntry> {
        self.errors_since(since).into_iter().filter(|entry| !entry.is_blocked).collect()
    }

    pub async fn response_body(&self, number: u64, deadline: Deadline) -> Result<Vec<u8>, Fault> {
        let Some(entry) = self.request(number) else {
            let message = format!("there is no request {number}; see `browse network`");
            return Err(Fault::failed(Code::InvalidArguments, message));
        };
        if entry.exchange.was_redirected {
            return Ok(Vec::new());
        }
        let call = entry.channel.call("Network.getResponseBody", json!({ "requestId": entry.id }));
        let reply: Body = self.parsed_reply(call, deadline).await.map_err(|fault| match fault {
            Fault::Refused { .. } | Fault::Gone => no_body(number),
            other => other,
        })?;
        reply.into_bytes()
    }
}

fn no_body(number: u64) -> Fault {
    let message = format!("the browser holds no body for request {number}; it keeps only the latest, so make it again");
    Fault::failed(Code::BrowserError, message)
}

/// Opens the objects of the message that has just been logged.
pub(crate) fn open_latest_message(tab: &Arc<Tab>) {
    let (tab, Some((number, folded))) = (tab.clone(), tab.state().log.next_to_open()) else { return };
    tokio::spawn(async move { tab.logs().open_message(number, folded, Deadline::after(OPENING_TIME)).await });
}
