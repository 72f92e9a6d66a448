//! What is kept of a page until all pages are read, since its header and its tables are told by its neighbours.

use hayro_interpret::kurbo::Rect;

use crate::glyphs::{Glyph, turned};
use crate::layout::{self, Row};

/// The rows of one page.
pub(crate) struct Sheet {
    /// Those that run the way that most of its text does.
    pub rows: Vec<Row>,
    /// The page's edges, in the coordinates of `rows`.
    pub bounds: Rect,
    pub sideways: Vec<Vec<Row>>,
}

impl Sheet {
    pub fn new(glyphs: &[Glyph], bounds: Rect) -> Self {
        let with = |turns| glyphs.iter().filter(move |glyph| glyph.turns == turns);
        let main = (0..4).rev().max_by_key(|turns| with(*turns).count()).unwrap_or(0);
        let sideways = (0..4).filter(|turns| *turns != main).map(|turns| layout::rows_of(with(turns))).collect();
        Self { rows: layout::rows_of(with(main)), bounds: turned(bounds, main), sideways }
    }

    pub fn text_bytes(&self) -> usize {
        self.sideways.iter().flatten().chain(&self.rows).flatten().map(|cell| cell.text.len()).sum()
    }
}
