//! The `if` blocks of a script, so that a step that was optional stays so.

use std::sync::Arc;

use browse_protocol::{Branch, Command, Target};

use super::Step;
use super::line::Line;
use super::spelling::{self, Aim};
use crate::context::CommandContext;

pub(crate) struct Block {
    pub(super) id: u64,
    condition: Line,
    /// Its steps are those of the first part, and not of `else`.
    is_present: bool,
    /// The part that did not run.
    other: Vec<Line>,
}

impl Block {
    /// The lines before and after its steps.
    pub fn lines(&self) -> [Vec<Line>; 2] {
        let (mut opening, mut closing) = (vec![self.condition.clone()], Vec::new());
        if !self.is_present {
            opening.extend(self.other.iter().cloned().chain([Line::new("else")]));
        } else if !self.other.is_empty() {
            closing.extend([Line::new("else")].into_iter().chain(self.other.iter().cloned()));
        }
        closing.push(Line::new("end"));
        [opening, closing]
    }

    /// The lines that it has if no step ran in it.
    pub fn lines_alone(&self) -> Vec<Line> {
        match (self.other.is_empty(), self.is_present) {
            (true, _) => Vec::new(),
            (false, true) => self.lines().concat(),
            (false, false) => [&[self.condition.clone()], &self.other[..], &[Line::new("end")]].concat(),
        }
    }
}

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

/// Puts each sign-in into an `if`, since the next run, or the next row of a job, may be signed in already.
pub(super) fn make_signing_in_optional(steps: &mut [Step]) {
    let mut start = 0;
    while start < steps.len() {
        let length = steps[start..].iter().take_while(|step| step.is_on_wall && step.blocks.is_empty()).count();
        let has_password = steps[start..start + length].iter().find_map(|step| step.sign_in.clone());
        let link =
            start.checked_sub(1).filter(|&at| steps[at].blocks.is_empty()).and_then(|at| steps[at].sign_in.clone());
        if let Some(password) = has_password {
            let first = start - usize::from(link.is_some());
            let condition = spelling::condition(&link.unwrap_or(password));
            let block = Arc::new(Block { id: 0, condition, is_present: true, other: Vec::new() });
            steps[first..start + length]
                .iter_mut()
                .for_each(|step| (step.blocks, step.value) = (vec![block.clone()], None));
        }
        start += length.max(1);
    }
}
