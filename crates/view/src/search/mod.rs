//! Ranks the lines and sentences of a document against a query. It returns hits, and prints nothing.

mod index;
mod meanings;
mod rank;
mod raw;
mod structure;
mod terms;
mod weights;
mod words;

use std::ops::Range;

pub(crate) use self::index::{MAX_WHOLE_LINE_LEN, SearchIndex, Unit, UnitPart, hidden_sentences};
pub(crate) use self::meanings::value_kind;
pub(crate) use self::rank::Hit;
use self::rank::rank_units;
pub use self::raw::matching_nodes;
pub(crate) use self::structure::{MAX_LABEL_LEN, is_item, is_subheading, small_record, subheading};
use self::terms::parse_query;
pub(crate) use self::terms::{MAX_TERMS, Term, nearest_words};
pub(crate) use self::weights::EQUAL_SCORE_SHARE;
use self::weights::{
    FULL_COVERAGE, MIN_COVERAGE_BESIDE_FULL_MATCH, MIN_FULL_MATCH_DENSITY, MIN_NAME_DENSITY, MIN_SCORE_SHARE,
};
pub(crate) use self::words::{is_unspaced, split_words};
use crate::document::Document;
use crate::indexes::LineIndex;

/// The outcome of a search.
pub(crate) struct SearchResults<'a> {
    pub index: &'a SearchIndex,
    pub terms: Vec<Term>,
    /// The hits that are good enough to show, the best first.
    pub hits: Vec<Hit>,
}

/// Searches some lines of a document.
pub(crate) fn search<'a>(document: &'a Document, query: &str, lines: &Range<LineIndex>) -> SearchResults<'a> {
    let index = SearchIndex::of(document);
    let terms = parse_query(index, query);
    let hits = best_hits(document, index, &terms, lines);
    SearchResults { index, terms, hits }
}

/// How well each of a document's lines matches a query, for those that do.
pub(crate) fn line_scores(document: &Document, query: &str) -> Vec<(LineIndex, f32)> {
    let index = SearchIndex::of(document);
    let hits = rank_units(document, index, &parse_query(index, query), &(document.lines.range()));
    hits.into_iter().map(|hit| (hit.line, hit.score)).collect()
}

/// The best hit for each term, followed by the other hits that score close to the best.
fn best_hits(document: &Document, index: &SearchIndex, terms: &[Term], lines: &Range<LineIndex>) -> Vec<Hit> {
    let mut hits = rank_units(document, index, terms, lines);
    let Some(&best) = hits.first() else { return hits };
    let mut covered = 0;
    let mut is_for_a_term = |hit: &Hit| {
        let is_name = hit.density >= MIN_NAME_DENSITY && document.controls_on(hit.line).next().is_some();
        let is_literal =
            terms.iter().enumerate().any(|(nth, term)| term.is_literal && hit.own_terms & !covered & (1 << nth) != 0);
        let is_new = hit.own_terms & !covered != 0 && (is_name || is_literal || hit.unit == best.unit);
        if is_new {
            covered |= hit.own_terms;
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
