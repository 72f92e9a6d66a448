//! Drops the text that a clip hides, and keeps what is left apart from the text in the next cell.

use hayro_interpret::kurbo::Rect;

use crate::glyphs::{Glyph, Mark};

/// Says that a text goes on out of sight, so that half of a number is not taken for the whole.
const CUT: &str = "…";
/// Chrome leaves out the glyphs that are wholly hidden, so one that is cut by this many ems is all there is to go by.
const OVERHANG: f64 = 0.08;

/// A glyph is seen if the middle of it is.
pub(crate) fn hides(room: Rect, glyph: &Glyph) -> bool {
    let middle = glyph.x + glyph.width / 2.0;
    let is_beside = middle < room.x0 || middle > room.x1;
    is_beside || room.is_zero_area() || room.y0 > glyph.y - 0.1 * glyph.size || room.y1 < glyph.y - 0.5 * glyph.size
}

pub(crate) fn visible(marks: Vec<Mark>) -> Vec<Glyph> {
    let mut glyphs: Vec<Glyph> = Vec::with_capacity(marks.len());
    let mut before: Option<(Rect, bool)> = None;
    for line in marks.chunk_by(|a, b| a.room == b.room && a.glyph.is_level_with(&b.glyph)) {
        let mut shown: Vec<Glyph> = line.iter().filter(|mark| !mark.is_hidden).map(|mark| mark.glyph.clone()).collect();
        let (Some(room), Some((first, last))) = (line[0].room, outermost(&shown)) else {
            glyphs.append(&mut shown);
            continue;
        };
        let size = shown[first].size;
        // Some printers clip each word to its own outline, which says nothing of cells.
        let slack = (shown[first].x - room.x0).abs() + (room.x1 - shown[last].end()).abs();
        let is_word = slack < 0.15 * size && !shown.iter().take(last).skip(first).any(Glyph::is_blank);
        shown[first].starts_cell = before.is_some_and(|(other, was_word)| {
            (-0.2 * size..size).contains(&(room.x0 - other.x1)) && !(is_word && was_word)
        });
        before = Some((room, is_word));
        mark_cut_end(&mut shown, last, line, room);
        mark_cut_start(&mut shown, line, room);
        glyphs.append(&mut shown);
    }
    glyphs
}

/// The positions of the leftmost and the rightmost glyph.
fn outermost(glyphs: &[Glyph]) -> Option<(usize, usize)> {
    let inked = || glyphs.iter().enumerate().filter(|(_, glyph)| !glyph.is_blank());
    let by_place = |a: &(usize, &Glyph), b: &(usize, &Glyph)| a.1.x.total_cmp(&b.1.x);
    Some((inked().min_by(by_place)?.0, inked().max_by(by_place)?.0))
}

/// Whether hidden letters adjoin a glyph. Text further off is another column that is out of sight.
fn hides_more(line: &[Mark], is_adjoining: impl Fn(&Glyph) -> bool) -> bool {
    line.iter().any(|mark| mark.is_hidden && !mark.glyph.is_blank() && is_adjoining(&mark.glyph))
}

fn mark_cut_end(shown: &mut Vec<Glyph>, at: usize, line: &[Mark], room: Rect) {
    let last = &mut shown[at];
    let overhang = (last.end() - room.x1) / last.size;
    if last.text == CUT {
        last.ends_cell = overhang > -2.0;
    } else if overhang > OVERHANG || hides_more(line, |next| (last.x..last.end() + last.size).contains(&next.x)) {
        last.width = last.end().min(room.x1) - last.x;
        let cut = Glyph { text: CUT.into(), x: last.end(), width: 0.0, starts_cell: false, ends_cell: true, ..*last };
        shown.insert(at + 1, cut);
    }
}

fn mark_cut_start(shown: &mut Vec<Glyph>, line: &[Mark], room: Rect) {
    let Some((at, _)) = outermost(shown).filter(|(at, _)| shown[*at].text != CUT) else { return };
    let first = &mut shown[at];
    let overhang = (room.x0 - first.x) / first.size;
    if overhang > OVERHANG || hides_more(line, |before| before.x < first.x && before.end() > first.x - first.size) {
        let x = first.x.max(room.x0);
        (first.x, first.width, first.starts_cell) = (x, first.end() - x, false);
        let cut = Glyph { text: CUT.into(), width: 0.0, starts_cell: true, ..*first };
        shown.insert(at, cut);
    }
}
