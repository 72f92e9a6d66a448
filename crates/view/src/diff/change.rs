//! The types for one change.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::options::DiffOptions;
use crate::facts::ElementId;
use crate::indexes::{IndexVec, LineIndex, NodeIndex};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Added,
    Removed,
    Altered,
    Moved,
    /// The same content, in controls that have new uids.
    Renewed,
    Focused,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Change {
    pub kind: ChangeKind,
    pub uid: Option<u64>,
    pub role: String,
    pub name: String,
    /// The value, states or text that differ.
    pub old: Option<String>,
    pub new: Option<String>,
    /// The name of its row or card.
    pub record: Option<String>,
}

/// A change before it is rendered. With neither line, it is a focus change or a closed overlay.
#[derive(Debug, Clone, Copy)]
pub(super) struct LineChange {
    pub kind: ChangeKind,
    pub old: Option<LineIndex>,
    pub new: Option<LineIndex>,
    pub is_message: bool,
    /// It is taken for a message only because it is a short new text.
    pub is_plain: bool,
}

/// The changes from one document to another. Its methods take those two again. Uids are assigned only as it is printed.
#[derive(Debug)]
pub struct Difference {
    pub(super) options: DiffOptions,
    pub(super) changes: Vec<LineChange>,
    /// `options.target` on the new page.
    pub(super) target: Option<NodeIndex>,
    /// For each old line, the new line that it is paired with.
    pub(super) successors: IndexVec<LineIndex, Option<LineIndex>>,
    /// Nodes of changed lines that are on both pages.
    pub(super) stayed: FxHashSet<ElementId>,
    /// The uids that have ended, by their elements on the old page.
    pub(super) lost: FxHashMap<ElementId, u64>,
    /// The uids that each renewed line has lost, by the index of its change.
    pub(super) stale_uids: Vec<(usize, u64)>,
    /// The label of an overlay that has closed. The old lines are then those of `options.behind`.
    pub(super) closed: Option<LineIndex>,
}
