//! After the input: waits for the page, finds out where the tab stands, and has the verdict decided.

use std::sync::Arc;

use browse_page::{After, Fault, Freshness, LogPosition, MissedRelease, Settled, Tab};
use browse_protocol::Verb;
use browse_view::{Document, ElementId, Extent, State};
use tokio::task::block_in_place;

use super::outcome::{ActionOutcome, Changes, Details};
use super::pending::PendingAction;
use super::same_page::{compare, page_errors, sent_requests};
use super::verdict::{Miss, Observed, has_navigated, verdict};
use crate::context::CommandContext;
use crate::failure::{ElementRef, Failure, Refusal};
use crate::outcome::{Destination, Doubt, Note, TabChange, Verdict};
use crate::page_view::{self, busy_note, freshness, is_asked_for};

/// `input` is how sending the input ended.
pub(crate) async fn observe(
    context: &mut CommandContext<'_>,
    mut action: PendingAction,
    input: Result<(), Failure>,
) -> Result<ActionOutcome, Failure> {
    context.memory.inputs_sent += u64::from(action.trace.sent);
    let (mut details, mut settled) = (Details::default(), Settled::default());
    let observed = match input {
        Err(Failure::Page(Fault::Gone)) if !action.trace.sent => Err(Refusal::GoneBeforeInput.into()),
        Ok(()) | Err(Failure::Page(Fault::Gone)) => look(context, &mut action, &mut settled, &mut details).await,
        Err(failure) => Err(failure),
    };
    let was_stopped_by_dialog = matches!(observed, Err(Failure::Page(Fault::Dialog(_))));
    let observed = match observed {
        Err(Failure::Page(fault)) if action.trace.sent => {
            details = Details::default();
            after_fault(context, &action, fault, &mut details).await?
        }
        observed => observed?,
    };

    let verdict = verdict(&action.baseline, &action.trace, &observed).map_err(|miss| match miss {
        Miss::Blocked { url, in_new_tab } => Refusal::LedToBlockedHost { url, in_new_tab },
        Miss::Release => {
            let text = details.changes.take().map(|changes| changes.text(Extent::Brief, &mut context.memory.uids));
            Refusal::ReleaseMissed { difference: text.unwrap_or_default() }
        }
    })?;
    if verdict == Verdict::Unchanged {
        let sent = sent_requests(&action, &settled);
        let target = action.before.as_ref().zip(action.baseline.target);
        let is_click = action.baseline.verb.is_some_and(|verb| verb.spec().is_click);
        let is_dead = is_click && sent.is_empty() && target.is_some_and(|(page, id)| !is_as_wanted(&page.document, id));
        details.notes.extend([Note::Sent(sent)].into_iter().chain(is_dead.then_some(Note::DidNothing)));
        details.idle_target = target.map(|(before, id)| ElementRef::new(&before.document, id));
    }
    if details.changes.is_some() {
        details.notes.extend(
            (action.trace.landing.missed_release == Some(MissedRelease::Replaced))
                .then_some(Note::ReplacedWhilePressed),
        );
    }
    if was_stopped_by_dialog {
        context.memory.suspended = Some(action);
    } else {
        details.tool_end = action.tool_end;
    }
    Ok(ActionOutcome { verdict, details, earlier: Vec::new(), repeats: None })
}

/// A click on a field only gives it the focus, and one on the open tab has nothing left to do.
fn is_as_wanted(document: &Document, id: ElementId) -> bool {
    document.element(id).is_some_and(|element| {
        element.actions.iter().any(|action| action == Verb::Fill.name())
            || [State::Selected, State::Current].into_iter().any(|state| element.has_state(state))
            || element.seen_role() == "radio" && element.has_state(State::Checked)
    })
}

/// Once input has gone out, these faults are facts about the page rather than failures of the command.
async fn after_fault(
    context: &mut CommandContext<'_>,
    action: &PendingAction,
    fault: Fault,
    details: &mut Details,
) -> Result<Observed, Failure> {
    match fault {
        Fault::Dialog(dialog) => Ok(Observed::Dialog((&dialog).into())),
        Fault::TabClosed => return_to_opener(context, action, details).await,
        Fault::Timeout(awaited) => {
            details.notes.extend(action.tab.navigator().terminate_hung_script().await.then_some(Note::ScriptStopped));
            Ok(Observed::Unreadable(Doubt::TimedOut { awaited }))
        }
        Fault::Crashed => Ok(Observed::Unreadable(Doubt::Crashed)),
        fault => Err(fault.into()),
    }
}

async fn look(
    context: &mut CommandContext<'_>,
    action: &mut PendingAction,
    settled: &mut Settled,
    details: &mut Details,
) -> Result<Observed, Failure> {
    let (tab, tabs) = (action.tab.clone(), &context.session.tabs);
    if let Some((tool, invocation)) = &action.tool {
        action.tool_end = Some(tab.tools().end_of(tool, invocation, context.deadline).await?);
        action.tool = None;
    }
    if action.baseline.waits {
        *settled = tab.waiter().settle(After::Action, action.mark, action.element.as_ref(), context.deadline).await?;
    }
    let opened = tabs.all().into_iter().rfind(|new| new.number > action.newest_tab && new.opener == Some(tab.number));
    if let Some(popup) = opened {
        match follow_popup(context, &popup, action, details).await {
            // It did its job and closed, or turned out to be a download.
            Err(Failure::Page(Fault::TabClosed)) => {
                *details = Details::default();
                tab.waiter().settle(After::Action, action.mark, None, context.deadline).await?;
            }
            followed => return followed,
        }
    }
    if let Some(url) = tab.pending_navigation() {
        return Ok(Observed::Unreadable(Doubt::StillLoading { url }));
    }
    if let Some(url) = claim_blocked(context, action) {
        return Ok(Observed::Blocked { url, in_new_tab: false });
    }
    if let (Some(before), false) = (action.before.clone(), has_navigated(&action.baseline, &tab.location())) {
        let after = tab.reader().read(freshness(&action.view), context.final_read_deadline()).await?;
        if !has_navigated(&action.baseline, &tab.location()) {
            let evidence = compare(context, action, (&before, &after), settled, details).await?;
            if is_asked_for(&action.view) {
                details.view = Some(page_view::take(context, &tab, &action.view, true).await?);
            } else if context.wants_views
                && !action.view.quiet
                && details.changes.as_ref().is_some_and(Changes::replace_page)
            {
                details.view = Some(page_view::take(context, &tab, &action.view, false).await?);
                details.left = Some(before.document.clone());
            }
            return Ok(Observed::SamePage(evidence));
        }
    }
    if action.baseline.target.is_some() && tab.location().load == action.baseline.location.load {
        // A router keeps the document, and which uids outlive its redraw depends on what was clicked.
        let after = tab.reader().read(Freshness::Whole, context.final_read_deadline()).await?;
        block_in_place(|| context.memory.uids.catch_up_with_action(&after.document, action.baseline.target));
    }
    details.notes.append(&mut action.trace.notes);
    details.notes.push(Note::PageErrors(page_errors(action, settled)));
    arrive(context, &tab, TabChange::None, settled, action, details).await
}

fn claim_blocked(context: &CommandContext<'_>, action: &PendingAction) -> Option<String> {
    context.session.tabs.state.timeline().claim_blocked(action.since)
}

async fn follow_popup(
    context: &mut CommandContext<'_>,
    popup: &Arc<Tab>,
    action: &mut PendingAction,
    details: &mut Details,
) -> Result<Observed, Failure> {
    let tabs = &context.session.tabs;
    tabs.select(popup);
    let settled = popup.waiter().settle(After::Load, LogPosition::default(), None, context.deadline).await;
    if matches!(settled, Err(Fault::Dialog(_))) {
        // The answer to the dialog will be followed in the new tab.
        *action = PendingAction { before: None, ..PendingAction::already_sent(popup) };
    }
    let settled = settled?;
    if let Some(url) = claim_blocked(context, action) {
        tabs.close(popup, context.deadline).await;
        tabs.state.timeline().mute_tab_notices(popup.number);
        return Ok(Observed::Blocked { url, in_new_tab: true });
    }
    if popup.pending_navigation().is_some() {
        return Ok(Observed::Unreadable(Doubt::NewTabLoading(popup.number)));
    }
    tabs.state.timeline().mute_tab_notices(popup.number);
    details.tab = Some(popup.number);
    arrive(context, popup, TabChange::Opened(popup.number), &settled, action, details).await
}

async fn return_to_opener(
    context: &mut CommandContext<'_>,
    action: &PendingAction,
    details: &mut Details,
) -> Result<Observed, Failure> {
    let tabs = &context.session.tabs;
    let Some(opener) = tabs.current() else { return Ok(Observed::LastTabClosed) };
    tabs.select(&opener);
    tabs.state.timeline().mute_tab_notices(action.tab.number);
    let settled = opener.waiter().settle(After::Load, opener.logs().log_position(), None, context.deadline).await?;
    details.tab = Some(opener.number);
    let change = TabChange::BackToOpener { opener: opener.number, closed: action.tab.number };
    arrive(context, &opener, change, &settled, action, details).await
}

/// Takes the view of the page that the action has led to.
async fn arrive(
    context: &mut CommandContext<'_>,
    tab: &Tab,
    change: TabChange,
    settled: &Settled,
    action: &PendingAction,
    details: &mut Details,
) -> Result<Observed, Failure> {
    let destination = Destination { url: tab.location().url, tab: change };
    context.check_page(tab)?;
    details.notes.extend(busy_note(settled));
    let final_read = context.final_read_deadline();
    let deadline = std::mem::replace(&mut context.deadline, final_read);
    let earlier = context.memory.inbox.unreported().len();
    let view = page_view::take_after_load(context, tab, &action.view, true).await;
    if let Some(page) = tab.last_snapshot().filter(|_| tab.location().load != action.baseline.location.load) {
        context.memory.inbox.forget_parts_of(&page.document, earlier);
    }
    context.deadline = deadline;
    match view? {
        Ok(view) => {
            details.view = Some(view);
            details.left = action.before.as_ref().map(|before| before.document.clone());
            Ok(Observed::OtherPage(destination))
        }
        Err(dialog) => Ok(Observed::Dialog(dialog)),
    }
}
