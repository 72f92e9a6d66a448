//! `run --csv`: runs a script for each row, and says how each went.

use std::collections::{HashMap, HashSet};

use browse_protocol::credentials::{Place, is_credential};
use browse_protocol::{Code, Command, Error};
use serde_json::json;

use super::journal::{Journal, RowId, State, digest};
use super::plan::{Node, Planned, prints_data};
use super::runner::Runner;
use super::sheet::Sheet;
use crate::args::{Rerun, Step};
use crate::errors::invalid;
use crate::output::{Caller, one_line};

/// After so many failures in a row, the script or the site is at fault, and not the rows.
const MAX_FAILURES_IN_A_ROW: usize = 3;
const MAX_LISTED_ROWS: usize = 20;

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Done,
    DoneBefore,
    Failed,
    MayBeDone,
    NotRun,
}

impl Outcome {
    fn words(self) -> &'static str {
        match self {
            Self::Done => "done",
            Self::DoneBefore => "done before",
            Self::Failed => "failed",
            Self::MayBeDone => "may be done",
            Self::NotRun => "not run",
        }
    }
}

/// Returns the exit status.
pub fn run(
    mut runner: Runner<'_>,
    nodes: &[Node],
    sheet: &Sheet,
    mut journal: Journal,
    rerun: &Rerun,
) -> Result<u8, Error> {
    let ids = row_ids(sheet);
    let mut earlier = earlier_states(&journal, &ids);
    let redo = start(&mut journal, &earlier, rerun)?;
    earlier.retain(|_| matches!(rerun, Rerun::Resume { .. }));
    // What a failed row leaves on the page must not meet the next row's values.
    let starts_afresh = matches!(
        nodes.first().map(|node| &node.head),
        Some(Planned::Step(Step::Send(Command::View { url: Some(_), .. })))
    );
    let has_data = nodes.iter().any(prints_data);
    let (mut outcomes, mut status, mut failures, mut is_stopped) = (Vec::new(), 0, 0, false);
    for ((number, row), id) in (1..).zip(&sheet.rows).zip(&ids) {
        let (key, before) =
            (key_of(sheet, row).unwrap_or_else(|| number.to_string()), earlier.get(number - 1).copied().flatten());
        let (outcome, error) = match before {
            Some(State::Done) if !redo.contains(&number) => (Outcome::DoneBefore, None),
            Some(State::MayBeDone) if !redo.contains(&number) => (Outcome::MayBeDone, None),
            _ if is_stopped => (Outcome::NotRun, None),
            _ => {
                runner.printer.progress(&format!("row {number} of {}", sheet.rows.len()));
                journal.note(id, State::MayBeDone)?;
                runner.printer.row = Some(number);
                let cells = sheet.used.iter().map(|&at| (sheet.columns[at].clone(), row[at].to_owned())).collect();
                let ran = runner.run_row(nodes, &key, cells)?;
                let (outcome, state) = match (&ran.error, ran.has_committed) {
                    (None, _) => (Outcome::Done, State::Done),
                    (Some(_), true) => (Outcome::MayBeDone, State::MayBeDone),
                    (Some(_), false) => (Outcome::Failed, State::NotDone),
                };
                journal.note(id, state)?;
                // A row that failed last time too must not keep a resumed job from the rows after it.
                failures = if ran.error.is_none() { 0 } else { failures + usize::from(before.is_none()) };
                status = ran
                    .error
                    .as_ref()
                    .map_or(status, |error| status.max(if error.code.exit_status() == 3 { 3 } else { 1 }));
                is_stopped =
                    ran.error.is_some() && (!starts_afresh || failures == MAX_FAILURES_IN_A_ROW || status == 3);
                (outcome, ran.error)
            }
        };
        outcomes.push(outcome);
        let code = error.map(|error| error.code.as_str());
        if runner.prints_json() {
            let is_done = matches!(outcome, Outcome::Done | Outcome::DoneBefore);
            runner.printer.data(
                &json!({ "row": number, "key": key, "ok": is_done, "result": outcome.words(), "code": code })
                    .to_string(),
            )?;
        } else if outcome != Outcome::NotRun {
            let cause = code.map(|code| format!(", after {code}")).unwrap_or_default();
            let line = format!("row {number} ({}): {}{cause}", one_line(&key, 40), outcome.words());
            if has_data { runner.printer.notes(&[line]) } else { runner.printer.data(&line)? }
        }
    }
    runner.printer.release()?;
    let Some(unfinished) = summary(&outcomes) else {
        runner.printer.notes(&[if outcomes.is_empty() {
            "! the CSV has no rows".to_owned()
        } else {
            format!("! all {} rows done", outcomes.len())
        }]);
        return journal.finish().map(|()| 0);
    };
    runner.printer.notes(&[unfinished]);
    Ok(status.max(1))
}

/// The first cell that the script uses and that is no secret.
fn key_of(sheet: &Sheet, row: &csv::StringRecord) -> Option<String> {
    let is_plain = |&&at: &&usize| !row[at].is_empty() && !is_credential(&sheet.columns[at], &row[at], Place::Variable);
    sheet.used.iter().find(is_plain).map(|&at| row[at].to_owned())
}

/// A row is known by its cells, so rows may be added and sorted between two runs. Equal rows are numbered.
fn row_ids(sheet: &Sheet) -> Vec<RowId> {
    let mut equal = HashMap::<String, usize>::new();
    let id = |(number, row): (usize, &csv::StringRecord)| {
        let mut cells: Vec<String> =
            sheet.columns.iter().zip(row).map(|(column, cell)| format!("{column}={cell}")).collect();
        cells.sort_unstable();
        let hash = digest(cells);
        let nth = equal.entry(hash.clone()).or_default();
        *nth += 1;
        RowId { hash: format!("{hash}-{nth}"), number, key: digest(key_of(sheet, row)) }
    };
    (1..).zip(&sheet.rows).map(id).collect()
}

/// What the last run did with each row. A new row may be a correction of one that it began and that is gone now: one
/// with the same key, or one in the same place that it did not finish.
fn earlier_states(journal: &Journal, ids: &[RowId]) -> Vec<Option<State>> {
    let present: HashSet<&str> = ids.iter().map(|id| id.hash.as_str()).collect();
    let gone = || {
        let begun = journal.states.values().filter(|(state, _)| *state != State::NotDone && !journal.was_finished);
        begun.filter(|(_, id)| !present.contains(id.hash.as_str()))
    };
    let keys: HashSet<&str> = gone().map(|(_, id)| id.key.as_str()).collect();
    let places: HashSet<usize> =
        gone().filter(|(state, _)| *state == State::MayBeDone).map(|(_, id)| id.number).collect();
    let state = |id: &RowId| {
        let is_corrected = keys.contains(id.key.as_str()) || places.contains(&id.number);
        journal.states.get(&id.hash).map(|(state, _)| *state).or(is_corrected.then_some(State::MayBeDone))
    };
    ids.iter().map(state).collect()
}

/// Returns the rows to do again.
fn start<'a>(journal: &mut Journal, earlier: &[Option<State>], rerun: &'a Rerun) -> Result<&'a [usize], Error> {
    let touched = earlier.iter().flatten().filter(|state| **state != State::NotDone).count();
    match rerun {
        // Every row would look new.
        Rerun::Refuse | Rerun::Resume { .. }
            if journal.has_other_columns
                && !journal.was_finished
                && journal.states.values().any(|(state, _)| *state != State::NotDone) =>
        {
            Err(Error::new(
                Code::OptionConflict,
                "the last run of this job did not finish, and the CSV had other columns then; restore them, or add --restart",
            ))
        }
        Rerun::Refuse if touched > 0 && !journal.was_finished => Err(Error::new(
            Code::OptionConflict,
            format!(
                "the last run of this job did not finish, and did or may have done {touched} of these rows; add --resume to skip them, or --restart"
            ),
        )),
        Rerun::Resume { redo } if let Some(row) = redo.iter().find(|&&row| row > earlier.len()) => Err(invalid(
            format!("--redo names row {row}, and the CSV has {}; count them from 1, without the header", earlier.len()),
        )),
        // Steps that are given as arguments have no path to tell one job from another.
        Rerun::Resume { .. } if touched > 0 && journal.was_finished && journal.has_other_script => Err(Error::new(
            Code::OptionConflict,
            "these rows were all done by another script; drop --resume to run this one",
        )),
        Rerun::Resume { redo } => journal.begin(true).map(|()| &redo[..]),
        Rerun::Refuse | Rerun::Restart => journal.begin(false).map(|()| &[][..]),
    }
}

/// None if every row is done.
fn summary(outcomes: &[Outcome]) -> Option<String> {
    let rows = |wanted: Outcome| {
        let numbers: Vec<String> =
            (1..).zip(outcomes).filter(|(_, it)| **it == wanted).map(|(row, _): (usize, _)| row.to_string()).collect();
        let more = numbers.len().saturating_sub(MAX_LISTED_ROWS);
        let more = if more > 0 { format!(" and {more} more") } else { String::new() };
        (!numbers.is_empty())
            .then(|| format!("{}: {}{more}", wanted.words(), numbers[..numbers.len().min(MAX_LISTED_ROWS)].join(",")))
    };
    let left: Vec<String> =
        [Outcome::Failed, Outcome::MayBeDone, Outcome::NotRun].into_iter().filter_map(rows).collect();
    let done = outcomes.iter().filter(|outcome| matches!(outcome, Outcome::Done | Outcome::DoneBefore)).count();
    let doubt = if outcomes.contains(&Outcome::MayBeDone) {
        ", and with --redo <rows> for those that you find are not done"
    } else {
        ""
    };
    (!left.is_empty()).then(|| {
        format!("! {done} of {} rows done; {}; run it again with --resume{doubt}", outcomes.len(), left.join("; "))
    })
}
