//! Which words will read the same on another run: no clocks, counts or fresh ids.

use super::vocabulary::{DATE_WORDS, DURATION_WORDS};

pub(crate) const TIME_WORDS: [&str; 6] = ["ago", "now", "today", "tomorrow", "yesterday", "tonight"];
/// Beside a number, these belong to a time of day.
const CLOCK_WORDS: [&str; 4] = ["am", "pm", "utc", "gmt"];
const MIN_RANDOM_CHARS: usize = 8;
const MAX_PHRASE_WORDS: usize = 8;

fn bare(word: &str) -> &str {
    word.trim_matches(|c: char| !c.is_alphanumeric())
}

fn has_digit(text: &str) -> bool {
    text.contains(char::is_numeric)
}

/// As `a3f9c2e1` or `xKpQzRwT`, and unlike `ORD-0173` or `GitHub`.
fn looks_random(word: &str) -> bool {
    let class = |c: char| u8::from(c.is_numeric()) + 2 * u8::from(c.is_uppercase());
    let chars: Vec<char> = word.chars().filter(|c| c.is_alphanumeric()).collect();
    let turns = chars.windows(2).filter(|pair| class(pair[0]) != class(pair[1])).count();
    chars.len() >= MIN_RANDOM_CHARS && turns >= if has_digit(word) { 4 } else { 6 }
}

fn tells_time(word: &str, text: &str) -> bool {
    let word = word.to_lowercase();
    let is_date = word.len() >= 3 && DATE_WORDS.split(' ').any(|name| name.starts_with(&word));
    let is_duration = DURATION_WORDS.split(' ').any(|unit| word == unit || word.strip_suffix('s') == Some(unit));
    TIME_WORDS.contains(&&*word)
        || has_digit(text) && (is_date || CLOCK_WORDS.contains(&&*word))
        || is_duration && text.contains(" ago")
}

/// Whether a text can name something. It may have an id, which is often the best name of a record.
pub(crate) fn is_steady_name(text: &str) -> bool {
    let is_clock = |word: &str| word.contains(':') && word.starts_with(char::is_numeric);
    let is_relative = |word: &str| ["ago", "yesterday"].iter().any(|known| word.eq_ignore_ascii_case(known));
    !text.to_lowercase().contains("just now")
        && !text.split(' ').map(bare).any(|word| is_clock(word) || is_relative(word) || looks_random(word))
}

/// The longest run of words with no time and no number, except those that `is_known`.
pub(crate) fn steady_phrase(text: &str, is_known: impl Fn(&str) -> bool) -> Option<String> {
    let words: Vec<&str> = text.split_whitespace().collect();
    let varies = |word: &&str| {
        let word = bare(word);
        (has_digit(word) || looks_random(word) || tells_time(word, text)) && !is_known(word)
    };
    let phrases = words.split(varies).map(|run| run[..run.len().min(MAX_PHRASE_WORDS)].join(" "));
    let longest = phrases.rev().max_by_key(|phrase| bare(phrase).len())?;
    Some(bare(&longest).to_owned()).filter(|phrase| phrase.chars().filter(|c| c.is_alphanumeric()).count() > 1)
}

/// The start of an address's path or route, up to its first id.
pub fn steady_path(address: &str) -> Option<String> {
    let rest = address.split_once("://")?.1;
    let route = rest.find("#/").or_else(|| rest.find("#!"));
    let path = rest[route.or_else(|| rest.find('/'))?..].split(['?', ';']).next()?;
    let path = if route.is_some() { path } else { path.split('#').next()? };
    let parts = path.split_inclusive('/').take_while(|part| !has_digit(part) && !looks_random(part));
    Some(parts.collect::<String>()).filter(|path| path.contains(char::is_alphabetic))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_phrase_has_no_clock_and_no_fresh_id() {
        let phrase = |text| steady_phrase(text, |word| word == "ORD-17");
        assert_eq!(phrase("Ticket #4821 was created at 10:42 PM.").as_deref(), Some("was created at"));
        assert_eq!(phrase("Last saved a few seconds ago").as_deref(), Some("Last saved"));
        assert_eq!(phrase("Shipped ORD-17 on Tue 3 March").as_deref(), Some("Shipped ORD-17 on"));
        assert_eq!(phrase("Your key: xKpQzRwT").as_deref(), Some("Your key"));
        assert_eq!(phrase("12:04:59"), None);
    }

    #[test]
    fn a_name_may_have_an_id_but_no_clock() {
        assert!(["ORD-0173", "GitHub", "Invoice 2024-001"].into_iter().all(is_steady_name));
        assert!(!["Ada, 3 minutes ago", "Call at 10:42", "a3f9c2e1"].into_iter().any(is_steady_name));
    }

    #[test]
    fn a_path_ends_before_its_first_id() {
        assert_eq!(steady_path("http://a.test:81/orders/4821/paid?at=1").as_deref(), Some("/orders/"));
        assert_eq!(steady_path("http://a.test/app#/issues/new?x=1").as_deref(), Some("#/issues/new"));
        assert_eq!(steady_path("http://a.test/help#top").as_deref(), Some("/help"));
        assert_eq!(steady_path("http://a.test/"), None);
    }
}
