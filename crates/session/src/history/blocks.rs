//! The `if` blocks of a script, so that a step that was optional stays so.

use std::sync::Arc;

use browse_page::Portion;
use browse_protocol::{Branch, Command, Target};
use browse_view::ElementId;

use super::line::Line;
use super::playwright::{self, Code, Condition};
use super::spelling::{self, Aim};
use super::step::{Block, Step};
use crate::context::CommandContext;
use crate::locate;

/// A condition that has a uid, as one about a loop's `it` does, would mean nothing on another day. Its steps are then
/// kept as they ran.
pub(crate) async fn open_block(
    context: &mut CommandContext<'_>,
    target: &Target,
    within: Option<&Target>,
    branch: &Branch,
    found: Option<ElementId>,
) {
    let mut probe = Command::Get { target: target.clone(), within: within.cloned(), variable: None };
    if has_uid(&mut probe) {
        return;
    }
    let is_present = found.is_some();
    let mut test = Condition {
        test: test_of(context, target, within, found).await,
        has_other_part: !is_present || branch.has_otherwise,
    };
    let skipped = if is_present { &branch.otherwise } else { &branch.then };
    let other = skipped.iter().map(as_given).collect::<Option<Vec<Line>>>().unwrap_or_default();
    let history = &mut context.memory.history;
    test.test.iter_mut().for_each(|code| code.edit(|_, text| history.variables.masked(text)));
    let mut safe = |line: Line| line.without_credentials(&mut history.variables).masked(&history.variables.redactor());
    let condition = safe(spelling::condition(&Aim {
        target: Some(target.clone()),
        within: within.cloned(),
        is_exact: context.exact,
    }));
    let block =
        Block { id: branch.id, condition, is_present, other: other.into_iter().map(safe).collect(), test: Some(test) };
    history.pending.push(Step { blocks: vec![Arc::new(block)], ..Step::default() });
}

async fn test_of(
    context: &mut CommandContext<'_>,
    target: &Target,
    within: Option<&Target>,
    found: Option<ElementId>,
) -> Option<Code> {
    let (tab, deadline) = (context.tab().ok()?, context.deadline);
    if let Some(found) = found {
        if let Some(Target::Name { name, .. }) = within {
            tab.input_log().prefer_record(found, name);
        }
        let element = tab.runtime().element(found, deadline).await.ok()?;
        return Condition::found(&tab.input_log().locate(&element, Portion::Whole, deadline).await);
    }
    // Where what `--in` names is missing too, the target is looked for in the whole page.
    let area = match locate::scope(context, &tab, &tab.last_snapshot()?.document, within).await {
        Ok(Some(scope)) => Some(playwright::area(&tab, scope.element(), deadline).await),
        _ => None,
    };
    Condition::missed(target, area.as_ref(), context.exact)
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
