//! Keeps the raw bytes behind every view: one SQLite file of Zstandard blobs, addressed by their SHA-256. The daemon
//! writes it and clients read and prune it, side by side. docs/store.md gives the format.

mod capture;
mod fault;
mod file;
mod handle;
mod list;
mod prune;
mod records;
mod repair;
mod stats;
mod viewers;
mod visited;

use std::path::{Path, PathBuf};

use browse_protocol::{Error, limits};

pub use capture::{Capture, Stored};
pub use list::{Entry, Listing};
pub use prune::{Prune, Pruned};
pub use repair::{Health, Repair};
pub use stats::Stats;
pub use viewers::Viewer;
pub use visited::Visited;

pub struct Store {
    file: file::StoreFile,
    max_bytes: u64,
}

impl Store {
    /// Reads nothing yet, and only [`Store::put`] creates the file. Each call works on what is at `path` by then.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let path: PathBuf = std::path::absolute(path).map_err(|cause| fault::Fault::from(cause).into_error(path))?;
        Ok(Self { file: file::StoreFile::new(path), max_bytes: limits::STORE_BYTES as u64 })
    }

    /// Evicts at another size than [`limits::STORE_BYTES`].
    #[must_use]
    pub fn with_max_bytes(self, max_bytes: u64) -> Self {
        Self { max_bytes, ..self }
    }

    fn user_error<T>(&self, outcome: Result<T, fault::Fault>) -> Result<T, Error> {
        outcome.map_err(|fault| fault.into_error(self.file.path()))
    }
}
