//! `open`, `back`, `forward`, `reload` and `snapshot`.

use std::sync::Arc;

use browse_page::{After, Fault, Navigation, NavigationOutcome, Tab, without_credentials};
use browse_protocol::ViewOptions;

use crate::context::CommandContext;
use crate::failure::Failure;
use crate::inbox::Phase;
use crate::outcome::{Destination, Note, TabChange, Verdict};
use crate::page_view::{self, PageView, busy_note, is_asked_for};

#[derive(Default)]
pub(crate) struct Visit {
    /// `navigated` for a move through the history, or `dialog`.
    pub verdict: Option<Verdict>,
    pub notes: Vec<Note>,
    /// None when a dialog is open, or the address was a download.
    pub view: Option<PageView>,
}

pub(crate) async fn navigate(
    context: &mut CommandContext<'_>,
    travel: Navigation<'_>,
    options: &ViewOptions,
    wait: bool,
) -> Result<Visit, Failure> {
    let tab = match travel {
        Navigation::To(_) => context.session.tabs.current(),
        Navigation::Back | Navigation::Forward | Navigation::Reload => Some(context.any_tab()?),
    };
    let mut notes = Vec::new();
    let last_url = tab.as_ref().map(|tab| tab.location().url).unwrap_or_default();
    let (tab, travel) = match tab {
        None => (context.session.tabs.open(context.deadline).await?, travel),
        Some(tab) => prepare_to_leave(context, tab, travel, &last_url, &mut notes).await?,
    };
    load(context, &tab, travel, options, wait, notes).await
}

/// Nothing that the old page does may keep the user from the next. A stuck tab is replaced by a new one.
async fn prepare_to_leave<'t>(
    context: &CommandContext<'_>,
    tab: Arc<Tab>,
    travel: Navigation<'t>,
    last_url: &'t str,
    notes: &mut Vec<Note>,
) -> Result<(Arc<Tab>, Navigation<'t>), Fault> {
    let tabs = &context.session.tabs;
    if let Some(dialog) = tabs.state.dialog() {
        tabs.state.answer_dialog(false, None, context.deadline).await?;
        notes.push(Note::DialogDismissed((&dialog).into()));
    }
    let crashed = tab.has_crashed();
    tab.navigator().cancel_navigation();
    // A page that opens another dialog at once would do so for ever.
    if tab.navigator().is_responsive().await && tabs.state.dialog().is_none() {
        return Ok((tab, travel));
    }
    let travel = match travel {
        Navigation::Reload => Navigation::To(last_url),
        Navigation::To(_) => travel,
        Navigation::Back | Navigation::Forward if crashed => return Err(Fault::Crashed),
        Navigation::Back | Navigation::Forward => {
            tab.navigator().terminate_hung_script().await;
            return Ok((tab, travel));
        }
    };
    tabs.close(&tab, context.deadline).await;
    let fresh = tabs.open(context.deadline).await?;
    notes.push(Note::TabReplaced { old: tab.number, new: fresh.number, crashed });
    Ok((fresh, travel))
}

pub(crate) async fn load(
    context: &mut CommandContext<'_>,
    tab: &Tab,
    travel: Navigation<'_>,
    options: &ViewOptions,
    wait: bool,
    notes: Vec<Note>,
) -> Result<Visit, Failure> {
    context.memory.streak = None;
    context.memory.before_actions.clear();
    context.memory.inbox.end_phase(tab, Phase::Leaving);
    let mut visit = Visit { notes, ..Visit::default() };
    let settled = match tab.navigator().navigate(travel, wait, context.deadline).await {
        Ok(NavigationOutcome::Page(settled)) => settled,
        Ok(NavigationOutcome::Download) => return Ok(visit),
        Err(Fault::Dialog(dialog)) => return Ok(Visit { verdict: Some(Verdict::Dialog((&dialog).into())), ..visit }),
        Err(fault) => {
            context.memory.done_before_failure = visit.notes;
            return Err(fault.into());
        }
    };
    let url = without_credentials(&tab.location().url);
    match travel {
        Navigation::To(asked) if asked.starts_with("http") && !is_same_address(asked, &url) => {
            visit.notes.push(Note::Redirected { url });
        }
        Navigation::To(_) => {}
        Navigation::Back | Navigation::Forward | Navigation::Reload => {
            visit.verdict = Some(Verdict::Navigated(Destination { url, tab: TabChange::None }));
        }
    }
    visit.notes.extend(busy_note(&settled));
    match page_view::take_after_load(context, tab, options, false).await? {
        Ok(view) => visit.view = Some(view),
        Err(dialog) => visit.verdict = Some(Verdict::Dialog(dialog)),
    }
    Ok(visit)
}

/// `asked` is false for the view that comes with another command, which a script does not print.
pub(crate) async fn snapshot(
    context: &mut CommandContext<'_>,
    options: &ViewOptions,
    wait: bool,
    asked: bool,
) -> Result<Visit, Failure> {
    match current_page(context, options, wait, asked || is_asked_for(options)).await {
        // It may also open while the page is being read.
        Err(Failure::Page(Fault::Dialog(dialog))) => {
            Ok(Visit { verdict: Some(Verdict::Dialog((&dialog).into())), ..Visit::default() })
        }
        visit => visit,
    }
}

async fn current_page(
    context: &mut CommandContext<'_>,
    options: &ViewOptions,
    wait: bool,
    asked: bool,
) -> Result<Visit, Failure> {
    let tab = context.any_tab()?;
    if let Some(dialog) = context.session.tabs.state.dialog() {
        return Err(Fault::Dialog(dialog).into());
    }
    let mut notes = Vec::new();
    // A script or a timer may have started a navigation since the last command.
    if wait && tab.has_unread_navigation() {
        notes.extend(busy_note(
            &tab.waiter().settle(After::Load, tab.logs().log_position(), None, context.deadline).await?,
        ));
    }
    context.check_page(&tab)?;
    Ok(Visit { verdict: None, notes, view: Some(page_view::take(context, &tab, options, asked).await?) })
}

fn is_same_address(asked: &str, reached: &str) -> bool {
    let plain = |address: &str| {
        let mut url = url::Url::parse(&without_credentials(address)).ok()?;
        url.set_fragment(None);
        // Chrome and the `url` crate escape slightly different characters.
        Some(url::form_urlencoded::parse(url.as_str().as_bytes()).into_owned().collect::<Vec<_>>())
    };
    plain(asked) == plain(reached)
}
