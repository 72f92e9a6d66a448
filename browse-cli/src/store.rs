//! `store list`, `store verify` and `store prune`.

use browse_protocol::{Code, Error, Home, Reply, limits};
use browse_store::{Entry, Prune, Store};
use serde_json::json;

use crate::args::StoreVerb;
use crate::output::one_line;
use crate::settings::Settings;

const LISTED: usize = 20;

pub fn perform(home: &Home, verb: &StoreVerb, settings: &Settings) -> Result<Reply, Error> {
    let store = Store::open(&home.store())?;
    let output = match *verb {
        StoreVerb::List { all } => list(&store, if all || settings.json { usize::MAX } else { LISTED }, settings.json)?,
        StoreVerb::Verify => verify(&store, settings.json)?,
        StoreVerb::Prune { older_than, max_size, all } => {
            let pruned = store.prune(Prune { older_than, max_bytes: if all { Some(0) } else { max_size } })?;
            if settings.json {
                json!({"removed": pruned.removed, "kept": pruned.kept, "bytes": pruned.bytes}).to_string()
            } else {
                format!("pruned {}, kept {}, {}", pruned.removed, pruned.kept, size(pruned.bytes))
            }
        }
    };
    let note = |path: &std::path::PathBuf| {
        format!("a damaged store was set aside as {}; it stays until you delete it", path.display())
    };
    Ok(Reply { output, notes: store.set_aside().iter().map(note).collect(), failure: None })
}

fn list(store: &Store, most: usize, json: bool) -> Result<String, Error> {
    let listing = store.list(most)?;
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
        return Ok(json!({"captures": captures, "bytes": listing.bytes, "max_bytes": limits::STORE_BYTES}).to_string());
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
    Ok(lines.join("\n"))
}

fn verify(store: &Store, json: bool) -> Result<String, Error> {
    let health = store.verify()?;
    if health.problems.is_empty() {
        return Ok(if json {
            json!({"intact": health.intact}).to_string()
        } else {
            format!("{} intact", health.intact)
        });
    }
    let outcome = match store.repair() {
        Ok(Some(repair)) => {
            format!("it is now {}, and a new store has its {} intact handles", repair.set_aside.display(), repair.kept)
        }
        Ok(None) => "run this again to see whether another process has mended it".to_owned(),
        Err(error) => format!("it could not be set aside: {}", error.message),
    };
    let unlisted =
        health.problems.len().checked_sub(LISTED).filter(|more| *more > 0).map(|more| format!("{more} more"));
    let problems = health.problems.iter().take(LISTED).map(|problem| one_line(problem, 200)).chain(unlisted);
    Err(Error::new(Code::StoreDamaged, format!("the store was damaged; {outcome}")).with_details(problems))
}

fn size(bytes: u64) -> String {
    match bytes {
        ..0x10_0000 => format!("{} KiB", bytes.div_ceil(1024)),
        0x10_0000..0x4000_0000 => format!("{:.1} MiB", bytes as f64 / f64::from(0x10_0000)),
        _ => format!("{:.1} GiB", bytes as f64 / f64::from(0x4000_0000)),
    }
}
