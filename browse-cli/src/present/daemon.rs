//! The output of `status`, `stats` and `close`.

use browse_protocol::{
    Activity, BrowserKind, BrowserStatus, Closed, DaemonOutcome, DaemonStatus, Format, Reply, SessionStatus, TokenStats,
};
use serde_json::{Value, json};

use crate::output::one_line;

/// Addresses and titles are cut to this many characters in the text.
const SHOWN_CHARS: usize = 100;

pub fn outcome(outcome: DaemonOutcome, format: Format) -> Reply {
    let json = format == Format::Json;
    match outcome {
        DaemonOutcome::Status(status) if json => Reply::new(status_json(&status).to_string()),
        DaemonOutcome::Status(status) => Reply::new(status_text(&status)),
        DaemonOutcome::Stats(stats) => Reply::new(token_stats(stats, json)),
        DaemonOutcome::Closed(outcome) => closed(outcome, format),
        DaemonOutcome::NoTabs => Reply::new(if json { r#"{"tabs":[]}"# } else { "no tabs" }),
    }
}

pub fn not_running(has_saved_sessions: bool, json: bool) -> &'static str {
    if json {
        r#"{"running":false,"browsers":[],"sessions":[]}"#
    } else if has_saved_sessions {
        "not running; the next command resumes the sessions that were not closed"
    } else {
        "not running"
    }
}

fn status_json(status: &DaemonStatus) -> Value {
    let browser = |browser: &BrowserStatus| {
        let launch = browser.launch.as_ref();
        json!({
            "kind": browser.kind,
            "pid": launch.map(|launch| launch.pid),
            "executable": launch.map(|launch| &launch.executable),
            "profile": launch.map(|launch| &launch.profile),
            "headed": launch.map(|launch| launch.headed),
            "cdp": browser.cdp,
        })
    };
    json!({
        "running": true,
        "pid": status.pid,
        "version": status.version,
        "browsers": status.browsers.iter().map(browser).collect::<Vec<_>>(),
        "sessions": status.sessions,
        "cdp_calls": status.cdp_calls,
        "cookie_checks": status.cookie_checks,
    })
}

fn status_text(status: &DaemonStatus) -> String {
    let mut lines = vec![format!("daemon {}, pid {}", status.version, status.pid)];
    lines.extend(status.browsers.iter().map(browser_line));
    lines.extend(status.sessions.iter().map(session_line));
    lines.join("\n")
}

fn browser_line(browser: &BrowserStatus) -> String {
    let Some(launch) = &browser.launch else { return format!("using {}", browser.label) };
    let window = if launch.headed { "headed" } else { "headless" };
    let port = if launch.debug_port { ", with a debugging port" } else { "" };
    let proxy = launch.proxy.as_ref().map(|proxy| format!(", through {proxy}")).unwrap_or_default();
    format!("browser {}, pid {}, {window}{port}{proxy}", launch.executable, launch.pid)
}

fn session_line(session: &SessionStatus) -> String {
    let state = match session.state {
        Activity::Idle => None,
        Activity::Busy => Some("busy"),
        Activity::Suspended => Some("suspended"),
    };
    let browser = match session.browser {
        None | Some(BrowserKind::Launched) => None,
        Some(BrowserKind::Attached) => Some("attached"),
        Some(BrowserKind::Grid) => Some("grid"),
    };
    let facts = [
        state.map(str::to_owned),
        browser.map(str::to_owned),
        session.isolated.then(|| "isolated".to_owned()),
        session.read_only.then(|| "read-only".to_owned()),
        session.allowed_hosts.as_ref().map(|hosts| format!("only {}", hosts.join(" "))),
        (session.tabs > 1).then(|| format!("{} tabs", session.tabs)),
        (!session.title.is_empty()).then(|| format!("\"{}\"", one_line(&session.title, SHOWN_CHARS))),
        Some(if session.tabs == 0 { "no page".to_owned() } else { one_line(&session.url, SHOWN_CHARS) }),
    ];
    format!("session {}: {}", session.name, facts.into_iter().flatten().collect::<Vec<_>>().join(", "))
}

fn token_stats(TokenStats { views, captures, tokens_raw, tokens_shown }: TokenStats, json: bool) -> String {
    if json {
        let totals = json!({
            "views": views,
            "captures": captures,
            "tokens_before": tokens_raw,
            "tokens_after": tokens_shown,
            "basis": "inferred",
        });
        return totals.to_string();
    }
    if tokens_raw == 0 {
        return "no views are stored yet".to_owned();
    }
    let share = 100.0 * tokens_shown as f64 / tokens_raw as f64;
    format!(
        "{views} views of {captures} stored trees: {tokens_shown} tokens shown for {tokens_raw} raw \
         ({share:.2}%; o200k_base, inferred)"
    )
}

fn closed(Closed { sessions, save_error }: Closed, format: Format) -> Reply {
    let output = match (format, sessions.len()) {
        (Format::Json, _) => json!({ "closed": sessions }).to_string(),
        (Format::Digest, _) => String::new(),
        (Format::Text, 0) => "nothing to close".to_owned(),
        (Format::Text, 1) => "closed".to_owned(),
        (Format::Text, count) => format!("closed {count} sessions"),
    };
    Reply { notes: save_error.into_iter().map(|error| error.message).collect(), ..Reply::new(output) }
}
