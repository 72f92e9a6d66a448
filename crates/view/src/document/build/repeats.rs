//! Marks text that duplicates a nearby accessible name, so that it is not printed twice.

use std::ops::Range;

use crate::document::element::is_navigable_url;
use crate::document::model::Document;
use crate::document::node::Node;
use crate::flags::{Contents, Flags};
use crate::indexes::{IndexRange, NodeIndex, TypedIndex};
use crate::role::Role;
use crate::text::comparable_text;

/// Bounds the work per control, so that deeply nested controls do not take quadratic time.
const MAX_NODES_IN_A_NAME: usize = 2000;
const MAX_REPEAT_DISTANCE: usize = 12;
/// How many earlier links are checked for a duplicate.
const MAX_TWIN_DISTANCE: usize = 3;

pub(super) fn mark(document: &mut Document) {
    let mut links: Vec<NodeIndex> = Vec::new();
    for node_index in (NodeIndex::ROOT + 1..document.nodes.end()).iter() {
        let node = &document.nodes[node_index];
        if node.is_control() {
            let said = format!("{} {}", node.name, node.value());
            mark_said(document, node_index + 1..node.end(), &said);
            mark_labels(document, node_index);
            if document.nodes[node_index].role == Role::Link {
                links.drain(..links.len().saturating_sub(MAX_TWIN_DISTANCE));
                links.iter().for_each(|&earlier| mark_twin_link(document, earlier, node_index));
                links.push(node_index);
            }
        } else if node.is_picture() && !node.is(Flags::REPEATED) {
            mark_captioned_picture(document, node_index);
        } else if node.is_text() && !node.is(Flags::REPEATED) && document.records_around(node_index).next().is_none() {
            links.clear();
        } else if node.role == Role::Caption {
            mark_caption(document, node_index);
        }
    }
}

/// Marks the texts and pictures in the range that occur in `said`.
fn mark_said(document: &mut Document, node_range: Range<NodeIndex>, said: &str) {
    let said = comparable_text(said);
    if said.is_empty() {
        return;
    }
    let mut rest = said.as_str();
    for node_index in node_range.iter().take(MAX_NODES_IN_A_NAME) {
        let node = &mut document.nodes[node_index];
        if node.is_control() || !(node.role == Role::Text || node.is_picture()) {
            continue;
        }
        let text = comparable_text(&node.name);
        // A label's trailing colon or star is not part of the name.
        let words = text.trim_end_matches([':', '*', '：']);
        // Consume the name as it matches, or a card's `5` would be dropped as a repeat of the `15` in its title.
        if let Some(at) = rest.find(words) {
            rest = &rest[at + words.len()..];
            node.flags.insert(Flags::REPEATED);
        }
    }
}

fn mark_labels(document: &mut Document, control: NodeIndex) {
    let node = &document.nodes[control];
    let name = node.name.clone();
    let sources = node.details.iter().flat_map(|details| &details.labelled_by);
    let mut labels: Vec<NodeIndex> = sources.filter_map(|&label| document.related(control, label)).collect();
    if node.role.is_field() {
        // Adjacent text that equals the field's name counts as its label, even without markup.
        let before = (control.saturating_sub(3)..control).iter().rev().find(|&at| document.nodes[at].is_text());
        let after = (node.end()..document.nodes.end()).iter().take(3).find(|&at| document.nodes[at].is_text());
        let is_name = |&at: &NodeIndex| {
            comparable_text(&document.nodes[at].name).trim_end_matches([':', '*']) == comparable_text(&name)
        };
        labels.extend(before.into_iter().chain(after).find(is_name).filter(|_| labels.is_empty()));
    }
    for label in labels {
        let within = |node_index: NodeIndex| {
            let mut around = std::iter::once(node_index).chain(document.ancestors(node_index)).take(8);
            around.find(|&at| {
                let node = &document.nodes[at];
                node.role == Role::Heading || (node.role.is_cell() && document.nodes[node.parent()].is(Flags::DATA_ROW))
            })
        };
        let is_near = label.position().abs_diff(control.position()) <= MAX_REPEAT_DISTANCE
            || document.nodes[label].role == Role::Label;
        if is_near && within(label) == within(control) && !document.nodes[label].contents.contains(Contents::HEADING) {
            mark_said(document, document.subtree(label), &name);
        }
    }
}

/// A card often links its picture and then its title to one address.
fn mark_twin_link(document: &mut Document, first: NodeIndex, second: NodeIndex) {
    let (a, b) = (&document.nodes[first], &document.nodes[second]);
    let in_cells = document.records_around(first).next().is_some_and(|row| document.nodes[row].is(Flags::DATA_ROW));
    if a.url() != b.url() || !is_navigable_url(a.url()) || a.record != b.record || in_cells {
        return;
    }
    let adds_nothing = |twin: &Node, other: &Node| {
        !twin.contents.contains(Contents::TEXT)
            && other.has_name()
            && !other.is(Flags::REPEATED)
            && comparable_text(&other.name).contains(&comparable_text(&twin.name))
    };
    let twin = if adds_nothing(a, b) { Some(first) } else { adds_nothing(b, a).then_some(second) };
    if let Some(twin) = twin {
        document.nodes[twin].flags.insert(Flags::REPEATED);
    }
}

fn mark_captioned_picture(document: &mut Document, picture: NodeIndex) {
    let node = &document.nodes[picture];
    let name = comparable_text(&node.name);
    let mut following =
        (node.end()..document.nodes.end()).iter().take(MAX_REPEAT_DISTANCE).map(|at| &document.nodes[at]);
    let next = following.find(|next| next.is_text() || next.is_control());
    let is_cell = node.role.is_cell() || document.nodes[node.parent()].role.is_cell();
    if !is_cell && next.is_some_and(|next| next.record == node.record && comparable_text(&next.name) == name) {
        document.nodes[picture].flags.insert(Flags::REPEATED);
    }
}

/// A table's caption and a fieldset's legend are printed as their names.
fn mark_caption(document: &mut Document, caption: NodeIndex) {
    let owner = document.nodes[caption].parent();
    let node = &document.nodes[owner];
    let is_printed = node.role == Role::Group || document.table_at(owner).is_some();
    if is_printed && !document.nodes[caption].contents.contains(Contents::HEADING) {
        let name = node.name.clone();
        mark_said(document, document.subtree(caption), &name);
    }
}
