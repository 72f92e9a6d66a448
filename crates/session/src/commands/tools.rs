//! `tools`. Calling one is an action.

use browse_page::{Freshness, Tool};

use crate::context::CommandContext;
use crate::failure::Failure;

pub(crate) struct ToolList {
    pub tools: Vec<Tool>,
    /// How many more were over the limit.
    pub dropped: usize,
    /// An attached browser may have WebMCP switched off.
    pub may_be_off: bool,
}

pub(crate) async fn list(context: &CommandContext<'_>) -> Result<ToolList, Failure> {
    let tab = context.tab()?;
    // The page has told of its tools by the time that it answers.
    context.read(&tab, Freshness::Current).await?;
    let (tools, dropped) = tab.tools().list();
    Ok(ToolList { tools, dropped, may_be_off: !context.session.tabs.state.browser.launched })
}
