//! An action that has begun and has no verdict yet.

use std::sync::Arc;

use browse_page::{
    ClickOutcome, Cursor, ElementHandle, Location, LogPosition, PageSnapshot, Scrolled, Tab, Tabs, Tool, ToolEnd,
};
use browse_protocol::{Verb, ViewOptions};
use browse_view::ElementId;
use serde_json::Value;

use super::readback::Expectation;
use crate::outcome::Note;

/// How things stood before the input.
pub(crate) struct Baseline {
    pub location: Location,
    /// None for the answer to a dialog that no action of ours opened.
    pub verb: Option<Verb>,
    pub target: Option<ElementId>,
    /// False under `--no-wait`.
    pub waits: bool,
}

/// What sending the input has shown.
#[derive(Default)]
pub(crate) struct InputTrace {
    /// Input has gone out, so a failure to see the page is no longer a failure of the command.
    pub sent: bool,
    pub landing: ClickOutcome,
    /// What the control should hold afterwards.
    pub expectation: Option<Expectation>,
    /// The scroll positions before a key or a scroll into view, to compare afterwards.
    pub scroll_positions: Option<String>,
    pub scrolled: Option<Scrolled>,
    /// The names of the files that were given to an input.
    pub attached: Option<String>,
    pub notes: Vec<Note>,
}

pub(crate) struct PendingAction {
    pub tab: Arc<Tab>,
    pub baseline: Baseline,
    pub trace: InputTrace,
    /// None when a dialog came before the page had been read.
    pub before: Option<Arc<PageSnapshot>>,
    /// Where the action starts in the tab's console and requests, and in the session's timeline.
    pub mark: LogPosition,
    pub since: Cursor,
    /// A tab with a higher number was opened during the action.
    pub newest_tab: u32,
    pub element: Option<ElementHandle>,
    pub view: ViewOptions,
    /// The expression of `--watch`, and its value before the input.
    pub watched: Option<(String, Value)>,
    /// A tool that has been called, with the id of that call, until it has answered.
    pub tool: Option<(Tool, String)>,
    pub tool_end: Option<ToolEnd>,
}

impl PendingAction {
    /// From here on, the page's timers and requests are attributed to this action.
    pub fn begin(tabs: &Tabs, tab: &Arc<Tab>, before: Arc<PageSnapshot>, view: &ViewOptions) -> Self {
        Self {
            trace: InputTrace::default(),
            before: Some(before),
            mark: tab.begin_action(),
            newest_tab: tabs.all().iter().map(|tab| tab.number).max().unwrap_or(0),
            view: ViewOptions { within: None, ..view.clone() },
            ..Self::already_sent(tab)
        }
    }

    /// For effects whose cause is past, such as those that follow a dialog which the page opened by itself.
    pub fn already_sent(tab: &Arc<Tab>) -> Self {
        Self {
            tab: tab.clone(),
            baseline: Baseline { location: tab.location(), verb: None, target: None, waits: true },
            trace: InputTrace { sent: true, ..InputTrace::default() },
            before: tab.last_snapshot(),
            mark: tab.logs().log_position(),
            since: Cursor::default(),
            newest_tab: u32::MAX,
            element: None,
            view: ViewOptions::default(),
            watched: None,
            tool: None,
            tool_end: None,
        }
    }
}
