//! Tokens shown, against the tokens of the raw trees behind them.

use browse_protocol::Error;
use rusqlite::{TransactionBehavior, params};

use crate::Store;
use crate::capture::TREE;
use crate::fault::Fault;
use crate::records::Blob;
use crate::viewers::{self, Viewer};

/// Totals over the captures that are still stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Stats {
    pub captures: u64,
    pub views: u64,
    pub tokens_shown: u64,
    /// What the same views would have cost as raw trees.
    pub tokens_raw: u64,
}

impl Store {
    /// Counts one printed view, and notes who saw it.
    pub fn record_view(&self, handle: &str, tokens_shown: usize, viewer: Viewer<'_>) -> Result<(), Error> {
        let sql = "UPDATE captures SET views = views + 1, tokens_shown = tokens_shown + ? WHERE handle = ?";
        let recorded = self.file.with(|connection| {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            transaction.prepare_cached(sql)?.execute(params![tokens_shown as i64, handle])?;
            viewers::add(&transaction, handle, viewer)?;
            Ok(transaction.commit()?)
        });
        self.user_error(recorded).map(drop)
    }

    /// `count` is called once for each tree that was shown and has not been counted before.
    pub fn stats(&self, count: &dyn Fn(&[u8]) -> usize) -> Result<Stats, Error> {
        self.user_error(self.count_trees(count).and_then(|()| self.totals()))
    }

    fn count_trees(&self, count: &dyn Fn(&[u8]) -> usize) -> Result<(), Fault> {
        let uncounted = "SELECT DISTINCT blobs.sha256 FROM captures JOIN parts USING (handle) JOIN blobs ON id = blob
            WHERE views > 0 AND kind = ? AND blob NOT IN (SELECT blob FROM token_counts)";
        let digests = self.file.with(|connection| {
            Ok(connection.prepare(uncounted)?.query_map([TREE], |row| row.get(0))?.collect::<Result<Vec<_>, _>>()?)
        })?;
        for sha256 in digests.unwrap_or_default() {
            let blob = self.file.with(|connection| {
                let transaction = connection.transaction()?;
                Blob::find(&transaction, &sha256)?.map(|id| Blob::read(&transaction, id)).transpose()
            })?;
            // It may have been pruned meanwhile: no lock is held while counting.
            let Some(blob) = blob.flatten() else { continue };
            let tokens = count(&blob.decompress()?) as i64;
            let remember = "INSERT OR REPLACE INTO token_counts SELECT id, ? FROM blobs WHERE sha256 = ?";
            self.file.with(|connection| Ok(connection.execute(remember, params![tokens, sha256])?))?;
        }
        Ok(())
    }

    fn totals(&self) -> Result<Stats, Fault> {
        let sql = "SELECT count(*), total(views), total(tokens_shown), total(views * (
                SELECT total(tokens) FROM parts JOIN token_counts USING (blob)
                WHERE parts.handle = captures.handle AND kind = ?))
            FROM captures";
        let totals = self.file.with(|connection| {
            Ok(connection.query_row(sql, [TREE], |row| {
                let total = |column| row.get::<_, f64>(column).map(|total| total as u64);
                Ok(Stats { captures: total(0)?, views: total(1)?, tokens_shown: total(2)?, tokens_raw: total(3)? })
            })?)
        })?;
        Ok(totals.unwrap_or_default())
    }
}
