//! Splits a card into its fields: each run of text, link, picture and control.

use super::slot::Slot;
use crate::document::{Document, asides, display_value, is_navigable_url, superscript_mark, text_without};
use crate::facts::Display;
use crate::flags::{Contents, Flags};
use crate::indexes::{IndexRange, NodeIndex};
use crate::role::Role;
use crate::text::{clean_text, collapse, hash};
use crate::words::vocabulary::SEPARATOR_CHARS;

const MAX_FIELDS: usize = 64;
/// A block with more text than this is a sentence, whose links are no fields of their own.
const MAX_PHRASE_LEN: u32 = 140;

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Field {
    /// The roles from the card down to it, and later the group of its slot.
    pub path: u64,
    pub slot: Slot,
    pub role: Role,
    pub text: String,
    /// Bytes at the start that may be its label, as `by ` and `Price: ` are.
    pub label: usize,
    pub url: Option<String>,
    pub is_struck: bool,
}

/// The text of a cell or a control. A checkbox gives its state, and a field its value.
pub(super) fn words_in(document: &Document, root: NodeIndex) -> String {
    let node = &document.nodes[root];
    let mut controls = document.controls_among(document.subtree(root)).map(|node_index| &document.nodes[node_index]);
    if let Some(boxes) = checkboxes_in(document, root).filter(|_| node.leaf_count == 1 || node.role.is_cell()) {
        let labelled =
            |&(is_checked, ref label): &(bool, String)| format!("{}{label}", if is_checked { "[x] " } else { "" });
        return match &boxes[..] {
            [(is_checked, label)] if label.is_empty() => is_checked.to_string(),
            _ => boxes.iter().map(labelled).collect::<Vec<_>>().join(", "),
        };
    }
    match (controls.next(), node.leaf_count) {
        (Some(only), 1) if only.role.is_field() => clean_text(only.value()),
        (Some(only), _) if only.role == Role::Link && only.text_len == node.text_len => {
            // A title that is cut short is often whole in its tooltip.
            let text = text_without(document, root, usize::MAX, &asides(document, root, false));
            let whole = only.details.iter().map(|details| &*details.description).chain([&*only.name]);
            let start = text.strip_suffix("...").or(text.strip_suffix('…')).map(str::trim_end);
            start.and_then(|start| whole.map(clean_text).find(|whole| whole.starts_with(start))).unwrap_or(text)
        }
        _ if matches!(node.role, Role::Progress | Role::Meter) => display_value(document, root),
        _ => text_without(document, root, usize::MAX, &asides(document, root, false)),
    }
}

/// The state and the visible label of each checkbox in a cell that has nothing else, but for a button around one.
pub(super) fn checkboxes_in(document: &Document, root: NodeIndex) -> Option<Vec<(bool, String)>> {
    let controls = || document.controls_among(document.subtree(root));
    let boxes: Vec<NodeIndex> = controls().filter(|&at| document.nodes[at].role.is_checkable()).collect();
    let holds_box = |at: NodeIndex| boxes.iter().any(|check| document.subtree(at).contains(check));
    if boxes.is_empty() || !controls().all(holds_box) {
        return None;
    }
    let is_beside = |&at: &NodeIndex| {
        document.nodes[at].is_text() && boxes.iter().all(|&check| !document.subtree(check).contains(&at))
    };
    let texts = document.subtree(root).iter().filter(is_beside).map(|at| clean_text(&document.nodes[at].name));
    let texts: Vec<String> = texts.filter(|text| !text.is_empty()).collect();
    let names: Vec<String> = boxes.iter().map(|&at| clean_text(&document.nodes[at].name)).collect();
    let is_labelled = !texts.is_empty();
    let state = |(&at, name): (&NodeIndex, &String)| {
        (document.nodes[at].is(Flags::CHECKED), if is_labelled { name.clone() } else { String::new() })
    };
    let is_all_said = texts.iter().all(|text| names.iter().any(|name| name.contains(text)));
    (is_all_said && (is_labelled || boxes.len() == 1)).then(|| boxes.iter().zip(&names).map(state).collect())
}

pub(super) fn address_in(document: &Document, root: NodeIndex) -> Option<&str> {
    let links = document.nodes.slice(document.subtree(root)).iter().filter(|node| node.role == Role::Link);
    links.map(|link| link.url()).find(|url| is_navigable_url(url))
}

pub(super) fn card_fields(document: &Document, card: NodeIndex) -> Vec<Field> {
    let mut fields: Vec<Field> = Vec::new();
    // The open boxes: where each ends, its path, and whether it breaks a run of text.
    let mut open: Vec<(NodeIndex, u64, bool)> = Vec::new();
    let mut in_run = false;
    let mut link: Option<(NodeIndex, &str)> = None;
    let mut node_index = card;
    while node_index < document.nodes[card].end() {
        let node = &document.nodes[node_index];
        while let Some((_, _, is_box)) = open.pop_if(|(end, _, _)| *end <= node_index) {
            in_run &= !is_box;
        }
        let around = open.last().map_or(0, |&(_, path, _)| path);
        // Whether a generic wrapper is in the tree depends on its content, so wrappers do not count in the path.
        let is_plain = matches!(node.role, Role::Generic | Role::Text) || node_index == card;
        let path = if is_plain { around } else { hash((around, node.role)) };
        if node.role == Role::Link && is_navigable_url(node.url()) {
            link = Some((node.end(), node.url()));
        }
        let is_struck = node.is(Flags::STRUCK);
        let slot = || {
            let inner = document.subtree(node_index).iter().find(|&at| document.nodes[at].is_text());
            Slot::of(document, inner.filter(|_| node.leaf_count == 1).unwrap_or(node_index), card)
        };
        let mut field =
            Field { path, slot: Slot::default(), role: node.role, text: String::new(), label: 0, url: None, is_struck };
        let is_prose = node.text_len > MAX_PHRASE_LEN && node_index != card && is_one_block(document, node_index);
        let is_whole = node.is_picture()
            || is_prose
            || node.role == Role::Heading
            || node.is_control() && (node.leaf_count == 1 || is_one_block(document, node_index));
        if node.is_text() && !node.is_control() {
            let is_label = node.is(Flags::REPEATED) && document.nodes[node.parent()].role == Role::Label;
            match fields.last_mut().filter(|_| in_run) {
                _ if is_label => {}
                Some(last) if last.is_struck == is_struck => {
                    if last.label == 0 && (last.text.ends_with([' ', ':']) || node.name.starts_with(' ')) {
                        last.label = last.text.len();
                    }
                    last.text.push_str(superscript_mark(document, node_index, &last.text));
                    last.text.push_str(&collapse(&node.name));
                }
                _ => {
                    field.role = document.nodes[node.parent()].role;
                    (field.text, field.slot) = (collapse(&node.name), slot());
                    field.url = link.take().filter(|&(end, _)| node_index < end).map(|(_, url)| url.to_owned());
                    fields.push(field);
                }
            }
            in_run = !is_label;
        } else if node.leaf_count > 0 && is_whole {
            (field.text, field.slot) = (words_in(document, node_index), slot());
            field.role = if node.is_picture() || node.contents == Contents::IMAGE | Contents::LINK {
                Role::Image
            } else {
                node.role
            };
            let outer = link.take_if(|_| !node.is_picture()).filter(|&(end, _)| node_index < end).map(|(_, url)| url);
            field.url = address_in(document, node_index).filter(|_| !is_prose).or(outer).map(str::to_owned);
            fields.extend((!node.is(Flags::REPEATED) || !node.is_control()).then_some(field));
            in_run = false;
        } else if node.leaf_count > 0 {
            let is_box = node.display() != Display::Inline || node.role == Role::Phrase;
            in_run &=
                !is_box || fields.last().is_some_and(|last| last.text.ends_with(' ') && node.role == Role::Phrase);
            open.push((node.end(), path, is_box && node.role != Role::Phrase));
            node_index += 1;
            continue;
        } else if !(in_run && fields.last().is_some_and(|last| last.text.trim_end().ends_with(':'))) {
            // A white space node separates two elements, and ends the run.
            in_run &= node.role != Role::Text && node.role != Role::LineBreak && node.display() == Display::Inline;
        }
        node_index = node.end();
    }
    finish(fields)
}

fn is_one_block(document: &Document, node_index: NodeIndex) -> bool {
    let inside = document.nodes.slice(node_index + 1..document.nodes[node_index].end());
    !document.nodes[node_index].contents.intersects(Contents::STRUCTURE)
        && inside.iter().all(|inner| inner.display() == Display::Inline || inner.leaf_count == 0)
}

/// Drops separators and pictures that only repeat a text, and puts what is beyond the limit in the last field.
fn finish(mut fields: Vec<Field>) -> Vec<Field> {
    for field in &mut fields {
        let label = clean_text(&field.text[..field.label]);
        field.text = clean_text(&field.text);
        let named = field.text.find(": ").map(|colon| colon + 1).filter(|&colon| colon <= 30);
        field.label = named.unwrap_or(if label.len() < field.text.len() { label.len() } else { 0 });
    }
    let texts: Vec<u64> =
        fields.iter().filter(|field| field.role != Role::Image).map(|field| hash(&field.text)).collect();
    let is_separator = |text: &str| text.chars().all(|c| SEPARATOR_CHARS.contains(c));
    fields.retain(|field| {
        let repeats = field.role == Role::Image && texts.contains(&hash(&field.text));
        !repeats && (!is_separator(&field.text) || field.url.is_some())
    });
    if fields.len() > MAX_FIELDS {
        let rest: Vec<String> = fields.drain(MAX_FIELDS..).map(|field| field.text).collect();
        fields[MAX_FIELDS - 1].text.push_str(&format!(" {}", rest.join(" ")));
    }
    fields
}

/// `name`, or `name 2` and so on if that is taken.
pub(super) fn unique(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut names = std::iter::once(name.to_owned()).chain((2..).map(|nth: usize| format!("{name} {nth}")));
    names.find(|name| !is_taken(name)).unwrap_or_default()
}
