//! One request to the daemon, and what comes back.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{BrowserOptions, Command, DaemonOutcome, Error, Probe, Secret, SessionOptions, Strictness, limits};

/// The client resolves paths, variables and defaults, since the daemon has the environment of whichever client started
/// it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub session: String,
    /// `--timeout`. Without it a command gets its default timeout, and gives up sooner on a page that never settles.
    pub timeout_ms: Option<u64>,
    pub format: Format,
    pub browser: BrowserOptions,
    pub options: SessionOptions,
    /// The folder of the model for queries by meaning.
    #[serde(default)]
    pub model_folder: Option<PathBuf>,
    pub command: Command,
    /// The name and the value of each secret variable that a script has put into this command.
    #[serde(default)]
    pub secrets: Vec<(String, Secret)>,
    /// It comes from an MCP server that was started with a restriction.
    #[serde(default)]
    pub from_confined_server: bool,
    #[serde(default)]
    pub strict: Strictness,
    /// `--exact`.
    #[serde(default)]
    pub exact: bool,
    /// The ids of the `if` blocks around this step, the outermost first.
    #[serde(default)]
    pub blocks: Vec<u64>,
}

impl Request {
    /// How long the command may run, not counting the wait for earlier commands or for a browser to start.
    pub fn timeout(&self) -> Duration {
        let chosen = self.timeout_ms.map(Duration::from_millis);
        chosen.unwrap_or_else(|| self.command.traits().default_timeout).min(limits::MAX_TIMEOUT)
    }

    /// Whether `--quiet` was given to an action.
    pub fn is_quiet(&self) -> bool {
        match &self.command {
            Command::Act(act) => act.view.quiet,
            Command::Batch(batch) => batch.view.quiet,
            Command::Dialog { view, .. } | Command::CallTool { view, .. } | Command::Probe(Probe::NetChange(view)) => {
                view.quiet
            }
            _ => false,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
pub enum Format {
    #[default]
    Text,
    /// One object on one line.
    Json,
    /// For a step in the middle of a script: only data that was asked for, page messages and warnings. Often empty.
    Digest,
}

#[derive(Debug, Clone, PartialEq, Eq, Default, Serialize, Deserialize)]
pub struct Reply {
    /// For stdout, without a final newline. Nothing is printed when it is empty.
    pub output: String,
    /// For stderr, one line each: notes that would corrupt an output that programs parse.
    pub notes: Vec<String>,
    /// Set when the command failed part way. `output` holds the partial result, and in JSON this error too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<Error>,
    /// The file of a screenshot, which an MCP client gets as an image.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub image: Option<PathBuf>,
    /// Input was sent, and its effect could not be seen.
    #[serde(default)]
    pub is_unknown: bool,
}

impl Reply {
    pub fn new(output: impl Into<String>) -> Self {
        Self { output: output.into(), ..Self::default() }
    }
}

/// The result of a request that succeeded.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Response {
    /// Rendered by a session, which alone can fit a view to its token budget.
    Reply(Reply),
    Daemon(DaemonOutcome),
}

/// A request is answered by any number of `Progress` messages and then one `Done` or `Outcome`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Answer {
    Progress(String),
    Done(Result<Reply, Error>),
    Outcome(DaemonOutcome),
}

impl From<Result<Response, Error>> for Answer {
    fn from(result: Result<Response, Error>) -> Self {
        match result {
            Ok(Response::Reply(reply)) => Self::Done(Ok(reply)),
            Ok(Response::Daemon(outcome)) => Self::Outcome(outcome),
            Err(error) => Self::Done(Err(error)),
        }
    }
}
