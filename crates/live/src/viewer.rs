//! The conversation with one open page: frames and the session's state go out, and input comes in.

use std::sync::Arc;
use std::time::Duration;

use browse_page::{Camera, Deadline, ListedOption, RemoteInput, Tabs, clip};
use browse_protocol::limits;
use futures_util::{SinkExt, StreamExt};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::net::TcpStream;
use tokio::time::{Instant, MissedTickBehavior, interval, timeout};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;

pub(crate) type Socket = WebSocketStream<TcpStream>;

const STATE_PERIOD: Duration = Duration::from_millis(100);
/// A tab that opens, or a list that drops down, this soon after the person's input is taken for its effect.
const EFFECT_TIME: Duration = Duration::from_secs(3);
const LONGEST_TITLE: usize = 100;

/// What the page needs of its session.
pub struct Host {
    pub tabs: Arc<Tabs>,
    /// A session can become read-only at any time.
    pub is_read_only: Box<dyn Fn() -> bool + Send + Sync>,
    /// Takes secrets out of a text.
    pub mask: Box<dyn Fn(&str) -> String + Send + Sync>,
}

/// What `web/live.js` sends.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Request {
    /// The last frame is on the screen.
    Shown,
    Input(RemoteInput),
    Tab(u32),
    Answer {
        accept: bool,
        text: Option<String>,
    },
}

#[derive(Clone, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
struct State {
    /// Each with its title.
    tabs: Vec<(u32, String)>,
    current: Option<u32>,
    address: String,
    is_read_only: bool,
    /// Its kind, its text and its default answer.
    dialog: Option<[String; 3]>,
    options: Option<Vec<ListedOption>>,
}

struct Viewer {
    host: Arc<Host>,
    last_input: Option<Instant>,
    newest_tab: u32,
    told: State,
}

pub(crate) async fn serve(mut socket: Socket, host: Arc<Host>) {
    let mut camera = Camera::new(host.tabs.clone());
    let mut viewer = Viewer { newest_tab: 0, host, last_input: None, told: State::default() };
    let (mut tick, mut wants_frame) = (interval(STATE_PERIOD), true);
    tick.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        let news = tokio::select! {
            frame = camera.next(), if wants_frame => {
                wants_frame = false;
                json!({ "frame": { "jpeg": &*frame.jpeg, "width": frame.size.0, "height": frame.size.1 } })
            }
            _ = tick.tick() => match viewer.new_state().await {
                Some(state) => json!({ "state": state }),
                None => continue,
            },
            message = socket.next() => {
                let Some(Ok(message)) = message else { return };
                match serde_json::from_slice(&message.into_data()) {
                    Ok(Request::Shown) => wants_frame = true,
                    Ok(request) => viewer.perform(request).await,
                    // A ping, or the socket's end.
                    Err(_) => {}
                }
                continue;
            }
        };
        if !matches!(timeout(limits::DEFAULT_TIMEOUT, socket.send(Message::text(news.to_string()))).await, Ok(Ok(()))) {
            return;
        }
    }
}

impl Viewer {
    async fn perform(&mut self, request: Request) {
        let tabs = &self.host.tabs;
        match request {
            Request::Shown => {}
            Request::Tab(number) => tabs.get(number).into_iter().for_each(|tab| tabs.select(&tab)),
            _ if (self.host.is_read_only)() => {}
            Request::Input(input) => {
                self.last_input = Some(Instant::now());
                if let Some(tab) = tabs.current() {
                    tab.pass_on(input).await;
                }
            }
            Request::Answer { accept, text } => {
                // If the dialog has gone, the next state says so.
                let _ = tabs.state.answer_dialog(accept, text.as_deref(), Deadline::after(EFFECT_TIME)).await;
                self.told.dialog = None;
            }
        }
    }

    /// None if the page knows it already.
    async fn new_state(&mut self) -> Option<&State> {
        let Host { tabs, mask, is_read_only } = &*self.host;
        let is_active = self.last_input.is_some_and(|at| at.elapsed() < EFFECT_TIME);
        if let Some(newest) = tabs.all().last().filter(|tab| tab.number > self.newest_tab) {
            self.newest_tab = newest.number;
            // As a browser does, for a sign-in that goes on in a pop-up.
            if is_active && newest.opener.is_some() {
                tabs.select(newest);
            }
        }
        let _ = tabs.refresh_titles(Deadline::after(STATE_PERIOD)).await;
        let (current, dialog) = (tabs.current(), tabs.state.dialog());
        let options = match &current {
            Some(tab) if dialog.is_none() && (is_active || self.told.options.is_some()) => tab.open_options().await,
            _ => None,
        };
        let state = State {
            tabs: tabs
                .all()
                .iter()
                .map(|tab| (tab.number, clip(&mask(&tab.location().title), LONGEST_TITLE)))
                .collect(),
            current: current.as_ref().map(|tab| tab.number),
            address: current.map(|tab| mask(&tab.location().url)).unwrap_or_default(),
            is_read_only: is_read_only(),
            dialog: dialog.map(|dialog| [dialog.kind, mask(&dialog.text), mask(&dialog.default)]),
            options,
        };
        (std::mem::replace(&mut self.told, state) != self.told).then_some(&self.told)
    }
}
