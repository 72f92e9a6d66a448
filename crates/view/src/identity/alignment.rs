//! Pairs the items of two pages: first record with record, and then the rest in order. This is a guess, with no proof.

use std::collections::VecDeque;
use std::hash::Hash;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::items::{Item, Kind, is_small, listed_around};
use super::record_texts::record_key;
use crate::document::Document;
use crate::indexes::NodeIndex;
use crate::text::hash;

/// Aligning takes time with the square of this. More items are paired only where they are alone of their text.
const MAX_ALIGNED: usize = 3000;
/// One long text counts for no more than this many bytes of shared text.
const MAX_WEIGHT: usize = 40;

/// The items of one page that are not plainly unchanged.
pub(super) struct Side<'a> {
    pub document: &'a Document,
    pub items: Vec<Item<'a>>,
    /// For each item, its partner on the other side.
    pub partners: Vec<Option<usize>>,
    exact: Vec<u64>,
    /// The records that have found no partner, each with its items.
    records: Vec<(NodeIndex, Range<usize>)>,
}

/// Items of each side that lie between the same two pairs.
pub(super) type Gap = (Vec<usize>, Vec<usize>);

impl<'a> Side<'a> {
    pub fn new(document: &'a Document, items: Vec<Item<'a>>) -> Self {
        let mut ranges: FxHashMap<NodeIndex, Range<usize>> = FxHashMap::default();
        for (at, item) in items.iter().enumerate() {
            for record in listed_around(document, item.node) {
                ranges.entry(record).or_insert(at..at).end = at + 1;
            }
        }
        // What has one item is paired as that item, by its place, and a pane of the page is paired by its parts.
        let is_record = |(record, items): &(NodeIndex, Range<usize>)| items.len() > 1 && is_small(document, *record);
        let mut records: Vec<_> = ranges.into_iter().filter(is_record).collect();
        records.sort_unstable_by_key(|(record, _)| *record);
        let exact = items.iter().map(|item| item.exact(document)).collect();
        Self { document, partners: vec![None; items.len()], items, exact, records }
    }

    fn unpaired(&self, items: Range<usize>) -> Vec<usize> {
        items.filter(|&at| self.partners[at].is_none()).collect()
    }

    /// The items of the records that have found no partner.
    pub fn strangers(&self) -> FxHashSet<usize> {
        self.records.iter().flat_map(|(_, items)| items.clone()).collect()
    }

    fn kept_key(&self, at: usize) -> u64 {
        hash((self.document.nodes[self.items[at].node].id, self.exact[at]))
    }

    fn text_counts(&self) -> FxHashMap<u64, u32> {
        let mut counts = FxHashMap::default();
        self.exact.iter().for_each(|&text| *counts.entry(text).or_default() += 1);
        counts
    }

    /// For each text that one record alone has among the innermost ones, that record.
    fn holders(&self) -> FxHashMap<u64, Option<usize>> {
        let mut innermost = vec![None; self.items.len()];
        for (record, (_, items)) in self.records.iter().enumerate() {
            innermost[items.clone()].fill(Some(record));
        }
        let mut holders = FxHashMap::default();
        for at in self.unpaired(0..self.items.len()) {
            let holder = holders.entry(self.exact[at]).or_insert(innermost[at]);
            *holder = holder.filter(|_| *holder == innermost[at]);
        }
        holders
    }
}

/// Returns the gaps that are left when all that is the same and in order has been paired.
pub(super) fn align<'a>(old: &mut Side<'a>, new: &mut Side<'a>) -> Vec<Gap> {
    let signature = |side: &Side<'_>, record: usize| hash(&side.exact[side.records[record].1.clone()]);
    let node = |side: &Side<'_>, record: usize| side.document.nodes[side.records[record].0].id;
    let records = |side: &Side<'_>| (0..side.records.len()).collect::<Vec<_>>();
    let pairs = pairs_by(old, new, (records(old), records(new)), |side, at| (signature(side, at), node(side, at)));
    pair_records(old, new, pairs);
    let pairs = pairs_by(old, new, (records(old), records(new)), signature);
    pair_records(old, new, pairs);
    let key = |side: &Side<'_>, record: usize| record_key(side.document, side.records[record].0);
    let keyed = |side: &Side<'_>| (0..side.records.len()).filter(|&record| key(side, record).is_some()).collect();
    let pairs = pairs_by(old, new, (keyed(old), keyed(new)), key);
    pair_records(old, new, pairs);
    let pairs = by_shared_texts(old, new);
    pair_records(old, new, pairs);
    let pairs = pairs_by(old, new, (records(old), records(new)), node);
    pair_records(old, new, pairs);

    let rest = (old.unpaired(0..old.items.len()), new.unpaired(0..new.items.len()));
    let gaps = pair_in_order(old, new, rest);
    part_strangers(old, new);
    pair_moved(old, new);
    gaps.iter().for_each(|gap| pair_edited(old, new, gap));
    part_strangers(old, new);
    gaps
}

/// Pairs those with equal keys, in order.
fn pairs_by<Key: Hash + Eq>(
    old: &Side<'_>,
    new: &Side<'_>,
    (were, are): Gap,
    key: impl Fn(&Side<'_>, usize) -> Key,
) -> Vec<(usize, usize)> {
    let mut waiting: FxHashMap<Key, VecDeque<usize>> = FxHashMap::default();
    were.into_iter().for_each(|was| waiting.entry(key(old, was)).or_default().push_back(was));
    are.into_iter().filter_map(|now| Some((waiting.get_mut(&key(new, now))?.pop_front()?, now))).collect()
}

/// Pairs records that share most of the texts which no other record has.
fn by_shared_texts(old: &Side<'_>, new: &Side<'_>) -> Vec<(usize, usize)> {
    let (were, are) = (old.holders(), new.holders());
    let mut shared: FxHashMap<(usize, usize), usize> = FxHashMap::default();
    let mut own = vec![0; old.records.len()];
    for at in old.unpaired(0..old.items.len()) {
        let Some(&Some(was)) = were.get(&old.exact[at]) else { continue };
        let weight = old.items[at].text.len().min(MAX_WEIGHT);
        own[was] += weight;
        if let Some(&Some(now)) = are.get(&old.exact[at]) {
            *shared.entry((was, now)).or_default() += weight;
        }
    }
    let mut ranked: Vec<_> = shared.into_iter().filter(|&((was, _), weight)| 3 * weight > own[was]).collect();
    ranked.sort_unstable_by_key(|&(pair, weight)| (usize::MAX - weight, pair));
    let (mut taken_old, mut taken_new) = (FxHashSet::default(), FxHashSet::default());
    ranked
        .into_iter()
        .map(|(pair, _)| pair)
        .filter(|(was, now)| taken_old.insert(*was) & taken_new.insert(*now))
        .collect()
}

fn pair_records<'a>(old: &mut Side<'a>, new: &mut Side<'a>, mut pairs: Vec<(usize, usize)>) {
    // Inner records go first, or the outer one would pair their items by order alone.
    pairs.sort_unstable_by_key(|&(was, _)| old.records[was].1.len());
    for &(was, now) in &pairs {
        let items = (old.unpaired(old.records[was].1.clone()), new.unpaired(new.records[now].1.clone()));
        for gap in pair_in_order(old, new, items) {
            pair_edited(old, new, &gap);
        }
    }
    let (were, are): (FxHashSet<usize>, FxHashSet<usize>) = pairs.into_iter().unzip();
    for (side, paired) in [(old, were), (new, are)] {
        let records = std::mem::take(&mut side.records).into_iter().enumerate();
        side.records = records.filter(|(at, _)| !paired.contains(at)).map(|(_, record)| record).collect();
    }
}

fn join(old: &mut Side<'_>, new: &mut Side<'_>, (was, now): (usize, usize)) {
    (old.partners[was], new.partners[now]) = (Some(now), Some(was));
}

/// Pairs the longest common subsequence: of kept nodes, then of equal texts, then of texts that differ in a count.
fn pair_in_order(old: &mut Side<'_>, new: &mut Side<'_>, items: Gap) -> Vec<Gap> {
    let keys: [fn(&Side<'_>, usize) -> u64; 3] =
        [|side, at| side.kept_key(at), |side, at| side.exact[at], |side, at| side.items[at].steady(side.document)];
    let mut gaps = vec![items];
    for key in keys {
        for (were, are) in std::mem::take(&mut gaps) {
            let keys = |side: &Side<'_>, items: &[usize]| items.iter().map(|&at| key(side, at)).collect::<Vec<_>>();
            let is_one_sided = were.is_empty() || are.is_empty();
            let common =
                if is_one_sided { Vec::new() } else { common_subsequence(&keys(old, &were), &keys(new, &are)) };
            let mut from = (0, 0);
            for (a, b) in common.into_iter().chain([(were.len(), are.len())]) {
                gaps.extend((from != (a, b)).then(|| (were[from.0..a].to_vec(), are[from.1..b].to_vec())));
                were.get(a).into_iter().for_each(|&was| join(old, new, (was, are[b])));
                from = (a + 1, b + 1);
            }
        }
    }
    gaps
}

fn common_subsequence(old: &[u64], new: &[u64]) -> Vec<(usize, usize)> {
    if old == new {
        return (0..old.len()).zip(0..).collect();
    }
    // The time grows with the differences, and most of those are keys that the other side lacks.
    let shared = |these: &[u64], those: &[u64]| -> (Vec<usize>, Vec<u64>) {
        let those: FxHashSet<&u64> = those.iter().collect();
        these.iter().copied().enumerate().filter(|(_, key)| those.contains(key)).unzip()
    };
    let ((were, old), (are, new)) = (shared(old, new), shared(new, old));
    let head = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(a, b)| a == b).count();
    let pairs: Vec<(usize, usize)> = if old.len().max(new.len()) - head - tail > MAX_ALIGNED {
        (0..head).zip(0..).chain((old.len() - tail..old.len()).zip(new.len() - tail..)).collect()
    } else {
        let equal = capture_diff_slices(Algorithm::Patience, &old, &new).into_iter();
        equal
            .filter(|op| matches!(op, DiffOp::Equal { .. }))
            .flat_map(|op| op.old_range().zip(op.new_range()))
            .collect()
    };
    pairs.into_iter().map(|(a, b)| (were[a], are[b])).collect()
}

/// A record that went and one that came have nothing in common, though both may say `ready` and have a Delete button.
fn part_strangers(old: &mut Side<'_>, new: &mut Side<'_>) {
    let in_new_record = new.strangers();
    let (were, are) = (old.text_counts(), new.text_counts());
    for was in old.records.iter().flat_map(|(_, items)| items.clone()) {
        let is_lone = were.get(&old.exact[was]) == Some(&1) && are.get(&old.exact[was]) == Some(&1);
        if let Some(now) = old.partners[was].filter(|now| in_new_record.contains(now) && !is_lone) {
            (old.partners[was], new.partners[now]) = (None, None);
        }
    }
}

/// Pairs what is out of order: kept nodes, and items that are alone of their text.
fn pair_moved(old: &mut Side<'_>, new: &mut Side<'_>) {
    let unpaired = |side: &Side<'_>| side.unpaired(0..side.items.len());
    for pair in pairs_by(old, new, (unpaired(old), unpaired(new)), |side, at| side.kept_key(at)) {
        join(old, new, pair);
    }
    let lone = |side: &Side<'_>| {
        let counts = side.text_counts();
        unpaired(side).into_iter().filter(|&at| counts[&side.exact[at]] == 1).collect()
    };
    for pair in pairs_by(old, new, (lone(old), lone(new)), |side, at| side.exact[at]) {
        join(old, new, pair);
    }
}

/// Pairs items that have other texts now: by their node, or by their place if the gap has the same kinds on each side.
fn pair_edited(old: &mut Side<'_>, new: &mut Side<'_>, (were, are): &Gap) {
    let left = |side: &Side<'_>, items: &[usize]| -> Vec<usize> {
        items.iter().copied().filter(|&at| side.partners[at].is_none()).collect()
    };
    let node = |side: &Side<'_>, at: usize| (side.document.nodes[side.items[at].node].id, side.items[at].is_control());
    for pair in pairs_by(old, new, (left(old, were), left(new, are)), node) {
        join(old, new, pair);
    }
    let (were, are) = (left(old, were), left(new, are));
    let kinds = |side: &Side<'_>, items: &[usize]| items.iter().map(|&at| side.items[at].kind).collect::<Vec<Kind>>();
    if kinds(old, &were) == kinds(new, &are) {
        were.into_iter().zip(are).for_each(|pair| join(old, new, pair));
    }
}
