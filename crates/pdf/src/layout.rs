//! Joins the glyphs of one page into paragraphs and tables, by where they stand. Distances are in ems.

use std::ops::Range;

use crate::glyphs::Glyph;

/// A wider gap is a space.
const WORD_GAP: f64 = 0.15;
/// A wider gap separates two cells.
const CELL_GAP: f64 = 1.0;
/// A superscript stays within this of its line's baseline.
const BASELINE_DRIFT: f64 = 0.5;
/// The lines of one paragraph are no further apart.
const LINE_PITCH: f64 = 1.6;
/// The first line of a paragraph may be indented this far.
const INDENT: f64 = 3.0;
/// A shorter line has ended because its text did, as in an address, and not because it wrapped.
const WRAPPED_WIDTH: f64 = 14.0;
/// Two columns are usually labels and their values, which read better as lines.
const MIN_COLUMNS: usize = 3;

#[derive(Debug, PartialEq)]
pub(crate) enum Block {
    Paragraph(String),
    /// Every row has a cell for each column.
    Table(Vec<Vec<String>>),
}

/// A run of words on one line, or the lines of a paragraph.
struct Piece {
    text: String,
    span: Range<f64>,
    /// The baselines of its first and its last line.
    y: Range<f64>,
    size: f64,
    lines: usize,
    /// Where its last line ends.
    last_end: f64,
}

type Row = Vec<Piece>;

pub(crate) fn blocks(glyphs: &[Glyph]) -> Vec<Block> {
    let turned = |turns| glyphs.iter().filter(|glyph| glyph.turns == turns).collect::<Vec<_>>();
    (0..4).flat_map(|turns| tables_and_paragraphs(rows(paragraphs(pieces(&turned(turns)))))).collect()
}

fn pieces(glyphs: &[&Glyph]) -> Vec<Piece> {
    // Spaces are dropped, since some files align their columns with them, and others draw none.
    let mut runs: Vec<Vec<(&Glyph, bool)>> = Vec::new();
    let mut after_space = false;
    for glyph in glyphs {
        if glyph.text.trim().is_empty() {
            after_space = true;
            continue;
        }
        let gap = runs.last().and_then(|run| gap_between(run.last()?.0, glyph));
        match (runs.last_mut(), gap) {
            (Some(run), Some(gap)) if gap < CELL_GAP => run.push((glyph, after_space || gap > WORD_GAP)),
            _ => runs.push(vec![(glyph, false)]),
        }
        after_space = false;
    }
    runs.iter().map(|run| piece(run)).collect()
}

/// None unless `next` goes on from `last` on the same line. An accent may step back over its letter.
fn gap_between(last: &Glyph, next: &Glyph) -> Option<f64> {
    let size = last.size.max(next.size);
    let goes_on = (next.y - last.y).abs() < BASELINE_DRIFT * size && next.x > last.x - size;
    goes_on.then(|| (next.x - last.x - last.width) / size)
}

/// Each glyph comes with whether a space stands before it.
fn piece(run: &[(&Glyph, bool)]) -> Piece {
    let mut letters: Vec<&str> = Vec::new();
    for (glyph, after_space) in run {
        letters.extend(after_space.then_some(" ").into_iter().chain([glyph.text.as_str()]));
    }
    to_reading_order(&mut letters);
    let first = run[0].0;
    let end = run.iter().map(|(glyph, _)| glyph.x + glyph.width).fold(first.x, f64::max);
    let size = run.iter().map(|(glyph, _)| glyph.size).fold(0.0, f64::max);
    Piece { text: letters.concat(), span: first.x..end, y: first.y..first.y, size, lines: 1, last_end: end }
}

/// Hebrew and Arabic are drawn from the left like all else. Numbers and Latin words among them keep their order.
fn to_reading_order(letters: &mut [&str]) {
    let is_right_to_left = |letter: &&str| letter.contains(|c| matches!(c, '\u{590}'..='\u{8ff}') && !c.is_numeric());
    let (Some(first), Some(last)) =
        (letters.iter().position(is_right_to_left), letters.iter().rposition(is_right_to_left))
    else {
        return;
    };
    let is_mostly_so = letters.iter().filter(|letter| is_right_to_left(letter)).count() * 3 > letters.len();
    let part = if is_mostly_so { letters } else { &mut letters[first..=last] };
    part.reverse();
    for others in part.split_mut(is_right_to_left) {
        let is_word = |letter: &&str| letter.contains(char::is_alphanumeric);
        if let (Some(first), Some(last)) = (others.iter().position(is_word), others.iter().rposition(is_word)) {
            others[first..=last].reverse();
        }
    }
}

/// Joins wrapped lines, so that a sentence is found whole.
fn paragraphs(pieces: Vec<Piece>) -> Vec<Piece> {
    let mut joined: Vec<Piece> = Vec::new();
    for next in pieces {
        let Some(last) = joined.last_mut().filter(|last| wraps_into(last, &next)) else {
            joined.push(next);
            continue;
        };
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

fn wraps_into(last: &Piece, next: &Piece) -> bool {
    let size = last.size;
    let is_below = (BASELINE_DRIFT * size..LINE_PITCH * size).contains(&(next.y.start - last.y.end));
    let outdent = (last.span.start - next.span.start) / size;
    let is_aligned = outdent > -BASELINE_DRIFT && outdent < if last.lines == 1 { INDENT } else { BASELINE_DRIFT };
    let first_word = next.text.split(' ').next().unwrap_or_default().chars().count() + 1;
    let word_width = (next.span.end - next.span.start) * first_word as f64 / next.text.chars().count() as f64;
    let was_full = last.last_end + word_width + size > last.span.end.max(next.span.end);
    // A list's items are about as long as each other too, but each starts as a sentence does.
    let goes_on = next.text.starts_with(|c: char| c.is_alphabetic() && !c.is_uppercase()) || last.lines > 1;
    let is_wide = last.last_end - last.span.start > WRAPPED_WIDTH * size;
    is_below && is_aligned && was_full && goes_on && is_wide && (next.size - size).abs() < 0.1 * size
}

/// Goes from the top down, so that a label meets its value wherever in the file each was drawn. But columns of prose
/// stay in the order of the file, which is the order of reading.
fn rows(mut pieces: Vec<Piece>) -> Vec<Row> {
    let prose: Vec<&Piece> = pieces.iter().filter(|piece| piece.lines > 2).collect();
    let side_by_side = |a: &Piece, b: &Piece| a.span.end < b.span.start && overlap(&a.y, &b.y);
    if !prose.iter().any(|a| prose.iter().any(|b| side_by_side(a, b))) {
        pieces.sort_by(|a, b| a.y.start.total_cmp(&b.y.start));
    }
    let mut rows: Vec<Row> = Vec::new();
    for piece in pieces {
        let is_level = |row: &&mut Row| (row[0].y.start - piece.y.start).abs() < BASELINE_DRIFT * piece.size;
        match rows.last_mut().filter(is_level) {
            Some(row) => row.push(piece),
            None => rows.push(vec![piece]),
        }
    }
    rows.into_iter().map(cells).collect()
}

/// Sorts a row from the left, and joins neighbours that were drawn at different times.
fn cells(mut row: Row) -> Row {
    row.sort_by(|a, b| a.span.start.total_cmp(&b.span.start));
    let mut cells = Row::new();
    for piece in row {
        match cells.last_mut().filter(|last| piece.span.start - last.span.end < CELL_GAP * piece.size) {
            Some(last) => {
                let touches = (piece.span.start - last.span.end).abs() < WORD_GAP * piece.size;
                last.text = format!("{}{}{}", last.text, if touches { "" } else { " " }, piece.text);
                last.span.end = last.span.end.max(piece.span.end);
            }
            None => cells.push(piece),
        }
    }
    cells
}

fn overlap(a: &Range<f64>, b: &Range<f64>) -> bool {
    a.start < b.end && b.start < a.end
}

fn tables_and_paragraphs(rows: Vec<Row>) -> Vec<Block> {
    let (mut blocks, mut rest) = (Vec::new(), &rows[..]);
    while let Some(row) = rest.first() {
        let (block, used) = table(rest).unwrap_or_else(|| (Block::Paragraph(line(row)), 1));
        blocks.push(block);
        rest = &rest[used..];
    }
    blocks
}

fn line(row: &Row) -> String {
    let mut line = String::new();
    for cell in row {
        let separator = if line.ends_with(':') || line.chars().count() == 1 { " " } else { " | " };
        line.extend([if line.is_empty() { "" } else { separator }, &cell.text]);
    }
    line
}

/// The table that starts at the first row, and how many of the rows it takes.
fn table(rows: &[Row]) -> Option<(Block, usize)> {
    let first = rows.first().filter(|first| first.len() >= MIN_COLUMNS)?;
    let mut columns: Vec<Range<f64>> = first.iter().map(|cell| cell.span.clone()).collect();
    let mut table: Vec<Vec<String>> = vec![first.iter().map(|cell| cell.text.clone()).collect()];
    let mut used = 1;
    while let Some((row, places)) = rows.get(used).and_then(|row| Some((row, places_in(&columns, row)?))) {
        let is_record = |row: &Row| row.len() >= MIN_COLUMNS || row.len() * 2 > columns.len();
        if is_record(row) {
            table.push(vec![String::new(); columns.len()]);
        } else {
            // A few cells, close under a record and above the next, are the rest of that record's.
            let above = rows[used - 1].iter().map(|cell| cell.y.end).fold(f64::MIN, f64::max);
            let next = rows[used + 1..].iter().take(3).find(|next| is_record(next));
            let is_close = row[0].y.start - above < LINE_PITCH * row[0].size;
            if !is_close || next.and_then(|next| places_in(&columns, next)).is_none() {
                break;
            }
        }
        for (cell, place) in row.iter().zip(places) {
            let text = &mut table.last_mut()?[place];
            *text = format!("{text} {}", cell.text).trim_start().to_owned();
            columns[place] = columns[place].start.min(cell.span.start)..columns[place].end.max(cell.span.end);
        }
        used += 1;
    }
    (table.len() > 1).then_some((Block::Table(table), used))
}

/// The column of each cell. None if the row does not fit the columns.
fn places_in(columns: &[Range<f64>], row: &Row) -> Option<Vec<usize>> {
    let place = |(index, cell): (usize, &Piece)| {
        let mut under = (0..columns.len()).filter(|at| overlap(&columns[*at], &cell.span));
        match (under.next(), under.next()) {
            (Some(only), None) => Some(only),
            // A number may be aligned to the right, under a heading that is aligned to the left.
            (None, _) if row.len() == columns.len() => Some(index),
            _ => None,
        }
    };
    let places: Vec<usize> = row.iter().enumerate().map(place).collect::<Option<_>>()?;
    places.is_sorted_by(|a, b| a < b).then_some(places)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each text is drawn at its `x` and `y`, in a font of size 10 whose letters are 5 wide.
    fn laid_out(texts: &[(u32, u32, &str)]) -> Vec<Block> {
        let glyphs = texts.iter().flat_map(|&(x, y, text)| {
            text.chars().zip(0..).map(move |(letter, at)| Glyph {
                text: letter.into(),
                x: f64::from(x + 5 * at),
                y: y.into(),
                width: 5.0,
                size: 10.0,
                turns: 0,
            })
        });
        blocks(&glyphs.collect::<Vec<_>>())
    }

    fn lines(texts: &[&str]) -> Vec<Block> {
        texts.iter().map(|text| Block::Paragraph((*text).into())).collect()
    }

    #[test]
    fn a_label_meets_its_value_whenever_that_was_drawn() {
        let page = [(0, 20, "Net"), (0, 32, "Due:"), (200, 20, "5.00"), (200, 32, "1 May"), (0, 0, "Invoice")];
        assert_eq!(laid_out(&page), lines(&["Invoice", "Net | 5.00", "Due: 1 May"]));
    }

    #[test]
    fn wrapped_lines_are_joined_and_those_of_an_address_or_a_list_are_not() {
        let page = [
            (0, 0, "Payment is due thirty days after de-"),
            (0, 12, "livery."),
            (0, 40, "Ada King"),
            (0, 52, "12 Mill Lane"),
            (0, 80, "Item one of the list costs 10.00 net"),
            (0, 92, "Item two of the list costs 20.00 net"),
        ];
        let joined = "Payment is due thirty days after delivery.";
        assert_eq!(laid_out(&page), lines(&[joined, page[2].2, page[3].2, page[4].2, page[5].2]));
    }

    #[test]
    fn columns_of_prose_are_not_interleaved() {
        let [left, right] = ["left", "rite"].map(|word| [word; 7].join(" "));
        let page: Vec<_> =
            [(0, &left), (300, &right)].iter().flat_map(|(x, text)| [0, 12, 24].map(|y| (*x, y, &***text))).collect();
        let page = [&page[..3], &[(0, 60, "More")], &page[3..]].concat();
        assert_eq!(laid_out(&page), lines(&[&[&*left; 3].join(" "), "More", &[&*right; 3].join(" ")]));
    }

    #[test]
    fn a_table_keeps_empty_and_wrapped_cells_in_their_columns() {
        let page = [
            (0, 0, "Item      Note        Qty     Sum"),
            (0, 20, "Tea       green         2       10.00"),
            (0, 32, "bags"),
            (0, 50, "Milk                    1        2.50"),
            (0, 80, "                      Total     12.50"),
        ];
        let rows = [["Item", "Note", "Qty", "Sum"], ["Tea bags", "green", "2", "10.00"], ["Milk", "", "1", "2.50"]];
        let table = Block::Table(rows.iter().map(|row| row.map(String::from).into()).collect());
        assert_eq!(laid_out(&page), [table, Block::Paragraph("Total | 12.50".into())]);
    }

    #[test]
    fn hebrew_is_put_in_reading_order_and_its_numbers_stay() {
        assert_eq!(laid_out(&[(0, 0, "12.50 םולשתל")]), lines(&["לתשלום 12.50"]));
    }
}
