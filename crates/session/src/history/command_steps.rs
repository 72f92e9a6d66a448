//! The start and the end of each command, at which its steps go into the history.

use std::sync::Arc;
use std::time::Duration;

use browse_page::{Located, Tabs};
use browse_protocol::{Command, Probe, Request, Target, Until};
use browse_view::{Document, UidStatus, Uids};
use tokio::task::block_in_place;

use super::playwright::{self, Code, TestStep};
use super::spelling;
use super::step::Step;
use crate::context::{CommandContext, Memory};

/// What is known of a command before it runs.
pub(crate) struct Begun {
    /// None if it is no step by itself.
    pub(super) step: Option<Step>,
    tab: Option<u32>,
    open_tabs: Vec<u32>,
    address: Option<String>,
}

/// Before a command runs, since its uids may not outlive it.
pub(crate) fn begin(context: &mut CommandContext<'_>, request: &Request) -> Begun {
    let tabs = &context.session.tabs;
    let tab = tabs.current();
    Begun {
        tab: tab.as_ref().map(|tab| tab.number),
        open_tabs: open_tabs(tabs),
        address: tab.map(|tab| tab.location().url),
        step: step_of(context, request),
    }
}

pub(super) fn open_tabs(tabs: &Tabs) -> Vec<u32> {
    tabs.all().iter().map(|tab| tab.number).collect()
}

fn step_of(context: &mut CommandContext<'_>, request: &Request) -> Option<Step> {
    let Memory { history, uids, .. } = &mut *context.memory;
    for (name, value) in &request.secrets {
        history.variables.add(name, value.expose(), true);
    }
    let mut command = request.command.clone();
    spelling::command(&command)?;
    let tab = context.session.tabs.current();
    let page = tab.as_ref().and_then(|tab| tab.last_snapshot());
    command.view_mut().map(std::mem::take);
    for target in command.targets_mut().into_iter().filter(|target| matches!(target, Target::Uid(_))) {
        match page.as_ref().and_then(|page| name_alone(target, &page.document, uids)) {
            Some(name) => *target = name,
            None => return Some(Step::only_in_test(TestStep::default())),
        }
    }
    let page = tab.map(|tab| tab.location().url).filter(|_| command.traits().opens.is_none());
    Some(Step { lines: Vec::from_iter(spelling::command(&command)), page, ..Step::default() })
}

pub(crate) fn end(context: &mut CommandContext<'_>, request: &Request, begun: Begun, succeeded: bool) {
    let (history, command) = (&mut context.memory.history, &request.command);
    let (inputs, located) = (std::mem::take(&mut history.pending), history.located.take());
    let is_pager = matches!(command, Command::Probe(Probe::NextPage { .. }));
    let steps = match command {
        // Its inputs before the one that failed were done.
        Command::Batch(_) => inputs,
        _ if !succeeded => return,
        Command::Act(_) | Command::Dialog { .. } | Command::Probe(Probe::Presence { .. }) => inputs,
        _ if is_pager => inputs.into_iter().map(|step| Step::only_in_test(step.test)).collect(),
        Command::Eval { .. } => vec![Step::only_in_test(TestStep::of(playwright::of_command(command, None)))],
        _ => Vec::from_iter(begun.step.map(|step| Step { test: test_of(command, inputs, located), ..step })),
    };
    let now = context.session.tabs.current();
    let (tab, address) = match command {
        Command::View { .. } | Command::TabNew { .. } => (now.map(|tab| tab.number), None),
        Command::TabSelect { number, .. } => (Some(*number), now.map(|tab| tab.location().url)),
        Command::TabClose { number } => (number.or(begun.tab), None),
        _ => (begun.tab, begun.address),
    };
    let resume = address.filter(|url| url.starts_with("http")).map(|url| playwright::open(&url));
    let secrets = history.variables.redactor();
    history.blocks.retain(|block| request.blocks.contains(&block.id));
    for step in steps {
        history.left_out += usize::from(step.is_only_in_test && !is_pager);
        history.blocks.extend(step.blocks);
        let lines = step.lines.into_iter().map(|line| line.without_credentials(&mut history.variables));
        let lines = lines.map(|line| line.masked(&secrets)).collect();
        let mut test = TestStep { tab, open_tabs: begun.open_tabs.clone(), ..step.test };
        test.edit(|_, text| history.variables.masked(text));
        // Few tests start with this step, so a credential in its address takes no variable's name yet.
        test.resume.clone_from(&resume);
        history.push(Step { lines, test, blocks: history.blocks.clone(), ..step })
    }
}

/// For a command that is no action. `inputs` are those that it has sent, and `located` is what it has found.
fn test_of(command: &Command, mut inputs: Vec<Step>, located: Option<Located>) -> TestStep {
    match (command, inputs.pop(), &located) {
        (Command::Download(asked), Some(click), _) => {
            TestStep { download: Some(asked.path.as_deref().map(Code::path).unwrap_or_default()), ..click.test }
        }
        (Command::Download(asked), None, Some(link)) => {
            TestStep::of(vec![playwright::of_link_download(link, asked.path.as_deref())])
        }
        (&Command::Wait { until: Until::Millis(millis), .. }, ..) => {
            TestStep { patience: Duration::from_millis(millis), ..TestStep::of(playwright::of_command(command, None)) }
        }
        _ => TestStep::of(playwright::of_command(command, located.as_ref())),
    }
}

/// For a uid where no `--in` can go with it.
pub(super) fn name_alone(target: &Target, page: &Arc<Document>, uids: &mut Uids) -> Option<Target> {
    let Target::Uid(uid) = target else { return Some(target.clone()) };
    let UidStatus::Live(id) = uids.check(*uid, page) else { return None };
    block_in_place(|| page.lone_naming(id)).map(|naming| Target::Name { role: naming.role, name: naming.name })
}
