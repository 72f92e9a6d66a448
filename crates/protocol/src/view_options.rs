//! The flags that shape a view.

use serde::{Deserialize, Serialize};

use crate::Target;

#[derive(Debug, Clone, PartialEq, Eq, Default, Serialize, Deserialize)]
pub struct ViewOptions {
    pub query: Option<String>,
    pub budget: Option<usize>,
    pub full: bool,
    /// `--in`.
    pub within: Option<Target>,
    pub rows: Option<Rows>,
    pub urls: bool,
    pub stats: bool,
    /// Read the whole tree again, even when the page is known to be the same.
    pub fresh: bool,
    /// Print only the verdict, messages and notes, and a view if one was asked for.
    #[serde(default)]
    pub quiet: bool,
}

/// Rows of a table or items of a list, counted from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Rows {
    /// Both ends are included.
    Range {
        first: usize,
        last: usize,
    },
    Last,
}
