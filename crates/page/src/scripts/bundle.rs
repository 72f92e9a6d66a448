//! Gives the page scripts, which `scripts/bundle-page-scripts.mjs` has joined, one session's parameters.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, RandomState};
use std::sync::{Arc, LazyLock};

use browse_protocol::limits;
use browse_protocol::url::HostPattern;
use serde_json::json;

/// The name of our isolated world. A tab that outlives an upgrade still has the older scripts in theirs, and two builds
/// of one version may differ.
pub(crate) static WORLD_NAME: LazyLock<String> =
    LazyLock::new(|| format!("browse-{:x}", BuildHasherDefault::<DefaultHasher>::new().hash_one(ISOLATED)));

pub(crate) const HAS_SCRIPT: &str = "globalThis.browsed === document && Boolean(globalThis.browse)";

pub(crate) const SERIALIZE: &str = include_str!("../../js/serialize.js");

const WORKER: &str = include_str!("../../js/worker.js");

const MAIN: &str = include_str!("../../js/bundled/main.js");
const ISOLATED: &str = include_str!("../../js/bundled/isolated.js");

pub(crate) struct Scripts {
    /// The event type on which the two worlds talk, and the name of the binding by which messages reach us.
    pub channel: String,
    pub main: String,
    pub isolated: String,
    /// Only a confined session has one.
    pub worker: Option<Arc<str>>,
}

impl Scripts {
    pub fn new(allowed_hosts: Option<&[String]>) -> Self {
        let channel = format!("b{:x}", RandomState::new().hash_one(0));
        let host_patterns: Option<Vec<String>> = allowed_hosts
            .map(|hosts| hosts.iter().filter_map(|host| Some(HostPattern::parse(host)?.to_regex())).collect());
        let main = format!(
            "((CHANNEL, ALLOWED_HOSTS, LOG_ENTRIES) => {{ 'use strict';\n{MAIN}\n}})({}, {}, {})",
            json!(channel),
            json!(host_patterns),
            limits::LOG_ENTRIES
        );
        // The script may be sent to a frame that already has it, and must not run twice there.
        let isolated =
            format!("if (!({HAS_SCRIPT})) ((CHANNEL) => {{ 'use strict';\n{ISOLATED}\n}})({})", json!(channel));
        let worker = host_patterns.map(|patterns| format!("(\n{WORKER})({})", json!(patterns)).into());
        Self { main, isolated, channel, worker }
    }
}
