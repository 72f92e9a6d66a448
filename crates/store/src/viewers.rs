//! Which sessions a capture was shown to, so that a confined caller recovers only its own.
//!
//! The table is optional in format 1: a store without it is whole, and its captures belong to no session.

use browse_protocol::Error;
use rusqlite::{Connection, OptionalExtension, params};

use crate::Store;
use crate::fault::Fault;

/// With a trigger, a release that does not know the table still empties it as it prunes.
const SCHEMA: &str = "
    CREATE TABLE viewers (
        handle   TEXT NOT NULL,
        session  TEXT NOT NULL,
        isolated INTEGER NOT NULL,
        PRIMARY KEY (handle, session, isolated)
    ) WITHOUT ROWID;
    CREATE TRIGGER forget_viewers AFTER DELETE ON captures BEGIN DELETE FROM viewers WHERE handle = old.handle; END;";

#[derive(Debug, Clone, Copy)]
pub struct Viewer<'a> {
    pub session: &'a str,
    /// An isolated session does not inherit what an earlier one of its name saw with the shared logins.
    pub isolated: bool,
}

impl Store {
    /// The address of the capture, if it was shown to `viewer`.
    pub fn address_shown_to(&self, handle: &str, viewer: Viewer<'_>) -> Result<Option<String>, Error> {
        let sql =
            "SELECT url FROM captures JOIN viewers USING (handle) WHERE handle = ? AND session = ? AND isolated >= ?";
        let address = self.file.with(|connection| {
            if !has_table(connection)? {
                return Ok(None);
            }
            let key = params![handle, viewer.session, viewer.isolated];
            Ok(connection.query_row(sql, key, |row| row.get(0)).optional()?)
        });
        Ok(self.user_error(address)?.flatten())
    }
}

/// Call this inside a write transaction.
pub(crate) fn add(connection: &Connection, handle: &str, viewer: Viewer<'_>) -> Result<(), Fault> {
    if !has_table(connection)? {
        connection.execute_batch(SCHEMA)?;
    }
    let sql = "INSERT OR IGNORE INTO viewers SELECT handle, ?, ? FROM captures WHERE handle = ?";
    connection.prepare_cached(sql)?.execute(params![viewer.session, viewer.isolated, handle])?;
    Ok(())
}

fn has_table(connection: &Connection) -> Result<bool, Fault> {
    Ok(connection.prepare_cached("SELECT 1 FROM sqlite_schema WHERE name = 'viewers'")?.exists([])?)
}
