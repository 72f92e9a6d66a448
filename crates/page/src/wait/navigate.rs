//! Going to another page, and getting a stuck one going again.

use std::time::Duration;

use browse_protocol::{Code, Error};
use serde_json::{Value, json};

use crate::network::log::text;
use crate::tabs::tab::send;
use crate::{After, Cursor, Deadline, Fault, Notice, Settled, Tab, short_url};

/// A page that cannot answer the simplest call in this time is taken to be stuck.
const PULSE: Duration = Duration::from_millis(1000);
/// The browser announces a navigation or a download within this time of agreeing to it.
const ANNOUNCEMENT: Duration = Duration::from_millis(1000);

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

impl Tab {
    pub async fn navigate(
        &self,
        travel: Navigation<'_>,
        wait: bool,
        deadline: Deadline,
    ) -> Result<NavigationOutcome, Fault> {
        self.session.shared().leaving = true;
        let arrival = self.depart_and_arrive(travel, wait, deadline).await;
        self.session.shared().leaving = false;
        arrival
    }

    async fn depart_and_arrive(
        &self,
        travel: Navigation<'_>,
        wait: bool,
        deadline: Deadline,
    ) -> Result<NavigationOutcome, Fault> {
        let (mark, before) = (self.log_position(), self.location());
        let since = self.session.timeline().now();
        let (method, params) = match travel {
            Navigation::To(url) => ("Page.navigate", json!({ "url": url })),
            Navigation::Reload => ("Page.reload", json!({})),
            Navigation::Back => ("Page.navigateToHistoryEntry", self.history_entry(-1, deadline).await?),
            Navigation::Forward => ("Page.navigateToHistoryEntry", self.history_entry(1, deadline).await?),
        };
        // A move within the document is like an action: a router may fetch and draw the next screen.
        self.begin_action();
        let reply: Value = match self.ask(self.channel.call(method, params), deadline).await {
            Err(Fault::Timeout(_)) => return Err(self.give_up_loading(travel)),
            reply => reply?,
        };
        if let (Navigation::To(url), Some(cause)) = (travel, reply["errorText"].as_str()) {
            if cause == "net::ERR_ABORTED" {
                return self.aborted(url, reply["isDownload"] == true, since, deadline).await;
            }
            // The error page arrives just after this reply; the next command must not meet it half way.
            self.await_move(&before, deadline).await;
            if self.state().status.is_none_or(|status| status < 400) {
                return Err(load_failure(url, cause).into());
            }
        } else if !matches!(travel, Navigation::To(_)) || reply["loaderId"].is_string() {
            self.await_move(&before, deadline).await;
        }
        if self.await_navigation(deadline.with_reserve()).await?.is_some() {
            return Err(self.give_up_loading(travel));
        }
        let now = self.location();
        if let Some(cause) = &now.failure {
            return Err(load_failure(&now.url, cause).into());
        }
        let after = if now.load == before.load { After::Action } else { After::Load };
        Ok(NavigationOutcome::Page(if wait {
            self.settle(after, mark, None, deadline).await?
        } else {
            Settled::default()
        }))
    }

    async fn await_move(&self, before: &crate::Location, deadline: Deadline) {
        let moved = || {
            let now = self.location();
            (now.load != before.load || now.url != before.url).then_some(())
        };
        self.session.until(deadline.within(ANNOUNCEMENT), moved).await;
    }

    async fn history_entry(&self, step: i64, deadline: Deadline) -> Result<Value, Fault> {
        let history: Value = self.ask(self.channel.call("Page.getNavigationHistory", json!({})), deadline).await?;
        let index = usize::try_from(history["currentIndex"].as_i64().unwrap_or(0) + step).ok();
        // A new tab's blank first entry is not a page that the user has been on.
        let visited = |index: &usize| *index > 0 || history["entries"][0]["url"] != "about:blank";
        let Some(entry) = index.filter(visited).and_then(|index| history["entries"].get(index)) else {
            let which = if step < 0 { "earlier" } else { "later" };
            return Err(Fault::failed(
                Code::NavigationFailed,
                format!("this tab has no {which} page; open an address instead"),
            ));
        };
        if !browse_protocol::url::is_allowed(text(&entry["url"])) {
            return Err(Fault::failed(
                Code::UrlDenied,
                "that page of the history is not a web page; open an address instead",
            ));
        }
        Ok(json!({ "entryId": entry["id"] }))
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
        let ended = |notice: &Notice| matches!(notice, Notice::Downloaded { .. } | Notice::DownloadFailed { .. });
        let done = || {
            (self.session.timeline().notices_since(since).iter().any(ended) || self.session.is_interrupted())
                .then_some(())
        };
        let waited = self.session.until(deadline, done).await;
        waited.map(|()| NavigationOutcome::Download).ok_or_else(|| Fault::Timeout("the download, which goes on".into()))
    }

    /// While a navigation is pending, the tab answers nothing.
    fn give_up_loading(&self, travel: Navigation<'_>) -> Fault {
        send(&self.channel, "Page.stopLoading", json!({}));
        let pending = self.state().frames.top_mut().navigating.take();
        let url = match travel {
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
        let pulse = self.call("Runtime.evaluate", json!({ "expression": "0" }), Deadline::after(PULSE)).await;
        !matches!(pulse, Err(Fault::Timeout(_) | Fault::Crashed | Fault::TabClosed))
    }

    /// After a timeout: stops the script that the page is spinning in, if it is. Returns whether it was.
    pub async fn terminate_hung_script(&self) -> bool {
        self.cancel_navigation();
        if self.is_responsive().await {
            return false;
        }
        self.call("Runtime.terminateExecution", json!({}), Deadline::after(PULSE)).await.is_ok()
    }
}

pub fn load_failure(url: &str, cause: &str) -> Error {
    let name = cause.trim_start_matches("net::");
    let (what, advice) = match name {
        "ERR_NAME_NOT_RESOLVED" | "ERR_NAME_RESOLUTION_FAILED" => {
            ("no such host", "check its spelling and the network")
        }
        "ERR_CONNECTION_REFUSED" => ("connection refused", "check that the server is running on that port"),
        "ERR_INTERNET_DISCONNECTED" => ("no network", "check the connection"),
        "ERR_UNSAFE_PORT" => ("Chrome never connects to that port", "serve it on another"),
        "ERR_TOO_MANY_REDIRECTS" => ("it redirects in a circle", "try `browse cookies clear`"),
        "ERR_SSL_PROTOCOL_ERROR" => ("the server does not speak TLS", "try http://"),
        "ERR_ABORTED" => ("the server sent no page", "the tab still shows its last one"),
        "ERR_INVALID_AUTH_CREDENTIALS" => ("it wants a user name and password", "give --http-auth"),
        _ if name.starts_with("ERR_CERT_") => ("its certificate does not verify", "if you trust it, pass --insecure"),
        _ if name.contains("PROXY") || name.contains("TUNNEL") => ("the proxy failed", "check --proxy"),
        _ => ("the request failed", "check the address and try again"),
    };
    let cause = browse_view::escape(cause);
    Error::new(Code::NavigationFailed, format!("{} did not load: {what} ({cause}); {advice}", short_url(url)))
}
