//! The types for one change.

use serde::Serialize;

use crate::indexes::LineIndex;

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
}
