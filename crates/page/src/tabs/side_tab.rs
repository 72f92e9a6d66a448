//! A hidden tab that stands on any origin without asking that origin for anything.
//!
//! Chrome gives out an origin's storage and its login only through a document of that origin. So this tab goes there,
//! and we answer with an empty page.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use browse_cdp::events::{EventKind, RequestPaused, ResourceType};
use browse_cdp::types::{Attached, Evaluation};
use browse_cdp::{Call, Channel, ListenerGuard};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use url::Url;

use crate::calls::{explain_no_tabs, send};
use crate::scripts::world::arg;
use crate::{Deadline, Fault, Tabs};

/// It closes when it is dropped.
pub(crate) struct SideTab {
    pub channel: Channel,
    /// The present document's global object.
    global: Option<String>,
    /// The next document comes from its server.
    asks_server: Arc<AtomicBool>,
    _answering: ListenerGuard,
    _target: Target,
}

struct Target {
    root: Channel,
    id: String,
}

impl Drop for Target {
    fn drop(&mut self) {
        send(&self.root, "Target.closeTarget", json!({ "targetId": self.id }));
    }
}

/// The requests of a script's `fetch`, which the tab leaves paused for its owner.
pub(crate) fn is_from_script(kind: ResourceType) -> bool {
    kind == ResourceType::Xhr
}

impl SideTab {
    pub async fn open(tabs: &Tabs, deadline: Deadline) -> Result<Self, Fault> {
        let (root, state) = (tabs.connection().root(), &tabs.state);
        let mut params = json!({ "url": "about:blank", "background": true, "hidden": true });
        if let Some(context) = &state.context {
            params["browserContextId"] = json!(context);
        }
        let create = |params: &Value| state.browser_call(root.call("Target.createTarget", params.clone()), deadline);
        let created = match create(&params).await {
            // Not every browser can hide a tab.
            Err(Fault::Refused { .. }) => {
                params["hidden"] = json!(false);
                create(&params)
                    .await
                    .map_err(|fault| explain_no_tabs(fault, "do without this command, which needs one"))
            }
            created => created,
        };
        let target = Target { id: created?.parse::<Value>()?["targetId"].as_str().unwrap_or_default().into(), root };
        let attach = target.root.call("Target.attachToTarget", json!({ "targetId": target.id, "flatten": true }));
        let attached: Attached = state.browser_call(attach, deadline).await?.parse()?;
        let channel = tabs.connection().channel(&attached.session_id);

        let asks_server = Arc::new(AtomicBool::new(false));
        let (answerer, asks) = (channel.clone(), asks_server.clone());
        let answering = channel.listen(move |event| match event.method.starts_with("Fetch.").then(|| event.decode()) {
            Some(EventKind::RequestPaused(paused)) if !is_from_script(paused.resource_type) => {
                answer(
                    &answerer,
                    &paused,
                    asks.load(Ordering::Relaxed) && paused.resource_type == ResourceType::Document,
                );
            }
            Some(EventKind::AuthRequired(challenge)) if asks.load(Ordering::Relaxed) => {
                let cancel =
                    json!({ "requestId": challenge.request_id, "authChallengeResponse": { "response": "CancelAuth" } });
                send(&answerer, "Fetch.continueWithAuth", cancel);
            }
            _ => {}
        });
        // Chrome need not keep a second copy of what the tab fetches.
        send(&channel, "Network.enable", json!({ "maxTotalBufferSize": 1, "maxResourceBufferSize": 1 }));
        send(&channel, "Network.setBypassServiceWorker", json!({ "bypass": true }));
        let patterns = json!([{ "requestStage": "Request" }, { "requestStage": "Response" }]);
        let enable = channel.call("Fetch.enable", json!({ "handleAuthRequests": true, "patterns": patterns }));
        state.browser_call(enable, deadline).await?;
        Ok(Self { channel, global: None, asks_server, _answering: answering, _target: target })
    }

    /// The inner error is Chrome's name for why it will not go there. The caller sets the deadline.
    pub async fn visit(&mut self, origin: &str) -> Result<Result<(), String>, Fault> {
        self.go_to(&format!("{origin}/")).await
    }

    /// Chrome lets a page that is not secure reach the local network only if the page came from there. So this asks
    /// the server for the head of `url`, and shows the answer, which has no body. It follows no redirect to another
    /// origin.
    pub async fn visit_server(&mut self, url: &str) -> Result<Result<(), String>, Fault> {
        self.asks_server.store(true, Ordering::Relaxed);
        let arrived = self.go_to(url).await;
        self.asks_server.store(false, Ordering::Relaxed);
        arrived
    }

    async fn go_to(&mut self, url: &str) -> Result<Result<(), String>, Fault> {
        let arrived: Value = self.channel.call("Page.navigate", json!({ "url": url })).await?.parse()?;
        if let Some(cause) = arrived["errorText"].as_str() {
            return Ok(Err(cause.to_owned()));
        }
        let global: Evaluation =
            self.channel.call("Runtime.evaluate", json!({ "expression": "self" })).await?.parse()?;
        self.global = global.result.object_id;
        Ok(Ok(()))
    }

    /// Calls a function that `script` declares. Give the reply to [`result_of`].
    pub fn call(&self, script: &str, function: &str, args: &[Value]) -> Call {
        let params = json!({
            "functionDeclaration": format!("function (...args) {{ {script}\n return {function}(...args) }}"),
            "objectId": self.global,
            "arguments": args.iter().map(arg).collect::<Vec<_>>(),
            "awaitPromise": true,
            "returnByValue": true,
        });
        self.channel.call("Runtime.callFunctionOn", params)
    }
}

fn answer(tab: &Channel, paused: &RequestPaused, asks_server: bool) {
    let (id, headers) = (&paused.request_id, json!([{ "name": "Content-Type", "value": "text/html" }]));
    match (asks_server, paused.response_status_code) {
        (false, _) => {
            let empty = json!({ "requestId": id, "responseCode": 200, "responseHeaders": headers, "body": "" });
            send(tab, "Fetch.fulfillRequest", empty);
        }
        (true, None) => send(tab, "Fetch.continueRequest", json!({ "requestId": id, "method": "HEAD" })),
        (true, Some(300..400)) if stays_on_origin(paused) => {
            send(tab, "Fetch.continueRequest", json!({ "requestId": id }))
        }
        (true, Some(300..400)) => send(tab, "Fetch.failRequest", json!({ "requestId": id, "errorReason": "Aborted" })),
        (true, Some(_)) => {
            let page = json!({ "requestId": id, "responseCode": 200, "responseHeaders": headers });
            send(tab, "Fetch.continueResponse", page);
        }
    }
}

fn stays_on_origin(redirect: &RequestPaused) -> bool {
    let from = Url::parse(&redirect.request.url).ok().zip(redirect.header("location"));
    from.is_some_and(|(from, to)| from.join(to).is_ok_and(|to| to.origin() == from.origin()))
}

/// `None` if the function threw.
pub(crate) fn result_of<T: DeserializeOwned>(reply: &browse_cdp::Raw) -> Result<Option<T>, Fault> {
    let reply: Evaluation = reply.parse()?;
    Ok(reply.exception_details.is_none().then(|| serde_json::from_value(reply.result.value).ok()).flatten())
}
