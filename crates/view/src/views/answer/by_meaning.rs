//! The part of an answer that a model ranks.

use super::weights::MAX_PARTS_BY_MEANING;
use crate::indexes::UnitIndex;
use crate::search::{Meaning, NoModel, nearest};
use crate::text::counted;
use crate::views::request::ViewRequest;
use crate::views::weights::MAX_HITS_TRIED;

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
        Err(cause) => return ByMeaning { units: Vec::new(), note: advice(meaning, "matched by words", &cause) },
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
    let english_only = rankings.iter().find_map(|ranking| ranking.english_only.as_ref());
    let advice = english_only.and_then(|cause| advice(meaning, "ranked by the small English model", cause));
    let note = [note, advice].into_iter().flatten().reduce(|first, second| format!("{first}\n{second}"));
    ByMeaning { units: (0..MAX_HITS_TRIED).flat_map(nths).collect(), note }
}

fn advice(meaning: &dyn Meaning, method: &str, cause: &NoModel) -> Option<String> {
    meaning.is_news(cause).then(|| format!("! {method} only, as {}; run `browse model install`", cause.0))
}
