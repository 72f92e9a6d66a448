//! The ways in which a goal may want a part of a field's text changed.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;

use browse_view::{clip, quote};

/// How much of the text a description shows on each side of the change.
const CONTEXT_CHARS: usize = 30;
const LONGEST_PART: usize = 120;
/// A kind of change that the goal has no word for ranks as a part does that is so many places further down.
const UNASKED: usize = 4;

#[derive(Clone, Copy, PartialEq)]
enum Change {
    Replace,
    Remove,
    Append,
    Prepend,
    After,
    Before,
}

impl Change {
    /// The words with which a goal asks for it.
    fn cues(self) -> &'static str {
        match self {
            Self::Replace => "replace replacing change changing instead rename swap correct fix update",
            Self::Remove => "remove removing delete drop strip without out",
            Self::Append => "append appending add adding end suffix bottom",
            Self::Prepend => "prepend prefix start beginning front top",
            Self::After => "after behind",
            Self::Before => "before",
        }
    }
}

/// A part of the goal, put at some places of a text.
#[derive(Clone)]
pub struct Revision {
    pub description: String,
    /// With what parts it from its neighbours.
    pub part: String,
    /// In order, and apart.
    places: Vec<Range<usize>>,
}

impl Revision {
    /// `part` is its own, with the values of the goal's variables. The page's text is never searched for those.
    pub fn apply(&self, text: &str, part: &str) -> String {
        let (mut revised, mut from) = (String::new(), 0);
        for place in &self.places {
            revised.extend([&text[from..place.start], part]);
            from = place.end;
        }
        revised + &text[from..]
    }
}

/// Distinct revisions of `text`, the likeliest first. `parts` are those of the goal, in that order too.
pub fn revisions(text: &str, goal: &str, parts: &[String]) -> Vec<Revision> {
    let found = parts.iter().map(|part| (part, places_of(part, text)));
    let (olds, absent): (Vec<_>, Vec<_>) = found.partition(|(_, places)| !places.is_empty());
    // What the text has already may be wanted once more, or in another case.
    let news: Vec<&String> = absent.iter().chain(&olds).map(|(part, _)| *part).collect();
    let is_cue = |change: Change, word: &str| change.cues().split(' ').any(|cue| cue.eq_ignore_ascii_case(word));
    let is_asked = |change| goal.split(|c: char| !c.is_alphanumeric()).any(|word| is_cue(change, word));

    let mut ranked = Vec::new();
    let mut add = |change: Change, rank: usize, what: String, part: String, places: Vec<Range<usize>>| {
        let description = format!("{what}: {}", preview(text, &part, &places));
        ranked.push((rank + if is_asked(change) { 0 } else { UNASKED }, Revision { description, part, places }));
    };
    let named = |part: &str| quote(&clip(part, LONGEST_PART));
    for (rank, (old, places)) in olds.iter().enumerate() {
        let whole = places.iter().map(|place| with_separator(text, place)).collect();
        add(Change::Remove, rank, format!("remove {}", named(old)), String::new(), apart(whole));
    }
    for (rank, &new) in news.iter().enumerate() {
        let unnamed = words_like(new, text).map(|place| (1, vec![place]));
        let in_goal = olds.iter().map(|(_, places)| places.clone()).enumerate();
        for (old_rank, places) in in_goal.chain(unnamed) {
            let (rank, old) = (rank + old_rank, named(&text[places[0].clone()]));
            let each = if places.len() > 1 { "each " } else { "" };
            add(Change::Replace, rank, format!("replace {each}{old}"), new.clone(), places.clone());
            if let [first, .., last] = &places[..] {
                add(Change::Replace, rank + 1, format!("replace the first {old}"), new.clone(), vec![first.clone()]);
                add(Change::Replace, rank + 2, format!("replace the last {old}"), new.clone(), vec![last.clone()]);
            }
            let Range { start, end } = places[0];
            add(Change::After, rank, format!("add after {old}"), joined(" ", new), at(end));
            add(Change::Before, rank, format!("add before {old}"), format!("{} ", new.trim_end()), at(start));
        }
        for (nth, (separator, how)) in separators(text).into_iter().enumerate() {
            let (rank, end) = (rank + 2 * nth, text.trim_end().len());
            add(Change::Append, rank, format!("add at the end{how}"), joined(separator, new), at(end));
            let first = format!("{}{separator}", new.trim_end());
            add(Change::Prepend, rank, format!("add at the start{how}"), first, at(0));
        }
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    let hasher = RandomState::new();
    let mut seen = HashSet::from([hasher.hash_one(text)]);
    ranked.into_iter().map(|(_, it)| it).filter(|it| seen.insert(hasher.hash_one(it.apply(text, &it.part)))).collect()
}

fn at(place: usize) -> Vec<Range<usize>> {
    std::iter::once(place..place).collect()
}

/// Where the text has it as whole words: in the same case, or else in any.
fn places_of(part: &str, text: &str) -> Vec<Range<usize>> {
    let is_in_word =
        |at: usize| text[..at].ends_with(char::is_alphanumeric) && text[at..].starts_with(char::is_alphanumeric);
    let find = |text: &str, part: &str| -> Vec<Range<usize>> {
        let places = text.match_indices(part).map(|(at, _)| at..at + part.len());
        places.filter(|place| !place.is_empty() && !is_in_word(place.start) && !is_in_word(place.end)).collect()
    };
    let part = part.replace("\\$", "$");
    let exact = find(text, &part);
    if exact.is_empty() { find(&text.to_ascii_lowercase(), &part.to_ascii_lowercase()) } else { exact }
}

/// A goal may give only the new year, address or telephone number. The old one has the same form.
fn words_like<'a>(new: &'a str, text: &'a str) -> impl Iterator<Item = Range<usize>> {
    let form = |word: &str| -> String {
        let mut signs: Vec<char> = match word.contains('@') {
            true => vec!['@'],
            false => word
                .chars()
                .map(|c| {
                    if c.is_numeric() {
                        '0'
                    } else if c.is_alphabetic() {
                        'a'
                    } else {
                        c
                    }
                })
                .collect(),
        };
        signs.dedup();
        signs.into_iter().collect()
    };
    let (wanted, count) = (form(new), new.split_whitespace().count());
    let starts = text.char_indices().filter(|&(at, c)| {
        !c.is_whitespace() && text[..at].chars().next_back().is_none_or(|c| c.is_whitespace() || c == '(')
    });
    let has_form = wanted.contains(['0', '@']);
    starts.filter(move |_| has_form).filter_map(move |(start, _)| {
        let length = text[start..].split_inclusive(char::is_whitespace).take(count).map(str::len).sum::<usize>();
        let words = text[start..start + length].trim_end().trim_end_matches([',', '.', ';', ':', '!', '?', ')']);
        (form(words) == wanted).then_some(start..start + words.len())
    })
}

/// What may part an addition from the text, the likeliest first, and the words for it.
fn separators(text: &str) -> Vec<(&'static str, &'static str)> {
    let (space, line) = ((" ", ""), ("\n", ", as a line"));
    let first = if text.trim().contains('\n') { vec![line, space] } else { vec![space] };
    first
        .into_iter()
        .chain(text.contains(", ").then_some((", ", ", with a comma")))
        .chain([("", ", with no space")])
        .collect()
}

fn joined(separator: &str, part: &str) -> String {
    let has_own = separator == " " && part.starts_with([' ', ',', '.', ';', ':', '!', '?']);
    format!("{}{part}", if has_own { "" } else { separator })
}

/// A part that is taken out takes one of the separators around it along.
fn with_separator(text: &str, place: &Range<usize>) -> Range<usize> {
    let (before, after) = (&text[..place.start], &text[place.end..]);
    let widened = ["\n", ", ", "; ", " - ", " – ", " | ", " "].into_iter().find_map(|mark| {
        match (before.ends_with(mark), after.starts_with(mark)) {
            (true, is_between) if is_between || !after.starts_with([' ', ',']) => {
                Some(place.start - mark.len()..place.end)
            }
            (_, true) if before.is_empty() || before.ends_with('\n') => Some(place.start..place.end + mark.len()),
            _ => None,
        }
    });
    widened.unwrap_or_else(|| match after.starts_with(' ') {
        true => place.start..place.end + 1,
        false => before.strip_suffix(' ').unwrap_or(before).len()..place.end,
    })
}

/// Two neighbours may both have taken the separator between them.
fn apart(mut places: Vec<Range<usize>>) -> Vec<Range<usize>> {
    let mut end = 0;
    for place in &mut places {
        *place = place.start.max(end)..place.end.max(end);
        end = place.end;
    }
    places
}

/// The text as it would read around the first change.
fn preview(text: &str, part: &str, places: &[Range<usize>]) -> String {
    let rest = Revision { description: String::new(), part: String::new(), places: places.to_vec() }.apply(text, part);
    let (before, after) = (&text[..places[0].start], &rest[places[0].start + part.len()..]);
    let start = before.char_indices().rev().nth(CONTEXT_CHARS).map_or(0, |(at, _)| at);
    let end = after.char_indices().nth(CONTEXT_CHARS).map_or(after.len(), |(at, _)| at);
    let dots = |is_cut: bool| if is_cut { "…" } else { "" };
    let pieces = [dots(start > 0), &before[start..], part, &after[..end], dots(end < after.len())];
    quote(&pieces.concat().replace('\n', "⏎"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::goal::spans::spans;

    #[test]
    fn the_change_that_the_goal_asks_for_is_among_the_first() {
        for (text, goal, wanted) in [
            ("Q3 plan for Q3", "Replace Q3 with Q4 in the title", "Q4 plan for Q4"),
            ("Notes", "Add '(old)' to the end of the name", "Notes (old)"),
            ("Notes", "Prefix the name with 'WIP:'", "WIP: Notes"),
            ("A red, wet hat", "Insert 'and' after 'wet'", "A red, wet and hat"),
            ("tea, milk, jam", "Remove milk from the list", "tea, jam"),
            ("Draft plan", "Remove the word draft", "plan"),
            ("Ada\nCall 555-0100.", "Change the number to 555-0199", "Ada\nCall 555-0199."),
            ("Één\nTwee", "Append 'Drie'", "Één\nTwee\nDrie"),
            ("a a", "Remove 'a'", ""),
        ] {
            let all = revisions(text, goal, &spans(goal));
            let first: Vec<_> = all.iter().take(3).map(|it| it.apply(text, &it.part)).collect();
            assert!(first.contains(&wanted.to_owned()), "{goal}: {first:?}");
        }
    }
}
