//! What a difference is asked for.

use std::sync::Arc;

use crate::document::Document;
use crate::facts::ElementId;

#[derive(Debug, Clone, Default)]
pub struct DiffOptions {
    /// The most tokens of output, `reserved` included.
    pub budget: Option<usize>,
    /// Tokens that the caller adds to the text.
    pub reserved: usize,
    /// Text changes inside these nodes, such as clocks, are ignored.
    pub ignore: Vec<ElementId>,
    /// What the pointer's move has shown or hidden. If nothing else differs, the difference is empty.
    pub by_hover: Vec<ElementId>,
    /// What was acted on. Its change is told first, and is not cut.
    pub target: Option<ElementId>,
    /// Whether to report a change of focus.
    pub focus: bool,
    pub urls: bool,
    /// A choice has been made, so the other options of a list that stays open are only counted.
    pub after_choice: bool,
    /// A field has been given its value, so a calendar that opened beside it is folded.
    pub after_entry: bool,
    /// Texts that the page has shown as toasts. Their lines are messages.
    pub announced: Vec<String>,
    /// The page before an overlay hid it. When the overlay closes, the difference is taken from this page.
    pub behind: Option<Arc<Document>>,
}

/// How much of a difference is printed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// Alerts, statuses, errors, short new texts, and what a new dialog is about.
    Messages,
    /// The same without a new dialog's title, since a script expects the dialog that its step opens. What the dialog
    /// says is kept, since the script will answer that unseen.
    Digest,
    /// A digest without the short texts that came with other changes, and so are likely the page's content.
    Alerts,
    /// What is new, with long lists, like changes and what went folded.
    Brief,
    /// Every change, on a line of its own.
    Full,
}

impl Extent {
    pub fn is_only_messages(self) -> bool {
        matches!(self, Self::Messages | Self::Digest | Self::Alerts)
    }
}
