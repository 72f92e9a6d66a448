//! Settings that outlive a command. An omitted one keeps its present value; one that conflicts is an error.

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{Code, Error};

/// Which browser a session gets.
#[derive(Debug, Clone, PartialEq, Eq, Default, Serialize, Deserialize)]
pub struct BrowserOptions {
    pub executable: Option<PathBuf>,
    /// The client's `PATH`, where a browser is looked for.
    pub search_path: Vec<PathBuf>,
    pub headed: bool,
    pub user_data_dir: Option<PathBuf>,
    /// `--debug-port` asks for a port, and `--pipe` refuses a browser that has one.
    #[serde(default)]
    pub debug_port: Option<bool>,
    /// `--chrome-arg`.
    #[serde(default)]
    pub arguments: Vec<String>,
    /// The folders of `--extension`.
    #[serde(default)]
    pub extensions: Vec<PathBuf>,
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
    /// The files of `--init-script`. The session reads them, so that one which outlives its daemon can do that again.
    #[serde(default)]
    pub init_scripts: Vec<PathBuf>,
}

impl SessionOptions {
    /// The options of an open session once a command has asked for `asked`. No restriction can be lifted.
    pub fn merged(&self, asked: &Self) -> Result<Self, Error> {
        let conflict =
            |what: &str| Error::new(Code::OptionConflict, format!("this session {what}; use another --session"));
        if asked.isolated && !self.isolated {
            return Err(conflict("is open already and is not isolated"));
        }
        let sorted = |options: &Self| options.allowed_hosts.clone().map(BTreeSet::from_iter);
        if asked.allowed_hosts.is_some() && sorted(asked) != sorted(self) {
            return Err(conflict("has its allowed hosts fixed from its start"));
        }
        if !asked.init_scripts.is_empty() && (self.read_only || asked.read_only) {
            let message = "this session is read-only, and --init-script could change the page; drop one of them";
            return Err(Error::new(Code::ReadOnly, message));
        }
        Ok(Self {
            init_scripts: if asked.init_scripts.is_empty() { &self.init_scripts } else { &asked.init_scripts }.clone(),
            read_only: self.read_only || asked.read_only,
            insecure: self.insecure || asked.insecure,
            headers: if asked.headers.is_empty() { self.headers.clone() } else { asked.headers.clone() },
            http_auth: asked.http_auth.clone().or_else(|| self.http_auth.clone()),
            viewport: asked.viewport.or(self.viewport),
            downloads: asked.downloads.clone().or_else(|| self.downloads.clone()),
            ..self.clone()
        })
    }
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
