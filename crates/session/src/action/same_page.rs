//! Gathers the evidence about an action that stayed on its page: the difference, and every effect that no tree shows.

use std::sync::Arc;

use browse_page::{Deadline, Fault, Freshness, PageSnapshot, RequestEntry, Settled};
use browse_protocol::Verb;
use browse_view::{DiffOptions, Difference, Document};
use tokio::task::block_in_place;

use super::effects::{Effect, Evidence};
use super::flashed;
use super::json_diff::differences;
use super::outcome::{Changes, Details};
use super::pending::PendingAction;
use super::readback::{Expectation, ReadBack};
use crate::context::{CommandContext, Memory};
use crate::failure::{ElementRef, Failure};
use crate::inbox::Phase;
use crate::outcome::{Kept, Note, PageError};
use crate::page_view::busy_note;
use crate::present::budget::tokens_beside_diff;

const MOST_RESTYLINGS: usize = 3;
const MOST_TOASTS: usize = 8;

pub(crate) async fn compare(
    context: &mut CommandContext<'_>,
    action: &mut PendingAction,
    (before, after): (&PageSnapshot, &Arc<PageSnapshot>),
    settled: &Settled,
    details: &mut Details,
) -> Result<Evidence, Failure> {
    let tab = action.tab.clone();
    let redrawn = block_in_place(|| context.memory.uids.catch_up_with_action(&after.document, action.baseline.target));
    if let (Some(expectation), Some(redrawn)) = (&mut action.trace.expectation, redrawn)
        && let Ok(element) = tab.runtime().element(redrawn, context.deadline).await
    {
        expectation.move_to(element);
    }
    let read_back = match &action.trace.expectation {
        Some(expectation) => expectation.read_back(&tab, context.deadline).await?,
        None => ReadBack::default(),
    };
    let notices = context.memory.inbox.read_notices();
    let mut messages = context.memory.inbox.read_messages(&tab);
    // A list tells screen readers of each place that an item passes.
    let is_narrated = action.baseline.verb == Some(Verb::Drag) && !after.document.announcers().is_empty();
    messages.retain(|message| !(is_narrated && message.live && message.gone));
    let toasts = messages.iter().filter(|message| message.live && !message.gone).take(MOST_TOASTS);
    let announced = toasts.map(|message| message.text.clone()).collect();
    let flashed = block_in_place(|| flashed::sort(messages, &before.document, &after.document));
    let mut evidence = Evidence {
        notices,
        messages: [&flashed.came_and_went[..], &flashed.faint, &flashed.outside_tree].concat(),
        still_busy: settled.busy.is_some(),
        ..Evidence::default()
    };
    let is_met_elsewhere = |expectation: &Expectation| expectation.is_met_elsewhere(&before.document, &after.document);
    let kept = read_back.kept.filter(|kept| {
        matches!(kept, Kept::Reformatted(_)) && !matches!(action.baseline.verb, Some(Verb::Select | Verb::Set))
            || !action.trace.expectation.as_ref().is_some_and(is_met_elsewhere)
    });
    let notes = &mut details.notes;
    notes.append(&mut action.trace.notes);
    notes.extend(kept.map(Note::Kept));
    notes.extend([
        Note::Notices(evidence.notices.clone()),
        Note::CameAndWent(flashed.came_and_went),
        Note::Appeared(flashed.outside_tree),
        Note::PageErrors(page_errors(action, settled)),
    ]);
    notes.extend(busy_note(settled));
    evidence.effects = effects_outside_tree(action, context.deadline).await?;

    let (old, new) = (&before.document, &after.document);
    context.memory.inbox.end_phase(&tab, Phase::Idle);
    let options = DiffOptions {
        reserved: tokens_beside_diff(notes, &evidence.effects, context.memory.inbox.unreported()),
        behind: track_overlay(context.memory, old, new),
        announced,
        ..diff_options(action, after)
    };
    let mut diff = block_in_place(|| Difference::new(old, new, options.clone(), &context.memory.uids));
    let attached = action.trace.attached.take().filter(|names| !diff.mentions(new, names));
    evidence.effects.extend(attached.map(Effect::FilesAttached));
    evidence.tree_changed = !diff.is_empty();
    if !evidence.tree_changed && evidence.effects.is_empty() {
        // With nothing else to show for the action, even a spinner or a highlight is worth reporting.
        notes.push(Note::CameAndWent(flashed.faint));
        evidence.effects = faint_effects(action, after, read_back.changed);
    }
    let mut compared = new.clone();
    if !evidence.shows_a_change() && after.may_miss_changes_since(before) {
        // A few regions cannot prove that the rest is the same.
        let whole = tab.reader().read(Freshness::Whole, context.final_read_deadline()).await?;
        block_in_place(|| context.memory.uids.catch_up(&whole.document));
        let options = DiffOptions { ignore: [&options.ignore[..], &whole.self_updating].concat(), ..options };
        diff = block_in_place(|| Difference::new(old, &whole.document, options, &context.memory.uids));
        compared = whole.document.clone();
        evidence.tree_changed = !diff.is_empty();
    }
    evidence.unresponsive_frame = tab.has_unresponsive_frame();
    let (effects, watched) = (evidence.effects.clone(), action.watched.is_some());
    details.changes = Some(Changes { effects, difference: diff, before: old.clone(), after: compared, watched });
    Ok(evidence)
}

fn diff_options(action: &PendingAction, after: &PageSnapshot) -> DiffOptions {
    let (verb, target) = (action.baseline.verb, action.baseline.target);
    let key_moved_focus = verb == Some(Verb::Press) && (target.is_none() || after.document.focused() != target);
    let announcers = if verb == Some(Verb::Drag) { after.document.announcers() } else { Vec::new() };
    DiffOptions {
        budget: action.view.budget,
        target,
        ignore: [&after.self_updating[..], &announcers].concat(),
        by_hover: after.by_hover.clone(),
        focus: verb == Some(Verb::Focus) || key_moved_focus,
        urls: action.view.urls,
        after_choice: matches!(verb, Some(Verb::Select | Verb::Set)),
        after_entry: matches!(verb, Some(Verb::Fill | Verb::Type)),
        ..DiffOptions::default()
    }
}

/// Remembers the page that an overlay hides. Returns the page that was hidden until now, if one was.
fn track_overlay(memory: &mut Memory, old: &Arc<Document>, new: &Document) -> Option<Arc<Document>> {
    let behind = memory.behind_overlay.take();
    if new.is_only_overlay() {
        memory.behind_overlay = if old.is_only_overlay() { behind.clone() } else { Some(old.clone()) };
    }
    behind
}

async fn effects_outside_tree(action: &PendingAction, deadline: Deadline) -> Result<Vec<Effect>, Fault> {
    let (tab, mut effects) = (&action.tab, Vec::new());
    let (old, new) = (action.baseline.location.url.clone(), tab.location().url);
    effects.extend((old != new).then_some(Effect::Address { old, new }));
    effects.extend(action.trace.scrolled.map(Effect::ScrolledTo));
    if let Some(old) = &action.trace.scroll_positions
        && tab.pointer().scroll_state(action.element.as_ref(), deadline).await.is_ok_and(|new| new != *old)
    {
        effects.push(Effect::Scrolled);
    }
    if let Some((source, old)) = &action.watched {
        match tab.runtime().eval(source, deadline).await {
            Ok(new) => {
                let (first, more) = differences(old, &new.to_json());
                effects.extend(first.into_iter().map(Effect::Watched));
                effects.extend((more > 0).then_some(Effect::MoreWatched(more)));
            }
            Err(Fault::Threw { error, .. } | Fault::Failed(error)) => {
                effects.push(Effect::WatchFails { old: old.clone(), error: error.message })
            }
            Err(fault) => return Err(fault),
        }
    }
    Ok(effects)
}

/// Effects that are reported only when there are no others.
fn faint_effects(action: &PendingAction, after: &PageSnapshot, value_changed: bool) -> Vec<Effect> {
    if let (Some(id), true) = (action.baseline.target, value_changed) {
        return vec![Effect::NewValue(ElementRef::new(&after.document, id))];
    }
    if let Some(editor) = action.before.as_ref().and_then(|before| after.document.reformatted_editor(&before.document))
    {
        return vec![Effect::NewValue(ElementRef::new(&after.document, editor))];
    }
    // Typing into a field restyles it whether or not anything comes of it.
    if action.trace.expectation.is_some() || action.baseline.verb == Some(Verb::Focus) {
        return Vec::new();
    }
    let restyled = after.restyled.iter().take(MOST_RESTYLINGS);
    restyled
        .map(|(_, text, change)| Effect::Restyled { text: text.clone(), change: change.clone() })
        .chain((after.restyled.len() > MOST_RESTYLINGS).then_some(Effect::MoreRestyled))
        .collect()
}

/// The exceptions and failed requests that the action caused.
pub(crate) fn page_errors(action: &PendingAction, settled: &Settled) -> Vec<PageError> {
    let mut thrown = action.tab.logs().errors_since(action.mark);
    thrown.dedup_by(|a, b| a.text == b.text);
    // The policy of a page that the action has led to is not about the action.
    thrown.retain(|entry| !entry.is_blocked || action.tab.location().load == action.baseline.location.load);
    let error = |entry: browse_page::ConsoleEntry| match entry.is_blocked {
        true => PageError::Blocked(entry.text),
        false => PageError::Uncaught(entry.text),
    };
    let failed = requests_of(action, settled).into_iter().filter(RequestEntry::failed);
    thrown.into_iter().map(error).chain(failed.map(Box::new).map(PageError::FailedRequest)).collect()
}

/// The action's requests that may have changed something on the server, so that repeating it would do that twice.
pub(crate) fn sent_requests(action: &PendingAction, settled: &Settled) -> Vec<RequestEntry> {
    requests_of(action, settled).into_iter().filter(|request| request.method != "GET" && !request.failed()).collect()
}

/// The requests that the action made, as against the page's own polling, and a new page's images.
fn requests_of(action: &PendingAction, settled: &Settled) -> Vec<RequestEntry> {
    let same_page = action.tab.location().load == action.baseline.location.load;
    let mut requests = action.tab.logs().requests_since(action.mark);
    requests.retain(|request| match request.kind.as_str() {
        "fetch" | "xhr" => settled.fetched.iter().any(|url| request.url.starts_with(url)),
        "script" | "stylesheet" | "document" | "image" => same_page,
        _ => false,
    });
    requests
}
