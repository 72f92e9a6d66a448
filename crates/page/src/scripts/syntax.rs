//! Has the browser parse a script without running it.

use browse_cdp::types::ExceptionDetails;
use serde::Deserialize;
use serde_json::json;

use crate::calls::send;
use crate::tabs::side_tab::SideTab;
use crate::{Deadline, Fault, Tabs};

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
