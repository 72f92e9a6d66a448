//! Answers for a session that has no page, given without starting a browser for nothing.

use browse_protocol::{Code, Command, Error, Format, PageUse, Reply, Request, Target};

use crate::ledger::Loss;

const OPEN: &str = "open one with `browse <url>`";

/// Whether the command makes sense whatever has become of the last page.
pub fn ignores_last_page(request: &Request) -> bool {
    request.options.take_tab.is_some() || request.command.traits().page == PageUse::Independent
}

/// The answer to a command that cannot run without a page. `None` for one that can.
pub fn answer(request: &Request, loss: Option<Loss>, next_uid: u64) -> Option<Result<Reply, Error>> {
    let error = |code, message: String| Some(Err(Error::new(code, message)));
    if ignores_last_page(request) {
        return None;
    }
    if let Some(loss) = loss {
        return error(Code::PageLost, format!("{}; open it again with `browse <url>`", loss.cause()));
    }
    match &request.command {
        command if command.traits().page == PageUse::CurrentOrBlank => None,
        Command::Tabs if request.format == Format::Json => Some(Ok(Reply::new(r#"{"tabs":[]}"#))),
        Command::Tabs => Some(Ok(Reply::new("no tabs"))),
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
