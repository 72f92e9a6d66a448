//! Tells a value that a page has only written another way from another value.

use super::amounts::read_number;
use super::digits::ascii_digit;
use super::vocabulary::DATE_WORDS;

/// What a mask may leave out of a text without changing it.
const SPACERS: [char; 4] = ['-', '(', ')', '/'];
const WEEKDAYS: usize = 7;
const MAX_COUNTRY_CODE: usize = 3;

/// Whether `held` is `given`, or that in another format: `1000` as `$1,000.00`, a phone number in a mask, a date in
/// another order. `999` is not `9,99`, and `12.34` is not `1234`.
pub fn is_same_value(given: &str, held: &str) -> bool {
    let [given, held] =
        [given, held].map(|text| text.trim().to_lowercase().chars().map(ascii_digit).collect::<String>());
    let (wanted, found) = (amounts(&given), amounts(&held));
    // A unit may come or go, but not turn into another.
    let letters = |text: &str| text.chars().filter(|c| c.is_alphabetic()).collect::<String>();
    let has_same_unit = letters(&given).is_empty() || letters(&given) == letters(&held);
    if !wanted.is_empty() && !found.is_empty() {
        return has_same_unit && wanted.iter().any(|amount| found.contains(amount));
    }
    is_masked(&given, &held) || is_same_date(&given, &held) || is_same_time(&given, &held)
}

/// The numbers that a text with one number in it may stand for. A point before three digits has two readings.
fn amounts(text: &str) -> Vec<f64> {
    let Some(start) = text.find(|c: char| c.is_ascii_digit()) else { return Vec::new() };
    let end = text.rfind(|c: char| c.is_ascii_digit()).map_or(text.len(), |last| last + 1);
    let (before, number) = (&text[..start], &text[start..end]);
    let has_lead = before.ends_with(['.', ',']) && !before.contains(char::is_alphabetic);
    let sign = if before.contains(['-', '−']) { -1.0 } else { 1.0 };
    let read = |point: char| {
        let number = if has_lead { format!("0{point}{number}") } else { number.to_owned() };
        read_number(&number, point).map(|amount| sign * amount)
    };
    let (with_point, with_comma) = (read('.'), read(','));
    let is_thousands = with_point.is_some() && !number.contains('.');
    with_point.into_iter().chain(with_comma.filter(|_| !is_thousands)).collect()
}

/// Whether `held` has the same letters and digits, and has lost no sign that means something.
fn is_masked(given: &str, held: &str) -> bool {
    let core = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).collect::<String>();
    let (wanted, found) = (core(given), core(held));
    let has_country_code = held.starts_with('+')
        && wanted.len() > 2 * MAX_COUNTRY_CODE
        && found.strip_suffix(&wanted).is_some_and(|code| code.len() <= MAX_COUNTRY_CODE);
    let mut rest = held.chars();
    let mut signs = given.chars().filter(|c| !c.is_whitespace() && !SPACERS.contains(c));
    (wanted == found || has_country_code)
        && signs.all(|sign| rest.any(|c| c == sign))
        && given.is_empty() == held.is_empty()
}

fn numbers(text: &str) -> Vec<u32> {
    text.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect()
}

/// The numbers of a date, and whether its month is in words. That month comes first.
fn date_parts(text: &str) -> Option<([u32; 3], bool)> {
    let words = || text.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() >= 3);
    let mut months = DATE_WORDS.split(' ').skip(WEEKDAYS).zip(1..);
    let month = months.find(|(name, _)| words().any(|word| name.starts_with(word))).map(|(_, number)| number);
    let parts: Vec<u32> = month.into_iter().chain(numbers(text)).collect();
    Some((parts.try_into().ok()?, month.is_some())).filter(|_| month.is_some() || words().next().is_none())
}

/// Only a date that starts with its year or names its month says which number is the day.
fn is_same_date(given: &str, held: &str) -> bool {
    let readings = |([a, b, c], is_named): ([u32; 3], bool)| match () {
        () if is_named => vec![[b.max(c), a, b.min(c)]],
        () if a > 999 => vec![[a, b, c]],
        () if c > 999 => vec![[c, a, b], [c, b, a]],
        () => Vec::new(),
    };
    let (Some(given), Some(held)) = (date_parts(given), date_parts(held)) else { return false };
    match (&readings(given)[..], readings(held)) {
        ([], _) => false,
        ([date], found) => found.contains(date),
        (dates, found) => given == held || found.len() == 1 && dates.contains(&found[0]),
    }
}

fn is_same_time(given: &str, held: &str) -> bool {
    let seconds = |text: &str| {
        let (hour, minute, second) = match numbers(text)[..] {
            [hour, minute] => (hour, minute, 0),
            [hour, minute, second] => (hour, minute, second),
            _ => return None,
        };
        let half = ["am", "pm"].iter().position(|half| text.ends_with(half));
        text.contains(':').then_some((half.map_or(hour, |half| hour % 12 + 12 * half as u32), minute, second))
    };
    seconds(given).is_some_and(|time| Some(time) == seconds(held))
}

#[cfg(test)]
mod tests {
    use super::is_same_value;

    #[test]
    fn another_format_is_the_same_value() {
        for (given, held) in [
            ("1000", "$1,000.00"),
            ("1000", "1.000,00 €"),
            ("1,000", "1000"),
            ("9,99", "9.99"),
            ("0.5", ".50"),
            ("007", "7"),
            ("-5", "−5 °C"),
            ("ab1", "AB1"),
            ("5551234567", "(555) 123-4567"),
            ("5551234567", "+1 555-123-4567"),
            ("555-123-4567", "5551234567"),
            ("4111111111111111", "4111 1111 1111 1111"),
            ("My post", "my-post"),
            ("2031-03-09", "09/03/2031"),
            ("2031-03-09", "March 9, 2031"),
            ("3/9/2031", "03/09/2031"),
            ("14:30", "2:30 PM"),
            ("", " "),
        ] {
            assert!(is_same_value(given, held), "{given} as {held}");
        }
    }

    #[test]
    fn another_amount_or_a_lost_sign_is_another_value() {
        for (given, held) in [
            ("25", "10"),
            ("9,99", "999"),
            ("1.5", "15"),
            ("1234", "$12.34"),
            ("1", "1,000"),
            ("-5", "5"),
            ("5 kg", "5 g"),
            ("12345", "123"),
            ("4111111111111111112", "4111111111111111113"),
            ("a.b@example.com", "ab@example.com"),
            ("Ada", ""),
            ("", "0"),
            ("2031-03-09", "September 3, 2031"),
            ("3/9/2031", "9/3/2031"),
            ("14:30", "2:30 AM"),
        ] {
            assert!(!is_same_value(given, held), "{given} as {held}");
        }
    }
}
