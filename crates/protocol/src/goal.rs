//! What `do` asks of a session before each step. The loop itself runs in the client, which has the user's keys, and
//! acts through the same requests as any other command.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SurveyRequest {
    pub goal: String,
    pub check: GoalCheck,
    /// For the page's text.
    pub text_tokens: usize,
    /// How many steps have been taken. What the last one changed is marked.
    pub steps: usize,
}

/// `--until` and `--until-url`. Both must hold if both are given.
#[derive(Debug, Clone, PartialEq, Eq, Default, Serialize, Deserialize)]
pub struct GoalCheck {
    pub text: Option<String>,
    pub url: Option<String>,
}

impl GoalCheck {
    pub fn is_given(&self) -> bool {
        self.text.is_some() || self.url.is_some()
    }
}

/// It travels as a reply's JSON, in which the session masks secrets. So it has no enum, and no number that is long
/// enough to be taken for a secret, other than under the key `uid`.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Survey {
    pub url: String,
    pub title: String,
    pub origin: String,
    /// The lines that matter most, with those that are new marked `+`.
    pub text: String,
    pub is_text_cut: bool,
    /// Some line has words of the goal.
    pub matches_goal: bool,
    /// Alerts and statuses that the last step brought.
    pub messages: Vec<String>,
    /// In page order.
    pub controls: Vec<SurveyedControl>,
    /// Equal for two pages that differ only in their clocks.
    pub fingerprint: String,
    pub dialog: Option<SurveyedDialog>,
    /// A modal, a menu or the like is open.
    pub has_popup: bool,
    /// A text in a field does not count, since typing it would make it so.
    pub check_holds: bool,
}

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SurveyedControl {
    pub uid: u64,
    pub name: String,
    /// `role "name"`, with its record if that is needed to tell it from others.
    pub label: String,
    /// Its value and states, each after a space.
    pub details: String,
    /// The origin of its frame, if it takes text.
    pub origin: String,
    pub takes_click: bool,
    /// It is given a value, as a text or as a widget.
    pub takes_text: bool,
    /// It is a field for numbers only.
    pub takes_number: bool,
    /// It takes one line of text, and so may be a date picker's.
    pub may_open_picker: bool,
    /// `set` drives it. The next four are only about such a field.
    pub is_widget: bool,
    /// Its value may be chosen from options.
    pub is_list: bool,
    /// It is a button that seems to open a calendar.
    pub only_dates: bool,
    /// It takes `start..end`.
    pub has_ends: bool,
    /// It takes several values, and has some.
    pub holds_tokens: bool,
    /// All that a text field holds. Empty for a secret, and where typing it again would lose something.
    pub text: String,
    /// How it wants a date written, such as `dd/mm/yyyy`.
    pub date_format: Option<String>,
    /// Typing into it may bring a list of suggestions.
    pub suggests: bool,
    pub is_suggestion: bool,
    pub is_checked: Option<bool>,
    pub is_new: bool,
    /// It is in a menu, a list, a popover or a drawer that is open.
    pub is_in_panel: bool,
    /// How well its line or its record matches the goal, from 0 to 100.
    pub relevance: u8,
    /// What a click would do that the goal does not ask for: `pay`, `send` or `delete`.
    pub hazard: Option<String>,
    /// The same for Enter in it.
    pub enter_hazard: Option<String>,
    /// Those of a native list that could be chosen.
    pub options: Vec<SurveyedOption>,
}

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SurveyedOption {
    pub name: String,
    pub is_in_goal: bool,
    pub hazard: Option<String>,
}

/// A `confirm`, `prompt` or `beforeunload`.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SurveyedDialog {
    pub text: String,
    pub takes_text: bool,
    pub hazard: Option<String>,
}
