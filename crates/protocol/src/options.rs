//! Settings that outlive a command. An omitted one keeps its present value; one that conflicts is an error.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// Which browser a session gets.
#[derive(Debug, Clone, PartialEq, Eq, Default, Serialize, Deserialize)]
pub struct BrowserOptions {
    pub executable: Option<PathBuf>,
    /// The client's `PATH`, where a browser is looked for.
    pub search_path: Vec<PathBuf>,
    pub headed: bool,
    pub user_data_dir: Option<PathBuf>,
    /// Talk over a pipe, so that no debugging port is open to other local users.
    pub pipe: bool,
    /// `scheme://[user:password@]host:port`.
    pub proxy: Option<Secret>,
    /// A port, an http(s) or ws(s) address, an absolute path to a profile or its `DevToolsActivePort`, or `auto`.
    pub cdp: Option<Secret>,
    /// Sent with the requests to `cdp` or `grid`.
    pub cdp_headers: Vec<(String, Secret)>,
    pub grid: Option<Secret>,
}

#[derive(Debug, Clone, PartialEq, Eq, Default, Serialize, Deserialize)]
pub struct SessionOptions {
    pub isolated: bool,
    /// Hosts that the session may reach: `example.com`, or `*.example.com` for it and its subdomains.
    pub allowed_hosts: Option<Vec<String>>,
    pub read_only: bool,
    /// In a browser that we attached to: work in the open tab whose title or address holds this.
    pub take_tab: Option<String>,
    pub headers: Vec<(String, Secret)>,
    /// `user:password`.
    pub http_auth: Option<Secret>,
    pub viewport: Option<Viewport>,
    /// Accept certificates that do not verify.
    pub insecure: bool,
    pub downloads: Option<PathBuf>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Viewport {
    pub width: u32,
    pub height: u32,
}

/// Text that may hold a credential. It has no `Display`, and its `Debug` shows nothing.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Secret(String);

impl Secret {
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(…)")
    }
}
