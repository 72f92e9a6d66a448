//! Errors as users see them. The code and the exit status come from the variant, never from the message.

use std::fmt;

use serde::{Deserialize, Serialize};

macro_rules! codes {
    ($($variant:ident = $name:literal, $exit:literal;)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
        pub enum Code {
            $(#[serde(rename = $name)] $variant,)*
        }

        impl Code {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// 1: failed on the page or in the store. 2: bad arguments or a denied URL. 3: no browser or daemon.
            pub fn exit_status(self) -> u8 {
                match self { $(Self::$variant => $exit,)* }
            }
        }
    };
}

codes! {
    InvalidArguments = "cave_invalid_arguments", 2;
    UrlDenied = "cave_browser_url_denied", 2;
    UnknownAction = "cave_unknown_action", 2;
    OptionConflict = "cave_option_conflict", 2;
    ReadOnly = "cave_read_only", 2;
    Confined = "cave_confined", 2;

    UnknownUid = "cave_unknown_uid", 1;
    StaleUid = "cave_stale_uid", 1;
    TargetNotFound = "cave_target_not_found", 1;
    AmbiguousTarget = "cave_ambiguous_target", 1;
    ElementDisabled = "cave_element_disabled", 1;
    ElementReadonly = "cave_element_readonly", 1;
    ElementHidden = "cave_element_hidden", 1;
    ElementCovered = "cave_element_covered", 1;
    ElementMoving = "cave_element_moving", 1;
    WrongElement = "cave_wrong_element", 1;
    OptionNotFound = "cave_option_not_found", 1;
    InputMissed = "cave_input_missed", 1;
    ValueNotKept = "cave_value_not_kept", 1;
    NoProgress = "cave_no_progress", 1;
    ExpectationFailed = "cave_expectation_failed", 1;
    GoalNotReached = "cave_goal_not_reached", 1;
    NavigationFailed = "cave_navigation_failed", 1;
    EvalFailed = "cave_browser_eval_failed", 1;
    ToolFailed = "cave_tool_failed", 1;
    DialogOpen = "cave_dialog_open", 1;
    NoDialog = "cave_no_dialog", 1;
    NoPage = "cave_no_page", 1;
    UnknownTab = "cave_unknown_tab", 1;
    PageLost = "cave_page_lost", 1;
    BrowserError = "cave_browser_error", 1;
    Timeout = "cave_timeout", 1;
    LimitExceeded = "cave_limit_exceeded", 1;
    FileError = "cave_file_error", 1;
    ModelUnavailable = "cave_model_unavailable", 1;

    UnknownHandle = "cave_unknown_handle", 1;
    HandlePruned = "cave_handle_pruned", 1;
    StoreFailed = "cave_store_failed", 1;
    StoreDamaged = "cave_store_damaged", 1;
    StoreTooNew = "cave_store_too_new", 1;

    BrowserUnavailable = "cave_browser_unavailable", 3;
    DaemonUnavailable = "cave_daemon_unavailable", 3;
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Error {
    pub code: Code,
    /// One line: `what happened; what to do next`.
    pub message: String,
    /// Further lines, such as candidates with their uids.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub details: Vec<String>,
    /// The command had sent input to the page, or may have, before it failed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub input_sent: bool,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), details: Vec::new(), input_sent: false }
    }

    #[must_use]
    pub fn with_details(mut self, lines: impl IntoIterator<Item = String>) -> Self {
        self.details.extend(lines);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.code.as_str(), self.message)?;
        self.details.iter().try_for_each(|line| write!(f, "\n{line}"))
    }
}

impl std::error::Error for Error {}
