//! The types for a document's lines, spans and heading sections.

use std::ops::Range;

use crate::indexes::{LineIndex, NodeIndex};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum LineKind {
    Title,
    Text,
    Heading(u8),
    /// A line of preformatted text.
    Code,
    /// Opens a container, or a table.
    Label,
    Header,
    Row,
    Message,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Span {
    /// Some bytes of a node's name.
    Text(NodeIndex, Range<u32>),
    Control(NodeIndex),
    /// An image, a meter or a canvas that cannot be read.
    Picture(NodeIndex),
    /// A cell of an earlier row whose rowspan covers this row.
    RowSpanCell(NodeIndex),
    /// The states of a cell or a row.
    States(NodeIndex),
    Space,
    /// Where two blocks meet within a line.
    Gap,
    /// Between a term and its definition.
    Colon,
    NextCell,
}

impl Span {
    pub fn node(&self) -> Option<NodeIndex> {
        match *self {
            Self::Text(node, _) | Self::Control(node) | Self::Picture(node) => Some(node),
            _ => None,
        }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Line {
    pub kind: LineKind,
    /// The block that it belongs to.
    pub owner: NodeIndex,
    /// Its first node. Lines are sorted by this.
    pub start: NodeIndex,
    pub spans: Range<usize>,
    /// The label line of the nearest container around it.
    pub label: Option<LineIndex>,
    /// The nearest section around it; for a heading, its own.
    pub section: Option<usize>,
    /// It opens a record of several lines.
    pub bullet: bool,
    /// Its depth in nested lists.
    pub nesting: u8,
    /// For a line of code: the empty lines above it.
    pub blanks_before: u8,
}

/// A heading and what follows it.
#[derive(Debug, Clone)]
pub(crate) struct Section {
    pub node_range: Range<NodeIndex>,
    pub line: LineIndex,
    pub level: u8,
    pub parent: Option<usize>,
}
