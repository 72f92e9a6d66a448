//! Choices that are always shown, and are no form control: a menu, a tree, a cascade, a row of toggle buttons.

use browse_page::Branch;
use browse_protocol::Edit;

use super::branches;
use super::hand::Hand;
use super::values::{Wanted, is_same, items, leaf, levels};
use crate::failure::Failure;
use crate::outcome::Note;

pub(super) async fn shown(hand: &Hand<'_, '_>) -> Result<Vec<Branch>, Failure> {
    Ok(hand.tab.widgets().branches(&hand.element, None, hand.deadline).await?)
}

pub(super) async fn set(hand: &mut Hand<'_, '_>, start: &[Branch], wanted: Wanted<'_>) -> Result<(), Failure> {
    let values = items(wanted.text, &start.iter().map(|item| item.text.as_str()).collect::<Vec<_>>());
    // Nothing is clicked unless all are there.
    for value in values.iter().filter(|_| values.len() > 1) {
        branches::reach_or_search(hand, &levels(value)).await?;
    }
    let is_on = wanted.edit != Edit::Remove;
    let mut named = Vec::new();
    for value in &values {
        let item = branches::reach_or_search(hand, &levels(value)).await?;
        if item.chosen != is_on {
            hand.click(item.checkbox.unwrap_or(item.label)).await?;
        }
        // The levels on the way are marked as well.
        named.extend(levels(value).into_iter().rev().skip(1).map(str::to_owned));
        named.push(item.text);
    }
    let is_extra = |item: &Branch| {
        let was_chosen = start.iter().any(|was| was.text == item.text && was.chosen);
        wanted.edit == Edit::Replace
            && item.chosen
            && was_chosen
            && !named.contains(&item.text)
            && item.expanded != Some(true)
    };
    let mut removed = Vec::new();
    for extra in shown(hand).await?.into_iter().filter(is_extra) {
        hand.click(extra.checkbox.unwrap_or(extra.label)).await?;
        removed.push(extra.text);
    }
    let now = shown(hand).await?;
    let chosen: Vec<&str> = now.iter().filter(|item| item.chosen).map(|item| item.text.as_str()).collect();
    let is_last = |item: &&Branch| {
        values.iter().any(|value| is_same(leaf(value), &item.text)) || named.last() == Some(&item.text)
    };
    // A list that marks nothing tells nothing.
    let is_marking = !chosen.is_empty() || start.iter().any(|item| item.chosen);
    let is_wrong =
        is_marking && (now.iter().filter(is_last).any(|item| item.chosen != is_on) || now.iter().any(is_extra));
    hand.input.action.trace.notes.push(Note::Removed(removed));
    hand.input.action.trace.notes.extend((!is_marking && is_on).then_some(Note::Unmarked));
    hand.finish(is_wrong.then(|| chosen.join(", ")));
    Ok(())
}
