//! Joins the lines of one page into paragraphs, and sets those side by side in rows. Distances are in ems.
//!
//! A right-to-left page is mirrored first, so that from here on the left is where reading starts.

use std::ops::Range;

use crate::direction::is_mostly_right_to_left;
use crate::glyphs::Glyph;
use crate::lines::{self, CELL_GAP, Line};

/// The texts of one row stay within this of its baseline.
const BASELINE_DRIFT: f64 = 0.5;
/// The lines of one paragraph are no further apart.
pub(crate) const LINE_PITCH: f64 = 1.6;
/// The first line of a paragraph may be indented this far.
const INDENT: f64 = 3.0;
/// A shorter line has ended because its text did, as in an address, and not because it wrapped.
const WRAPPED_WIDTH: f64 = 14.0;
/// Rows that are closer cannot be lines of their own. They are one row, whose cells are centred on its height.
const STAGGER: f64 = 0.9;
/// No row of a table has more staggered lines.
const MAX_STAGGERED: usize = 16;
const SOFT_HYPHEN: char = '\u{ad}';

/// A run of words on one line, or the lines of a paragraph.
#[derive(Clone)]
pub(crate) struct Piece {
    pub text: String,
    pub span: Range<f64>,
    /// The baselines of its first and its last line.
    pub y: Range<f64>,
    pub size: f64,
    pub font: u128,
    lines: usize,
    /// Where its last line ends.
    last_end: f64,
}

/// Its cells are from the left, and there is at least one.
pub(crate) type Row = Vec<Piece>;

/// A piece, with what matters only until it is in a row.
struct Loose {
    piece: Piece,
    ends: (Glyph, Glyph),
    cap: Option<(f64, f64)>,
}

impl From<Line> for Loose {
    fn from(Line { text, span, y, size, font, ends, cap }: Line) -> Self {
        Self { piece: Piece { text, last_end: span.end, span, y: y..y, size, font, lines: 1 }, ends, cap }
    }
}

/// The glyphs all have the same turns.
pub(crate) fn rows_of<'a>(glyphs: impl Iterator<Item = &'a Glyph>, is_right_to_left: bool) -> Vec<Row> {
    let mut lines = lines::of(glyphs);
    if is_right_to_left {
        lines.iter_mut().for_each(Line::mirror);
    }
    rows(paragraphs(lines), is_right_to_left)
}

/// How far the first line of one row is below the last line of another.
pub(crate) fn pitch(above: &Row, below: &Row) -> f64 {
    let top = below.iter().map(|cell| cell.y.start).fold(f64::MAX, f64::min);
    top - above.iter().map(|cell| cell.y.end).fold(f64::MIN, f64::max)
}

/// Joins wrapped lines, so that a sentence is found whole.
fn paragraphs(lines: Vec<Line>) -> Vec<Loose> {
    let mut joined: Vec<Loose> = Vec::new();
    for mut next in lines.into_iter().map(Loose::from) {
        // A soft hyphen that is drawn looks like any other.
        next.piece.text = next.piece.text.replace(SOFT_HYPHEN, "-");
        let Some(Loose { piece: last, .. }) = joined.last_mut().filter(|last| wraps_into(last, &next)) else {
            joined.push(next);
            continue;
        };
        let next = next.piece;
        match last.text.rsplit(' ').next().and_then(|word| word.strip_suffix('-')) {
            // The hyphen of an id or an address is part of it.
            Some(start)
                if start.len() > 1
                    && start.chars().all(char::is_lowercase)
                    && next.text.starts_with(char::is_lowercase) =>
            {
                last.text.pop();
            }
            Some(start) if !start.is_empty() => {}
            _ => last.text.push(' '),
        }
        last.text.push_str(&next.text);
        last.span = last.span.start.min(next.span.start)..last.span.end.max(next.span.end);
        (last.y.end, last.last_end, last.lines) = (next.y.end, next.last_end, last.lines + 1);
    }
    joined
}

fn wraps_into(Loose { piece: last, ends, cap }: &Loose, next: &Loose) -> bool {
    let (next, size) = (&next.piece, last.size);
    let is_beside_cap =
        cap.is_some_and(|(x, y)| (next.span.start - x).abs() < size && next.y.start < y + LINE_PITCH * size);
    let is_below = (BASELINE_DRIFT * size..LINE_PITCH * size).contains(&(next.y.start - last.y.end));
    let outdent = (last.span.start - next.span.start) / size;
    let is_aligned = outdent > -BASELINE_DRIFT && outdent < if last.lines == 1 { INDENT } else { BASELINE_DRIFT };
    let first_word = next.text.split(' ').next().unwrap_or_default().chars().count() + 1;
    let word_width = (next.span.end - next.span.start) * first_word as f64 / next.text.chars().count() as f64;
    let was_full = last.last_end + word_width + size > last.span.end.max(next.span.end);
    // A list's items are about as long as each other too, but each starts as a sentence does.
    let goes_on = next.text.starts_with(|c: char| c.is_alphabetic() && !c.is_uppercase()) || last.lines > 1;
    let is_wide = last.last_end - last.span.start > WRAPPED_WIDTH * size;
    is_below
        && (is_beside_cap || is_aligned && goes_on)
        && was_full
        && is_wide
        && !ends.1.ends_cell
        && (next.size - size).abs() < 0.1 * size
}

/// Goes from the top down, so that a label meets its value wherever in the file each was drawn. But columns of prose
/// stay in the order of the file, which is the order of reading.
fn rows(mut pieces: Vec<Loose>, is_mirrored: bool) -> Vec<Row> {
    let prose: Vec<&Piece> = pieces.iter().map(|loose| &loose.piece).filter(|piece| piece.lines > 2).collect();
    let side_by_side = |a: &Piece, b: &Piece| a.span.end < b.span.start && overlap(&a.y, &b.y);
    if !prose.iter().any(|a| prose.iter().any(|b| side_by_side(a, b))) {
        pieces.sort_by(|a, b| a.piece.y.start.total_cmp(&b.piece.y.start));
    }
    let mut rows: Vec<Vec<Loose>> = Vec::new();
    for loose in pieces {
        let Piece { y, size, .. } = &loose.piece;
        match rows.last_mut().filter(|row| (row[0].piece.y.start - y.start).abs() < BASELINE_DRIFT * size) {
            Some(row) => row.push(loose),
            None => rows.push(vec![loose]),
        }
    }
    rows.into_iter().map(|row| cells(row, is_mirrored)).collect()
}

/// Sorts a row from the left, and joins neighbours that were drawn at different times.
fn cells(mut row: Vec<Loose>, is_mirrored: bool) -> Row {
    row.sort_by(|a, b| a.piece.span.start.total_cmp(&b.piece.span.start));
    let mut cells: Vec<Loose> = Vec::new();
    for next in row {
        let is_near = |last: &&mut Loose| next.piece.span.start - last.piece.span.end < CELL_GAP * next.piece.size;
        match cells.last_mut().filter(is_near).filter(|last| !lines::is_walled(&last.ends.1, &next.ends.0)) {
            Some(Loose { piece: last, ends, .. }) => {
                let mut texts = [&*last.text, &*next.piece.text];
                let has_letters = texts.iter().any(|text| text.contains(char::is_alphabetic));
                if has_letters && is_mostly_right_to_left(texts) != is_mirrored {
                    texts.reverse();
                }
                last.text = texts.join(" ");
                last.span.end = last.span.end.max(next.piece.span.end);
                ends.1 = next.ends.1;
            }
            None => cells.push(next),
        }
    }
    cells.into_iter().map(|cell| cell.piece).collect()
}

/// The first row, or the first few as one if they are staggered, and how many were taken.
pub(crate) fn band(rows: &[Row]) -> Option<(Row, usize)> {
    let first = rows.first()?;
    let is_staggered =
        |pair: &&[Row]| (0.0..STAGGER * pair[1][0].size).contains(&(pair[1][0].y.start - pair[0][0].y.start));
    let used = 1 + rows.windows(2).take(MAX_STAGGERED).take_while(is_staggered).count();
    let mut band = first.clone();
    for cell in rows[1..used].iter().flatten() {
        let mut above = band.iter_mut().filter(|above| overlap(&above.span, &cell.span));
        match (above.next(), above.next()) {
            (Some(above), None) => {
                above.text.extend([" ", &cell.text]);
                above.span = above.span.start.min(cell.span.start)..above.span.end.max(cell.span.end);
                above.y.end = cell.y.end;
            }
            (None, _) => band.push(cell.clone()),
            _ => return Some((first.clone(), 1)),
        }
    }
    band.sort_by(|a, b| a.span.start.total_cmp(&b.span.start));
    Some((band, used))
}

pub(crate) fn overlap(a: &Range<f64>, b: &Range<f64>) -> bool {
    a.start < b.end && b.start < a.end
}

/// A row that is not part of a table.
pub(crate) fn line(row: &Row) -> String {
    let mut line = String::new();
    for cell in row {
        let separator = if line.ends_with(':') || line.chars().count() == 1 { " " } else { " | " };
        line.extend([if line.is_empty() { "" } else { separator }, &cell.text]);
    }
    line
}
