//! Parsers for single values. Each error says what would have been right, and none repeats the value.

use std::str::FromStr;
use std::time::Duration;

use browse_protocol::{Error, Rows, Target, limits};

use crate::errors::invalid;

pub fn target(text: &str) -> Result<Target, String> {
    Target::parse(text).map_err(|error| error.message)
}

pub fn handle(text: &str) -> Result<String, String> {
    match text.trim() {
        "" => Err("give the last line of a view, such as ccr_482910573361".into()),
        handle => Ok(handle.to_owned()),
    }
}

pub fn variable_name(text: &str) -> Result<String, String> {
    let name = text.trim();
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_name { Ok(name.to_owned()) } else { Err("give names alone, as API_KEY,BASE_URL".into()) }
}

pub fn positive<N: FromStr + PartialOrd + Default>(text: &str) -> Result<N, String> {
    text.trim().parse().ok().filter(|number| *number > N::default()).ok_or_else(|| "give a whole number from 1".into())
}

pub fn rows(text: &str) -> Result<Rows, String> {
    if text.eq_ignore_ascii_case("last") {
        return Ok(Rows::Last);
    }
    let (first, last) = text.split_once(['-', '–']).unwrap_or((text, text));
    let last = if last.is_empty() || last == "last" { Ok(u32::MAX as usize) } else { positive(last) };
    match (positive(first), last) {
        (Ok(first), Ok(last)) if first <= last => Ok(Rows::Range { first, last }),
        _ => Err("give rows counted from 1, as 7, 90-100, 90- or last".into()),
    }
}

pub fn duration(text: &str) -> Result<Duration, String> {
    humantime::parse_duration(text).map_err(|_| "give a time with its unit, as 500ms, 2s, 12h or 30d".into())
}

pub fn timeout(text: &str) -> Result<Duration, String> {
    let allowed = Duration::from_millis(1)..=limits::MAX_TIMEOUT;
    duration(text).ok().filter(|time| allowed.contains(time)).ok_or_else(|| {
        format!("give a time with its unit, as 2s or 500ms, up to {}", humantime::format_duration(limits::MAX_TIMEOUT))
    })
}

pub fn size(text: &str) -> Result<u64, String> {
    let wrong = || "give a size, as 500MB or 1GiB".to_owned();
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
    let bytes_per_unit = match unit.trim().to_ascii_lowercase().as_str() {
        "b" => 1.0,
        // A bare 500, meant as megabytes, would otherwise empty the store.
        "" if number == "0" || number.len() > 4 => 1.0,
        "k" | "kb" => 1e3,
        "m" | "mb" => 1e6,
        "g" | "gb" => 1e9,
        "kib" => 1024.0,
        "mib" => 1024_f64.powi(2),
        "gib" => 1024_f64.powi(3),
        _ => return Err(wrong()),
    };
    number.parse::<f64>().map(|number| (number * bytes_per_unit) as u64).map_err(|_| wrong())
}

pub fn within_limit(what: &str, amount: usize, limit: usize, unit: &str) -> Result<(), Error> {
    if amount <= limit { Ok(()) } else { Err(over_limit(what, amount, limit, unit, "shorten it")) }
}

pub fn over_limit(what: &str, amount: usize, limit: usize, unit: &str, advice: &str) -> Error {
    invalid(format!("{what} has {amount} {unit}, over the limit of {limit}; {advice}"))
}
