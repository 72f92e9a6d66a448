//! Matches requested names against element names and option labels.

use super::boundaries::is_word_char;
use crate::text::fold;

/// How well a name matches, the best first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum NameMatch {
    Exact,
    /// As whole words.
    Words,
    /// As the start of a word.
    Part,
}

/// The start of a word names it from this length on: `Notif` finds `Notifications`, but `Add` does not find `Address`.
const MIN_PREFIX_CHARS: usize = 5;
/// A shorter start must lack only an ending: `Tag` finds `Tags`.
const MIN_STEM_CHARS: usize = 3;
const MAX_ENDING_CHARS: usize = 1;

pub(crate) fn normalize_name(name: &str) -> String {
    let name = fold(name);
    let bare = name.trim_end_matches([':', '*', ' ']).trim_start_matches(['*', ' ']);
    if bare.is_empty() { name } else { bare.to_owned() }
}

pub(crate) fn match_name(name: &str, wanted: &str) -> Option<NameMatch> {
    let name = normalize_name(name);
    if name.chars().filter(|&c| c != ' ').eq(wanted.chars().filter(|&c| c != ' ')) {
        return Some(NameMatch::Exact);
    }
    let fits = name.match_indices(wanted).filter(|_| !wanted.is_empty()).filter_map(|(at, _)| {
        let (before, after) = (&name[..at], &name[at + wanted.len()..]);
        // `lock` is not `Unlock`, and `Invoice 50` is not `Invoice 501`.
        let rest = after.chars().take_while(|&c| is_word_char(c)).count();
        let (first, last) = (wanted.chars().next()?, wanted.chars().next_back()?);
        if before
            .chars()
            .next_back()
            .is_some_and(|c| is_word_char(c) && is_word_char(first) && c.is_numeric() == first.is_numeric())
            || (last.is_numeric() && after.starts_with(char::is_numeric))
        {
            return None;
        }
        let is_words = !before.ends_with(char::is_alphanumeric) && !after.starts_with(char::is_alphanumeric);
        let letters = wanted.chars().count();
        let is_stem = letters >= MIN_PREFIX_CHARS || (letters >= MIN_STEM_CHARS && rest <= MAX_ENDING_CHARS);
        let ends_word = rest == 0 || !last.is_alphabetic() || after.starts_with(char::is_numeric);
        if is_words { Some(NameMatch::Words) } else { (ends_word || is_stem).then_some(NameMatch::Part) }
    });
    fits.min()
}

/// The lowest rank, and the items that have it.
pub(crate) fn best_ranked<Rank: Ord + Copy, Item>(
    ranked: impl IntoIterator<Item = (Rank, Item)>,
) -> Option<(Rank, Vec<Item>)> {
    let ranked: Vec<_> = ranked.into_iter().collect();
    let least = ranked.iter().map(|&(rank, _)| rank).min()?;
    Some((least, ranked.into_iter().filter(|(rank, _)| *rank == least).map(|(_, item)| item).collect()))
}

/// The characters before and after each occurrence of `wanted` in `text`. An empty `wanted` never occurs.
fn adjacent_chars(text: &str, wanted: &str) -> impl Iterator<Item = (Option<char>, Option<char>)> {
    let starts = text.match_indices(wanted).filter(|_| !wanted.is_empty());
    starts.map(|(at, _)| (text[..at].chars().next_back(), text[at + wanted.len()..].chars().next()))
}

/// The result of [`match_option`], as indexes into the options.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum OptionMatch {
    One(usize),
    Many(Vec<usize>),
    None,
}

/// Lower case with single spaces. Accents and punctuation are kept, because options may differ only in those.
pub fn normalize_option(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

/// Finds `wanted` among `(label, value)` pairs: by whole label, then by value, then as whole words within a label.
pub fn match_option(options: &[(&str, &str)], wanted: &str) -> OptionMatch {
    let normalized = normalize_option(wanted);
    let exact = (options.iter().position(|(label, _)| *label == wanted))
        .or_else(|| options.iter().position(|(label, _)| normalize_option(label) == normalized))
        .or_else(|| options.iter().position(|(_, value)| *value == wanted))
        .or_else(|| options.iter().position(|(_, value)| normalize_option(value) == normalized));
    if let Some(index) = exact {
        return OptionMatch::One(index);
    }
    // Whole words only: "Male" must not pick "Female", nor "1" pick "12".
    let is_boundary = |c: Option<char>| !c.is_some_and(is_word_char);
    let has_words = |index: &usize| {
        adjacent_chars(&normalize_option(options[*index].0), &normalized)
            .any(|(before, after)| is_boundary(before) && is_boundary(after))
    };
    let partial: Vec<_> = (0..options.len()).filter(has_words).collect();
    match partial[..] {
        [] => OptionMatch::None,
        [index] => OptionMatch::One(index),
        _ => OptionMatch::Many(partial),
    }
}

#[cfg(test)]
mod tests {
    use super::{OptionMatch, match_name, match_option};
    use crate::words::boundaries::has_words;

    #[test]
    fn a_name_never_matches_the_middle_of_a_word() {
        for (name, wanted) in
            [("Unlock", "lock"), ("Book now", "ok"), ("Address", "add"), ("Invoice 501", "invoice 50")]
        {
            assert_eq!(match_name(name, wanted), None, "{name}");
        }
        for (name, wanted) in
            [("Tags", "tag"), ("Notifications", "notif"), ("Inbox12", "inbox"), ("注文を保存", "保存")]
        {
            assert!(match_name(name, wanted).is_some(), "{name}");
        }
    }

    #[test]
    fn a_text_is_found_as_whole_words_and_numbers() {
        for (text, wanted) in [("Draft  SAVED.", "draft saved"), ("Total:£5", "total: £ 5"), ("保存しました", "保存")]
        {
            assert!(has_words(text, wanted), "{text}");
        }
        for (text, wanted) in
            [("unsaved", "saved"), ("Total 5.50", "total 5"), ("15 items", "5 items"), ("notable", "no table")]
        {
            assert!(!has_words(text, wanted), "{text}");
        }
    }

    #[test]
    fn a_label_beats_a_value_and_parts_of_words_match_nothing() {
        let options =
            [("Two", "1"), ("1", "2"), ("Female", "f"), ("Big (1 kg)", "l"), ("Big (2 kg)", "xl"), ("東京都", "13")];
        for (wanted, index) in [("1", 1), (" two ", 0), ("XL", 4), ("2 kg", 4), ("東京", 5)] {
            assert_eq!(match_option(&options, wanted), OptionMatch::One(index), "{wanted}");
        }
        assert_eq!(match_option(&options, "male"), OptionMatch::None);
        assert_eq!(match_option(&options, "Big"), OptionMatch::Many(vec![3, 4]));
    }
}
