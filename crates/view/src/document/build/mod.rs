//! Builds a [`Document`] from trees and facts, in a fixed order of passes.

mod assemble;
mod canvas;
mod clickables;
mod clues;
mod collections;
mod controls;
mod drawn_tables;
mod echoes;
mod heading_bars;
mod layout;
mod ligatures;
mod regions;
mod repeats;
mod seen;
mod widgets;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::FxHashMap;

use crate::document::model::{CacheSlot, Document};
use crate::document::node::Node;
use crate::facts::Facts;
use crate::flags::{Contents, Flags};
use crate::indexes::{IndexRange, IndexVec, NodeIndex, TypedIndex};
use crate::role::Role;
use crate::text::clean_text;
use crate::tree::Tree;

impl Document {
    /// Tree `n` belongs to `facts.frames[n]`. The facts may be empty.
    pub fn build(trees: &[&Tree], facts: &Facts) -> Self {
        static NEXT_SERIAL: AtomicU64 = AtomicU64::new(1);
        let (nodes, documents) = assemble::assemble(trees, facts);
        let nodes = IndexVec::<NodeIndex, _>::from(nodes);
        let top = facts.frames.first();
        let known = |fact: Option<&String>, fallback: &str| {
            fact.map(String::as_str).filter(|fact| !fact.is_empty()).unwrap_or(fallback).to_owned()
        };
        let mut document = Self {
            serial: NEXT_SERIAL.fetch_add(1, Ordering::Relaxed),
            url: known(top.map(|frame| &frame.url), nodes[NodeIndex::ROOT].url()),
            title: clean_text(&known(top.map(|frame| &frame.title), &nodes[NodeIndex::ROOT].name)),
            lang: known(top.map(|frame| &frame.lang), ""),
            nodes,
            lines: IndexVec::default(),
            spans: Vec::new(),
            sections: Vec::new(),
            collections: Vec::new(),
            memberships: FxHashMap::default(),
            modal: None,
            has_withdrawn: facts.frames.first().is_some_and(|top| top.elements.values().any(|facts| facts.withdrawn)),
            documents,
            missing: facts.missing.clone(),
            status: facts.status,
            by_element: OnceLock::new(),
            markup: OnceLock::new(),
            shared_controls: CacheSlot::default(),
            text_counts: CacheSlot::default(),
            search_index: CacheSlot::default(),
        };
        regions::apply(&mut document);
        sum_subtrees(&mut document);
        if drawn_tables::apply(&mut document) {
            sum_subtrees(&mut document);
        }
        if clickables::choose_clickables(&mut document)
            | ligatures::drop_beside_text(&mut document, facts)
            | widgets::apply(&mut document)
            | seen::apply(&mut document)
            | echoes::drop_initials(&mut document)
        {
            sum_subtrees(&mut document);
        }
        collections::find(&mut document);
        inherit_flags(&mut document);
        repeats::mark(&mut document);
        seen::hide_labels(&mut document);
        clues::add(&mut document);
        document.modal = find_modal(&document);
        layout::lay_out(&mut document);
        seen::finish(&mut document);
        echoes::halve_doubled_names(&mut document);
        document
    }
}

/// Computes each node's `contents`, `text_len` and `leaf_count`.
fn sum_subtrees(document: &mut Document) {
    for node in document.nodes.iter_mut() {
        (node.contents, node.text_len, node.leaf_count) = (Contents::empty(), 0, 0);
    }
    for node_index in document.nodes.indexes().rev() {
        controls::add_own_content(&mut document.nodes[node_index]);
        let Node { contents, text_len, leaf_count, parent, .. } = document.nodes[node_index];
        if node_index != NodeIndex::ROOT {
            let parent = &mut document.nodes[parent];
            parent.contents |= contents;
            parent.text_len = parent.text_len.saturating_add(text_len);
            parent.leaf_count += leaf_count;
        }
    }
}

/// Propagates the boilerplate and message flags, and the enclosing record, to descendants.
fn inherit_flags(document: &mut Document) {
    const MAX_LIVE_MESSAGE_LEN: u32 = 300;
    for node_index in (NodeIndex::ROOT + 1..document.nodes.end()).iter() {
        let Node { flags, record, .. } = document.nodes[document.nodes[node_index].parent()];
        let node = &mut document.nodes[node_index];
        node.flags |= flags & (Flags::BOILERPLATE | Flags::MESSAGE);
        if node.role == Role::Main || node.role.is_dialog() {
            node.flags.remove(Flags::BOILERPLATE);
        } else if node.role.is_boilerplate() {
            node.flags.insert(Flags::BOILERPLATE);
        }
        if node.role.is_message() || (node.is(Flags::LIVE) && node.text_len <= MAX_LIVE_MESSAGE_LEN) {
            node.flags.insert(Flags::MESSAGE);
        }
        node.record = if node.is(Flags::RECORD) { node_index } else { record };
    }
}

/// A frame's modal blocks only that frame, so it does not count.
fn find_modal(document: &Document) -> Option<NodeIndex> {
    let is_open = |node: &Node| {
        node.role.is_dialog()
            && node.is(Flags::MODAL)
            && !node.is(Flags::TRANSPARENT)
            && node.leaf_count > 0
            && node.id.document == document.nodes[NodeIndex::ROOT].id.document
    };
    let last = document.nodes.iter().rposition(is_open).map(NodeIndex::new)?;
    let focused = document.focus().and_then(|focus| document.ancestors(focus).find(|&at| is_open(&document.nodes[at])));
    Some(focused.filter(|&dialog| !document.subtree(dialog).contains(&last)).unwrap_or(last))
}
