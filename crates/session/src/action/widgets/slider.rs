//! A slider with one thumb or two.

use browse_page::{Field, Purpose};
use browse_protocol::Code;
use browse_view::{BackendId, has_words};

use super::hand::{Hand, refuse};
use super::values::{ends, number};
use crate::failure::Failure;

pub(super) async fn set(hand: &mut Hand<'_, '_>, field: &Field, text: &str) -> Result<(), Failure> {
    let range = field.widget.as_ref().filter(|widget| widget.anchor == field.node || ends(text).is_some());
    let goals: Vec<(BackendId, &str)> = match (range, ends(text)) {
        (Some(range), Some(ends)) => range.parts.iter().copied().zip(ends).collect(),
        (None, None) => vec![(field.node, text)],
        (Some(_), None) => return Err(refuse(Code::InvalidArguments, "this slider has two ends; write `20..80`")),
        (None, Some(_)) => return Err(refuse(Code::InvalidArguments, "this slider has one thumb; give one number")),
    };
    let mut thumbs = Vec::new();
    for (node, goal) in goals {
        let thumb = read(hand, node).await?;
        // The ends of a range may limit each other.
        if let Some(number) = plain_number(&thumb, goal).filter(|_| range.is_none()) {
            thumb.check_range(number)?;
        }
        thumbs.push((thumb, goal));
    }
    if let [(_, low), (high_thumb, high)] = &thumbs[..] {
        if number(low) > number(high) {
            return Err(refuse(Code::InvalidArguments, "the range ends before it starts; give the lower end first"));
        } else if number(low) >= number(&high_thumb.value) {
            thumbs.reverse();
        }
    }
    for (thumb, goal) in &thumbs {
        move_thumb(hand, thumb.node, goal).await?;
    }
    hand.settle().await?;
    let mut shown = Vec::new();
    for (thumb, goal) in &thumbs {
        let now = read(hand, thumb.node).await?;
        shown.push((is_at(&now, goal), now.value));
    }
    if shown.iter().all(|(is_there, _)| *is_there) {
        hand.finish(None);
        return Ok(());
    }
    for (thumb, _) in thumbs.iter().rev() {
        let now = read(hand, thumb.node).await?;
        slide(hand, &now, &thumb.value).await?;
    }
    hand.settle().await?;
    hand.finish(None);
    let mut nearest: Vec<String> = shown.into_iter().map(|(_, value)| value).collect();
    nearest.sort_by(|a, b| number(a).partial_cmp(&number(b)).unwrap_or(std::cmp::Ordering::Equal));
    Err(refuse(
        Code::ValueNotKept,
        format!("this slider came no nearer than {}, and was put back; give a value that it has", nearest.join("..")),
    ))
}

async fn read(hand: &Hand<'_, '_>, thumb: BackendId) -> Result<Field, Failure> {
    Ok(hand.tab.fields().field(&hand.part(thumb).await?, Purpose::Text, hand.deadline).await?)
}

/// The goal as the thumb's own number. None if it is given in words, or with a unit on a scale that shows other numbers.
fn plain_number(thumb: &Field, goal: &str) -> Option<f64> {
    if let Some(percent) = goal.strip_suffix('%').and_then(number).filter(|_| thumb.max == Some(1.0)) {
        return Some(percent / 100.0);
    }
    let is_scaled = number(&thumb.value_text).is_some_and(|shown| Some(shown) != number(&thumb.value));
    goal.parse().ok().or_else(|| number(goal).filter(|_| !is_scaled))
}

fn is_at(thumb: &Field, goal: &str) -> bool {
    match (plain_number(thumb, goal), number(&thumb.value)) {
        (Some(goal), Some(now)) => (goal - now).abs() < 1e-9,
        _ => has_words(&thumb.value_text, goal),
    }
}

async fn move_thumb(hand: &mut Hand<'_, '_>, node: BackendId, goal: &str) -> Result<(), Failure> {
    let thumb = read(hand, node).await?;
    match plain_number(&thumb, goal) {
        _ if is_at(&thumb, goal) => Ok(()),
        Some(number) => slide(hand, &thumb, &number.to_string()).await,
        None => {
            let element = hand.part(node).await?;
            hand.input.focus(&element, None).await?;
            Ok(hand.tab.fields().spin_to_words(&element, &thumb, goal, hand.deadline).await?)
        }
    }
}

async fn slide(hand: &mut Hand<'_, '_>, thumb: &Field, number: &str) -> Result<(), Failure> {
    let element = hand.part(thumb.node).await?;
    hand.input.focus(&element, None).await?;
    hand.tab.fields().fill(&element, thumb, number, hand.deadline).await?;
    Ok(())
}
