//! Calls to our script in a frame's isolated world, and handles to the elements there.

use std::future::Future;

use browse_cdp::Channel;
use browse_protocol::Code;
use browse_view::{BackendId, DocumentId, ElementId};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::network::log::{exception_message, text};
use crate::scripts::bundle::WORLD;
use crate::tabs::frames::{Frame, World};
use crate::tabs::tab::send;
use crate::{Deadline, Fault, Tab};

/// Handles are released together, at the end of each command.
pub(crate) const OBJECT_GROUP: &str = "browse";

/// Our script in one document.
#[derive(Clone)]
pub(crate) struct IsolatedWorld {
    pub frame: String,
    pub channel: Channel,
    pub world: World,
    pub document: Option<DocumentId>,
}

/// A live handle to a node. It is good until the end of the command.
#[derive(Clone)]
pub struct ElementHandle {
    pub id: ElementId,
    pub(crate) agent: IsolatedWorld,
    object: String,
}

#[derive(Debug, Deserialize)]
pub struct Presence {
    pub connected: bool,
    pub shown: bool,
    pub disabled: bool,
}

impl ElementHandle {
    pub(crate) fn arg(&self) -> Value {
        json!({ "objectId": self.object })
    }

    /// Another node of the same document.
    pub fn sibling_id(&self, node: BackendId) -> ElementId {
        ElementId { document: self.id.document, node, part: 0 }
    }
}

/// A plain value as an argument.
pub(crate) fn arg(value: impl serde::Serialize) -> Value {
    json!({ "value": value })
}

impl IsolatedWorld {
    pub fn of(frame: &Frame) -> Option<Self> {
        let world = frame.world.clone()?;
        Some(Self { frame: frame.id.clone(), channel: frame.channel.clone(), world, document: frame.document })
    }

    fn call(&self, method: &str, args: impl IntoIterator<Item = Value>) -> browse_cdp::Call {
        let arguments: Vec<Value> = [arg(self.document), arg(method)].into_iter().chain(args).collect();
        self.channel.call(
            "Runtime.callFunctionOn",
            json!({
                "functionDeclaration": "function (...args) { return browse(...args) }",
                "uniqueContextId": self.world.unique,
                "arguments": arguments,
                "awaitPromise": true,
                "objectGroup": OBJECT_GROUP,
                // The one way to get many nodes' backend ids in a single call.
                "serializationOptions": { "serialization": "deep", "maxDepth": 2, "additionalParameters": { "maxNodeDepth": 0 } },
            }),
        )
    }

    /// Queues a call whose result is of no interest.
    pub fn tell(&self, method: &str, args: impl IntoIterator<Item = Value>) {
        drop(self.call(method, args));
    }
}

impl Tab {
    /// Runs a method of `js/isolated/entry.js`. The call is queued at once; nodes in its result become backend ids.
    pub(crate) fn run<T: DeserializeOwned, A: IntoIterator<Item = Value>>(
        &self,
        agent: &IsolatedWorld,
        method: &str,
        args: A,
        deadline: Deadline,
    ) -> impl Future<Output = Result<T, Fault>> + use<'_, T, A> {
        let call = agent.call(method, args);
        self.state().holding = true;
        async move { result_of(&self.ask(call, deadline).await.map_err(gone_if_refused)?) }
    }

    /// The agent of a frame. Chrome makes the worlds of an empty frame only when they are first needed.
    pub(crate) async fn agent(&self, frame: &str, deadline: Deadline) -> Result<IsolatedWorld, Fault> {
        let known = self.state().frames.get(frame).cloned().ok_or(Fault::Gone)?;
        if let Some(agent) = IsolatedWorld::of(&known) {
            return Ok(agent);
        }
        let create = known.channel.call("Page.createIsolatedWorld", json!({ "frameId": frame, "worldName": WORLD }));
        self.reply(create, deadline).await.map_err(gone_if_refused)?;
        let agent = self.state().frames.get(frame).and_then(IsolatedWorld::of).ok_or(Fault::Gone)?;
        let source = json!({ "expression": self.session.scripts.agent, "uniqueContextId": agent.world.unique });
        send(&agent.channel, "Runtime.evaluate", source);
        Ok(agent)
    }

    pub(crate) async fn top_agent(&self, deadline: Deadline) -> Result<IsolatedWorld, Fault> {
        self.agent(&self.target, deadline).await
    }

    /// The agents of the frames that have one, the top frame's first.
    pub(crate) fn agents(&self) -> Vec<IsolatedWorld> {
        let frames = self.state().frames.in_order();
        frames
            .iter()
            .filter(|frame| !frame.unresponsive)
            .filter_map(IsolatedWorld::of)
            .take(browse_protocol::limits::FRAMES)
            .collect()
    }

    fn agent_of(&self, document: DocumentId) -> Result<IsolatedWorld, Fault> {
        self.state()
            .frames
            .iter()
            .find(|frame| frame.document == Some(document))
            .and_then(IsolatedWorld::of)
            .ok_or(Fault::Gone)
    }

    /// Fails with [`Fault::Gone`] when the node or its document is no more.
    pub async fn element(&self, id: ElementId, deadline: Deadline) -> Result<ElementHandle, Fault> {
        self.resolve(self.agent_of(id.document)?, id, deadline).await
    }

    pub(crate) async fn resolve(
        &self,
        agent: IsolatedWorld,
        id: ElementId,
        deadline: Deadline,
    ) -> Result<ElementHandle, Fault> {
        let params =
            json!({ "backendNodeId": id.node, "executionContextId": agent.world.id, "objectGroup": OBJECT_GROUP });
        let reply: Value =
            self.ask(agent.channel.call("DOM.resolveNode", params), deadline).await.map_err(gone_if_refused)?;
        let object = reply["object"]["objectId"].as_str().ok_or(Fault::Gone)?.to_owned();
        Ok(ElementHandle { id, agent, object })
    }

    pub async fn presence(&self, element: &ElementHandle, deadline: Deadline) -> Result<Presence, Fault> {
        self.run(&element.agent, "presence", [element.arg()], deadline).await
    }

    /// The elements that fit a CSS selector, in every frame that has been read or below `within`.
    pub async fn select_css(
        &self,
        selector: &str,
        within: Option<&ElementHandle>,
        deadline: Deadline,
    ) -> Result<Vec<ElementId>, Fault> {
        let agents = within.map_or_else(|| self.agents(), |element| vec![element.agent.clone()]);
        let mut found = Vec::new();
        for agent in agents {
            let Some(document) = agent.document else { continue };
            let args = [arg(selector), within.map_or_else(|| arg(()), ElementHandle::arg)];
            let Some(nodes) = self.run::<Option<Vec<BackendId>>, _>(&agent, "queryAll", args, deadline).await? else {
                let message = format!(
                    "{} is not a CSS selector; correct it, or use a uid or a name",
                    browse_view::quote(selector)
                );
                return Err(Fault::failed(Code::InvalidArguments, message));
            };
            found.extend(nodes.into_iter().map(|node| ElementId { document, node, part: 0 }));
        }
        Ok(found)
    }
}

/// Chrome has many wordings for a context or a node that has gone, and no other reason to refuse these calls.
pub(crate) fn gone_if_refused(fault: Fault) -> Fault {
    match fault {
        Fault::Refused(_) => Fault::Gone,
        other => other,
    }
}

fn result_of<T: DeserializeOwned>(reply: &Value) -> Result<T, Fault> {
    if reply["exceptionDetails"].is_object() {
        return Err(Fault::Refused(format!(
            "our page script failed: {}",
            exception_message(&reply["exceptionDetails"])
        )));
    }
    let parts = reply["result"]["deepSerializedValue"]["value"].as_array();
    let (json, nodes) = parts.and_then(|parts| parts.split_first()).ok_or(Fault::Gone)?;
    let unreadable =
        |error: serde_json::Error| Fault::Refused(format!("our page script's answer is unreadable: {error}"));
    let mut value: Value = serde_json::from_str(text(&json["value"])).map_err(unreadable)?;
    let mut stack = vec![&mut value];
    while let Some(value) = stack.pop() {
        if let Some(index) = value.get("$node").and_then(Value::as_u64) {
            *value = nodes.get(index as usize).map_or(Value::Null, |node| node["value"]["backendNodeId"].clone());
            continue;
        }
        match value {
            Value::Array(items) => stack.extend(items),
            Value::Object(members) => stack.extend(members.values_mut()),
            _ => {}
        }
    }
    serde_json::from_value(value).map_err(unreadable)
}
