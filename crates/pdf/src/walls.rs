//! Keeps the texts of two cells apart, however little padding the cells have.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use hayro_interpret::kurbo::Line;

use crate::glyphs::{Glyph, turning};
use crate::lines::CELL_GAP;

/// A narrower gap, in ems, is between two letters of a word.
const MIN_GAP: f64 = 0.08;
/// A shorter line, in ems, is the side of a box or a highlight around some words.
const MIN_LENGTH: f64 = 2.2;
/// Parts of a line that are this many points apart are one line, as when each cell draws its own border.
const JOINT: f64 = 1.5;
/// The rows that show where a column starts are within this many ems.
const NEAR_ROWS: f64 = 12.0;

/// The stretches that upright lines cover, by their distance from the left in whole points.
type Uprights = BTreeMap<i64, Vec<Range<f64>>>;

pub(crate) fn at_ruled_lines(glyphs: &mut [Glyph], lines: &[Line]) {
    let mut by_turns: [Option<Uprights>; 4] = Default::default();
    for at in 1..glyphs.len() {
        let (before, glyph) = (&glyphs[at - 1], &glyphs[at]);
        // Words with a space between them may be written across a line, as on a chart.
        let may_part = before.is_level_with(glyph) && !before.is_blank() && !glyph.is_blank();
        if !may_part || glyph.x - before.end() < MIN_GAP * glyph.size {
            continue;
        }
        let uprights = by_turns[usize::from(glyph.turns)].get_or_insert_with(|| uprights(lines, glyph.turns));
        let passes = |stretch: &Range<f64>| {
            stretch.start < glyph.y - glyph.size / 2.0
                && stretch.end > glyph.y
                && stretch.end - stretch.start > MIN_LENGTH * glyph.size
        };
        let mut between = uprights.range(before.end().round() as i64..=glyph.x.round() as i64);
        glyphs[at].starts_cell |= between.any(|(_, stretches)| stretches.iter().any(passes));
    }
}

/// A cell that fills its column comes near the next. A gap with no space drawn in it is then between the two, if
/// the rows around have a cell that starts just there.
pub(crate) fn at_column_starts(glyphs: &mut [Glyph]) {
    // In a file that draws no spaces, every word follows such a gap.
    if !glyphs.iter().any(Glyph::is_blank) {
        return;
    }
    let gap = |before: &Glyph, glyph: &Glyph| {
        let is_between_letters = before.is_level_with(glyph) && !before.is_blank() && !glyph.is_blank();
        if is_between_letters { (glyph.x - before.end()) / glyph.size } else { 0.0 }
    };
    let place = |glyph: &Glyph| (glyph.turns, (glyph.x * 10.0).round() as i64);
    let mut starts: HashMap<(u8, i64), Vec<f64>> = HashMap::new();
    for pair in glyphs.windows(2).filter(|pair| gap(&pair[0], &pair[1]) >= CELL_GAP) {
        starts.entry(place(&pair[1])).or_default().push(pair[1].y);
    }
    for at in 1..glyphs.len() {
        let glyph = &glyphs[at];
        if (MIN_GAP..CELL_GAP).contains(&gap(&glyphs[at - 1], glyph)) {
            let mut near = starts
                .get(&place(glyph))
                .into_iter()
                .flatten()
                .filter(|y| (*y - glyph.y).abs() < NEAR_ROWS * glyph.size);
            glyphs[at].starts_cell |= near.nth(1).is_some();
        }
    }
}

fn uprights(lines: &[Line], turns: u8) -> Uprights {
    let mut uprights = Uprights::new();
    for Line { p0, p1 } in lines.iter().map(|line| turning(turns) * *line) {
        if (p0.x - p1.x).abs() < 0.1 {
            uprights.entry(p0.x.round() as i64).or_default().push(p0.y.min(p1.y)..p0.y.max(p1.y));
        }
    }
    for stretches in uprights.values_mut() {
        stretches.sort_by(|a, b| a.start.total_cmp(&b.start));
        stretches.dedup_by(|next, last| {
            let touches = next.start < last.end + JOINT;
            if touches {
                last.end = last.end.max(next.end);
            }
            touches
        });
    }
    uprights
}
