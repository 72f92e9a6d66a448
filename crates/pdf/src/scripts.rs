//! Spells a line's letters so that raised and lowered ones keep their meaning: `10^6`, `H_2O`. Distances are in ems.

use crate::direction::Unit;
use crate::glyphs::{Glyph, Source};
use crate::letters::{Letter, WORD_GAP};

/// A script may stand this far from its base, which is less than a space.
const SCRIPT_GAP: f64 = 0.22;
/// Scripts of scripts are followed this far.
const MAX_DEPTH: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum Shift {
    Raised,
    Lowered,
}

/// The units are from the left, and each script is one.
pub(crate) fn units(letters: &[Letter]) -> Vec<Unit> {
    units_at(letters, 0)
}

fn units_at(letters: &[Letter], depth: usize) -> Vec<Unit> {
    let shifts = if depth < MAX_DEPTH { shifts(letters) } else { vec![None; letters.len()] };
    let (mut units, mut at) = (Vec::new(), 0);
    for group in shifts.chunk_by(|a, b| a.is_some() && a == b) {
        let (before, own, after) =
            (letters[..at].last(), &letters[at..at + group.len()], letters.get(at + group.len()));
        let gap = if group[0].is_some() { SCRIPT_GAP } else { WORD_GAP };
        let is_attached = before.is_some_and(|before| !own[0].is_spaced_from(before, gap));
        let is_new_number = group[0].is_none()
            && before.is_some_and(|before| shifts[at - 1].is_none() && is_smaller_number(&before.glyph, &own[0].glyph));
        if before.is_some() && (!is_attached || is_new_number) {
            units.push(Unit::space());
        }
        at += group.len();
        let Some(shift) = group[0] else {
            units.push(Unit { text: own[0].glyph.text.clone(), is_shape: own[0].glyph.source == Source::Font });
            continue;
        };
        let text: String = units_at(own, depth + 1).into_iter().map(|unit| unit.text).collect();
        let touching = after.filter(|after| !after.is_spaced_from(&own[own.len() - 1], WORD_GAP));
        let [before, after] = [before.filter(|_| is_attached), touching].map(|it| it.map_or("", |it| &it.glyph.text));
        if is_plain(&text, before) {
            units.extend(text.chars().map(|letter| Unit { text: letter.into(), is_shape: true }));
        } else if before.is_empty() && after.starts_with(char::is_alphanumeric) {
            // A footnote's own mark stands before its first word.
            units.extend([marked(shift, &text, ""), Unit::space()]);
        } else {
            units.push(marked(shift, &text, after));
        }
    }
    units
}

/// Signs such as `®`, `*` and `$` and the ending of `1st` mean the same on the baseline.
fn is_plain(script: &str, before: &str) -> bool {
    let is_ordinal = before.ends_with(|c: char| c.is_ascii_digit()) && ["st", "nd", "rd", "th"].contains(&script);
    is_ordinal || !script.contains(|c: char| c.is_alphanumeric() || matches!(c, '+' | '-' | '−'))
}

/// Brackets show where a script ends, when that would be in doubt.
fn marked(shift: Shift, script: &str, after: &str) -> Unit {
    let word = script.trim_start_matches(['+', '-', '−']);
    let is_number = word.chars().all(char::is_numeric);
    let runs_on = after.starts_with(if is_number { char::is_numeric } else { char::is_alphanumeric });
    let is_bracketed = script.starts_with(['[', '(']) && script.ends_with([']', ')']);
    let is_clear = is_bracketed || word.chars().all(char::is_alphanumeric) && !runs_on;
    let sign = if shift == Shift::Raised { '^' } else { '_' };
    Unit { text: if is_clear { format!("{sign}{script}") } else { format!("{sign}({script})") }, is_shape: false }
}

/// Small digits on the baseline, as cents may be, are not more digits of the large number. Letters of two sizes are
/// small caps, and stay one word.
fn is_smaller_number(a: &Glyph, b: &Glyph) -> bool {
    a.text.ends_with(char::is_numeric)
        && b.text.starts_with(char::is_numeric)
        && a.size.min(b.size) < 0.87 * a.size.max(b.size)
}

fn shifts(letters: &[Letter]) -> Vec<Option<Shift>> {
    let is_alike = |a: &Letter, b: &Letter| {
        (a.glyph.size - b.glyph.size).abs().max((a.glyph.y - b.glyph.y).abs()) < 0.05 * a.glyph.size
    };
    let stretches: Vec<&[Letter]> = letters.chunk_by(is_alike).collect();
    let (mut shifts, mut base) = (Vec::with_capacity(letters.len()), None::<&Glyph>);
    for (at, stretch) in stretches.iter().enumerate() {
        let touches = |left: &[Letter], right: &[Letter]| !right[0].is_spaced_from(&left[left.len() - 1], SCRIPT_GAP);
        let shift = match (base, stretches.get(at + 1)) {
            (Some(base), _) if touches(stretches[at - 1], stretch) => shift_from(base, stretch),
            // Text of another size may be centred beside its neighbour, so only a short mark counts after a space.
            (Some(base), _) if is_mark(base, stretch) => Some(Shift::Raised),
            (_, Some(next)) if is_mark(&next[0].glyph, stretch) => Some(Shift::Raised),
            _ => None,
        };
        if shift.is_none() {
            base = Some(&stretch[0].glyph);
        }
        shifts.extend(stretch.iter().map(|_| shift));
    }
    shifts
}

fn is_mark(base: &Glyph, stretch: &[Letter]) -> bool {
    let glyph = &stretch[0].glyph;
    stretch.len() <= 3 && glyph.size < 0.9 * base.size && base.y - glyph.y > 0.25 * base.size
}

fn shift_from(base: &Glyph, stretch: &[Letter]) -> Option<Shift> {
    let glyph = &stretch[0].glyph;
    let (scale, rise) = (glyph.size / base.size, (base.y - glyph.y) / base.size);
    // At the full size, letters leave the baseline for other reasons too, as in a logo or in joined Arabic.
    let is_number = || stretch.iter().any(|letter| letter.glyph.text.contains(char::is_numeric));
    let (up, down) = match scale {
        ..0.9 => (0.12, 0.06),
        ..1.05 if is_number() => (0.2, 0.15),
        _ => return None,
    };
    (rise > up).then_some(Shift::Raised).or((rise < -down).then_some(Shift::Lowered))
}
