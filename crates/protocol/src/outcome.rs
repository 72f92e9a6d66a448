//! The results of the commands that the daemon answers itself. They travel as data, and the client renders them.

use serde::{Deserialize, Serialize};

use crate::Error;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum DaemonOutcome {
    Status(DaemonStatus),
    Stats(TokenStats),
    Closed(Closed),
    /// `tabs`, in a session that has no page.
    NoTabs,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct DaemonStatus {
    pub pid: u32,
    pub version: String,
    pub browsers: Vec<BrowserStatus>,
    pub sessions: Vec<SessionStatus>,
    /// CDP calls made for commands, on the connections that are open.
    pub cdp_calls: u64,
    /// CDP calls made in the background to back up cookies.
    pub cookie_checks: u64,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct BrowserStatus {
    pub kind: BrowserKind,
    /// A description without credentials.
    pub label: String,
    /// The websocket address, unless it may hold a credential.
    pub cdp: Option<String>,
    pub launch: Option<LaunchStatus>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum BrowserKind {
    Launched,
    Attached,
    Grid,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct LaunchStatus {
    pub pid: i32,
    pub executable: String,
    pub profile: String,
    pub headed: bool,
    pub debug_port: bool,
    /// Without its login.
    pub proxy: Option<String>,
}

/// `status --json` prints this as it is, so its field names are released.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SessionStatus {
    pub name: String,
    pub state: Activity,
    pub browser: Option<BrowserKind>,
    pub tabs: usize,
    pub whole_trees_read: u64,
    pub url: String,
    pub title: String,
    pub isolated: bool,
    pub read_only: bool,
    pub allowed_hosts: Option<Vec<String>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Activity {
    Idle,
    Busy,
    /// Not connected to a browser.
    Suspended,
}

/// Totals over the captures that are still stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct TokenStats {
    pub views: u64,
    pub captures: u64,
    pub tokens_raw: u64,
    pub tokens_shown: u64,
}

#[derive(Debug, Clone, PartialEq, Eq, Default, Serialize, Deserialize)]
pub struct Closed {
    pub sessions: Vec<String>,
    /// The sessions are closed, but `sessions.json` could not be updated.
    pub save_error: Option<Error>,
}
