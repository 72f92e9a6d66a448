//! Marks the text that a name nearby already says, so that nothing is printed twice.

use std::ops::Range;

use super::Document;
use crate::flags::{Flags, Holds};
use crate::role::Role;
use crate::text::squeeze;

/// Controls and labels seldom nest, and a page that nests them without end must not cost its depth times its size.
const MOST_NODES_IN_A_NAME: usize = 2000;
const FARTHEST_LABEL: usize = 12;
/// In links.
const FARTHEST_TWIN: usize = 3;

pub(super) fn mark(document: &mut Document) {
    let mut links: Vec<usize> = Vec::new();
    for place in 1..document.nodes.len() {
        let node = &document.nodes[place];
        if node.is_control() {
            let said = format!("{} {}", node.name, node.value());
            mark_said(document, place + 1..node.end(), &said);
            mark_labels(document, place);
            if document.nodes[place].role == Role::Link {
                links.drain(..links.len().saturating_sub(FARTHEST_TWIN));
                links.iter().for_each(|&earlier| mark_twin_link(document, earlier, place));
                links.push(place);
            }
        } else if node.is_picture() && !node.is(Flags::REPEATED) {
            mark_captioned_picture(document, place);
        } else if node.is_text() && !node.is(Flags::REPEATED) && document.records_around(place).next().is_none() {
            links.clear();
        } else if node.role == Role::Caption {
            mark_caption(document, place);
        }
    }
}

/// Marks the texts and pictures among `places` that are part of `said`.
fn mark_said(document: &mut Document, places: Range<usize>, said: &str) {
    let said = squeeze(said);
    if said.is_empty() {
        return;
    }
    let mut rest = said.as_str();
    for place in places.take(MOST_NODES_IN_A_NAME) {
        let node = &mut document.nodes[place];
        if node.is_control() || !(node.role == Role::Text || node.is_picture()) {
            continue;
        }
        let text = squeeze(&node.name);
        // A label's colon or star is no part of what it says.
        let words = text.trim_end_matches([':', '*', '：']);
        // Each part of the name accounts for one text only, or a card's `5` would be lost to the `15` in its title.
        if let Some(at) = rest.find(words) {
            rest = &rest[at + words.len()..];
            node.flags.insert(Flags::REPEATED);
        }
    }
}

fn mark_labels(document: &mut Document, control: usize) {
    let node = &document.nodes[control];
    let name = node.name.clone();
    let sources = node.details.iter().flat_map(|details| &details.labelled_by);
    let mut labels: Vec<usize> = sources.filter_map(|&label| document.related(control, label)).collect();
    if node.role.is_field() {
        // Text that stands right beside a field and is its name, though nothing ties the two together.
        let before = (control.saturating_sub(3)..control).rev().find(|&at| document.nodes[at].is_text());
        let after = (node.end()..document.nodes.len()).take(3).find(|&at| document.nodes[at].is_text());
        let is_name = |&at: &usize| squeeze(&document.nodes[at].name).trim_end_matches([':', '*']) == squeeze(&name);
        labels.extend(before.into_iter().chain(after).find(is_name).filter(|_| labels.is_empty()));
    }
    for label in labels {
        let within = |place: usize| {
            let mut around = std::iter::once(place).chain(document.ancestors(place)).take(8);
            around.find(|&at| {
                let node = &document.nodes[at];
                node.role == Role::Heading || (node.role.is_cell() && document.nodes[node.parent()].is(Flags::DATA_ROW))
            })
        };
        let is_near = label.abs_diff(control) <= FARTHEST_LABEL || document.nodes[label].role == Role::Label;
        if is_near && within(label) == within(control) && !document.nodes[label].holds.contains(Holds::HEADING) {
            mark_said(document, document.subtree(label), &name);
        }
    }
}

/// A card often links its picture and then its title to one address.
fn mark_twin_link(document: &mut Document, first: usize, second: usize) {
    let (a, b) = (&document.nodes[first], &document.nodes[second]);
    let in_cells = document.records_around(first).next().is_some_and(|row| document.nodes[row].is(Flags::DATA_ROW));
    if a.url() != b.url() || !super::leads_somewhere(a.url()) || a.record != b.record || in_cells {
        return;
    }
    let adds_nothing = |twin: &super::Node, other: &super::Node| {
        !twin.holds.contains(Holds::TEXT)
            && other.has_name()
            && !other.is(Flags::REPEATED)
            && squeeze(&other.name).contains(&squeeze(&twin.name))
    };
    let twin = if adds_nothing(a, b) { Some(first) } else { adds_nothing(b, a).then_some(second) };
    if let Some(twin) = twin {
        document.nodes[twin].flags.insert(Flags::REPEATED);
    }
}

fn mark_captioned_picture(document: &mut Document, picture: usize) {
    let node = &document.nodes[picture];
    let name = squeeze(&node.name);
    let mut following = (node.end()..document.nodes.len()).take(FARTHEST_LABEL).map(|at| &document.nodes[at]);
    let next = following.find(|next| next.is_text() || next.is_control());
    let is_cell = node.role.is_cell() || document.nodes[node.parent()].role.is_cell();
    if !is_cell && next.is_some_and(|next| next.record == node.record && squeeze(&next.name) == name) {
        document.nodes[picture].flags.insert(Flags::REPEATED);
    }
}

/// A table's caption and a fieldset's legend are printed as their names.
fn mark_caption(document: &mut Document, caption: usize) {
    let owner = document.nodes[caption].parent();
    let node = &document.nodes[owner];
    let is_printed = node.role == Role::Group || document.table_at(owner).is_some();
    if is_printed && !document.nodes[caption].holds.contains(Holds::HEADING) {
        let name = node.name.clone();
        mark_said(document, document.subtree(caption), &name);
    }
}
