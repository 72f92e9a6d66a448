//! Takes a calendar to a month, and clicks a day in it.

use browse_page::{Calendar, CalendarLevel, Press, Sent};
use browse_protocol::Code;
use browse_view::{Moment, Pattern};

use super::hand::{Hand, refuse};
use super::plain;
use crate::failure::Failure;

/// How often the calendar is looked at on the way, and the most presses of one arrow in between.
const MAX_LOOKS: usize = 16;
const MAX_PRESSES: i64 = 400;
/// Up to this many months away, the arrows are quicker than the list of years.
const NEAR_MONTHS: i64 = 6;

pub(super) async fn read(hand: &Hand<'_, '_>, goal: &Moment) -> Result<Option<Calendar>, Failure> {
    Ok(hand.tab.widgets().calendar(&hand.element, [goal.year, goal.month, goal.day], hand.deadline).await?)
}

fn unreachable(goal: &Moment, why: &str) -> Failure {
    refuse(
        Code::OptionNotFound,
        format!("the calendar {why} {}; give another date", Moment { time: None, ..*goal }.iso()),
    )
}

/// How far the goal lies from what is shown, in months for days and else in years.
fn distance(calendar: &Calendar, goal: &Moment) -> i64 {
    let (year, month) = (i64::from(goal.year), i64::from(goal.month));
    let at = if calendar.level == CalendarLevel::Days { year * 12 + month - 1 } else { year };
    at - at.clamp(calendar.shown.0, calendar.shown.1)
}

/// `is_toggle` is set where a click on the chosen day could take it back.
pub(super) async fn pick(hand: &mut Hand<'_, '_>, goal: &Moment, is_toggle: bool) -> Result<(), Failure> {
    hand.tab.input_log().note(Sent::Calendar);
    let (mut has_used_title, mut has_used_fields) = (false, false);
    for _ in 0..MAX_LOOKS {
        let calendar = read(hand, goal).await?.ok_or_else(|| unreachable(goal, "closed before it showed"))?;
        let is_last_level = calendar.level == if goal.day > 0 { CalendarLevel::Days } else { CalendarLevel::Months };
        let away = distance(&calendar, goal);
        if let Some(cell) = calendar.cell {
            if calendar.disabled {
                return Err(unreachable(goal, "does not allow"));
            } else if !(is_last_level && calendar.chosen && is_toggle) {
                hand.click(cell).await?;
            }
            if is_last_level {
                return Ok(());
            }
            continue;
        }
        let has_arrow = |by: i64| calendar.steps.iter().any(|step| step.by == by * away.signum());
        let is_far =
            calendar.level == CalendarLevel::Days && (away.abs() > NEAR_MONTHS && !has_arrow(12) || !has_arrow(1));
        if away == 0 {
            return Err(unreachable(goal, "takes a day, and has no cell for"));
        } else if is_far
            && calendar.year_field.or(calendar.month_field).is_some()
            && !std::mem::replace(&mut has_used_fields, true)
        {
            use_fields(hand, &calendar, goal).await?;
        } else if let Some(title) = calendar.title.filter(|_| is_far && away.abs() > 12 && !has_used_title) {
            has_used_title = true;
            hand.click(title).await?;
        } else {
            step(hand, &calendar, goal).await?;
        }
    }
    Err(unreachable(goal, "does not get to"))
}

async fn use_fields(hand: &mut Hand<'_, '_>, calendar: &Calendar, goal: &Moment) -> Result<(), Failure> {
    if let Some(year) = calendar.year_field.filter(|_| calendar.shown.0.div_euclid(12) != i64::from(goal.year)) {
        plain::set_part(hand, year, &goal.year.to_string()).await?;
    }
    let Some(now) = read(hand, goal).await?.filter(|now| distance(now, goal) != 0 && now.steps.is_empty()) else {
        return Ok(());
    };
    let Some(month) = now.month_field else { return Ok(()) };
    let shown = super::hand::shown_value(&hand.on(month).await?.field().await?);
    let name =
        |prompt| Pattern::in_prompt(prompt).and_then(|pattern| pattern.write(&Moment { day: 0, time: None, ..*goal }));
    let [first, second] =
        if shown.len() == 3 { ["MMM YYYY", "MMMM YYYY"] } else { ["MMMM YYYY", "MMM YYYY"] }.map(name);
    let word = |text: Option<String>| text.unwrap_or_default().split(' ').next().unwrap_or_default().to_owned();
    match plain::set_part(hand, month, &word(first)).await {
        Err(failure) if failure.code() == Some(Code::OptionNotFound) => {
            plain::set_part(hand, month, &word(second)).await
        }
        chosen => chosen,
    }
}

/// Presses the best arrow once to see how far it goes, and then as often as it takes.
async fn step(hand: &mut Hand<'_, '_>, calendar: &Calendar, goal: &Moment) -> Result<(), Failure> {
    let away = distance(calendar, goal);
    let toward = calendar.steps.iter().filter(|step| step.by.signum() == away.signum() && !step.disabled);
    let fits = |by: i64| calendar.level != CalendarLevel::Days || by.abs() == 1 || away.abs() > NEAR_MONTHS;
    let by = toward.map(|step| step.by).filter(|&by| fits(by)).max_by_key(|by| by.abs());
    let by = by.ok_or_else(|| unreachable(goal, "does not go as far as"))?;
    let arrow =
        |calendar: &Calendar| calendar.steps.iter().find(|step| step.by == by && !step.disabled).map(|step| step.node);
    let Some(first) = arrow(calendar) else { return Ok(()) };
    hand.click(first).await?;
    let Some(now) = read(hand, goal).await?.filter(|now| now.level == calendar.level) else { return Ok(()) };
    let (moved, left) = (now.shown.0 - calendar.shown.0, distance(&now, goal));
    if moved.signum() != away.signum() {
        return Err(unreachable(goal, "does not go as far as"));
    }
    for _ in 0..(left / moved).min(MAX_PRESSES) {
        let Some(node) = read(hand, goal).await?.as_ref().and_then(arrow) else { break };
        hand.press(node, Press::Click).await?;
        hand.tab.widgets().next_frame(&hand.element, hand.deadline).await?;
    }
    Ok(hand.settle().await?)
}
