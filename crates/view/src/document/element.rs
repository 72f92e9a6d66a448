//! Describes one element: its role, name, value, states and supported actions.

use serde::Serialize;

use super::model::Document;
use super::node::Node;
use super::state::{FLAG_STATES, State};
use crate::facts::{CanvasText, Clickable, Display, ElementId};
use crate::flags::{Contents, Flags};
use crate::indexes::NodeIndex;
use crate::role::Role;
use crate::text::{clean_text, shorten};

const MAX_BORROWED_NAME_LEN: usize = 80;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ElementInfo {
    #[serde(skip)]
    pub id: ElementId,
    pub role: String,
    pub name: String,
    /// The name that a view prints, which may be the label beside it.
    #[serde(skip)]
    pub printed_name: String,
    /// The label beside it on the screen, or the tooltip or meaning of its icon.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// The role that it is drawn as, where that is not `role`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub looks_like: Option<String>,
    /// Always `None` for a password.
    pub value: Option<String>,
    pub states: Vec<String>,
    pub actions: Vec<String>,
    /// A link's address.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// Where and how a text on a canvas is drawn.
    #[serde(rename = "canvas", skip_serializing_if = "Option::is_none")]
    pub canvas_text: Option<CanvasText>,
}

/// Whether a link's URL is a real destination, and not `#`, a script or data.
pub(crate) fn is_navigable_url(url: &str) -> bool {
    !(url.is_empty() || url.ends_with('#') || url.starts_with("javascript:") || url.starts_with("data:"))
}

fn actions(node: &Node) -> Vec<&'static str> {
    match node.role {
        _ if node.is(Flags::DISABLED) || !node.is_control() => vec![],
        _ if node.is(Flags::SELECT) => vec!["select"],
        _ if node.fact(|facts| facts.input_type.as_deref()) == Some("file") => vec!["upload"],
        _ if node.fact(|facts| facts.clickable) == Some(Clickable::Draggable) => vec!["click", "drag"],
        Role::Combobox if node.is(Flags::EDITABLE) => vec!["click", "fill", "type", "select"],
        Role::Combobox => vec!["click", "select"],
        Role::Picker | Role::Slider => vec!["fill"],
        Role::Radio | Role::MenuRadio => vec!["click", "check"],
        role if role.is_checkable() => vec!["click", "check", "uncheck"],
        _ if node.fact(|facts| facts.on).is_some() && node.role == Role::Button => vec!["click", "check", "uncheck"],
        role if role.takes_text() && !node.is(Flags::READONLY) => vec!["fill", "type", "clear"],
        _ => vec!["click"],
    }
}

/// Chrome keeps a number as an `f32` and writes it as an `f64`.
pub(super) fn without_float_noise(value: &str) -> String {
    match value.parse::<f64>() {
        Ok(number) if value.contains('.') && value.len() > 12 && f64::from(number as f32) == number => {
            (number as f32).to_string()
        }
        _ => value.to_owned(),
    }
}

/// The text in a subtree, with a space wherever boxes meet. It stops soon after `limit` bytes.
pub(crate) fn subtree_text(document: &Document, root: NodeIndex, limit: usize) -> String {
    text_without(document, root, limit, &[])
}

/// As [`subtree_text`], without the subtrees in `skipped`, which is sorted.
pub(crate) fn text_without(document: &Document, root: NodeIndex, limit: usize, skipped: &[NodeIndex]) -> String {
    let mut text = String::new();
    let (mut box_ends, mut is_struck) = (Vec::new(), false);
    let mut node_index = root;
    // A cell's value is what shows in it, and not a tooltip that waits there.
    let is_seen = |node: &Node| node.is_text() && !node.is(Flags::TRANSPARENT);
    let hides_unseen =
        document.nodes[root].role.is_cell() && document.nodes.slice(document.subtree(root)).iter().any(is_seen);
    while node_index < document.nodes[root].end() && text.len() <= limit {
        let node = &document.nodes[node_index];
        let is_folded = node.folded_into().is_some() && document.nodes[root].folded_into().is_none();
        if is_folded || hides_unseen && node.is(Flags::TRANSPARENT) && node.role == Role::Text {
            node_index += 1;
            continue;
        } else if skipped.binary_search(&node_index).is_ok() {
            text.push(' ');
            node_index = node.end();
            continue;
        }
        let is_box = node.display() != Display::Inline;
        if is_box || box_ends.last().is_some_and(|&end| end <= node_index) {
            text.push_str(if text.ends_with(' ') { "" } else { " " });
            box_ends.truncate(box_ends.partition_point(|&end| end > node_index));
            box_ends.extend(is_box.then(|| node.end()));
        }
        let named_only = node.is_picture() || (node.is_control() && !node.contents.contains(Contents::TEXT));
        if node.role.takes_text() || node.is(Flags::SELECT) || node.is_control() && node.widget().is_some() {
            text.push_str(node.value());
        } else if node.role == Role::Text || named_only {
            // An old price that touches the new one is no part of it.
            let was_struck = std::mem::replace(&mut is_struck, node.is(Flags::STRUCK));
            let is_parted = was_struck != is_struck && joins_digits(&text, &node.name);
            text.push_str(if is_parted { " " } else { superscript_mark(document, node_index, &text) });
            text.push_str(&node.name);
        }
        node_index =
            if node.is(Flags::SELECT) || (named_only && node.has_name()) { node.end() } else { node_index + 1 };
    }
    clean_text(&text)
}

fn joins_digits(before: &str, after: &str) -> bool {
    before.ends_with(char::is_numeric) && after.starts_with(char::is_numeric)
}

/// `^` for a raised exponent that follows `before`, or 10² would read as 102.
pub(crate) fn superscript_mark(document: &Document, text: NodeIndex, before: &str) -> &'static str {
    let node = &document.nodes[text];
    let is_first = text == node.parent() + 1 || joins_digits(before, &node.name);
    let is_raised = document.nodes[node.parent()].role == Role::Superscript && is_first;
    if is_raised && is_exponent(before.chars().last(), &node.name) { "^" } else { "" }
}

/// Whether a raised text would run into what it follows and change its meaning, unlike `st` after `1` or `[3]`.
pub(super) fn is_exponent(before: Option<char>, raised: &str) -> bool {
    let bare = raised.trim_end().trim_start_matches(['-', '−', '–', '+']);
    let is_variable = matches!(bare, "n" | "x" | "k" | "i" | "t");
    (bare.starts_with(char::is_numeric) || is_variable) && before.is_some_and(|c| c.is_alphanumeric() || c == ')')
}

pub(crate) fn element_info(document: &Document, node_index: NodeIndex) -> ElementInfo {
    let node = &document.nodes[node_index];
    let has_value = node.role.takes_text() && !is_password(document, node_index) || !node.value().is_empty();
    let owned = |words: Vec<&str>| words.into_iter().map(str::to_owned).collect();
    let (role, declared_name) = node.declared();
    let label = node.fact(|facts| facts.label.as_deref()).or(node.clue()).map(clean_text);
    let name =
        if *declared_name == *node.name { display_name(document, node_index) } else { clean_text(declared_name) };
    ElementInfo {
        id: node.id,
        role: role.word().to_owned(),
        name: if name.is_empty() { label.clone().unwrap_or_default() } else { name },
        printed_name: clean_text(&node.name),
        label,
        looks_like: (role != node.role).then(|| node.role.word().to_owned()),
        value: has_value.then(|| display_value(document, node_index)),
        states: owned(state_words(document, node_index).collect()),
        actions: owned(actions(node)),
        url: (node.role == Role::Link && !node.url().is_empty()).then(|| node.url().to_owned()),
        canvas_text: node.fact(|facts| facts.canvas.as_ref()?.texts.first().cloned()),
    }
}

/// Its accessible name; for an unnamed non-control, the start of its text.
pub(crate) fn display_name(document: &Document, node_index: NodeIndex) -> String {
    let node = &document.nodes[node_index];
    if node.is_control() || node.has_name() {
        clean_text(&node.name)
    } else {
        shorten(&subtree_text(document, node_index, 4 * MAX_BORROWED_NAME_LEN), MAX_BORROWED_NAME_LEN)
    }
}

pub(crate) fn display_value(document: &Document, node_index: NodeIndex) -> String {
    let node = &document.nodes[node_index];
    match node.role {
        Role::Progress | Role::Meter => without_float_noise(node.value()),
        _ => node.value().to_owned(),
    }
}

pub(crate) fn is_password(document: &Document, node_index: NodeIndex) -> bool {
    let node = &document.nodes[node_index];
    node.is(Flags::FILLED) || node.fact(|facts| facts.input_type.as_deref()) == Some("password")
}

pub(crate) fn element_states(document: &Document, node_index: NodeIndex) -> Vec<State> {
    let node = &document.nodes[node_index];
    let mut flags = node.flags;
    if node.role == Role::Combobox {
        flags.remove(Flags::COLLAPSED);
    }
    if !node.role.is_field() {
        flags.remove(Flags::READONLY | Flags::REQUIRED);
    }
    let mut states: Vec<_> =
        FLAG_STATES.iter().filter(|(flag, _)| flags.contains(*flag)).map(|(_, state)| *state).collect();
    states.extend(node.fact(|facts| facts.current.then_some(State::Current)));
    states.extend(node.fact(|facts| match facts.clickable? {
        Clickable::Draggable => Some(State::Draggable),
        Clickable::DropZone => Some(State::Dropzone),
        _ => None,
    }));
    states
}

/// The options of a native `select`.
pub(crate) fn select_options(document: &Document, select: NodeIndex) -> impl Iterator<Item = &Node> {
    let is_select = document.nodes[select].is(Flags::SELECT);
    let inside = if is_select { document.nodes.slice(document.subtree(select)) } else { &[] };
    inside.iter().filter(|option| option.role == Role::Option)
}

pub(crate) fn state_words(document: &Document, node_index: NodeIndex) -> impl Iterator<Item = &str> {
    let mut words: Vec<&str> = element_states(document, node_index).into_iter().map(State::word).collect();
    for mark in document.nodes[node_index].marks() {
        words.extend(Some(mark.as_str()).filter(|mark| !words.contains(mark)));
    }
    words.into_iter()
}

impl ElementInfo {
    /// The role that a view prints.
    pub fn seen_role(&self) -> &str {
        self.looks_like.as_deref().unwrap_or(&self.role)
    }

    /// Its role and its name, as a view has them.
    pub fn as_printed(&self) -> (String, String) {
        let role =
            if self.seen_role() == "generic" && !self.actions.is_empty() { "clickable" } else { self.seen_role() };
        (role.to_owned(), if self.printed_name.is_empty() { &self.name } else { &self.printed_name }.clone())
    }

    pub fn has_state(&self, state: State) -> bool {
        self.states.iter().any(|word| word == state.word())
    }
}
