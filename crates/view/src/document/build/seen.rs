//! Gives controls the kind, name, value and state that a person sees, where the tree has others or none.

use rustc_hash::FxHashMap;

use crate::document::model::Document;
use crate::document::node::{Inferred, Node};
use crate::facts::{ElementFacts, Look};
use crate::flags::{Contents, Flags};
use crate::indexes::{IndexRange, NodeIndex};
use crate::role::Role;
use crate::text::{clean_text, comparable_text};
use crate::vocabulary::ICON_MEANINGS;

/// Returns true if a role or a name has changed, so that the subtrees' totals are out of date.
pub(super) fn apply(document: &mut Document) -> bool {
    let mut has_changed = false;
    let controls: Vec<NodeIndex> = document.controls_among(document.nodes.range()).collect();
    for &control in &controls {
        let node = &mut document.nodes[control];
        let Some(facts) = node.facts.take_if(|facts| is_drawn(facts)) else { continue };
        let (role, name) = (node.role, node.name.clone());
        node.facts = Some(facts.clone());
        apply_kind(node, &facts);
        apply_state(node, &facts);
        let is_relabelled = apply_label(node, &facts);
        if (role, &name) != (node.role, &node.name) {
            node.inferred.get_or_insert_default().declared = Some((role, name));
            has_changed = true;
        }
        if facts.choice.is_some() || is_relabelled && node.role.is_checkable() {
            // Its own text is its value and an arrow, or a tick.
            hide_own_texts(document, control);
        }
        if is_relabelled {
            hide_label(document, control, &facts);
        }
    }
    add_clues(document, &controls);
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
    let says_more = role.is_field() && node.role == Role::Button || role != Role::Button && node.role == Role::Item;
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
    match facts.label.as_deref().filter(|_| !facts.label_texts.is_empty()) {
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

/// A heading or a cell of a table keeps its text, and so does a label that can be clicked.
fn hide_label(document: &mut Document, control: NodeIndex, facts: &ElementFacts) {
    for &text in &facts.label_texts {
        let Some(text) = document.related(control, text) else { continue };
        let is_needed = |at: NodeIndex| {
            let node = &document.nodes[at];
            matches!(node.role, Role::Heading | Role::Cell | Role::GridCell | Role::ColumnHeader | Role::RowHeader)
                && !document.subtree(at).contains(&control)
        };
        if !document.ancestors(text).take(4).any(is_needed) {
            document.nodes[text].flags.insert(Flags::REPEATED);
        }
    }
}

/// What a sign such as `⚙`, or an icon's name such as `cog`, stands for. The first word is the usual one.
fn meanings(sign: &str) -> Option<&'static str> {
    let sign = sign.trim_matches(|c: char| c == '\u{fe0f}' || c == '\u{fe0e}' || c.is_whitespace());
    let has = |signs: &str| signs.split(' ').any(|listed| listed == sign);
    ICON_MEANINGS.iter().find(|(signs, _)| has(signs)).map(|(_, words)| *words)
}

/// Whether a name is a sign, a number, a letter or the name of an icon in a font, and so says little.
fn is_terse(node: &Node) -> bool {
    node.name.chars().filter(|c| c.is_alphabetic()).nth(1).is_none() || node.facts.as_ref().is_some_and(|f| f.ligature)
}

/// Adds a tooltip or an icon's meaning to each name that says little, or that other controls have too.
fn add_clues(document: &mut Document, controls: &[NodeIndex]) {
    let tooltip = |node: &Node| node.fact(|facts| facts.tooltip.as_deref()).map(clean_text);
    // For each name, the first tooltip, and whether another differs.
    let mut namesakes: FxHashMap<Box<str>, (String, bool)> = FxHashMap::default();
    for node in controls.iter().map(|&control| &document.nodes[control]) {
        let Some(tooltip) = tooltip(node) else { continue };
        let (first, differ) = namesakes.entry(node.name.clone()).or_insert_with(|| (tooltip.clone(), false));
        *differ |= *first != tooltip;
    }
    for &control in controls {
        let node = &mut document.nodes[control];
        let is_terse = is_terse(node);
        if !is_terse && node.fact(|facts| facts.tooltip.as_ref()).is_none() {
            continue;
        }
        let hint = node.fact(|facts| facts.hint.clone());
        let of_sign = meanings(&node.name).filter(|_| is_terse && !node.role.is_field());
        let of_hint = || hint.as_deref().and_then(|hint| meanings(hint).or_else(|| hint.split(' ').find_map(meanings)));
        let is_news = |text: &String| !comparable_text(&node.name).contains(&comparable_text(text));
        let is_wanted = is_terse || namesakes.get(&node.name).is_some_and(|(_, differ)| *differ);
        // A sign that every reader knows needs no gloss, but its meaning still finds it.
        let gloss = of_sign.filter(|_| node.name.chars().any(|c| !c.is_ascii() && !PLAIN_SIGNS.contains(c)));
        let clue = (tooltip(node).filter(|_| is_wanted))
            .or_else(|| hint.clone().filter(|_| is_terse))
            .or_else(|| gloss.and_then(|words| words.split(',').next()).map(str::to_owned))
            .filter(is_news);
        let meanings = of_sign.or_else(of_hint).unwrap_or_default();
        if clue.is_some() || !meanings.is_empty() {
            let inferred = node.inferred.get_or_insert_default();
            (inferred.clue, inferred.meanings) = (clue, meanings);
        }
    }
}

const PLAIN_SIGNS: &str = "×✕✖‹›«»←→−…";

/// Lets the first text or control of each row that stands out, and is no control, lead to that row.
pub(super) fn link_marked_rows(document: &mut Document) {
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
