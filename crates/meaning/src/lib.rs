//! Compares texts by meaning, with all-MiniLM-L6-v2 on the CPU.
//!
//! | module | job |
//! |---|---|
//! | `files`, `install`, `download` | the model's files, their pinned hashes, and getting them |
//! | `tokenizer`, `weights`, `encoder` | a text to one vector for each of its word pieces |
//! | `embedding` | what is kept of those vectors, and how two texts are compared |
//! | `model` | the one loaded model of a process, its threads and its cache |

mod download;
mod embedding;
mod encoder;
mod files;
mod install;
mod model;
mod tokenizer;
mod weights;

pub use embedding::Similarity;
pub use files::{MODEL_BYTES, MODEL_NAME, REPOSITORY, Unusable, default_folder, verify};
pub use install::{InstallError, Source, install, remove};
pub use model::{Model, unload_if_idle};
