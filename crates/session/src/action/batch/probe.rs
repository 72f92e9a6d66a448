//! What a script's `if` and `each` ask of the page.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use browse_page::{Freshness, PageSnapshot, Tab};
use browse_protocol::{Member, Target, Verb, ViewOptions};
use browse_view::{Document, ElementId, UidStatus};

use super::all::fitting;
use super::start::Start;
use crate::action::outcome::ActionOutcome;
use crate::context::CommandContext;
use crate::failure::{Failure, Refusal};
use crate::locate::Query;

pub(crate) enum Probed {
    Presence(bool),
    Members(Vec<Member>),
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
        Err(Failure::Refused(Refusal::Stale { uid, .. })) if *target == Target::Uid(uid) => Ok(Probed::Presence(false)),
        Err(Failure::Refused(Refusal::OutsideScope(_))) => Ok(Probed::Presence(false)),
        found => Ok(Probed::Presence(!found?.is_empty())),
    }
}

pub(crate) async fn members(
    context: &mut CommandContext<'_>,
    target: &Target,
    within: Option<&Target>,
    outermost: bool,
) -> Result<Probed, Failure> {
    let tab = context.tab()?;
    let start = Start::now(context, &tab, &ViewOptions::default()).await?;
    let page = start.page.clone();
    let found = fitting_or_none(context, &tab, &page, target, within).await?;
    if found.len() > browse_protocol::limits::BATCH_ELEMENTS {
        return Ok(Probed::TooMany(found.len()));
    }
    if outermost {
        context.memory.loop_start = Some(start);
    }
    let keys: HashMap<_, _> =
        by_key(context, &tab, &page, target).await?.into_iter().map(|(key, id)| (id, key)).collect();
    let member = |id| Member { uid: context.memory.uids.number(&page.document, id), key: keys.get(&id).cloned() };
    Ok(Probed::Members(found.into_iter().map(member).collect()))
}

/// A member that cannot be told for certain keeps its old uid, which the next step then refuses.
pub(crate) async fn again(
    context: &mut CommandContext<'_>,
    target: &Target,
    member: &Member,
) -> Result<Probed, Failure> {
    let mut member = member.clone();
    if let (Some(key), Ok(tab), None) = (&member.key, context.tab(), context.session.tabs.state.dialog()) {
        let page = context.read(&tab, Freshness::Current).await?;
        context.memory.uids.catch_up(&page.document);
        if !matches!(context.memory.uids.check(member.uid, &page.document), UidStatus::Live(_))
            && let Some(id) = by_key(context, &tab, &page, target).await?.get(key)
        {
            member.uid = context.memory.uids.number(&page.document, *id);
        }
    }
    Ok(Probed::Members(vec![member]))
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

/// The elements anywhere on the page that fit, and whose key no other one has.
async fn by_key(
    context: &mut CommandContext<'_>,
    tab: &Tab,
    page: &Arc<PageSnapshot>,
    target: &Target,
) -> Result<HashMap<String, ElementId>, Failure> {
    let mut keyed: HashMap<String, Option<ElementId>> = HashMap::new();
    if matches!(target, Target::Name { .. } | Target::Css(_)) {
        for id in fitting_or_none(context, tab, page, target, None).await? {
            if let Some(key) = key(&page.document, id) {
                keyed.entry(key).and_modify(|only| *only = None).or_insert(Some(id));
            }
        }
    }
    Ok(keyed.into_iter().filter_map(|(key, id)| Some((key, id?))).collect())
}

fn key(document: &Document, id: ElementId) -> Option<String> {
    let element = document.element(id)?;
    let record = document.element(document.scope_of(id)?.element())?;
    let mut hasher = DefaultHasher::new();
    (without_query(document.url()), element.role, element.name, element.url, record.name).hash(&mut hasher);
    Some(format!("{:x}", hasher.finish()))
}

pub(super) fn without_query(url: &str) -> &str {
    url.split_once('?').map_or(url, |(path, _)| path)
}
