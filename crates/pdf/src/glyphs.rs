//! Runs a page's drawing instructions, form fields included, and notes where each character lands.

use std::collections::HashSet;
use std::f64::consts::FRAC_PI_2;

use hayro_interpret::font::{Glyph as Shape, GlyphRun};
use hayro_interpret::hayro_cmap::{BfString, WritingMode};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::kurbo::{Affine, BezPath, Point, Rect, Vec2};
use hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps, InterpreterCache,
    InterpreterSettings, SoftMask, TransformExt, interpret_page,
};
use unicode_normalization::UnicodeNormalization;

/// The size of a font's em square, in the units of its glyphs.
const EM: f64 = 1000.0;
const UNKNOWN: &str = "\u{fffd}";

/// Its coordinates are turned so that its text runs along `x`, and later lines have a larger `y`.
#[derive(Debug, Clone)]
pub(crate) struct Glyph {
    pub text: String,
    pub x: f64,
    pub y: f64,
    pub width: f64,
    /// The font's size on the page.
    pub size: f64,
    /// By how many quarter turns its text is rotated.
    pub turns: u8,
}

#[derive(Default)]
pub(crate) struct DrawnPage {
    /// In the order in which they were drawn.
    pub glyphs: Vec<Glyph>,
    pub has_graphics: bool,
    /// Bold and outlined text may be drawn twice in one place.
    seen: HashSet<(String, i64, i64)>,
}

pub(crate) fn of_page<'a>(page: &Page<'a>, cache: &InterpreterCache<'a>) -> DrawnPage {
    let (width, height) = page.render_dimensions();
    let bounds = Rect::new(0.0, 0.0, width.into(), height.into());
    let transform = page.initial_transform(true).to_kurbo();
    let mut context = Context::new(transform, bounds, cache, page.xref(), InterpreterSettings::default());
    let mut drawn = DrawnPage::default();
    interpret_page(page, &mut context, &mut drawn);
    drawn
}

impl DrawnPage {
    /// A few unknown glyphs are bullets and logos.
    pub fn is_undecodable(&self) -> bool {
        self.glyphs.iter().filter(|glyph| glyph.text == UNKNOWN).count() * 10 > self.glyphs.len()
    }
}

impl Device<'_> for DrawnPage {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, '_>, props: DrawProps<'_>, _: &DrawMode) {
        for glyph in run.glyphs() {
            let transform = props.transform * glyph.transform();
            let origin = transform * Point::ZERO;
            let on_page = |x, y| transform * Point::new(x, y) - origin;
            let advance = match &**glyph {
                Shape::Outline(outline) => outline.advance_width(),
                Shape::Type3(drawing) => drawing.advance_width(),
            };
            let advance = advance.map_or(EM / 2.0, f64::from);
            let (direction, advance): (Vec2, f64) = match run.writing_mode() {
                WritingMode::Vertical => (on_page(0.0, -1.0), EM),
                _ => (on_page(1.0, 0.0), advance),
            };
            let turns = (direction.atan2() / FRAC_PI_2).round();
            let Point { x, y } = Affine::rotate(-turns * FRAC_PI_2) * origin;
            let (text, size) = (text_of(glyph), on_page(0.0, EM).hypot());
            let cell = |position: f64| (position * 10.0 / size).round() as i64;
            if size.is_normal() && (x + y).is_finite() && self.seen.insert((text.clone(), cell(x), cell(y))) {
                let (width, turns) = (direction.hypot() * advance, turns.rem_euclid(4.0) as u8);
                self.glyphs.push(Glyph { text, x, y, width, size, turns });
            }
        }
    }

    fn draw_path(&mut self, _: &BezPath, _: DrawProps<'_>, _: &DrawMode) {
        self.has_graphics = true;
    }

    fn draw_image(&mut self, _: Image<'_, '_>, _: ImageDrawProps<'_>) {
        self.has_graphics = true;
    }

    fn push_clip_path(&mut self, _: &ClipPath) {}
    fn pop_clip(&mut self) {}
    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'_>>, _: BlendMode, _: bool, _: bool) {}
    fn pop_transparency_group(&mut self) {}
}

fn text_of(glyph: &Shape<'_>) -> String {
    let text = match glyph.as_unicode() {
        Some(BfString::Char(letter)) => letter.to_string(),
        Some(BfString::String(letters)) => letters,
        None => return UNKNOWN.into(),
    };
    // A query would not find a ligature, or the joining form of an Arabic letter.
    let is_presentation_form = |c: char| matches!(c, '\u{fb00}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}');
    match text {
        _ if text.contains(is_presentation_form) => text.nfkc().collect(),
        _ if text.contains(|c: char| c.is_control() && !c.is_whitespace()) => UNKNOWN.into(),
        _ => text,
    }
}
