//! A session's side of a recording: it looks for secrets on the screen, and collects errors.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use browse_page::{ConsoleEntry, Cursor, Deadline, LogPosition, PageSnapshot, RequestEntry, Tabs};
use browse_protocol::redact::Redactor;
use browse_record::{Recorder, Screen};
use parking_lot::Mutex;
use tokio::time::Instant;

use crate::secrets::Secrets;

const LOOKING_TIME: Duration = Duration::from_secs(2);

pub(crate) enum RecordingState {
    Off,
    Running(Arc<Recording>),
    /// It ended with an earlier daemon, in this folder.
    Lost(PathBuf),
}

pub(crate) struct Recording {
    pub recorder: Recorder,
    secrets: Arc<Secrets>,
    read: Mutex<Read>,
    /// A person has the session. What they type or scan is not known to us, so none of it is shown.
    is_handed_over: Arc<AtomicBool>,
}

/// How far the session's logs have been read.
struct Read {
    tabs: Arc<Tabs>,
    messages: Cursor,
    /// By tab: its console, and its requests that had failed.
    logs: HashMap<u32, (LogPosition, HashSet<u64>)>,
    is_new_browser: bool,
    /// The last snapshot that was found to be free of these secrets.
    harmless: (Weak<PageSnapshot>, Weak<Redactor>),
}

/// A command's report as a person would read it, whatever format it was printed in.
#[derive(Default)]
pub(crate) struct RecordedReport {
    pub verdict: Option<&'static str>,
    pub text: String,
}

#[derive(Default)]
pub(crate) struct Problems {
    pub errors: Vec<ConsoleEntry>,
    pub requests: Vec<RequestEntry>,
    /// Console messages of any level that were gone before they were read.
    pub unread: u64,
    pub is_new_browser: bool,
}

impl Read {
    fn new(tabs: Arc<Tabs>) -> Self {
        let messages = tabs.state.timeline().now();
        Self { tabs, messages, logs: HashMap::new(), is_new_browser: false, harmless: Default::default() }
    }
}

impl Recording {
    pub async fn start(
        recorder: Recorder,
        tabs: Arc<Tabs>,
        secrets: Arc<Secrets>,
        is_handed_over: Arc<AtomicBool>,
    ) -> Self {
        let recording = Self { recorder, secrets, read: Mutex::new(Read::new(tabs)), is_handed_over };
        recording.take_problems();
        recording.look_for_secrets().await;
        recording.recorder.roll();
        recording
    }

    pub fn move_to(&self, tabs: &Arc<Tabs>) {
        *self.read.lock() = Read { is_new_browser: true, ..Read::new(tabs.clone()) };
        self.recorder.move_to(tabs.clone());
    }

    /// Ends the time from which the last step's picture is taken. `shown` is text that is about to be entered in clear.
    pub async fn before_change(&self, shown: Option<&str>) {
        self.recorder.let_draw().await;
        self.look_for_secrets().await;
        // The page may show it and move on before the next look.
        if shown.is_some_and(|text| self.secrets.redactor().find(text.as_bytes()).is_some()) {
            self.recorder.judge(Screen::ShowsSecret, Instant::now());
        }
    }

    /// Looks at the page as it is, and at the messages that have come and gone since the last look.
    pub async fn look_for_secrets(&self) {
        let redactor = self.secrets.redactor();
        if self.is_handed_over.load(Ordering::Relaxed) {
            return self.recorder.judge(Screen::ShowsSecret, Instant::now());
        } else if redactor.is_empty() {
            return self.recorder.judge(Screen::NoSecrets, Instant::now());
        }
        let (began, tabs) = (Instant::now(), self.read.lock().tabs.clone());
        let text = match tabs.current() {
            // Chrome holds calls back during a navigation.
            Some(tab) if tab.pending_navigation().is_some() => None,
            Some(tab) => tab.reader().drawn_text(Deadline::after(LOOKING_TIME)).await.ok(),
            None => None,
        };
        // The tree has what styles and attributes put on the screen, which the DOM's text lacks.
        let (page, all) = (tabs.current().and_then(|tab| tab.last_snapshot()), tabs.all());
        let mut read = self.read.lock();
        let is_known = |page: &Arc<PageSnapshot>| {
            read.harmless.0.ptr_eq(&Arc::downgrade(page)) && read.harmless.1.ptr_eq(&Arc::downgrade(&redactor))
        };
        let page = page.filter(|page| !is_known(page));
        let is_in_tree =
            page.as_ref().is_some_and(|page| redactor.find(page.document.all_texts().as_bytes()).is_some());
        if let Some(page) = page.filter(|_| !is_in_tree) {
            read.harmless = (Arc::downgrade(&page), Arc::downgrade(&redactor));
        }
        let timeline = tabs.state.timeline();
        let since = std::mem::replace(&mut read.messages, timeline.now());
        let messages: Vec<_> = all.iter().flat_map(|tab| timeline.messages_since(tab.number, since)).collect();
        drop((timeline, read));
        let mut texts = text.iter().chain(messages.iter().map(|message| &message.text));
        let screen = match is_in_tree || texts.any(|text| redactor.find(text.as_bytes()).is_some()) {
            true => Screen::ShowsSecret,
            false if text.is_some() => Screen::Harmless,
            false => Screen::Unknown,
        };
        self.recorder.judge(screen, began);
    }

    /// The console errors and failed requests of all tabs since the last call.
    pub fn take_problems(&self) -> Problems {
        let (mut read, mut problems) = (self.read.lock(), Problems::default());
        problems.is_new_browser = std::mem::take(&mut read.is_new_browser);
        let mut earlier = std::mem::take(&mut read.logs);
        for tab in read.tabs.all() {
            let (position, told) = earlier.remove(&tab.number).unwrap_or_default();
            let (messages, unread, position) = tab.logs().console_since(position);
            problems.errors.extend(messages.into_iter().filter(ConsoleEntry::is_error));
            problems.unread += unread;
            let failed = tab.logs().failed_requests();
            read.logs.insert(tab.number, (position, failed.iter().map(|request| request.number).collect()));
            problems.requests.extend(failed.into_iter().filter(|request| !told.contains(&request.number)));
        }
        problems
    }
}
