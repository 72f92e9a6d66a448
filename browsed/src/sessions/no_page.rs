//! Answers for a session that has no page, so that no browser is started only to report that.

use browse_protocol::{Code, Command, DaemonOutcome, Error, PageUse, Request, Target};

use crate::saved::PageLoss;

const OPEN: &str = "open one with `browse <url>`";

/// Whether the request can run whatever has happened to the session's last page.
pub fn is_page_independent(request: &Request) -> bool {
    request.options.take_tab.is_some() || request.command.traits().page == PageUse::Independent
}

/// The answer to a command that cannot run without a page. `None` for one that can.
pub fn answer(request: &Request, loss: Option<PageLoss>, next_uid: u64) -> Option<Result<DaemonOutcome, Error>> {
    let error = |code, message: String| Some(Err(Error::new(code, message)));
    if is_page_independent(request) {
        return None;
    }
    if let Some(loss) = loss {
        return error(Code::PageLost, format!("{}; {}", loss.cause(), loss.advice()));
    }
    match &request.command {
        command if command.traits().page == PageUse::CurrentOrBlank => None,
        Command::Tabs => Some(Ok(DaemonOutcome::NoTabs)),
        Command::Act(act) => match act.target {
            Some(Target::Uid(uid)) if (1..next_uid).contains(&uid) => {
                error(Code::StaleUid, format!("uid {uid} was on a page that is gone; {OPEN}"))
            }
            Some(Target::Uid(uid)) => {
                error(Code::UnknownUid, format!("there is no uid {uid}, as no page is open; {OPEN}"))
            }
            _ => error(Code::NoPage, format!("no page is open; {OPEN}")),
        },
        _ => error(Code::NoPage, format!("no page is open; {OPEN}")),
    }
}
