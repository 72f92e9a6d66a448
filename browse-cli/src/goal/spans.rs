//! The parts of a goal that may be a field's value.

use std::cmp::Reverse;

use browse_view::Moment;

use super::numbers::{bare_number, short_durations, spelt_number};

const QUOTES: [(char, char); 6] = [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’'), ('`', '`'), ('«', '»')];
/// A value neither starts nor ends with one of these, unless a cue leads to it.
const SMALL_WORDS: &str = "a an the to of for from in into on at by with and or but then as is are be it its my me i \
    that this please called named titled saying";
/// A value often follows one of these.
const CUES: &str = "to as for with called named titled saying reading is type enter write say search find add";
const MAX_SPAN_WORDS: usize = 5;
const MONTHS: &str = "january february march april may june july august september october november december";

/// From the least likely to be a value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    Words,
    FromName,
    AfterCue,
    Name,
    Code,
    Quoted,
}

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word))
}

/// Distinct texts, the likeliest first.
pub fn spans(goal: &str) -> Vec<String> {
    let (quoted, rest) = split_quoted(goal);
    let mut found: Vec<(Likeness, String)> = quoted.into_iter().map(|text| (Likeness::Quoted, text)).collect();
    let amounts: Vec<_> = found
        .iter()
        .filter(|(_, text)| !text.contains(char::is_alphabetic))
        .filter_map(|(_, text)| bare_number(text))
        .collect();
    // All that follows a colon, and dates, which run across a comma.
    found.extend(
        goal.split_once(": ").filter(|_| found.is_empty()).map(|(_, text)| (Likeness::Name, text.trim().to_owned())),
    );
    found.extend(reason(goal).map(|text| (Likeness::Name, text.to_owned())));
    let words: Vec<&str> = rest.split_whitespace().collect();
    let moments = dates(&words).into_iter().chain(times(&words));
    found.extend(amounts.into_iter().chain(moments).chain(spaced_numbers(&words)).map(|text| (Likeness::Code, text)));

    let ends_clause = |word: &&str| word.ends_with([',', '.', ';', ':', '!', '?', '—', '\0']);
    for (nth, clause) in words.split_inclusive(ends_clause).enumerate() {
        let clause: Vec<&str> = clause.iter().map(|word| bare(word)).filter(|word| !word.is_empty()).collect();
        found.extend(spans_of_clause(&clause, nth == 0));
    }
    found.extend(short_durations(&words).into_iter().map(|text| (Likeness::Code, text)));
    found.sort_by_key(|(likeness, text)| {
        (Reverse(*likeness), if *likeness == Likeness::Words { text.matches(' ').count() } else { 0 })
    });
    let mut seen = std::collections::HashSet::new();
    found.into_iter().map(|(_, text)| text).filter(|text| !text.is_empty() && seen.insert(text.clone())).collect()
}

/// A reason is worth typing only as a whole.
fn reason(goal: &str) -> Option<&str> {
    let (_, rest) = ["—", " – ", " - ", " because "].iter().find_map(|mark| goal.split_once(mark))?;
    Some(rest.trim().trim_end_matches('.'))
}

/// In `from March 15 to April 15, 2030`, the year is that of both.
fn dates(words: &[&str]) -> Vec<String> {
    let whole = |at: usize| {
        let text = bare(&words.get(at..at + 3)?.join(" ")).to_owned();
        Some((date(&text)?.0, text))
    };
    let mut years: Vec<u16> = (0..words.len()).filter_map(whole).map(|(year, _)| year).collect();
    years.dedup();
    let completed = |at: usize| {
        let [year] = years[..] else { return None };
        Some(format!("{}, {year}", bare(&words.get(at..at + 2)?.join(" ")))).filter(|text| date(text).is_some())
    };
    (0..words.len()).filter_map(|at| whole(at).map(|(_, text)| text).or_else(|| completed(at))).collect()
}

/// `2:30 PM`, and `3:00 pm` for `3pm`.
fn times(words: &[&str]) -> Vec<String> {
    let time = |text: String| {
        let (clock, half) = text.split_at_checked(text.len().checked_sub(2)?)?;
        let minutes = if clock.contains(':') { "" } else { ":00" };
        let time = format!("{}{minutes} {half}", clock.trim_end());
        (is_in("am pm", half) && clock.starts_with(char::is_numeric) && Moment::parse(&time).is_some()).then_some(time)
    };
    let texts = words.windows(1).chain(words.windows(2)).map(|words| bare(&words.join(" ")).to_owned());
    texts.filter_map(time).collect()
}

/// `12000` for `12 000`.
fn spaced_numbers(words: &[&str]) -> Vec<String> {
    let goes_on = |a: &&str, b: &&str| a.ends_with(char::is_numeric) && b.starts_with(char::is_numeric);
    words.chunk_by(goes_on).filter(|run| run.len() > 1).filter_map(|run| bare_number(bare(&run.join(" ")))).collect()
}

/// `start..end` for each two dates, and each two numbers, that follow one another among `spans`.
pub fn ranges(spans: &[String]) -> Vec<String> {
    let dates: Vec<String> = (spans.iter())
        .filter_map(|text| written_date(text, "yyyy-mm-dd").or_else(|| Some(Moment::parse(text)?.iso())))
        .collect();
    let numbers = spans.iter().filter(|text| bare_number(text).as_ref() == Some(text)).cloned().collect();
    let pairs = |mut ends: Vec<String>| {
        ends.dedup();
        ends.windows(2).map(|pair| pair.join("..")).collect::<Vec<_>>()
    };
    pairs(if dates.len() > 1 { dates } else { numbers })
}

fn bare(word: &str) -> &str {
    word.trim_start_matches(['(', '\0']).trim_end_matches([',', '.', ';', ':', '!', '?', ')', '—', '\0'])
}

fn spans_of_clause(clause: &[&str], is_first: bool) -> Vec<(Likeness, String)> {
    let is_small = |at: usize| is_in(SMALL_WORDS, clause[at]);
    // A goal's first word is its verb.
    let is_capital =
        |at: usize| (at > 0 || !is_first) && clause.get(at).is_some_and(|word| word.starts_with(char::is_uppercase));
    let mut found = Vec::new();
    for start in usize::from(is_first && clause.len() > 1)..clause.len() {
        // In "search for tea", only the last cue leads to the value.
        let is_cue = |at: usize| is_in(CUES, clause[at]);
        let follows_cue = start > 0 && is_cue(start - 1) && !(is_cue(start) && is_small(start));
        if clause[start].contains(|c: char| c.is_numeric() || "@/_#$".contains(c)) {
            found.extend(bare_number(clause[start]).map(|amount| (Likeness::Code, amount)));
            found.push((Likeness::Code, clause[start].to_owned()));
        }
        found.extend(spelt_number(clause[start]).map(|number| (Likeness::AfterCue, number)));
        for end in (start..clause.len()).filter(|&end| !is_small(end)) {
            let ends_phrase = end + 1 == clause.len() || is_small(end + 1);
            let is_name =
                (start..=end).all(is_capital) && !is_capital(end + 1) && !(start > 0 && is_capital(start - 1));
            // As `Arabica 500g bag` does.
            let goes_on_from_name = is_capital(start) && !(start > 0 && is_capital(start - 1));
            let is_phrase = end - start < MAX_SPAN_WORDS && !(start..=end).any(is_small);
            let likeness = match () {
                () if is_name => Likeness::Name,
                () if follows_cue && ends_phrase => Likeness::AfterCue,
                () if is_phrase && goes_on_from_name => Likeness::FromName,
                () if is_phrase => Likeness::Words,
                () => continue,
            };
            let text = clause[start..=end].join(" ");
            found.push((likeness, text.strip_suffix("'s").or(text.strip_suffix("’s")).unwrap_or(&text).to_owned()));
        }
    }
    found
}

/// The quoted texts, and the goal with a NUL for each. An apostrophe inside a word is no quote.
fn split_quoted(goal: &str) -> (Vec<String>, String) {
    let (mut quoted, mut others, mut rest) = (Vec::new(), String::new(), goal);
    while let Some(next) = rest.chars().next() {
        rest = &rest[next.len_utf8()..];
        let close = QUOTES.iter().find(|(open, _)| *open == next && !others.ends_with(char::is_alphanumeric));
        let end = close.and_then(|(_, close)| {
            rest.match_indices(*close).find(|(at, mark)| !rest[at + mark.len()..].starts_with(char::is_alphanumeric))
        });
        match end {
            Some((end, mark)) => {
                quoted.push(rest[..end].to_owned());
                others += "\0 ";
                rest = &rest[end + mark.len()..];
            }
            None => others.push(next),
        }
    }
    (quoted, others)
}

/// `17/05/2030` for `May 17, 2030` and the format `dd/mm/yyyy`.
pub fn written_date(text: &str, format: &str) -> Option<String> {
    let (year, month, day) = date(text)?;
    Some(
        format
            .replace("yyyy", &year.to_string())
            .replace("mm", &format!("{month:02}"))
            .replace("dd", &format!("{day:02}")),
    )
}

/// The year, month and day of `May 17, 2030` or `17th May 2030`.
fn date(text: &str) -> Option<(u16, usize, u8)> {
    let words: Vec<String> = text.split([' ', ',']).filter(|word| !word.is_empty()).map(str::to_lowercase).collect();
    let [first, second, year] = &words[..] else { return None };
    let month =
        |word: &str| MONTHS.split(' ').position(|name| word.len() >= 3 && name.starts_with(word.trim_end_matches('.')));
    let (month, day) = month(first).map(|month| (month, second)).or_else(|| Some((month(second)?, first)))?;
    let day: u8 = day.trim_end_matches(char::is_alphabetic).parse().ok().filter(|day| (1..=31).contains(day))?;
    let year: u16 = year.parse().ok().filter(|year| *year >= 1000)?;
    Some((year, month + 1, day))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_likely_values_come_first() {
        let starts_with = |goal: &str, values: &[&str]| assert_eq!(spans(goal)[..values.len()], *values, "{goal}");
        starts_with("Rename O'Brien's list to 'Ada's picks, 2030'.", &["Ada's picks, 2030", "O'Brien"]);
        starts_with(
            "Invite Ada King (ada@example.com) for $1,200.",
            &["ada@example.com", "1200", "$1,200", "Ada King"],
        );
        starts_with("Search for green tea", &["green tea"]);
        starts_with("Leave a note: ring twice, then wait", &["ring twice, then wait"]);
        starts_with("Move it to May 17, 2030.", &["May 17, 2030"]);
        starts_with("Book from May 3 to May 17, 2030.", &["May 3, 2030", "May 17, 2030"]);
        starts_with("Order 1,000 at 3pm", &["3:00 pm", "1000", "1,000"]);
        starts_with("Order 12 000 more", &["12000"]);
        starts_with("Log 1 hour and 30 minutes.", &["1", "30", "1h 30m"]);
        starts_with("Make it last 600ms", &["600", "600ms"]);
        starts_with("Reject it — the receipt is not in the file.", &["the receipt is not in the file"]);
        starts_with("Reject it because we have no receipt", &["we have no receipt"]);
        starts_with(
            "Note that she buys Arabica 500g bags",
            &["500", "500g", "Arabica", "Arabica 500g", "Arabica 500g bags"],
        );
        assert!(spans("Set the title to Lord of the Rings and save").contains(&"Lord of the Rings".to_owned()));
    }

    #[test]
    fn a_date_is_written_as_the_field_wants_it() {
        assert_eq!(written_date("May 17, 2030", "yyyy-mm-dd").as_deref(), Some("2030-05-17"));
        assert_eq!(written_date("3rd Sept 2030", "dd.mm.yyyy").as_deref(), Some("03.09.2030"));
        assert_eq!(written_date("May 40 2030", "yyyy-mm-dd"), None);
    }
}
