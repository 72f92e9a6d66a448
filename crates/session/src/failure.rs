//! Why a command failed, as facts. `present/refusal.rs` gives each its code, its words and its advice.

use std::path::PathBuf;
use std::sync::Arc;

use browse_page::{Fault, Obstacle};
use browse_protocol::{Code, Error, Target, Until, policy};
use browse_view::{ConditionError, ControlKind, Document, ElementId, Meaning, Scope};

use crate::outcome::OpenDialog;

pub(crate) enum Failure {
    /// The page, the browser or the store failed.
    Page(Fault),
    Refused(Refusal),
}

impl Failure {
    /// Whether nothing on the page fits a name or a selector.
    pub fn is_miss(&self) -> bool {
        matches!(self, Self::Refused(Refusal::NotFound(_) | Refusal::OnlyMentioned(_)))
    }

    /// The code of an error that the page's layer has worded already.
    pub fn code(&self) -> Option<Code> {
        if let Self::Page(Fault::Failed(error)) = self { Some(error.code) } else { None }
    }
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        Self::Page(fault)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Page(error.into())
    }
}

impl From<browse_cdp::CdpError> for Failure {
    fn from(error: browse_cdp::CdpError) -> Self {
        Self::Page(error.into())
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

/// An element that a report may name. It gets its uid only if it is printed.
#[derive(Clone)]
pub(crate) struct ElementRef {
    pub document: Arc<Document>,
    pub id: ElementId,
}

impl ElementRef {
    pub fn new(document: &Arc<Document>, id: ElementId) -> Self {
        Self { document: document.clone(), id }
    }
}

pub(crate) enum Refusal {
    // The session and its tabs.
    NoPage,
    NoViewToCompare,
    UnknownTab(u32),
    /// The tab is at this address, which the session may not read.
    PageDenied(String),
    Denied(policy::Refusal),
    NoDialog,
    Tool(ToolMiss),
    AlreadyRecording(PathBuf),
    NotRecording,
    NoLivePage(std::io::Error),
    DialogTakesNoText(OpenDialog),

    // Finding the target.
    UnknownUid(u64),
    Stale {
        uid: u64,
        cause: StaleCause,
    },
    NotFound(Box<Miss>),
    Ambiguous {
        target: Target,
        document: Arc<Document>,
        candidates: Vec<ElementId>,
    },
    /// The miss's nearest elements are the texts that have the name as a word.
    OnlyMentioned(Box<Miss>),
    OutsideScope(ElementRef),
    ScopeNotShown(Target),
    PointNotUsable,
    PointOutsideViewport,
    NeedsTarget,

    // Checking it.
    Obstructed(Box<Obstructed>),
    Unsuited(ElementRef, Unsuited),
    NoProgress {
        repeats: u32,
    },
    /// Each field, with what was entered and what it holds now.
    ValuesLost(Vec<(ElementRef, String, String)>),
    UnreadableUpload {
        path: PathBuf,
        cause: std::io::Error,
    },

    // Sending the input.
    GoneBeforeInput,
    CoveredOnHover,
    NoFocus,
    NothingFocused,
    NoFileChooser,
    DragSourceGone,
    OptionsChanged,
    /// Some options of a `select` with several were chosen before this failure.
    PartlyChosen {
        chosen: Vec<String>,
        cause: Box<Failure>,
    },
    /// The press landed and the release did not. `difference` is what the press did.
    ReleaseMissed {
        difference: String,
    },
    LedToBlockedHost {
        url: String,
        in_new_tab: bool,
    },

    // Single commands.
    PauseOverTimeout,
    WaitTimedOut {
        until: Until,
        url: String,
        last_error: Option<String>,
    },
    NoSuchTextPage {
        asked: u32,
        pages: usize,
    },
    BodyNotText {
        bytes: usize,
    },
    NoRecords,
    NoRecordsFit {
        candidates: Vec<String>,
    },
    Condition(ConditionError),
    CannotWrite {
        path: PathBuf,
        cause: std::io::Error,
    },
    NotStored,
    TreesIncomplete,
    UnreadableHandle {
        handle: String,
        cause: String,
    },
    NotForSession,
}

/// A target that fits nothing.
pub(crate) struct Miss {
    pub target: Target,
    pub document: Arc<Document>,
    pub nearest: Vec<ElementId>,
    pub meaning: Arc<dyn Meaning>,
    pub want: ControlKind,
    pub scope: Option<Scope>,
    /// It is what `--in` names.
    pub is_scope: bool,
    /// The page before the last action.
    pub before: Option<Arc<Document>>,
}

pub(crate) enum StaleCause {
    /// It belongs to an earlier page or another tab.
    PageLeft,
    /// Its node shows another record now, as in a virtual list. `moved_to` is where its own record went.
    Recycled { now: Option<ElementRef>, moved_to: Option<ElementRef> },
}

pub(crate) struct Obstructed {
    pub target: Target,
    pub element: ElementRef,
    pub obstacle: Obstacle,
}

/// Why an action does not suit an element.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unsuited {
    NotCheckable,
    CheckedRadio,
    HasNoOptions,
    HoldsNoValue,
    TakesFiles,
    TakesNoFiles,
    IsOptionList,
    NotFillable,
    NotTypable,
}

impl Refusal {
    pub fn obstructed(target: Target, document: &Arc<Document>, id: ElementId, obstacle: Obstacle) -> Self {
        Self::Obstructed(Box::new(Obstructed { target, element: ElementRef::new(document, id), obstacle }))
    }
}

/// Why a tool was not called.
pub(crate) enum ToolMiss {
    /// With the parser's message, if the input is no JSON at all.
    NoObject(Option<String>),
    Unknown {
        name: String,
        others: Vec<browse_page::Tool>,
    },
    InSeveralFrames(Vec<browse_page::Tool>),
    Input {
        tool: browse_page::Tool,
        problems: Vec<String>,
    },
}
