//! The user's scripts that run in every document before its own.

use std::sync::Arc;

use browse_cdp::Channel;
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::calls::send;

/// The scripts that one channel has. Each is taken out of the browser when it is dropped.
#[derive(Default)]
pub(crate) struct InitScripts {
    sources: Vec<Arc<str>>,
    added: Vec<Arc<Added>>,
}

struct Added {
    channel: Channel,
    identifier: Mutex<Option<Value>>,
}

impl Drop for Added {
    fn drop(&mut self) {
        if let Some(identifier) = self.identifier.get_mut().take() {
            send(&self.channel, "Page.removeScriptToEvaluateOnNewDocument", json!({ "identifier": identifier }));
        }
    }
}

impl InitScripts {
    /// They come after our own scripts, so what confines a page holds for them too.
    pub fn set(&mut self, channel: &Channel, sources: &[Arc<str>]) {
        if self.sources == sources {
            return;
        }
        (self.sources, self.added) = (sources.to_vec(), Vec::new());
        for source in sources {
            let call = channel.call("Page.addScriptToEvaluateOnNewDocument", json!({ "source": source }));
            let added = Arc::new(Added { channel: channel.clone(), identifier: Mutex::default() });
            self.added.push(added.clone());
            tokio::spawn(async move {
                let reply = call.await.and_then(|reply| reply.parse::<Value>());
                *added.identifier.lock() = reply.ok().map(|mut reply| reply["identifier"].take());
            });
        }
    }
}
