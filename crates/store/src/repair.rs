//! Finding damage, setting a damaged file aside, and carrying over what is still intact.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use browse_protocol::Error;
use rusqlite::{Connection, params};

use crate::Store;
use crate::fault::Fault;
use crate::file::{self, with_suffix};
use crate::handle::Digest;
use crate::records::{self, now_ms};
use crate::viewers::{self, Viewer};

const DAMAGED_SUFFIX: &str = ".damaged-";

#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub struct Health {
    /// Captures whose every byte matches its hash.
    pub intact: u64,
    /// Empty if the store is undamaged.
    pub problems: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Repair {
    /// Where the damaged file now is.
    pub set_aside: PathBuf,
    /// Captures carried over into the new store.
    pub kept: u64,
}

#[derive(PartialEq)]
pub(crate) enum Rebuild {
    /// Checks again first, since another process may have repaired the same damage.
    IfDamaged,
    Always,
}

impl Store {
    /// Checks the file's structure and every capture's hashes. Changes nothing.
    pub fn verify(&self) -> Result<Health, Error> {
        let health = match self.file.with(|connection| check_integrity(connection, true)) {
            Err(Fault::Damaged(cause)) => Ok(Some(Health { intact: 0, problems: vec![cause] })),
            health => health,
        };
        Ok(self.user_error(health)?.unwrap_or_default())
    }

    /// Sets a damaged file aside, and starts a new one with all that can be saved. `None` if there is no damage.
    pub fn repair(&self) -> Result<Option<Repair>, Error> {
        self.user_error(self.rebuild(Rebuild::IfDamaged))
    }

    /// Damaged files that were set aside. We never delete them.
    pub fn set_aside(&self) -> Vec<PathBuf> {
        let prefix = with_suffix(self.file.path(), DAMAGED_SUFFIX).to_string_lossy().into_owned();
        let folder = self.file.path().parent().and_then(|folder| fs::read_dir(folder).ok());
        let paths = folder.into_iter().flatten().flatten().map(|entry| entry.path());
        let is_aside = |path: &PathBuf| {
            path.to_string_lossy().strip_prefix(&prefix).is_some_and(|time| time.parse::<u64>().is_ok())
        };
        paths.filter(is_aside).collect()
    }

    pub(crate) fn rebuild(&self, when: Rebuild) -> Result<Option<Repair>, Fault> {
        self.file.with_exclusive_lock(|path| {
            if !path.exists() || (when == Rebuild::IfDamaged && !is_damaged(path)?) {
                return Ok(None);
            }
            let set_aside = move_aside(path)?;
            file::create(path)?;
            let kept = salvage(&set_aside, &mut file::connect(path)?)?;
            Ok(Some(Repair { set_aside, kept }))
        })
    }
}

fn open_for_inspection(path: &Path) -> Result<Connection, Fault> {
    let connection = file::connect(path)?;
    file::skip_checkpoint_on_close(&connection);
    Ok(connection)
}

fn is_damaged(path: &Path) -> Result<bool, Fault> {
    let problems = open_for_inspection(path).and_then(|mut connection| {
        Ok(file::has_tables(&connection)? && !check_integrity(&mut connection, false)?.problems.is_empty())
    });
    match problems {
        Err(Fault::Damaged(_)) => Ok(true),
        problems => problems,
    }
}

/// Without `decompress`, only the compressed bytes are checked, which is some thirty times quicker.
fn check_integrity(connection: &mut Connection, decompress: bool) -> Result<Health, Fault> {
    let transaction = connection.transaction()?;
    let mut health = Health::default();
    let structure: String = transaction.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
    if structure != "ok" {
        health.problems.push(structure.lines().next_back().unwrap_or_default().to_owned());
    }
    // `integrity_check` trusts the schema text in the file, so compare that too.
    let mut definitions = transaction.prepare("SELECT sql FROM sqlite_schema WHERE sql IS NOT NULL")?;
    let definitions = definitions.query_map([], |row| row.get(0))?.collect::<Result<Vec<String>, _>>()?;
    let mut expected = file::SCHEMA.split(";\n").filter_map(|statement| statement.get(statement.find("CREATE ")?..));
    if !expected.all(|statement| definitions.iter().any(|found| found == statement)) {
        health.problems.push("a table is not defined as it should be".to_owned());
    }
    let mut select = transaction.prepare("SELECT handle FROM captures")?;
    for handle in select.query_map([], |row| row.get::<_, String>(0))? {
        let handle = handle?;
        let checked = records::read_parts(&transaction, &handle).and_then(|parts| {
            let parts = parts.ok_or_else(|| Fault::damaged("missing from the index"))?;
            parts.iter().filter(|_| decompress).try_for_each(|part| part.blob.decompress().map(drop))
        });
        match checked {
            Ok(()) => health.intact += 1,
            Err(Fault::Damaged(cause)) => health.problems.push(format!("{}: {cause}", handle.escape_debug())),
            Err(fault) => return Err(fault),
        }
    }
    Ok(health)
}

fn move_aside(path: &Path) -> Result<PathBuf, Fault> {
    let mut time = now_ms();
    while with_suffix(path, &format!("{DAMAGED_SUFFIX}{time}")).exists() {
        time += 1;
    }
    let aside = with_suffix(path, &format!("{DAMAGED_SUFFIX}{time}"));
    for suffix in ["-wal", "-shm", ""] {
        match fs::rename(with_suffix(path, suffix), with_suffix(&aside, suffix)) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error.into()),
            _ => {}
        }
    }
    Ok(aside)
}

/// Copies the intact captures into the new store. Unreadable rows are skipped; only a failed write is an error.
fn salvage(damaged: &Path, new: &mut Connection) -> Result<u64, Fault> {
    let Ok(old) = open_for_inspection(damaged) else { return Ok(0) };
    let new = new.transaction()?;
    let retire = "INSERT OR IGNORE INTO retired VALUES (?, ?, ?)";
    let retired = readable_rows(&old, "SELECT handle, sha256, reason FROM retired", |row| {
        <(String, Digest, String)>::try_from(row)
    });
    for (handle, sha256, reason) in retired {
        new.execute(retire, params![handle, sha256, reason])?;
    }
    let sql = "SELECT handle, sha256, url, title, used_ms, views, tokens_shown FROM captures";
    let captures = readable_rows(&old, sql, |row| <(String, Digest, String, String, i64, i64, i64)>::try_from(row));
    let mut kept = 0;
    for (handle, sha256, url, title, used_ms, views, tokens_shown) in captures {
        if records::read_parts(&new, &handle)?.is_some() {
            continue;
        }
        let Ok(Some(parts)) = records::read_parts(&old, &handle) else {
            new.execute(retire, params![handle, sha256, "damaged"])?;
            continue;
        };
        records::insert(&new, &handle, &url, &title, &parts)?;
        let restore = "UPDATE captures SET used_ms = ?, views = ?, tokens_shown = ? WHERE handle = ?";
        new.execute(restore, params![used_ms, views, tokens_shown, handle])?;
        kept += 1;
    }
    let sql = "SELECT handle, session, isolated FROM viewers";
    for (handle, session, isolated) in readable_rows(&old, sql, |row| <(String, String, bool)>::try_from(row)) {
        viewers::add(&new, &handle, Viewer { session: &session, isolated })?;
    }
    new.commit()?;
    Ok(kept)
}

fn readable_rows<T>(connection: &Connection, sql: &str, read: fn(&rusqlite::Row<'_>) -> rusqlite::Result<T>) -> Vec<T> {
    let Ok(mut select) = connection.prepare(sql) else { return Vec::new() };
    select.query_map([], read).map(|rows| rows.flatten().collect()).unwrap_or_default()
}
