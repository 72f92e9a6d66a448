//! Keeps a tab's state in step with its events. All of this runs on the connection's reader, and must not wait.

use std::sync::Arc;
use std::time::Duration;

use browse_cdp::{Channel, Event, Raw};
use serde_json::{Value, json};
use tokio::time::Instant;

use crate::network::intercept;
use crate::network::log::{clip, text};
use crate::scripts::bundle::WORLD;
use crate::tabs::frames::{NAVIGATION_LAG, World};
use crate::tabs::tab::{Chooser, State, send};
use crate::{Dialog, Fault, Notice, Tab};

const LONGEST_DIALOG: usize = 2000;

impl Tab {
    pub(crate) fn on_event(self: &Arc<Self>, channel: &Channel, event: &Event) {
        let method = event.method.as_str();
        // The most frequent events of all, and of no use to us.
        if method == "Network.dataReceived" || method == "Network.requestWillBeSentExtraInfo" {
            return;
        }
        let Ok(params) = event.params.parse::<Value>() else { return };
        match method {
            "Target.attachedToTarget" => self.on_frame_target(channel, &params),
            "Target.detachedFromTarget" => {
                self.state().journal.on_detached(text(&params["sessionId"]));
                let listener = self.state().listeners.remove(text(&params["sessionId"]));
                drop(listener);
            }
            "Inspector.targetCrashed" if channel.id() == self.channel.id() => self.end(Fault::Crashed),
            "Page.javascriptDialogOpening" => self.on_dialog(channel, &params),
            "Page.javascriptDialogClosed" => {
                self.session.shared().dialogs.retain(|dialog| dialog.channel.id() != channel.id());
                if params["result"] == false {
                    // Staying on the page calls off the navigation that asked.
                    self.state().frames.top_mut().navigating = None;
                }
            }
            "Page.fileChooserOpened" => {
                let input = params["backendNodeId"].as_u64().and_then(|id| id.try_into().ok());
                let multiple = params["mode"] == "selectMultiple";
                self.state().chooser = Some(Chooser { channel: channel.clone(), input, multiple });
            }
            "Input.dragIntercepted" => self.state().drag = Some(params["data"].clone()),
            "Fetch.requestPaused" => intercept::on_request(self, channel, &params),
            "Fetch.authRequired" => intercept::on_challenge(self, channel, &params),
            "Runtime.bindingCalled" => {
                if let Ok(message) = serde_json::from_str(text(&params["payload"])) {
                    self.session.timeline().add_message(self.number, message);
                }
            }
            _ => {
                if method == "Page.frameRequestedNavigation" && is_foreign(text(&params["url"])) {
                    self.session.notify(Notice::ExternalProtocol { url: text(&params["url"]).to_owned() });
                }
                let mut state = self.state();
                let loads = state.loads;
                state.journal.on_event(channel, method, &params);
                state.on_frame_event(channel, method, &params);
                if state.loads != loads {
                    self.session.timeline().mark_gone(self.number, |_| true);
                }
            }
        }
        self.session.signal();
    }

    fn on_frame_target(self: &Arc<Self>, parent: &Channel, params: &Value) {
        let channel = self.connection.channel(text(&params["sessionId"]));
        let info = &params["targetInfo"];
        if info["type"] != "iframe" {
            // A service worker that is let go before it has answered stays paused for good.
            let (resumed, parent) = (channel.call("Runtime.runIfWaitingForDebugger", json!({})), parent.clone());
            tokio::spawn(async move {
                let _ = resumed.await;
                send(&parent, "Target.detachFromTarget", json!({ "sessionId": channel.id() }));
            });
            return;
        }
        {
            let mut state = self.state();
            let frame = state.frames.enter(text(&info["targetId"]), info["parentFrameId"].as_str(), &channel);
            frame.channel = channel.clone();
            frame.world = None;
        }
        self.set_up(&channel);
    }

    fn on_dialog(&self, channel: &Channel, params: &Value) {
        let (kind, message) = (text(&params["type"]), clip(text(&params["message"]), LONGEST_DIALOG));
        let leaving = kind == "beforeunload" && self.session.shared().leaving;
        if kind == "alert" || leaving {
            send(channel, "Page.handleJavaScriptDialog", json!({ "accept": true }));
            return self.session.notify(if leaving { Notice::LeftUnsaved } else { Notice::Alert(message) });
        }
        let default = clip(text(&params["defaultPrompt"]), LONGEST_DIALOG);
        self.session.shared().dialogs.push(Dialog {
            kind: kind.to_owned(),
            text: message,
            default,
            channel: channel.clone(),
        });
    }

    /// Learns of the frames that were there before we came.
    pub(crate) fn on_frame_tree(&self, channel: &Channel, reply: &Raw) {
        let Ok(reply) = reply.parse::<Value>() else { return };
        let mut state = self.state();
        let mut trees = vec![&reply["frameTree"]];
        while let Some(tree) = trees.pop() {
            let found = &tree["frame"];
            let frame = state.frames.enter(text(&found["id"]), found["parentId"].as_str(), channel);
            if frame.url.is_empty() {
                frame.url = address(found);
                if frame.url.starts_with("http") {
                    frame.navigating = None;
                }
            }
            trees.extend(tree["childFrames"].as_array().into_iter().flatten());
        }
        drop(state);
        self.session.signal();
    }
}

impl State {
    fn on_frame_event(&mut self, channel: &Channel, method: &str, params: &Value) {
        let id = text(&params["frameId"]);
        match method {
            "Runtime.executionContextCreated" => self.on_world(channel, &params["context"]),
            "Runtime.executionContextDestroyed" => {
                self.end_worlds(channel, |world| params["executionContextUniqueId"] == world.unique);
            }
            "Runtime.executionContextsCleared" => self.end_worlds(channel, |_| true),
            "Page.frameAttached" => drop(self.frames.enter(id, params["parentFrameId"].as_str(), channel)),
            // A swap only moves the frame to another process.
            "Page.frameDetached" if params["reason"] != "swap" => self.frames.remove(id),
            "Page.frameNavigated" => self.on_navigated(channel, &params["frame"]),
            "Page.windowOpen" => self.opening = Some((text(&params["url"]).to_owned(), Instant::now())),
            _ => {}
        }
        let Some(frame) = self.frames.get_mut(id) else { return };
        match method {
            "Page.frameRequestedNavigation" if params["disposition"] == "currentTab" => {
                frame.may_navigate = Some(Instant::now() + NAVIGATION_LAG);
            }
            // A prompt `<meta http-equiv=refresh>` is a redirect.
            "Page.frameScheduledNavigation" if params["reason"] == "metaTagRefresh" => {
                let delay = params["delay"].as_f64().filter(|delay| (0.0..=1.0).contains(delay));
                frame.may_navigate =
                    delay.map(|delay| Instant::now() + Duration::from_secs_f64(delay) + NAVIGATION_LAG);
            }
            "Page.frameStartedNavigating" => {
                frame.may_navigate = None;
                if !text(&params["navigationType"]).to_ascii_lowercase().contains("samedocument") {
                    frame.navigating = Some(text(&params["url"]).to_owned());
                }
            }
            "Page.frameStartedLoading" => frame.loading_since = Some(Instant::now()),
            "Page.frameStoppedLoading" => (frame.loading_since, frame.navigating) = (None, None),
            "Page.navigatedWithinDocument" => {
                frame.url = text(&params["url"]).to_owned();
                frame.may_navigate = None;
            }
            _ => {}
        }
    }

    fn on_world(&mut self, channel: &Channel, context: &Value) {
        let (Some(id), true) = (context["id"].as_i64(), context["name"] == WORLD) else { return };
        let frame = self.frames.enter(text(&context["auxData"]["frameId"]), None, channel);
        frame.channel = channel.clone();
        frame.world = Some(World { id, unique: text(&context["uniqueId"]).to_owned() });
        frame.document = None;
    }

    fn end_worlds(&mut self, channel: &Channel, ended: impl Fn(&World) -> bool) {
        let going = self.frames.iter().filter(|frame| frame.channel.id() == channel.id());
        let going = going.filter(|frame| frame.world.as_ref().is_some_and(&ended)).filter_map(|frame| frame.document);
        self.retired.extend(going);
        self.frames.end_worlds(channel, ended);
    }

    fn on_navigated(&mut self, channel: &Channel, found: &Value) {
        let id = text(&found["id"]);
        self.frames.remove_below(id);
        let frame = self.frames.enter(id, found["parentId"].as_str(), channel);
        frame.url = address(found);
        frame.loading_since = Some(Instant::now());
        (frame.navigating, frame.may_navigate, frame.unresponsive) = (None, None, false);
        if id != self.frames.top().id {
            return;
        }
        let request = self.journal.on_new_document(text(&found["loaderId"]));
        self.status = request.as_ref().and_then(|request| request.status);
        self.is_pdf = found["mimeType"] == "application/pdf";
        let failed = found["unreachableUrl"].is_string() && self.status.is_none_or(|status| status < 400);
        self.failure =
            failed.then(|| request.and_then(|request| request.failure).unwrap_or_else(|| "net::ERR_FAILED".into()));
        self.loads += 1;
        self.title.clear();
        self.last_snapshot = None;
    }
}

fn is_foreign(url: &str) -> bool {
    !["http:", "https:", "about:", "data:", "blob:", "javascript:"].iter().any(|scheme| url.starts_with(scheme))
}

/// For Chrome's error page, the address that failed.
fn address(frame: &Value) -> String {
    match frame["unreachableUrl"].as_str() {
        Some(url) => url.to_owned(),
        None => format!("{}{}", text(&frame["url"]), text(&frame["urlFragment"])),
    }
}
