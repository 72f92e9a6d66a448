//! Gives the roles of a table, its rows and its cells to boxes that line up under headers. Where no box stands for
//! one of these, a node is added.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use crate::document::model::Document;
use crate::document::node::Node;
use crate::facts::{Display, DocumentId, ElementFacts, ElementId};
use crate::flags::{Contents, Flags};
use crate::indexes::{IndexVec, NodeIndex};
use crate::role::Role;
use crate::text::clean_text;

/// Set in the `part` of an added node's id, whose element is that of its first child.
const ADDED_BIT: u32 = 1 << 30;

/// A node to add around some siblings.
struct Wrapper {
    node_range: Range<NodeIndex>,
    role: Role,
    skipped_columns: u32,
}

impl Wrapper {
    /// Which goes outside, where several wrap the same nodes.
    fn depth(&self) -> u32 {
        match self.role {
            Role::Table => 0,
            Role::Row => 1,
            _ => 2,
        }
    }
}

/// A row's elements, each with its column.
type Cells = Vec<(NodeIndex, u32)>;

/// Whether boxes that line up are in the page's header, or are titles over one row of nothing but links and buttons.
fn is_page_header(document: &Document, rows: &BTreeMap<u32, Cells>) -> bool {
    let mut body = rows.values().skip(1).flatten().map(|&(cell, _)| cell);
    let is_in_banner = |cell: NodeIndex| document.ancestors(cell).any(|at| document.nodes[at].role == Role::Banner);
    let is_command = |cell: NodeIndex| document.nodes[cell].contents.intersects(Contents::LINK | Contents::BUTTON);
    body.clone().next().is_some_and(is_in_banner) || rows.len() == 2 && body.all(is_command)
}

/// Returns whether there were any tables. The subtrees must have been summed.
pub(super) fn apply(document: &mut Document) -> bool {
    let mut tables: BTreeMap<(DocumentId, u32), BTreeMap<u32, Cells>> = BTreeMap::new();
    for (at, node) in document.nodes.enumerate().skip(1).filter(|(_, node)| node.leaf_count > 0) {
        if let Some((table, row, column)) = node.fact(|facts| facts.cell) {
            tables.entry((node.id.document, table)).or_default().entry(row).or_default().push((at, column));
        }
    }
    tables.retain(|_, rows| rows.len() > 1 && rows.get(&0).is_some_and(|headers| headers.len() > 1));
    tables.retain(|_, rows| !is_page_header(document, rows));
    let mut wrappers = Vec::new();
    for rows in tables.values() {
        let ranges: Vec<_> =
            rows.iter().map(|(&row, cells)| add_row(document, cells, row == 0, &mut wrappers)).collect();
        let (Some(first), Some(last)) = (ranges.first(), ranges.last()) else { continue };
        let node_range = siblings_around(document, first.start, last.end - 1);
        // A list between a table and its rows would hide them from it.
        for row in &ranges {
            let between: Vec<_> = document.ancestors(row.start).take_while(|at| node_range.contains(at)).collect();
            for at in between {
                make_plain(&mut document.nodes[at]);
            }
        }
        let parent = document.nodes[node_range.start].parent();
        if is_all_of(document, parent, &node_range) {
            make_plain(&mut document.nodes[parent]);
        }
        wrappers.push(Wrapper { node_range, role: Role::Table, skipped_columns: 0 });
    }
    if !wrappers.is_empty() {
        wrap(document, wrappers);
    }
    !tables.is_empty()
}

fn make_plain(node: &mut Node) {
    if matches!(node.role, Role::List | Role::Item | Role::LayoutTable) {
        node.role = Role::Generic;
    }
}

/// Returns the row's nodes.
fn add_row(document: &mut Document, cells: &Cells, is_header: bool, wrappers: &mut Vec<Wrapper>) -> Range<NodeIndex> {
    let mut next_column = 0;
    for shared in cells.chunk_by(|one, other| one.1 == other.1) {
        let (first, column) = shared[0];
        let is_sibling = |&&(at, _): &&(NodeIndex, u32)| document.nodes[at].parent() == document.nodes[first].parent();
        let last = shared.iter().rfind(is_sibling).map_or(first, |&(at, _)| at);
        wrappers.push(Wrapper {
            node_range: first..document.nodes[last].end(),
            role: if is_header { Role::ColumnHeader } else { Role::Cell },
            skipped_columns: column.saturating_sub(next_column),
        });
        next_column = column.saturating_add(1);
        for &(at, _) in
            shared.iter().filter(|&&(at, _)| document.nodes[at].role == Role::LayoutCell).collect::<Vec<_>>()
        {
            document.nodes[at].role = Role::Generic;
        }
    }
    let inner = siblings_around(document, cells[0].0, cells[cells.len() - 1].0);
    let own_boxes: Vec<_> = document.ancestors(inner.start).take_while(|&at| is_all_of(document, at, &inner)).collect();
    let takes_clicks = |node: &Node| node.is_control() || node.fact(|facts| facts.clickable).is_some();
    let own = own_boxes.iter().rfind(|&&at| takes_clicks(&document.nodes[at])).or(own_boxes.first()).copied();
    let node_range = own.map_or(inner, |own| document.subtree(own));
    let is_plain =
        |node: &Node| matches!(node.role, Role::Generic | Role::Item | Role::LayoutRow) && !node.is_control();
    match own.map(|own| &mut document.nodes[own]).filter(|node| is_plain(node)) {
        Some(node) => {
            node.inferred.get_or_insert_default().declared = Some((node.role, node.name.clone()));
            node.role = Role::Row;
            node.flags.remove(Flags::IGNORED);
        }
        None => wrappers.push(Wrapper { node_range: node_range.clone(), role: Role::Row, skipped_columns: 0 }),
    }
    own.into_iter().for_each(|own| name_by_first_text(document, own));
    node_range
}

/// A link or a button that is a whole row is named by all its cells, which would leave the columns empty.
fn name_by_first_text(document: &mut Document, row: NodeIndex) {
    let first = document.nodes.slice(document.subtree(row)).iter().find(|node| node.is_text());
    let Some(text) = first.map(|text| clean_text(&text.name)).filter(|_| document.nodes[row].is_control()) else {
        return;
    };
    let node = &mut document.nodes[row];
    let name = std::mem::replace(&mut node.name, text.into());
    node.inferred.get_or_insert_default().declared = Some((node.role, name));
}

/// Whether a box has no content but that of some nodes in it.
fn is_all_of(document: &Document, outer: NodeIndex, inner: &Range<NodeIndex>) -> bool {
    let siblings =
        std::iter::successors(Some(inner.start), |&at| Some(document.nodes[at].end()).filter(|&next| next < inner.end));
    outer != NodeIndex::ROOT
        && siblings.map(|at| document.nodes[at].leaf_count).sum::<u32>() == document.nodes[outer].leaf_count
}

/// The shortest run of siblings that holds two nodes.
fn siblings_around(document: &Document, one: NodeIndex, other: NodeIndex) -> Range<NodeIndex> {
    let (mut first, mut last) = (one.min(other), one.max(other));
    while document.nodes[document.nodes[first].parent()].end() <= last {
        first = document.nodes[first].parent();
    }
    while document.nodes[last].parent() > document.nodes[first].parent() {
        last = document.nodes[last].parent();
    }
    first..document.nodes[last].end()
}

fn wrap(document: &mut Document, mut wrappers: Vec<Wrapper>) {
    wrappers.sort_by_key(|wrapper| (wrapper.node_range.start, Reverse(wrapper.node_range.end), wrapper.depth()));
    let mut wrappers = wrappers.into_iter().peekable();
    let old = std::mem::take(&mut document.nodes);
    let mut nodes = IndexVec::<NodeIndex, Node>::default();
    // Each open node, and where it ends among the old ones.
    let mut open: Vec<(NodeIndex, NodeIndex)> = Vec::new();
    for (at, node) in old.enumerate() {
        while let Some((closed, _)) = open.pop_if(|(_, end)| *end <= at) {
            nodes[closed].end = nodes.end();
        }
        let mut push = |node: Node, end: NodeIndex| {
            let (parent, limit) = open.last().copied().unwrap_or((NodeIndex::ROOT, end));
            open.push((nodes.end(), end.min(limit)));
            nodes.push(Node { parent, ..node });
        };
        while let Some(wrapper) = wrappers.next_if(|wrapper| wrapper.node_range.start == at) {
            push(added_node(&wrapper, node), wrapper.node_range.end);
        }
        push(node.clone(), node.end());
    }
    for (closed, _) in open {
        nodes[closed].end = nodes.end();
    }
    document.nodes = nodes;
}

fn added_node(wrapper: &Wrapper, first_child: &Node) -> Node {
    let skipped_columns = Some(wrapper.skipped_columns).filter(|&skipped| skipped > 0);
    let facts = ElementFacts { skipped_columns, display: Some(Display::Block), ..ElementFacts::default() };
    Node {
        id: ElementId { part: ADDED_BIT | wrapper.depth(), ..first_child.id },
        role: wrapper.role,
        level: 0,
        flags: first_child.flags & (Flags::FADED | Flags::CLIPPED | Flags::TRANSPARENT),
        contents: Contents::empty(),
        name: Box::default(),
        details: None,
        inferred: None,
        facts: skipped_columns.map(|_| Box::new(facts)),
        ..first_child.clone()
    }
}
