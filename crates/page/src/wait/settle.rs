//! Waits for what a load or an action started, and no longer.

use std::time::Duration;

use futures_util::future::join_all;
use serde::Deserialize;
use serde_json::json;
use tokio::time::Instant;

use crate::scripts::world::{IsolatedWorld, OBJECT_GROUP, arg};
use crate::tabs::tab::send;
use crate::{Deadline, ElementHandle, Fault, LogPosition, Notice, Tab, short_url};

const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// For what is sure to matter: a navigation, an action's own request, a page that says that it is not ready.
const LONG: Duration = ms(10_000);
/// For what may or may not: a load's late requests, images and frames, timers and transitions.
const MODERATE: Duration = ms(2500);
/// For an animation or a progress loop that the action started, which may never end.
const LOOPS: Duration = ms(1200);
/// For changes whose cause we cannot see.
const STIRRING: Duration = ms(500);
/// For an unfinished page to stir again, since nothing shows while a large script is compiled.
const LULL: Duration = ms(1000);
/// For a frame in another process to say what it is doing.
const FRAME_PATIENCE: Duration = ms(1000);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum After {
    Load,
    Action,
}

#[derive(Debug, Clone, Default)]
pub struct Settled {
    /// What the page was still busy with when we stopped waiting.
    pub busy: Option<String>,
    /// The addresses that the action fetched, as against the page's own polling.
    pub fetched: Vec<String>,
}

#[derive(Deserialize)]
struct Activity {
    requests: Vec<String>,
    started: Vec<String>,
    timers: Vec<f64>,
    loops: Vec<f64>,
    transitions: Vec<f64>,
    changing: bool,
    affected: bool,
    unfinished: Option<Unfinished>,
    parsing: bool,
    /// It has scripts from files, and no action is under way.
    scripted: bool,
}

#[derive(Deserialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Unfinished {
    Waiting,
    /// It has a few words at most.
    Empty,
    Blank,
}

/// Something to wait for.
struct Hold {
    /// For how long since the action, or the document's arrival. [`LONG`] gives way to `--timeout`.
    limit: Duration,
    /// What to call it if it outlasts the wait. None if that is not worth a word.
    name: Option<String>,
}

impl Hold {
    fn named(limit: Duration, name: impl Into<String>) -> Self {
        Self { limit, name: Some(name.into()) }
    }

    fn quiet(limit: Duration) -> Self {
        Self { limit, name: None }
    }
}

impl Activity {
    /// `lull` is the time since the tab's last traffic.
    fn holds(&self, after: After, main: bool, lull: Duration) -> Vec<Hold> {
        let (action, waiting) = (after == After::Action, self.unfinished == Some(Unfinished::Waiting));
        let mut holds = Vec::new();
        if self.parsing {
            holds.push(Hold::named(if main { LONG } else { MODERATE }, "the document is still arriving"));
        }
        if let Some(request) = self.requests.first() {
            let limit = if action || (main && self.unfinished.is_some()) { LONG } else { MODERATE };
            holds.push(Hold::named(limit, format!("waiting for {}", short_url(request))));
        }
        if !main && !action {
            return holds;
        }
        // A long timer is mostly one that takes a toast away or ends a login. It is worth more while there is
        // nothing else to show, and most when the page says that something is coming.
        let (longest, limit) = match after {
            _ if self.unfinished.is_some() => (5000.0, ms(6000)),
            After::Action if self.affected => (1500.0, MODERATE),
            After::Action => (3000.0, ms(3500)),
            After::Load => (999.0, ms(1500)),
        };
        if self.timers.iter().any(|delay| *delay <= longest) {
            holds.push(Hold { limit, name: (action || waiting).then(|| "its timers are still running".into()) });
        }
        if waiting && !(self.loops.is_empty() && self.timers.is_empty()) {
            let limit = if self.loops.is_empty() {
                Duration::ZERO
            } else if action {
                LONG
            } else {
                MODERATE
            };
            holds.push(Hold::named(limit, "the page says that it is loading"));
        }
        if !action && self.scripted && lull < LULL && (waiting || self.unfinished == Some(Unfinished::Blank)) {
            holds.push(Hold::named(
                2 * MODERATE,
                if waiting { "the page says that it is loading" } else { "the page is blank" },
            ));
        }
        if action && self.loops.iter().any(|period| *period <= 500.0) {
            holds.push(Hold::quiet(LOOPS));
        }
        if action && self.transitions.iter().any(|left| *left <= 2000.0) {
            holds.push(Hold::quiet(MODERATE));
        }
        if self.changing {
            holds.push(Hold::quiet(STIRRING));
        }
        holds
    }
}

impl Tab {
    /// Starts to lay what the page does to an action. Listening begins before the input.
    pub fn begin_action(&self) -> LogPosition {
        self.agents().iter().for_each(|agent| agent.tell("beginAction", []));
        let mut state = self.state();
        (state.chooser, state.drag, state.opening, state.acting) = (None, None, None, true);
        drop(state);
        // Only during an action, so that a person at the window still gets the real chooser.
        self.intercept_choosers(true);
        self.log_position()
    }

    /// Ends the command's action, if it had one, and lets the page collect what the command held on to.
    pub fn end_command(&self) {
        let mut state = self.state();
        let (acting, holding) = (std::mem::take(&mut state.acting), std::mem::take(&mut state.holding));
        drop(state);
        if acting {
            self.agents().iter().for_each(|agent| agent.tell("endAction", []));
            self.intercept_choosers(false);
        }
        for channel in self.channels().iter().filter(|_| holding) {
            send(channel, "Runtime.releaseObjectGroup", json!({ "objectGroup": OBJECT_GROUP }));
        }
    }

    fn intercept_choosers(&self, enabled: bool) {
        for channel in self.channels() {
            send(&channel, "Page.setInterceptFileChooserDialog", json!({ "enabled": enabled }));
        }
    }

    /// `scene` is the element that was acted on. Fails only when the page can no longer be observed.
    pub async fn settle(
        &self,
        mut after: After,
        since: LogPosition,
        scene: Option<&ElementHandle>,
        deadline: Deadline,
    ) -> Result<Settled, Fault> {
        let (mut start, mut load) = (Instant::now(), self.state().loads);
        let mut long = deadline.soft_limit(LONG);
        let last_call = deadline.with_reserve();
        let mut settled = Settled::default();
        loop {
            if let Some(url) = self.await_navigation(long).await? {
                settled.busy = Some(format!("loading {}", short_url(&url)));
                return Ok(settled);
            }
            let loads = self.state().loads;
            if loads != load {
                (after, start, load, long) = (After::Load, Instant::now(), loads, last_call.soft_limit(LONG));
            }
            // A look that begins just before the last call is not a sign of a stuck page.
            let look = deadline.within(last_call.left() + deadline.left().saturating_sub(last_call.left()) / 2);
            let mut holds = match self.page_holds(after, scene, &mut settled.fetched, look).await {
                Ok(holds) => holds,
                Err(Fault::Gone) => vec![Hold::named(LONG, "the page keeps navigating")],
                Err(Fault::Timeout(_)) => vec![Hold::named(Duration::ZERO, "the page does not respond")],
                Err(fault) => return Err(fault),
            };
            holds.extend(self.browser_holds(after, since, load));

            let lasts = |hold: &Hold| if hold.limit == LONG { !long.passed() } else { start.elapsed() < hold.limit };
            if last_call.passed() || !holds.iter().any(lasts) {
                let cut_short = holds.iter().any(lasts).then(|| "the page is still changing".to_owned());
                settled.busy = holds.into_iter().find_map(|hold| hold.name).or(cut_short);
                if self.state().chooser.take().is_some() {
                    self.session.notify(Notice::FileChooser);
                }
                return Ok(settled);
            }
            // Each look takes a frame already. A long wait need not look that often.
            self.session.pause(last_call.within((start.elapsed() / 20).min(ms(100)))).await?;
        }
    }

    /// Waits while the top frame is on its way somewhere; the page answers nothing meanwhile. Returns the address if
    /// it still is.
    pub(crate) async fn await_navigation(&self, deadline: Deadline) -> Result<Option<String>, Fault> {
        let navigating = || self.state().frames.top().navigating.clone();
        let look = || match self.obstruction().or_else(|| self.session.obstruction()) {
            Some(fault) => Some(Err(fault)),
            None => navigating().is_none().then_some(Ok(None)),
        };
        self.session.until(deadline, look).await.unwrap_or_else(|| Ok(navigating()))
    }

    /// Waits for the document that is replacing one which went under a call.
    pub(crate) async fn await_document(&self, deadline: Deadline) -> Result<(), Fault> {
        self.session.pause(deadline.within(ms(10))).await?;
        self.settle(After::Load, self.log_position(), None, deadline).await.map(drop)
    }

    async fn page_holds(
        &self,
        after: After,
        scene: Option<&ElementHandle>,
        fetched: &mut Vec<String>,
        deadline: Deadline,
    ) -> Result<Vec<Hold>, Fault> {
        self.top_agent(deadline).await?;
        let agents = self.agents();
        let is_main = |agent: &IsolatedWorld| {
            agent.frame == self.target || scene.is_some_and(|scene| scene.agent.frame == agent.frame)
        };
        let looks = agents.iter().map(|agent| {
            let own_process = agent.channel.id() != self.channel.id() && !is_main(agent);
            let patience = if own_process { deadline.within(FRAME_PATIENCE) } else { deadline };
            self.run::<Activity, _>(
                &IsolatedWorld { document: None, ..agent.clone() },
                "activity",
                [arg(is_main(agent))],
                patience,
            )
        });
        let mut holds = Vec::new();
        for (agent, activity) in agents.iter().zip(join_all(looks).await) {
            match activity {
                Ok(activity) => {
                    holds.extend(activity.holds(after, is_main(agent), self.state().journal.lull()));
                    if after == After::Action {
                        fetched.extend(
                            activity.started.into_iter().filter(|url| !fetched.contains(url)).collect::<Vec<_>>(),
                        );
                    }
                }
                Err(Fault::Gone) if agent.frame != self.target => holds.push(Hold::quiet(MODERATE)),
                Err(Fault::Timeout(_)) if !is_main(agent) => {
                    self.state().frames.get_mut(&agent.frame).into_iter().for_each(|frame| frame.unresponsive = true);
                }
                Err(fault) => return Err(fault),
            }
        }
        Ok(holds)
    }

    fn browser_holds(&self, after: After, since: LogPosition, load: u64) -> Vec<Hold> {
        let mut holds = Vec::new();
        if let Some(name) = self.session.shared().downloads.values().next().filter(|_| after == After::Action) {
            holds.push(Hold::named(LONG, format!("downloading {name}")));
        }
        let state = self.state();
        if let Some(url) = &state.frames.top().navigating {
            holds.push(Hold::named(LONG, format!("loading {}", short_url(url))));
        }
        let announced = state.frames.iter().any(|frame| frame.may_navigate.is_some_and(|until| Instant::now() < until));
        if state.loads != load || announced {
            holds.push(Hold::named(LONG, "the page keeps navigating"));
        }
        if state.opening.as_ref().is_some_and(|(_, at)| at.elapsed() < MODERATE) {
            holds.push(Hold::quiet(LONG));
        }
        if let Some(code) = state.journal.pending_code(since) {
            let limit = if after == After::Action { LONG } else { MODERATE };
            holds.push(Hold::named(limit, format!("waiting for {}", short_url(&code.url))));
        }
        if state.journal.has_new_code(since) {
            holds.push(Hold::quiet(MODERATE));
        }
        // A frame or an image that was stuck before the action is no reason to wait after it.
        if state.frames.iter().any(|frame| frame.loading_since.is_some_and(|at| at.elapsed() < MODERATE)) {
            holds.push(Hold::quiet(MODERATE));
        }
        holds
    }
}
