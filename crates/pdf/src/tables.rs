//! Gathers rows into a table, and follows it onto the next page. Distances are in ems.

use crate::columns::{Columns, MIN_COLUMNS, is_aligned, is_number};
use crate::layout::{LINE_PITCH, Piece, Row, band, pitch};
use crate::margins::Margins;
use crate::sheet::Sheet;

/// This many rows with few cells may stand between two records.
const MAX_SPARSE: usize = 8;
/// A page is full if no more than this share of its height is left below its text.
const FULL: f64 = 0.25;

/// The rows of a page without its header and footer.
pub(crate) struct Body<'a> {
    pub rows: &'a [Row],
    is_full: bool,
    may_have_title: bool,
}

impl<'a> Body<'a> {
    pub fn new(sheet: &'a Sheet, margins: &Margins) -> Self {
        let rows = &sheet.rows[margins.body.clone()];
        let is_full = rows.last().is_some_and(|last| sheet.bounds.y1 - last[0].y.end < FULL * sheet.bounds.height());
        Self { rows, is_full, may_have_title: margins.may_be_title }
    }

    pub fn alone(rows: &'a [Row]) -> Self {
        Self { rows, is_full: false, may_have_title: false }
    }
}

/// What a table takes of a page.
pub(crate) struct Part {
    /// The first row that is not the table's.
    pub end: usize,
    pub goes_on: bool,
}

pub(crate) struct Table {
    columns: Columns,
    rows: Vec<Vec<String>>,
    /// The lines of the header, as they stand on the latest page.
    header: Vec<Row>,
    /// The first line of the latest record, and how far it was below the row before it.
    latest: Option<Row>,
    pitch: Option<f64>,
    /// Whether a tall cell has been seen to start above the others of its record.
    is_centred: bool,
}

/// What a row is to a table.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Record,
    /// A further line of the record above.
    Rest,
    /// A line of the record below, which is taller than its neighbours in that row.
    Start,
}

impl Table {
    pub fn starting(body: &Body, at: usize, next: Option<&Body>) -> Option<(Self, Part)> {
        let (first, used) = Some(band(&body.rows[at..])?).filter(|(first, _)| first.len() >= MIN_COLUMNS)?;
        let second = band(&body.rows[at + used..]).map(|(second, _)| second);
        // Years are headings too, when they are set in another font than the row below.
        let is_header = !first.iter().any(|cell| is_number(&cell.text))
            || second
                .is_some_and(|second| first.iter().all(|a| a.font != 0 && second.iter().all(|b| a.font != b.font)));
        let columns = Columns::new(&first);
        let mut table =
            Self { columns, rows: Vec::new(), header: Vec::new(), latest: None, pitch: None, is_centred: false };
        table.rows.push(first.iter().map(|cell| cell.text.clone()).collect());
        if is_header {
            table.header.push(first);
        } else {
            table.columns.add(&first, &Vec::from_iter(0..first.len()), true);
            table.latest = Some(first);
        }
        let part = table.gather(body, at + used, next, false);
        (table.rows.len() > 1 || part.goes_on).then_some((table, part))
    }

    /// Takes the rows at the top of the page that this table was found to go on in.
    pub fn go_on(&mut self, body: &Body, next: Option<&Body>) -> Part {
        let (header, used) = self.repeated_header(body).unwrap_or_default();
        if let (Some(old), Some(new)) = (self.header.first(), header.first()) {
            self.columns.follow(old, new);
            self.header = header;
        }
        let last = self.rows.len() - 1;
        let part = self.gather(body, used, next, true);
        // A row of totals may be repeated at the foot of each page, and belongs at the end.
        let is_total = self.rows[last].iter().any(|cell| cell.to_lowercase().contains("total"));
        let is_repeated = matches!(&self.rows[last..], [old, .., record, new] if old == new && record != new);
        if is_total && is_repeated {
            self.rows.remove(last);
        }
        part
    }

    pub fn has_header(&self) -> bool {
        !self.header.is_empty()
    }

    pub fn into_rows(self) -> Vec<Vec<String>> {
        self.rows
    }

    fn gather(&mut self, body: &Body, mut at: usize, next: Option<&Body>, mut is_page_top: bool) -> Part {
        // The lines that wait for their record, and the row where they began.
        let (mut early, mut end) = (Vec::<(Row, Vec<usize>)>::new(), at);
        while let Some((row, used)) = band(&body.rows[at..]) {
            let gap = body.rows[..at].last().filter(|_| !is_page_top).map(|above| pitch(above, &row));
            if self.is_new_header(&row, gap) {
                break;
            }
            if let Some(column) = self.columns.make_room(&row) {
                self.rows.iter_mut().for_each(|cells| cells.insert(column, String::new()));
                early
                    .iter_mut()
                    .flat_map(|(_, places)| places)
                    .for_each(|place| *place += usize::from(*place >= column));
            }
            let Some(places) = self.columns.places(&row) else { break };
            let below = Body { rows: &body.rows[at + used..], ..*body };
            let Some(role) = self.role(&row, &places, gap, &below, next) else { break };
            (at, is_page_top) = (at + used, false);
            if role == Role::Start || role == Role::Rest && !early.is_empty() {
                early.push((row, places));
                continue;
            }
            if role == Role::Record {
                self.rows.push(vec![String::new(); self.columns.len()]);
                self.pitch = gap.filter(|_| early.is_empty()).or(self.pitch);
                self.latest = Some(row.clone());
                self.is_centred |= !early.is_empty();
            } else if self.latest.is_none() {
                self.header.push(row.clone());
            }
            early.drain(..).for_each(|(line, places)| self.write(&line, &places, false));
            self.write(&row, &places, role == Role::Record);
            end = at;
        }
        Part { end, goes_on: self.goes_on(body, end, next) }
    }

    fn write(&mut self, line: &Row, places: &[usize], is_record: bool) {
        let Some(cells) = self.rows.last_mut() else { return };
        for (cell, place) in line.iter().zip(places) {
            let text = &mut cells[*place];
            text.extend([if text.is_empty() { "" } else { " " }, &cell.text]);
        }
        self.columns.add(line, places, is_record);
    }

    fn is_full_row(&self, row: &Row) -> bool {
        row.len() >= MIN_COLUMNS || row.len() * 2 > self.columns.len()
    }

    /// Whether the row has words where the records have numbers, or the header's font and not theirs.
    fn is_like_header(&self, row: &Row, places: &[usize]) -> bool {
        let has_font_of = |other: &Row| row.iter().all(|a| other.iter().any(|b| a.font == b.font));
        let mut numbers = self.columns.numbers_in(row, places).peekable();
        let has_header_font =
            self.header.first().is_some_and(has_font_of) && !self.latest.as_ref().is_some_and(has_font_of);
        // A total is often as bold as the header, but has fewer cells.
        let may_be_header = !is_number(&row[0].text) && self.header.first().is_some_and(|own| row.len() >= own.len());
        numbers.peek().is_some() && numbers.all(|is_number| !is_number) || has_header_font && may_be_header
    }

    /// Another table may follow with the same columns, and nothing but a gap between the two.
    fn is_new_header(&self, row: &Row, gap: Option<f64>) -> bool {
        let is_apart = gap.zip(self.pitch).is_some_and(|(gap, pitch)| gap > 1.3 * pitch && gap > 2.0 * row[0].size);
        is_apart
            && self.is_full_row(row)
            && self.columns.places(row).is_none_or(|places| self.is_like_header(row, &places))
    }

    /// None if the row is not the table's. `gap` is from the row above, unless the row is the first on its page.
    fn role(&self, row: &Row, places: &[usize], gap: Option<f64>, below: &Body, next: Option<&Body>) -> Option<Role> {
        let (line_pitch, above) = (LINE_PITCH * row[0].size, self.rows.last()?);
        let gap_below = below.rows.first().map(|below| pitch(row, below));
        let has_number = row.iter().any(|cell| is_number(&cell.text));
        // A number does not wrap, and neither does an empty cell.
        let wraps = |(cell, place): (&Piece, &usize)| {
            !(above[*place].is_empty() || is_number(&cell.text) && is_number(&above[*place]))
        };
        let is_close = gap.is_none_or(|gap| gap < line_pitch);
        let may_be_rest = is_close && row.iter().zip(places).all(wraps);
        let is_tighter = gap.zip(self.pitch.or(gap_below)).is_some_and(|(gap, pitch)| gap < 0.8 * pitch);
        if self.is_full_row(row) {
            let is_in_header = self.latest.is_none() && self.has_more_records(below, next);
            let may_lack_cells = is_in_header || self.latest.is_some() && row.len() < self.columns.len();
            return Some(if may_be_rest && is_tighter && may_lack_cells && !has_number {
                Role::Rest
            } else {
                Role::Record
            });
        }
        let is_inside = self.has_more_records(below, next);
        let is_in_line = self.columns.line_up_with(row, places);
        let is_in_step = gap.zip(self.pitch).is_none_or(|(gap, pitch)| (gap - pitch).abs() < 0.15 * pitch);
        let is_nearer_below =
            gap_below.is_some_and(|below| below < line_pitch && gap.is_none_or(|gap| below < 0.85 * gap));
        let is_like_records = is_in_line && is_in_step && self.columns.numbers_in(row, places).all(|is_so| is_so);
        if is_inside && is_in_line && is_nearer_below && !has_number && (gap.is_some() || self.is_centred) {
            Some(Role::Start)
        } else if may_be_rest && (is_inside || is_tighter && is_in_line) {
            Some(Role::Rest)
        } else if is_like_records && (is_inside || self.has_record_with_only(places)) {
            Some(Role::Record)
        } else {
            (is_close && is_inside).then_some(Role::Rest)
        }
    }

    /// Whether a record follows soon, here or on the next page.
    fn has_more_records(&self, below: &Body, next: Option<&Body>) -> bool {
        let fits = |rows: &[Row]| rows.iter().all(|row| self.columns.places(row).is_some());
        match below.rows.iter().take(MAX_SPARSE).position(|row| self.is_full_row(row)) {
            Some(full) => fits(&below.rows[..full]) && self.is_record(&below.rows[full]),
            None => below.rows.len() < MAX_SPARSE && fits(below.rows) && self.goes_on(below, below.rows.len(), next),
        }
    }

    /// Tells a last record with empty cells from a total under the table.
    fn has_record_with_only(&self, places: &[usize]) -> bool {
        let is_same =
            |cells: &Vec<String>| (0..cells.len()).filter(|at| !cells[*at].is_empty()).eq(places.iter().copied());
        self.rows.iter().rev().take(100).any(is_same)
    }

    fn is_record(&self, row: &Row) -> bool {
        self.columns.places(row).is_some_and(|places| self.latest.is_none() || !self.is_like_header(row, &places))
    }

    /// The lines of this table's header at the top of a page, and how many rows they take.
    fn repeated_header(&self, body: &Body) -> Option<(Vec<Row>, usize)> {
        let (mut lines, mut at) = (Vec::new(), 0);
        for own in &self.header {
            let (line, used) = band(&body.rows[at..])?;
            line.iter().map(|cell| &cell.text).eq(own.iter().map(|cell| &cell.text)).then_some(())?;
            lines.push(line);
            at += used;
        }
        (at > 0).then_some((lines, at))
    }

    /// Whether the table, which has taken the rows of a page up to `end`, goes on at the top of the next.
    fn goes_on(&self, body: &Body, end: usize, next: Option<&Body>) -> bool {
        let (Some(next), Some(own)) = (next, self.latest.as_ref().or(self.header.first())) else { return false };
        let size = own.iter().map(|cell| cell.size).fold(0.0, f64::max);
        let is_footnote = |row: &Row| body.is_full && row.iter().all(|cell| cell.size < 0.92 * size);
        if !body.rows[end..].iter().all(is_footnote) || next.may_have_title && !body.is_full {
            return false;
        }
        if let Some((header, _)) = self.repeated_header(next) {
            // Columns that were fitted to other content are another table's, unless this one ran out of room.
            return body.is_full || header[0].iter().zip(&self.header[0]).all(|(new, old)| is_aligned(new, &old.span));
        }
        let mut rest = next.rows;
        for _ in 0..MAX_SPARSE {
            let Some((row, used)) = band(rest) else { break };
            let Some(places) = self.columns.places(&row) else { return false };
            let is_alike = row.iter().any(|cell| (cell.size - size).abs() < 0.08 * size);
            if !is_alike || !self.columns.line_up_with(&row, &places) || self.is_like_header(&row, &places) {
                return false;
            }
            let has_numbers = self.columns.numbers_in(&row, &places).any(|is_number| is_number);
            if self.is_full_row(&row) || has_numbers && row.len() > 1 {
                // A page may be ended early, after a set number of records. Then words alone are too little to go by.
                let has_own_font = self.header.first().is_some_and(|header| header[0].font != own[0].font);
                return body.is_full && self.latest.is_some()
                    || !self.header.is_empty() && (has_numbers || has_own_font);
            }
            if !body.is_full {
                break;
            }
            rest = &rest[used..];
        }
        false
    }
}
