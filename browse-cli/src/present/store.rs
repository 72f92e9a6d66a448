//! The output of `store` and `recover`.

use browse_protocol::{Reply, limits};
use browse_store::{Entry, Listing, Pruned};
use serde_json::json;

use crate::local::recover::{Recovered, StoredFrame};
use crate::local::store::{StoreOutcome, StoreResult};
use crate::output::one_line;

pub fn outcome(outcome: &StoreOutcome, json: bool) -> Reply {
    let output = match &outcome.result {
        StoreResult::Listed(listing) => list(listing, json),
        StoreResult::Verified { intact } if json => json!({ "intact": intact }).to_string(),
        StoreResult::Verified { intact } => format!("{intact} intact"),
        StoreResult::Pruned(Pruned { removed, kept, bytes }) if json => {
            json!({ "removed": removed, "kept": kept, "bytes": bytes }).to_string()
        }
        StoreResult::Pruned(Pruned { removed, kept, bytes }) => {
            format!("pruned {removed}, kept {kept}, {}", size(*bytes))
        }
    };
    let note = |path: &std::path::PathBuf| {
        format!("a damaged store was set aside as {}; it stays until you delete it", path.display())
    };
    Reply { notes: outcome.set_aside.iter().map(note).collect(), ..Reply::new(output) }
}

pub fn recovered(recovered: Recovered, json: bool) -> Reply {
    match recovered {
        Recovered::Exact(bytes) => Reply::new(String::from_utf8_lossy(&bytes)),
        Recovered::Frames { stored, missing } if json => {
            Reply::new(json!({ "frames": stored, "missing": missing }).to_string())
        }
        Recovered::Frames { stored, missing } => {
            let stored = stored.iter().map(|StoredFrame { frame, url, title, bytes }| {
                format!("{frame} {} \"{}\" {bytes} bytes", one_line(url, 200), one_line(title, 80))
            });
            let missing =
                missing.iter().map(|frame| format!("not stored: {} ({})", one_line(&frame.url, 200), frame.reason));
            Reply::new(stored.chain(missing).collect::<Vec<_>>().join("\n"))
        }
        Recovered::Matches { nodes, unsearched_frames: 0 } => Reply::new(nodes),
        // Without the note, an empty result would seem to cover the whole page.
        Recovered::Matches { nodes, unsearched_frames } => {
            let count = unsearched_frames + 1;
            let note = format!("only the top frame of {count} was searched; try --frame 1, or list them with --frames");
            Reply { notes: vec![note], ..Reply::new(nodes) }
        }
    }
}

fn list(listing: &Listing, json: bool) -> String {
    let time = |entry: &Entry| {
        // The formatter fails past the year 9999, which only a damaged row could claim.
        humantime::format_rfc3339_seconds(entry.last_shown.min(std::time::SystemTime::now())).to_string()
    };
    if json {
        let entry = |entry: &Entry| {
            json!({"recovery_handle": entry.handle, "last_shown": time(entry), "url": entry.url, "title": entry.title,
                "frames": entry.frames, "raw_bytes": entry.raw_bytes})
        };
        let captures: Vec<_> = listing.entries.iter().map(entry).collect();
        return json!({"captures": captures, "bytes": listing.bytes, "max_bytes": limits::STORE_BYTES}).to_string();
    }
    let line = |entry: &Entry| {
        let (url, title) = (one_line(&entry.url, 100), one_line(&entry.title, 60));
        format!("{} {} {} {url} \"{title}\"", one_line(&entry.handle, 40), time(entry), size(entry.raw_bytes))
    };
    let mut lines: Vec<_> = listing.entries.iter().map(line).collect();
    let unlisted = listing.captures.saturating_sub(lines.len() as u64);
    if unlisted > 0 {
        lines.push(format!("{unlisted} older (--all)"));
    }
    lines.push(format!(
        "{} stored in {} of at most {}",
        listing.captures,
        size(listing.bytes),
        size(limits::STORE_BYTES as u64)
    ));
    lines.join("\n")
}

fn size(bytes: u64) -> String {
    match bytes {
        ..0x10_0000 => format!("{} KiB", bytes.div_ceil(1024)),
        0x10_0000..0x4000_0000 => format!("{:.1} MiB", bytes as f64 / f64::from(0x10_0000)),
        _ => format!("{:.1} GiB", bytes as f64 / f64::from(0x4000_0000)),
    }
}
