//! The model's files: where they are kept, and the hashes that they must have.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

pub const MODEL_NAME: &str = "all-MiniLM-L6-v2";
/// The model's home on Hugging Face, in the ONNX format.
pub const REPOSITORY: &str = "Xenova/all-MiniLM-L6-v2";
pub(crate) const REVISION: &str = "751bff37182d3f1213fa05d7196b954e230abad9";
pub const MODEL_BYTES: u64 = WEIGHTS.bytes + VOCABULARY.bytes;

#[derive(Debug, Clone, Copy)]
pub(crate) struct ModelFile {
    /// In the repository, and in the model's folder.
    pub path: &'static str,
    pub bytes: u64,
    pub sha256: &'static str,
}

pub(crate) const WEIGHTS: ModelFile = ModelFile {
    path: "onnx/model_quantized.onnx",
    bytes: 22_972_370,
    sha256: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
};

pub(crate) const VOCABULARY: ModelFile = ModelFile {
    path: "vocab.txt",
    bytes: 231_508,
    sha256: "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3",
};

pub(crate) const FILES: [ModelFile; 2] = [VOCABULARY, WEIGHTS];

/// Why the model cannot be used.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Unusable {
    #[error("the model is not installed")]
    Missing,
    #[error("the model's {0} is damaged")]
    Damaged(&'static str),
    #[error("the model's {file} cannot be read: {cause}")]
    Unreadable { file: &'static str, cause: String },
    #[error("the model did not run: {0}")]
    Failed(String),
}

/// In the user's cache, so that every home shares one copy.
pub fn default_folder() -> Option<PathBuf> {
    directories::BaseDirs::new().map(|dirs| dirs.cache_dir().join("caveman-browse").join(MODEL_NAME))
}

/// Reads every file, and compares it with its hash.
pub fn verify(folder: &Path) -> Result<(), Unusable> {
    FILES.iter().try_for_each(|file| file.read(folder).map(drop))
}

impl ModelFile {
    /// The bytes that are returned are those that were hashed, so a file that changes meanwhile does no harm.
    pub fn read(&self, folder: &Path) -> Result<Vec<u8>, Unusable> {
        let mut bytes = Vec::with_capacity(self.bytes as usize + 1);
        let read =
            open_regular(&folder.join(self.path)).and_then(|file| file.take(self.bytes + 1).read_to_end(&mut bytes));
        match read {
            Ok(_) if self.has_hash(Sha256::new_with_prefix(&bytes)) => Ok(bytes),
            Ok(_) => Err(Unusable::Damaged(self.path)),
            Err(cause) if is_absent(&cause) => Err(Unusable::Missing),
            Err(cause) => Err(Unusable::Unreadable { file: self.path, cause: cause.to_string() }),
        }
    }

    pub fn has_hash(&self, hasher: Sha256) -> bool {
        format!("{:x}", hasher.finalize()) == self.sha256
    }
}

pub(crate) fn is_absent(cause: &io::Error) -> bool {
    matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// Opening a named pipe would wait for ever.
pub(crate) fn open_regular(path: &Path) -> io::Result<File> {
    if path.metadata()?.is_file() { File::open(path) } else { Err(io::Error::other("it is not a regular file")) }
}
