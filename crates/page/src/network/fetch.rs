//! Fetches an address with a session's login, and passes on the bytes.
//!
//! A hidden tab navigates there, so the request has a navigation's cookies, and no page's CORS or CSP applies. The
//! response is taken before the tab sees it. That works with a browser on another machine too.

use std::sync::Arc;

use browse_cdp::events::{EventKind, RequestPaused};
use browse_cdp::types::Attached;
use browse_cdp::{Call, Channel, Raw};
use browse_protocol::Code;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::downloads::{name_in_address, name_in_disposition};
use super::intercept;
use super::state::AnsweredChallenges;
use crate::tabs::tab::{decode_base64, send};
use crate::{Deadline, Fault, SessionState, Tabs, load_failure, short_url};

const CHUNK_BYTES: usize = 1 << 20;
/// Only one request is made at a time, so only a few events are ever waiting.
const QUEUED_EVENTS: usize = 64;

/// Takes the parts of a body in order.
pub type Sink<'a> = &'a mut (dyn FnMut(&[u8]) -> Result<(), Fault> + Send);

pub struct Fetched {
    /// After redirects.
    pub url: String,
    /// Without parameters such as the charset.
    pub media_type: String,
    /// What the server or the address calls the file. It is not yet safe as a path.
    pub name: Option<String>,
    /// Chrome does not tell how a taken body has ended, so only a declared length shows that it is whole.
    pub has_declared_length: bool,
}

/// Closes the tab however the command ends.
struct HiddenTab {
    root: Channel,
    target: String,
}

impl Drop for HiddenTab {
    fn drop(&mut self) {
        send(&self.root, "Target.closeTarget", json!({ "targetId": self.target }));
    }
}

impl Tabs {
    /// An HTTP error is an error, and none of its body reaches `sink`.
    pub async fn fetch(
        self: &Arc<Self>,
        url: &str,
        referrer: Option<&str>,
        sink: Sink<'_>,
        deadline: Deadline,
    ) -> Result<Fetched, Fault> {
        let (_tab, channel) = self.open_hidden(deadline).await?;
        let (sender, mut events) = mpsc::channel(QUEUED_EVENTS);
        let _listening = channel.listen(move |event| {
            if event.method.starts_with("Fetch.") {
                drop(sender.try_send(event.decode()));
            }
        });
        let settings = self.state.settings().clone();
        send(&channel, "Network.enable", json!({}));
        send(&channel, "Network.setBypassServiceWorker", json!({ "bypass": true }));
        send(&channel, "Security.setIgnoreCertificateErrors", json!({ "ignore": settings.insecure }));
        let stages = ["Request", "Response"].map(|stage| json!({ "resourceType": "Document", "requestStage": stage }));
        let enable = channel.call("Fetch.enable", json!({ "handleAuthRequests": true, "patterns": stages }));
        self.state.browser_call(enable, deadline).await?;

        let mut navigation = channel.call("Page.navigate", json!({ "url": url, "referrer": referrer.unwrap_or("") }));
        let mut challenges = AnsweredChallenges::default();
        let response = loop {
            let event = tokio::select! {
                biased;
                Some(event) = events.recv() => event,
                ended = &mut navigation => {
                    let cause = ended?.parse::<Value>()?["errorText"].as_str().map(str::to_owned);
                    return Err(load_failure(url, &cause.unwrap_or_default()).into());
                }
                fault = stopped(&self.state, deadline, format!("{} to answer", short_url(url))) => return Err(fault),
            };
            match event {
                EventKind::AuthRequired(challenge) => {
                    intercept::answer_challenge(&settings, &mut challenges, &channel, &challenge)
                }
                EventKind::RequestPaused(paused) if !intercept::is_allowed(&settings, &paused.request.url) => {
                    send(
                        &channel,
                        "Fetch.failRequest",
                        json!({ "requestId": paused.request_id, "errorReason": "Aborted" }),
                    );
                    return Err(intercept::leads_outside(url, &paused.request.url));
                }
                EventKind::RequestPaused(paused) => {
                    match (paused.response_status_code, &paused.response_error_reason) {
                        (None, None) => {
                            send(&channel, "Fetch.continueRequest", intercept::continuation(&settings, &paused))
                        }
                        (Some(status), _) if !(300..400).contains(&status) || paused.header("location").is_none() => {
                            break paused;
                        }
                        // The navigation then follows the redirect, or ends with Chrome's name for the error.
                        _ => send(&channel, "Fetch.continueRequest", json!({ "requestId": paused.request_id })),
                    }
                }
                _ => {}
            }
        };
        let taken = take_body(&self.state, &channel, &response, sink, deadline).await;
        send(&channel, "Fetch.failRequest", json!({ "requestId": response.request_id, "errorReason": "Aborted" }));
        taken
    }

    async fn open_hidden(&self, deadline: Deadline) -> Result<(HiddenTab, Channel), Fault> {
        let root = self.connection().root();
        let mut params = json!({ "url": "about:blank", "background": true, "hidden": true });
        if let Some(context) = &self.state.context {
            params["browserContextId"] = json!(context);
        }
        let create =
            |params: &Value| self.state.browser_call(root.call("Target.createTarget", params.clone()), deadline);
        let created = match create(&params).await {
            // Not every browser can hide a tab.
            Err(Fault::Refused { .. }) => {
                params["hidden"] = json!(false);
                create(&params).await
            }
            created => created,
        };
        let target = created?.parse::<Value>()?["targetId"].as_str().unwrap_or_default().to_owned();
        let tab = HiddenTab { root, target };
        let attach = tab.root.call("Target.attachToTarget", json!({ "targetId": tab.target, "flatten": true }));
        let attached: Attached = self.state.browser_call(attach, deadline).await?.parse()?;
        Ok((tab, self.connection().channel(&attached.session_id)))
    }
}

async fn take_body(
    session: &SessionState,
    channel: &Channel,
    response: &RequestPaused,
    sink: Sink<'_>,
    deadline: Deadline,
) -> Result<Fetched, Fault> {
    #[derive(Deserialize)]
    struct Taken {
        stream: String,
    }
    let url = &response.request.url;
    let failed = |what: String| Fault::failed(Code::NavigationFailed, format!("{} {what}", short_url(url)));
    if let Some(status @ 300..) = response.response_status_code {
        let advice = if matches!(status, 401 | 403) { "sign in first" } else { "check the address" };
        return Err(failed(format!("answered HTTP {status}, so nothing was saved; {advice}")));
    }
    let take = channel.call("Fetch.takeResponseBodyAsStream", json!({ "requestId": response.request_id }));
    let Taken { stream } = session.browser_call(take, deadline).await?.parse()?;
    let bytes = read_stream(session, channel, &stream, sink, deadline).await?;
    let length = response.header("content-length").and_then(|length| length.parse::<u64>().ok());
    let length = length.filter(|_| response.header("content-encoding").is_none());
    if let Some(length) = length.filter(|length| bytes < *length) {
        return Err(failed(format!("broke off after {bytes} of {length} bytes, so nothing was saved; try again")));
    }
    let media_type = response.header("content-type").unwrap_or_default().split(';').next().unwrap_or_default();
    let name = response.header("content-disposition").and_then(name_in_disposition).or_else(|| name_in_address(url));
    Ok(Fetched {
        url: url.clone(),
        media_type: media_type.trim().to_lowercase(),
        name,
        has_declared_length: length.is_some(),
    })
}

/// Reads a stream of the IO domain to its end, and returns its length.
pub(crate) async fn read_stream(
    session: &SessionState,
    channel: &Channel,
    handle: &str,
    sink: Sink<'_>,
    deadline: Deadline,
) -> Result<u64, Fault> {
    #[derive(Default, Deserialize)]
    #[serde(default, rename_all = "camelCase")]
    struct Chunk {
        data: String,
        base64_encoded: bool,
        eof: bool,
    }
    let read = async {
        let mut length = 0;
        loop {
            let call = channel.call("IO.read", json!({ "handle": handle, "size": CHUNK_BYTES }));
            let chunk: Chunk = until_stopped(session, call, deadline).await?.parse()?;
            let bytes = if chunk.base64_encoded { decode_base64(&chunk.data)? } else { chunk.data.into_bytes() };
            length += bytes.len() as u64;
            sink(&bytes)?;
            if chunk.eof {
                return Ok(length);
            }
        }
    };
    let length = read.await;
    send(channel, "IO.close", json!({ "handle": handle }));
    length
}

async fn until_stopped(session: &SessionState, call: Call, deadline: Deadline) -> Result<Raw, Fault> {
    tokio::select! {
        biased;
        fault = stopped(session, deadline, "the rest of the file".into()) => Err(fault),
        reply = call => Ok(reply?),
    }
}

async fn stopped(session: &SessionState, deadline: Deadline, awaited: String) -> Fault {
    let interrupted = session.until(deadline, || session.is_interrupted().then_some(Fault::Interrupted));
    interrupted.await.unwrap_or(Fault::Timeout(awaited))
}
