//! Calls one of the page's WebMCP tools as an action: the call takes the place of the input.

use browse_page::{Fault, Tool};
use browse_protocol::ViewOptions;
use serde_json::Value;

use super::observe::observe;
use super::outcome::ActionOutcome;
use super::pending::PendingAction;
use crate::context::CommandContext;
use crate::failure::{Failure, Refusal, ToolMiss};
use crate::inbox::Phase;
use crate::outcome::Note;
use crate::page_view::freshness;
use crate::schema::{self, Checked};

pub(crate) async fn call_tool(
    context: &mut CommandContext<'_>,
    name: &str,
    input: &str,
    view: &ViewOptions,
) -> Result<ActionOutcome, Failure> {
    let input = match serde_json::from_str(input) {
        Ok(object @ Value::Object(_)) => object,
        parsed => return Err(Refusal::Tool(ToolMiss::NoObject(parsed.err().map(|cause| cause.to_string()))).into()),
    };
    let tab = context.tab()?;
    let before = context.read(&tab, freshness(view)).await?;
    let tool = find(tab.tools().list().0, name).map_err(Refusal::Tool)?;
    let checked = match &tool.declared.input_schema {
        Some(schema) => schema::check(schema, &input).await,
        None => Checked::Fits,
    };
    let unchecked = match checked {
        Checked::Fits => None,
        Checked::Unchecked(why) => Some(Note::InputUnchecked(why)),
        Checked::Differs(problems) => return Err(Refusal::Tool(ToolMiss::Input { tool, problems }).into()),
    };

    context.session.tabs.state.check_not_interrupted()?;
    context.memory.uids.catch_up(&before.document);
    // It may set values on purpose.
    context.memory.entered.forget();
    context.memory.streak = None;
    context.memory.inbox.end_phase(&tab, Phase::Idle);
    let mut pending = PendingAction::begin(&context.session.tabs, &tab, before, view);
    let earlier = context.memory.inbox.skip_notices();
    pending.since = earlier.end;
    pending.trace.notes.extend(unchecked);
    let invoked = tab.tools().invoke(&tool, input, context.deadline).await;
    pending.trace.sent = !matches!(invoked, Err(Fault::Refused { .. }));
    let sent = invoked.map(|invocation| pending.tool = Some((tool, invocation)));
    let observed = observe(context, pending, sent.map_err(Failure::from)).await;
    let mut outcome = observed.inspect_err(|_| context.memory.inbox.rewind_notices(earlier.start))?;
    outcome.earlier = context.session.tabs.state.timeline().notices(earlier);
    Ok(outcome)
}

/// The page's own tool comes before a frame's of that name, so that an embedded site cannot take its input.
fn find(tools: Vec<Tool>, name: &str) -> Result<Tool, ToolMiss> {
    let (mut named, others): (Vec<_>, Vec<_>) = tools.into_iter().partition(|tool| tool.declared.name == name);
    match named.first() {
        None => Err(ToolMiss::Unknown { name: name.to_owned(), others }),
        Some(first) if first.frame.is_some() && named.len() > 1 => Err(ToolMiss::InSeveralFrames(named)),
        Some(_) => Ok(named.swap_remove(0)),
    }
}
