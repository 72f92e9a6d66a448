//! Reads tables: their cells, and the grid that results from `colspan` and `rowspan`.

use super::collection::Collection;
use super::model::Document;
use crate::indexes::NodeIndex;
use crate::role::Role;

const MAX_COLUMNS: usize = 1000;

/// One column of one row.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum GridSlot {
    Empty,
    Cell(NodeIndex),
    /// Covered by a cell to the left.
    Beside(NodeIndex),
    /// Covered by a cell of an earlier row.
    Below(NodeIndex),
}

impl GridSlot {
    pub fn cell(self) -> Option<NodeIndex> {
        match self {
            Self::Empty => None,
            Self::Cell(cell) | Self::Beside(cell) | Self::Below(cell) => Some(cell),
        }
    }
}

/// A table's declared row count (`aria-rowcount`), if it exceeds the rendered rows.
pub(crate) fn claimed_rows(document: &Document, table: &Collection) -> Option<usize> {
    let claimed = (document.nodes[table.node()].fact(|facts| facts.rows)? as usize).saturating_sub(table.headers.len());
    // Pages differ on whether a footer or an empty row counts.
    (claimed > table.items.len() + 2).then_some(claimed)
}

/// The nodes of a kind under `root` that are not within one another, nor within a nested table.
pub(super) fn outermost_nodes(document: &Document, root: NodeIndex, wanted: fn(Role) -> bool) -> Vec<NodeIndex> {
    let mut found = Vec::new();
    let mut node_index = root + 1;
    while node_index < document.nodes[root].end() {
        let node = &document.nodes[node_index];
        found.extend(wanted(node.role).then_some(node_index));
        let is_barrier = wanted(node.role) || node.role.is_table() || node.role == Role::List;
        node_index = if is_barrier { node.end() } else { node_index + 1 };
    }
    found
}

pub(crate) fn row_cells(document: &Document, row: NodeIndex) -> Vec<NodeIndex> {
    outermost_nodes(document, row, Role::is_cell)
}

/// Each row of a table, headers first, with its columns. Cells that span are resolved.
pub(crate) fn table_grid<'a>(
    document: &'a Document,
    table: &'a Collection,
) -> impl Iterator<Item = (NodeIndex, Vec<GridSlot>)> + 'a {
    // For each column: the cell whose rowspan covers it, and for how many more rows.
    let mut hanging: Vec<(NodeIndex, u32)> = Vec::new();
    table.headers.iter().chain(&table.items).map(move |&row| {
        let mut slots = vec![GridSlot::Empty; hanging.len()];
        for (slot, (cell, rows)) in slots.iter_mut().zip(&mut hanging).filter(|(_, (_, rows))| *rows > 0) {
            *slot = GridSlot::Below(*cell);
            *rows -= 1;
        }
        let mut column = 0;
        for cell in row_cells(document, row) {
            let (across, down) = document.nodes[cell].fact(|facts| facts.span).unwrap_or((1, 1));
            while slots.get(column).is_some_and(|&slot| slot != GridSlot::Empty) {
                column += 1;
            }
            let width = (across as usize).min(MAX_COLUMNS.saturating_sub(column)).max(1);
            slots.resize(slots.len().max(column + width), GridSlot::Empty);
            slots[column..column + width].fill(GridSlot::Beside(cell));
            slots[column] = GridSlot::Cell(cell);
            if down != 1 && column < MAX_COLUMNS {
                hanging.resize(hanging.len().max(column + width), (NodeIndex::ROOT, 0));
                // A rowspan of 0 reaches to the end.
                hanging[column..column + width].fill((cell, down.wrapping_sub(1)));
            }
            column += width;
        }
        (row, slots)
    })
}
