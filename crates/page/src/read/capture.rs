//! The data of a snapshot: raw trees and facts, and the document that is parsed from them.

use std::sync::{Arc, OnceLock};

use browse_cdp::Raw;
use browse_pdf::Summary;
use browse_view::{Document, DocumentId, ElementId, Facts, Tree};

use crate::Fault;
use crate::read::scan::FrameScan;

/// The raw trees and facts of all frames, before parsing.
pub struct Capture {
    pub(super) frames: Vec<FrameTree>,
    pub facts: Facts,
    /// Set by whoever stores it. A capture is reused for as long as the page stays the same.
    pub handle: OnceLock<String>,
}

#[derive(Clone)]
pub(super) struct FrameTree {
    pub(super) document: DocumentId,
    /// None once the tree has been patched.
    pub(super) raw: Option<Raw>,
    pub(super) parsed: Arc<OnceLock<Tree>>,
}

pub struct PageSnapshot {
    pub capture: Arc<Capture>,
    pub document: Arc<Document>,
    /// Elements that only background updates, such as clocks and polling, have changed.
    pub self_updating: Vec<ElementId>,
    /// What the action in progress has restyled: the element, its text, and how.
    pub restyled: Vec<(ElementId, String, String)>,
    /// What the pointer showed or hid on its way to the press of that action.
    pub by_hover: Vec<ElementId>,
    /// The PDFs whose text is in the document.
    pub pdfs: Vec<Arc<ShownPdf>>,
    /// Each frame's scan, in the order of the capture's frames.
    pub(super) scans: Vec<FrameScan>,
}

impl PageSnapshot {
    /// Whether some tree was updated by re-reading only its changed regions, or some scan passed over untouched rows.
    pub fn is_patched(&self) -> bool {
        self.capture.raw_trees().is_none() || self.scans.iter().any(|frame| frame.scan.is_partial())
    }

    /// Whether a style that fingerprints do not cover may have changed text outside the regions that were re-read.
    pub fn may_miss_changes_since(&self, before: &Self) -> bool {
        let same_layout = self.scans.len() == before.scans.len()
            && self.scans.iter().zip(&before.scans).all(|(now, then)| now.has_layout_of(then));
        self.is_patched() && !same_layout || self.scans.iter().any(|frame| frame.scan.is_partial())
    }
}

impl Capture {
    /// Each frame's bytes, unless some tree was patched.
    pub fn raw_trees(&self) -> Option<Vec<&[u8]>> {
        self.frames.iter().map(|frame| frame.raw.as_ref().map(Raw::bytes)).collect()
    }

    pub(crate) fn tree_of(&self, document: DocumentId) -> Option<&Tree> {
        self.frames.iter().find(|frame| frame.document == document)?.parsed.get()
    }

    pub(super) fn is_same(&self, frames: &[FrameTree], facts: &Facts) -> bool {
        let same = |(a, b): (&FrameTree, &FrameTree)| Arc::ptr_eq(&a.parsed, &b.parsed);
        self.frames.len() == frames.len() && self.frames.iter().zip(frames).all(same) && self.facts == *facts
    }

    pub(super) fn parse(&self) -> Result<Document, Fault> {
        let mut trees = Vec::new();
        for frame in &self.frames {
            if let (None, Some(raw)) = (frame.parsed.get(), &frame.raw) {
                let tree = Tree::parse(raw.bytes())
                    .map_err(|error| Fault::refused(format!("its tree is unreadable: {error}")))?;
                let _ = frame.parsed.set(tree);
            }
            trees.extend(frame.parsed.get());
        }
        Ok(Document::build(&trees, &self.facts))
    }
}

/// A tab's latest snapshot of its current document.
#[derive(Default)]
pub(crate) struct SnapshotCache(pub(super) Option<Arc<PageSnapshot>>);

impl SnapshotCache {
    pub fn last(&self) -> Option<Arc<PageSnapshot>> {
        self.0.clone()
    }

    pub fn clear(&mut self) {
        self.0 = None;
    }
}

pub struct ShownPdf {
    pub summary: Summary,
    /// The file's name in its address, if it has one.
    pub name: String,
    pub is_embedded: bool,
    pub(super) tree: FrameTree,
}

impl ShownPdf {
    pub(super) fn title(&self) -> &str {
        if self.summary.title.is_empty() { &self.name } else { &self.summary.title }
    }
}
