//! `window show` and `window hide`. Chrome cannot gain or lose its window while it runs, so it is restarted, and every
//! session in it is carried over. The others reopen their tabs with their next command.

use std::sync::Arc;

use browse_cdp::Launch;
use browse_protocol::policy::{self, ConfinedServer, Restrictions};
use browse_protocol::{Code, Command, Error, Request, Window, limits};
use tokio::time::timeout;

use super::connect::Connected;
use super::entry::{ConnectedSession, SessionEntry};
use super::registry::Registry;
use crate::browsers::BrowserSource;
use crate::saved::PageLoss;

impl Registry {
    /// Restarts the launched browser unless it is as `window` asks. The caller must hold the entry's `queue` lock.
    pub(super) async fn switch_window(
        &self,
        entry: &SessionEntry,
        request: &Request,
        window: &Window,
    ) -> Result<(), Error> {
        let server = request.from_confined_server.then(ConfinedServer::default);
        policy::check(&window.traits(), &Restrictions { server, ..Restrictions::default() })
            .map_err(|refusal| refusal.into_error(browse_view::escape))?;
        // The live page needs no restart, and closing it leaves a browser that had its window from the start as it is.
        let has_live_page = entry.connected().is_some_and(|connected| connected.session.summary().has_live_page);
        if window.web || !window.show && has_live_page && entry.state.lock().shown.is_none() {
            return Ok(());
        }
        if !window.show && request.browser.headed {
            let message = "--headed or CAVEMAN_BROWSE_HEADFUL asks for a window; drop it to hide the window";
            return Err(Error::new(Code::OptionConflict, message));
        }
        // The person may have quit the browser.
        let shown = entry.connected().filter(|_| entry.state.lock().shown.is_some());
        if let Some(connected) = shown {
            connected.browser.detect_exit().await;
            if connected.browser.connection.is_closed() {
                self.carry_over(entry, &connected, Vec::new(), None).await;
            }
        }
        let Connected::Session(connected, _) = self.connect(entry, request).await? else { return Ok(()) };
        let Some(running) = connected.browser.launched.as_ref().map(|launched| &launched.launch) else { return Ok(()) };
        if running.headed == window.show {
            return Ok(());
        }
        if window.show
            && connected.session.summary().tabs == 0
            && self.saved.record(&entry.name).is_none_or(|record| record.targets.is_empty())
        {
            return Err(Error::new(Code::NoPage, "no page is open; open one with `browse <url>`"));
        }
        let display = if window.show { window.display.clone() } else { Vec::new() };
        let wanted = Launch { headed: window.show, display, ..running.clone() };
        if window.show {
            wanted.try_out(limits::DEFAULT_TIMEOUT).await?;
        }

        let mut others = self.entries();
        others.retain(|other| other.name != entry.name && other.state.lock().source == Some(BrowserSource::Launched));
        let mut turns = Vec::new();
        for other in &others {
            turns.push(timeout(limits::MIN_START_TIMEOUT, other.queue.lock()).await.map_err(|_| is_busy(other))?);
        }
        let mut leaving = vec![(entry, connected.clone())];
        for other in &others {
            leaving.extend(self.connected_in_browser(other, request).await.map(|connected| (&**other, connected)));
        }
        let by_hand = if window.show { Vec::new() } else { self.tabs_opened_by_hand(entry, &leaving).await };
        self.carry_over(entry, &connected, by_hand, None).await;
        for (other, connected) in &leaving[1..] {
            self.carry_over(other, connected, Vec::new(), Some(&entry.name)).await;
        }
        if window.show {
            let mut state = entry.state.lock();
            state.shown = state.carried.as_ref().map(|carried| (carried.addresses.clone(), carried.current));
        }
        for (_, connected) in &leaving {
            // A browser that is shutting down no longer holds back what a confined session's pages send as they go.
            if connected.session.summary().options.allowed_hosts.is_some() {
                connected.session.close().await;
            }
        }
        self.browsers.restart(wanted).await
    }

    /// None for a session that has nothing in the running browser.
    async fn connected_in_browser(&self, entry: &SessionEntry, like: &Request) -> Option<Arc<ConnectedSession>> {
        if let Some(connected) = entry.connected().filter(|connected| !connected.browser.connection.is_closed()) {
            return Some(connected);
        }
        if entry.state.lock().carried.is_some() || self.saved.record(&entry.name)?.targets.is_empty() {
            return None;
        }
        // It has had no command since this daemon took over from another.
        let (session, (browser, options)) = (entry.name.clone(), Default::default());
        match self.connect(entry, &Request { session, browser, options, command: Command::Tabs, ..like.clone() }).await
        {
            Ok(Connected::Session(connected, _)) => Some(connected),
            Ok(Connected::NoPage(_)) | Err(_) => None,
        }
    }

    /// The addresses of the tabs that share the session's cookies and belong to no session.
    async fn tabs_opened_by_hand(
        &self,
        entry: &SessionEntry,
        sessions: &[(&SessionEntry, Arc<ConnectedSession>)],
    ) -> Vec<String> {
        let records = self.saved.records();
        let context = records.get(&entry.name).and_then(|record| record.context.as_deref());
        let mut owned: Vec<String> = sessions.iter().flat_map(|(_, it)| it.session.summary().targets).collect();
        owned.extend(records.values().flat_map(|record| record.targets.clone()));
        let Some((_, connected)) = sessions.first() else { return Vec::new() };
        let tabs = connected.browser.tabs_in(context).await.unwrap_or_default().into_iter();
        tabs.filter(|(id, url)| !owned.contains(id) && url.starts_with("http")).map(|(_, url)| url).collect()
    }

    async fn carry_over(
        &self,
        entry: &SessionEntry,
        connected: &ConnectedSession,
        by_hand: Vec<String>,
        asked_by: Option<&str>,
    ) {
        let mut carried = connected.session.carry_over().await;
        if let Some(cookie_backup) = &connected.cookie_backup {
            cookie_backup.finish().await;
        }
        carried.asked_by = asked_by.map(str::to_owned);
        carried.addresses.extend(by_hand);
        // If the daemon ends before the tabs are open again, they are lost.
        let _ = entry.update_record(&self.saved, |record| record.lose_tabs(PageLoss::BrowserEnded));
        let mut state = entry.state.lock();
        // The person has closed the window.
        if let Some(shown) = state.shown.take().filter(|_| carried.addresses.is_empty()) {
            (carried.addresses, carried.current) = shown;
        }
        state.carried = Some(carried);
    }
}

fn is_busy(entry: &SessionEntry) -> Error {
    let name = browse_view::quote(&entry.name);
    let message = format!("the browser must restart, and session {name} is running a command in it; try again later");
    Error::new(Code::OptionConflict, message)
}
