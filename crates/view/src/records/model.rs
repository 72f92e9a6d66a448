//! The records of one page.

use super::cards::Template;
use crate::facts::ElementId;

#[derive(Debug, Clone, PartialEq)]
pub struct Records {
    /// No two are the same.
    pub columns: Vec<String>,
    pub rows: Vec<Record>,
    /// What the records are, such as `table "Orders" 200 rows`.
    pub label: String,
    /// The labels of the other collections that could have been meant.
    pub others: Vec<String>,
    /// They were chosen by a query of which they lack a word.
    pub is_guess: bool,
    /// They are two boxes or mere links, and so may be a toolbar or a menu.
    pub is_slight: bool,
    /// The start of each row that spans the table, and so is no record.
    pub left_out: Vec<String>,
    /// The table's declared row count, if it exceeds the rendered rows.
    pub claimed: Option<usize>,
    pub pager: Pager,
    /// The table or list that holds the rows.
    pub grid: ElementId,
    /// The page says that it is loading them, by `aria-busy` or a placeholder row.
    pub is_busy: bool,
    /// The table's declared column count.
    pub(super) claimed_columns: Option<usize>,
    /// Like lists under several headings are read as one, on later pages too.
    pub(super) has_groups: bool,
    /// For a table, one for each column.
    pub(super) sources: Vec<ColumnSource>,
    /// The table's name, or the heading above it.
    pub(super) title: String,
    /// How the columns of cards were found; none for a table.
    pub(super) template: Option<Template>,
}

/// The column of a table that a column of records comes from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct ColumnSource {
    /// Others may have the same, if they have an index.
    pub name: String,
    /// Its `aria-colindex`.
    pub index: Option<u32>,
    /// It has the addresses of the column's links.
    pub is_url: bool,
}

impl ColumnSource {
    pub fn is_same(&self, other: &Self) -> bool {
        (self.index, self.is_url) == (other.index, other.is_url) && (self.index.is_some() || self.name == other.name)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Record {
    /// One for each column.
    pub cells: Vec<String>,
    pub element: ElementId,
    /// Its position in a virtual list, if the page declares it.
    pub index: Option<u32>,
    /// It is no record, and only holds its place among the numbered rows of a grid.
    pub is_filler: bool,
}

/// The control that brings more records.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct More {
    pub name: String,
    /// It adds them to this page, and does not lead to another.
    pub is_load_more: bool,
}

/// The controls after a list that lead to its other records.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Pager {
    pub more: Option<More>,
    /// The name of the one that leads back.
    pub previous: Option<String>,
}
