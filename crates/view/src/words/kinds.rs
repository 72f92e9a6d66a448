//! Classifies a record's texts by how well they identify it.

use super::boundaries::split_words;
use super::counts::without_numbers;
use super::vocabulary::{
    AMOUNT_SIGNS, CJK_AGO_UNITS, DATE_WORDS, DURATION_WORDS, ORDINAL_WORDS, RELATIVE_TIMES, SECOND_UNITS, TOGGLE_WORDS,
};
use crate::text::clean_text;

/// The kinds of text, from the most identifying to the least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum TextKind {
    /// Contains an identifier, such as `ORD-0173`.
    Id,
    Words,
    ButtonName,
    Value,
    /// A count, an amount or a time of day.
    Quantity,
    /// A running or relative time.
    Clock,
}

pub(crate) fn is_brief(text: &str) -> bool {
    text.split(' ').count() <= 2 && text.chars().count() <= 20 && !text.contains(char::is_numeric)
}

/// The placeholder for a masked time.
const CLOCK: &str = "⏱";

/// Replaces running and relative times with a placeholder: `12:04:59`, `0:29`, `3 minutes ago`, `in 5 s`.
pub(crate) fn mask_clocks(text: &str) -> String {
    let text = clean_text(text);
    let lower = text.to_lowercase();
    if RELATIVE_TIMES.contains(&&*lower) {
        return CLOCK.to_owned();
    }
    if !text.contains(|c: char| c.is_ascii_digit()) && !lower.contains(" ago") && !lower.contains("just now") {
        return text;
    }
    let text = text.replace("just now", CLOCK).replace("Just now", CLOCK);
    let mut words: Vec<&str> = Vec::new();
    for word in text.split(' ') {
        let bare = word.trim_matches(|c: char| !c.is_alphanumeric());
        let unit = bare.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        let parts: Vec<&str> = bare.split(':').collect();
        let is_digits = |part: &&str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit() || b == b'.');
        let is_running = parts.iter().all(is_digits) && (parts.len() > 2 || parts.len() == 2 && parts[0] == "0");
        let follows_number = unit == bare && words.last().is_some_and(|last| last.contains(char::is_numeric));
        let follows_the =
            word.starts_with(['\'', '’']) || words.last().is_some_and(|last| last.eq_ignore_ascii_case("the"));
        let is_decade = bare.ends_with("0s") && (bare.len() == 5 || follows_the);
        let is_unit = SECOND_UNITS.contains(&unit) && !is_decade;
        if bare == "ago" || CJK_AGO_UNITS.contains(&unit) {
            while words.pop_if(|last| is_part_of_duration(last)).is_some() {}
            words.push(CLOCK);
        } else if is_running || is_unit && (unit != bare || follows_number) {
            words.pop_if(|_| follows_number && is_unit);
            words.push(CLOCK);
        } else {
            words.push(word);
        }
    }
    words.join(" ")
}

/// Whether the numbers in a text say which day or which one of a series it is, as in `Mon 3` or `Step 2`. Another
/// number then means another thing, and not a new count of the same thing.
pub(crate) fn is_numbered_label(text: &str) -> bool {
    let lower = text.to_lowercase();
    let words = split_words(&lower);
    let is_number = |word: &str| word.starts_with(char::is_numeric);
    let is_listed = |list: &str, word: &str| list.split(' ').any(|listed| listed == word);
    let is_dated = |word: &&str| DATE_WORDS.split(' ').any(|name| word.len() >= 3 && name.starts_with(word));
    let has_ordinal = words.windows(2).any(|pair| is_listed(ORDINAL_WORDS, pair[0]) && is_number(pair[1]));
    let has_numeric_date = lower.split(' ').any(|word| is_number(word) && word.matches(['/', '-', '.']).count() == 2);
    words.iter().any(|word| is_number(word)) && (words.iter().any(is_dated) || has_ordinal || has_numeric_date)
}

/// Whether a text is a date in words and nothing else, as `Feb 26, 2026` is.
pub(crate) fn is_date(text: &str) -> bool {
    let lower = text.to_lowercase();
    let (numbers, names): (Vec<&str>, Vec<&str>) =
        split_words(&lower).into_iter().partition(|word| word.starts_with(char::is_numeric));
    let is_dated = |word: &&str| DATE_WORDS.split(' ').any(|name| word.len() >= 3 && name.starts_with(word));
    !numbers.is_empty() && !names.is_empty() && names.iter().all(is_dated)
}

fn is_part_of_duration(word: &str) -> bool {
    let unit = word.trim_start_matches(|c: char| c.is_ascii_digit() || c == '(').to_lowercase();
    let is_known = |known: &str| unit == known || unit.strip_suffix('s') == Some(known);
    word == CLOCK || (unit.is_empty() && word.len() <= 2) || DURATION_WORDS.split(' ').any(is_known)
}

pub(crate) fn text_kind(text: &str) -> TextKind {
    let letters = text.chars().filter(|c| c.is_alphabetic()).count();
    let digits = text.chars().filter(char::is_ascii_digit).count();
    if text.contains(CLOCK) && letters <= 8 && digits == 0 {
        return TextKind::Clock;
    }
    let last = text.rsplit(' ').next().unwrap_or_default();
    let is_amount = text.contains(AMOUNT_SIGNS) || last.contains(['.', ',', ':']) && letters <= 3;
    let is_coded = last.contains(['#', '-', '_']) || last.starts_with(char::is_alphabetic);
    match last.chars().filter(char::is_ascii_digit).count() {
        _ if digits == 0 => TextKind::Words,
        _ if is_amount && letters <= 12 => TextKind::Quantity,
        1.. if is_coded && !last.starts_with('-') => TextKind::Id,
        3.. if !last.starts_with('(') => TextKind::Id,
        _ if letters == 0 || text.starts_with(char::is_numeric) && text.split(' ').count() <= 2 => TextKind::Quantity,
        _ => TextKind::Words,
    }
}

/// Whether two names are the two states of a toggle: `Play Rain` and `Pause Rain`, or `Follow` and `Following`.
pub(crate) fn is_toggled(old: &str, new: &str) -> bool {
    let (old, new) = (old.to_lowercase(), new.to_lowercase());
    let differing: Vec<_> = old.split(' ').zip(new.split(' ')).filter(|(a, b)| a != b).collect();
    let &[(a, b)] = &differing[..] else { return false };
    let is_form_of = |word: &str, verb: &str| {
        word.strip_prefix("un") == Some(verb) || matches!(word.strip_prefix(verb), Some("d" | "ed" | "ing"))
    };
    let are_sides = |sides: &&str| [a, b].iter().all(|word| sides.split(' ').any(|side| side == *word));
    is_form_of(a, b) || is_form_of(b, a) || TOGGLE_WORDS.iter().any(are_sides)
}

/// A text without its clocks, and without its numbers unless they say which thing it is.
pub(crate) fn without_counts(text: &str, is_prose: bool) -> String {
    let text = mask_clocks(text);
    // In a sentence, any number that has a noun after it is a count.
    let has_noun = text.starts_with(char::is_numeric) || is_prose && !text.ends_with(char::is_numeric);
    let is_count = has_noun || text.contains('(') || text.contains(": ");
    let identifies = || text_kind(&text) == TextKind::Id || is_numbered_label(&text);
    if (is_count || text_kind(&text) == TextKind::Quantity) && !identifies() { without_numbers(&text) } else { text }
}
