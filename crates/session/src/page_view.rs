//! Reads the page for a view, and stores what the view is made of.

use std::sync::Arc;

use browse_page::{Capture, Fault, Freshness, Overflow, PageSnapshot, Settled, ShownPdf, Tab};
use browse_protocol::ViewOptions;
use browse_store::Store;
use browse_view::Scope;
use tokio::task::{JoinHandle, spawn_blocking};

use crate::context::CommandContext;
use crate::failure::{Failure, Refusal};
use crate::inbox::Phase;
use crate::locate;
use crate::outcome::{Note, OpenDialog};
use crate::secrets::Secrets;

pub(crate) enum PageView {
    Whole(Box<WholeView>),
    /// In the middle of a script, only the page's messages are printed, and nothing is stored.
    Messages(Arc<PageSnapshot>),
}

pub(crate) struct WholeView {
    pub page: Arc<PageSnapshot>,
    pub options: ViewOptions,
    pub scope: Option<Scope>,
    /// The user asked for this view, so a script prints it.
    pub asked: bool,
    pub conditions: Conditions,
    pub handle: PendingHandle,
}

/// What a reader must know about a view, and its lines do not show.
pub(crate) struct Conditions {
    pub pdfs: Vec<Arc<ShownPdf>>,
    pub overflow: Option<Overflow>,
    /// How many WebMCP tools the page has.
    pub tools: usize,
}

/// The trees are stored while the view is rendered. The handle must not be printed before they are.
pub(crate) struct PendingHandle(Option<JoinHandle<Result<Storage, Failure>>>);

pub(crate) enum Storage {
    Handle(String),
    /// The capture was not stored, because it holds the secret of this name.
    Withheld(String),
}

impl PendingHandle {
    pub async fn stored(self) -> Result<Storage, Failure> {
        self.0.ok_or(Refusal::NotStored)?.await.map_err(|_| Refusal::NotStored)?
    }
}

/// For a snapshot that needs no handle.
pub(crate) fn freshness(options: &ViewOptions) -> Freshness {
    if options.fresh { Freshness::Fresh } else { Freshness::Current }
}

/// Whether the flags ask for a view from a command that would not print one by itself.
pub(crate) fn is_asked_for(options: &ViewOptions) -> bool {
    options.query.is_some() || options.full || options.within.is_some() || options.rows.is_some() || options.stats
}

pub(crate) async fn take(
    context: &mut CommandContext<'_>,
    tab: &Tab,
    options: &ViewOptions,
    asked: bool,
) -> Result<PageView, Failure> {
    if !context.wants_views && !asked {
        return Ok(PageView::Messages(context.read(tab, Freshness::Current).await?));
    }
    let mut storing = None;
    let start_storing = |capture: &Arc<Capture>| {
        let (store, capture) = (context.session.store.clone(), capture.clone());
        let secrets = context.session.secrets.clone();
        storing = Some(spawn_blocking(move || store_capture(&store, &secrets, &capture)));
    };
    let freshness = if options.fresh { Freshness::Fresh } else { Freshness::Whole };
    let page = tab.reader().read_with(freshness, context.deadline, start_storing).await?;
    context.check_page(tab)?;
    let scope = locate::scope(context, tab, &page.document, options.within.as_ref()).await?;
    // A page that has moved on since it was read has no width to tell.
    let overflow = tab.reader().overflow(context.deadline).await.ok().flatten();
    let (tools, dropped) = tab.tools().list();
    let conditions = Conditions { pdfs: page.pdfs.clone(), overflow, tools: tools.len() + dropped };
    let (options, handle) = (options.clone(), PendingHandle(storing));
    Ok(PageView::Whole(Box::new(WholeView { page, options, scope, asked, conditions, handle })))
}

/// The view of a page that has just loaded, or the dialog that it opened while it was being read.
pub(crate) async fn take_after_load(
    context: &mut CommandContext<'_>,
    tab: &Tab,
    options: &ViewOptions,
    after_action: bool,
) -> Result<Result<PageView, OpenDialog>, Failure> {
    context.memory.inbox.end_phase(tab, Phase::Loading { after_action });
    let view = take(context, tab, options, is_asked_for(options)).await;
    context.memory.inbox.end_phase(tab, Phase::FirstRead { after_action });
    match view {
        Err(Failure::Page(Fault::Dialog(dialog))) => Ok(Err((&dialog).into())),
        view => view.map(Ok),
    }
}

pub(crate) fn busy_note(settled: &Settled) -> Option<Note> {
    settled.busy.as_ref().map(|busy| Note::StillBusy(busy.to_string()))
}

fn store_capture(store: &Store, secrets: &Secrets, capture: &Capture) -> Result<Storage, Failure> {
    // It may have been pruned since it was last printed.
    if let Some(handle) = capture.handle.get()
        && store.touch(handle)?
    {
        return Ok(Storage::Handle(handle.clone()));
    }
    let (trees, top) = capture.raw_trees().zip(capture.facts.frames.first()).ok_or(Refusal::TreesIncomplete)?;
    let facts = serde_json::to_vec(&capture.facts).map_err(|_| Refusal::TreesIncomplete)?;
    if let Some(secret) = secrets.find_in(capture, &trees, &facts) {
        return Ok(Storage::Withheld(secret));
    }
    let handle =
        store.put(&browse_store::Capture { url: &top.url, title: &top.title, trees: &trees, facts: &facts })?;
    let _ = capture.handle.set(handle.clone());
    Ok(Storage::Handle(handle))
}
