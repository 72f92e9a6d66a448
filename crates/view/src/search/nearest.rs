//! Ranks units by meaning: by each text as a whole, and by how well it and its context cover the query's word pieces.

mod weights;

use std::ops::Range;

use rustc_hash::FxHashMap;

use self::weights::*;
use super::index::{SearchIndex, UnitPart};
use super::model::{Likeness, Meaning, NoModel};
use super::passages::Passages;
use super::question::{asks_for_number, is_question};
use super::rank::{context_lines, is_behind_modal, is_cross_reference, rank_units};
use super::structure::small_record;
use super::terms::parse_query;
use super::weights::IN_RECORD;
use crate::document::{Document, LineKind};
use crate::flags::Flags;
use crate::indexes::{LineIndex, NodeIndex, TypedIndex, UnitIndex};
use crate::words::boundaries::is_unspaced;

#[derive(Default)]
pub(crate) struct Nearest {
    /// The nearest first.
    pub units: Vec<UnitIndex>,
    /// How many units were not compared, for lack of time or room.
    pub left_out: usize,
}

/// The units of some lines that come nearest to a query. That one comes nearest does not mean that it answers.
pub(crate) fn nearest(
    document: &Document,
    query: &str,
    lines: &Range<LineIndex>,
    meaning: &dyn Meaning,
) -> Result<Nearest, NoModel> {
    // Without a model, nothing should be spent on preparing its texts.
    meaning.compare(query, &[])?;
    let index = SearchIndex::of(document);
    let by_words = rank_units(document, index, &parse_query(index, query), lines);
    let mut ranking = Ranking {
        document,
        index,
        passages: index.passages.get_or_init(|| Passages::build(document, index)),
        is_question: is_question(query),
        asks_for_number: asks_for_number(query),
        word_weight: if query.contains(is_foreign) { FOREIGN_WORDS } else { WORDS },
        by_words: by_words.iter().take(MAX_WORD_HITS).map(|hit| (hit.unit, hit.score)).collect(),
        likenesses: FxHashMap::default(),
    };
    let in_scope: Vec<UnitIndex> =
        index.units.enumerate().filter(|(_, unit)| lines.contains(&unit.line)).map(|(at, _)| at).collect();
    let order = ranking.reading_order(&in_scope);
    let texts: Vec<&str> = order.iter().map(|&text| &*ranking.passages.texts[text]).collect();
    let compared = order.into_iter().zip(meaning.compare(query, &texts)?);
    ranking.likenesses = compared.filter_map(|(text, likeness)| Some((text, likeness?))).collect();
    let read: Vec<UnitIndex> = in_scope.iter().copied().filter(|&unit| ranking.likeness(unit).is_some()).collect();
    Ok(Nearest { units: ranking.best(&read), left_out: in_scope.len() - read.len() })
}

/// The model was trained on English, and can at best spell a word in another script.
fn is_foreign(c: char) -> bool {
    is_unspaced(c) || c.is_alphabetic() && c > '\u{24f}'
}

struct Ranking<'a> {
    document: &'a Document,
    index: &'a SearchIndex,
    passages: &'a Passages,
    is_question: bool,
    asks_for_number: bool,
    word_weight: f32,
    /// The scores of the best hits by words.
    by_words: FxHashMap<UnitIndex, f32>,
    /// By position in the passages' texts.
    likenesses: FxHashMap<usize, Likeness>,
}

/// The best cosines of each line and of each card.
#[derive(Default)]
struct Surroundings {
    lines: FxHashMap<LineIndex, Likeness>,
    records: FxHashMap<NodeIndex, Likeness>,
}

impl Ranking<'_> {
    fn likeness(&self, unit: UnitIndex) -> Option<&Likeness> {
        self.likenesses.get(&self.passages.units.get(unit)?.text)
    }

    /// The texts to compare, the most promising first, since time may run out.
    fn reading_order(&self, units: &[UnitIndex]) -> Vec<usize> {
        let document = self.document;
        let turn = |at: UnitIndex| {
            let line = &document.lines[self.index.units[at].line];
            let is_deep =
                |record: NodeIndex| document.memberships.get(&record).is_some_and(|&(_, nth)| nth >= LONG_LIST);
            match () {
                () if self.by_words.contains_key(&at) => Some(0),
                () if matches!(line.kind, LineKind::Heading(_) | LineKind::Header | LineKind::Label) => Some(1),
                // Keywords that a long table lacks are mostly a name, and reading it all would only delay that news.
                () if document.records_around(line.start).any(is_deep) => self.is_question.then_some(5),
                () if self.passages.texts[self.passages.units[at].text].len() <= SHORT_TEXT_LEN => Some(2),
                () if is_cross_reference(document, self.index.units[at].line) => Some(4),
                () if document.nodes[line.start].is(Flags::BOILERPLATE) => Some(4),
                () => Some(3),
            }
        };
        let mut turns: Vec<(u8, UnitIndex)> = units.iter().filter_map(|&at| Some((turn(at)?, at))).collect();
        turns.sort_unstable();
        let passages = turns.into_iter().map(|(_, at)| &self.passages.units[at]);
        let (mut is_taken, mut bytes) = (vec![false; self.passages.texts.len()], 0);
        passages
            .flat_map(|passage| [passage.text].into_iter().chain(passage.names.iter().copied()))
            .filter(|&text| !std::mem::replace(&mut is_taken[text], true))
            .take_while(|&text| {
                bytes += self.passages.texts[text].len();
                bytes <= MAX_BYTES_READ
            })
            .collect()
    }

    fn best(&self, read: &[UnitIndex]) -> Vec<UnitIndex> {
        let (weights, mut around) = (self.piece_weights(read), Surroundings::default());
        for (line, likeness) in read.iter().filter_map(|&at| Some((self.index.units[at].line, self.likeness(at)?))) {
            around.lines.entry(line).or_default().raise(likeness, 1.0);
            if let Some(record) = small_record(self.document, line) {
                around.records.entry(record).or_default().raise(likeness, 1.0);
            }
        }
        let mut scored: Vec<(f32, UnitIndex)> =
            read.iter().filter_map(|&at| Some((self.score(at, &weights, &around)?, at))).collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        // The like records of a long list would otherwise crowd out all else.
        let mut taken: FxHashMap<NodeIndex, f32> = FxHashMap::default();
        for (score, at) in &mut scored {
            let records = self.document.records_around(self.document.lines[self.index.units[*at].line].start);
            if let Some(list) = records.filter_map(|record| self.document.collection_of(record)).last() {
                *score += *taken.entry(list.node()).and_modify(|sum| *sum += SAME_LIST).or_default();
            }
        }
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        let least = scored.first().map_or(0.0, |(best, _)| best - MAX_LAG);
        let mut copies: FxHashMap<usize, usize> = FxHashMap::default();
        let is_fresh = |&at: &UnitIndex| {
            *copies.entry(self.passages.units[at].text).and_modify(|count| *count += 1).or_insert(1) <= MAX_COPIES
        };
        scored.into_iter().take_while(|(score, _)| *score >= least).map(|(_, at)| at).filter(is_fresh).collect()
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

    /// None for a unit that has nothing to do with the query.
    fn score(&self, at: UnitIndex, weights: &[f32], around: &Surroundings) -> Option<f32> {
        let (document, line, own) = (self.document, self.index.units[at].line, self.likeness(at)?);
        let names = self.passages.units[at].names.iter().filter_map(|name| self.likenesses.get(name));
        let whole = names.map(|name| own.whole + NAME * (name.whole - own.whole)).fold(own.whole, f32::max);
        let by_words = self.by_words.get(&at).copied();
        if by_words.is_none() && whole < if self.is_question { MIN_FOR_QUESTION } else { MIN_FOR_KEYWORDS } {
            return None;
        }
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
        Some(whole + PIECES * pieces + BESIDE * beside + self.word_weight * by_words.unwrap_or(0.0) + self.prior(at))
    }

    fn prior(&self, at: UnitIndex) -> f32 {
        let (document, unit, passage) = (self.document, &self.index.units[at], &self.passages.units[at]);
        let line = &document.lines[unit.line];
        let text = &self.passages.texts[passage.text];
        // A small number by itself is a page's or a badge's.
        let has_digit = || text.contains(|c: char| c.is_ascii_digit()) && text.parse::<u8>().is_err();
        let terms = [
            (self.asks_for_number && has_digit(), HAS_ASKED_NUMBER),
            (self.is_question && passage.is_only_controls, ONLY_CONTROLS),
            (matches!(line.kind, LineKind::Heading(_)), HEADING),
            (matches!(line.kind, LineKind::Title | LineKind::Label), TITLE),
            (matches!(unit.part, UnitPart::Hidden(..)) || is_behind_modal(document, line.start), OUT_OF_SIGHT),
            (is_cross_reference(document, unit.line), CROSS_REFERENCE),
            (true, END_OF_PAGE * at.position() as f32 / self.index.units.len().max(SHORT_PAGE_UNITS) as f32),
        ];
        terms.into_iter().filter_map(|(applies, weight)| applies.then_some(weight)).sum()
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
