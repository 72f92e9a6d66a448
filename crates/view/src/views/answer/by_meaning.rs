//! The part of an answer that a model ranks.

use super::weights::{
    MAX_PARTS_BY_MEANING, NEAREST_BEFORE_WORDS, NEAREST_BESIDE_WAYS_ON_TOKENS, NEAREST_TOKENS, WELL_SHOWN_NEAREST,
};
use super::{Answer, Excerpts, ViewRequest};
use crate::indexes::UnitIndex;
use crate::render::{Detail, Draft};
use crate::search::{Meaning, NoModel, nearest};
use crate::text::counted;
use crate::views::weights::{MAX_HITS_TRIED, MAX_MATCHES, NARROW_CONTEXT, WIDE_CONTEXT};

/// No score tells a page that has the answer from one that lacks it, so this is said of every one.
pub(super) const CAVEAT: &str = "nearest by meaning; the page may not have the answer";

#[derive(Default)]
pub(super) struct ByMeaning {
    /// The nearest first.
    pub units: Vec<UnitIndex>,
    /// What kept the model from reading all that it should have.
    pub note: Option<String>,
}

/// Ranks the page for each of `sought`, and takes from the rankings in turn.
pub(super) fn rank(request: &ViewRequest<'_>, sought: &[&str]) -> ByMeaning {
    let Some(meaning) = request.options.meaning.as_deref() else { return ByMeaning::default() };
    let rank = |query: &&str| nearest(request.document, query, &request.lines, meaning);
    let rankings: Vec<_> = match sought.iter().take(MAX_PARTS_BY_MEANING).map(rank).collect() {
        Ok(rankings) => rankings,
        Err(cause) => return ByMeaning { units: Vec::new(), note: advice(meaning, &cause) },
    };
    let nths = |nth: usize| rankings.iter().filter_map(move |ranking| ranking.units.get(nth).copied());
    let left_out = rankings.iter().map(|ranking| ranking.left_out).max().filter(|&count| count > 0);
    let note = match (left_out, sought.len().saturating_sub(MAX_PARTS_BY_MEANING)) {
        (Some(count), _) => {
            Some(format!("… {} not compared by meaning; narrow it with --in", counted(count, "passage")))
        }
        (None, 0) => None,
        (None, count) => Some(format!("… {} not sought by meaning; ask apart", counted(count, "listed item"))),
    };
    ByMeaning { units: (0..MAX_HITS_TRIED).flat_map(nths).collect(), note }
}

fn advice(meaning: &dyn Meaning, cause: &NoModel) -> Option<String> {
    meaning.is_news(cause).then(|| format!("! matched by words only, as {}; run `browse model install`", cause.0))
}

impl Answer<'_> {
    /// What the words found for certain, and then the nearest passages. `most` is as for [`Answer::choose`].
    pub(super) fn choose_nearest(&self, budget: usize, most: usize) -> Draft {
        let request = self.request;
        let usual = if self.has_no_match { NEAREST_BESIDE_WAYS_ON_TOKENS } else { NEAREST_TOKENS };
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
