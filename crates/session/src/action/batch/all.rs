//! Every element that a target stands for, and whether each still does when its turn comes.

use std::collections::HashSet;
use std::sync::Arc;

use browse_page::{Freshness, PageSnapshot, Tab};
use browse_protocol::{Condition, Member, Target, roles};
use browse_view::{ControlKind, Document, ElementId, FindResult, Fit, More, UidStatus, Uids, quote, without_count};

use crate::context::CommandContext;
use crate::failure::{Failure, Refusal};
use crate::locate::{Query, find_all, miss, records_where, scope, undrawn};

/// `if dialog` asks whether one is open, whatever else has that word.
const ROLES_OF_EVENTS: [&str; 3] = ["dialog", "alertdialog", "alert"];

/// These stand for the records themselves.
const RECORD_WORDS: [&str; 2] = ["row", "record"];

/// Those that fit now and are shown, in page order. A role's word stands for all of that role, unless it is a control's
/// whole name.
pub(super) async fn fitting(
    context: &mut CommandContext<'_>,
    tab: &Tab,
    page: &Arc<PageSnapshot>,
    query: Query<'_>,
) -> Result<Vec<ElementId>, Failure> {
    let is_record = matches!(query.target, Target::Name { role: None, name } if RECORD_WORDS.contains(&&**name));
    if let Some(Target::Records { conditions, within }) = query.within.filter(|_| is_record) {
        return records(context, tab, page, query.target, conditions, within.as_deref()).await;
    }
    let mut found = find_all(context, tab, page, query).await;
    if let Target::Name { role: None, name } = query.target
        && roles::is_role(name)
        && name.starts_with(char::is_lowercase)
    {
        let document = &page.document;
        let is_so_named =
            |&id: &ElementId| document.control_around(id).is_some() && document.fit(id, name) == Fit::Whole;
        let is_a_name =
            !ROLES_OF_EVENTS.contains(&&**name) && found.as_ref().is_ok_and(|ids| ids.iter().all(is_so_named));
        if !is_a_name && !found.as_ref().is_err_and(|failure| !failure.is_miss()) {
            let any_name = Target::Name { role: Some(name.clone()), name: String::new() };
            found = find_all(context, tab, page, Query { target: &any_name, ..query }).await;
        }
    }
    if is_record && found.as_ref().is_err_and(Failure::is_miss) {
        // Cards are rows too, to whoever writes a script before looking.
        return records(context, tab, page, query.target, &[], query.within).await;
    }
    let mut shown = Vec::new();
    for id in if is_record { page.document.without_other_rows(found?) } else { found? } {
        if page.document.element(id).is_some() || is_shown(context, tab, id).await {
            shown.push(id);
        }
    }
    // A word in two cells of a row stands for that row once.
    if let Target::Name { role: None, name } = query.target
        && !roles::is_role(name)
        && query.want == ControlKind::Any
    {
        let (document, mut rows) = (&page.document, HashSet::new());
        let is_command = |id: ElementId| {
            let control = document.control_around(id).and_then(|control| document.element(control));
            control.is_some_and(|it| {
                !matches!(it.seen_role(), "link" | "cell" | "row") || document.fit(it.id, name) == Fit::Whole
            })
        };
        shown.retain(|&id| is_command(id) || document.row_scope_of(id).is_none_or(|row| rows.insert(row.element())));
    }
    if shown.is_empty() {
        return Err(Refusal::NotFound(Box::new(miss(context, &page.document, query.target, Vec::new()))).into());
    }
    Ok(shown)
}

async fn records(
    context: &mut CommandContext<'_>,
    tab: &Tab,
    page: &Arc<PageSnapshot>,
    target: &Target,
    conditions: &[Condition],
    within: Option<&Target>,
) -> Result<Vec<ElementId>, Failure> {
    let found = records_where(context, tab, &page.document, conditions, within).await?.records;
    let nothing = || Refusal::NotFound(Box::new(miss(context, &page.document, target, Vec::new()))).into();
    if found.is_empty() { Err(nothing()) } else { Ok(found) }
}

pub(super) enum Turn {
    Found(Arc<PageSnapshot>),
    /// Its record is there, and does not meet the condition any more.
    NoLongerFits,
    Lost,
}

/// Finds a member on the page as it is now, and gives it its present uid.
pub(super) async fn whose_turn(
    context: &mut CommandContext<'_>,
    tab: &Tab,
    member: &mut Member,
    condition: Option<Query<'_>>,
) -> Result<Turn, Failure> {
    let page = context.read(tab, Freshness::Current).await?;
    context.memory.uids.catch_up(&page.document);
    let Some(id) = context.memory.uids.follow_member(member, &page.document) else { return Ok(Turn::Lost) };
    // The action itself says that a dialog is in the way.
    let condition = condition.filter(|_| page.document.blocking_overlay_role().is_none());
    let Some(query) = condition else { return Ok(Turn::Found(page)) };
    let fits = match fitting_again(context, tab, &page, query).await? {
        Some(found) => found.contains(&id) || fits_by_itself(context, tab, &page, id, query).await?,
        None => true,
    };
    Ok(if fits { Turn::Found(page) } else { Turn::NoLongerFits })
}

/// A name finds only what fits it best, so an element may drop out because something else on the page has changed. This
/// looks at its own record alone.
async fn fits_by_itself(
    context: &mut CommandContext<'_>,
    tab: &Tab,
    page: &Arc<PageSnapshot>,
    id: ElementId,
    query: Query<'_>,
) -> Result<bool, Failure> {
    let document = &page.document;
    if let Some(Target::Records { .. }) = query.within {
        return Ok(false);
    }
    let Some(record) = document.row_scope_of(id).or_else(|| document.scope_of(id)) else { return Ok(false) };
    let says = |name: &str| document.contains_text_in(without_count(name), Some(&record));
    let is_in_scope = match query.within {
        Some(Target::Name { name, .. }) if says(name) => true,
        within => {
            scope(context, tab, document, within).await.is_ok_and(|it| it.is_none_or(|it| document.is_within(id, &it)))
        }
    };
    let own = Target::Uid(context.memory.uids.number(document, record.element()));
    let found = fitting_again(context, tab, page, Query { within: Some(&own), ..query }).await?;
    Ok(is_in_scope && found.is_none_or(|found| !found.is_empty()))
}

/// What fits after some inputs, which may have changed a count in a name. None if a uid in the query has ended.
pub(super) async fn fitting_again(
    context: &mut CommandContext<'_>,
    tab: &Tab,
    page: &Arc<PageSnapshot>,
    query: Query<'_>,
) -> Result<Option<Vec<ElementId>>, Failure> {
    let uncounted = query.within.and_then(|within| match within {
        Target::Name { role, name } if without_count(name) != name => {
            Some(Target::Name { role: role.clone(), name: without_count(name).to_owned() })
        }
        _ => None,
    });
    let mut found = fitting(context, tab, page, query).await;
    if uncounted.is_some() && found.as_ref().is_err_and(Failure::is_miss) {
        found = fitting(context, tab, page, Query { within: uncounted.as_ref(), ..query }).await;
    }
    match found {
        Err(failure) if failure.is_miss() => Ok(Some(Vec::new())),
        Err(Failure::Refused(refusal)) if !matches!(refusal, Refusal::Condition(_)) => Ok(None),
        found => found.map(Some),
    }
}

/// Words for what may hold more elements like these than the page has drawn.
pub(super) async fn unrendered(
    context: &CommandContext<'_>,
    tab: &Tab,
    document: &Document,
    found: &[ElementId],
    more: Option<More>,
) -> Option<String> {
    let behind = |more: More| format!("the list goes on behind {}; `each … --next` follows it", quote(&more.name));
    let last = found.last().map(|&last| document.row_scope_of(last).map_or(last, |row| row.element()));
    undrawn(context, tab, document, None, last).await.or(more.map(behind))
}

/// A selector also finds elements that the tree lacks, hidden or not.
async fn is_shown(context: &CommandContext<'_>, tab: &Tab, id: ElementId) -> bool {
    let Ok(element) = tab.runtime().element(id, context.deadline).await else { return false };
    tab.runtime().presence(&element, context.deadline).await.is_ok_and(|presence| presence.connected && presence.shown)
}

/// `1,250` reads as two uids. It is a name if a control has just that one, or if it is a text and no list of live uids.
pub(super) fn number_as_name(list: &[u64], document: &Document, uids: &mut Uids) -> Option<Target> {
    let name = list.iter().map(u64::to_string).collect::<Vec<_>>().join(",");
    let found = match document.find(None, &name, None, ControlKind::Any) {
        FindResult::One(id) => vec![id],
        FindResult::Many(ids) => ids,
        FindResult::None { .. } => return None,
    };
    let controls = document.controls();
    let is_so_named = |id: &ElementId| controls.contains(id) && document.element(*id).is_some_and(|it| it.name == name);
    let all_live = list.iter().all(|uid| matches!(uids.check(*uid, document), UidStatus::Live(_)));
    (!all_live || found.iter().any(is_so_named)).then_some(Target::Name { role: None, name })
}
