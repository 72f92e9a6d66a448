//! Changes a running session's emulation.

use browse_protocol::Emulation;
use futures_util::future::join_all;
use serde_json::Value;

use super::emulation::apply;
use crate::{Deadline, Fault, Tabs};

impl Tabs {
    /// Replaces the emulation in every tab. If Chrome does not know the time zone, all stays as it was.
    pub async fn emulate(&self, mut emulation: Emulation, deadline: Deadline) -> Result<(), Fault> {
        if emulation.device.is_some() {
            let version = self.connection().root().call("Browser.getVersion", Value::Null);
            let version: Value = self.state.browser_call(version, deadline).await?.parse()?;
            let major = version["product"].as_str().and_then(|product| product.split(['/', '.']).nth(1));
            self.state.settings().chrome_version = major.unwrap_or_default().to_owned();
        }
        let current = self.current();
        if let (Some(zone), Some(tab)) = (&mut emulation.timezone, &current) {
            *zone = tab.known_time_zone(zone, deadline).await?;
        }
        let before = std::mem::replace(&mut self.state.settings().emulation, emulation);
        let settings = self.state.settings().clone();
        let mut awaited = Vec::new();
        for tab in self.all() {
            if settings.emulation.geo.is_some() {
                tab.origins().iter().for_each(|origin| tab.allow_geolocation(origin));
            } else {
                tab.withdraw_geolocation();
            }
            for channel in tab.channels() {
                let calls = apply(&tab, &channel, &settings, &before);
                // Another tab or frame may be stuck. It gets its calls when it can.
                if current.as_ref().is_some_and(|current| current.channel.id() == channel.id()) {
                    awaited = calls;
                }
            }
        }
        let Some(tab) = current else { return Ok(()) };
        let replies = join_all(awaited.into_iter().map(|call| tab.reply(call, deadline))).await;
        // A locale and a time zone hold for a process, so Chrome refuses them from the second tab in it.
        replies
            .into_iter()
            .filter_map(Result::err)
            .find(|fault| !matches!(fault, Fault::Refused { .. }))
            .map_or(Ok(()), Err)
    }
}
