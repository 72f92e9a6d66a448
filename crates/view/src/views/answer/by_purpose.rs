//! The controls whose names mean what a target says, in other words. They are only ever offered.

use rustc_hash::FxHashSet;

use super::weights::{
    MAX_BY_PURPOSE, MAX_PURPOSE_LAG, MAX_PURPOSE_LEN, MAX_PURPOSES, MIN_PURPOSE_COSINE, SUITED_PURPOSE,
};
use crate::document::{Document, scope_nodes};
use crate::find::{ControlKind, Sought, is_command, reachable};
use crate::indexes::NodeIndex;
use crate::search::purpose;
use crate::text::shorten;

/// The nearest first, without those that have been `offered` already.
pub(super) fn controls_by_purpose(
    document: &Document,
    sought: Sought<'_>,
    offered: &FxHashSet<NodeIndex>,
) -> Vec<NodeIndex> {
    // An id or a number has no other words.
    let is_words = sought.words.contains(char::is_alphabetic) && !sought.words.contains(char::is_numeric);
    let Some(meaning) = sought.meaning.filter(|_| is_words) else { return Vec::new() };
    let scope = scope_nodes(document, sought.within.as_ref());
    let mut controls: Vec<NodeIndex> = reachable(document).filter(|at| scope.contains(at)).collect();
    controls.sort_by_cached_key(|&at| !is_command(document, at));
    let mut names = FxHashSet::default();
    let named = controls.into_iter().map(|at| (at, shorten(&purpose(document, at), MAX_PURPOSE_LEN)));
    let named = named.filter(|(_, name)| name.contains(char::is_alphabetic) && names.insert(name.clone()));
    let named: Vec<(NodeIndex, String)> = named.take(MAX_PURPOSES).collect();
    let texts: Vec<&str> = named.iter().map(|(_, name)| &**name).collect();
    let mut ranked: Vec<(f32, NodeIndex)> = Vec::new();
    for (&(at, _), likeness) in named.iter().zip(meaning.compare(sought.words, &texts).unwrap_or_default()) {
        let suits = sought.kind != ControlKind::Any && sought.kind.suits(&document.nodes[at]);
        let cosine = likeness.map(|likeness| likeness.whole + if suits { SUITED_PURPOSE } else { 0.0 });
        ranked.extend(cosine.map(|cosine| (cosine, at)));
    }
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let least = ranked.first().map_or(0.0, |(best, _)| best - MAX_PURPOSE_LAG).max(MIN_PURPOSE_COSINE);
    let near = ranked.into_iter().take_while(|(cosine, _)| *cosine >= least).map(|(_, at)| at);
    near.filter(|at| !offered.contains(at)).take(MAX_BY_PURPOSE).collect()
}
