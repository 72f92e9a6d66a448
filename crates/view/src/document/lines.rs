//! The types for a document's lines, spans and heading sections.

use std::ops::Range;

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
    Text(u32, Range<u32>),
    Control(u32),
    /// An image, a meter or a canvas that cannot be read.
    Picture(u32),
    /// A cell of an earlier row whose rowspan covers this row.
    RowSpanCell(u32),
    /// The states of a cell or a row.
    States(u32),
    Space,
    /// Where two blocks meet within a line.
    Gap,
    /// Between a term and its definition.
    Colon,
    NextCell,
}

impl Span {
    pub fn node(&self) -> Option<usize> {
        match *self {
            Self::Text(node, _) | Self::Control(node) | Self::Picture(node) => Some(node as usize),
            _ => None,
        }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Line {
    pub kind: LineKind,
    /// The block that it belongs to.
    pub owner: usize,
    /// Its first node. Lines are sorted by this.
    pub start: usize,
    pub spans: Range<usize>,
    /// The label line of the nearest container around it.
    pub label: Option<usize>,
    /// The nearest section around it; for a heading, its own.
    pub section: Option<usize>,
    /// It opens a record of several lines.
    pub bullet: bool,
    /// Its depth in nested lists.
    pub nesting: u8,
}

/// A heading and what follows it.
#[derive(Debug, Clone)]
pub(crate) struct Section {
    pub node_range: Range<usize>,
    pub line: usize,
    pub level: u8,
    pub parent: Option<usize>,
}
