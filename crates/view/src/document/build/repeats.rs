//! Marks text that duplicates a nearby accessible name, so that it is not printed twice.

use std::ops::Range;

use crate::document::element::{is_navigable_url, subtree_text};
use crate::document::model::Document;
use crate::document::node::Node;
use crate::document::scope::node_extent;
use crate::facts::Display;
use crate::flags::{Contents, Flags};
use crate::indexes::{IndexRange, NodeIndex, TypedIndex};
use crate::role::Role;
use crate::text::{comparable_text, is_visible};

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
            part_texts(document, node_index);
            let node = &document.nodes[node_index];
            let said = format!("{} {}", node.name, node.value());
            match title_text(document, node_index) {
                Some(title) => document.nodes[title].flags.insert(Flags::REPEATED),
                None => mark_said(document, node_index + 1..node.end(), &said, false),
            }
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

/// For a row or a card that has a uid: the one text of its own that is its name.
pub(super) fn title_text(document: &Document, record: NodeIndex) -> Option<NodeIndex> {
    let node = &document.nodes[record];
    let is_row = document.nodes[node.parent()].is(Flags::DATA_ROW) && !node.role.is_cell();
    if (node.role.is_control() && !is_row) || node.leaf_count < 2 {
        return None;
    }
    let next = |&at: &NodeIndex| Some(if document.nodes[at].is_control() { document.nodes[at].end() } else { at + 1 });
    let own = std::iter::successors(Some(record + 1), |at| next(at).filter(|&next| next < node.end()));
    own.take(MAX_NODES_IN_A_NAME)
        .find(|&at| document.nodes[at].is_text() && document.nodes[at].name.trim() == &*node.name)
}

/// Marks the texts and pictures in the range that occur in `said`. A label's colon or star is not part of a name.
fn mark_said(document: &mut Document, node_range: Range<NodeIndex>, said: &str, is_label: bool) {
    let comparable = comparable_text(said);
    if comparable.is_empty() {
        return;
    }
    let can_repeat = |node: &Node| !node.is_control() && (node.role == Role::Text || node.is_picture());
    let texts: Vec<(NodeIndex, String)> = (node_range.iter().take(MAX_NODES_IN_A_NAME))
        .filter(|&at| can_repeat(&document.nodes[at]))
        .map(|at| (at, comparable_text(&document.nodes[at].name)))
        .collect();
    if texts.iter().try_fold(comparable.as_str(), |rest, (_, text)| rest.strip_prefix(text.as_str())).is_some() {
        return texts.iter().for_each(|(at, _)| document.nodes[*at].flags.insert(Flags::REPEATED));
    }
    let breaks = word_breaks(said);
    let is_break = |offset: usize| breaks.binary_search(&offset).is_ok();
    // The name is consumed as it matches, and the block is noted once some of its text is printed.
    let (mut used, mut printed_block) = (0, None);
    for (node_index, text) in texts {
        let words = if is_label { text.trim_end_matches([':', '*', '：']) } else { &text };
        let block = document.ancestors(node_index).find(|&at| document.nodes[at].display() != Display::Inline);
        let is_whole = |start: usize| {
            let end = start + words.len();
            let splits_number = !is_break(end) && words.ends_with(char::is_numeric);
            start == used && !splits_number || is_break(start) && is_break(end) && words.contains(char::is_alphanumeric)
        };
        let found = match words {
            // Taking a word out of a sentence would change what it says.
            _ if printed_block == Some(block) => None,
            "" => (is_label || used < comparable.len() && printed_block.is_none()).then_some(used),
            _ => comparable[used..].match_indices(words).map(|(at, _)| used + at).find(|&start| is_whole(start)),
        };
        if let Some(start) = found {
            used = start + words.len();
            document.nodes[node_index].flags.insert(Flags::REPEATED);
        } else if !words.is_empty() && !is_label {
            printed_block = Some(block);
        }
    }
}

/// The offsets in `comparable_text(text)` that are not within a word or a number, in order.
fn word_breaks(text: &str) -> Vec<usize> {
    let (mut breaks, mut offset, mut is_in_word) = (Vec::new(), 0, false);
    for c in text.chars() {
        // Scripts from Thai onwards include those that have no spaces between words.
        let is_word = c.is_numeric() || c.is_alphabetic() && c < '\u{e00}';
        breaks.extend((!is_word || !is_in_word).then_some(offset));
        offset += if is_visible(c) { c.to_lowercase().map(char::len_utf8).sum() } else { 0 };
        is_in_word = is_word;
    }
    breaks.push(offset);
    breaks
}

/// Chrome joins inline texts in a name although they are painted apart, and two words or numbers then read as one.
fn part_texts(document: &mut Document, control: NodeIndex) {
    let (name, inside) = (&document.nodes[control].name, document.nodes.slice(document.subtree(control)));
    if inside.len() > MAX_REPEAT_DISTANCE {
        return;
    }
    let has_gap = inside[1..].iter().any(|node| node.fact(|facts| facts.gap).is_some());
    // Each letter of an animated word may be a box, so boxes alone part only numbers.
    let has_box = inside[1..].iter().any(|node| node.fact(|facts| facts.display) == Some(Display::InlineBlock));
    if !(has_gap || has_box && name.contains(char::is_numeric)) {
        return;
    }
    let is_in_run = if has_gap { char::is_alphanumeric } else { char::is_numeric };
    let runs = |text: &str| text.split(|c: char| !is_in_run(c)).filter(|run| !run.is_empty()).count();
    let painted = subtree_text(document, control, usize::MAX);
    if comparable_text(&painted) == comparable_text(name) && runs(&painted) > runs(name) {
        document.nodes[control].name = painted.into();
    }
}

fn mark_labels(document: &mut Document, control: NodeIndex) {
    let node = &document.nodes[control];
    let name = node.name.clone();
    let sources = node.details.iter().flat_map(|details| &details.labelled_by);
    let mut labels: Vec<NodeIndex> = sources.filter_map(|&label| document.related(control, label)).collect();
    if node.role.is_field() {
        // Adjacent text that equals the field's name counts as its label, even without markup.
        let start = node_extent(document, control).start;
        let reach = if node.widget().is_some() { MAX_REPEAT_DISTANCE } else { 3 };
        let before = (start.saturating_sub(reach)..start).iter().rev().find(|&at| document.nodes[at].is_text());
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
            mark_said(document, document.subtree(label), &name, true);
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
        mark_said(document, document.subtree(caption), &name, true);
    }
}
