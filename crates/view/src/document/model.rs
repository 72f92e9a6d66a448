//! The [`Document`] data type, and navigation between its nodes, lines and collections.

use std::ops::Range;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::collection::{Collection, CollectionKind};
use super::lines::{Line, Section, Span};
use super::node::{LINE_RUN_BIT, Node};
use crate::facts::{BackendId, DocumentId, ElementId, MissingFrame};
use crate::flags::Flags;
use crate::role::Role;

/// A value that a higher layer derives from a document on first use. Its type is erased, so that `document` does not
/// depend on that layer. Each slot has one user, and so one type.
#[derive(Debug, Default)]
pub(crate) struct CacheSlot(OnceLock<Box<dyn std::any::Any + Send + Sync>>);

impl CacheSlot {
    pub fn get_or_init<T: Send + Sync + 'static>(&self, init: impl FnOnce() -> T) -> &T {
        self.0.get_or_init(|| Box::new(init())).downcast_ref().expect("a cache slot holds one type")
    }
}

/// A page, ready to be viewed, searched and compared.
#[derive(Debug)]
pub struct Document {
    pub(crate) nodes: Vec<Node>,
    pub(crate) lines: Vec<Line>,
    pub(crate) spans: Vec<Span>,
    pub(crate) sections: Vec<Section>,
    pub(crate) collections: Vec<Collection>,
    /// The collection of each record that is in one, and its position there.
    pub(crate) memberships: FxHashMap<usize, (usize, usize)>,
    /// The topmost open modal dialog.
    pub(crate) modal: Option<usize>,
    /// The top frame has visible controls that `aria-hidden` or `inert` removes from its tree.
    pub(super) has_withdrawn: bool,
    pub(crate) documents: Vec<DocumentId>,
    pub(crate) missing: Vec<MissingFrame>,
    pub(crate) status: Option<u16>,
    pub(crate) lang: String,
    pub(super) url: String,
    pub(super) title: String,
    pub(super) by_element: OnceLock<FxHashMap<ElementId, usize>>,
    pub(crate) text_counts: CacheSlot,
    pub(crate) search_index: CacheSlot,
}

impl Document {
    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn title(&self) -> &str {
        &self.title
    }

    /// The main landmark; the largest, if there are several.
    pub(crate) fn main(&self) -> Option<usize> {
        let is_main = |node: &Node| {
            node.role == Role::Main && node.leaf_count > 0 && node.id.document == self.nodes[0].id.document
        };
        (0..self.nodes.len())
            .filter(|&node_index| is_main(&self.nodes[node_index]))
            .max_by_key(|&node_index| self.nodes[node_index].text_len)
    }

    pub(crate) fn focus(&self) -> Option<usize> {
        self.nodes.iter().rposition(|node| node.is(Flags::FOCUSED) && !matches!(node.role, Role::Root | Role::Iframe))
    }

    pub(crate) fn index_of(&self, element: ElementId) -> Option<usize> {
        let index = || self.nodes.iter().enumerate().rev().map(|(node_index, node)| (node.id, node_index)).collect();
        let element = if element.part & LINE_RUN_BIT != 0 { ElementId { part: 0, ..element } } else { element };
        self.by_element.get_or_init(index).get(&element).copied()
    }

    /// Resolves a reference, such as `aria-labelledby`, from the node at `node_index`.
    pub(crate) fn related(&self, node_index: usize, node: BackendId) -> Option<usize> {
        const NEARBY: usize = 16;
        let wanted = ElementId { document: self.nodes[node_index].id.document, node, part: 0 };
        // A label is nearly always close by, and then a large page need not be indexed.
        let mut nearby = node_index.saturating_sub(NEARBY)..self.nodes.len().min(node_index + NEARBY);
        nearby.find(|&near| self.nodes[near].id == wanted).or_else(|| self.index_of(wanted))
    }

    pub(crate) fn ids(&self, node_range: impl IntoIterator<Item = usize>) -> Vec<ElementId> {
        node_range.into_iter().map(|node_index| self.nodes[node_index].id).collect()
    }

    pub(crate) fn subtree(&self, node_index: usize) -> Range<usize> {
        node_index..self.nodes[node_index].end()
    }

    pub(crate) fn controls_among(&self, node_range: Range<usize>) -> impl Iterator<Item = usize> {
        node_range.filter(|&node_index| self.nodes[node_index].is_control())
    }

    pub(crate) fn children(&self, node_index: usize) -> impl Iterator<Item = usize> {
        let end = self.nodes[node_index].end();
        let within = move |child: usize| (child < end).then_some(child);
        std::iter::successors(within(node_index + 1), move |&child| within(self.nodes[child].end()))
    }

    /// From the parent up to the root.
    pub(crate) fn ancestors(&self, node_index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node_index), |&at| (at != 0).then(|| self.nodes[at].parent())).skip(1)
    }

    /// The records around a node, itself included, from the nearest outwards.
    pub(crate) fn records_around(&self, node_index: usize) -> impl Iterator<Item = usize> {
        let nearest = |at: usize| Some(self.nodes[at].record as usize).filter(|&record| record != 0);
        std::iter::successors(nearest(node_index), move |&record| nearest(self.nodes[record].parent()))
    }

    pub(crate) fn spans_of(&self, line: usize) -> &[Span] {
        &self.spans[self.lines[line].spans.clone()]
    }

    /// The controls that a line prints.
    pub(crate) fn controls_on(&self, line: usize) -> impl Iterator<Item = usize> {
        self.spans_of(line).iter().filter(|span| matches!(span, Span::Control(_))).filter_map(Span::node)
    }

    /// The lines that show a range of nodes. The first line may start before the range.
    pub(crate) fn lines_of(&self, node_range: Range<usize>) -> Range<usize> {
        let first = self.lines.partition_point(|line| line.start < node_range.start);
        let end = self.lines.partition_point(|line| line.start < node_range.end);
        let reaches =
            |line: usize| self.spans_of(line).iter().filter_map(Span::node).any(|at| node_range.contains(&at));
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

    /// The data table that starts at a node.
    pub(crate) fn table_at(&self, node_index: usize) -> Option<&Collection> {
        self.collection_at(node_index).filter(|table| table.kind == CollectionKind::Table)
    }

    pub(crate) fn collection_at(&self, node_index: usize) -> Option<&Collection> {
        let at = self.collections.binary_search_by_key(&node_index, Collection::node).ok()?;
        self.collections.get(at)
    }

    pub(crate) fn collection_of(&self, record: usize) -> Option<&Collection> {
        self.memberships.get(&record).map(|&(collection, _)| &self.collections[collection])
    }
}
