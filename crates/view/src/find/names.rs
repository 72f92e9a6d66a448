//! The names that a control answers to, and the kinds that it can be taken for.

use crate::document::{Document, Node, subtree_text};
use crate::flags::{Contents, Flags};
use crate::indexes::{IndexRange, NodeIndex, TypedIndex};
use crate::role::Role;

/// Where the name that fits comes from, the surest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Source {
    Name,
    /// A label, a placeholder, a tooltip, or what a sign stands for.
    OtherName,
    /// A word from a class or an attribute, which the view prints beside a control that has no name.
    Hint,
}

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

/// What else a person reads or hears as a control's name: its label, its tooltip, its placeholder, its text, and if it is
/// unnamed the text beside it.
pub(super) fn other_names(document: &Document, node_index: NodeIndex) -> Vec<String> {
    let node = &document.nodes[node_index];
    let mut names: Vec<String> = node.fact(|facts| facts.placeholder.clone()).into_iter().collect();
    names.extend(node.readable_names().map(str::to_owned));
    if node.contents.contains(Contents::TEXT) && node.role != Role::TreeItem && !node.is(Flags::SELECT) {
        names.push(subtree_text(document, node_index, 400));
    }
    if !node.has_name() {
        // A view prints it as `textbox "" (password)`, or `(date)`.
        let is_printed = |kind: &String| node.role == Role::Picker || kind == "password";
        names.extend(node.fact(|facts| facts.input_type.clone()).filter(is_printed));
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

/// The words that name a control only as a whole: what its sign stands for, and the hint that a view prints beside it.
pub(super) fn hints(document: &Document, control: NodeIndex) -> impl Iterator<Item = (&str, Source)> {
    let node = &document.nodes[control];
    let printed = node.fact(|facts| facts.hint.as_deref()).filter(|&hint| node.clue() == Some(hint));
    let is_sign = node.has_name() && printed.is_none();
    let is_cross = node.meanings().any(|word| word == "close");
    let meanings = node.meanings().filter(move |&word| {
        (is_sign || printed.is_some()) && (!is_cross || (word == "remove") != closes_its_box(document, control))
    });
    let source = if is_sign { Source::OtherName } else { Source::Hint };
    printed.into_iter().chain(meanings).map(move |word| (word, source))
}

/// Whether a cross closes a dialog, a message or a titled pane. Elsewhere it removes what it stands beside.
fn closes_its_box(document: &Document, cross: NodeIndex) -> bool {
    let is_titled = |at: NodeIndex| {
        let node = &document.nodes[at];
        let is_first = document.controls_among(at + 1..cross).next().is_none();
        let leads = at != NodeIndex::ROOT && node.contents.contains(Contents::HEADING) && is_first;
        node.role.is_message()
            || node.role.is_dialog() && (is_first || at == document.nodes[cross].parent())
            || leads && node.leaf_count <= 3
    };
    document.ancestors(cross).any(is_titled)
}
