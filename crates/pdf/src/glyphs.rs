//! A character at its place on the page. Every later step works on these.

use std::f64::consts::FRAC_PI_2;

use hayro_interpret::kurbo::{Affine, Rect, Vec2};

/// Its coordinates are turned so that its text runs along `x`, and later lines have a larger `y`.
#[derive(Debug, Clone, Default)]
pub(crate) struct Glyph {
    pub text: String,
    pub x: f64,
    pub y: f64,
    pub width: f64,
    /// The font's size on the page.
    pub size: f64,
    /// By how many quarter turns its text is rotated.
    pub turns: u8,
    /// Tells one font from another, as a table's header from its records.
    pub font: u128,
    pub source: Source,
    /// Its cell begins or ends with it, however near the next text is.
    pub starts_cell: bool,
    pub ends_cell: bool,
}

/// Only a font's text names the shape on the page. The others are already as they are read.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum Source {
    #[default]
    Font,
    ActualText,
    Field,
}

/// A glyph, and what was in force when it was drawn.
pub(crate) struct Mark {
    pub glyph: Glyph,
    /// What the clipping leaves open, in the glyph's coordinates.
    pub room: Option<Rect>,
    pub is_hidden: bool,
    /// The outermost clip, in the page's coordinates. In an annotation that is the annotation's rectangle.
    pub frame: Option<Rect>,
    /// Which of the page's replacement texts stands for it.
    pub replacement: Option<usize>,
}

impl Glyph {
    pub fn end(&self) -> f64 {
        self.x + self.width
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    /// Whether the two stand on one line, though either may be raised a little.
    pub fn is_level_with(&self, other: &Self) -> bool {
        self.turns == other.turns && (self.y - other.y).abs() < self.size.max(other.size) / 2.0
    }
}

/// The quarter turns of text that runs in this direction on the page.
pub(crate) fn turns_of(direction: Vec2) -> u8 {
    (direction.atan2() / FRAC_PI_2).round().rem_euclid(4.0) as u8
}

/// From the page's coordinates to those of text with these turns.
pub(crate) fn turning(turns: u8) -> Affine {
    Affine::rotate(-f64::from(turns) * FRAC_PI_2)
}

pub(crate) fn turned(area: Rect, turns: u8) -> Rect {
    turning(turns).transform_rect_bbox(area)
}
