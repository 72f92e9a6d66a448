//! Reads a table's columns and rows. A spanning cell is repeated in each slot that it covers.

use rustc_hash::FxHashSet;

use super::fields::{address_in, checkboxes_in, unique, words_in};
use super::model::ColumnSource;
use crate::document::{Collection, Document, GridSlot, asides, subtree_text, table_grid, text_without};
use crate::flags::Contents;
use crate::indexes::NodeIndex;
use crate::role::Role;
use crate::text::clean_text;
use crate::words::counts::without_numbers;
use crate::words::vocabulary::SORT_ARROWS;

/// Why a row is no record.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum OtherRow {
    /// It has one cell across the table, as a group's title or a row's details do.
    Spanning,
    Header,
    Blank,
}

/// The rows that are no records, in order.
pub(super) fn other_rows(document: &Document, table: &Collection) -> Vec<(NodeIndex, OtherRow)> {
    let grid: Vec<(NodeIndex, Vec<GridSlot>)> = table_grid(document, table).collect();
    let (head, body) = grid.split_at(table.headers.len());
    let width = grid.iter().map(|(_, slots)| slots.len()).max().unwrap_or(0);
    let cells = |slots: &[GridSlot]| {
        let mut cells: Vec<NodeIndex> = slots.iter().filter_map(|slot| slot.cell()).collect();
        cells.dedup();
        cells
    };
    let titles = |slots: &[GridSlot]| cells(slots).into_iter().map(|cell| header_words(document, cell));
    let headers: Vec<Vec<String>> = head.iter().map(|(_, slots)| titles(slots).collect()).collect();
    let is_blank = |cell: &NodeIndex| {
        let node = &document.nodes[*cell];
        node.leaf_count == 0
            || node.leaf_count == 1
                && checkboxes_in(document, *cell).is_some_and(|it| it[..] == [(false, String::new())])
    };
    let other = |(row, slots): &(NodeIndex, Vec<GridSlot>)| {
        let is_titled =
            |cell: &NodeIndex| width > 3 && matches!(document.nodes[*cell].role, Role::RowHeader | Role::ColumnHeader);
        let rest = &slots[usize::from(cells(slots).len() == 2 && cells(slots).first().is_some_and(is_titled))..];
        let is_one_cell =
            slots.len() == width && rest.iter().all(|slot| slot.cell().is_some() && slot.cell() == rest[0].cell());
        let spans = width > 1 && (slots.is_empty() || is_one_cell);
        let cells = cells(slots);
        let is_header = |header: &Vec<String>| header.len() > 1 && titles(slots).eq(header.iter().cloned());
        let kind = match () {
            () if width > 2
                && cells.iter().all(is_blank)
                && cells.iter().filter(|it| document.nodes[**it].leaf_count > 0).count() <= 1 =>
            {
                OtherRow::Blank
            }
            () if spans => OtherRow::Spanning,
            () if headers.iter().any(is_header) => OtherRow::Header,
            () => return None,
        };
        Some((*row, kind))
    };
    body.iter().filter_map(other).collect()
}

pub(super) fn read(
    document: &Document,
    table: &Collection,
    rows: &[NodeIndex],
    urls: bool,
) -> (Vec<String>, Vec<ColumnSource>, Vec<Vec<String>>) {
    let mut grid: Vec<(NodeIndex, Vec<GridSlot>)> = table_grid(document, table).collect();
    let mut body = grid.split_off(table.headers.len());
    let is_title = |slots: &[GridSlot]| slots.len() > 2 && slots.iter().all(|slot| slot.cell() == slots[0].cell());
    if grid.len() > 1 && is_title(&grid[0].1) {
        grid.remove(0);
    }
    body.retain(|(row, _)| rows.binary_search(row).is_ok());
    let cell = |slots: &[GridSlot], column: usize| slots.get(column).and_then(|slot| slot.cell());
    let address = |slots: &[GridSlot], column: usize| cell(slots, column).and_then(|cell| address_in(document, cell));
    let is_filter = |cell: &NodeIndex| {
        let node = &document.nodes[*cell];
        node.role != Role::ColumnHeader && node.contents.intersects(Contents::FIELD | Contents::BUTTON)
    };

    let mut taken = FxHashSet::default();
    let (mut columns, mut sources, mut linked) = (Vec::new(), Vec::new(), Vec::new());
    for (column, found) in table.columns(document).into_iter().enumerate().filter(|(_, found)| found.is_rendered) {
        let mut headers: Vec<NodeIndex> = grid.iter().filter_map(|(_, slots)| cell(slots, column)).collect();
        headers.dedup();
        if headers.len() > 1 {
            headers.pop_if(|last| is_filter(last));
        }
        let words: Vec<String> = headers.into_iter().map(|header| header_words(document, header)).collect();
        let name = words.join(" ").trim().to_owned();
        let number = found.index.map_or(column + 1, |index| index as usize);
        let name = if name.is_empty() { format!("column {number}") } else { name };
        let has_links = urls && body.iter().any(|(_, slots)| address(slots, column).is_some());
        linked.push((column, has_links));
        for (name, is_url) in
            [(name.clone(), false)].into_iter().chain(has_links.then(|| (format!("{name} url"), true)))
        {
            let own = unique(&name, |name| taken.contains(name));
            taken.insert(own.clone());
            sources.push(ColumnSource {
                name: if found.index.is_some() { name } else { own.clone() },
                index: found.index,
                is_url,
            });
            columns.push(own);
        }
    }
    // A label that every row's box has, or that repeats the header, says nothing of its row.
    let lone_box = |slots: &[GridSlot], column: usize| {
        checkboxes_in(document, cell(slots, column)?).filter(|boxes| boxes.len() == 1)?.pop()
    };
    let is_state = |column: usize| {
        let header = grid.last().and_then(|(_, slots)| cell(slots, column)).map(|at| header_words(document, at));
        let filled =
            body.iter().filter(|(_, slots)| cell(slots, column).is_some_and(|at| document.nodes[at].leaf_count > 0));
        let mut labels = filled.map(|(_, slots)| lone_box(slots, column).map(|(_, label)| label)).peekable();
        labels.next().flatten().is_some_and(|first| {
            (labels.peek().is_some() || header.is_some_and(|header| header.contains(&first)))
                && labels.all(|label| label.as_ref() == Some(&first))
        })
    };
    let states: Vec<bool> = linked.iter().map(|&(column, _)| is_state(column)).collect();
    let cells = |(_, slots): &(NodeIndex, Vec<GridSlot>)| {
        let mut cells = Vec::with_capacity(columns.len());
        for (&(column, has_links), &is_state) in linked.iter().zip(&states) {
            let state =
                is_state.then(|| lone_box(slots, column)).flatten().map(|(is_checked, _)| is_checked.to_string());
            cells.push(state.or_else(|| Some(words_in(document, cell(slots, column)?))).unwrap_or_default());
            cells.extend(has_links.then(|| address(slots, column).unwrap_or_default().to_owned()));
        }
        cells
    };
    let cells = body.iter().map(cells).collect();
    (columns, sources, cells)
}

/// A header's text without sort arrows and icon buttons, so that sorting or hovering does not rename the column.
fn header_words(document: &Document, header: NodeIndex) -> String {
    let mut words = text_without(document, header, 400, &asides(document, header, true));
    // "Title 1-50 of 130" would be another column on the next page.
    let mut texts =
        document.controls_among(header + 1..document.nodes[header].end()).map(|at| subtree_text(document, at, 400));
    let counts =
        |own: &String| words.strip_prefix(own).is_some_and(|rest| without_numbers(rest).matches('0').count() > 1);
    if let Some(own) = texts.next().filter(|own| !own.is_empty() && counts(own)) {
        return own;
    }
    let controls = document.controls_among(header + 1..document.nodes[header].end()).map(|at| &document.nodes[at]);
    for icon in controls.filter(|control| control.has_name() && !control.contents.contains(Contents::TEXT)) {
        let rest = clean_text(&words.replacen(&*icon.name, "", 1));
        if !rest.is_empty() && document.nodes[header].contents.contains(Contents::TEXT) {
            words = rest;
        }
    }
    words.trim_matches(SORT_ARROWS).to_owned()
}
