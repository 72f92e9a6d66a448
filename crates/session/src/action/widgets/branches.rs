//! Opens and closes what has levels, and finds an item by its path: in a tree, a cascade or a section.

use browse_page::{Branch, Fault, Point, match_option};
use browse_protocol::Code;
use browse_view::{BackendId, clip, quote};

use super::hand::{Hand, refuse};
use super::values::is_same;
use crate::failure::Failure;
use crate::outcome::{Kept, Note};

/// The most items that are opened in the search for one whose path was not given.
const MAX_OPENED: usize = 120;
const MAX_WHEEL_TURNS: usize = 60;
const WHEEL_PIXELS: f64 = 160.0;

async fn under(hand: &Hand<'_, '_>, parent: Option<BackendId>) -> Result<Vec<Branch>, Fault> {
    let parent = match parent {
        Some(node) => Some(hand.part(node).await?),
        None => None,
    };
    hand.tab.widgets().branches(&hand.element, parent.as_ref(), hand.deadline).await
}

async fn reread(hand: &Hand<'_, '_>, branch: &Branch) -> Result<Branch, Fault> {
    hand.tab.widgets().branch(&hand.part(branch.node).await?, hand.deadline).await
}

/// The item with this name on the highest level that has one.
fn named(items: &[Branch], name: &str) -> Result<Branch, Failure> {
    let mut exact: Vec<&Branch> = items.iter().filter(|item| is_same(&item.text, name)).collect();
    exact.sort_by(|a, b| a.depth.total_cmp(&b.depth));
    match exact[..] {
        [first, second, ..] if second.depth - first.depth < 1.0 => Err(refuse(
            Code::AmbiguousTarget,
            format!("several items are {}; give its path, as in `a > b`", quote(&clip(name, 80))),
        )),
        [first, ..] => Ok(first.clone()),
        [] => Ok(items[match_option(&items.iter().map(|item| (&*item.text, "")).collect::<Vec<_>>(), name)?].clone()),
    }
}

/// Looks among the items under `parent`, and scrolls a tree that draws only some of them.
async fn find(hand: &mut Hand<'_, '_>, parent: Option<&Branch>, name: &str) -> Result<Branch, Failure> {
    let mut items = under(hand, parent.map(|parent| parent.node)).await?;
    let mut seen = items.clone();
    for _ in 0..MAX_WHEEL_TURNS {
        let Some(last) =
            items.last().filter(|last| last.in_tree && !items.iter().any(|item| is_same(&item.text, name)))
        else {
            break;
        };
        let row = hand.part(last.node).await?;
        if !hand.tab.pointer().is_in_virtual_list(&row, hand.deadline).await? {
            break;
        }
        let Some(aim) = hand.tab.pointer().aim_inside(&row, Point { x: 0.5, y: 0.5 }, hand.deadline).await? else {
            break;
        };
        hand.tab.pointer().wheel(aim.point, 0.0, WHEEL_PIXELS, hand.deadline).await?;
        hand.settle().await?;
        // The parent may have been scrolled out of the page, so its children are known by their depth.
        let all = hand.tab.widgets().branches(&row, None, hand.deadline).await?;
        let all = if all.is_empty() { under(hand, None).await? } else { all };
        let start = all.iter().rposition(|item| item.text == last.text).map_or(0, |at| at + 1);
        let is_child = |item: &Branch| parent.is_none_or(|parent| item.depth > parent.depth + 1.0);
        items = all.into_iter().skip(start).take_while(is_child).collect();
        seen.extend(items.iter().cloned());
    }
    named(if items.iter().any(|item| is_same(&item.text, name)) { &items } else { &seen }, name)
}

/// Returns whether it is now as wanted. It tries the arrow, an arrow key, and then the item itself.
async fn set_open(hand: &mut Hand<'_, '_>, branch: &Branch, is_open: bool) -> Result<bool, Failure> {
    let mut now = branch.clone();
    for attempt in 0..3 {
        match (attempt, now.toggle) {
            _ if now.expanded != Some(!is_open) => break,
            (0, Some(toggle)) => hand.click(toggle).await?,
            (1, _) if now.in_tree && hand.tab.keyboard().focus(&hand.part(now.node).await?, hand.deadline).await? => {
                hand.key(if is_open { "ArrowRight" } else { "ArrowLeft" }).await?;
            }
            // A click on an item that has an arrow would choose it.
            (2, None) => hand.click(now.label).await?,
            _ => continue,
        }
        now = match hand.tab.runtime().presence(&hand.part(now.node).await?, hand.deadline).await?.connected {
            true => reread(hand, &now).await?,
            // It was redrawn, and the report tells how.
            false => return Ok(true),
        };
    }
    Ok(now.expanded == Some(is_open))
}

/// The items of a cascade do not say whether they are open, and a second click does no harm.
async fn open_level(hand: &mut Hand<'_, '_>, branch: &Branch) -> Result<(), Failure> {
    match branch.expanded {
        _ if branch.disabled => {
            Err(refuse(Code::ElementDisabled, format!("{} is disabled; choose another", quote(&branch.text))))
        }
        Some(_) if branch.in_tree || branch.toggle.is_some() => set_open(hand, branch, true).await.map(drop),
        Some(true) => Ok(()),
        _ => hand.click(branch.label).await,
    }
}

/// Opens each level of a path in the widget's open panel, and gives its last item.
async fn reach(hand: &mut Hand<'_, '_>, mut parent: Option<Branch>, levels: &[&str]) -> Result<Branch, Failure> {
    let mut trail: Vec<Branch> = parent.iter().cloned().collect();
    for name in levels {
        if let Some(above) = &mut parent {
            open_level(hand, above).await?;
            let is_gone = !hand.tab.runtime().presence(&hand.part(above.node).await?, hand.deadline).await?.connected;
            if is_gone {
                // Opening has redrawn the tree, so the way here is followed again.
                let mut again = None;
                for level in &trail {
                    again = Some(find(hand, again.as_ref(), &level.text).await?);
                }
                parent = again;
            }
        }
        let found = find(hand, parent.as_ref(), name).await?;
        trail.push(found.clone());
        parent = Some(found);
    }
    parent.ok_or_else(|| Fault::Gone.into())
}

/// Opens every item of a tree, to find the one with this name. It must be the only one.
async fn search(hand: &mut Hand<'_, '_>, name: &str) -> Result<Branch, Failure> {
    let mut tried = Vec::new();
    for _ in 0..MAX_OPENED {
        let items = under(hand, None).await?;
        let is_closed = |item: &&Branch| {
            item.expanded == Some(false) && item.toggle.is_some() && !item.disabled && !tried.contains(&item.node)
        };
        let Some(closed) = items.iter().find(is_closed) else { break };
        tried.push(closed.node);
        if let Some(toggle) = closed.toggle {
            hand.click(toggle).await?;
        }
    }
    let mut items = under(hand, None).await?;
    items.iter_mut().for_each(|item| item.depth = 0.0);
    named(&items, name)
}

/// A path need not start at the top.
pub(super) async fn reach_or_search(hand: &mut Hand<'_, '_>, levels: &[&str]) -> Result<Branch, Failure> {
    let first = match reach(hand, None, &levels[..1]).await {
        Err(failure) if failure.code() == Some(Code::OptionNotFound) => search(hand, levels[0]).await?,
        first => first?,
    };
    reach(hand, Some(first), &levels[1..]).await
}

/// `expand` and `collapse`.
pub(crate) async fn expand(hand: &mut Hand<'_, '_>, path: &[String], is_open: bool) -> Result<(), Failure> {
    hand.mark_shown().await?;
    let first = hand.tab.widgets().branch(&hand.element, hand.deadline).await?;
    let mut hand = hand.on(first.node).await?;
    let last = reach(&mut hand, Some(first), &path.iter().map(String::as_str).collect::<Vec<_>>()).await?;
    if last.expanded.is_none() {
        let what = quote(&clip(&last.text, 80));
        return Err(refuse(
            Code::WrongElement,
            format!("{what} does not show whether it is open; `click` it if it opens"),
        ));
    }
    if !set_open(&mut hand, &last, is_open).await? {
        let kept = Kept::State(if is_open { "it collapsed" } else { "it expanded" });
        hand.input.action.trace.notes.push(Note::Kept(kept));
    }
    Ok(())
}
