//! The records that `--where` names, and whether a list has more than it has drawn.

use std::sync::Arc;

use browse_page::Tab;
use browse_protocol::{Condition, Target};
use browse_view::{Document, ElementId, Scope, Selection, unread_part};
use tokio::task::block_in_place;

use super::scope;
use crate::context::CommandContext;
use crate::failure::{Failure, Refusal};

/// With no conditions, all the records of the main table or list.
pub(crate) async fn records_where(
    context: &mut CommandContext<'_>,
    tab: &Tab,
    document: &Arc<Document>,
    conditions: &[Condition],
    within: Option<&Target>,
) -> Result<Selection, Failure> {
    let part = Box::pin(scope(context, tab, document, within)).await?;
    tab.reader().add_markup(document, context.deadline).await?;
    let selection = block_in_place(|| document.records_where(conditions, part.as_ref())).map_err(Refusal::Condition)?;
    context.memory.unordered.clone_from(&selection.unordered);
    Ok(selection)
}

pub(crate) async fn is_in_virtual_list(context: &CommandContext<'_>, tab: &Tab, row: ElementId) -> bool {
    let Ok(row) = tab.runtime().element(row, context.deadline).await else { return false };
    tab.pointer().is_in_virtual_list(&row, context.deadline).await.unwrap_or(false)
}

/// Words for what may hold more than the page has drawn. `row` is one of the list in question; by default that is the
/// main list of the scope.
pub(crate) async fn undrawn(
    context: &CommandContext<'_>,
    tab: &Tab,
    document: &Document,
    scope: Option<&Scope>,
    row: Option<ElementId>,
) -> Option<String> {
    if let Some(part) = unread_part(document, scope) {
        return Some(part);
    }
    let row = row.or_else(|| block_in_place(|| document.last_record(scope)))?;
    is_in_virtual_list(context, tab, row)
        .await
        .then(|| "the list draws only the rows in view; scroll for more".to_owned())
}
