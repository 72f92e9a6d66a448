//! `recover`: what is stored under a handle. It needs neither the daemon nor Chrome.

use browse_protocol::{Code, Error, Home};
use browse_store::{Store, Stored};
use browse_view::facts::Facts;
use serde::Serialize;

use crate::args::RecoverArgs;
use crate::errors::invalid;

pub enum Recovered {
    /// A tree or the facts, exactly as stored.
    Exact(Vec<u8>),
    Frames {
        stored: Vec<StoredFrame>,
        missing: Vec<MissingFrame>,
    },
    Matches {
        /// The matching raw nodes, as JSON.
        nodes: String,
        /// Frames that were not searched because none was named.
        unsearched_frames: usize,
    },
}

#[derive(Serialize)]
pub struct StoredFrame {
    pub frame: usize,
    pub url: String,
    pub title: String,
    pub bytes: usize,
}

#[derive(Serialize)]
pub struct MissingFrame {
    pub url: String,
    pub reason: String,
}

pub fn recover(home: &Home, args: &RecoverArgs) -> Result<Recovered, Error> {
    let mut stored = Store::open(&home.store())?.get(&args.handle)?;
    if args.facts {
        return Ok(Recovered::Exact(stored.facts));
    }
    if args.frames {
        return Ok(list_frames(&stored));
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
    let nodes = browse_view::matching_nodes(tree, &args.query.join(" ")).map_err(|cause| {
        Error::new(
            Code::StoreFailed,
            format!("the stored tree could not be searched ({cause}); recover it without a query"),
        )
    })?;
    Ok(Recovered::Matches { nodes, unsearched_frames: if args.frame.is_none() { count - 1 } else { 0 } })
}

fn list_frames(stored: &Stored) -> Recovered {
    let facts: Facts = serde_json::from_slice(&stored.facts).unwrap_or_default();
    let frames = stored.trees.iter().enumerate().map(|(frame, tree)| {
        let (url, title) =
            facts.frames.get(frame).map(|facts| (facts.url.clone(), facts.title.clone())).unwrap_or_default();
        StoredFrame { frame, url, title, bytes: tree.len() }
    });
    let missing =
        facts.missing.iter().map(|frame| MissingFrame { url: frame.url.clone(), reason: frame.reason.to_string() });
    Recovered::Frames { stored: frames.collect(), missing: missing.collect() }
}
