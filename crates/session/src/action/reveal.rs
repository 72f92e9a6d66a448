//! Brings out the controls that a row or a card shows only under the mouse.

use browse_page::{Freshness, Requirements, Tab};
use browse_protocol::Target;
use browse_view::Scope;

use crate::context::CommandContext;
use crate::failure::Failure;
use crate::locate::{Query, find, scope};

/// Moves the mouse over what `--in` names, if the target is not to be seen there.
pub(super) async fn reveal_in_scope(
    context: &mut CommandContext<'_>,
    tab: &Tab,
    query: Query<'_>,
    freshness: Freshness,
) -> Result<(), Failure> {
    if query.within.is_none() || !matches!(query.target, Target::Name { .. } | Target::Uid(_)) {
        return Ok(());
    }
    let page = context.read(tab, freshness).await?;
    let is_missing =
        find(context, tab, &page, query).await.map_or_else(|failure| failure.is_miss(), |found| found.absent);
    match scope(context, tab, &page.document, query.within).await {
        Ok(Some(scope)) if is_missing => hover(context, tab, &scope).await,
        // The search for the target reports this, after it has waited.
        _ => Ok(()),
    }
}

pub(super) async fn hover(context: &CommandContext<'_>, tab: &Tab, scope: &Scope) -> Result<(), Failure> {
    let deadline = context.deadline;
    let Ok(element) = tab.runtime().element(scope.element(), deadline).await else { return Ok(()) };
    if let Ok(aim) = tab
        .pointer()
        .aim(&element, Requirements { through_cover: true, ..Requirements::default() }, None, deadline)
        .await?
    {
        tab.pointer().hover(&aim, deadline).await?;
    }
    Ok(())
}
