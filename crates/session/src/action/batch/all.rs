//! Every element that a target stands for.

use std::sync::Arc;

use browse_page::{PageSnapshot, Tab};
use browse_protocol::{Target, roles};
use browse_view::{ControlKind, Document, ElementId, FindResult, UidStatus, Uids};

use crate::context::CommandContext;
use crate::failure::{Failure, Refusal};
use crate::locate::{Query, find_all, miss};

/// Those that fit now and are shown, in page order. A role's word that names nothing stands for all of that role.
pub(super) async fn fitting(
    context: &mut CommandContext<'_>,
    tab: &Tab,
    page: &Arc<PageSnapshot>,
    query: Query<'_>,
) -> Result<Vec<ElementId>, Failure> {
    let mut found = find_all(context, tab, page, query).await;
    if let Target::Name { role: None, name } = query.target
        && roles::is_role(name)
        && found.as_ref().is_err_and(Failure::is_miss)
    {
        let any_name = Target::Name { role: Some(name.clone()), name: String::new() };
        found = find_all(context, tab, page, Query { target: &any_name, ..query }).await.or(found);
    }
    let mut shown = Vec::new();
    for id in found? {
        if page.document.element(id).is_some() || is_shown(context, tab, id).await {
            shown.push(id);
        }
    }
    if shown.is_empty() {
        return Err(Refusal::NotFound(Box::new(miss(context, &page.document, query.target, Vec::new()))).into());
    }
    Ok(shown)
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
