//! Helpers for CDP calls that need no tab.

use base64::prelude::{BASE64_STANDARD, Engine};
use browse_cdp::Channel;
use serde_json::Value;

use crate::Fault;

/// Queues a call whose reply tells us nothing that a later call would not.
pub(crate) fn send(channel: &Channel, method: &str, params: Value) {
    drop(channel.call(method, params));
}

pub(crate) fn decode_base64(data: &str) -> Result<Vec<u8>, Fault> {
    BASE64_STANDARD.decode(data).map_err(|error| Fault::refused(error.to_string()))
}
