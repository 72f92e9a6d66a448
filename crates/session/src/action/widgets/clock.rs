//! Sets the time in an open picker: by its field, by its list of times, or by its columns.

use browse_page::{Entry, match_option};
use browse_protocol::Code;
use browse_view::Moment;

use super::hand::{Hand, refuse};
use super::plain;
use crate::failure::Failure;

/// Returns false, with nothing sent, if the picker has no way to.
pub(super) async fn pick(hand: &mut Hand<'_, '_>, time: [u32; 3]) -> Result<bool, Failure> {
    let goal = Moment { time: Some(time), ..Moment::default() };
    let clock = hand.tab.widgets().clock(&hand.element, hand.deadline).await?;
    if let Some(field) = clock.field {
        let [hour, minute, second] = time;
        let shown = if clock.halves.is_empty() { hour } else { (hour + 11) % 12 + 1 };
        plain::set_part(hand, field, &Moment { time: Some([shown, minute, second]), ..goal }.iso()).await?;
        hand.leave().await?;
        let halves = hand.tab.widgets().clock(&hand.element, hand.deadline).await?.halves;
        let is_right = |half: &&Entry| half.text.starts_with(['p', 'P']) == (hour >= 12);
        if let Some(half) =
            halves.iter().find(|half| is_right(half) == (halves.len() > 1) && !(half.chosen && halves.len() > 1))
        {
            hand.click(half.node).await?;
        }
        return Ok(true);
    }
    let times: Vec<&Entry> = clock.columns.iter().flatten().filter(|entry| entry.text.contains(':')).collect();
    if let Some(entry) = times.iter().find(|entry| goal.is_shown_by(&entry.text) && !entry.disabled) {
        hand.click(entry.node).await?;
        return Ok(true);
    }
    let is_half = |column: &[Entry]| column.iter().all(|entry| entry.text.ends_with(['m', 'M', '.']));
    if !times.is_empty() || clock.columns.iter().filter(|column| !is_half(column)).count() < 2 {
        return Ok(false);
    }
    let has_half = clock.columns.iter().any(|column| is_half(column));
    let [hour, minute, second] = time;
    let mut numbers = [if has_half { (hour + 11) % 12 + 1 } else { hour }, minute, second].into_iter();
    let mut wanted = Vec::new();
    for column in &clock.columns {
        let number = (!is_half(column)).then(|| numbers.next()).flatten();
        let fits = |entry: &&Entry| match number {
            Some(number) => entry.text.parse() == Ok(number),
            None => entry.text.starts_with(['p', 'P']) == (hour >= 12),
        };
        let Some(entry) = column.iter().find(fits) else { return Ok(false) };
        wanted.push(entry.text.clone());
    }
    // Each choice may redraw the other columns, and the last may close the picker.
    for (at, text) in wanted.iter().enumerate() {
        let columns = hand.tab.widgets().clock(&hand.element, hand.deadline).await?.columns;
        match columns.get(at).and_then(|column| column.iter().find(|entry| entry.text == *text)) {
            Some(entry) if entry.disabled => {
                return Err(refuse(
                    Code::OptionNotFound,
                    format!("the picker does not allow {}; give another time", goal.iso()),
                ));
            }
            Some(entry) if !entry.chosen => hand.click(entry.node).await?,
            _ => {}
        }
    }
    Ok(true)
}

/// The error for a time that an open picker does not have.
pub(super) async fn miss(hand: &Hand<'_, '_>, goal: &Moment) -> Failure {
    let clock = hand.tab.widgets().clock(&hand.element, hand.deadline).await;
    let last = clock.ok().and_then(|mut clock| clock.columns.get_mut(1).map(std::mem::take).or(clock.columns.pop()));
    let offered: Vec<_> = last.iter().flatten().map(|entry| (entry.text.as_str(), "")).collect();
    let error = match_option(&offered, &Moment { time: goal.time, ..Moment::default() }.iso()).err();
    error.map_or_else(
        || refuse(Code::OptionNotFound, "the picker does not allow that time; give another"),
        Failure::from,
    )
}
