//! A tab's mutable state. It is under one lock, so that an event updates all of it at once, but each folder defines
//! its own part and keeps that part's fields private.

use std::collections::HashMap;

use browse_cdp::{Channel, ListenerGuard};
use browse_view::DocumentId;
use tokio::time::Instant;

use crate::Fault;
use crate::input::journal::Journal;
use crate::input::state::InputState;
use crate::network::log::Log;
use crate::network::state::AnsweredChallenges;
use crate::read::capture::SnapshotCache;
use crate::scripts::init::InitScripts;
use crate::tabs::frames::Frames;
use crate::tools::list::ToolList;

pub(crate) struct TabState {
    pub frames: Frames,
    pub document: TopDocument,
    pub input: InputState,
    pub journal: Journal,
    pub snapshots: SnapshotCache,
    pub log: Log,
    pub tools: ToolList,
    pub challenges: AnsweredChallenges,
    /// The page holds remote objects for us, to be released at the end of the command.
    pub has_remote_objects: bool,
    /// The page has called `window.open` and the new tab has not appeared yet.
    pub pending_popup: Option<PendingPopup>,
    /// Documents that were read and have since been unloaded.
    pub(super) unloaded: Vec<DocumentId>,
    /// Why the tab can no longer be used.
    pub(super) ended: Option<Fault>,
    /// The tab's own channel and those of its out-of-process frames, by session id.
    pub(super) listeners: HashMap<String, (Channel, ListenerGuard)>,
    /// By the same ids.
    pub(super) init_scripts: HashMap<String, InitScripts>,
    /// Those of its workers, in a confined session.
    pub(super) workers: HashMap<String, ListenerGuard>,
}

/// What we know of the top frame's current document.
#[derive(Default)]
pub(crate) struct TopDocument {
    pub title: String,
    pub(super) loads: u64,
    pub(super) status: Option<u16>,
    /// The network error, when the frame shows Chrome's error page.
    pub(super) failure: Option<String>,
}

pub(crate) struct PendingPopup {
    pub url: String,
    pub since: Instant,
}

impl TabState {
    pub(super) fn new(target: &str, channel: &Channel) -> Self {
        Self {
            frames: Frames::new(target, channel),
            document: TopDocument::default(),
            input: InputState::default(),
            journal: Journal::default(),
            snapshots: SnapshotCache::default(),
            log: Log::default(),
            challenges: AnsweredChallenges::default(),
            has_remote_objects: false,
            pending_popup: None,
            unloaded: Vec::new(),
            ended: None,
            listeners: HashMap::new(),
            tools: ToolList::default(),
            init_scripts: HashMap::new(),
            workers: HashMap::new(),
        }
    }
}

impl TopDocument {
    /// How many documents the top frame has committed.
    pub fn loads(&self) -> u64 {
        self.loads
    }

    pub fn status(&self) -> Option<u16> {
        self.status
    }
}
