//! Decides whether an action edited a record, or put a different record in the same nodes.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::fingerprint::{Identity, is_in_same_month, matches_records};
use super::record_texts::{
    MAX_NESTED_RECORDS, RecordText, describing_texts, preceding_texts, record_texts, records_with_text, text_counts,
    unique_texts,
};
use super::text_kind::{TextKind, is_numbered_label, is_toggled, mask_clocks, text_kind};
use crate::document::Document;
use crate::indexes::NodeIndex;
use crate::text::{hash, without_numbers};

/// One action changes at most this many counters.
const MAX_COUNTERS: usize = 3;

/// What an action did to the records of a page.
pub(crate) struct ActionEffects<'a> {
    before: &'a Document,
    after: &'a Document,
    /// In `before`.
    target: Option<NodeIndex>,
    /// Hashes of the field values before the action, which the user typed.
    typed: FxHashSet<u64>,
    renumbers_many: OnceCell<bool>,
}

impl<'a> ActionEffects<'a> {
    pub fn new(before: &'a Document, after: &'a Document, target: Option<NodeIndex>) -> Self {
        let entries = before.nodes.iter().filter(|node| node.role.takes_text() && !node.value().is_empty());
        Self {
            before,
            after,
            target,
            renumbers_many: OnceCell::new(),
            typed: entries.map(|node| hash(mask_clocks(node.value()))).collect(),
        }
    }

    /// Whether an element that no longer matches its identity was edited by the action, and not replaced.
    pub fn is_own_change(&self, was: NodeIndex, now: NodeIndex, shown: &Identity) -> bool {
        if !is_in_same_month(self.after, now, shown) {
            return false;
        }
        if matches_records(self.after, now, shown) {
            return shown.exact_name.is_none() && self.is_renamed(was, now, shown);
        }
        if self.before.records_around(was).next().is_none() {
            return self.keeps_neighbours(was, now);
        }
        self.before.records_around(was).take(MAX_NESTED_RECORDS).all(|record| self.is_kept_or_edited(record))
    }

    /// Whether the preceding texts that identified the control are unchanged, with no same-named control in between.
    fn keeps_neighbours(&self, was: NodeIndex, now: NodeIndex) -> bool {
        let (before, after) = (self.before, self.after);
        let is_kept = |node_index: NodeIndex| {
            after
                .index_of(before.nodes[node_index].id)
                .filter(|&at| after.nodes[at].name == before.nodes[node_index].name)
        };
        let name = &after.nodes[now].name;
        let leads_here = |from: NodeIndex| {
            from < now && after.controls_among(from + 1..now).all(|between| after.nodes[between].name != *name)
        };
        let neighbours = preceding_texts(before, was);
        is_kept(was).is_some()
            && !neighbours.is_empty()
            && neighbours.iter().all(|field| is_kept(field.node_index).is_some_and(leads_here))
    }

    fn is_renamed(&self, was: NodeIndex, now: NodeIndex, shown: &Identity) -> bool {
        let (before, after) = (self.before, self.after);
        let (old, new) = (mask_clocks(&before.nodes[was].name), mask_clocks(&after.nodes[now].name));
        let nearest = before.records_around(was).next().filter(|record| before.memberships.contains_key(record));
        let name_is_key = nearest.is_some_and(|record| {
            let key = unique_texts(before, record, None).first().copied();
            key.is_some_and(|key| key.node_index == was)
        });
        if nearest.is_some() && !name_is_key && !shown.records.is_empty() && !is_numbered_label(&old) {
            return true;
        }
        let counts = text_counts(before);
        let count = |counts: &FxHashMap<u64, u32>, text: &str| counts.get(&hash(text)).copied().unwrap_or(0);
        let is_renumbered = without_numbers(&old) == without_numbers(&new);
        let is_in_series = count(&counts.name_patterns, &without_numbers(&old)) > count(&counts.names, &old);
        let has_moved_here = count(&counts.names, &new) > 0 && count(&counts.names, &old) == 1;
        if self.typed.contains(&hash(&new)) {
            true
        } else if is_renumbered {
            let is_count = text_kind(&old) != TextKind::Id && !is_numbered_label(&old);
            is_count && !is_in_series && (self.target == Some(was) || old.contains('(') || !self.renumbers_many())
        } else {
            // If the name is a list item's key, a new name means a different item.
            let is_item = name_is_key
                && nearest.and_then(|item| before.collection_of(item)).is_some_and(|list| list.items.len() > 1);
            self.target == Some(was) && (is_toggled(&old, &new) || !has_moved_here && !is_item)
        }
    }

    /// Whether the action gave new numbers to many controls at once, as turning to the next week does in any language.
    fn renumbers_many(&self) -> bool {
        *self.renumbers_many.get_or_init(|| {
            let is_renumbered = |&was: &NodeIndex| {
                let old = &self.before.nodes[was];
                let new = self.after.index_of(old.id).map(|now| &self.after.nodes[now]);
                new.is_some_and(|new| new.name != old.name && without_numbers(&new.name) == without_numbers(&old.name))
            };
            self.before.controls_among(self.before.nodes.range()).filter(is_renumbered).nth(MAX_COUNTERS).is_some()
        })
    }

    /// A record without a key stays itself only while its words do, and it does not become one of the others.
    fn is_keyless_kept(&self, record: NodeIndex, now: NodeIndex) -> bool {
        let exact = |fields: Vec<RecordText>| fields.iter().map(|field| field.exact).collect::<Vec<_>>();
        let (old, new) = (describing_texts(self.before, record, None), exact(describing_texts(self.after, now, None)));
        let mut lost = old.iter().filter(|field| !new.contains(&field.exact)).peekable();
        let holds_target = self.target.is_some_and(|target| self.before.subtree(record).contains(&target));
        let mut others = self.before.collection_of(record).into_iter().flat_map(|list| &list.items);
        lost.peek().is_none()
            || holds_target
                && lost.all(|field| field.kind == TextKind::Quantity || field.is_brief && old.len() > 1)
                && others.all(|&other| exact(describing_texts(self.before, other, None)) != new)
    }

    fn is_kept_or_edited(&self, record: NodeIndex) -> bool {
        let (before, after) = (self.before, self.after);
        let Some(now) = after.index_of(before.nodes[record].id) else { return false };
        let (old, new) = (unique_texts(before, record, None), record_texts(after, now));
        if old.is_empty() {
            return self.is_keyless_kept(record, now);
        }
        let old_texts: Vec<u64> = record_texts(before, record).iter().map(|field| field.text).collect();
        let gained: Vec<&RecordText> = new.iter().filter(|field| !old_texts.contains(&field.text)).collect();
        let is_lost = |field: &&RecordText| new.iter().all(|kept| kept.text != field.text);
        let lost: Vec<&RecordText> = old.iter().filter(is_lost).collect();
        let holds_target = self.target.is_some_and(|target| before.subtree(record).contains(&target));
        let keeps_key = old.first().is_some_and(|key| !is_lost(&key));
        // If the new key belonged to another record, that record has moved into these nodes.
        let key_now = unique_texts(after, now, None).first().copied();
        if !keeps_key
            && key_now
                .is_some_and(|key| !old_texts.contains(&key.text) && records_with_text(before, record, key.text) > 0)
        {
            return false;
        }
        let collection = before.memberships.get(&record).map(|&(collection, _)| collection);
        let is_counter = |field: &RecordText| {
            let like_it =
                collection.and_then(|index| text_counts(before).patterns.get(&(index, field.pattern)).copied());
            field.kind != TextKind::Id
                && !field.is_numbered_label
                && like_it.unwrap_or(1) <= 1
                && gained.iter().any(|new| new.pattern == field.pattern)
        };
        let is_typed = |field: &RecordText| {
            field.kind == TextKind::Value && Some(field.node_index) == self.target
                || gained.iter().any(|new| new.kind != TextKind::Value && self.typed.contains(&new.text))
        };
        let mut telling =
            lost.iter().enumerate().filter(|(at, field)| field.kind <= TextKind::Words || *at == 0 && !keeps_key);
        let all_explained = telling.all(|(_, field)| is_typed(field) || holds_target && is_counter(field));
        all_explained || keeps_key && holds_target && lost.iter().all(|field| field.kind != TextKind::Id)
    }
}
