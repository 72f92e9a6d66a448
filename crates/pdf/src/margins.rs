//! Finds the running header, the footer and the page number of a page, so that a table can be followed past them.

use std::ops::Range;

use crate::columns::MIN_COLUMNS;
use crate::layout::{LINE_PITCH, Row, line, overlap, pitch};
use crate::sheet::Sheet;

/// A header or a footer has no more rows.
const MAX_ROWS: usize = 6;
/// The share of a page's height, at its top and at its bottom, that is rarely used for anything else.
const EDGE: f64 = 0.1;

pub(crate) struct Margins {
    /// The rows between the header and the footer.
    pub body: Range<usize>,
    /// The header may as well be the title of what follows.
    pub may_be_title: bool,
}

#[derive(PartialEq)]
enum Evidence {
    Sure,
    Likely,
}

pub(crate) fn of(sheets: &[Sheet], page: usize) -> Margins {
    let rows = &sheets[page].rows;
    let mut sizes: Vec<f64> = rows.iter().map(|row| row[0].size).collect();
    sizes.sort_by(f64::total_cmp);
    let usual_size = sizes.get(sizes.len() / 2).copied().unwrap_or_default();
    let margin = |inward: Vec<&Row>| {
        let evidence =
            (0..inward.len().min(MAX_ROWS)).map_while(|at| evidence(sheets, page, &inward[at..], usual_size));
        let mut evidence: Vec<Evidence> = evidence.collect();
        // The header of a table is repeated too, and is not passed over to find more.
        let table = (0..evidence.len()).find(|at| is_in_table(&inward[*at..])).unwrap_or(evidence.len());
        evidence.truncate((1..=table).rev().find(|count| is_apart(&inward[count - 1..])).unwrap_or(0));
        evidence
    };
    let header = margin(rows.iter().collect());
    let footer = margin(rows[header.len()..].iter().rev().collect());
    Margins { body: header.len()..rows.len() - footer.len(), may_be_title: header.contains(&Evidence::Likely) }
}

/// Why the first of the rows would not be part of the page's body.
fn evidence(sheets: &[Sheet], page: usize, inward: &[&Row], usual_size: f64) -> Option<Evidence> {
    let (row, bounds) = (inward[0], sheets[page].bounds);
    let (text, y, size) = (line(row), row[0].y.start, row[0].size);
    // Left and right pages may differ, so the page after the next is asked too.
    let near = (page.saturating_sub(2)..sheets.len().min(page + 3)).filter(|other| *other != page);
    let mut twins = near.flat_map(|other| {
        let level = sheets[other].rows.iter().filter(move |twin| (twin[0].y.start - y).abs() < size / 2.0);
        level.map(move |twin| (line(twin), other as i64 - page as i64))
    });
    let at_edge = (y - bounds.y0).min(bounds.y1 - y) < EDGE * bounds.height();
    let stands_alone = || inward.get(1).is_none_or(|inner| distance(row, inner) > 2.5 * size);
    let names_page = row.iter().any(|cell| is_page_number(&cell.text, at_edge && row.len() == 1));
    if names_page || says_continued(&text) || twins.clone().any(|(twin, _)| twin == text) {
        return Some(Evidence::Sure);
    }
    let counts_pages = twins.any(|(twin, pages)| differs_by(&text, &twin, pages));
    let is_modest = size < 1.05 * usual_size;
    (is_modest && (counts_pages || at_edge && (size < 0.92 * usual_size || stands_alone()))).then_some(Evidence::Likely)
}

fn distance(a: &Row, b: &Row) -> f64 {
    pitch(a, b).max(pitch(b, a))
}

/// Whether the first row has its cells over those of a row that follows it closely.
fn is_in_table(inward: &[&Row]) -> bool {
    let [row, inner, ..] = inward else { return false };
    let (fewer, more) = if row.len() < inner.len() { (row, inner) } else { (inner, row) };
    let under = fewer.iter().filter(|cell| more.iter().any(|other| overlap(&cell.span, &other.span))).count();
    let is_grid = more.len() >= MIN_COLUMNS && (row.len() == inner.len() || under == fewer.len() && under > 1);
    // The wide gap before whatever follows a short table says nothing of its rows.
    let pairs = inward[1..].windows(2).take(4).filter(|pair| pair[1].len() >= MIN_COLUMNS);
    let widest = pairs.map(|pair| distance(pair[0], pair[1])).fold(0.0, f64::max);
    let is_small_print = row[0].size < 0.8 * inner[0].size && under < more.len();
    is_grid && !is_small_print && distance(row, inner) < (1.3 * widest).max(2.5 * inner[0].size)
}

/// Whether the first row is more than a wrapped line of the second.
fn is_apart(inward: &[&Row]) -> bool {
    let [row, inner, ..] = inward else { return true };
    let size = inner[0].size;
    distance(row, inner) > LINE_PITCH * size || (row[0].size - size).abs() > 0.08 * size || says_continued(&line(row))
}

/// A bare number may be a cell of a table, so the caller says whether one counts.
fn is_page_number(text: &str, may_be_bare: bool) -> bool {
    let text = text.to_lowercase();
    let words: Vec<&str> = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let is_number = |word: &str| word.len() <= 4 && word.chars().all(char::is_numeric);
    match words[..] {
        [number] => may_be_bare && is_number(number),
        [number, total] if text.contains('/') => may_be_bare && is_number(number) && is_number(total),
        [.., "page", number] | [.., "page", number, _] | [.., "page", number, "of", _] => is_number(number),
        _ => false,
    }
}

fn says_continued(text: &str) -> bool {
    let text = text.to_lowercase();
    let mut words = text.split(|c: char| !c.is_alphabetic() && c != '\'' && c != '’');
    words.any(|word| ["continued", "cont'd", "cont’d"].contains(&word))
        || ["(cont.)", "carried forward", "brought forward"].iter().any(|phrase| text.contains(phrase))
}

/// Whether the texts are the same but for a number that has grown by `pages`.
fn differs_by(text: &str, twin: &str, pages: i64) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let numbers = |text: &str| -> Vec<i64> { text.split(|c| !is_digit(c)).filter_map(|it| it.parse().ok()).collect() };
    let (own, others) = (numbers(text), numbers(twin));
    text.replace(is_digit, "") == twin.replace(is_digit, "")
        && own.len() == others.len()
        && own.iter().zip(others).all(|(own, other)| [0, pages].contains(&(other - own)))
}
