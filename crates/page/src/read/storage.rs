//! Reads and writes any origin's `localStorage` and IndexedDB, through a side tab.

use browse_cdp::{CdpError, Raw};
use futures_util::future::try_join_all;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::tabs::side_tab::{SideTab, result_of};
use crate::{Deadline, Fault, Tabs};

const SCRIPT: &str = include_str!("../../js/databases.js");

pub struct Storage {
    tab: SideTab,
    /// The present origin's `localStorage`.
    id: Value,
    deadline: Deadline,
}

#[derive(Deserialize)]
pub struct Database {
    pub name: String,
    /// As Playwright saves it. `None` if it is too large, or does not open.
    pub json: Option<String>,
    /// The records that JSON cannot hold, such as files and keys that cannot be exported.
    pub skipped: usize,
}

impl Storage {
    pub async fn open(tabs: &Tabs, deadline: Deadline) -> Result<Self, Fault> {
        Ok(Self { tab: SideTab::open(tabs, deadline).await?, id: Value::Null, deadline })
    }

    /// The other methods work on this origin. False if the browser will not go there.
    pub async fn visit(&mut self, origin: &str) -> Result<bool, Fault> {
        self.id = json!({ "storageKey": format!("{origin}/"), "isLocalStorage": true });
        let visit = tokio::time::timeout_at(self.deadline.at(), self.tab.visit(origin));
        Ok(visit.await.map_err(|_| late())??.is_ok())
    }

    /// Sorted by name. `None` if the browser refuses.
    pub async fn items(&self) -> Result<Option<Vec<(String, String)>>, Fault> {
        #[derive(Deserialize)]
        struct Items {
            entries: Vec<(String, String)>,
        }
        let call = self.tab.channel.call("DOMStorage.getDOMStorageItems", json!({ "storageId": self.id }));
        let Some(reply) = self.unless_refused(call).await? else { return Ok(None) };
        let mut entries = reply.parse::<Items>()?.entries;
        entries.sort();
        Ok(Some(entries))
    }

    /// False if they do not all fit.
    pub async fn set_items(&self, items: impl Iterator<Item = (String, String)>) -> Result<bool, Fault> {
        let set = |(key, value)| {
            let params = json!({ "storageId": self.id, "key": key, "value": value });
            self.tab.channel.call("DOMStorage.setDOMStorageItem", params)
        };
        Ok(self.unless_refused(try_join_all(items.map(set))).await?.is_some())
    }

    /// `room` is the length that their JSON may have together. `None` if the browser refuses.
    pub async fn databases(&self, room: usize) -> Result<Option<Vec<Database>>, Fault> {
        let reply = self.unless_refused(self.tab.call(SCRIPT, "readDatabases", &[json!(room)])).await?;
        reply.map_or(Ok(None), |reply: Raw| result_of(&reply))
    }

    /// False if none of it was written.
    pub async fn write_database(&self, json: &str) -> Result<bool, Fault> {
        let reply = self.unless_refused(self.tab.call(SCRIPT, "writeDatabase", &[json!(json)])).await?;
        Ok(reply.map_or(Ok(None), |reply| result_of(&reply))?.unwrap_or(false))
    }

    async fn unless_refused<T>(&self, call: impl Future<Output = Result<T, CdpError>>) -> Result<Option<T>, Fault> {
        match tokio::time::timeout_at(self.deadline.at(), call).await.map_err(|_| late())? {
            Err(CdpError::Remote { .. }) => Ok(None),
            other => Ok(Some(other?)),
        }
    }
}

fn late() -> Fault {
    Fault::Timeout("the browser's storage".into())
}
