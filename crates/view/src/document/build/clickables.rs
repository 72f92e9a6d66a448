//! Decides which of the elements that have no control role get a uid.

use super::controls::{MAX_NAME_LEN, make_control};
use crate::document::element::subtree_text;
use crate::document::model::Document;
use crate::document::node::Node;
use crate::facts::Clickable;
use crate::flags::{Contents, Flags};
use crate::indexes::{IndexRange, NodeIndex};
use crate::role::Role;
use crate::text::{clean_text, shorten};

/// A listener on an element with more text than this is assumed to be event delegation.
const MAX_CARD_LEN: u32 = 600;
/// A shorter text is an avatar's initials, a count or an icon.
const MIN_TITLE_LEN: usize = 3;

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
    let mut titles = Vec::new();
    for &(node_index, why) in candidates.iter().rev() {
        let node = &document.nodes[node_index];
        let inner = chosen.last().copied().filter(|&inner| inner < node.end());
        let is_same_thing =
            inner.is_some_and(|inner| document.nodes[inner].leaf_count == node.leaf_count && node.leaf_count > 0);
        let is_label = labels.binary_search(&node_index).is_ok() || labels.binary_search(&node.parent()).is_ok();
        let holds_clickables = inner.is_some() && !is_same_thing;
        if is_label {
            continue;
        } else if (holds_clickables || node.contents.intersects(Contents::CONTROL))
            && is_record(document, node_index, why)
        {
            if let Some(title) = own_title(document, node_index, why, &chosen) {
                chosen.push(node_index);
                titles.push((node_index, title));
            }
            continue;
        } else if !is_target(node, why, holds_clickables) {
            continue;
        }
        let inner_why = inner.and_then(|inner| document.nodes[inner].fact(|facts| facts.clickable));
        let is_inner_surer =
            why == Clickable::Pointer && matches!(inner_why, Some(Clickable::Anchor | Clickable::Declared));
        if is_same_thing && (why == Clickable::Listener || is_inner_surer) {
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
    for (record, title) in titles {
        document.nodes[record].name = shorten(&clean_text(&document.nodes[title].name), MAX_NAME_LEN).into();
    }
    !chosen.is_empty()
}

/// Whether a clickable that holds controls is a row or a card, and not a box that listens on behalf of its controls.
fn is_record(document: &Document, node_index: NodeIndex, why: Clickable) -> bool {
    let node = &document.nodes[node_index];
    let is_alike = |other: &Node| {
        other.parent() == node.parent() && other.role == node.role && other.fact(|facts| facts.clickable) == Some(why)
    };
    let has_like_sibling = || {
        let mut before = std::iter::once(node_index - 1).chain(document.ancestors(node_index - 1));
        document.nodes.get(node.end()).is_some_and(is_alike)
            || before
                .find(|&at| document.nodes[at].parent() == node.parent())
                .is_some_and(|at| is_alike(&document.nodes[at]))
    };
    let is_box = matches!(node.role, Role::Generic | Role::Item | Role::Article | Role::Group) || node.role.is_row();
    let is_inviting = match why {
        Clickable::Pointer => true,
        Clickable::Listener => {
            node.role.is_row() || node.fact(|facts| facts.pointer.then_some(())).is_some() || has_like_sibling()
        }
        _ => false,
    };
    is_box
        && is_inviting
        && node.text_len <= MAX_CARD_LEN
        && !node.contents.intersects(Contents::TABLE | Contents::REGION)
}

/// The text that names a record which takes clicks itself. None where its controls say all that it does: where its
/// title is a link, or it is only the label of one control. `chosen` has the clickables in it last.
fn own_title(document: &Document, record: NodeIndex, why: Clickable, chosen: &[NodeIndex]) -> Option<NodeIndex> {
    let node = &document.nodes[record];
    let inner: Vec<NodeIndex> = chosen.iter().rev().copied().take_while(|&at| at < node.end()).collect();
    let (mut texts, mut controls, mut at) = (Vec::new(), Vec::new(), record + 1);
    while at < node.end() {
        let part = &document.nodes[at];
        let is_control = part.is_control() || inner.binary_search(&at).is_ok();
        let is_link = part.role == Role::Link || part.fact(|facts| facts.clickable) == Some(Clickable::Anchor);
        let is_title = part.contents.contains(Contents::TEXT) && part.text_len as usize >= MIN_TITLE_LEN;
        // A row with its own listener may do something else than its link.
        if is_control && is_link && is_title && texts.is_empty() && why == Clickable::Pointer {
            return None;
        }
        controls.extend(is_control.then_some(part));
        texts.extend((part.is_text() && part.name.trim().chars().count() >= MIN_TITLE_LEN).then_some(at));
        at = if is_control { part.end() } else { at + 1 };
    }
    let is_label = matches!((&controls[..], texts.len()), ([field], 1) if field.role.is_field()) && !node.role.is_row();
    let holds_form = !node.role.is_row() && controls.iter().any(|control| control.role.takes_text());
    let heading =
        texts.iter().find(|&&text| document.ancestors(text).take(2).any(|at| document.nodes[at].role == Role::Heading));
    heading.or(texts.first()).copied().filter(|_| !is_label && !holds_form)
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
        Clickable::Pointer | Clickable::Anchor => true,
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
