//! The columns of a table: which of them a cell is in, and whether a row looks like the records so far.

use std::ops::Range;

use crate::layout::{Piece, Row, overlap};

/// Two columns are usually labels and their values, which read better as lines.
pub(crate) const MIN_COLUMNS: usize = 3;
/// Edges that are this many ems apart are in line.
const ALIGNED: f64 = 0.5;

#[derive(Clone)]
pub(crate) struct Columns(Vec<Column>);

#[derive(Clone)]
struct Column {
    span: Range<f64>,
    /// The span of its latest cell.
    latest: Range<f64>,
    /// How many cells of records it has, and how many of those are numbers.
    cells: usize,
    numbers: usize,
}

/// An amount, a date or an id has more digits than letters.
pub(crate) fn is_number(text: &str) -> bool {
    let count = |is_kind: fn(char) -> bool| text.chars().filter(|c| is_kind(*c)).count();
    count(char::is_numeric) > 0 && count(char::is_numeric) >= count(char::is_alphabetic)
}

impl Column {
    fn new(cell: &Piece) -> Self {
        Self { span: cell.span.clone(), latest: cell.span.clone(), cells: 0, numbers: 0 }
    }

    fn lines_up_with(&self, cell: &Piece) -> bool {
        is_aligned(cell, &self.latest) || is_aligned(cell, &self.span)
    }

    fn holds_numbers(&self) -> bool {
        self.numbers * 5 > self.cells * 4
    }
}

impl Columns {
    pub fn new(row: &Row) -> Self {
        Self(row.iter().map(Column::new).collect())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// The column of each cell. None if the row does not fit the columns.
    pub fn places(&self, row: &Row) -> Option<Vec<usize>> {
        self.place_each(row).into_iter().collect::<Option<Vec<_>>>().filter(|places| places.is_sorted_by(|a, b| a < b))
    }

    fn under(&self, cell: &Piece) -> Range<usize> {
        // Cells with no padding touch the next column.
        let margin = (0.1 * cell.size).min((cell.span.end - cell.span.start) / 4.0);
        let span = cell.span.start + margin..cell.span.end - margin;
        let first = self.0.iter().position(|column| column.span.end > span.start).unwrap_or(self.len());
        first..first + self.0[first..].iter().take_while(|column| overlap(&column.span, &span)).count()
    }

    fn place_each(&self, row: &Row) -> Vec<Option<usize>> {
        let under: Vec<Range<usize>> = row.iter().map(|cell| self.under(cell)).collect();
        let mut places: Vec<_> = under.iter().map(|under| (under.len() == 1).then_some(under.start)).collect();
        for (at, (cell, under)) in row.iter().zip(under).enumerate().filter(|(_, (_, under))| under.len() != 1) {
            let is_free = |column: &usize| *column < self.len() && !places.contains(&Some(*column));
            places[at] = if !under.is_empty() {
                // A long text may reach over a column whose own cell is short.
                let mut free = under.filter(is_free).filter(|column| self.0[*column].lines_up_with(cell));
                free.next().filter(|_| free.next().is_none())
            } else if row.len() == self.len() {
                Some(at)
            } else {
                // A cell may be aligned otherwise than its heading, as a number to the right of one on the left.
                let is_unused = |column: &usize| is_free(column) && self.0[*column].cells == 0;
                let (left, right) = (under.start.checked_sub(1).filter(is_unused), Some(under.start).filter(is_unused));
                let is_nearer_right = left.zip(right).is_some_and(|(left, right)| {
                    self.0[right].span.start - cell.span.end < cell.span.start - self.0[left].span.end
                });
                if is_nearer_right && !is_number(&cell.text) { right } else { left.or(right) }
            };
        }
        places
    }

    /// Adds a column for the one cell that has none, as under an empty heading, and says where.
    pub fn make_room(&mut self, row: &Row) -> Option<usize> {
        let mut homeless = row.iter().zip(self.place_each(row)).filter(|(_, place)| place.is_none());
        let (cell, _) = homeless.next().filter(|_| homeless.next().is_none() && row.len() > 2)?;
        let at = Some(self.under(cell)).filter(Range::is_empty)?.start;
        let mut wider = self.clone();
        wider.0.insert(at, Column::new(cell));
        wider.places(row)?;
        *self = wider;
        Some(at)
    }

    pub fn add(&mut self, row: &Row, places: &[usize], is_record: bool) {
        for (cell, place) in row.iter().zip(places) {
            let next = self.0.get(place + 1).map_or(f64::MAX, |next| next.span.start);
            let before = self.0[..*place].last().map_or(f64::MIN, |before| before.span.end);
            let column = &mut self.0[*place];
            column.span =
                column.span.start.min(cell.span.start.max(before))..column.span.end.max(cell.span.end.min(next));
            column.latest = cell.span.clone();
            column.cells += usize::from(is_record);
            column.numbers += usize::from(is_record && is_number(&cell.text));
        }
    }

    /// Whether every cell shares an edge or its middle with what its column has so far.
    pub fn line_up_with(&self, row: &Row, places: &[usize]) -> bool {
        row.iter().zip(places).all(|(cell, place)| {
            let column = &self.0[*place];
            column.cells == 0 || column.lines_up_with(cell)
        })
    }

    /// For each cell in a column of numbers, whether it is one too. A dash for a missing number says nothing.
    pub fn numbers_in<'a>(&'a self, row: &'a Row, places: &'a [usize]) -> impl Iterator<Item = bool> + 'a {
        let cells = row.iter().zip(places).filter(|(_, place)| self.0[**place].holds_numbers());
        cells.filter(|(cell, _)| cell.text.contains(char::is_alphanumeric)).map(|(cell, _)| is_number(&cell.text))
    }

    /// Moves the columns by as much as a repeated header has moved, as it does when left and right pages differ.
    pub fn follow(&mut self, old: &Row, new: &Row) {
        let Some(places) = self.places(old) else { return };
        let mut moved = 0.0;
        for (at, column) in self.0.iter_mut().enumerate() {
            if let Some((old, new)) =
                places.iter().position(|place| *place == at).and_then(|it| old.get(it).zip(new.get(it)))
            {
                moved = new.span.start - old.span.start;
            }
            for span in [&mut column.span, &mut column.latest] {
                *span = span.start + moved..span.end + moved;
            }
        }
    }
}

pub(crate) fn is_aligned(cell: &Piece, span: &Range<f64>) -> bool {
    let (left, right) = (cell.span.start - span.start, cell.span.end - span.end);
    [left, right, (left + right) / 2.0].iter().any(|offset| offset.abs() < ALIGNED * cell.size)
}
