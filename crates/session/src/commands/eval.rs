//! `eval`.

use browse_page::Evaluated;

use crate::context::CommandContext;
use crate::failure::Failure;

pub(crate) async fn eval(context: &mut CommandContext<'_>, source: &str) -> Result<Evaluated, Failure> {
    let tab = match context.session.tabs.current() {
        Some(tab) => tab,
        None => context.session.tabs.open(context.deadline).await?,
    };
    context.check_page(&tab)?;
    context.memory.streak = None;
    Ok(tab.runtime().eval(source, context.deadline).await?)
}
