//! The types for tables, lists and groups of cards.

use std::ops::Range;

use crate::indexes::NodeIndex;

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
    pub node_range: Range<NodeIndex>,
    pub headers: Vec<NodeIndex>,
    pub items: Vec<NodeIndex>,
}

impl Collection {
    pub fn node(&self) -> NodeIndex {
        self.node_range.start
    }

    pub fn noun(&self) -> &'static str {
        if self.kind == CollectionKind::Table { "row" } else { "item" }
    }
}
