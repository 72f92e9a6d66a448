//! Corrects the roles, names and values of controls.

use crate::document::element::{subtree_text, without_float_noise};
use crate::document::model::Document;
use crate::document::node::Node;
use crate::facts::{Clickable, Display};
use crate::flags::{Contents, Flags};
use crate::indexes::{IndexRange, NodeIndex, TypedIndex};
use crate::role::Role;
use crate::text::{clean_text, is_visible, shorten};
use crate::tree::TreeNode;

/// A clickable with more text than this is named by its start.
pub(super) const MAX_NAME_LEN: usize = 80;

/// Corrects a node from its facts. Returns true if it is an atomic control, whose descendants are skipped.
pub(super) fn apply_facts(node: &mut Node, inside: &[TreeNode]) -> bool {
    if node.facts.as_ref().is_some_and(|facts| facts.drawing) {
        (node.role, node.name, node.flags) = (Role::Generic, "".into(), Flags::IGNORED);
        return true;
    }
    apply_editing(node);
    let input_type = node.fact(|facts| facts.input_type.clone()).unwrap_or_default();
    let is_editor = node.fact(|facts| facts.editor.then_some(())).is_some()
        || node.flags.contains(Flags::EDITABLE | Flags::FOCUSABLE);
    if is_editor && !node.role.takes_text() && node.role != Role::Root {
        node.role = Role::Textbox;
        node.flags.remove(Flags::IGNORED);
    }
    let is_select = match node.role {
        Role::Combobox => inside.iter().take(8).any(|child| child.role == Role::SelectPopup),
        Role::Listbox => input_type == "select",
        _ => false,
    };
    node.flags.set(Flags::SELECT, is_select);
    if let Some(text) = node.fact(|facts| facts.value_text.clone()).filter(|_| is_ranged(node.role)) {
        let number = without_float_noise(&std::mem::replace(&mut node.details.get_or_insert_default().value, text));
        // `fill` takes the number, so it stays known.
        node.facts.get_or_insert_default().value.get_or_insert(number);
    }
    if !node.role.is_control() && !is_select {
        // A media element with no source has only disabled buttons.
        return matches!(node.role, Role::Video | Role::Audio) && node.is(Flags::DISABLED);
    }
    node.flags.insert(Flags::CONTROL);
    node.name = clean_text(&node.name).into();
    let is_whole = match node.role {
        _ if is_select => false,
        Role::Picker | Role::Slider => true,
        role if role.takes_text() => is_editor || node.is(Flags::EDITABLE) || inside.is_empty(),
        _ => input_type == "file",
    };
    let is_bullets = !node.value().is_empty() && node.value().chars().all(|c| c == '•');
    let value = if input_type == "password" || (is_bullets && node.role.takes_text()) {
        node.flags.set(Flags::FILLED, !node.value().is_empty());
        String::new()
    } else if is_ranged(node.role) && node.fact(|facts| facts.value_text.as_ref()).is_some() {
        return is_whole;
    } else if let Some(value) = node.fact(|facts| facts.value.clone()) {
        value
    } else if node.role == Role::Listbox {
        let chosen = inside.iter().filter(|option| option.flags.contains(Flags::SELECTED));
        chosen.map(|option| &*option.name).collect::<Vec<_>>().join(", ")
    } else if is_editor && node.value().is_empty() && node.role == Role::Textbox && !node.is(Flags::VALIDATED) {
        let texts = inside.iter().filter(|text| text.role == Role::Text && text.flags.contains(Flags::EDITABLE));
        texts.map(|text| &*text.name).collect()
    } else if matches!(node.role, Role::Slider | Role::Spinbutton) {
        without_float_noise(node.value())
    } else if input_type == "file" {
        String::new()
    } else {
        return is_whole;
    };
    node.details.get_or_insert_default().value = value;
    is_whole
}

/// The input of a code editor or a terminal stands for all of it, and has its name and state.
fn apply_editing(node: &mut Node) {
    let Some(facts) = node.facts.as_deref_mut().filter(|facts| facts.editing.is_some()) else { return };
    node.flags.set(Flags::READONLY, facts.readonly);
    facts.marks.extend(facts.partial.then(|| "partial".to_owned()));
    // Ace's own name tells the caret's row, and so changes with each move.
    if let Some(label) = facts.label.as_deref().map(clean_text).filter(|label| *label != *node.name) {
        let declared = std::mem::replace(&mut node.name, label.into());
        node.inferred.get_or_insert_default().declared = Some((Role::Textbox, declared));
    }
}

fn is_ranged(role: Role) -> bool {
    matches!(role, Role::Slider | Role::Spinbutton | Role::Progress | Role::Meter)
}

/// Adds a node's own content to the totals that it has from its descendants.
pub(super) fn add_own_content(node: &mut Node) {
    if node.is_control() {
        if node.is(Flags::SELECT) {
            (node.contents, node.text_len, node.leaf_count) = (Contents::empty(), 0, 0);
        }
        node.contents |= match node.role {
            Role::Link => Contents::LINK,
            role if role.is_field() => Contents::FIELD,
            _ => Contents::BUTTON,
        };
        node.text_len = node.text_len.max(node.name.len() as u32);
        node.leaf_count = node.leaf_count.max(1);
        return;
    }
    let is_empty = node.leaf_count == 0;
    let stand_in = node.fact(|facts| facts.icon.clone().or_else(|| facts.picture.clone()));
    if let Some(name) = stand_in.filter(|_| is_empty && !node.has_name()) {
        node.name = name.into();
    }
    let own = match node.role {
        Role::Text if node.name.chars().any(is_visible) => Contents::TEXT,
        Role::Text | Role::Marker | Role::LineBreak | Role::Root | Role::Separator => Contents::empty(),
        Role::Progress | Role::Meter => Contents::IMAGE,
        Role::Canvas if node.is_opaque() => Contents::IMAGE,
        Role::Image | Role::Svg | Role::Canvas | Role::Video | Role::Audio | Role::Generic | Role::Phrase
            if is_empty && node.has_name() =>
        {
            Contents::IMAGE
        }
        role if (role.is_cell()
            || role.is_message()
            || matches!(role, Role::Heading | Role::Item | Role::Paragraph | Role::Definition))
            && is_empty
            && node.has_name() =>
        {
            Contents::IMAGE
        }
        _ => Contents::empty(),
    };
    if !own.is_empty() {
        node.contents |= own;
        node.text_len = node.text_len.saturating_add(node.name.len() as u32);
        node.leaf_count += 1;
    } else if !is_empty {
        node.contents |= match node.role {
            Role::Heading => Contents::HEADING,
            Role::List | Role::Terms | Role::Listbox | Role::Menu | Role::Tree => Contents::LIST,
            role if role.is_table() => Contents::TABLE,
            role if role.is_landmark() || role == Role::Alert || role == Role::Canvas => Contents::REGION,
            _ if node.is(Flags::PREFORMATTED) && node.display() == Display::Block => Contents::REGION,
            _ => Contents::empty(),
        };
    }
}

pub(super) fn make_control(document: &mut Document, node_index: NodeIndex) {
    let name = clickable_name(document, node_index);
    let node = &mut document.nodes[node_index];
    node.name = name.into();
    node.flags.insert(Flags::CONTROL);
    let Some(facts) = node.facts.as_deref().filter(|facts| facts.clickable == Some(Clickable::Label)) else { return };
    node.flags.set(Flags::CHECKED, facts.checked == Some(true));
    node.role = match facts.input_type.as_deref() {
        Some("radio") => Role::Radio,
        _ if facts.checked.is_some() => Role::Checkbox,
        _ => Role::Button,
    };
    if let Some(value) = facts.value.clone() {
        node.details.get_or_insert_default().value = value;
    }
}

/// A clickable's name: its label, or all its text if that is short, or its heading or first text.
fn clickable_name(document: &Document, node_index: NodeIndex) -> String {
    let node = &document.nodes[node_index];
    if node.has_name() && !node.role.is_row() || node.role == Role::Canvas {
        return clean_text(&node.name);
    }
    let is_drop_zone = node.fact(|facts| facts.clickable) == Some(Clickable::DropZone);
    let is_box = node.role.is_row() || is_drop_zone;
    if node.text_len as usize <= MAX_NAME_LEN
        && !is_box
        && !node.contents.intersects(Contents::CONTROL | Contents::HEADING)
    {
        return subtree_text(document, node_index, usize::MAX);
    }
    // Skip nested controls: their text is their own name, and must not also match this one.
    let next = |&at: &NodeIndex| {
        Some(if at != node_index && document.nodes[at].is_control() { document.nodes[at].end() } else { at + 1 })
    };
    let own = || std::iter::successors(Some(node_index), |at| next(at).filter(|&next| next < node.end())).take(200);
    let first =
        |wanted: fn(&Node) -> bool| own().find(|&at| wanted(&document.nodes[at]) && !document.nodes[at].is_control());
    let is_heading = |node: &Node| node.role == Role::Heading && node.leaf_count > 0;
    let mut before = (node_index.saturating_sub(4)..node_index).iter().rev().filter(|_| is_drop_zone);
    let title = first(is_heading)
        .or_else(|| before.find(|&at| is_heading(&document.nodes[at])))
        .or_else(|| first(|node| node.role.is_cell() && node.contents.contains(Contents::TEXT)))
        .or_else(|| first(Node::is_text))
        .or_else(|| first(Node::is_picture));
    title.map_or_else(String::new, |title| shorten(&subtree_text(document, title, 4 * MAX_NAME_LEN), MAX_NAME_LEN))
}
