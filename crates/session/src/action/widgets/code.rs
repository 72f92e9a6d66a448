//! A one-time code that has a box for each character.

use browse_page::{Field, Purpose};
use browse_protocol::Code;

use super::hand::{Hand, refuse};
use crate::failure::Failure;
use crate::outcome::{Kept, Note};

pub(super) async fn set(hand: &mut Hand<'_, '_>, field: &Field, text: &str) -> Result<(), Failure> {
    let Some(widget) = &field.widget else { return Ok(()) };
    let keys: Vec<String> = text.chars().filter(|c| !c.is_whitespace() && *c != '-').map(String::from).collect();
    if !keys.is_empty() && keys.len() != widget.parts.len() {
        let message =
            format!("this code has {} characters, and {} were given; give all of it", widget.parts.len(), keys.len());
        return Err(refuse(Code::InvalidArguments, message));
    }
    // Emptying the boxes first keeps the page from checking a mixture of the old code and the new.
    for &part in widget.parts.iter().rev() {
        let element = hand.part(part).await?;
        let held = hand.tab.fields().field(&element, Purpose::Text, hand.deadline).await?;
        if !held.value.is_empty() {
            hand.input.focus(&element, None).await?;
            hand.tab.fields().fill(&element, &held, "", hand.deadline).await?;
        }
    }
    for (&part, key) in widget.parts.iter().zip(&keys) {
        let element = hand.part(part).await?;
        hand.input.focus(&element, None).await?;
        hand.tab.keyboard().type_text(&element, key, hand.deadline).await?;
        hand.tab.widgets().next_frame(&element, hand.deadline).await?;
    }
    // A page that checks the code at once may take the boxes away, and its report then tells the result.
    let mut held = Vec::new();
    for &part in &widget.parts {
        held.push(hand.tab.fields().field(&hand.part(part).await?, Purpose::Text, hand.deadline).await?);
    }
    let shown: String = held.iter().map(|part| part.value.as_str()).collect();
    let is_other = held.iter().all(|part| part.connected) && !shown.eq_ignore_ascii_case(&keys.concat());
    let kept = if held.iter().any(|part| part.secret) { Kept::AnotherPassword } else { Kept::Text(shown) };
    hand.input.action.trace.notes.extend(is_other.then_some(Note::Kept(kept)));
    Ok(())
}
