//! Keeps a copy of a browser's cookies. Chrome writes its own only twice a minute, so a kill would lose the last
//! login or undo the last logout.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use browse_cdp::cookies::{self, Cookie};
use browse_cdp::{CdpError, Connection, is_own_profile};
use browse_protocol::sandbox::Namespace;
use serde::{Deserialize, Serialize};
use tokio::sync::{Mutex, Notify};
use tokio::task::AbortHandle;
use tokio::time::{sleep, timeout};

use crate::log::log;
use crate::saved::json_file;

const FILE: &str = "browse-cookies.json";
/// Pages and people change cookies between commands too.
const POLL: Duration = Duration::from_secs(2);
const REPLY_HEAD_START: Duration = Duration::from_millis(3);
const MIN_PAUSE: Duration = Duration::from_millis(20);
const CALL_TIMEOUT: Duration = Duration::from_secs(2);
/// A PID namespace that is older than this was not made for one command.
const LONGEST_COMMAND: Duration = Duration::from_secs(120);

/// Counts the CDP calls made for backups, which `status` reports apart from those of commands.
pub static BACKUP_CALLS: AtomicU64 = AtomicU64::new(0);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct CookieSnapshot {
    /// The browser shut down cleanly, so its own cookie database is at least as new as this snapshot.
    flushed: bool,
    cookies: Vec<Cookie>,
}

impl CookieSnapshot {
    pub fn of_profile(profile: &Path) -> Option<Self> {
        json_file::read(&file_in(profile)?)
    }

    /// For a profile that has no copy on disk, and whose browser has written all but these cookies itself.
    #[must_use]
    pub fn only_session_cookies(self) -> Self {
        Self { flushed: true, ..self }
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

/// None for a profile that we did not make. A copy would hold its encrypted cookies in the clear, and restoring one
/// would undo what its owner has done since.
fn file_in(profile: &Path) -> Option<PathBuf> {
    is_own_profile(profile).then(|| profile.join(FILE))
}

pub struct CookieBackup {
    backup: Arc<BackupTask>,
    task: AbortHandle,
}

struct BackupTask {
    connection: Connection,
    context: Option<String>,
    file: Option<PathBuf>,
    latest: Mutex<Option<CookieSnapshot>>,
    wake: Notify,
}

impl CookieBackup {
    /// The cookies that sessions share, kept in their profile.
    pub fn of_profile(connection: &Connection, profile: &Path) -> Self {
        Self::start(connection, None, file_in(profile))
    }

    /// An isolated session's cookies, which never reach the disk.
    pub fn of_context(connection: &Connection, context: &str) -> Self {
        Self::start(connection, Some(context.to_owned()), None)
    }

    fn start(connection: &Connection, context: Option<String>, file: Option<PathBuf>) -> Self {
        let (connection, latest, wake) = (connection.clone(), Mutex::new(None), Notify::new());
        let backup = Arc::new(BackupTask { connection, context, file, latest, wake });
        Self { task: tokio::spawn(backup.clone().poll()).abort_handle(), backup }
    }

    /// Takes a new snapshot: in the background, unless the daemon may be killed as soon as it has replied.
    pub async fn refresh(&self) {
        static MAY_END_WITH_COMMAND: LazyLock<bool> = LazyLock::new(|| {
            Namespace::current().is_some_and(|it| it.is_for_one_command() || it.is_younger_than(LONGEST_COMMAND))
        });
        if *MAY_END_WITH_COMMAND && self.backup.file.is_some() {
            self.backup.save().await;
        } else {
            self.backup.wake.notify_one();
        }
    }

    /// Stops polling and takes a final snapshot. Returns false if the browser did not answer.
    pub async fn finish(&self) -> bool {
        self.task.abort();
        self.backup.save().await
    }

    pub async fn snapshot(&self) -> Option<CookieSnapshot> {
        self.backup.latest.lock().await.clone()
    }

    pub async fn note_orderly_exit(&self) {
        if let Some(snapshot) = self.snapshot().await {
            self.backup.write(&CookieSnapshot { flushed: true, ..snapshot });
        }
    }
}

impl Drop for CookieBackup {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl BackupTask {
    async fn poll(self: Arc<Self>) {
        while !self.connection.is_closed() {
            let _ = timeout(POLL, self.wake.notified()).await;
            // Let the command's reply go out first.
            sleep(REPLY_HEAD_START).await;
            let started = Instant::now();
            self.save().await;
            // Pause in proportion to the cost, so that backups take only a small share of the browser's time.
            sleep((started.elapsed() * 4).clamp(MIN_PAUSE, POLL)).await;
        }
    }

    async fn save(&self) -> bool {
        let mut latest = self.latest.lock().await;
        BACKUP_CALLS.fetch_add(1, Ordering::Relaxed);
        let fetched = timeout(CALL_TIMEOUT, cookies::get(&self.connection.root(), self.context.as_deref())).await;
        let Ok(Ok(cookies)) = fetched else { return false };
        let snapshot = CookieSnapshot { flushed: false, cookies };
        if latest.as_ref() != Some(&snapshot) {
            self.write(&snapshot);
            *latest = Some(snapshot);
        }
        true
    }

    fn write(&self, snapshot: &CookieSnapshot) {
        let Some(file) = &self.file else { return };
        if let Err(cause) = json_file::write(file, snapshot) {
            // An older copy could bring back a login that has since ended.
            let _ = std::fs::remove_file(file);
            log!("the cookies could not be saved: {cause}");
        }
    }
}
