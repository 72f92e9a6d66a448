//! What a caller can demand of a page and of a command.

use serde::{Deserialize, Serialize};

use crate::Target;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Expectation {
    Text {
        text: String,
        gone: bool,
        within: Option<Target>,
    },
    /// So many lines or records have the text. Without one, so many records meet the conditions in `within`.
    Count {
        text: Option<String>,
        /// None for at least one.
        count: Option<usize>,
        within: Option<Target>,
    },
    /// The address holds this.
    Url(String),
}

/// `--strict`: whether what is usually only a note fails the command.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
pub enum Strictness {
    #[default]
    Off,
    /// For a step of a script whose next step may be the one that signs in.
    ExceptSignIn,
    All,
}
