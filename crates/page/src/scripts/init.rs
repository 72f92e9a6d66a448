//! The user's scripts that run in every document before its own.

use std::sync::Arc;

use browse_cdp::Channel;
use browse_cdp::types::ExceptionDetails;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::calls::send;
use crate::tabs::side_tab::SideTab;
use crate::{Deadline, Fault, Tabs};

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

impl Tabs {
    /// The line and the message of a script's syntax error. In a page it would only fail to run.
    pub async fn syntax_error(&self, source: &str, deadline: Deadline) -> Result<Option<(u64, String)>, Fault> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Compiled {
            exception_details: Option<ExceptionDetails>,
        }
        // An app that opens no tabs can still run the script, and its console then has the error.
        let Ok(tab) = SideTab::open(self, deadline).await else { return Ok(None) };
        send(&tab.channel, "Runtime.enable", json!({}));
        let params = json!({ "expression": source, "sourceURL": "", "persistScript": false });
        let compiled = self.state.browser_call(tab.channel.call("Runtime.compileScript", params), deadline).await?;
        let error = compiled.parse::<Compiled>()?.exception_details;
        Ok(error.map(|error| (error.line_number.unwrap_or_default() + 1, error.message())))
    }
}
