//! Lists a tab's tools, and calls one.

use std::sync::Arc;
use std::time::Duration;

use browse_cdp::events::{self, ToolResponded, ToolStatus};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::calls::send;
use crate::{Deadline, Fault, Tools};

/// A form that Chrome cannot fill says so at once.
const FILLING_TIME: Duration = Duration::from_millis(100);
/// The answer of a tool that leaves its page may come after the next one has begun to load.
const LATE_ANSWER: Duration = Duration::from_millis(500);

pub struct Tool {
    pub declared: Arc<events::Tool>,
    /// The origin of its frame, unless that is the top one.
    pub frame: Option<String>,
}

impl Tool {
    /// A form that answers only once someone submits it.
    pub fn only_fills(&self) -> bool {
        self.declared.backend_node_id.is_some() && !self.declared.annotations.autosubmit
    }
}

pub enum ToolEnd {
    Returned(Option<Value>),
    Failed(String),
    /// Its form is filled, and waits to be submitted.
    Filled,
    /// Its document went away first.
    Unanswered,
}

impl Tools {
    /// The top frame's first, and how many more were over the limit.
    pub fn list(&self) -> (Vec<Tool>, usize) {
        let state = self.state();
        let origin = |url: &str| url::Url::parse(url).map_or(String::new(), |url| url.origin().ascii_serialization());
        let mut tools = Vec::new();
        for frame in state.frames.in_order() {
            let own = state.tools.tools.iter().filter(|tool| tool.frame_id == frame.id);
            let place = frame.parent.as_ref().map(|_| origin(&frame.url));
            tools.extend(own.map(|tool| Tool { declared: tool.clone(), frame: place.clone() }));
        }
        (tools, state.tools.dropped.values().sum())
    }

    /// Returns the id of the invocation, for [`Self::end_of`].
    pub async fn invoke(&self, tool: &Tool, input: Value, deadline: Deadline) -> Result<String, Fault> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Invoked {
            invocation_id: String,
        }
        let frame = self.state().frames.get(&tool.declared.frame_id).cloned().ok_or(Fault::Gone)?;
        let params = json!({ "frameId": frame.id, "toolName": tool.declared.name, "input": input });
        let invoked: Invoked = self.parsed_reply(frame.channel.call("WebMCP.invokeTool", params), deadline).await?;
        Ok(invoked.invocation_id)
    }

    /// Waits for the answer. A tool that has none by the deadline is cancelled.
    pub async fn end_of(&self, tool: &Tool, invocation: &str, deadline: Deadline) -> Result<ToolEnd, Fault> {
        let answer = || self.state().tools.take_response(invocation).map(ToolEnd::from);
        let frame = || self.state().frames.get(&tool.declared.frame_id).cloned();
        let called = frame();
        let has_left = || frame().map(|now| now.loader) != called.as_ref().map(|then| then.loader.clone());
        let check = || match answer() {
            Some(end) => Some(Ok(end)),
            None if has_left() => Some(Ok(ToolEnd::Unanswered)),
            None => self.blocker().or_else(|| self.session.blocker()).map(Err),
        };
        let limit = if tool.only_fills() { deadline.within(FILLING_TIME) } else { deadline.with_reserve() };
        let ended = match self.session.until(limit, check).await {
            Some(Ok(ToolEnd::Unanswered)) => {
                return Ok(self
                    .session
                    .until(deadline.within(LATE_ANSWER), answer)
                    .await
                    .unwrap_or(ToolEnd::Unanswered));
            }
            Some(ended) => ended,
            None if tool.only_fills() => Ok(ToolEnd::Filled),
            None => Err(Fault::Timeout("the tool, which was then cancelled".into())),
        };
        if let (Err(Fault::Timeout(_) | Fault::Interrupted), Some(frame)) = (&ended, called) {
            send(&frame.channel, "WebMCP.cancelInvocation", json!({ "invocationId": invocation }));
        }
        ended
    }
}

impl From<ToolResponded> for ToolEnd {
    fn from(response: ToolResponded) -> Self {
        let thrown = response.exception.map(|thrown| thrown.summary()).filter(|text| !text.is_empty());
        match response.status {
            ToolStatus::Completed => Self::Returned(response.output),
            ToolStatus::Canceled => Self::Failed("the page cancelled it".into()),
            ToolStatus::Other => Self::Failed(thrown.unwrap_or(response.error_text)),
        }
    }
}
