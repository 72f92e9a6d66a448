//! Parts the cells of a table that has no ruled lines, where its columns stand closer than a cell's usual gap.
//!
//! A narrow gap is between two cells if the lines around have a gap there too, and it is wider than the spaces between
//! the words of its own line. Distances are in ems.

use std::ops::Range;

use crate::columns::MIN_COLUMNS;
use crate::glyphs::Glyph;
use crate::letters::WORD_GAP;
use crate::lines::CELL_GAP;

/// In a file that draws no spaces, a narrower gap is one.
const MIN_GAP_WITHOUT_SPACES: f64 = 0.4;
/// A gutter is this many times wider than the spaces of its line.
const OVER_SPACES: f64 = 1.3;
/// It runs through this many lines, since two have their spaces in one place by chance.
const MIN_LINES: usize = 3;
/// It is followed for this many lines each way, as long as they are no further apart than the second.
const MAX_LINES: usize = 8;
const MAX_PITCH: f64 = 3.0;
/// Edges that are this near are in line.
const ALIGNED: f64 = 0.1;

/// Room between two glyphs of a line, in which not even a space is drawn.
struct Gap {
    span: Range<f64>,
    /// The position of the glyph after it in its line.
    next: usize,
    size: f64,
}

struct TextLine {
    /// Indexes of the page's glyphs, from the left. There is at least one.
    glyphs: Vec<usize>,
    gaps: Vec<Gap>,
    span: Range<f64>,
    y: f64,
    turns: u8,
}

impl Gap {
    fn width(&self) -> f64 {
        (self.span.end - self.span.start) / self.size
    }
}

pub(crate) fn part_cells(glyphs: &mut [Glyph]) {
    let draws_spaces = glyphs.iter().any(Glyph::is_blank);
    let mut lines = lines_of(glyphs);
    // The first round finds the spaces between words. In the second, those no longer pass for a gutter's other lines.
    for _ in 0..2 {
        let found: Vec<_> = (0..lines.len()).map(|at| gutters_of(glyphs, &lines, at, draws_spaces)).collect();
        for (line, gutters) in lines.iter_mut().zip(found) {
            line.gaps.retain(|gap| gap.width() >= CELL_GAP || gutters.contains(&gap.next));
        }
    }
    for line in &lines {
        let narrow = line.gaps.iter().filter(|gap| gap.width() < CELL_GAP);
        narrow.for_each(|gap| glyphs[line.glyphs[gap.next]].starts_cell = true);
    }
}

/// The narrow gaps of a line that are between cells, each by the position of the glyph after it.
fn gutters_of(glyphs: &[Glyph], lines: &[TextLine], at: usize, draws_spaces: bool) -> Vec<usize> {
    let line = &lines[at];
    let is_gutter = |gap: &&Gap| (draws_spaces || !may_be_space(glyphs, line, gap)) && runs_on(lines, at, gap);
    let (narrow, wide): (Vec<&Gap>, Vec<&Gap>) = line.gaps.iter().partition(|gap| gap.width() < CELL_GAP);
    let (mut gutters, spaces): (Vec<&Gap>, Vec<&Gap>) = narrow.into_iter().partition(is_gutter);
    let widest_space = spaces.iter().map(|gap| gap.width()).fold(0.0, f64::max);
    gutters.retain(|gap| gap.width() > OVER_SPACES * widest_space && !follows_marker(glyphs, line, gap));
    let is_row = gutters.len() + wide.len() + 1 >= MIN_COLUMNS;
    gutters.iter().filter(|_| is_row).map(|gap| gap.next).collect()
}

/// From the top down, whatever the order of drawing.
fn lines_of(glyphs: &[Glyph]) -> Vec<TextLine> {
    let mut order: Vec<usize> = (0..glyphs.len()).collect();
    order.sort_by(|&a, &b| glyphs[a].turns.cmp(&glyphs[b].turns).then(glyphs[a].y.total_cmp(&glyphs[b].y)));
    let line = |level: &[usize]| {
        let mut own = level.to_vec();
        own.sort_by(|&a, &b| glyphs[a].x.total_cmp(&glyphs[b].x));
        let first = &glyphs[*own.first()?];
        let (mut gaps, mut end) = (Vec::new(), first.x);
        for (next, glyph) in own.iter().map(|&at| &glyphs[at]).enumerate() {
            if glyph.x - end > WORD_GAP * glyph.size && !glyph.is_blank() {
                gaps.push(Gap { span: end..glyph.x, next, size: glyph.size });
            }
            end = end.max(glyph.end());
        }
        Some(TextLine { glyphs: own, gaps, span: first.x..end, y: first.y, turns: first.turns })
    };
    order.chunk_by(|&a, &b| glyphs[a].is_level_with(&glyphs[b])).filter_map(line).collect()
}

/// In a font of fixed width, a space is as wide as a letter.
fn may_be_space(glyphs: &[Glyph], line: &TextLine, gap: &Gap) -> bool {
    let is_as_wide = |at: &usize| (glyphs[*at].width / gap.size - gap.width()).abs() < 0.02;
    gap.width() < MIN_GAP_WITHOUT_SPACES || line.glyphs[gap.next.saturating_sub(1)..].iter().take(2).all(is_as_wide)
}

/// A bullet, an item's number or a currency sign belongs to the text after it.
fn follows_marker(glyphs: &[Glyph], line: &TextLine, gap: &Gap) -> bool {
    let earlier = line.gaps.iter().rev().find(|other| other.next < gap.next);
    let own = &line.glyphs[earlier.map_or(0, |other| other.next)..gap.next];
    let text: String = own.iter().map(|&at| glyphs[at].text.trim()).collect();
    let starts_text = earlier.is_none_or(|other| other.width() >= CELL_GAP);
    !text.contains(char::is_alphanumeric) || starts_text && text.chars().count() <= 4 && text.ends_with(['.', ')', ']'])
}

/// Whether enough of the lines around leave a strip of the gap open.
fn runs_on(lines: &[TextLine], at: usize, gap: &Gap) -> bool {
    let count = |others: &mut dyn Iterator<Item = &TextLine>| {
        let (mut strip, mut y, mut found) = (gap.span.clone(), lines[at].y, 0);
        for line in others.take(MAX_LINES) {
            if line.turns != lines[at].turns || (line.y - y).abs() > MAX_PITCH * gap.size {
                break;
            }
            y = line.y;
            // The rest of a wrapped cell says nothing.
            if line.span.end < strip.end || line.span.start > strip.start {
                continue;
            }
            let least = WORD_GAP * gap.size;
            let Some(other) = line.gaps.get(line.gaps.partition_point(|other| other.span.end < strip.start + least))
            else {
                break;
            };
            strip = strip.start.max(other.span.start)..strip.end.min(other.span.end);
            if strip.end - strip.start < least {
                break;
            }
            // The wide gap after a short cell lies under any space of a long one.
            let offset = (other.span.start - gap.span.start).abs().min((other.span.end - gap.span.end).abs());
            found += usize::from(offset < ALIGNED * gap.size || other.width() < 2.0 * CELL_GAP);
        }
        found
    };
    1 + count(&mut lines[..at].iter().rev()) + count(&mut lines[at + 1..].iter()) >= MIN_LINES
}
