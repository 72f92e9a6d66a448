//! Puts a line in reading order. Hebrew and Arabic are drawn from the left like all else.
//!
//! Unicode's bidirectional algorithm goes from reading order to drawing order by reversing runs, so running it on the
//! drawn line undoes it. The rules that depend on what was read first are applied here beforehand.

use unicode_bidi::{BidiClass, Level, ParagraphBidiInfo, bidi_class};
use unicode_bidi_mirroring::get_mirrored;

const BRACKETS: [(char, char); 3] = [('(', ')'), ('[', ']'), ('{', '}')];

/// Text that moves as a whole, such as a letter with its accents, a ligature or a field's value.
pub(crate) struct Unit {
    pub text: String,
    /// The text names the shape that is seen, which in right-to-left text is a bracket's mirror image.
    pub is_shape: bool,
}

impl Unit {
    pub fn space() -> Self {
        Self { text: " ".into(), is_shape: true }
    }
}

fn is_right_to_left(letter: char) -> bool {
    !letter.is_ascii() && matches!(bidi_class(letter), BidiClass::R | BidiClass::AL)
}

fn is_strong(letter: char) -> bool {
    matches!(bidi_class(letter), BidiClass::L | BidiClass::R | BidiClass::AL)
}

pub(crate) fn is_right_to_left_sign(text: &str) -> bool {
    text.starts_with(|c| matches!(c, '\u{590}'..='\u{8ff}'))
}

pub(crate) fn is_mostly_right_to_left<'a>(texts: impl IntoIterator<Item = &'a str>) -> bool {
    let letters = texts.into_iter().flat_map(str::chars).filter(|letter| letter.is_alphabetic());
    letters.map(|letter| if is_right_to_left(letter) { 1 } else { -1 }).sum::<i64>() > 0
}

pub(crate) fn in_reading_order(units: Vec<Unit>, on_right_to_left_page: bool) -> String {
    if !units.iter().any(|unit| unit.text.contains(is_right_to_left)) {
        return units.into_iter().map(|unit| unit.text).collect();
    }
    // One character stands for each unit.
    let mut line: Vec<char> = units.iter().map(|unit| stand_in(&unit.text)).collect();
    let base = if runs_right_to_left(&line, on_right_to_left_page) { Level::rtl() } else { Level::ltr() };
    face_brackets(&mut line);
    let plain = with_arabic_resolved(&line);
    let levels = ParagraphBidiInfo::new(&plain, Some(base)).reordered_levels_per_char(0..plain.len());
    let mut text = String::new();
    for at in ParagraphBidiInfo::reorder_visual(&levels) {
        match get_mirrored(line[at]).filter(|_| units[at].is_shape && units[at].text.chars().count() == 1) {
            Some(mirrored) => text.push(if levels[at].is_rtl() { mirrored } else { line[at] }),
            None => text.push_str(&units[at].text),
        }
    }
    text
}

fn stand_in(text: &str) -> char {
    // A script goes with the word or the number that it touches.
    let script = (text.len() > 1 && text.starts_with(['^', '_'])).then_some('0');
    let letter =
        script.or_else(|| text.chars().find(|c| is_strong(*c))).or_else(|| text.chars().find(|c| c.is_numeric()));
    letter.or(text.chars().next().filter(|c| !c.is_control())).unwrap_or(' ')
}

/// A line that has the same kind of letter at both ends runs that way, unless it is mostly of the other kind.
fn runs_right_to_left(line: &[char], on_right_to_left_page: bool) -> bool {
    let letters: Vec<bool> = line.iter().filter(|c| is_strong(**c)).map(|c| is_right_to_left(*c)).collect();
    let share = letters.iter().filter(|is_so| **is_so).count() as f64 / letters.len() as f64;
    let ends = [letters.first(), letters.last()].iter().filter(|end| **end == Some(&true)).count();
    match (ends, on_right_to_left_page) {
        (0, false) => false,
        (0, true) => share > 0.5,
        (1, false) => share > 0.75,
        (2, false) => share > 0.3,
        _ => true,
    }
}

/// Makes each bracket the shape that is seen. Some files name a mirrored bracket by its shape and others by its
/// meaning, or by whichever came first, but on the page a bracket always faces the words that it touches.
fn face_brackets(line: &mut [char]) {
    for (left, right) in BRACKETS {
        let places: Vec<usize> = (0..line.len()).filter(|at| [left, right].contains(&line[*at])).collect();
        let mut depth = 0_usize;
        for (index, at) in places.iter().copied().enumerate() {
            let hold = |side: Option<&char>| match side {
                None | Some(' ') => 0,
                Some(letter) => 1 + u8::from(letter.is_alphanumeric()),
            };
            let (before, after) = (hold(line[..at].last()), hold(line.get(at + 1)));
            if before != after && (depth == 0 || before.min(after) == 0) {
                line[at] = if after > before { left } else { right };
            } else if depth > 0 {
                line[at] = right;
            } else if index + 1 < places.len() {
                line[at] = left;
            }
            depth = if line[at] == left { depth + 1 } else { depth.saturating_sub(1) };
        }
    }
}

/// Digits that are read after an Arabic letter are set by other rules, and that letter is on their right.
fn with_arabic_resolved(line: &[char]) -> String {
    let mut plain = line.to_vec();
    let mut start = 0;
    for others in line.split(|letter| is_strong(*letter)) {
        let end = start + others.len();
        let follows_arabic = line.get(end).is_some_and(|letter| bidi_class(*letter) == BidiClass::AL);
        if follows_arabic && line[..start].last().is_none_or(|letter| is_right_to_left(*letter)) {
            plain[start..end].iter_mut().filter(|c| bidi_class(**c) == BidiClass::EN).for_each(|digit| *digit = '٠');
        }
        start = end + 1;
    }
    plain.into_iter().map(|letter| if is_right_to_left(letter) { 'א' } else { letter }).collect()
}
