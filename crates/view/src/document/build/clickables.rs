//! Decides which of the elements that have no control role get a uid.

use super::controls::{MAX_NAME_LEN, make_control};
use crate::document::element::subtree_text;
use crate::document::model::Document;
use crate::document::node::Node;
use crate::facts::Clickable;
use crate::flags::{Contents, Flags};
use crate::indexes::{IndexRange, NodeIndex};
use crate::role::Role;

/// A listener on an element with more text than this is assumed to be event delegation.
const MAX_CARD_LEN: u32 = 600;

/// Makes controls of the clickables that are neither wrappers nor parts of a control. True if there are any.
pub(super) fn choose_clickables(document: &mut Document) -> bool {
    let mut candidates = Vec::new();
    let mut control_end = NodeIndex::ROOT;
    for node_index in (NodeIndex::ROOT + 1..document.nodes.end()).iter() {
        let node = &document.nodes[node_index];
        if node.is(Flags::SELECT) {
            for option in (node_index + 1..node.end()).iter() {
                document.nodes[option].flags.remove(Flags::CONTROL);
            }
        }
        let node = &document.nodes[node_index];
        if node.is_control() && node.role != Role::TreeItem {
            control_end = control_end.max(node.end());
        }
        let is_day = node.role == Role::GridCell && node.is(Flags::FOCUSABLE) && is_day_of_month(document, node_index);
        let why = node.fact(|facts| facts.clickable).or(is_day.then_some(Clickable::Tabindex));
        let is_repeat = node.is_control() || node_index < control_end;
        let is_withdrawn = node.leaf_count == 0 && node.facts.as_ref().is_some_and(|facts| facts.withdrawn);
        candidates.extend(why.filter(|_| !is_repeat && !is_withdrawn).map(|why| (node_index, why)));
    }
    let labels = labels_of_controls(document, !candidates.is_empty());
    // Innermost first, so that each candidate knows which clickables it contains.
    let mut chosen: Vec<NodeIndex> = Vec::new();
    for &(node_index, why) in candidates.iter().rev() {
        let node = &document.nodes[node_index];
        let inner = chosen.last().copied().filter(|&inner| inner < node.end());
        let is_same_thing =
            inner.is_some_and(|inner| document.nodes[inner].leaf_count == node.leaf_count && node.leaf_count > 0);
        let is_label = labels.binary_search(&node_index).is_ok() || labels.binary_search(&node.parent()).is_ok();
        if is_label || !is_target(node, why, inner.is_some() && !is_same_thing) {
            continue;
        }
        if is_same_thing && why == Clickable::Listener {
            continue;
        } else if is_same_thing {
            chosen.pop();
        }
        if why == Clickable::Listener && node.role == Role::List {
            let items: Vec<NodeIndex> =
                document.children(node_index).filter(|&item| document.nodes[item].leaf_count > 0).collect();
            chosen.extend(items.into_iter().rev());
        } else {
            chosen.push(node_index);
        }
    }
    for &node_index in &chosen {
        make_control(document, node_index);
    }
    !chosen.is_empty()
}

/// Every cell of a data grid is focusable, but only a calendar's cells are click targets.
fn is_day_of_month(document: &Document, cell: NodeIndex) -> bool {
    let is_day = |at: NodeIndex| {
        document.nodes[at].leaf_count == 0 || subtree_text(document, at, 8).parse().is_ok_and(|day: u8| day <= 31)
    };
    let week = document.nodes[cell].parent();
    document.nodes[cell].leaf_count > 0
        && document.children(week).take(9).count() <= 8
        && document.children(week).all(is_day)
}

/// The labels whose controls are in the tree, sorted.
fn labels_of_controls(document: &Document, needed: bool) -> Vec<NodeIndex> {
    let mut labels = Vec::new();
    for node_index in
        document.controls_among(NodeIndex::ROOT..if needed { document.nodes.end() } else { NodeIndex::ROOT })
    {
        let node = &document.nodes[node_index];
        let sources = node.details.iter().filter(|_| node.role.is_field()).flat_map(|details| &details.labelled_by);
        let sources = sources.filter_map(|&label| document.related(node_index, label));
        let is_label =
            |source: &Node| source.role == Role::Label || source.leaf_count == 0 || node.role == Role::Combobox;
        labels.extend(sources.filter(|&at| is_label(&document.nodes[at])));
    }
    labels.sort_unstable();
    labels
}

fn is_target(node: &Node, why: Clickable, holds_clickables: bool) -> bool {
    let holds_controls = node.contents.intersects(Contents::CONTROL);
    let is_page_part = node.role.is_landmark() || node.role.is_table() || node.contents.contains(Contents::TABLE);
    match why {
        Clickable::Draggable | Clickable::Label | Clickable::Declared => true,
        Clickable::DropZone => !matches!(node.role, Role::Root | Role::Main),
        _ if node.role == Role::Canvas => why != Clickable::Tabindex,
        _ if holds_controls || is_page_part => false,
        Clickable::Pointer => true,
        Clickable::Listener => !holds_clickables && node.text_len <= MAX_CARD_LEN && node.role != Role::Form,
        Clickable::Tabindex => {
            !holds_clickables
                && node.text_len as usize <= MAX_NAME_LEN
                && !node.contents.intersects(Contents::LIST | Contents::REGION)
                && !matches!(node.role, Role::TabPanel | Role::Region | Role::Group)
                && !node.role.is_message()
        }
    }
}
