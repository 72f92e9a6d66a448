//! What is remembered of an element when it is shown, and whether a node still matches that.

use super::record_texts::{
    MAX_NESTED_RECORDS, RecordText, has_duplicate_name, preceding_texts, record_texts, unique_texts,
};
use super::text_kind::{TextKind, mask_clocks};
use crate::document::{Document, Node};
use crate::facts::ElementId;
use crate::flags::Flags;
use crate::indexes::NodeIndex;
use crate::text::hash;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct TextFingerprint {
    text: u64,
    kind: TextKind,
    is_brief: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct RecordFingerprint {
    key: TextFingerprint,
    /// Its other texts that were unique in the collection.
    others: Box<[TextFingerprint]>,
}

/// An element's name and records when it was last shown.
#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub(crate) struct Identity {
    name: u64,
    /// From the nearest record outwards.
    pub(super) records: Box<[RecordFingerprint]>,
}

fn name_hash(node: &Node) -> u64 {
    if node.is_control() { hash((mask_clocks(&node.name), node.role.word())) | 1 } else { 0 }
}

pub(crate) fn identity_of(document: &Document, node_index: NodeIndex) -> Identity {
    let node = &document.nodes[node_index];
    // A container that has a uid for a fold keeps it, whatever its content.
    if !node.is_control() && !node.is(Flags::RECORD) {
        return Identity::default();
    }
    let mark = |field: &RecordText| TextFingerprint { text: field.text, kind: field.kind, is_brief: field.is_brief };
    let fingerprint = |fields: Vec<RecordText>, is_whole: bool| {
        let (key, others) = fields.split_first()?;
        Some(RecordFingerprint { key: mark(key), others: others.iter().filter(|_| is_whole).map(mark).collect() })
    };
    let mut records: Vec<RecordFingerprint> = Vec::new();
    for record in document.records_around(node_index).take(MAX_NESTED_RECORDS) {
        let is_whole = records.is_empty() && document.memberships.contains_key(&record);
        records.extend(fingerprint(unique_texts(document, record, Some(node_index)), is_whole));
    }
    if node.is_control()
        && document.records_around(node_index).next().is_none()
        && has_duplicate_name(document, node_index)
    {
        records.extend(fingerprint(preceding_texts(document, node_index), false));
    }
    Identity { name: name_hash(node), records: records.into() }
}

/// The element's node, unless it is the empty ignored node that a hidden control leaves. That is absent, not recycled.
pub(super) fn find_shown(document: &Document, element: ElementId, shown: &Identity) -> Option<NodeIndex> {
    let is_empty_shell =
        |node: &Node| shown.name != 0 && node.is(Flags::IGNORED) && !node.is_control() && node.leaf_count == 0;
    document.index_of(element).filter(|&node_index| !is_empty_shell(&document.nodes[node_index]))
}

/// Whether a node matches a recorded identity.
pub(crate) fn matches_identity(document: &Document, node_index: NodeIndex, shown: &Identity) -> bool {
    (shown.name == 0 || shown.name == name_hash(&document.nodes[node_index]))
        && matches_records(document, node_index, shown)
}

/// Whether a node could replace the control that had this identity.
pub(super) fn could_replace(document: &Document, node_index: NodeIndex, shown: &Identity) -> bool {
    shown.name != 0 && matches_identity(document, node_index, shown)
}

pub(super) fn matches_records(document: &Document, node_index: NodeIndex, shown: &Identity) -> bool {
    if shown.records.is_empty() {
        return true;
    }
    // A list's only remaining card is not detected as a record, so the element's ancestors are tried too.
    let boxes = document
        .ancestors(node_index)
        .take(6)
        .filter(|&at| at != NodeIndex::ROOT && document.collection_at(at).is_none());
    let in_collection = document.records_around(node_index).any(|record| document.memberships.contains_key(&record));
    let holders: Vec<NodeIndex> = if in_collection {
        document.records_around(node_index).take(MAX_NESTED_RECORDS + 1).collect()
    } else if has_duplicate_name(document, node_index) && document.records_around(node_index).next().is_none() {
        let neighbours = preceding_texts(document, node_index);
        return neighbours.iter().any(|field| field.text == shown.records[0].key.text);
    } else {
        document
            .records_around(node_index)
            .take(1)
            .chain(boxes.filter(|&at| document.nodes[at].text_len <= 2000))
            .collect()
    };
    shown.records.iter().all(|fingerprint| holders.iter().any(|&holder| record_matches(document, holder, fingerprint)))
}

fn record_matches(document: &Document, record: NodeIndex, fingerprint: &RecordFingerprint) -> bool {
    let fields = record_texts(document, record);
    let has = |mark: &TextFingerprint| fields.iter().any(|field| field.text == mark.text);
    let lost: Vec<&TextFingerprint> =
        fingerprint.others.iter().filter(|mark| mark.kind <= TextKind::Words && !has(mark)).collect();
    let key_is_id = fingerprint.key.kind == TextKind::Id;
    has(&fingerprint.key)
        && match lost[..] {
            [] => true,
            [one] => key_is_id || one.is_brief || one.kind == TextKind::Words && fingerprint.others.len() > 2,
            _ => key_is_id && lost.len() * 2 <= fingerprint.others.len(),
        }
}
