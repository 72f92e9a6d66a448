//! Listing, pruning and eviction.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use browse_protocol::Error;
use rusqlite::{Connection, TransactionBehavior, params};

use crate::Store;
use crate::capture::TREE;
use crate::fault::Fault;
use crate::records::now_ms;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    pub handle: String,
    pub url: String,
    pub title: String,
    pub last_shown: SystemTime,
    pub frames: u64,
    /// Of its trees, uncompressed.
    pub raw_bytes: u64,
}

#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub struct Listing {
    /// The latest first.
    pub entries: Vec<Entry>,
    /// How many captures there are, listed or not.
    pub captures: u64,
    pub bytes: u64,
}

/// What to remove. A capture goes if either condition asks for it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Prune {
    pub older_than: Option<Duration>,
    /// The oldest go until the file is no larger. Zero removes everything.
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
    pub fn list(&self, most: usize) -> Result<Listing, Error> {
        let sql = "SELECT handle, url, title, used_ms, count(*), sum(size)
            FROM (SELECT rowid AS age, * FROM captures ORDER BY used_ms DESC, rowid DESC LIMIT ?)
            JOIN parts USING (handle) JOIN blobs ON id = blob
            WHERE kind = ? GROUP BY handle ORDER BY used_ms DESC, age DESC";
        let listing = self.file.with(|connection| {
            let transaction = connection.transaction()?;
            let mut select = transaction.prepare(sql)?;
            let rows = select.query_map(params![i64::try_from(most).unwrap_or(i64::MAX), TREE], |row| {
                let number = |column| row.get::<_, i64>(column).map(i64::unsigned_abs);
                Ok(Entry {
                    handle: row.get(0)?,
                    url: row.get(1)?,
                    title: row.get(2)?,
                    last_shown: UNIX_EPOCH + Duration::from_millis(number(3)?),
                    frames: number(4)?,
                    raw_bytes: number(5)?,
                })
            })?;
            let entries = rows.collect::<Result<_, _>>()?;
            Ok(Listing { entries, captures: captures(&transaction)?, bytes: used_bytes(&transaction)? })
        });
        Ok(self.explain(listing)?.unwrap_or_default())
    }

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
            // Gives the room back first, as the disk may be nearly full.
            empty_log(connection)?;
            // `secure_delete` has zeroed the rows, but not the copies that earlier page splits left in unused space.
            connection.execute_batch("VACUUM")?;
            if !empty_log(connection)? {
                return Err(Fault::Busy);
            }
            Ok(Pruned { removed, kept: captures(connection)?, bytes: used_bytes(connection)? })
        });
        Ok(self.explain(pruned)?.unwrap_or_default())
    }
}

/// Over the cap, removes the oldest but never `keep`, and goes a tenth further so that this is seldom needed.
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

/// The log holds old pages, removed content included. False if a reader kept it from being emptied.
pub(crate) fn empty_log(connection: &Connection) -> Result<bool, Fault> {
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

fn captures(connection: &Connection) -> Result<u64, Fault> {
    number(connection, "SELECT count(*) FROM captures")
}

fn used_bytes(connection: &Connection) -> Result<u64, Fault> {
    let pages = number(connection, "PRAGMA page_count")?.saturating_sub(number(connection, "PRAGMA freelist_count")?);
    Ok(pages * number(connection, "PRAGMA page_size")?)
}
