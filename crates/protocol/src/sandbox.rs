//! The sandboxes in which agents run their commands: recognising one, and the setting that lets us work there.

use std::time::Duration;
use std::{env, fs, io};

use rustix::io::Errno;
use serde::{Deserialize, Serialize};

/// The kernel's fixed number for the machine's own PID namespace.
const FIRST_NAMESPACE: &str = "pid:[4026531836]";
/// The unit of times in `/proc`, on every architecture that we run on.
const TICKS_PER_SECOND: f64 = 100.0;

const FOR_CODEX: &str = r#"add prefix_rule(pattern=["browse"], decision="allow") to ~/.codex/rules/default.rules"#;
const FOR_CLAUDE_CODE: &str = r#"add "browse *" to sandbox.excludedCommands in ~/.claude/settings.json"#;

#[derive(Clone, Copy)]
enum Agent {
    Codex,
    ClaudeCode,
}

/// By the variables that each sets for a sandboxed command.
fn agent() -> Option<Agent> {
    let is_set = |name: &str| env::var_os(name).is_some_and(|value| !value.is_empty());
    if is_set("CODEX_SANDBOX") || is_set("CODEX_SANDBOX_NETWORK_DISABLED") {
        Some(Agent::Codex)
    } else {
        is_set("SANDBOX_RUNTIME").then_some(Agent::ClaudeCode)
    }
}

pub fn is_announced() -> bool {
    agent().is_some()
}

/// For messages.
pub fn name() -> &'static str {
    match agent() {
        Some(Agent::Codex) => "Codex's sandbox",
        Some(Agent::ClaudeCode) => "Claude Code's sandbox",
        None => "a sandbox",
    }
}

/// The end of a message. Only the user can change either setting.
pub fn advice() -> String {
    let setting = match agent() {
        Some(Agent::Codex) => FOR_CODEX.to_owned(),
        Some(Agent::ClaudeCode) => FOR_CLAUDE_CODE.to_owned(),
        None => format!("let browse run outside it (for Codex, {FOR_CODEX}; for Claude Code, {FOR_CLAUDE_CODE})"),
    };
    format!("ask the user to {setting}, or to set up `browse mcp`")
}

/// What to do about a home that cannot be written.
pub fn advice_for_home(cause: &io::Error) -> String {
    match cause.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "free some space".into(),
        kind if kind == io::ErrorKind::ReadOnlyFilesystem
            || is_announced()
            || Errno::from_io_error(cause) == Some(Errno::PERM) =>
        {
            format!("if {} denies it, {}; else set CAVEMAN_HOME to a folder that you can write to", name(), advice())
        }
        _ => "set CAVEMAN_HOME to a folder that you can write to".into(),
    }
}

/// A Linux PID namespace other than the machine's own. All of its processes end with its first.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Namespace {
    boot: String,
    /// The kernel uses the number again, so the first process's start goes with it.
    number: String,
    started_at_tick: u64,
}

impl Namespace {
    pub fn current() -> Option<Self> {
        let number = fs::read_link("/proc/self/ns/pid").ok()?.to_str().filter(|it| *it != FIRST_NAMESPACE)?.to_owned();
        let first = fs::read_to_string("/proc/1/stat").ok()?;
        let started_at_tick = first.rsplit_once(") ")?.1.split(' ').nth(19)?.parse().ok()?;
        Some(Self { boot: boot()?, number, started_at_tick })
    }

    /// Whether this process runs outside it, although the machine has not been restarted.
    pub fn is_left(&self) -> bool {
        boot().is_some_and(|boot| boot == self.boot) && Self::current().as_ref() != Some(self)
    }

    /// Whether it is known to have been made for this command alone, as a container's need not be.
    pub fn is_for_one_command(&self) -> bool {
        let first = fs::read_to_string("/proc/1/comm").unwrap_or_default();
        is_announced() || std::process::id() == 1 || ["bwrap", "codex-linux"].iter().any(|name| first.starts_with(name))
    }

    pub fn is_younger_than(&self, time: Duration) -> bool {
        let uptime =
            fs::read_to_string("/proc/uptime").ok().and_then(|text| text.split(' ').next()?.parse::<f64>().ok());
        let age = uptime.map(|uptime| uptime - self.started_at_tick as f64 / TICKS_PER_SECOND);
        age.is_some_and(|age| age < time.as_secs_f64())
    }
}

fn boot() -> Option<String> {
    fs::read_to_string("/proc/sys/kernel/random/boot_id").ok().map(|id| id.trim().to_owned())
}
