//! From a uid, a name or a selector to one element.

use std::sync::Arc;
use std::time::Duration;

use browse_page::{Freshness, PageSnapshot, Tab};
use browse_protocol::Target;
use browse_view::{ControlKind, Document, ElementId, FindResult, Scope, UidStatus, Uids};
use tokio::task::block_in_place;

use crate::context::CommandContext;
use crate::failure::{ElementRef, Failure, Refusal, StaleCause};

/// How long a name or a selector waits for its element.
const NAME_PATIENCE: Duration = Duration::from_millis(2000);
const POLL_INTERVAL: Duration = Duration::from_millis(50);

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
    let scope = scope(context, tab, document, query.within).await?;
    let found = match query.target {
        Target::Name { role, name } => by_name(document, role.as_deref(), name, scope.as_ref(), query)?,
        Target::Css(selector) => by_css(context, tab, document, selector, scope.as_ref()).await?,
        Target::Uid(_) | Target::Point { .. } => FindResult::One(find(context, tab, page, query).await?.id),
    };
    match found {
        FindResult::Many(ids) => Ok(ids),
        found => Ok(vec![exactly_one(found, query.target, document)?]),
    }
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
    let scope = scope(context, tab, document, query.within).await?;
    let located = |id, absent| Located { page: page.clone(), id, absent };
    let found = match query.target {
        Target::Uid(uid) => {
            let (id, absent) = by_uid(&mut context.memory.uids, *uid, document)?;
            if !absent && scope.is_some_and(|scope| !document.is_within(id, &scope)) {
                return Err(Refusal::OutsideScope(ElementRef::new(document, id)).into());
            }
            return Ok(located(id, absent));
        }
        Target::Name { role, name } => by_name(document, role.as_deref(), name, scope.as_ref(), query)?,
        Target::Css(selector) => by_css(context, tab, document, selector, scope.as_ref()).await?,
        Target::Point { .. } => return Err(Refusal::PointNotUsable.into()),
    };
    Ok(located(exactly_one(found, query.target, document)?, false))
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
    };
    let scope = document.scope_of(exactly_one(found, target, document)?);
    Ok(Some(scope.ok_or_else(|| Refusal::ScopeNotShown(target.clone()))?))
}

fn by_name(
    document: &Arc<Document>,
    role: Option<&str>,
    name: &str,
    scope: Option<&Scope>,
    query: Query<'_>,
) -> Result<FindResult, Refusal> {
    let found = document.find(role, name, scope, query.want);
    if query.for_click && role.is_none() { without_mentions(found, name, query.target, document) } else { Ok(found) }
}

fn without_mentions(
    found: FindResult,
    name: &str,
    target: &Target,
    document: &Arc<Document>,
) -> Result<FindResult, Refusal> {
    let ids = match found {
        FindResult::One(id) => vec![id],
        FindResult::Many(ids) => ids,
        FindResult::None { .. } => return Ok(found),
    };
    let (mentions, labels): (Vec<_>, Vec<_>) = ids.into_iter().partition(|id| document.is_mention(*id, name));
    match labels[..] {
        [] => Err(Refusal::OnlyMentioned { target: target.clone(), document: document.clone(), mentions }),
        [id] => Ok(FindResult::One(id)),
        _ => Ok(FindResult::Many(labels)),
    }
}

fn exactly_one(found: FindResult, target: &Target, document: &Arc<Document>) -> Result<ElementId, Refusal> {
    let (target, document) = (target.clone(), document.clone());
    match found {
        FindResult::One(id) => Ok(id),
        FindResult::Many(candidates) => Err(Refusal::Ambiguous { target, document, candidates }),
        FindResult::None { nearest } => Err(Refusal::NotFound { target, document, nearest }),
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
    let mut found = tab.select_css(selector, None, context.deadline).await?;
    if let Some(scope) = scope {
        // Both tests are needed: the tree lacks some elements, and a heading's section is not one DOM element.
        let inside = match tab.element(scope.element(), context.deadline).await {
            Ok(element) => tab.select_css(selector, Some(&element), context.deadline).await?,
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
