//! The input of a person who works in a tab from afar. It is passed on as it comes, with no checks and no verdict.

use std::time::Duration;

use futures_util::future::join_all;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::mac_commands::editing_command;
use super::modifier_bits::{CONTROL, META};
use crate::calls::send;
use crate::scripts::world::arg;
use crate::{Deadline, Tab};

/// A page that is stuck must not hold up the person's next input for long.
const ANSWER_TIME: Duration = Duration::from_secs(1);

/// Places are in CSS pixels of the viewport. Names and bits are those of CDP's `Input` domain.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum RemoteInput {
    Mouse {
        kind: String,
        x: f64,
        y: f64,
        button: String,
        buttons: u8,
        clicks: u8,
        modifiers: u32,
    },
    Wheel {
        x: f64,
        y: f64,
        across: f64,
        down: f64,
        modifiers: u32,
    },
    Touch {
        kind: String,
        points: Vec<TouchPoint>,
    },
    Key {
        is_down: bool,
        key: String,
        code: String,
        key_code: u16,
        text: String,
        modifiers: u32,
    },
    /// From an input method or a phone's keyboard.
    Text(String),
    Paste(String),
    /// One of [`Tab::open_options`] by its index, or none.
    Choose(Option<usize>),
    Back,
    Reload,
}

#[derive(Serialize, Deserialize)]
pub struct TouchPoint {
    id: u32,
    x: f64,
    y: f64,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ListedOption {
    label: String,
    selected: bool,
    disabled: bool,
}

impl Tab {
    pub async fn pass_on(&self, input: RemoteInput) {
        let deadline = Deadline::after(ANSWER_TIME);
        let (method, params) = match input {
            RemoteInput::Mouse { kind, x, y, button, buttons, clicks, modifiers } => (
                "Input.dispatchMouseEvent",
                json!({ "type": kind, "x": x, "y": y, "button": button, "buttons": buttons, "clickCount": clicks, "modifiers": modifiers }),
            ),
            RemoteInput::Wheel { x, y, across, down, modifiers } => (
                "Input.dispatchMouseEvent",
                json!({ "type": "mouseWheel", "x": x, "y": y, "deltaX": across, "deltaY": down, "modifiers": modifiers }),
            ),
            RemoteInput::Touch { kind, points } => {
                ("Input.dispatchTouchEvent", json!({ "type": kind, "touchPoints": points }))
            }
            RemoteInput::Key { is_down, key, code, key_code, text, modifiers } => {
                let is_mac = cfg!(target_os = "macos");
                // A person at a Mac means by Command what Control is here.
                let modifiers = if !is_mac && modifiers & META != 0 { modifiers & !META | CONTROL } else { modifiers };
                let kind = if !is_down {
                    "keyUp"
                } else if text.is_empty() {
                    "rawKeyDown"
                } else {
                    "keyDown"
                };
                let commands = Vec::from_iter(editing_command(&key, modifiers).filter(|_| is_mac && is_down));
                let event = json!({
                    "type": kind, "key": key, "code": code, "windowsVirtualKeyCode": key_code, "text": text,
                    "modifiers": modifiers, "commands": commands,
                });
                // Chrome keeps the order of keys, but not of a key and the text or the script call that follows it.
                let _ = self.call("Input.dispatchKeyEvent", event, deadline).await;
                return;
            }
            RemoteInput::Paste(text) if self.ask_focus("offerPaste", [arg(&text)]).await == Some(true) => return,
            RemoteInput::Text(text) | RemoteInput::Paste(text) => ("Input.insertText", json!({ "text": text })),
            RemoteInput::Choose(index) => {
                if self.open_options().await.is_some() {
                    let _ = self.keyboard().press_key("Escape", 1, deadline).await;
                }
                if let Some(index) = index {
                    self.ask_focus::<()>("chooseOption", [arg(index)]).await;
                }
                return;
            }
            RemoteInput::Back => ("Runtime.evaluate", json!({ "expression": "history.back()" })),
            RemoteInput::Reload => ("Page.reload", json!({})),
        };
        let is_release = ["mouseReleased", "touchEnd"].iter().any(|kind| params["type"] == *kind);
        if is_release {
            // It may move the focus, which the next paste depends on.
            let _ = self.call(method, params, deadline).await;
        } else {
            send(&self.channel, method, params);
        }
    }

    /// The options of the `select` whose list is open.
    pub async fn open_options(&self) -> Option<Vec<ListedOption>> {
        self.ask_focus("openOptions", []).await?
    }

    /// Calls our script in the frame that has the focus. The other sites of the page must not get what is pasted.
    async fn ask_focus<T: DeserializeOwned>(&self, method: &str, args: impl IntoIterator<Item = Value>) -> Option<T> {
        let (deadline, worlds) = (Deadline::after(ANSWER_TIME), self.runtime().worlds());
        let answers = join_all(worlds.iter().map(|world| self.runtime().run(world, "holdsFocus", [], deadline))).await;
        let (world, _) = worlds.iter().zip(answers).find(|(_, holds)| matches!(holds, Ok(true)))?;
        self.runtime().run(world, method, args, deadline).await.ok()
    }
}
