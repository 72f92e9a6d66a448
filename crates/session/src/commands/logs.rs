//! `console` and `network`.

use browse_page::{ConsoleEntry, RequestEntry};

use super::network::Masker;
use crate::context::CommandContext;
use crate::failure::{Failure, Refusal};

pub(crate) struct Log<Entry> {
    pub entries: Vec<Entry>,
    /// How many older entries were not kept.
    pub dropped: u64,
    /// It is matched against the lines as they are printed.
    pub filter: Option<String>,
}

pub(crate) struct Console {
    pub log: Log<ConsoleEntry>,
    /// The tab's address, and the `visit` of a message that came now.
    pub page: (String, u64),
}

pub(crate) struct ResponseBody(pub String);

pub(crate) async fn console(
    context: &CommandContext<'_>,
    filter: &Option<String>,
    only_errors: bool,
    clear: bool,
) -> Result<Console, Failure> {
    let tab = context.any_tab()?;
    let (mut entries, dropped) = tab.logs().console(clear, context.deadline).await;
    entries.retain(|entry| !only_errors || entry.is_error());
    Ok(Console { log: Log { entries, dropped, filter: filter.clone() }, page: tab.logs().console_page() })
}

pub(crate) fn network(
    context: &CommandContext<'_>,
    filter: &Option<String>,
    only_failed: bool,
    clear: bool,
) -> Result<Log<RequestEntry>, Failure> {
    let (mut entries, dropped) = context.any_tab()?.logs().requests(clear);
    entries.retain(|entry| !only_failed || entry.failed());
    for entry in &mut entries {
        entry.url = Masker::new(Vec::new()).text(&entry.url);
    }
    Ok(Log { entries, dropped, filter: filter.clone() })
}

pub(crate) async fn response_body(context: &CommandContext<'_>, number: u64) -> Result<ResponseBody, Failure> {
    let body = context.any_tab()?.logs().response_body(number, context.deadline).await?;
    Ok(ResponseBody(String::from_utf8(body).map_err(|error| Refusal::BodyNotText { bytes: error.as_bytes().len() })?))
}
