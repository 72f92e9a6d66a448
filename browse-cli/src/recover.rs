//! `recover`: what is stored under a handle. It needs neither the daemon nor Chrome.

use browse_protocol::{Code, Error, Home, Reply};
use browse_store::{Store, Stored};
use browse_view::facts::Facts;
use serde_json::json;

use crate::args::RecoverArgs;
use crate::invalid;
use crate::output::one_line;

pub enum Recovered {
    /// To be printed as they are, with no newline added.
    Exact(Vec<u8>),
    Text(Reply),
}

impl Recovered {
    pub fn into_reply(self) -> Reply {
        match self {
            Self::Exact(bytes) => Reply::new(String::from_utf8_lossy(&bytes)),
            Self::Text(reply) => reply,
        }
    }
}

pub fn recover(home: &Home, args: &RecoverArgs, json: bool) -> Result<Recovered, Error> {
    let mut stored = Store::open(&home.store())?.get(&args.handle)?;
    if args.facts {
        return Ok(Recovered::Exact(stored.facts));
    }
    if args.frames {
        return Ok(Recovered::Text(Reply::new(list_frames(&stored, json))));
    }
    let (frame, count) = (args.frame.unwrap_or(0), stored.trees.len());
    let tree = stored.trees.get_mut(frame).ok_or_else(|| {
        invalid(format!(
            "there is no frame {frame} among this handle's {count}, which count from 0; list them with --frames"
        ))
    })?;
    if args.query.is_empty() {
        return Ok(Recovered::Exact(std::mem::take(tree)));
    }
    let output = browse_view::matching_nodes(tree, &args.query.join(" ")).map_err(|cause| {
        Error::new(
            Code::StoreFailed,
            format!("the stored tree could not be searched ({cause}); recover it without a query"),
        )
    })?;
    // Else an empty result would pass for the whole page's.
    let unsearched = (args.frame.is_none() && count > 1)
        .then(|| format!("only the top frame of {count} was searched; try --frame 1, or list them with --frames"));
    Ok(Recovered::Text(Reply { output, notes: unsearched.into_iter().collect(), failure: None }))
}

fn list_frames(stored: &Stored, json: bool) -> String {
    let facts: Facts = serde_json::from_slice(&stored.facts).unwrap_or_default();
    let frames = stored.trees.iter().enumerate().map(|(number, tree)| {
        let (url, title) =
            facts.frames.get(number).map_or(("", ""), |frame| (frame.url.as_str(), frame.title.as_str()));
        (number, url, title, tree.len())
    });
    if json {
        let frames: Vec<_> = frames
            .map(|(number, url, title, bytes)| json!({"frame": number, "url": url, "title": title, "bytes": bytes}))
            .collect();
        let missing: Vec<_> =
            facts.missing.iter().map(|frame| json!({"url": frame.url, "reason": frame.reason})).collect();
        return json!({"frames": frames, "missing": missing}).to_string();
    }
    let read = frames.map(|(number, url, title, bytes)| {
        format!("{number} {} \"{}\" {bytes} bytes", one_line(url, 200), one_line(title, 80))
    });
    let missing =
        facts.missing.iter().map(|frame| format!("not stored: {} ({})", one_line(&frame.url, 200), frame.reason));
    read.chain(missing).collect::<Vec<_>>().join("\n")
}
