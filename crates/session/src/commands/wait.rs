//! `wait`.

use std::time::{Duration, Instant};

use browse_page::{After, Deadline, Evaluated, Fault, Freshness, Tab};
use browse_protocol::{Code, Until, ViewOptions};

use browse_view::{has_words, unread_part};

use crate::context::CommandContext;
use crate::failure::{Failure, Refusal};
use crate::inbox::Phase;
use crate::outcome::OpenDialog;
use crate::page_view::{self, PageView, is_asked_for};
use crate::present::budget::FOUND_TEXT_TOKENS;

const POLL_INTERVAL: Duration = Duration::from_millis(40);

pub(crate) struct Waited {
    pub end: WaitEnd,
    pub time: Duration,
    pub view: Option<PageView>,
}

pub(crate) enum WaitEnd {
    Paused {
        millis: u64,
    },
    /// It opened during a pause.
    Dialog(OpenDialog),
    Found,
    FoundAndGone,
    Gone,
    /// The text may be in this part of the page.
    NotSeen {
        unread: String,
    },
    At {
        url: String,
    },
    True(Evaluated),
}

pub(crate) async fn wait(
    context: &mut CommandContext<'_>,
    until: &Until,
    options: &ViewOptions,
) -> Result<Waited, Failure> {
    let started = Instant::now();
    let end = poll(context, until).await?;
    let mut waited = Waited { end, time: started.elapsed(), view: None };
    let tab = context.session.tabs.current().filter(|_| !matches!(waited.end, WaitEnd::Dialog(_)));
    let Some(tab) = tab else { return Ok(waited) };
    let options = match (until, &waited.end) {
        _ if is_asked_for(options) => Some(options.clone()),
        (Until::Text(text), WaitEnd::Found) if context.wants_views => Some(ViewOptions {
            query: Some(format!("\"{}\"", text.replace('"', " "))),
            budget: options.budget.or(Some(FOUND_TEXT_TOKENS)),
            ..options.clone()
        }),
        _ => None,
    };
    match options {
        Some(options) => waited.view = Some(page_view::take(context, &tab, &options, true).await?),
        None => context.memory.inbox.end_phase(&tab, Phase::Waiting),
    }
    Ok(waited)
}

async fn poll(context: &CommandContext<'_>, until: &Until) -> Result<WaitEnd, Failure> {
    let mut last_error = None;
    loop {
        let started = Instant::now();
        match (test(context, until).await, context.session.tabs.current()) {
            (Ok(Some(end)), _) => return Ok(end),
            (Ok(None) | Err(Failure::Page(Fault::Gone | Fault::TabClosed)), _) => last_error = None,
            // `app.ready` throws until there is an `app`.
            (Err(Failure::Page(Fault::Threw { error, is_syntax_error: false })), _) => last_error = Some(error.message),
            (Err(Failure::Page(Fault::Failed(error))), _) if error.code == Code::EvalFailed => {
                last_error = Some(error.message)
            }
            // The fault names what holds the page up: a server, or a script.
            (Err(Failure::Page(fault @ Fault::Timeout(_))), Some(tab))
                if tab.pending_navigation().is_some() || !tab.navigator().is_responsive().await =>
            {
                return Err(fault.into());
            }
            (Err(Failure::Page(Fault::Timeout(_))), _) => {}
            (Err(failure), _) => return Err(failure),
        }
        // A page that is slow to read is given as long again to get on with its work.
        context.pause(context.deadline.within(started.elapsed().max(POLL_INTERVAL))).await?;
        if context.deadline.passed() {
            let url = context.any_tab()?.location().url;
            return Err(Refusal::WaitTimedOut { until: until.clone(), url, last_error }.into());
        }
    }
}

async fn test(context: &CommandContext<'_>, until: &Until) -> Result<Option<WaitEnd>, Failure> {
    let has_text = async |tab: &Tab, text: &str| {
        Ok::<_, Failure>(context.read(tab, Freshness::Current).await?.document.contains_text(text))
    };
    Ok(match until {
        Until::Millis(millis) => Some(pause(context, *millis).await?),
        Until::Text(text) => {
            let tab = context.any_tab()?;
            if has_text(&tab, text).await? {
                return Ok(Some(WaitEnd::Found));
            }
            // A toast can come and go between two reads.
            let messages = context.memory.inbox.unread_messages(&tab);
            messages
                .iter()
                .any(|message| message.gone && has_words(&message.text, text))
                .then_some(WaitEnd::FoundAndGone)
        }
        Until::Gone(text) => {
            let page = context.read(&*context.any_tab()?, Freshness::Current).await?;
            let end = unread_part(&page.document, None).map_or(WaitEnd::Gone, |unread| WaitEnd::NotSeen { unread });
            (!page.document.contains_text(text)).then_some(end)
        }
        Until::Url(part) => {
            let tab = context.any_tab()?;
            if !tab.location().url.contains(part) {
                return Ok(None);
            }
            if tab.has_unread_navigation() {
                tab.waiter().settle(After::Load, tab.logs().log_position(), None, context.deadline).await?;
            }
            Some(WaitEnd::At { url: tab.location().url })
        }
        Until::Js(source) => {
            let value = context.tab()?.runtime().eval(source, context.deadline).await?;
            value.is_truthy().then_some(WaitEnd::True(value))
        }
    })
}

async fn pause(context: &CommandContext<'_>, millis: u64) -> Result<WaitEnd, Failure> {
    let time = Duration::from_millis(millis);
    if time > context.deadline.left() {
        return Err(Refusal::PauseOverTimeout.into());
    }
    match context.pause(Deadline::after(time)).await {
        Ok(()) => Ok(WaitEnd::Paused { millis }),
        Err(Fault::Dialog(dialog)) => Ok(WaitEnd::Dialog((&dialog).into())),
        Err(fault) => Err(fault.into()),
    }
}
