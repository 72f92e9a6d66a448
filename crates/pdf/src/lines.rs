//! Joins glyphs into lines of words. A line ends at a wide gap, so each cell of a row is one. Distances are in ems.

use std::ops::Range;

use crate::glyphs::{Glyph, Source};
use crate::letters::{self, Letter, WORD_GAP};
use crate::{direction, scripts};

/// A wider gap separates two cells.
pub(crate) const CELL_GAP: f64 = 1.0;
/// Text that was drawn at another time is part of a line only if it is this near, since columns may be narrowly set.
const LATE_GAP: f64 = 0.5;
/// Small text that touches large text may be raised this far, as the cents of a price are.
const MAX_RISE: f64 = 0.7;
/// And it may be lowered this far.
const MAX_DROP: f64 = 0.6;

pub(crate) struct Line {
    pub text: String,
    pub span: Range<f64>,
    /// The baseline, size and font are those of its main text, not of a superscript.
    pub y: f64,
    pub size: f64,
    pub font: u128,
    /// The glyphs at its left and right ends.
    pub ends: (Glyph, Glyph),
    /// The far corner of its drop cap, beside which the next lines start.
    pub cap: Option<(f64, f64)>,
}

impl Line {
    /// Swaps its left and right on the page. Its text stays in reading order.
    pub fn mirror(&mut self) {
        self.span = -self.span.end..-self.span.start;
        self.cap = self.cap.map(|(x, y)| (-x, y));
        std::mem::swap(&mut self.ends.0, &mut self.ends.1);
        for end in [&mut self.ends.0, &mut self.ends.1] {
            std::mem::swap(&mut end.starts_cell, &mut end.ends_cell);
        }
    }
}

/// Letters that follow each other on one line. It is never empty, until it is moved into another.
struct Run {
    letters: Vec<Letter>,
    /// The first of its largest letters.
    main: Glyph,
    span: Range<f64>,
    cap: Option<(f64, f64)>,
}

/// The lines are in the order in which they were begun.
pub(crate) fn of<'a>(glyphs: impl Iterator<Item = &'a Glyph>) -> Vec<Line> {
    let letters = letters::of(glyphs);
    let is_right_to_left = direction::is_mostly_right_to_left(letters.iter().map(|letter| &*letter.glyph.text));
    let mut runs: Vec<Run> = Vec::new();
    for letter in letters {
        match runs.last_mut().filter(|run| run.goes_on_with(&letter.glyph)) {
            Some(run) => run.push(letter),
            None => runs.push(Run::new(letter)),
        }
    }
    join_drop_caps(&mut runs);
    runs.retain(|run| !run.letters.is_empty());
    join_late_runs(&mut runs);
    runs.iter().filter_map(|run| run.line(is_right_to_left)).collect()
}

/// Whether the two are in different cells, however near they are.
pub(crate) fn is_walled(before: &Glyph, after: &Glyph) -> bool {
    before.ends_cell || after.starts_cell || before.source == Source::Field && after.source == Source::Field
}

/// Whether two texts with this gap between them share a line.
fn is_one_line(a: &Glyph, b: &Glyph, gap: f64) -> bool {
    let (large, small) = if a.size < b.size { (b, a) } else { (a, b) };
    let is_script =
        small.size < 0.9 * large.size && (-MAX_DROP..MAX_RISE).contains(&((large.y - small.y) / large.size));
    a.is_level_with(b) || is_script && gap < 2.0 * WORD_GAP * large.size
}

impl Run {
    fn new(letter: Letter) -> Self {
        let main = letter.glyph.clone();
        Self { span: main.x..main.end(), main, letters: vec![letter], cap: None }
    }

    fn push(&mut self, letter: Letter) {
        if letter.glyph.size > 1.05 * self.main.size {
            self.main = letter.glyph.clone();
        }
        self.span = self.span.start.min(letter.glyph.x)..self.span.end.max(letter.glyph.end());
        self.letters.push(letter);
    }

    /// An accent may step back over its letter, and a superscript over a subscript.
    fn goes_on_with(&self, next: &Glyph) -> bool {
        let Some(Letter { glyph: last, .. }) = self.letters.last() else { return false };
        let (size, gap) = (last.size.max(next.size), next.x - last.end());
        let is_level = is_one_line(last, next, gap) || next.size < self.main.size && self.main.is_level_with(next);
        // Right-to-left text may be drawn in the order of reading. Its runs are joined later, from the left.
        let steps_left = next.x < last.x && next.end() < last.x + 0.1 * size && (next.y - last.y).abs() < 0.05 * size;
        let is_near = gap < CELL_GAP * size && next.x > last.x - size && !steps_left;
        // Fields come after all else, in an order that has nothing to do with the page's.
        is_level && is_near && next.source != Source::Field && !is_walled(last, next) && !self.may_be_cap_of(next)
    }

    fn may_be_cap_of(&self, next: &Glyph) -> bool {
        let is_quote = |letter: &Letter| letter.glyph.text.starts_with(['"', '“', '‘', '«', '„']);
        let cap = match &self.letters[..] {
            [cap] => &cap.glyph,
            [quote, cap] if is_quote(quote) => &cap.glyph,
            _ => return false,
        };
        next.size < 0.6 * cap.size && cap.text.chars().count() == 1 && cap.text.starts_with(char::is_uppercase)
    }

    /// Whether `later`, which starts no further left, goes on from this run or fills a hole in it.
    fn takes(&self, later: &Self) -> bool {
        let (size, gap) = (self.main.size.max(later.main.size), later.span.start - self.span.end);
        if gap > LATE_GAP * size || !is_one_line(&self.main, &later.main, gap) {
            return false;
        }
        let first = &later.letters[0].glyph;
        let overlap = |a: &Glyph, b: &Glyph| a.end().min(b.end()) - a.x.max(b.x) > a.width.min(b.width) / 2.0;
        let mut under = self.letters.iter().rev().take_while(|letter| letter.glyph.end() > later.span.start);
        let before = self.letters.iter().rev().find(|letter| letter.glyph.x <= first.x);
        before.is_none_or(|before| !is_walled(&before.glyph, first))
            && !under.any(|a| later.letters.iter().any(|b| overlap(&a.glyph, &b.glyph)))
    }

    fn absorb(&mut self, mut other: Self) {
        let is_inside = other.span.start < self.span.end - self.main.size / 2.0;
        // The space before it may have been drawn somewhere else.
        other.letters[0].after_space = false;
        other.letters.into_iter().for_each(|letter| self.push(letter));
        self.cap = self.cap.or(other.cap);
        if is_inside {
            self.letters.sort_by(|a, b| a.glyph.x.total_cmp(&b.glyph.x));
        }
    }

    fn take(&mut self) -> Self {
        Self { letters: std::mem::take(&mut self.letters), main: self.main.clone(), span: self.span.clone(), ..*self }
    }

    fn line(&self, on_right_to_left_page: bool) -> Option<Line> {
        let (first, last) = (&self.letters.first()?.glyph, &self.letters.last()?.glyph);
        Some(Line {
            text: direction::in_reading_order(scripts::units(&self.letters), on_right_to_left_page),
            span: self.span.clone(),
            y: self.main.y,
            size: self.main.size,
            font: self.main.font,
            ends: (first.clone(), last.clone()),
            cap: self.cap,
        })
    }
}

/// A drop cap stands on the baseline of a later line, and belongs to the highest line beside it.
fn join_drop_caps(runs: &mut [Run]) {
    // Each candidate is compared with every run, so the many short labels of a map are ruled out first.
    let smallest =
        runs.iter().map(|run| &run.main).min_by(|a, b| a.size.total_cmp(&b.size)).cloned().unwrap_or_default();
    for at in 0..runs.len() {
        let cap = &runs[at];
        if !cap.may_be_cap_of(&smallest) {
            continue;
        }
        let is_beside = |run: &Run| {
            let (gap, rise) = (run.span.start - cap.span.end, cap.main.y - run.main.y);
            run.letters.len() > 3
                && run.span.start >= cap.span.start
                && gap < CELL_GAP * run.main.size
                && (-run.main.size / 2.0..0.8 * cap.main.size).contains(&rise)
                && cap.may_be_cap_of(&run.main)
        };
        let beside = (0..runs.len()).filter(|other| is_beside(&runs[*other]));
        let Some(first_line) = beside.min_by(|a, b| runs[*a].main.y.total_cmp(&runs[*b].main.y)) else { continue };
        let (mut cap, line) = (runs[at].take(), &mut runs[first_line]);
        line.cap = Some((line.span.start, cap.main.y));
        line.span.start = cap.span.start;
        for Letter { glyph, .. } in &mut cap.letters {
            (glyph.y, glyph.size, glyph.width) = (line.main.y, line.main.size, line.letters[0].glyph.x - glyph.x);
        }
        line.letters.splice(..0, cap.letters);
    }
}

/// A superscript, a field or a word of right-to-left text may be drawn long after its neighbours.
fn join_late_runs(runs: &mut [Run]) {
    let mut from_left: Vec<usize> = (0..runs.len()).collect();
    from_left.sort_by(|a, b| runs[*a].span.start.total_cmp(&runs[*b].span.start));
    let mut within_reach: Vec<usize> = Vec::new();
    for at in from_left {
        within_reach.retain(|open| runs[*open].span.end + 2.0 * runs[*open].main.size > runs[at].span.start);
        let Some(open) = within_reach.iter_mut().find(|open| runs[**open].takes(&runs[at])) else {
            within_reach.push(at);
            continue;
        };
        let later = runs[at].take();
        runs[*open].absorb(later);
        if at < *open {
            runs.swap(at, *open);
            *open = at;
        }
    }
}
