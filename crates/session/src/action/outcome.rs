//! What an action returns.

use std::sync::Arc;

use browse_page::{Notice, ToolEnd};
use browse_view::{Difference, Document, Extent, Uids};

use super::effects::Effect;
use crate::failure::ElementRef;
use crate::outcome::{Note, Verdict};
use crate::page_view::PageView;

pub(crate) struct ActionOutcome {
    pub verdict: Verdict,
    pub details: Details,
    /// What happened before the input, and so is none of its effects.
    pub earlier: Vec<Notice>,
    /// How many identical actions in a row have had no effect, once that is worth saying.
    pub repeats: Option<u32>,
}

/// All that was observed beside the evidence for the verdict.
#[derive(Default)]
pub(crate) struct Details {
    /// The tab that is current now, if that is another one.
    pub tab: Option<u32>,
    pub notes: Vec<Note>,
    /// None unless the page stayed.
    pub changes: Option<Changes>,
    pub view: Option<PageView>,
    /// The page that the action has left, if it navigated or replaced most of it.
    pub left: Option<Arc<Document>>,
    /// What got the input, if nothing came of it.
    pub idle_target: Option<ElementRef>,
    pub tool_end: Option<ToolEnd>,
}

pub(crate) struct Changes {
    pub effects: Vec<Effect>,
    pub difference: Difference,
    pub before: Arc<Document>,
    pub after: Arc<Document>,
    /// `--watch` was given.
    pub watched: bool,
}

impl Changes {
    pub fn replace_page(&self) -> bool {
        self.difference.replaces_page(&self.before, &self.after)
    }

    pub fn text(&self, extent: Extent, uids: &mut Uids) -> String {
        self.difference.text((&self.before, &self.after), extent, uids)
    }
}
