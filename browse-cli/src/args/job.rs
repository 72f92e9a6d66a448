//! What a parsed command line asks for, and what each of the client's own commands may do.
#![deny(clippy::wildcard_enum_match_arm, clippy::match_wildcard_for_single_variants)]

use std::path::PathBuf;

use browse_protocol::{Command, PageUse, Scope, Traits};

use super::grammar::{RecoverArgs, StoreCommand};

#[derive(Debug, PartialEq)]
pub enum Job {
    Step(Step),
    /// `eval -`
    EvalStdin,
    Run(Option<PathBuf>),
    Doctor,
    Mcp,
    InstallSkill {
        folder: PathBuf,
        force: bool,
    },
    /// Help, the version, the skill or a completion script.
    Print(String),
}

/// A job that can also be a line of a script.
#[derive(Debug, Clone, PartialEq)]
pub enum Step {
    Send(Command),
    Recover(RecoverArgs),
    Store(StoreCommand),
}

impl Job {
    /// What the job itself may do. The steps of a script and the calls of an MCP client are each checked as they run.
    pub fn traits(&self) -> Traits<'_> {
        match self {
            Self::Step(step) => step.traits(),
            Self::EvalStdin => local("`eval -`", Scope::Client),
            Self::Run(file) => Traits { reads_files: file.as_slice(), ..local("`run`", Scope::Client) },
            Self::Doctor => local("`doctor`", Scope::ReadsStore),
            Self::Mcp => local("`mcp`", Scope::Client),
            Self::InstallSkill { folder, .. } => {
                Traits { writes_file: Some(folder), ..local("`skill install`", Scope::Client) }
            }
            Self::Print(_) => local("help", Scope::Client),
        }
    }
}

impl Step {
    pub fn traits(&self) -> Traits<'_> {
        match self {
            Self::Send(command) => command.traits(),
            Self::Recover(args) => {
                Traits { handles: [Some(&args.handle), None], ..local("`recover`", Scope::ReadsHandles) }
            }
            Self::Store(StoreCommand::List { .. }) => local("`store list`", Scope::ReadsStore),
            Self::Store(StoreCommand::Verify) => local("`store verify`", Scope::ChangesStore),
            Self::Store(StoreCommand::Prune { .. }) => local("`store prune`", Scope::ChangesStore),
        }
    }
}

fn local(label: &'static str, scope: Scope) -> Traits<'static> {
    Traits::new(label, scope, PageUse::Independent)
}
