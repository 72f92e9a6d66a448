//! `clipboard`.

use browse_page::Copied;

use crate::context::CommandContext;
use crate::failure::Failure;

pub(crate) enum Clipboard {
    /// None if the session has copied nothing.
    Holds(Option<Copied>),
    WasSet,
}

pub(crate) async fn clipboard(context: &mut CommandContext<'_>, text: Option<&str>) -> Result<Clipboard, Failure> {
    let tabs = &context.session.tabs;
    let Some(text) = text else { return Ok(Clipboard::Holds(tabs.state.clipboard().clone())) };
    let tab = match tabs.current() {
        Some(tab) => tab,
        None => tabs.open(context.deadline).await?,
    };
    context.check_page(&tab)?;
    context.memory.streak = None;
    tab.set_clipboard(text, context.deadline).await?;
    Ok(Clipboard::WasSet)
}
