//! Gives each accent to its letter, and notes where spaces were drawn. Distances are in ems.

use unicode_normalization::char::is_combining_mark;

use crate::direction;
use crate::glyphs::{Glyph, Source};

/// A wider gap is a space.
pub(crate) const WORD_GAP: f64 = 0.15;

/// A glyph with its accents.
#[derive(Clone)]
pub(crate) struct Letter {
    pub glyph: Glyph,
    /// Whether the file draws a space before it.
    pub after_space: bool,
}

impl Letter {
    pub fn is_spaced_from(&self, before: &Self, gap: f64) -> bool {
        let (before, glyph) = (&before.glyph, &self.glyph);
        let is_field = before.source == Source::Field || glyph.source == Source::Field;
        self.after_space || is_field || glyph.x - before.end() > gap * before.size.max(glyph.size)
    }
}

/// Spaces are dropped, since some files align their columns with them, and others draw none.
pub(crate) fn of<'a>(glyphs: impl Iterator<Item = &'a Glyph>) -> Vec<Letter> {
    let (mut letters, mut glyphs) = (Vec::<Letter>::new(), glyphs.peekable());
    let (mut space, mut early_accents) = (None::<&Glyph>, String::new());
    let is_accent = |glyph: &Glyph| glyph.width < 0.1 * glyph.size && glyph.text.chars().all(is_combining_mark);
    while let Some(glyph) = glyphs.next() {
        let is_near = |other: &Glyph| (glyph.x - other.x).hypot(glyph.y - other.y) < 1.5 * glyph.size;
        if glyph.is_blank() {
            space = Some(glyph);
        } else if is_accent(glyph) {
            // Right-to-left text is drawn backwards, so a vowel sign may come before its letter.
            let is_early = direction::is_right_to_left_sign(&glyph.text)
                && glyphs.peek().is_some_and(|next| is_near(next) && glyph.x > next.x - 0.2 * glyph.size);
            match letters.last_mut().filter(|last| !is_early && is_near(&last.glyph)) {
                Some(last) => last.glyph.text.extend(early_accents.drain(..).chain(glyph.text.chars())),
                None => early_accents.insert_str(0, &glyph.text),
            }
        } else {
            // A space that ended another line says nothing of this one.
            let is_before = |space: &Glyph| space.is_level_with(glyph) && space.x < glyph.end();
            let mut letter = Letter { glyph: glyph.clone(), after_space: space.take().is_some_and(is_before) };
            letter.glyph.text.extend(early_accents.drain(..));
            letters.push(letter);
        }
    }
    letters
}
