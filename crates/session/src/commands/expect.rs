//! `expect`.

use std::sync::Arc;
use std::time::{Duration, Instant};

use browse_page::{After, Fault, Freshness, Tab};
use browse_protocol::{Expectation, Target};
use browse_view::{Document, ElementId, Scope, has_words, unread_part};

use crate::context::CommandContext;
use crate::failure::Failure;
use crate::history::playwright;
use crate::locate;

/// Without `--timeout`. The step before has waited for the page to settle, so this covers only what it could not see.
const PATIENCE: Duration = Duration::from_secs(2);
const POLL_INTERVAL: Duration = Duration::from_millis(50);

pub(crate) struct Checked {
    pub expectation: Expectation,
    pub finding: Finding,
}

pub(crate) enum Finding {
    Holds,
    /// The text appeared after the last step began, and has gone again.
    CameAndWent,
    Fails {
        document: Arc<Document>,
        scope: Option<Scope>,
    },
    /// There are this many.
    Miscounted(usize),
    /// The text was not seen, but may be in this part of the page.
    Unproved(String),
    /// What `--in` names is not there, so nothing can be said of its text.
    NoScope(Failure),
}

pub(crate) async fn expect(context: &mut CommandContext<'_>, expectation: &Expectation) -> Result<Checked, Failure> {
    let patience = context.deadline.soft_limit(PATIENCE);
    loop {
        let started = Instant::now();
        let finding = match test(context, expectation).await {
            // The page was replaced while it was being read.
            Err(Failure::Page(Fault::Gone)) if !patience.passed() => None,
            finding => Some(finding?),
        };
        // A read that would run past the deadline would hide the finding behind a timeout.
        let pause = started.elapsed().max(POLL_INTERVAL);
        let is_last = patience.left() <= 3 * pause;
        match finding {
            Some(finding) if is_last || matches!(finding, Finding::Holds | Finding::CameAndWent) => {
                Box::pin(note_area(context, expectation)).await;
                return Ok(Checked { expectation: expectation.clone(), finding });
            }
            _ => context.pause(patience.within(pause)).await?,
        }
    }
}

/// Tells the history which element `--in` has named.
async fn note_area(context: &mut CommandContext<'_>, expectation: &Expectation) -> Option<()> {
    let (Expectation::Text { within, .. } | Expectation::Count { within, .. }) = expectation else { return None };
    let (within, tab) = (within.as_ref()?, context.any_tab().ok()?);
    let scope = locate::scope(context, &tab, &tab.last_snapshot()?.document, Some(within)).await.ok()??;
    context.memory.history.note_located(playwright::area(&tab, scope.element(), context.deadline).await);
    Some(())
}

async fn test(context: &mut CommandContext<'_>, expectation: &Expectation) -> Result<Finding, Failure> {
    let tab = context.any_tab()?;
    // A page that is still loading lacks every text.
    if tab.has_unread_navigation() {
        tab.waiter().settle(After::Load, tab.logs().log_position(), None, context.deadline).await?;
    }
    let document = context.read(&tab, Freshness::Current).await?.document.clone();
    let (text, gone, within) = match expectation {
        Expectation::Url(part) if address_holds(&tab.location().url, part) => return Ok(Finding::Holds),
        Expectation::Url(_) => return Ok(Finding::Fails { document, scope: None }),
        Expectation::Count { text, count, within } => {
            return match counted(context, &tab, &document, text.as_deref(), within.as_ref()).await {
                Err(failure) if failure.is_miss() => Ok(Finding::NoScope(failure)),
                Err(failure) => Err(failure),
                Ok((found, _)) if count.map_or(found == 0, |count| count != found) => Ok(Finding::Miscounted(found)),
                Ok((_, unread)) => Ok(unread.filter(|_| count.is_some()).map_or(Finding::Holds, Finding::Unproved)),
            };
        }
        Expectation::Text { text, gone, within } => (text, *gone, within.as_ref()),
    };
    let scope = match locate::scope(context, &tab, &document, within).await {
        Err(failure) if failure.is_miss() => return Ok(Finding::NoScope(failure)),
        scope => scope?,
    };
    Ok(if document.contains_text_in(text, scope.as_ref()) != gone {
        // A text that the last action has removed did not merely scroll away.
        let has_left = || context.memory.before_actions.last().is_some_and(|before| before.contains_text(text));
        let unread = match gone {
            true if has_left() => unread_part(&document, scope.as_ref()),
            true => locate::undrawn(context, &tab, &document, scope.as_ref(), None).await,
            false => None,
        };
        unread.map_or(Finding::Holds, Finding::Unproved)
    } else if !gone && scope.is_none() && has_flashed(context, &tab, text) {
        Finding::CameAndWent
    } else {
        Finding::Fails { document, scope }
    })
}

/// How many lines or records there are, and words for a part of the page that was not read.
async fn counted(
    context: &mut CommandContext<'_>,
    tab: &Tab,
    document: &Arc<Document>,
    text: Option<&str>,
    within: Option<&Target>,
) -> Result<(usize, Option<String>), Failure> {
    let Some(Target::Records { conditions, within }) = within else {
        let scope = locate::scope(context, tab, document, within).await?;
        let found = document.count_lines_or_records(text.unwrap_or_default(), scope.as_ref());
        return Ok((found, locate::undrawn(context, tab, document, scope.as_ref(), None).await));
    };
    let records = locate::records_where(context, tab, document, conditions, within.as_deref()).await?.records;
    let has_text = |&record: &ElementId| {
        text.is_none_or(|text| document.contains_text_in(text, document.scope_of(record).as_ref()))
    };
    let scope = locate::scope(context, tab, document, within.as_deref()).await?;
    Ok((
        records.into_iter().filter(has_text).count(),
        locate::undrawn(context, tab, document, scope.as_ref(), None).await,
    ))
}

/// Whether the last step brought a message with this text, which has gone again.
pub(crate) fn has_flashed(context: &CommandContext<'_>, tab: &Tab, text: &str) -> bool {
    let messages = context.session.tabs.state.timeline().messages_since(tab.number, context.memory.last_step);
    messages.iter().any(|message| message.gone && has_words(&message.text, text))
}

/// A part that starts a path is not looked for in the query: `/login?next=/account` is not `/account`.
pub(crate) fn address_holds(address: &str, part: &str) -> bool {
    let query =
        address.find('?').map(|start| start..address[start..].find('#').map_or(address.len(), |end| start + end));
    let is_in_query = |at: usize| part.starts_with('/') && query.as_ref().is_some_and(|query| query.contains(&at));
    address.match_indices(part).any(|(at, _)| !is_in_query(at))
}

#[cfg(test)]
mod tests {
    use super::address_holds;

    #[test]
    fn a_path_is_not_found_in_the_query_that_only_leads_back_to_it() {
        assert!(!address_holds("http://shop.test/login?next=/account", "/account"));
        assert!(address_holds("http://shop.test/login?next=/account", "next=/account"));
        assert!(address_holds("http://shop.test/account?tab=1", "/account?tab=1"));
        assert!(address_holds("http://shop.test/?v=2#/account", "/account"));
    }
}
