//! Makes one field of each widget: it gets the whole value, and its parts are left out of the lines.

use crate::document::model::Document;
use crate::document::node::Node;
use crate::facts::{WidgetFacts, WidgetKind};
use crate::flags::Flags;
use crate::indexes::{IndexRange, NodeIndex};
use crate::role::Role;
use crate::text::clean_text;

/// Returns true if there are any, so that the subtrees' totals are out of date.
pub(super) fn apply(document: &mut Document) -> bool {
    let mut has_changed = false;
    for anchor in document.nodes.indexes() {
        drop_value_from_name(&mut document.nodes[anchor]);
        let Some(widget) = document.nodes[anchor].widget().cloned() else { continue };
        has_changed = true;
        if widget.fixed {
            draw_rating(document, anchor, &widget);
            continue;
        }
        let is_whole_box = !matches!(widget.kind, WidgetKind::Choice | WidgetKind::Tokens | WidgetKind::Transfer);
        // A wrapper is folded alone, since it may hold the open list too.
        let own = |part: NodeIndex| {
            if document.subtree(part).contains(&anchor) { part..part + 1 } else { document.subtree(part) }
        };
        let listed = widget.folded.iter().filter_map(|&part| document.related(anchor, part));
        let mut parts: Vec<NodeIndex> = listed.flat_map(|part| own(part).iter()).collect();
        parts.extend(document.subtree(anchor).iter().filter(|_| is_whole_box));
        for part in parts.into_iter().filter(|&part| part != anchor) {
            let node = &mut document.nodes[part];
            node.flags.insert(Flags::REPEATED);
            node.flags.remove(Flags::SELECTED | Flags::EXPANDED | Flags::COLLAPSED);
            // The anchor stands for a control around it, and a token is no option to choose.
            if (part..node.end()).contains(&anchor) || node.role == Role::Option && widget.kind != WidgetKind::Transfer
            {
                node.flags.remove(Flags::CONTROL | Flags::SELECT);
                (node.role, node.name) = (Role::Generic, "".into());
            }
            node.inferred.get_or_insert_default().widget = Some(anchor);
            if !node.is_control() && matches!(node.role, Role::List | Role::Item | Role::Listbox | Role::Group) {
                node.role = Role::Generic;
            }
        }
        make_field(&mut document.nodes[anchor], &widget);
    }
    has_changed
}

fn make_field(node: &mut Node, widget: &WidgetFacts) {
    let declared = (node.role, node.name.clone());
    node.role = match widget.kind {
        WidgetKind::Choice | WidgetKind::Tokens | WidgetKind::Color => Role::Combobox,
        WidgetKind::Range | WidgetKind::Rating => Role::Slider,
        WidgetKind::Code | WidgetKind::Period => Role::Textbox,
        WidgetKind::Transfer => Role::Listbox,
    };
    let facts = node.facts.get_or_insert_default();
    facts.hint = None;
    if !matches!(widget.kind, WidgetKind::Choice | WidgetKind::Tokens) {
        node.name = clean_text(facts.label.as_deref().unwrap_or_default()).into();
        (facts.looks_like, facts.on) = (None, None);
    }
    if let Some(name) = &widget.name {
        node.name = clean_text(name).into();
    }
    let typed = clean_text(node.value());
    // What is typed beside the tokens is not one of them yet.
    if widget.kind == WidgetKind::Tokens && node.is(Flags::EDITABLE) && !typed.is_empty() {
        let own = node.facts.get_or_insert_default().widget.get_or_insert_default();
        own.detail = Some(format!("typed, not added: {typed}"));
    }
    node.details.get_or_insert_default().value = clean_text(&widget.value);
    node.flags.remove(Flags::IGNORED | Flags::SELECT);
    node.flags.insert(Flags::CONTROL);
    node.flags.extend(widget.disabled.then_some(Flags::DISABLED));
    node.flags.extend(matches!(widget.kind, WidgetKind::Tokens | WidgetKind::Transfer).then_some(Flags::MULTIPLE));
    // Its input takes no keys, but it can be chosen from.
    if node.role == Role::Combobox {
        node.flags.remove(Flags::READONLY);
    }
    if declared != (node.role, node.name.clone()) {
        node.inferred.get_or_insert_default().declared.get_or_insert(declared);
    }
}

/// A rating that takes no input is a picture, unless the page has its own words for it.
fn draw_rating(document: &mut Document, anchor: NodeIndex, widget: &WidgetFacts) {
    let inside = || document.subtree(anchor).iter();
    let is_inner_control = |at: NodeIndex| at != anchor && document.nodes[at].is_control();
    if inside().any(|at| document.nodes[at].name.contains(char::is_numeric) || is_inner_control(at)) {
        return;
    }
    for part in document.subtree(anchor).iter() {
        let node = &mut document.nodes[part];
        (node.role, node.name) = (Role::Generic, "".into());
        node.flags.remove(Flags::CONTROL);
    }
    let scale = widget.detail.as_deref().unwrap_or_default().trim_start_matches("rating ");
    let node = &mut document.nodes[anchor];
    (node.role, node.name) = (Role::Image, format!("{} {scale} stars", widget.value).into());
}

/// A drop-down that is labelled by its label and by itself is called `Colour Green`, and then `Colour Blue`.
fn drop_value_from_name(node: &mut Node) {
    if node.role != Role::Combobox || node.details.as_ref().is_none_or(|details| details.labelled_by.len() < 2) {
        return;
    }
    let label = node.name.strip_suffix(node.value()).and_then(|label| label.strip_suffix(' ')).map(Box::from);
    if let Some(label) = label {
        let declared = (node.role, std::mem::replace(&mut node.name, label));
        node.inferred.get_or_insert_default().declared.get_or_insert(declared);
    }
}
