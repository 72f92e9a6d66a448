//! The two ways into an action: a new one, and the answer to the dialog that stopped one.

use std::sync::Arc;

use browse_page::Tab;
use browse_protocol::{Act, Target, Verb, ViewOptions};
use browse_view::Fit;

use super::check::{Subject, check_focus};
use super::entered::field_to_set;
use super::observe::observe;
use super::outcome::ActionOutcome;
use super::pending::PendingAction;
use super::perform::{check_arguments, perform};
use super::resolve::resolve;
use super::streak::{Attempt, LONGEST_STREAK, Streak};
use crate::context::{CommandContext, Memory};
use crate::failure::{Failure, Refusal};
use crate::history::{self, Draft};
use crate::inbox::Phase;
use crate::outcome::{Note, Verdict};
use crate::page_view::freshness;

pub(crate) async fn act(context: &mut CommandContext<'_>, act: &Act) -> Result<ActionOutcome, Failure> {
    check_arguments(&act.action)?;
    let tab = context.tab()?;
    // What an action that failed has left.
    tab.input_log().take();
    let subject = match &act.target {
        Some(target) => resolve(context, &tab, target, act.within.as_ref(), &act.action, freshness(&act.view)).await?,
        None if act.action.verb() == Verb::Type => {
            check_focus(&tab, tab.reader().read(freshness(&act.view), context.deadline).await?, context.deadline)
                .await?
        }
        None => Subject::page(tab.reader().read(freshness(&act.view), context.deadline).await?),
    };
    let is_password = subject.field.as_ref().is_some_and(|field| field.secret);
    if is_password {
        context.session.secrets.note_input(&act.action, &subject.before.document);
    }
    let (attempt, before) = (Attempt::new(act, subject.id), subject.before.clone());
    let in_vain = context.memory.streak.as_ref().map_or(0, |streak| streak.length_for(&attempt, &before));
    if in_vain >= LONGEST_STREAK && act.action.verb().spec().is_click && !act.force {
        return Err(Refusal::NoProgress { repeats: in_vain }.into());
    }

    context.session.tabs.state.check_not_interrupted()?;
    context.memory.uids.catch_up(&before.document);
    let Memory { entered, uids, .. } = &mut *context.memory;
    if !act.force {
        entered.check(&act.action, subject.id, &before.document, uids)?;
    }
    let own_field = field_to_set(&act.action, subject.id, &before.document, uids);
    let draft = Draft::new(context, &tab, act, &before.document, subject.id, is_password);
    if let Some(recording) = context.session.recording() {
        recording.before_change(act.action.text().filter(|_| !is_password)).await;
    }
    let mut pending = begin(context, &tab, &subject, act).await?;
    let earlier = context.memory.inbox.skip_notices();
    pending.since = earlier.end;
    let input = perform(context, &mut pending, &subject, act).await;
    let observed = observe(context, pending, input).await;
    let mut outcome = observed.inspect_err(|_| context.memory.inbox.rewind_notices(earlier.start))?;
    outcome.earlier = context.session.tabs.state.timeline().notices(earlier);

    if let (Some(Target::Name { name, .. }), Some(id)) = (&act.target, subject.id)
        && before.document.fit(id, name) == Fit::Partial
    {
        let element = before.document.element(id).map(|element| element.as_printed());
        let is_told = outcome.details.idle_target.is_some() && act.action.verb().spec().is_click;
        outcome.details.notes.extend(element.filter(|_| !is_told).map(|(role, name)| Note::Matched { role, name }));
    }

    let after = outcome.details.changes.as_ref().map(|changes| &*changes.after);
    let Memory { entered, uids, .. } = &mut *context.memory;
    let own_field = own_field
        .map(|(uid, was)| (uid, Some(was).filter(|_| !outcome.details.notes.iter().any(Note::is_other_value))));
    entered.update(&act.action, subject.id, (&before.document, after), own_field, uids);
    Box::pin(draft.record(context, act, &outcome)).await;

    context.memory.streak = None;
    if matches!(outcome.verdict, Verdict::Unchanged | Verdict::Unknown(_)) {
        let length = in_vain + 1;
        context.memory.streak = Some(Streak { attempt, length, page: before });
        outcome.repeats = (length >= LONGEST_STREAK).then_some(length);
    }
    Ok(outcome)
}

/// Records how things stand before the input.
async fn begin(
    context: &mut CommandContext<'_>,
    tab: &Arc<Tab>,
    subject: &Subject,
    act: &Act,
) -> Result<PendingAction, Failure> {
    let watched = match &act.watch {
        Some(source) => Some((source.clone(), tab.runtime().eval(source, context.deadline).await?.to_json())),
        None => None,
    };
    context.memory.inbox.end_phase(tab, Phase::Idle);
    let mut pending = PendingAction {
        element: subject.element.clone(),
        watched,
        ..PendingAction::begin(&context.session.tabs, tab, subject.before.clone(), &act.view)
    };
    pending.baseline.verb = Some(act.action.verb());
    pending.baseline.target = subject.id;
    pending.baseline.waits = !act.no_wait;
    Ok(pending)
}

pub(crate) async fn answer_dialog(
    context: &mut CommandContext<'_>,
    accept: bool,
    text: Option<&str>,
    view: &ViewOptions,
) -> Result<ActionOutcome, Failure> {
    let state = &context.session.tabs.state;
    let dialog = state.dialog().ok_or(Refusal::NoDialog)?;
    if text.is_some() && dialog.kind != "prompt" {
        return Err(Refusal::DialogTakesNoText((&dialog).into()).into());
    }
    let tab = context.any_tab()?;
    let mut pending = context.memory.suspended.take().unwrap_or_else(|| PendingAction::already_sent(&tab));
    pending.view = view.clone();
    pending.since = state.timeline().now();
    state.answer_dialog(accept, text, context.deadline).await?;
    pending.tab.pointer().disarm_input_guards();
    pending.tab.pointer().release_keys();
    let outcome = observe(context, pending, Ok(())).await?;
    Box::pin(history::record_answer(context, &dialog.kind, accept, text, &outcome)).await;
    Ok(outcome)
}
