//! Finds the `iframe` elements that contain a frame.

use std::time::Duration;

use browse_view::{BackendId, ElementId};
use serde::Deserialize;
use serde_json::json;

use crate::scripts::world::IsolatedWorld;
use crate::tabs::frames::Frame;
use crate::{Deadline, ElementHandle, Fault, Runtime};

/// How long an out-of-process frame may take to answer, and how long once it has already failed to.
const FRAME_TIMEOUT: Duration = Duration::from_millis(1500);
const UNRESPONSIVE_FRAME_TIMEOUT: Duration = Duration::from_millis(200);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FrameOwner {
    backend_node_id: BackendId,
}

impl Runtime {
    /// The frame elements around a document, innermost first.
    pub(crate) async fn frame_elements(
        &self,
        from: &IsolatedWorld,
        deadline: Deadline,
    ) -> Result<Vec<ElementHandle>, Fault> {
        let mut frame_elements = Vec::new();
        let mut id = from.frame.clone();
        while id != self.target {
            let frame = self.state().frames.get(&id).cloned().ok_or(Fault::Gone)?;
            let node = self.owner_of(&frame, deadline).await.ok_or(Fault::Gone)?;
            id = frame.parent.ok_or(Fault::Gone)?;
            let world = self.world(&id, deadline).await?;
            let frame_element = ElementId { document: world.document.ok_or(Fault::Gone)?, node, part: 0 };
            frame_elements.push(self.resolve(world, frame_element, deadline).await?);
        }
        Ok(frame_elements)
    }

    /// The frame's element in its parent's document.
    pub(crate) async fn owner_of(&self, frame: &Frame, deadline: Deadline) -> Option<BackendId> {
        if frame.owner.is_some() {
            return frame.owner;
        }
        let parent = self.state().frames.get(frame.parent.as_ref()?)?.clone();
        let call = parent.channel.call("DOM.getFrameOwner", json!({ "frameId": frame.id }));
        let reply: FrameOwner = self.parsed_reply(call, self.frame_deadline(&parent, deadline)).await.ok()?;
        let owner = Some(reply.backend_node_id);
        self.state().frames.get_mut(&frame.id)?.owner = owner;
        owner
    }

    /// An out-of-process frame can hang on its own, so it gets a shorter deadline than the top frame.
    pub(crate) fn frame_deadline(&self, frame: &Frame, deadline: Deadline) -> Deadline {
        match frame.channel.id() == self.channel.id() {
            true => deadline,
            false => deadline.with_reserve().within(if frame.unresponsive {
                UNRESPONSIVE_FRAME_TIMEOUT
            } else {
                FRAME_TIMEOUT
            }),
        }
    }
}
