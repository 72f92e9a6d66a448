//! Compares texts by meaning, with two MiniLM models on the CPU.
//!
//! | module | job |
//! |---|---|
//! | `files`, `install`, `download` | the models' files, their pinned hashes, and getting them |
//! | `tokenizer`, `weights`, `encoder` | a text to one vector for each of its word pieces |
//! | `embedding` | what is kept of those vectors, and how two texts are compared |
//! | `model` | the loaded models of a process, their threads and their caches |

mod download;
mod embedding;
mod encoder;
mod files;
mod install;
mod model;
mod tokenizer;
mod weights;

pub use embedding::Similarity;
pub use files::{Kind, MODEL_NAME, MULTILINGUAL_NAME, Unusable, default_folder, verify};
pub use install::{InstallError, Source, install, remove};
pub use model::{Model, unload_if_idle};
