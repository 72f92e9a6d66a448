//! `read`: the main content as Markdown, or the text of one editor.

use std::sync::Arc;

use browse_page::{EditorText, PageSnapshot, Tab};
use browse_protocol::{Target, ViewOptions};
use browse_view::{ControlKind, MarkdownPage};
use tokio::task::block_in_place;

use crate::context::CommandContext;
use crate::failure::{Failure, Refusal};
use crate::locate::{self, Query};
use crate::page_view::freshness;

pub(crate) struct Article {
    pub markdown: MarkdownPage,
    pub url: String,
    pub title: String,
}

pub(crate) async fn read(context: &mut CommandContext<'_>, page: u32, view: &ViewOptions) -> Result<Article, Failure> {
    let tab = context.tab()?;
    let snapshot = tab.reader().read(freshness(view), context.deadline).await?;
    let document = &snapshot.document;
    let markdown = match editor_text(context, &tab, &snapshot, view.within.as_ref()).await? {
        Some(EditorText { text, whole }) => {
            block_in_place(|| browse_view::read_editor(&text, whole, view.budget, view.full, page))
        }
        None => {
            let scope = locate::scope(context, &tab, document, view.within.as_ref()).await?;
            block_in_place(|| browse_view::read(document, scope.as_ref(), view.budget, view.full, view.urls, page))
        }
    };
    let markdown = markdown.map_err(|pages| Refusal::NoSuchTextPage { asked: page, pages })?;
    Ok(Article { markdown, url: document.url().to_owned(), title: document.title().to_owned() })
}

/// The text of the editor that `target` names, unless that name is rather one of a part of the page.
async fn editor_text(
    context: &mut CommandContext<'_>,
    tab: &Tab,
    page: &Arc<PageSnapshot>,
    target: Option<&Target>,
) -> Result<Option<EditorText>, Failure> {
    let Some(target) = target else { return Ok(None) };
    let query = Query { want: ControlKind::Field, ..Query::anywhere(target) };
    // Looking for a part of the page gives the error, if there is one.
    let Ok(found) = locate::find(context, tab, page, query).await else { return Ok(None) };
    let document = &page.document;
    if let Target::Name { role, name } = target {
        let is_named = |own: &String| own.eq_ignore_ascii_case(name.trim());
        let is_exact = document.element(found.id).is_some_and(|it| is_named(&it.name) || it.label.iter().any(is_named));
        let part = document.scope(role.as_deref(), name).ok();
        if !is_exact && part.is_some() && part != document.scope_of(found.id) {
            return Ok(None);
        }
    }
    let Ok(element) = tab.runtime().element(found.id, context.deadline).await else { return Ok(None) };
    Ok(tab.fields().editor_text(&element, context.deadline).await?)
}
