//! The facts that the outcomes of many commands share: verdicts and notes.

use browse_page::{ByScript, Dialog, Message, Notice, RequestEntry};

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Verdict {
    Changed,
    Unchanged,
    Navigated(Destination),
    Dialog(OpenDialog),
    Unknown(Doubt),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Destination {
    pub url: String,
    pub tab: TabChange,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum TabChange {
    None,
    Opened(u32),
    BackToOpener { opener: u32, closed: u32 },
}

/// A `confirm`, `prompt` or `beforeunload`.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct OpenDialog {
    pub kind: String,
    pub text: String,
    pub default: String,
}

impl From<&Dialog> for OpenDialog {
    fn from(dialog: &Dialog) -> Self {
        Self { kind: dialog.kind.clone(), text: dialog.text.clone(), default: dialog.default.clone() }
    }
}

/// Why input that was sent can be called neither `changed` nor `unchanged`.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Doubt {
    TimedOut {
        awaited: String,
    },
    Crashed,
    StillLoading {
        url: String,
    },
    NewTabLoading(u32),
    NotWaitedFor,
    StillBusy,
    /// Of a canvas, only the text can be observed.
    Canvas,
    UnresponsiveFrame,
}

/// Something that the user should know beside the command's result.
#[derive(Clone)]
pub(crate) enum Note {
    Notices(Vec<Notice>),
    CameAndWent(Vec<Message>),
    Kept(Kept),
    /// What got the input, where the name that was given is only a part of its own.
    Matched {
        role: String,
        name: String,
    },
    /// `--submit` was dropped, since the field holds another value.
    NotSubmitted,
    /// A click has had no effect that we could see, and has sent nothing.
    DidNothing,
    SetByScript(ByScript),
    ListStillOpen,
    /// What `set` has taken out of a field that holds several.
    Removed(Vec<String>),
    /// The button of a picker or an editor that `set` has pressed.
    Pressed(String),
    StillEditing,
    /// An autocomplete had no such option.
    OnlyTyped,
    /// The first of the options that a plain field brought up for its text. The page may need one to be chosen.
    Suggested(Vec<String>),
    /// The page was replaced before the value could be read back.
    Unread,
    /// A calendar, a list or a palette does not mark the item that was clicked.
    Unmarked,
    /// Texts that appeared and stay, which the tree does not have.
    Appeared(Vec<Message>),
    StillBusy(String),
    PageErrors(Vec<PageError>),
    /// Requests that may have changed something on the server, by an action that changed nothing on the page.
    Sent(Vec<RequestEntry>),
    ReplacedWhilePressed,
    NoProgress {
        repeats: u32,
    },
    /// Why a tool's schema could not be used.
    InputUnchecked(String),
    ScriptStopped,
    DialogDismissed(OpenDialog),
    TabReplaced {
        old: u32,
        new: u32,
        crashed: bool,
    },
    Redirected {
        url: String,
    },
}

/// What a control holds after input, when that is not what was asked for.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Kept {
    Checked(bool),
    Mixed,
    /// In words that follow "the page kept".
    State(&'static str),
    AnotherPassword,
    /// A drop-down still shows this text, and has marked the option as chosen.
    Unshown(String),
    /// The same value, written another way.
    Reformatted(String),
    Text(String),
}

impl Kept {
    pub fn is_other_value(&self) -> bool {
        !matches!(self, Self::Unshown(_) | Self::Reformatted(_))
    }
}

impl Note {
    pub fn is_other_value(&self) -> bool {
        matches!(self, Self::Kept(kept) if kept.is_other_value())
    }
}

#[derive(Clone)]
pub(crate) enum PageError {
    Uncaught(String),
    FailedRequest(Box<RequestEntry>),
    /// Chrome's words for what a security policy has stopped.
    Blocked(String),
}
