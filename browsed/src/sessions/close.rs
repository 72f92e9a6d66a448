//! Ending sessions: for `close`, for the daemon's exit, and for a handover to a new daemon.

use std::collections::BTreeMap;
use std::sync::Arc;

use browse_cdp::Lease;
use browse_protocol::{Closed, Request, limits};
use futures_util::future::join_all;
use tokio::time::timeout;

use super::entry::SessionEntry;
use super::registry::Registry;
use crate::browsers::BrowserSource;
use crate::saved::{PageLoss, SessionRecord};

impl Registry {
    pub async fn close(&self, request: &Request, all: bool) -> Closed {
        let chosen = |name: &String| all || *name == request.session;
        let mut removed = Ok(());
        let (ending, mut names) = {
            let mut entries = self.entries.lock();
            let ending = self.remove_entries(&mut entries, chosen);
            let names: Vec<_> = self.saved.records().into_keys().filter(chosen).collect();
            for name in &names {
                removed = self.saved.remove(name);
            }
            (ending, names)
        };
        names.extend(ending.iter().map(|(entry, _)| entry.name.clone()));
        names.sort();
        names.dedup();
        self.end_all(&ending).await;
        Closed { sessions: names, save_error: removed.err() }
    }

    /// Ends every session's tabs and browser, but remembers its uids and restrictions.
    pub async fn suspend(&self, loss: PageLoss) {
        let ending = self.remove_entries(&mut self.entries.lock(), |_| true);
        self.end_all(&ending).await;
        for (entry, _) in ending.iter().filter(|(entry, _)| self.saved.record(&entry.name).is_some()) {
            let _ = self.saved.update(&entry.name, |record| {
                record.lose_tabs(loss);
                (record.context, record.lease) = (None, None);
            });
        }
    }

    pub async fn hand_over(&self) {
        for entry in self.entries() {
            let _ = entry.connected().map(|connected| entry.save_progress(&connected, &self.saved));
            entry.close();
        }
        wind_up(&self.entries()).await;
        self.browsers.hand_over().await;
    }

    /// Whether a person may be at work, at a window or on a live page.
    pub async fn is_attended(&self) -> bool {
        self.entries().iter().filter_map(|entry| entry.connected()).any(|it| it.session.summary().is_watched)
            || self.browsers.shows_window().await
    }

    fn remove_entries(
        &self,
        entries: &mut BTreeMap<String, Arc<SessionEntry>>,
        chosen: impl Fn(&String) -> bool,
    ) -> Vec<(Arc<SessionEntry>, SessionRecord)> {
        let (ending, staying) = std::mem::take(entries).into_iter().partition(|(name, _)| chosen(name));
        *entries = staying;
        let with_record = |(name, entry): (String, Arc<SessionEntry>)| {
            entry.close();
            (entry, self.saved.record(&name).unwrap_or_default())
        };
        ending.into_iter().map(with_record).collect()
    }

    async fn end_all(&self, ending: &[(Arc<SessionEntry>, SessionRecord)]) {
        wind_up(ending.iter().map(|(entry, _)| entry)).await;
        // A browser that is shutting down no longer holds back what the pages of a confined session send as they go.
        let (confined, free): (Vec<_>, Vec<_>) = ending
            .iter()
            .partition(|(entry, record)| record.options.allowed_hosts.is_some() && entry.connected().is_some());
        join_all(confined.iter().map(|(entry, record)| self.end(entry, record))).await;
        // Stop the launched browser next. That closes its tabs, and the final cookie backup should be taken while they
        // are still open.
        self.release(&BrowserSource::Launched).await;
        join_all(free.iter().map(|(entry, record)| self.end(entry, record))).await;
        let sources: Vec<_> = ending.iter().filter_map(|(entry, _)| entry.state.lock().source.clone()).collect();
        join_all(sources.iter().map(|source| self.release(source))).await;
    }

    async fn end(&self, entry: &SessionEntry, record: &SessionRecord) {
        let connected = entry.connected();
        let mut tabs = record.targets.as_slice();
        if let Some(connected) = &connected {
            if !connected.browser.connection.is_closed() {
                tabs = &[];
            }
            let _ = timeout(limits::MIN_START_TIMEOUT, connected.session.close()).await;
        }
        let source = entry.state.lock().source.clone();
        match (source, &record.lease) {
            (Some(BrowserSource::Grid { address, .. }), Some(lease)) if connected.is_none() => {
                Lease::resume(&address, lease).release().await;
            }
            (Some(source), None) if !tabs.is_empty() || record.context.is_some() => {
                if let Ok(Some(browser)) = self.browsers.find(&source, limits::MIN_START_TIMEOUT).await {
                    browser.discard(tabs, record.context.as_slice()).await;
                }
            }
            _ => {}
        }
    }
}

async fn wind_up<'a>(entries: impl IntoIterator<Item = &'a Arc<SessionEntry>>) {
    let sessions: Vec<_> = entries.into_iter().filter_map(|entry| entry.connected()).collect();
    join_all(sessions.iter().map(|connected| connected.session.wind_up())).await;
}
