//! One deadline for a command, handed down to every wait in it.

use std::time::Duration;

use tokio::time::Instant;

#[derive(Debug, Clone, Copy)]
pub struct Deadline {
    at: Instant,
    /// The user gave `--timeout`, which overrides our default limits on waiting.
    explicit: bool,
}

impl Deadline {
    pub fn new(time: Duration, explicit: bool) -> Self {
        Self { at: Instant::now() + time, explicit }
    }

    /// A deadline that is independent of the command's, for cleanup or a final read after a timeout.
    pub fn after(time: Duration) -> Self {
        Self::new(time, false)
    }

    pub fn at(self) -> Instant {
        self.at
    }

    pub fn left(self) -> Duration {
        self.at.saturating_duration_since(Instant::now())
    }

    pub fn passed(self) -> bool {
        self.left().is_zero()
    }

    /// This deadline, or `time` from now if that is sooner.
    #[must_use]
    pub fn within(self, time: Duration) -> Self {
        Self { at: self.at.min(Instant::now() + time), ..self }
    }

    /// A little before this deadline, so that there is time left to report the page's state.
    #[must_use]
    pub fn with_reserve(self) -> Self {
        Self { at: self.at - (self.left() / 5).min(Duration::from_secs(2)), ..self }
    }

    /// The limit for a wait that may never succeed: `usual`, or the whole of an explicit `--timeout`.
    #[must_use]
    pub fn soft_limit(self, usual: Duration) -> Self {
        if self.explicit { self.with_reserve() } else { self.with_reserve().within(usual) }
    }
}
