//! How well a name fits the one that was asked for.

use crate::text::fold;

/// How well a name fits, the best first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    Exact,
    /// As whole words.
    Words,
    Part,
}

pub(super) fn normal(name: &str) -> String {
    let name = fold(name);
    let bare = name.trim_end_matches([':', '*', ' ']).trim_start_matches(['*', ' ']);
    if bare.is_empty() { name } else { bare.to_owned() }
}

pub(super) fn fit(name: &str, wanted: &str) -> Option<Fit> {
    let name = normal(name);
    if name.chars().filter(|&c| c != ' ').eq(wanted.chars().filter(|&c| c != ' ')) {
        return Some(Fit::Exact);
    }
    let sides = |(at, _): (usize, &str)| (name[..at].chars().next_back(), name[at + wanted.len()..].chars().next());
    let fits = name.match_indices(wanted).filter(|_| !wanted.is_empty()).map(sides).filter_map(|(before, after)| {
        // `Invoice 50` is not a part of `Invoice 501`, but another invoice.
        let cuts_number = |outer: Option<char>, inner: Option<char>| {
            outer.zip(inner).is_some_and(|(a, b)| a.is_numeric() && b.is_numeric())
        };
        let is_words = !before.is_some_and(char::is_alphanumeric) && !after.is_some_and(char::is_alphanumeric);
        (!cuts_number(before, wanted.chars().next()) && !cuts_number(after, wanted.chars().next_back()))
            .then_some(if is_words { Fit::Words } else { Fit::Part })
    });
    fits.min()
}

/// The places with the least rank.
pub(super) fn best<Rank: Ord + Copy>(ranked: impl IntoIterator<Item = (Rank, usize)>) -> Option<(Rank, Vec<usize>)> {
    let ranked: Vec<_> = ranked.into_iter().collect();
    let least = ranked.iter().map(|&(rank, _)| rank).min()?;
    Some((least, ranked.into_iter().filter(|&(rank, _)| rank == least).map(|(_, place)| place).collect()))
}
