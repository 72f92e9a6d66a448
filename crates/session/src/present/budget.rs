//! A budget covers the whole output, so a view or a difference gets what the other lines leave of it.

use browse_page::Message;
use browse_view::{Uids, count_tokens};

use super::effects;
use super::notes::{add_messages, add_notes};
use super::report::Report;
use crate::action::effects::Effect;
use crate::outcome::Note;

pub(crate) const VERDICT_TOKENS: usize = 2;
/// Enough to show the text that `wait` found in its place.
pub(crate) const FOUND_TEXT_TOKENS: usize = 150;
const HANDLE_TOKENS: usize = 10;
/// A note's mark and its line end.
const LINE_TOKENS: usize = 2;

pub(crate) fn tokens_beside_diff(notes: &[Note], effects: &[Effect], meanwhile: &[Message]) -> usize {
    let lines: Vec<String> = effects.iter().map(|effect| effects::describe(effect, &mut Uids::disabled()).0).collect();
    let mut report = Report { body: lines.join("\n"), ..Report::default() };
    add_notes(&mut report, notes.to_vec());
    VERDICT_TOKENS + tokens_so_far(&report, meanwhile)
}

pub(super) fn tokens_beside_view(report: &Report, meanwhile: &[Message]) -> usize {
    HANDLE_TOKENS + tokens_so_far(report, meanwhile)
}

/// An upper bound, since a message that the view turns out to show is not printed again.
fn tokens_so_far(report: &Report, meanwhile: &[Message]) -> usize {
    let mut later = Report::default();
    add_messages(&mut later, "meanwhile", meanwhile.to_vec());
    let verdict = report.verdict.iter().map(|verdict| &verdict.rest);
    let lines = report.notes.iter().chain(&later.notes).chain(verdict).chain([&report.body]);
    let tokens: usize = lines.filter(|line| !line.is_empty()).map(|line| count_tokens(line) + LINE_TOKENS).sum();
    tokens + VERDICT_TOKENS * usize::from(report.verdict.is_some())
}
