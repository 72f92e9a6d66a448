//! What the next daemon must know, kept on disk at all times: our browser, and each session that was not closed.
//! Credentials stay in memory.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use browse_cdp::Launch;
use browse_protocol::{BrowserOptions, Code, Error, SessionOptions};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::{files, place};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct OwnBrowser {
    pub launch: Launch,
    pub address: Option<String>,
}

#[derive(Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub browser: BrowserOptions,
    pub options: SessionOptions,
    pub next_uid: u64,
    /// Its tabs, the current one last.
    pub targets: Vec<String>,
    /// It works in a tab of the user's, which is not among `targets`.
    pub borrows: bool,
    pub context: Option<String>,
    /// The id of its session on a Grid.
    pub lease: Option<String>,
    /// Why its tabs are gone, until the user has been told.
    pub loss: Option<Loss>,
    /// The label of its browser's address, when the address itself was not written down.
    pub withheld_address: Option<String>,
    /// It had headers or passwords, which were not written down.
    pub withheld_secrets: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Loss {
    Idle,
    DaemonStopped,
    BrowserEnded,
    TabLetGo,
}

impl Loss {
    pub fn cause(self) -> &'static str {
        match self {
            Self::Idle => "the page was lost when the daemon exited after being idle",
            Self::DaemonStopped => "the page was lost when the daemon was stopped",
            Self::BrowserEnded => "the page was lost when the browser ended",
            Self::TabLetGo => "the tab from --take-tab was let go when the connection to it ended",
        }
    }
}

impl Record {
    /// Whether something of it may still be in a browser.
    pub fn has_remains(&self) -> bool {
        !self.targets.is_empty() || self.context.is_some() || self.lease.is_some()
    }

    pub fn lose_tabs(&mut self, loss: Loss) {
        if !self.targets.is_empty() {
            self.loss = Some(loss);
        }
        self.targets.clear();
    }

    fn without_secrets(&self) -> Self {
        let mut record = self.clone();
        let SessionOptions { headers, http_auth, .. } = &mut record.options;
        record.withheld_secrets |= !std::mem::take(headers).is_empty() | http_auth.take().is_some();
        record.withheld_secrets |= place::strip_proxy_login(&mut record.browser);
        record.withheld_address = place::strip_address(&mut record.browser).or(record.withheld_address);
        record
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Entries {
    own: Option<OwnBrowser>,
    sessions: BTreeMap<String, Record>,
    #[serde(skip)]
    unsaved: bool,
    #[serde(skip)]
    abandoned: bool,
}

pub struct Ledger {
    path: PathBuf,
    entries: Mutex<Entries>,
}

impl Ledger {
    pub fn open(path: PathBuf) -> Self {
        Self { entries: Mutex::new(files::read(&path).unwrap_or_default()), path }
    }

    pub fn own(&self) -> Option<OwnBrowser> {
        self.entries.lock().own.clone()
    }

    pub fn record(&self, name: &str) -> Option<Record> {
        self.entries.lock().sessions.get(name).cloned()
    }

    pub fn records(&self) -> BTreeMap<String, Record> {
        self.entries.lock().sessions.clone()
    }

    pub fn len(&self) -> usize {
        self.entries.lock().sessions.len()
    }

    pub fn set_own(&self, own: Option<OwnBrowser>) -> Result<(), Error> {
        self.change(|entries| std::mem::replace(&mut entries.own, own) != entries.own)
    }

    /// Writes only if something has changed.
    pub fn update(&self, name: &str, edit: impl FnOnce(&mut Record)) -> Result<(), Error> {
        self.change(|entries| {
            let before = entries.sessions.get(name).cloned();
            let record = entries.sessions.entry(name.to_owned()).or_default();
            edit(record);
            before.as_ref() != Some(record)
        })
    }

    pub fn remove(&self, name: &str) -> Result<(), Error> {
        self.change(|entries| entries.sessions.remove(name).is_some())
    }

    /// Stops writing, because the file is no longer ours.
    pub fn abandon(&self) {
        self.entries.lock().abandoned = true;
    }

    fn change(&self, edit: impl FnOnce(&mut Entries) -> bool) -> Result<(), Error> {
        let mut entries = self.entries.lock();
        let changed = edit(&mut entries);
        if entries.abandoned || !(changed || entries.unsaved) {
            return Ok(());
        }
        let saved = self.save(&entries);
        entries.unsaved = saved.is_err();
        saved.map_err(|cause| {
            let path = self.path.display();
            Error::new(Code::StoreFailed, format!("{path} cannot be written: {cause}; free space, or make it writable"))
        })
    }

    fn save(&self, entries: &Entries) -> io::Result<()> {
        if entries.own.is_none() && entries.sessions.is_empty() {
            return std::fs::remove_file(&self.path)
                .or_else(|cause| if self.path.exists() { Err(cause) } else { Ok(()) });
        }
        let sessions = entries.sessions.iter().map(|(name, record)| (name.clone(), record.without_secrets())).collect();
        files::write(&self.path, &Entries { own: entries.own.clone(), sessions, ..Entries::default() })
    }
}
