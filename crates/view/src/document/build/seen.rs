//! Gives controls the kind, name, value and state that a person sees, where the tree has others or none.

use crate::document::lines::Span;
use crate::document::model::Document;
use crate::document::node::{Inferred, Node};
use crate::facts::{Clickable, ElementFacts, Look};
use crate::flags::{Contents, Flags};
use crate::indexes::{IndexRange, NodeIndex};
use crate::role::Role;
use crate::text::clean_text;

/// A record with no more text than this is printed on one line.
const MAX_ONE_LINE_LEN: u32 = 240;

/// Returns true if a role or a name has changed, so that the subtrees' totals are out of date.
pub(super) fn apply(document: &mut Document) -> bool {
    let mut has_changed = false;
    let controls: Vec<NodeIndex> = document.controls_among(document.nodes.range()).collect();
    for &control in &controls {
        let node = &mut document.nodes[control];
        let Some(facts) = node.facts.as_deref().filter(|facts| is_drawn(facts)).cloned() else { continue };
        let (role, name) = (node.role, node.name.clone());
        apply_kind(node, &facts);
        apply_state(node, &facts);
        let is_relabelled = apply_label(node, &facts);
        if (role, &name) != (node.role, &node.name) {
            node.inferred.get_or_insert_default().declared.get_or_insert((role, name));
            has_changed = true;
        }
        if facts.choice.is_some() && node.role == Role::Combobox || is_relabelled && node.role.is_checkable() {
            // Its own text is its value and an arrow, or a tick.
            hide_own_texts(document, control);
        }
    }
    has_changed
}

fn is_drawn(facts: &ElementFacts) -> bool {
    facts.looks_like.is_some() || facts.on.is_some() || facts.label.is_some() || facts.expanded
}

fn apply_kind(node: &mut Node, facts: &ElementFacts) {
    let Some(look) = facts.looks_like else { return };
    let role = match look {
        Look::Switch => Role::Switch,
        Look::Checkbox => Role::Checkbox,
        Look::Radio => Role::Radio,
        Look::Combobox => Role::Combobox,
        Look::Tab => Role::Tab,
        Look::Button => Role::Button,
        Look::Option => Role::Option,
        Look::Menuitem => Role::MenuItem,
    };
    let is_vague = matches!(node.role, Role::Generic | Role::Label | Role::Phrase | Role::Paragraph);
    let says_more = match node.role {
        Role::Button => role.is_field() || role == Role::Tab,
        Role::Item => role != Role::Button,
        Role::Menu | Role::Listbox => role == Role::Combobox,
        _ => false,
    };
    if is_vague || says_more {
        // Its place in the lines stays that of its box.
        let display = node.display();
        node.facts.get_or_insert_default().display = Some(display);
        node.role = role;
    }
    if let Some(choice) = facts.choice.as_ref().filter(|_| node.role == Role::Combobox) {
        node.details.get_or_insert_default().value = clean_text(choice);
    }
}

fn apply_state(node: &mut Node, facts: &ElementFacts) {
    node.flags.set(Flags::EXPANDED, facts.expanded || node.is(Flags::EXPANDED));
    if facts.on == Some(false) && node.role == Role::Checkbox && facts.looks_like.is_none() {
        node.flags.remove(Flags::CHECKED);
    }
    if facts.on != Some(true) {
        return;
    }
    match node.role {
        role if role.is_checkable() => node.flags.insert(Flags::CHECKED),
        Role::Button => node.flags.insert(Flags::PRESSED),
        Role::Link => node.facts.get_or_insert_default().current = true,
        _ => node.flags.insert(Flags::SELECTED),
    }
}

/// True if the control is now named by the label beside it.
fn apply_label(node: &mut Node, facts: &ElementFacts) -> bool {
    let is_said = |text: &Option<String>| text.as_deref().is_some_and(|text| clean_text(text) == *node.name);
    let shows_value = facts.choice.is_some() && node.role == Role::Combobox && !facts.labelled;
    let is_sign = node.role.is_checkable() && facts.looks_like.is_some() && !facts.labelled;
    let is_makeshift = !node.has_name() || shows_value || is_sign || !facts.labelled && is_said(&facts.placeholder);
    // A column's header says less than a placeholder.
    match facts.label.as_deref().filter(|_| !facts.label_texts.is_empty() || !node.has_name() || shows_value) {
        Some(label) if is_makeshift => {
            node.name = clean_text(label).into();
            return true;
        }
        None if shows_value => node.name = "".into(),
        // A sign that shows the state is no part of the name.
        None if is_sign => node.name = node.name.trim_start_matches(|c: char| !c.is_alphanumeric()).into(),
        _ => {}
    }
    false
}

fn hide_own_texts(document: &mut Document, control: NodeIndex) {
    let mut at = control + 1;
    while at < document.nodes[control].end() {
        let node = &mut document.nodes[at];
        node.flags.set(Flags::REPEATED, node.role == Role::Text);
        at = if node.is_control() { node.end() } else { at + 1 };
    }
}

/// Hides each label that is now its field's name. A heading or a cell of a table keeps its text, and so does a label
/// whose description is on a line of its own, which would otherwise seem to be about the field before.
pub(super) fn hide_labels(document: &mut Document) {
    for control in document.controls_among(document.nodes.range()).collect::<Vec<_>>() {
        let node = &document.nodes[control];
        let is_name =
            |facts: &&ElementFacts| facts.label.as_deref().is_some_and(|label| clean_text(label) == *node.name);
        let Some(facts) = node.facts.as_deref().filter(is_name) else { continue };
        let texts: Vec<NodeIndex> =
            facts.label_texts.iter().filter_map(|&text| document.related(control, text)).collect();
        let Some(&last) = texts.last() else { continue };
        let is_needed = |at: NodeIndex| {
            let role = document.nodes[at].role;
            (role == Role::Heading || role.is_cell() && role != Role::LayoutCell)
                && !document.subtree(at).contains(&control)
        };
        let is_described = || {
            let next = (last + 1..control.max(last + 1))
                .iter()
                .map(|at| &document.nodes[at])
                .find(|node| node.is_text() || node.is_control());
            next.is_some_and(|next| next.is_text() && next.name.contains(char::is_alphabetic))
        };
        let record = &document.nodes[node.record];
        let is_on_one_line = node.record != NodeIndex::ROOT
            && document.nodes[last].record == node.record
            && record.text_len <= MAX_ONE_LINE_LEN
            && !record.contents.intersects(Contents::STRUCTURE);
        if !document.ancestors(last).take(4).any(is_needed) && (is_on_one_line || !is_described()) {
            texts.into_iter().for_each(|text| document.nodes[text].flags.insert(Flags::REPEATED));
        }
    }
}

/// Lets the first text or control of each row that stands out, and is no control, lead to that row.
fn link_marked_rows(document: &mut Document) {
    for row in document.nodes.indexes() {
        let node = &document.nodes[row];
        if node.is_control() || node.marks().is_empty() || node.contents.contains(Contents::TABLE) {
            continue;
        }
        let is_printed = |node: &Node| (node.is_text() || node.is_control()) && !node.is(Flags::REPEATED);
        if let Some(first) = document.subtree(row).iter().find(|&at| is_printed(&document.nodes[at])) {
            let inferred: &mut Inferred = document.nodes[first].inferred.get_or_insert_default();
            inferred.opens_row.get_or_insert(row);
        }
    }
}

/// The last steps, which must not affect the lines: fields move to where their labels were, and rows and anchors get
/// their kind.
pub(super) fn finish(document: &mut Document) {
    link_marked_rows(document);
    for line in document.lines.indexes() {
        let spans = document.lines[line].spans.clone();
        for at in spans.clone() {
            let Span::Control(control) = document.spans[at] else { continue };
            let Some(label) = hidden_label(document, control).filter(|&label| label < control) else { continue };
            let is_after_label = |span: &Span| span.node().is_none_or(|node| node > label);
            let between = document.spans[spans.start..at].iter().rev().take_while(|span| is_after_label(span)).count();
            let description = (at - between..at).find(|&span| document.spans[span].node().is_some());
            let is_text = |span: &Span| !matches!(span, Span::Control(_) | Span::NextCell);
            if let Some(first) = description.filter(|&first| document.spans[first..at].iter().all(is_text)) {
                document.spans[first..=at].rotate_right(1);
            }
        }
    }
    for node_index in document.controls_among(document.nodes.range()).collect::<Vec<_>>() {
        let holds_controls =
            || document.controls_among(node_index + 1..document.nodes[node_index].end()).next().is_some();
        let node = &document.nodes[node_index];
        let role = match node.fact(|facts| facts.clickable) {
            _ if node.role != Role::Generic => continue,
            Some(Clickable::Anchor) => Role::Link,
            Some(Clickable::Pointer | Clickable::Listener) if holds_controls() => Role::ClickableRow,
            _ => continue,
        };
        let node = &mut document.nodes[node_index];
        node.inferred.get_or_insert_default().declared.get_or_insert((node.role, node.name.clone()));
        node.role = role;
    }
}

fn hidden_label(document: &Document, control: NodeIndex) -> Option<NodeIndex> {
    let text = document.related(control, document.nodes[control].fact(|facts| facts.label_texts.first().copied())?)?;
    document.nodes[text].is(Flags::REPEATED).then_some(text)
}
