//! Views of the page. What a view is made of is in the store before its handle is printed.

use std::sync::Arc;

use browse_page::{Capture, Fault, Freshness, PageSnapshot, Tab};
use browse_protocol::{Code, Error, Format, Rows, ViewOptions};
use browse_store::Store;
use browse_view::{Options, SIGN_IN_WALL, count_tokens};
use tokio::task::{JoinHandle, block_in_place, spawn_blocking};

use crate::report::{Report, Shown};
use crate::turn::Turn;

/// The handle's line.
const HANDLE_TOKENS: usize = 10;

/// A reading whose bytes are on their way into the store.
pub(crate) struct Kept {
    pub reading: Arc<PageSnapshot>,
    storing: Option<JoinHandle<Result<String, Error>>>,
}

impl Kept {
    pub async fn handle(self) -> Result<String, Fault> {
        let lost = || Error::new(Code::StoreFailed, "the tree was not stored; try again, or run `browse doctor`");
        Ok(self.storing.ok_or_else(lost)?.await.map_err(|_| lost())??)
    }
}

impl Turn<'_> {
    pub async fn read_and_keep(&self, tab: &Tab, fresh: bool) -> Result<Kept, Fault> {
        let mut storing = None;
        let keep = |capture: &Arc<Capture>| {
            let (store, capture) = (self.session.store.clone(), capture.clone());
            storing = Some(spawn_blocking(move || keep(&store, &capture)));
        };
        let freshness = if fresh { Freshness::Fresh } else { Freshness::Whole };
        let reading = tab.read_with(freshness, self.deadline, keep).await?;
        self.check_page(tab)?;
        Ok(Kept { reading, storing })
    }

    /// Adds the page's view to a report.
    pub async fn show(&mut self, tab: &Tab, view: &ViewOptions, report: &mut Report) -> Result<(), Fault> {
        let asked =
            is_asked_for(view) || matches!(self.request.command, browse_protocol::Command::View { url: None, .. });
        if self.request.format == Format::Digest && !asked {
            let reading = tab.read(Freshness::Current, self.deadline).await?;
            self.check_page(tab)?;
            // A script passes a sign-in form on purpose. If it did not mean to, its next step fails and shows the page.
            let messages = browse_view::messages(&reading.document);
            report.digest.get_or_insert_default().extend(messages.into_iter().filter(|line| line != SIGN_IN_WALL));
            return Ok(());
        }
        if tab.shows_pdf() {
            report.notes.push("this is a PDF, whose text is in no view; take a screenshot, or fetch the file".into());
        }
        let kept = self.read_and_keep(tab, view.fresh).await?;
        let (reading, document) = (kept.reading.clone(), &kept.reading.document);
        let options = Options {
            query: view.query.clone(),
            budget: view.budget,
            full: view.full,
            within: self.scope(tab, &reading, view.within.as_ref()).await?,
            rows: view.rows.map(|rows| match rows {
                Rows::Range { first, last } => browse_view::Rows::Range { first, last },
                Rows::Last => browse_view::Rows::Last,
            }),
            urls: view.urls,
            messages_first: report.verdict.is_some(),
            reserved: HANDLE_TOKENS + self.tokens_so_far(report),
        };
        let memory = &mut *self.memory;
        let shown = block_in_place(|| browse_view::view(document, &options, &mut memory.uids, &mut memory.seen));
        let raw_tokens = view.stats.then(|| block_in_place(|| raw_tokens(&reading.capture)));
        report.set("url", document.url());
        report.set("title", document.title());
        report.fields.extend(reading.capture.facts.status.map(|status| ("status".to_owned(), status.into())));
        if self.request.format == Format::Json {
            report.set("elements", shown.elements);
        }
        report.view = Some(Shown { text: shown.text, handle: kept.handle().await?, asked, raw_tokens });
        memory.last_view = Some(reading);
        Ok(())
    }

    pub async fn read_markdown(&mut self, page: u32, view: &ViewOptions) -> Result<Report, Fault> {
        let tab = self.tab()?;
        let reading = tab.read(current(view), self.deadline).await?;
        let (scope, document) = (self.scope(&tab, &reading, view.within.as_ref()).await?, &reading.document);
        let read =
            block_in_place(|| browse_view::read(document, scope.as_ref(), view.budget, view.full, view.urls, page));
        let read = read.map_err(|pages| {
            Error::new(
                Code::InvalidArguments,
                format!("there is no page {page} of this text; give --page from 1 to {pages}"),
            )
        })?;
        let report =
            Report::data(&read.text).with("markdown", read.text).with("page", read.page).with("pages", read.pages);
        Ok(report.with("url", document.url()).with("title", document.title()))
    }
}

/// For a reading that needs no handle.
pub(crate) fn current(view: &ViewOptions) -> Freshness {
    if view.fresh { Freshness::Fresh } else { Freshness::Current }
}

pub(crate) fn is_asked_for(view: &ViewOptions) -> bool {
    view.query.is_some() || view.full || view.within.is_some() || view.rows.is_some() || view.stats
}

fn keep(store: &Store, capture: &Capture) -> Result<String, Error> {
    // It may have been pruned since it was last printed.
    if let Some(handle) = capture.handle.get()
        && store.touch(handle)?
    {
        return Ok(handle.clone());
    }
    let unstorable =
        || Error::new(Code::StoreFailed, "the page's trees could not be put together; try again with --fresh");
    let (trees, top) = capture.raw_trees().zip(capture.facts.frames.first()).ok_or_else(unstorable)?;
    let facts = serde_json::to_vec(&capture.facts).map_err(|_| unstorable())?;
    let handle =
        store.put(&browse_store::Capture { url: &top.url, title: &top.title, trees: &trees, facts: &facts })?;
    let _ = capture.handle.set(handle.clone());
    Ok(handle)
}

fn raw_tokens(capture: &Capture) -> usize {
    capture.raw_trees().unwrap_or_default().iter().map(|tree| count_tokens(&String::from_utf8_lossy(tree))).sum()
}
