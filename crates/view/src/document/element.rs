//! What is told of one element: its role, name, value, states and the actions that suit it.

use serde::Serialize;

use super::{Document, Node, controls};
use crate::facts::{CanvasText, Clickable, ElementId};
use crate::flags::Flags;
use crate::role::Role;
use crate::text::{shorten, tidy};

const LONGEST_BORROWED_NAME: usize = 80;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ElementInfo {
    #[serde(skip)]
    pub id: ElementId,
    pub role: String,
    pub name: String,
    /// Never a password's.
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

impl Document {
    pub(crate) fn describe(&self, place: usize) -> ElementInfo {
        let node = &self.nodes[place];
        let has_value = node.role.takes_text() && !self.is_password(place) || !node.value().is_empty();
        let owned = |words: Vec<&str>| words.into_iter().map(str::to_owned).collect();
        ElementInfo {
            id: node.id,
            role: node.role.word().to_owned(),
            name: self.name_of(place),
            value: has_value.then(|| self.value_of(place)),
            states: owned(self.states(place)),
            actions: owned(actions(node)),
            url: (node.role == Role::Link && !node.url().is_empty()).then(|| node.url().to_owned()),
            canvas_text: node.fact(|facts| facts.canvas.as_ref()?.texts.first().cloned()),
        }
    }

    /// Its own name, or for what is no control and has none, its first words.
    pub(crate) fn name_of(&self, place: usize) -> String {
        let node = &self.nodes[place];
        if node.is_control() || node.has_name() {
            tidy(&node.name)
        } else {
            shorten(&self.text_in(place, 4 * LONGEST_BORROWED_NAME), LONGEST_BORROWED_NAME)
        }
    }

    pub(crate) fn value_of(&self, place: usize) -> String {
        let node = &self.nodes[place];
        match node.role {
            Role::Progress | Role::Meter => controls::without_float_noise(node.value()),
            _ => node.value().to_owned(),
        }
    }

    pub(crate) fn is_password(&self, place: usize) -> bool {
        let node = &self.nodes[place];
        node.is(Flags::FILLED) || node.fact(|facts| facts.input_type.as_deref()) == Some("password")
    }

    pub(crate) fn states(&self, place: usize) -> Vec<&'static str> {
        const WORDS: [(Flags, &str); 13] = [
            (Flags::FILLED, "filled"),
            (Flags::CHECKED, "checked"),
            (Flags::MIXED, "mixed"),
            (Flags::PRESSED, "pressed"),
            (Flags::SELECTED, "selected"),
            (Flags::EXPANDED, "expanded"),
            (Flags::COLLAPSED, "collapsed"),
            (Flags::REQUIRED, "required"),
            (Flags::INVALID, "invalid"),
            (Flags::READONLY, "readonly"),
            (Flags::DISABLED, "disabled"),
            (Flags::BUSY, "busy"),
            (Flags::MULTIPLE, "multiple"),
        ];
        let node = &self.nodes[place];
        let mut flags = node.flags;
        if node.role == Role::Combobox {
            flags.remove(Flags::COLLAPSED);
        }
        if !node.role.is_field() {
            flags.remove(Flags::READONLY | Flags::REQUIRED);
        }
        let mut states: Vec<_> =
            WORDS.iter().filter(|(flag, _)| flags.contains(*flag)).map(|(_, word)| *word).collect();
        states.extend(node.fact(|facts| facts.current.then_some("current")));
        states.extend(node.fact(|facts| match facts.clickable? {
            Clickable::Draggable => Some("draggable"),
            Clickable::DropZone => Some("dropzone"),
            _ => None,
        }));
        states
    }

    /// The options of a native `select`.
    pub(crate) fn select_options(&self, select: usize) -> impl Iterator<Item = &Node> {
        let is_select = self.nodes[select].is(Flags::SELECT);
        let inside = &self.nodes[if is_select { self.subtree(select) } else { 0..0 }];
        inside.iter().filter(|option| option.role == Role::Option)
    }
}

/// Whether a link's address says where it leads.
pub(crate) fn leads_somewhere(url: &str) -> bool {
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
        role if role.takes_text() && !node.is(Flags::READONLY) => vec!["fill", "type", "clear"],
        _ => vec!["click"],
    }
}
