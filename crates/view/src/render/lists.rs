//! How much of a long list a report starts with, and the line that stands for the rest.

use super::draft::OutputLine;
use super::shared::shared_on;
use crate::document::{Collection, CollectionKind, Document, line_len};
use crate::flags::{Contents, Flags};
use crate::identity::record_name;
use crate::indexes::{IndexRange, LineIndex, NodeIndex};
use crate::text::{counted, quote};

/// A list of up to this many items is never cut.
const MAX_SHORT_LIST_LEN: usize = 10;
/// Up to this many fields or options are there to be chosen from, and are not cut.
const MAX_CHOICES: usize = 40;
/// The fewest items that are shown, and the fewest that are worth a fold.
const MIN_ITEMS: usize = 3;
/// The bytes that the first items may take.
const OPENING_BYTES: usize = 560;
/// A list of no more bytes than this is not cut, since the call that would open its fold costs more.
const WHOLE_LIST_BYTES: usize = 1500;
/// The estimated bytes of a control's uid and role.
const CONTROL_BYTES: usize = 20;
/// Items with more text than this are the page's sections.
const MAX_ITEM_BYTES: usize = 600;
/// An item with no more text than this, and one control, is an option.
const MAX_OPTION_BYTES: usize = 48;
/// The items that are left out are named, if their names are no longer than this in all.
const MAX_NAMES_BYTES: usize = 260;

/// How many of `items` to print, if they are so many that the rest should be folded.
pub(crate) fn opening_len(document: &Document, list: &Collection, items: &[NodeIndex]) -> Option<usize> {
    if items.len() <= MAX_SHORT_LIST_LEN || !is_data(document, list) {
        return None;
    }
    let size = |&item: &NodeIndex| {
        let lines = document.lines_of(document.subtree(item));
        let line_size = |line: LineIndex| {
            let shared = shared_on(document, line);
            let unprinted: usize = shared.iter().map(|&control| document.nodes[control].name.len()).sum();
            line_len(document, line).saturating_sub(unprinted)
                + (document.controls_on(line).count() - shared.len()) * CONTROL_BYTES
        };
        lines.iter().map(line_size).sum()
    };
    let totals = items.iter().map(size).scan(0, |total, size: usize| {
        *total += size.max(CONTROL_BYTES);
        Some(*total)
    });
    let totals: Vec<usize> = totals.take_while(|&total| total <= WHOLE_LIST_BYTES).collect();
    let fitting = totals.partition_point(|&total| total <= OPENING_BYTES).max(MIN_ITEMS);
    (totals.len() < items.len() && fitting + MIN_ITEMS <= items.len()).then_some(fitting)
}

/// Whether a collection holds records, as against a form's fields, a menu's options or a text's parts.
pub(crate) fn is_data(document: &Document, list: &Collection) -> bool {
    let (node, count) = (&document.nodes[list.node()], list.items.len());
    let is_choice = |&item: &NodeIndex| {
        let mut controls = document.controls_among(document.subtree(item)).map(|at| &document.nodes[at]);
        match (controls.next(), controls.next()) {
            (Some(only), None) => {
                only.role.is_field() && list.kind != CollectionKind::Table
                    || document.nodes[item].text_len as usize <= MAX_OPTION_BYTES && !document.nodes[item].role.is_row()
            }
            _ => false,
        }
    };
    let is_in_dialog = document.ancestors(list.node()).any(|at| document.nodes[at].role.is_dialog());
    let offers_choices =
        count <= MAX_CHOICES && (is_in_dialog || list.items.iter().filter(|item| is_choice(item)).count() * 2 > count);
    let is_prose = list.kind != CollectionKind::Table
        && (node.text_len as usize > count * MAX_ITEM_BYTES || !node.contents.intersects(Contents::CONTROL));
    !offers_choices && !is_prose && !node.is(Flags::BOILERPLATE)
}

/// Appends the names of some folded items, if they are few. A name works as a target and with `--in`.
pub(crate) fn push_item_names(out: &mut OutputLine, document: &Document, items: &[NodeIndex]) {
    let mut names = String::new();
    for &item in items {
        let Some(name) = record_name(document, item, None) else { return };
        names.push(' ');
        names.push_str(&quote(&name));
        if names.len() > MAX_NAMES_BYTES {
            return;
        }
    }
    out.push(&format!(":{names}"));
}

/// Appends the names of the first controls on some folded lines. A name works as a target.
pub(crate) fn push_control_names(out: &mut OutputLine, document: &Document, lines: impl Iterator<Item = LineIndex>) {
    let mut names: Vec<String> = Vec::new();
    for control in lines.flat_map(|line| document.controls_on(line)) {
        if names.iter().map(String::len).sum::<usize>() > MAX_NAMES_BYTES {
            names.push("…".into());
            break;
        }
        let name = bare_name(document, control).map(quote);
        names.extend(name.filter(|name| !names.contains(name)));
    }
    if !names.is_empty() {
        out.push(&format!(": {}", names.join(" ")));
    }
}

/// A control's name without the icon before it, if that is a few words.
pub(crate) fn bare_name(document: &Document, control: NodeIndex) -> Option<&str> {
    let name = &*document.nodes[control].name;
    let name = name.split_once(' ').filter(|(icon, _)| !icon.contains(char::is_alphanumeric)).map_or(name, |it| it.1);
    (name.chars().filter(|c| c.is_alphabetic()).count() > 1 && name.len() <= MAX_OPTION_BYTES).then_some(name)
}

/// `… 42 more rows (--in 7 --rows 6-47)`, for the items at `positions`, which ascend.
pub(crate) fn more_items(document: &Document, list: &Collection, positions: &[usize]) -> OutputLine {
    let mut out = OutputLine::from(format!("… {} (--in ", counted(positions.len(), &format!("more {}", list.noun()))));
    out.push_uid(list.node());
    if let Some((first, last)) = positions.first().zip(positions.last()) {
        out.push(&format!(" --rows {}-{}", first + 1, last + 1));
    }
    out.push(")");
    push_item_names(&mut out, document, &positions.iter().map(|&at| list.items[at]).collect::<Vec<_>>());
    out
}
