//! What a command has to work with.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use browse_cdp::Connection;
use browse_live::LivePage;
use browse_page::{Cursor, Deadline, Fault, Freshness, PageSnapshot, SessionState, Tab, Tabs};
use browse_protocol::SessionOptions;
use browse_protocol::policy::Restrictions;
use browse_store::Store;
use browse_view::{Document, SeenRegions, Uids};

use crate::action::batch::start::Start;
use crate::action::entered::Entered;
use crate::action::pending::PendingAction;
use crate::action::streak::Streak;
use crate::failure::{Failure, Refusal};
use crate::history::History;
use crate::inbox::Inbox;
use crate::meaning::SessionModel;
use crate::outcome::Note;
use crate::recording::{RecordedReport, Recording, RecordingState};
use crate::secrets::Secrets;

/// The parts of a session that can also be used while a command runs, by `status` and `close`.
pub(crate) struct Resources {
    pub connection: Connection,
    pub store: Arc<Store>,
    /// Set for an isolated session.
    pub browser_context: Option<String>,
    pub tabs: Arc<Tabs>,
    pub secrets: Arc<Secrets>,
    pub options: Arc<parking_lot::Mutex<SessionOptions>>,
    pub recording: parking_lot::Mutex<RecordingState>,
    /// Set from `window show` until `window hide`.
    pub is_handed_over: Arc<AtomicBool>,
    pub live_page: parking_lot::Mutex<Option<LivePage>>,
}

impl Resources {
    pub fn recording(&self) -> Option<Arc<Recording>> {
        match &*self.recording.lock() {
            RecordingState::Running(recording) => Some(recording.clone()),
            RecordingState::Off | RecordingState::Lost(_) => None,
        }
    }
}

/// What a session remembers from command to command.
pub(crate) struct Memory {
    pub uids: Uids,
    pub seen: SeenRegions,
    pub model: SessionModel,
    pub inbox: Inbox,
    /// What the last view was made of, for `diff`.
    pub last_view: Option<Arc<PageSnapshot>>,
    /// The handles of the latest views, the oldest first.
    pub handles: Vec<String>,
    /// A confined MCP server has used the session.
    pub is_confined: bool,
    /// The page before each of the last few actions, the oldest first.
    pub before_actions: Vec<Arc<Document>>,
    /// The page as it was before a modal dialog or a menu hid it.
    pub behind_overlay: Option<Arc<Document>>,
    /// The action that a dialog has stopped half way.
    pub suspended: Option<PendingAction>,
    /// What a command had done when it failed, for its error.
    pub done_before_failure: Vec<Note>,
    /// A column, and a word in it that the command's `--where` could not put in order.
    pub unordered: Option<(String, String)>,
    /// How many actions have sent input, or may have.
    pub inputs_sent: u64,
    pub streak: Option<Streak>,
    pub entered: Entered,
    /// How things stood when a script's outermost `each` began.
    pub loop_start: Option<Start>,
    /// Where the last action or load began in the timeline.
    pub last_step: Cursor,
    pub history: History,
    /// Set by the presenter while a recording runs.
    pub recorded_report: Option<RecordedReport>,
    /// The origins that the session has visited, for `state save`.
    pub origins: Vec<String>,
    /// Headers or credentials have been given, and no host has been named for them yet.
    pub credentials_need_host: bool,
    /// The words of the last `--take-tab`.
    pub taken_tab: Option<String>,
    /// Tabs of an earlier daemon, which the first command takes over.
    pub to_adopt: Vec<String>,
}

impl Memory {
    pub fn new(first_uid: u64, to_adopt: Vec<String>, state: Arc<SessionState>) -> Self {
        Self {
            uids: Uids::starting_at(first_uid),
            seen: SeenRegions::default(),
            model: SessionModel::new(state.clone()),
            inbox: Inbox::new(state),
            last_view: None,
            handles: Vec::new(),
            is_confined: false,
            before_actions: Vec::new(),
            behind_overlay: None,
            suspended: None,
            done_before_failure: Vec::new(),
            unordered: None,
            inputs_sent: 0,
            streak: None,
            entered: Entered::default(),
            loop_start: None,
            last_step: Cursor::default(),
            history: History::default(),
            recorded_report: None,
            origins: Vec::new(),
            credentials_need_host: false,
            taken_tab: None,
            to_adopt,
        }
    }
}

pub(crate) struct CommandContext<'a> {
    pub session: &'a Resources,
    pub memory: &'a mut Memory,
    pub deadline: Deadline,
    /// False in the middle of a script, where a view that was not asked for is not printed and so need not be read.
    pub wants_views: bool,
    /// `--exact`.
    pub exact: bool,
    pub progress: &'a (dyn Fn(Progress) + Send + Sync),
}

/// How far a long `extract` has come.
pub(crate) struct Progress {
    pub page: Option<usize>,
    pub rows: usize,
}

impl CommandContext<'_> {
    /// The current tab, if it shows a page that this session may read.
    pub fn tab(&self) -> Result<Arc<Tab>, Failure> {
        let tab = self.any_tab()?;
        self.check_page(&tab)?;
        Ok(tab)
    }

    pub fn any_tab(&self) -> Result<Arc<Tab>, Failure> {
        Ok(self.session.tabs.current().ok_or(Refusal::NoPage)?)
    }

    /// A link, a script or a person at the window can take a tab where no command may.
    pub fn check_page(&self, tab: &Tab) -> Result<(), Failure> {
        let at = tab.location();
        if let Some(cause) = &at.failure {
            return Err(browse_page::load_failure(&at.url, cause).into());
        }
        if !at.url.is_empty() && !self.restrictions().allows_url(&at.url) {
            return Err(Refusal::PageDenied(at.url).into());
        }
        Ok(())
    }

    pub fn restrictions(&self) -> Restrictions {
        Restrictions::from(&*self.session.options.lock())
    }

    /// The check comes after the read, since the page may navigate while it is being read.
    pub async fn read(&self, tab: &Tab, freshness: Freshness) -> Result<Arc<PageSnapshot>, Failure> {
        let page = tab.reader().read(freshness, self.deadline).await?;
        self.check_page(tab)?;
        Ok(page)
    }

    /// Sleeps until `until`, unless a dialog opens or the command is interrupted first.
    pub async fn pause(&self, until: Deadline) -> Result<(), Fault> {
        self.session.tabs.state.pause(until).await
    }

    /// For reading the page once more, even when waiting for it has used up the time.
    pub fn final_read_deadline(&self) -> Deadline {
        Deadline::after(self.deadline.left().max(Duration::from_secs(1)))
    }
}
