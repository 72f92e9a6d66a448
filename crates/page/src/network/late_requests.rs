//! Confines the requests that outlive their tab or frame: beacons, `keepalive` and `fetchLater`, and their redirects.
//! A tab's own interception has ended by then, so they are caught in the browser, which shows us everybody's requests.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use browse_cdp::events::EventKind;
use browse_cdp::types::Attached;
use browse_cdp::{Channel, Listening};
use browse_protocol::url::host_allowed;
use parking_lot::Mutex;
use serde_json::json;

use crate::tabs::tab::send;
use crate::{Deadline, Fault, SessionState};

/// Chrome gives up a request 30 s after its page has gone.
const LINGER: Duration = Duration::from_secs(35);
const MOST_FRAMES: usize = 20_000;

/// The frames that have had a document in the session, with the numbers of their tabs, the latest last.
#[derive(Default)]
pub(crate) struct KnownFrames(Mutex<VecDeque<(u32, String)>>);

impl KnownFrames {
    pub fn insert(&self, tab: u32, frame: &str) {
        let mut frames = self.0.lock();
        if frames.back().is_some_and(|(_, last)| last == frame) {
            return;
        }
        if frames.len() == MOST_FRAMES {
            frames.pop_front();
        }
        frames.push_back((tab, frame.to_owned()));
    }

    /// For a tab that goes back to its owner.
    pub fn forget(&self, tab: u32) {
        self.0.lock().retain(|(number, _)| *number != tab);
    }

    fn contains(&self, frame: &str) -> bool {
        self.0.lock().iter().rev().any(|(_, known)| known == frame)
    }
}

/// It stays in place for a while after it is dropped.
pub(crate) struct LateRequestGuard {
    browser: Channel,
    listening: Option<Listening>,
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
