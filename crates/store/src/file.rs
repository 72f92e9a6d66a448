//! The SQLite file: creating it, knowing its format, and noticing when another process has replaced it.

use std::fs::{self, DirBuilder, File, Permissions, TryLockError};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags, TransactionBehavior};

use crate::fault::Fault;

const FORMAT: i64 = 1;
pub(crate) const SCHEMA: &str = include_str!("schema.sql");
/// "CCRB", in the file's header.
const APPLICATION_ID: i64 = 0x4343_5242;
const LOCK_TIMEOUT: Duration = Duration::from_secs(10);

pub(crate) struct StoreFile {
    path: PathBuf,
    /// Kept open, because closing the last connection costs a checkpoint and two syncs.
    open: Mutex<Option<OpenConnection>>,
}

struct OpenConnection {
    connection: Connection,
    stamp: FileStamp,
}

/// Changes when the file is replaced, or written by anyone.
#[derive(PartialEq)]
struct FileStamp {
    inode: (u64, u64),
    length: u64,
    changed: (i64, i64),
}

impl StoreFile {
    pub(crate) fn new(path: PathBuf) -> Self {
        Self { path, open: Mutex::new(None) }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Runs `work` on the store. Returns `None` if the store does not exist yet.
    pub(crate) fn with<T>(&self, work: impl FnOnce(&mut Connection) -> Result<T, Fault>) -> Result<Option<T>, Fault> {
        let mut cached = self.cached();
        let _folder = self.lock_folder(File::try_lock_shared)?;
        let stamp = FileStamp::of(&self.path)?;
        if cached.as_ref().map(|open| &open.stamp) != stamp.as_ref() {
            close_without_checkpoint(&mut cached);
        }
        let Some(stamp) = stamp else { return Ok(None) };
        let mut open = match cached.take() {
            Some(open) => open,
            None => OpenConnection { connection: connect(&self.path)?, stamp },
        };
        let outcome = match has_tables(&open.connection) {
            Ok(true) => work(&mut open.connection).map(Some),
            Ok(false) => return Ok(None),
            Err(fault) => Err(fault),
        };
        // Update the stamp, so that our own writes do not cause a reconnect. A replaced file still must.
        if let Ok(Some(stamp)) = FileStamp::of(&self.path)
            && stamp.inode == open.stamp.inode
        {
            open.stamp = stamp;
        }
        if outcome.is_ok() {
            *cached = Some(open);
        } else if length_of(&with_suffix(&self.path, "-wal")) > 0 {
            close_without_checkpoint(&mut Some(open));
        }
        outcome
    }

    /// Like [`Self::with`], but creates the store if need be.
    pub(crate) fn with_created<T>(
        &self,
        mut work: impl FnMut(&mut Connection) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        if let Some(done) = self.with(&mut work)? {
            return Ok(done);
        }
        if let Some(folder) = self.path.parent() {
            DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        }
        self.with_exclusive_lock(create)?;
        self.with(work)?.ok_or_else(|| Fault::Other("it was removed while being created".into()))
    }

    /// Runs `work` on the path while no other thread or process of ours uses the store.
    pub(crate) fn with_exclusive_lock<T>(&self, work: impl FnOnce(&Path) -> Result<T, Fault>) -> Result<T, Fault> {
        let mut cached = self.cached();
        let _folder = self.lock_folder(File::try_lock)?;
        close_without_checkpoint(&mut cached);
        work(&self.path)
    }

    fn cached(&self) -> MutexGuard<'_, Option<OpenConnection>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// SQLite's locks are on the inode, so they do not protect against a rename. A lock on the folder does.
    fn lock_folder(&self, try_lock: fn(&File) -> Result<(), TryLockError>) -> Result<Option<File>, Fault> {
        let Some(Ok(folder)) = self.path.parent().map(File::open) else { return Ok(None) };
        let deadline = Instant::now() + LOCK_TIMEOUT;
        // Any other failure means a file system without such locks, where the store should still work.
        while let Err(TryLockError::WouldBlock) = try_lock(&folder) {
            if Instant::now() > deadline {
                return Err(Fault::Busy);
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        Ok(Some(folder))
    }
}

impl FileStamp {
    fn of(path: &Path) -> Result<Option<Self>, Fault> {
        match fs::metadata(path) {
            Ok(file) => Ok(Some(Self {
                inode: (file.dev(), file.ino()),
                length: file.len(),
                changed: (file.ctime(), file.ctime_nsec()),
            })),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(error.into()),
        }
    }
}

/// Closes without the usual checkpoint, which would write to a file that is damaged, newer, or no longer ours.
fn close_without_checkpoint(cached: &mut Option<OpenConnection>) {
    if let Some(open) = cached.take() {
        skip_checkpoint_on_close(&open.connection);
    }
}

pub(crate) fn skip_checkpoint_on_close(connection: &Connection) {
    // This fails only for an option that SQLite does not know.
    let _ = connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true);
}

pub(crate) fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

pub(crate) fn length_of(path: &Path) -> u64 {
    fs::metadata(path).map_or(0, |file| file.len())
}

pub(crate) fn connect(path: &Path) -> Result<Connection, Fault> {
    let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    connection.busy_timeout(LOCK_TIMEOUT)?;
    // Auto-vacuum cuts freed pages off the file, so only rows need zeroing. Zeroing the pages too would put them all in
    // the log, and pruning would need as much room as it frees. On macOS, only a full fsync reaches the disk.
    let settings = "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = FAST; PRAGMA journal_size_limit = 8388608;
        PRAGMA checkpoint_fullfsync = ON";
    match connection.execute_batch(settings).map_err(Fault::from) {
        Ok(()) => Ok(connection),
        // Even a reader needs a `-shm` file. If it cannot be created, a store with an empty WAL can still be read as
        // immutable.
        Err(Fault::Unwritable | Fault::Full | Fault::Other(_)) if length_of(&with_suffix(path, "-wal")) == 0 => {
            let escaped: String =
                path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
            let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
            Ok(Connection::open_with_flags(format!("file:{escaped}?immutable=1"), flags)?)
        }
        Err(fault) => {
            skip_checkpoint_on_close(&connection);
            Err(fault)
        }
    }
}

/// False for an empty database, such as an interrupted creation leaves.
pub(crate) fn has_tables(connection: &Connection) -> Result<bool, Fault> {
    let number = |sql| connection.query_row(sql, [], |row| row.get::<_, i64>(0));
    match (number("PRAGMA application_id")?, number("PRAGMA user_version")?) {
        (APPLICATION_ID, FORMAT) => Ok(true),
        (_, format) if format > FORMAT => Err(Fault::TooNew(format)),
        (0, 0) if number("SELECT count(*) FROM sqlite_schema")? == 0 => Ok(false),
        _ => Err(Fault::damaged("not a store of browse")),
    }
}

pub(crate) fn create(path: &Path) -> Result<(), Fault> {
    match File::options().write(true).create_new(true).mode(0o600).open(path) {
        Ok(_) => {
            // Any WAL or shared-memory file is left over from a deleted store.
            let _ = fs::remove_file(with_suffix(path, "-wal"));
            let _ = fs::remove_file(with_suffix(path, "-shm"));
        }
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
        Err(error) => return Err(error.into()),
    }
    let mut connection = connect(path)?;
    if has_tables(&connection)? {
        return Ok(());
    }
    // SQLite gives its other files the mode of this one.
    fs::set_permissions(path, Permissions::from_mode(0o600))?;
    // Skip fsync: an empty store has no data to lose, and the first command should not wait for the disk.
    connection.execute_batch("PRAGMA synchronous = OFF; PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL")?;
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    transaction.execute_batch(SCHEMA)?;
    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    transaction.pragma_update(None, "user_version", FORMAT)?;
    Ok(transaction.commit()?)
}
