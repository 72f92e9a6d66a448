//! What the tabs of one session share: settings, the open dialog, news for the user, and one signal that any of it
//! has changed.

use std::collections::{HashMap, VecDeque};
use std::fmt;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use browse_cdp::{Call, Channel, Raw};
use browse_protocol::{Secret, Viewport};
use browse_view::quote;
use parking_lot::{Mutex, MutexGuard};
use serde::Deserialize;
use serde_json::json;
use tokio::sync::watch;

use crate::scripts::bundle::Scripts;
use crate::{Deadline, Fault};

/// Notices and messages that are kept for the next command; a page can raise alerts without end.
const MOST_NEWS: usize = 100;

#[derive(Debug, Clone, Default)]
pub struct Settings {
    pub allowed_hosts: Option<Vec<String>>,
    pub headers: Vec<(String, Secret)>,
    pub http_auth: Option<Secret>,
    /// The hosts that get `headers` and `http_auth`. A page's third parties must not.
    pub trusted_hosts: Vec<String>,
    pub proxy_auth: Option<Secret>,
    pub viewport: Option<Viewport>,
    pub insecure: bool,
    pub downloads: PathBuf,
}

/// A `confirm`, `prompt` or `beforeunload` that waits for an answer.
#[derive(Clone)]
pub struct Dialog {
    pub kind: String,
    pub text: String,
    pub default: String,
    pub(crate) channel: Channel,
}

impl fmt::Display for Dialog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind.as_str() {
            "beforeunload" => write!(f, "beforeunload \"Leave this page? Changes may not be saved.\""),
            kind if self.default.is_empty() => write!(f, "{kind} {}", quote(&self.text)),
            kind => write!(f, "{kind} {} = {}", quote(&self.text), quote(&self.default)),
        }
    }
}

impl fmt::Debug for Dialog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Something that happened outside the tree.
#[derive(Debug, Clone, PartialEq)]
pub enum Notice {
    /// It was accepted.
    Alert(String),
    /// We answered a `beforeunload` with "leave".
    LeftUnsaved,
    Downloaded {
        path: PathBuf,
        bytes: u64,
    },
    DownloadFailed {
        name: String,
        reason: String,
    },
    TabOpened {
        number: u32,
        url: String,
    },
    TabClosed {
        number: u32,
    },
    TabRefused,
    FileChooser,
    /// The page asked for an address that is another program's, such as `mailto:`.
    Foreign {
        url: String,
    },
    /// A navigation that the session's allowed hosts or the URL policy forbid.
    Blocked {
        url: String,
    },
}

/// A short text that appeared on the page.
#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct Message {
    pub text: String,
    /// It stood in an alert, a status or another live region.
    pub live: bool,
    /// It is no longer on show.
    #[serde(default)]
    pub gone: bool,
}

impl Message {
    /// `Loading…` and the like, whose going is no news.
    pub fn is_progress(&self) -> bool {
        let lower = self.text.to_lowercase();
        lower.chars().count() <= 40 && (lower.ends_with('…') || lower.ends_with("...") || lower.starts_with("loading"))
    }
}

#[derive(Default)]
pub(crate) struct Shared {
    pub dialogs: Vec<Dialog>,
    /// The user has asked for another page, which answers `beforeunload`.
    pub leaving: bool,
    /// File names of the downloads under way, by their id.
    pub downloads: HashMap<String, String>,
    notices: VecDeque<Notice>,
}

pub struct SessionState {
    pub(crate) scripts: Scripts,
    settings: Mutex<Settings>,
    shared: Mutex<Shared>,
    signal: watch::Sender<()>,
    interrupted: AtomicBool,
    /// Calls of `getFullAXTree`, which are most of what a large page costs.
    pub whole_trees_read: AtomicU64,
}

impl SessionState {
    pub(crate) fn new(settings: Settings) -> Self {
        Self {
            scripts: Scripts::new(settings.allowed_hosts.as_deref()),
            settings: Mutex::new(settings),
            shared: Mutex::default(),
            signal: watch::Sender::new(()),
            interrupted: AtomicBool::new(false),
            whole_trees_read: AtomicU64::new(0),
        }
    }

    pub fn settings(&self) -> MutexGuard<'_, Settings> {
        self.settings.lock()
    }

    pub(crate) fn shared(&self) -> MutexGuard<'_, Shared> {
        self.shared.lock()
    }

    pub(crate) fn signal(&self) {
        self.signal.send_replace(());
    }

    pub(crate) fn notify(&self, notice: Notice) {
        push_capped(&mut self.shared().notices, notice);
        self.signal();
    }

    pub fn take_notices(&self) -> Vec<Notice> {
        self.shared().notices.drain(..).collect()
    }

    /// For notices that were taken and then not told.
    pub fn put_back(&self, notices: Vec<Notice>) {
        let news = &mut self.shared().notices;
        notices.into_iter().rev().for_each(|notice| news.push_front(notice));
        news.truncate(MOST_NEWS);
    }

    /// Forgets that a tab has opened or closed, when the report says so in its own words.
    pub fn drop_notices_of(&self, tab: u32) {
        let about = |notice: &Notice| matches!(notice, Notice::TabOpened { number, .. } | Notice::TabClosed { number } if *number == tab);
        self.shared().notices.retain(|notice| !about(notice));
    }

    /// The address of a navigation that was blocked.
    pub fn take_blocked(&self) -> Option<String> {
        let notices = &mut self.shared().notices;
        match notices.remove(notices.iter().position(|notice| matches!(notice, Notice::Blocked { .. }))?) {
            Some(Notice::Blocked { url }) => Some(url),
            _ => None,
        }
    }

    pub(crate) fn has_notice(&self, fits: impl Fn(&Notice) -> bool) -> bool {
        self.shared().notices.iter().any(fits)
    }

    pub fn dialog(&self) -> Option<Dialog> {
        self.shared().dialogs.first().cloned()
    }

    /// Answers the oldest open dialog.
    pub async fn answer_dialog(&self, accept: bool, text: Option<&str>, deadline: Deadline) -> Result<(), Fault> {
        let Some(dialog) = self.dialog() else { return Ok(()) };
        self.shared().dialogs.retain(|open| open.channel.id() != dialog.channel.id());
        let params = json!({ "accept": accept, "promptText": text.unwrap_or(&dialog.default) });
        self.browser_call(dialog.channel.call("Page.handleJavaScriptDialog", params), deadline).await.map(drop)
    }

    /// While set, waits end at once. Calls still finish, so that no input is left half done.
    pub fn set_interrupted(&self, interrupted: bool) {
        self.interrupted.store(interrupted, Ordering::Relaxed);
        self.signal();
    }

    pub(crate) fn is_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }

    /// Waits until `look` finds something. It is asked again after every event of the session.
    pub(crate) async fn until<T>(&self, deadline: Deadline, mut look: impl FnMut() -> Option<T>) -> Option<T> {
        let mut signal = self.signal.subscribe();
        loop {
            if let Some(found) = look() {
                return Some(found);
            }
            tokio::time::timeout_at(deadline.at(), signal.changed()).await.ok()?.ok()?;
        }
    }

    /// Waits for the deadline, unless a dialog opens or the command is interrupted first.
    pub async fn pause(&self, deadline: Deadline) -> Result<(), Fault> {
        self.until(deadline, || self.obstruction()).await.map_or(Ok(()), Err)
    }

    pub(crate) fn obstruction(&self) -> Option<Fault> {
        self.dialog().map(Fault::Dialog).or_else(|| self.is_interrupted().then_some(Fault::Interrupted))
    }

    /// Awaits a call that the browser answers itself, whatever its pages are doing.
    pub(crate) async fn browser_call(&self, call: Call, deadline: Deadline) -> Result<Raw, Fault> {
        match tokio::time::timeout_at(deadline.at(), call).await {
            Ok(reply) => Ok(reply?),
            Err(_) => Err(Fault::Timeout("the browser".into())),
        }
    }
}

pub(crate) fn push_capped<T>(news: &mut VecDeque<T>, item: T) {
    if news.len() == MOST_NEWS {
        news.pop_front();
    }
    news.push_back(item);
}
