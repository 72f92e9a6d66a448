//! Finds where a redrawn page first shows another subject: another title, project, month or selected tab.
//!
//! A control means what the texts before it and just after it say. So the texts outside the records are aligned
//! between the two pages, and a text that was replaced ends the identity of the controls that it may describe. A text
//! that only came or went, such as a toast, and a count that changed do not.

use std::ops::Range;

use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::text_kind::{TextKind, is_numbered_label, is_toggled, mask_clocks, text_kind};
use crate::document::{Document, Node};
use crate::flags::{Contents, Flags};
use crate::indexes::{IndexRange, NodeIndex};
use crate::role::Role;
use crate::text::{hash, without_numbers};

/// A toolbar comes before its subject, so this many texts after a control may describe it too.
const TEXTS_AFTER: usize = 6;
/// A control with more than an icon, a text and a count is a card, and its texts count one by one.
const MAX_NAME_PARTS: u32 = 3;
/// How many like controls beside one are looked at, to tell whether they are a menu.
const MAX_COMPARED_PEERS: usize = 30;
/// Aligning takes time with the square of this. If more texts differ, all of them count as replaced.
const MAX_ALIGNED: usize = 1000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Heading,
    Text,
    /// The name of a control, which may show a choice, as a project switcher does.
    Name,
    Value,
    /// That a tab, a link or an option is the current one.
    Selection,
}

struct Item {
    node: NodeIndex,
    kind: Kind,
    hash: u64,
}

pub(super) struct Surroundings {
    /// The old page's items, other than the names of controls.
    texts: Vec<NodeIndex>,
    first_replaced_text: Option<NodeIndex>,
    first_moved_selection: Option<NodeIndex>,
}

impl Surroundings {
    /// `target` is the element of `before` that was acted on.
    pub fn compare(before: &Document, after: &Document, target: Option<NodeIndex>) -> Self {
        let (old, new) = (items(before), items(after));
        let first_replaced = |is_selection: bool| {
            let [old, new] = [&old, &new].map(|items| {
                items.iter().filter(|item| (item.kind == Kind::Selection) == is_selection).collect::<Vec<_>>()
            });
            differing_runs(&old, &new).into_iter().find_map(|(lost, gained)| {
                let (lost, gained) = (&old[lost], &new[gained]);
                let is_replaced = |item: &&&Item| match (item.kind, lost, gained) {
                    (Kind::Heading | Kind::Selection, ..) => true,
                    (Kind::Text, ..) => gained.iter().any(|new| matches!(new.kind, Kind::Text | Kind::Heading)),
                    // What the user has typed is no other subject. What the user has chosen may be.
                    (Kind::Value, ..) => Some(item.node) != target || before.nodes[item.node].is(Flags::SELECT),
                    (Kind::Name, [_], [new]) => {
                        Some(item.node) != target
                            && !is_toggled(&before.nodes[item.node].name, &after.nodes[new.node].name)
                    }
                    // A toolbar that swaps its buttons has the same subject, but a trail of links has not.
                    (Kind::Name, ..) => {
                        before.nodes[item.node].role == Role::Link
                            && gained.iter().any(|new| after.nodes[new.node].role == Role::Link)
                    }
                };
                lost.iter().find(is_replaced).map(|item| item.node)
            })
        };
        Self {
            first_replaced_text: first_replaced(false),
            first_moved_selection: first_replaced(true),
            texts: old.iter().filter(|item| item.kind != Kind::Name).map(|item| item.node).collect(),
        }
    }

    pub fn has_replaced_text(&self) -> bool {
        self.first_replaced_text.is_some()
    }

    /// Whether the texts before a node of the old page are the same.
    pub fn same_texts_before(&self, node: NodeIndex) -> bool {
        self.first_replaced_text.is_none_or(|first| first > node)
    }

    /// Whether the texts and the selected tabs before a node of the old page are the same.
    pub fn same_before(&self, node: NodeIndex) -> bool {
        self.same_texts_before(node) && self.first_moved_selection.is_none_or(|first| first > node)
    }

    /// The same, and the texts between it and `list` too. A toolbar over a list is about that list.
    pub fn same_up_to(&self, node: NodeIndex, list: NodeIndex) -> bool {
        self.same_around(node) || (self.same_before(node) && self.same_texts_before(list))
    }

    /// The same, and the first texts after it too.
    pub fn same_around(&self, node: NodeIndex) -> bool {
        let following = self.texts.partition_point(|&text| text <= node);
        let last = self.texts.get(following + TEXTS_AFTER - 1).or(self.texts.last());
        self.same_before(node) && self.same_texts_before(last.map_or(node, |&last| last.max(node)))
    }
}

/// The runs that differ, as indexes into each side.
fn differing_runs(old: &[&Item], new: &[&Item]) -> Vec<(Range<usize>, Range<usize>)> {
    let [old, new] = [old, new].map(|items| items.iter().map(|item| item.hash).collect::<Vec<_>>());
    let head = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(a, b)| a == b).count();
    if old.len().max(new.len()) - head - tail > MAX_ALIGNED {
        return vec![(head..old.len() - tail, head..new.len() - tail)];
    }
    let operations = capture_diff_slices(Algorithm::Myers, &old, &new).into_iter();
    operations.filter(|op| !matches!(op, DiffOp::Equal { .. })).map(|op| (op.old_range(), op.new_range())).collect()
}

fn items(document: &Document) -> Vec<Item> {
    let (mut items, mut skip_until) = (Vec::new(), NodeIndex::ROOT);
    for (index, node) in document.nodes.enumerate() {
        let mut add = |kind, text: &str| items.push(Item { node: index, kind, hash: hash((kind, text)) });
        if index < skip_until || node.is(Flags::TRANSPARENT) {
            continue;
        }
        if is_selected(node) {
            add(Kind::Selection, &without_counts(without_badge(document, index)));
        }
        if node.role.is_message()
            || matches!(node.role, Role::Menu | Role::Tooltip)
            || is_actionable_record(document, index)
        {
            // Only which of its parts is selected says anything about the rest of the page.
            let selected = (index + 1..node.end()).iter().filter(|&part| is_selected(&document.nodes[part]));
            selected.for_each(|part| add(Kind::Selection, &without_counts(without_badge(document, part))));
            skip_until = node.end();
        } else if node.role == Role::Heading {
            add(Kind::Heading, &without_counts(&node.name));
            skip_until = node.end();
        } else if node.is_control() && (node.role.takes_text() || node.is(Flags::SELECT)) {
            add(Kind::Value, node.value());
            skip_until = node.end();
        } else if node.is_control() && node.leaf_count <= MAX_NAME_PARTS {
            add(Kind::Name, &without_counts(without_badge(document, index)));
            skip_until = node.end();
        } else if node.is_text() {
            add(Kind::Text, &without_counts(&node.name));
        }
    }
    items
}

fn is_selected(node: &Node) -> bool {
    let is_marked = node.is(Flags::SELECTED) || (node.role == Role::Radio && node.is(Flags::CHECKED));
    (is_marked && matches!(node.role, Role::Tab | Role::Radio | Role::TreeItem))
        || node.fact(|facts| facts.current.then_some(())).is_some()
}

/// A row or a card with controls of its own, as against a pair of a label and a value, or a link in a trail.
pub(super) fn is_actionable_record(document: &Document, index: NodeIndex) -> bool {
    let node = &document.nodes[index];
    node.is(Flags::RECORD)
        && (node.is_control() || node.contents.intersects(Contents::CONTROL))
        && node.leaf_count > 1
        && document.memberships.contains_key(&index)
        // A menu's item is no record just because it has a badge for now.
        && !(node.is_control() && node.is(Flags::BOILERPLATE) && without_badge(document, index) != &*node.name)
}

/// A control's name without the count that a tab or an item of a menu shows after its text, in a box of its own.
pub(super) fn without_badge(document: &Document, control: NodeIndex) -> &str {
    let node = &document.nodes[control];
    let texts = || document.subtree(control).iter().filter(|&at| document.nodes[at].is_text());
    let Some(last) = (2..=MAX_NAME_PARTS).contains(&node.leaf_count).then(|| texts().next_back()).flatten() else {
        return &node.name;
    };
    let count = document.nodes[last].name.trim();
    let is_count = count.trim_end_matches(['+', 'k', 'K']).replace([',', '.'], "").parse::<u32>().is_ok();
    let has_own_box =
        document.nodes[last].parent() != control && document.nodes[document.nodes[last].parent()].leaf_count == 1;
    let around = document.ancestors(control).take(2).last().map(|around| document.subtree(around)).unwrap_or_default();
    let others = || document.controls_among(around.clone()).filter(|&at| at != control);
    let peers = || others().filter(|&at| document.nodes[at].role == node.role).take(MAX_COMPARED_PEERS);
    // The tree may lack the count's box. Then only the items of a menu are told apart by their words alone.
    let is_in_menu = || {
        let words = without_numbers(&node.name);
        peers().count() > 1 && peers().all(|at| without_numbers(&document.nodes[at].name) != words)
    };
    let is_badge =
        is_count && !is_numbered_label(&node.name) && (has_own_box && peers().next().is_some() || is_in_menu());
    node.name.strip_suffix(count).map(str::trim_end).filter(|_| is_badge).unwrap_or(&node.name)
}

/// A text without its clocks, and without its numbers unless they say which thing it is.
pub(super) fn without_counts(text: &str) -> String {
    let text = mask_clocks(text);
    let is_count = text.contains('(') || text.starts_with(char::is_numeric) || text.contains(": ");
    let identifies = || text_kind(&text) == TextKind::Id || is_numbered_label(&text);
    if (is_count || text_kind(&text) == TextKind::Quantity) && !identifies() { without_numbers(&text) } else { text }
}
