//! The `if` blocks of a script, so that a step that was optional stays so.

use std::sync::Arc;

use browse_protocol::{Branch, Command, Target};

use super::line::Line;
use super::spelling::{self, Aim};
use super::step::{Block, Step};
use crate::context::CommandContext;

/// A condition that has a uid, as one about a loop's `it` does, would mean nothing on another day. Its steps are then
/// kept as they ran.
pub(crate) fn open_block(
    context: &mut CommandContext<'_>,
    target: &Target,
    within: Option<&Target>,
    branch: &Branch,
    is_present: bool,
) {
    let mut probe = Command::Get { target: target.clone(), within: within.cloned(), variable: None };
    if has_uid(&mut probe) {
        return;
    }
    let skipped = if is_present { &branch.otherwise } else { &branch.then };
    let other = skipped.iter().map(as_given).collect::<Option<Vec<Line>>>().unwrap_or_default();
    let history = &mut context.memory.history;
    let mut safe = |line: Line| line.without_credentials(&mut history.variables).masked(&history.variables.redactor());
    let condition = safe(spelling::condition(&Aim {
        target: Some(target.clone()),
        within: within.cloned(),
        is_exact: context.exact,
    }));
    let block = Block { id: branch.id, condition, is_present, other: other.into_iter().map(safe).collect() };
    history.pending.push(Step { blocks: vec![Arc::new(block)], ..Step::default() });
}

fn has_uid(command: &mut Command) -> bool {
    command.targets_mut().into_iter().any(|target| matches!(target, Target::Uid(_)))
}

fn as_given(command: &Command) -> Option<Line> {
    match command {
        _ if has_uid(&mut command.clone()) => None,
        Command::Act(act) => {
            let aim = Aim { target: act.target.clone(), within: act.within.clone(), is_exact: false };
            Some(spelling::action(&act.action, &aim, None))
        }
        Command::Dialog { accept, .. } => Some(Line::new(if *accept { "dialog accept" } else { "dialog dismiss" })),
        command => spelling::command(command),
    }
}
