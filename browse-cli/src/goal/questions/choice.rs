//! The operations that a model picks from, and the options of their targets.

use browse_protocol::Edit;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Operation {
    Click,
    TypeText,
    Select,
    Done,
    Blocked,
    More,
    Enter,
    Escape,
    DoubleClick,
    RightClick,
    Hover,
    Scroll,
    Back,
    Wait,
}

/// Which question gives an operation its target.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Click,
    Type,
    Select,
}

impl Operation {
    /// A low cap on options drops the last.
    pub const ALL: [Self; 14] = [
        Self::Click,
        Self::TypeText,
        Self::Select,
        Self::Done,
        Self::Blocked,
        Self::More,
        Self::Enter,
        Self::Escape,
        Self::DoubleClick,
        Self::RightClick,
        Self::Hover,
        Self::Scroll,
        Self::Back,
        Self::Wait,
    ];

    /// Its key, and its description.
    pub fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Click => ("CLICK", "Press, open, toggle or pick a control"),
            Self::TypeText => (
                "TYPE_TEXT",
                "Write or edit a field's text, or set a drawn drop-down, tokens, date, slider, rating or colour",
            ),
            Self::Select => ("SELECT", "Choose in a native list"),
            Self::Done => ("DONE", "The whole goal is met and saved"),
            Self::Blocked => ("BLOCKED", "No step can help"),
            Self::More => ("MORE", "See what was left out"),
            Self::Enter => ("ENTER", "Press Enter in the field just typed"),
            Self::Escape => ("ESCAPE", "Close a popup"),
            Self::DoubleClick => ("DOUBLE_CLICK", "Double-click"),
            Self::RightClick => ("RIGHT_CLICK", "Right-click"),
            Self::Hover => ("HOVER", "Hover"),
            Self::Scroll => ("SCROLL", "Load more rows"),
            Self::Back => ("BACK", "Previous page"),
            Self::Wait => ("WAIT", "It is still loading"),
        }
    }

    pub fn kind(self) -> Option<Kind> {
        match self {
            Self::Click | Self::DoubleClick | Self::RightClick | Self::Hover => Some(Kind::Click),
            Self::TypeText => Some(Kind::Type),
            Self::Select => Some(Kind::Select),
            _ => None,
        }
    }
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Click, Self::Type, Self::Select];

    /// The name of its question, and its instructions.
    pub fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Click => ("click_target", "Suppose the next step towards the goal is a click or a hover. On what?"),
            Self::Type => {
                ("type_text_target", "Suppose the next step gives a field a value. Which is the first to need one?")
            }
            Self::Select => ("select_target", "Suppose the next step is choosing in a list. Which option?"),
        }
    }
}

/// An option of a target question.
#[derive(Debug, Clone)]
pub struct Choice {
    pub kind: Kind,
    pub key: String,
    pub description: String,
    /// Its control's place in the survey.
    pub control: usize,
    /// Its place in a native list.
    pub option: Option<usize>,
    /// What a value does to the tokens that its field holds.
    pub edit: Edit,
}
