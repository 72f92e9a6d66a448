//! Empties a picker or a list. Many put their value back as they are left, and give it up only to their own cross.

use browse_page::{Field, FieldKind, Requirements};
use browse_protocol::Code;

use super::hand::{Hand, refuse, shown_value};
use crate::action::input::Control;
use crate::failure::Failure;

/// A field that is typed in parts shows its prompt as its value.
fn is_empty(field: &Field) -> bool {
    let shown = shown_value(field);
    let is_prompt = field.widget.is_none() && field.prompts.first() == Some(&shown);
    !field.connected || !shown.contains(char::is_alphanumeric) || is_prompt
}

pub(super) async fn set(hand: &mut Hand<'_, '_>, field: &Field) -> Result<(), Failure> {
    if !is_empty(field) && !press_cross(hand).await? {
        if field.kind == FieldKind::Text && !field.readonly {
            let element = hand.element.clone();
            hand.input.fill(None, Control { element: &element, field }, "").await?;
            hand.settle().await?;
        } else if !(hand.open().await? && press_cross(hand).await?) {
            hand.close().await?;
            return Err(refuse(Code::WrongElement, "that field has no button that empties it; give it a value"));
        }
    }
    hand.close().await?;
    hand.leave().await?;
    let now = hand.field().await?;
    hand.finish((!is_empty(&now)).then(|| shown_value(&now)));
    Ok(())
}

/// Returns whether it has one, which may show only under the pointer.
async fn press_cross(hand: &mut Hand<'_, '_>) -> Result<bool, Failure> {
    if let Ok(aim) = hand.tab.pointer().aim(&hand.element, Requirements::default(), None, hand.deadline).await? {
        hand.input.hover(&aim).await?;
    }
    let Some(cross) = hand.popup().await?.clear else { return Ok(false) };
    hand.click(cross).await?;
    Ok(true)
}
