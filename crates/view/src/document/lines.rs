//! The lines that a document is laid out as, and the ways between them and its nodes.

use std::ops::Range;

use super::Document;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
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
    /// A cell of an earlier row that reaches into this one.
    Echo(u32),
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
    pub kind: Kind,
    /// The block that it belongs to.
    pub owner: usize,
    /// Its first node. Lines are in the order of this.
    pub start: usize,
    pub spans: Range<usize>,
    /// The label line of the nearest container around it.
    pub label: Option<usize>,
    /// The nearest section around it; for a heading, its own.
    pub section: Option<usize>,
    /// It opens a record of several lines.
    pub bullet: bool,
    /// How many list items are around its own.
    pub nesting: u8,
}

/// A heading and what follows it.
#[derive(Debug, Clone)]
pub(crate) struct Section {
    pub places: Range<usize>,
    pub line: usize,
    pub level: u8,
    pub parent: Option<usize>,
}

impl Document {
    pub(crate) fn spans_of(&self, line: usize) -> &[Span] {
        &self.spans[self.lines[line].spans.clone()]
    }

    /// The controls that a line prints.
    pub(crate) fn controls_on(&self, line: usize) -> impl Iterator<Item = usize> {
        self.spans_of(line).iter().filter(|span| matches!(span, Span::Control(_))).filter_map(Span::node)
    }

    /// The lines that show some nodes. The first may start before them.
    pub(crate) fn lines_of(&self, places: Range<usize>) -> Range<usize> {
        let first = self.lines.partition_point(|line| line.start < places.start);
        let end = self.lines.partition_point(|line| line.start < places.end);
        let reaches = |line: usize| self.spans_of(line).iter().filter_map(Span::node).any(|at| places.contains(&at));
        first.checked_sub(1).filter(|&line| reaches(line)).unwrap_or(first)..end
    }

    /// The label lines around a line, from the nearest outwards.
    pub(crate) fn labels_around(&self, line: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.lines[line].label, |&label| self.lines[label].label)
    }

    /// The sections around a line, from the nearest outwards.
    pub(crate) fn sections_around(&self, line: usize) -> impl Iterator<Item = &Section> {
        let section = |index: Option<usize>| index.map(|index| &self.sections[index]);
        std::iter::successors(section(self.lines[line].section), move |inner| section(inner.parent))
    }
}
