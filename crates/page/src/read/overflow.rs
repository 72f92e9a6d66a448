//! Whether a page fits the width of a viewport that the user has chosen.

use browse_cdp::types::Evaluation;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{Deadline, Fault, Reader};

const SCRIPT: &str = include_str!("../../js/overflow.js");

/// In CSS pixels.
#[derive(Debug, Serialize, Deserialize)]
pub struct Overflow {
    /// The width that was asked for.
    #[serde(default)]
    pub screen: u32,
    /// The width that the page was laid out for. A phone gives 980 to a page that has no viewport tag.
    pub viewport: u32,
    pub width: u32,
    /// What sticks out, as a CSS selector, and the start of its text.
    pub culprit: String,
    pub text: String,
}

impl Reader {
    /// None if the page fits, or if no size has been chosen.
    pub async fn overflow(&self, deadline: Deadline) -> Result<Option<Overflow>, Fault> {
        let size = self.session.settings().size();
        let is_page = self.state().frames.top().media_type.contains("html") && self.location().url != "about:blank";
        let Some(size) = size.filter(|_| is_page) else { return Ok(None) };
        let world = self.runtime().top_world(deadline).await?;
        let expression = format!("(() => {{ {SCRIPT}\n return measureOverflow() }})()");
        let params =
            json!({ "expression": expression, "uniqueContextId": world.context.unique, "returnByValue": true });
        let reply: Evaluation = self.parsed_reply(world.channel.call("Runtime.evaluate", params), deadline).await?;
        let measured = Overflow::deserialize(reply.result.value).ok();
        Ok(measured
            .map(|measured| Overflow { screen: size.width, ..measured })
            .filter(|page| page.width > page.screen + 1))
    }
}
