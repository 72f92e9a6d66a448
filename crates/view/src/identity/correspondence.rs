//! What each line and each control of a page has become in a later one.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::alignment::{Side, align};
use super::items::{Item, is_selected, items_on, record_lines};
use super::proof::Proof;
use super::subject::{NewSubject, new_subjects};
use crate::document::Document;
use crate::indexes::{IndexRange, IndexVec, LineIndex, NodeIndex, TypedIndex};

/// Its methods take the same two documents again.
#[derive(Debug)]
pub(crate) struct Correspondence {
    /// For each old line, the new one that has most of its items.
    pub lines: IndexVec<LineIndex, Option<LineIndex>>,
    /// The old lines outside this range have the same nodes and texts as before.
    changed: Range<LineIndex>,
    /// The partners of the controls on the changed lines.
    controls: FxHashMap<NodeIndex, Option<NodeIndex>>,
    /// The controls of the new page that have no partner.
    pub added: Vec<NodeIndex>,
    subjects: Vec<NewSubject>,
    /// The control of the old page that was acted on.
    target: Option<NodeIndex>,
}

impl Correspondence {
    pub fn new(before: &Document, after: &Document, target: Option<NodeIndex>) -> Self {
        let target = target.map(|node| before.control_at(node).unwrap_or(node));
        let (changed, changed_now) = changed_lines(before, after);
        let items =
            |document, lines: &Range<LineIndex>| lines.iter().flat_map(|line| items_on(document, line)).collect();
        let (mut old, mut new) =
            (Side::new(before, items(before, &changed)), Side::new(after, items(after, &changed_now)));
        let gaps = align(&mut old, &mut new);

        let mut lines: IndexVec<LineIndex, _> = vec![None; before.lines.len()].into();
        let head = (LineIndex::FIRST..changed.start).iter().map(|line| (line, line));
        let tail = (changed.end..before.lines.end()).iter().zip((changed_now.end..after.lines.end()).iter());
        for (was, now) in head.chain(tail).chain(paired_lines(&old, &new)) {
            lines[was] = Some(now);
        }
        let partners = old.items.iter().zip(&old.partners).filter(|(item, _)| item.is_control());
        let controls = partners.map(|(item, partner)| (item.node, partner.map(|now| new.items[now].node))).collect();
        let added =
            new.items.iter().zip(&new.partners).filter(|(item, partner)| item.is_control() && partner.is_none());
        let added = added.map(|(item, _)| item.node).collect();
        Self { lines, changed, controls, added, subjects: new_subjects(&old, &new, &gaps, target), target }
    }

    /// The control that is paired with `was`, which may be a mere look-alike.
    pub fn partner(&self, was: NodeIndex) -> Option<NodeIndex> {
        self.controls.get(&was).copied().flatten()
    }

    /// The node of the new page that is proved to be the same as `was`.
    pub fn successor(&self, (before, after): (&Document, &Document), was: NodeIndex) -> Option<NodeIndex> {
        let proof = Proof { before, after, target: self.target, subjects: &self.subjects };
        if let Some(&partner) = self.controls.get(&was) {
            return partner.filter(|&now| proof.is_same(was, now));
        }
        let now = after.index_of(before.nodes[was].id)?;
        let lines = before.lines_of(before.subtree(was));
        let is_untouched = !lines.is_empty() && (lines.end <= self.changed.start || lines.start >= self.changed.end);
        let is_same = if is_untouched { proof.is_still_same(was, now) } else { proof.is_same(was, now) };
        is_same.then_some(now)
    }
}

/// The lines of each page between those at its two ends that have the same nodes and texts, in whole records.
fn changed_lines(before: &Document, after: &Document) -> (Range<LineIndex>, Range<LineIndex>) {
    fn content<'a>(document: &'a Document, line: LineIndex) -> impl Iterator<Item = impl PartialEq + use<'a>> {
        items_on(document, line).map(|Item { node, kind, text, .. }| {
            let node = &document.nodes[node];
            (node.id, kind, text, node.value(), node.url(), is_selected(node))
        })
    }
    let is_same = |&(a, b): &(LineIndex, LineIndex)| {
        before.nodes[before.lines[a].owner].id == after.nodes[after.lines[b].owner].id
            && content(before, a).eq(content(after, b))
    };
    let mut head = before.lines.indexes().zip(after.lines.indexes()).take_while(is_same).count();
    let backwards = |document: &Document| document.lines.indexes().skip(head).rev();
    let mut tail = backwards(before).zip(backwards(after)).take_while(is_same).count();
    for document in [before, after] {
        let (first, end) = (LineIndex::new(head), document.lines.end() - tail);
        if first < document.lines.end() {
            head = head.min(record_lines(document, first).start.position());
        }
        if let Some(last) = end.checked_sub(1) {
            tail = tail.min(document.lines.len() - record_lines(document, last).end.position());
        }
    }
    (LineIndex::new(head)..before.lines.end() - tail, LineIndex::new(head)..after.lines.end() - tail)
}

/// Pairs each line with the one that shares most with it. A control counts for more than a text.
fn paired_lines(old: &Side<'_>, new: &Side<'_>) -> Vec<(LineIndex, LineIndex)> {
    let mut shared: FxHashMap<(LineIndex, LineIndex), usize> = FxHashMap::default();
    let (went, came) = (old.strangers(), new.strangers());
    for (was, now) in old.partners.iter().enumerate().filter_map(|(was, now)| Some((was, (*now)?))) {
        let is_chance = went.contains(&was) && came.contains(&now);
        let (was, now) = (&old.items[was], &new.items[now]);
        // One cell that a row which went and a row which came have in common does not make the second an edit.
        if is_chance && items_on(old.document, was.line).nth(1).is_some() {
            continue;
        }
        let weight = 1 + usize::from(was.is_control()) + 2 * usize::from(was.text == now.text);
        *shared.entry((was.line, now.line)).or_default() += weight;
    }
    let mut ranked: Vec<_> = shared.into_iter().collect();
    ranked.sort_unstable_by_key(|&(pair, weight)| (usize::MAX - weight, pair));
    let mut is_taken = [old, new].map(|side| vec![false; side.document.lines.len()]);
    ranked.retain(|&((was, now), _)| {
        let is_free = !is_taken[0][was.position()] && !is_taken[1][now.position()];
        is_taken[0][was.position()] |= is_free;
        is_taken[1][now.position()] |= is_free;
        is_free
    });
    ranked.into_iter().map(|(pair, _)| pair).collect()
}
