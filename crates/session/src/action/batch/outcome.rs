//! What several inputs in one command return.

use browse_protocol::{Target, Verb};

use crate::action::outcome::ActionOutcome;
use crate::failure::Failure;
use crate::outcome::{Note, Verdict};

pub(crate) struct BatchOutcome {
    /// The net change. None when no input was done, or the page could not be read after them.
    pub net: Option<ActionOutcome>,
    pub done: Vec<Done>,
    /// The one that failed, if it had sent input by then.
    pub may_be_done: Option<Item>,
    pub not_done: Vec<Item>,
    pub stop: Option<Stop>,
    /// Those that no longer fitted when their turn came.
    pub skipped: Vec<Item>,
    /// For `--all`, whose user does not know how many elements there were.
    pub extent: Option<Extent>,
    /// The labels of the form's buttons, when `--submit` did nothing.
    pub buttons: Vec<String>,
}

/// Whether `--all` has reached all.
pub(crate) enum Extent {
    All,
    /// This many have come to fit since it began, as when a next page's rows move up.
    MoreFit(usize),
    /// The page has not drawn this part.
    Unread(String),
}

/// One of the inputs that were asked for.
#[derive(Clone, PartialEq)]
pub(crate) enum Item {
    Element(Target),
    Submit,
}

pub(crate) struct Done {
    pub item: Item,
    pub verb: Verb,
    pub verdict: Verdict,
    /// Those that are about this element rather than about the page.
    pub notes: Vec<Note>,
    pub remark: Option<Remark>,
}

impl Done {
    pub fn has_other_value(&self) -> bool {
        self.remark == Some(Remark::Undone) || self.notes.iter().any(Note::is_other_value)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Remark {
    /// After a later input, the field holds what it did at first.
    Undone,
}

/// Why the inputs ended early.
pub(crate) enum Stop {
    Failed(Failure),
    Dialog,
    OtherPage,
    Unreadable,
    TooMany(usize),
    NeitherOnNorOff,
    /// `+=` or `-=` was given for a field that holds one value.
    HoldsOne,
    NothingSubmits,
    /// A field that was set holds another value. Its note says which.
    NotKept,
}

impl<T: Into<Failure>> From<T> for Stop {
    fn from(failure: T) -> Self {
        Self::Failed(failure.into())
    }
}
