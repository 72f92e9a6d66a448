//! One tab: what is known about it, and calls to it that end on a dialog, a crash or the deadline.

use std::sync::Arc;
use std::time::Duration;

use browse_cdp::{Call, CdpError, Channel, Raw};
use browse_view::DocumentId;
use parking_lot::{Mutex, MutexGuard};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::calls::send;
use crate::tabs::state::TabState;
use crate::{Deadline, Fault, PageSnapshot, SessionState, short_url};

/// A call that is in flight when a command is interrupted gets this long to finish.
const INTERRUPT_GRACE: Duration = Duration::from_millis(500);

pub struct Tab {
    /// What `browse tabs` calls it. A session never uses a number twice.
    pub number: u32,
    pub target: String,
    pub opener: Option<u32>,
    pub(crate) session: Arc<SessionState>,
    pub(crate) channel: Channel,
    state: Mutex<TabState>,
}

/// A tab's URL and title as known from events, so it is available even when the page does not respond.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Location {
    pub url: String,
    pub title: String,
    /// Differs after every load, also of the same address.
    pub load: u64,
    /// Why the address could not be loaded.
    pub failure: Option<String>,
}

impl Tab {
    pub(super) fn new(
        session: &Arc<SessionState>,
        channel: Channel,
        target: &str,
        number: u32,
        opener: Option<u32>,
    ) -> Self {
        Self {
            number,
            target: target.to_owned(),
            opener,
            session: session.clone(),
            state: Mutex::new(TabState::new(target, &channel)),
            channel,
        }
    }

    pub(crate) fn channels(&self) -> Vec<Channel> {
        self.state().listeners.values().map(|(channel, _)| channel.clone()).collect()
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, TabState> {
        self.state.lock()
    }

    pub fn location(&self) -> Location {
        let state = self.state();
        let url = state.frames.top().url.clone();
        let document = &state.document;
        Location { url, title: document.title.clone(), load: document.loads, failure: document.failure.clone() }
    }

    pub fn last_snapshot(&self) -> Option<Arc<PageSnapshot>> {
        self.state().snapshots.last()
    }

    pub fn pending_navigation(&self) -> Option<String> {
        self.state().frames.top().navigating.clone()
    }

    /// Whether a navigation is pending or expected, or the current document has not been read yet.
    pub fn has_unread_navigation(&self) -> bool {
        let state = self.state();
        let top = state.frames.top();
        top.navigating.is_some() || top.expects_navigation() || state.snapshots.last().is_none()
    }

    pub fn has_unresponsive_frame(&self) -> bool {
        self.state().frames.iter().any(|frame| frame.unresponsive)
    }

    /// The web origins of its frames.
    pub fn origins(&self) -> Vec<String> {
        let state = self.state();
        let urls = state
            .frames
            .iter()
            .filter(|frame| frame.url.starts_with("http"))
            .filter_map(|frame| url::Url::parse(&frame.url).ok());
        urls.map(|url| url.origin().ascii_serialization()).collect()
    }

    pub fn take_unloaded_documents(&self) -> Vec<DocumentId> {
        std::mem::take(&mut self.state().unloaded)
    }

    /// Grants a permission to an origin, in every session that shares this one's cookies, or withdraws it.
    pub(crate) fn set_permission(&self, origin: &str, name: &str, granted: bool) -> Call {
        let setting = if granted { "granted" } else { "prompt" };
        let mut params = json!({ "permission": { "name": name }, "setting": setting, "origin": origin });
        if let Some(context) = &self.session.context {
            params["browserContextId"] = json!(context);
        }
        self.channel.connection().root().call("Browser.setPermission", params)
    }

    pub fn bring_to_front(&self) {
        send(&self.channel, "Page.bringToFront", json!({}));
    }

    pub fn has_crashed(&self) -> bool {
        matches!(self.state().ended, Some(Fault::Crashed))
    }

    pub(super) fn end(&self, cause: Fault) {
        let mut state = self.state();
        state.ended = Some(cause);
        state.snapshots.clear();
        let documents: Vec<_> = state.frames.iter().filter_map(|frame| frame.document).collect();
        state.unloaded.extend(documents);
        let channels: Vec<String> = state.listeners.keys().cloned().collect();
        drop(state);
        self.session.dialogs().open.retain(|dialog| !channels.iter().any(|id| id == dialog.channel.id()));
        self.session.signal();
    }

    /// Why the page cannot answer calls now, if anything prevents it.
    pub(crate) fn blocker(&self) -> Option<Fault> {
        let ended = self.state().ended.clone();
        let disconnected = || self.channel.connection().is_closed().then_some(Fault::Disconnected);
        ended.or_else(disconnected).or_else(|| self.session.dialog().map(Fault::Dialog))
    }

    /// Awaits a call that the page must answer. It will not while a dialog is open.
    pub(crate) async fn reply(&self, call: Call, deadline: Deadline) -> Result<Raw, Fault> {
        let stopped = async {
            let check = || self.blocker().or_else(|| self.session.is_interrupted().then_some(Fault::Interrupted));
            match self.session.until(deadline, check).await {
                Some(Fault::Interrupted) => {
                    tokio::time::sleep(INTERRUPT_GRACE).await;
                    Fault::Interrupted
                }
                Some(fault) => fault,
                None => Fault::Timeout(self.awaited()),
            }
        };
        tokio::select! {
            biased;
            reply = call => match reply {
                // The event that distinguishes a crash from a close may arrive just after the call has failed.
                Err(CdpError::Detached) => {
                    let ended = self.session.until(deadline.within(Duration::from_millis(50)), || self.state().ended.clone());
                    Err(ended.await.unwrap_or(Fault::Gone))
                }
                reply => Ok(reply?),
            },
            fault = stopped => Err(fault),
        }
    }

    fn awaited(&self) -> String {
        match &self.state().frames.top().navigating {
            Some(url) => format!("{} to answer", short_url(url)),
            None => "the page, which does not respond".into(),
        }
    }

    pub(crate) async fn call(&self, method: &str, params: Value, deadline: Deadline) -> Result<Raw, Fault> {
        self.reply(self.channel.call(method, params), deadline).await
    }

    /// [`Tab::reply`], parsed.
    pub(crate) async fn parsed_reply<T: DeserializeOwned>(&self, call: Call, deadline: Deadline) -> Result<T, Fault> {
        Ok(self.reply(call, deadline).await?.parse()?)
    }
}
