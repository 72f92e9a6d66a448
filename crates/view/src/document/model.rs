//! The [`Document`] data type, and navigation between its nodes, lines and collections.

use std::ops::Range;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::collection::{Collection, CollectionKind};
use super::lines::{Line, Section, Span};
use super::markup::Markup;
use super::node::{LINE_RUN_BIT, Node};
use crate::facts::{BackendId, DocumentId, ElementId, MissingFrame};
use crate::flags::Flags;
use crate::indexes::{IndexRange, IndexVec, LineIndex, NodeIndex, TypedIndex};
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
    /// Tells it from every other document of this process.
    pub(crate) serial: u64,
    pub(crate) nodes: IndexVec<NodeIndex, Node>,
    pub(crate) lines: IndexVec<LineIndex, Line>,
    pub(crate) spans: Vec<Span>,
    pub(crate) sections: Vec<Section>,
    pub(crate) collections: Vec<Collection>,
    /// The collection of each record that is in one, and its position there.
    pub(crate) memberships: FxHashMap<NodeIndex, (usize, usize)>,
    /// The topmost open modal dialog.
    pub(crate) modal: Option<NodeIndex>,
    /// The top frame has visible controls that `aria-hidden` or `inert` removes from its tree.
    pub(super) has_withdrawn: bool,
    pub(crate) documents: Vec<DocumentId>,
    pub(crate) missing: Vec<MissingFrame>,
    pub(crate) status: Option<u16>,
    pub(crate) lang: String,
    pub(super) url: String,
    pub(super) title: String,
    pub(super) by_element: OnceLock<FxHashMap<ElementId, NodeIndex>>,
    pub(crate) markup: OnceLock<Markup>,
    pub(crate) shared_controls: CacheSlot,
    pub(crate) text_counts: CacheSlot,
    pub(crate) search_index: CacheSlot,
}

impl Document {
    /// The live regions that only screen readers are meant to notice.
    pub fn announcers(&self) -> Vec<ElementId> {
        let announcers = self.nodes.iter().filter(|node| node.facts.as_ref().is_some_and(|facts| facts.announcer));
        announcers.map(|node| node.id).collect()
    }

    pub fn has_modal(&self) -> bool {
        self.modal.is_some()
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    /// As the page declares it, which may be wrongly or not at all.
    pub fn language(&self) -> &str {
        &self.lang
    }

    pub fn title(&self) -> &str {
        &self.title
    }

    /// The main landmark; the largest, if there are several.
    pub(crate) fn main(&self) -> Option<NodeIndex> {
        let is_main = |node: &Node| {
            node.role == Role::Main
                && node.leaf_count > 0
                && node.id.document == self.nodes[NodeIndex::ROOT].id.document
        };
        self.nodes
            .indexes()
            .filter(|&node_index| is_main(&self.nodes[node_index]))
            .max_by_key(|&node_index| self.nodes[node_index].text_len)
    }

    pub(crate) fn focus(&self) -> Option<NodeIndex> {
        self.nodes
            .iter()
            .rposition(|node| node.is(Flags::FOCUSED) && !matches!(node.role, Role::Root | Role::Iframe))
            .map(NodeIndex::new)
    }

    pub(crate) fn index_of(&self, element: ElementId) -> Option<NodeIndex> {
        let index = || self.nodes.enumerate().rev().map(|(node_index, node)| (node.id, node_index)).collect();
        let element = if element.part & LINE_RUN_BIT != 0 { ElementId { part: 0, ..element } } else { element };
        self.by_element.get_or_init(index).get(&element).copied()
    }

    /// Resolves a reference, such as `aria-labelledby`, from the node at `node_index`.
    pub(crate) fn related(&self, node_index: NodeIndex, node: BackendId) -> Option<NodeIndex> {
        const NEARBY: usize = 16;
        let wanted = ElementId { document: self.nodes[node_index].id.document, node, part: 0 };
        // A label is nearly always close by, and then a large page need not be indexed.
        let nearby = node_index.saturating_sub(NEARBY)..self.nodes.end().min(node_index + NEARBY);
        nearby.iter().find(|&near| self.nodes[near].id == wanted).or_else(|| self.index_of(wanted))
    }

    pub(crate) fn ids(&self, node_range: impl IntoIterator<Item = NodeIndex>) -> Vec<ElementId> {
        node_range.into_iter().map(|node_index| self.nodes[node_index].id).collect()
    }

    pub(crate) fn subtree(&self, node_index: NodeIndex) -> Range<NodeIndex> {
        node_index..self.nodes[node_index].end()
    }

    pub(crate) fn controls_among(&self, node_range: Range<NodeIndex>) -> impl Iterator<Item = NodeIndex> {
        node_range.iter().filter(|&node_index| self.nodes[node_index].is_control())
    }

    /// The control that a node is, or is a part of.
    pub(crate) fn control_at(&self, node_index: NodeIndex) -> Option<NodeIndex> {
        std::iter::once(node_index).chain(self.ancestors(node_index)).find(|&at| self.nodes[at].is_control())
    }

    pub(crate) fn children(&self, node_index: NodeIndex) -> impl Iterator<Item = NodeIndex> {
        let end = self.nodes[node_index].end();
        let within = move |child: NodeIndex| (child < end).then_some(child);
        std::iter::successors(within(node_index + 1), move |&child| within(self.nodes[child].end()))
    }

    /// From the parent up to the root.
    pub(crate) fn ancestors(&self, node_index: NodeIndex) -> impl Iterator<Item = NodeIndex> {
        std::iter::successors(Some(node_index), |&at| (at != NodeIndex::ROOT).then(|| self.nodes[at].parent())).skip(1)
    }

    /// The records around a node, itself included, from the nearest outwards.
    pub(crate) fn records_around(&self, node_index: NodeIndex) -> impl Iterator<Item = NodeIndex> {
        let nearest = |at: NodeIndex| Some(self.nodes[at].record).filter(|&record| record != NodeIndex::ROOT);
        std::iter::successors(nearest(node_index), move |&record| nearest(self.nodes[record].parent()))
    }

    pub(crate) fn spans_of(&self, line: LineIndex) -> &[Span] {
        &self.spans[self.lines[line].spans.clone()]
    }

    /// The controls that a line prints.
    pub(crate) fn controls_on(&self, line: LineIndex) -> impl Iterator<Item = NodeIndex> {
        self.spans_of(line).iter().filter(|span| matches!(span, Span::Control(_))).filter_map(Span::node)
    }

    /// The lines that show a range of nodes. The first line may start before the range.
    pub(crate) fn lines_of(&self, node_range: Range<NodeIndex>) -> Range<LineIndex> {
        let first = self.lines.partition_point(|line| line.start < node_range.start);
        let end = self.lines.partition_point(|line| line.start < node_range.end);
        let reaches =
            |line: LineIndex| self.spans_of(line).iter().filter_map(Span::node).any(|at| node_range.contains(&at));
        first.checked_sub(1).filter(|&line| reaches(line)).unwrap_or(first)..end
    }

    /// The lines of a table's header rows.
    pub(crate) fn header_lines(&self, table: &Collection) -> impl Iterator<Item = LineIndex> {
        table.headers.iter().flat_map(|&row| self.lines_of(self.subtree(row)).iter())
    }

    /// The label lines around a line, from the nearest outwards.
    pub(crate) fn labels_around(&self, line: LineIndex) -> impl Iterator<Item = LineIndex> {
        std::iter::successors(self.lines[line].label, |&label| self.lines[label].label)
    }

    /// The sections around a line, from the nearest outwards.
    pub(crate) fn sections_around(&self, line: LineIndex) -> impl Iterator<Item = &Section> {
        let section = |index: Option<usize>| index.map(|index| &self.sections[index]);
        std::iter::successors(section(self.lines[line].section), move |inner| section(inner.parent))
    }

    /// The data table that starts at a node.
    pub(crate) fn table_at(&self, node_index: NodeIndex) -> Option<&Collection> {
        self.collection_at(node_index).filter(|table| table.kind == CollectionKind::Table)
    }

    /// Whether `aria-busy` is set on a collection, on a box around it, or on one that holds its items, such as a `tbody`.
    pub(crate) fn is_busy(&self, collection: &Collection) -> bool {
        let inner = collection.items.last().copied().unwrap_or(collection.node() + 1).min(self.nodes.end() - 1);
        let mut around = self.ancestors(inner).chain(self.children(collection.node())).chain([collection.node()]);
        around.any(|at| at != NodeIndex::ROOT && self.nodes[at].is(Flags::BUSY) && !self.nodes[at].is(Flags::RECORD))
    }

    pub(crate) fn collection_at(&self, node_index: NodeIndex) -> Option<&Collection> {
        let at = self.collections.binary_search_by_key(&node_index, Collection::node).ok()?;
        self.collections.get(at)
    }

    pub(crate) fn collection_of(&self, record: NodeIndex) -> Option<&Collection> {
        self.memberships.get(&record).map(|&(collection, _)| &self.collections[collection])
    }
}
