//! Fills and reads code editors, which draw only the lines in sight and rework what is typed into them.

use std::time::Duration;

use serde::Deserialize;

use crate::scripts::world::arg;
use crate::{ByScript, Deadline, ElementHandle, Fault, Field, Fields};

/// Monaco asks its extensions what to make of a paste before it takes it.
const PASTE_PATIENCE: Duration = Duration::from_millis(1000);
const POLL_INTERVAL: Duration = Duration::from_millis(40);

#[derive(Deserialize)]
pub struct EditorText {
    /// With `\n` for each line break. A rich editor's is Markdown.
    pub text: String,
    /// False if only a part could be had.
    pub whole: bool,
}

impl Fields {
    /// All the text of a code editor, a terminal or a rich editor. None for any other element.
    pub async fn editor_text(&self, element: &ElementHandle, deadline: Deadline) -> Result<Option<EditorText>, Fault> {
        self.runtime().run(&element.world, "wholeText", [element.arg()], deadline).await
    }

    /// Replaces the text of an editor that has the focus. It is pasted, since an editor indents what is typed and closes
    /// its brackets.
    pub(super) async fn fill_code(
        &self,
        input: &ElementHandle,
        field: &Field,
        text: &str,
        deadline: Deadline,
    ) -> Result<Option<ByScript>, Fault> {
        let text = text.replace("\r\n", "\n");
        let old = self.code_in(input, deadline).await?;
        if old == text {
            return Ok(None);
        }
        if !field.takes_paste {
            let by_script = self.replace_text(input, field, &text, deadline).await?;
            if text.is_empty() || self.changed_code(input, &old, deadline).await? == text {
                return Ok(by_script);
            }
        }
        if !self.runtime().run::<bool, _>(&input.world, "selectEditorText", [input.arg()], deadline).await? {
            self.keyboard().press_key("ControlOrMeta+a", 1, deadline).await?;
        }
        if text.is_empty() {
            self.keyboard().press_key("Backspace", 1, deadline).await?;
        } else {
            self.runtime().run::<(), _>(&input.world, "paste", [input.arg(), arg(&text)], deadline).await?;
        }
        let pasted = self.changed_code(input, &old, deadline).await?;
        if pasted == text {
            return Ok((!field.takes_paste).then_some(ByScript::Paste));
        }
        let is_reindented = pasted != old && pasted.lines().map(str::trim).eq(text.lines().map(str::trim));
        if is_reindented && self.undo_indenting(input, &text, deadline).await? {
            return Ok(None);
        }
        let is_set: bool =
            self.runtime().run(&input.world, "setEditorText", [input.arg(), arg(&text)], deadline).await?;
        Ok(is_set.then_some(ByScript::EditorApi))
    }

    /// An editor that indents what was pasted does so in a step of its own. Returns whether undoing that has helped.
    async fn undo_indenting(&self, input: &ElementHandle, text: &str, deadline: Deadline) -> Result<bool, Fault> {
        self.keyboard().press_key("ControlOrMeta+z", 1, deadline).await?;
        if self.code_in(input, deadline).await? == text {
            return Ok(true);
        }
        self.keyboard().press_key("ControlOrMeta+Shift+z", 1, deadline).await.map(|()| false)
    }

    async fn code_in(&self, input: &ElementHandle, deadline: Deadline) -> Result<String, Fault> {
        Ok(self.editor_text(input, deadline).await?.map(|held| held.text).unwrap_or_default())
    }

    /// The editor's text, once that is no longer `old` or it has had its time.
    async fn changed_code(&self, input: &ElementHandle, old: &str, deadline: Deadline) -> Result<String, Fault> {
        let patience = deadline.within(PASTE_PATIENCE);
        loop {
            // Reading may move Monaco's selection, which would cancel a paste that is under way.
            self.runtime().run::<(), _>(&input.world, "awaitShortTimers", [], deadline).await?;
            self.runtime().run::<(), _>(&input.world, "nextFrame", [], deadline).await?;
            let now = self.code_in(input, deadline).await?;
            if now != old || patience.passed() {
                return Ok(now);
            }
            self.session.pause(patience.within(POLL_INTERVAL)).await?;
        }
    }
}
