//! Keeps a copy of a browser's cookies. Chrome writes its own only twice a minute, so a kill would lose the last
//! login or undo the last logout.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use browse_cdp::cookies::{self, Cookie};
use browse_cdp::{CdpError, Connection};
use serde::{Deserialize, Serialize};
use tokio::sync::{Mutex, Notify};
use tokio::task::AbortHandle;
use tokio::time::{sleep, timeout};

use crate::files;
use crate::log::log;

const FILE: &str = "browse-cookies.json";
/// Pages and people change cookies between commands too.
const POLL: Duration = Duration::from_secs(2);
const REPLY_LEAD: Duration = Duration::from_millis(3);
const MIN_PAUSE: Duration = Duration::from_millis(20);
const PATIENCE: Duration = Duration::from_secs(2);

/// The calls made here, which belong to no command.
pub static CHECKS: AtomicU64 = AtomicU64::new(0);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Jar {
    /// The browser exited in good order, so its own files are at least as new.
    flushed: bool,
    cookies: Vec<Cookie>,
}

impl Jar {
    pub fn of_profile(profile: &Path) -> Option<Self> {
        files::read(&profile.join(FILE))
    }

    pub async fn restore(mut self, connection: &Connection, context: Option<&str>) -> Result<(), CdpError> {
        if self.flushed {
            self.cookies.retain(Cookie::is_session);
        } else {
            cookies::clear(&connection.root(), context).await?;
        }
        cookies::set(&connection.root(), context, &self.cookies).await.map(drop)
    }
}

pub struct Logins {
    keeper: Arc<Keeper>,
    task: AbortHandle,
}

struct Keeper {
    connection: Connection,
    context: Option<String>,
    file: Option<PathBuf>,
    kept: Mutex<Option<Jar>>,
    wake: Notify,
}

impl Logins {
    /// The cookies that sessions share, kept in their profile.
    pub fn of_profile(connection: &Connection, profile: &Path) -> Self {
        Self::start(connection, None, Some(profile.join(FILE)))
    }

    /// An isolated session's cookies, which never reach the disk.
    pub fn of_context(connection: &Connection, context: &str) -> Self {
        Self::start(connection, Some(context.to_owned()), None)
    }

    fn start(connection: &Connection, context: Option<String>, file: Option<PathBuf>) -> Self {
        let (connection, kept, wake) = (connection.clone(), Mutex::new(None), Notify::new());
        let keeper = Arc::new(Keeper { connection, context, file, kept, wake });
        Self { task: tokio::spawn(keeper.clone().keep()).abort_handle(), keeper }
    }

    /// Has the copy brought up to date in the background.
    pub fn refresh(&self) {
        self.keeper.wake.notify_one();
    }

    /// Takes the last copy. False if the browser did not answer.
    pub async fn finish(&self) -> bool {
        self.task.abort();
        self.keeper.save().await
    }

    pub async fn jar(&self) -> Option<Jar> {
        self.keeper.kept.lock().await.clone()
    }

    pub async fn note_orderly_exit(&self) {
        if let Some(jar) = self.jar().await {
            self.keeper.write(&Jar { flushed: true, ..jar });
        }
    }
}

impl Drop for Logins {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl Keeper {
    async fn keep(self: Arc<Self>) {
        while !self.connection.is_closed() {
            let _ = timeout(POLL, self.wake.notified()).await;
            // The command's reply goes out first.
            sleep(REPLY_LEAD).await;
            let started = Instant::now();
            self.save().await;
            // However many cookies and commands there are, this takes a small share of the browser's time.
            sleep((started.elapsed() * 4).clamp(MIN_PAUSE, POLL)).await;
        }
    }

    async fn save(&self) -> bool {
        let mut kept = self.kept.lock().await;
        CHECKS.fetch_add(1, Ordering::Relaxed);
        let fetched = timeout(PATIENCE, cookies::get(&self.connection.root(), self.context.as_deref())).await;
        let Ok(Ok(cookies)) = fetched else { return false };
        let jar = Jar { flushed: false, cookies };
        if kept.as_ref() != Some(&jar) {
            self.write(&jar);
            *kept = Some(jar);
        }
        true
    }

    fn write(&self, jar: &Jar) {
        let Some(file) = &self.file else { return };
        if let Err(cause) = files::write(file, jar) {
            // An older copy could bring back a login that has since ended.
            let _ = std::fs::remove_file(file);
            log!("the cookies could not be saved: {cause}");
        }
    }
}
