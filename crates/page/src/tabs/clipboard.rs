//! A session's clipboard: the text that its pages last copied, or that it was given.
//!
//! The browser has one clipboard for all sessions, and with a window that is the user's own. So it is never read.

use browse_cdp::types::Evaluation;
use browse_protocol::{Code, limits};
use serde::Deserialize;
use serde_json::json;

use crate::copied::{Copied, NOTICE_CHARS};
use crate::scripts::world::arg;
use crate::{Deadline, Fault, Notice, SessionState, Tab};

/// What `js/isolated/act/clipboard.js` sends.
#[derive(Deserialize)]
pub(super) struct PageCopy {
    copied: String,
}

impl SessionState {
    pub(super) fn on_copy(&self, PageCopy { copied }: PageCopy) {
        *self.clipboard() = Some(Copied::at_most(&copied, limits::FILL_BYTES));
        self.notify(Notice::Copied(Copied::at_most(&copied, NOTICE_CHARS)));
    }
}

impl Tab {
    /// Also sets the browser's clipboard, so that a key can paste the text.
    pub async fn set_clipboard(&self, text: &str, deadline: Deadline) -> Result<(), Fault> {
        let world = self.runtime().top_world(deadline).await?;
        let params = json!({
            "functionDeclaration": "function (text) { return setClipboard(text) }",
            "uniqueContextId": world.context.unique,
            "arguments": [arg(text)],
            "userGesture": true,
        });
        let reply: Evaluation =
            self.parsed_reply(world.channel.call("Runtime.callFunctionOn", params), deadline).await?;
        if reply.result.value != true {
            let message = "this page does not allow a copy; set the clipboard on another page";
            return Err(Fault::failed(Code::BrowserError, message));
        }
        *self.session.clipboard() = Some(Copied { text: text.to_owned(), is_cut: false });
        // A page's own Paste button makes Chrome ask, and there is nobody to answer. With a window, the page could go
        // on reading the user's copies, and in a confined session those of other sessions.
        if self.session.browser.headless && self.session.settings().allowed_hosts.is_none() {
            for origin in self.origins().iter().take(1) {
                self.session.browser_call(self.set_permission(origin, "clipboard-read", true), deadline).await.ok();
            }
        }
        Ok(())
    }
}
