//! The bytes behind a document that is not HTML, behind a blob, and the address behind a link.

use browse_cdp::Channel;
use browse_cdp::types::{Evaluation, RemoteObject};
use browse_protocol::{Code, limits};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::network::fetch::{Sink, read_stream};
use crate::scripts::world::{IsolatedWorld, OBJECT_GROUP, arg, gone_if_refused};
use crate::tabs::frames::Frame;
use crate::{Deadline, ElementHandle, Fault, Reader};

const SCRIPT: &str = include_str!("../../js/documents.js");

/// What an element links to or shows.
#[derive(Deserialize)]
pub struct Link {
    pub address: String,
    /// The file name that a `download` attribute suggests, or empty.
    pub name: String,
}

/// The parameters of a `Runtime.callFunctionOn` for one function of `js/documents.js`.
fn call_of(function: &str, args: &[Value]) -> Value {
    json!({
        "functionDeclaration": format!("function (...args) {{ {SCRIPT}\n return {function}(...args) }}"),
        "arguments": args,
        "awaitPromise": true,
        "objectGroup": OBJECT_GROUP,
    })
}

impl Reader {
    pub async fn link_of(&self, element: &ElementHandle, deadline: Deadline) -> Result<Option<Link>, Fault> {
        let mut params = call_of("linkOf", &[element.arg()]);
        (params["uniqueContextId"], params["returnByValue"]) = (json!(element.world.context.unique), json!(true));
        let link = self.call_function(&element.world.channel, params, deadline).await?;
        Ok(serde_json::from_value(link.value).ok())
    }

    /// Reads a `blob:` or a `data:` address as `element`'s frame would, or else the top frame. False if it is dead.
    pub async fn read_local_address(
        &self,
        address: &str,
        element: Option<&ElementHandle>,
        sink: Sink<'_>,
        deadline: Deadline,
    ) -> Result<bool, Fault> {
        let world = match element {
            Some(element) => element.world.clone(),
            None => self.runtime().top_world(deadline).await?,
        };
        self.read_blob(&world, "fetchBlob", &[arg(address)], sink, deadline).await
    }

    /// Whether the tab shows plain text, JSON or source code, which Chrome wraps in a `pre`.
    pub fn shows_text(&self) -> bool {
        let state = self.state();
        let (kind, subtype) = state.frames.top().media_type.split_once('/').unwrap_or_default();
        match kind {
            "text" => !matches!(subtype, "html" | "xml"),
            _ => ["json", "javascript"].iter().any(|ending| subtype.ends_with(ending)),
        }
    }

    /// The text of such a document as the server sent it. The `pre` has other line ends, and a guessed encoding.
    pub async fn exact_text(&self, deadline: Deadline) -> Result<String, Fault> {
        let top = self.state().frames.top().clone();
        let sent = self.recorded_document(&top, deadline).await?.and_then(|bytes| String::from_utf8(bytes).ok());
        if let Some(text) = sent.filter(|text| !text.contains('\0')) {
            return Ok(text);
        }
        let (world, mut bytes) = (self.runtime().top_world(deadline).await?, Vec::new());
        self.read_blob(&world, "shownText", &[], &mut collect(&mut bytes, limits::TEXT_BYTES), deadline).await?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// The response that a frame's document came from, if the browser has kept it.
    pub(super) async fn recorded_document(&self, frame: &Frame, deadline: Deadline) -> Result<Option<Vec<u8>>, Fault> {
        let request = || self.state().log.request_by_id(&frame.loader).cloned();
        let ended = self.session.until(deadline, || match request() {
            Some(request) if !request.finished => self.session.blocker().map(Err),
            request => Some(Ok(request)),
        });
        let ended = ended.await.ok_or_else(|| Fault::Timeout("the document, which is still arriving".into()))??;
        let Some(request) = ended.filter(|request| request.failure.is_none()) else { return Ok(None) };
        match self.logs().response_body(request.number, deadline).await {
            Err(Fault::Failed(_)) => Ok(None),
            body => body.map(Some),
        }
    }

    /// Runs a function that gives a `Blob`, and passes on its bytes. False if it gave none.
    pub(super) async fn read_blob(
        &self,
        world: &IsolatedWorld,
        function: &str,
        args: &[Value],
        sink: Sink<'_>,
        deadline: Deadline,
    ) -> Result<bool, Fault> {
        let mut params = call_of(function, args);
        params["uniqueContextId"] = json!(world.context.unique);
        let blob = self.call_function(&world.channel, params, deadline).await?;
        self.drain_blob(&world.channel, blob, sink, deadline).await
    }

    /// As [`Reader::read_blob`], in the main world of an out-of-process frame.
    pub(super) async fn read_blob_in_main_world(
        &self,
        channel: &Channel,
        function: &str,
        sink: Sink<'_>,
        deadline: Deadline,
    ) -> Result<bool, Fault> {
        let global = channel.call("Runtime.evaluate", json!({ "expression": "self", "objectGroup": OBJECT_GROUP }));
        let global: Evaluation = self.parsed_reply(global, deadline).await.map_err(gone_if_refused)?;
        let mut params = call_of(function, &[]);
        params["objectId"] = json!(global.result.object_id);
        let blob = self.call_function(channel, params, deadline).await?;
        self.drain_blob(channel, blob, sink, deadline).await
    }

    /// A function that throws gives `null`.
    async fn call_function(&self, channel: &Channel, params: Value, deadline: Deadline) -> Result<RemoteObject, Fault> {
        self.state().has_remote_objects = true;
        let call = channel.call("Runtime.callFunctionOn", params);
        let reply: Evaluation = self.parsed_reply(call, deadline).await.map_err(gone_if_refused)?;
        Ok(if reply.exception_details.is_some() { RemoteObject::default() } else { reply.result })
    }

    async fn drain_blob(
        &self,
        channel: &Channel,
        blob: RemoteObject,
        sink: Sink<'_>,
        deadline: Deadline,
    ) -> Result<bool, Fault> {
        #[derive(Deserialize)]
        struct Resolved {
            uuid: String,
        }
        let Some(blob) = blob.object_id else { return Ok(false) };
        let resolve = channel.call("IO.resolveBlob", json!({ "objectId": blob }));
        let Resolved { uuid } = self.parsed_reply(resolve, deadline).await?;
        read_stream(&self.session, channel, &format!("blob:{uuid}"), sink, deadline).await.map(|_| true)
    }
}

/// A sink that appends to `bytes`, and fails once they would be more than `most`.
pub(super) fn collect(bytes: &mut Vec<u8>, most: usize) -> impl FnMut(&[u8]) -> Result<(), Fault> + Send {
    move |chunk| {
        if bytes.len() + chunk.len() > most {
            let message = format!("the document is over {} MiB; save it with `browse download`", most >> 20);
            return Err(Fault::failed(Code::LimitExceeded, message));
        }
        bytes.extend_from_slice(chunk);
        Ok(())
    }
}
