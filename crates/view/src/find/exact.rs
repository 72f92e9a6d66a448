//! An element's whole names, and the whole texts that say where it is.

use crate::document::{Document, MAX_LABEL_DISTANCE, display_name, line_text, subtree_text};
use crate::facts::ElementId;
use crate::flags::Flags;
use crate::identity::record_name;
use crate::indexes::{IndexRange, NodeIndex, TypedIndex};
use crate::role::Role;
use crate::text::{clean_text, fold};
use crate::words::counts::without_count;
use crate::words::matching::normalize_name;
use crate::words::steady::is_steady_name;
use crate::words::vocabulary::ORDINAL_WORDS;

/// A longer name is a whole row's, of which one text is the better name.
pub(crate) const MAX_SHORT_NAME_LEN: usize = 60;

pub(crate) const MAX_NAME_LEN: usize = 400;

pub(crate) const MAX_NAMES_TRIED: usize = 4;

pub(crate) const MAX_ANCHORS_TRIED: usize = 8;

pub(crate) const MAX_NODES_READ: usize = 300;

/// A box with more text than this is not one thing.
pub(crate) const MAX_BOX_LEN: u32 = 600;

impl Document {
    /// Whether `name` is all of one of the element's names, and `within` all of a text around it.
    pub fn fits_exactly(&self, element: ElementId, name: Option<&str>, within: Option<&str>) -> bool {
        let Some(at) = self.index_of(element) else { return within.is_none() };
        let is_among = |wanted: &str, texts: Vec<String>| {
            let wanted = normalize_name(wanted);
            texts.iter().any(|text| normalize_name(text) == wanted || normalize_name(without_count(text)) == wanted)
        };
        name.is_none_or(|name| {
            is_among(name, [names(self, at), names(self, self.control_at(at).unwrap_or(at))].concat())
        }) && within.is_none_or(|within| is_among(within, anchors(self, at)))
    }
}

pub(crate) fn texts_in(document: &Document, root: NodeIndex) -> impl Iterator<Item = NodeIndex> {
    document.subtree(root).iter().take(MAX_NODES_READ).filter(|&at| document.nodes[at].is_text())
}

/// What an element is called, the best for a script first.
pub(crate) fn names(document: &Document, at: NodeIndex) -> Vec<String> {
    let node = &document.nodes[at];
    let own = display_name(document, at);
    let mut parts: Vec<String> = texts_in(document, at).map(|text| clean_text(&document.nodes[text].name)).collect();
    parts.retain(|part| part.contains(char::is_alphanumeric));
    let is_badge = |count: &str| count.len() <= 3 && count.chars().all(char::is_numeric);
    let mut names = match &parts[..] {
        _ if node.role.takes_text() => Vec::new(),
        [label, count] if is_badge(count) && !ORDINAL_WORDS.split(' ').any(|word| word == fold(label)) => {
            vec![label.clone()]
        }
        [_, _, ..] if own.len() > MAX_SHORT_NAME_LEN || !is_steady_name(&own) || node.is(Flags::RECORD) => {
            let key = record_name(document, at, None);
            parts.sort_by_key(|part| Some(part) != key.as_ref());
            parts.retain(|part| part.contains(char::is_alphabetic) || Some(part) == key.as_ref());
            parts
        }
        _ => Vec::new(),
    };
    let mut others: Vec<String> = node.other_names().map(clean_text).collect();
    others.extend(node.fact(|facts| facts.placeholder.as_deref().map(clean_text)));
    if own.is_empty() {
        let before = (at.saturating_sub(MAX_LABEL_DISTANCE)..at).iter().rev().map(|near| &document.nodes[near]);
        let label = before.take_while(|near| !near.is_control()).find(|near| near.is_text());
        others.extend(label.filter(|_| node.role.is_field()).map(|label| clean_text(&label.name)));
        names.append(&mut others);
    }
    // A row's whole name must be tried before its lesser texts use up the tries.
    let position = if own.is_empty() { names.len() } else { names.len().min(MAX_NAMES_TRIED - 1) };
    names.splice(position..position, [without_count(&own).to_owned(), own]);
    names.append(&mut others);
    names
}

/// Whole texts that say where an element is: those of its records, then the names of the parts around it.
pub(crate) fn anchors(document: &Document, at: NodeIndex) -> Vec<String> {
    let is_small = |&around: &NodeIndex| around != NodeIndex::ROOT && document.nodes[around].text_len <= MAX_BOX_LEN;
    let records: Vec<NodeIndex> = document.records_around(at).filter(|&record| record != at).take(3).collect();
    let boxes = document.ancestors(at).take(4).take_while(is_small);
    let texts_of = |around: NodeIndex| {
        let others =
            document.subtree(around).iter().take(MAX_NODES_READ).filter(|it| !document.subtree(at).contains(it));
        others.flat_map(|other| {
            let node = &document.nodes[other];
            let is_phrase = node.is_text() && document.nodes[node.parent()].text_len as usize <= MAX_SHORT_NAME_LEN;
            let own = (node.is_text() || node.role == Role::Link).then(|| clean_text(&node.name));
            let value = node.role.takes_text().then(|| clean_text(node.value()));
            own.into_iter()
                .chain(value)
                .chain(is_phrase.then(|| clean_text(&subtree_text(document, node.parent(), MAX_NAME_LEN))))
        })
    };
    let mut near: Vec<String> = records.into_iter().chain(boxes).flat_map(texts_of).collect();
    near.retain(|text| text.contains(char::is_alphanumeric));
    let key = record_name(document, at, Some(at));
    near.extend(key.clone().filter(|key| !key.ends_with('…')));
    let is_key = |text: &String| key.as_ref().is_some_and(|key| text.starts_with(key.trim_end_matches('…')));
    near.sort_by_key(|text| (!is_key(text), Some(text) != key.as_ref()));
    near.dedup();

    let mut parts = Vec::new();
    if let Some(line) = document.lines_of(document.subtree(at)).iter().next() {
        let containers = document.labels_around(line).map(|label| &document.nodes[document.lines[label].owner]);
        parts.extend(containers.map(|it| if it.has_name() { clean_text(&it.name) } else { it.role.word().to_owned() }));
        parts.extend(document.sections_around(line).map(|section| line_text(document, section.line)));
    }
    // Outside a record, a heading or a dialog outlasts the text that happens to stand beside the element.
    let position = if key.is_some() { near.len().min(MAX_ANCHORS_TRIED / 2) } else { 0 };
    near.splice(position..position, parts.into_iter().filter(|text| !text.is_empty()));
    near
}
