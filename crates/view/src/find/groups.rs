//! Finds a field that is made of several controls: an open list, a radio group, or a date in parts.

use std::ops::Range;

use super::candidates::is_behind_modal;
use crate::document::{Document, Node};
use crate::indexes::{IndexRange, NodeIndex};
use crate::role::Role;
use crate::words::matching::{NameMatch, best_ranked, match_name};

/// How many boxes up from a text the radio buttons that it names are looked for.
const MAX_CAPTION_DISTANCE: usize = 3;
/// Year, month, day, hour, minute, second, and AM or PM.
const MAX_DATE_PARTS: usize = 7;

pub(super) fn is_option(node: &Node) -> bool {
    node.role.is_choice() || matches!(node.role, Role::Radio | Role::Checkbox | Role::Tab)
}

pub(super) fn is_option_group(node: &Node) -> bool {
    use Role::*;
    !node.is_control() && matches!(node.role, Listbox | RadioGroup | Menu | TabList | Tree | Group)
}

pub(super) fn holds_options(document: &Document, at: NodeIndex) -> bool {
    is_option_group(&document.nodes[at])
        && document.controls_among(document.subtree(at)).any(|inner| is_option(&document.nodes[inner]))
}

/// Whether a group has few enough fields to be a date. Only the page can tell if it is one.
pub(super) fn may_hold_date(document: &Document, at: NodeIndex) -> bool {
    let fields = document.controls_among(document.subtree(at)).filter(|&inner| document.nodes[inner].role.takes_text());
    document.nodes[at].role == Role::Group && (2..=MAX_DATE_PARTS).contains(&fields.take(MAX_DATE_PARTS + 1).count())
}

/// The groups that `suits` takes and whose name fits best, and how well.
pub(super) fn named_groups(
    document: &Document,
    node_range: Range<NodeIndex>,
    wanted: &str,
    any_name: bool,
    suits: impl Fn(NodeIndex) -> bool,
) -> Option<(NameMatch, Vec<NodeIndex>)> {
    let ranked = node_range.iter().filter(|&at| suits(at) && !is_behind_modal(document, at)).filter_map(|at| {
        Some((match_name(&document.nodes[at].name, wanted).or(any_name.then_some(NameMatch::Part))?, at))
    });
    best_ranked(ranked)
}

/// For radio buttons that are in no group: the smallest box that has them, and this text and no other before them.
pub(super) fn radios_after(document: &Document, node_range: Range<NodeIndex>, wanted: &str) -> Option<Vec<NodeIndex>> {
    let is_caption = |&at: &NodeIndex| {
        document.nodes[at].is_text()
            && match_name(&document.nodes[at].name, wanted) == Some(NameMatch::Exact)
            && !is_behind_modal(document, at)
    };
    let captioned_box = |text: NodeIndex| {
        let around = document.ancestors(text).take(MAX_CAPTION_DISTANCE).find(|&at| holds_only_radios(document, at))?;
        let is_first =
            (around..text).iter().all(|at| !document.nodes[at].is_text() && !document.nodes[at].is_control());
        (is_first && document.nodes[around].id.node != 0 && around != NodeIndex::ROOT).then_some(around)
    };
    Some(node_range.iter().filter(is_caption).filter_map(captioned_box).collect::<Vec<_>>()).filter(|it| !it.is_empty())
}

pub(super) fn holds_only_radios(document: &Document, at: NodeIndex) -> bool {
    let controls = || document.controls_among(document.subtree(at));
    controls().nth(1).is_some() && controls().all(|inner| document.nodes[inner].role == Role::Radio)
}
