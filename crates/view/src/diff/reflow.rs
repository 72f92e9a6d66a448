//! Tells content that came or went from content that only shares its line with other neighbours now.

use rustc_hash::FxHashSet;

use super::{ChangeKind, Finding};
use crate::document::{Document, Kind, Span};
use crate::facts::ElementId;
use crate::flags::Flags;

/// Drops the added and removed lines whose nodes are all on both pages, and gives the nodes that stayed.
pub(super) fn discount(findings: &mut Vec<Finding>, before: &Document, after: &Document) -> FxHashSet<ElementId> {
    if findings.iter().all(|finding| finding.old.is_some() == finding.new.is_some()) {
        return FxHashSet::default();
    }
    let stayed = staying(before, after, findings.iter().filter_map(|finding| finding.old));
    // In another order, they have moved, and that is news.
    if stayed != staying(after, before, findings.iter().filter_map(|finding| finding.new)) {
        return FxHashSet::default();
    }
    let stayed: FxHashSet<ElementId> = stayed.into_iter().collect();
    let is_old = |document: &Document, line: usize| {
        let nodes = nodes_on(document, line);
        document.lines[line].kind == Kind::Text && !nodes.is_empty() && nodes.iter().all(|id| stayed.contains(id))
    };

    let mut kept = findings.clone();
    // What a line that is printed anew has lost would seem to be gone, unless its new line is printed too.
    let mut seeming_gone = FxHashSet::default();
    for finding in kept.iter_mut().filter(|finding| finding.kind == ChangeKind::Altered) {
        let (Some(old), Some(new)) = (finding.old, finding.new) else { continue };
        let now: FxHashSet<ElementId> = nodes_on(after, new).into_iter().collect();
        let mut left = nodes_on(before, old);
        left.retain(|id| stayed.contains(id) && !now.contains(id));
        if !left.is_empty() && is_old(after, new) {
            (finding.kind, finding.new) = (ChangeKind::Removed, None);
        } else {
            seeming_gone.extend(left);
        }
    }
    kept.retain(|finding| match (finding.old, finding.new) {
        (Some(line), None) => !is_old(before, line),
        (None, Some(line)) => !is_old(after, line) || nodes_on(after, line).iter().any(|id| seeming_gone.contains(id)),
        _ => true,
    });
    // A new layout is still a change.
    if kept.is_empty() {
        return FxHashSet::default();
    }
    *findings = kept;
    stayed
}

fn places_on(document: &Document, line: usize) -> impl Iterator<Item = usize> {
    document.spans_of(line).iter().filter_map(Span::node)
}

fn nodes_on(document: &Document, line: usize) -> Vec<ElementId> {
    document.ids(places_on(document, line))
}

/// The nodes on some lines of `this` that `other` shows just so and in the same element, in order.
fn staying(this: &Document, other: &Document, lines: impl Iterator<Item = usize>) -> Vec<ElementId> {
    // The tree gains and loses wrappers with the layout.
    let holder = |this: &Document, other: &Document, place: usize| {
        let mut around = this.ancestors(place).take(8).map(|at| this.nodes[at].id);
        around.find(|&id| id.node != 0 && other.place(id).is_some())
    };
    let is_recycled = |place: usize, there: usize| {
        let records = this.records_around(place).next().zip(other.records_around(there).next());
        records.is_some_and(|(a, b)| this.nodes[a].id == other.nodes[b].id && this.record_key(a) != other.record_key(b))
    };
    let stays = |&place: &usize| {
        let node = &this.nodes[place];
        other.place(node.id).is_some_and(|there| {
            let twin = &other.nodes[there];
            (node.role, node.name.trim(), node.value(), node.url())
                == (twin.role, twin.name.trim(), twin.value(), twin.url())
                && node.flags.symmetric_difference(twin.flags).difference(Flags::FOCUSED | Flags::RECORD).is_empty()
                && holder(this, other, place) == holder(other, this, there)
                && !is_recycled(place, there)
        })
    };
    let mut places: Vec<usize> = lines.flat_map(|line| places_on(this, line)).collect();
    places.sort_unstable();
    places.dedup();
    this.ids(places.into_iter().filter(stays))
}
