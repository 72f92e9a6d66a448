//! From what the user named to an element that has passed its checks, on a page that may change meanwhile.

use browse_page::{Fault, Freshness, Obstacle, Point, Tab};
use browse_protocol::{Action, Target, Verb};

use super::check::{Subject, check, purpose, uses_pointer, want};
use super::reveal::{hover, reveal_in_scope};
use crate::context::CommandContext;
use crate::failure::{Failure, Refusal};
use crate::locate::{Query, locate};

/// How often a target is looked up again because the page changed while we aimed at it.
const RECHECKS: u32 = 3;

/// A menu counts as just opened for this many actions, since its filter may be filled before its item is clicked.
const REMEMBERED_ACTIONS: usize = 3;

pub(crate) async fn resolve(
    context: &mut CommandContext<'_>,
    tab: &Tab,
    target: &Target,
    within: Option<&Target>,
    action: &Action,
    freshness: Freshness,
) -> Result<Subject, Failure> {
    let subject = find_and_check(context, tab, target, within, action, freshness).await?;
    let earlier = &mut context.memory.before_actions;
    earlier.drain(..earlier.len().saturating_sub(REMEMBERED_ACTIONS - 1));
    earlier.push(subject.before.document.clone());
    Ok(subject)
}

async fn find_and_check(
    context: &mut CommandContext<'_>,
    tab: &Tab,
    target: &Target,
    within: Option<&Target>,
    action: &Action,
    freshness: Freshness,
) -> Result<Subject, Failure> {
    let deadline = context.deadline;
    if let (Target::Point { x, y }, None, true) = (target, purpose(action), uses_pointer(action, None)) {
        let point = Point { x: f64::from(*x), y: f64::from(*y) };
        let aim = tab.pointer().aim_at(point, deadline).await?.ok_or(Refusal::PointOutsideViewport)?;
        return Ok(Subject { aim: Some(aim), ..Subject::page(tab.reader().read(freshness, deadline).await?) });
    }
    let query = Query { target, within, want: want(action), for_click: action.verb() == Verb::Click };
    reveal_in_scope(context, tab, query, freshness).await?;
    let mut checked: Option<Subject> = None;
    let mut rechecks = 0;
    loop {
        let found = locate(context, tab, query, freshness).await?;
        // Our own scrolling can make a virtual list recycle the very row that we aimed at.
        if let Some(subject) = checked.take().filter(|subject| subject.id == Some(found.id) && !found.absent) {
            return Ok(Subject { before: found.page, ..subject });
        }
        rechecks += 1;
        // A row may keep its buttons out of sight until the mouse is over it.
        if rechecks == 1
            && uses_pointer(action, None)
            && found.page.document.is_clipped(found.id)
            && let Some(record) = found.page.document.row_scope_of(found.id)
        {
            hover(context, tab, &record).await?;
            continue;
        }
        let obstacle = match check(tab, &found.page, found.id, action, deadline).await {
            Ok(Ok(_)) if found.absent => Obstacle::Hidden,
            Ok(Ok(subject)) if !subject.aim.as_ref().is_some_and(|aim| aim.page_changed) => return Ok(subject),
            Ok(Ok(subject)) if rechecks <= RECHECKS => {
                checked = Some(subject);
                continue;
            }
            Ok(Ok(_)) => Obstacle::Moving,
            Ok(Err(obstacle)) => obstacle,
            Err(Failure::Page(Fault::Gone)) => Obstacle::Detached,
            Err(failure) => return Err(failure),
        };
        // The page may have redrawn the element since it was read.
        if obstacle == Obstacle::Detached && !found.absent && rechecks <= RECHECKS {
            continue;
        }
        // They may also let clicks through, or lie under something, until then.
        let is_for_hover = matches!(obstacle, Obstacle::Inert | Obstacle::Offscreen)
            || matches!(obstacle, Obstacle::Covered { .. }) && found.page.document.is_transparent(found.id);
        if let (true, 1, Some(record)) = (is_for_hover, rechecks, found.page.document.row_scope_of(found.id)) {
            hover(context, tab, &record).await?;
            continue;
        }
        let now = tab.reader().read(Freshness::Current, deadline).await?;
        return Err(Refusal::obstructed(target.clone(), &now.document, found.id, obstacle).into());
    }
}
