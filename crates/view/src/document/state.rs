//! The states that a view prints after a control.

use crate::flags::Flags;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum State {
    Filled,
    Checked,
    Mixed,
    Pressed,
    Selected,
    Expanded,
    Collapsed,
    Required,
    Invalid,
    Readonly,
    Disabled,
    Busy,
    Multiple,
    Current,
    Draggable,
    Dropzone,
}

impl State {
    /// The word that is printed, and listed in JSON.
    pub fn word(self) -> &'static str {
        match self {
            Self::Filled => "filled",
            Self::Checked => "checked",
            Self::Mixed => "mixed",
            Self::Pressed => "pressed",
            Self::Selected => "selected",
            Self::Expanded => "expanded",
            Self::Collapsed => "collapsed",
            Self::Required => "required",
            Self::Invalid => "invalid",
            Self::Readonly => "readonly",
            Self::Disabled => "disabled",
            Self::Busy => "busy",
            Self::Multiple => "multiple",
            Self::Current => "current",
            Self::Draggable => "draggable",
            Self::Dropzone => "dropzone",
        }
    }
}

/// The states that come from a flag, in the order in which they are printed.
pub(super) const FLAG_STATES: [(Flags, State); 13] = [
    (Flags::FILLED, State::Filled),
    (Flags::CHECKED, State::Checked),
    (Flags::MIXED, State::Mixed),
    (Flags::PRESSED, State::Pressed),
    (Flags::SELECTED, State::Selected),
    (Flags::EXPANDED, State::Expanded),
    (Flags::COLLAPSED, State::Collapsed),
    (Flags::REQUIRED, State::Required),
    (Flags::INVALID, State::Invalid),
    (Flags::READONLY, State::Readonly),
    (Flags::DISABLED, State::Disabled),
    (Flags::BUSY, State::Busy),
    (Flags::MULTIPLE, State::Multiple),
];
