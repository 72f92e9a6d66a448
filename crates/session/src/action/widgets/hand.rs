//! The steps that drivers share: clicking a part, and opening, confirming and closing a panel.

use std::sync::Arc;

use browse_page::{Deadline, ElementHandle, Fault, Field, Freshness, Popup, Press, Purpose, Requirements, Tab};
use browse_protocol::{Action, Code, Error, Target};
use browse_view::BackendId;

use crate::action::check::{Subject, check};
use crate::action::input::Input;
use crate::failure::{Failure, Refusal};
use crate::outcome::{Kept, Note};

/// Input for one widget. Its parts and its panel are in the document of `element`.
pub(crate) struct Hand<'a, 'b> {
    pub input: &'a mut Input<'b>,
    pub element: ElementHandle,
    pub tab: Arc<Tab>,
    pub deadline: Deadline,
}

pub(super) fn refuse(code: Code, message: impl Into<String>) -> Failure {
    Error::new(code, message).into()
}

impl<'a, 'b> Hand<'a, 'b> {
    pub fn new(input: &'a mut Input<'b>, element: ElementHandle) -> Self {
        Self { tab: input.tab.clone(), deadline: input.deadline, input, element }
    }

    /// The same input, for a part.
    pub async fn on(&mut self, node: BackendId) -> Result<Hand<'_, 'b>, Fault> {
        let element = self.part(node).await?;
        Ok(Hand::new(self.input, element))
    }

    pub async fn part(&self, node: BackendId) -> Result<ElementHandle, Fault> {
        self.tab.runtime().element(self.element.sibling_id(node), self.deadline).await
    }

    pub async fn field(&self) -> Result<Field, Fault> {
        self.tab.fields().field(&self.element, Purpose::Value, self.deadline).await
    }

    /// The parts' values, of a widget that has several.
    pub async fn values(&self) -> Result<Vec<String>, Fault> {
        Ok(self.field().await?.widget.map(|widget| widget.values).unwrap_or_default())
    }

    /// Fails with [`Fault::Gone`] if the input has led to another page.
    pub async fn settle(&self) -> Result<(), Fault> {
        self.input.settle(Some(&self.element)).await?;
        let has_left = self.tab.location().load != self.input.action.baseline.location.load;
        if has_left || self.tab.pending_navigation().is_some() { Err(Fault::Gone) } else { Ok(()) }
    }

    /// The element as the subject of an action, which has passed that action's checks.
    pub async fn subject(&self, action: &Action) -> Result<Subject, Failure> {
        let page = self.tab.reader().read(Freshness::Current, self.deadline).await?;
        let checked = check(&self.tab, &page, self.element.id, action, self.deadline).await?;
        checked.map_err(|obstacle| self.obstructed(&page.document, self.element.id.node, obstacle))
    }

    fn obstructed(
        &self,
        page: &Arc<browse_view::Document>,
        node: BackendId,
        obstacle: browse_page::Obstacle,
    ) -> Failure {
        let id = self.element.sibling_id(node);
        let name = page.element(id).map(|element| element.name).unwrap_or_default();
        Refusal::obstructed(Target::Name { role: None, name }, page, id, obstacle).into()
    }

    pub async fn press(&mut self, node: BackendId, press: Press) -> Result<(), Failure> {
        let part = self.part(node).await?;
        let needs = Requirements { enabled: true, ..Requirements::default() };
        match self.tab.pointer().aim(&part, needs, None, self.deadline).await? {
            Ok(aim) => self.input.click(&aim, press).await?,
            Err(obstacle) => {
                let page = self.tab.reader().read(Freshness::Current, self.deadline).await?;
                return Err(self.obstructed(&page.document, node, obstacle));
            }
        }
        // The value is read back, so a part that is redrawn under the pointer is no doubt.
        self.input.action.trace.landing = Default::default();
        Ok(())
    }

    pub async fn click(&mut self, node: BackendId) -> Result<(), Failure> {
        self.press(node, Press::Click).await?;
        Ok(self.settle().await?)
    }

    pub async fn key(&mut self, name: &str) -> Result<(), Failure> {
        self.input.action.trace.sent = true;
        self.tab.keyboard().press_key(name, 1, self.deadline).await?;
        Ok(self.settle().await?)
    }

    pub async fn enter(&mut self) -> Result<(), Failure> {
        self.input.action.trace.sent = true;
        self.tab.widgets().commit_by_enter(&self.element, self.deadline).await?;
        Ok(self.settle().await?)
    }

    pub async fn mark_shown(&self) -> Result<(), Fault> {
        self.tab.widgets().mark_shown(&self.element, self.deadline).await
    }

    pub async fn popup(&self) -> Result<Popup, Fault> {
        self.tab.widgets().popup(&self.element, self.deadline).await
    }

    /// Clicks the field, and then the button beside it, until a panel is open. Returns whether one is.
    pub async fn open(&mut self) -> Result<bool, Failure> {
        if self.popup().await?.open {
            return Ok(true);
        }
        self.click(self.element.id.node).await?;
        match self.popup().await? {
            Popup { open: false, opener: Some(opener), .. } => self.click(opener).await?,
            popup => return Ok(popup.open),
        }
        Ok(self.popup().await?.open)
    }

    /// Presses the panel's OK or Apply. Returns whether it has one.
    pub async fn confirm(&mut self) -> Result<bool, Failure> {
        let Popup { confirm: Some(button), confirm_name, .. } = self.popup().await? else { return Ok(false) };
        self.click(button).await?;
        self.note_pressed(confirm_name);
        Ok(true)
    }

    pub fn note_pressed(&mut self, name: String) {
        let notes = &mut self.input.action.trace.notes;
        if !name.is_empty() && !notes.iter().any(|note| matches!(note, Note::Pressed(_))) {
            notes.push(Note::Pressed(name));
        }
    }

    /// Closes the panel, if it is open. A click outside comes first, since Escape takes the choice back on some pages.
    pub async fn close(&mut self) -> Result<(), Failure> {
        if !self.popup().await?.open {
            return Ok(());
        }
        if let Some(aim) = self.tab.fields().aim_beside_list(&self.element, self.deadline).await? {
            self.input.click(&aim, Press::Click).await?;
            self.settle().await?;
        }
        let popup = self.popup().await?;
        // The key might close a dialog around the widget too, unless the panel takes it.
        let is_in_dialog =
            self.input.action.before.as_ref().is_some_and(|page| page.document.is_in_dialog(self.element.id));
        if popup.open && (popup.has_focus || !is_in_dialog) {
            self.key("Escape").await?;
        }
        if self.popup().await?.open {
            self.leave().await?;
        }
        // Once the widget has been drawn anew, all that is new on the page would pass for its panel.
        let is_open = self.popup().await?.open && self.field().await?.connected;
        self.input.action.trace.notes.extend(is_open.then_some(Note::ListStillOpen));
        Ok(())
    }

    /// Takes the focus out of the field, which is when many check and keep what was typed.
    pub async fn leave(&mut self) -> Result<(), Fault> {
        self.tab.widgets().drop_focus(&self.element, self.deadline).await?;
        self.settle().await
    }

    /// Reads back what the last plain input should have left, before the next takes its place.
    pub async fn check_kept(&mut self) -> Result<(), Fault> {
        self.settle().await?;
        if let Some(expectation) = self.input.action.trace.expectation.take() {
            let kept = expectation.read_back(&self.tab, self.deadline).await?.kept;
            self.input.action.trace.notes.extend(kept.map(Note::Kept));
        }
        Ok(())
    }

    /// Ends a driver's work with what it has read back. `shown` is what the widget holds, if that is another value.
    pub fn finish(&mut self, shown: Option<String>) {
        // What the panel showed on the way is no message.
        self.input.state.timeline().mute_messages(self.tab.number);
        let trace = &mut self.input.action.trace;
        trace.expectation = None;
        trace.notes.extend(shown.map(|text| Note::Kept(Kept::Text(text))));
    }
}

/// What a closed widget shows of its value.
pub(super) fn shown_value(field: &Field) -> String {
    match &field.widget {
        Some(widget) if widget.anchor == field.node => widget.values.join(", "),
        _ => field.value.clone(),
    }
}
