//! The options that `select` can choose from, where they are not simply the page's elements of that role.

use super::groups::{holds_only_radios, is_option, is_option_group};
use crate::document::{Document, ElementInfo, element_info, subtree_text};
use crate::facts::{Display, ElementId};
use crate::flags::Flags;
use crate::indexes::{IndexRange, NodeIndex};
use crate::role::Role;

/// How many boxes up from a text its row or list item is looked for.
const MAX_ITEM_DEPTH: usize = 6;
const MAX_ITEM_LEN: usize = 300;

impl Document {
    /// The options that a list or a group shows without being opened. None for any other element.
    pub fn options_inside(&self, group: ElementId) -> Vec<ElementInfo> {
        let is_group = |&at: &NodeIndex| is_option_group(&self.nodes[at]) || holds_only_radios(self, at);
        let Some(group) = self.index_of(group).filter(is_group) else { return Vec::new() };
        let mut controls: Vec<NodeIndex> = self.controls_among(group + 1..self.nodes[group].end()).collect();
        // An option may have buttons of its own. A group that has only buttons offers those.
        if controls.iter().any(|&at| is_option(&self.nodes[at])) {
            controls.retain(|&at| is_option(&self.nodes[at]));
        }
        controls.into_iter().map(|at| element_info(self, at)).collect()
    }

    /// The rows, list items and blocks of text that `before` lacks, as suggestions without a role are. A row is named
    /// by its first cell where that tells it from the others, and `value` has all of an item's text.
    pub fn items_since(&self, before: &Self) -> Vec<ElementInfo> {
        let is_new_text = |&at: &NodeIndex| {
            let node = &self.nodes[at];
            node.is_text()
                && node.id.node != 0
                && node.folded_into().is_none()
                && !node.is(Flags::TRANSPARENT | Flags::MESSAGE)
                && before.index_of(node.id).is_none_or(|old| before.nodes[old].name != node.name)
        };
        let mut items: Vec<NodeIndex> =
            self.nodes.range().iter().filter(is_new_text).filter_map(|text| self.item_around(text)).collect();
        items.sort_unstable();
        items.dedup();
        let first_cell = |item: NodeIndex| {
            let is_filled = |&at: &NodeIndex| self.nodes[at].role.is_cell() && self.nodes[at].text_len > 0;
            subtree_text(self, self.subtree(item).iter().find(is_filled).unwrap_or(item), MAX_ITEM_LEN)
        };
        let names: Vec<String> = items.iter().map(|&item| first_cell(item)).collect();
        let mut sorted: Vec<&String> = names.iter().collect();
        sorted.sort_unstable();
        let has_namesakes = sorted.windows(2).any(|pair| pair[0] == pair[1]);
        let describe = |(&item, name): (&NodeIndex, &String)| {
            let text = subtree_text(self, item, MAX_ITEM_LEN);
            let name = if has_namesakes { text.clone() } else { name.clone() };
            ElementInfo { name, value: Some(text), ..element_info(self, item) }
        };
        items.iter().zip(&names).map(describe).collect()
    }

    fn item_around(&self, text: NodeIndex) -> Option<NodeIndex> {
        let around = || self.ancestors(text).take(MAX_ITEM_DEPTH);
        if around().any(|at| matches!(self.nodes[at].role, Role::ColumnHeader | Role::Heading)) {
            return None;
        }
        let record = around().find(|&at| self.nodes[at].role.is_row() || self.nodes[at].role == Role::Item);
        let is_small =
            |&at: &NodeIndex| self.nodes[at].text_len as usize <= MAX_ITEM_LEN && self.nodes[at].id.node != 0;
        record
            .filter(is_small)
            .or_else(|| around().find(|&at| self.nodes[at].display() == Display::Block).filter(is_small))
    }

    /// Whether `inner` is `outer`, or lies in it.
    pub fn is_inside(&self, inner: ElementId, outer: ElementId) -> bool {
        self.index_of(inner)
            .zip(self.index_of(outer))
            .is_some_and(|(inner, outer)| self.subtree(outer).contains(&inner))
    }
}
