//! Confines the requests that outlive their tab or frame: beacons, `keepalive` and `fetchLater`, and their redirects.
//! A tab's own interception has ended by then, so they are caught in the browser, which shows us everybody's requests.

use std::sync::Arc;
use std::time::Duration;

use browse_cdp::events::EventKind;
use browse_cdp::types::Attached;
use browse_cdp::{Channel, ListenerGuard};
use browse_protocol::url::host_allowed;
use serde_json::json;

use crate::calls::send;
use crate::{Deadline, Fault, SessionState};

/// Chrome gives up a request 30 s after its page has gone.
const LINGER: Duration = Duration::from_secs(35);

/// It stays in place for a while after it is dropped.
pub(crate) struct LateRequestGuard {
    browser: Channel,
    listening: Option<ListenerGuard>,
}

impl LateRequestGuard {
    pub async fn start(session: &Arc<SessionState>, root: &Channel, deadline: Deadline) -> Result<Self, Fault> {
        let attach = root.call("Target.attachToBrowserTarget", json!({}));
        let attached: Attached = session.browser_call(attach, deadline).await?.parse()?;
        let browser = root.connection().channel(&attached.session_id);
        let (state, channel) = (session.clone(), browser.clone());
        let hosts = session.settings().allowed_hosts.clone().unwrap_or_default();
        let listening = browser.listen(move |event| {
            let EventKind::RequestPaused(paused) = event.decode() else { return };
            let id = paused.request_id;
            if !host_allowed(&paused.request.url, &hosts) && state.known_frames.contains(&paused.frame_id) {
                send(&channel, "Fetch.failRequest", json!({ "requestId": id, "errorReason": "BlockedByClient" }));
            } else {
                send(&channel, "Fetch.continueRequest", json!({ "requestId": id }));
            }
        });
        let guard = Self { browser, listening: Some(listening) };
        let enable = guard.browser.call("Fetch.enable", json!({ "patterns": [{ "urlPattern": "http*" }] }));
        session.browser_call(enable, deadline).await?;
        Ok(guard)
    }
}

impl Drop for LateRequestGuard {
    fn drop(&mut self) {
        let (browser, listening) = (self.browser.clone(), self.listening.take());
        let Ok(runtime) = tokio::runtime::Handle::try_current() else { return };
        runtime.spawn(async move {
            let connection = browser.connection();
            let _ = tokio::time::timeout(LINGER, connection.closed()).await;
            let _ = connection.root().call("Target.detachFromTarget", json!({ "sessionId": browser.id() })).await;
            drop(listening);
        });
    }
}
