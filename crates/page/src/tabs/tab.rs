//! One tab: its state, how its channels are set up, and calls to it that never hang.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use browse_cdp::{Call, CdpError, Channel, Connection, Listening, Raw};
use browse_view::{BackendId, DocumentId};
use parking_lot::{Mutex, MutexGuard};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::time::Instant;

use crate::network::intercept;
use crate::network::log::Journal;
use crate::scripts::bundle::WORLD;
use crate::tabs::frames::Frames;
use crate::{Deadline, Fault, PageSnapshot, SessionState};

/// What Chrome may keep of response bodies for `network --body`.
const BODY_BUFFER: usize = 64 << 20;
/// A call that is in flight when a command is interrupted gets this long to finish.
const INTERRUPT_GRACE: Duration = Duration::from_millis(500);

pub struct Tab {
    /// What `browse tabs` calls it. A session never uses a number twice.
    pub number: u32,
    pub target: String,
    pub opener: Option<u32>,
    pub(crate) session: Arc<SessionState>,
    pub(crate) connection: Connection,
    pub(crate) channel: Channel,
    state: Mutex<State>,
}

pub(crate) struct State {
    pub frames: Frames,
    pub journal: Journal,
    pub title: String,
    /// Counts the top frame's documents.
    pub loads: u64,
    pub status: Option<u16>,
    pub is_pdf: bool,
    /// Why the top frame shows Chrome's error page.
    pub failure: Option<String>,
    /// Documents that have been read, and have since gone.
    pub retired: Vec<DocumentId>,
    /// The page has called `window.open` for this address, and the tab has not come yet.
    pub opening: Option<(String, Instant)>,
    pub chooser: Option<Chooser>,
    /// What an HTML5 drag carries, once Chrome has handed it to us.
    pub drag: Option<Value>,
    /// Requests whose challenge we have answered, and whether it was a proxy's.
    pub challenges: VecDeque<(String, bool)>,
    pub last_snapshot: Option<Arc<PageSnapshot>>,
    /// An action has begun and not ended.
    pub acting: bool,
    /// The page holds objects for us.
    pub holding: bool,
    pub ended: Option<Fault>,
    pub listeners: HashMap<String, (Channel, Listening)>,
}

pub(crate) struct Chooser {
    pub channel: Channel,
    pub input: Option<BackendId>,
    pub multiple: bool,
}

/// Where a tab stands, as far as the browser has told us. Asking needs no answer from the page.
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
    /// Takes charge of a target that `channel` is attached to. All set-up is queued before this returns, so it is in
    /// place before a paused target runs and before any later call.
    pub(crate) fn attach(
        session: &Arc<SessionState>,
        connection: &Connection,
        channel: Channel,
        target: &str,
        number: u32,
        opener: Option<u32>,
    ) -> Arc<Self> {
        let state = State {
            frames: Frames::new(target, &channel),
            journal: Journal::default(),
            title: String::new(),
            loads: 0,
            status: None,
            is_pdf: false,
            failure: None,
            retired: Vec::new(),
            opening: None,
            chooser: None,
            drag: None,
            challenges: VecDeque::new(),
            last_snapshot: None,
            acting: false,
            holding: false,
            ended: None,
            listeners: HashMap::new(),
        };
        let tab = Arc::new(Self {
            number,
            target: target.to_owned(),
            opener,
            session: session.clone(),
            connection: connection.clone(),
            channel: channel.clone(),
            state: Mutex::new(state),
        });
        tab.set_up(&channel);
        tab
    }

    /// Readies the tab's own channel, or a cross-site frame's.
    pub(crate) fn set_up(self: &Arc<Self>, channel: &Channel) {
        let (weak, own) = (Arc::downgrade(self), channel.clone());
        let listening = channel.listen(move |event| {
            if let Some(tab) = weak.upgrade() {
                tab.on_event(&own, event);
            }
        });
        self.state().listeners.insert(channel.id().to_owned(), (channel.clone(), listening));

        let scripts = &self.session.scripts;
        let add_script = "Page.addScriptToEvaluateOnNewDocument";
        let buffers = json!({ "maxTotalBufferSize": BODY_BUFFER, "maxResourceBufferSize": BODY_BUFFER / 4, "maxPostDataSize": 1 });
        send(channel, "Page.enable", json!({}));
        let frame_tree = channel.call("Page.getFrameTree", json!({}));
        send(channel, "Runtime.enable", json!({}));
        send(channel, "Performance.enable", json!({}));
        send(channel, "Network.enable", buffers);
        send(channel, "Runtime.addBinding", json!({ "name": scripts.channel, "executionContextName": WORLD }));
        // Our world first, so that it hears all that the page's world has to tell.
        send(channel, add_script, json!({ "source": scripts.agent, "worldName": WORLD, "runImmediately": true }));
        send(channel, add_script, json!({ "source": scripts.main, "runImmediately": true }));
        // Without this, a tab that is not the foremost gets no animation frames.
        send(channel, "Emulation.setFocusEmulationEnabled", json!({ "enabled": true }));
        // No filter: Chrome pauses a worker even when it is filtered out, and then nobody could resume it.
        send(
            channel,
            "Target.setAutoAttach",
            json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true }),
        );
        self.configure(channel);
        send(channel, "Runtime.runIfWaitingForDebugger", json!({}));

        let (weak, channel) = (Arc::downgrade(self), channel.clone());
        tokio::spawn(async move {
            if let (Ok(reply), Some(tab)) = (frame_tree.await, weak.upgrade()) {
                tab.on_frame_tree(&channel, &reply);
            }
        });
    }

    fn configure(&self, channel: &Channel) {
        let settings = self.session.settings().clone();
        intercept::enable(channel, &settings);
        if settings.insecure {
            send(channel, "Security.setIgnoreCertificateErrors", json!({ "ignore": true }));
        }
        if let (Some(size), true) = (settings.viewport, channel.id() == self.channel.id()) {
            let metrics =
                json!({ "width": size.width, "height": size.height, "deviceScaleFactor": 1, "mobile": false });
            send(channel, "Emulation.setDeviceMetricsOverride", metrics);
        }
    }

    /// Applies the session's settings after they have changed.
    pub(crate) fn reconfigure(&self) {
        self.channels().iter().for_each(|channel| self.configure(channel));
    }

    pub(crate) fn channels(&self) -> Vec<Channel> {
        self.state().listeners.values().map(|(channel, _)| channel.clone()).collect()
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    pub fn location(&self) -> Location {
        let state = self.state();
        let url = state.frames.top().url.clone();
        Location { url, title: state.title.clone(), load: state.loads, failure: state.failure.clone() }
    }

    pub fn last_snapshot(&self) -> Option<Arc<PageSnapshot>> {
        self.state().last_snapshot.clone()
    }

    pub fn pending_navigation(&self) -> Option<String> {
        self.state().frames.top().navigating.clone()
    }

    /// It is on its way to a page, or has come to one that we have not read.
    pub fn has_unread_navigation(&self) -> bool {
        let state = self.state();
        let top = state.frames.top();
        top.navigating.is_some()
            || top.may_navigate.is_some_and(|until| Instant::now() < until)
            || state.last_snapshot.is_none()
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
        std::mem::take(&mut self.state().retired)
    }

    pub fn shows_pdf(&self) -> bool {
        self.state().is_pdf
    }

    pub fn has_crashed(&self) -> bool {
        matches!(self.state().ended, Some(Fault::Crashed))
    }

    pub(crate) fn end(&self, cause: Fault) {
        let mut state = self.state();
        state.ended = Some(cause);
        state.last_snapshot = None;
        let documents: Vec<_> = state.frames.iter().filter_map(|frame| frame.document).collect();
        state.retired.extend(documents);
        let channels: Vec<String> = state.listeners.keys().cloned().collect();
        drop(state);
        self.session.shared().dialogs.retain(|dialog| !channels.iter().any(|id| id == dialog.channel.id()));
        self.session.signal();
    }

    /// Why no answer can come from the page now.
    pub(crate) fn obstruction(&self) -> Option<Fault> {
        let ended = self.state().ended.clone();
        let disconnected = || self.connection.is_closed().then_some(Fault::Disconnected);
        ended.or_else(disconnected).or_else(|| self.session.dialog().map(Fault::Dialog))
    }

    /// Awaits a call that the page must answer. It will not while a dialog is open.
    pub(crate) async fn reply(&self, call: Call, deadline: Deadline) -> Result<Raw, Fault> {
        let stopped = async {
            let look = || self.obstruction().or_else(|| self.session.is_interrupted().then_some(Fault::Interrupted));
            match self.session.until(deadline, look).await {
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
                // The event that tells a crash from a close may be just behind the failure that it caused.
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
            Some(url) => format!("{} to answer", crate::network::log::short_url(url)),
            None => "the page, which does not respond".into(),
        }
    }

    pub(crate) async fn call(&self, method: &str, params: Value, deadline: Deadline) -> Result<Raw, Fault> {
        self.reply(self.channel.call(method, params), deadline).await
    }

    pub(crate) async fn ask<T: DeserializeOwned>(&self, call: Call, deadline: Deadline) -> Result<T, Fault> {
        Ok(self.reply(call, deadline).await?.parse()?)
    }
}

/// Queues a call whose reply tells us nothing that a later call would not.
pub(crate) fn send(channel: &Channel, method: &str, params: Value) {
    drop(channel.call(method, params));
}
