//! The steps that actions are made of. Each records in the action's trace what it has sent and learnt.

use std::path::PathBuf;
use std::sync::Arc;

use browse_page::{
    After, Aim, Chord, Deadline, ElementHandle, Fault, Field, FieldKind, Freshness, Modifiers, PageSnapshot, Press,
    Purpose, SessionState, Tab,
};
use browse_protocol::Direction;
use browse_view::{Clickable, is_same_value};

use super::pending::PendingAction;
use super::readback::{Expectation, Expected};
use crate::failure::{Failure, Refusal};
use crate::outcome::{Kept, Note};

/// Hovering can move an element or raise a tooltip over it, and then it is aimed at again.
const HOVERS: u32 = 3;
/// On, off and mixed.
const CHECKBOX_STATES: u32 = 3;

pub(crate) struct Input<'a> {
    pub tab: Arc<Tab>,
    pub state: &'a SessionState,
    pub deadline: Deadline,
    pub action: &'a mut PendingAction,
}

/// A form control, and what it held when it was checked.
#[derive(Clone, Copy)]
pub(crate) struct Control<'a> {
    pub element: &'a ElementHandle,
    pub field: &'a Field,
}

impl Input<'_> {
    pub fn expect(&mut self, control: Control<'_>, expected: Expected) {
        self.action.trace.expectation = Some(Expectation::new(control.element, control.field, expected));
    }

    /// Waits for what the input so far has started.
    pub async fn settle(&self, element: Option<&ElementHandle>) -> Result<(), Fault> {
        self.tab.waiter().settle(After::Action, self.action.mark, element, self.deadline).await.map(drop)
    }

    /// Brings the pointer to rest on the element. Nothing is pressed.
    pub async fn approach(&self, aim: &Aim) -> Result<Aim, Failure> {
        let mut aim = aim.clone();
        for _ in 0..HOVERS {
            if self.tab.pointer().hover(&aim, self.deadline).await? {
                return Ok(aim);
            }
            aim = self.tab.pointer().aim_again(&aim, self.deadline).await?.ok_or(Refusal::CoveredOnHover)?;
        }
        Err(Refusal::CoveredOnHover.into())
    }

    pub async fn hover(&mut self, aim: &Aim) -> Result<(), Failure> {
        self.action.trace.sent = true;
        self.tab.pointer().hover(aim, self.deadline).await?;
        Ok(())
    }

    pub async fn click(&mut self, aim: &Aim, press: Press) -> Result<(), Failure> {
        let was_sent = std::mem::replace(&mut self.action.trace.sent, true);
        if let Some(landing) = self.tab.pointer().click_at_once(aim, press, self.deadline).await? {
            self.action.trace.landing = landing;
            return Ok(());
        }
        self.action.trace.sent = was_sent;
        let aim = self.approach(aim).await?;
        self.state.check_not_interrupted()?;
        self.action.trace.sent = true;
        self.action.trace.landing = self.tab.pointer().press_mouse(&aim, press, self.deadline).await?;
        Ok(())
    }

    pub async fn click_with(&mut self, aim: &Aim, press: Press, held: &Modifiers) -> Result<(), Failure> {
        let aim = self.approach(aim).await?;
        self.state.check_not_interrupted()?;
        self.action.trace.sent = true;
        self.action.trace.landing = self.tab.pointer().press_mouse_with(&aim, press, held, self.deadline).await?;
        Ok(())
    }

    pub async fn set_checked(&mut self, aim: &Aim, control: Control<'_>, wanted: bool) -> Result<(), Failure> {
        self.expect(control, Expected::Ticked(wanted));
        let is_done = |field: &Field| field.checked == Some(wanted) && !field.mixed;
        let (mut aim, mut field) = (aim.clone(), control.field.clone());
        for _ in 0..CHECKBOX_STATES - 1 {
            if is_done(&field) {
                break;
            }
            self.click(&aim, Press::Click).await?;
            if field.mixed {
                self.settle(Some(control.element)).await?;
            }
            if self.tab.pending_navigation().is_some() {
                break;
            }
            // Only a box that has just entered or left the mixed state is known to need another click.
            let now = self.tab.fields().field(control.element, Purpose::Check, self.deadline).await?;
            if !now.connected || now.mixed == field.mixed || is_done(&now) {
                break;
            }
            let Some(again) = self.tab.pointer().aim_again(&aim, self.deadline).await? else { break };
            (aim, field) = (again, now);
        }
        Ok(())
    }

    /// Some fields take the focus only from a click.
    pub async fn focus(&mut self, element: &ElementHandle, aim: Option<&Aim>) -> Result<(), Failure> {
        if self.tab.keyboard().focus(element, self.deadline).await? {
            self.action.trace.sent = true;
            return Ok(());
        }
        if let Some(aim) = aim {
            self.click(aim, Press::Click).await?;
            if self.tab.keyboard().focus(element, self.deadline).await? {
                return Ok(());
            }
        }
        Err(Refusal::NoFocus.into())
    }

    pub async fn fill(&mut self, aim: Option<&Aim>, control: Control<'_>, text: &str) -> Result<(), Failure> {
        let Control { element, field } = control;
        // What a terminal shows is its program's, and cannot be replaced.
        if field.kind == FieldKind::Terminal {
            return self.type_text(aim, control, text).await;
        }
        let value = self.tab.fields().check_value(element, field, text, self.deadline).await?;
        if field.kind == FieldKind::Parts {
            self.action.trace.sent = true;
        } else {
            self.focus(element, aim).await?;
        }
        self.expect(control, Expected::Value(value.clone()));
        // Getting the focus may have changed the text, as when a price loses its currency sign.
        let focused = self.tab.fields().field(element, Purpose::Text, self.deadline).await?;
        self.state.check_not_interrupted()?;
        let by_script = self.tab.fields().fill(element, &focused, &value, self.deadline).await?;
        if field.kind == FieldKind::Editor && !value.is_empty() && field.widget.is_none() {
            // An editor that works out what has changed may leave its caret before a common ending.
            self.tab.keyboard().caret_to_end(element, self.deadline).await?;
        }
        if is_masked(&focused) && !value.is_empty() {
            self.retype_into_mask(element, &value).await?;
        }
        if matches!(field.kind, FieldKind::Parts | FieldKind::Spinbutton) {
            // The values on the way are no messages.
            self.state.timeline().mute_messages(self.tab.number);
        }
        self.action.trace.notes.extend(by_script.map(Note::SetByScript));
        Ok(())
    }

    /// Some masks take only keys, and only at their first blank.
    async fn retype_into_mask(&mut self, element: &ElementHandle, value: &str) -> Result<(), Failure> {
        let (tab, deadline) = (&self.tab, self.deadline);
        for keys in [value.to_owned(), value.replace(|c: char| !c.is_alphanumeric(), "")] {
            tab.widgets().next_frame(element, deadline).await?;
            let now = tab.fields().field(element, Purpose::Text, deadline).await?;
            if !now.connected || !now.focused || is_same_value(value, &now.value) {
                break;
            }
            tab.fields().fill(element, &now, "", deadline).await?;
            tab.keyboard().press_key("Home", 1, deadline).await?;
            tab.keyboard().type_text(element, &keys, deadline).await?;
        }
        Ok(())
    }

    pub async fn type_text(&mut self, aim: Option<&Aim>, control: Control<'_>, text: &str) -> Result<(), Failure> {
        self.check_keys(control, text).await?;
        self.focus(control.element, aim).await?;
        let is_editor = matches!(control.field.kind, FieldKind::Editor | FieldKind::Code);
        // The caret of an editor that has the focus is where the user has put it.
        if control.field.kind == FieldKind::Text || is_editor && !control.field.focused {
            self.tab.keyboard().caret_to_end(control.element, self.deadline).await?;
        }
        self.type_at_caret(control, text).await
    }

    pub async fn type_at_caret(&mut self, control: Control<'_>, text: &str) -> Result<(), Failure> {
        self.check_keys(control, text).await?;
        self.action.trace.sent = true;
        let is_plain = control.field.kind == FieldKind::Text && !text.is_empty() && !text.contains(char::is_control);
        self.expect(control, if is_plain { Expected::Typed(text.to_owned()) } else { Expected::Anything });
        Ok(self.tab.keyboard().type_text(control.element, text, self.deadline).await?)
    }

    /// A number field drops the keys that it does not take, which turns `9,99` into `999`.
    async fn check_keys(&self, Control { element, field }: Control<'_>, text: &str) -> Result<(), Fault> {
        if field.type_name == "number"
            && !text.chars().all(|key| key.is_ascii_digit() || key.is_control() || ".-".contains(key))
        {
            self.tab.fields().check_value(element, field, text, self.deadline).await?;
        }
        Ok(())
    }

    /// Presses Enter, unless the field holds another value.
    pub async fn submit(&mut self, control: Control<'_>) -> Result<(), Failure> {
        // A form that is sent often empties its field, so what it held is checked first.
        if let Some(expectation) = &self.action.trace.expectation {
            let mut kept = expectation.read_back(&self.tab, self.deadline).await?.kept;
            if kept.as_ref().is_some_and(Kept::is_other_value) {
                self.settle(Some(control.element)).await?;
                let now = self.tab.reader().read(Freshness::Current, self.deadline).await?;
                let is_met = |before: &Arc<PageSnapshot>| expectation.is_met_elsewhere(&before.document, &now.document);
                kept = expectation.read_back(&self.tab, self.deadline).await?.kept;
                kept.take_if(|_| self.action.before.as_ref().is_some_and(is_met));
            }
            if kept.as_ref().is_some_and(Kept::is_other_value) {
                self.action.trace.notes.push(Note::NotSubmitted);
                return Ok(());
            }
            self.action.trace.notes.extend(kept.map(Note::Kept));
        }
        self.action.trace.expectation = None;
        self.state.check_not_interrupted()?;
        Ok(self
            .tab
            .keyboard()
            .press_in_frame_of(control.element, &[Chord::parse("Enter")?], self.deadline)
            .await
            .map(drop)?)
    }

    pub async fn press(&mut self, element: Option<&ElementHandle>, chords: &[Chord]) -> Result<(), Failure> {
        if let Some(element) = element {
            self.focus(element, None).await?;
        }
        self.action.trace.scroll_positions = Some(self.tab.pointer().scroll_state(element, self.deadline).await?);
        self.action.trace.sent = true;
        match element {
            Some(element) => Ok(self.tab.keyboard().press_on(element, chords, self.deadline).await?),
            None => match self.focused_field().await {
                Some(field) => {
                    Ok(self.tab.keyboard().press_in_frame_of(&field, chords, self.deadline).await.map(drop)?)
                }
                None => Ok(self.tab.keyboard().press_paced(chords, self.deadline).await?),
            },
        }
    }

    async fn focused_field(&self) -> Option<ElementHandle> {
        let page = &self.action.before.as_ref()?.document;
        let field = page.focused().filter(|&id| page.element(id).is_some_and(|it| it.value.is_some()))?;
        self.tab.runtime().element(field, self.deadline).await.ok()
    }

    pub async fn scroll(
        &mut self,
        element: Option<&ElementHandle>,
        direction: Option<Direction>,
        pixels: Option<u32>,
    ) -> Result<(), Failure> {
        let (tab, trace) = (&self.tab, &mut self.action.trace);
        trace.sent = true;
        if let (Some(element), None) = (element, direction) {
            trace.scroll_positions = Some(tab.pointer().scroll_state(Some(element), self.deadline).await?);
            return Ok(tab.pointer().bring_into_view(element, self.deadline).await?);
        }
        let scrolled =
            tab.pointer().scroll(element, direction.unwrap_or(Direction::Down), pixels, self.deadline).await?;
        trace.scrolled = (scrolled.to != scrolled.from).then_some(scrolled);
        Ok(())
    }

    /// `aim` is None for a file input, which needs no click.
    pub async fn upload(&mut self, aim: Option<&Aim>, control: Control<'_>, paths: &[PathBuf]) -> Result<(), Failure> {
        if let Some(aim) = aim {
            let aim = self.approach(aim).await?;
            self.action.trace.sent = true;
            if !self.tab.fields().upload_by_click(&aim, paths, self.deadline).await? {
                if !self.is_drop_zone(control.element) {
                    return Err(Refusal::NoFileChooser.into());
                }
                return Ok(self.tab.fields().upload_by_drop(&aim, paths, self.deadline).await?);
            }
        } else {
            self.action.trace.sent = true;
            self.tab.fields().upload_to_input(control.element, control.field, paths, self.deadline).await?;
        }
        let names: Vec<_> =
            paths.iter().filter_map(|path| path.file_name()).map(|name| name.to_string_lossy()).collect();
        self.action.trace.attached = Some(names.join(", "));
        Ok(())
    }

    fn is_drop_zone(&self, element: &ElementHandle) -> bool {
        let frames = self.action.before.iter().flat_map(|before| &before.capture.facts.frames);
        let facts = frames
            .filter(|frame| frame.document == element.id.document)
            .find_map(|frame| frame.elements.get(&element.id.node));
        facts.and_then(|facts| facts.clickable) == Some(Clickable::DropZone)
    }
}

/// Whether a field shows blanks for its characters, or a pattern of them, as `(___) ___-____` and `MM/YY` are.
fn is_masked(field: &Field) -> bool {
    let has_blanks = |text: &String| ["__", "##", "MM", "mm", "--:"].iter().any(|blanks| text.contains(blanks));
    let is_grouped = field.value.contains(|c: char| c.is_ascii_digit()) && field.value.contains(['/', '(', '-', ':']);
    field.kind == FieldKind::Text
        && field.type_name != "textarea"
        && !field.secret
        && (is_grouped || field.prompts.first().into_iter().chain([&field.value]).any(has_blanks))
}
