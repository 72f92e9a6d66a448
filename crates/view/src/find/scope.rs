//! Finds the part of a page that `--in` names.

use super::candidates::{FindResult, is_behind_modal, lines_containing, similar_names};
use super::names::other_names;
use super::spelling::other_readings;
use super::vocabulary::{CELL_MARKS, KIND_NOUNS};
use crate::document::{Document, LineRun, Node, Scope, has_group_headings, node_extent, subtree_text};
use crate::facts::{Display, ElementId};
use crate::flags::{Contents, Flags};
use crate::indexes::{IndexRange, NodeIndex};
use crate::role::Role;
use crate::words::matching::{NameMatch, best_ranked, match_name, normalize_name};

/// A record with more text than this is not searched as one text.
const MAX_RECORD_TEXT: usize = 2000;

fn is_container(node: &Node) -> bool {
    use Role::*;
    node.role.is_landmark() && node.role != Root
        || node.role.is_table()
        || node.is(Flags::SELECT)
        || node.is_control() && node.widget().is_some()
        || matches!(node.role, Form | Region | Group | RadioGroup | Article | Figure | List | Toolbar | Canvas)
        || matches!(node.role, TabList | TabPanel | Menu | Tree | Listbox)
        || node.role == Generic && node.has_name() && !node.is_picture() && !node.is_control()
}

/// What `--in` names: a container by its name or role, a heading's section, or the record that holds the text.
pub(crate) fn find_scope(document: &Document, role: Option<&str>, name: &str) -> Result<Scope, FindResult> {
    let wanted = normalize_name(name);
    let role = role.map(str::to_lowercase);
    let reread = || {
        other_readings(role.as_deref(), name).into_iter().filter(|reading| reading.contexts.is_empty()).find_map(
            |reading| {
                let wanted = normalize_name(&reading.name);
                // `Billing section` is whatever part is named `Billing`. The noun alone names no other part.
                let is_noun = role.is_none() && reading.role.as_deref().is_some_and(|word| KIND_NOUNS.contains(&word));
                fits(document, reading.role.as_deref(), &wanted)
                    .or_else(|| fits(document, None, &wanted).filter(|_| is_noun && !wanted.is_empty()))
            },
        )
    };
    let mut found = fits(document, role.as_deref(), &wanted).or_else(reread).unwrap_or_default();
    found.sort_unstable();
    // Of two nested matches, keep the outer.
    found.dedup_by(|inner, outer| node_extent(document, *outer).contains(inner));
    match found[..] {
        [one] => Ok(Scope { element: document.nodes[one].id }),
        [] => {
            let named = (NodeIndex::ROOT + 1..document.nodes.end())
                .iter()
                .filter(|&at| is_container(&document.nodes[at]) && document.nodes[at].has_name());
            Err(FindResult::None { nearest: similar_names(document, named, &wanted) })
        }
        _ => Err(FindResult::Many(document.ids(found))),
    }
}

fn fits(document: &Document, role: Option<&str>, wanted: &str) -> Option<Vec<NodeIndex>> {
    let ranked = (NodeIndex::ROOT + 1..document.nodes.end()).iter().filter_map(|node_index| {
        let (fit, kind, scope) = as_scope(document, node_index, role, wanted)?;
        Some(((is_behind_modal(document, node_index), fit, kind), scope))
    });
    let across_nodes = || {
        let lines = lines_containing(document, document.nodes.range(), wanted)?;
        Some(lines.into_iter().map(|line| enclosing_record(document, document.lines[line].start)).collect())
    };
    let found = best_ranked(ranked).map(|(_, found)| found);
    if role.is_some() { found } else { found.or_else(across_nodes).or_else(|| records_with(document, wanted)) }
}

/// The innermost records that have a text which runs across cells or lines, or each of the cells in `A-1|paid`.
fn records_with(document: &Document, wanted: &str) -> Option<Vec<NodeIndex>> {
    let parts: Vec<&str> = wanted.split(CELL_MARKS).map(str::trim).filter(|part| !part.is_empty()).collect();
    let has_all = |&at: &NodeIndex| {
        let node = &document.nodes[at];
        node.is(Flags::RECORD) && node.text_len as usize <= MAX_RECORD_TEXT && !parts.is_empty() && {
            let text = subtree_text(document, at, 2 * MAX_RECORD_TEXT);
            parts.iter().all(|part| match_name(&text, part).is_some_and(|fit| fit != NameMatch::Part))
        }
    };
    let mut found: Vec<NodeIndex> = document.nodes.indexes().filter(has_all).collect();
    found.reverse();
    found.dedup_by(|outer, inner| document.subtree(*outer).contains(inner));
    best_ranked(found.into_iter().map(|at| (is_behind_modal(document, at), at))).map(|(_, found)| found)
}

/// How well a node matches, the priority of that kind of match (0 is best), and the node to scope to.
fn as_scope(
    document: &Document,
    node_index: NodeIndex,
    role: Option<&str>,
    wanted: &str,
) -> Option<(NameMatch, u8, NodeIndex)> {
    let node = &document.nodes[node_index];
    let is_layout = node.role.is_table() && document.collection_at(node_index).is_none();
    if node.leaf_count == 0 || is_layout {
        return None;
    }
    if let Some(word) = role {
        let fit = match () {
            () if !node.has_role(word) => None,
            () if wanted.is_empty() => Some(NameMatch::Exact),
            () if node.has_name() && !node.role.is_row() => match_name(&node.name, wanted),
            () => match_name(&subtree_text(document, node_index, MAX_RECORD_TEXT), wanted),
        };
        return Some((fit?, 0, if node.is_control() { enclosing_record(document, node_index) } else { node_index }));
    }
    if node.is(Flags::RECORD) && node.marks().iter().any(|mark| mark == wanted) {
        return Some((NameMatch::Exact, 3, node_index));
    }
    if is_container(node) {
        let by_role = node.role.matches_word(wanted).then_some((
            NameMatch::Exact,
            u8::from(node.role.word() != wanted && !node.role.is_landmark()),
            node_index,
        ));
        // A heading in the caption of a table with more such headings is the title of the first group only.
        let is_grouped = || {
            document.table_at(node_index).is_some_and(|table| {
                let mut above =
                    (node_index..table.headers.iter().chain(&table.items).next().map_or(node_index, |row| *row)).iter();
                above.any(|at| document.nodes[at].role == Role::Heading) && has_group_headings(document, table)
            })
        };
        let by_name = || Some((match_name(&node.name, wanted).filter(|_| !is_grouped())?, 1, node_index));
        return by_role.or_else(by_name);
    }
    if node.role == Role::Heading {
        // A box that only wraps the heading ends before its section does.
        let section_end = node_extent(document, node_index).end;
        let record =
            document.records_around(node_index).next().filter(|&record| document.nodes[record].end() >= section_end);
        let is_its_title =
            |&record: &NodeIndex| (record..node_index).iter().all(|at| document.nodes[at].role != Role::Heading);
        return Some((match_name(&node.name, wanted)?, 2, record.filter(is_its_title).unwrap_or(node_index)));
    }
    let is_leaf = node.is_text() && !node.is(Flags::REPEATED) || node.is_control() || node.is_picture();
    let fit = is_leaf.then(|| {
        let others =
            if node.is_control() && node.leaf_count <= 1 { other_names(document, node_index) } else { Vec::new() };
        let texts = [&node.name, node.value()].into_iter().chain(others.iter().map(String::as_str));
        texts.filter_map(|text| match_name(text, wanted)).min()
    })??;
    Some((
        fit,
        if document.records_around(node_index).next().is_some() { 3 } else { 4 },
        enclosing_record(document, node_index),
    ))
}

/// A container itself; for a control or a text, its record.
pub(crate) fn scope_of(document: &Document, element: ElementId) -> Option<Scope> {
    let node_index = document.index_of(element)?;
    if LineRun::of(element).is_some() {
        return Some(Scope { element });
    }
    let node = &document.nodes[node_index];
    let has_parts = node.is(Flags::SELECT)
        || node.widget().is_some()
        || document.controls_among(node_index + 1..node.end()).next().is_some();
    let is_leaf = node.is_control() && !has_parts || node.role == Role::Text;
    Some(Scope {
        element: document.nodes[if is_leaf { enclosing_record(document, node_index) } else { node_index }].id,
    })
}

/// The record that a leaf belongs to, or failing that, the smallest box that has a control beside it.
fn enclosing_record(document: &Document, node_index: NodeIndex) -> NodeIndex {
    if let Some(row) = clickable_row(document, node_index) {
        return row;
    }
    let says_more = |&at: &NodeIndex| document.nodes[at].leaf_count > document.nodes[node_index].leaf_count;
    let has_control = |&at: &NodeIndex| document.nodes[at].contents.intersects(Contents::CONTROL);
    let around = || document.records_around(node_index).take(3);
    // A tag in a cell may be a record too, but a text of a row stands for the row.
    let row = around().find(|&at| document.nodes[at].is(Flags::DATA_ROW));
    let is_part_of_row = |&at: &NodeIndex| {
        let has_own_button = document.nodes[at].contents.intersects(Contents::BUTTON | Contents::FIELD);
        row.is_some_and(|row| at > row) && !has_own_button
    };
    let record = around().filter(says_more).filter(|at| !is_part_of_row(at)).find(has_control).or(row);
    let small_box = || {
        let is_small = |&at: &NodeIndex| at != NodeIndex::ROOT && document.nodes[at].text_len <= 600;
        let mut boxes = std::iter::once(node_index).chain(document.ancestors(node_index).take(4).take_while(is_small));
        boxes.find(|at| says_more(at) && has_control(at) || is_one_of_clickable_rows(document, *at))
    };
    let block = || document.lines.get(document.lines_of(document.subtree(node_index)).start).map(|line| line.owner);
    record
        .or_else(|| document.records_around(node_index).next())
        .or_else(small_box)
        .or_else(block)
        .unwrap_or(node_index)
}

/// The row or card that is itself a control, at or around a node. The box around it would be its whole list.
fn clickable_row(document: &Document, node_index: NodeIndex) -> Option<NodeIndex> {
    let holds_controls = |&at: &NodeIndex| {
        let node = &document.nodes[at];
        node.is_control()
            && node.role != Role::TreeItem
            && !node.role.is_field()
            && document.controls_among(at + 1..node.end()).next().is_some()
    };
    let row = std::iter::once(node_index).chain(document.ancestors(node_index).take(4)).find(holds_controls)?;
    // A record inside it is nearer.
    document.records_around(node_index).next().is_none_or(|record| record <= row).then_some(row)
}

/// Whether a node is a clickable row beside another. It may show no control of its own while that one does.
fn is_one_of_clickable_rows(document: &Document, at: NodeIndex) -> bool {
    let role = document.nodes[at].role;
    let is_row = |at: NodeIndex| {
        let node = &document.nodes[at];
        node.is_control() && node.role == role && node.leaf_count > 1 && node.display() == Display::Block
    };
    is_row(at) && document.children(document.nodes[at].parent()).any(|other| other != at && is_row(other))
}
