//! What a script's `if` and `each` ask of the page.

use std::sync::Arc;

use browse_page::{Freshness, PageSnapshot, Tab};
use browse_protocol::{Member, Target, Verb, ViewOptions};
use browse_view::{ElementId, Fit, Listing, unread_part};
use tokio::task::block_in_place;

use super::all::{Turn, fitting, unrendered, whose_turn};
use super::start::Start;
use crate::action::outcome::ActionOutcome;
use crate::context::CommandContext;
use crate::failure::{Failure, Refusal};
use crate::locate::Query;

pub(crate) enum Probed {
    /// The first element that fits.
    Presence(Option<ElementId>),
    Members {
        members: Vec<Member>,
        /// Of all the records of their lists.
        keys: Vec<String>,
        /// What may hide more of them.
        unread: Option<String>,
    },
    /// None if its record is there and no longer fits.
    Member {
        member: Option<Member>,
        is_lost: bool,
        /// The uid of the link that a click on its record is meant for.
        link: Option<u64>,
    },
    TooMany(usize),
}

pub(crate) async fn presence(
    context: &mut CommandContext<'_>,
    target: &Target,
    within: Option<&Target>,
) -> Result<Probed, Failure> {
    let tab = context.tab()?;
    let page = context.read(&tab, Freshness::Current).await?;
    match fitting_or_none(context, &tab, &page, target, within).await {
        Err(Failure::Refused(Refusal::Stale { uid, .. })) if *target == Target::Uid(uid) => Ok(Probed::Presence(None)),
        Err(Failure::Refused(Refusal::OutsideScope(_))) => Ok(Probed::Presence(None)),
        found => {
            let is_guess = |&id: &ElementId| matches!(target, Target::Name { name, .. } if page.document.fit(id, name) == Fit::Hint);
            Ok(Probed::Presence(found?.into_iter().find(|id| !is_guess(id))))
        }
    }
}

pub(crate) async fn members(
    context: &mut CommandContext<'_>,
    target: &Target,
    within: Option<&Target>,
    starts_outermost: bool,
    follows_pager: bool,
) -> Result<Probed, Failure> {
    let tab = context.tab()?;
    let start = Start::now(context, &tab, &ViewOptions::default()).await?;
    let page = start.page.clone();
    let found = fitting_or_none(context, &tab, &page, target, within).await?;
    if found.len() > browse_protocol::limits::BATCH_ELEMENTS {
        return Ok(Probed::TooMany(found.len()));
    }
    if starts_outermost {
        context.memory.loop_start = Some(start);
    }
    let uids: Vec<u64> = found.iter().map(|&id| context.memory.uids.number(&page.document, id)).collect();
    tab.reader().add_markup(&page.document, context.deadline).await?;
    let Listing { labels, keys, more } = block_in_place(|| page.document.listing(&found));
    let has_rows = !found.is_empty() || matches!(within, Some(Target::Records { .. }));
    let unread = unrendered(context, &tab, &page.document, &found, more.filter(|_| has_rows && !follows_pager)).await;
    // A pager accounts for the rows that a grid counts and has not drawn.
    let unread = unread.filter(|part| !follows_pager || Some(part) != unread_part(&page.document, None).as_ref());
    let members = context.memory.uids.hold(&page.document, &uids).into_iter().zip(labels);
    Ok(Probed::Members { members: members.map(|(member, label)| Member { label, ..member }).collect(), keys, unread })
}

/// `condition` is given when a member's turn begins. Later in its turn, its own steps may have changed its record.
pub(crate) async fn again(
    context: &mut CommandContext<'_>,
    member: &Member,
    condition: Option<Query<'_>>,
) -> Result<Probed, Failure> {
    let (mut member, mut is_lost, mut link) = (member.clone(), false, None);
    if let (Ok(tab), None) = (context.tab(), context.session.tabs.state.dialog()) {
        match whose_turn(context, &tab, &mut member, condition).await? {
            Turn::NoLongerFits => return Ok(Probed::Member { member: None, is_lost, link }),
            Turn::Found(page) if condition.is_none() => {
                let record = context.memory.uids.follow_member(&mut member, &page.document);
                let title = record.and_then(|record| page.document.key_link(record, &member.label));
                link = title.map(|title| context.memory.uids.number(&page.document, title));
                let now = context.memory.uids.hold(&page.document, &[member.uid]).pop().and_then(|now| now.key);
                member.key =
                    now.filter(|now| member.key.as_ref().is_none_or(|key| key.content != now.content)).or(member.key);
            }
            Turn::Found(_) => {}
            Turn::Lost => is_lost = true,
        }
    }
    Ok(Probed::Member { member: Some(member), is_lost, link })
}

pub(crate) async fn net_change(context: &mut CommandContext<'_>, view: &ViewOptions) -> Result<ActionOutcome, Failure> {
    let start = context.memory.loop_start.take().ok_or(Refusal::NoViewToCompare)?;
    start.net_change(context, Some(Verb::Click), view, true).await
}

async fn fitting_or_none(
    context: &mut CommandContext<'_>,
    tab: &Tab,
    page: &Arc<PageSnapshot>,
    target: &Target,
    within: Option<&Target>,
) -> Result<Vec<ElementId>, Failure> {
    match fitting(context, tab, page, Query { within, ..Query::anywhere(target) }).await {
        Err(failure) if failure.is_miss() => Ok(Vec::new()),
        found => found,
    }
}

pub(super) fn without_query(url: &str) -> &str {
    url.split_once('?').map_or(url, |(path, _)| path)
}
