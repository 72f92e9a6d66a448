//! Gathers records from several pages or scroll positions, and writes them out.

use browse_protocol::Condition;
use rustc_hash::FxHashSet;

use super::conditions::{ConditionError, Matches, matches};
use super::model::{Record, Records};
use crate::facts::ElementId;

/// The records so far. Columns are matched by name, and a new one is empty in the earlier rows.
#[derive(Debug, Clone, Default)]
pub struct RecordSet {
    columns: Vec<String>,
    /// A row may lack the last columns.
    rows: Vec<Record>,
    /// The rows that the latest window showed.
    window: Vec<Record>,
    repeats: usize,
}

impl From<&Records> for RecordSet {
    fn from(records: &Records) -> Self {
        let mut collected = Self::default();
        collected.append_page(records);
        collected
    }
}

impl RecordSet {
    /// Records that no element shows. A row may lack the last columns.
    pub fn from_cells(columns: Vec<String>, rows: Vec<Vec<String>>) -> Self {
        let element = ElementId { document: 0, node: 0, part: 0 };
        let rows = rows.into_iter().map(|cells| Record { cells, element, index: None, is_filler: false }).collect();
        Self { columns, rows, ..Self::default() }
    }

    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// No more rows may be added afterwards.
    pub fn drop_fillers(&mut self) {
        self.rows.retain(|row| !row.is_filler);
    }

    /// How many rows were left out because the page before had them too.
    pub fn repeats(&self) -> usize {
        self.repeats
    }

    /// Keeps the first `rows` rows.
    pub fn truncate(&mut self, rows: usize) {
        self.rows.truncate(rows);
    }

    /// Keeps the rows that meet all the conditions. `language` is the page's. Returns a column and a word in it that
    /// has no place in the order which a condition asks about.
    pub fn keep_matching(
        &mut self,
        conditions: &[Condition],
        language: &str,
    ) -> Result<Option<(String, String)>, ConditionError> {
        let cells_of = |at: usize| self.rows.iter().map(|row| row.cells.get(at).map_or("", String::as_str)).collect();
        let Matches { fits, unordered } = matches(conditions, &self.columns, self.rows.len(), cells_of, language)?;
        let mut fits = fits.into_iter();
        self.rows.retain(|_| fits.next() == Some(true));
        Ok(unordered)
    }

    /// Keeps the columns at these positions, in this order. No more rows may be added afterwards.
    pub fn keep_columns(&mut self, positions: &[usize]) {
        let pick = |cells: &[String]| positions.iter().map(|&at| cells.get(at).cloned().unwrap_or_default()).collect();
        self.columns = pick(&self.columns);
        self.rows.iter_mut().for_each(|row| row.cells = pick(&row.cells));
    }

    /// Each row, with a cell for each column.
    pub fn rows(&self) -> impl Iterator<Item = Vec<&str>> {
        self.rows
            .iter()
            .map(|row| (0..self.columns.len()).map(|at| row.cells.get(at).map_or("", String::as_str)).collect())
    }

    /// All the rows, as one page that is otherwise `like` the one that they came from.
    pub fn into_page(self, like: &Records) -> Records {
        let mut rows = self.rows;
        rows.iter_mut().for_each(|row| row.cells.resize(self.columns.len(), String::new()));
        Records { columns: self.columns, rows, ..like.clone() }
    }

    /// Adds the rows of another page, and returns how many are new. If the page starts with all the rows of the
    /// previous one, as after "Load more", those are not added again, nor is a last row that stays last.
    pub fn append_page(&mut self, records: &Records) -> usize {
        let page = self.aligned(records);
        let starts_with = |rows: &[Record]| {
            page.len() >= rows.len() && rows.iter().zip(&page).all(|(old, new)| old.cells == new.cells)
        };
        let is_last_moved = self.window.split_last().is_some_and(|(last, rest)| {
            !rest.is_empty()
                && page.len() > self.window.len()
                && starts_with(rest)
                && page.last().is_some_and(|it| it.element == last.element || it.cells == last.cells)
        });
        if starts_with(&self.window) || is_last_moved || self.has_only_grown(&page) {
            return self.add(page, self.window.len());
        }
        let is_distinct =
            |rows: &[Record]| rows.iter().map(|row| &row.cells).collect::<FxHashSet<_>>().len() == rows.len();
        // Pages overlap when rows are pinned, or a new one has pushed the rest along. In a log that has equal rows
        // within a page, equal rows on two pages prove nothing.
        let earlier = Some(&self.window[..]).filter(|earlier| is_distinct(earlier) && is_distinct(&page));
        let earlier: FxHashSet<_> = earlier.into_iter().flatten().map(|row| &row.cells).collect();
        let is_known = |row: &&Record| earlier.contains(&row.cells);
        let start = page.iter().take_while(is_known).count();
        let end = page.len() - page[start..].iter().rev().take_while(is_known).count();
        // What ends both pages is a footer.
        let footer = page[end..]
            .iter()
            .rev()
            .zip(self.rows.iter().rev())
            .take_while(|(new, old)| new.cells == old.cells)
            .count();
        self.rows.truncate(self.rows.len() - footer);
        self.rows.extend_from_slice(&page[start..end]);
        self.repeats += page.len() - (end - start) + footer;
        self.window = page;
        end - start
    }

    /// Adds the rows rendered after a scroll, and returns how many are new. The window should overlap the previous one.
    pub fn merge_window(&mut self, records: &Records) -> usize {
        let window = self.aligned(records);
        if !window.is_empty()
            && self.rows.iter().chain(&window).all(|row| row.index.is_some())
            && self.has_true_indexes(&window)
        {
            let count = self.rows.len();
            // The later copy of a row wins, because the earlier may have been a placeholder.
            self.rows.splice(0..0, window.iter().cloned());
            self.rows.sort_by_key(|row| row.index);
            self.rows.dedup_by_key(|row| row.index);
            self.window = window;
            return self.rows.len() - count;
        }
        if let Some(known) = self.overlap(&window) {
            return self.add(window, known);
        }
        // Some virtual lists reuse nodes out of order, and place them by style.
        let kept: FxHashSet<_> = self.window.iter().map(|row| (row.element, &row.cells)).collect();
        let new: Vec<Record> =
            window.iter().filter(|row| !kept.contains(&(row.element, &row.cells))).cloned().collect();
        let count = new.len();
        self.rows.extend(new);
        self.window = window;
        count
    }

    /// Whether row indexes are absolute. Some lists restart them in each window.
    fn has_true_indexes(&self, window: &[Record]) -> bool {
        let is_restarted = self.window.len() == window.len()
            && self.window.iter().zip(window).all(|(old, new)| old.index == new.index);
        let are_distinct =
            |rows: &[Record]| rows.iter().map(|row| row.index).collect::<FxHashSet<_>>().len() == rows.len();
        // Rows that share an index would be merged into one.
        are_distinct(window)
            && are_distinct(&self.rows)
            && !(is_restarted && self.window.iter().zip(window).all(|(old, new)| old.cells != new.cells))
    }

    /// Whether the rows of the latest window are still there, as the same nodes, with more after them.
    fn has_only_grown(&self, rows: &[Record]) -> bool {
        let pairs = || self.window.iter().zip(rows);
        let unchanged = pairs().filter(|(old, new)| old.cells.first() == new.cells.first()).count();
        rows.len() > self.window.len()
            && pairs().all(|(old, new)| old.element == new.element)
            && unchanged * 2 > self.window.len()
    }

    /// How many leading rows of the window repeat the last collected rows. Node ids distinguish equal rows.
    fn overlap(&self, window: &[Record]) -> Option<usize> {
        if self.has_only_grown(window) {
            return Some(self.window.len());
        }
        let ends_with = |count: usize, is_same: &dyn Fn(&Record, &Record) -> bool| {
            self.rows[self.rows.len() - count..].iter().zip(window).all(|(old, new)| is_same(old, new))
        };
        let counts = || (1..=window.len().min(self.rows.len())).rev();
        let by_node =
            counts().find(|&count| ends_with(count, &|old, new| old.element == new.element && old.cells == new.cells));
        let is_kept = |new: &Record| self.window.iter().any(|old| old.element == new.element && old.cells == new.cells);
        let is_shuffled = |count: usize| {
            window[count..].iter().take(200).filter(|row| is_kept(row)).count() * 2 > window.len() - count
        };
        let by_text = || counts().find(|&count| ends_with(count, &|old, new| old.cells == new.cells));
        by_node
            .or_else(by_text)
            .filter(|&count| !is_shuffled(count) || self.window.len() == window.len() && count * 2 >= window.len())
    }

    fn add(&mut self, rows: Vec<Record>, known: usize) -> usize {
        // The rows that were known may be in other nodes now.
        let from = self.rows.len().saturating_sub(known);
        self.rows.truncate(from);
        self.rows.extend_from_slice(&rows);
        self.window = rows;
        self.window.len() - known
    }

    /// The records' rows, with their cells in the order of our columns and no empty ones at the end.
    fn aligned(&mut self, records: &Records) -> Vec<Record> {
        let mut position = |name: &String| {
            self.columns.iter().position(|column| column == name).unwrap_or_else(|| {
                self.columns.push(name.clone());
                self.columns.len() - 1
            })
        };
        let positions: Vec<usize> = records.columns.iter().map(&mut position).collect();
        let align = |row: &Record| {
            let mut cells = vec![String::new(); self.columns.len()];
            positions.iter().zip(&row.cells).for_each(|(&position, cell)| cells[position].clone_from(cell));
            while cells.pop_if(|cell| cell.is_empty()).is_some() {}
            Record { cells, ..*row }
        };
        records.rows.iter().map(align).collect()
    }

    /// With a header line, and a newline after each line. No cell starts as a spreadsheet formula does.
    pub fn to_csv(&self) -> String {
        let mut writer = csv::Writer::from_writer(Vec::new());
        let header = self.columns.iter().map(String::as_str).collect();
        for row in std::iter::once(header).chain(self.rows()).filter(|row: &Vec<&str>| !row.is_empty()) {
            // Writing to memory fails only for rows of unequal length, and these are equal.
            let _ = writer.write_record(row.into_iter().map(escape_formula));
        }
        String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
    }

    /// An object on each line, with a newline after each. Every value is a string.
    pub fn to_jsonl(&self) -> String {
        let line = |row: Vec<&str>| {
            let object = self.columns.iter().cloned().zip(row.into_iter().map(serde_json::Value::from));
            format!("{}\n", serde_json::Value::Object(object.collect()))
        };
        self.rows().map(line).collect()
    }
}

/// Prefixes an apostrophe to a cell that a spreadsheet would run as a formula. Signed numbers are left alone.
fn escape_formula(cell: &str) -> String {
    let is_number = cell.strip_prefix(['-', '+']).is_some_and(|rest| {
        let digits = rest.trim_matches(['$', '€', '£', '¥', '%', ' ']);
        let (mantissa, exponent) = digits.split_once(['e', 'E']).unwrap_or((digits, "0"));
        let is_grouped = |c: char| c.is_ascii_digit() || matches!(c, '.' | ',') || c == ' ' && cell.starts_with('-');
        mantissa.chars().all(is_grouped) && exponent.parse::<i16>().is_ok()
    });
    let is_formula = cell.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) && !is_number;
    if is_formula { format!("'{cell}") } else { cell.to_owned() }
}
