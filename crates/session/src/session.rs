//! A session as the daemon sees it.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use browse_cdp::Connection;
use browse_page::{Deadline, Settings, Tabs};
use browse_protocol::{Code, Command, Error, Reply, Request, Secret, SessionOptions, limits};
use browse_store::Store;

use crate::turn::{Memory, Turn};

const CLOSING: Duration = Duration::from_secs(1);

pub struct Setup {
    pub connection: Connection,
    pub store: Arc<Store>,
    pub options: SessionOptions,
    /// Where files go unless the options name a folder.
    pub downloads: PathBuf,
    pub proxy_auth: Option<Secret>,
    /// Lower numbers were given out by an earlier daemon, and are stale.
    pub first_uid: u64,
    /// The browser is our own.
    pub launched: bool,
    /// The browser context of an isolated session.
    pub context: Option<String>,
    /// Open tabs to take over, the current one last.
    pub adopt: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct Summary {
    pub next_uid: u64,
    /// The session's own tabs, the current one last.
    pub targets: Vec<String>,
    pub url: String,
    pub title: String,
    pub tabs: usize,
    pub busy: bool,
    pub whole_trees_read: u64,
    pub options: SessionOptions,
}

pub struct Session {
    pub(crate) connection: Connection,
    pub(crate) store: Arc<Store>,
    pub(crate) context: Option<String>,
    pub(crate) tabs: Arc<Tabs>,
    pub(crate) options: parking_lot::Mutex<SessionOptions>,
    /// Whoever holds this has the turn.
    memory: tokio::sync::Mutex<Memory>,
    next_uid: AtomicU64,
    closed: AtomicBool,
}

impl Session {
    pub fn new(setup: Setup) -> Self {
        let settings = Settings {
            allowed_hosts: setup.options.allowed_hosts.clone(),
            proxy_auth: setup.proxy_auth,
            downloads: setup.downloads,
            ..Settings::default()
        };
        let tabs = Tabs::new(setup.connection.clone(), setup.context.clone(), setup.launched, settings);
        crate::options::configure(&tabs, &setup.options);
        Self {
            connection: setup.connection,
            store: setup.store,
            context: setup.context,
            options: parking_lot::Mutex::new(setup.options),
            memory: tokio::sync::Mutex::new(Memory::new(setup.first_uid, setup.adopt, tabs.state.clone())),
            tabs,
            next_uid: AtomicU64::new(setup.first_uid),
            closed: AtomicBool::new(false),
        }
    }

    /// Runs one command, after those that came before it. It must not be cancelled: see [`Session::interrupt`].
    pub async fn handle(&self, request: &Request, progress: &(dyn Fn(String) + Send + Sync)) -> Result<Reply, Error> {
        let deadline = deadline_of(request);
        let Ok(mut memory) = tokio::time::timeout_at(deadline.at(), self.memory.lock()).await else {
            let message = "an earlier command of this session is still running; wait for it, or use another --session";
            return Err(Error::new(Code::Timeout, message));
        };
        let closed = || Error::new(Code::PageLost, "the session was closed; open an address to start another");
        self.tabs.state.set_interrupted(false);
        if self.closed.load(Ordering::SeqCst) {
            return Err(closed());
        }
        let outcome = Turn { session: self, memory: &mut memory, request, deadline, progress }.run().await;
        self.next_uid.store(memory.uids.next(), Ordering::SeqCst);
        if self.closed.load(Ordering::SeqCst) {
            // The command may have opened a tab since `close` went through them.
            self.tabs.close_all(Deadline::after(CLOSING)).await;
            return outcome.map_err(|_| closed());
        }
        outcome
    }

    /// Ends the waits of the running command. Input that has begun is finished.
    pub fn interrupt(&self) {
        self.tabs.state.set_interrupted(true);
    }

    pub fn summary(&self) -> Summary {
        let (current, mut tabs) = (self.tabs.current(), self.tabs.all());
        let location = current.as_ref().map(|tab| tab.location());
        let (url, title) = location.map(|at| (browse_page::without_credentials(&at.url), at.title)).unwrap_or_default();
        tabs.sort_by_key(|tab| current.as_ref().is_some_and(|current| current.number == tab.number));
        Summary {
            next_uid: self.next_uid.load(Ordering::SeqCst),
            targets: tabs.iter().filter(|tab| !self.tabs.is_borrowed(tab)).map(|tab| tab.target.clone()).collect(),
            url,
            title,
            tabs: tabs.len(),
            whole_trees_read: self.tabs.state.whole_trees_read.load(Ordering::Relaxed),
            busy: self.memory.try_lock().is_err(),
            options: self.options.lock().clone(),
        }
    }

    /// Closes the session's tabs without waiting for its turn.
    pub async fn close(&self) {
        self.closed.store(true, Ordering::SeqCst);
        self.interrupt();
        self.tabs.close_all(Deadline::after(CLOSING)).await;
    }
}

fn deadline_of(request: &Request) -> Deadline {
    let usual = match &request.command {
        Command::Extract(extract) if extract.next.is_some() || extract.scroll => limits::CRAWL_TIMEOUT,
        Command::Wait { until: browse_protocol::Until::Millis(millis), .. } => {
            limits::DEFAULT_TIMEOUT.saturating_add(Duration::from_millis(*millis))
        }
        _ => limits::DEFAULT_TIMEOUT,
    };
    let chosen = request.timeout_ms.map(Duration::from_millis);
    Deadline::new(chosen.unwrap_or(usual).min(limits::MAX_TIMEOUT), chosen.is_some())
}
