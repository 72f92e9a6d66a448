//! What a parsed command line asks for, and what each of the client's own commands may do.
#![deny(clippy::wildcard_enum_match_arm, clippy::match_wildcard_for_single_variants)]

use std::path::PathBuf;

use browse_protocol::{Command, PageUse, Scope, Target, Traits, ViewOptions};
use serde::{Deserialize, Serialize};

use super::grammar::{ModelCommand, RecoverArgs, StoreCommand};
use crate::goal::Goal;

#[derive(Debug, PartialEq)]
pub enum Job {
    Step(Step),
    /// `eval -`
    EvalStdin,
    Run(Source, Ending, Option<Rows>),
    Block(Block),
    Doctor,
    Model(ModelCommand),
    /// With the names of the variables that its scripts may use.
    Mcp(Vec<String>),
    InstallSkill {
        folder: PathBuf,
        force: bool,
    },
    /// Help, the version, the skill or a completion script.
    Print(String),
}

/// Where a script comes from.
#[derive(Debug, PartialEq)]
pub enum Source {
    /// None is stdin.
    File(Option<PathBuf>),
    Arguments(Vec<String>),
}

/// `run --csv`
#[derive(Debug, PartialEq)]
pub struct Rows {
    /// None is stdin.
    pub file: Option<PathBuf>,
    pub rerun: Rerun,
}

/// What to do where the job's last run did not finish.
#[derive(Debug, PartialEq)]
pub enum Rerun {
    Refuse,
    Resume { redo: Vec<usize> },
    Restart,
}

/// The flags of `run` that are for its last step.
#[derive(Debug, Default, PartialEq)]
pub struct Ending {
    pub query: Option<String>,
    pub quiet: bool,
    pub full: bool,
    pub budget: Option<usize>,
}

impl Ending {
    pub fn apply(&self, view: &mut ViewOptions) {
        view.quiet |= self.quiet;
        view.full |= self.full;
        view.budget = view.budget.or(self.budget);
        view.query =
            view.query.take().into_iter().chain(self.query.clone()).reduce(|own, more| format!("{own} {more}"));
    }
}

/// A line that has a meaning only in a script.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Block {
    If { target: Target, within: Option<Target> },
    Each { target: Target, within: Option<Target>, pager: Option<Target> },
    Else,
    End,
}

/// A job that can also be a line of a script.
#[derive(Debug, Clone, PartialEq)]
pub enum Step {
    Send(Command),
    Recover(RecoverArgs),
    Store(StoreCommand),
    Do(Goal),
}

impl Job {
    /// What the job itself may do. The steps of a script and the calls of an MCP client are each checked as they run.
    pub fn traits(&self) -> Traits<'_> {
        match self {
            Self::Step(step) => step.traits(),
            Self::EvalStdin => local("`eval -`", Scope::Client),
            Self::Run(Source::File(file), ..) => {
                Traits { reads_files: file.as_slice(), ..local("`run`", Scope::Client) }
            }
            Self::Run(Source::Arguments(_), ..) | Self::Block(_) => local("`run`", Scope::Client),
            Self::Doctor => local("`doctor`", Scope::ReadsStore),
            Self::Model(ModelCommand::Status) => local("`model status`", Scope::ReadsStore),
            Self::Model(ModelCommand::Install { .. } | ModelCommand::Remove) => local("`model`", Scope::ChangesStore),
            Self::Mcp(_) => local("`mcp`", Scope::Client),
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
            Self::Do(_) => Traits { changes_page: true, ..Traits::new("`do`", Scope::Session, PageUse::Current) },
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
