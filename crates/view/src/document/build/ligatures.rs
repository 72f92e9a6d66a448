//! Drops the word that a font draws as an icon, such as `check_circle`, where other text stands beside it.

use rustc_hash::FxHashSet;

use crate::document::model::Document;
use crate::document::node::Node;
use crate::facts::Facts;
use crate::indexes::{IndexRange, NodeIndex};
use crate::role::Role;
use crate::text::clean_text;

/// How far above an icon the text beside it is looked for.
const MAX_DEPTH: usize = 6;
/// A larger box is a part of the page, and its text says nothing of the icon.
const MAX_NODES: usize = 24;

/// Returns whether the page has any.
pub(super) fn drop_beside_text(document: &mut Document, facts: &Facts) -> bool {
    let elements = facts.frames.iter().flat_map(|frame| frame.elements.values());
    let generated: FxHashSet<&str> = elements.filter_map(|facts| facts.generated_glyph.as_deref()).collect();
    let is_glyph = |node: &Node| {
        node.facts.as_ref().is_some_and(|facts| facts.glyph)
            || node.role == Role::Text && node.id.node == 0 && generated.contains(node.name.trim())
    };
    let glyphs: Vec<NodeIndex> = document.nodes.indexes().filter(|&at| is_glyph(&document.nodes[at])).collect();
    for &glyph in &glyphs {
        let word = document.nodes[glyph].name.trim().to_owned();
        let around: Vec<NodeIndex> = document.ancestors(glyph).take(2 * MAX_DEPTH).collect();
        let is_dropped = is_redundant(document, glyph, &glyphs);
        if is_dropped {
            document.nodes[glyph].name = " ".into();
        }
        for at in around {
            let node = &mut document.nodes[at];
            if !is_dropped && node.is_control() && *node.name == word {
                node.facts.get_or_insert_default().ligature = true;
            } else if is_dropped || node.role.is_cell() && node.name.len() > word.len() {
                drop_from_name(node, &word);
            }
        }
    }
    !glyphs.is_empty()
}

/// An icon that is all of a control or of a cell stays, since nothing else names it.
fn is_redundant(document: &Document, glyph: NodeIndex, glyphs: &[NodeIndex]) -> bool {
    let is_text = |at: NodeIndex| {
        let node = &document.nodes[at];
        node.role == Role::Text && node.name.contains(char::is_alphanumeric) && glyphs.binary_search(&at).is_err()
    };
    for at in std::iter::once(glyph).chain(document.ancestors(glyph).take(MAX_DEPTH)) {
        let node = &document.nodes[at];
        if node.role.is_checkable() || document.subtree(at).iter().take(MAX_NODES).any(is_text) {
            return node.role.is_checkable() || document.subtree(at).iter().count() <= MAX_NODES;
        } else if node.is_control() || node.role.is_cell() {
            return false;
        }
    }
    false
}

pub(super) fn drop_from_name(node: &mut Node, word: &str) {
    let is_own = node.facts.as_ref().is_some_and(|facts| facts.labelled);
    let Some(at) = node.name.find(word).filter(|_| !is_own && node.role != Role::Root) else { return };
    let name = clean_text(&format!("{} {}", &node.name[..at], &node.name[at + word.len()..]));
    let declared = std::mem::replace(&mut node.name, name.into());
    if node.is_control() {
        node.inferred.get_or_insert_default().declared.get_or_insert((node.role, declared));
    }
}
