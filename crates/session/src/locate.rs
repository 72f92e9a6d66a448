//! From a uid, a name or a selector to one element.

mod elsewhere;
mod on_top;

use std::sync::Arc;
use std::time::Duration;

use browse_page::{Freshness, PageSnapshot, Tab};
use browse_protocol::Target;
use browse_view::{ControlKind, Document, ElementId, FindResult, Needs, Scope, UidStatus, Uids};
use tokio::task::block_in_place;

pub(crate) use self::elsewhere::{remember_view, sightings};
use self::on_top::on_top;
use crate::context::CommandContext;
use crate::failure::{ElementRef, Failure, Miss, Refusal, StaleCause};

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

    /// Whether `--exact` lets the names stand for this element.
    fn is_exact_for(self, document: &Document, id: ElementId) -> bool {
        let name = |target: &'a Target| match target {
            Target::Name { name, .. } => Some(name.as_str()),
            Target::Uid(_) | Target::Css(_) | Target::Point { .. } => None,
        };
        document.fits_exactly(id, name(self.target), self.within.and_then(name))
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
    let scope = match scope(context, tab, document, query.within).await {
        Err(Failure::Refused(Refusal::Ambiguous { candidates, .. })) if !matches!(query.target, Target::Uid(_)) => {
            return fits_in_each(context, tab, document, &candidates, query).await;
        }
        scope => scope?,
    };
    match query.target {
        Target::Uid(_) => Ok(vec![find(context, tab, page, query).await?.id]),
        _ => fits(context, tab, document, scope, query).await,
    }
}

/// What fits in any of several parts, as in `check Select --all --in Overdue`.
async fn fits_in_each(
    context: &CommandContext<'_>,
    tab: &Tab,
    document: &Arc<Document>,
    parts: &[ElementId],
    query: Query<'_>,
) -> Result<Vec<ElementId>, Failure> {
    let (mut found, mut first_miss) = (Vec::new(), None);
    for scope in parts.iter().filter_map(|&part| document.scope_of(part)) {
        match fits(context, tab, document, Some(scope), query).await {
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
    let failure = match find_in_scope(context, tab, &page.document, query).await {
        Ok((id, absent)) => return Ok(Located { page: page.clone(), id, absent }),
        Err(failure) => failure,
    };
    let is_unclear = failure.is_miss() || matches!(failure, Failure::Refused(Refusal::Ambiguous { .. }));
    let (Target::Name { role, name }, Some(Target::Name { role: part_role, name: part }), true) =
        (query.target, query.within, is_unclear)
    else {
        return Err(failure);
    };
    let found = page.document.find_by_both((role.as_deref(), name), (part_role.as_deref(), part), query.needs());
    let found = found.filter(|&id| !query.for_click || !page.document.is_mention(id, name));
    let found = found.filter(|&id| !context.exact || query.is_exact_for(&page.document, id));
    found.map(|id| Located { page: page.clone(), id, absent: false }).ok_or(failure)
}

/// The element, and whether it is absent from the tree.
async fn find_in_scope(
    context: &mut CommandContext<'_>,
    tab: &Tab,
    document: &Arc<Document>,
    query: Query<'_>,
) -> Result<(ElementId, bool), Failure> {
    let scope = scope(context, tab, document, query.within).await?;
    if let Target::Uid(uid) = query.target {
        let (id, absent) = by_uid(&mut context.memory.uids, *uid, document)?;
        if !absent && scope.is_some_and(|scope| !document.is_within(id, &scope)) {
            return Err(Refusal::OutsideScope(ElementRef::new(document, id)).into());
        }
        return Ok((id, absent));
    }
    let mut found = fits(context, tab, document, scope, query).await?;
    if let (Target::Name { role, name }, 2..) = (query.target, found.len()) {
        let has_appeared = |id: ElementId| {
            context.memory.before_actions.iter().filter(|before| before.url() == document.url()).any(|before| {
                let mut then = before.find(role.as_deref(), name, None, query.want).into_ids();
                then.retain(|&id| !before.is_transparent(id));
                let now = document.find(role.as_deref(), name, None, query.want).into_ids();
                !then.contains(&id) && then.len() < now.iter().filter(|&&id| !document.is_transparent(id)).count()
            })
        };
        // What is on top is meant even if it is disabled, and then the action is refused.
        let for_ticked = document.only_one_outside_ticked_rows(&found);
        found = match on_top(context, tab, &found, has_appeared).await.or(for_ticked) {
            Some(top) => vec![top],
            None => document.likeliest(&found, name, query.needs()),
        };
    }
    Ok((only_one(found, query.target, document)?, false))
}

/// The elements that fit a name or a selector, of which there is at least one.
async fn fits(
    context: &CommandContext<'_>,
    tab: &Tab,
    document: &Arc<Document>,
    scope: Option<Scope>,
    query: Query<'_>,
) -> Result<Vec<ElementId>, Failure> {
    let miss = |nearest| Box::new(Miss { want: query.want, scope, ..miss(context, document, query.target, nearest) });
    let found = match query.target {
        Target::Name { role, name } => document.find(role.as_deref(), name, scope.as_ref(), query.want),
        Target::Css(selector) => by_css(context, tab, document, selector, scope.as_ref()).await?,
        Target::Uid(_) | Target::Point { .. } => return Err(Refusal::PointNotUsable.into()),
    };
    let found = match found {
        FindResult::None { nearest } => return Err(Refusal::NotFound(miss(nearest)).into()),
        found => found.into_ids(),
    };
    let (found, loose): (Vec<_>, Vec<_>) =
        found.into_iter().partition(|&id| !context.exact || query.is_exact_for(document, id));
    if found.is_empty() {
        return Err(Refusal::NotFound(miss(loose)).into());
    }
    let (Target::Name { role: None, name }, true) = (query.target, query.for_click) else { return Ok(found) };
    let (mentions, labels): (Vec<_>, Vec<_>) = found.into_iter().partition(|id| document.is_mention(*id, name));
    if labels.is_empty() { Err(Refusal::OnlyMentioned(miss(mentions)).into()) } else { Ok(labels) }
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
