//! Matches requested names against element names and option labels.

use super::boundaries::{cuts_number, is_word_char, plain_words};
use super::meaning::LeftOut;
use super::vocabulary::ORDERING_WORDS;
use crate::text::{clean_text, fold};

/// How well a name matches, the best first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum NameMatch {
    Exact,
    /// With other punctuation, or in another order.
    SameWords,
    /// As a run of whole words.
    Words,
    /// With one more word between two of them.
    Gapped,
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

/// `wanted` has been through [`normalize_name`].
pub(crate) fn match_name(name: &str, wanted: &str) -> Option<NameMatch> {
    let name = normalize_name(name);
    whole_match(&name, wanted).or_else(|| Some(best_occurrence(&name, wanted)?.0))
}

/// As [`match_name`], for a normalized name, with what the match leaves out. It also allows [`NameMatch::Gapped`].
pub(crate) fn match_with_rest(name: &str, wanted: &str) -> Option<(NameMatch, LeftOut)> {
    let whole = whole_match(name, wanted).map(|fit| (fit, LeftOut::default()));
    let contiguous = || {
        let (fit, at) = best_occurrence(name, wanted)?;
        Some((fit, LeftOut { before: name[..at].to_owned(), after: name[at + wanted.len()..].to_owned() }))
    };
    whole.or_else(contiguous).or_else(|| Some((NameMatch::Gapped, gapped(name, wanted)?)))
}

fn whole_match(name: &str, wanted: &str) -> Option<NameMatch> {
    /// Punctuation makes up no more than this many bytes of the difference between two spellings of a name.
    const MAX_PUNCTUATION: usize = 8;
    let numbers = |text: &'_ str| text.split(|c: char| !c.is_numeric()).filter(|run| !run.is_empty()).count();
    if name.chars().filter(|&c| c != ' ').eq(wanted.chars().filter(|&c| c != ' ')) && numbers(name) == numbers(wanted) {
        return Some(NameMatch::Exact);
    }
    if name.len().abs_diff(wanted.len()) > MAX_PUNCTUATION || wanted.chars().all(char::is_alphanumeric) {
        return None;
    }
    let (mut words, mut wanted) = (plain_words(name), plain_words(wanted));
    // `USD to EUR` is not `EUR to USD`, and `1 of 2` is not `2 of 1`.
    let has_order = numbers(name) > 1 || words.iter().any(|word| ORDERING_WORDS.contains(word));
    if !has_order {
        words.sort_unstable();
        wanted.sort_unstable();
    }
    (wanted.len() > 1 && words == wanted).then_some(NameMatch::SameWords)
}

/// How well `wanted` stands in `name`, and where.
fn best_occurrence(name: &str, wanted: &str) -> Option<(NameMatch, usize)> {
    let (first, last) = (wanted.chars().next()?, wanted.chars().next_back()?);
    let fits = name.match_indices(wanted).filter_map(|(at, _)| {
        let (before, after) = (&name[..at], &name[at + wanted.len()..]);
        // `lock` is not `Unlock`.
        let joins = |c: char| is_word_char(c) && is_word_char(first) && c.is_numeric() == first.is_numeric();
        if before.ends_with(joins) || cuts_number(before, wanted, after) {
            return None;
        }
        if !before.ends_with(char::is_alphanumeric) && !after.starts_with(char::is_alphanumeric) {
            return Some((NameMatch::Words, at));
        }
        let (letters, rest) = (wanted.chars().count(), after.chars().take_while(|&c| is_word_char(c)).count());
        let is_stem = letters >= MIN_PREFIX_CHARS || (letters >= MIN_STEM_CHARS && rest <= MAX_ENDING_CHARS);
        let ends_word = rest == 0 || !last.is_alphabetic() || after.starts_with(char::is_numeric);
        (ends_word || is_stem).then_some((NameMatch::Part, at))
    });
    fits.min()
}

/// `Add Location` for `+ Add Office Location`. Only signs may stand before and after.
fn gapped(name: &str, wanted: &str) -> Option<LeftOut> {
    let (first, _) = wanted.split_once(' ')?;
    let start = name.find(first)?;
    let is_word = |word: &&str| word.contains(char::is_alphanumeric);
    let (words, wanted): (Vec<&str>, _) =
        (plain_words(name).into_iter().filter(is_word).collect(), plain_words(wanted));
    let is_spare = |&gap: &usize| words[..gap].iter().chain(&words[gap + 1..]).eq(&wanted);
    let gap = (1..wanted.len()).filter(|_| words.len() == wanted.len() + 1).find(is_spare)?;
    Some(LeftOut { before: name[..start].to_owned(), after: format!(" {}", words[gap]) })
}

/// The lowest rank, and the items that have it.
pub(crate) fn best_ranked<Rank: Ord + Copy, Item>(
    ranked: impl IntoIterator<Item = (Rank, Item)>,
) -> Option<(Rank, Vec<Item>)> {
    let ranked: Vec<_> = ranked.into_iter().collect();
    let least = ranked.iter().map(|&(rank, _)| rank).min()?;
    Some((least, ranked.into_iter().filter(|(rank, _)| *rank == least).map(|(_, item)| item).collect()))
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
    clean_text(text).to_lowercase()
}

/// A longer name is a title, whose first word is no command.
pub(crate) const MAX_COMMAND_WORDS: usize = 4;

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
    // `Male` must not pick `Female`, `5 mg` not `2.5 mg`, `Paid` not `Not paid`, and `account` not `Delete account`.
    let has_words = |index: &usize| {
        let label = normalize_option(options[*index].0);
        match_with_rest(&label, &normalized).is_some_and(|(fit, rest)| {
            let is_in_word = rest.before.ends_with(is_word_char) || rest.after.starts_with(is_word_char);
            let is_command = label.split(' ').count() <= MAX_COMMAND_WORDS;
            let lacks_verb = is_command && rest.before.split(' ').next().is_some_and(super::hazards::is_risky_verb);
            fit != NameMatch::Gapped && !is_in_word && !rest.turns() && !lacks_verb
        })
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
    fn a_part_of_an_option_does_not_leave_out_a_verb_that_is_hard_to_undo() {
        assert_eq!(match_option(&[("Delete account", "1")], "account"), OptionMatch::None);
        assert_eq!(match_option(&[("Delete account", "1")], "delete"), OptionMatch::One(0));
        assert_eq!(match_option(&[("Savings account", "1")], "account"), OptionMatch::One(0));
    }

    #[test]
    fn a_number_matches_only_itself() {
        let pairs = [
            ("Donate $5,000", "donate $5"),
            ("Give 5 000", "give 5"),
            ("2.5 mg", "5 mg"),
            (".5 mg", "5 mg"),
            ("1/2 cup", "2 cup"),
            ("-5 °C", "5 °c"),
            ("Room 5a", "room 5"),
            ("5k", "5"),
            ("10-20", "10"),
            ("At 10:30", "30"),
            ("Size 1 5", "size 15"),
            ("2 of 1", "1 of 2"),
        ];
        for (name, wanted) in pairs {
            assert_eq!(match_name(name, wanted), None, "{name}");
        }
        for (name, wanted) in
            [("ORD-0173", "0173"), ("Pay $5.", "pay $5"), ("Order 5, paid", "order 5"), ("5 mg", "5mg")]
        {
            assert!(match_name(name, wanted).is_some(), "{name}");
        }
    }

    #[test]
    fn the_order_of_words_matters_only_where_it_has_a_meaning() {
        assert!(
            match_name("King, Ada", "ada king").is_some() && match_name("Priority::High", "priority high").is_some()
        );
        assert_eq!(match_name("Convert USD to EUR", "convert eur to usd"), None);
    }

    #[test]
    fn an_option_is_not_picked_by_a_part_that_means_something_else() {
        let options = [("2.5 mg", "a"), ("Not paid", "b"), ("Haft\u{ad}pflicht", "c")];
        assert_eq!(
            ["5 mg", "paid"].map(|wanted| match_option(&options, wanted)),
            [OptionMatch::None, OptionMatch::None]
        );
        assert_eq!(match_option(&options, "Haftpflicht"), OptionMatch::One(2));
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
