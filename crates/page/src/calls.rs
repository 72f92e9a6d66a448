//! Helpers for CDP calls that need no tab.

use base64::prelude::{BASE64_STANDARD, Engine};
use browse_cdp::Channel;
use browse_protocol::Code;
use serde_json::Value;

use crate::Fault;

/// Queues a call whose reply tells us nothing that a later call would not.
pub(crate) fn send(channel: &Channel, method: &str, params: Value) {
    drop(channel.call(method, params));
}

pub(crate) fn decode_base64(data: &str) -> Result<Vec<u8>, Fault> {
    BASE64_STANDARD.decode(data).map_err(|error| Fault::refused(error.to_string()))
}

/// An app that embeds Chromium, as Electron's do, refuses `Target.createTarget`.
pub(crate) fn explain_no_tabs(fault: Fault, advice: &str) -> Fault {
    let Fault::Refused { message, .. } = fault else { return fault };
    let why = browse_view::escape(&message);
    Fault::failed(
        Code::BrowserError,
        format!("the browser opened no tab ({why}); in an app such as Electron's, {advice}"),
    )
}
