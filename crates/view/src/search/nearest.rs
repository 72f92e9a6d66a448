//! Ranks units by meaning. A quick English model scores the page, and a multilingual one the best of it again.

mod opinion;
mod weights;

use std::ops::Range;

use rustc_hash::FxHashMap;

use self::opinion::Opinion;
use self::weights::*;
use super::index::{SearchIndex, UnitPart};
use super::model::{Meaning, NoModel};
use super::passages::Passages;
use super::question::{asks_for_number, is_question};
use super::rank::{context_lines, is_behind_modal, is_cross_reference, rank_units};
use super::terms::parse_query;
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
    /// Why the multilingual model had no part in it.
    pub english_only: Option<NoModel>,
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
    let ranking = Ranking {
        document,
        index,
        passages: index.passages.get_or_init(|| Passages::build(document, index)),
        is_question: is_question(query),
        asks_for_number: asks_for_number(query),
        by_words: by_words.iter().take(MAX_WORD_HITS).map(|hit| (hit.unit, hit.score)).collect(),
    };
    let in_scope: Vec<UnitIndex> =
        index.units.enumerate().filter(|(_, unit)| lines.contains(&unit.line)).map(|(at, _)| at).collect();
    let order = ranking.texts_of(ranking.reading_order(&in_scope), MAX_BYTES_READ);
    let english = Opinion::ask(&ranking, &order, |texts| meaning.compare(query, texts))?;
    let mut scored = english.scores(&in_scope, if query.contains(is_foreign) { FOREIGN_WORDS } else { WORDS });
    let mut left_out = in_scope.len() - scored.len();

    let best_first = scored.iter().flat_map(|&(_, at)| ranking.with_context(at));
    let order = ranking.texts_of(best_first, MAX_BYTES_READ_AGAIN);
    let multilingual = Opinion::ask(&ranking, &order, |texts| meaning.compare_multilingual(query, texts));
    if let Ok(multilingual) = &multilingual {
        left_out = in_scope.len().min(left_out + multilingual.unread);
        scored = blend(scored, &multilingual.scores(&in_scope, WORDS));
    }
    scored.retain(|&(_, at)| ranking.is_related(at, &english, multilingual.as_ref().ok()));
    Ok(Nearest { units: ranking.best(scored), left_out, english_only: multilingual.err() })
}

/// Mixes two models' scores. A unit that the second did not read gets the lowest that it gave.
fn blend(first: Vec<(f32, UnitIndex)>, second: &[(f32, UnitIndex)]) -> Vec<(f32, UnitIndex)> {
    let Some(&(lowest, _)) = second.last() else { return first };
    let second: FxHashMap<UnitIndex, f32> = second.iter().map(|&(score, at)| (at, score)).collect();
    let mix = |(score, at)| (score + MULTILINGUAL_SHARE * (second.get(&at).unwrap_or(&lowest) - score), at);
    first.into_iter().map(mix).collect()
}

/// The first model was trained on English, and can at best spell a word in another script.
fn is_foreign(c: char) -> bool {
    is_unspaced(c) || c.is_alphabetic() && c > '\u{24f}'
}

struct Ranking<'a> {
    document: &'a Document,
    index: &'a SearchIndex,
    passages: &'a Passages,
    is_question: bool,
    asks_for_number: bool,
    /// The scores of the best hits by words.
    by_words: FxHashMap<UnitIndex, f32>,
}

impl Ranking<'_> {
    /// Whether a unit has anything to do with the query, by its words or by either model.
    fn is_related(&self, at: UnitIndex, english: &Opinion<'_>, multilingual: Option<&Opinion<'_>>) -> bool {
        let reaches = |opinion: &Opinion<'_>, least_for_keywords: f32| {
            opinion.whole(at) >= Some(if self.is_question { MIN_FOR_QUESTION } else { least_for_keywords })
        };
        // To the multilingual model, a bare number or symbol is near to any word that it does not know.
        let has_letter = self.passages.texts[self.passages.units[at].text].contains(char::is_alphabetic);
        self.by_words.contains_key(&at)
            || reaches(english, MIN_FOR_KEYWORDS)
            || has_letter && multilingual.is_some_and(|opinion| reaches(opinion, MIN_FOR_KEYWORDS_MULTILINGUAL))
    }

    /// The units to compare, the most promising first, since time may run out.
    fn reading_order(&self, units: &[UnitIndex]) -> impl Iterator<Item = UnitIndex> {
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
        turns.into_iter().map(|(_, at)| at)
    }

    /// A unit, and those that its score draws on.
    fn with_context(&self, at: UnitIndex) -> impl Iterator<Item = UnitIndex> {
        let units = &self.index.units;
        let lines = context_lines(self.document, units[at].line).into_iter();
        let starts = lines.map(|(line, _)| units.partition_point(|unit| unit.line < line));
        [at, at.saturating_sub(1), at + 1].into_iter().chain(starts)
    }

    /// The texts of some units, each once, until they have `most_bytes`.
    fn texts_of(&self, units: impl Iterator<Item = UnitIndex>, most_bytes: usize) -> Vec<usize> {
        let passages = units.filter_map(|at| self.passages.units.get(at));
        let (mut is_taken, mut bytes) = (vec![false; self.passages.texts.len()], 0);
        passages
            .flat_map(|passage| [passage.text].into_iter().chain(passage.names.iter().copied()))
            .filter(|&text| !std::mem::replace(&mut is_taken[text], true))
            .take_while(|&text| {
                bytes += self.passages.texts[text].len();
                bytes <= most_bytes
            })
            .collect()
    }

    fn best(&self, mut scored: Vec<(f32, UnitIndex)>) -> Vec<UnitIndex> {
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
