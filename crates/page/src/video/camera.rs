//! The frames that a session's current tab draws. Chrome sends one when the screen changes, and no other until that is
//! acknowledged, so whoever asks for them sets the pace.

use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use browse_cdp::events::{EventKind, ScreencastFrame};
use browse_cdp::types::Attached;
use browse_cdp::{Channel, ListenerGuard};
use browse_protocol::limits;
use serde_json::json;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio::time::Instant;

use crate::calls::send;
use crate::{Deadline, Tab, Tabs};

const LONGEST_SIDE: u32 = 1920;
const JPEG_QUALITY: u8 = 75;
/// An older Chrome sends up to this many before it waits.
const FRAMES_IN_FLIGHT: usize = 4;
const RETRY: Duration = Duration::from_millis(250);

#[derive(Clone)]
pub struct Frame {
    /// In base64.
    pub jpeg: Arc<str>,
    /// The number of its tab.
    pub tab: u32,
    /// When it was drawn.
    pub at: Instant,
    /// What it shows, in the CSS pixels that input is given in.
    pub size: (f64, f64),
}

pub struct Camera {
    tabs: Arc<Tabs>,
    /// The tab that is being filmed, by number.
    tab: Option<u32>,
    starting: Option<JoinHandle<Option<Screencast>>>,
    screencast: Option<Screencast>,
}

/// It has a CDP session of its own, so that two cameras can film one tab.
struct Screencast {
    channel: Channel,
    frames: mpsc::Receiver<(Frame, i64)>,
    unacknowledged: Option<i64>,
    _listening: ListenerGuard,
}

impl Drop for Screencast {
    fn drop(&mut self) {
        send(&self.channel.connection().root(), "Target.detachFromTarget", json!({ "sessionId": self.channel.id() }));
    }
}

impl Camera {
    pub fn new(tabs: Arc<Tabs>) -> Self {
        Self { tabs, tab: None, starting: None, screencast: None }
    }

    /// Waits for as long as nothing is drawn. The first frame of each tab comes at once. It may be cancelled.
    pub async fn next(&mut self) -> Frame {
        loop {
            let current = self.tabs.current();
            let number = current.as_ref().map(|tab| tab.number);
            if number != self.tab {
                (self.tab, self.screencast) = (number, None);
                self.starting = current.map(|tab| tokio::spawn(Screencast::start(tab)));
            }
            let tabs = self.tabs.clone();
            let frame = async {
                if let Some(starting) = &mut self.starting {
                    self.screencast = starting.await.ok().flatten();
                    self.starting = None;
                }
                self.screencast.as_mut()?.next().await
            };
            tokio::select! {
                biased;
                () = tabs.state.wait_for(|| tabs.current().map(|tab| tab.number) != number) => {}
                frame = frame => match frame {
                    Some(frame) => return frame,
                    None => {
                        self.tab = None;
                        tokio::time::sleep(RETRY).await;
                    }
                },
            }
        }
    }
}

impl Screencast {
    async fn start(tab: Arc<Tab>) -> Option<Self> {
        let deadline = Deadline::after(limits::DEFAULT_TIMEOUT);
        let connection = tab.channel.connection();
        let attach =
            connection.root().call("Target.attachToTarget", json!({ "targetId": tab.target, "flatten": true }));
        let attached: Attached = tab.session.browser_call(attach, deadline).await.ok()?.parse().ok()?;
        let channel = connection.channel(&attached.session_id);
        let (sender, frames) = mpsc::channel(FRAMES_IN_FLIGHT);
        let (number, shares_our_clock) = (tab.number, tab.session.browser.launched);
        let listening = channel.listen(move |event| {
            if let EventKind::ScreencastFrame(frame) = event.decode() {
                let id = frame.session_id;
                let _ = sender.try_send((Frame::new(frame, number, shares_our_clock), id));
            }
        });
        let screencast = Self { channel, frames, unacknowledged: None, _listening: listening };
        let params = json!({
            "format": "jpeg", "quality": JPEG_QUALITY, "maxWidth": LONGEST_SIDE, "maxHeight": LONGEST_SIDE,
            "maxFramesInFlight": 1, "sendLastFrame": true,
        });
        tab.session.browser_call(screencast.channel.call("Page.startScreencast", params), deadline).await.ok()?;
        Some(screencast)
    }

    async fn next(&mut self) -> Option<Frame> {
        if let Some(id) = self.unacknowledged.take() {
            send(&self.channel, "Page.screencastFrameAck", json!({ "sessionId": id }));
        }
        let (frame, id) = self.frames.recv().await?;
        self.unacknowledged = Some(id);
        Some(frame)
    }
}

impl Frame {
    fn new(ScreencastFrame { data, metadata, .. }: ScreencastFrame, tab: u32, shares_our_clock: bool) -> Self {
        let drawn = Duration::try_from_secs_f64(metadata.timestamp).ok().filter(|_| shares_our_clock);
        let age = drawn.and_then(|drawn| SystemTime::now().duration_since(UNIX_EPOCH).ok()?.checked_sub(drawn));
        let now = Instant::now();
        let scale = if metadata.page_scale_factor > 0.0 { metadata.page_scale_factor } else { 1.0 };
        Self {
            jpeg: data.into(),
            tab,
            at: age.and_then(|age| now.checked_sub(age)).unwrap_or(now),
            size: (metadata.device_width / scale, metadata.device_height / scale),
        }
    }
}
