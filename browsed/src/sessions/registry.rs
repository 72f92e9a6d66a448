//! The table of open sessions, and which browser each one holds.

use std::collections::BTreeMap;
use std::sync::Arc;

use browse_protocol::{Code, Error, Home, limits};
use browse_store::Store;
use parking_lot::Mutex;

use super::entry::SessionEntry;
use crate::browsers::{BrowserPool, BrowserSource};
use crate::saved::{SavedState, SessionRecord};

pub struct Registry {
    pub home: Home,
    pub store: Arc<Store>,
    pub saved: Arc<SavedState>,
    pub browsers: BrowserPool,
    /// Open sessions, and those that a command is trying to open.
    pub(super) entries: Mutex<BTreeMap<String, Arc<SessionEntry>>>,
}

/// Keeps an entry in the table while a command runs or waits in it.
pub(super) struct EntryGuard<'a> {
    registry: &'a Registry,
    pub entry: Arc<SessionEntry>,
}

impl Drop for EntryGuard<'_> {
    fn drop(&mut self) {
        let mut entries = self.registry.entries.lock();
        let mut state = self.entry.state.lock();
        state.commands -= 1;
        if state.commands == 0 && state.source.is_none() {
            entries.retain(|_, entry| !Arc::ptr_eq(entry, &self.entry));
        }
    }
}

impl Registry {
    pub fn new(home: Home) -> Result<Self, Error> {
        let (store, saved) = (Arc::new(Store::open(&home.store())?), Arc::new(SavedState::open(home.sessions_file())));
        let still_open = |(name, record): (String, SessionRecord)| {
            let source = BrowserSource::of(&record.browser, &name).ok();
            (record.has_browser_resources() && record.withheld_address.is_none() && source.is_some())
                .then(|| (name.clone(), SessionEntry::new(&name, source)))
        };
        let entries = Mutex::new(saved.records().into_iter().filter_map(still_open).collect());
        Ok(Self { browsers: BrowserPool::new(home.clone(), saved.clone()), home, store, saved, entries })
    }

    pub fn is_empty(&self) -> bool {
        self.entries.lock().is_empty()
    }

    pub fn entries(&self) -> Vec<Arc<SessionEntry>> {
        self.entries.lock().values().cloned().collect()
    }

    pub(super) fn enter(&self, name: &str) -> EntryGuard<'_> {
        let mut entries = self.entries.lock();
        let entry = entries.entry(name.to_owned()).or_insert_with(|| SessionEntry::new(name, None)).clone();
        entry.state.lock().commands += 1;
        EntryGuard { registry: self, entry }
    }

    /// Counts the session as open, and as a user of the browser from `source`.
    pub async fn acquire_browser(
        &self,
        entry: &SessionEntry,
        source: &BrowserSource,
        is_new: bool,
    ) -> Result<(), Error> {
        let changes_browser = {
            let entries = self.entries.lock();
            let open = entries.values().filter(|entry| entry.state.lock().source.is_some()).count();
            let mut state = entry.state.lock();
            if state.source.is_none() && open >= limits::SESSIONS {
                return Err(too_many(&format!("{} sessions are open", limits::SESSIONS)));
            }
            if is_new && self.saved.len() >= limits::REMEMBERED_SESSIONS {
                return Err(too_many(&format!("{} sessions were never closed", limits::REMEMBERED_SESSIONS)));
            }
            state.source.get_or_insert_with(|| source.clone()) != source
        };
        if changes_browser {
            self.switch_browser(entry, Some(source.clone())).await;
        }
        Ok(())
    }

    pub(super) async fn switch_browser(&self, entry: &SessionEntry, next: Option<BrowserSource>) {
        let previous = std::mem::replace(&mut entry.state.lock().source, next);
        if let Some(source) = previous {
            self.release(&source).await;
        }
    }

    pub(super) async fn release(&self, source: &BrowserSource) {
        self.browsers.release(source, || self.is_in_use(source)).await;
    }

    fn is_in_use(&self, source: &BrowserSource) -> bool {
        self.entries.lock().values().any(|entry| entry.state.lock().source.as_ref() == Some(source))
    }
}

fn too_many(what: &str) -> Error {
    Error::new(Code::LimitExceeded, format!("{what}, which is the limit; see `browse status`, and close some"))
}
