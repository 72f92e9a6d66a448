//! What both models rank with: the page's passages, the order to read them in, and what the words have found.

use rustc_hash::FxHashMap;

use super::weights::*;
use crate::document::{Document, LineKind};
use crate::flags::Flags;
use crate::indexes::{NodeIndex, TypedIndex, UnitIndex};
use crate::search::index::{SearchIndex, UnitPart};
use crate::search::passages::Passages;
use crate::search::rank::{context_lines, is_behind_modal, is_cross_reference};

pub(super) struct Ranking<'a> {
    pub document: &'a Document,
    pub index: &'a SearchIndex,
    pub passages: &'a Passages,
    pub is_question: bool,
    pub asks_for_number: bool,
    /// The scores of the best hits by words.
    pub by_words: FxHashMap<UnitIndex, f32>,
}

impl Ranking<'_> {
    /// The units to compare, the most promising first, since time may run out.
    pub fn reading_order(&self, units: &[UnitIndex]) -> impl Iterator<Item = UnitIndex> {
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
    pub fn with_context(&self, at: UnitIndex) -> impl Iterator<Item = UnitIndex> {
        let units = &self.index.units;
        let lines = context_lines(self.document, units[at].line).into_iter();
        let starts = lines.map(|(line, _)| units.partition_point(|unit| unit.line < line));
        [at, at.saturating_sub(1), at + 1].into_iter().chain(starts)
    }

    /// The texts of some units, each once, until they have `most_bytes`.
    pub fn texts_of(&self, units: impl Iterator<Item = UnitIndex>, most_bytes: usize) -> Vec<usize> {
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

    pub fn best(&self, mut scored: Vec<(f32, UnitIndex)>) -> Vec<UnitIndex> {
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

    pub fn prior(&self, at: UnitIndex) -> f32 {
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
