//! The line and the JSON of a change that no tree shows.

use browse_page::{Scrolled, clip, short_url};
use browse_view::{Uids, escape, quote};
use serde_json::{Value, json};

use super::names::label;
use crate::action::effects::Effect;
use crate::action::json_diff::Difference;

const LONGEST_WATCHED_VALUE: usize = 120;

pub(super) fn describe(effect: &Effect, uids: &mut Uids) -> (String, Value) {
    match effect {
        Effect::Address { old, new } => {
            (format!("~ address {}", short_url(new)), json!({ "kind": "address", "old": old, "new": new }))
        }
        Effect::ScrolledTo(scrolled) => (
            format!("~ scrolled to {}", position(scrolled)),
            json!({ "kind": "scroll", "old": scrolled.from, "new": scrolled.to }),
        ),
        Effect::Scrolled => ("~ scrolled".into(), json!({ "kind": "scroll" })),
        Effect::Watched(Difference { path, old, new }) => {
            let mark = if old.is_none() {
                '+'
            } else if new.is_none() {
                '-'
            } else {
                '~'
            };
            let values: Vec<_> =
                old.iter().chain(new).map(|value| clip(&value.to_string(), LONGEST_WATCHED_VALUE)).collect();
            let line = format!("{mark} {path}: {}", values.join(" -> "));
            (escape(&line), json!({ "kind": "watch", "path": path, "old": old, "new": new }))
        }
        Effect::MoreWatched(more) => {
            (format!("~ $: {more} more differences"), json!({ "kind": "watch", "path": "$", "more": more }))
        }
        Effect::WatchFails { old, error } => (
            format!("~ --watch now fails: {error}"),
            json!({ "kind": "watch", "path": "$", "old": old, "error": error }),
        ),
        Effect::FilesAttached(names) => {
            (format!("+ file {}", quote(names)), json!({ "kind": "added", "role": "file", "name": names }))
        }
        Effect::NewValue(element) => {
            let label = label(uids, &element.document, element.id);
            (format!("~ {label} has a new value"), json!({ "kind": "value", "element": label }))
        }
        Effect::MoreRestyled => {
            ("~ look of more elements".into(), json!({ "kind": "look", "name": "", "new": "more" }))
        }
        Effect::Restyled { text, change } => {
            let what = if text.is_empty() { String::new() } else { format!(" of {}", quote(text)) };
            (format!("~ look{what}: {}", escape(change)), json!({ "kind": "look", "name": text, "new": change }))
        }
    }
}

fn position(scrolled: &Scrolled) -> String {
    match scrolled.to {
        0.0 => "the start".into(),
        to if to >= scrolled.max - 1.0 => "the end".into(),
        to => format!("{:.0}%", (100.0 * to / scrolled.max).clamp(1.0, 99.0)),
    }
}
