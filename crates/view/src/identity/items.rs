//! A page as the sequence of things that it prints, which is what two pages are compared by.

use std::ops::Range;

use crate::document::{Document, LineKind, Node, Span};
use crate::flags::{Contents, Flags};
use crate::indexes::{IndexRange, LineIndex, NodeIndex};
use crate::role::Role;
use crate::text::hash;
use crate::words::counts::without_numbers;
use crate::words::kinds::{is_numbered_label, without_counts};

/// A control with more than an icon, a text and a count is a card, and a number at its end is no badge.
const MAX_NAME_PARTS: u32 = 3;
/// How many like controls beside one are looked at, to tell whether they are a menu.
const MAX_COMPARED_PEERS: usize = 30;
/// A record with more lines than this may be a pane of the page.
const MAX_RECORD_LINES: usize = 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Text,
    Heading,
    /// The page's title, or the line that opens a container.
    Label,
    Picture,
    Control(Role),
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Item<'a> {
    pub line: LineIndex,
    pub node: NodeIndex,
    pub kind: Kind,
    pub text: &'a str,
}

pub(super) fn items_on(document: &Document, line: LineIndex) -> impl Iterator<Item = Item<'_>> {
    let (kind, owner) = (document.lines[line].kind, document.lines[line].owner);
    let item = move |node, kind, text| Item { line, node, kind, text };
    let label = match kind {
        LineKind::Title => Some(item(owner, Kind::Label, document.title())),
        LineKind::Label => Some(item(owner, Kind::Label, &*document.nodes[owner].name)),
        _ => None,
    };
    let text_kind = if matches!(kind, LineKind::Heading(_)) { Kind::Heading } else { Kind::Text };
    let spans = document.spans_of(line).iter().filter_map(move |span| {
        let (at, node) = span.node().map(|at| (at, &document.nodes[at]))?;
        Some(match span {
            Span::Text(_, bytes) => {
                let text = node.name.get(bytes.start as usize..bytes.end as usize)?.trim();
                item(at, text_kind, Some(text).filter(|text| !text.is_empty())?)
            }
            Span::Control(_) => item(at, Kind::Control(node.declared().0), own_name(node)),
            _ => item(at, Kind::Picture, &node.name),
        })
    });
    label.into_iter().chain(spans)
}

/// A nameless control goes by its icon.
pub(super) fn own_name(node: &Node) -> &str {
    node.fact(|facts| facts.hint.as_deref()).filter(|_| !node.has_name()).unwrap_or(&node.name)
}

impl Item<'_> {
    pub fn is_control(&self) -> bool {
        matches!(self.kind, Kind::Control(_))
    }

    /// A hash of its kind and its text.
    pub fn exact(&self, document: &Document) -> u64 {
        hash((document.nodes[self.node].id.document, self.kind, self.text))
    }

    /// The same without its counts and clocks, which change while it stays the same thing.
    pub fn steady(&self, document: &Document) -> u64 {
        let node = &document.nodes[self.node];
        let text = if self.is_control() { without_badge(document, self.node) } else { self.text };
        let role = (self.kind == Kind::Label).then_some(node.role);
        hash((node.id.document, self.kind, role, without_counts(text, self.kind == Kind::Text)))
    }
}

/// The items of lists around a node, itself included, from the nearest outwards.
pub(super) fn listed_around(document: &Document, node: NodeIndex) -> impl Iterator<Item = NodeIndex> {
    document.records_around(node).filter(|record| document.memberships.contains_key(record))
}

pub(super) fn is_small(document: &Document, record: NodeIndex) -> bool {
    document.lines_of(document.subtree(record)).len() <= MAX_RECORD_LINES
}

/// A row or a card with controls of its own, as against a pair of a label and a value, or a link in a trail.
pub(super) fn is_actionable_record(document: &Document, index: NodeIndex) -> bool {
    let node = &document.nodes[index];
    (node.is_control() || node.contents.intersects(Contents::CONTROL))
        && node.leaf_count > 1
        && document.memberships.contains_key(&index)
        // A menu's item is no record just because it has a badge for now.
        && !(node.is_control() && without_badge(document, index) != own_name(node))
}

/// The lines of the outermost small record around a line, or that line alone.
pub(super) fn record_lines(document: &Document, line: LineIndex) -> Range<LineIndex> {
    let records = listed_around(document, document.lines[line].start);
    let record = records.take_while(|&record| is_small(document, record)).last();
    record.map_or(line..line + 1, |record| document.lines_of(document.subtree(record)))
}

pub(super) fn is_selected(node: &Node) -> bool {
    node.is(Flags::SELECTED) && node.role != Role::Option || node.facts.as_ref().is_some_and(|facts| facts.current)
}

/// A control's name without the count that a tab or an item of a menu shows after its text, in a box of its own.
pub(super) fn without_badge(document: &Document, control: NodeIndex) -> &str {
    let node = &document.nodes[control];
    let texts = || document.subtree(control).iter().filter(|&at| document.nodes[at].is_text());
    let Some(last) = (2..=MAX_NAME_PARTS).contains(&node.leaf_count).then(|| texts().next_back()).flatten() else {
        return own_name(node);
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
    node.name.strip_suffix(count).map(str::trim_end).filter(|_| is_badge).unwrap_or(own_name(node))
}
