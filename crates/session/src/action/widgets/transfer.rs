//! One of two lists between which marked items are moved.

use browse_page::{Entry, Press, Transfer, match_option};
use browse_protocol::{Code, Edit};

use super::hand::{Hand, refuse};
use super::values::{Wanted, items};
use crate::failure::Failure;
use crate::outcome::Note;

async fn read(hand: &Hand<'_, '_>) -> Result<Transfer, Failure> {
    let lists = hand.tab.widgets().transfer(&hand.element, hand.deadline).await?;
    lists.ok_or_else(|| refuse(Code::InputMissed, "the two lists have changed; take a snapshot and try again"))
}

fn names(entries: &[Entry]) -> Vec<String> {
    entries.iter().map(|entry| entry.text.clone()).collect()
}

pub(super) async fn set(hand: &mut Hand<'_, '_>, wanted: Wanted<'_>) -> Result<(), Failure> {
    let start = read(hand).await?;
    let (held, others) = (names(&start.own), names(&start.other));
    let all: Vec<&str> = held.iter().chain(&others).map(String::as_str).collect();
    let options: Vec<_> = all.iter().map(|name| (*name, "")).collect();
    let mut named = Vec::new();
    for item in items(wanted.text, &all) {
        named.push(all[match_option(&options, &item)?].to_owned());
    }
    let is_wanted = |name: &&String| match wanted.edit {
        Edit::Replace => named.contains(name),
        Edit::Add => named.contains(name) || held.contains(name),
        Edit::Remove => !named.contains(name) && held.contains(name),
    };
    let taken: Vec<String> = others.iter().filter(is_wanted).cloned().collect();
    let given: Vec<String> = held.iter().filter(|name| !is_wanted(name)).cloned().collect();
    let moves = |entry: &&Entry| taken.contains(&entry.text) || given.contains(&entry.text);
    if let Some(fixed) = start.own.iter().chain(&start.other).filter(moves).find(|entry| entry.disabled) {
        return Err(refuse(
            Code::ElementDisabled,
            format!("{} cannot be moved; leave it where it is", browse_view::quote(&fixed.text)),
        ));
    }
    move_across(hand, &given, false).await?;
    move_across(hand, &taken, true).await?;
    let now = names(&read(hand).await?.own);
    let is_right = taken.iter().all(|name| now.contains(name)) && now.iter().all(|name| is_wanted(&name));
    let removed: Vec<String> =
        given.into_iter().filter(|name| !now.contains(name) && wanted.edit == Edit::Replace).collect();
    hand.input.action.trace.notes.push(Note::Removed(removed));
    hand.finish((!is_right).then(|| now.join(", ")));
    Ok(())
}

/// Marks just these items, and presses the button that moves them.
async fn move_across(hand: &mut Hand<'_, '_>, moved: &[String], is_taken: bool) -> Result<(), Failure> {
    if moved.is_empty() {
        return Ok(());
    }
    let side = |lists: Transfer| if is_taken { (lists.other, lists.take) } else { (lists.own, lists.give) };
    let (entries, button) = side(read(hand).await?);
    button.ok_or_else(|| refuse(Code::WrongElement, "no button moves items that way; use the lists' own controls"))?;
    for entry in entries.iter().filter(|entry| entry.chosen != moved.contains(&entry.text)) {
        let now =
            side(read(hand).await?).0.into_iter().find(|now| now.text == entry.text && now.chosen == entry.chosen);
        if let Some(now) = now {
            hand.press(now.node, Press::AddToSelection).await?;
        }
    }
    hand.settle().await?;
    match side(read(hand).await?).1 {
        Some(button) => hand.click(button).await,
        None => Ok(()),
    }
}
