//! The types for tables, lists and groups of cards.

use std::ops::Range;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum CollectionKind {
    Table,
    List,
    Cards,
}

#[derive(Debug, Clone)]
pub(crate) struct Collection {
    pub kind: CollectionKind,
    /// Its nodes, starting with its container. A grid that is made of two tables covers both.
    pub node_range: Range<usize>,
    pub headers: Vec<usize>,
    pub items: Vec<usize>,
}

impl Collection {
    pub fn node(&self) -> usize {
        self.node_range.start
    }

    pub fn noun(&self) -> &'static str {
        if self.kind == CollectionKind::Table { "row" } else { "item" }
    }
}
