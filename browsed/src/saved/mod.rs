//! What the daemon keeps on disk for the next one.

pub mod json_file;
mod state;

pub use state::{LaunchRecord, PageLoss, SavedState, SessionRecord};
