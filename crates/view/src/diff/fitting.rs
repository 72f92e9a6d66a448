//! Fits a report's lines into its budget, and counts the changes that they do not tell of.

use super::change::{ChangeKind, Difference};
use super::options::Extent;
use super::summary::Entry;
use crate::render::{Draft, OutputLine, TokenMeter};
use crate::text::counted;

/// The most runs of stale uids that are listed.
const MAX_STALE_RUNS: usize = 5;

/// If all entries fit they keep their order. Otherwise the most urgent come first.
pub(super) fn fit(
    difference: &Difference,
    mut entries: Vec<Entry>,
    extent: Extent,
    meter: TokenMeter,
    budget: usize,
) -> Draft {
    let draft = |entries: &[Entry], is_cut: bool| {
        let lines = entries.iter().map(|entry| entry.out.clone());
        let tail = (!extent.is_only_messages() || is_cut).then(|| left_out(difference, entries, is_cut)).flatten();
        Draft::from(lines.chain(tail.map(OutputLine::from)).collect::<Vec<_>>())
    };
    let whole = draft(&entries, false);
    if entries.len() <= budget && meter.fits(&whole, budget) {
        return whole;
    }
    entries.sort_by_key(|entry| entry.urgency);
    let totals = entries.iter().scan(0, |total, entry| {
        *total += meter.cost(&entry.out);
        Some(*total)
    });
    let fitting = totals.take_while(|&total| total <= budget).count();
    let mut drafts = (0..=fitting).rev().map(|count| draft(&entries[..count], true));
    let brief = || meter.last_resort([format!("… {}", counted(difference.changes.len(), "change"))], budget);
    drafts.find(|draft| meter.fits(draft, budget)).unwrap_or_else(brief)
}

fn left_out(difference: &Difference, shown: &[Entry], is_cut: bool) -> Option<String> {
    const WORDS: [(ChangeKind, &str); 5] = [
        (ChangeKind::Added, "added"),
        (ChangeKind::Altered, "altered"),
        (ChangeKind::Moved, "moved"),
        (ChangeKind::Removed, "removed"),
        (ChangeKind::Focused, "focused"),
    ];
    let mut is_told = vec![false; difference.changes.len()];
    shown.iter().flat_map(|entry| &entry.changes).for_each(|&at| is_told[at] = true);
    let untold = || difference.changes.iter().zip(&is_told).filter(|(_, is_told)| !**is_told).map(|(change, _)| change);
    let counts = WORDS.iter().filter_map(|&(kind, word)| {
        let count = untold().filter(|change| change.kind == kind).count();
        (count > 0).then(|| format!("{count} {word}"))
    });
    let counts = counts.collect::<Vec<_>>().join(", ");
    let stale = difference.stale_uids.iter().filter(|(at, _)| !is_told[*at]).map(|&(_, uid)| uid);
    let renewed = untold().filter(|change| change.kind == ChangeKind::Renewed).count();
    let parts = [
        (!counts.is_empty()).then(|| format!("{counts}{}", if is_cut { " (see `browse snapshot`)" } else { "" })),
        (renewed > 0).then(|| stale_uids(stale.collect(), renewed)),
    ];
    let parts: Vec<String> = parts.into_iter().flatten().collect();
    (!parts.is_empty()).then(|| format!("… {}", parts.join("; ")))
}

/// `stale uids 3-9,14`. Their controls read as before, and their names still work.
fn stale_uids(mut uids: Vec<u64>, lines: usize) -> String {
    uids.sort_unstable();
    uids.dedup();
    let spell = |run: &[u64]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    let runs: Vec<String> = uids.chunk_by(|a, b| a + 1 == *b).map(spell).collect();
    match runs.len() {
        1..=MAX_STALE_RUNS => format!("stale uids {}", runs.join(",")),
        _ => format!("stale uids on {}", counted(lines, "line")),
    }
}
