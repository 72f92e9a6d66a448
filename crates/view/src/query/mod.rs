//! Answers a query with the few blocks of a page that match it best.

mod blocks;
mod index;
mod meanings;
mod rank;
mod raw;
mod terms;
mod words;

use std::ops::Range;

use rustc_hash::FxHashMap;

use self::blocks::Blocks;
pub(crate) use self::index::Index;
pub(crate) use self::meanings::value_kind;
use self::rank::Hit;
pub use self::raw::matching_nodes;
use self::terms::Term;
use crate::document::{Document, leads_somewhere};
use crate::render::{Detail, Draft, Printer};
use crate::text::{counted, escape, fold, quote, shorten};
use crate::views::Request;

const MOST_MATCHES: usize = 12;
/// Tokens for an answer.
const DEFAULT_BUDGET: usize = 450;
/// Unless a budget is given, matches as good as the best are added up to this size, and weaker ones up to the next.
const LARGE_SIZE: usize = 240;
const USUAL_SIZE: usize = 160;
/// A match with this share of the best one's score is as good as it; one below the next is no match.
const AS_GOOD: f32 = 0.93;
const WORTH_SHOWING: f32 = 0.55;
/// Bytes of surroundings for the best match, and for the others.
const WIDE: usize = 260;
const NARROW: usize = 110;
const MOST_TRIES: usize = 60;

struct Answer<'a> {
    request: &'a Request<'a>,
    index: &'a Index,
    terms: &'a [Term],
    /// Those that count as matches, the best first.
    hits: Vec<Hit>,
    /// Their units, by line.
    matching: FxHashMap<usize, Vec<usize>>,
}

pub(crate) fn answer(request: &Request<'_>, query: &str) -> Draft {
    let document = request.document;
    let index = Index::of(document);
    let terms = terms::terms(index, query);
    let budget = request.budget(DEFAULT_BUDGET);
    let hits = matches(document, index, &terms, &request.lines);
    let mut matching: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
    hits.iter().for_each(|hit| matching.entry(hit.line).or_default().push(hit.unit));
    let answer = Answer { request, index, terms: &terms, hits, matching };
    let draft = if answer.hits.is_empty() { answer.no_match(query) } else { answer.choose(budget) };
    if request.meter.fits(&draft, budget) {
        return draft;
    }
    let count = counted(answer.hits.len(), "match");
    let brief = if answer.hits.is_empty() {
        ["no match".to_owned(), "…".to_owned()]
    } else {
        [format!("… {count}; raise --budget"), format!("… {count}")]
    };
    request.meter.last_resort(brief, budget)
}

/// How well each of a document's lines matches a query, for those that do.
pub(crate) fn scores(document: &Document, query: &str) -> Vec<(usize, f32)> {
    let index = Index::of(document);
    let hits = rank::rank(document, index, &terms::terms(index, query), &(0..document.lines.len()));
    hits.into_iter().map(|hit| (hit.line, hit.score)).collect()
}

/// The hits that are near the best, and the best one for each term that those lack.
fn matches(document: &Document, index: &Index, terms: &[Term], lines: &Range<usize>) -> Vec<Hit> {
    let mut hits = rank::rank(document, index, terms, lines);
    let Some(&best) = hits.first() else { return hits };
    let mut covered = 0;
    let mut is_for_a_term = |hit: &Hit| {
        let is_name = hit.tightness >= 0.5 && document.controls_on(hit.line).next().is_some();
        let is_literal =
            terms.iter().enumerate().any(|(nth, term)| term.is_literal && hit.own & !covered & (1 << nth) != 0);
        let is_new = hit.own & !covered != 0 && (is_name || is_literal || hit.unit == best.unit);
        if is_new {
            covered |= hit.own;
        }
        is_new
    };
    let (mut first, rest): (Vec<Hit>, Vec<Hit>) =
        hits.drain(..).partition(|hit| is_for_a_term(hit) || hit.unit == best.unit);
    // When the best has every word, a line with only some of them is another thing, not a weaker answer.
    let least_coverage = if best.coverage > 0.97 && best.tightness > 0.2 { 0.7 } else { 0.0 };
    first.iter_mut().for_each(|hit| (hit.score, hit.is_named) = (hit.score.max(best.score * AS_GOOD), true));
    first.extend(
        rest.into_iter().filter(|hit| hit.score >= best.score * WORTH_SHOWING && hit.coverage >= least_coverage),
    );
    first
}

impl Answer<'_> {
    fn choose(&self, budget: usize) -> Draft {
        let (request, document) = (self.request, self.request.document);
        let mut blocks = Blocks::default();
        if budget == usize::MAX {
            self.hits.iter().for_each(|hit| blocks.add(request, &self.index.units[hit.unit], WIDE));
            return self.print(&blocks, Detail::Usual);
        }
        let size = |default: usize| if request.options.budget.is_some() { budget } else { default.min(budget) };
        let best = &self.hits[0];
        if ![WIDE, NARROW, 0].into_iter().any(|reach| self.try_add(&mut blocks, best, reach, budget)) {
            return self.glimpse(best, budget);
        }
        let collection = |hit: &Hit| {
            let record = rank::small_record(document, hit.line)?;
            document.collection_of(record).map(|collection| collection.node())
        };
        let mut shown = vec![best];
        for hit in self.hits.iter().take(MOST_TRIES).skip(1) {
            let limit = match hit.score >= best.score * AS_GOOD {
                _ if shown.len() == MOST_MATCHES => break,
                // Rows that match alike are one answer, and so are the controls that a query lists.
                true if hit.is_named || collection(best).is_some_and(|list| collection(hit) == Some(list)) => budget,
                true => size(LARGE_SIZE),
                false => size(USUAL_SIZE),
            };
            if !shown.iter().any(|other| self.is_copy(hit, other)) && self.try_add(&mut blocks, hit, NARROW, limit) {
                shown.push(hit);
            }
        }
        for (hit, reach) in [(0, 2 * WIDE), (1, WIDE), (0, 3 * WIDE)] {
            if let Some(hit) = shown.get(hit) {
                self.try_add(&mut blocks, hit, reach, size(USUAL_SIZE));
            }
        }
        self.print(&blocks, Detail::Brief)
    }

    /// Pages repeat their menus and texts for other screen sizes. Like buttons, and like lines of records, differ.
    fn is_copy(&self, hit: &Hit, other: &Hit) -> bool {
        let document = self.request.document;
        let addresses =
            |hit: &Hit| document.controls_on(hit.line).map(|at| document.nodes[at].url()).collect::<Vec<_>>();
        let is_alone =
            |hit: &Hit| rank::small_record(document, hit.line).is_none_or(|record| document.nodes[record].leaves == 1);
        self.index.units[hit.unit].words == self.index.units[other.unit].words
            && is_alone(hit)
            && addresses(hit) == addresses(other)
            && addresses(hit).iter().all(|url| leads_somewhere(url))
            && (!addresses(hit).is_empty() || self.index.units[hit.unit].length > 8)
    }

    /// Adds a match, unless the answer would then have more than `limit` tokens.
    fn try_add(&self, blocks: &mut Blocks, hit: &Hit, reach: usize, limit: usize) -> bool {
        let mut wider = blocks.clone();
        wider.add(self.request, &self.index.units[hit.unit], reach);
        let fits = wider == *blocks || self.request.meter.fits(&self.print(&wider, Detail::Brief), limit);
        if fits {
            *blocks = wider;
        }
        fits
    }

    /// The start of a match that is too long for the budget.
    fn glimpse(&self, hit: &Hit, budget: usize) -> Draft {
        let printer = self.request.printer(Detail::Brief);
        let drafts = [budget.saturating_mul(2), budget, budget / 3].map(|length| {
            let mut draft = self.request.notices.clone();
            draft.push(printer.line_start(hit.line, length));
            draft.push(format!("… {}; raise --budget", counted(self.hits.len(), "match")));
            draft
        });
        let fitting = drafts.iter().position(|draft| self.request.meter.fits(draft, budget));
        drafts[fitting.unwrap_or(0)].clone()
    }

    fn print(&self, blocks: &Blocks, detail: Detail) -> Draft {
        let request = self.request;
        let is_asked = |text: &str| {
            let is_term = |word: &&str| self.terms.iter().any(|term| !term.is_filler && term.forms.contains(*word));
            words::words(&fold(text)).iter().any(is_term)
        };
        let printer = Printer { wanted_option: Some(&is_asked), ..request.printer(detail) };
        let mut draft = request.notices.clone();
        let is_missing =
            |term: &&Term| term.units.is_empty() && !term.is_filler && !term.text.contains(words::is_unspaced);
        let missing: Vec<String> =
            self.terms.iter().filter(is_missing).map(|term| quote(&shorten(&term.text, 40))).collect();
        if !missing.is_empty() {
            draft.push(format!("… no match for {}", missing.join(", ")));
        }
        // A message that was put first is not said again.
        let body = blocks.print(request, printer, &is_asked).lines;
        draft.lines.extend(body.into_iter().filter(|line| !request.notices.lines.contains(line)));
        let is_shown = |line: &usize| {
            self.matching.get(line).is_some_and(|units| units.iter().all(|&unit| blocks.shows(&self.index.units[unit])))
        };
        let unshown = self.matching.len() - blocks.lines().filter(is_shown).count();
        let others = request.lines.clone().take(1).filter(|&line| request.is_needless(line)).count();
        match (unshown, request.lines.len().saturating_sub(blocks.lines().count() + others)) {
            (0, 0) => {}
            // A table's label has counted what is left out.
            (0, _) if blocks.has_rows(request.document) => {}
            (0, lines) => draft.push(format!("… {}", counted(lines, "other line"))),
            (more, _) => draft.push(format!("… {}", counted(more, "more match"))),
        }
        draft
    }

    fn no_match(&self, query: &str) -> Draft {
        let request = self.request;
        let is_in_scope = |unit: u32| request.lines.contains(&self.index.units[unit as usize].line);
        let nearest = terms::nearest_words(self.index, self.terms, is_in_scope);
        let mut line =
            format!("no match for {} in {}", quote(&shorten(query, 80)), counted(request.lines.len(), "line"));
        if !nearest.is_empty() {
            line.push_str(&format!("; nearest words: {}", escape(&nearest.join(", "))));
        }
        let mut draft = request.notices.clone();
        draft.push(line);
        draft
    }
}
