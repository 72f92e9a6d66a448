//! State shared by the tabs of one session: settings, open dialogs, the timeline, and a signal that wakes waiters
//! after every event.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use browse_cdp::{Call, Raw};
use browse_protocol::{Emulation, Secret, Viewport};
use parking_lot::{Mutex, MutexGuard};
use serde_json::json;
use tokio::sync::watch;

use crate::network::active_downloads::Downloads;
use crate::network::known_frames::KnownFrames;
use crate::scripts::bundle::Scripts;
use crate::timeline::{Notice, Timeline};
use crate::{ActiveMock, Copied, Deadline, Dialog, Fault};

#[derive(Debug, Clone, Default)]
pub struct Settings {
    pub allowed_hosts: Option<Vec<String>>,
    pub headers: Vec<(String, Secret)>,
    pub http_auth: Option<Secret>,
    /// The origins that get `headers` and `http_auth`. A page's third parties must not.
    pub trusted_origins: Vec<url::Origin>,
    pub proxy_auth: Option<Secret>,
    pub viewport: Option<Viewport>,
    pub insecure: bool,
    pub downloads: PathBuf,
    pub init_scripts: Vec<Arc<str>>,
    /// Change these two through [`Tabs`](crate::Tabs), which tells the tabs.
    pub mocks: Vec<Arc<ActiveMock>>,
    pub emulation: Emulation,
    /// The browser's major version, for a device's user agent.
    pub chrome_version: String,
}

/// What a session may do to its browser, and expect of it.
#[derive(Debug, Clone)]
pub struct BrowserTraits {
    /// The browser is ours, so it has a keeper, and pausing its new tabs disturbs nobody.
    pub launched: bool,
    /// It is known to have no window, and so has a clipboard of its own.
    pub headless: bool,
    /// Where it writes downloads for us. None leaves them in its own folder.
    pub download_staging: Option<PathBuf>,
    /// It is known to read every file that we can.
    pub reads_our_files: bool,
    /// The session's cookies are among those of a person or of another program.
    pub foreign_cookies: bool,
}

#[derive(Default)]
pub(super) struct Dialogs {
    pub open: Vec<Dialog>,
    /// Set during a navigation that the user asked for, which implies "leave" for `beforeunload`.
    pub accept_beforeunload: bool,
}

pub struct SessionState {
    pub browser: BrowserTraits,
    /// The browser context of an isolated session.
    pub(crate) context: Option<String>,
    pub(crate) scripts: Scripts,
    clipboard: Mutex<Option<Copied>>,
    /// The origins that have been allowed to ask for the emulated place.
    located_origins: Mutex<HashSet<String>>,
    settings: Mutex<Settings>,
    dialogs: Mutex<Dialogs>,
    pub(crate) downloads: Downloads,
    pub(crate) known_frames: KnownFrames,
    timeline: Mutex<Timeline>,
    signal: watch::Sender<()>,
    interrupted: AtomicBool,
    /// Calls of `getFullAXTree`, which are most of what a large page costs.
    pub whole_trees_read: AtomicU64,
}

impl SessionState {
    pub(crate) fn new(browser: BrowserTraits, context: Option<String>, settings: Settings) -> Self {
        Self {
            browser,
            context,
            clipboard: Mutex::default(),
            located_origins: Mutex::default(),
            scripts: Scripts::new(settings.allowed_hosts.as_deref()),
            settings: Mutex::new(settings),
            dialogs: Mutex::default(),
            downloads: Downloads::default(),
            known_frames: KnownFrames::default(),
            timeline: Mutex::default(),
            signal: watch::Sender::new(()),
            interrupted: AtomicBool::new(false),
            whole_trees_read: AtomicU64::new(0),
        }
    }

    pub fn settings(&self) -> MutexGuard<'_, Settings> {
        self.settings.lock()
    }

    pub fn clipboard(&self) -> MutexGuard<'_, Option<Copied>> {
        self.clipboard.lock()
    }

    pub(super) fn located_origins(&self) -> MutexGuard<'_, HashSet<String>> {
        self.located_origins.lock()
    }

    pub(super) fn dialogs(&self) -> MutexGuard<'_, Dialogs> {
        self.dialogs.lock()
    }

    pub(crate) fn set_accept_beforeunload(&self, accept: bool) {
        self.dialogs().accept_beforeunload = accept;
    }

    pub(crate) fn signal(&self) {
        self.signal.send_replace(());
    }

    pub fn notify(&self, notice: Notice) {
        self.timeline().add_notice(notice);
        self.signal();
    }

    /// Take no other lock while holding this one.
    pub fn timeline(&self) -> MutexGuard<'_, Timeline> {
        self.timeline.lock()
    }

    pub fn dialog(&self) -> Option<Dialog> {
        self.dialogs().open.first().cloned()
    }

    /// Answers the oldest open dialog.
    pub async fn answer_dialog(&self, accept: bool, text: Option<&str>, deadline: Deadline) -> Result<(), Fault> {
        let Some(dialog) = self.dialog() else { return Ok(()) };
        self.dialogs().open.retain(|open| open.channel.id() != dialog.channel.id());
        let params = json!({ "accept": accept, "promptText": text.unwrap_or(&dialog.default) });
        self.browser_call(dialog.channel.call("Page.handleJavaScriptDialog", params), deadline).await.map(drop)
    }

    /// While set, waits end at once. Calls still finish, so that no input is left half done.
    pub fn set_interrupted(&self, interrupted: bool) {
        self.interrupted.store(interrupted, Ordering::Relaxed);
        self.signal();
    }

    /// Call this before input: a command whose client has gone or cancelled must send no more.
    pub fn check_not_interrupted(&self) -> Result<(), Fault> {
        if self.is_interrupted() { Err(Fault::Interrupted) } else { Ok(()) }
    }

    pub(crate) fn is_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }

    /// Waits until `check` returns a value. It runs again after every event of the session.
    pub(crate) async fn until<T>(&self, deadline: Deadline, mut check: impl FnMut() -> Option<T>) -> Option<T> {
        let mut signal = self.signal.subscribe();
        loop {
            if let Some(found) = check() {
                return Some(found);
            }
            tokio::time::timeout_at(deadline.at(), signal.changed()).await.ok()?.ok()?;
        }
    }

    /// As `until`, for a task that lasts as long as its owner wants, and so has no deadline.
    pub async fn wait_for(&self, mut holds: impl FnMut() -> bool) {
        // The sender is ours, so it outlives the wait.
        let mut signal = self.signal.subscribe();
        while !holds() && signal.changed().await.is_ok() {}
    }

    /// Waits for the deadline, unless a dialog opens or the command is interrupted first.
    pub async fn pause(&self, deadline: Deadline) -> Result<(), Fault> {
        self.until(deadline, || self.blocker()).await.map_or(Ok(()), Err)
    }

    pub(crate) fn blocker(&self) -> Option<Fault> {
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
