//! Calls to our script in a frame's isolated world, and handles to the elements there.

use std::future::Future;

use browse_cdp::Channel;
use browse_cdp::types::{ExceptionDetails, RemoteObject};
use browse_protocol::Code;
use browse_view::{BackendId, DocumentId, ElementId};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::calls::send;
use crate::scripts::bundle::{HAS_SCRIPT, WORLD_NAME};
use crate::tabs::frames::{Context, Frame};
use crate::{Deadline, Fault, Runtime};

/// Handles are released together, at the end of each command.
pub(crate) const OBJECT_GROUP: &str = "browse";

/// Our isolated world in one document.
#[derive(Clone)]
pub(crate) struct IsolatedWorld {
    pub frame: String,
    pub channel: Channel,
    pub context: Context,
    pub document: Option<DocumentId>,
}

/// A live handle to a node. It is valid until the end of the command.
#[derive(Clone)]
pub struct ElementHandle {
    pub id: ElementId,
    pub(crate) world: IsolatedWorld,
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
        let context = frame.context.clone()?;
        Some(Self { frame: frame.id.clone(), channel: frame.channel.clone(), context, document: frame.document })
    }

    fn call(&self, method: &str, args: impl IntoIterator<Item = Value>) -> browse_cdp::Call {
        let arguments: Vec<Value> = [arg(self.document), arg(method)].into_iter().chain(args).collect();
        self.channel.call(
            "Runtime.callFunctionOn",
            json!({
                "functionDeclaration": "function (...args) { return browse(...args) }",
                "uniqueContextId": self.context.unique,
                "arguments": arguments,
                "awaitPromise": true,
                "objectGroup": OBJECT_GROUP,
                // The one way to get many nodes' backend ids in a single call.
                "serializationOptions": { "serialization": "deep", "maxDepth": 2, "additionalParameters": { "maxNodeDepth": 0 } },
            }),
        )
    }

    /// Queues a call whose result is of no interest.
    pub fn send(&self, method: &str, args: impl IntoIterator<Item = Value>) {
        drop(self.call(method, args));
    }
}

impl Runtime {
    /// Runs a method of `js/isolated/methods.d.ts`. The call is queued at once; nodes in its result become backend ids.
    pub(crate) fn run<T: DeserializeOwned, A: IntoIterator<Item = Value>>(
        &self,
        world: &IsolatedWorld,
        method: &str,
        args: A,
        deadline: Deadline,
    ) -> impl Future<Output = Result<T, Fault>> + use<'_, T, A> {
        let call = world.call(method, args);
        self.state().has_remote_objects = true;
        async move { result_of(self.parsed_reply(call, deadline).await.map_err(gone_if_refused)?) }
    }

    /// A frame's isolated world, created if need be: Chrome creates an empty frame's contexts lazily.
    pub(crate) async fn world(&self, frame: &str, deadline: Deadline) -> Result<IsolatedWorld, Fault> {
        let known = self.state().frames.get(frame).cloned().ok_or(Fault::Gone)?;
        if let Some(world) = IsolatedWorld::of(&known) {
            return Ok(world);
        }
        let create =
            known.channel.call("Page.createIsolatedWorld", json!({ "frameId": frame, "worldName": *WORLD_NAME }));
        self.reply(create, deadline).await.map_err(gone_if_refused)?;
        let world = self.state().frames.get(frame).and_then(IsolatedWorld::of).ok_or(Fault::Gone)?;
        // After a navigation we are only ahead of the news of the world, and the script takes milliseconds to parse.
        if known.parent.is_none() && self.has_script(&world, deadline).await? {
            return Ok(world);
        }
        let source = json!({ "expression": self.session.scripts.isolated, "uniqueContextId": world.context.unique });
        send(&world.channel, "Runtime.evaluate", source);
        Ok(world)
    }

    async fn has_script(&self, world: &IsolatedWorld, deadline: Deadline) -> Result<bool, Fault> {
        let test = json!({ "expression": HAS_SCRIPT, "uniqueContextId": world.context.unique });
        let reply: Value =
            self.parsed_reply(world.channel.call("Runtime.evaluate", test), deadline).await.map_err(gone_if_refused)?;
        Ok(reply["result"]["value"] == true)
    }

    pub(crate) async fn top_world(&self, deadline: Deadline) -> Result<IsolatedWorld, Fault> {
        self.world(&self.target, deadline).await
    }

    /// The isolated worlds of the responsive frames that have one, the top frame's first.
    pub(crate) fn worlds(&self) -> Vec<IsolatedWorld> {
        let frames = self.state().frames.in_order();
        frames
            .iter()
            .filter(|frame| !frame.unresponsive)
            .filter_map(IsolatedWorld::of)
            .take(browse_protocol::limits::FRAMES)
            .collect()
    }

    pub(crate) fn world_of(&self, document: DocumentId) -> Result<IsolatedWorld, Fault> {
        self.state()
            .frames
            .iter()
            .find(|frame| frame.document == Some(document))
            .and_then(IsolatedWorld::of)
            .ok_or(Fault::Gone)
    }

    /// Fails with [`Fault::Gone`] when the node or its document no longer exists.
    pub async fn element(&self, id: ElementId, deadline: Deadline) -> Result<ElementHandle, Fault> {
        if self.reader().is_in_pdf(id) {
            let message = "that is a PDF's text, which has no elements; it can be viewed, read and extracted";
            return Err(Fault::failed(Code::WrongElement, message));
        }
        self.resolve(self.world_of(id.document)?, id, deadline).await
    }

    pub(crate) async fn resolve(
        &self,
        world: IsolatedWorld,
        id: ElementId,
        deadline: Deadline,
    ) -> Result<ElementHandle, Fault> {
        let params =
            json!({ "backendNodeId": id.node, "executionContextId": world.context.id, "objectGroup": OBJECT_GROUP });
        let reply: ResolvedNode = self
            .parsed_reply(world.channel.call("DOM.resolveNode", params), deadline)
            .await
            .map_err(gone_if_refused)?;
        let object = reply.object.object_id.ok_or(Fault::Gone)?;
        Ok(ElementHandle { id, world, object })
    }

    pub async fn presence(&self, element: &ElementHandle, deadline: Deadline) -> Result<Presence, Fault> {
        self.run(&element.world, "presence", [element.arg()], deadline).await
    }

    /// How many floating layers, such as open menus, hold an element, and whether another one hides it.
    pub async fn stacking(&self, element: &ElementHandle, deadline: Deadline) -> Result<(usize, bool), Fault> {
        self.run(&element.world, "stacking", [element.arg()], deadline).await
    }

    /// Whether these buttons are known to have the same effect.
    pub async fn do_the_same(&self, buttons: &[ElementId], deadline: Deadline) -> Result<bool, Fault> {
        let mut handles = Vec::new();
        for &id in buttons {
            handles.push(self.element(id, deadline).await?);
        }
        match handles.first().filter(|first| buttons.iter().all(|id| id.document == first.id.document)) {
            Some(first) => {
                self.run(
                    &first.world,
                    "doTheSame",
                    handles.iter().map(ElementHandle::arg).collect::<Vec<_>>(),
                    deadline,
                )
                .await
            }
            None => Ok(false),
        }
    }

    /// The elements that match a CSS selector, in every frame that has been read or below `within`.
    pub async fn select_css(
        &self,
        selector: &str,
        within: Option<&ElementHandle>,
        deadline: Deadline,
    ) -> Result<Vec<ElementId>, Fault> {
        let worlds = within.map_or_else(|| self.worlds(), |element| vec![element.world.clone()]);
        let mut found = Vec::new();
        for world in worlds {
            let Some(document) = world.document else { continue };
            let args = [arg(selector), within.map_or_else(|| arg(()), ElementHandle::arg)];
            let Some(nodes) = self.run::<Option<Vec<BackendId>>, _>(&world, "queryAll", args, deadline).await? else {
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

/// For calls that can fail only because their context or node is gone, which Chrome words in many ways.
pub(crate) fn gone_if_refused(fault: Fault) -> Fault {
    match fault {
        Fault::Refused { .. } => Fault::Gone,
        other => other,
    }
}

#[derive(Deserialize)]
struct ResolvedNode {
    object: RemoteObject,
}

/// The reply to a call of `browse` in `js/isolated/entry.js`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CallReply {
    result: CallResult,
    exception_details: Option<ExceptionDetails>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CallResult {
    deep_serialized_value: Option<DeepValue>,
}

#[derive(Deserialize)]
struct DeepValue {
    value: Option<DeepContent>,
}

/// The result is a list of one JSON text and the nodes that it refers to.
#[derive(Deserialize)]
#[serde(untagged)]
enum DeepContent {
    Json(String),
    Node {
        #[serde(rename = "backendNodeId")]
        id: BackendId,
    },
    List(Vec<DeepValue>),
    Other(serde::de::IgnoredAny),
}

/// Parses the JSON text, with each `{"$node": index}` replaced by that node's backend id.
fn result_of<T: DeserializeOwned>(reply: CallReply) -> Result<T, Fault> {
    if let Some(details) = reply.exception_details {
        return Err(Fault::refused(format!("our page script failed: {}", details.message())));
    }
    let Some(DeepContent::List(parts)) = reply.result.deep_serialized_value.and_then(|result| result.value) else {
        return Err(Fault::Gone);
    };
    let Some((DeepValue { value: Some(DeepContent::Json(json)) }, nodes)) = parts.split_first() else {
        return Err(Fault::Gone);
    };
    let unreadable =
        |error: serde_json::Error| Fault::refused(format!("our page script's answer is unreadable: {error}"));
    let mut value: Value = serde_json::from_str(json).map_err(unreadable)?;
    let mut stack = vec![&mut value];
    while let Some(value) = stack.pop() {
        if let Some(index) = value.get("$node").and_then(Value::as_u64) {
            *value = match nodes.get(index as usize) {
                Some(DeepValue { value: Some(DeepContent::Node { id }) }) => json!(id),
                _ => Value::Null,
            };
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
