//! What a command produced, before it is rendered.

use std::path::PathBuf;

use browse_protocol::{DaemonOutcome, Reply};

use crate::local::doctor::Diagnosis;
use crate::local::model::ModelOutcome;
use crate::local::recover::Recovered;
use crate::local::store::StoreOutcome;

pub enum Outcome {
    /// Already rendered by a session, which alone can fit a view to its token budget.
    Session(Reply),
    Daemon(DaemonOutcome),
    /// `status` found no daemon.
    NotRunning {
        has_saved_sessions: bool,
    },
    Recovered(Recovered),
    Store(StoreOutcome),
    Doctor(Diagnosis),
    Model(ModelOutcome),
    SkillInstalled(PathBuf),
}
