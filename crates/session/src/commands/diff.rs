//! `diff`: since the last view, since a handle, or between two handles.

use browse_page::Freshness;
use browse_protocol::ViewOptions;
use browse_store::Store;
use browse_view::{Diff, DiffOptions, Document, Facts, Tree, Uids};
use tokio::task::block_in_place;

use crate::context::CommandContext;
use crate::failure::{Failure, Refusal};
use crate::page_view::freshness;
use crate::present::budget::VERDICT_TOKENS;

pub(crate) struct Comparison {
    pub diff: Diff,
    pub url: String,
    pub url_changed: bool,
}

impl Comparison {
    pub fn is_empty(&self) -> bool {
        self.diff.is_empty() && !self.url_changed
    }
}

pub(crate) async fn since(
    context: &mut CommandContext<'_>,
    handle: Option<&str>,
    options: &ViewOptions,
) -> Result<Comparison, Failure> {
    let stored = handle.map(|handle| block_in_place(|| load(&context.session.store, handle))).transpose()?;
    let last = context.memory.last_view.clone();
    let before = stored.as_ref().or(last.as_ref().map(|last| &*last.document)).ok_or(Refusal::NoViewToCompare)?;
    let tab = context.tab()?;
    let now = context.read(&tab, freshness(options)).await?;
    context.memory.uids.catch_up(&now.document);
    let comparison = block_in_place(|| compare(before, &now.document, options, &mut context.memory.uids));
    if !comparison.is_empty() || !now.is_patched() {
        return Ok(comparison);
    }
    // A few regions cannot prove that the rest is the same.
    let now = context.read(&tab, Freshness::Whole).await?;
    context.memory.uids.catch_up(&now.document);
    Ok(block_in_place(|| compare(before, &now.document, options, &mut context.memory.uids)))
}

pub(crate) fn between_handles(
    store: &Store,
    from: &str,
    to: &str,
    options: &ViewOptions,
) -> Result<Comparison, Failure> {
    Ok(compare(&load(store, from)?, &load(store, to)?, options, &mut Uids::disabled()))
}

fn compare(before: &Document, after: &Document, view: &ViewOptions, uids: &mut Uids) -> Comparison {
    let budget = if view.full { Some(usize::MAX) } else { view.budget };
    let options = DiffOptions { budget, reserved: VERDICT_TOKENS, urls: view.urls, ..DiffOptions::default() };
    let diff = browse_view::diff(before, after, &options, uids);
    Comparison { diff, url: after.url().to_owned(), url_changed: before.url() != after.url() }
}

fn load(store: &Store, handle: &str) -> Result<Document, Failure> {
    let unreadable = |cause: String| Refusal::UnreadableHandle { handle: handle.to_owned(), cause };
    let stored = store.get(handle)?;
    let facts: Facts = serde_json::from_slice(&stored.facts).map_err(|error| unreadable(error.to_string()))?;
    let trees: Result<Vec<Tree>, _> = stored.trees.iter().map(|bytes| Tree::parse(bytes)).collect();
    let trees = trees.map_err(|error| unreadable(error.to_string()))?;
    Ok(Document::build(&trees.iter().collect::<Vec<_>>(), &facts))
}
