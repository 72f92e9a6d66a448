//! The models' files: where they are kept, and the hashes that they must have.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

pub const MODEL_NAME: &str = "all-MiniLM-L6-v2";
pub const MULTILINGUAL_NAME: &str = "paraphrase-multilingual-MiniLM-L12-v2";
const HASHED_AT_ONCE: usize = 256 * 1024;

/// Which of the two models.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Small and quick. Nothing is compared by meaning without it.
    English,
    /// Gives a second opinion, in some fifty languages and across them.
    Multilingual,
}

/// A model's home on Hugging Face.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Repository {
    pub name: &'static str,
    pub revision: &'static str,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct ModelFile {
    pub repository: Repository,
    /// In the repository, and in the folder, which both models share.
    pub path: &'static str,
    pub bytes: u64,
    pub sha256: &'static str,
}

const ENGLISH: Repository =
    Repository { name: "Xenova/all-MiniLM-L6-v2", revision: "751bff37182d3f1213fa05d7196b954e230abad9" };

const ENGLISH_FILES: [ModelFile; 2] = [
    ModelFile {
        repository: ENGLISH,
        path: "vocab.txt",
        bytes: 231_508,
        sha256: "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3",
    },
    ModelFile {
        repository: ENGLISH,
        path: "onnx/model_quantized.onnx",
        bytes: 22_972_370,
        sha256: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    },
];

const MULTILINGUAL: Repository = Repository {
    name: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    revision: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
};

const MULTILINGUAL_FILES: [ModelFile; 2] = [
    ModelFile {
        repository: MULTILINGUAL,
        path: "sentencepiece.bpe.model",
        bytes: 5_069_051,
        sha256: "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865",
    },
    ModelFile {
        repository: MULTILINGUAL,
        path: "model.safetensors",
        bytes: 470_641_600,
        sha256: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    },
];

impl Kind {
    pub const ALL: [Self; 2] = [Self::English, Self::Multilingual];

    /// The vocabulary and the weights.
    pub(crate) fn files(self) -> [ModelFile; 2] {
        match self {
            Self::English => ENGLISH_FILES,
            Self::Multilingual => MULTILINGUAL_FILES,
        }
    }

    pub fn repository(self) -> &'static str {
        self.files()[0].repository.name
    }

    /// The size of the download.
    pub fn bytes(self) -> u64 {
        self.files().iter().map(|file| file.bytes).sum()
    }
}

/// Why the model cannot be used.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Unusable {
    #[error("the model is not installed")]
    Missing,
    #[error("the multilingual model is not installed")]
    MultilingualMissing,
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

/// Reads each file of a model, and compares it with its hash.
pub fn verify(folder: &Path, kind: Kind) -> Result<(), Unusable> {
    kind.files().iter().try_for_each(|file| file.verify(folder))
}

impl ModelFile {
    /// The bytes that are returned are those that were hashed, so a file that changes meanwhile does no harm.
    pub fn read(&self, folder: &Path) -> Result<Vec<u8>, Unusable> {
        let mut bytes = Vec::with_capacity(self.bytes as usize + 1);
        self.open(folder)?.take(self.bytes + 1).read_to_end(&mut bytes).map_err(|cause| self.unusable(&cause))?;
        self.check(&bytes[..]).map(|()| bytes)
    }

    pub fn open(&self, folder: &Path) -> Result<File, Unusable> {
        open_regular(&folder.join(self.path)).map_err(|cause| self.unusable(&cause))
    }

    pub fn verify(&self, folder: &Path) -> Result<(), Unusable> {
        self.check(self.open(folder)?)
    }

    /// Compares the contents with the hash, without keeping them.
    pub fn check(&self, contents: impl Read) -> Result<(), Unusable> {
        let mut contents = BufReader::with_capacity(HASHED_AT_ONCE, contents.take(self.bytes + 1));
        let mut hasher = Sha256::new();
        io::copy(&mut contents, &mut hasher).map_err(|cause| self.unusable(&cause))?;
        if self.has_hash(hasher) { Ok(()) } else { Err(Unusable::Damaged(self.path)) }
    }

    fn unusable(&self, cause: &io::Error) -> Unusable {
        match is_absent(cause) {
            true if self.repository.name == MULTILINGUAL.name => Unusable::MultilingualMissing,
            true => Unusable::Missing,
            false => Unusable::Unreadable { file: self.path, cause: cause.to_string() },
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
