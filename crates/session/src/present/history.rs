//! The report of `history`.

use browse_protocol::limits;

use super::presenter::{Outcome, Presenter};
use crate::history::{self, Script};

impl Outcome for Script {
    fn present(self: Box<Self>, to: &mut Presenter<'_>) {
        let Self { steps, mut variables, is_whole, dropped, left_out } = *self;
        // The session may have taken over a tab that was open already.
        let start =
            steps.first().and_then(|step| step.page.as_deref()).filter(|url| is_whole && url.starts_with("http"));
        let start = start.map(|url| history::open(url, &mut variables));
        let (secrets, mut used) = (variables.redactor(), Vec::new());
        let mut lines = Vec::from_iter(start.map(|line| line.spell(&secrets, &mut used)));
        for step in &steps {
            lines.extend(
                step.is_ambiguous.then(|| "# No text told this target from others; give it a css= selector.".into()),
            );
            lines.extend(step.lines.iter().map(|line| line.spell(&secrets, &mut used)));
        }
        if !used.is_empty() {
            lines.insert(0, format!("# Export first: {}", used.join(" ")));
        }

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
        report.notes.extend(steps.is_empty().then(|| "this session has done nothing yet".into()));
        report.data(lines.join("\n"));
        report.set("script", lines.join("\n"));
        report.set("steps", steps.len());
        report.set("variables", used);
    }
}

/// The lines that go below the error of a step whose target is gone.
pub(crate) fn corrections(lines: Vec<String>) -> impl Iterator<Item = String> {
    lines.into_iter().map(|line| format!("if it is meant, write: {line}"))
}
