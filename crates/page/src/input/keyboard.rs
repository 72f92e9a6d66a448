//! Sending keys and text to whatever has the focus.

use futures_util::future::try_join_all;
use serde_json::json;
use unicode_segmentation::UnicodeSegmentation;

use crate::input::pointer::missed;
use crate::{Chord, Deadline, ElementHandle, Fault, Tab};

/// A code or a masked number is short. In a longer text, no page moves the focus from key to key.
const CAREFUL_KEYS: usize = 64;

impl Tab {
    /// Whether the element has the focus afterwards.
    pub async fn focus(&self, element: &ElementHandle, deadline: Deadline) -> Result<bool, Fault> {
        self.run(&element.agent, "takeFocus", [element.arg()], deadline).await
    }

    pub async fn press(&self, chords: &[Chord], deadline: Deadline) -> Result<(), Fault> {
        let events: Vec<_> = chords
            .iter()
            .flat_map(Chord::events)
            .map(|event| self.channel.call("Input.dispatchKeyEvent", event))
            .collect();
        try_join_all(events.into_iter().map(|event| self.reply(event, deadline))).await.map(drop)
    }

    /// Presses the key with this name, `times` times.
    pub async fn press_key(&self, name: &str, times: usize, deadline: Deadline) -> Result<(), Fault> {
        self.press(&vec![Chord::parse(name)?; times], deadline).await
    }

    /// Text as an input method commits it: trusted, at once, and in any script.
    pub(crate) async fn insert(&self, text: &str, deadline: Deadline) -> Result<(), Fault> {
        self.call("Input.insertText", json!({ "text": text }), deadline).await.map(drop)
    }

    /// Types key by key, into `element` and on to wherever the focus moves.
    pub async fn type_text(&self, element: &ElementHandle, text: &str, deadline: Deadline) -> Result<(), Fault> {
        let text = text.replace("\r\n", "\n");
        let keys: Vec<&str> = text.graphemes(true).collect();
        self.arm(&element.agent, None, deadline).await?;
        for (index, key) in keys.iter().enumerate() {
            if index + 1 == keys.len() {
                // What the page said of the half-typed text is of no interest.
                self.session.timeline().mute_messages(self.number);
            }
            let mut chars = key.chars();
            match (chars.next(), chars.next()) {
                (Some(c), None) if c.len_utf16() == 1 => self.press(&[Chord::of_char(c)], deadline).await?,
                _ => self.insert(key, deadline).await?,
            }
            if index == 0 {
                self.confirm_keys(element, deadline).await?;
            }
            if keys.len() <= CAREFUL_KEYS && index + 1 < keys.len() {
                match self.run::<(), _>(&element.agent, "awaitShortTimers", [], deadline).await {
                    Err(Fault::Gone) => {
                        return Err(missed(&format!("the page went away after {} of {} keys", index + 1, keys.len())));
                    }
                    other => other?,
                }
            }
        }
        Ok(())
    }

    /// Presses chords on `element`, which has the focus.
    pub async fn press_on(&self, element: &ElementHandle, chords: &[Chord], deadline: Deadline) -> Result<(), Fault> {
        self.arm(&element.agent, None, deadline).await?;
        self.press(chords, deadline).await?;
        self.confirm_keys(element, deadline).await
    }

    pub(crate) async fn confirm_keys(&self, element: &ElementHandle, deadline: Deadline) -> Result<(), Fault> {
        match self.receipt(&element.agent, deadline).await? {
            Some(receipt) if receipt.keys == 0 => Err(missed("the keys never reached the element's frame")),
            _ => Ok(()),
        }
    }

    /// Puts the caret after the text that is there.
    pub async fn caret_to_end(&self, element: &ElementHandle, deadline: Deadline) -> Result<(), Fault> {
        if !self.run::<bool, _>(&element.agent, "caretToEnd", [element.arg()], deadline).await? {
            self.press_key("Control+End", 1, deadline).await?;
            // Editors learn of a new selection from an event that comes a little later.
            self.run::<(), _>(&element.agent, "nextFrame", [], deadline).await?;
        }
        Ok(())
    }
}
