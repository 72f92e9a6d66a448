//! The pages of a site that were shown before, for saying where some words were seen.
//!
//! The table is optional in format 1. Without it, no capture is offered to another session.

use browse_protocol::Error;
use rusqlite::{Connection, TransactionBehavior, params};

use crate::Store;
use crate::fault::Fault;

/// With a trigger, a release that does not know the table still empties it as it prunes.
const SCHEMA: &str = "
    CREATE TABLE shared (handle TEXT PRIMARY KEY) WITHOUT ROWID;
    CREATE TRIGGER forget_shared AFTER DELETE ON captures BEGIN DELETE FROM shared WHERE handle = old.handle; END;";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Visited {
    pub handle: String,
    pub url: String,
    /// The uncompressed size of all its parts.
    pub raw_bytes: u64,
}

impl Store {
    /// Notes that a session which is neither isolated nor confined was shown a capture.
    pub fn share(&self, handle: &str) -> Result<(), Error> {
        let shared = self.file.with(|connection| {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            if !has_table(&transaction)? {
                transaction.execute_batch(SCHEMA)?;
            }
            let sql = "INSERT OR IGNORE INTO shared SELECT handle FROM captures WHERE handle = ?";
            transaction.prepare_cached(sql)?.execute([handle])?;
            Ok(transaction.commit()?)
        });
        self.user_error(shared).map(drop)
    }

    /// The latest captures whose address starts with `prefix`: those in `own`, and with `shared` the shared ones too.
    pub fn visited(&self, prefix: &str, own: &[String], shared: bool, max: usize) -> Result<Vec<Visited>, Error> {
        let visited = self.file.with(|connection| {
            let or_shared = if shared && has_table(connection)? { "OR handle IN shared" } else { "" };
            let sql = format!(
                "SELECT handle, url, (SELECT total(size) FROM parts JOIN blobs ON id = blob WHERE parts.handle = latest.handle)
                FROM (SELECT handle, url, used_ms FROM captures
                    WHERE substr(url, 1, length(?1)) = ?1 AND (instr(?2, ' ' || handle || ' ') {or_shared})
                    ORDER BY used_ms DESC LIMIT ?3) AS latest
                ORDER BY used_ms DESC"
            );
            let mut select = connection.prepare(&sql)?;
            let key = params![prefix, format!(" {} ", own.join(" ")), i64::try_from(max).unwrap_or(i64::MAX)];
            let rows = select.query_map(key, |row| {
                Ok(Visited { handle: row.get(0)?, url: row.get(1)?, raw_bytes: row.get::<_, f64>(2)? as u64 })
            })?;
            Ok(rows.collect::<Result<Vec<_>, _>>()?)
        });
        Ok(self.user_error(visited)?.unwrap_or_default())
    }
}

fn has_table(connection: &Connection) -> Result<bool, Fault> {
    Ok(connection.prepare_cached("SELECT 1 FROM sqlite_schema WHERE name = 'shared'")?.exists([])?)
}
