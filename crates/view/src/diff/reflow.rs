//! Filters out changes that are only reflow: the same nodes, broken into different lines.

use rustc_hash::FxHashSet;

use super::change::{ChangeKind, LineChange};
use crate::document::{Document, LineKind, Span};
use crate::facts::ElementId;
use crate::flags::Flags;
use crate::identity::record_key;
use crate::indexes::{LineIndex, NodeIndex};

/// Drops added and removed lines whose nodes are all on both pages, and returns those nodes.
pub(super) fn drop_reflowed(
    line_changes: &mut Vec<LineChange>,
    before: &Document,
    after: &Document,
) -> FxHashSet<ElementId> {
    if line_changes.iter().all(|line_change| line_change.old.is_some() == line_change.new.is_some()) {
        return FxHashSet::default();
    }
    let stayed = staying(before, after, line_changes.iter().filter_map(|line_change| line_change.old));
    // A different order is a real move, and is reported.
    if stayed != staying(after, before, line_changes.iter().filter_map(|line_change| line_change.new)) {
        return FxHashSet::default();
    }
    let stayed: FxHashSet<ElementId> = stayed.into_iter().collect();
    let is_old = |document: &Document, line: LineIndex| {
        let nodes = nodes_on(document, line);
        document.lines[line].kind == LineKind::Text && !nodes.is_empty() && nodes.iter().all(|id| stayed.contains(id))
    };

    let mut kept = line_changes.clone();
    // Nodes that left an altered line would look removed, unless their new line is printed too.
    let mut seeming_gone = FxHashSet::default();
    for line_change in kept.iter_mut().filter(|line_change| line_change.kind == ChangeKind::Altered) {
        let (Some(old), Some(new)) = (line_change.old, line_change.new) else { continue };
        let now: FxHashSet<ElementId> = nodes_on(after, new).into_iter().collect();
        let mut left = nodes_on(before, old);
        left.retain(|id| stayed.contains(id) && !now.contains(id));
        if !left.is_empty() && is_old(after, new) {
            (line_change.kind, line_change.new) = (ChangeKind::Removed, None);
        } else {
            seeming_gone.extend(left);
        }
    }
    kept.retain(|line_change| match (line_change.old, line_change.new) {
        (Some(line), None) => !is_old(before, line),
        (None, Some(line)) => !is_old(after, line) || nodes_on(after, line).iter().any(|id| seeming_gone.contains(id)),
        _ => true,
    });
    // If reflow is all that happened, report it.
    if kept.is_empty() {
        return FxHashSet::default();
    }
    *line_changes = kept;
    stayed
}

fn places_on(document: &Document, line: LineIndex) -> impl Iterator<Item = NodeIndex> {
    document.spans_of(line).iter().filter_map(Span::node)
}

fn nodes_on(document: &Document, line: LineIndex) -> Vec<ElementId> {
    document.ids(places_on(document, line))
}

/// The nodes on some lines of `this` that are unchanged in `other` and have the same ancestor there, in order.
fn staying(this: &Document, other: &Document, lines: impl Iterator<Item = LineIndex>) -> Vec<ElementId> {
    // Wrappers come and go with layout, so compare the nearest ancestor that both documents have.
    let holder = |this: &Document, other: &Document, node_index: NodeIndex| {
        let mut around = this.ancestors(node_index).take(8).map(|at| this.nodes[at].id);
        around.find(|&id| id.node != 0 && other.index_of(id).is_some())
    };
    let is_recycled = |node_index: NodeIndex, there: NodeIndex| {
        let records = this.records_around(node_index).next().zip(other.records_around(there).next());
        records
            .is_some_and(|(a, b)| this.nodes[a].id == other.nodes[b].id && record_key(this, a) != record_key(other, b))
    };
    let stays = |&node_index: &NodeIndex| {
        let node = &this.nodes[node_index];
        other.index_of(node.id).is_some_and(|there| {
            let twin = &other.nodes[there];
            (node.role, node.name.trim(), node.value(), node.url())
                == (twin.role, twin.name.trim(), twin.value(), twin.url())
                && node.flags.symmetric_difference(twin.flags).difference(Flags::FOCUSED | Flags::RECORD).is_empty()
                && holder(this, other, node_index) == holder(other, this, there)
                && !is_recycled(node_index, there)
        })
    };
    let mut node_range: Vec<NodeIndex> = lines.flat_map(|line| places_on(this, line)).collect();
    node_range.sort_unstable();
    node_range.dedup();
    this.ids(node_range.into_iter().filter(stays))
}
