//! `--rows`: some rows of the main table or list, or where there is none, some lines.

use std::ops::Range;

use super::request::{DEFAULT_BUDGET, Rows, ViewRequest};
use crate::document::{Collection, CollectionKind};
use crate::indexes::IndexRange;
use crate::render::{Detail, Draft, MIN_SHARING_ROWS, OutputLine, Printer};
use crate::text::counted;

/// How many rows `last` shows.
const LAST_ROWS: usize = 5;

pub(super) fn show(request: &ViewRequest<'_>, rows: Rows) -> Draft {
    let document = request.document;
    let collection = request.main_collection();
    let count = collection.map_or(request.lines.len(), |found| found.items.len());
    let noun = collection.map_or("line", Collection::noun);
    let wanted = match rows {
        Rows::Range { first, last } => first.max(1) - 1..last.min(count),
        Rows::Last => count.saturating_sub(LAST_ROWS)..count,
    };
    let budget = request.budget(DEFAULT_BUDGET);
    if wanted.is_empty() {
        return request.meter.last_resort([format!("… no such {noun}s: there are {count}"), "…".to_owned()], budget);
    }
    let lines_of = |row: usize| match collection {
        Some(found) => {
            let own = document.lines_of(document.subtree(found.items[row]));
            // A row's details stand in rows that are no records, up to the next one.
            let next = found.items.get(row + 1).filter(|_| found.kind == CollectionKind::Table);
            own.start..next.map_or(own.end, |&next| document.lines_of(document.subtree(next)).start.max(own.end))
        }
        None => request.lines.start + row..request.lines.start + row + 1,
    };
    let draft = |shown: Range<usize>, limit: usize| {
        let shares = |list: &Collection| wanted.len() >= MIN_SHARING_ROWS && request.shares_buttons(list);
        let detail = if limit == usize::MAX { Detail::Usual } else { Detail::Brief };
        let printer = Printer { shares_buttons: Some(&shares), ..request.printer(detail) };
        let mut draft = request.notices_with_grids(|lines| lines.contains(&lines_of(shown.start).start));
        let mut label = collection
            .filter(|found| found.kind != CollectionKind::Cards)
            .map_or_else(OutputLine::default, |found| printer.container(found.node()));
        label.spaced().push(&format!("{noun}s {}-{} of {count}", shown.start + 1, shown.end));
        draft.push(label);
        let headers = collection.iter().flat_map(|table| document.header_lines(table));
        draft.lines.extend(
            headers
                .chain(shown.clone().flat_map(|row| lines_of(row).iter()))
                .map(|line| printer.line_start(line, limit)),
        );
        if shown.end < wanted.end {
            let left = counted(wanted.end - shown.end, &format!("more {noun}"));
            draft.push(format!("… {left} (--rows {}-{})", shown.end + 1, wanted.end));
        }
        draft
    };
    // Every row costs at least one token, so at most `budget` rows can fit.
    let ends: Vec<usize> = (wanted.start + 1..=wanted.end).take(budget).collect();
    let fits = |end: &usize| request.meter.fits(&draft(wanted.start..*end, usize::MAX), budget);
    let fitting = if ends.last().is_some_and(fits) { ends.len() } else { ends.partition_point(fits) };
    let whole = fitting.checked_sub(1).map(|last| draft(wanted.start..ends[last], usize::MAX));
    let cut = [budget.saturating_mul(2), budget, budget / 4]
        .into_iter()
        .map(|limit| draft(wanted.start..wanted.start + 1, limit));
    let found = whole.into_iter().chain(cut).find(|draft| request.meter.fits(draft, budget));
    found.unwrap_or_else(|| request.meter.last_resort([format!("… {} (--full)", counted(wanted.len(), noun))], budget))
}
