//! `cookies`: lists the session's cookies, or clears them.

use browse_cdp::CdpError;
use browse_cdp::cookies::{self, Cookie};
use browse_page::{Deadline, Fault};
use browse_protocol::{Code, Error};

use crate::context::CommandContext;
use crate::failure::Failure;

pub(crate) struct CookieList {
    pub matching: Vec<Cookie>,
    pub total: usize,
    /// Values are logins, so they are printed only on request.
    pub with_values: bool,
}

pub(crate) struct CookiesCleared {
    pub count: usize,
    /// The one host whose cookies went, when the rest are not ours to clear.
    pub host: Option<String>,
}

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
    let (mut cookies, session) = (all(context).await?, context.session);
    let (root, browser_context) = (session.connection.root(), session.browser_context.as_deref());
    if !session.tabs.state.browser.foreign_cookies {
        in_time(context.deadline, cookies::clear(&root, browser_context)).await?;
        return Ok(CookiesCleared { count: cookies.len(), host: None });
    }
    let url = session.tabs.current().and_then(|tab| url::Url::parse(&tab.location().url).ok());
    let Some(host) = url.as_ref().and_then(url::Url::host_str) else {
        let message =
            "this browser's cookies are its owner's, so only the current site's are cleared; open that site first";
        return Err(Fault::from(Error::new(Code::InvalidArguments, message)).into());
    };
    cookies.retain(|cookie| cookie.goes_to(host));
    in_time(context.deadline, cookies::remove(&root, browser_context, cookies.clone())).await?;
    let left = all(context).await?;
    Ok(CookiesCleared {
        count: cookies.iter().filter(|cookie| !left.contains(cookie)).count(),
        host: Some(host.into()),
    })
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
