//! Listing the stored captures.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use browse_protocol::Error;
use rusqlite::params;

use crate::Store;
use crate::capture::TREE;
use crate::prune::{capture_count, used_bytes};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    pub handle: String,
    pub url: String,
    pub title: String,
    pub last_shown: SystemTime,
    pub frames: u64,
    /// The uncompressed size of its trees.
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

impl Store {
    pub fn list(&self, max: usize) -> Result<Listing, Error> {
        let sql = "SELECT handle, url, title, used_ms, count(*), sum(size)
            FROM (SELECT rowid AS age, * FROM captures ORDER BY used_ms DESC, rowid DESC LIMIT ?)
            JOIN parts USING (handle) JOIN blobs ON id = blob
            WHERE kind = ? GROUP BY handle ORDER BY used_ms DESC, age DESC";
        let listing = self.file.with(|connection| {
            let transaction = connection.transaction()?;
            let mut select = transaction.prepare(sql)?;
            let rows = select.query_map(params![i64::try_from(max).unwrap_or(i64::MAX), TREE], |row| {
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
            Ok(Listing { entries, captures: capture_count(&transaction)?, bytes: used_bytes(&transaction)? })
        });
        Ok(self.user_error(listing)?.unwrap_or_default())
    }
}
