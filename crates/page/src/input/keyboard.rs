//! Sending keys and text to whatever has the focus.

use futures_util::future::try_join_all;
use serde_json::json;
use unicode_segmentation::UnicodeSegmentation;

use crate::input::pointer::input_missed;
use crate::{Chord, Deadline, ElementHandle, Fault, Keyboard, Portion, Sent};

/// Up to this length we wait between keys, since code and masked fields move the focus as they are typed into.
const MAX_PACED_KEYS: usize = 64;

impl Keyboard {
    /// Whether the element has the focus afterwards.
    pub async fn focus(&self, element: &ElementHandle, deadline: Deadline) -> Result<bool, Fault> {
        let on = self.input_log().locate(element, Portion::Whole, deadline).await;
        let has_focus = self.runtime().run(&element.world, "takeFocus", [element.arg()], deadline).await;
        if !matches!(has_focus, Ok(false)) {
            self.input_log().note_approach(Some(element), on, Sent::Focus);
        }
        has_focus
    }

    pub async fn press(&self, chords: &[Chord], deadline: Deadline) -> Result<(), Fault> {
        chords.iter().for_each(|chord| self.input_log().note(Sent::Key { chord: chord.spelling(), times: 1 }));
        let events: Vec<_> = chords
            .iter()
            .flat_map(Chord::events)
            .map(|event| self.channel.call("Input.dispatchKeyEvent", event))
            .collect();
        try_join_all(events.into_iter().map(|event| self.reply(event, deadline))).await.map(drop)
    }

    /// Waits for a frame before a key is repeated. A page that redraws after each key would miss some of a quick run.
    pub async fn press_paced(&self, chords: &[Chord], deadline: Deadline) -> Result<(), Fault> {
        for (nth, run) in chords.chunk_by(|a, b| a != b).enumerate() {
            if nth > 0 {
                self.session.check_not_interrupted()?;
                let world = self.runtime().top_world(deadline).await?;
                self.runtime().run::<(), _>(&world, "nextFrame", [], deadline).await?;
            }
            self.press(run, deadline).await?;
        }
        Ok(())
    }

    /// Presses the key with this name, `times` times.
    pub async fn press_key(&self, name: &str, times: usize, deadline: Deadline) -> Result<(), Fault> {
        self.press(&vec![Chord::parse(name)?; times], deadline).await
    }

    /// Inserts text as an IME does: in one trusted input event, with no key events.
    pub(super) async fn insert(&self, text: &str, deadline: Deadline) -> Result<(), Fault> {
        self.call("Input.insertText", json!({ "text": text }), deadline).await.map(drop)
    }

    /// Types key by key, starting in `element` and following the focus if the page moves it.
    pub async fn type_text(&self, element: &ElementHandle, text: &str, deadline: Deadline) -> Result<(), Fault> {
        let text = text.replace("\r\n", "\n");
        let _whole = self.input_log().note_whole(Sent::Type(text.clone()));
        let keys: Vec<&str> = text.graphemes(true).collect();
        self.pointer().arm_guard(&element.world, None, deadline).await?;
        for (index, key) in keys.iter().enumerate() {
            self.session.check_not_interrupted()?;
            if index + 1 == keys.len() {
                // Validation messages about the half-typed text are not worth reporting.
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
            if keys.len() <= MAX_PACED_KEYS && index + 1 < keys.len() {
                match self.runtime().run::<(), _>(&element.world, "awaitShortTimers", [], deadline).await {
                    Err(Fault::Gone) => {
                        return Err(input_missed(&format!(
                            "the page went away after {} of {} keys",
                            index + 1,
                            keys.len()
                        )));
                    }
                    other => other?,
                }
            }
        }
        Ok(())
    }

    /// Presses chords on `element`, which has the focus.
    pub async fn press_on(&self, element: &ElementHandle, chords: &[Chord], deadline: Deadline) -> Result<(), Fault> {
        if self.press_in_frame_of(element, chords, deadline).await? { Ok(()) } else { Err(keys_missed()) }
    }

    /// Presses chords under the guard of an element's frame. Returns whether they reached that frame.
    pub async fn press_in_frame_of(
        &self,
        element: &ElementHandle,
        chords: &[Chord],
        deadline: Deadline,
    ) -> Result<bool, Fault> {
        self.pointer().arm_guard(&element.world, None, deadline).await?;
        self.press_paced(chords, deadline).await?;
        let Some(receipt) = self.pointer().receipt(&element.world, deadline).await? else { return Ok(true) };
        if receipt.was_withheld_for_format()? {
            let _repeated = self.input_log().mute();
            self.press_key("Enter", 1, deadline).await?;
        }
        Ok(receipt.keys > 0)
    }

    pub(super) async fn confirm_keys(&self, element: &ElementHandle, deadline: Deadline) -> Result<(), Fault> {
        match self.pointer().receipt(&element.world, deadline).await? {
            Some(receipt) if receipt.keys == 0 => Err(keys_missed()),
            _ => Ok(()),
        }
    }

    /// Puts the caret after the text that is there.
    pub async fn caret_to_end(&self, element: &ElementHandle, deadline: Deadline) -> Result<(), Fault> {
        let _whole = self.input_log().note_whole(Sent::Key { chord: "Control+End".into(), times: 1 });
        if !self.runtime().run::<bool, _>(&element.world, "caretToEnd", [element.arg()], deadline).await? {
            self.press_key("Control+End", 1, deadline).await?;
            // Editors read the new selection on `selectionchange`, which fires asynchronously.
            self.runtime().run::<(), _>(&element.world, "nextFrame", [], deadline).await?;
        }
        Ok(())
    }
}

fn keys_missed() -> Fault {
    input_missed("the keys never reached the element's frame")
}
