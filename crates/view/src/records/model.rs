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
    /// The table's declared row count, if it exceeds the rendered rows.
    pub claimed: Option<usize>,
    /// The table's name, or the heading above it.
    pub(super) title: String,
    /// How the columns of cards were found; none for a table.
    pub(super) template: Option<Template>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Record {
    /// One for each column.
    pub cells: Vec<String>,
    pub element: ElementId,
    /// Its position in a virtual list, if the page declares it.
    pub index: Option<u32>,
}
