//! The tools that a tab's frames have registered, as its events have described them.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use browse_cdp::events::{Tool, ToolResponded};
use browse_protocol::limits;

/// A page may call its tools itself, and those answers come too.
const KEPT_RESPONSES: usize = 8;

#[derive(Default)]
pub(crate) struct ToolList {
    pub(super) tools: Vec<Arc<Tool>>,
    /// By frame, how many were over the limit.
    pub(super) dropped: HashMap<String, usize>,
    responses: VecDeque<ToolResponded>,
}

impl ToolList {
    pub fn add(&mut self, tools: Vec<Tool>) {
        for tool in tools {
            self.take(&tool);
            if self.tools.len() < limits::TOOLS {
                self.tools.push(Arc::new(tool));
            } else {
                *self.dropped.entry(tool.frame_id).or_default() += 1;
            }
        }
    }

    pub fn remove(&mut self, tools: &[Tool]) {
        for tool in tools {
            if self.take(tool).is_none() {
                self.dropped.entry(tool.frame_id.clone()).and_modify(|count| *count = count.saturating_sub(1));
            }
        }
    }

    fn take(&mut self, tool: &Tool) -> Option<Arc<Tool>> {
        let at = self.tools.iter().position(|known| known.name == tool.name && known.frame_id == tool.frame_id)?;
        Some(self.tools.remove(at))
    }

    /// Chrome does not say that a document's tools have gone with it.
    pub fn keep_frames(&mut self, is_kept: impl Fn(&str) -> bool) {
        self.tools.retain(|tool| is_kept(&tool.frame_id));
        self.dropped.retain(|frame, _| is_kept(frame));
    }

    pub fn on_response(&mut self, response: ToolResponded) {
        self.responses.truncate(KEPT_RESPONSES - 1);
        self.responses.push_front(response);
    }

    pub(super) fn take_response(&mut self, invocation: &str) -> Option<ToolResponded> {
        self.responses.remove(self.responses.iter().position(|response| response.invocation_id == invocation)?)
    }
}
