//! Puts an ARIA grid together as it is seen. A grid with pinned columns draws each row in parts that share an
//! `aria-rowindex`, and a virtual one may keep its rows and cells in any order.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::document::model::Document;
use crate::document::node::Node;
use crate::document::tables::{outermost_nodes, row_cells};
use crate::flags::Flags;
use crate::indexes::{IndexVec, NodeIndex};
use crate::role::Role;

#[derive(Default)]
struct Moves {
    /// For a row: its later parts, whose children it takes.
    parts: FxHashMap<NodeIndex, Vec<NodeIndex>>,
    dropped: FxHashSet<NodeIndex>,
    /// The boxes around parts of rows. One with a listener looked like a control while it held a single column.
    boxes: FxHashSet<NodeIndex>,
    /// For a row or a cell: the one that belongs in its place.
    replaced: FxHashMap<NodeIndex, NodeIndex>,
}

/// Returns whether any node has moved.
pub(super) fn join(document: &mut Document) -> bool {
    let mut moves = Moves::default();
    for table in document.nodes.indexes().filter(|&at| matches!(document.nodes[at].role, Role::Table | Role::Grid)) {
        moves.plan(document, table);
    }
    if moves.parts.is_empty() && moves.replaced.is_empty() {
        return false;
    }
    document.nodes = moves.apply(document);
    document.by_element = OnceLock::new();
    true
}

impl Moves {
    fn plan(&mut self, document: &Document, table: NodeIndex) {
        let row_index = |row: NodeIndex| document.nodes[row].fact(|facts| facts.index);
        let mut rows = outermost_nodes(document, table, Role::is_row);
        let mut by_index: BTreeMap<u32, Vec<NodeIndex>> = BTreeMap::new();
        for &row in &rows {
            let Some(index) = row_index(row) else { continue };
            by_index.entry(index).or_default().push(row);
        }
        let cells_of = |parts: &[NodeIndex]| parts.iter().flat_map(|&part| row_cells(document, part)).collect();
        let is_header = |cells: &Vec<NodeIndex>| cells.iter().all(|&at| document.nodes[at].role == Role::ColumnHeader);
        let width = document.nodes[table].fact(|facts| facts.columns).map(|columns| columns as usize);
        let header_width =
            || by_index.values().map(|parts| cells_of(parts)).filter(is_header).map(|row| row.len()).max();
        let width = width.or_else(header_width).unwrap_or(0);

        let mut has_parts = false;
        for parts in by_index.values() {
            let cells: Vec<NodeIndex> = cells_of(parts);
            let in_order = sorted_by(&cells, |cell| document.nodes[cell].fact(|facts| facts.column));
            // Whole rows share an index too, where each group of rows counts from 1.
            let fits = || {
                cells.len() <= width && parts.is_sorted_by(|&a, &b| document.nodes[a].parent < document.nodes[b].parent)
            };
            if parts.len() > 1 && (in_order.is_some() || fits()) {
                has_parts = true;
                self.parts.insert(parts[0], parts[1..].to_vec());
                self.dropped.extend(&parts[1..]);
                self.boxes
                    .extend(parts.iter().flat_map(|&part| document.ancestors(part).take_while(|&at| at != table)));
            }
            self.reorder(&cells, in_order);
        }
        rows.retain(|row| !self.dropped.contains(row));
        // A table that has all its rows may have been sorted by a script that left the indexes alone.
        let is_virtual = document.nodes[table].fact(|facts| facts.rows).is_some_and(|all| all as usize > rows.len());
        if has_parts || is_virtual {
            self.reorder(&rows, sorted_by(&rows, row_index));
        }
    }

    fn reorder(&mut self, nodes: &[NodeIndex], in_order: Option<Vec<NodeIndex>>) {
        self.replaced.extend(nodes.iter().copied().zip(in_order.into_iter().flatten()).filter(|(old, new)| old != new));
    }

    fn apply(&self, document: &Document) -> IndexVec<NodeIndex, Node> {
        enum Step {
            Open { old: NodeIndex, parent: NodeIndex },
            Close(NodeIndex),
        }
        let mut nodes = IndexVec::<NodeIndex, Node>::default();
        let mut steps = vec![Step::Open { old: NodeIndex::ROOT, parent: NodeIndex::ROOT }];
        while let Some(step) = steps.pop() {
            match step {
                Step::Close(new) => nodes[new].end = nodes.end(),
                Step::Open { old, parent } => {
                    let (new, mut node) = (nodes.end(), Node { parent, ..document.nodes[old].clone() });
                    let parts = self.parts.get(&old).map_or(&[][..], Vec::as_slice);
                    for &part in parts {
                        node.flags |= document.nodes[part].flags & (Flags::SELECTED | Flags::FOCUSED | Flags::BUSY);
                    }
                    if node.is_control() && self.boxes.contains(&old) {
                        node.flags.remove(Flags::CONTROL);
                        node.name = Box::default();
                    }
                    nodes.push(node);
                    steps.push(Step::Close(new));
                    let first_child = steps.len();
                    let children = [old].into_iter().chain(parts.iter().copied()).flat_map(|at| document.children(at));
                    steps.extend(children.filter(|child| !self.dropped.contains(child)).map(|child| Step::Open {
                        old: self.replaced.get(&child).copied().unwrap_or(child),
                        parent: new,
                    }));
                    steps[first_child..].reverse();
                }
            }
        }
        nodes
    }
}

/// The nodes in the order of their keys, if each has a key of its own.
fn sorted_by(nodes: &[NodeIndex], key: impl Fn(NodeIndex) -> Option<u32>) -> Option<Vec<NodeIndex>> {
    let sorted: BTreeMap<u32, NodeIndex> = nodes.iter().map(|&at| Some((key(at)?, at))).collect::<Option<_>>()?;
    (sorted.len() == nodes.len()).then(|| sorted.into_values().collect())
}
