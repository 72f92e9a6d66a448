//! `cookies`: lists the session's cookies, or clears them.

use browse_cdp::CdpError;
use browse_cdp::cookies::{self, Cookie};
use browse_page::{Deadline, Fault};

use crate::context::CommandContext;
use crate::failure::Failure;

pub(crate) struct CookieList {
    pub matching: Vec<Cookie>,
    pub total: usize,
    /// Values are logins, so they are printed only on request.
    pub with_values: bool,
}

pub(crate) struct CookiesCleared(pub usize);

/// `filter` is part of a name or a domain.
pub(crate) async fn list(
    context: &CommandContext<'_>,
    filter: Option<&str>,
    with_values: bool,
) -> Result<CookieList, Failure> {
    let mut matching = all(context).await?;
    let (total, wanted) = (matching.len(), filter.unwrap_or_default().to_lowercase());
    matching.retain(|cookie| [&cookie.name, &cookie.domain].iter().any(|text| text.to_lowercase().contains(&wanted)));
    Ok(CookieList { matching, total, with_values })
}

pub(crate) async fn clear(context: &CommandContext<'_>) -> Result<CookiesCleared, Failure> {
    let (count, session) = (all(context).await?.len(), context.session);
    in_time(context.deadline, cookies::clear(&session.connection.root(), session.browser_context.as_deref())).await?;
    Ok(CookiesCleared(count))
}

pub(super) async fn all(context: &CommandContext<'_>) -> Result<Vec<Cookie>, Fault> {
    let session = context.session;
    in_time(context.deadline, cookies::get(&session.connection.root(), session.browser_context.as_deref())).await
}

pub(super) async fn in_time<T>(
    deadline: Deadline,
    work: impl Future<Output = Result<T, CdpError>>,
) -> Result<T, Fault> {
    let outcome = tokio::time::timeout_at(deadline.at(), work).await;
    Ok(outcome.map_err(|_| Fault::Timeout("the browser's cookies and storage".into()))??)
}
