//! Collects the facts for `status`.

use std::sync::atomic::Ordering;

use browse_protocol::wire::VERSION;
use browse_protocol::{Activity, BrowserStatus, DaemonStatus, LaunchStatus, SessionStatus};

use crate::browsers::{Browser, BrowserSource, cookie_backup};
use crate::saved::SessionRecord;
use crate::sessions::{Registry, SessionEntry};

pub fn status(registry: &Registry) -> DaemonStatus {
    let (entries, browsers) = (registry.entries(), registry.browsers.connected());
    let describe = |(name, record): (String, SessionRecord)| {
        session_status(entries.iter().find(|entry| entry.name == name).map(|entry| &**entry), name, record)
    };
    let cookie_checks = cookie_backup::BACKUP_CALLS.load(Ordering::Relaxed);
    let calls: u64 = browsers.iter().map(|browser| browser.connection.calls()).sum();
    DaemonStatus {
        pid: std::process::id(),
        version: VERSION.into(),
        browsers: browsers.iter().map(|browser| browser_status(browser)).collect(),
        sessions: registry.saved.records().into_iter().map(describe).collect(),
        cdp_calls: calls.saturating_sub(cookie_checks),
        cookie_checks,
    }
}

fn browser_status(browser: &Browser) -> BrowserStatus {
    BrowserStatus {
        kind: browser.source.kind(),
        label: browser.source.label(),
        cdp: browser.address.clone(),
        launch: browser.launched.as_ref().map(|launched| LaunchStatus {
            pid: launched.pid,
            executable: launched.launch.executable.to_string_lossy().into_owned(),
            profile: launched.launch.profile.to_string_lossy().into_owned(),
            headed: launched.launch.headed,
            debug_port: launched.launch.debug_port,
            proxy: launched.launch.proxy.clone(),
        }),
    }
}

fn session_status(entry: Option<&SessionEntry>, name: String, record: SessionRecord) -> SessionStatus {
    let connected =
        entry.and_then(SessionEntry::connected).filter(|connected| !connected.browser.connection.is_closed());
    let summary = connected.map(|connected| connected.session.summary());
    let state = match entry {
        Some(entry) if entry.state.lock().commands > 0 => Activity::Busy,
        _ if summary.is_some() => Activity::Idle,
        _ => Activity::Suspended,
    };
    let whole_trees_read = summary.as_ref().map_or(0, |summary| summary.whole_trees_read);
    let (tabs, url, title) = summary.map(|summary| (summary.tabs, summary.url, summary.title)).unwrap_or_default();
    SessionStatus {
        browser: entry.and_then(|entry| entry.state.lock().source.as_ref().map(BrowserSource::kind)),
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
