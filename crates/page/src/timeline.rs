//! The messages and notices of one session, in the order in which they happened.
//!
//! Reading takes nothing out. A reader keeps a [`Cursor`], so one reader's filter cannot hide an entry from another.

use std::collections::VecDeque;
use std::mem::discriminant;
use std::ops::Range;
use std::path::PathBuf;

use browse_protocol::{Error, limits};
use serde::Deserialize;

use crate::Copied;

/// A position between two entries.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cursor(u64);

/// Something that happened outside the accessibility tree.
#[derive(Debug, Clone, PartialEq)]
pub enum Notice {
    /// It was accepted.
    Alert(String),
    /// We answered a `beforeunload` with "leave".
    LeftUnsaved,
    Downloaded {
        path: PathBuf,
        bytes: u64,
        /// It began before the latest action or navigation, and so is not its effect.
        earlier: bool,
    },
    DownloadFailed {
        name: String,
        error: Error,
        earlier: bool,
    },
    TabOpened {
        number: u32,
        url: String,
    },
    TabClosed {
        number: u32,
    },
    /// The page opened a tab over the session's limit, and we closed it.
    TabRefused,
    FileChooser,
    Print {
        in_frame: bool,
    },
    /// The page has declared that it will load this address.
    Refresh {
        seconds: u32,
        url: String,
    },
    /// The page put something on the clipboard.
    Copied(Copied),
    /// For `window`. `asked_by` names the session that ran it, if that was another.
    BrowserRestarted {
        asked_by: Option<String>,
        has_storage: bool,
    },
    /// A page that could not be loaded again after that.
    NotReopened {
        url: String,
    },
    /// The page asked for an address that another program handles, such as `mailto:`.
    ExternalProtocol {
        url: String,
    },
    /// A navigation that the session's allowed hosts or the URL policy forbid.
    Blocked {
        url: String,
    },
}

/// A short text that appeared on the page.
#[derive(Debug, Clone, PartialEq)]
pub struct Message {
    pub text: String,
    /// It stood in an alert, a status or another live region.
    pub live: bool,
    /// It is no longer shown.
    pub gone: bool,
    /// A timer or a request that began before the latest action brought it, as with an autosave.
    pub earlier: bool,
}

/// What the page script sends when a message appears, and again when it goes.
#[derive(Deserialize)]
pub(crate) struct PageMessage {
    text: String,
    live: bool,
    #[serde(default)]
    gone: bool,
    /// The blocks of it that have gone, if others stay.
    part: Option<String>,
    #[serde(default)]
    earlier: bool,
}

impl Message {
    /// `Loading…` and the like, which are not worth reporting once they have gone.
    pub fn is_progress(&self) -> bool {
        browse_view::is_loading_text(&self.text)
    }
}

enum Event {
    Message { tab: u32, message: Message },
    Notice(Notice),
}

struct Entry {
    at: Cursor,
    event: Event,
    /// Readers skip it: a report has already said it in other words, or it describes input that was half done.
    muted: bool,
}

#[derive(Default)]
pub struct Timeline {
    entries: VecDeque<Entry>,
    now: Cursor,
}

impl Timeline {
    /// The position after the latest entry.
    pub fn now(&self) -> Cursor {
        self.now
    }

    pub fn notices(&self, range: Range<Cursor>) -> Vec<Notice> {
        let entries = self.entries.iter().filter(|entry| !entry.muted && range.contains(&entry.at));
        entries.filter_map(Entry::notice).cloned().collect()
    }

    pub fn notices_since(&self, since: Cursor) -> Vec<Notice> {
        self.notices(since..self.now)
    }

    pub fn messages_since(&self, tab: u32, since: Cursor) -> Vec<Message> {
        let entries = self.entries.iter().filter(|entry| !entry.muted && entry.at >= since);
        entries.filter_map(|entry| entry.message_of(tab)).cloned().collect()
    }

    /// The address of the first navigation that was blocked since `since`. Its notice is muted, since the caller
    /// reports it as an error.
    pub fn claim_blocked(&mut self, since: Cursor) -> Option<String> {
        self.entries.iter_mut().filter(|entry| !entry.muted && entry.at >= since).find_map(|entry| {
            let Notice::Blocked { url } = entry.notice()?.clone() else { return None };
            entry.muted = true;
            Some(url)
        })
    }

    /// Mutes the notices that `tab` has opened or closed, for a report that says so itself.
    pub fn mute_tab_notices(&mut self, tab: u32) {
        for entry in &mut self.entries {
            if let Some(Notice::TabOpened { number, .. } | Notice::TabClosed { number }) = entry.notice() {
                entry.muted |= *number == tab;
            }
        }
    }

    /// The file and the size of the first download that began and ended since `since`, or why it failed. Its notice is
    /// muted, since the caller reports it.
    pub(crate) fn claim_download(&mut self, since: Cursor) -> Option<Result<(PathBuf, u64), Error>> {
        self.entries.iter_mut().filter(|entry| !entry.muted && entry.at >= since).find_map(|entry| {
            let ended = match entry.notice()?.clone() {
                Notice::Downloaded { path, bytes, earlier: false } => Ok((path, bytes)),
                Notice::DownloadFailed { name, error, earlier: false } => {
                    Err(Error { message: format!("{name} was not saved: {}", error.message), ..error })
                }
                _ => return None,
            };
            entry.muted = true;
            Some(ended)
        })
    }

    /// Mutes the messages so far. In the middle of an input, they are about a half-typed text or an open list.
    pub fn mute_messages(&mut self, tab: u32) {
        self.entries.iter_mut().filter(|entry| entry.message_of(tab).is_some()).for_each(|entry| entry.muted = true);
    }

    pub(crate) fn add_notice(&mut self, notice: Notice) {
        // A flood of alerts must not push out a download, so the kind that there is most of gives way.
        let kinds: Vec<_> = self.entries.iter().filter_map(Entry::notice).map(discriminant).collect();
        if kinds.len() >= limits::NOTICES {
            let commonest = kinds.iter().max_by_key(|kind| kinds.iter().filter(|other| other == kind).count());
            let is_of_it = |entry: &Entry| entry.notice().map(discriminant).as_ref() == commonest;
            if let Some(oldest) = self.entries.iter().position(is_of_it) {
                self.entries.remove(oldest);
            }
        }
        self.push(Event::Notice(notice));
    }

    /// A text that appears again replaces its earlier entry.
    pub(crate) fn add_message(&mut self, tab: u32, PageMessage { text, live, gone, part, earlier }: PageMessage) {
        if gone {
            for entry in &mut self.entries {
                if let Event::Message { tab: of_tab, message } = &mut entry.event
                    && (*of_tab, &message.text) == (tab, &text)
                {
                    (message.gone, message.text) = (true, part.clone().unwrap_or_else(|| text.clone()));
                }
            }
            return;
        }
        self.entries.retain(|entry| entry.message_of(tab).is_none_or(|held| held.text != text));
        let messages = || self.entries.iter().enumerate().filter(|(_, entry)| entry.notice().is_none());
        if messages().count() >= limits::MESSAGES {
            // Of the older half, a text that a view can still show gives way first.
            let worth = |entry: &Entry| match &entry.event {
                Event::Message { message, .. } if !entry.muted => (message.gone, message.live),
                _ => (false, false),
            };
            let least = messages().take(limits::MESSAGES / 2).min_by_key(|(_, entry)| worth(entry));
            if let Some((index, _)) = least {
                self.entries.remove(index);
            }
        }
        self.push(Event::Message { tab, message: Message { text, live, gone, earlier } });
    }

    pub(crate) fn mark_gone(&mut self, of_tab: u32, has_gone: impl Fn(&Message) -> bool) {
        for entry in &mut self.entries {
            if let Event::Message { tab, message } = &mut entry.event {
                message.gone |= *tab == of_tab && has_gone(message);
            }
        }
    }

    fn push(&mut self, event: Event) {
        self.entries.push_back(Entry { at: self.now, event, muted: false });
        self.now.0 += 1;
    }
}

impl Entry {
    fn notice(&self) -> Option<&Notice> {
        match &self.event {
            Event::Notice(notice) => Some(notice),
            Event::Message { .. } => None,
        }
    }

    fn message_of(&self, of_tab: u32) -> Option<&Message> {
        match &self.event {
            Event::Message { tab, message } => (*tab == of_tab).then_some(message),
            Event::Notice(_) => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn message(text: &str, gone: bool) -> Message {
        Message { text: text.into(), live: false, gone, earlier: false }
    }

    fn sent(text: &str, gone: bool) -> PageMessage {
        PageMessage { text: text.into(), live: false, gone, part: None, earlier: false }
    }

    #[test]
    fn a_flood_pushes_out_its_own_kind_first() {
        let mut timeline = Timeline::default();
        timeline.add_notice(Notice::TabRefused);
        timeline.add_message(1, sent("Declined", false));
        timeline.add_message(1, sent("Declined", true));
        for number in 0..2 * limits::MESSAGES {
            timeline.add_notice(Notice::Alert(number.to_string()));
            timeline.add_message(1, sent(&number.to_string(), false));
        }
        let notices = timeline.notices_since(Cursor::default());
        assert_eq!((notices.len(), &notices[0]), (limits::NOTICES, &Notice::TabRefused));
        assert_eq!(timeline.messages_since(1, Cursor::default())[0], message("Declined", true));
    }

    #[test]
    fn readers_do_not_take_entries_from_each_other() {
        let mut timeline = Timeline::default();
        let start = timeline.now();
        timeline.add_message(1, sent("Saving", false));
        let middle = timeline.now();
        timeline.add_message(1, sent("Saved", false));
        timeline.add_message(2, sent("Another tab", false));
        timeline.add_message(1, sent("Saving", true));

        assert_eq!(timeline.messages_since(1, middle), [message("Saved", false)]);
        assert_eq!(timeline.messages_since(1, start), [message("Saving", true), message("Saved", false)]);
        assert_eq!(timeline.messages_since(1, timeline.now()), []);
    }

    #[test]
    fn a_flood_of_messages_is_bounded_and_pushes_out_no_notice() {
        let mut timeline = Timeline::default();
        timeline.add_notice(Notice::TabRefused);
        (0..2 * limits::MESSAGES).for_each(|number| timeline.add_message(1, sent(&number.to_string(), false)));

        assert_eq!(timeline.messages_since(1, Cursor::default()).len(), limits::MESSAGES);
        assert_eq!(timeline.notices_since(Cursor::default()), [Notice::TabRefused]);
    }

    #[test]
    fn a_blocked_navigation_is_claimed_once_and_only_after_the_cursor() {
        let mut timeline = Timeline::default();
        timeline.add_notice(Notice::Blocked { url: "earlier".into() });
        let since = timeline.now();
        timeline.add_notice(Notice::Blocked { url: "ours".into() });

        assert_eq!(timeline.claim_blocked(since).as_deref(), Some("ours"));
        assert_eq!(timeline.claim_blocked(since), None);
        assert_eq!(timeline.notices_since(Cursor::default()), [Notice::Blocked { url: "earlier".into() }]);
    }
}
