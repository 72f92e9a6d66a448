//! The types for tables, lists and groups of cards.

use std::ops::Range;

use super::model::Document;
use super::pieces::line_text;
use crate::indexes::{IndexRange, NodeIndex};
use crate::text::shorten;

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

    /// Its name, or the heading above it. It may be empty.
    pub fn title(&self, document: &Document) -> String {
        let node = &document.nodes[self.node()];
        let above = || {
            let line = document.lines_of(self.node_range.clone()).iter().next()?;
            let section = document.sections_around(line).find(|section| section.node_range.start < self.node())?;
            Some(line_text(document, section.line))
        };
        shorten(&if node.has_name() { node.name.to_string() } else { above().unwrap_or_default() }, 60)
    }

    pub fn noun(&self) -> &'static str {
        if self.kind == CollectionKind::Table { "row" } else { "item" }
    }
}
