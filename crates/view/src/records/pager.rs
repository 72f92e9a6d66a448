//! The controls that lead to a list's other records.

use super::model::{More, Pager};
use crate::document::{Collection, Document, display_name, subtree_text};
use crate::flags::Flags;
use crate::indexes::{IndexRange, NodeIndex};
use crate::role::Role;
use crate::text::fold;
use crate::words::vocabulary::{LOAD_MORE_PREFIXES, NEXT_PAGE_NAMES, PREVIOUS_PAGE_NAMES};

/// How many controls after a list's last record may be its pager.
const MAX_PAGER_DISTANCE: usize = 24;

/// The pager among the controls after the list. `last` is its last record, which a row with
/// a button that loads more may follow.
pub(super) fn pager(document: &Document, list: &Collection, last: NodeIndex) -> Pager {
    let start = document.nodes[last].end();
    let is_other_part = |at: &NodeIndex| {
        let node = &document.nodes[*at];
        *at >= list.node_range.end && (node.role == Role::Heading || node.role.is_table())
    };
    let end = (start..document.nodes.end()).iter().find(is_other_part).unwrap_or(document.nodes.end());
    let is_usable = |at: &NodeIndex| !document.nodes[*at].is(Flags::DISABLED | Flags::TRANSPARENT | Flags::COLLAPSED);
    let mut pager = Pager::default();
    for at in document.controls_among(start..end).take(MAX_PAGER_DISTANCE).filter(is_usable) {
        let name = display_name(document, at);
        let folded = fold(&name);
        let words =
            Some(folded.trim_matches(|c: char| !c.is_alphanumeric())).filter(|it| !it.is_empty()).unwrap_or(&folded);
        let is_load_more = is_load_more(words);
        if PREVIOUS_PAGE_NAMES.contains(&words) {
            pager.previous.get_or_insert(name);
        } else if is_load_more || NEXT_PAGE_NAMES.contains(&words) {
            pager.more.get_or_insert(More { name, is_load_more });
        }
    }
    pager
}

/// As `Load more`, `Show 20 more results` and `See older`.
fn is_load_more(words: &str) -> bool {
    const MAX_WORDS: usize = 5;
    let words: Vec<&str> = words.split(' ').filter(|word| !word.contains(char::is_numeric)).collect();
    let text = words.join(" ");
    words.len() <= MAX_WORDS && LOAD_MORE_PREFIXES.iter().any(|start| text.starts_with(start))
}

/// Whether a row or a list's item is only the control that loads more.
pub(super) fn loads_more(document: &Document, item: NodeIndex) -> bool {
    const MAX_LEAVES: u32 = 3;
    document.nodes[item].leaf_count <= MAX_LEAVES
        && document.controls_among(document.subtree(item)).next().is_some()
        && is_load_more(fold(&subtree_text(document, item, 80)).trim_matches(|c: char| !c.is_alphanumeric()))
}
