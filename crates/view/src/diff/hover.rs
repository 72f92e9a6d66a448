//! Tells whether two pages differ only in what the pointer's move has shown or hidden.

use rustc_hash::FxHashSet;

use super::change::LineChange;
use crate::document::{Document, Span, state_words};
use crate::facts::ElementId;
use crate::flags::Flags;
use crate::indexes::{IndexRange, LineIndex, NodeIndex};
use crate::role::Role;

/// A node's role, name, value and states, and whether it is struck through.
type Look<'a> = (Role, &'a str, &'a str, Vec<&'a str>, bool);

pub(super) fn explains(
    changes: &[LineChange],
    (before, after): (&Document, &Document),
    by_hover: &[ElementId],
) -> bool {
    // A button that shows under the pointer may be the one that the press has switched.
    let is_same = |id: &ElementId| {
        let places = before.index_of(*id).zip(after.index_of(*id));
        places.is_none_or(|(old, new)| look(before, old) == look(after, new))
    };
    if by_hover.is_empty() || !by_hover.iter().all(is_same) {
        return false;
    }
    let by_hover: FxHashSet<ElementId> = by_hover.iter().copied().collect();
    let is_touched = |document: &Document, line: Option<LineIndex>| {
        let owner = line.map(|line| document.lines[line].owner);
        line.into_iter()
            .flat_map(|line| nodes_on(document, line))
            .chain(owner)
            .any(|at| by_hover.contains(&document.nodes[at].id))
    };
    changes.iter().all(|change| is_touched(before, change.old) || is_touched(after, change.new))
        && others(before, changes.iter().filter_map(|change| change.old), &by_hover)
            == others(after, changes.iter().filter_map(|change| change.new), &by_hover)
}

fn look(document: &Document, at: NodeIndex) -> Look<'_> {
    let node = &document.nodes[at];
    (node.role, node.name.trim(), node.value(), state_words(document, at).collect(), node.is(Flags::STRUCK))
}

fn nodes_on(document: &Document, line: LineIndex) -> impl Iterator<Item = NodeIndex> {
    document.spans_of(line).iter().filter_map(Span::node).flat_map(|at| document.subtree(at).iter())
}

/// All else that the lines show.
fn others<'a>(
    document: &'a Document,
    lines: impl Iterator<Item = LineIndex>,
    by_hover: &FxHashSet<ElementId>,
) -> Vec<Look<'a>> {
    let is_by_hover = |at: NodeIndex| by_hover.contains(&document.nodes[at].id);
    let counts = |&at: &NodeIndex| {
        let node = &document.nodes[at];
        // A transparent field is often the real one under a styled one.
        let is_seen = !node.is(Flags::TRANSPARENT) || node.role.is_field();
        is_seen
            && (node.is_text() || node.is_control() || node.is_picture())
            && !is_by_hover(at)
            && !is_by_hover(node.parent())
    };
    let mut nodes: Vec<NodeIndex> = lines.flat_map(|line| nodes_on(document, line)).filter(counts).collect();
    nodes.sort_unstable();
    nodes.dedup();
    let without_borrowed_name = |at: NodeIndex| {
        let mut look = look(document, at);
        // A row is named by all that it holds.
        if document.subtree(at).iter().any(is_by_hover) {
            look.1 = "";
        }
        look
    };
    nodes.into_iter().map(without_borrowed_name).collect()
}
