//! The report of `history`.

use std::sync::Arc;

use browse_protocol::limits;

use super::presenter::{Outcome, Presenter};
use super::report::Report;
use crate::history::{self, Block, Line, Script, Step};

impl Outcome for Script {
    fn present(self: Box<Self>, to: &mut Presenter<'_>) {
        let Self { steps, mut variables, values, is_whole, dropped, left_out } = *self;
        // The session may have taken over a tab that was open already.
        let start = steps
            .iter()
            .find(|step| !step.lines.is_empty())
            .and_then(|step| step.page.as_deref())
            .filter(|url| is_whole && url.starts_with("http"));
        let start = start.map(|url| history::open(url, &mut variables));
        let (secrets, mut used) = (variables.redactor(), Vec::new());
        let mut lines = Vec::from_iter(start.map(|line| line.spell(&secrets, &mut used)));
        for line in lines_of(&steps) {
            lines.push(line.map_or_else(|comment| format!("# {comment}"), |line| line.spell(&secrets, &mut used)));
        }
        let columns: Vec<&str> = values.iter().map(|(name, _)| name.as_str()).collect();
        if !columns.is_empty() {
            lines.insert(0, format!("# Columns for `run --csv`: {}", columns.join(",")));
        }
        let exported: Vec<&str> = used.iter().map(String::as_str).filter(|name| !columns.contains(name)).collect();
        if !exported.is_empty() {
            lines.insert(0, format!("# Export first: {}", exported.join(" ")));
        }
        let count = steps.iter().filter(|step| !step.lines.is_empty()).count();

        let report = &mut to.report;
        let ambiguous = steps.iter().filter(|step| step.is_ambiguous).count();
        let notes = [
            (dropped, format!("steps that were forgotten, as a session keeps its last {}", limits::HISTORY_STEPS)),
            (
                left_out,
                "commands that are left out (`eval`, or a target with no name), and may have changed the page".into(),
            ),
            (ambiguous, "targets that are not unique, and are marked with a comment".into()),
        ];
        report
            .notes
            .extend(notes.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{what}: {count}")));
        report.notes.extend(lines.is_empty().then(|| "this session has done nothing yet".into()));
        report.data(lines.join("\n"));
        report.set("script", lines.join("\n"));
        report.set("steps", count);
        set_variables(report, values, used);
    }
}

pub(super) fn set_variables(report: &mut Report, values: Vec<(String, String)>, used: Vec<String>) {
    if !values.is_empty() {
        report.set(
            "values",
            values.into_iter().map(|(name, value)| (name, value.into())).collect::<serde_json::Map<_, _>>(),
        );
    }
    report.set("variables", used);
}

/// The steps in their blocks. An `Err` is a comment.
fn lines_of(steps: &[Step]) -> Vec<Result<Line, &'static str>> {
    let (mut lines, mut open) = (Vec::new(), Vec::<&Arc<Block>>::new());
    for (at, step) in steps.iter().enumerate() {
        let mut blocks = &step.blocks[..];
        let mut own = step.lines.clone();
        if let (true, Some((block, outer))) = (step.lines.is_empty(), blocks.split_last()) {
            let is_inside = |next: &Step| next.blocks.iter().any(|other| Arc::ptr_eq(other, block));
            own = if steps.get(at + 1).is_some_and(is_inside) { Vec::new() } else { block.lines_alone() };
            blocks = outer;
        }
        let shared = open.iter().zip(blocks).take_while(|(a, b)| Arc::ptr_eq(a, b)).count();
        for block in open.drain(shared..).rev() {
            let [_, closing] = block.lines();
            lines.extend(closing.into_iter().map(Ok));
        }
        for block in &blocks[shared..] {
            let [opening, _] = block.lines();
            lines.extend(opening.into_iter().map(Ok));
            open.push(block);
        }
        lines
            .extend(step.is_ambiguous.then_some(Err("No text told this target from others; give it a css= selector.")));
        lines.extend(step.met_error.then_some(Err("This step met an error, so nothing is expected of it.")));
        lines.extend(own.into_iter().map(Ok));
    }
    lines.extend(open.into_iter().rev().flat_map(|block| block.lines().into_iter().skip(1).flatten()).map(Ok));
    lines
}

/// The lines that go below the error of a step whose target is gone.
pub(crate) fn corrections(lines: Vec<String>) -> impl Iterator<Item = String> {
    lines.into_iter().map(|line| format!("if it is meant, write: {line}"))
}
