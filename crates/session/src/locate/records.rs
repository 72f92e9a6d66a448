//! The records that `--where` names.

use std::sync::Arc;

use browse_page::Tab;
use browse_protocol::{Condition, Target};
use browse_view::{Document, Selection};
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
