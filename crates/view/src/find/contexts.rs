//! The words that tell like elements apart. What is printed after `in` is also accepted there, and by `--in`.

use crate::document::{Document, container_name, line_text, subtree_text};
use crate::identity::{control_context, distinguishing_text_before, record_name};
use crate::indexes::{IndexRange, NodeIndex};
use crate::text::shorten;
use crate::words::matching::normalize_name;

const MAX_CONTEXT_LEN: usize = 60;
const MAX_OUTER_HEADINGS: usize = 2;

/// Texts that say where an element is, the most telling first.
pub(crate) fn contexts(document: &Document, node_index: NodeIndex) -> Vec<String> {
    let node = &document.nodes[node_index];
    let own = if node.is_control() {
        control_context(document, node_index)
    } else {
        record_name(document, node_index, Some(node_index))
    };
    let mut texts: Vec<String> = own.into_iter().chain(container_name(document, node_index)).collect();
    let line = document.lines_of(document.subtree(node_index)).iter().next();
    let sections = line.into_iter().flat_map(|line| document.sections_around(line)).take(MAX_OUTER_HEADINGS);
    texts.extend(sections.map(|section| shorten(&line_text(document, section.line), MAX_CONTEXT_LEN)));
    let record = document.records_around(node_index).find(|&at| document.nodes[at].leaf_count > node.leaf_count);
    let around = record.map(|record| subtree_text(document, record, 4 * MAX_CONTEXT_LEN));
    texts.extend(around.or(line.map(|line| line_text(document, line))).map(|text| shorten(&text, MAX_CONTEXT_LEN)));
    texts.retain(|text| !text.is_empty() && normalize_name(text) != normalize_name(&node.name));
    texts
}

/// Whether we would print `context` to say where an element is.
pub(super) fn has_context(document: &Document, node_index: NodeIndex, context: &str) -> bool {
    let bare = |text: &str| normalize_name(text.trim_end_matches(['…', '.']));
    let is_field = document.nodes[node_index].role.is_field();
    let before = is_field.then(|| distinguishing_text_before(document, node_index)).flatten();
    contexts(document, node_index).into_iter().chain(before).any(|text| bare(&text) == bare(context))
}
