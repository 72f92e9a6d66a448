//! Waits for what a load or an action started, and no longer.

use std::time::Duration;

use futures_util::future::join_all;
use tokio::time::Instant;

use crate::scripts::world::{IsolatedWorld, arg};
use crate::wait::pending::{Activity, After, Busy, LONG, MODERATE, Pending, ms};
use crate::{Deadline, ElementHandle, Fault, LogPosition, Notice, Waiter};

/// How long an out-of-process frame may take to report its activity.
const FRAME_TIMEOUT: Duration = ms(1000);

#[derive(Debug, Clone, Default)]
pub struct Settled {
    /// What the page was still doing when we stopped waiting.
    pub busy: Option<Busy>,
    /// The URLs that the action requested, as opposed to the page's own polling.
    pub fetched: Vec<String>,
}

impl Waiter {
    /// `target` is the element that was acted on. Fails only when the page can no longer be observed.
    pub async fn settle(
        &self,
        mut after: After,
        since: LogPosition,
        target: Option<&ElementHandle>,
        deadline: Deadline,
    ) -> Result<Settled, Fault> {
        let (mut start, mut load) = (Instant::now(), self.state().document.loads());
        let mut long = deadline.soft_limit(LONG);
        let cutoff = deadline.with_reserve();
        let mut settled = Settled::default();
        loop {
            if let Some(url) = self.await_navigation(long).await? {
                settled.busy = Some(Busy::Navigating(url));
                return Ok(settled);
            }
            let loads = self.state().document.loads();
            if loads != load {
                (after, start, load, long) = (After::Load, Instant::now(), loads, cutoff.soft_limit(LONG));
            }
            // Let a check run past the cutoff, or one that starts just before it would report the page as unresponsive.
            let check = deadline.within(cutoff.left() + deadline.left().saturating_sub(cutoff.left()) / 2);
            let mut pending = match self.pending_in_frames(after, target, &mut settled.fetched, check).await {
                Ok(pending) => pending,
                Err(Fault::Gone) => vec![Pending::reported(LONG, Busy::KeepsNavigating)],
                Err(Fault::Timeout(_)) => vec![Pending::reported(Duration::ZERO, Busy::Unresponsive)],
                Err(fault) => return Err(fault),
            };
            pending.extend(self.pending_in_browser(after, since, load));

            let within_limit =
                |work: &Pending| if work.limit == LONG { !long.passed() } else { start.elapsed() < work.limit };
            if cutoff.passed() || !pending.iter().any(within_limit) {
                let cut_short = pending.iter().any(within_limit).then_some(Busy::Changing);
                settled.busy = pending.into_iter().find_map(|work| work.report).or(cut_short);
                if self.state().input.discard_chooser() {
                    self.session.notify(Notice::FileChooser);
                }
                return Ok(settled);
            }
            // Each check already takes an animation frame. Back off further as the wait gets longer.
            self.session.pause(cutoff.within((start.elapsed() / 20).min(ms(100)))).await?;
        }
    }

    /// Waits for the top frame's pending navigation, during which Chrome holds back calls. Returns its URL if it is
    /// still pending at the deadline.
    pub(crate) async fn await_navigation(&self, deadline: Deadline) -> Result<Option<String>, Fault> {
        let navigating = || self.state().frames.top().navigating.clone();
        let check = || match self.blocker().or_else(|| self.session.blocker()) {
            Some(fault) => Some(Err(fault)),
            None => navigating().is_none().then_some(Ok(None)),
        };
        self.session.until(deadline, check).await.unwrap_or_else(|| Ok(navigating()))
    }

    /// Waits for the next document, after the previous one was destroyed during a call.
    pub(crate) async fn await_document(&self, deadline: Deadline) -> Result<(), Fault> {
        self.session.pause(deadline.within(ms(10))).await?;
        self.settle(After::Load, self.logs().log_position(), None, deadline).await.map(drop)
    }

    async fn pending_in_frames(
        &self,
        after: After,
        target: Option<&ElementHandle>,
        fetched: &mut Vec<String>,
        deadline: Deadline,
    ) -> Result<Vec<Pending>, Fault> {
        self.runtime().top_world(deadline).await?;
        let worlds = self.runtime().worlds();
        let is_main = |world: &IsolatedWorld| {
            world.frame == self.target || target.is_some_and(|target| target.world.frame == world.frame)
        };
        let checks = worlds.iter().map(|world| {
            let own_process = world.channel.id() != self.channel.id() && !is_main(world);
            let limit = if own_process { deadline.within(FRAME_TIMEOUT) } else { deadline };
            self.runtime().run::<Activity, _>(
                &IsolatedWorld { document: None, ..world.clone() },
                "activity",
                [arg(is_main(world))],
                limit,
            )
        });
        let mut pending = Vec::new();
        for (world, activity) in worlds.iter().zip(join_all(checks).await) {
            match activity {
                Ok(activity) => {
                    pending.extend(activity.pending(after, is_main(world), self.state().log.network_idle()));
                    if after == After::Action {
                        fetched.extend(
                            activity.started.into_iter().filter(|url| !fetched.contains(url)).collect::<Vec<_>>(),
                        );
                    }
                }
                Err(Fault::Gone) if world.frame != self.target => pending.push(Pending::silent(MODERATE)),
                Err(Fault::Timeout(_)) if !is_main(world) => {
                    self.state().frames.get_mut(&world.frame).into_iter().for_each(|frame| frame.unresponsive = true);
                }
                Err(fault) => return Err(fault),
            }
        }
        Ok(pending)
    }

    fn pending_in_browser(&self, after: After, since: LogPosition, load: u64) -> Vec<Pending> {
        let mut pending = Vec::new();
        if let Some(name) = self.session.downloads.any_name().filter(|_| after == After::Action) {
            pending.push(Pending::reported(LONG, Busy::Downloading(name)));
        }
        let state = self.state();
        if let Some(url) = &state.frames.top().navigating {
            pending.push(Pending::reported(LONG, Busy::Navigating(url.clone())));
        }
        let announced = state.frames.iter().any(|frame| frame.expects_navigation());
        if state.document.loads() != load || announced {
            pending.push(Pending::reported(LONG, Busy::KeepsNavigating));
        }
        if state.pending_popup.as_ref().is_some_and(|popup| popup.since.elapsed() < MODERATE) {
            pending.push(Pending::silent(LONG));
        }
        if let Some(code) = state.log.pending_code(since) {
            let limit = if after == After::Action { LONG } else { MODERATE };
            pending.push(Pending::reported(limit, Busy::Request(code.url.clone())));
        }
        if state.log.has_new_code(since) {
            pending.push(Pending::silent(MODERATE));
        }
        // A frame or an image that was stuck before the action is no reason to wait after it.
        if state.frames.iter().any(|frame| frame.loading_since.is_some_and(|at| at.elapsed() < MODERATE)) {
            pending.push(Pending::silent(MODERATE));
        }
        pending
    }
}
