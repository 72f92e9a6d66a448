//! What the searches for an element and for a scope share: their result, and their fallbacks.

use std::ops::Range;

use crate::document::{Document, LineKind, line_text};
use crate::facts::ElementId;
use crate::indexes::{IndexRange, LineIndex, NodeIndex};
use crate::text::shorten;
use crate::words::matching::{best_ranked, match_name, normalize_name};

/// A name that is less similar than this is not suggested.
const MIN_SIMILARITY: f64 = 0.55;

/// Added to the similarity of a name that has one of the wanted words.
const SHARED_WORD_BONUS: f64 = 0.3;

const MAX_NEAREST: usize = 5;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum FindResult {
    One(ElementId),
    Many(Vec<ElementId>),
    None { nearest: Vec<ElementId> },
}

impl FindResult {
    /// The elements that fit.
    pub fn into_ids(self) -> Vec<ElementId> {
        match self {
            Self::One(id) => vec![id],
            Self::Many(ids) => ids,
            Self::None { .. } => Vec::new(),
        }
    }
}

pub(super) fn is_behind_modal(document: &Document, node_index: NodeIndex) -> bool {
    // A menu or a list of options that a dialog opens is often put at the end of the page.
    document.modal.is_some_and(|modal| {
        !document.subtree(modal).contains(&node_index)
            && !document.nodes[node_index].role.is_choice()
            && !document.is_above_modal(node_index)
    })
}

pub(super) fn lines_containing(
    document: &Document,
    node_range: Range<NodeIndex>,
    wanted: &str,
) -> Option<Vec<LineIndex>> {
    let lines = document.lines_of(node_range).iter().filter(|&line| document.lines[line].kind != LineKind::Title);
    let ranked = lines.filter_map(|line| Some((match_name(&line_text(document, line), wanted)?, line)));
    best_ranked(ranked).map(|(_, lines)| lines)
}

pub(super) fn similar_names(
    document: &Document,
    node_range: impl Iterator<Item = NodeIndex>,
    wanted: &str,
) -> Vec<ElementId> {
    let wanted = shorten(wanted, 80);
    let likeness = |node_index: NodeIndex| {
        let name = normalize_name(&shorten(&document.nodes[node_index].name, 80));
        let shares_word = name.split(' ').any(|word| word.len() > 2 && wanted.split(' ').any(|other| other == word));
        strsim::normalized_damerau_levenshtein(&name, &wanted) + if shares_word { SHARED_WORD_BONUS } else { 0.0 }
    };
    let mut ranked: Vec<(f64, NodeIndex)> = node_range.map(|node_index| (likeness(node_index), node_index)).collect();
    ranked.retain(|&(likeness, _)| likeness >= MIN_SIMILARITY);
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    document.ids(ranked.into_iter().take(MAX_NEAREST).map(|(_, node_index)| node_index))
}

/// Whether all are in records of one table or list, and not all in the same.
pub(super) fn are_in_like_records(document: &Document, found: &[NodeIndex]) -> bool {
    let Some(&first) = found.first() else { return false };
    document.records_around(first).any(|record| {
        let Some(list) = document.collection_of(record) else { return false };
        found.iter().all(|at| list.node_range.contains(at))
            && !found.iter().all(|at| document.subtree(record).contains(at))
    })
}
