//! From a uid, a name or a selector to one element.

mod elsewhere;
mod on_top;
mod records;

use std::sync::Arc;
use std::time::Duration;

use browse_page::{Freshness, PageSnapshot, Tab};
use browse_protocol::Target;
use browse_view::{
    ControlKind, Document, ElementId, FindResult, Found, Name, Needs, Offer, Scope, UidStatus, Uids, Unresolved,
    Wanted, Within,
};
use tokio::task::block_in_place;

pub(crate) use self::elsewhere::{remember_view, sightings};
use self::on_top::on_top;
pub(crate) use self::records::{is_in_virtual_list, records_where, undrawn};
use crate::context::CommandContext;
use crate::failure::{ElementRef, Failure, Miss, Refusal, StaleCause};

/// How long a name or a selector waits for its element.
const NAME_PATIENCE: Duration = Duration::from_millis(2000);
const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// A form repeats its button above it, below it and in a bar.
const MOST_TWINS: usize = 3;

/// What the user asked for.
#[derive(Clone, Copy)]
pub(crate) struct Query<'a> {
    pub target: &'a Target,
    pub within: Option<&'a Target>,
    pub want: ControlKind,
    /// A word in running text does not count as the target.
    pub for_click: bool,
}

impl<'a> Query<'a> {
    pub fn anywhere(target: &'a Target) -> Self {
        Self { target, within: None, want: ControlKind::Any, for_click: false }
    }

    pub fn needs(self) -> Needs {
        Needs { kind: self.want, click: self.for_click, enabled: self.for_click || self.want != ControlKind::Any }
    }
}

pub(crate) struct Located {
    pub page: Arc<PageSnapshot>,
    pub id: ElementId,
    /// A uid's element that the tree no longer has. It may only be asked why it cannot be reached.
    pub absent: bool,
}

/// Reads the page and finds the target in it, trying again for a while if it is not there yet.
pub(crate) async fn locate(
    context: &mut CommandContext<'_>,
    tab: &Tab,
    query: Query<'_>,
    freshness: Freshness,
) -> Result<Located, Failure> {
    let patience = context.deadline.soft_limit(NAME_PATIENCE);
    loop {
        let page = context.read(tab, freshness).await?;
        match find(context, tab, &page, query).await {
            Err(failure) if failure.is_miss() && !patience.passed() => {
                context.pause(patience.within(POLL_INTERVAL)).await?;
            }
            found => return found,
        }
    }
}

/// Every element that fits, in page order, on the page as it is now. It does not wait, and an error says that none does.
pub(crate) async fn find_all(
    context: &mut CommandContext<'_>,
    tab: &Tab,
    page: &Arc<PageSnapshot>,
    query: Query<'_>,
) -> Result<Vec<ElementId>, Failure> {
    let document = &page.document;
    let Some(name) = name_of(query.target) else {
        let scope = scope(context, tab, document, query.within).await;
        return match (query.target, scope) {
            (Target::Uid(_), _) => Ok(vec![find(context, tab, page, query).await?.id]),
            (_, Err(Failure::Refused(Refusal::Ambiguous { candidates, .. }))) => {
                let mut found = Vec::new();
                for scope in candidates.iter().filter_map(|&part| document.scope_of(part)) {
                    found.push(by_selector(context, tab, document, Some(scope), query).await);
                }
                in_any(found)
            }
            (_, scope) => by_selector(context, tab, document, scope?, query).await,
        };
    };
    let (wanted, found) = match wanted(context, tab, document, name, query).await {
        Err(Failure::Refused(Refusal::Ambiguous { target: Target::Records { .. }, candidates, .. })) => {
            let several = Offer { reason: Unresolved::SeveralScopes, elements: candidates, scope: None };
            (Wanted { name, within: Within::Page, needs: query.needs(), is_exact: context.exact }, Err(several))
        }
        wanted => wanted.map(|wanted| (wanted, document.fitting(&wanted)))?,
    };
    let refuse = |offer| refusal(context, document, query, offer);
    match found {
        Err(Offer { reason: Unresolved::SeveralScopes, elements, .. }) => {
            let scopes = elements.iter().filter_map(|&part| document.scope_of(part));
            in_any(
                scopes
                    .map(|scope| document.fitting(&Wanted { within: Within::Scope(scope), ..wanted }).map_err(refuse)),
            )
        }
        found => found.map_err(refuse),
    }
}

/// What fits in any of several parts, as in `check Select --all --in Overdue`.
fn in_any(parts: impl IntoIterator<Item = Result<Vec<ElementId>, Failure>>) -> Result<Vec<ElementId>, Failure> {
    let (mut found, mut first_miss) = (Vec::new(), None);
    for part in parts {
        match part {
            Ok(ids) => found.extend(ids.into_iter().filter(|id| !found.contains(id)).collect::<Vec<_>>()),
            Err(failure) if failure.is_miss() => first_miss = first_miss.or(Some(failure)),
            Err(failure) => return Err(failure),
        }
    }
    first_miss.filter(|_| found.is_empty()).map_or(Ok(found), Err)
}

/// As [`find_all`], but it reads the page, and tries again for a while if nothing fits yet.
pub(crate) async fn locate_all(
    context: &mut CommandContext<'_>,
    tab: &Tab,
    query: Query<'_>,
    freshness: Freshness,
) -> Result<(Arc<PageSnapshot>, Vec<ElementId>), Failure> {
    let patience = context.deadline.soft_limit(NAME_PATIENCE);
    loop {
        let page = context.read(tab, freshness).await?;
        match find_all(context, tab, &page, query).await {
            Err(failure) if failure.is_miss() && !patience.passed() => {
                context.pause(patience.within(POLL_INTERVAL)).await?;
            }
            found => return found.map(|ids| (page, ids)),
        }
    }
}

pub(crate) async fn find(
    context: &mut CommandContext<'_>,
    tab: &Tab,
    page: &Arc<PageSnapshot>,
    query: Query<'_>,
) -> Result<Located, Failure> {
    let document = &page.document;
    let located = |id, absent| Located { page: page.clone(), id, absent };
    let Some(name) = name_of(query.target) else {
        let scope = scope(context, tab, document, query.within).await?;
        let Target::Uid(uid) = query.target else {
            let found = by_selector(context, tab, document, scope, query).await?;
            return Ok(located(only_one(found, query.target, document)?, false));
        };
        let (id, absent) = by_uid(&mut context.memory.uids, *uid, document)?;
        if !absent && scope.is_some_and(|scope| !document.is_within(id, &scope)) {
            return Err(Refusal::OutsideScope(ElementRef::new(document, id)).into());
        }
        return Ok(located(id, absent));
    };
    let wanted = wanted(context, tab, document, name, query).await?;
    let Found { fitting, meant } =
        document.resolve(&wanted).map_err(|offer| refusal(context, document, query, offer))?;
    let has_appeared = |id: ElementId| {
        let shown_on = |page: &Document| {
            let mut found = page.fitting(&Wanted { within: Within::Page, ..wanted }).unwrap_or_default();
            found.retain(|&id| !page.is_transparent(id));
            found
        };
        let mut earlier = context.memory.before_actions.iter().filter(|before| before.url() == document.url());
        earlier.any(|before| {
            Some(shown_on(before)).is_some_and(|then| !then.contains(&id) && then.len() < shown_on(document).len())
        })
    };
    // Only the page knows what lies on top. That is meant even if it is disabled, and then the action is refused.
    let top = if fitting.len() > 1 { on_top(context, tab, &fitting, has_appeared).await } else { None };
    let may_be_twins =
        top.is_none() && (2..=MOST_TWINS).contains(&meant.len()) && !document.are_in_like_records(&meant);
    if may_be_twins && tab.runtime().do_the_same(&meant, context.deadline).await.unwrap_or(false) {
        return Ok(located(meant[0], false));
    }
    Ok(located(top.map_or_else(|| only_one(meant, query.target, document), Ok)?, false))
}

fn name_of(target: &Target) -> Option<Name<'_>> {
    match target {
        Target::Name { role, name } => Some((role.as_deref(), name)),
        Target::Uid(_) | Target::Css(_) | Target::Point { .. } | Target::Records { .. } => None,
    }
}

async fn wanted<'a>(
    context: &mut CommandContext<'_>,
    tab: &Tab,
    document: &Arc<Document>,
    name: Name<'a>,
    query: Query<'a>,
) -> Result<Wanted<'a>, Failure> {
    let named = query.within.and_then(name_of).map(Within::Named);
    let scope = scope(context, tab, document, query.within.filter(|_| named.is_none())).await?;
    let within = named.or(scope.map(Within::Scope)).unwrap_or(Within::Page);
    Ok(Wanted { name, within, needs: query.needs(), is_exact: context.exact })
}

fn refusal(context: &CommandContext<'_>, document: &Arc<Document>, query: Query<'_>, offer: Offer) -> Failure {
    let Offer { reason, elements, scope } = offer;
    let part = query.within.unwrap_or(query.target);
    let missed = |nearest| Box::new(Miss { want: query.want, scope, ..miss(context, document, query.target, nearest) });
    Failure::from(match reason {
        Unresolved::NoScope => {
            Refusal::NotFound(Box::new(Miss { is_scope: true, ..miss(context, document, part, elements) }))
        }
        Unresolved::SeveralScopes => {
            Refusal::Ambiguous { target: part.clone(), document: document.clone(), candidates: elements }
        }
        Unresolved::NotFound => Refusal::NotFound(missed(elements)),
        Unresolved::OnlyMentioned => Refusal::OnlyMentioned(missed(elements)),
    })
}

/// The elements that fit a selector, of which there is at least one.
async fn by_selector(
    context: &CommandContext<'_>,
    tab: &Tab,
    document: &Arc<Document>,
    scope: Option<Scope>,
    query: Query<'_>,
) -> Result<Vec<ElementId>, Failure> {
    let Target::Css(selector) = query.target else { return Err(Refusal::PointNotUsable.into()) };
    let mut found = by_css(context, tab, document, selector, scope.as_ref()).await?.into_ids();
    let within = query.within.and_then(name_of).filter(|_| context.exact);
    found.retain(|&id| within.is_none_or(|(_, within)| document.fits_exactly(id, None, Some(within))));
    let offer = || Offer { reason: Unresolved::NotFound, elements: Vec::new(), scope };
    if found.is_empty() { Err(refusal(context, document, query, offer())) } else { Ok(found) }
}

pub(crate) fn miss(
    context: &CommandContext<'_>,
    document: &Arc<Document>,
    target: &Target,
    nearest: Vec<ElementId>,
) -> Miss {
    let (target, document, before) = (target.clone(), document.clone(), context.memory.before_actions.last().cloned());
    let meaning = context.memory.model.shared();
    Miss { target, document, nearest, want: ControlKind::Any, scope: None, is_scope: false, before, meaning }
}

/// The part of the page that `--in` names. Every command that uses uids with a new document comes through here first.
pub(crate) async fn scope(
    context: &mut CommandContext<'_>,
    tab: &Tab,
    document: &Arc<Document>,
    within: Option<&Target>,
) -> Result<Option<Scope>, Failure> {
    block_in_place(|| context.memory.uids.catch_up(document));
    let Some(target) = within else { return Ok(None) };
    let found = match target {
        Target::Name { role, name } => match document.scope(role.as_deref(), name) {
            Ok(scope) => return Ok(Some(scope)),
            Err(found) => found,
        },
        Target::Uid(uid) => FindResult::One(by_uid(&mut context.memory.uids, *uid, document)?.0),
        Target::Css(selector) => by_css(context, tab, document, selector, None).await?,
        Target::Point { .. } => return Err(Refusal::PointNotUsable.into()),
        Target::Records { conditions, within } => {
            match records_where(context, tab, document, conditions, within.as_deref()).await?.records {
                records if records.is_empty() => FindResult::None { nearest: Vec::new() },
                records => FindResult::Many(records),
            }
        }
    };
    if let FindResult::None { nearest } = found {
        return Err(
            Refusal::NotFound(Box::new(Miss { is_scope: true, ..miss(context, document, target, nearest) })).into()
        );
    }
    let scope = document.scope_of(only_one(found.into_ids(), target, document)?);
    Ok(Some(scope.ok_or_else(|| Refusal::ScopeNotShown(target.clone()))?))
}

fn only_one(found: Vec<ElementId>, target: &Target, document: &Arc<Document>) -> Result<ElementId, Refusal> {
    match found[..] {
        [id] => Ok(id),
        _ => Err(Refusal::Ambiguous { target: target.clone(), document: document.clone(), candidates: found }),
    }
}

/// The uid's element, and whether it is absent from the tree.
fn by_uid(uids: &mut Uids, uid: u64, document: &Arc<Document>) -> Result<(ElementId, bool), Refusal> {
    match uids.check(uid, document) {
        UidStatus::Live(id) => Ok((id, false)),
        UidStatus::Absent(id) => Ok((id, true)),
        UidStatus::Unknown => Err(Refusal::UnknownUid(uid)),
        UidStatus::Left => Err(Refusal::Stale { uid, cause: StaleCause::PageLeft }),
        UidStatus::Recycled { now } => {
            let moved_to = now.and_then(|now| uids.successor(uid, document).filter(|twin| *twin != now));
            let [now, moved_to] = [now, moved_to].map(|id| id.map(|id| ElementRef::new(document, id)));
            Err(Refusal::Stale { uid, cause: StaleCause::Recycled { now, moved_to } })
        }
    }
}

async fn by_css(
    context: &CommandContext<'_>,
    tab: &Tab,
    document: &Document,
    selector: &str,
    scope: Option<&Scope>,
) -> Result<FindResult, Failure> {
    let mut found = tab.runtime().select_css(selector, None, context.deadline).await?;
    if let Some(scope) = scope {
        // Both tests are needed: the tree lacks some elements, and a heading's section is not one DOM element.
        let inside = match tab.runtime().element(scope.element(), context.deadline).await {
            Ok(element) => tab.runtime().select_css(selector, Some(&element), context.deadline).await?,
            Err(_) => Vec::new(),
        };
        found.retain(|id| document.is_within(*id, scope));
        found.extend(inside.into_iter().filter(|id| !found.contains(id)).collect::<Vec<_>>());
    }
    Ok(match found[..] {
        [] => FindResult::None { nearest: Vec::new() },
        [id] => FindResult::One(id),
        _ => FindResult::Many(found),
    })
}
