//! Compares the lines that a [`Correspondence`] has paired: whether each is the same, and whether it has moved.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::document::{
    Document, LineKind, Node, Piece, Span, StyleMarkers, element_states, is_invisible, line_text, pieces_from_spans,
    select_options,
};
use crate::facts::ElementId;
use crate::flags::Flags;
use crate::identity::Correspondence;
use crate::indexes::{IndexRange, IndexVec, LineIndex, NodeIndex};
use crate::words::counts::without_numbers;

pub(super) struct Side<'a> {
    pub document: &'a Document,
    /// The nodes whose texts are not compared.
    ignored: Vec<Range<NodeIndex>>,
    /// For each line, the paired line on the other side.
    pub partners: IndexVec<LineIndex, Option<LineIndex>>,
}

impl<'a> Side<'a> {
    pub fn both(
        (before, after): (&'a Document, &'a Document),
        pairs: &Correspondence,
        ignore: &[ElementId],
    ) -> [Self; 2] {
        let [mut old, mut new] = [before, after].map(|document| {
            let ignored = ignore.iter().filter_map(|&id| Some(document.subtree(document.index_of(id)?))).collect();
            Self { document, ignored, partners: vec![None; document.lines.len()].into() }
        });
        for (a, b) in pairs.lines.enumerate().filter_map(|(a, b)| Some((a, (*b)?))) {
            (old.partners[a], new.partners[b]) = (Some(b), Some(a));
        }
        [old, new]
    }

    pub fn unpaired(&self) -> impl Iterator<Item = LineIndex> {
        self.partners.indexes().filter(|&at| self.partners[at].is_none())
    }

    /// Whether all of a line's content is ignored.
    pub fn is_blank(&self, at: LineIndex) -> bool {
        !self.ignored.is_empty() && content(self.document, at, &self.ignored) == (0, true)
    }
}

/// A hash of a line's content (0 if all is ignored), and whether any of it was ignored.
fn content(document: &Document, line: LineIndex, ignored: &[Range<NodeIndex>]) -> (u64, bool) {
    let (kind, owner) = (document.lines[line].kind, document.lines[line].owner);
    let is_ignored = |node_index: NodeIndex| ignored.iter().any(|node_range| node_range.contains(&node_index));
    let counts = |span: &&Span| matches!(span, Span::Control(_)) || !span.node().is_some_and(is_ignored);
    let spans = document.spans_of(line);
    let mut has_ignored = !spans.iter().all(|span| counts(&span));
    let pieces = pieces_from_spans(document, kind, spans.iter().filter(counts), StyleMarkers::Struck);
    if has_ignored && pieces.is_empty() {
        return (0, true);
    }
    let mut hasher = DefaultHasher::new();
    (kind, is_invisible(document, line)).hash(&mut hasher);
    match kind {
        LineKind::Title => document.title().hash(&mut hasher),
        LineKind::Label => (document.nodes[owner].role, &document.nodes[owner].name).hash(&mut hasher),
        _ => {}
    }
    for piece in pieces {
        match piece {
            Piece::Text(text) | Piece::States(text) => text.hash(&mut hasher),
            Piece::NextCell => 0u8.hash(&mut hasher),
            Piece::Control(node_index) | Piece::Picture(node_index) => {
                let node = &document.nodes[node_index];
                let ticks = !ignored.is_empty() && document.subtree(node_index).iter().any(is_ignored);
                has_ignored |= ticks;
                if ticks {
                    without_numbers(&node.name).hash(&mut hasher);
                } else {
                    (&node.name, node.value()).hash(&mut hasher);
                }
                (node.role, node.url()).hash(&mut hasher);
                // What is said of a solid star depends on the other stars, and is no change in this one.
                if node.facts.as_ref().is_some_and(|facts| facts.solid) {
                    node.is(Flags::DISABLED).hash(&mut hasher);
                } else if is_drawn_on(node) {
                    (true, node.is(Flags::DISABLED), node.is(Flags::EXPANDED)).hash(&mut hasher);
                } else {
                    (element_states(document, node_index), node.marks()).hash(&mut hasher);
                }
                select_options(document, node_index).for_each(|option| option.name.hash(&mut hasher));
            }
        }
    }
    (hasher.finish(), has_ignored)
}

/// A class such as `active` is a mere mark while all its like have it, and a state once one has lost it. That is no change
/// in those that have kept it.
fn is_drawn_on(node: &Node) -> bool {
    match node.marks() {
        [] => node.fact(|facts| facts.on) == Some(true) && !node.role.is_checkable(),
        [mark] => matches!(mark.as_str(), "active" | "on" | "current" | "toggled"),
        _ => false,
    }
}

/// Whether two paired lines are equal. If only one side has an ignored node, numbers are not compared.
pub(super) fn is_unchanged(old: &Side<'_>, a: LineIndex, new: &Side<'_>, b: LineIndex) -> bool {
    let ((was, had_ignored), (now, has_ignored)) =
        (content(old.document, a, &old.ignored), content(new.document, b, &new.ignored));
    let pattern = |side: &Side<'_>, line: LineIndex| without_numbers(&line_text(side.document, line));
    // No clock changes what a field holds.
    held(old.document, a).eq(held(new.document, b))
        && (was == now
            || had_ignored != has_ignored && (old.is_blank(a) || new.is_blank(b) || pattern(old, a) == pattern(new, b)))
}

/// The value and the tick of each field on a line.
fn held(document: &Document, line: LineIndex) -> impl Iterator<Item = (&str, bool)> {
    let nodes = document.spans_of(line).iter().filter_map(|span| Some(&document.nodes[span.node()?]));
    let fields = nodes.filter(|node| node.role.takes_text() || node.role.is_checkable() || node.is(Flags::SELECT));
    fields.map(|field| (field.value(), field.is(Flags::CHECKED)))
}

/// The new lines that moved: those outside a longest increasing subsequence of the pairs.
pub(super) fn moved(new: &Side<'_>) -> FxHashSet<LineIndex> {
    let pairs: Vec<(LineIndex, LineIndex)> = new.partners.enumerate().filter_map(|(b, a)| Some(((*a)?, b))).collect();
    if pairs.is_sorted() {
        return FxHashSet::default();
    }
    let mut ends: Vec<usize> = Vec::new();
    let mut previous = vec![None; pairs.len()];
    for (at, &(a, _)) in pairs.iter().enumerate() {
        let length = ends.partition_point(|&end| pairs[end].0 < a);
        previous[at] = length.checked_sub(1).map(|shorter| ends[shorter]);
        match ends.get_mut(length) {
            Some(end) => *end = at,
            None => ends.push(at),
        }
    }
    let mut moved: FxHashSet<LineIndex> = pairs.iter().map(|&(_, b)| b).collect();
    for at in std::iter::successors(ends.last().copied(), |&at| previous[at]) {
        moved.remove(&pairs[at].1);
    }
    moved
}
