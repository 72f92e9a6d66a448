//! `read` of plain text or JSON, which is given exactly and not as Markdown.

use browse_protocol::ViewOptions;
use tokio::task::block_in_place;

use crate::context::CommandContext;
use crate::failure::{Failure, Refusal};

/// Tokens for one page, as for Markdown.
const DEFAULT_BUDGET: usize = 3000;

pub(crate) struct ExactText {
    pub text: String,
    pub page: u32,
    pub pages: usize,
    pub url: String,
}

pub(crate) fn applies(context: &CommandContext<'_>, view: &ViewOptions) -> bool {
    view.within.is_none() && context.session.tabs.current().is_some_and(|tab| tab.reader().shows_text())
}

pub(crate) async fn read(context: &CommandContext<'_>, page: u32, view: &ViewOptions) -> Result<ExactText, Failure> {
    let tab = context.tab()?;
    let whole = tab.reader().exact_text(context.deadline).await?;
    context.check_page(&tab)?;
    let pages = match view.budget.or((!view.full).then_some(DEFAULT_BUDGET)) {
        Some(budget) => block_in_place(|| browse_view::split_verbatim(&whole, budget)),
        None => vec![whole.as_str()],
    };
    let text =
        pages.get(page.max(1) as usize - 1).ok_or(Refusal::NoSuchTextPage { asked: page, pages: pages.len() })?;
    let url = browse_page::without_credentials(&tab.location().url);
    Ok(ExactText { text: (*text).to_owned(), page, pages: pages.len(), url })
}
