//! Pairs the lines of two documents: by element and content, by content alone, by element alone, and then by position.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::document::{
    Document, LineKind, Piece, Section, Span, StyleMarkers, element_states, is_invisible, line_text, pieces_from_spans,
    select_options,
};
use crate::facts::ElementId;
use crate::flags::Flags;
use crate::identity::record_key;
use crate::indexes::{IndexRange, IndexVec, LineIndex, NodeIndex, TypedIndex};
use crate::role::Role;
use crate::text::{hash, without_numbers};

/// A record with more lines than this is a part of the page's layout.
const MAX_ITEM_LINES: usize = 16;
/// Headings are compared each with each.
const MAX_COMPARED_HEADINGS: usize = 300;

/// The hashes and ids by which a line is paired and compared.
pub(super) struct LineFingerprint {
    pub line: LineIndex,
    /// A hash of its content, without ignored nodes.
    pub content: u64,
    /// Its block, and which of that block's lines it is.
    anchor: (ElementId, usize),
    first_control: Option<ElementId>,
    /// A hash of its controls' ids.
    pub controls: u64,
    has_ignored: bool,
}

pub(super) struct Side<'a> {
    pub document: &'a Document,
    pub fingerprints: IndexVec<LineIndex, LineFingerprint>,
    /// For each line, the paired line on the other side.
    pub partners: IndexVec<LineIndex, Option<LineIndex>>,
}

impl<'a> Side<'a> {
    pub fn new(document: &'a Document, ignore: &[ElementId]) -> Self {
        let ignored: Vec<Range<NodeIndex>> = ignore
            .iter()
            .filter_map(|&id| document.index_of(id))
            .map(|node_index| document.subtree(node_index))
            .collect();
        let mut counts: FxHashMap<NodeIndex, usize> = FxHashMap::default();
        let fingerprint = |line: LineIndex| {
            let owner = document.lines[line].owner;
            let nth = *counts.entry(owner).and_modify(|count| *count += 1).or_default();
            let (content, has_ignored) = content(document, line, &ignored);
            let controls = document.ids(document.controls_on(line));
            let anchor = (document.nodes[owner].id, nth);
            LineFingerprint {
                line,
                content,
                anchor,
                first_control: controls.first().copied(),
                controls: hash(controls),
                has_ignored,
            }
        };
        let fingerprints: IndexVec<LineIndex, LineFingerprint> = document.lines.indexes().map(fingerprint).collect();
        Self { document, partners: vec![None; fingerprints.len()].into(), fingerprints }
    }

    pub fn unpaired(&self) -> impl Iterator<Item = LineIndex> {
        self.fingerprints.indexes().filter(|&at| self.partners[at].is_none())
    }

    /// The key of a line's record, so that `ready` in one card is not paired with `ready` in another.
    fn enclosing_key(&self, fingerprint: &LineFingerprint) -> Option<u64> {
        let document = self.document;
        let record = document.records_around(document.lines[fingerprint.line].start).next()?;
        (document.lines_of(document.subtree(record)).len() > 1).then(|| record_key(document, record))?
    }

    /// Whether a line is in no record, or only in one that is unlike a list's item: a large one, or one of two.
    fn is_outside_lists(&self, line: LineIndex) -> bool {
        let document = self.document;
        let is_page_heading = document.lines[line].kind == LineKind::Heading(1);
        let has_subject = self.fingerprints[line].first_control.is_some() || is_page_heading;
        let record = document.records_around(document.lines[line].start).next();
        let is_layout = |record: NodeIndex| {
            document.lines_of(document.subtree(record)).len() > MAX_ITEM_LINES
                || has_subject && document.collection_of(record).is_none_or(|list| list.items.len() <= 2) && {
                    !document.nodes[record].role.is_row() && document.nodes[record].role != Role::Item
                }
        };
        is_page_heading || record.is_none_or(is_layout)
    }

    /// Whether a line is a heading like no other. It is the same whatever has changed under it.
    fn is_lone_heading(&self, fingerprint: &LineFingerprint) -> bool {
        let is_like = |section: &&Section| self.fingerprints[section.line].content == fingerprint.content;
        matches!(self.document.lines[fingerprint.line].kind, LineKind::Heading(_))
            && self.document.sections.len() <= MAX_COMPARED_HEADINGS
            && self.document.sections.iter().filter(is_like).count() == 1
    }

    /// The roles and names of a line's controls, if it has any and they all have names.
    fn control_names(&self, line: LineIndex) -> Option<u64> {
        let controls = self.document.controls_on(line).map(|at| &self.document.nodes[at]);
        let names = controls.map(|node| node.has_name().then_some((node.role, &node.name)));
        names.collect::<Option<Vec<_>>>().filter(|names| !names.is_empty()).map(hash)
    }

    /// For a line of tabs, their names without their counters.
    fn tab_names(&self, line: LineIndex) -> Option<Vec<String>> {
        let name = |at: NodeIndex| {
            let node = &self.document.nodes[at];
            (node.role == Role::Tab).then(|| node.name.replace(|c: char| c.is_numeric() || " ()".contains(c), ""))
        };
        self.document.controls_on(line).map(name).collect::<Option<Vec<_>>>().filter(|names| !names.is_empty())
    }

    /// For a line of a header or a sidebar, its text without its counters.
    fn frame_shape(&self, line: LineIndex) -> Option<String> {
        let document = self.document;
        let is_in_frame = document.nodes[document.lines[line].start].is(Flags::BOILERPLATE);
        let text = is_in_frame.then(|| line_text(document, line))?;
        Some(text.replace(|c: char| c.is_numeric() || " ()".contains(c), "")).filter(|words| !words.is_empty())
    }

    /// Whether all of a line's content is ignored.
    pub fn is_blank(&self, at: LineIndex) -> bool {
        self.fingerprints[at].has_ignored && self.fingerprints[at].content == 0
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
                (node.role, element_states(document, node_index), node.marks(), node.url()).hash(&mut hasher);
                select_options(document, node_index).for_each(|option| option.name.hash(&mut hasher));
            }
        }
    }
    (hasher.finish(), has_ignored)
}

pub(super) fn pair(old: &mut Side<'_>, new: &mut Side<'_>) {
    // Pair the common prefix and suffix first, which avoids computing record keys for most of the page.
    let is_same = |(a, b): &(&LineFingerprint, &LineFingerprint)| {
        (a.content, a.anchor, a.controls) == (b.content, b.anchor, b.controls)
    };
    let head = old.fingerprints.iter().zip(new.fingerprints.iter()).take_while(is_same).count();
    let tail = old
        .fingerprints
        .iter()
        .skip(head)
        .rev()
        .zip(new.fingerprints.iter().skip(head).rev())
        .take_while(is_same)
        .count();
    let ends = (1..=tail).map(|back| (old.fingerprints.end() - back, new.fingerprints.end() - back));
    for (a, b) in (0..head).map(LineIndex::new).map(|at| (at, at)).chain(ends) {
        (old.partners[a], new.partners[b]) = (Some(b), Some(a));
    }
    pair_by(old, new, |side, fingerprint| {
        Some((fingerprint.content, fingerprint.anchor.0, fingerprint.controls, side.enclosing_key(fingerprint)))
    });
    pair_by(old, new, |side, fingerprint| {
        let names: Vec<_> =
            side.document.controls_on(fingerprint.line).map(|at| &side.document.nodes[at].name).collect();
        let is_lone = side.document.records_around(side.document.lines[fingerprint.line].start).next().is_none();
        fingerprint.first_control.filter(|_| is_lone).map(|_| (fingerprint.controls, hash(names)))
    });
    pair_by(old, new, |side, fingerprint| Some((fingerprint.content, side.enclosing_key(fingerprint))));
    pair_by(old, new, |side, fingerprint| {
        let record = side.document.records_around(side.document.lines[fingerprint.line].start).next()?;
        let is_whole = side.document.lines[fingerprint.line].owner == record && fingerprint.anchor.1 == 0;
        record_key(side.document, record).filter(|_| is_whole && side.document.memberships.contains_key(&record))
    });
    // Before equal lines of two cards are paired, which would report one card's change in the other.
    pair_by(old, new, |side, fingerprint| {
        Some((side.enclosing_key(fingerprint)?, side.control_names(fingerprint.line)?))
    });
    pair_by(old, new, |_, fingerprint| Some((fingerprint.content, fingerprint.anchor)));
    // The boxes of a layout may pass for records on one page and not on the next, which changes their lines' keys.
    pair_by(old, new, |side, fingerprint| side.is_outside_lists(fingerprint.line).then_some(fingerprint.content));
    pair_by(old, new, |side, fingerprint| side.is_lone_heading(fingerprint).then_some(fingerprint.content));
    pair_by(old, new, |side, fingerprint| side.frame_shape(fingerprint.line));
    pair_by(old, new, |side, fingerprint| side.tab_names(fingerprint.line));
    pair_by(old, new, |_, fingerprint| fingerprint.first_control);
    pair_by(old, new, |side, fingerprint| Some((fingerprint.anchor, side.document.lines[fingerprint.line].kind)));
    pair_by(old, new, |side, fingerprint| {
        let is_field = |at: NodeIndex| side.document.nodes[at].role.is_field();
        side.control_names(fingerprint.line).filter(|_| {
            side.is_outside_lists(fingerprint.line) && side.document.controls_on(fingerprint.line).all(is_field)
        })
    });
    pair_replacements(old, new);
}

/// Pairs unpaired lines that have equal keys, in order.
fn pair_by<Key: Hash + Eq>(
    old: &mut Side<'_>,
    new: &mut Side<'_>,
    key: impl Fn(&Side<'_>, &LineFingerprint) -> Option<Key>,
) {
    if new.unpaired().next().is_none() {
        return;
    }
    let mut waiting: FxHashMap<Key, VecDeque<LineIndex>> = FxHashMap::default();
    for at in old.unpaired() {
        if let Some(key) = key(old, &old.fingerprints[at]) {
            waiting.entry(key).or_default().push_back(at);
        }
    }
    for b in new.unpaired().collect::<Vec<_>>() {
        if let Some(a) = key(new, &new.fingerprints[b]).and_then(|key| waiting.get_mut(&key)?.pop_front()) {
            (old.partners[a], new.partners[b]) = (Some(b), Some(a));
        }
    }
}

/// Pairs a single unpaired new line with a single unpaired old line of the same kind at the same position.
fn pair_replacements(old: &mut Side<'_>, new: &mut Side<'_>) {
    for b in new.unpaired().collect::<Vec<_>>() {
        let Some(a) = b.checked_sub(1).map_or(Some(LineIndex::FIRST), |before| new.partners[before].map(|a| a + 1))
        else {
            continue;
        };
        let is_alone = |side: &Side<'_>, at: LineIndex| {
            side.partners.get(at) == Some(&None) && side.partners.get(at + 1) != Some(&None)
        };
        let shape = |side: &Side<'_>, at: LineIndex| {
            let line = &side.document.lines[at];
            (
                line.kind,
                side.fingerprints[at].first_control.is_some() || side.document.memberships.contains_key(&line.owner),
            )
        };
        if is_alone(old, a) && is_alone(new, b) && shape(old, a) == shape(new, b) && !shape(new, b).1 {
            (old.partners[a], new.partners[b]) = (Some(b), Some(a));
        }
    }
}

/// Whether two paired lines are equal. If only one side has an ignored node, numbers are not compared.
pub(super) fn is_unchanged(old: &Side<'_>, a: LineIndex, new: &Side<'_>, b: LineIndex) -> bool {
    let (was, now) = (&old.fingerprints[a], &new.fingerprints[b]);
    let pattern = |side: &Side<'_>, line: LineIndex| without_numbers(&line_text(side.document, line));
    was.content == now.content
        || was.has_ignored != now.has_ignored
            && (old.is_blank(a) || new.is_blank(b) || pattern(old, a) == pattern(new, b))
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
