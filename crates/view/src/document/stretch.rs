//! Some lines in a row that no one element holds, such as those that a fold leaves out.
//!
//! A stretch goes by the node that it starts in, with its measures in the id's `part`, so that it can have a uid.

use std::ops::Range;

use super::Document;
use crate::facts::ElementId;

const MARK: u32 = 1 << 31;
const COUNT_BITS: u32 = 17;
const MOST_LINES: usize = (1 << COUNT_BITS) - 1;
const MOST_SKIPPED: usize = (1 << (31 - COUNT_BITS)) - 1;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Stretch {
    /// Lines from the node's first to the stretch's.
    skipped: usize,
    count: usize,
}

impl Stretch {
    /// The stretch of these lines, and the node that it goes by.
    pub fn over(document: &Document, lines: Range<usize>) -> Option<(usize, Self)> {
        let start = document.lines[lines.start].start;
        let place =
            std::iter::once(start).chain(document.ancestors(start)).find(|&at| document.nodes[at].id.part == 0)?;
        let skipped = lines.start - first_line(document, place);
        (skipped <= MOST_SKIPPED && lines.len() <= MOST_LINES).then_some((place, Self { skipped, count: lines.len() }))
    }

    pub fn of(element: ElementId) -> Option<Self> {
        let measures = (element.part & !MARK) as usize;
        (element.part & MARK != 0).then_some(Self { skipped: measures >> COUNT_BITS, count: measures & MOST_LINES })
    }

    pub fn id(self, node: ElementId) -> ElementId {
        ElementId { part: MARK | (self.skipped << COUNT_BITS | self.count) as u32, ..node }
    }

    pub fn lines(self, document: &Document, place: usize) -> Range<usize> {
        let start = first_line(document, place) + self.skipped;
        start.min(document.lines.len())..(start + self.count).min(document.lines.len())
    }
}

fn first_line(document: &Document, place: usize) -> usize {
    document.lines.partition_point(|line| line.start < place)
}
