//! What may still add to a frame's content, and what was cut off on its way there.

use std::time::Duration;

use browse_cdp::NetError;
use serde::Deserialize;

use crate::scripts::world::arg;
use crate::{Deadline, ElementHandle, Fault, LogPosition, RequestEntry, Waiter};

/// A frame's unfinished work that descends from the latest action, or else from its load.
#[derive(Deserialize)]
pub struct Arrival {
    /// The document is still arriving.
    pub parsing: bool,
    /// The URLs of the requests in flight.
    pub requests: Vec<String>,
    timers: Vec<f64>,
    loops: Vec<f64>,
    /// The frame's document, or data that it fetched, whose connection broke after the start had come.
    #[serde(skip)]
    pub cut_off: Option<RequestEntry>,
    /// The URL of a response that has begun to arrive, and has not ended.
    #[serde(skip)]
    pub streaming: Option<String>,
}

impl Arrival {
    /// The longest delay of a one-shot timer, among those of at most `limit`.
    pub fn longest_timer(&self, limit: Duration) -> Option<Duration> {
        longest(&self.timers, limit)
    }

    /// The longest period of a repeating timer, among those of at most `limit`.
    pub fn longest_loop(&self, limit: Duration) -> Option<Duration> {
        longest(&self.loops, limit)
    }
}

fn longest(millis: &[f64], limit: Duration) -> Option<Duration> {
    let times = millis.iter().filter_map(|millis| Duration::try_from_secs_f64(millis.max(0.0) / 1000.0).ok());
    times.filter(|time| *time <= limit).max()
}

impl RequestEntry {
    /// Whether a script made it, to get data.
    pub fn is_for_data(&self) -> bool {
        matches!(self.kind.as_str(), "fetch" | "xhr")
    }
}

impl Waiter {
    /// For the frame of `element`, or without one for the top frame.
    pub async fn arrival(&self, element: Option<&ElementHandle>, deadline: Deadline) -> Result<Arrival, Fault> {
        let world = match element {
            Some(element) => element.world.clone(),
            None => self.runtime().top_world(deadline).await?,
        };
        let mut arrival: Arrival = self.runtime().run(&world, "activity", [arg(false)], deadline).await?;
        let url = self.state().frames.get(&world.frame).map(|frame| frame.url.clone()).unwrap_or_default();
        let requests = self.logs().requests_since(LogPosition::default());
        // A script may have rewritten the query since the document was requested.
        let path = |url: &str| url.split(['?', '#']).next().map(str::to_owned);
        let document = requests.iter().rposition(|entry| entry.kind == "document" && path(&entry.url) == path(&url));
        let data = requests[document.unwrap_or(0)..].iter().filter(|entry| entry.is_for_data());
        let has_begun = |entry: &&RequestEntry| entry.status == Some(200);
        arrival.streaming = data.clone().filter(has_begun).find(|entry| !entry.finished).map(|entry| entry.url.clone());
        let broke = |entry: &&RequestEntry| {
            entry.failure.as_deref().is_some_and(|name| NetError::classify(name) != NetError::Aborted)
        };
        let document = document.map(|at| &requests[at]).filter(|entry| entry.failure.is_some());
        // Only the latest data counts, since a page may have asked again.
        arrival.cut_off = document.filter(has_begun).or(data.rev().find(has_begun).filter(broke)).cloned();
        Ok(arrival)
    }
}
