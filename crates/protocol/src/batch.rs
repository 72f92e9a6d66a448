//! Several inputs with one report, and what a script's `if` and `each` ask of the page.

use serde::{Deserialize, Serialize};

use crate::{Action, SurveyRequest, Target, ViewOptions};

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
    /// `set`: each field with its value.
    Fields { fields: Vec<(Target, String)>, submit: bool },
}

impl Inputs {
    /// None for `set`, where each field's kind decides.
    pub fn action(&self) -> Option<&Action> {
        match self {
            Self::Uids { action, .. } | Self::All { action, .. } => Some(action),
            Self::Fields { .. } => None,
        }
    }
}

/// The answers, other than the report, are read as JSON.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Probe {
    /// `if`: whether anything fits, under `present`.
    Presence { target: Target, within: Option<Target> },
    /// `each`: every element that fits, under `members`. For an outermost loop, the session also remembers the page as it is.
    Members { target: Target, within: Option<Target>, outermost: bool },
    /// The member with its present uid, which is another one if the page has been loaded again.
    Again { target: Target, member: Member },
    /// The report of what has changed since the outermost loop began.
    NetChange(ViewOptions),
    /// What `do` reads before each step, under `survey`.
    Survey(SurveyRequest),
}

/// An element that an `each` runs for.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Member {
    pub uid: u64,
    /// A hash of what the element and its record show. None unless that tells it from all the others.
    pub key: Option<String>,
}
