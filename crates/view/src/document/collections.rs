//! Finds the tables, lists and runs of cards, and so the records.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Document, Node};
use crate::facts::Display;
use crate::flags::{Flags, Holds};
use crate::role::Role;

const MOST_COLUMNS: usize = 1000;
/// A table with no headers and a cell longer than this only arranges the page.
const LONGEST_DATA_CELL: u32 = 600;
const LONGEST_LONE_CARD: u32 = 600;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    Table,
    List,
    Cards,
}

#[derive(Debug, Clone)]
pub(crate) struct Collection {
    pub shape: Shape,
    /// From its container on. A grid that is made of two tables covers both.
    pub places: Range<usize>,
    pub headers: Vec<usize>,
    pub items: Vec<usize>,
}

impl Collection {
    pub fn node(&self) -> usize {
        self.places.start
    }

    pub fn noun(&self) -> &'static str {
        if self.shape == Shape::Table { "row" } else { "item" }
    }
}

/// One column of one row.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Slot {
    Empty,
    Cell(usize),
    /// Covered by a cell to the left.
    Beside(usize),
    /// Covered by a cell of an earlier row.
    Below(usize),
}

impl Slot {
    pub fn cell(self) -> Option<usize> {
        match self {
            Self::Empty => None,
            Self::Cell(cell) | Self::Beside(cell) | Self::Below(cell) => Some(cell),
        }
    }
}

impl Document {
    /// The data table that starts at a node.
    pub(crate) fn table_at(&self, place: usize) -> Option<&Collection> {
        self.collection_at(place).filter(|table| table.shape == Shape::Table)
    }

    /// How many rows a table says that it has, if that is more than are rendered.
    pub(crate) fn claimed_rows(&self, table: &Collection) -> Option<usize> {
        let claimed = (self.nodes[table.node()].fact(|facts| facts.rows)? as usize).saturating_sub(table.headers.len());
        // Pages differ on whether a footer or an empty row counts.
        (claimed > table.items.len() + 2).then_some(claimed)
    }

    pub(crate) fn collection_at(&self, place: usize) -> Option<&Collection> {
        let at = self.collections.binary_search_by_key(&place, Collection::node).ok()?;
        self.collections.get(at)
    }

    pub(crate) fn collection_of(&self, record: usize) -> Option<&Collection> {
        self.memberships.get(&record).map(|&(collection, _)| &self.collections[collection])
    }

    /// The nodes of a kind under `root` that are not within one another, nor within a nested table.
    fn outermost(&self, root: usize, wanted: fn(Role) -> bool) -> Vec<usize> {
        let mut found = Vec::new();
        let mut place = root + 1;
        while place < self.nodes[root].end() {
            let node = &self.nodes[place];
            found.extend(wanted(node.role).then_some(place));
            let is_barrier = wanted(node.role) || node.role.is_table() || node.role == Role::List;
            place = if is_barrier { node.end() } else { place + 1 };
        }
        found
    }

    pub(crate) fn cells(&self, row: usize) -> Vec<usize> {
        self.outermost(row, Role::is_cell)
    }

    /// Each row of a table, headers first, with its columns. Cells that span are resolved.
    pub(crate) fn grid<'a>(&'a self, table: &'a Collection) -> impl Iterator<Item = (usize, Vec<Slot>)> + 'a {
        // For each column: the cell that reaches down into it, and for how many more rows.
        let mut hanging: Vec<(usize, u32)> = Vec::new();
        table.headers.iter().chain(&table.items).map(move |&row| {
            let mut slots = vec![Slot::Empty; hanging.len()];
            for (slot, (cell, rows)) in slots.iter_mut().zip(&mut hanging).filter(|(_, (_, rows))| *rows > 0) {
                *slot = Slot::Below(*cell);
                *rows -= 1;
            }
            let mut column = 0;
            for cell in self.cells(row) {
                let (across, down) = self.nodes[cell].fact(|facts| facts.span).unwrap_or((1, 1));
                while slots.get(column).is_some_and(|&slot| slot != Slot::Empty) {
                    column += 1;
                }
                let width = (across as usize).min(MOST_COLUMNS.saturating_sub(column)).max(1);
                slots.resize(slots.len().max(column + width), Slot::Empty);
                slots[column..column + width].fill(Slot::Beside(cell));
                slots[column] = Slot::Cell(cell);
                if down != 1 && column < MOST_COLUMNS {
                    hanging.resize(hanging.len().max(column + width), (0, 0));
                    // A rowspan of 0 reaches to the end.
                    hanging[column..column + width].fill((cell, down.wrapping_sub(1)));
                }
                column += width;
            }
            (row, slots)
        })
    }
}

pub(super) fn find(document: &mut Document) {
    let mut collections: Vec<Collection> = Vec::new();
    let mut records = Vec::new();
    let mut row_ends: Vec<usize> = Vec::new();
    for place in 0..document.nodes.len() {
        let node = &document.nodes[place];
        row_ends.truncate(row_ends.partition_point(|&end| end > place));
        if node.is(Flags::DATA_ROW) {
            row_ends.push(node.end());
        }
        if node.leaves == 0 || !row_ends.is_empty() {
            continue;
        }
        if node.role.is_row() || matches!(node.role, Role::Item | Role::Article) || is_lone_card(document, place) {
            records.push(place);
        }
        let found = match node.role {
            role if role.is_table() => table(document, place, &mut collections),
            Role::List | Role::Listbox | Role::Menu | Role::Tree if !node.is(Flags::SELECT) => {
                list(document, place).or_else(|| cards(document, place))
            }
            role if role.is_row() => None,
            _ => cards(document, place),
        };
        let Some(found) = found else { continue };
        let flags = if found.shape == Shape::Table { Flags::DATA_ROW } else { Flags::empty() };
        for &row in &found.headers {
            document.nodes[row].flags.insert(flags);
        }
        for &item in &found.items {
            document.nodes[item].flags.insert(flags | Flags::RECORD);
        }
        collections.push(found);
    }
    collections.sort_by_key(Collection::node);
    for (index, collection) in collections.iter().enumerate() {
        document.memberships.extend(collection.items.iter().enumerate().map(|(at, &item)| (item, (index, at))));
    }
    for record in records {
        document.nodes[record].flags.insert(Flags::RECORD);
    }
    document.collections = collections;
}

/// A table of data, joined to the header table before it if there is one; or the rows of a layout table as cards.
fn table(document: &Document, place: usize, earlier: &mut Vec<Collection>) -> Option<Collection> {
    let node = &document.nodes[place];
    let mut items = document.outermost(place, Role::is_row);
    let cells: Vec<Vec<usize>> = items.iter().map(|&row| document.cells(row)).collect();
    let columns = cells.iter().map(Vec::len).max()?;
    let is_header = |row: &&Vec<usize>| {
        let filled = || row.iter().map(|&cell| &document.nodes[cell]).filter(|cell| cell.holds.contains(Holds::TEXT));
        (row.len() > 1 || columns == 1) && filled().next().is_some() && filled().all(|c| c.role == Role::ColumnHeader)
    };
    // Beside a plain cell in the corner, Chrome takes a column's header for a row's.
    let heads = |row: &[usize]| {
        row.iter().filter(|&&cell| matches!(document.nodes[cell].role, Role::ColumnHeader | Role::RowHeader)).count()
    };
    let has_plain_corner =
        matches!(&cells[..], [first, second, ..] if heads(first) + 1 == first.len().max(3) && heads(second) <= 1);
    let header_rows = cells.iter().take_while(is_header).count().clamp(usize::from(has_plain_corner), 3);
    let headers: Vec<usize> = items.drain(..header_rows).collect();
    // A spanning cell may cover an empty row, and then the row must stay for the rows below to line up.
    let spans = cells.iter().flatten().any(|&cell| document.nodes[cell].fact(|facts| facts.span).is_some());
    items.retain(|&row| spans || document.nodes[row].leaves > 0);

    let heads_this = |head: &mut Collection| {
        head.shape == Shape::Table
            && head.items.is_empty()
            && head.places.end <= place
            && head.headers.last().is_some_and(|&row| document.cells(row).len().abs_diff(columns) <= 1)
            && (head.places.end..place).all(|at| !document.nodes[at].is_text() && !document.nodes[at].is_control())
    };
    if let Some(head) = earlier.pop_if(|head| headers.is_empty() && heads_this(head)) {
        return Some(Collection { places: head.places.start..node.end(), items, ..head });
    }
    let all_cells = || cells.iter().flatten().map(|&cell| &document.nodes[cell]);
    let has_headers = all_cells().any(|cell| matches!(cell.role, Role::ColumnHeader | Role::RowHeader));
    let holds_page = |cell: &Node| {
        cell.holds.intersects(Holds::TABLE | Holds::HEADING | Holds::REGION) || cell.weight > LONGEST_DATA_CELL
    };
    let is_data = match node.role {
        Role::LayoutTable => false,
        _ if all_cells().any(|cell| cell.holds.contains(Holds::TABLE) && cell.weight > 3 * LONGEST_DATA_CELL) => false,
        Role::Grid => columns > 0,
        _ => has_headers || (columns > 1 && items.len() > 1 && !all_cells().any(holds_page)),
    };
    let places = document.subtree(place);
    if is_data {
        return Some(Collection { shape: Shape::Table, places, headers, items });
    }
    let items: Vec<usize> = headers.into_iter().chain(items).collect();
    let is_regular = columns > 1 && cells.iter().filter(|row| row.len() == columns).count() * 2 > items.len();
    (is_regular && items.len() > 1).then(|| Collection { shape: Shape::Cards, places, headers: Vec::new(), items })
}

fn list(document: &Document, place: usize) -> Option<Collection> {
    let mut items = document.outermost(place, |role| matches!(role, Role::Item | Role::Article) || role.is_choice());
    items.retain(|&item| document.nodes[item].leaves > 0);
    let places = document.subtree(place);
    (!items.is_empty()).then(|| Collection { shape: Shape::List, places, headers: Vec::new(), items })
}

/// The children of a node, if most of them are built alike.
fn cards(document: &Document, place: usize) -> Option<Collection> {
    let node = &document.nodes[place];
    if node.leaves < 3 || node.is(Flags::PREFORMATTED) || node.role.is_control() {
        return None;
    }
    let mut groups: FxHashMap<(Role, Role), Vec<usize>> = FxHashMap::default();
    for child in document.children(place).filter(|&child| may_be_card(&document.nodes[child])) {
        let is_telling = |inner: &&Node| inner.leaves > 0 && !matches!(inner.role, Role::Generic | Role::Paragraph);
        let inside = &document.nodes[child + 1..document.nodes[child].end()];
        let opening = match document.nodes[child].holds {
            // A badge may come before the title of some cards and not of others.
            holds if holds.contains(Holds::HEADING) => Role::Heading,
            holds if holds.contains(Holds::BUTTON) => Role::Button,
            _ => inside.iter().take(24).find(is_telling).map_or(Role::Generic, |inner| inner.role),
        };
        groups.entry((document.nodes[child].role, opening)).or_default().push(child);
    }
    let mut items = groups.into_values().max_by_key(|group| (group.len(), group[0]))?;
    let mut sizes: Vec<u32> = items.iter().map(|&item| document.nodes[item].leaves).collect();
    sizes.sort_unstable();
    let usual = sizes[sizes.len() / 2];
    let alike = sizes.iter().filter(|&&size| size * 2 >= usual && size <= usual * 2).count();
    if alike * 3 < items.len() * 2 {
        items.clear();
    }
    let is_run = match items[..] {
        [] | [_] => false,
        [a, b] => {
            let (a, b) = (&document.nodes[a], &document.nodes[b]);
            a.role == Role::Article || (a.holds == b.holds && a.leaves.abs_diff(b.leaves) <= 1 + a.leaves / 4)
        }
        _ => true,
    };
    is_run.then(|| Collection { shape: Shape::Cards, places: document.subtree(place), headers: Vec::new(), items })
}

fn may_be_card(node: &Node) -> bool {
    let is_box = match node.role {
        Role::Generic | Role::Group | Role::Region | Role::Figure | Role::Form | Role::Blockquote => {
            node.display() != Display::Inline
        }
        Role::Article | Role::Item | Role::Row | Role::LayoutTable => true,
        Role::Paragraph | Role::Label => node.holds.intersects(Holds::BUTTON | Holds::FIELD),
        Role::Link | Role::Button => node.display() == Display::Block || node.holds.contains(Holds::HEADING),
        _ => false,
    };
    is_box && node.leaves > 1 && !node.is(Flags::RECORD | Flags::DATA_ROW)
}

/// A small box that opens with a heading and has a button: a detail pane, or the last card of a list.
fn is_lone_card(document: &Document, place: usize) -> bool {
    let node = &document.nodes[place];
    (matches!(node.role, Role::Generic | Role::Region | Role::Group) || node.role.is_dialog())
        && node.weight <= LONGEST_LONE_CARD
        && node.leaves < document.nodes[0].leaves
        && node.holds.contains(Holds::HEADING | Holds::BUTTON)
        && document
            .children(place)
            .map(|child| &document.nodes[child])
            .find(|child| child.leaves > 0)
            .is_some_and(|first| first.role == Role::Heading && first.level > 1)
}
