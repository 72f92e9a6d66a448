//! What the daemon says about itself: the output of `status`, `stats` and `close`.

use std::sync::atomic::Ordering;

use browse_protocol::wire::VERSION;
use browse_protocol::{Error, Format, Reply};
use browse_store::Store;
use serde::Serialize;
use serde_json::json;

use crate::browser::Browser;
use crate::ledger::Record;
use crate::logins;
use crate::place::Place;
use crate::registry::Registry;
use crate::slot::Slot;

/// Addresses and titles are cut to this many characters in the text.
const SHOWN_CHARS: usize = 100;

#[derive(Serialize)]
struct SessionStatus {
    name: String,
    /// `idle`, `busy`, or `suspended` when it is not connected to a browser.
    state: &'static str,
    browser: Option<&'static str>,
    tabs: usize,
    whole_trees_read: u64,
    url: String,
    title: String,
    isolated: bool,
    read_only: bool,
    allowed_hosts: Option<Vec<String>>,
}

pub fn status(registry: &Registry, format: Format) -> Reply {
    let (slots, browsers) = (registry.slots(), registry.browsers.connected());
    let describe = |(name, record): (String, Record)| {
        SessionStatus::new(slots.iter().find(|slot| slot.name == name).map(|slot| &**slot), name, record)
    };
    let sessions: Vec<_> = registry.ledger.records().into_iter().map(describe).collect();
    let pid = std::process::id();
    if format == Format::Json {
        let checks = logins::CHECKS.load(Ordering::Relaxed);
        let calls: u64 = browsers.iter().map(|browser| browser.connection.calls()).sum();
        let status = json!({
            "running": true,
            "pid": pid,
            "version": VERSION,
            "browsers": browsers.iter().map(|browser| browser_json(browser)).collect::<Vec<_>>(),
            "sessions": sessions,
            "cdp_calls": calls.saturating_sub(checks),
            "cookie_checks": checks,
        });
        return Reply::new(status.to_string());
    }
    let mut lines = vec![format!("daemon {VERSION}, pid {pid}")];
    lines.extend(browsers.iter().map(|browser| browser_line(browser)));
    lines.extend(sessions.iter().map(SessionStatus::line));
    Reply::new(lines.join("\n"))
}

fn browser_json(browser: &Browser) -> serde_json::Value {
    let own = browser.own.as_ref();
    json!({
        "kind": browser.place.kind(),
        "pid": own.map(|own| own.pid),
        "executable": own.map(|own| own.launch.executable.to_string_lossy()),
        "profile": own.map(|own| own.launch.profile.to_string_lossy()),
        "headed": own.map(|own| own.launch.headed),
        "cdp": browser.address,
    })
}

fn browser_line(browser: &Browser) -> String {
    let Some(own) = &browser.own else { return format!("using {}", browser.place.label()) };
    let window = if own.launch.headed { "headed" } else { "headless" };
    let pipe = if own.launch.pipe { ", on a pipe" } else { "" };
    let proxy = own.launch.proxy.as_ref().map(|proxy| format!(", through {proxy}")).unwrap_or_default();
    format!("browser {}, pid {}, {window}{pipe}{proxy}", own.launch.executable.display(), own.pid)
}

impl SessionStatus {
    fn new(slot: Option<&Slot>, name: String, record: Record) -> Self {
        let live = slot.and_then(Slot::live).filter(|live| !live.browser.connection.is_closed());
        let summary = live.map(|live| live.session.summary());
        let state = match slot {
            Some(slot) if slot.state.lock().commands > 0 => "busy",
            _ if summary.is_some() => "idle",
            _ => "suspended",
        };
        let whole_trees_read = summary.as_ref().map_or(0, |summary| summary.whole_trees_read);
        let (tabs, url, title) = summary.map(|summary| (summary.tabs, summary.url, summary.title)).unwrap_or_default();
        Self {
            browser: slot.and_then(|slot| slot.state.lock().place.as_ref().map(Place::kind)),
            isolated: record.options.isolated,
            read_only: record.options.read_only,
            allowed_hosts: record.options.allowed_hosts,
            name,
            state,
            tabs,
            whole_trees_read,
            url,
            title,
        }
    }

    fn line(&self) -> String {
        let facts = [
            (self.state != "idle").then(|| self.state.to_owned()),
            self.browser.filter(|kind| *kind != Place::Own.kind()).map(str::to_owned),
            self.isolated.then(|| "isolated".to_owned()),
            self.read_only.then(|| "read-only".to_owned()),
            self.allowed_hosts.as_ref().map(|hosts| format!("only {}", hosts.join(" "))),
            (self.tabs > 1).then(|| format!("{} tabs", self.tabs)),
            (!self.title.is_empty()).then(|| format!("\"{}\"", shown(&self.title))),
            Some(if self.tabs == 0 { "no page".to_owned() } else { shown(&self.url) }),
        ];
        format!("session {}: {}", self.name, facts.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }
}

fn shown(text: &str) -> String {
    match text.char_indices().nth(SHOWN_CHARS) {
        Some((end, _)) => format!("{}…", browse_view::escape(&text[..end])),
        None => browse_view::escape(text),
    }
}

pub fn stats(store: &Store, format: Format) -> Result<Reply, Error> {
    let stats = store.stats(&|tree| browse_view::count_tokens(&String::from_utf8_lossy(tree)))?;
    let (before, after) = (stats.tokens_raw, stats.tokens_shown);
    if format == Format::Json {
        let totals = json!({
            "views": stats.views,
            "captures": stats.captures,
            "tokens_before": before,
            "tokens_after": after,
            "basis": "inferred",
        });
        return Ok(Reply::new(totals.to_string()));
    }
    if before == 0 {
        return Ok(Reply::new("no views are stored yet"));
    }
    let share = 100.0 * after as f64 / before as f64;
    Ok(Reply::new(format!(
        "{} views of {} stored trees: {after} tokens shown for {before} raw ({share:.2}%; o200k_base, inferred)",
        stats.views, stats.captures
    )))
}

pub fn closed(names: &[String], format: Format) -> Reply {
    Reply::new(match (format, names.len()) {
        (Format::Json, _) => json!({ "closed": names }).to_string(),
        (Format::Digest, _) => String::new(),
        (Format::Text, 0) => "nothing to close".to_owned(),
        (Format::Text, 1) => "closed".to_owned(),
        (Format::Text, count) => format!("closed {count} sessions"),
    })
}
