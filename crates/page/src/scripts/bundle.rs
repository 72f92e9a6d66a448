//! Bundles the page scripts for one session.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, RandomState};
use std::sync::{Arc, LazyLock};

use browse_protocol::limits;
use browse_protocol::url::HostPattern;
use serde_json::json;

use crate::scripts::members;

/// The name of our isolated world. A tab that outlives an upgrade still has the older scripts in theirs, and two builds
/// of one version may differ.
pub(crate) static WORLD_NAME: LazyLock<String> =
    LazyLock::new(|| format!("browse-{:x}", BuildHasherDefault::<DefaultHasher>::new().hash_one(ISOLATED)));

pub(crate) const HAS_SCRIPT: &str = "globalThis.browsed === document && Boolean(globalThis.browse)";

pub(crate) const SERIALIZE: &str = include_str!("../../js/serialize.js");

const WORKER: &str = include_str!("../../js/worker.js");

// Order matters: a file's top-level statements may use those of the files before it.
const MAIN: &str = concat!(
    include_str!("../../js/main/builtins.js"),
    include_str!("../../js/main/wrappers.js"),
    include_str!("../../js/main/bridge.js"),
    include_str!("../../js/main/causes.js"),
    include_str!("../../js/main/requests.js"),
    include_str!("../../js/main/elements.js"),
    include_str!("../../js/main/editors.js"),
    include_str!("../../js/main/pickers.js"),
    include_str!("../../js/main/drawing.js"),
    include_str!("../../js/main/canvas.js"),
    include_str!("../../js/main/clipboard.js"),
);

const DEFINE_MEMBERS: &str = include_str!("../../js/isolated/members.js");

const ISOLATED: &str = concat!(
    include_str!("../../js/isolated/bridge.js"),
    include_str!("../../js/isolated/dom.js"),
    include_str!("../../js/isolated/facts.js"),
    include_str!("../../js/isolated/rules.js"),
    include_str!("../../js/isolated/clickables.js"),
    include_str!("../../js/isolated/tables.js"),
    include_str!("../../js/isolated/regions.js"),
    include_str!("../../js/isolated/structure.js"),
    include_str!("../../js/isolated/hints.js"),
    include_str!("../../js/isolated/vocabulary.js"),
    include_str!("../../js/isolated/looks.js"),
    include_str!("../../js/isolated/toggles.js"),
    include_str!("../../js/isolated/icons.js"),
    include_str!("../../js/isolated/dropdowns.js"),
    include_str!("../../js/isolated/peers.js"),
    include_str!("../../js/isolated/labels.js"),
    include_str!("../../js/isolated/drawn.js"),
    include_str!("../../js/isolated/seen.js"),
    include_str!("../../js/isolated/clipping.js"),
    include_str!("../../js/isolated/texts.js"),
    include_str!("../../js/isolated/painted.js"),
    include_str!("../../js/isolated/scan.js"),
    include_str!("../../js/isolated/tree_first.js"),
    include_str!("../../js/isolated/messages.js"),
    include_str!("../../js/isolated/activity.js"),
    include_str!("../../js/isolated/mutations.js"),
    include_str!("../../js/isolated/aim.js"),
    include_str!("../../js/isolated/layers.js"),
    include_str!("../../js/isolated/guard.js"),
    include_str!("../../js/isolated/fields.js"),
    include_str!("../../js/isolated/editors.js"),
    include_str!("../../js/isolated/terminals.js"),
    include_str!("../../js/isolated/whole_text.js"),
    include_str!("../../js/isolated/rich_text.js"),
    include_str!("../../js/isolated/shapes.js"),
    include_str!("../../js/isolated/dates.js"),
    include_str!("../../js/isolated/lists.js"),
    include_str!("../../js/isolated/scroll.js"),
    include_str!("../../js/isolated/clipboard.js"),
    include_str!("../../js/isolated/entry.js"),
);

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
        let (renamed, used) = members::rename(ISOLATED);
        // The script may be sent to a frame that already has it, and must not run twice there.
        let isolated = format!(
            "if (!({HAS_SCRIPT})) \
             ((CHANNEL, DOM_MEMBERS, MEMBER_SUFFIX) => {{ 'use strict';\n{DEFINE_MEMBERS}{renamed}\n}})({}, {}, {})",
            json!(channel),
            json!(used),
            json!(members::SUFFIX)
        );
        let worker = host_patterns.map(|patterns| format!("(\n{WORKER})({})", json!(patterns)).into());
        Self { main, isolated, channel, worker }
    }
}

#[cfg(test)]
mod tests {
    use super::{ISOLATED, MAIN};

    /// The files of a bundle share one scope, where a later function silently replaces an earlier one of its name.
    #[test]
    fn no_function_is_declared_twice() {
        for bundle in [MAIN, ISOLATED] {
            let declarations =
                bundle.lines().filter_map(|line| line.trim_start_matches("async ").strip_prefix("function"));
            let mut names: Vec<_> =
                declarations.filter_map(|rest| rest.trim_start_matches('*').split('(').next()).collect();
            names.sort_unstable();
            assert_eq!(names.windows(2).find(|pair| pair[0] == pair[1]), None);
        }
    }
}
