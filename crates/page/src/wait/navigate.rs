//! Navigation, and recovering a page that does not respond.

use std::time::Duration;

use browse_cdp::NetError;
use browse_protocol::{Code, Error};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::calls::send;
use crate::{After, Cursor, Deadline, Fault, Navigator, Notice, Settled, short_url};

/// A page that cannot answer the simplest call in this time is taken to be stuck.
const RESPONSIVENESS_CHECK: Duration = Duration::from_millis(1000);
/// How long after the reply to a navigation call its commit event may arrive.
const NAVIGATION_COMMIT: Duration = Duration::from_millis(1000);

#[derive(Debug, Clone, Copy)]
pub enum Navigation<'a> {
    To(&'a str),
    Back,
    Forward,
    Reload,
}

#[derive(Debug)]
pub enum NavigationOutcome {
    Page(Settled),
    /// The address was a file. The tab shows what it showed before.
    Download,
}

/// The reply to `Page.navigate`. The other ways to navigate reply with no fields.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Navigated {
    /// None for a navigation within the document.
    loader_id: Option<String>,
    error_text: Option<String>,
    is_download: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct History {
    current_index: i64,
    entries: Vec<HistoryEntry>,
}

#[derive(Deserialize)]
struct HistoryEntry {
    id: i64,
    url: String,
}

impl Navigator {
    pub async fn navigate(
        &self,
        navigation: Navigation<'_>,
        wait: bool,
        deadline: Deadline,
    ) -> Result<NavigationOutcome, Fault> {
        self.session.set_accept_beforeunload(true);
        let outcome = self.navigate_and_settle(navigation, wait, deadline).await;
        self.session.set_accept_beforeunload(false);
        outcome
    }

    async fn navigate_and_settle(
        &self,
        navigation: Navigation<'_>,
        wait: bool,
        deadline: Deadline,
    ) -> Result<NavigationOutcome, Fault> {
        let (log_start, before) = (self.logs().log_position(), self.location());
        let since = self.session.timeline().now();
        let (method, params) = match navigation {
            Navigation::To(url) => ("Page.navigate", json!({ "url": url })),
            Navigation::Reload => ("Page.reload", json!({})),
            Navigation::Back => ("Page.navigateToHistoryEntry", self.history_entry(-1, deadline).await?),
            Navigation::Forward => ("Page.navigateToHistoryEntry", self.history_entry(1, deadline).await?),
        };
        // A same-document navigation is treated as an action, since a router may fetch and render the next screen.
        self.begin_action();
        let reply: Navigated = match self.parsed_reply(self.channel.call(method, params), deadline).await {
            Err(Fault::Timeout(_)) => return Err(self.stop_loading_on_timeout(navigation)),
            reply => reply?,
        };
        if let (Navigation::To(url), Some(cause)) = (navigation, &reply.error_text) {
            if NetError::classify(cause) == NetError::Aborted {
                return self.aborted(url, reply.is_download, since, deadline).await;
            }
            // The error page arrives just after this reply; wait for it, so that it cannot commit during the next command.
            self.await_commit(&before, deadline).await;
            if self.state().document.status().is_none_or(|status| status < 400) {
                return Err(load_failure(url, cause).into());
            }
        } else if !matches!(navigation, Navigation::To(_)) || reply.loader_id.is_some() {
            self.await_commit(&before, deadline).await;
        }
        if self.waiter().await_navigation(deadline.with_reserve()).await?.is_some() {
            return Err(self.stop_loading_on_timeout(navigation));
        }
        let now = self.location();
        if let Some(cause) = &now.failure {
            return Err(load_failure(&now.url, cause).into());
        }
        let after = if now.load == before.load { After::Action } else { After::Load };
        Ok(NavigationOutcome::Page(if wait {
            self.waiter().settle(after, log_start, None, deadline).await?
        } else {
            Settled::default()
        }))
    }

    async fn await_commit(&self, before: &crate::Location, deadline: Deadline) {
        let moved = || {
            let now = self.location();
            (now.load != before.load || now.url != before.url).then_some(())
        };
        self.session.until(deadline.within(NAVIGATION_COMMIT), moved).await;
    }

    async fn history_entry(&self, step: i64, deadline: Deadline) -> Result<Value, Fault> {
        let history: History =
            self.parsed_reply(self.channel.call("Page.getNavigationHistory", json!({})), deadline).await?;
        let index = usize::try_from(history.current_index + step).ok();
        // A new tab's blank first entry is not a page that the user has been on.
        let visited =
            |index: &usize| *index > 0 || history.entries.first().is_none_or(|first| first.url != "about:blank");
        let Some(entry) = index.filter(visited).and_then(|index| history.entries.get(index)) else {
            let which = if step < 0 { "earlier" } else { "later" };
            return Err(Fault::failed(
                Code::NavigationFailed,
                format!("this tab has no {which} page; open an address instead"),
            ));
        };
        if !browse_protocol::url::is_allowed(&entry.url) {
            return Err(Fault::failed(
                Code::UrlDenied,
                "that page of the history is not a web page; open an address instead",
            ));
        }
        Ok(json!({ "entryId": entry.id }))
    }

    async fn aborted(
        &self,
        url: &str,
        download: bool,
        since: Cursor,
        deadline: Deadline,
    ) -> Result<NavigationOutcome, Fault> {
        let blocked = self.session.timeline().claim_blocked(since);
        if let Some(blocked) = blocked {
            let (url, blocked) = (short_url(url), short_url(&blocked));
            let message =
                format!("{url} leads to {blocked}, which this session may not reach; stay on its allowed hosts");
            return Err(Fault::failed(Code::UrlDenied, message));
        }
        if !download {
            return Err(load_failure(url, "net::ERR_ABORTED").into());
        }
        let ended = |notice: &Notice| {
            matches!(notice, Notice::Downloaded { earlier: false, .. } | Notice::DownloadFailed { earlier: false, .. })
        };
        let done = || {
            (self.session.timeline().notices_since(since).iter().any(ended) || self.session.is_interrupted())
                .then_some(())
        };
        let waited = self.session.until(deadline, done).await;
        waited.map(|()| NavigationOutcome::Download).ok_or_else(|| Fault::Timeout("the download, which goes on".into()))
    }

    /// While a navigation is pending, the tab answers nothing.
    fn stop_loading_on_timeout(&self, navigation: Navigation<'_>) -> Fault {
        send(&self.channel, "Page.stopLoading", json!({}));
        let pending = self.state().frames.top_mut().navigating.take();
        let url = match navigation {
            Navigation::To(url) => url.to_owned(),
            _ => pending.unwrap_or_else(|| self.location().url),
        };
        Fault::Timeout(format!("{} to answer", short_url(&url)))
    }

    /// Stops a pending navigation of the top frame. Chrome holds back all calls to a tab while one is pending.
    pub fn cancel_navigation(&self) {
        if self.state().frames.top_mut().navigating.take().is_some() {
            send(&self.channel, "Page.stopLoading", json!({}));
        }
    }

    /// Whether the page answers a trivial call. It cannot while a navigation is pending.
    pub async fn is_responsive(&self) -> bool {
        let reply =
            self.call("Runtime.evaluate", json!({ "expression": "0" }), Deadline::after(RESPONSIVENESS_CHECK)).await;
        !matches!(reply, Err(Fault::Timeout(_) | Fault::Crashed | Fault::TabClosed))
    }

    /// After a timeout: stops the script that the page is spinning in, if it is. Returns whether it was.
    pub async fn terminate_hung_script(&self) -> bool {
        // A tab that waits for a server is silent too, and its navigation may well succeed.
        if self.pending_navigation().is_some() || self.is_responsive().await {
            return false;
        }
        self.call("Runtime.terminateExecution", json!({}), Deadline::after(RESPONSIVENESS_CHECK)).await.is_ok()
    }
}

pub fn load_failure(url: &str, cause: &str) -> Error {
    let (what, advice) = match NetError::classify(cause) {
        NetError::NameNotResolved => ("no such host", "check its spelling and the network"),
        NetError::ConnectionRefused => ("connection refused", "check that the server is running on that port"),
        NetError::Offline => ("no network", "check the connection"),
        NetError::UnsafePort => ("Chrome never connects to that port", "serve it on another"),
        NetError::TooManyRedirects => {
            ("it redirects in a circle", "try a new --session with --isolated, which has no cookies")
        }
        NetError::TlsProtocol => ("the server does not speak TLS", "try http://"),
        NetError::Aborted => (
            "the server sent no page, or the last page went elsewhere meanwhile",
            "see what the tab shows with a snapshot, or try again",
        ),
        NetError::InvalidCredentials => ("it wants a user name and password", "give --http-auth"),
        NetError::Certificate => ("its certificate does not verify", "if you trust it, pass --insecure"),
        NetError::Proxy => ("the proxy failed", "check --proxy"),
        NetError::Other => ("the request failed", "check the address and try again"),
    };
    let cause = browse_view::escape(cause);
    Error::new(Code::NavigationFailed, format!("{} did not load: {what} ({cause}); {advice}", short_url(url)))
}
