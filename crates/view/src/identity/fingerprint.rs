//! What is remembered of an element when it is shown, and whether a node still matches that.

use super::record_texts::{
    MAX_NESTED_RECORDS, RecordText, describing_texts, has_duplicate_name, preceding_texts, record_texts, text_counts,
    unique_texts,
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
    /// Set where a time is all that tells the name from another control's, as with `09:00:00` and `09:30:00`.
    pub(super) exact_name: Option<u64>,
    /// The texts of the nearest record, unmasked, if that has no key.
    keyless_record: Box<[u64]>,
    /// The month of the calendar that it is in.
    month: Option<u64>,
    /// From the nearest record outwards.
    pub(super) records: Box<[RecordFingerprint]>,
}

fn name_hash(node: &Node) -> u64 {
    if node.is_control() { hash((mask_clocks(&node.name), node.declared().0.word())) | 1 } else { 0 }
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
    let keyless = document
        .records_around(node_index)
        .next()
        .filter(|&record| unique_texts(document, record, Some(node_index)).is_empty());
    let describing = keyless.map(|record| describing_texts(document, record, Some(node_index))).unwrap_or_default();
    Identity {
        name: name_hash(node),
        exact_name: differs_only_by_time(document, node_index, !records.is_empty()).then(|| hash(&node.name)),
        keyless_record: describing.iter().map(|field| field.exact).collect(),
        month: month_of(document, node_index),
        records: records.into(),
    }
}

/// Whether another control has the same name once clocks are masked, and no record's key tells the two apart.
fn differs_only_by_time(document: &Document, node_index: NodeIndex, has_key: bool) -> bool {
    let node = &document.nodes[node_index];
    let masked = mask_clocks(&node.name);
    if !node.is_control() || *masked == *node.name || !has_duplicate_name(document, node_index) {
        return false;
    }
    let is_namesake = |other: NodeIndex| other != node_index && mask_clocks(&document.nodes[other].name) == masked;
    let record = document.records_around(node_index).next().filter(|_| has_key);
    record.is_none_or(|record| document.controls_among(document.subtree(record)).any(is_namesake))
}

pub(super) fn month_of(document: &Document, node_index: NodeIndex) -> Option<u64> {
    let calendars = &text_counts(document).calendars;
    calendars.iter().find(|calendar| calendar.nodes.contains(&node_index)).map(|calendar| calendar.caption)
}

/// Whether a node is still in the month that it was shown in. No edit explains another month.
pub(super) fn is_in_same_month(document: &Document, node_index: NodeIndex, shown: &Identity) -> bool {
    shown.month.is_none() || shown.month == month_of(document, node_index)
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
        && shown.exact_name.is_none_or(|name| name == hash(&document.nodes[node_index].name))
        && is_in_same_month(document, node_index, shown)
        // A record's texts are looked for only nearby, and an outer record may be further off.
        && (matches_records(document, node_index, shown) || identity_of(document, node_index) == *shown)
}

/// Whether a node could replace the control that had this identity.
pub(super) fn could_replace(document: &Document, node_index: NodeIndex, shown: &Identity) -> bool {
    shown.name != 0 && matches_identity(document, node_index, shown)
}

pub(super) fn matches_records(document: &Document, node_index: NodeIndex, shown: &Identity) -> bool {
    let has_all_texts = |holder: NodeIndex| {
        let fields = record_texts(document, holder);
        shown.keyless_record.iter().all(|text| fields.iter().any(|field| field.exact == *text))
    };
    if !shown.keyless_record.is_empty() {
        let record = document.records_around(node_index).next();
        if !record.map_or_else(|| document.ancestors(node_index).take(3).any(has_all_texts), has_all_texts) {
            return false;
        }
    }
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
