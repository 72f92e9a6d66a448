//! What the daemon can be asked to do. Addresses have passed the URL policy, and paths are absolute.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::view_options::ViewOptions;
use crate::{Act, Batch, Condition, Emulation, Expectation, Member, MockCommand, SurveyRequest, Target, Window};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Command {
    /// Shows the current page, or opens `url` first.
    View {
        url: Option<String>,
        view: ViewOptions,
        no_wait: bool,
    },
    Back(ViewOptions),
    Forward(ViewOptions),
    Reload(ViewOptions),
    Act(Box<Act>),
    Batch(Box<Batch>),
    Probe(Probe),
    Expect(Expectation),
    /// The value alone.
    Get {
        target: Target,
        within: Option<Target>,
        /// `--as`: a script keeps the value under this name, and does not print it.
        variable: Option<String>,
    },
    /// The session's successful steps, as a script.
    History {
        last: Option<usize>,
        /// Variables stand for the values that were entered.
        variables: bool,
        #[serde(default)]
        format: HistoryFormat,
    },
    Eval {
        source: String,
    },
    Wait {
        until: Until,
        view: ViewOptions,
    },
    /// No handle: since the last view. One: from it to the page as it is now. Two: between them, with no browser.
    Diff {
        from: Option<String>,
        to: Option<String>,
        view: ViewOptions,
    },
    Dialog {
        accept: bool,
        text: Option<String>,
        view: ViewOptions,
    },
    Tabs,
    TabSelect {
        number: u32,
        view: ViewOptions,
    },
    TabNew {
        url: Option<String>,
        view: ViewOptions,
    },
    TabClose {
        number: Option<u32>,
    },
    /// The main content, or `view.within`, as Markdown. `page` counts from 1.
    Read {
        page: u32,
        view: ViewOptions,
    },
    Extract(Extract),
    Download(Download),
    /// Sets the clipboard, or without a text reads it.
    Clipboard {
        text: Option<String>,
    },
    Screenshot(Screenshot),
    /// Without a path, a new file in the session's folder for downloads.
    Pdf {
        path: Option<PathBuf>,
    },
    Console {
        filter: Option<String>,
        errors: bool,
        clear: bool,
    },
    Network {
        filter: Option<String>,
        failed: bool,
        clear: bool,
    },
    /// The response to the request that `Network` listed under this number.
    NetworkBody {
        number: u64,
    },
    NetworkHar {
        path: PathBuf,
    },
    Mock(MockCommand),
    /// `reset` ends the present emulation before `change` is made.
    Emulate {
        reset: bool,
        change: Emulation,
        view: ViewOptions,
    },
    Window(Window),
    /// Without a folder, a new one in the session's folder for downloads.
    RecordStart {
        folder: Option<PathBuf>,
    },
    RecordStop,
    /// Lists the page's WebMCP tools.
    Tools,
    CallTool {
        name: String,
        /// JSON as text, since a script may still put values into it.
        input: String,
        view: ViewOptions,
    },
    Cookies {
        filter: Option<String>,
        values: bool,
    },
    CookiesClear,
    StateSave {
        path: PathBuf,
    },
    StateLoad {
        path: PathBuf,
    },
    Status,
    Stats,
    Close {
        all: bool,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
pub enum HistoryFormat {
    /// For `run`.
    #[default]
    Script,
    /// A test for `@playwright/test`.
    Playwright,
}

/// What a script's blocks ask of the page. The answers, other than the report, are read as JSON.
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
    /// It has an `else` part, even if those steps are left out.
    #[serde(default)]
    pub has_otherwise: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct PagerControl {
    pub role: String,
    pub name: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Until {
    Text(String),
    Gone(String),
    Url(String),
    Js(String),
    Millis(u64),
}

#[derive(Debug, Clone, PartialEq, Eq, Default, Serialize, Deserialize)]
pub struct Extract {
    pub query: Option<String>,
    pub within: Option<Target>,
    pub format: RecordFormat,
    /// The columns to print, in order. Empty means all.
    pub columns: Vec<String>,
    /// `--where`
    pub conditions: Vec<Condition>,
    pub urls: bool,
    pub next: Option<Target>,
    pub scroll: bool,
    #[serde(default)]
    pub min_rows: Option<usize>,
    pub max_pages: Option<usize>,
    pub max_rows: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
pub enum RecordFormat {
    #[default]
    Csv,
    Jsonl,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Download {
    pub source: DownloadSource,
    pub within: Option<Target>,
    /// Without a path, a new file in the session's folder for downloads.
    pub path: Option<PathBuf>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum DownloadSource {
    Url(String),
    /// Starts with `/`, on the current page's site.
    Path(String),
    Target(Target),
    /// What the tab shows.
    Page,
}

#[derive(Debug, Clone, PartialEq, Eq, Default, Serialize, Deserialize)]
pub struct Screenshot {
    /// Without a path, a new file in the session's folder for downloads.
    pub path: Option<PathBuf>,
    /// The whole page rather than the viewport.
    pub full: bool,
    /// Counted from 1, for an area that is too large for one picture.
    pub part: Option<usize>,
    /// `--in`: this element alone.
    pub within: Option<Target>,
    /// Draw each control's uid on it.
    pub uids: bool,
    /// An earlier picture to compare it with.
    pub against: Option<PathBuf>,
}
