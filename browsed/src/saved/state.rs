//! `sessions.json`: the launched browser and each unclosed session, rewritten on every change so that a new daemon can
//! resume them. Credentials are kept in memory only.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use browse_cdp::{Address, Endpoint, Launch, Proxy};
use browse_protocol::policy::Exposure;
use browse_protocol::sandbox::{self, Namespace};
use browse_protocol::{BrowserOptions, Code, Error, Secret, SessionOptions};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::json_file;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct LaunchRecord {
    pub launch: Launch,
    pub address: Option<String>,
}

#[derive(Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SessionRecord {
    pub browser: BrowserOptions,
    pub options: SessionOptions,
    pub next_uid: u64,
    /// The CDP target ids of the session's tabs, the current one last.
    pub targets: Vec<String>,
    /// The session uses a tab from `--take-tab`, which is not among `targets`.
    #[serde(rename = "borrows")]
    pub has_taken_tab: bool,
    pub context: Option<String>,
    /// The Selenium Grid session id.
    pub lease: Option<String>,
    /// Why the session's tabs are gone. Cleared once the user has been told.
    pub loss: Option<PageLoss>,
    /// Set when the browser's address held a credential and was not saved: a label for it, without the credential.
    pub withheld_address: Option<String>,
    /// The session had headers or passwords, which were not saved.
    pub withheld_secrets: bool,
    pub exposure: Exposure,
    /// Where its daemon ran.
    pub namespace: Option<Namespace>,
    /// Mocks and emulation are not saved either. Each mock leaves a hash of what it fits.
    pub mocks: Vec<u64>,
    pub is_emulating: bool,
    /// The folder of a recording that has not been stopped.
    pub recording: Option<PathBuf>,
    /// The mocks that ended with an earlier daemon, until a command has been refused for them.
    pub lost_mocks: Vec<u64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum PageLoss {
    Idle,
    DaemonStopped,
    BrowserEnded,
    SandboxEnded,
    #[serde(rename = "TabLetGo")]
    TakenTabReleased,
}

impl PageLoss {
    pub fn cause(self) -> String {
        match self {
            Self::Idle => "the page was lost when the daemon exited after being idle".into(),
            Self::DaemonStopped => "the page was lost when the daemon was stopped".into(),
            Self::BrowserEnded => "the page was lost when the browser ended".into(),
            Self::SandboxEnded => {
                format!("the page was lost, as {} ended the browser with the last command", sandbox::name())
            }
            Self::TakenTabReleased => "the tab from --take-tab was let go when the connection to it ended".into(),
        }
    }

    pub fn advice(self) -> String {
        match self {
            Self::SandboxEnded => format!("do the whole job in one `browse run`, or {}", sandbox::advice()),
            _ => "open it again with `browse <url>`".into(),
        }
    }
}

impl SessionRecord {
    /// Whether a browser may still hold tabs, a context or a Grid lease for this session.
    pub fn has_browser_resources(&self) -> bool {
        !self.targets.is_empty() || self.context.is_some() || self.lease.is_some()
    }

    pub fn lose_tabs(&mut self, loss: PageLoss) {
        if !self.targets.is_empty() {
            self.loss = Some(loss);
        }
        self.targets.clear();
    }

    fn without_secrets(&self) -> Self {
        let mut record = self.clone();
        let SessionOptions { headers, http_auth, .. } = &mut record.options;
        record.withheld_secrets |= !std::mem::take(headers).is_empty() | http_auth.take().is_some();
        record.withheld_secrets |= strip_proxy_login(&mut record.browser);
        record.withheld_address = strip_address(&mut record.browser).or(record.withheld_address);
        record
    }
}

/// Returns whether the proxy had a login.
fn strip_proxy_login(options: &mut BrowserOptions) -> bool {
    let proxy = options.proxy.take().and_then(|proxy| Proxy::parse(&proxy).ok());
    options.proxy = proxy.as_ref().map(|proxy| Secret::new(&proxy.server));
    proxy.is_some_and(|proxy| proxy.login.is_some())
}

/// Removes a `--cdp` or `--grid` address that may hold a credential, and returns a label for it that holds none.
fn strip_address(options: &mut BrowserOptions) -> Option<String> {
    let headers = std::mem::take(&mut options.cdp_headers);
    let address = if let Some(cdp) = &options.cdp {
        let Ok(Endpoint::Address(address)) = Endpoint::parse(cdp, &headers) else { return None };
        address
    } else {
        Address::parse("--grid", options.grid.as_ref()?.expose(), &headers).ok()?
    };
    address.public().is_none().then(|| {
        (options.cdp, options.grid) = (None, None);
        address.label()
    })
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Contents {
    #[serde(rename = "own")]
    launched: Option<LaunchRecord>,
    sessions: BTreeMap<String, SessionRecord>,
    #[serde(skip)]
    unsaved: bool,
    #[serde(skip)]
    abandoned: bool,
}

pub struct SavedState {
    path: PathBuf,
    contents: Mutex<Contents>,
}

impl SavedState {
    pub fn open(path: PathBuf) -> Self {
        Self { contents: Mutex::new(json_file::read(&path).unwrap_or_default()), path }
    }

    pub fn launched(&self) -> Option<LaunchRecord> {
        self.contents.lock().launched.clone()
    }

    pub fn record(&self, name: &str) -> Option<SessionRecord> {
        self.contents.lock().sessions.get(name).cloned()
    }

    pub fn records(&self) -> BTreeMap<String, SessionRecord> {
        self.contents.lock().sessions.clone()
    }

    pub fn len(&self) -> usize {
        self.contents.lock().sessions.len()
    }

    pub fn set_launched(&self, launched: Option<LaunchRecord>) -> Result<(), Error> {
        self.change(|contents| std::mem::replace(&mut contents.launched, launched) != contents.launched)
    }

    /// Writes only if something has changed.
    pub fn update(&self, name: &str, edit: impl FnOnce(&mut SessionRecord)) -> Result<(), Error> {
        self.change(|contents| {
            let before = contents.sessions.get(name).cloned();
            let record = contents.sessions.entry(name.to_owned()).or_default();
            edit(record);
            before.as_ref() != Some(record)
        })
    }

    pub fn remove(&self, name: &str) -> Result<(), Error> {
        self.change(|contents| contents.sessions.remove(name).is_some())
    }

    /// Stops all writes. After the home has been deleted, a file at this path belongs to another daemon.
    pub fn abandon(&self) {
        self.contents.lock().abandoned = true;
    }

    fn change(&self, edit: impl FnOnce(&mut Contents) -> bool) -> Result<(), Error> {
        let mut contents = self.contents.lock();
        let changed = edit(&mut contents);
        if contents.abandoned || !(changed || contents.unsaved) {
            return Ok(());
        }
        let written = self.save(&contents);
        contents.unsaved = written.is_err();
        written.map_err(|cause| {
            let path = self.path.display();
            Error::new(Code::StoreFailed, format!("{path} cannot be written: {cause}; free space, or make it writable"))
        })
    }

    fn save(&self, contents: &Contents) -> io::Result<()> {
        if contents.launched.is_none() && contents.sessions.is_empty() {
            return std::fs::remove_file(&self.path)
                .or_else(|cause| if self.path.exists() { Err(cause) } else { Ok(()) });
        }
        let sessions =
            contents.sessions.iter().map(|(name, record)| (name.clone(), record.without_secrets())).collect();
        json_file::write(&self.path, &Contents { launched: contents.launched.clone(), sessions, ..Contents::default() })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_file_keeps_its_released_field_names() {
        let launch = json!({ "executable": "/c", "profile": "/p", "headed": false, "pipe": false, "proxy": null });
        let file = json!({
            "own": { "launch": launch, "address": null },
            "sessions": { "a": { "borrows": true, "loss": "TabLetGo" } },
        });
        let contents: Contents = serde_json::from_value(file).unwrap();
        let session = &contents.sessions["a"];
        assert!(contents.launched.is_some() && session.has_taken_tab);
        assert_eq!(session.loss, Some(PageLoss::TakenTabReleased));
    }
}
