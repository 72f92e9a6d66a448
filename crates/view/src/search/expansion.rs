//! Query expansion: synonyms, kinds of control and kinds of value.
//!
//! Kinds are indexed as pseudo-words, which start with a control character.

use crate::document::Node;
use crate::role::Role;
use crate::text::fold;
use crate::words::vocabulary::{
    CURRENCY_SIGNS, CURRENCY_WORDS, KIND_WORDS, MONTH_PREFIXES, SYNONYMS, TIME_OF_DAY_WORDS,
};

/// The synonyms of the listed words for which `is_it` is true.
pub(super) fn synonyms(is_it: impl Fn(&str) -> bool) -> impl Iterator<Item = &'static str> {
    SYNONYMS.lines().filter(move |group| group.split(' ').any(&is_it)).flat_map(|group| group.split(' '))
}

/// The kinds that a word asks for, each with whether it is a kind of control.
pub(super) fn requested_kinds(is_it: impl Fn(&str) -> bool) -> impl Iterator<Item = (&'static str, bool)> {
    let asked = KIND_WORDS.iter().filter(move |(_, words)| words.split(' ').any(&is_it));
    asked.map(|(kind, _)| (*kind, kind.starts_with('\u{1}')))
}

/// Whether a word is a listed synonym or kind, and so is not treated as a typo.
pub(super) fn is_known(word: &str) -> bool {
    synonyms(|listed| listed == word).next().is_some() || requested_kinds(|listed| listed == word).next().is_some()
}

pub(super) fn is_kind(word: &str) -> bool {
    word.starts_with(['\u{1}', '\u{2}'])
}

pub(super) fn kinds_of_element(node: &Node) -> &'static [&'static str] {
    match node.role {
        Role::Button => &["\u{1}button"],
        Role::Link => &["\u{1}link"],
        Role::Searchbox => &["\u{1}field", "\u{1}search"],
        Role::Combobox => &["\u{1}field", "\u{1}select"],
        Role::Listbox => &["\u{1}select"],
        Role::Checkbox | Role::Switch => &["\u{1}check"],
        Role::Radio => &["\u{1}radio"],
        Role::Tab => &["\u{1}tab"],
        Role::Search => &["\u{1}search"],
        role if role.is_table() => &["\u{1}table"],
        role if role.takes_text() => &["\u{1}field"],
        _ => &[],
    }
}

/// `price`, `date` and so on, for a short text that is such a value.
pub(crate) fn value_kind(text: &str) -> Option<&'static str> {
    const MAX_VALUE_LEN: usize = 40;
    (text.len() <= MAX_VALUE_LEN).then(|| kinds_of_text(&fold(text)).next())?.map(|kind| &kind[1..])
}

/// The kinds of value in folded text.
pub(super) fn kinds_of_text(text: &str) -> impl Iterator<Item = &'static str> {
    let is_digit = |c: char| c.is_ascii_digit();
    let mut found = [false; 6];
    found[2] = text.contains('@')
        && text.split(' ').any(|word| word.split_once('@').is_some_and(|(a, b)| !a.is_empty() && b.contains('.')));
    if text.contains(is_digit) {
        let words: Vec<&str> = text.split([' ', ',', '(', ')']).filter(|word| !word.is_empty()).collect();
        let is_year = |run: &str| run.len() == 4 && ("1500".."2100").contains(&run);
        let is_month = |word: &str| word.len() <= 9 && MONTH_PREFIXES.iter().any(|month| word.starts_with(month));
        let is_phone = |run: &str| {
            let groups = run.split(|c| !is_digit(c)).filter(|group| !group.is_empty());
            (9..=15).contains(&run.chars().filter(|&c| is_digit(c)).count()) && !groups.take(1).any(is_year)
        };
        let is_clock = |word: &str| {
            let (hour, rest) = word.split_at(word.find(|c| !is_digit(c)).unwrap_or(0));
            (1..=2).contains(&hour.len()) && (rest.starts_with(':') || rest.starts_with("am") || rest.starts_with("pm"))
        };
        found[0] = text.contains(CURRENCY_SIGNS) || words.iter().any(|word| CURRENCY_WORDS.contains(word));
        found[1] = text.split(|c| !is_digit(c) && !" -.()+/".contains(c)).any(is_phone);
        found[3] = text.split(|c| !is_digit(c)).any(is_year)
            || words.windows(2).any(|pair| {
                is_month(pair[0]) && pair[1].starts_with(is_digit) || is_month(pair[1]) && pair[0].starts_with(is_digit)
            });
        found[4] = words.iter().any(|word| is_clock(word) || TIME_OF_DAY_WORDS.contains(word));
        found[5] = text.contains('%') || text.contains("percent");
    }
    let values = KIND_WORDS.iter().map(|(kind, _)| *kind).filter(|kind| kind.starts_with('\u{2}'));
    values.zip(found).filter_map(|(kind, is_there)| is_there.then_some(kind))
}
