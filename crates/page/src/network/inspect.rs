//! Reading a tab's log, and fetching response bodies.

use browse_protocol::Code;
use serde::Deserialize;
use serde_json::json;

use crate::tabs::tab::decode_base64;
use crate::{ConsoleEntry, Deadline, Fault, LogPosition, RequestEntry, Tab};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ResponseBody {
    body: String,
    base64_encoded: bool,
}

impl Tab {
    pub fn log_position(&self) -> LogPosition {
        self.state().log.position()
    }

    /// The entries since the log was last cleared, and how many older ones the buffer has dropped.
    pub fn console(&self, clear: bool) -> (Vec<ConsoleEntry>, u64) {
        self.state().log.list_console(clear)
    }

    /// As [`Tab::console`], for requests.
    pub fn requests(&self, clear: bool) -> (Vec<RequestEntry>, u64) {
        self.state().log.list_requests(clear)
    }

    pub fn requests_since(&self, since: LogPosition) -> Vec<RequestEntry> {
        self.state().log.requests_since(since).cloned().collect()
    }

    /// Uncaught exceptions since `since`, except those that the page was already throwing repeatedly.
    pub fn exceptions_since(&self, since: LogPosition) -> Vec<ConsoleEntry> {
        self.state().log.exceptions_since(since)
    }

    pub async fn response_body(&self, number: u64, deadline: Deadline) -> Result<Vec<u8>, Fault> {
        let entry =
            self.state().log.requests_since(LogPosition::default()).find(|entry| entry.number == number).cloned();
        let Some(entry) = entry else {
            let message = format!("there is no request {number}; see `browse network`");
            return Err(Fault::failed(Code::InvalidArguments, message));
        };
        let call = entry.channel.call("Network.getResponseBody", json!({ "requestId": entry.id }));
        let reply: ResponseBody = self.parsed_reply(call, deadline).await.map_err(|fault| match fault {
            Fault::Refused { .. } | Fault::Gone => Fault::failed(
                Code::BrowserError,
                format!("the browser holds no body for request {number}; it keeps only those of the present page, so make the request again"),
            ),
            other => other,
        })?;
        if reply.base64_encoded { decode_base64(&reply.body) } else { Ok(reply.body.into()) }
    }
}
