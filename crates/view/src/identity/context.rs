//! The words that tell a control from others of the same name: its record, or the text before it.

use super::record_texts::{MAX_NESTED_RECORDS, RecordText, preceding_texts, record_texts, unique_texts};
use crate::document::{Document, MAX_LABEL_DISTANCE, container_name, subtree_text};
use crate::flags::Flags;
use crate::indexes::{IndexRange, NodeIndex, TypedIndex};
use crate::role::Role;
use crate::text::{clean_text, shorten};
use crate::words::kinds::{TextKind, is_date};

/// The text just before a control, if a control of the same role and name has the same line or context.
pub(crate) fn distinguishing_text_before(document: &Document, node_index: NodeIndex) -> Option<String> {
    const NEARBY: usize = 200;
    let node = &document.nodes[node_index];
    let context = |at: NodeIndex| control_context(document, at).or_else(|| container_name(document, at));
    let is_like = |&at: &NodeIndex| {
        at != node_index && document.nodes[at].role == node.role && document.nodes[at].name == node.name
    };
    let nearby = node_index.saturating_sub(NEARBY)..document.nodes.end().min(node_index + NEARBY);
    let line = |at: NodeIndex| document.lines_of(document.subtree(at)).start;
    let own = context(node_index);
    document.controls_among(nearby).filter(is_like).find(|&at| context(at) == own || line(at) == line(node_index))?;
    let before = (node_index.saturating_sub(MAX_LABEL_DISTANCE)..node_index).iter().rev().map(|at| &document.nodes[at]);
    let text = before.take_while(|other| !other.is_control()).find(|other| other.is_text())?;
    Some(shorten(&clean_text(&text.name), 48)).filter(|words| !text.is(Flags::REPEATED) && Some(words) != own.as_ref())
}

const MAX_RECORD_NAME_LEN: usize = 48;

/// A record's key, unless that is an avatar's initials or a date in passing, and the record has words of its own.
fn telling_text(document: &Document, record: NodeIndex, except: Option<NodeIndex>) -> Option<RecordText> {
    let texts = unique_texts(document, record, except);
    let says_little = |text: &RecordText| {
        let words = document.nodes[text.node_index].name.trim();
        let is_initials = words.chars().count() <= 2 && words.chars().all(char::is_uppercase);
        let leads = || record_texts(document, record).first().is_some_and(|first| first.node_index == text.node_index);
        is_initials || is_date(words) && !leads()
    };
    texts.iter().find(|text| text.kind <= TextKind::Words && !says_little(text)).or(texts.first()).copied()
}

/// In a row of several pairs of a header and a value, the header of the value that holds a node.
fn header_before(document: &Document, node_index: NodeIndex) -> Option<NodeIndex> {
    let cell = document.ancestors(node_index).take(6).find(|&at| document.nodes[at].role.is_cell())?;
    let is_header = |&at: &NodeIndex| matches!(document.nodes[at].role, Role::RowHeader | Role::ColumnHeader);
    let before: Vec<NodeIndex> = document.children(document.nodes[cell].parent()).take_while(|&at| at < cell).collect();
    let [.., first, value, header] = before[..] else { return None };
    (is_header(&first) && !is_header(&value) && is_header(&header) && !is_header(&cell)).then_some(header)
}

/// A short name for the record around a node, from its key.
pub(crate) fn record_name(document: &Document, node_index: NodeIndex, except: Option<NodeIndex>) -> Option<String> {
    if let Some(header) = header_before(document, node_index) {
        return Some(subtree_text(document, header, MAX_RECORD_NAME_LEN));
    }
    // A menu item must not be named after a sibling item.
    let mut around = std::iter::once(node_index).chain(document.ancestors(node_index)).take(4);
    let menu = around.find(|&at| matches!(document.nodes[at].role, Role::Menu | Role::Listbox));
    let is_sibling = |record: NodeIndex, key: &RecordText| {
        menu.is_some_and(|menu| record <= menu && document.subtree(menu).contains(&key.node_index))
    };
    // Nor may a node be named after a table row that it is not in.
    let is_in_other_row = |key: &RecordText| {
        let row = document.ancestors(key.node_index).take(8).find(|&at| document.nodes[at].is(Flags::DATA_ROW));
        row.is_some_and(|row| !document.subtree(row).contains(&node_index))
    };
    let keyed = |record: NodeIndex| {
        let key = telling_text(document, record, except)?;
        (!is_sibling(record, &key) && !is_in_other_row(&key)).then_some((record, key))
    };
    let (record, key) = document.records_around(node_index).take(MAX_NESTED_RECORDS).find_map(keyed)?;
    let node = &document.nodes[key.node_index];
    let parent = &document.nodes[node.parent()];
    let is_phrase = node.is_text() && node.parent() != record && parent.text_len as usize <= MAX_RECORD_NAME_LEN;
    let words = match key.kind {
        TextKind::Value => clean_text(node.value()),
        _ if is_phrase && document.controls_among(document.subtree(node.parent())).next().is_none() => {
            subtree_text(document, node.parent(), usize::MAX)
        }
        _ => clean_text(&node.name),
    };
    Some(shorten(&words, MAX_RECORD_NAME_LEN))
}

/// The text that distinguishes a control from others of its name: its record's name, or the text before it.
pub(crate) fn control_context(document: &Document, node_index: NodeIndex) -> Option<String> {
    // The `edit` in a heading is about that heading, and not about the paragraph before it.
    let heading = document.ancestors(node_index).take(4).find(|&at| document.nodes[at].role == Role::Heading);
    let title = heading.and_then(|heading| {
        let mut texts = (heading..node_index).iter().map(|at| &document.nodes[at]).filter(|node| node.is_text());
        texts
            .find(|text| text.name.contains(char::is_alphabetic))
            .map(|text| shorten(&clean_text(&text.name), MAX_RECORD_NAME_LEN))
    });
    record_name(document, node_index, Some(node_index)).or(title).or_else(|| {
        // In a navigation, the link before this one leads somewhere else.
        let is_in_navigation = document.ancestors(node_index).any(|at| document.nodes[at].role == Role::Navigation);
        let is_other_entry = |text: NodeIndex| {
            let mut around = std::iter::once(text).chain(document.ancestors(text));
            is_in_navigation && around.any(|at| document.nodes[at].role == document.nodes[node_index].role)
        };
        let text = preceding_texts(document, node_index).into_iter().find(|text| !is_other_entry(text.node_index))?;
        Some(shorten(&clean_text(&document.nodes[text.node_index].name), MAX_RECORD_NAME_LEN))
    })
}
