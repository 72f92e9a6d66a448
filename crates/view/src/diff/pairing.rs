//! Pairs the lines of two documents: by element and content, by content alone, by element alone, and then by place.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::document::{Document, Kind, Span};
use crate::facts::ElementId;
use crate::render::{Marks, Piece};
use crate::text::{hash, without_numbers};

/// What is compared of a line.
pub(super) struct Print {
    pub line: usize,
    /// All that it says, without what is ignored.
    pub content: u64,
    /// Its block, and which of that block's lines it is.
    anchor: (ElementId, usize),
    first_control: Option<ElementId>,
    /// Its controls as elements.
    pub controls: u64,
    has_ignored: bool,
}

pub(super) struct Side<'a> {
    pub document: &'a Document,
    pub prints: Vec<Print>,
    /// For each print, its partner on the other side.
    pub partners: Vec<Option<usize>>,
}

impl<'a> Side<'a> {
    pub fn new(document: &'a Document, ignore: &[ElementId]) -> Self {
        let ignored: Vec<Range<usize>> =
            ignore.iter().filter_map(|&id| document.place(id)).map(|place| document.subtree(place)).collect();
        let mut counts: FxHashMap<usize, usize> = FxHashMap::default();
        let print = |line: usize| {
            let owner = document.lines[line].owner;
            let nth = *counts.entry(owner).and_modify(|count| *count += 1).or_default();
            let (content, has_ignored) = content(document, line, &ignored);
            let controls = document.ids(document.controls_on(line));
            let anchor = (document.nodes[owner].id, nth);
            Print {
                line,
                content,
                anchor,
                first_control: controls.first().copied(),
                controls: hash(controls),
                has_ignored,
            }
        };
        let prints: Vec<Print> = (0..document.lines.len()).map(print).collect();
        Self { document, partners: vec![None; prints.len()], prints }
    }

    pub fn unpaired(&self) -> impl Iterator<Item = usize> {
        (0..self.prints.len()).filter(|&at| self.partners[at].is_none())
    }

    /// Which record a line is in, so that `ready` in one card does not pass for `ready` in another.
    fn record_key(&self, print: &Print) -> Option<u64> {
        let document = self.document;
        let record = document.records_around(document.lines[print.line].start).next()?;
        (document.lines_of(document.subtree(record)).len() > 1).then(|| document.record_key(record))?
    }

    /// Whether a line says nothing but what is ignored.
    pub fn is_blank(&self, at: usize) -> bool {
        self.prints[at].has_ignored && self.prints[at].content == 0
    }
}

/// A hash of what a line says, 0 if that is nothing; and whether some of it was ignored.
fn content(document: &Document, line: usize, ignored: &[Range<usize>]) -> (u64, bool) {
    let (kind, owner) = (document.lines[line].kind, document.lines[line].owner);
    let is_ignored = |place: usize| ignored.iter().any(|places| places.contains(&place));
    let counts = |span: &&Span| matches!(span, Span::Control(_)) || !span.node().is_some_and(is_ignored);
    let spans = document.spans_of(line);
    let mut has_ignored = !spans.iter().all(|span| counts(&span));
    let pieces = document.pieces_from(kind, spans.iter().filter(counts), Marks::Struck);
    if has_ignored && pieces.is_empty() {
        return (0, true);
    }
    let mut hasher = DefaultHasher::new();
    (kind, document.is_invisible(line)).hash(&mut hasher);
    match kind {
        Kind::Title => document.title().hash(&mut hasher),
        Kind::Label => (document.nodes[owner].role, &document.nodes[owner].name).hash(&mut hasher),
        _ => {}
    }
    for piece in pieces {
        match piece {
            Piece::Text(text) | Piece::States(text) => text.hash(&mut hasher),
            Piece::NextCell => 0u8.hash(&mut hasher),
            Piece::Control(place) | Piece::Picture(place) => {
                let node = &document.nodes[place];
                let ticks = !ignored.is_empty() && document.subtree(place).any(is_ignored);
                has_ignored |= ticks;
                if ticks {
                    without_numbers(&node.name).hash(&mut hasher);
                } else {
                    (&node.name, node.value()).hash(&mut hasher);
                }
                (node.role, document.states(place), node.url()).hash(&mut hasher);
                document.select_options(place).for_each(|option| option.name.hash(&mut hasher));
            }
        }
    }
    (hasher.finish(), has_ignored)
}

pub(super) fn pair(old: &mut Side<'_>, new: &mut Side<'_>) {
    // Most of a page is untouched, and needs no look at its records.
    let is_same = |(a, b): &(&Print, &Print)| (a.content, a.anchor, a.controls) == (b.content, b.anchor, b.controls);
    let head = old.prints.iter().zip(&new.prints).take_while(is_same).count();
    let tail = old.prints[head..].iter().rev().zip(new.prints[head..].iter().rev()).take_while(is_same).count();
    let ends = (1..=tail).map(|back| (old.prints.len() - back, new.prints.len() - back));
    for (a, b) in (0..head).map(|at| (at, at)).chain(ends) {
        (old.partners[a], new.partners[b]) = (Some(b), Some(a));
    }
    pair_by(old, new, |side, print| Some((print.content, print.anchor.0, print.controls, side.record_key(print))));
    pair_by(old, new, |side, print| {
        let names: Vec<_> = side.document.controls_on(print.line).map(|at| &side.document.nodes[at].name).collect();
        let is_lone = side.document.records_around(side.document.lines[print.line].start).next().is_none();
        print.first_control.filter(|_| is_lone).map(|_| (print.controls, hash(names)))
    });
    pair_by(old, new, |side, print| Some((print.content, side.record_key(print))));
    pair_by(old, new, |side, print| {
        let record = side.document.records_around(side.document.lines[print.line].start).next()?;
        let is_whole = side.document.lines[print.line].owner == record && print.anchor.1 == 0;
        side.document.record_key(record).filter(|_| is_whole && side.document.memberships.contains_key(&record))
    });
    pair_by(old, new, |_, print| Some((print.content, print.anchor)));
    pair_by(old, new, |_, print| print.first_control);
    pair_by(old, new, |side, print| Some((print.anchor, side.document.lines[print.line].kind)));
    pair_replacements(old, new);
}

/// Pairs the lines that are still alone and have equal keys, in order.
fn pair_by<Key: Hash + Eq>(old: &mut Side<'_>, new: &mut Side<'_>, key: impl Fn(&Side<'_>, &Print) -> Option<Key>) {
    if new.unpaired().next().is_none() {
        return;
    }
    let mut waiting: FxHashMap<Key, VecDeque<usize>> = FxHashMap::default();
    for at in old.unpaired() {
        if let Some(key) = key(old, &old.prints[at]) {
            waiting.entry(key).or_default().push_back(at);
        }
    }
    for b in new.unpaired().collect::<Vec<_>>() {
        if let Some(a) = key(new, &new.prints[b]).and_then(|key| waiting.get_mut(&key)?.pop_front()) {
            (old.partners[a], new.partners[b]) = (Some(b), Some(a));
        }
    }
}

/// A new line that stands alone just where a like one stood alone has replaced it.
fn pair_replacements(old: &mut Side<'_>, new: &mut Side<'_>) {
    for b in new.unpaired().collect::<Vec<_>>() {
        let Some(a) = b.checked_sub(1).map_or(Some(0), |before| new.partners[before].map(|a| a + 1)) else { continue };
        let is_alone = |side: &Side<'_>, at: usize| {
            side.partners.get(at) == Some(&None) && side.partners.get(at + 1) != Some(&None)
        };
        let shape = |side: &Side<'_>, at: usize| {
            let line = &side.document.lines[at];
            (line.kind, side.prints[at].first_control.is_some() || side.document.memberships.contains_key(&line.owner))
        };
        if is_alone(old, a) && is_alone(new, b) && shape(old, a) == shape(new, b) && !shape(new, b).1 {
            (old.partners[a], new.partners[b]) = (Some(b), Some(a));
        }
    }
}

/// Whether two paired lines say the same. A clock's node may be known on one side only, and then numbers do not count.
pub(super) fn is_unchanged(old: &Side<'_>, a: usize, new: &Side<'_>, b: usize) -> bool {
    let (was, now) = (&old.prints[a], &new.prints[b]);
    let pattern = |side: &Side<'_>, line: usize| without_numbers(&side.document.words_on(line));
    was.content == now.content
        || was.has_ignored != now.has_ignored
            && (old.is_blank(a) || new.is_blank(b) || pattern(old, a) == pattern(new, b))
}

/// The new side's paired lines that are out of their old order: all but a longest rising run.
pub(super) fn moved(new: &Side<'_>) -> FxHashSet<usize> {
    let pairs: Vec<(usize, usize)> = new.partners.iter().enumerate().filter_map(|(b, a)| Some(((*a)?, b))).collect();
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
    let mut moved: FxHashSet<usize> = pairs.iter().map(|&(_, b)| b).collect();
    for at in std::iter::successors(ends.last().copied(), |&at| previous[at]) {
        moved.remove(&pairs[at].1);
    }
    moved
}
