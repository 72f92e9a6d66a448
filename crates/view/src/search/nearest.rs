//! Ranks units by meaning. A quick English model scores the page, and a multilingual one the best of it again.

mod opinion;
mod ranking;
mod weights;

use std::ops::Range;

use rustc_hash::FxHashMap;

use self::opinion::Opinion;
use self::ranking::Ranking;
use self::weights::*;
use super::index::SearchIndex;
use super::model::{Meaning, NoModel};
use super::passages::Passages;
use super::question::{asks_for_number, is_question};
use super::rank::rank_units;
use super::terms::parse_query;
use crate::document::Document;
use crate::indexes::{LineIndex, UnitIndex};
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
}
