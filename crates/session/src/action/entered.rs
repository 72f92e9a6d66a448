//! Remembers the values that were entered, to tell before their form is sent if the page has changed one since.

use std::sync::Arc;

use browse_protocol::{Action, Verb};
use browse_view::{Document, ElementId, State, UidStatus, Uids, is_same_value};

use crate::failure::{ElementRef, Refusal};

/// The oldest are forgotten first.
const MOST_FIELDS: usize = 200;
/// Stands for the text of a password, which no tree has.
const HIDDEN: &str = "•••";

#[derive(Default)]
pub(crate) struct Entered(Vec<Entry>);

struct Entry {
    uid: u64,
    before: String,
    value: String,
}

impl Entered {
    /// Refuses an action that may send a form, once, if a value is lost. The action's own field is its own business.
    pub fn check(
        &mut self,
        action: &Action,
        target: Option<ElementId>,
        page: &Arc<Document>,
        uids: &mut Uids,
    ) -> Result<(), Refusal> {
        if !may_send(action, target, page) {
            return Ok(());
        }
        let own = target.filter(|_| matches!(action, Action::Fill { .. } | Action::Type { .. }));
        let mut lost = Vec::new();
        self.0.retain(|entry| match held(entry.uid, page, uids) {
            Some((id, now)) if !entry.is_kept(&now) && own != Some(id) => {
                lost.push((ElementRef::new(page, id), entry.value.clone(), now));
                false
            }
            _ => true,
        });
        if lost.is_empty() { Ok(()) } else { Err(Refusal::ValuesLost(lost)) }
    }

    /// Call this after each action. `after` is None if the page did not stay. `own` is the field that it set, with its
    /// old value unless it did not take the new one.
    pub fn update(
        &mut self,
        action: &Action,
        target: Option<ElementId>,
        (before, after): (&Document, Option<&Document>),
        own: Option<(u64, Option<String>)>,
        uids: &mut Uids,
    ) {
        let Some(after) = after.filter(|_| !may_send(action, target, before)) else { return self.forget() };
        // What an action changed is in its report. But a script prints no report, so a field that another field has
        // reset is still told.
        self.0.retain(|entry| {
            let is_reset = |now: &str| own.is_some() && (now.is_empty() || now == entry.before);
            own.as_ref().is_none_or(|(uid, _)| *uid != entry.uid)
                && held(entry.uid, after, uids)
                    .is_some_and(|(id, now)| entry.is_kept(&now) || is_reset(&now) || entry.was_lost(id, before))
        });
        if let Some((uid, Some(before))) = own
            && let Some((_, value)) = held(uid, after, uids).filter(|(_, value)| !value.is_empty())
        {
            self.0.drain(..self.0.len().saturating_sub(MOST_FIELDS - 1));
            self.0.push(Entry { uid, before, value });
        }
    }

    pub fn forget(&mut self) {
        self.0.clear();
    }
}

impl Entry {
    fn is_kept(&self, now: &str) -> bool {
        now.contains(&self.value) && self.value.contains(char::is_alphabetic) || is_same_value(&self.value, now)
    }

    fn was_lost(&self, id: ElementId, page: &Document) -> bool {
        value_of(id, page).is_some_and(|value| !self.is_kept(&value))
    }
}

/// The uid and the present value of the field that an action is about to set.
pub(crate) fn field_to_set(
    action: &Action,
    target: Option<ElementId>,
    page: &Document,
    uids: &mut Uids,
) -> Option<(u64, String)> {
    let id =
        target.filter(|_| matches!(action.verb(), Verb::Fill | Verb::Type | Verb::Select | Verb::Clear | Verb::Set))?;
    value_of(id, page).map(|value| (uids.number(page, id), value))
}

fn held(uid: u64, page: &Document, uids: &mut Uids) -> Option<(ElementId, String)> {
    let UidStatus::Live(id) = uids.check(uid, page) else { return None };
    Some((id, value_of(id, page)?))
}

fn value_of(id: ElementId, page: &Document) -> Option<String> {
    let element = page.element(id)?;
    Some(if element.has_state(State::Filled) { HIDDEN.to_owned() } else { element.value.unwrap_or_default() })
}

fn may_send(action: &Action, target: Option<ElementId>, page: &Document) -> bool {
    let is_button = |id| {
        page.element(id).is_some_and(|element| {
            let is_switch = [State::Expanded, State::Collapsed, State::Pressed].iter().any(|&it| element.has_state(it));
            element.seen_role() == "button" && !is_switch
        })
    };
    match action {
        Action::Fill { submit, .. } | Action::Type { submit, .. } => *submit,
        Action::Press { keys } => keys.iter().any(|key| key.to_lowercase().ends_with("enter")),
        _ => action.verb().spec().is_click && target.is_some_and(|id| is_button(page.control_around(id).unwrap_or(id))),
    }
}
