//! Applies a session's mocks to its tabs.

use futures_util::future::join_all;
use serde_json::json;
use std::sync::Arc;
use std::time::Duration;

use super::intercept::{enable, hold};
use crate::{ActiveMock, Deadline, Tabs};

/// How long a page may take to learn of a new mock. One that is stuck learns of it later.
pub(super) const UPDATE_TIME: Duration = Duration::from_secs(2);

impl Tabs {
    /// Replaces the session's mocks. Of several that fit a request, the last applies.
    pub async fn set_mocks(&self, mocks: Vec<Arc<ActiveMock>>, deadline: Deadline) {
        self.state.settings().mocks = mocks;
        let (settings, mut calls) = (self.state.settings().clone(), Vec::new());
        for channel in self.all().iter().flat_map(|tab| tab.channels()) {
            let needed = enable(&channel, &settings);
            if settings.mocks.is_empty() {
                calls.push(channel.call("Network.setCacheDisabled", json!({ "cacheDisabled": false })));
            }
            if needed.is_empty() {
                calls.push(channel.call("Fetch.disable", json!({})));
                calls.push(channel.call("Network.setBypassServiceWorker", json!({ "bypass": false })));
            }
            calls.extend(needed);
        }
        self.all().iter().for_each(|tab| hold(tab, &settings));
        let _ = tokio::time::timeout_at(deadline.within(UPDATE_TIME).at(), join_all(calls)).await;
    }
}
