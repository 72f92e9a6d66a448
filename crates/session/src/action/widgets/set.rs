//! The way into the drivers, from an action.

use browse_page::{Fault, Field, FieldKind};
use browse_protocol::Code;
use browse_view::WidgetKind;

use super::driver::{Driver, Wanted, set_field};
use super::hand::{Hand, refuse};
use super::{choices, editor};
use crate::action::check::Subject;
use crate::action::input::Input;
use crate::failure::{Failure, Refusal};
use crate::outcome::Note;

/// Whether `fill` and `select` have nothing to type into or choose from, and so go to the widget's driver.
pub(crate) fn needs_driver(field: &Field) -> bool {
    field.widget.as_ref().is_some_and(|widget| match widget.kind {
        WidgetKind::Choice | WidgetKind::Tokens => false,
        _ => widget.anchor == field.node,
    })
}

pub(crate) async fn set(input: &mut Input<'_>, subject: &Subject, wanted: Wanted<'_>) -> Result<(), Failure> {
    let (Some(element), Some(field)) = (&subject.element, &subject.field) else {
        return Err(Refusal::NeedsTarget.into());
    };
    let mut hand = Hand::new(input, element.clone());
    hand.mark_shown().await?;
    let outcome = drive(&mut hand, field, wanted).await;
    // What a panel showed on the way is no message.
    if outcome.is_err() {
        hand.finish(None);
    }
    let is_gone = matches!(outcome, Err(Failure::Page(Fault::Gone))) && hand.input.action.trace.sent;
    if is_gone && (wanted.text.contains(',') || wanted.text.contains("..")) {
        let message = "the field was replaced while it was being set, and may hold only a part; set it again";
        return Err(refuse(Code::ValueNotKept, message));
    }
    hand.input.action.trace.notes.extend(is_gone.then_some(Note::Unread));
    outcome
}

async fn drive(hand: &mut Hand<'_, '_>, field: &Field, wanted: Wanted<'_>) -> Result<(), Failure> {
    if field.kind != FieldKind::Other || field.checked.is_some() || field.widget.is_some() {
        return set_field(hand, field, wanted).await;
    }
    // It is a button that opens something, or a box.
    let driver = Driver::of(field, wanted);
    let has_calendar = driver == Some(Driver::Dates)
        && hand.tab.widgets().calendar(&hand.element, [0; 3], hand.deadline).await?.is_some();
    let shown = if field.expanded || has_calendar { Vec::new() } else { choices::shown(hand).await? };
    if !shown.is_empty() {
        Box::pin(choices::set(hand, &shown, wanted)).await
    } else if field.has_list || has_calendar || driver.is_some() && field.type_name == "button" {
        set_field(hand, field, wanted).await
    } else {
        Box::pin(editor::set(hand, wanted)).await
    }
}
