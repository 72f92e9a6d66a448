//! The lines of a new page that the last page showed too, and that a report need not print again.

use rustc_hash::FxHashSet;

use super::request::{Departure, ViewRequest};
use super::seen::SeenRegions;
use crate::document::{Collection, Document, LineKind, State, element_states, line_text, urgent_lines};
use crate::flags::Flags;
use crate::indexes::{IndexRange, LineIndex, NodeIndex};
use crate::text::hash;

/// So many new lines in a row are where a page's own content starts.
const CONTENT_LINES: usize = 3;
/// The share of its lines that a page which has come back has in common with the last.
const SAME_PAGE_PERCENT: usize = 60;
/// A shorter run of known lines amid the content is printed, as the context of what is new.
const MIN_CONTENT_RUN: usize = 3;
/// Fewer controls of a header and sidebars that were never printed are printed, and not only named.
const MIN_UNSEEN_CONTROLS: usize = 4;

/// The lines to leave out, in order.
#[derive(Default)]
pub(super) struct Known {
    pub lines: Vec<LineIndex>,
    /// Those of the header and the sidebars that were never printed, as when a script has passed the last page.
    pub unseen: Vec<LineIndex>,
}

pub(super) fn known_lines(request: &ViewRequest<'_>, departure: &Departure, seen: &SeenRegions) -> Known {
    let (document, last) = (request.document, &*departure.page);
    let old: FxHashSet<u64> = last.lines.indexes().map(|line| content(last, line)).collect();
    let same: FxHashSet<LineIndex> =
        request.lines.iter().filter(|&line| old.contains(&content(document, line))).collect();
    let in_content: Vec<LineIndex> = request.lines.iter().filter(|&line| !is_frame(document, line)).collect();
    let is_heading = |line: LineIndex| matches!(document.lines[line].kind, LineKind::Heading(_));
    let shared = in_content.iter().filter(|line| same.contains(line)).count();
    let has_come_back = departure.may_come_back
        && path(document) == path(last)
        && shared * 100 >= in_content.len() * SAME_PAGE_PERCENT
        && in_content.iter().find(|&&line| is_heading(line)).is_none_or(|line| same.contains(line));

    let was_shown = |line: &LineIndex| same.contains(line) && (has_come_back || seen.has_printed(document, *line));
    let frame = request.lines.iter().filter(|&line| is_frame(document, line) && same.contains(&line));
    let (mut known, mut unseen): (Vec<LineIndex>, Vec<LineIndex>) = frame.partition(was_shown);
    // A filter's value is a fact about the content, and a few lines cost no more than their names.
    let has_state = |control| {
        let node = &document.nodes[control];
        node.role.is_field() && (!node.role.takes_text() || !node.value().is_empty())
    };
    unseen.retain(|&line| !document.controls_on(line).any(has_state));
    if unseen.iter().flat_map(|&line| document.controls_on(line)).count() < MIN_UNSEEN_CONTROLS {
        unseen.clear();
    }
    known.extend(&unseen);
    // Further down, an equal line may be a fact about another record.
    let starts_content = |at: usize| {
        let is_new = |line: &LineIndex| !same.contains(line);
        is_new(&in_content[at])
            && (is_heading(in_content[at]) || in_content[at..].iter().take(CONTENT_LINES).all(is_new))
    };
    let top = (0..in_content.len()).find(|&at| !has_come_back && starts_content(at));
    let top = top.unwrap_or(if has_come_back { in_content.len() } else { 0 });
    let rearranged = rearranged_lines(document, last);
    let is_spare =
        |line: &LineIndex| was_shown(line) && !is_needed(document, *line, &same) && !rearranged.contains(line);
    let runs = in_content[..top].split(|line| !is_spare(line));
    known.extend(runs.filter(|run| run.len() >= MIN_CONTENT_RUN).flatten());

    let urgent = urgent_lines(document, request.lines.clone());
    known.retain(|line| urgent.binary_search(line).is_err());
    known.sort_unstable();
    unseen.retain(|line| known.binary_search(line).is_ok());
    Known { lines: known, unseen }
}

/// The title, and what is in a header, a footer, a sidebar or a navigation.
fn is_frame(document: &Document, line: LineIndex) -> bool {
    let (kind, start) = (document.lines[line].kind, &document.nodes[document.lines[line].start]);
    kind == LineKind::Title || start.is(Flags::BOILERPLATE) || start.role.is_boilerplate()
}

/// Whether a line is the name or a header of a table that has new rows.
fn is_needed(document: &Document, line: LineIndex, same: &FxHashSet<LineIndex>) -> bool {
    let label = match document.lines[line].kind {
        LineKind::Label => Some(line),
        LineKind::Header => document.lines[line].label,
        _ => None,
    };
    let table = label.and_then(|label| document.table_at(document.lines[label].owner));
    table.is_some_and(|table| document.lines_of(table.node_range.clone()).iter().any(|row| !same.contains(&row)))
}

/// The lines of each table or list that has no new rows, but fewer or in another order, as after a filter or a sort.
fn rearranged_lines(document: &Document, last: &Document) -> FxHashSet<LineIndex> {
    let rows = |page: &Document, list: &Collection| -> Vec<u64> {
        let lines = |&row: &NodeIndex| page.lines_of(page.subtree(row)).iter().map(|line| content(page, line));
        list.headers.iter().chain(&list.items).map(|row| hash(lines(row).collect::<Vec<_>>())).collect()
    };
    let old: Vec<Vec<u64>> = last.collections.iter().map(|list| rows(last, list)).collect();
    let old_sets: Vec<FxHashSet<u64>> = old.iter().map(|rows| rows.iter().copied().collect()).collect();
    let is_rearranged = |list: &&Collection| {
        let now = rows(document, list);
        !old.contains(&now) && old_sets.iter().any(|were| now.iter().all(|row| were.contains(row)))
    };
    let lists = document.collections.iter().filter(is_rearranged);
    lists.flat_map(|list| document.lines_of(list.node_range.clone()).iter()).collect()
}

/// The address without its query. A route in the fragment is part of it.
fn path(document: &Document) -> Vec<&str> {
    document.url().split('#').filter_map(|part| part.split('?').next()).filter(|part| part.contains('/')).collect()
}

/// Which item of a navigation is the current one follows from the address.
fn content(document: &Document, line: LineIndex) -> u64 {
    let is_in_frame = is_frame(document, line);
    let states = document.controls_on(line).flat_map(|control| element_states(document, control));
    let states: Vec<State> =
        states.filter(|state| !(is_in_frame && matches!(state, State::Current | State::Selected))).collect();
    hash((document.lines[line].kind, line_text(document, line), states))
}
