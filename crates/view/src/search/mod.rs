//! Ranks the lines and sentences of a document against a query. It returns hits, and prints nothing.

mod expansion;
mod index;
mod lists;
mod model;
mod nearest;
mod passages;
mod question;
mod rank;
mod raw;
mod structure;
mod terms;
mod weights;
mod words;

use std::ops::Range;

pub(crate) use self::expansion::value_kind;
pub(crate) use self::index::{MAX_WHOLE_LINE_LEN, SearchIndex, Unit, UnitPart, hidden_sentences};
use self::lists::{alike, listed_parts, membership};
pub use self::model::{Likeness, Meaning, NoModel};
pub(crate) use self::nearest::nearest;
pub(crate) use self::passages::{is_footnote_link, purpose};
use self::question::{is_name_in, is_question};
pub(crate) use self::rank::Hit;
use self::rank::rank_units;
pub use self::raw::matching_nodes;
pub(crate) use self::structure::{MAX_LABEL_LEN, is_item, is_subheading, small_record, subheading};
pub(crate) use self::terms::{MAX_TERMS, Term, nearest_words};
use self::terms::{is_mostly_unmatched, is_phrase, parse_query};
pub(crate) use self::weights::EQUAL_SCORE_SHARE;
use self::weights::{
    FULL_COVERAGE, MIN_COVERAGE_BESIDE_FULL_MATCH, MIN_FULL_MATCH_DENSITY, MIN_NAME_DENSITY, MIN_SCORE_SHARE,
};
use crate::document::Document;
use crate::indexes::LineIndex;
use crate::text::fold;
pub(crate) use crate::words::boundaries::split_words;

/// The outcome of a search.
pub(crate) struct SearchResults<'a> {
    pub index: &'a SearchIndex,
    pub terms: Vec<Term>,
    /// The hits that are good enough to show, the best first.
    pub hits: Vec<Hit>,
    /// For each thing that the query asks for, the other records that match as its best hit does, in page order.
    pub alike: Vec<Vec<Hit>>,
    /// The query, or those of the things that it lists, that words alone cannot answer.
    pub for_meaning: Vec<&'a str>,
    pub is_question: bool,
}

impl SearchResults<'_> {
    /// Whether the best hit and its context have every word that counts.
    pub fn is_complete(&self) -> bool {
        let has = |hit: &Hit, nth: usize| nth < MAX_TERMS && hit.near_terms & (1 << nth) != 0;
        let mut terms = self.terms.iter().enumerate();
        self.hits.first().is_some_and(|best| terms.all(|(nth, term)| term.is_stop_word || has(best, nth)))
    }

    /// Whether the best hit has an id or a name that a question gives.
    pub fn has_subject(&self, query: &str) -> bool {
        let mut terms = self.terms.iter().take(MAX_TERMS).enumerate();
        self.hits
            .first()
            .is_some_and(|best| terms.any(|(nth, term)| best.own_terms & (1 << nth) != 0 && is_subject(term, query)))
    }

    /// The words that the page lacks. Most words of a question are not expected there, so only its names and ids count.
    pub fn missing(&self, query: &str) -> Vec<&str> {
        let is_expected = |term: &&Term| !self.is_question || is_subject(term, query);
        self.terms.iter().filter(|term| term.is_missing()).filter(is_expected).map(|term| &*term.text).collect()
    }
}

fn is_subject(term: &Term, question: &str) -> bool {
    term.is_literal || term.text.contains(char::is_numeric) || is_name_in(question, &term.text)
}

/// Searches some lines of a document.
pub(crate) fn search<'a>(document: &'a Document, query: &'a str, lines: &Range<LineIndex>) -> SearchResults<'a> {
    let index = SearchIndex::of(document);
    let parts = listed_parts(query);
    if parts.len() < 2 || is_phrase(index, query) {
        return search_for_one(document, index, query, lines);
    }
    let mut all = search_for_one(document, index, query, lines);
    if all.is_question && query.matches(['?', '？']).count() < 2 {
        return all;
    }
    // A record that has everything on the list is the best answer.
    let whole = all.hits.first().filter(|hit| hit.coverage > FULL_COVERAGE).map(|&hit| Hit { score: 1.0, ..hit });
    (all.terms, all.hits, all.alike, all.for_meaning) = (Vec::new(), Vec::from_iter(whole), Vec::new(), Vec::new());
    for part in parts {
        let SearchResults { terms, hits, alike, for_meaning, .. } = search_for_one(document, index, part, lines);
        let best = hits.first().map_or(1.0, |hit| hit.score);
        all.hits.extend(hits.into_iter().map(|hit| Hit { score: hit.score / best, ..hit }));
        all.terms.extend(terms);
        all.alike.extend(alike);
        all.for_meaning.extend(for_meaning);
    }
    all.hits.sort_by(|a, b| b.is_best_for_term.cmp(&a.is_best_for_term).then(b.score.total_cmp(&a.score)));
    let mut units = rustc_hash::FxHashSet::default();
    all.hits.retain(|hit| units.insert(hit.unit));
    all
}

fn search_for_one<'a>(
    document: &Document,
    index: &'a SearchIndex,
    query: &'a str,
    lines: &Range<LineIndex>,
) -> SearchResults<'a> {
    let terms = parse_query(index, query);
    let ranked = rank_units(document, index, &terms, lines);
    let mut hits = best_hits(document, &terms, ranked.clone());
    let leads = hits.iter().take_while(|hit| hit.is_best_for_term);
    let alike: Vec<Vec<Hit>> = leads.map(|lead| alike(document, lead, &ranked)).collect();
    let mut units: rustc_hash::FxHashSet<_> = hits.iter().map(|hit| hit.unit).collect();
    hits.extend(alike.iter().flatten().filter(|hit| units.insert(hit.unit)));
    // A question that the page itself asks is found like any other phrase.
    let is_question = is_question(query) && !is_phrase(index, query);
    let mut results = SearchResults { index, terms, hits, alike, for_meaning: Vec::new(), is_question };
    let lacks_a_word = results.terms.iter().any(|term| term.needs_meaning(index, lines, results.is_complete()));
    results.for_meaning.extend((is_question || lacks_a_word || is_mostly_unmatched(&results.terms)).then_some(query));
    results
}

/// The words of a query that the document has in no form.
pub(crate) fn missing_words(document: &Document, query: &str) -> Vec<String> {
    let index = SearchIndex::of(document);
    if is_phrase(index, query) || split_words(&fold(query)).is_empty() {
        return Vec::new();
    }
    let terms = parse_query(index, query).into_iter();
    terms.filter(|term| term.units.is_empty() && !term.is_stop_word).map(|term| term.text).collect()
}

/// How well each of a document's lines matches a query, for those that do.
pub(crate) fn line_scores(document: &Document, query: &str) -> Vec<(LineIndex, f32)> {
    let index = SearchIndex::of(document);
    let hits = rank_units(document, index, &parse_query(index, query), &(document.lines.range()));
    hits.into_iter().map(|hit| (hit.line, hit.score)).collect()
}

/// The best hit for each term, followed by the other hits that score close to the best.
fn best_hits(document: &Document, terms: &[Term], mut hits: Vec<Hit>) -> Vec<Hit> {
    let Some(&best) = hits.first() else { return hits };
    let (mut covered, mut answered) = (0, 0);
    let telling = terms
        .iter()
        .enumerate()
        .fold(0, |bits, (nth, term)| bits | u32::from(!term.is_stop_word && !term.asks_for_control) << nth);
    let mut is_for_a_term = |hit: &Hit| {
        let is_name = hit.density >= MIN_NAME_DENSITY && document.controls_on(hit.line).next().is_some();
        let is_literal =
            terms.iter().enumerate().any(|(nth, term)| term.is_literal && hit.own_terms & !covered & (1 << nth) != 0);
        // Words that share nothing with the hits so far, and name a record or a short line, are another thing asked for.
        let is_other_thing = hit.own_terms & telling != 0
            && hit.own_terms & telling & answered == 0
            && (hit.density >= MIN_NAME_DENSITY
                || membership(document, hit)
                    .is_some_and(|(_, list)| membership(document, &best).is_some_and(|(_, other)| other == list)));
        let is_new =
            hit.own_terms & !covered != 0 && (is_name || is_literal || is_other_thing || hit.unit == best.unit);
        if is_new {
            covered |= hit.own_terms;
            answered |= hit.near_terms;
        }
        is_new
    };
    let (mut first, rest): (Vec<Hit>, Vec<Hit>) =
        hits.drain(..).partition(|hit| is_for_a_term(hit) || hit.unit == best.unit);
    // When the best hit has every term, hits with only some are probably about something else.
    let least_coverage = if best.coverage > FULL_COVERAGE && best.density > MIN_FULL_MATCH_DENSITY {
        MIN_COVERAGE_BESIDE_FULL_MATCH
    } else {
        0.0
    };
    first
        .iter_mut()
        .for_each(|hit| (hit.score, hit.is_best_for_term) = (hit.score.max(best.score * EQUAL_SCORE_SHARE), true));
    first.extend(
        rest.into_iter().filter(|hit| hit.score >= best.score * MIN_SCORE_SHARE && hit.coverage >= least_coverage),
    );
    first
}
