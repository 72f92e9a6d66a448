//! The docs' lists of error codes and limits are the code's.

use std::collections::BTreeMap;

use browse_protocol::Code;

/// The cells of each table row, without their backticks.
fn rows(doc: &str) -> impl Iterator<Item = Vec<&str>> {
    let cells = |row| str::split(row, '|').map(|cell| cell.trim().trim_matches('`')).collect();
    doc.lines().filter_map(|line| line.strip_prefix('|')?.strip_suffix('|')).map(cells)
}

/// Bytes, milliseconds or a count, from `64 * KIB`, `Duration::from_secs(30)`, `64 KiB` or `10,000`.
fn amount(text: &str) -> u64 {
    let factor = |word: &str| match word {
        "KIB" | "KiB" => 1 << 10,
        "MIB" | "MiB" => 1 << 20,
        "GiB" => 1 << 30,
        "Duration::from_millis" | "ms" => 1,
        "Duration::from_secs" | "s" => 1000,
        "min" => 60_000,
        "h" => 3_600_000,
        number => number.replace(['_', ','], "").parse().unwrap_or_else(|_| panic!("{word} in {text}")),
    };
    text.split([' ', '*', '(', ')']).filter(|word| !word.is_empty()).map(factor).product()
}

#[test]
fn every_error_code_is_listed_with_its_exit_status() {
    let listed = rows(include_str!("../../../docs/errors.md")).filter(|row| row[0].starts_with("cave_"));
    let listed: BTreeMap<_, u8> = listed.map(|row| (row[0], row[1].parse().unwrap())).collect();
    assert_eq!(listed, Code::ALL.iter().map(|code| (code.as_str(), code.exit_status())).collect());
}

#[test]
fn every_limit_is_listed_with_its_value() {
    let listed = rows(include_str!("../../../docs/limits.md"))
        .filter(|row| row[2].chars().all(|c| c.is_ascii_uppercase() || c == '_'));
    let listed: BTreeMap<_, _> = listed.map(|row| (row[2], amount(row[1]))).collect();
    let declared = include_str!("../src/limits.rs").lines().filter_map(|line| {
        let (name, rest) = line.strip_prefix("pub const ")?.split_once(':')?;
        Some((name, amount(rest.split_once('=')?.1.strip_suffix(';')?)))
    });
    assert_eq!(listed, declared.collect());
}
