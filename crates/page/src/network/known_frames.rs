//! Which frames belong to a session, for requests that arrive after their frame has gone.

use std::collections::VecDeque;

use parking_lot::Mutex;

const MOST_FRAMES: usize = 20_000;

/// The frames that have had a document in the session, with the numbers of their tabs, the latest last.
#[derive(Default)]
pub(crate) struct KnownFrames(Mutex<VecDeque<(u32, String)>>);

impl KnownFrames {
    pub fn insert(&self, tab: u32, frame: &str) {
        let mut frames = self.0.lock();
        if frames.back().is_some_and(|(_, last)| last == frame) {
            return;
        }
        if frames.len() == MOST_FRAMES {
            frames.pop_front();
        }
        frames.push_back((tab, frame.to_owned()));
    }

    /// For a tab that goes back to its owner.
    pub fn forget(&self, tab: u32) {
        self.0.lock().retain(|(number, _)| *number != tab);
    }

    pub fn contains(&self, frame: &str) -> bool {
        self.0.lock().iter().rev().any(|(_, known)| known == frame)
    }
}
