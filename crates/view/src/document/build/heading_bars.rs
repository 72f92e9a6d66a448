//! Tells a box that only wraps a section's heading from a card, whose heading governs nothing outside it.

use crate::document::model::Document;
use crate::flags::{Contents, Flags};
use crate::indexes::{IndexRange, NodeIndex};
use crate::role::Role;

/// Room for a badge or a count beside the heading.
const MAX_BADGE_LEN: usize = 24;
/// Room for a subtitle, in a box that opens its parent.
const MAX_SUBTITLE_LEN: usize = 160;
const MAX_NODES: usize = 100;

/// Whether a box holds a heading with its buttons, and the section's content follows the box.
pub(super) fn is_heading_bar(document: &Document, bar: NodeIndex) -> bool {
    let node = &document.nodes[bar];
    let inside = document.nodes.slice(document.subtree(bar));
    let is_plain = matches!(node.role, Role::Generic | Role::Group | Role::Banner)
        && node.contents & Contents::STRUCTURE & !Contents::REGION & !Contents::LIST == Contents::HEADING;
    if !is_plain || inside.len() > MAX_NODES {
        return false;
    }
    let Some(heading) = inside.iter().find(|inner| inner.role == Role::Heading) else { return false };
    let parent = node.parent();
    let has_content = |at: &NodeIndex| document.nodes[*at].leaf_count > 0;
    let mut later = (node.end()..document.nodes[parent].end()).iter();
    let Some(next) = later.find(has_content) else { return false };
    let last_before = (parent + 1..bar).iter().rev().find(has_content);
    let previous = last_before.and_then(|last| {
        std::iter::once(last).chain(document.ancestors(last)).find(|&at| document.nodes[at].parent() == parent)
    });
    let cards = |at: NodeIndex| document.collection_of(at).map(|cards| cards.node());
    let is_like_card = |other: NodeIndex| cards(bar).is_some() && cards(other) == cards(bar);
    let opening = document
        .nodes
        .slice(document.subtree(next))
        .iter()
        .find(|inner| inner.role == Role::Heading || inner.is_text());
    let starts_section = opening.is_some_and(|first| first.role == Role::Heading && first.level <= heading.level);
    let is_site_header = node.role == Role::Banner && (heading.level < 2 || parent == NodeIndex::ROOT);
    if is_like_card(next)
        || previous.is_some_and(is_like_card)
        || starts_section
        || is_site_header
        || document.nodes[next].role.is_landmark()
    {
        return false;
    }
    let in_heading_or_control = |text: NodeIndex| {
        let mut around = document.ancestors(text).take_while(|&at| at > bar).map(|at| &document.nodes[at]);
        around.any(|outer| outer.role == Role::Heading || outer.is_control())
    };
    let is_loose = |&at: &NodeIndex| {
        document.nodes[at].is_text() && !document.nodes[at].is(Flags::REPEATED) && !in_heading_or_control(at)
    };
    let loose: usize = document.subtree(bar).iter().filter(is_loose).map(|at| document.nodes[at].name.len()).sum();
    loose <= if previous.is_none() { MAX_SUBTITLE_LEN } else { MAX_BADGE_LEN }
}
