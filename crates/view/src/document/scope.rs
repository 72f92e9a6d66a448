//! A part of a page, and the nodes and lines that it covers.

use std::ops::Range;

use super::line_run::LineRun;
use super::model::Document;
use super::node::Node;
use crate::facts::ElementId;
use crate::flags::Flags;
use crate::indexes::{IndexRange, LineIndex, NodeIndex};
use crate::text::shorten;

/// A container, a record or a heading's section. It is valid in any document that contains its element.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Scope {
    pub(crate) element: ElementId,
}

impl Scope {
    pub fn element(&self) -> ElementId {
        self.element
    }
}

/// The nodes that a container, a table or a heading's section covers.
pub(crate) fn node_extent(document: &Document, node_index: NodeIndex) -> Range<NodeIndex> {
    let section = || {
        let at = document.sections.binary_search_by_key(&node_index, |section| section.node_range.start).ok()?;
        Some(document.sections[at].node_range.clone())
    };
    let widget = || {
        let parts = document.nodes[node_index].widget()?.folded.iter();
        let parts = parts.filter_map(|&part| document.related(node_index, part)).map(|part| document.subtree(part));
        Some(parts.fold(document.subtree(node_index), |all, part| all.start.min(part.start)..all.end.max(part.end)))
    };
    document
        .table_at(node_index)
        .map(|table| table.node_range.clone())
        .or_else(section)
        .or_else(widget)
        .unwrap_or_else(|| document.subtree(node_index))
}

/// The nodes in a scope. Empty if its element is not in this document.
pub(crate) fn scope_nodes(document: &Document, scope: Option<&Scope>) -> Range<NodeIndex> {
    let Some(scope) = scope else { return document.nodes.range() };
    let Some(node_index) = document.index_of(scope.element) else { return NodeIndex::ROOT..NodeIndex::ROOT };
    let Some(run) = LineRun::of(scope.element) else { return node_extent(document, node_index) };
    let end = document.lines.get(run.lines(document, node_index).end).map_or(document.nodes.end(), |next| next.start);
    node_index..end.max(node_index + 1)
}

pub(crate) fn scope_lines(document: &Document, scope: Option<&Scope>) -> Range<LineIndex> {
    match scope.and_then(|scope| LineRun::of(scope.element).zip(document.index_of(scope.element))) {
        Some((run, node_index)) => run.lines(document, node_index),
        None => document.lines_of(scope_nodes(document, scope)),
    }
}

/// The name of the container or section around a node.
pub(crate) fn container_name(document: &Document, node_index: NodeIndex) -> Option<String> {
    let line = document.lines_of(document.subtree(node_index)).iter().next()?;
    let label = document.labels_around(line).next().map(|label| document.lines[label].owner);
    let heading = document.sections_around(line).next().map(|section| section.node_range.start);
    let node = &document.nodes[label.max(heading)?];
    Some(if node.has_name() { shorten(&node.name, 48) } else { node.role.word().to_owned() })
}

/// The inner controls of a widget that a person can see, which its line stands for.
pub(crate) fn widget_parts(document: &Document, anchor: NodeIndex) -> impl Iterator<Item = NodeIndex> {
    let extent = if document.nodes[anchor].widget().is_some() { node_extent(document, anchor) } else { anchor..anchor };
    let is_part = move |node: &Node| node.folded_into() == Some(anchor) && !node.is(Flags::TRANSPARENT | Flags::SELECT);
    document.controls_among(extent).filter(move |&at| is_part(&document.nodes[at]))
}
