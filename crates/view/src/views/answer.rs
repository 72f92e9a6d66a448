//! Prints the hits of a search as excerpts, within a token budget.

mod by_meaning;
mod by_purpose;
mod by_role;
mod candidates;
mod suggestions;
mod weights;

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use self::by_meaning::{ByMeaning, CAVEAT};
use self::weights::{
    ALIKE_BUDGET, MAX_ALIKE, NEAREST_BEFORE_WORDS, NEAREST_BESIDE_SUGGESTIONS_TOKENS, NEAREST_TOKENS,
    WELL_SHOWN_NEAREST,
};
use super::excerpts::Excerpts;
use super::request::ViewRequest;
use super::weights::{
    ANSWER_BUDGET, EQUAL_HITS_TOKENS, MAX_HITS_TRIED, MAX_MATCHES, MAX_SECTION_LINES, MAX_WHOLE_MATCHES,
    NARROW_CONTEXT, WEAKER_CHECK_TOKENS, WEAKER_HITS_TOKENS, WIDE_CONTEXT,
};
use crate::document::{LineKind, is_navigable_url, node_extent};
use crate::indexes::{IndexRange, LineIndex, UnitIndex};
use crate::render::{Detail, Draft, OutputLine, Printer};
use crate::role::Role;
use crate::search::{
    EQUAL_SCORE_SHARE, Hit, MAX_TERMS, SearchIndex, SearchResults, Term, nearest_words, search, small_record,
    split_words,
};
use crate::text::{counted, escape, fold, quote, shorten};

struct Answer<'a> {
    request: &'a ViewRequest<'a>,
    index: &'a SearchIndex,
    terms: Vec<Term>,
    /// The hits, the best first.
    hits: Vec<Hit>,
    /// For each thing that was asked for, the other records that match as well as its best hit.
    alike: Vec<Vec<Hit>>,
    /// The hits' units, by line.
    matching: FxHashMap<LineIndex, Vec<UnitIndex>>,
    /// The units that are nearest in meaning, if a model was asked.
    nearest: Vec<UnitIndex>,
    is_question: bool,
    /// No word of the query matches.
    has_no_match: bool,
    preface: Vec<String>,
}

pub(crate) fn answer(request: &ViewRequest<'_>, query: &str) -> Draft {
    let document = request.document;
    let wanted = by_role::Wanted::parse(query);
    let mut results = search(document, wanted.as_ref().map_or(query, |wanted| &wanted.name), &request.lines);
    wanted.as_ref().inspect(|wanted| wanted.narrow(document, &mut results));
    let ByMeaning { units: nearest, note } = by_meaning::rank(request, &results.for_meaning);
    let budget = request.budget(ANSWER_BUDGET);
    // Records that lack a word of the query are not worth a longer answer.
    let most = if results.terms.iter().any(Term::is_missing) { budget } else { request.budget(ALIKE_BUDGET) };
    let cut = (results.terms.len() == MAX_TERMS)
        .then(|| format!("… only the query's first {MAX_TERMS} words were searched for"));
    let notes: Vec<OutputLine> = cut.into_iter().chain(note).map(Into::into).collect();
    let room: usize = notes.iter().filter(|_| budget != usize::MAX).map(|note| request.meter.cost(note)).sum();

    let answer = Answer::new(request, query, results, nearest);
    let mut draft = match (answer.nearest.is_empty(), answer.has_no_match) {
        (false, _) => answer.choose_nearest(budget.saturating_sub(room), most.saturating_sub(room)),
        (true, false) => answer.choose(budget.saturating_sub(room), most.saturating_sub(room)),
        (true, true) => answer.opening(|_| true),
    };
    draft.lines.extend(notes);
    if request.meter.fits(&draft, most) {
        let size = if answer.nearest.is_empty() { ANSWER_BUDGET } else { NEAREST_TOKENS };
        return if answer.has_no_match { with_suggestions(request, draft, size) } else { draft };
    }
    let count = counted(answer.hits.len(), "match");
    let brief = match () {
        () if answer.has_no_match => ["no match".to_owned(), "…".to_owned()],
        () if answer.hits.is_empty() => ["… raise --budget".to_owned(), "…".to_owned()],
        () => [format!("… {count}; raise --budget"), format!("… {count}")],
    };
    request.meter.last_resort(brief, budget)
}

/// What an answer says before its excerpts: what the words did not find, and whether a model chose.
fn preface(request: &ViewRequest<'_>, query: &str, results: &SearchResults<'_>, is_by_meaning: bool) -> Vec<String> {
    let missing: Vec<String> = results.missing(query).iter().map(|word| quote(&shorten(word, 40))).collect();
    let words = match () {
        () if results.hits.is_empty() => Some(no_match(request, query, results, is_by_meaning)),
        () if missing.is_empty() => None,
        () => Some(format!("… no match for {}", missing.join(", "))),
    };
    let method = match () {
        () if is_by_meaning => Some(format!("… {CAVEAT}")),
        () if results.is_question && !results.hits.is_empty() && !results.is_complete() => {
            Some("… these have only some of the question's words".to_owned())
        }
        () => None,
    };
    words.into_iter().chain(method).collect()
}

fn no_match(request: &ViewRequest<'_>, query: &str, results: &SearchResults<'_>, is_by_meaning: bool) -> String {
    let mut line = format!("no match for {} in {}", quote(&shorten(query, 80)), counted(request.lines.len(), "line"));
    let is_in_scope = |unit: UnitIndex| request.lines.contains(&results.index.units[unit].line);
    let nearest = if is_by_meaning { Vec::new() } else { nearest_words(results.index, &results.terms, is_in_scope) };
    if !nearest.is_empty() {
        line.push_str(&format!("; nearest words: {}", escape(&nearest.join(", "))));
    }
    line
}

/// Adds those of the suggestions that the budget has room for.
fn with_suggestions(request: &ViewRequest<'_>, mut draft: Draft, default_budget: usize) -> Draft {
    draft.is_miss = true;
    for line in suggestions::after_query(request.document, request.meter, request.options.within) {
        draft.push(line);
        if !request.meter.fits(&draft, request.budget(default_budget)) {
            draft.lines.pop();
        }
    }
    draft
}

impl<'a> Answer<'a> {
    fn new(request: &'a ViewRequest<'a>, query: &str, results: SearchResults<'a>, mut nearest: Vec<UnitIndex>) -> Self {
        let (preface, has_no_match) = (preface(request, query, &results, !nearest.is_empty()), results.hits.is_empty());
        // A line that has one word of a question is no match for it.
        let is_chance = results.is_question && !nearest.is_empty() && !results.is_complete();
        if is_chance && results.has_subject(query) {
            nearest.insert(nearest.len().min(NEAREST_BEFORE_WORDS), results.hits[0].unit);
        }
        let SearchResults { index, terms, hits, alike, is_question, .. } = results;
        let (hits, alike) = if is_chance { Default::default() } else { (hits, alike) };
        let mut matching: FxHashMap<LineIndex, Vec<UnitIndex>> = FxHashMap::default();
        hits.iter().for_each(|hit| matching.entry(hit.line).or_default().push(hit.unit));
        Self { request, index, terms, hits, alike, matching, nearest, is_question, has_no_match, preface }
    }

    /// The notices, with those for the grids that `is_shown` picks, and the preface.
    fn opening(&self, is_shown: impl Fn(Range<LineIndex>) -> bool) -> Draft {
        let mut draft = self.request.notices_with_grids(is_shown);
        draft.lines.extend(self.preface.iter().map(Into::into));
        draft
    }

    /// `most` may be spent on a query that lists things, and on records that match alike.
    fn choose(&self, budget: usize, most: usize) -> Draft {
        let (request, document) = (self.request, self.request.document);
        let mut excerpts = Excerpts::default();
        if budget == usize::MAX {
            self.hits.iter().for_each(|hit| excerpts.add(request, &self.index.units[hit.unit], WIDE_CONTEXT));
            return self.print(&excerpts, Detail::Usual);
        }
        let size = |default: usize| if request.options.budget.is_some() { budget } else { default.min(budget) };
        let best = &self.hits[0];
        // After an action, a query mostly checks its result.
        let is_check = request.options.messages_first && request.options.budget.is_none();
        let mut reaches = [WIDE_CONTEXT, NARROW_CONTEXT, 0].into_iter().skip(usize::from(is_check));
        if !reaches.any(|reach| self.try_add(&mut excerpts, best.unit, reach, budget)) {
            return self.truncated_hit(best.line, budget);
        }
        self.try_add_section(&mut excerpts, best, budget);
        let collection = |hit: &Hit| {
            let record = small_record(document, hit.line)?;
            document.collection_of(record).map(|collection| collection.node())
        };
        let mut shown = vec![best];
        for hit in self.hits.iter().skip(1).filter(|hit| hit.is_best_for_term) {
            if !shown.iter().any(|other| self.is_copy(hit, other))
                && self.try_add(&mut excerpts, hit.unit, NARROW_CONTEXT, most)
            {
                shown.push(hit);
            }
        }
        self.add_alike(&mut excerpts, &mut shown, budget, most);
        self.add_unshown_terms(&mut excerpts, &mut shown, if is_check { budget } else { size(EQUAL_HITS_TOKENS) });
        self.add_few_whole_matches(&mut excerpts, &mut shown, budget);
        let alike: FxHashSet<UnitIndex> = self.alike.iter().flatten().map(|hit| hit.unit).collect();
        let others =
            self.hits.iter().take(MAX_HITS_TRIED).filter(|hit| !hit.is_best_for_term && !alike.contains(&hit.unit));
        for hit in others {
            let limit = match hit.score >= best.score * EQUAL_SCORE_SHARE {
                _ if shown.len() >= MAX_MATCHES => break,
                // Equal hits in one collection may use the whole budget.
                true if collection(best).is_some_and(|list| collection(hit) == Some(list)) => budget,
                true => size(EQUAL_HITS_TOKENS),
                false if is_check => size(WEAKER_CHECK_TOKENS),
                false => size(WEAKER_HITS_TOKENS),
            };
            if !shown.iter().any(|other| self.is_copy(hit, other))
                && self.try_add(&mut excerpts, hit.unit, NARROW_CONTEXT, limit)
            {
                shown.push(hit);
            }
        }
        for (hit, reach) in [(0, 2 * WIDE_CONTEXT), (1, WIDE_CONTEXT), (0, 3 * WIDE_CONTEXT)] {
            if let Some(hit) = shown.get(hit).filter(|_| !is_check) {
                self.try_add(&mut excerpts, hit.unit, reach, size(WEAKER_HITS_TOKENS));
            }
        }
        self.print(&excerpts, Detail::Brief)
    }

    /// A query that names a small section of an app asks for what is in it, and a part of that would cost another call.
    fn try_add_section(&self, excerpts: &mut Excerpts, hit: &Hit, budget: usize) {
        let (request, document) = (self.request, self.request.document);
        let line = &document.lines[hit.line];
        let lines = document.lines_of(node_extent(document, line.owner));
        let is_operated = |at: LineIndex| document.controls_on(at).any(|it| document.nodes[it].role != Role::Link);
        let is_named = matches!(line.kind, LineKind::Heading(2..) | LineKind::Label)
            && self.terms.iter().enumerate().all(|(nth, term)| term.is_stop_word || hit.own_terms & (1 << nth) != 0);
        if is_named && lines.len() <= MAX_SECTION_LINES && lines.iter().any(is_operated) {
            let mut wider = excerpts.clone();
            lines.iter().filter(|at| request.lines.contains(at)).for_each(|at| wider.add_start(document, at));
            if request.meter.fits(&self.print(&wider, Detail::Brief), budget) {
                *excerpts = wider;
            }
        }
    }

    /// Adds the best hit for each word that no shown hit has, since a query often lists several things.
    fn add_unshown_terms<'h>(&'h self, excerpts: &mut Excerpts, shown: &mut Vec<&'h Hit>, budget: usize) {
        for (nth, _) in self.terms.iter().enumerate().filter(|(_, term)| !term.is_stop_word) {
            let has_it = |hit: &&Hit| hit.own_terms & (1 << nth) != 0;
            let hit = self.hits.iter().find(has_it).filter(|_| !shown.iter().any(has_it));
            shown.extend(hit.filter(|hit| self.try_add(excerpts, hit.unit, 0, budget)));
        }
    }

    /// Adds the rows and cards that have every word, if they are few. They score below a tab or a heading of that name.
    fn add_few_whole_matches<'h>(&'h self, excerpts: &mut Excerpts, shown: &mut Vec<&'h Hit>, budget: usize) {
        let words = self.terms.iter().enumerate().filter(|(_, term)| !term.is_stop_word || self.terms.len() <= 2);
        let all = words.fold(0, |all, (nth, _)| all | 1 << nth);
        let document = self.request.document;
        let is_record = |line: LineIndex| {
            let is_operated = document.controls_on(line).any(|at| document.nodes[at].role != Role::Link);
            (is_operated || document.lines[line].kind == LineKind::Row) && small_record(document, line).is_some()
        };
        let whole: Vec<&Hit> =
            self.hits.iter().filter(|hit| hit.own_terms & all == all && is_record(hit.line)).collect();
        for &hit in whole.iter().filter(|_| whole.len() <= MAX_WHOLE_MATCHES) {
            let is_shown = shown.iter().any(|other| other.unit == hit.unit || self.is_copy(hit, other));
            if !is_shown && self.try_add(excerpts, hit.unit, 0, budget) {
                shown.push(hit);
            }
        }
    }

    /// Adds all the records that match alike, or else the first of them, so that none is chosen over another.
    fn add_alike<'h>(&'h self, excerpts: &mut Excerpts, shown: &mut Vec<&'h Hit>, budget: usize, most: usize) {
        let mut groups: Vec<&Vec<Hit>> = self.alike.iter().collect();
        groups.sort_by_key(|group| group.len());
        for group in groups {
            let mut all = excerpts.clone();
            let is_few = group.len() <= MAX_ALIKE;
            group
                .iter()
                .filter(|_| is_few)
                .for_each(|hit| all.add(self.request, &self.index.units[hit.unit], NARROW_CONTEXT));
            if is_few && self.request.meter.fits(&self.print(&all, Detail::Brief), most) {
                *excerpts = all;
                shown.extend(group);
                continue;
            }
            for hit in group {
                if shown.len() >= MAX_MATCHES || !self.try_add(excerpts, hit.unit, NARROW_CONTEXT, budget) {
                    break;
                }
                shown.push(hit);
            }
        }
    }

    /// Whether two hits are duplicates, as in a menu repeated for small screens. Equal buttons and record lines are
    /// not.
    fn is_copy(&self, hit: &Hit, other: &Hit) -> bool {
        let document = self.request.document;
        let addresses =
            |hit: &Hit| document.controls_on(hit.line).map(|at| document.nodes[at].url()).collect::<Vec<_>>();
        let is_alone =
            |hit: &Hit| small_record(document, hit.line).is_none_or(|record| document.nodes[record].leaf_count == 1);
        self.index.units[hit.unit].words == self.index.units[other.unit].words
            && is_alone(hit)
            && addresses(hit) == addresses(other)
            && addresses(hit).iter().all(|url| is_navigable_url(url))
            && (!addresses(hit).is_empty() || self.index.units[hit.unit].length > 8)
    }

    /// Adds a match, unless the answer would then have more than `limit` tokens.
    fn try_add(&self, excerpts: &mut Excerpts, unit: UnitIndex, reach: usize, limit: usize) -> bool {
        let mut wider = excerpts.clone();
        wider.add(self.request, &self.index.units[unit], reach);
        let fits = wider == *excerpts || self.request.meter.fits(&self.print(&wider, Detail::Brief), limit);
        if fits {
            *excerpts = wider;
        }
        fits
    }

    /// The start of a match that is too long for the budget.
    fn truncated_hit(&self, line: LineIndex, budget: usize) -> Draft {
        let printer = self.request.printer(Detail::Brief);
        let drafts = [budget.saturating_mul(2), budget, budget / 3].map(|length| {
            let mut draft = self.opening(|lines| lines.contains(&line));
            draft.push(printer.line_start(line, length));
            draft.push(match self.hits.len() {
                0 => "… raise --budget".to_owned(),
                count => format!("… {}; raise --budget", counted(count, "match")),
            });
            draft
        });
        let fitting = drafts.iter().position(|draft| self.request.meter.fits(draft, budget));
        drafts[fitting.unwrap_or(0)].clone()
    }

    fn print(&self, excerpts: &Excerpts, detail: Detail) -> Draft {
        let request = self.request;
        let is_asked = |text: &str| {
            let is_term = |word: &&str| self.terms.iter().any(|term| !term.is_stop_word && term.forms.contains(*word));
            split_words(&fold(text)).iter().any(is_term)
        };
        let printer = Printer { wanted_option: Some(&is_asked), ..request.printer(detail) };
        let mut draft = self.opening(|lines| excerpts.lines().any(|line| lines.contains(&line)));
        // Do not repeat a message that is already among the notices.
        let body = excerpts.print(request, printer, &is_asked).lines;
        draft.lines.extend(body.into_iter().filter(|line| !request.notices.lines.contains(line)));
        let is_shown = |line: &LineIndex| {
            self.matching
                .get(line)
                .is_some_and(|units| units.iter().all(|&unit| excerpts.shows(&self.index.units[unit])))
        };
        let unshown = self.matching.len() - excerpts.lines().filter(is_shown).count();
        let others = request.lines.iter().take(1).filter(|&line| request.is_redundant_title(line)).count();
        match (unshown, request.lines.len().saturating_sub(excerpts.lines().count() + others)) {
            (0, 0) => {}
            // The table's label already gives the number of rows shown and the total.
            (0, _) if excerpts.has_rows(request.document) => {}
            (0, lines) => draft.push(format!("… {}", counted(lines, "other line"))),
            (more, _) if self.alike.iter().flatten().any(|hit| !excerpts.shows(&self.index.units[hit.unit])) => {
                draft.push(format!("… {}, some as good (--full)", counted(more, "more match")));
            }
            (more, _) => draft.push(format!("… {}", counted(more, "more match"))),
        }
        draft
    }
}

impl Answer<'_> {
    /// What the words found for certain, and then the nearest passages. `most` is as for [`Answer::choose`].
    pub(super) fn choose_nearest(&self, budget: usize, most: usize) -> Draft {
        let request = self.request;
        let usual =
            if self.has_no_match && !self.is_question { NEAREST_BESIDE_SUGGESTIONS_TOKENS } else { NEAREST_TOKENS };
        let size = if request.options.budget.is_some() { budget } else { request.budget(usual).min(budget) };
        let mut excerpts = Excerpts::default();
        if budget == usize::MAX {
            let units = self.hits.iter().map(|hit| hit.unit).chain(self.nearest.iter().copied().take(MAX_MATCHES));
            units.for_each(|unit| excerpts.add(request, &self.index.units[unit], WIDE_CONTEXT));
            return self.print(&excerpts, Detail::Usual);
        }
        self.add_nearest(&mut excerpts, if self.is_question { NEAREST_BEFORE_WORDS } else { 0 }, size);
        let mut shown: Vec<_> = self.hits.iter().filter(|hit| hit.is_best_for_term).collect();
        let room = if self.is_question { size } else { most };
        shown.retain(|hit| self.try_add(&mut excerpts, hit.unit, NARROW_CONTEXT, room));
        self.add_nearest(&mut excerpts, WELL_SHOWN_NEAREST, size);
        // Records that match alike get more room only if they have all that was asked for.
        self.add_alike(&mut excerpts, &mut shown, size, if most > budget { most } else { size });
        self.add_nearest(&mut excerpts, if request.options.budget.is_some() { usize::MAX } else { MAX_MATCHES }, size);
        match self.nearest.first().filter(|_| excerpts.lines().next().is_none()) {
            Some(&unit) => self.truncated_hit(self.index.units[unit].line, budget),
            None => self.print(&excerpts, Detail::Brief),
        }
    }

    /// Adds the nearest `count` of the passages that fit in `size` tokens.
    fn add_nearest(&self, excerpts: &mut Excerpts, count: usize, size: usize) {
        let is_added = |&(nth, &unit): &(usize, &UnitIndex)| {
            let reaches: &[usize] = match nth {
                0 => &[WIDE_CONTEXT, NARROW_CONTEXT, 0],
                1..WELL_SHOWN_NEAREST => &[NARROW_CONTEXT, 0],
                _ => &[0],
            };
            reaches.iter().any(|&reach| self.try_add(excerpts, unit, reach, size))
        };
        self.nearest.iter().enumerate().filter(is_added).take(count).for_each(drop);
    }
}
