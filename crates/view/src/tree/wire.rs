//! Reads Chrome's JSON in one pass, borrowing from it and skipping what no view uses.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use serde::Deserialize;
use serde::de::{Deserializer, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::node::{Details, TreeError, TreeNode};
use crate::facts::BackendId;
use crate::flags::Flags;
use crate::role::Role;
use crate::text::hash;

/// The nodes in the order of the reply, without `InlineTextBox` nodes.
#[derive(Default)]
pub(super) struct Reply {
    pub nodes: Vec<Linked>,
    pub children: Vec<u64>,
}

pub(super) struct Linked {
    pub id: u64,
    pub has_parent: bool,
    /// A range of [`Reply::children`].
    pub children: Range<usize>,
    pub node: TreeNode,
}

#[derive(Deserialize)]
struct Envelope<Nodes> {
    nodes: Nodes,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct WireNode<'a> {
    #[serde(borrow)]
    node_id: Scalar<'a>,
    parent_id: Scalar<'a>,
    child_ids: Vec<Scalar<'a>>,
    #[serde(rename = "backendDOMNodeId")]
    backend: BackendId,
    ignored: bool,
    role: Value<'a>,
    name: Value<'a>,
    value: Value<'a>,
    description: Value<'a>,
    properties: Vec<Property<'a>>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Property<'a> {
    #[serde(borrow)]
    name: Scalar<'a>,
    value: Value<'a>,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct Value<'a> {
    #[serde(borrow)]
    value: Scalar<'a>,
    related_nodes: Vec<Related>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Related {
    #[serde(rename = "backendDOMNodeId")]
    backend: BackendId,
}

/// A JSON value of any type, decoded only if it is used.
#[derive(Deserialize, Default, Clone, Copy)]
#[serde(transparent)]
struct Scalar<'a>(#[serde(borrow)] Option<&'a RawValue>);

impl<'a> Scalar<'a> {
    /// A string's text, or any other value as it is written.
    fn text(self) -> Cow<'a, str> {
        let json = self.0.map_or("", RawValue::get);
        match json.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            None => json.into(),
            Some(plain) if !plain.contains('\\') => plain.into(),
            // As bytes, because serde_json refuses a lone surrogate in a string.
            Some(_) => serde_json::Deserializer::from_str(json).deserialize_bytes(Lossy).unwrap_or_default().into(),
        }
    }

    fn id(self) -> u64 {
        let text = self.text();
        text.parse::<i64>().map_or_else(|_| hash(&text), i64::cast_unsigned)
    }
}

struct Lossy;

impl Visitor<'_> for Lossy {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
        const SURROGATE_LEAD_BYTE: u8 = 0xed;
        let mut text = String::with_capacity(bytes.len());
        for chunk in bytes.utf8_chunks() {
            text.push_str(chunk.valid());
            if chunk.invalid().first() == Some(&SURROGATE_LEAD_BYTE) {
                text.push(char::REPLACEMENT_CHARACTER);
            }
        }
        Ok(text)
    }
}

impl<'de> Deserialize<'de> for Reply {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Reply::default())
    }
}

impl<'de> Visitor<'de> for Reply {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of nodes")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut nodes: A) -> Result<Self, A::Error> {
        while let Some(wire) = nodes.next_element::<WireNode<'de>>()? {
            let role = Role::from_chrome(&wire.role.value.text());
            if role == Role::TextBox {
                continue;
            }
            let first_child = self.children.len();
            if !matches!(role, Role::Text | Role::LineBreak | Role::Marker) {
                self.children.extend(wire.child_ids.iter().map(|child| child.id()));
            }
            self.nodes.push(Linked {
                id: wire.node_id.id(),
                has_parent: wire.parent_id.0.is_some(),
                children: first_child..self.children.len(),
                node: compact(&wire, role),
            });
        }
        Ok(self)
    }
}

pub(super) fn parse(result: &[u8]) -> Result<Reply, TreeError> {
    Ok(serde_json::from_str::<Envelope<Reply>>(std::str::from_utf8(result)?)?.nodes)
}

/// Each node of a reply, as it is written there.
pub(crate) fn raw_nodes(result: &[u8]) -> Result<Vec<&RawValue>, TreeError> {
    Ok(serde_json::from_str::<Envelope<Vec<&RawValue>>>(std::str::from_utf8(result)?)?.nodes)
}

/// A raw node's role, name, value and description as one text. `None` for an `InlineTextBox`, which repeats its parent.
pub(crate) fn raw_words(node: &RawValue) -> Result<Option<String>, TreeError> {
    let wire: WireNode<'_> = serde_json::from_str(node.get())?;
    let words = [wire.role, wire.name, wire.value, wire.description].map(|value| value.value.text());
    Ok((Role::from_chrome(&words[0]) != Role::TextBox).then(|| words.join(" ")))
}

fn compact(wire: &WireNode<'_>, role: Role) -> TreeNode {
    let mut node = TreeNode { backend: wire.backend, ..TreeNode::default() };
    // `queryAXTree` gives an ignored node's role and name, and `getFullAXTree` does not. Both must read the same.
    if wire.ignored {
        node.flags = Flags::IGNORED;
        return node;
    }
    node.role = role;
    node.name = wire.name.value.text().into();
    let mut details = Details {
        value: wire.value.value.text().into(),
        description: wire.description.value.text().into(),
        ..Details::default()
    };
    for property in &wire.properties {
        let (name, value) = (property.name.text(), property.value.value.text());
        let mut related = property.value.related_nodes.iter().map(|related| related.backend);
        match &*name {
            "level" => node.level = value.parse().unwrap_or(0),
            "url" if role != Role::Image => details.url = value.into(),
            "valuetext" if !value.is_empty() => details.value = value.into(),
            "labelledby" => details.labelled_by.extend(related),
            "describedby" | "errormessage" => details.described_by.extend(related),
            "activedescendant" => details.active_descendant = related.next(),
            name => node.flags |= flag(name, &value),
        }
    }
    node.details = (details != Details::default()).then(|| Box::new(details));
    node
}

pub(super) fn flag(property: &str, value: &str) -> Flags {
    match (property, value) {
        ("invalid", "false") => Flags::VALIDATED,
        ("expanded", "false") => Flags::COLLAPSED,
        (_, "false" | "off" | "0" | "") => Flags::empty(),
        ("checked" | "pressed", "mixed") => Flags::MIXED,
        ("invalid", _) => Flags::VALIDATED | Flags::INVALID,
        ("disabled", _) => Flags::DISABLED,
        ("focusable", _) => Flags::FOCUSABLE,
        ("focused", _) => Flags::FOCUSED,
        ("editable", _) => Flags::EDITABLE,
        ("readonly", _) => Flags::READONLY,
        ("required", _) => Flags::REQUIRED,
        ("checked", _) => Flags::CHECKED,
        ("pressed", _) => Flags::PRESSED,
        ("selected", _) => Flags::SELECTED,
        ("expanded", _) => Flags::EXPANDED,
        ("modal", _) => Flags::MODAL,
        ("live", _) => Flags::LIVE,
        ("busy", _) => Flags::BUSY,
        ("multiselectable", _) => Flags::MULTIPLE,
        _ => Flags::empty(),
    }
}
