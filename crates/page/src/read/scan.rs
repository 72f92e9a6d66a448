//! The result of scanning a frame's DOM, and what two scans say about the changes between them.

use std::collections::HashSet;
use std::sync::Arc;

use browse_view::{BackendId, DocumentId, ElementFacts};
use serde::Deserialize;

/// The result of `scan` in `js/isolated/watch/scan.js`.
#[derive(Deserialize)]
pub(crate) struct Scan {
    pub(super) serial: u64,
    pub(super) document: DocumentId,
    pub(super) url: String,
    pub(super) title: String,
    pub(super) lang: String,
    pub(super) status: Option<u16>,
    pub(super) elements: Vec<(BackendId, ElementFacts)>,
    /// Set if the scan passed over long lists: the nodes that have lost their facts since the previous scan.
    dropped: Option<Vec<BackendId>>,
    pub(super) frames: Vec<BackendId>,
    /// Those that load only when scrolled to, with their addresses.
    pub(super) lazy_frames: Vec<(BackendId, String)>,
    /// False on a small page, whose whole tree is read after any change.
    pub(super) fingerprinted: bool,
    /// For each region that changed since the previous scan, its root and ancestors. None: anything may have changed.
    changed: Option<Vec<Vec<BackendId>>>,
    /// None unless the tree was read first.
    pub(super) since_tree: Option<SinceTree>,
    pub(super) observations: Observations,
}

impl Scan {
    /// Whether it took the facts of untouched rows from the scan before it, and did not read their styles.
    pub(super) fn is_partial(&self) -> bool {
        self.dropped.is_some()
    }

    /// Adds the facts that a partial scan has left as they were.
    pub(super) fn complete_from(&mut self, base: &Self) {
        let Some(dropped) = &self.dropped else { return };
        let replaced: HashSet<BackendId> = self.elements.iter().map(|(node, _)| node).chain(dropped).copied().collect();
        self.elements.extend(base.elements.iter().filter(|(node, _)| !replaced.contains(node)).cloned());
    }
}

/// What became of the page between the read of its tree and the scan, styles aside.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum SinceTree {
    Same,
    Unsure,
    Changed,
}

/// What the mutation observer has seen since the previous scan.
#[derive(Clone, Deserialize)]
pub(crate) struct Observations {
    pub(super) self_updating: Vec<BackendId>,
    pub(super) restyled: Vec<Restyling>,
    pub(super) by_hover: Vec<BackendId>,
}

#[derive(Clone, Deserialize)]
pub(crate) struct Restyling {
    pub(super) element: BackendId,
    pub(super) text: String,
    pub(super) change: String,
}

/// The result of `checkUnchanged`: nothing but style or layout can have changed since scan `serial`.
#[derive(Deserialize)]
pub(crate) struct Unchanged {
    pub(super) serial: u64,
    pub(super) document: DocumentId,
    pub(super) observations: Observations,
}

pub(super) struct FrameScan {
    pub(super) scan: Arc<Scan>,
    pub(super) observations: Observations,
    /// Chrome's counts of style and layout passes just before the scan.
    pub(super) passes: Option<RenderPasses>,
    /// The tree may be older than this scan, so a later scan cannot tell what has changed since that tree.
    pub(super) may_follow_tree: bool,
}

impl FrameScan {
    /// The regions that have changed since `last`. None when that is not known.
    pub fn changed_since(&self, last: &Self) -> Option<&[Vec<BackendId>]> {
        match self.scan.serial.checked_sub(last.scan.serial)? {
            0 => Some(&[]),
            // Fingerprints cover only common properties, so a layout pass with no changed region may be due to another.
            1 => self.scan.changed.as_deref().filter(|regions| !regions.is_empty() || self.has_layout_of(last)),
            _ => None,
        }
    }

    /// Whether Chrome is known to have laid nothing out since `last`.
    pub fn has_layout_of(&self, last: &Self) -> bool {
        matches!((self.passes, last.passes), (Some(now), Some(then)) if now.layout == then.layout)
    }
}

/// The reply to `Performance.getMetrics`.
#[derive(Deserialize)]
pub(super) struct Metrics {
    metrics: Vec<Metric>,
}

#[derive(Deserialize)]
struct Metric {
    name: String,
    value: Option<f64>,
}

impl Metrics {
    pub fn passes(&self) -> Option<RenderPasses> {
        let count = |name: &str| self.metrics.iter().find(|metric| metric.name == name)?.value;
        Some(RenderPasses { style: count("RecalcStyleCount")?, layout: count("LayoutCount")? })
    }
}

/// How many times Chrome has recalculated style and layout.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct RenderPasses {
    style: f64,
    layout: f64,
}
