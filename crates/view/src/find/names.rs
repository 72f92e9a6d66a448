//! The names that a control answers to, and the kinds that it can be taken for.

use crate::document::{Document, Node, subtree_text};
use crate::flags::{Contents, Flags};
use crate::indexes::{IndexRange, NodeIndex, TypedIndex};
use crate::role::Role;

/// Whether a person could take a control for the kind that `word` names, as a link that is drawn as a button.
pub(super) fn passes_for(node: &Node, word: &str) -> bool {
    match word {
        "button" | "link" | "tab" | "menuitem" | "option" | "menu" | "icon" | "clickable" => !node.role.is_field(),
        "textbox" | "searchbox" | "field" | "input" | "box" => node.role.is_field(),
        "checkbox" | "switch" | "toggle" => node.role.is_checkable(),
        "combobox" | "dropdown" | "listbox" => !node.role.is_checkable() && node.role != Role::Link,
        _ => false,
    }
}

/// A control's other names: those that were inferred, its placeholder, its text, and if it is unnamed the text beside it.
pub(super) fn other_names(document: &Document, node_index: NodeIndex) -> Vec<String> {
    let node = &document.nodes[node_index];
    let mut names: Vec<String> = node.fact(|facts| facts.placeholder.clone()).into_iter().collect();
    names.extend(node.other_names().map(str::to_owned));
    if node.contents.contains(Contents::TEXT) && node.role != Role::TreeItem && !node.is(Flags::SELECT) {
        names.push(subtree_text(document, node_index, 400));
    }
    if !node.has_name() {
        names.extend(
            node.details.as_ref().map(|details| details.description.to_string()).filter(|text| !text.is_empty()),
        );
        let is_label = |&at: &NodeIndex| document.nodes[at].is_text() || document.nodes[at].is_control();
        let label = if node.role.is_checkable() {
            (node.end()..document.nodes.end()).iter().take(4).find(is_label)
        } else {
            (node_index.saturating_sub(6)..node_index).iter().rev().find(is_label)
        };
        let label = label.map(|at| &document.nodes[at]).filter(|label| label.is_text() && !label.is(Flags::REPEATED));
        names.extend(label.filter(|_| node.role.is_field()).map(|label| label.name.to_string()));
    }
    names
}
