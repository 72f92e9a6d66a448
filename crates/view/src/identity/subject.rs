//! Finds the parts of a page that are about something else now: another letter, project, month or tab.

use std::ops::Range;

use super::alignment::{Gap, Side};
use super::items::{Item, Kind, is_actionable_record, is_selected, is_small, listed_around};
use crate::document::Document;
use crate::flags::Flags;
use crate::indexes::{IndexRange, NodeIndex};
use crate::role::Role;
use crate::words::boundaries::has_words;
use crate::words::kinds::is_toggled;

/// A pane's title may have this many texts or fields before it, such as a trail or a logo.
const MAX_TEXTS_BEFORE_TITLE: usize = 1;
/// And a toolbar of this many controls.
const MAX_CONTROLS_BEFORE_TITLE: usize = 12;

/// Nodes of the old page whose subject has changed.
#[derive(Debug)]
pub(super) struct NewSubject {
    pub nodes: Range<NodeIndex>,
    pub sign: Sign,
}

/// What says so.
#[derive(Debug, Clone, Copy)]
pub(super) enum Sign {
    Title,
    /// The action's own choice, which may be only a form's first field.
    Choice,
    /// A plain text that the page replaced by itself, which may be only a news ticker.
    Update,
}

pub(super) fn new_subjects(old: &Side<'_>, new: &Side<'_>, gaps: &[Gap], target: Option<NodeIndex>) -> Vec<NewSubject> {
    let (before, after) = (old.document, new.document);
    let mut subjects = Vec::new();
    let mut add = |nodes, sign| subjects.push(NewSubject { nodes, sign });
    for (were, are) in gaps {
        let (lost, gained) = (possible_titles(old, were), possible_titles(new, are));
        for item in lost.iter().filter(|item| is_replaced(before, item, &lost, &gained, target)) {
            add(
                pane_of(before, item),
                if item.kind == Kind::Text && target.is_none() { Sign::Update } else { Sign::Title },
            );
        }
    }
    let is_selected_on = |side: &Side<'_>, at: usize| is_selected(&side.document.nodes[side.items[at].node]);
    let has_new_selection = (0..new.items.len())
        .any(|now| is_selected_on(new, now) && new.partners[now].is_none_or(|was| !is_selected_on(old, was)));
    for (item, partner) in old.items.iter().zip(&old.partners).filter(|(item, _)| item.is_control()) {
        let (was, now) = (&before.nodes[item.node], partner.map(|now| &after.nodes[new.items[now].node]));
        if has_new_selection && is_selected(was) && now.is_some_and(|now| !is_selected(now)) {
            let is_limit = |&at: &NodeIndex| before.nodes[at].role.is_dialog() || before.nodes[at].role == Role::Main;
            let limit = before.ancestors(item.node).find(is_limit).unwrap_or(NodeIndex::ROOT);
            let list = listed_around(before, item.node).next().and_then(|record| before.collection_of(record));
            let start = list.and_then(|list| list.items.last()).map_or(item.node, |&last| before.nodes[last].end());
            add(start..before.nodes[limit].end(), Sign::Title);
        }
        // Typing keeps the subject, and so does emptying a field. Another value in a field that names the pane does not.
        let is_typed_in = Some(item.node) == target && !was.is(Flags::SELECT) && was.role != Role::Combobox;
        if now.is_some_and(|now| are_unlike(was.value(), now.value())) && !is_typed_in && may_be_title(before, item) {
            add(pane_of(before, item), if Some(item.node) == target { Sign::Choice } else { Sign::Title });
        }
    }
    subjects
}

fn possible_titles<'a>(side: &'a Side<'_>, items: &[usize]) -> Vec<&'a Item<'a>> {
    items.iter().map(|&at| &side.items[at]).filter(|item| may_be_title(side.document, item)).collect()
}

/// A toast, a menu or a row comes and goes under one subject.
fn may_be_title(document: &Document, item: &Item<'_>) -> bool {
    let is_passing = |at: NodeIndex| matches!(document.nodes[at].role, Role::Menu | Role::Listbox | Role::Tooltip);
    let is_row = |record: NodeIndex| is_actionable_record(document, record) && is_small(document, record);
    !matches!(item.kind, Kind::Label | Kind::Picture)
        && item.text.contains(char::is_alphanumeric)
        && !document.nodes[item.node].is(Flags::MESSAGE | Flags::TRANSPARENT)
        && !document.ancestors(item.node).any(is_passing)
        && !listed_around(document, item.node).any(is_row)
}

/// Whether something else stands where an item stood. `lost` and `gained` are the two sides of its gap.
fn is_replaced(
    before: &Document,
    item: &Item<'_>,
    lost: &[&Item<'_>],
    gained: &[&Item<'_>],
    target: Option<NodeIndex>,
) -> bool {
    let has_gained = |kind: Kind| gained.iter().any(|new| new.kind == kind);
    match (item.kind, lost, gained) {
        (Kind::Heading | Kind::Text, ..) => has_gained(Kind::Heading) || has_gained(Kind::Text),
        // The name of a button may be a choice, as that of a project switcher is.
        (_, [_], [new]) => {
            new.kind == item.kind
                && Some(item.node) != target
                && are_unlike(item.text, new.text)
                && !is_toggled(item.text, new.text)
        }
        // A toolbar that swaps its buttons has the same subject, but a trail of links has not.
        _ => before.nodes[item.node].role == Role::Link && has_gained(item.kind),
    }
}

/// A name or a value that has only grown or shrunk, as when a menu opens in its box, is of the same thing.
fn are_unlike(old: &str, new: &str) -> bool {
    !has_words(old, new) && !has_words(new, old)
}

/// What an item is the title of: its section if it is a heading, and the largest box that starts with it.
fn pane_of(document: &Document, item: &Item<'_>) -> Range<NodeIndex> {
    let is_in_frame = document.nodes[item.node].is(Flags::BOILERPLATE);
    let starts_with_it = |&pane: &NodeIndex| {
        let (mut texts, mut controls) = (0, 0);
        let mut at = pane;
        while at < item.node && texts <= MAX_TEXTS_BEFORE_TITLE && controls <= MAX_CONTROLS_BEFORE_TITLE {
            let node = &document.nodes[at];
            let is_before = node.end() <= item.node && node.leaf_count > 0;
            if is_before && node.is(Flags::BOILERPLATE) && !is_in_frame {
                return false;
            }
            texts += usize::from(is_before && (node.is_text() && !node.is(Flags::REPEATED) || node.role.is_field()));
            controls += usize::from(is_before && node.is_control());
            at = if is_before && node.is_control() { node.end() } else { at + 1 };
        }
        texts <= MAX_TEXTS_BEFORE_TITLE && controls <= MAX_CONTROLS_BEFORE_TITLE
    };
    // A dialog's title says nothing of the page under it.
    let limit =
        document.ancestors(item.node).find(|&at| document.nodes[at].role.is_dialog()).unwrap_or(NodeIndex::ROOT);
    let pane = document.ancestors(item.node).take_while(|&at| at >= limit).take_while(starts_with_it).last();
    let nodes = document.subtree(pane.unwrap_or(item.node));
    let section = document.sections_around(item.line).next().filter(|section| section.line == item.line);
    nodes.start..section.map_or(nodes.end, |section| nodes.end.max(section.node_range.end))
}

impl NewSubject {
    /// Whether it holds the days of a month, which read the same in every month.
    pub fn has_days(&self, document: &Document) -> bool {
        const MIN_DAYS: usize = 28;
        let texts = self.nodes.iter().filter(|&at| document.nodes[at].is_text());
        let numbers: Vec<u8> = texts.filter_map(|at| document.nodes[at].name.trim().parse().ok()).collect();
        // A list of minutes has those numbers too, and goes on.
        numbers.len() >= MIN_DAYS && !numbers.windows(2).any(|pair| pair == [31, 32])
    }
}
