//! Decides which of a page's pending work is worth waiting for, and for how long. It needs no browser.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize, Serializer};

use crate::short_url;

pub(super) const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// For work that certainly matters: a navigation, an action's own request, a loading indicator.
pub(super) const LONG: Duration = ms(10_000);
/// For work that may matter: a load's late requests, images and frames, timers and transitions.
pub(super) const MODERATE: Duration = ms(2500);
/// For an animation or a progress loop that the action started, which may never end.
const LOOPS: Duration = ms(1200);
/// For DOM changes whose cause we cannot see.
const UNATTRIBUTED: Duration = ms(500);
/// How long an unfinished page may be idle on the network, since nothing is observable while a large script compiles.
const STARTUP_IDLE: Duration = ms(1000);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum After {
    Load,
    Action,
}

/// What a page was still doing when a wait ended. It is serialized as its text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Busy {
    /// The top frame is navigating to this URL.
    Navigating(String),
    KeepsNavigating,
    Parsing,
    /// A request for this URL is in flight.
    Request(String),
    /// This file is being downloaded.
    Downloading(String),
    Streaming,
    Timers,
    LoadingIndicator,
    Blank,
    Changing,
    Unresponsive,
}

impl fmt::Display for Busy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Navigating(url) => write!(f, "loading {}", short_url(url)),
            Self::KeepsNavigating => f.write_str("the page keeps navigating"),
            Self::Parsing => f.write_str("the document is still arriving"),
            Self::Request(url) => write!(f, "waiting for {}", short_url(url)),
            Self::Downloading(name) => write!(f, "downloading {name}"),
            Self::Streaming => f.write_str("a stream is open, and may write more"),
            Self::Timers => f.write_str("its timers are still running"),
            Self::LoadingIndicator => f.write_str("the page says that it is loading"),
            Self::Blank => f.write_str("the page is blank"),
            Self::Changing => f.write_str("the page is still changing"),
            Self::Unresponsive => f.write_str("the page does not respond"),
        }
    }
}

impl Serialize for Busy {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// One frame's unfinished work that descends from the latest action or load. Times are in milliseconds.
#[derive(Default, Deserialize)]
pub(crate) struct Activity {
    /// The URLs of the requests in flight.
    requests: Vec<String>,
    /// The URLs of all its requests, finished or not.
    pub(super) started: Vec<String>,
    /// The delays of the one-shot timers.
    timers: Vec<f64>,
    /// The periods of the repeating timers.
    loops: Vec<f64>,
    /// A socket or a worker that it opened or wrote to has not answered.
    unanswered: bool,
    /// A stream that it opened has not ended.
    streaming: bool,
    /// The page has used a socket, a worker or something else that can bring it content at any time.
    has_sources: bool,
    /// The remaining time of each animation.
    transitions: Vec<f64>,
    /// The DOM changed during the last animation frame.
    changing: bool,
    /// The DOM has changed since the last scan.
    affected: bool,
    unfinished: Option<Unfinished>,
    parsing: bool,
    /// The document has external scripts, and no action is in progress.
    scripted: bool,
}

#[derive(Deserialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Unfinished {
    /// It shows a loading indicator.
    Waiting,
    /// It has a few words at most.
    Empty,
    Blank,
}

/// One reason to keep waiting.
pub(super) struct Pending {
    /// Counted from the action or the document's commit. An explicit `--timeout` replaces [`LONG`].
    pub limit: Duration,
    /// What to report if the work outlasts the wait.
    pub report: Option<Busy>,
}

impl Pending {
    pub fn reported(limit: Duration, busy: Busy) -> Self {
        Self { limit, report: Some(busy) }
    }

    pub fn silent(limit: Duration) -> Self {
        Self { limit, report: None }
    }
}

impl Activity {
    /// `main` is true for the top frame and the target's frame. `network_idle` is the time since the last traffic.
    pub(super) fn pending(&self, after: After, main: bool, network_idle: Duration) -> Vec<Pending> {
        let (action, waiting) = (after == After::Action, self.unfinished == Some(Unfinished::Waiting));
        let mut pending = Vec::new();
        if self.parsing {
            pending.push(Pending::reported(if main { LONG } else { MODERATE }, Busy::Parsing));
        }
        if let Some(request) = self.requests.first() {
            let limit = if action || (main && self.unfinished.is_some()) { LONG } else { MODERATE };
            pending.push(Pending::reported(limit, Busy::Request(request.clone())));
        }
        if self.streaming && action {
            pending.push(Pending::reported(Duration::ZERO, Busy::Streaming));
        }
        if !main && !action {
            return pending;
        }
        // Most long timers only hide a toast or expire a login. Accept longer ones while the action has had no effect,
        // and the longest while the page looks unfinished.
        let (longest, limit) = match after {
            _ if self.unfinished.is_some() => (5000.0, ms(6000)),
            After::Action if self.affected => (1500.0, MODERATE),
            After::Action => (3000.0, ms(3500)),
            After::Load => (999.0, ms(1500)),
        };
        if self.timers.iter().any(|delay| *delay <= longest) {
            pending.push(Pending { limit, report: (action || waiting).then_some(Busy::Timers) });
        }
        if waiting && !(self.loops.is_empty() && self.timers.is_empty()) {
            let limit = if self.loops.is_empty() {
                Duration::ZERO
            } else if action {
                LONG
            } else {
                MODERATE
            };
            pending.push(Pending::reported(limit, Busy::LoadingIndicator));
        }
        if !action
            && self.scripted
            && network_idle < STARTUP_IDLE
            && (waiting || self.unfinished == Some(Unfinished::Blank))
        {
            pending.push(Pending::reported(2 * MODERATE, if waiting { Busy::LoadingIndicator } else { Busy::Blank }));
        }
        if self.unanswered && waiting {
            pending.push(Pending::reported(2 * MODERATE, Busy::LoadingIndicator));
        }
        if !action {
            pending.extend(self.missing_content());
        }
        if action && self.loops.iter().any(|period| *period <= 500.0) {
            pending.push(Pending::silent(LOOPS));
        }
        if action && self.transitions.iter().any(|left| *left <= 2000.0) {
            pending.push(Pending::silent(MODERATE));
        }
        if self.changing {
            pending.push(Pending::silent(UNATTRIBUTED));
        }
        pending
    }

    /// For a page that has loaded with next to nothing on it, and has something that may yet fill it.
    fn missing_content(&self) -> Option<Pending> {
        let limit = match self.unfinished? {
            Unfinished::Blank if self.has_sources || !self.loops.is_empty() => 2 * MODERATE,
            // Its timers and its start have limits of their own. If it is still blank after those, that is said.
            Unfinished::Blank if self.scripted || !self.timers.is_empty() => Duration::ZERO,
            Unfinished::Empty if self.unanswered => {
                return Some(Pending::reported(MODERATE, Busy::Request("a reply".into())));
            }
            _ => return None,
        };
        Some(Pending::reported(limit, Busy::Blank))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn waits(activity: &Activity, after: After) -> Vec<(Duration, Option<Busy>)> {
        activity.pending(after, true, Duration::MAX).into_iter().map(|work| (work.limit, work.report)).collect()
    }

    #[test]
    fn an_actions_request_is_waited_for_longer_than_a_loads() {
        let activity = Activity { requests: vec!["http://a.test/".into()], ..Activity::default() };
        let busy = Some(Busy::Request("http://a.test/".into()));
        assert_eq!(waits(&activity, After::Action), [(LONG, busy.clone())]);
        assert_eq!(waits(&activity, After::Load), [(MODERATE, busy)]);
    }

    #[test]
    fn a_blank_page_is_waited_for_or_noted_only_if_something_may_fill_it() {
        let blank = || Activity { unfinished: Some(Unfinished::Blank), ..Activity::default() };
        assert_eq!(waits(&blank(), After::Load), []);
        assert_eq!(waits(&Activity { has_sources: true, ..blank() }, After::Load), [(ms(5000), Some(Busy::Blank))]);
        assert_eq!(waits(&Activity { timers: vec![9000.0], ..blank() }, After::Load), [(ms(0), Some(Busy::Blank))]);
        assert_eq!(waits(&Activity { has_sources: true, unanswered: true, ..Activity::default() }, After::Load), []);
    }

    #[test]
    fn a_long_timer_is_waited_for_only_while_the_action_has_had_no_effect() {
        let activity = Activity { timers: vec![2000.0], ..Activity::default() };
        assert_eq!(waits(&activity, After::Action), [(ms(3500), Some(Busy::Timers))]);
        assert_eq!(waits(&Activity { affected: true, ..activity }, After::Action), []);
    }
}
