//! Reads a tab: every frame's tree and DOM facts. Where the page's fingerprint proves that a tree is the same, it is
//! not read again; where it shows which regions have changed, only those are.

use std::sync::Arc;
use std::time::Duration;

use browse_protocol::{Code, limits};
use browse_view::{BackendId, DocumentId, ElementId, Facts, FrameFacts, MissingFrame, clip};
use futures_util::future::{join_all, try_join_all};
use serde_json::json;

use crate::read::capture::{Capture, FrameTree, PageSnapshot};
use crate::read::scan::FrameScan;
use crate::scripts::world::{IsolatedWorld, gone_if_refused};
use crate::tabs::frames::Frame;
use crate::{Deadline, Fault, Reader, ShownPdf, without_credentials};

/// A partial read waits for a frame to be drawn, which may never happen off the screen.
const PATCH_TIMEOUT: Duration = Duration::from_secs(3);
/// How often to retry when the page navigates during a read.
const MAX_ATTEMPTS: usize = 8;
const MAX_STORED_URL: usize = 4096;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Freshness {
    /// Up to date, but possibly patched, in which case it has no raw bytes to store.
    Current,
    /// Up to date, and made of whole trees exactly as Chrome sent them.
    Whole,
    /// Whole trees, read again whatever the fingerprint says.
    Fresh,
}

impl Reader {
    pub async fn read(&self, freshness: Freshness, deadline: Deadline) -> Result<Arc<PageSnapshot>, Fault> {
        self.read_with(freshness, deadline, |_| {}).await
    }

    /// `on_capture` gets the capture as soon as its bytes are in, so that it can be stored while it is parsed.
    pub async fn read_with(
        &self,
        freshness: Freshness,
        deadline: Deadline,
        mut on_capture: impl FnMut(&Arc<Capture>),
    ) -> Result<Arc<PageSnapshot>, Fault> {
        for _ in 0..MAX_ATTEMPTS {
            match self.read_once(freshness, deadline, &mut on_capture).await {
                Err(Fault::Gone) => self.waiter().await_document(deadline).await?,
                outcome => return outcome,
            }
        }
        Err(Fault::failed(Code::PageLost, "the page keeps navigating; wait for it with `browse wait`, or open another"))
    }

    async fn read_once(
        &self,
        freshness: Freshness,
        deadline: Deadline,
        on_capture: &mut impl FnMut(&Arc<Capture>),
    ) -> Result<Arc<PageSnapshot>, Fault> {
        let (frames, last, load) = {
            let state = self.state();
            (state.frames.with_content(), state.snapshots.last(), state.document.loads())
        };
        let known = last.as_deref().filter(|_| freshness != Freshness::Fresh);
        let reads = frames.iter().enumerate().map(|(index, frame)| async move {
            let read = async {
                if index >= limits::FRAMES {
                    return Err(Fault::failed(Code::LimitExceeded, "too many frames"));
                }
                self.read_frame(frame, known, freshness, deadline).await
            };
            tokio::join!(self.runtime().owner_of(frame, deadline), read)
        });
        let reads = join_all(reads).await;

        let mut parts = SnapshotParts::default();
        for (frame, (owner, read)) in frames.iter().zip(reads) {
            parts.add(frame, owner, read)?;
        }
        let SnapshotParts { trees, mut facts, scans, self_updating, restyled, by_hover, pdfs, .. } = parts;
        // A new tab's request may be sent before we listen to it, but its document knows the status too.
        facts.status = self.state().document.status().or_else(|| scans.first()?.scan.status);

        let (capture, document) = match last.filter(|last| last.capture.is_same(&trees, &facts)) {
            Some(last) => {
                on_capture(&last.capture);
                (last.capture.clone(), last.document.clone())
            }
            None => {
                let capture = Arc::new(Capture { frames: trees, facts, handle: Default::default() });
                on_capture(&capture);
                let document = tokio::task::block_in_place(|| capture.parse())?;
                (capture, Arc::new(document))
            }
        };
        let snapshot = Arc::new(PageSnapshot { capture, document, self_updating, restyled, by_hover, pdfs, scans });
        let mut state = self.state();
        if state.document.loads() != load {
            return Err(Fault::Gone);
        }
        state.document.title = snapshot.document.title().to_owned();
        state.snapshots.0 = Some(snapshot.clone());
        Ok(snapshot)
    }

    async fn read_frame(
        &self,
        frame: &Frame,
        known: Option<&PageSnapshot>,
        freshness: Freshness,
        deadline: Deadline,
    ) -> Result<FrameRead, Fault> {
        if frame.parent.is_some() && frame.navigating.is_some() && !frame.url.starts_with("http") {
            return Err(Fault::Timeout("the frame".into()));
        }
        // A PDF's frame runs no script that could hang, but is slow while its viewer starts.
        let limit =
            if frame.is_pdf() { deadline.with_reserve() } else { self.runtime().frame_deadline(frame, deadline) };
        let world = self.runtime().world(&frame.id, limit).await?;
        let known = known.and_then(|known| {
            let index = known.capture.frames.iter().position(|tree| Some(tree.document) == world.document)?;
            Some((known.capture.frames.get(index)?, known.scans.get(index)?))
        });
        let scanned = self
            .scan_frame(
                &world,
                known.map(|(_, frame_scan)| frame_scan),
                !frame.is_pdf(),
                freshness == Freshness::Current,
                limit,
            )
            .await;
        if let Some(frame) = self.state().frames.get_mut(&frame.id) {
            frame.unresponsive = frame.parent.is_some() && matches!(scanned, Err(Fault::Timeout(_)));
        }
        let (mut frame_scan, early) = scanned?;
        let scan = frame_scan.scan.clone();

        let known = known.filter(|(tree, _)| tree.document == scan.document);
        let regions = known.filter(|_| early.is_none()).and_then(|(_, last)| frame_scan.changed_since(last));
        let mut pdf = None;
        let reused = match (known, regions) {
            _ if frame.is_pdf() => {
                let deadline = if frame.parent.is_some() { deadline.with_reserve() } else { deadline };
                Some(pdf.insert(self.read_pdf(frame, scan.document, deadline).await?).tree.clone())
            }
            (Some((tree, _)), Some([])) if tree.raw.is_some() || freshness == Freshness::Current => Some(tree.clone()),
            (Some((tree, _)), Some(regions)) if freshness == Freshness::Current => {
                self.patch(&world, tree, regions, deadline).await
            }
            _ => None,
        };
        let tree = match reused {
            Some(tree) => tree,
            None => {
                let deadline = if frame.parent.is_some() { deadline.with_reserve() } else { deadline };
                let call = early.unwrap_or_else(|| self.whole_tree(&world));
                let raw = self.reply(call, deadline).await.map_err(gone_if_refused)?;
                let same = known.filter(|(tree, _)| tree.raw.as_ref().is_some_and(|old| old.bytes() == raw.bytes()));
                let fresh = || FrameTree { document: scan.document, raw: Some(raw), parsed: Arc::default() };
                same.map_or_else(fresh, |(tree, _)| tree.clone())
            }
        };
        if !frame_scan.observations.self_updating.is_empty() {
            // A feed goes on to other cells while the tree is read.
            let later = self.runtime().run::<Vec<BackendId>, _>(&world, "backgroundUpdates", [], limit).await;
            frame_scan.observations.self_updating.extend(later.unwrap_or_default());
            frame_scan.observations.self_updating.sort_unstable();
            frame_scan.observations.self_updating.dedup();
        }
        // The facts and the tree must be those of one document.
        let mut state = self.state();
        let frame = state.frames.get_mut(&frame.id).filter(|frame| frame.context.as_ref() == Some(&world.context));
        frame.ok_or(Fault::Gone)?.document = Some(scan.document);
        Ok(FrameRead { frame_scan, tree, pdf })
    }

    /// Reads the changed regions again. None whenever the whole tree is the safer or the quicker way.
    async fn patch(
        &self,
        world: &IsolatedWorld,
        old: &FrameTree,
        regions: &[Vec<BackendId>],
        deadline: Deadline,
    ) -> Option<FrameTree> {
        let tree = old.parsed.get()?;
        let mut roots: Vec<(BackendId, usize)> =
            regions.iter().map(|ancestry| tree.reread_root(ancestry)).collect::<Option<_>>()?;
        // An inner region goes in first, while it can still be found; an outer one then replaces it again.
        roots.sort_unstable_by_key(|&(root, size)| (size, root));
        roots.dedup();
        if roots.iter().map(|(_, size)| size).sum::<usize>() > tree.len() / 3 {
            return None;
        }
        let deadline = deadline.with_reserve().within(PATCH_TIMEOUT);
        let query = |root| {
            self.reply(world.channel.call("Accessibility.queryAXTree", json!({ "backendNodeId": root })), deadline)
        };
        let parts = try_join_all(roots.iter().map(|&(root, _)| query(root))).await.ok()?;
        let mut tree = tree.clone();
        for ((root, _), part) in roots.iter().zip(&parts) {
            tree.replace(*root, part.bytes()).ok()?;
        }
        Some(FrameTree { document: old.document, raw: None, parsed: Arc::new(tree.into()) })
    }
}

struct FrameRead {
    frame_scan: FrameScan,
    tree: FrameTree,
    pdf: Option<Arc<ShownPdf>>,
}

/// Collects the frames' results, parents first.
#[derive(Default)]
struct SnapshotParts {
    trees: Vec<FrameTree>,
    facts: Facts,
    scans: Vec<FrameScan>,
    self_updating: Vec<ElementId>,
    restyled: Vec<(ElementId, String, String)>,
    by_hover: Vec<ElementId>,
    pdfs: Vec<Arc<ShownPdf>>,
    /// For each frame taken so far: its id, its document, and its frame elements that are visible.
    parents: Vec<(String, DocumentId, Vec<BackendId>)>,
}

impl SnapshotParts {
    fn lazy_address(&self, owner: ElementId) -> Option<&str> {
        let parent = self.scans.iter().find(|parent| parent.scan.document == owner.document)?;
        parent.scan.lazy_frames.iter().find(|(node, _)| *node == owner.node).map(|(_, url)| &**url)
    }

    fn add(&mut self, frame: &Frame, owner: Option<BackendId>, read: Result<FrameRead, Fault>) -> Result<(), Fault> {
        let parent = self.parents.iter().find(|(id, ..)| Some(id) == frame.parent.as_ref());
        let owner = parent.zip(owner).filter(|((.., shown), owner)| shown.contains(owner));
        let owner = owner.map(|((_, document, _), node)| ElementId { document: *document, node, part: 0 });
        let stored_url = |url: &str| clip(&without_credentials(url), MAX_STORED_URL);
        if let Some(url) = owner.and_then(|owner| self.lazy_address(owner)).filter(|_| !frame.url.starts_with("http")) {
            let reason = if frame.navigating.is_some() { "is loading" } else { "it loads when scrolled to" };
            self.facts.missing.push(MissingFrame { owner, url: stored_url(url), reason: reason.into() });
            return Ok(());
        }
        let FrameRead { frame_scan, tree, pdf } = match read {
            Err(fault) if frame.parent.is_none() || matches!(fault, Fault::Dialog(_)) => return Err(fault),
            _ if frame.parent.is_some() && owner.is_none() => return Ok(()),
            Err(fault) => {
                let reason = match fault {
                    Fault::Failed(error) if error.code == Code::LimitExceeded => "over the limit",
                    Fault::Gone => "is loading",
                    _ => "did not answer",
                };
                let url = stored_url(frame.navigating.as_ref().unwrap_or(&frame.url));
                self.facts.missing.push(MissingFrame { owner, url, reason: reason.into() });
                return Ok(());
            }
            Ok(read) => read,
        };
        let scan = frame_scan.scan.clone();
        let id = |node| ElementId { document: scan.document, node, part: 0 };
        self.self_updating.extend(frame_scan.observations.self_updating.iter().copied().map(id));
        self.by_hover.extend(frame_scan.observations.by_hover.iter().copied().map(id));
        self.restyled.extend(
            frame_scan
                .observations
                .restyled
                .iter()
                .map(|each| (id(each.element), each.text.clone(), each.change.clone())),
        );
        self.parents.push((frame.id.clone(), scan.document, scan.frames.clone()));
        self.scans.push(frame_scan);
        self.trees.push(tree);
        self.facts.frames.push(FrameFacts {
            document: scan.document,
            owner,
            url: stored_url(if scan.url.starts_with("chrome-error:") { &frame.url } else { &scan.url }),
            title: pdf.as_ref().map_or(&*scan.title, |pdf| pdf.title()).to_owned(),
            lang: scan.lang.clone(),
            elements: scan.elements.iter().cloned().collect(),
        });
        self.pdfs.extend(pdf);
        Ok(())
    }
}
