//! `browse diff`: since the last view, since a handle, or between two handles.

use browse_page::{Fault, Freshness};
use browse_protocol::{Code, Command, Error, Reply, Request, ViewOptions};
use browse_store::Store;
use browse_view::{DiffOptions, Document, Facts, Tree, Uids};
use tokio::task::block_in_place;

use crate::look::current;
use crate::report::{Report, Verdict};
use crate::turn::Turn;

/// The verdict's line.
const VERDICT_TOKENS: usize = 2;

impl Turn<'_> {
    pub async fn diff(&mut self, from: Option<&str>, view: &ViewOptions) -> Result<Report, Fault> {
        let stored = from.map(|handle| block_in_place(|| load(&self.session.store, handle))).transpose()?;
        let last = self.memory.last_view.clone();
        let Some(before) = stored.as_ref().or(last.as_ref().map(|last| &*last.document)) else {
            return Err(
                Error::new(Code::NoPage, "this session has shown no view to compare with; take a snapshot").into()
            );
        };
        let tab = self.tab()?;
        let now = tab.read(current(view), self.deadline).await?;
        self.check_page(&tab)?;
        let report = block_in_place(|| compare(before, &now.document, view, &mut self.memory.uids));
        if report.verdict != Some(Verdict::Unchanged) || !now.is_patched() {
            return Ok(report);
        }
        // A few regions cannot prove that the rest is the same.
        let now = tab.read(Freshness::Whole, self.deadline).await?;
        self.check_page(&tab)?;
        Ok(block_in_place(|| compare(before, &now.document, view, &mut self.memory.uids)))
    }
}

/// Needs no browser. It shows no uids, since they belong to a session and to elements that are live.
pub fn diff_stored(store: &Store, from: &str, to: &str, request: &Request) -> Result<Reply, Error> {
    let view = match &request.command {
        Command::Diff { view, .. } => view.clone(),
        _ => ViewOptions::default(),
    };
    let report = compare(&load(store, from)?, &load(store, to)?, &view, &mut Uids::none());
    Ok(report.render(request.format, store))
}

fn compare(before: &Document, after: &Document, view: &ViewOptions, uids: &mut Uids) -> Report {
    let budget = if view.full { Some(usize::MAX) } else { view.budget };
    let options = DiffOptions { budget, reserved: VERDICT_TOKENS, urls: view.urls, ..DiffOptions::default() };
    let diff = browse_view::diff(before, after, &options, uids);
    let moved = before.url() != after.url();
    let verdict = if diff.is_empty() && !moved { Verdict::Unchanged } else { Verdict::Changed };
    let address = moved.then(|| format!("~ address {}", browse_page::short_url(after.url())));
    let body = address.into_iter().chain((!diff.text.is_empty()).then_some(diff.text)).collect::<Vec<_>>().join("\n");
    Report { body, ..Report::verdict(verdict, "") }.with("changes", diff.changes).with("url", after.url())
}

fn load(store: &Store, handle: &str) -> Result<Document, Error> {
    let unreadable = |why: String| {
        Error::new(Code::StoreDamaged, format!("{handle} is unreadable ({why}); `browse recover` gives its bytes"))
    };
    let stored = store.get(handle)?;
    let facts: Facts = serde_json::from_slice(&stored.facts).map_err(|error| unreadable(error.to_string()))?;
    let trees: Vec<Tree> = stored
        .trees
        .iter()
        .map(|bytes| Tree::parse(bytes))
        .collect::<Result<_, _>>()
        .map_err(|error| unreadable(error.to_string()))?;
    Ok(Document::build(&trees.iter().collect::<Vec<_>>(), &facts))
}
