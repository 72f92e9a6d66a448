//! The heading of a step in a recording. It uses the lines of `history`, which name what a uid stood for and have
//! variables in the place of passwords.

use browse_protocol::{Action, Command, Inputs, Probe, Target};

use super::History;
use super::command_steps::Begun;
use super::line::Line;
use super::spelling::{self, Aim};

/// Whether a recording has this command as a step. Those that only list logs, logins or settings are none.
pub(crate) fn is_recorded(command: &Command) -> bool {
    !as_asked(command).is_empty()
}

/// Call it before [`super::end`], with the same `begun`.
pub(crate) fn caption(history: &mut History, command: &Command, begun: &Begun, succeeded: bool) -> String {
    let done = history.pending.iter().chain(&begun.step).filter_map(|step| step.lines.first().cloned());
    let mut lines: Vec<Line> = done.filter(|_| succeeded).collect();
    if lines.is_empty() {
        lines = as_asked(command);
    }
    let spell = |line: Line| {
        let line = line.without_credentials(&mut history.variables);
        line.without_flag("exact").spell(&history.variables.redactor(), &mut Vec::new())
    };
    lines.into_iter().map(spell).collect::<Vec<_>>().join("\n")
}

/// An input that was not sent has no field that says whether its text is a password, so the text is left out.
fn as_asked(command: &Command) -> Vec<Line> {
    let input = |action: &Action, target: Option<&Target>, within: &Option<Target>| {
        let aim = Aim { target: target.cloned(), within: within.clone(), is_exact: false };
        spelling::action(action, &aim, Some("...".into()))
    };
    let line = match command {
        Command::Act(act) => input(&act.action, act.target.as_ref(), &act.within),
        Command::Batch(batch) => match &batch.inputs {
            Inputs::Uids { uids, action } => {
                return uids.iter().map(|uid| input(action, Some(&Target::Uid(*uid)), &batch.within)).collect();
            }
            Inputs::All { target, action } => input(action, Some(target), &batch.within).switch("all", true),
            Inputs::Repeated { target, action, times } => {
                input(action, Some(target), &batch.within).flag("times", Some(times))
            }
            Inputs::Fields { fields, submit } => {
                Line::new("set").with(fields.iter().map(|(field, _)| format!("{field}=..."))).switch("submit", *submit)
            }
        },
        Command::Dialog { accept, .. } => Line::new(if *accept { "dialog accept" } else { "dialog dismiss" }),
        Command::Window(window) => {
            Line::new(if window.show { "window show" } else { "window hide" }).switch("web", window.web)
        }
        // A script takes such a look by itself after a step that has failed.
        Command::View { url: None, no_wait: true, .. } => return Vec::new(),
        Command::View { url: None, view, .. } => Line::new("snapshot").with(&view.query),
        Command::Get { target, .. } => Line::new("get").with([target.to_string()]),
        Command::Eval { source } => Line::new("eval").with([super::line::literal(source)]),
        Command::Extract(asked) => spelling::extract(asked),
        Command::Read { .. } => Line::new("read"),
        Command::Screenshot(_) => Line::new("screenshot"),
        Command::Probe(Probe::NextPage { pager, .. }) => Line::new("click").with([pager.to_string()]),
        Command::Clipboard { .. } | Command::StateLoad { .. } | Command::StateSave { .. } => return Vec::new(),
        _ => return Vec::from_iter(spelling::command(command)),
    };
    vec![line]
}
