//! One deadline for a command, handed down to every wait in it.

use std::time::Duration;

use tokio::time::Instant;

#[derive(Debug, Clone, Copy)]
pub struct Deadline {
    at: Instant,
    /// The user gave `--timeout`, and so has said how long a busy page is worth waiting for.
    chosen: bool,
}

impl Deadline {
    pub fn new(time: Duration, chosen: bool) -> Self {
        Self { at: Instant::now() + time, chosen }
    }

    /// For tidying up, and for a last look when the command's own time is spent.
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

    /// A little before this deadline, so that there is time left to say how things stand.
    #[must_use]
    pub fn with_reserve(self) -> Self {
        Self { at: self.at - (self.left() / 5).min(Duration::from_secs(2)), ..self }
    }

    /// How long to wait for an obstacle to go: `usual`, unless the user chose the time.
    #[must_use]
    pub fn soft_limit(self, usual: Duration) -> Self {
        if self.chosen { self.with_reserve() } else { self.with_reserve().within(usual) }
    }
}
