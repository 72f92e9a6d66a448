//! A run of consecutive lines that no single element covers, such as those that a fold leaves out.
//!
//! A run is identified by the node that it starts in, with its offset and length packed into the id's `part`, so that
//! it can have a uid.

use std::ops::Range;

use super::model::Document;
use super::node::LINE_RUN_BIT;
use crate::facts::ElementId;
use crate::indexes::{IndexRange, LineIndex, NodeIndex, TypedIndex};

const COUNT_BITS: u32 = 17;
const MAX_LINES: usize = (1 << COUNT_BITS) - 1;
const MAX_SKIPPED: usize = (1 << (31 - COUNT_BITS)) - 1;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct LineRun {
    /// The offset from the node's first line.
    skipped: usize,
    count: usize,
}

impl LineRun {
    /// The run for these lines, and the node that anchors it.
    pub fn over(document: &Document, lines: Range<LineIndex>) -> Option<(NodeIndex, Self)> {
        let start = document.lines[lines.start].start;
        let node_index =
            std::iter::once(start).chain(document.ancestors(start)).find(|&at| document.nodes[at].id.part == 0)?;
        let skipped = lines.start.position() - first_line(document, node_index).position();
        (skipped <= MAX_SKIPPED && lines.len() <= MAX_LINES)
            .then_some((node_index, Self { skipped, count: lines.len() }))
    }

    pub fn of(element: ElementId) -> Option<Self> {
        let bits = (element.part & !LINE_RUN_BIT) as usize;
        (element.part & LINE_RUN_BIT != 0).then_some(Self { skipped: bits >> COUNT_BITS, count: bits & MAX_LINES })
    }

    pub fn id(self, node: ElementId) -> ElementId {
        ElementId { part: LINE_RUN_BIT | (self.skipped << COUNT_BITS | self.count) as u32, ..node }
    }

    pub fn lines(self, document: &Document, node_index: NodeIndex) -> Range<LineIndex> {
        let start = first_line(document, node_index) + self.skipped;
        start.min(document.lines.end())..(start + self.count).min(document.lines.end())
    }
}

fn first_line(document: &Document, node_index: NodeIndex) -> LineIndex {
    document.lines.partition_point(|line| line.start < node_index)
}
