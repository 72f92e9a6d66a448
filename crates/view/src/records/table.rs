//! Reads a table's columns and rows. A spanning cell is repeated in each slot that it covers.

use rustc_hash::FxHashSet;

use super::fields::{address_in, unique, words_in};
use super::model::ColumnSource;
use crate::document::{Collection, Document, GridSlot, subtree_text, table_grid};
use crate::flags::Contents;
use crate::indexes::NodeIndex;
use crate::role::Role;
use crate::text::clean_text;
use crate::words::vocabulary::SORT_ARROWS;

/// The rows that are no records: one cell across the table, such as a group's title, or the header again.
pub(super) fn other_rows(document: &Document, table: &Collection) -> Vec<NodeIndex> {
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
    let is_other = |(row, slots): &&(NodeIndex, Vec<GridSlot>)| {
        let spans = width > 1
            && (slots.is_empty()
                || slots.len() == width && cells(slots).len() == 1 && slots.iter().all(|slot| slot.cell().is_some()));
        // A virtual grid's rows are joined by their numbers, which must have no gaps.
        document.nodes[*row].fact(|facts| facts.index).is_none()
            && (spans || headers.iter().any(|header| header.len() > 1 && titles(slots).eq(header.iter().cloned())))
    };
    body.iter().filter(is_other).map(|(row, _)| *row).collect()
}

pub(super) fn read(
    document: &Document,
    table: &Collection,
    rows: &[NodeIndex],
    urls: bool,
) -> (Vec<String>, Vec<ColumnSource>, Vec<Vec<String>>) {
    let mut grid: Vec<(NodeIndex, Vec<GridSlot>)> = table_grid(document, table).collect();
    let mut body = grid.split_off(table.headers.len());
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
    let cells = |(_, slots): &(NodeIndex, Vec<GridSlot>)| {
        let mut cells = Vec::with_capacity(columns.len());
        for &(column, has_links) in &linked {
            cells.push(cell(slots, column).map_or_else(String::new, |cell| words_in(document, cell)));
            cells.extend(has_links.then(|| address(slots, column).unwrap_or_default().to_owned()));
        }
        cells
    };
    let cells = body.iter().map(cells).collect();
    (columns, sources, cells)
}

/// A header's text without sort arrows and icon buttons, so that sorting or hovering does not rename the column.
fn header_words(document: &Document, header: NodeIndex) -> String {
    let mut words = subtree_text(document, header, 400);
    let controls = document.controls_among(header + 1..document.nodes[header].end()).map(|at| &document.nodes[at]);
    for icon in controls.filter(|control| control.has_name() && !control.contents.contains(Contents::TEXT)) {
        let rest = clean_text(&words.replacen(&*icon.name, "", 1));
        if !rest.is_empty() && document.nodes[header].contents.contains(Contents::TEXT) {
            words = rest;
        }
    }
    words.trim_matches(SORT_ARROWS).to_owned()
}
