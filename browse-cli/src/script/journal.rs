//! Notes on disk which rows of a job were begun and how each ended, so that no row is done twice after a failure or a kill.
//!
//! A job is a CSV's path with a script's. Its file has a line for each event: a word, and what the row is known by.

use std::collections::{BTreeSet, HashMap};
use std::fs::{File, OpenOptions};
use std::io::{self, Read, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use browse_protocol::{Code, Error, Home, private_dir};
use sha2::{Digest, Sha256};

use crate::output::one_line;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum State {
    /// It was killed, or failed after a click.
    MayBeDone,
    /// It failed before anything was clicked or submitted.
    NotDone,
    Done,
}

const WORDS: [(State, &str); 3] = [(State::MayBeDone, "begun"), (State::NotDone, "failed"), (State::Done, "done")];

/// How a row is known.
#[derive(Clone)]
pub struct RowId {
    /// Of all its cells.
    pub hash: String,
    pub number: usize,
    /// The hash of its key.
    pub key: String,
}

pub struct Journal {
    file: File,
    path: PathBuf,
    /// Hashes of the script and of the header.
    script: String,
    columns: String,
    /// What the last run left.
    pub states: HashMap<String, (State, RowId)>,
    /// It ended with every row done.
    pub was_finished: bool,
    pub has_other_script: bool,
    pub has_other_columns: bool,
}

pub fn digest<T: AsRef<[u8]>>(parts: impl IntoIterator<Item = T>) -> String {
    let hash = parts.into_iter().fold(Sha256::new(), |hash, part| hash.chain_update(part).chain_update([0xff]));
    hash.finalize()[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}

impl Journal {
    /// A path is None for stdin or arguments. `text` is the script's.
    pub fn open(rows: Option<&Path>, script: Option<&Path>, text: &str, columns: &[String]) -> Result<Self, Error> {
        // A pipe has another real path each time.
        let real =
            |path: &Path| path.canonicalize().ok().filter(|real| real.is_file()).unwrap_or_else(|| path.to_owned());
        let name =
            digest([rows, script].map(|path| path.map(real).unwrap_or_default().into_os_string().into_encoded_bytes()));
        let home = Home::from_env()?;
        let path = home.jobs().join(name);
        let opened = private_dir(home.dir())
            .and_then(|()| private_dir(&home.jobs()))
            .and_then(|()| OpenOptions::new().read(true).append(true).create(true).mode(0o600).open(&path));
        let mut file = opened.map_err(|cause| unwritable(&path, &cause))?;
        if file.try_lock().is_err() {
            return Err(Error::new(Code::OptionConflict, "this job is running already; wait for it to end"));
        }
        let mut lines = String::new();
        file.read_to_string(&mut lines).map_err(|cause| unwritable(&path, &cause))?;
        let mut journal = Self {
            file,
            path,
            script: digest([text]),
            columns: digest(columns.iter().collect::<BTreeSet<_>>()),
            has_other_columns: false,
            states: HashMap::new(),
            was_finished: false,
            has_other_script: false,
        };
        for (word, hash) in lines.lines().filter_map(|line| line.split_once(' ')) {
            journal.was_finished = word == "finished";
            match WORDS.iter().find(|(_, known)| *known == word) {
                Some((state, _)) => {
                    let [hash, number, key] = hash.split(' ').collect::<Vec<_>>()[..] else { continue };
                    let id = RowId { hash: hash.into(), number: number.parse().unwrap_or(0), key: key.into() };
                    journal.states.insert(hash.to_owned(), (*state, id));
                }
                None if word == "columns" => journal.has_other_columns = hash != journal.columns,
                None => journal.has_other_script = hash != journal.script,
            }
        }
        Ok(journal)
    }

    /// Starts a run, which forgets the last one unless it `resumes` it.
    pub fn begin(&mut self, resumes: bool) -> Result<(), Error> {
        if !resumes {
            self.states.clear();
            self.file.set_len(0).map_err(|cause| unwritable(&self.path, &cause))?;
        }
        // A kill may have cut the last line short.
        self.write(&format!("\nscript {}\ncolumns {}", self.script, self.columns))
    }

    pub fn note(&mut self, row: &RowId, state: State) -> Result<(), Error> {
        let word = WORDS.iter().find(|(known, _)| *known == state).map_or("", |(_, word)| word);
        self.write(&format!("{word} {} {} {}", row.hash, row.number, row.key))
    }

    pub fn finish(&mut self) -> Result<(), Error> {
        self.write(&format!("finished {}", self.script))
    }

    fn write(&mut self, line: &str) -> Result<(), Error> {
        let written = self.file.write_all(format!("{line}\n").as_bytes()).and_then(|()| self.file.sync_data());
        written.map_err(|cause| unwritable(&self.path, &cause))
    }
}

fn unwritable(path: &Path, cause: &io::Error) -> Error {
    let path = one_line(&path.to_string_lossy(), 200);
    Error::new(
        Code::FileError,
        format!("the job's progress cannot be kept in {path} ({cause}); check the disk and CAVEMAN_HOME"),
    )
}
