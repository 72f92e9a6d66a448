//! Several inputs with one report, and the elements that they or a loop are for.

use serde::{Deserialize, Serialize};

use crate::{Action, Target, ViewOptions};

/// The fields beside `inputs` mean what they do in an [`Act`](crate::Act), and hold for every input.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Batch {
    pub inputs: Inputs,
    pub within: Option<Target>,
    pub view: ViewOptions,
    pub no_wait: bool,
    pub force: bool,
    pub watch: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Inputs {
    /// `click 12,14,19`
    Uids { uids: Vec<u64>, action: Action },
    /// `--all`
    All { target: Target, action: Action },
    /// `--times`
    Repeated { target: Target, action: Action, times: usize },
    /// `set`: each field with its value.
    Fields { fields: Vec<(Target, String)>, submit: bool },
}

impl Inputs {
    /// None for `set`, where each field's kind decides.
    pub fn action(&self) -> Option<&Action> {
        match self {
            Self::Uids { action, .. } | Self::All { action, .. } | Self::Repeated { action, .. } => Some(action),
            Self::Fields { .. } => None,
        }
    }
}

/// An element that a batch or an `each` runs for.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Member {
    pub uid: u64,
    /// None if its uid was not live.
    pub key: Option<RecordKey>,
    /// The text that tells its record from the others, for a loop's output.
    pub label: String,
}

/// Hashes by which a member's record is found again once its uid has ended.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct RecordKey {
    pub role: u64,
    /// What the element and its record show, less the record's position.
    pub content: u64,
    /// The same with its position.
    pub numbered: u64,
    /// The patterns of the texts that give a position.
    pub positions: Vec<u64>,
    /// The address, the title and the choices above the list.
    pub subject: Vec<u64>,
    /// How many elements had the same content, itself included.
    pub twins: usize,
    /// How many of those are still to be done at its turn. None unless all are members.
    pub twins_left: Option<usize>,
}
