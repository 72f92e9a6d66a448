//! A row of stars.

use browse_page::{Field, Point, Press};
use browse_protocol::Code;

use super::hand::{Hand, refuse};
use super::values::number;
use crate::failure::{Failure, Refusal};

/// How far into a star a click for all of it goes, and then a second one where stars have finer parts.
const WHOLE_STAR: [f64; 2] = [0.7, 0.96];
/// A click for a part of a star stays this far inside that part.
const MARGIN: f64 = 0.04;

pub(super) async fn set(hand: &mut Hand<'_, '_>, field: &Field, text: &str) -> Result<(), Failure> {
    let Some(widget) = &field.widget else { return Ok(()) };
    let most = widget.parts.len();
    let goal = number(if text.is_empty() { "0" } else { text }).filter(|goal| (0.0..=most as f64).contains(goal));
    let goal = goal.ok_or_else(|| {
        refuse(Code::InvalidArguments, format!("this rating takes a number from 0 to {most}; give one"))
    })?;
    let start = widget.values.first().and_then(|value| number(value)).unwrap_or(0.0);
    let now = rate(hand, &widget.parts, start, goal).await?;
    if now == goal {
        hand.finish(None);
        return Ok(());
    }
    let left = rate(hand, &widget.parts, now, start).await?;
    hand.finish(Some(left.to_string()));
    Ok(())
}

/// Returns the rating that it has come to.
async fn rate(hand: &mut Hand<'_, '_>, stars: &[u32], mut now: f64, goal: f64) -> Result<f64, Failure> {
    for whole in WHOLE_STAR {
        // A second click on the present rating takes it back.
        let aimed = if goal == 0.0 { now } else { goal };
        let Some(&star) = stars.get((aimed.ceil() as usize).wrapping_sub(1)).filter(|_| now != goal) else { break };
        let share = Point { x: if aimed.fract() == 0.0 { whole } else { aimed.fract() - MARGIN }, y: 0.5 };
        let aim = hand.tab.pointer().aim_inside(&hand.part(star).await?, share, hand.deadline).await?;
        let aim = aim.ok_or(Refusal::CoveredOnHover)?;
        // The pointer redraws the stars, so the click goes to whatever is then there.
        hand.input.hover(&aim.moved_by(-1.0, 0.0)).await?;
        hand.input.click(&aim.moved_by(0.0, 0.0), Press::Click).await?;
        hand.input.hover(&aim.moved_by(-aim.point.x, -aim.point.y)).await?;
        hand.settle().await?;
        now = hand.values().await?.first().and_then(|value| number(value)).unwrap_or(now);
    }
    Ok(now)
}
