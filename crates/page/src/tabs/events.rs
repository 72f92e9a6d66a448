//! Applies CDP events to a tab's state. This runs on the connection's reader task, and must not block.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use browse_cdp::Channel;
use browse_cdp::events::{
    AttachedToTarget, DetachReason, DialogOpening, Disposition, EventKind, ExecutionContext, NavigationReason,
    NavigationType,
};
use browse_cdp::types::{FrameInfo, FrameTree, TargetKind};
use browse_view::clip;
use serde::Deserialize;
use serde_json::json;
use tokio::time::Instant;

use crate::calls::send;
use crate::network::{downloads, inspect, intercept, workers};
use crate::scripts::bundle::WORLD_NAME;
use crate::tabs::frames::{Context, Frame, NAVIGATION_LAG};
use crate::tabs::setup;
use crate::tabs::state::{PendingPopup, TabState, TopDocument};
use crate::{Dialog, Fault, Notice, Tab};

const MAX_DIALOG_CHARS: usize = 2000;
/// A refresh that comes sooner is followed as a redirect, and one that comes later is no news yet.
const TOLD_REFRESH_SECONDS: Range<f64> = 1.001..61.0;

/// What `js/isolated/watch/printing.js` sends.
#[derive(Deserialize)]
struct PrintRequest {
    prints_frame: bool,
}

impl Tab {
    /// Listens to the tab's own channel or an out-of-process frame's, and sets it up.
    pub(super) fn connect(self: &Arc<Self>, channel: &Channel) {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Reply {
            frame_tree: FrameTree,
        }
        let (weak, own) = (Arc::downgrade(self), channel.clone());
        let listening = channel.listen(move |event| {
            if let Some(tab) = weak.upgrade() {
                tab.on_event(&own, event.decode());
            }
        });
        self.state().listeners.insert(channel.id().to_owned(), (channel.clone(), listening));

        let frame_tree = setup::initialize(self, channel);
        let (weak, channel) = (Arc::downgrade(self), channel.clone());
        tokio::spawn(async move {
            let reply = frame_tree.await.and_then(|reply| reply.parse::<Reply>());
            if let (Ok(reply), Some(tab)) = (reply, weak.upgrade()) {
                tab.state().add_existing_frames(&channel, &reply.frame_tree);
                tab.session.signal();
            }
        });
    }

    fn on_event(self: &Arc<Self>, channel: &Channel, event: EventKind) {
        if let EventKind::ContextCreated(created) = &event
            && self.session.settings().allowed_hosts.is_some()
        {
            self.session.known_frames.insert(self.number, &created.context.aux_data.frame_id);
        }
        match event {
            EventKind::Ignored => return,
            EventKind::PageDownloadWillBegin(download) if self.session.downloads.come_from_pages() => {
                downloads::on_begin(&self.session, download)
            }
            EventKind::PageDownloadProgress(progress) if self.session.downloads.come_from_pages() => {
                downloads::on_progress(&self.session, &channel.connection().root(), progress)
            }
            EventKind::AttachedToTarget(child) => self.on_child_target(channel, &child),
            EventKind::DetachedFromTarget(child) => {
                self.state().log.on_detached(&child.session_id);
                let listener = self.state().listeners.remove(&child.session_id);
                let worker = self.state().workers.remove(&child.session_id);
                let scripts = self.state().init_scripts.remove(&child.session_id);
                drop((listener, worker, scripts));
            }
            EventKind::TargetCrashed if channel.id() == self.channel.id() => self.end(Fault::Crashed),
            EventKind::DialogOpening(dialog) => self.on_dialog(channel, dialog),
            EventKind::DialogClosed(closed) => {
                self.session.dialogs().open.retain(|dialog| dialog.channel.id() != channel.id());
                if closed.result == Some(false) {
                    // Dismissing `beforeunload` cancels the navigation that raised it.
                    self.state().frames.top_mut().navigating = None;
                }
            }
            EventKind::FileChooserOpened(chooser) => self.state().input.on_file_chooser(&chooser),
            EventKind::DragIntercepted(drag) => self.state().input.on_drag_intercepted(drag),
            EventKind::ToolsAdded(added) => self.state().tools.add(added.tools),
            EventKind::ToolsRemoved(removed) => self.state().tools.remove(&removed.tools),
            EventKind::ToolResponded(response) => self.state().tools.on_response(*response),
            EventKind::RequestPaused(paused) => intercept::on_request(self, channel, &paused),
            EventKind::AuthRequired(challenge) => intercept::on_challenge(self, channel, &challenge),
            EventKind::BindingCalled(call) => {
                if let Ok(message) = serde_json::from_str(&call.payload) {
                    self.session.timeline().add_message(self.number, message);
                } else if let Ok(copy) = serde_json::from_str(&call.payload) {
                    self.session.on_copy(copy);
                } else if let Ok(PrintRequest { prints_frame }) = serde_json::from_str(&call.payload) {
                    self.session.notify(Notice::Print { in_frame: prints_frame });
                }
            }
            EventKind::FrameNavigated(navigated) => {
                let mut state = self.state();
                if state.on_navigated(channel, &navigated.frame) {
                    self.session.timeline().mark_gone(self.number, |_| true);
                }
            }
            EventKind::NavigationRequested(_)
            | EventKind::RequestWillBeSent(_)
            | EventKind::ConsoleCalled(_)
            | EventKind::ExceptionThrown(_)
            | EventKind::LogEntryAdded(_)
                if self.state().frames.is_pdf_viewer(channel) => {}
            event => {
                if let EventKind::NavigationRequested(request) = &event
                    && is_external_protocol(&request.url)
                {
                    self.session.notify(Notice::ExternalProtocol { url: request.url.clone() });
                }
                if let EventKind::NavigationScheduled(refresh) = &event
                    && let Some(delay) = refresh.delay.filter(|delay| TOLD_REFRESH_SECONDS.contains(delay))
                    && refresh.frame_id == self.target
                {
                    self.session.notify(Notice::Refresh { seconds: delay.round() as u32, url: refresh.url.clone() });
                }
                if let EventKind::RequestWillBeSent(sent) = &event
                    && sent.kind == "Document"
                    && self.session.settings().emulation.geo.is_some()
                {
                    self.allow_geolocation(&sent.request.url);
                }
                let is_message = matches!(event, EventKind::ConsoleCalled(_) | EventKind::ExceptionThrown(_));
                let mut state = self.state();
                state.log.on_event(channel, &event);
                state.on_frame_event(channel, event);
                drop(state);
                if is_message {
                    inspect::open_latest_message(self);
                }
            }
        }
        self.session.signal();
    }

    fn on_child_target(self: &Arc<Self>, parent: &Channel, child: &AttachedToTarget) {
        let (channel, info) = (parent.connection().channel(&child.session_id), &child.target_info);
        if let Some(script) = self.session.scripts.worker.clone().filter(|_| info.kind == TargetKind::Worker) {
            let listening = workers::confine(&channel, script);
            self.state().workers.insert(child.session_id.clone(), listening);
            return;
        }
        if info.kind != TargetKind::Iframe {
            // A service worker stays paused for good if we detach before it has acknowledged the resume.
            let (resumed, parent) = (channel.call("Runtime.runIfWaitingForDebugger", json!({})), parent.clone());
            tokio::spawn(async move {
                let _ = resumed.await;
                send(&parent, "Target.detachFromTarget", json!({ "sessionId": channel.id() }));
            });
            return;
        }
        {
            let mut state = self.state();
            let frame = state.frames.get_or_insert(&info.target_id, info.parent_frame_id.as_deref(), &channel);
            frame.channel = channel.clone();
            frame.context = None;
        }
        self.connect(&channel);
    }

    fn on_dialog(&self, channel: &Channel, dialog: DialogOpening) {
        let (kind, text) = (dialog.kind, clip(&dialog.message, MAX_DIALOG_CHARS));
        let leaving = kind == "beforeunload" && self.session.dialogs().accept_beforeunload;
        if kind == "alert" || leaving {
            send(channel, "Page.handleJavaScriptDialog", json!({ "accept": true }));
            return self.session.notify(if leaving { Notice::LeftUnsaved } else { Notice::Alert(text) });
        }
        let default = clip(&dialog.default_prompt, MAX_DIALOG_CHARS);
        self.session.dialogs().open.push(Dialog { kind, text, default, channel: channel.clone() });
    }
}

impl TabState {
    /// Adds the frames that existed before we attached.
    fn add_existing_frames(&mut self, channel: &Channel, root: &FrameTree) {
        let mut trees = vec![root];
        while let Some(FrameTree { frame: info, child_frames }) = trees.pop() {
            let frame = self.frames.get_or_insert(&info.id, info.parent_id.as_deref(), channel);
            // A parent knows only the blank page that a frame in another process started as. If that frame's document
            // arrived before we attached, no event says so, and only its own tree has the address.
            let is_placeholder = frame.url == "about:blank" && info.parent_id.is_some() && !info.url.is_empty();
            if frame.url.is_empty() || is_placeholder {
                frame.set_document(info);
                if frame.url.starts_with("http") {
                    frame.navigating = None;
                }
            }
            trees.extend(child_frames);
        }
    }

    fn on_frame_event(&mut self, channel: &Channel, event: EventKind) {
        match event {
            EventKind::ContextCreated(created) => self.on_context(channel, created.context),
            EventKind::ContextDestroyed(destroyed) => {
                let ended = |context: &Context| context.unique == destroyed.execution_context_unique_id;
                self.unloaded.extend(self.frames.clear_contexts(channel, ended));
            }
            EventKind::ContextsCleared => self.unloaded.extend(self.frames.clear_contexts(channel, |_| true)),
            EventKind::FrameAttached(child) => {
                self.frames.get_or_insert(&child.frame_id, child.parent_frame_id.as_deref(), channel);
            }
            EventKind::FrameDetached(child) if child.reason != DetachReason::Swap => {
                self.frames.remove(&child.frame_id);
                self.tools.keep_frames(|id| self.frames.get(id).is_some());
            }
            EventKind::WindowOpen(popup) => {
                self.pending_popup = Some(PendingPopup { url: popup.url, since: Instant::now() })
            }
            EventKind::NavigationRequested(request) if request.disposition == Disposition::CurrentTab => {
                self.update(&request.frame_id, |frame| {
                    frame.expects_navigation_until = Some(Instant::now() + NAVIGATION_LAG)
                });
            }
            // A link that is clicked with a modifier opens a tab without `window.open`.
            EventKind::NavigationRequested(request) if request.url.starts_with("http") => {
                self.pending_popup = Some(PendingPopup { url: request.url, since: Instant::now() })
            }
            // A `<meta http-equiv=refresh>` with a delay of up to a second is treated as a redirect.
            EventKind::NavigationScheduled(refresh) if refresh.reason == NavigationReason::MetaTagRefresh => {
                let delay = refresh.delay.filter(|delay| (0.0..=1.0).contains(delay));
                let until = delay.map(|delay| Instant::now() + Duration::from_secs_f64(delay) + NAVIGATION_LAG);
                self.update(&refresh.frame_id, |frame| frame.expects_navigation_until = until);
            }
            EventKind::NavigationStarted(started) => self.update(&started.frame_id, |frame| {
                frame.expects_navigation_until = None;
                if !matches!(
                    started.navigation_type,
                    NavigationType::SameDocument | NavigationType::HistorySameDocument
                ) {
                    frame.navigating = Some(started.url);
                }
            }),
            EventKind::FrameStartedLoading(started) => {
                self.update(&started.frame_id, |frame| frame.loading_since = Some(Instant::now()));
            }
            EventKind::FrameStoppedLoading(stopped) => {
                self.update(&stopped.frame_id, |frame| (frame.loading_since, frame.navigating) = (None, None));
            }
            EventKind::NavigatedWithinDocument(navigated) => {
                if navigated.frame_id == self.frames.top().id {
                    self.log.on_new_address(&navigated.url);
                }
                self.update(&navigated.frame_id, |frame| {
                    frame.url = navigated.url;
                    frame.expects_navigation_until = None;
                });
            }
            _ => {}
        }
    }

    fn update(&mut self, frame_id: &str, change: impl FnOnce(&mut Frame)) {
        if let Some(frame) = self.frames.get_mut(frame_id) {
            change(frame);
        }
    }

    fn on_context(&mut self, channel: &Channel, context: ExecutionContext) {
        let (Some(id), true) = (context.id, context.name == *WORLD_NAME) else { return };
        let frame = self.frames.get_or_insert(&context.aux_data.frame_id, None, channel);
        frame.channel = channel.clone();
        frame.context = Some(Context { id, unique: context.unique_id });
        frame.document = None;
    }

    /// Returns whether it was the top frame that committed a new document.
    fn on_navigated(&mut self, channel: &Channel, info: &FrameInfo) -> bool {
        self.frames.remove_below(&info.id);
        self.tools.keep_frames(|id| id != info.id && self.frames.get(id).is_some());
        let frame = self.frames.get_or_insert(&info.id, info.parent_id.as_deref(), channel);
        frame.set_document(info);
        frame.loading_since = Some(Instant::now());
        (frame.navigating, frame.expects_navigation_until, frame.unresponsive) = (None, None, false);
        if info.id != self.frames.top().id {
            return false;
        }
        let request = self.log.on_new_document(&info.loader_id, &info.full_url());
        let status = request.as_ref().and_then(|request| request.status);
        let failed = info.unreachable_url.is_some() && status.is_none_or(|status| status < 400);
        self.document = TopDocument {
            title: String::new(),
            loads: self.document.loads + 1,
            status,
            failure: failed
                .then(|| request.and_then(|request| request.failure).unwrap_or_else(|| "net::ERR_FAILED".into())),
        };
        self.snapshots.clear();
        true
    }
}

fn is_external_protocol(url: &str) -> bool {
    // A window that is opened blank has no address.
    !url.is_empty()
        && !["http:", "https:", "about:", "data:", "blob:", "javascript:"].iter().any(|scheme| url.starts_with(scheme))
}
