//! Reaches any origin's `localStorage` without asking that origin for anything.
//!
//! Chrome gives out storage only through a document of its origin. So a tab of our own visits each one, and we answer
//! every request that it makes with an empty page.

use browse_cdp::{CdpError, Channel, Connection, ListenerGuard};
use futures_util::future::try_join_all;
use serde::Deserialize;
use serde_json::{Value, json};

use super::file::Item;

pub struct Probe {
    page: Channel,
    _answering: ListenerGuard,
    _tab: Tab,
}

/// Closes the tab however the command ends.
struct Tab {
    root: Channel,
    id: Value,
}

impl Drop for Tab {
    fn drop(&mut self) {
        drop(self.root.call("Target.closeTarget", json!({ "targetId": self.id })));
    }
}

impl Probe {
    pub async fn open(connection: &Connection, context: Option<&str>) -> Result<Self, CdpError> {
        let root = connection.root();
        let mut wanted = json!({ "url": "about:blank", "background": true });
        if let Some(context) = context {
            wanted["browserContextId"] = context.into();
        }
        let created: Value = root.call("Target.createTarget", wanted).await?.parse()?;
        let tab = Tab { id: created["targetId"].clone(), root };
        let attach = tab.root.call("Target.attachToTarget", json!({ "targetId": tab.id, "flatten": true }));
        let attached: Value = attach.await?.parse()?;
        let page = connection.channel(attached["sessionId"].as_str().ok_or(CdpError::Detached)?);

        let answerer = page.clone();
        let answering = page.listen(move |event| {
            if event.method == "Fetch.requestPaused"
                && let Ok(request) = event.params.parse::<Value>()
            {
                let headers = [json!({ "name": "Content-Type", "value": "text/html" })];
                let empty =
                    json!({ "requestId": request["requestId"], "responseCode": 200, "responseHeaders": headers, "body": "" });
                drop(answerer.call("Fetch.fulfillRequest", empty));
            }
        });
        try_join_all([
            page.call("Network.enable", Value::Null),
            page.call("Network.setBypassServiceWorker", json!({ "bypass": true })),
            page.call("Fetch.enable", Value::Null),
        ])
        .await?;
        Ok(Self { page, _answering: answering, _tab: tab })
    }

    /// `None` if the browser will not go to that origin.
    pub async fn read(&self, origin: &str) -> Result<Option<Vec<Item>>, CdpError> {
        #[derive(Deserialize)]
        struct Items {
            entries: Vec<(String, String)>,
        }
        let storage = self.visit(origin).await?;
        let Some(items) =
            allowed(self.page.call("DOMStorage.getDOMStorageItems", json!({ "storageId": storage })).await)?
        else {
            return Ok(None);
        };
        let mut entries = items.parse::<Items>()?.entries;
        entries.sort();
        Ok(Some(entries.into_iter().map(|(name, value)| Item { name, value }).collect()))
    }

    /// False if the browser will not go there, or the items do not all fit.
    pub async fn write(&self, origin: &str, items: &[Item]) -> Result<bool, CdpError> {
        let storage = self.visit(origin).await?;
        let set = |item: &Item| {
            self.page.call(
                "DOMStorage.setDOMStorageItem",
                json!({ "storageId": storage, "key": item.name, "value": item.value }),
            )
        };
        Ok(allowed(try_join_all(items.iter().map(set)).await)?.is_some())
    }

    async fn visit(&self, origin: &str) -> Result<Value, CdpError> {
        self.page.call("Page.navigate", json!({ "url": format!("{origin}/") })).await?;
        Ok(json!({ "storageKey": format!("{origin}/"), "isLocalStorage": true }))
    }
}

fn allowed<T>(outcome: Result<T, CdpError>) -> Result<Option<T>, CdpError> {
    match outcome {
        Err(CdpError::Remote { .. }) => Ok(None),
        other => other.map(Some),
    }
}
