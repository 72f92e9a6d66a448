//! Storing a capture, and reading it back.

use browse_protocol::{Code, Error};
use rusqlite::{Connection, OptionalExtension, TransactionBehavior, params};

use crate::fault::Fault;
use crate::handle::{self, Digest};
use crate::records::{self, Blob, Part};
use crate::repair::Rebuild;
use crate::{Store, prune};

pub(crate) const TREE: &str = "tree";
const FACTS: &str = "facts";
/// The address and title only label a capture in listings, and a `data:` address can be a whole page.
const LABEL_CHARS: usize = 500;

/// The raw data behind one view.
#[derive(Debug, Clone, Copy)]
pub struct Capture<'a> {
    pub url: &'a str,
    pub title: &'a str,
    /// Each frame's raw tree, the top frame first.
    pub trees: &'a [&'a [u8]],
    /// The JSON of the DOM facts.
    pub facts: &'a [u8],
}

#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub struct Stored {
    pub trees: Vec<Vec<u8>>,
    pub facts: Vec<u8>,
}

struct RawPart<'a> {
    kind: &'static str,
    number: u32,
    bytes: &'a [u8],
    sha256: Digest,
}

impl Store {
    /// Commits the capture and returns its handle. If the store is damaged, it is first set aside and rebuilt.
    pub fn put(&self, capture: &Capture<'_>) -> Result<String, Error> {
        let trees = capture.trees.iter().zip(0..).map(|(bytes, number)| (TREE, number, *bytes));
        let parts: Vec<_> = trees
            .chain([(FACTS, 0, capture.facts)])
            .map(|(kind, number, bytes)| RawPart { kind, number, bytes, sha256: handle::digest(bytes) })
            .collect();
        let mut outcome = self.try_put(capture, &parts);
        // Some damage, such as a corrupt column name, passes the integrity check and only fails a write.
        for when in [Rebuild::IfDamaged, Rebuild::Always] {
            if matches!(outcome, Err(Fault::Damaged(_))) {
                outcome = self.rebuild(when).and_then(|_| self.try_put(capture, &parts));
            }
        }
        self.user_error(outcome)
    }

    fn try_put(&self, capture: &Capture<'_>, raw: &[RawPart<'_>]) -> Result<String, Fault> {
        let digest = handle::capture_digest(raw.iter().map(|part| (part.kind, part.number, &part.sha256)));
        let known = self.file.with_created(|connection| {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let handle = records::handle_for(&transaction, &digest)?;
            let known = if mark_used(&transaction, &handle)? {
                AlreadyStored::Whole(handle)
            } else {
                let stored = |part: &RawPart<'_>| {
                    Blob::find(&transaction, &part.sha256)?.map(|id| Blob::read(&transaction, id)).transpose()
                };
                AlreadyStored::Blobs(raw.iter().map(stored).collect::<Result<_, _>>()?)
            };
            transaction.commit()?;
            Ok(known)
        })?;
        let blobs = match known {
            AlreadyStored::Whole(handle) => return Ok(handle),
            AlreadyStored::Blobs(blobs) => blobs,
        };

        // No lock is held while compressing, so that a huge page delays no other session.
        let mut parts = Vec::new();
        for (part, stored) in raw.iter().zip(blobs) {
            let blob = stored.map_or_else(|| Blob::compress(part.bytes, part.sha256), Ok)?;
            parts.push(Part { kind: part.kind.to_owned(), number: part.number, blob });
        }
        self.file.with_created(|connection| {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let handle = records::handle_for(&transaction, &digest)?;
            if !mark_used(&transaction, &handle)? {
                records::insert(&transaction, &handle, &label(capture.url), &label(capture.title), &parts)?;
            }
            let evicted = prune::evict(&transaction, self.max_bytes, &handle)?;
            // Read it back: a corrupt database page can accept a row and then fail to return it.
            records::read_parts(&transaction, &handle)?.ok_or_else(|| Fault::damaged("a new row cannot be found"))?;
            transaction.commit()?;
            if evicted > 0 {
                prune::truncate_wal(connection)?;
            }
            Ok(handle)
        })
    }

    /// The exact bytes under a handle, checked against their hashes.
    pub fn get(&self, handle: &str) -> Result<Stored, Error> {
        let found = self.file.with(|connection| {
            let transaction = connection.transaction()?;
            if let Some(parts) = records::read_parts(&transaction, handle)? {
                return Ok((Some(parts), None));
            }
            let sql = "SELECT reason FROM retired WHERE handle = ?";
            let retired: Option<String> = transaction.query_row(sql, [handle], |row| row.get(0)).optional()?;
            Ok((None, retired))
        });
        let (parts, retired) = self.user_error(found)?.unwrap_or_default();
        let mut stored = Stored::default();
        for part in parts.ok_or_else(|| missing_handle_error(handle, retired.as_deref()))? {
            match part.kind.as_str() {
                TREE => stored.trees.push(self.user_error(part.blob.decompress())?),
                FACTS => stored.facts = self.user_error(part.blob.decompress())?,
                _ => {}
            }
        }
        Ok(stored)
    }

    /// Marks a handle as just shown. False when it could no longer be recovered, and must be [`put`](Self::put) again.
    pub fn touch(&self, handle: &str) -> Result<bool, Error> {
        let touched = self.file.with(|connection| {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let present = mark_used(&transaction, handle)?;
            transaction.commit()?;
            Ok(present)
        });
        match touched {
            Err(Fault::Damaged(_)) => Ok(false),
            touched => Ok(self.user_error(touched)?.unwrap_or(false)),
        }
    }
}

/// How much of a capture the store has already.
enum AlreadyStored {
    Whole(String),
    Blobs(Vec<Option<Blob>>),
}

fn mark_used(connection: &Connection, handle: &str) -> Result<bool, Fault> {
    if records::read_parts(connection, handle)?.is_none() {
        return Ok(false);
    }
    connection
        .prepare_cached("UPDATE captures SET used_ms = ? WHERE handle = ?")?
        .execute(params![records::now_ms(), handle])?;
    Ok(true)
}

fn label(text: &str) -> String {
    browse_protocol::text::head(text, LABEL_CHARS).0.to_owned()
}

fn missing_handle_error(handle: &str, retired: Option<&str>) -> Error {
    let handle: String = handle.escape_debug().take(48).collect();
    let (code, what) = match retired {
        Some("pruned") => (Code::HandlePruned, "was pruned from the store; view the page again for a new handle"),
        Some(_) => (Code::StoreDamaged, "was lost when the store was damaged; view the page again for a new handle"),
        None => (Code::UnknownHandle, "is not in the store; copy a view's last line, or see `browse store list`"),
    };
    Error::new(code, format!("{handle} {what}"))
}
