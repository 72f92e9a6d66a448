//! Collects a record's texts, and finds its key: the first text that no other record of the collection has.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::document::{Document, description_nodes};
use crate::flags::Flags;
use crate::indexes::{IndexRange, NodeIndex, TypedIndex};
use crate::role::Role;
use crate::text::hash;
use crate::words::counts::without_numbers;
use crate::words::kinds::{TextKind, is_brief, is_numbered_label, mask_clocks, text_kind};

const MAX_FIELDS: usize = 24;

const MAX_NODES_READ: usize = 300;

/// How many enclosing records count, such as a row in a group in a card.
pub(super) const MAX_NESTED_RECORDS: usize = 3;

#[derive(Debug, Clone, Copy)]
pub(super) struct RecordText {
    pub node_index: NodeIndex,
    /// With its clocks masked.
    pub text: u64,
    pub exact: u64,
    /// The text without its numbers.
    pub pattern: u64,
    pub kind: TextKind,
    /// A word or two with no number, as a status is.
    pub is_brief: bool,
    pub is_numbered_label: bool,
}

/// How often each text and each pattern occurs among the records of a collection, and among the page's controls.
#[derive(Debug, Default)]
pub(crate) struct TextCounts {
    pub texts: FxHashMap<(usize, u64), u32>,
    pub patterns: FxHashMap<(usize, u64), u32>,
    pub names: FxHashMap<u64, u32>,
    names_by_layer: FxHashMap<u64, u32>,
    pub name_patterns: FxHashMap<u64, u32>,
    /// How many records have exactly the same texts.
    signatures: FxHashMap<(usize, u64), u32>,
    /// What the page's text fields hold.
    pub values: FxHashSet<u64>,
}

fn record_text(node_index: NodeIndex, text: &str, at_best: Option<TextKind>) -> Option<RecordText> {
    let (exact, text) = (hash(text.trim()), mask_clocks(text));
    let kind = text_kind(&text).max(at_best.unwrap_or(TextKind::Id));
    let is_brief = is_brief(&text);
    let field = || RecordText {
        node_index,
        exact,
        is_numbered_label: text.contains(char::is_numeric) && is_numbered_label(&text),
        text: hash(&text),
        pattern: hash(without_numbers(&text)),
        kind,
        is_brief,
    };
    (kind >= TextKind::Clock || text.contains(char::is_alphanumeric)).then(field)
}

pub(super) fn text_counts(document: &Document) -> &TextCounts {
    document.text_counts.get_or_init(|| {
        let mut counts = TextCounts::default();
        for (index, collection) in document.collections.iter().enumerate() {
            for &item in &collection.items {
                let mut fields = record_texts(document, item);
                *counts.signatures.entry((index, signature(&fields))).or_default() += 1;
                fields.sort_by_key(|field| field.text);
                fields.dedup_by_key(|field| field.text);
                for field in fields {
                    *counts.texts.entry((index, field.text)).or_default() += 1;
                    *counts.patterns.entry((index, field.pattern)).or_default() += 1;
                }
            }
        }
        for control in document.controls_among(document.nodes.range()) {
            let name = mask_clocks(&document.nodes[control].name);
            let node = &document.nodes[control];
            counts
                .values
                .extend((node.role.takes_text() && !node.value().is_empty()).then(|| hash(mask_clocks(node.value()))));
            *counts.names.entry(hash(&name)).or_default() += 1;
            *counts.names_by_layer.entry(name_key(document, control)).or_default() += 1;
            *counts.name_patterns.entry(hash(without_numbers(&name))).or_default() += 1;
        }
        counts
    })
}

pub(super) fn record_texts(document: &Document, record: NodeIndex) -> Vec<RecordText> {
    texts_among(document, document.subtree(record))
}

fn texts_among(document: &Document, node_range: std::ops::Range<NodeIndex>) -> Vec<RecordText> {
    let mut fields = Vec::new();
    let mut select_end = NodeIndex::ROOT;
    // Validation errors do not identify a record, so they are skipped.
    let mut errors: Vec<std::ops::Range<NodeIndex>> = Vec::new();
    for node_index in node_range.iter().take(MAX_NODES_READ) {
        let node = &document.nodes[node_index];
        if node.is(Flags::INVALID) {
            errors.extend(description_nodes(document, node_index).map(|error| document.subtree(error)));
        }
        if errors.iter().any(|error| error.contains(&node_index)) {
            continue;
        }
        if node_index < select_end
            || node.folded_into().is_some()
            || node.is(Flags::REPEATED | Flags::TRANSPARENT) && !node.is_control()
        {
            continue;
        }
        if node.is(Flags::SELECT) {
            select_end = node.end();
        }
        if node.is_text() || node.is_control() || node.is_picture() {
            let is_button = node.is_picture() || node.role.is_control() && node.role != Role::Link;
            fields.extend(record_text(node_index, &node.name, is_button.then_some(TextKind::ButtonName)));
            fields.extend(
                record_text(node_index, node.value(), Some(TextKind::Value)).filter(|_| node.role.takes_text()),
            );
        }
        if fields.len() >= MAX_FIELDS {
            break;
        }
    }
    fields
}

/// How many records of this record's collection contain a text.
pub(super) fn records_with_text(document: &Document, record: NodeIndex, text: u64) -> u32 {
    let collection = document.memberships.get(&record).map(|&(collection, _)| collection);
    collection.and_then(|index| text_counts(document).texts.get(&(index, text)).copied()).unwrap_or(0)
}

/// The texts that are unique to this record, key first, without those of the node `except`.
pub(super) fn unique_texts(document: &Document, record: NodeIndex, except: Option<NodeIndex>) -> Vec<RecordText> {
    let has_siblings = document.collection_of(record).is_some_and(|collection| collection.items.len() > 1);
    let mut fields = record_texts(document, record);
    fields.retain(|field| Some(field.node_index) != except && field.kind != TextKind::Clock);
    fields.retain(|field| {
        records_with_text(document, record, field.text) <= 1 && (has_siblings || field.kind < TextKind::Quantity)
    });
    let best = fields.iter().enumerate().min_by_key(|(_, field)| field.kind.max(TextKind::Words)).map(|(at, _)| at);
    if let Some(best) = best {
        fields[..=best].rotate_right(1);
    }
    fields
}

fn signature(texts: &[RecordText]) -> u64 {
    hash(texts.iter().map(|text| text.exact).collect::<Vec<_>>())
}

/// Whether another record of its list has exactly the same texts.
pub(super) fn has_twin(document: &Document, record: NodeIndex) -> bool {
    let key = document.memberships.get(&record).map(|&(list, _)| (list, signature(&record_texts(document, record))));
    key.and_then(|key| text_counts(document).signatures.get(&key)).is_some_and(|&count| count > 1)
}

/// A hash of a record's key.
pub(crate) fn record_key(document: &Document, record: NodeIndex) -> Option<u64> {
    unique_texts(document, record, None).first().map(|key| key.text)
}

/// A modal's controls are counted apart, or its opening would make namesakes of those behind it.
fn name_key(document: &Document, control: NodeIndex) -> u64 {
    let is_in_modal = document.modal.is_some_and(|modal| document.subtree(modal).contains(&control));
    hash((mask_clocks(&document.nodes[control].name), is_in_modal))
}

/// Whether another control has this one's name.
pub(crate) fn has_duplicate_name(document: &Document, node_index: NodeIndex) -> bool {
    text_counts(document).names_by_layer.get(&name_key(document, node_index)).is_some_and(|&count| count > 1)
}

/// The texts just before a control. They identify one of several same-named controls that are in no record.
pub(super) fn preceding_texts(document: &Document, node_index: NodeIndex) -> Vec<RecordText> {
    let from = node_index.saturating_sub(12).max(document.nodes[document.nodes[node_index].parent()].parent());
    let is_twin =
        |&at: &NodeIndex| document.nodes[at].is_control() && document.nodes[at].name == document.nodes[node_index].name;
    let from =
        (from..node_index).iter().rev().find(is_twin).map_or(from, |twin| document.nodes[twin].end().min(node_index));
    let mut fields = texts_among(document, from..node_index);
    fields.retain(|field| field.kind <= TextKind::Words);
    fields
}
