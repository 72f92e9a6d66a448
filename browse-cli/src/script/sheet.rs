//! Reads the rows of `run --csv`, as spreadsheets save them and people type them.

use std::path::Path;

use browse_protocol::{Error, limits, text};
use csv::{ReaderBuilder, StringRecord, Trim};

use super::names::column_for;
use crate::errors::invalid;
use crate::input;
use crate::output::one_line;

const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// A title or a remark may stand above the header.
const MAX_HEADER_LINE: usize = 20;
const TOTAL_WORDS: [&str; 7] = ["total", "totals", "grand total", "subtotal", "sum", "summe", "gesamt"];
const UNITS: [&str; 12] = ["USD", "EUR", "GBP", "kg", "g", "km", "m", "cm", "mm", "h", "min", "pcs"];

pub struct Sheet {
    pub columns: Vec<String>,
    /// The columns that the script uses, from left to right.
    pub used: Vec<usize>,
    /// Each has a cell for every column.
    pub rows: Vec<StringRecord>,
}

impl Sheet {
    /// `names` are the script's variables. The header is the line, and the delimiter the one, that gives most of them.
    pub fn read(path: Option<&Path>, names: &[String]) -> Result<Self, Error> {
        let bytes = input::read_bytes(path, limits::CSV_BYTES)?;
        if bytes.len() > limits::CSV_BYTES {
            return Err(invalid(format!("the CSV is over the limit of {} bytes; split it", limits::CSV_BYTES)));
        } else if bytes.starts_with(b"PK\x03\x04") {
            return Err(invalid("that file is a workbook, and no CSV; save its sheet as CSV"));
        }
        Self::parse(
            &text::decode(&bytes).map_err(|why| invalid(format!("in the CSV, {why}; save it as \"CSV UTF-8\"")))?,
            names,
        )
    }

    fn parse(text: &str, names: &[String]) -> Result<Self, Error> {
        let text = text.trim_end_matches('\u{1a}');
        let used_of = |columns: &[String]| {
            let mut used: Vec<usize> = names.iter().filter_map(|name| column_for(columns, name)).collect();
            used.sort_unstable();
            used.dedup();
            used
        };
        let headers = DELIMITERS.into_iter().flat_map(|delimiter| {
            let lines = records(text, delimiter).take(MAX_HEADER_LINE).enumerate();
            lines.map(move |(at, record)| (delimiter, at, record.iter().map(str::to_owned).collect::<Vec<_>>()))
        });
        let rank = |(_, at, columns): &(u8, usize, Vec<String>)| {
            (used_of(columns).len(), std::cmp::Reverse(*at), columns.len())
        };
        let best = headers.collect::<Vec<_>>().into_iter().rev().max_by_key(rank);
        let (delimiter, at, mut columns) =
            best.ok_or_else(|| invalid("the CSV is empty; give it a header and rows"))?;
        while columns.pop_if(|name| name.is_empty()).is_some() {}
        let used = used_of(&columns);
        if used.is_empty() {
            let columns = one_line(&columns.join(", "), 300);
            return Err(invalid(format!(
                "the script uses no column of the CSV ({columns}); write $Header for a cell, and give the CSV a header"
            )));
        } else if let Some(&twice) =
            used.iter().find(|&&at| columns.iter().filter(|name| **name == columns[at]).count() > 1)
        {
            return Err(invalid(format!(
                "the CSV has two columns named {}; rename one",
                one_line(&columns[twice], 60)
            )));
        }

        let mut rows = Vec::new();
        for record in records(text, delimiter).skip(at + 1) {
            let line = record.position().map_or(0, csv::Position::line);
            let start = record.position().map_or(0, |position| position.byte() as usize);
            let refuse = |problem: &str| Err(invalid(format!("line {line} of the CSV {problem}")));
            if record.iter().skip(columns.len()).any(|cell| !cell.is_empty()) {
                return refuse("has more cells than the header; put a cell that holds the delimiter in double quotes");
            } else if record.iter().any(|cell| cell.contains('\n')) && has_open_quote(&text[start..], delimiter) {
                return refuse("has a quote that is never closed; close it, or write a quote in a cell as \"\"");
            } else if used.last().is_some_and(|&last| last >= record.len()) {
                return refuse("has fewer cells than the header; add the empty ones, or remove a line that is no row");
            } else if is_total(&record) {
                return refuse("looks like a row of totals; remove it, or fill in its empty cells");
            } else if rows.is_empty() && is_units(&record) {
                return refuse("looks like a row of units; remove it, or fill in its empty cells");
            } else if !record.iter().take(columns.len()).eq(columns.iter().map(String::as_str)) {
                rows.push((0..columns.len()).map(|at| cell(record.get(at).unwrap_or_default())).collect());
            }
        }
        Ok(Self { columns, used, rows })
    }
}

/// Without the empty ones.
fn records(text: &str, delimiter: u8) -> impl Iterator<Item = StringRecord> {
    let reader = ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .trim(Trim::All)
        .from_reader(text.as_bytes());
    // Text in memory, with rows of any length, gives no errors.
    reader.into_records().flatten().filter(|record| record.iter().any(|cell| !cell.is_empty()))
}

fn is_total(record: &StringRecord) -> bool {
    let first = record.iter().find(|cell| !cell.is_empty()).unwrap_or_default().trim_end_matches(':').to_lowercase();
    TOTAL_WORDS.contains(&&*first) && record.iter().any(str::is_empty)
}

/// As `,$,(kg)`.
fn is_units(record: &StringRecord) -> bool {
    let is_unit = |cell: &str| {
        !cell.contains(char::is_alphanumeric)
            || cell.starts_with(['(', '[']) && cell.ends_with([')', ']'])
            || UNITS.contains(&cell)
    };
    record.get(0) == Some("") && record.iter().all(is_unit)
}

/// Whether the record at the start of `text` has a quoted cell that runs to the end, or into another cell's quote.
fn has_open_quote(text: &str, delimiter: u8) -> bool {
    let (mut is_quoted, mut is_at_start, mut bytes) =
        (false, true, text.trim_start_matches(['\r', '\n']).bytes().peekable());
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' if is_quoted && bytes.next_if_eq(&b'"').is_some() => {}
            b'"' if is_quoted && bytes.peek().is_some_and(|next| ![delimiter, b'\r', b'\n', b' '].contains(next)) => {
                return true;
            }
            b'"' if is_quoted || is_at_start => is_quoted = !is_quoted,
            b'\n' | b'\r' if !is_quoted => return false,
            _ => {}
        }
        is_at_start = byte == delimiter;
    }
    is_quoted
}

/// Without what keeps a spreadsheet from taking a text for a formula or a number: `'+1 555`, `="007"`.
fn cell(text: &str) -> String {
    let guarded = text.strip_prefix('\'').filter(|rest| rest.starts_with(['=', '+', '-', '@']));
    let wrapped = text.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"')).filter(|inner| !inner.contains('"'));
    guarded.or(wrapped).unwrap_or(text).replace("\r\n", "\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> String {
        let rows = |sheet: Sheet| {
            sheet
                .rows
                .iter()
                .map(|row| sheet.used.iter().map(|&at| &row[at]).collect::<Vec<_>>().join("|"))
                .collect::<Vec<_>>()
                .join("/")
        };
        Sheet::parse(text, &["first_name".into(), "Note".into()]).map_or_else(|error| error.message, rows)
    }

    #[test]
    fn a_file_reads_the_same_however_it_was_saved() {
        for text in [
            "First name,Note\nAda,\"a, b\"\nBo,\n",
            "sep=;\r\nGuests, March;;\r\n;;\r\nFirst Name;Note;\r\nAda;a, b;\r\n;;\r\nBo;;\r\n\u{1a}",
            "Id\tFIRST_NAME\t note \n1\t Ada\ta, b\nId\tFIRST_NAME\tnote\n2\t=\"Bo\"\t",
        ] {
            assert_eq!(read(text), "Ada|a, b/Bo|", "{text}");
        }
        assert_eq!(read("First name,Note\r\n'+1 555,\"say \"\"hi\"\"\r\ntwice\"\r\n"), "+1 555|say \"hi\"\ntwice");
    }

    #[test]
    fn a_doubtful_file_is_refused_with_its_cause() {
        for (text, cause) in [
            ("", "is empty"),
            ("First name,Age,Note\nAda,3,a\nTotal,3,", "line 3 of the CSV looks like a row of totals"),
            ("First name,Fee,Note\n,$,\nAda,3,a", "line 2 of the CSV looks like a row of units"),
            ("Ada,x\nBo,y", "uses no column"),
            ("Note,Note\na,b", "two columns named Note"),
            ("First name,Note\nAda,a, b", "line 2 of the CSV has more cells"),
            ("First name,Note\nAda,a\n2 guests", "line 3 of the CSV has fewer cells"),
            ("First name,Note\nAda,\"a\nBo,b\n", "line 2 of the CSV has a quote"),
            ("First name,Note\nAda,\"a\nBo,\"b\"\n", "line 2 of the CSV has a quote"),
        ] {
            assert!(read(text).contains(cause), "{text}: {}", read(text));
        }
    }
}
