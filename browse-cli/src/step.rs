//! Runs one step, in the client or in the daemon. The command line, scripts and MCP tools all come through here.

use browse_protocol::{Error, Format, Home, Reply};

use crate::args::Step;
use crate::local::{recover, store};
use crate::outcome::Outcome;
use crate::output::Caller;
use crate::settings::Settings;
use crate::{goal, present, sending};

/// Runs the step and renders its outcome. `--json` overrides `format`.
pub fn perform(step: Step, settings: &Settings, format: Format, caller: &mut dyn Caller) -> Result<Reply, Error> {
    execute(step, settings, format, caller).map(|outcome| present::render(outcome, settings.format(format)))
}

pub fn execute(step: Step, settings: &Settings, format: Format, caller: &mut dyn Caller) -> Result<Outcome, Error> {
    let home = Home::from_env()?;
    sending::check(&step.traits(), settings)?;
    match step {
        Step::Send(command) => sending::send(&home, command, settings, format, caller),
        Step::Do(asked) => goal::pursue(&asked, settings, format, caller).map(Outcome::Session),
        Step::Recover(args) => recover::recover(&home, &args).map(Outcome::Recovered),
        Step::Store(command) => store::perform(&home, &command, settings.json).map(Outcome::Store),
    }
}
