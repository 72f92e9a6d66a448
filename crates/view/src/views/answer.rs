//! Prints the hits of a search as excerpts, within a token budget.

mod candidates;
mod ways_on;
mod weights;

use rustc_hash::{FxHashMap, FxHashSet};

use self::weights::{ALIKE_BUDGET, MAX_ALIKE};
use super::excerpts::Excerpts;
use super::request::{Options, ViewRequest};
use super::weights::{
    ANSWER_BUDGET, EQUAL_HITS_TOKENS, MAX_HITS_TRIED, MAX_MATCHES, NARROW_CONTEXT, WEAKER_CHECK_TOKENS,
    WEAKER_HITS_TOKENS, WIDE_CONTEXT,
};
use crate::document::{is_navigable_url, urgent_lines};
use crate::indexes::{IndexRange, LineIndex, UnitIndex};
use crate::render::{Detail, Draft, Printer};
use crate::search::{
    EQUAL_SCORE_SHARE, Hit, MAX_TERMS, SearchIndex, SearchResults, Term, is_unspaced, nearest_words, search,
    small_record, split_words,
};
use crate::text::{counted, escape, fold, quote, shorten};

/// The most messages that are shown with the ways on, and the characters of each.
const MAX_MESSAGES: usize = 6;
const MAX_MESSAGE_LEN: usize = 200;

impl Options {
    /// A query that cannot be typed. It asks for only the page's messages and the ways on, as after a failed script.
    pub const WAYS_ON_QUERY: &str = "\0";
}

struct Answer<'a> {
    request: &'a ViewRequest<'a>,
    index: &'a SearchIndex,
    terms: &'a [Term],
    /// The hits, the best first.
    hits: Vec<Hit>,
    /// For each thing that was asked for, the other records that match as well as its best hit.
    alike: Vec<Vec<Hit>>,
    /// The hits' units, by line.
    matching: FxHashMap<LineIndex, Vec<UnitIndex>>,
}

pub(crate) fn answer(request: &ViewRequest<'_>, query: &str) -> Draft {
    let document = request.document;
    if query == Options::WAYS_ON_QUERY {
        return with_ways_on(request, messages(request));
    }
    let SearchResults { index, terms, hits, alike } = search(document, query, &request.lines);
    let budget = request.budget(ANSWER_BUDGET);

    let mut matching: FxHashMap<LineIndex, Vec<UnitIndex>> = FxHashMap::default();
    hits.iter().for_each(|hit| matching.entry(hit.line).or_default().push(hit.unit));
    let answer = Answer { request, index, terms: &terms, hits, alike, matching };
    let cut =
        (terms.len() == MAX_TERMS).then(|| format!("… only the query's first {MAX_TERMS} words were searched for"));
    let room = cut.as_ref().filter(|_| budget != usize::MAX).map_or(0, |note| request.meter.cost(&note.into()));
    // Records that lack a word of the query are not worth a longer answer.
    let most = if terms.iter().any(is_missing) { budget } else { request.budget(ALIKE_BUDGET) };
    let mut draft = if answer.hits.is_empty() {
        answer.no_match(query)
    } else {
        answer.choose(budget.saturating_sub(room), most.saturating_sub(room))
    };
    draft.lines.extend(cut.map(Into::into));
    if request.meter.fits(&draft, most) {
        return if answer.hits.is_empty() { with_ways_on(request, draft) } else { draft };
    }
    let count = counted(answer.hits.len(), "match");
    let brief = if answer.hits.is_empty() {
        ["no match".to_owned(), "…".to_owned()]
    } else {
        [format!("… {count}; raise --budget"), format!("… {count}")]
    };
    request.meter.last_resort(brief, budget)
}

fn is_missing(term: &Term) -> bool {
    term.units.is_empty() && !term.is_stop_word && !term.text.contains(is_unspaced)
}

fn messages(request: &ViewRequest<'_>) -> Draft {
    let (mut draft, printer) = (request.notices.clone(), request.printer(Detail::Brief));
    let urgent = urgent_lines(request.document, request.lines.clone());
    draft.lines.extend(urgent.iter().take(MAX_MESSAGES).map(|&line| printer.line_start(line, MAX_MESSAGE_LEN)));
    if let more @ 1.. = urgent.len().saturating_sub(MAX_MESSAGES) {
        draft.push(format!("… {}", counted(more, "more message")));
    }
    draft
}

/// Adds those of the ways on that the budget has room for.
fn with_ways_on(request: &ViewRequest<'_>, mut draft: Draft) -> Draft {
    draft.is_miss = true;
    for line in ways_on::after_query(request.document, request.meter, request.options.within) {
        draft.push(line);
        if !request.meter.fits(&draft, request.budget(ANSWER_BUDGET)) {
            draft.lines.pop();
        }
    }
    draft
}

impl Answer<'_> {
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
        if !reaches.any(|reach| self.try_add(&mut excerpts, best, reach, budget)) {
            return self.truncated_hit(best, budget);
        }
        let collection = |hit: &Hit| {
            let record = small_record(document, hit.line)?;
            document.collection_of(record).map(|collection| collection.node())
        };
        let mut shown = vec![best];
        for hit in self.hits.iter().skip(1).filter(|hit| hit.is_best_for_term) {
            if !shown.iter().any(|other| self.is_copy(hit, other))
                && self.try_add(&mut excerpts, hit, NARROW_CONTEXT, most)
            {
                shown.push(hit);
            }
        }
        self.add_alike(&mut excerpts, &mut shown, budget, most);
        if is_check {
            self.add_unshown_terms(&mut excerpts, &mut shown, budget);
        }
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
                && self.try_add(&mut excerpts, hit, NARROW_CONTEXT, limit)
            {
                shown.push(hit);
            }
        }
        for (hit, reach) in [(0, 2 * WIDE_CONTEXT), (1, WIDE_CONTEXT), (0, 3 * WIDE_CONTEXT)] {
            if let Some(hit) = shown.get(hit).filter(|_| !is_check) {
                self.try_add(&mut excerpts, hit, reach, size(WEAKER_HITS_TOKENS));
            }
        }
        self.print(&excerpts, Detail::Brief)
    }

    /// Adds the best hit for each word that no shown hit has, since each is something to be checked.
    fn add_unshown_terms<'h>(&'h self, excerpts: &mut Excerpts, shown: &mut Vec<&'h Hit>, budget: usize) {
        for (nth, _) in self.terms.iter().enumerate().filter(|(_, term)| !term.is_stop_word) {
            let has_it = |hit: &&Hit| hit.own_terms & (1 << nth) != 0;
            let hit = self.hits.iter().find(has_it).filter(|_| !shown.iter().any(has_it));
            shown.extend(hit.filter(|hit| self.try_add(excerpts, hit, 0, budget)));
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
                if shown.len() >= MAX_MATCHES || !self.try_add(excerpts, hit, NARROW_CONTEXT, budget) {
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
    fn try_add(&self, excerpts: &mut Excerpts, hit: &Hit, reach: usize, limit: usize) -> bool {
        let mut wider = excerpts.clone();
        wider.add(self.request, &self.index.units[hit.unit], reach);
        let fits = wider == *excerpts || self.request.meter.fits(&self.print(&wider, Detail::Brief), limit);
        if fits {
            *excerpts = wider;
        }
        fits
    }

    /// The start of a match that is too long for the budget.
    fn truncated_hit(&self, hit: &Hit, budget: usize) -> Draft {
        let printer = self.request.printer(Detail::Brief);
        let drafts = [budget.saturating_mul(2), budget, budget / 3].map(|length| {
            let mut draft = self.request.notices_with_grids(|lines| lines.contains(&hit.line));
            draft.push(printer.line_start(hit.line, length));
            draft.push(format!("… {}; raise --budget", counted(self.hits.len(), "match")));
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
        let mut draft = request.notices_with_grids(|lines| excerpts.lines().any(|line| lines.contains(&line)));
        let missing: Vec<String> =
            self.terms.iter().filter(|term| is_missing(term)).map(|term| quote(&shorten(&term.text, 40))).collect();
        if !missing.is_empty() {
            draft.push(format!("… no match for {}", missing.join(", ")));
        }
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

    fn no_match(&self, query: &str) -> Draft {
        let request = self.request;
        let is_in_scope = |unit: UnitIndex| request.lines.contains(&self.index.units[unit].line);
        let nearest = nearest_words(self.index, self.terms, is_in_scope);
        let mut line =
            format!("no match for {} in {}", quote(&shorten(query, 80)), counted(request.lines.len(), "line"));
        if !nearest.is_empty() {
            line.push_str(&format!("; nearest words: {}", escape(&nearest.join(", "))));
        }
        let mut draft = request.notices_with_grids(|_| true);
        draft.push(line);
        draft
    }
}
