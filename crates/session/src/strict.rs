//! `--strict`: what is odd about the page that a command has left. `present/strict.rs` adds what is odd about the
//! command's own result.

use browse_page::{Freshness, LogPosition, RequestEntry, Tab};
use browse_protocol::{Action, Command, Inputs, Probe, Request, Strictness};
use browse_view::PageMessage;
use tokio::task::block_in_place;

use crate::context::CommandContext;
use crate::locate;
use crate::outcome::PageError;

pub(crate) enum Oddity {
    Page(PageMessage),
    /// An exception or a failed request while the page loaded.
    Loading(PageError),
    NoMatch(String),
}

/// Where the current tab's log stood before a command.
pub(crate) struct Watch(Option<(u32, LogPosition)>);

impl Watch {
    pub fn begin(context: &mut CommandContext<'_>, request: &Request) -> Self {
        let tabs = &context.session.tabs;
        if loads(&request.command)
            || request.command.traits().changes_page && !matches!(request.command, Command::Probe(_))
        {
            context.memory.last_step = tabs.state.timeline().now();
        }
        Self(tabs.current().map(|tab| (tab.number, tab.logs().log_position())))
    }

    pub async fn finish(self, context: &mut CommandContext<'_>, request: &Request) -> Vec<Oddity> {
        let command = &request.command;
        if request.strict == Strictness::Off || !depends_on_page(command) {
            return Vec::new();
        }
        let tabs = &context.session.tabs;
        // A page that cannot be read has a verdict or an error that says so.
        let Some(tab) = tabs.current().filter(|_| tabs.state.dialog().is_none()) else { return Vec::new() };
        let Ok(page) = tab.reader().read(Freshness::Current, context.final_read_deadline()).await else {
            return Vec::new();
        };

        let minds_wall = request.strict == Strictness::All && !only_fills(command);
        let is_odd = |message: &PageMessage| match message {
            PageMessage::HttpError(_) | PageMessage::Captcha => true,
            PageMessage::SignInWall => minds_wall,
            _ => false,
        };
        let messages = browse_view::page_messages(&page.document).into_iter();
        let mut oddities: Vec<_> = messages.filter(is_odd).map(Oddity::Page).collect();
        if loads(command) {
            let mark = self.0.filter(|(number, _)| *number == tab.number).map(|(_, mark)| mark);
            oddities.extend(load_errors(&tab, mark.unwrap_or_default()).map(Oddity::Loading));
        }
        let view = command.clone().view_mut().map(std::mem::take).unwrap_or_default();
        if let Some(query) = view.query
            && let Ok(scope) = locate::scope(context, &tab, &page.document, view.within.as_ref()).await
            && !block_in_place(|| page.document.answers(&query, scope.as_ref()))
        {
            oddities.push(Oddity::NoMatch(query));
        }
        oddities
    }
}

fn loads(command: &Command) -> bool {
    use Command::*;
    matches!(command, View { url: Some(_), .. } | TabNew { url: Some(_), .. } | Back(_) | Forward(_) | Reload(_))
}

/// The commands that say why a page is broken, such as `console` and `network`, work on a broken one.
fn depends_on_page(command: &Command) -> bool {
    use Command::*;
    loads(command)
        || matches!(
            command,
            View { .. } | Read { .. } | Extract(_) | Eval { .. } | Get { .. } | Screenshot(_) | Pdf { .. }
        )
        || matches!(command, Act(_) | Batch(_) | Dialog { .. } | Wait { .. } | Expect(_) | TabSelect { .. })
        || matches!(command, CallTool { .. } | Probe(self::Probe::NetChange(_)))
}

/// Whoever fills in a sign-in form knows that it is there.
fn only_fills(command: &Command) -> bool {
    match command {
        Command::Act(act) => matches!(
            act.action,
            Action::Fill { submit: false, .. } | Action::Type { submit: false, .. } | Action::Check | Action::Uncheck
        ),
        Command::Batch(batch) => matches!(batch.inputs, Inputs::Fields { submit: false, .. }),
        _ => false,
    }
}

/// A missing picture or icon changes no data, and the page's own status is reported as an HTTP error.
fn load_errors(tab: &Tab, mark: LogPosition) -> impl Iterator<Item = PageError> {
    let matters = |request: &RequestEntry| request.failed() && ["fetch", "xhr", "script"].contains(&&*request.kind);
    let thrown = tab.logs().exceptions_since(mark).into_iter().map(|entry| PageError::Uncaught(entry.text));
    thrown
        .chain(tab.logs().requests_since(mark).into_iter().filter(matters).map(Box::new).map(PageError::FailedRequest))
}
