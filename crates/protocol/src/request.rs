//! One request to the daemon, and what comes back.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{BrowserOptions, Command, Error, SessionOptions, limits};

/// Paths, variables and defaults are resolved by the client: the daemon's own are those of whoever started it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub session: String,
    /// `--timeout`. Without it a command gets its default timeout, and waits less for a busy page.
    pub timeout_ms: Option<u64>,
    pub format: Format,
    pub browser: BrowserOptions,
    pub options: SessionOptions,
    pub command: Command,
}

impl Request {
    /// How long the command may run, not counting the wait for earlier commands or for a browser to start.
    pub fn timeout(&self) -> Duration {
        let chosen = self.timeout_ms.map(Duration::from_millis);
        chosen.unwrap_or_else(|| self.command.traits().default_timeout).min(limits::MAX_TIMEOUT)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
pub enum Format {
    #[default]
    Text,
    /// One object on one line.
    Json,
    /// For a step in the middle of a script: only answers, messages and surprises. Often empty.
    Digest,
}

#[derive(Debug, Clone, PartialEq, Eq, Default, Serialize, Deserialize)]
pub struct Reply {
    /// For stdout, without a final newline. Nothing is printed when it is empty.
    pub output: String,
    /// For stderr, a line each: what the user must know, but which would spoil an output that programs read.
    pub notes: Vec<String>,
    /// The command failed part way. `output` has what it had got by then, and as JSON it has this error too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<Error>,
}

impl Reply {
    pub fn new(output: impl Into<String>) -> Self {
        Self { output: output.into(), ..Self::default() }
    }
}

/// A request is answered by any number of `Progress` messages and then one `Done`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Answer {
    Progress(String),
    Done(Result<Reply, Error>),
}
