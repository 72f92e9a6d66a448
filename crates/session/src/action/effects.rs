//! What an action did to a page that stayed.

use browse_page::{Message, Notice, Scrolled};
use serde_json::Value;

use super::json_diff::Difference;
use crate::failure::ElementRef;

/// A change that no accessibility tree shows.
#[derive(Clone)]
pub(crate) enum Effect {
    Address {
        old: String,
        new: String,
    },
    ScrolledTo(Scrolled),
    /// A key, or a scroll into view, moved some scroll area.
    Scrolled,
    Watched(Difference),
    MoreWatched(usize),
    WatchFails {
        old: Value,
        error: String,
    },
    FilesAttached(String),
    /// As of a password, or the formatting in a rich editor.
    NewValue(ElementRef),
    Restyled {
        text: String,
        change: String,
    },
    MoreRestyled,
}

/// The evidence for a verdict of `changed`, and the reasons to doubt one of `unchanged`.
#[derive(Clone, Default)]
pub(crate) struct Evidence {
    pub tree_changed: bool,
    pub effects: Vec<Effect>,
    pub notices: Vec<Notice>,
    /// Texts that appeared, and that the difference does not show.
    pub messages: Vec<Message>,
    pub still_busy: bool,
    pub unresponsive_frame: bool,
}

impl Evidence {
    pub fn shows_a_change(&self) -> bool {
        let is_effect = |notice: &Notice| match notice {
            // These two tell that the click could not do what it asked for.
            Notice::FileChooser | Notice::ExternalProtocol { .. } => false,
            Notice::Downloaded { earlier, .. } | Notice::DownloadFailed { earlier, .. } => !earlier,
            _ => true,
        };
        self.tree_changed || !self.effects.is_empty() || !self.messages.is_empty() || self.notices.iter().any(is_effect)
    }
}
