//! A session's place in its timeline, and the one table of which messages are worth reporting.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use browse_page::{Cursor, Message, Notice, SessionState, Tab};
use browse_view::Document;

/// A text with no live role that is longer than this, and stays, is the page's content rather than a message.
const LONGEST_PLAIN_MESSAGE: usize = 120;

/// What the session was doing while a message appeared.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Phase {
    /// Nothing that would explain it.
    Idle,
    /// It was about to leave the page.
    Leaving,
    /// A page was loading. Such a page passes through many texts, but after an action one of them may be its only
    /// answer.
    Loading { after_action: bool },
    /// A page that has just loaded was being read, and went on building itself.
    FirstRead { after_action: bool },
    /// `wait` was running, so new content is what the user expects.
    Waiting,
}

impl Phase {
    fn reports(self, message: &Message) -> bool {
        let is_short = message.text.chars().count() <= LONGEST_PLAIN_MESSAGE;
        let is_message = if message.gone { !message.is_progress() } else { message.live || is_short };
        let flashed = |after_action| message.gone && (message.live || (after_action && is_short));
        is_message
            && match self {
                Self::Idle => true,
                Self::Leaving => message.live,
                Self::Loading { after_action } => after_action && message.live || flashed(after_action),
                Self::FirstRead { after_action } => message.live || flashed(after_action),
                Self::Waiting => message.live || message.gone,
            }
    }
}

pub(crate) struct Inbox {
    state: Arc<SessionState>,
    notices: Cursor,
    /// By tab: the messages of a tab in the background wait until it is the current one.
    messages: HashMap<u32, Cursor>,
    /// Messages that have been read, and go into the next report as `meanwhile`.
    unreported: Vec<Message>,
}

impl Inbox {
    pub fn new(state: Arc<SessionState>) -> Self {
        Self { state, notices: Cursor::default(), messages: HashMap::new(), unreported: Vec::new() }
    }

    pub fn unread_messages(&self, tab: &Tab) -> Vec<Message> {
        self.state.timeline().messages_since(tab.number, self.messages.get(&tab.number).copied().unwrap_or_default())
    }

    /// For a caller that reports them itself.
    pub fn read_messages(&mut self, tab: &Tab) -> Vec<Message> {
        let (timeline, cursor) = (self.state.timeline(), self.messages.entry(tab.number).or_default());
        timeline.messages_since(tab.number, std::mem::replace(cursor, timeline.now()))
    }

    /// Keeps those unread messages that are worth reporting after `phase`.
    pub fn end_phase(&mut self, tab: &Tab, phase: Phase) {
        let messages = self.read_messages(tab);
        self.unreported.extend(messages.into_iter().filter(|message| phase.reports(message)));
    }

    /// A document that is being parsed passes through many parts of its own text, which are no messages.
    /// The page's own alerts are printed with it, but one that has gone is not, so that is kept.
    /// The first `earlier` messages are from the page before.
    pub fn forget_parts_of(&mut self, page: &Document, earlier: usize) {
        let later = self.unreported.split_off(earlier.min(self.unreported.len()));
        self.unreported.extend(later.into_iter().filter(|message| message.gone || !is_made_of(page, &message.text)));
    }

    pub fn unreported(&self) -> &[Message] {
        &self.unreported
    }

    pub fn take_unreported(&mut self) -> Vec<Message> {
        std::mem::take(&mut self.unreported)
    }

    pub fn read_notices(&mut self) -> Vec<Notice> {
        let unread = self.skip_notices();
        self.state.timeline().notices(unread)
    }

    /// Moves past the unread notices, and returns where they lie.
    pub fn skip_notices(&mut self) -> Range<Cursor> {
        let now = self.state.timeline().now();
        std::mem::replace(&mut self.notices, now)..now
    }

    /// Makes the notices from `cursor` on unread again.
    pub fn rewind_notices(&mut self, cursor: Cursor) {
        self.notices = cursor;
    }

    pub fn forget_closed_tabs(&mut self, open: &[Arc<Tab>]) {
        self.messages.retain(|number, _| open.iter().any(|tab| tab.number == *number));
    }
}

fn is_made_of(page: &Document, text: &str) -> bool {
    text.split(' ').filter(|word| word.contains(char::is_alphanumeric)).all(|word| page.contains_text(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn message(text: &str, live: bool, gone: bool) -> Message {
        Message { text: text.into(), live, gone, earlier: false }
    }

    #[test]
    fn a_text_that_flashed_during_a_load_counts_only_as_the_answer_to_an_action() {
        let toast = message("Saved", false, true);
        assert!(Phase::Loading { after_action: true }.reports(&toast));
        assert!(!Phase::Loading { after_action: false }.reports(&toast));
        assert!(Phase::Loading { after_action: false }.reports(&message("Saved", true, true)));
    }

    #[test]
    fn content_and_finished_progress_are_not_messages() {
        assert!(Phase::Idle.reports(&message("Saved", false, false)));
        assert!(!Phase::Idle.reports(&message(&"long ".repeat(30), false, false)));
        assert!(!Phase::Idle.reports(&message("Loading…", true, true)));
        assert!(!Phase::Waiting.reports(&message("Saved", false, false)));
    }
}
