//! Matches requested names against element names and option labels.

use crate::text::fold;

/// How well a name matches, the best first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum NameMatch {
    Exact,
    /// As whole words.
    Words,
    Part,
}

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
    let fits = adjacent_chars(&name, wanted).filter_map(|(before, after)| {
        // `Invoice 50` is not a part of `Invoice 501`, but another invoice.
        let cuts_number = |outer: Option<char>, inner: Option<char>| {
            outer.zip(inner).is_some_and(|(a, b)| a.is_numeric() && b.is_numeric())
        };
        let is_words = !before.is_some_and(char::is_alphanumeric) && !after.is_some_and(char::is_alphanumeric);
        (!cuts_number(before, wanted.chars().next()) && !cuts_number(after, wanted.chars().next_back()))
            .then_some(if is_words { NameMatch::Words } else { NameMatch::Part })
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
    /// Scripts from here on have no spaces, so a word may end at any character.
    const FIRST_CJK: char = '\u{2e80}';
    let normalized = normalize_option(wanted);
    let exact = (options.iter().position(|(label, _)| *label == wanted))
        .or_else(|| options.iter().position(|(label, _)| normalize_option(label) == normalized))
        .or_else(|| options.iter().position(|(_, value)| *value == wanted))
        .or_else(|| options.iter().position(|(_, value)| normalize_option(value) == normalized));
    if let Some(index) = exact {
        return OptionMatch::One(index);
    }
    // Whole words only: "Male" must not pick "Female", nor "1" pick "12".
    let is_boundary = |c: Option<char>| !c.is_some_and(|c| c.is_alphanumeric() && c < FIRST_CJK);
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
    use super::{OptionMatch, match_option};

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
