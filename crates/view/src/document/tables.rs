//! Reads tables: their cells, and the grid that results from `colspan`, `rowspan` and `aria-colindex`.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::collection::{Collection, CollectionKind};
use super::model::Document;
use super::node::Node;
use super::pieces::line_text;
use crate::facts::ElementFacts;
use crate::flags::{Contents, Flags};
use crate::indexes::{IndexRange, NodeIndex};
use crate::role::Role;
use crate::text::shorten;

const MAX_COLUMNS: u32 = 1000;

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
    let claimed = table.declared(document, |facts| facts.rows)?.saturating_sub(table.headers.len());
    // Pages differ on whether a footer or an empty row counts.
    (claimed > table.items.len() + 2).then_some(claimed)
}

/// One of the columns that a table has in the page.
pub(crate) struct GridColumn {
    /// Its `aria-colindex`, in a table that has them.
    pub index: Option<u32>,
    /// False where only its header is rendered, in a grid that says that it has more columns than its rows do.
    pub is_rendered: bool,
}

impl Collection {
    /// Its name, or the heading above it. It may be empty.
    pub fn title(&self, document: &Document) -> String {
        let node = &document.nodes[self.node()];
        let above = || {
            let line = document.lines_of(self.node_range.clone()).iter().next()?;
            let section = document.sections_around(line).find(|section| section.node_range.start < self.node())?;
            Some(line_text(document, section.line))
        };
        shorten(&if node.has_name() { node.name.to_string() } else { above().unwrap_or_default() }, 60)
    }

    /// The table that holds the rows, which is the second where the headers have one of their own.
    pub fn body(&self, document: &Document) -> NodeIndex {
        let around =
            self.items.last().and_then(|&row| document.ancestors(row).find(|&at| document.nodes[at].role.is_table()));
        around.filter(|_| self.kind == CollectionKind::Table).unwrap_or(self.node())
    }

    fn declared(&self, document: &Document, count: fn(&ElementFacts) -> Option<u32>) -> Option<usize> {
        let count = [self.node(), self.body(document)].map(|table| document.nodes[table].fact(count));
        count.into_iter().max()?.filter(|_| self.kind == CollectionKind::Table).map(|count| count as usize)
    }

    /// Its `aria-colcount`.
    pub fn declared_columns(&self, document: &Document) -> Option<usize> {
        self.declared(document, |facts| facts.columns).filter(|_| !self.items.is_empty())
    }

    /// One for each slot of its widest row.
    pub fn columns(&self, document: &Document) -> Vec<GridColumn> {
        let placed = Placement::of(document, self);
        let body = &placed.rows[self.headers.len()..];
        let starts: FxHashSet<u32> = body.iter().flatten().map(|cell| cell.columns.start).collect();
        let is_covered = |start: &u32| body.iter().all(|row| row.iter().any(|cell| cell.columns.contains(start)));
        let is_virtual = placed.is_indexed && self.declared_columns(document).is_some();
        let column = |start: &u32| GridColumn {
            index: placed.is_indexed.then_some(start + 1),
            is_rendered: !is_virtual || starts.contains(start) || is_covered(start),
        };
        placed.starts.iter().map(column).collect()
    }

    /// The rendered and the declared columns, if some are not rendered.
    pub fn missing_columns(&self, document: &Document) -> Option<(usize, usize)> {
        let declared = self.declared_columns(document)?;
        let rendered = self.columns(document).iter().filter(|column| column.is_rendered).count();
        (declared > rendered).then_some((rendered, declared))
    }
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

/// The heading in a row that has one cell, which is the title of the rows after it.
pub(crate) fn group_heading(document: &Document, row: NodeIndex) -> Option<NodeIndex> {
    let node = &document.nodes[row];
    let has_heading = node.is(Flags::DATA_ROW) && node.contents.contains(Contents::HEADING);
    let is_wide = |cells: Vec<NodeIndex>| matches!(cells[..], [cell] if document.nodes[cell].fact(|facts| facts.span).is_some_and(|(across, _)| across > 1));
    let mut inside = (has_heading && is_wide(row_cells(document, row))).then(|| document.subtree(row).iter())?;
    inside.find(|&at| document.nodes[at].role == Role::Heading)
}

pub(crate) fn has_group_headings(document: &Document, table: &Collection) -> bool {
    table.items.iter().any(|&row| group_heading(document, row).is_some())
}

pub(crate) fn row_cells(document: &Document, row: NodeIndex) -> Vec<NodeIndex> {
    outermost_nodes(document, row, Role::is_cell)
}

/// Each row of a table, headers first, with its columns. Cells that span are resolved. A column exists only where
/// some cell starts, so `colspan="100%"` adds none, and neither do the columns that a grid has not rendered.
pub(crate) fn table_grid<'a>(
    document: &'a Document,
    table: &'a Collection,
) -> impl Iterator<Item = (NodeIndex, Vec<GridSlot>)> + 'a {
    let Placement { rows, starts, .. } = Placement::of(document, table);
    table.headers.iter().chain(&table.items).zip(rows).map(move |(&row, cells)| {
        let mut slots = Vec::new();
        for PlacedCell { cell, columns, is_below } in cells {
            let [first, end] =
                [columns.start, columns.end].map(|column| starts.partition_point(|&start| start < column));
            slots.resize(slots.len().max(end), GridSlot::Empty);
            slots[first..end].fill(if is_below { GridSlot::Below(cell) } else { GridSlot::Beside(cell) });
            if !is_below {
                slots[first] = GridSlot::Cell(cell);
            }
        }
        (row, slots)
    })
}

#[derive(Clone)]
struct PlacedCell {
    cell: NodeIndex,
    /// Counted from 0, and never empty.
    columns: Range<u32>,
    /// It belongs to an earlier row.
    is_below: bool,
}

/// Where each cell of a table lies.
struct Placement {
    rows: Vec<Vec<PlacedCell>>,
    /// The columns in which some cell starts, in order.
    starts: Vec<u32>,
    /// It follows `aria-colindex`.
    is_indexed: bool,
}

impl Placement {
    fn of(document: &Document, table: &Collection) -> Self {
        let rows: Vec<(NodeIndex, Vec<NodeIndex>)> =
            table.headers.iter().chain(&table.items).map(|&row| (row, row_cells(document, row))).collect();
        let has_index = |at: &NodeIndex| document.nodes[*at].fact(|facts| facts.column).is_some();
        let is_indexed = |(row, cells): &(NodeIndex, Vec<NodeIndex>)| has_index(row) || cells.iter().any(has_index);
        // Indexes that only some rows have would shift those against the others.
        let are_indexed = rows.iter().any(is_indexed) && rows.iter().all(|row| row.1.len() <= 1 || is_indexed(row));
        let indexed = are_indexed.then(|| Self::new(document, &rows, true));
        indexed
            .filter(|placed| placed.starts.len() <= MAX_COLUMNS as usize)
            .unwrap_or_else(|| Self::new(document, &rows, false))
    }

    fn new(document: &Document, rows: &[(NodeIndex, Vec<NodeIndex>)], is_indexed: bool) -> Self {
        let declared = |at: NodeIndex| {
            document.nodes[at]
                .fact(|facts| facts.column)
                .filter(|_| is_indexed)
                .map_or(0, |index| index.clamp(1, 1 << 30) - 1)
        };
        // The cells whose rowspan reaches further, from left to right, and by how many rows.
        let mut hanging: Vec<(PlacedCell, u32)> = Vec::new();
        let mut starts = FxHashSet::default();
        let place = |(row, cells): &(NodeIndex, Vec<NodeIndex>)| {
            let mut placed: Vec<PlacedCell> = hanging.iter().map(|(cell, _)| cell.clone()).collect();
            let (from_above, mut passed) = (placed.len(), 0);
            hanging.retain_mut(|(_, rows)| {
                *rows -= 1;
                *rows > 0
            });
            let mut column = declared(*row);
            for &cell in cells {
                let (across, down) = document.nodes[cell].fact(|facts| facts.span).unwrap_or((1, 1));
                let skipped = document.nodes[cell].fact(|facts| facts.skipped_columns).unwrap_or(0);
                column = column.saturating_add(skipped.min(MAX_COLUMNS)).max(declared(cell));
                while let Some(above) = placed[passed..from_above].first().filter(|above| above.columns.start <= column)
                {
                    (column, passed) = (column.max(above.columns.end), passed + 1);
                }
                let room = if is_indexed { MAX_COLUMNS } else { MAX_COLUMNS.saturating_sub(column) };
                let columns = column..column.saturating_add(across.min(room).max(1));
                if down != 1 && hanging.len() < MAX_COLUMNS as usize {
                    // A rowspan of 0 reaches to the end.
                    hanging.push((PlacedCell { cell, columns: columns.clone(), is_below: true }, down.wrapping_sub(1)));
                }
                starts.insert(column);
                column = columns.end;
                placed.push(PlacedCell { cell, columns, is_below: false });
            }
            hanging.sort_by_key(|(cell, _)| cell.columns.start);
            placed
        };
        let rows = rows.iter().map(place).collect();
        let mut starts: Vec<u32> = starts.into_iter().collect();
        starts.sort_unstable();
        Self { rows, starts, is_indexed }
    }
}

/// What a cell has beside its value, if it shows one: a button that is only an icon, a picture that repeats a text, and
/// a label for screen readers, or the commands after a field. In a header, all that is only for screen readers is such a label.
pub(crate) fn asides(document: &Document, cell: NodeIndex, is_header: bool) -> Vec<NodeIndex> {
    let inside = || (cell + 1..document.nodes[cell].end()).iter();
    if document.nodes[cell].leaf_count < 2
        && document.nodes.slice(document.subtree(cell)).iter().filter(|it| it.is_text()).count() < 2
    {
        return Vec::new();
    }
    // Beside a field, links and buttons only send or drop its value.
    let controls = || document.controls_among(cell + 1..document.nodes[cell].end());
    let mut fields = controls().filter(|&at| document.nodes[at].role.is_field());
    if let Some(field) =
        fields.next().filter(|&at| !is_header && fields.next().is_none() && !document.nodes[at].role.is_checkable())
    {
        let is_outside =
            |at: &NodeIndex| !document.subtree(field).contains(at) && !document.subtree(*at).contains(&field);
        let is_word =
            |at: NodeIndex| document.nodes[at].is_text() && document.nodes[at].name.contains(char::is_alphanumeric);
        if inside().filter(is_outside).all(|at| !is_word(at) || document.control_at(at).is_some_and(|it| it > cell))
            && controls().all(|at| at >= field)
        {
            return inside().filter(is_outside).collect();
        }
    }
    let is_icon = |node: &Node| {
        !node.contents.contains(Contents::TEXT) || node.facts.as_ref().is_some_and(|facts| facts.ligature)
    };
    let is_aside = |&at: &NodeIndex| {
        let node = &document.nodes[at];
        let is_repeated = || {
            inside().any(|text| document.nodes[text].is_text() && document.nodes[text].name.trim() == node.name.trim())
        };
        match node.role {
            Role::Text => {
                node.fact(|facts| facts.spoken.then_some(())).is_some()
                    && (is_header || node.name.trim_end().ends_with(':'))
            }
            Role::Button => node.is_control() && is_icon(node) && !node.is(Flags::PRESSED),
            Role::Link => !node.contents.contains(Contents::TEXT) && is_repeated(),
            _ => node.is_picture() && is_repeated(),
        }
    };
    let asides: Vec<NodeIndex> = inside().filter(is_aside).collect();
    let is_value = |at: NodeIndex| {
        let node = &document.nodes[at];
        node.is_text()
            && !node.is(Flags::TRANSPARENT)
            && node.name.contains(char::is_alphanumeric)
            && !asides.iter().any(|&aside| document.subtree(aside).contains(&at))
    };
    if inside().any(is_value) { asides } else { Vec::new() }
}
