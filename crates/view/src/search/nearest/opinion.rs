//! One model's scores: by each text as a whole, and by how well it and its context cover the query's word pieces.

use rustc_hash::FxHashMap;

use super::ranking::Ranking;
use super::weights::{BESIDE, NAME, PIECES, SAME_PIECE, UNRELATED_PIECE};
use crate::indexes::{LineIndex, NodeIndex, TypedIndex, UnitIndex};
use crate::search::model::{Likeness, NoModel};
use crate::search::rank::context_lines;
use crate::search::structure::small_record;
use crate::search::weights::IN_RECORD;

pub(super) struct Opinion<'a> {
    ranking: &'a Ranking<'a>,
    /// By position in the passages' texts.
    likenesses: FxHashMap<usize, Likeness>,
    /// How many texts time ran out for.
    pub unread: usize,
}

/// The best cosines of each line and of each card.
#[derive(Default)]
struct Surroundings {
    lines: FxHashMap<LineIndex, Likeness>,
    records: FxHashMap<NodeIndex, Likeness>,
}

impl<'a> Opinion<'a> {
    /// `order` has positions in the passages' texts.
    pub fn ask(
        ranking: &'a Ranking<'a>,
        order: &[usize],
        compare: impl FnOnce(&[&str]) -> Result<Vec<Option<Likeness>>, NoModel>,
    ) -> Result<Self, NoModel> {
        let texts: Vec<&str> = order.iter().map(|&text| &*ranking.passages.texts[text]).collect();
        let compared = order.iter().zip(compare(&texts)?);
        let likenesses: FxHashMap<_, _> = compared.filter_map(|(&text, likeness)| Some((text, likeness?))).collect();
        Ok(Self { ranking, unread: order.len() - likenesses.len(), likenesses })
    }

    /// Those of the units that were read, the best first. `word_weight` is the factor of their scores by words.
    pub fn scores(&self, units: &[UnitIndex], word_weight: f32) -> Vec<(f32, UnitIndex)> {
        let ranking = self.ranking;
        let read: Vec<UnitIndex> = units.iter().copied().filter(|&at| self.likeness(at).is_some()).collect();
        let (weights, mut around) = (self.piece_weights(&read), Surroundings::default());
        for (line, likeness) in read.iter().filter_map(|&at| Some((ranking.index.units[at].line, self.likeness(at)?))) {
            around.lines.entry(line).or_default().raise(likeness, 1.0);
            if let Some(record) = small_record(ranking.document, line) {
                around.records.entry(record).or_default().raise(likeness, 1.0);
            }
        }
        let by_words = |at: UnitIndex| word_weight * ranking.by_words.get(&at).unwrap_or(&0.0);
        let mut scored: Vec<(f32, UnitIndex)> =
            read.iter().filter_map(|&at| Some((self.score(at, &weights, &around)? + by_words(at), at))).collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        scored
    }

    /// The cosine of a unit's text, drawn towards that of its nearest control's name.
    pub fn whole(&self, at: UnitIndex) -> Option<f32> {
        let own = self.likeness(at)?.whole;
        let names = self.ranking.passages.units[at].names.iter().filter_map(|name| self.likenesses.get(name));
        Some(names.map(|name| own + NAME * (name.whole - own)).fold(own, f32::max))
    }

    fn likeness(&self, unit: UnitIndex) -> Option<&Likeness> {
        self.likenesses.get(&self.ranking.passages.units.get(unit)?.text)
    }

    /// The share of each piece of the query. One that is near to much of the page tells little.
    fn piece_weights(&self, read: &[UnitIndex]) -> Vec<f32> {
        let mut counts: Vec<f32> = Vec::new();
        for likeness in read.iter().filter_map(|&at| self.likeness(at)) {
            counts.resize(likeness.pieces.len(), 1.0);
            for (count, cosine) in counts.iter_mut().zip(&likeness.pieces) {
                *count += ((cosine - UNRELATED_PIECE) / (SAME_PIECE - UNRELATED_PIECE)).clamp(0.0, 1.0);
            }
        }
        let rarities: Vec<f32> = counts.iter().map(|count| (read.len() as f32 / count).ln_1p().powi(2)).collect();
        let total: f32 = rarities.iter().sum();
        rarities.iter().map(|rarity| rarity / total).collect()
    }

    /// All but what the words add.
    fn score(&self, at: UnitIndex, weights: &[f32], around: &Surroundings) -> Option<f32> {
        let (document, line, own) = (self.ranking.document, self.ranking.index.units[at].line, self.likeness(at)?);
        let record = small_record(document, line).and_then(|record| around.records.get(&record));
        let context = context_lines(document, line).into_iter();
        let context = context.filter_map(|(line, share)| Some((around.lines.get(&line)?, share)));
        let mut covered = own.clone();
        for (likeness, share) in context.chain(record.map(|record| (record, IN_RECORD))) {
            covered.raise(likeness, share.midpoint(1.0));
        }
        let pieces: f32 = covered.pieces.iter().zip(weights).map(|(cosine, weight)| cosine * weight).sum();
        let heading = document.sections_around(line).find(|section| section.line != line);
        let heading = heading.and_then(|section| around.lines.get(&section.line));
        let beside = [self.likeness(at.saturating_sub(1)), self.likeness(at + 1), heading];
        let beside: f32 = beside.into_iter().flatten().map(|likeness| likeness.whole).sum();
        Some(self.whole(at)? + PIECES * pieces + BESIDE * beside + self.ranking.prior(at))
    }
}

impl Likeness {
    /// Raises each cosine to `share` of the other's.
    fn raise(&mut self, other: &Self, share: f32) {
        self.whole = self.whole.max(other.whole * share);
        self.pieces.resize(other.pieces.len(), 0.0);
        self.pieces.iter_mut().zip(&other.pieces).for_each(|(own, other)| *own = own.max(other * share));
    }
}
