//! Tests records against the conditions of `--where`.
//!
//! `1.250` and `03/09/2031` can each be read in two ways. The other cells of the column often settle that. Where they do
//! not, both readings are tried, and it is an error only if they disagree on a row.

use std::cmp::Ordering;

use browse_protocol::{Comparison, Condition};

use crate::text::fold;
use crate::words::amounts::Amount;
use crate::words::boundaries::split_words;
use crate::words::moments::Moment;
use crate::words::steady::TIME_WORDS;

/// Languages that write `1,250` for a thousand and more.
const COMMA_GROUPING_LANGUAGES: [&str; 8] = ["", "en", "zh", "ja", "ko", "hi", "th", "he"];
/// Beside a number, these multiply it.
const MAGNITUDES: [&str; 8] = ["k", "m", "b", "bn", "mn", "mio", "million", "billion"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ConditionError {
    NoSuchColumn {
        wanted: String,
        columns: Vec<String>,
    },
    /// A cell, or the condition's own value.
    TwoReadings {
        column: String,
        text: String,
        is_value: bool,
    },
    /// The cell is not a number, a date or an amount of the unit that the condition's value is.
    NotComparable {
        condition: Condition,
        cell: String,
    },
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Matches {
    /// One for each row.
    pub fits: Vec<bool>,
    /// A column and a word in it, such as `Free`, that has no place in the order which a condition asks about.
    pub unordered: Option<(String, String)>,
}

/// The column with this name, or else the only one that has it before a unit or a count, as `Total (EUR)` does.
pub(super) fn column_named(columns: &[String], wanted: &str) -> Option<usize> {
    let (names, wanted): (Vec<String>, _) = (columns.iter().map(|name| fold(name)).collect(), fold(wanted));
    let is_start = |at: &usize| names[*at].split(['(', '[', ':', '*']).next().is_some_and(|it| it.trim() == wanted);
    let mut starts = (0..names.len()).filter(is_start);
    names.iter().position(|name| *name == wanted).or_else(|| starts.next().filter(|_| starts.next().is_none()))
}

/// `cells_of` gives a column's cells. `language` is the page's.
pub(super) fn matches<'a>(
    conditions: &[Condition],
    columns: &[String],
    rows: usize,
    cells_of: impl Fn(usize) -> Vec<&'a str>,
    language: &str,
) -> Result<Matches, ConditionError> {
    let (mut found, mut doubts) = (Matches { fits: vec![true; rows], unordered: None }, Vec::new());
    for condition in conditions {
        let unknown = || ConditionError::NoSuchColumn { wanted: condition.column.clone(), columns: columns.to_vec() };
        let cells = cells_of(column_named(columns, &condition.column).ok_or_else(unknown)?);
        let column = Column::new(condition, &cells, language);
        for (row, cell) in cells.into_iter().enumerate() {
            match column.test(cell) {
                Ok(Some(fits)) => found.fits[row] &= fits,
                Ok(None) => {
                    found.fits[row] = false;
                    let is_word = cell.contains(char::is_alphabetic);
                    found.unordered =
                        found.unordered.or_else(|| is_word.then(|| (condition.column.clone(), cell.into())));
                }
                Err(doubt) => doubts.push((row, doubt)),
            }
        }
    }
    // A doubt about a row that another condition rules out does not matter.
    doubts.into_iter().find(|(row, _)| found.fits[*row]).map_or(Ok(found), |(_, doubt)| Err(doubt))
}

/// A condition, with what its column says about how to read a cell.
struct Column<'a> {
    condition: &'a Condition,
    text: String,
    value: Value,
    /// Whether the column's numbers may have a decimal point, and a decimal comma.
    decimal_signs: [bool; 2],
    /// Whether its dates may start with the month, and with the day.
    date_orders: [bool; 2],
    groups_by_comma: bool,
    has_one_unit: bool,
}

enum Value {
    Amount(Amount),
    Moment([Option<Moment>; 2]),
    Text,
}

impl<'a> Column<'a> {
    fn new(condition: &'a Condition, cells: &[&str], language: &str) -> Self {
        let text = fold(&condition.value);
        let is_about_text = matches!(condition.comparison, Comparison::Contains | Comparison::Lacks);
        let value = match (date_alone(&text), Amount::parse(&condition.value)) {
            _ if is_about_text => Value::Text,
            (readings @ ([Some(_), _] | [_, Some(_)]), _) => Value::Moment(readings),
            (_, Some(amount)) => Value::Amount(amount),
            _ => Value::Text,
        };
        let sampled = || cells.iter().filter(|_| !matches!(value, Value::Text));
        let amounts: Vec<Amount> = sampled().filter_map(|cell| Amount::parse(cell)).collect();
        let mut units = amounts.iter().filter(|amount| amount.with_point != Some(0.0)).map(|amount| &amount.unit);
        let first_unit = units.next();
        let language = language.split(['-', '_']).next().unwrap_or_default().to_lowercase();
        Self {
            condition,
            decimal_signs: conventions(amounts.iter().map(|it| [it.with_point.is_some(), it.with_comma.is_some()])),
            date_orders: conventions(sampled().map(|cell| Moment::readings_in(&fold(cell)).map(|it| it.is_some()))),
            groups_by_comma: COMMA_GROUPING_LANGUAGES.contains(&&*language),
            has_one_unit: units.all(|unit| Some(unit) == first_unit),
            text,
            value,
        }
    }

    /// None for a cell that has no place in the order, such as an empty one.
    fn test(&self, cell: &str) -> Result<Option<bool>, ConditionError> {
        let text = fold(cell);
        let comparison = self.condition.comparison;
        let is_ordering = !matches!(comparison, Comparison::Equal | Comparison::NotEqual);
        let holds = |order: Ordering| match comparison {
            Comparison::Equal | Comparison::Contains => order.is_eq(),
            Comparison::NotEqual | Comparison::Lacks => order.is_ne(),
            Comparison::Less => order.is_lt(),
            Comparison::AtMost => order.is_le(),
            Comparison::Greater => order.is_gt(),
            Comparison::AtLeast => order.is_ge(),
        };
        if matches!(comparison, Comparison::Contains | Comparison::Lacks) {
            let has_it = text.contains(&self.text) && (text.is_empty() || !self.text.is_empty());
            return Ok(Some(has_it == (comparison == Comparison::Contains)));
        } else if text == self.text || is_state(&text, &self.text) {
            return Ok(Some(holds(Ordering::Equal)));
        }
        // For each reading of the cell, the order against each reading of the value.
        let orders = self.orders(cell, &text);
        let Some(&first) = orders.iter().flatten().next() else {
            let has_digits = text.contains(|c: char| c.is_ascii_digit());
            let is_relative = matches!(self.value, Value::Moment(_))
                && split_words(&text).iter().any(|word| TIME_WORDS.contains(word));
            let is_unread_date = matches!(self.value, Value::Moment(_)) && has_digits;
            return match self.value {
                _ if is_relative || is_unread_date => Err(self.not_comparable(cell)),
                _ if !is_ordering => Ok(Some(comparison == Comparison::NotEqual)),
                _ if has_digits => Err(self.not_comparable(cell)),
                Value::Text if text.contains(char::is_alphabetic) => Ok(Some(holds(text.cmp(&self.text)))),
                _ => Ok(None),
            };
        };
        if orders.iter().flatten().all(|&order| holds(order) == holds(first)) {
            return Ok(Some(holds(first)));
        }
        let is_value = orders.iter().any(|against| against.iter().any(|&order| holds(order) != holds(against[0])));
        let text = if is_value { self.condition.value.clone() } else { cell.to_owned() };
        Err(ConditionError::TwoReadings { column: self.condition.column.clone(), text, is_value })
    }

    fn orders(&self, cell: &str, folded: &str) -> Vec<Vec<Ordering>> {
        let dates = || narrowed(Moment::readings_in(folded), self.date_orders);
        match &self.value {
            Value::Text => Vec::new(),
            Value::Moment(wanted) => {
                let against =
                    |date: Moment| wanted.iter().flatten().filter_map(|it| compare_dates(&date, it)).collect();
                dates().into_iter().map(against).collect()
            }
            Value::Amount(wanted) => match Amount::parse(cell).filter(|amount| self.is_like(amount, wanted)) {
                Some(amount) => {
                    // Whoever types `1.250` may not write numbers as the page does.
                    let is_page_style = self.decimal_signs[0] && self.condition.value.contains(',');
                    let wanted = narrowed([wanted.with_point, wanted.with_comma], [true, !is_page_style]);
                    let is_thousands = self.groups_by_comma && self.decimal_signs[0] && cell.contains(',');
                    let signs = if is_thousands { [true, false] } else { self.decimal_signs };
                    let against = |value: f64| wanted.iter().filter_map(|wanted| value.partial_cmp(wanted)).collect();
                    narrowed([amount.with_point, amount.with_comma], signs).into_iter().map(against).collect()
                }
                None => {
                    let year = self.text.parse::<u32>().ok().filter(|_| self.text.len() == 4);
                    let dates = dates().into_iter().filter(|date| date.year > 0);
                    dates.filter_map(|date| Some(vec![date.year.cmp(&year?)])).collect()
                }
            },
        }
    }

    /// Whether the numbers of two amounts can be compared.
    fn is_like(&self, cell: &Amount, wanted: &Amount) -> bool {
        let is_left_out = wanted.unit.is_empty() && self.has_one_unit && !MAGNITUDES.contains(&&*cell.unit);
        (cell.unit == wanted.unit || is_left_out || cell.with_point == Some(0.0))
            && cell.currency.as_ref().zip(wanted.currency.as_ref()).is_none_or(|(a, b)| a == b)
    }

    fn not_comparable(&self, cell: &str) -> ConditionError {
        ConditionError::NotComparable { condition: self.condition.clone(), cell: cell.to_owned() }
    }
}

/// The readings of a value that is a date and nothing more. `Report of 2031-03-09` is a text.
fn date_alone(text: &str) -> [Option<Moment>; 2] {
    let is_numeric = !text.contains(char::is_alphabetic);
    let named = Moment::parse(&text.to_uppercase()).or_else(|| Moment::parse(text));
    if is_numeric { Moment::readings_in(text) } else { [named; 2] }
}

/// Which of two conventions a column may follow. A cell that fits only one rules out the other, unless cells disagree.
fn conventions(cells: impl Iterator<Item = [bool; 2]>) -> [bool; 2] {
    let [first, second] = cells.fold([false; 2], |seen, [a, b]| [seen[0] || a && !b, seen[1] || b && !a]);
    [first || !second, second || !first]
}

/// The readings that the conventions allow, or the only one that there is.
fn narrowed<T>(readings: [Option<T>; 2], allowed: [bool; 2]) -> Vec<T> {
    let has_both = readings.iter().all(Option::is_some);
    readings.into_iter().zip(allowed).filter_map(|(it, is_allowed)| it.filter(|_| is_allowed || !has_both)).collect()
}

/// By the parts that `wanted` has, so that any time of a day equals that day. None if `date` lacks one of them.
fn compare_dates(date: &Moment, wanted: &Moment) -> Option<Ordering> {
    let parts = |it: &Moment| {
        let time = |at: usize| it.time.map(|time| time[at]);
        let day = [it.year, it.month, it.day].map(|part| Some(part).filter(|&part| part > 0));
        day.into_iter().chain([time(0), time(1), time(2)])
    };
    let precision = if wanted.time.is_some_and(|[.., second]| second > 0) { 6 } else { 5 };
    for (own, wanted) in parts(date).zip(parts(wanted)).take(precision).filter(|(_, wanted)| wanted.is_some()) {
        if own? != wanted? {
            return Some(own.cmp(&wanted));
        }
    }
    Some(Ordering::Equal)
}

/// A checkbox's cell is `true` or `false`, while `get` and `set` say `on` and `off`.
fn is_state(cell: &str, value: &str) -> bool {
    matches!((cell, value), ("true", "on" | "yes") | ("false", "off" | "no"))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The cells that fit, joined by `|`, or the kind of error.
    fn select(condition: &str, cells: &str, language: &str) -> String {
        let cells: Vec<&str> = cells.split('|').collect();
        let conditions = [Condition::parse(condition).unwrap()];
        match matches(&conditions, &["X (net)".into()], cells.len(), |_| cells.clone(), language) {
            Ok(found) => cells
                .iter()
                .zip(found.fits)
                .filter(|(_, fits)| *fits)
                .map(|(cell, _)| *cell)
                .collect::<Vec<_>>()
                .join("|"),
            Err(ConditionError::NoSuchColumn { .. }) => "no column".into(),
            Err(ConditionError::TwoReadings { text, .. }) => format!("two readings of {text}"),
            Err(ConditionError::NotComparable { cell, .. }) => format!("cannot compare {cell}"),
        }
    }

    #[test]
    fn numbers_and_dates_compare_by_value_and_text_without_case() {
        for (condition, cells, expected) in [
            ("x=paid", "Paid|Unpaid|", "Paid"),
            ("X!=Paid", "Paid|Unpaid|", "Unpaid|"),
            ("X~vip", "new, VIP|old", "new, VIP"),
            ("X!~vip", "new, VIP|old", "old"),
            ("X=", "a|", ""),
            ("X=on", "true|false", "true"),
            ("X>100", "EUR 1,250.00|EUR 99.50|—|(EUR 400.00)", "EUR 1,250.00"),
            ("X=1250", "EUR 1,250.00|ORD-1250", "EUR 1,250.00"),
            ("X>=1,000", "1,250|900", "1,250"),
            ("X>100", "1.250|99,5", "1.250"),
            ("X>2", "1.250|2.75", "2.75"),
            ("X<10", "9 kg|12 kg|Free", "9 kg"),
            ("X>٥", "7|٤", "7"),
            ("X<2031-03-10", "Mar 9, 2031|2031/03/10 at 4:00 pm|1 April 2031", "Mar 9, 2031"),
            (
                "X=2031-03-10",
                "Published 2031/03/10 at 4:00 pm|2031-03-10T23:00:00.5+01:00|9.3.2031",
                "Published 2031/03/10 at 4:00 pm|2031-03-10T23:00:00.5+01:00",
            ),
            ("X>2031-03", "04/03/2031|25/04/2031|never", "25/04/2031"),
            ("X>=2031", "9 May 2031|9 May 2030", "9 May 2031"),
            ("X>2:30 PM", "14:00|15:00", "15:00"),
            ("X=Report of 2031-03-09", "Invoice of 2031-03-09", ""),
            ("X<m", "Ada|Zoe", "Ada"),
        ] {
            assert_eq!(select(condition, cells, "en"), expected, "{condition} in {cells}");
        }
    }

    #[test]
    fn what_could_be_read_two_ways_is_an_error() {
        for (condition, cells, language, expected) in [
            ("Y=1", "1", "en", "no column"),
            ("X>100", "1.250|900", "en", "two readings of 1.250"),
            ("X>100", "1,250|900", "de", "two readings of 1,250"),
            ("X>1.250", "99.50|2,000.00", "en", "two readings of 1.250"),
            ("X>1,250", "99,50|2.000,00", "en", "two readings of 1,250"),
            ("X>2031-06-01", "03/09/2031", "en", "two readings of 03/09/2031"),
            ("X>100", "900 KB|2 MB", "en", "cannot compare 900 KB"),
            ("X>100", "1.2k|3.4k", "en", "cannot compare 1.2k"),
            ("X>$100", "€200", "en", "cannot compare €200"),
            ("X<2031-01-01", "yesterday", "en", "cannot compare yesterday"),
            ("X=2031-01-01", "2 days ago", "en", "cannot compare 2 days ago"),
            ("X>1OO", "250", "en", "cannot compare 250"),
        ] {
            assert_eq!(select(condition, cells, language), expected, "{condition} in {cells}");
        }
    }
}
