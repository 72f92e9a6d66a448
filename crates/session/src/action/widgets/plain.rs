//! A field that needs no driver, as a part of one that does: a picker's year, a cell's editor.

use browse_page::{Field, FieldKind};
use browse_protocol::{Action, Code};

use super::hand::{Hand, refuse};
use crate::action::input::Control;
use crate::action::select::{native, widget};
use crate::failure::Failure;

const ON: [&str; 6] = ["on", "true", "yes", "1", "checked", "enabled"];
const OFF: [&str; 6] = ["off", "false", "no", "0", "unchecked", "disabled"];

pub(crate) fn switch_state(value: &str) -> Option<bool> {
    let is_among = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(value.trim()));
    if is_among(&ON) { Some(true) } else { is_among(&OFF).then_some(false) }
}

/// Fills, selects or checks, as the field needs. What it should hold is left as the action's expectation.
pub(super) async fn set(hand: &mut Hand<'_, '_>, field: &Field, text: &str) -> Result<(), Failure> {
    let options = vec![text.to_owned()];
    let is_list = matches!(field.kind, FieldKind::Menu | FieldKind::List);
    let state = field.checked.map(|_| switch_state(text));
    let action = match state {
        Some(Some(_)) => Action::Check,
        Some(None) => return Err(refuse(Code::WrongElement, "that field is ticked or not; set it to on or off")),
        None if is_list || field.offers_list || field.kind == FieldKind::Other => {
            Action::Select { options: options.clone() }
        }
        None => Action::Fill { text: text.to_owned(), submit: false },
    };
    let subject = hand.subject(&action).await?;
    let (Some(element), Some(field)) = (&subject.element, &subject.field) else { return Ok(()) };
    let control = Control { element, field };
    match (action, state.flatten(), &subject.aim) {
        (_, Some(is_on), Some(aim)) => hand.input.set_checked(aim, control, is_on).await,
        (Action::Select { .. }, ..) if is_list => native::select(hand.input, control, &options).await,
        (Action::Select { .. }, ..) => widget::select(hand.input, &subject, &options).await,
        _ => hand.input.fill(subject.aim.as_ref(), control, text).await,
    }
}

/// The same for one of the widget's parts.
pub(super) async fn set_part(hand: &mut Hand<'_, '_>, node: u32, text: &str) -> Result<(), Failure> {
    let mut part = hand.on(node).await?;
    let field = part.field().await?;
    Box::pin(set(&mut part, &field, text)).await?;
    hand.input.action.trace.expectation = None;
    Ok(hand.settle().await?)
}
