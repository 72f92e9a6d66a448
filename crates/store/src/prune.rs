//! Pruning on request, and eviction past the size limit.

use std::time::Duration;

use browse_protocol::Error;
use rusqlite::{Connection, TransactionBehavior};

use crate::Store;
use crate::fault::Fault;
use crate::records::now_ms;

/// What to remove. A capture is removed if it meets either condition.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Prune {
    pub older_than: Option<Duration>,
    /// Remove the oldest captures until the file is no larger than this. Zero removes everything.
    pub max_bytes: Option<u64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Pruned {
    pub removed: u64,
    pub kept: u64,
    /// The size of the store afterwards.
    pub bytes: u64,
}

impl Store {
    /// Removes captures, and leaves none of their bytes in the store's files.
    pub fn prune(&self, prune: Prune) -> Result<Pruned, Error> {
        let pruned = self.file.with(|connection| {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let cutoff = prune.older_than.map(|age| now_ms() - i64::try_from(age.as_millis()).unwrap_or(i64::MAX));
            let mut removed = 0;
            for (handle, used_ms) in oldest_first(&transaction)? {
                let too_old = cutoff.is_some_and(|cutoff| used_ms <= cutoff);
                if !too_old && used_bytes(&transaction)? <= prune.max_bytes.unwrap_or(u64::MAX) {
                    break;
                }
                remove(&transaction, &handle)?;
                removed += 1;
            }
            transaction.commit()?;
            // Free the WAL's space before `VACUUM`, as the disk may be nearly full.
            truncate_wal(connection)?;
            // `secure_delete` has zeroed the rows, but not the copies that earlier page splits left in unused space.
            connection.execute_batch("VACUUM")?;
            if !truncate_wal(connection)? {
                return Err(Fault::Busy);
            }
            Ok(Pruned { removed, kept: capture_count(connection)?, bytes: used_bytes(connection)? })
        });
        Ok(self.user_error(pruned)?.unwrap_or_default())
    }
}

/// Past `max_bytes`, removes the oldest captures other than `keep`, down to 90% of it so that eviction is rare.
pub(crate) fn evict(connection: &Connection, max_bytes: u64, keep: &str) -> Result<u64, Fault> {
    let mut removed = 0;
    if used_bytes(connection)? > max_bytes {
        for (handle, _) in oldest_first(connection)?.into_iter().filter(|(handle, _)| handle != keep) {
            if used_bytes(connection)? <= max_bytes - max_bytes / 10 {
                break;
            }
            remove(connection, &handle)?;
            removed += 1;
        }
    }
    Ok(removed)
}

/// The WAL holds old pages, including removed content. Returns false if a reader prevented the truncation.
pub(crate) fn truncate_wal(connection: &Connection) -> Result<bool, Fault> {
    Ok(connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get::<_, i64>(0))? == 0)
}

fn oldest_first(connection: &Connection) -> Result<Vec<(String, i64)>, Fault> {
    let mut select = connection.prepare("SELECT handle, used_ms FROM captures ORDER BY used_ms, rowid")?;
    Ok(select.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?.collect::<Result<_, _>>()?)
}

fn remove(connection: &Connection, handle: &str) -> Result<(), Fault> {
    let unshared = "SELECT blob FROM parts AS mine WHERE handle = ?1
        AND NOT EXISTS (SELECT 1 FROM parts WHERE blob = mine.blob AND handle != ?1)";
    for sql in [
        "INSERT OR REPLACE INTO retired SELECT handle, sha256, 'pruned' FROM captures WHERE handle = ?1",
        &format!("DELETE FROM token_counts WHERE blob IN ({unshared})"),
        &format!("DELETE FROM blobs WHERE id IN ({unshared})"),
        "DELETE FROM parts WHERE handle = ?1",
        "DELETE FROM captures WHERE handle = ?1",
    ] {
        connection.prepare_cached(sql)?.execute([handle])?;
    }
    Ok(())
}

fn number(connection: &Connection, sql: &str) -> Result<u64, Fault> {
    Ok(connection.query_row(sql, [], |row| row.get::<_, i64>(0))?.unsigned_abs())
}

pub(crate) fn capture_count(connection: &Connection) -> Result<u64, Fault> {
    number(connection, "SELECT count(*) FROM captures")
}

pub(crate) fn used_bytes(connection: &Connection) -> Result<u64, Fault> {
    let pages = number(connection, "PRAGMA page_count")?.saturating_sub(number(connection, "PRAGMA freelist_count")?);
    Ok(pages * number(connection, "PRAGMA page_size")?)
}
