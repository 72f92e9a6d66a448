//! Divides the rows of all pages into paragraphs and tables. A table that runs over several pages becomes one.

use crate::layout::{self, Row};
use crate::margins;
use crate::sheet::Sheet;
use crate::tables::{Body, Table};

#[derive(Debug, PartialEq)]
pub(crate) enum Block {
    Paragraph(String),
    /// Every row has a cell for each column.
    Table {
        rows: Vec<Vec<String>>,
        has_header: bool,
    },
    /// The rows that stand here are in the table that starts on this page, counted from 1.
    Continued(usize),
}

/// A table that goes on, with the page and the position of its block.
type Open = (Table, usize, usize);

/// The blocks of each page.
pub(crate) fn of(sheets: Vec<Sheet>) -> Vec<Vec<Block>> {
    let margins: Vec<_> = (0..sheets.len()).map(|page| margins::of(&sheets, page)).collect();
    let bodies: Vec<Body> = sheets.iter().zip(&margins).map(|(sheet, margins)| Body::new(sheet, margins)).collect();
    let paragraphs = |rows: &[Row]| rows.iter().map(|row| Block::Paragraph(layout::line(row))).collect::<Vec<_>>();
    let (mut pages, mut open) = (Vec::new(), None);
    for (page, (sheet, margins)) in sheets.iter().zip(&margins).enumerate() {
        pages.push(paragraphs(&sheet.rows[..margins.body.start]));
        open = add_body(&mut pages, &bodies[page], bodies.get(page + 1), open);
        pages[page].extend(paragraphs(&sheet.rows[margins.body.end..]));
        for rows in &sheet.sideways {
            add_body(&mut pages, &Body::alone(rows), None, None);
        }
    }
    pages
}

/// Adds to the last page, and returns the table that goes on in `next`.
fn add_body(pages: &mut [Vec<Block>], body: &Body, next: Option<&Body>, mut open: Option<Open>) -> Option<Open> {
    let (page, mut at, mut going_on) = (pages.len().checked_sub(1)?, 0, None);
    while at < body.rows.len() {
        let found = match open.take() {
            Some((mut table, first_page, position)) => {
                pages[page].push(Block::Continued(first_page + 1));
                let part = table.go_on(body, next);
                Some((table, part, first_page, position))
            }
            None => Table::starting(body, at, next).map(|(table, part)| {
                pages[page].push(Block::Table { rows: Vec::new(), has_header: false });
                (table, part, page, pages[page].len() - 1)
            }),
        };
        let Some((table, part, first_page, position)) = found else {
            pages[page].push(Block::Paragraph(layout::line(&body.rows[at])));
            at += 1;
            continue;
        };
        at = part.end;
        if part.goes_on {
            going_on = Some((table, first_page, position));
            pages[page].extend(body.rows[at..].iter().map(|row| Block::Paragraph(layout::line(row))));
            break;
        }
        pages[first_page][position] = Block::Table { has_header: table.has_header(), rows: table.into_rows() };
    }
    going_on
}

#[cfg(test)]
mod tests {
    use hayro_interpret::kurbo::Rect;

    use super::*;
    use crate::glyphs::Glyph;

    /// Each text is drawn at its `x` and `y`, in a font of size 10 whose letters are 5 wide.
    fn laid_out(texts: &[(u32, u32, &str)]) -> Vec<Block> {
        let glyphs = texts.iter().flat_map(|&(x, y, text)| {
            text.chars().zip(0..).map(move |(letter, at)| Glyph {
                text: letter.into(),
                x: f64::from(x + 5 * at),
                y: y.into(),
                width: 5.0,
                size: 10.0,
                ..Glyph::default()
            })
        });
        of(vec![Sheet::new(&glyphs.collect::<Vec<_>>(), Rect::new(0.0, 0.0, 600.0, 800.0), None)]).remove(0)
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
        let table =
            Block::Table { rows: rows.iter().map(|row| row.map(String::from).into()).collect(), has_header: true };
        assert_eq!(laid_out(&page), [table, Block::Paragraph("Total | 12.50".into())]);
    }

    #[test]
    fn hebrew_is_put_in_reading_order_and_its_numbers_stay() {
        assert_eq!(laid_out(&[(0, 0, "12.50 םולשתל")]), lines(&["לתשלום 12.50"]));
    }
}
