//! Reads a tab: every frame's tree and DOM facts. Where the page's fingerprint proves that a tree is the same, it is
//! not read again; where it tells which regions have changed, only those are.

use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use browse_cdp::Raw;
use browse_protocol::{Code, limits};
use browse_view::{BackendId, Document, DocumentId, ElementId, Facts, FrameFacts, MissingFrame, Tree};
use futures_util::future::{join_all, try_join_all};
use serde_json::{Value, json};

use crate::read::scan::Walk;
use crate::scripts::world::{IsolatedWorld, gone_if_refused};
use crate::tabs::frames::Frame;
use crate::{Deadline, Fault, Tab, clip, without_credentials};

/// How long a frame in another process may take to show that it is alive; the second, once it has failed to.
const FRAME_PATIENCE: [Duration; 2] = [Duration::from_millis(1500), Duration::from_millis(200)];
/// A partial read waits for a frame to be drawn, which may never happen off the screen.
const PATCH_PATIENCE: Duration = Duration::from_secs(3);
/// A page that navigates under us is read again, but not for ever.
const ATTEMPTS: usize = 8;
const LONGEST_STORED_URL: usize = 4096;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Freshness {
    /// True to the page now, though perhaps pieced together. It has no bytes to store.
    Current,
    /// True to the page now, and made of whole trees as Chrome sent them.
    Whole,
    /// Whole trees, read again whatever the fingerprint says.
    Fresh,
}

/// What was read, before it is interpreted.
pub struct Capture {
    frames: Vec<FrameTree>,
    pub facts: Facts,
    /// Set by whoever stores it. A capture is reused for as long as the page stays the same.
    pub handle: OnceLock<String>,
}

#[derive(Clone)]
struct FrameTree {
    document: DocumentId,
    /// None once the tree has been patched.
    raw: Option<Raw>,
    parsed: Arc<OnceLock<Tree>>,
}

pub struct PageSnapshot {
    pub capture: Arc<Capture>,
    pub document: Arc<Document>,
    /// Elements that only the page's own clocks and polls have changed.
    pub self_updating: Vec<ElementId>,
    /// What the action in progress has restyled: the element, its text, and how.
    pub restyled: Vec<(ElementId, String, String)>,
    /// The walk of each frame that this is true to.
    walks: Vec<Walk>,
}

impl PageSnapshot {
    /// Whether some tree was pieced together from regions.
    pub fn is_patched(&self) -> bool {
        self.capture.raw_trees().is_none()
    }

    /// Whether a rare style, which no fingerprint holds, may have changed text outside the regions that were read.
    pub fn may_miss_changes_since(&self, before: &Self) -> bool {
        let same_layout = self.walks.len() == before.walks.len()
            && self.walks.iter().zip(&before.walks).all(|(now, then)| now.has_layout_of(then));
        self.is_patched() && !same_layout
    }
}

impl Capture {
    /// Each frame's bytes, unless some tree was pieced together.
    pub fn raw_trees(&self) -> Option<Vec<&[u8]>> {
        self.frames.iter().map(|frame| frame.raw.as_ref().map(Raw::bytes)).collect()
    }

    fn is_same(&self, frames: &[FrameTree], facts: &Facts) -> bool {
        let same = |(a, b): (&FrameTree, &FrameTree)| Arc::ptr_eq(&a.parsed, &b.parsed);
        self.frames.len() == frames.len() && self.frames.iter().zip(frames).all(same) && self.facts == *facts
    }

    fn interpret(&self) -> Result<Document, Fault> {
        let mut trees = Vec::new();
        for frame in &self.frames {
            if let (None, Some(raw)) = (frame.parsed.get(), &frame.raw) {
                let tree = Tree::parse(raw.bytes())
                    .map_err(|error| Fault::Refused(format!("its tree is unreadable: {error}")))?;
                let _ = frame.parsed.set(tree);
            }
            trees.extend(frame.parsed.get());
        }
        Ok(Document::build(&trees, &self.facts))
    }
}

impl Tab {
    pub async fn read(&self, freshness: Freshness, deadline: Deadline) -> Result<Arc<PageSnapshot>, Fault> {
        self.read_with(freshness, deadline, |_| {}).await
    }

    /// `beside` gets the capture as soon as its bytes are in, so that it can be stored while it is parsed.
    pub async fn read_with(
        &self,
        freshness: Freshness,
        deadline: Deadline,
        mut beside: impl FnMut(&Arc<Capture>),
    ) -> Result<Arc<PageSnapshot>, Fault> {
        for _ in 0..ATTEMPTS {
            match self.read_once(freshness, deadline, &mut beside).await {
                Err(Fault::Gone) => self.await_document(deadline).await?,
                outcome => return outcome,
            }
        }
        Err(Fault::failed(Code::PageLost, "the page keeps navigating; wait for it with `browse wait`, or open another"))
    }

    async fn read_once(
        &self,
        freshness: Freshness,
        deadline: Deadline,
        beside: &mut impl FnMut(&Arc<Capture>),
    ) -> Result<Arc<PageSnapshot>, Fault> {
        let (frames, last, load) = {
            let state = self.state();
            (state.frames.in_order(), state.last_snapshot.clone(), state.loads)
        };
        let known = last.as_deref().filter(|_| freshness != Freshness::Fresh);
        let reads = frames.iter().enumerate().map(|(index, frame)| async move {
            let read = async {
                if index >= limits::FRAMES {
                    return Err(Fault::failed(Code::LimitExceeded, "too many frames"));
                }
                self.read_frame(frame, known, freshness, deadline).await
            };
            tokio::join!(self.owner_of(frame, deadline), read)
        });
        let reads = join_all(reads).await;

        let mut gathered = Gathered::default();
        for (frame, (owner, read)) in frames.iter().zip(reads) {
            gathered.add(frame, owner, read)?;
        }
        let Gathered { trees, mut facts, walks, self_updating, restyled, .. } = gathered;
        facts.status = self.state().status;

        let (capture, document) = match last.filter(|last| last.capture.is_same(&trees, &facts)) {
            Some(last) => {
                beside(&last.capture);
                (last.capture.clone(), last.document.clone())
            }
            None => {
                let capture = Arc::new(Capture { frames: trees, facts, handle: OnceLock::new() });
                beside(&capture);
                let document = tokio::task::block_in_place(|| capture.interpret())?;
                (capture, Arc::new(document))
            }
        };
        let reading = Arc::new(PageSnapshot { capture, document, self_updating, restyled, walks });
        let mut state = self.state();
        if state.loads != load {
            return Err(Fault::Gone);
        }
        state.title = reading.document.title().to_owned();
        state.last_snapshot = Some(reading.clone());
        Ok(reading)
    }

    /// The frame's element in its parent's document.
    pub(crate) async fn owner_of(&self, frame: &Frame, deadline: Deadline) -> Option<BackendId> {
        if frame.owner.is_some() {
            return frame.owner;
        }
        let parent = self.state().frames.get(frame.parent.as_ref()?)?.clone();
        let call = parent.channel.call("DOM.getFrameOwner", json!({ "frameId": frame.id }));
        let reply: Value = self.ask(call, self.patience_with(&parent, deadline)).await.ok()?;
        let owner = reply["backendNodeId"].as_u64()?.try_into().ok();
        self.state().frames.get_mut(&frame.id)?.owner = owner;
        owner
    }

    /// A frame in the top frame's process can be no more stuck than the top frame is.
    fn patience_with(&self, frame: &Frame, deadline: Deadline) -> Deadline {
        match frame.channel.id() == self.channel.id() {
            true => deadline,
            false => deadline.with_reserve().within(FRAME_PATIENCE[usize::from(frame.unresponsive)]),
        }
    }

    async fn read_frame(
        &self,
        frame: &Frame,
        known: Option<&PageSnapshot>,
        freshness: Freshness,
        deadline: Deadline,
    ) -> Result<(Walk, FrameTree), Fault> {
        if frame.parent.is_some() && frame.navigating.is_some() && !frame.url.starts_with("http") {
            return Err(Fault::Timeout("the frame".into()));
        }
        let patience = self.patience_with(frame, deadline);
        let agent = self.agent(&frame.id, patience).await?;
        let known = known.and_then(|known| {
            let index = known.capture.frames.iter().position(|tree| Some(tree.document) == agent.document)?;
            Some((known.capture.frames.get(index)?, known.walks.get(index)?))
        });
        let whole_tree = || {
            self.session.whole_trees_read.fetch_add(1, Ordering::Relaxed);
            agent.channel.call("Accessibility.getFullAXTree", json!({ "frameId": frame.id }))
        };

        // The walk comes first: whatever changes after it is then counted as changed next time.
        let mut early = None;
        let behind = || early = known.is_none().then(whole_tree);
        let walk = self.walk(&agent, known.map(|(_, walk)| walk), patience, behind).await;
        if let Some(frame) = self.state().frames.get_mut(&frame.id) {
            frame.unresponsive = frame.parent.is_some() && matches!(walk, Err(Fault::Timeout(_)));
        }
        let walk = walk?;
        let scan = &walk.scan;

        let known = known.filter(|(tree, _)| tree.document == scan.document);
        let regions = known.and_then(|(_, last)| walk.changed_since(last));
        let reused = match (known, regions) {
            (Some((tree, _)), Some([])) if tree.raw.is_some() || freshness == Freshness::Current => Some(tree.clone()),
            (Some((tree, _)), Some(regions)) if freshness == Freshness::Current => {
                self.patch(&agent, tree, regions, deadline).await
            }
            _ => None,
        };
        let tree = match reused {
            Some(tree) => tree,
            None => {
                let deadline = if frame.parent.is_some() { deadline.with_reserve() } else { deadline };
                let raw = self.reply(early.unwrap_or_else(whole_tree), deadline).await.map_err(gone_if_refused)?;
                let same = known.filter(|(tree, _)| tree.raw.as_ref().is_some_and(|old| old.bytes() == raw.bytes()));
                let fresh = || FrameTree { document: scan.document, raw: Some(raw), parsed: Arc::default() };
                same.map_or_else(fresh, |(tree, _)| tree.clone())
            }
        };
        // The facts and the tree must be those of one document.
        let mut state = self.state();
        let frame = state.frames.get_mut(&frame.id).filter(|frame| frame.world.as_ref() == Some(&agent.world));
        frame.ok_or(Fault::Gone)?.document = Some(scan.document);
        Ok((walk, tree))
    }

    /// Reads the changed regions again. None whenever the whole tree is the safer or the quicker way.
    async fn patch(
        &self,
        agent: &IsolatedWorld,
        old: &FrameTree,
        regions: &[Vec<BackendId>],
        deadline: Deadline,
    ) -> Option<FrameTree> {
        let tree = old.parsed.get()?;
        let mut roots: Vec<(BackendId, usize)> =
            regions.iter().map(|lineage| tree.reread_root(lineage)).collect::<Option<_>>()?;
        // An inner region goes in first, while it can still be found; an outer one then replaces it again.
        roots.sort_unstable_by_key(|&(root, size)| (size, root));
        roots.dedup();
        if roots.iter().map(|(_, size)| size).sum::<usize>() > tree.len() / 3 {
            return None;
        }
        let deadline = deadline.with_reserve().within(PATCH_PATIENCE);
        let query = |root| {
            self.reply(agent.channel.call("Accessibility.queryAXTree", json!({ "backendNodeId": root })), deadline)
        };
        let parts = try_join_all(roots.iter().map(|&(root, _)| query(root))).await.ok()?;
        let mut tree = tree.clone();
        for ((root, _), part) in roots.iter().zip(&parts) {
            tree.replace(*root, part.bytes()).ok()?;
        }
        Some(FrameTree { document: old.document, raw: None, parsed: Arc::new(tree.into()) })
    }
}

/// The frames' readings, put together in order.
#[derive(Default)]
struct Gathered {
    trees: Vec<FrameTree>,
    facts: Facts,
    walks: Vec<Walk>,
    self_updating: Vec<ElementId>,
    restyled: Vec<(ElementId, String, String)>,
    /// For each frame taken so far: its id, its document, and its frame elements that are on show.
    parents: Vec<(String, DocumentId, Vec<BackendId>)>,
}

impl Gathered {
    fn add(
        &mut self,
        frame: &Frame,
        owner: Option<BackendId>,
        read: Result<(Walk, FrameTree), Fault>,
    ) -> Result<(), Fault> {
        let parent = self.parents.iter().find(|(id, ..)| Some(id) == frame.parent.as_ref());
        let owner = parent.zip(owner).filter(|((.., shown), owner)| shown.contains(owner));
        let owner = owner.map(|((_, document, _), node)| ElementId { document: *document, node, part: 0 });
        let stored_url = |url: &str| clip(&without_credentials(url), LONGEST_STORED_URL);
        let (walk, tree) = match read {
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
        let scan = walk.scan.clone();
        let id = |node| ElementId { document: scan.document, node, part: 0 };
        self.self_updating.extend(walk.observations.self_updating.iter().copied().map(id));
        self.restyled.extend(
            walk.observations.restyled.iter().map(|each| (id(each.element), each.text.clone(), each.change.clone())),
        );
        self.parents.push((frame.id.clone(), scan.document, scan.frames.clone()));
        self.walks.push(walk);
        self.trees.push(tree);
        self.facts.frames.push(FrameFacts {
            document: scan.document,
            owner,
            url: stored_url(if scan.url.starts_with("chrome-error:") { &frame.url } else { &scan.url }),
            title: scan.title.clone(),
            lang: scan.lang.clone(),
            elements: scan.elements.iter().cloned().collect(),
        });
        Ok(())
    }
}
