//! Several inputs with one report, and what a script's `if` and `each` ask of the page.

use serde::{Deserialize, Serialize};

use crate::{Action, Command, SurveyRequest, Target, ViewOptions};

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

/// The answers, other than the report, are read as JSON.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Probe {
    /// `if`: whether anything fits, under `present`.
    Presence { target: Target, within: Option<Target>, branch: Branch },
    /// `each`: every element that fits, under `members`, and the keys of all records of their list, under `keys`. When
    /// an outermost loop starts, the session also remembers the page as it is.
    Members { target: Target, within: Option<Target>, starts_outermost: bool, follows_pager: bool },
    /// `each --next`: clicks the pager and waits for other records. Its control is under `pager`, unless there is no
    /// further page. `last` is the control that led to this page.
    NextPage { pager: Target, last: Option<PagerControl>, within: Option<Target> },
    /// The member with its present uid, which is another one if the page has been loaded again.
    Again(Member),
    /// The same, or no member if its record is there and no longer fits.
    Recheck { target: Target, within: Option<Target>, member: Member },
    /// The report of what has changed since the outermost loop began.
    NetChange(ViewOptions),
    /// What `do` reads before each step, under `survey`.
    Survey(SurveyRequest),
}

/// What `history` needs in order to write an `if` again.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct Branch {
    /// The requests of the steps inside it have this among their `blocks`.
    pub id: u64,
    /// The steps of each part, for the one that does not run. They are left out if one of them enters a value.
    pub then: Vec<Command>,
    pub otherwise: Vec<Command>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct PagerControl {
    pub role: String,
    pub name: String,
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
