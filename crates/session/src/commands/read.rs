//! `read`: the main content as Markdown.

use browse_protocol::ViewOptions;
use browse_view::MarkdownPage;
use tokio::task::block_in_place;

use crate::context::CommandContext;
use crate::failure::{Failure, Refusal};
use crate::locate;
use crate::page_view::freshness;

pub(crate) struct Article {
    pub markdown: MarkdownPage,
    pub url: String,
    pub title: String,
}

pub(crate) async fn read(context: &mut CommandContext<'_>, page: u32, view: &ViewOptions) -> Result<Article, Failure> {
    let tab = context.tab()?;
    let document = &tab.read(freshness(view), context.deadline).await?.document;
    let scope = locate::scope(context, &tab, document, view.within.as_ref()).await?;
    let markdown =
        block_in_place(|| browse_view::read(document, scope.as_ref(), view.budget, view.full, view.urls, page))
            .map_err(|pages| Refusal::NoSuchTextPage { asked: page, pages })?;
    Ok(Article { markdown, url: document.url().to_owned(), title: document.title().to_owned() })
}
