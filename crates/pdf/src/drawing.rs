//! Runs a page's drawing instructions, and notes where each character lands.

use std::collections::{HashMap, HashSet};

use hayro_interpret::font::{Glyph as Shape, GlyphRun};
use hayro_interpret::hayro_cmap::{BfString, WritingMode};
use hayro_interpret::hayro_syntax::object::Dict;
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::kurbo::{BezPath, Line, Point, Rect, Shape as _, Vec2};
use hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps, InterpreterCache,
    InterpreterSettings, RenderContent, SoftMask, TransformExt, interpret_page,
};

use crate::actual_text::{Replacements, Tags};
use crate::glyphs::{Glyph, Mark, turned, turning, turns_of};
use crate::strings::{UNKNOWN, searchable};
use crate::{clipping, fields, forms, gutters, walls};

/// The size of a font's em square, in the units of its glyphs.
const EM: f64 = 1000.0;
/// A page with more straight lines is a map or a chart.
const MAX_LINES: usize = 100_000;

pub(crate) struct DrawnPage {
    /// In the order in which they were drawn, and then the values of the form fields.
    pub glyphs: Vec<Glyph>,
    pub has_graphics: bool,
    pub bounds: Rect,
}

struct Recorder {
    marks: Vec<Mark>,
    has_graphics: bool,
    /// The straight lines of all paths, some of which rule a table.
    lines: Vec<Line>,
    /// Each is within the one before it.
    clips: Vec<Rect>,
    replacements: Replacements,
    /// Bold and outlined text may be drawn twice in one place.
    seen: HashSet<Place>,
    /// How far each shape is raised in its own em square.
    rises: HashMap<u128, f64>,
}

pub(crate) fn of_page<'a>(page: &Page<'a>, cache: &InterpreterCache<'a>, tags: &Tags<'a>) -> DrawnPage {
    let (width, height) = page.render_dimensions();
    let bounds = Rect::new(0.0, 0.0, width.into(), height.into());
    let transform = page.initial_transform(true).to_kurbo();
    let record = |render_content, replacements| {
        let settings = InterpreterSettings { render_content, ..InterpreterSettings::default() };
        let mut recorder = Recorder::new(replacements);
        interpret_page(page, &mut Context::new(transform, bounds, cache, page.xref(), settings), &mut recorder);
        recorder.finish()
    };
    let (content, lines, content_has_graphics) = record(RenderContent::PAGE, tags.of_page(page));
    let (annotations, _, annotations_have_graphics) = record(RenderContent::ANNOTATIONS, Replacements::default());
    let mut glyphs = clipping::visible(content);
    walls::at_ruled_lines(&mut glyphs, &lines);
    walls::at_column_starts(&mut glyphs);
    gutters::part_cells(&mut glyphs);
    let glyphs = forms::filled_in(glyphs, annotations, &fields::of_page(page, transform));
    DrawnPage { glyphs, has_graphics: content_has_graphics || annotations_have_graphics, bounds }
}

impl DrawnPage {
    /// A few unknown glyphs are bullets and logos.
    pub fn is_undecodable(&self) -> bool {
        self.glyphs.iter().filter(|glyph| glyph.text == UNKNOWN).count() * 10 > self.glyphs.len()
    }
}

impl Recorder {
    fn new(replacements: Replacements) -> Self {
        let (marks, lines, clips, seen, rises) = Default::default();
        Self { marks, has_graphics: false, lines, clips, replacements, seen, rises }
    }

    fn finish(mut self) -> (Vec<Mark>, Vec<Line>, bool) {
        // A text may be drawn in strips, each with its own clip, and then none of it is missing.
        self.marks.retain(|mark| !mark.is_hidden || !self.seen.contains(&place(&mark.glyph)));
        (self.replacements.apply(self.marks), self.lines, self.has_graphics)
    }

    fn note(&mut self, glyph: Glyph) {
        let room = self.clips.last().map(|clip| turned(*clip, glyph.turns));
        let is_hidden = room.is_some_and(|room| clipping::hides(room, &glyph));
        let is_placed = glyph.size.is_normal() && (glyph.end() + glyph.y).is_finite();
        if is_placed && (is_hidden || self.seen.insert(place(&glyph))) {
            let (frame, replacement) = (self.clips.first().copied(), self.replacements.current());
            self.marks.push(Mark { glyph, room, is_hidden, frame, replacement });
        }
    }

    /// A picture of a letter or a word may have a replacement text, which needs a place on the page.
    fn note_graphic(&mut self, area: impl FnOnce() -> Rect) {
        self.has_graphics = true;
        if self.replacements.current().is_some() {
            let area = area();
            self.note(Glyph { x: area.x0, y: area.y1, width: area.width(), size: area.height(), ..Glyph::default() });
        }
    }
}

/// A text with its size, and its position in tenths of that size.
type Place = (String, [i64; 3]);

fn place(glyph: &Glyph) -> Place {
    let cell = |position: f64| (position * 10.0 / glyph.size).round() as i64;
    (glyph.text.clone(), [(glyph.size * 10.0).round() as i64, cell(glyph.x), cell(glyph.y)])
}

impl Device<'_> for Recorder {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, '_>, props: DrawProps<'_>, _: &DrawMode) {
        for glyph in run.glyphs() {
            let transform = props.transform * glyph.transform();
            let origin = transform * Point::ZERO;
            let on_page = |x, y| transform * Point::new(x, y) - origin;
            let text = text_of(glyph);
            let (advance, font, rise) = match &**glyph {
                Shape::Outline(shape) => {
                    let rise = || rise_of(&text, || shape.outline().bounding_box());
                    let id = shape.identifier();
                    (shape.advance_width(), id.font_key(), *self.rises.entry(id.glyph_key()).or_insert_with(rise))
                }
                Shape::Type3(drawing) => (drawing.advance_width(), 0, 0.0),
            };
            let advance = advance.map_or(EM / 2.0, f64::from);
            let (direction, advance): (Vec2, f64) = match run.writing_mode() {
                WritingMode::Vertical => (on_page(0.0, -1.0), EM),
                _ => (on_page(1.0, 0.0), advance),
            };
            let turns = turns_of(direction);
            let Point { x, y } = turning(turns) * (origin + on_page(0.0, rise));
            let size = on_page(0.0, if rise == 0.0 { EM } else { 0.65 * EM }).hypot();
            self.note(Glyph { text, x, y, width: direction.hypot() * advance, size, turns, font, ..Glyph::default() });
        }
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'_>, _: &DrawMode) {
        let lines = path.segments().filter_map(|segment| segment.as_line()).map(|line| props.transform * line);
        self.lines.extend(lines.take(MAX_LINES - self.lines.len()));
        self.note_graphic(|| props.transform.transform_rect_bbox(path.bounding_box()));
    }

    fn draw_image(&mut self, image: Image<'_, '_>, props: ImageDrawProps<'_>) {
        let pixels = || Rect::new(0.0, 0.0, image.width().into(), image.height().into());
        self.note_graphic(|| props.transform.transform_rect_bbox(pixels()));
    }

    fn push_clip_path(&mut self, clip: &ClipPath) {
        let area = clip.path.bounding_box();
        self.clips.push(self.clips.last().map_or(area, |outer| outer.intersect(area)));
    }

    fn pop_clip(&mut self) {
        self.clips.pop();
    }

    fn begin_marked_content(&mut self, _: &[u8], properties: Option<&Dict<'_>>) {
        self.replacements.begin(properties);
    }

    fn end_marked_content(&mut self) {
        self.replacements.end();
    }

    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'_>>, _: BlendMode, _: bool, _: bool) {}
    fn pop_transparency_group(&mut self) {}
}

fn text_of(glyph: &Shape<'_>) -> String {
    let text = match glyph.as_unicode() {
        Some(BfString::Char(letter)) => letter.to_string(),
        Some(BfString::String(letters)) => letters,
        None => return UNKNOWN.into(),
    };
    if text.contains(|c: char| c.is_control() && !c.is_whitespace()) { UNKNOWN.into() } else { searchable(&text) }
}

/// A font may have its own superscripts and subscripts. They are drawn on the baseline at the full size and named
/// as plain letters, so only their ink gives them away.
fn rise_of(text: &str, ink: impl FnOnce() -> Rect) -> f64 {
    let [letter] = text.as_bytes() else { return 0.0 };
    match letter.is_ascii_alphanumeric().then(ink) {
        Some(ink) if ink.y0 > 0.2 * EM && ink.height() < 0.55 * EM => 0.35 * EM,
        Some(ink) if letter.is_ascii_digit() && ink.y0 < -0.05 * EM && (0.1 * EM..0.38 * EM).contains(&ink.y1) => {
            -0.15 * EM
        }
        _ => 0.0,
    }
}
