//! What is kept of a page until all pages are read, since its header and its tables are told by its neighbours.

use hayro_interpret::kurbo::Rect;

use crate::direction::is_mostly_right_to_left;
use crate::glyphs::{Glyph, turned};
use crate::layout::{self, Row};

/// The rows of one page.
pub(crate) struct Sheet {
    /// Those that run the way that most of its text does.
    pub rows: Vec<Row>,
    /// The page's edges, turned as `rows` are.
    pub bounds: Rect,
    pub sideways: Vec<Vec<Row>>,
    is_right_to_left: bool,
}

impl Sheet {
    pub fn new(glyphs: &[Glyph], bounds: Rect, previous: Option<&Self>) -> Self {
        let count = |is_kind: fn(char) -> bool| glyphs.iter().filter(|glyph| glyph.text.starts_with(is_kind)).count();
        let is_right_to_left = match previous {
            // A table of numbers and codes may go on from there, and its columns must keep their order.
            Some(previous) if count(char::is_numeric) > count(char::is_alphabetic) => previous.is_right_to_left,
            _ => is_mostly_right_to_left(glyphs.iter().map(|glyph| &*glyph.text)),
        };
        let with = |turns| glyphs.iter().filter(move |glyph| glyph.turns == turns);
        let main = (0..4).rev().max_by_key(|turns| with(*turns).count()).unwrap_or(0);
        let rows = |turns| layout::rows_of(with(turns), is_right_to_left);
        let sideways = (0..4).filter(|turns| *turns != main).map(rows).collect();
        Self { rows: rows(main), bounds: turned(bounds, main), sideways, is_right_to_left }
    }

    pub fn text_bytes(&self) -> usize {
        self.sideways.iter().flatten().chain(&self.rows).flatten().map(|cell| cell.text.len()).sum()
    }
}
