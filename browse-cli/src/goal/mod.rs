//! `do`: a model picks each step from a table of the page's controls, until the caller's check holds.
//!
//! | file | job |
//! |---|---|
//! | `config`, `chooser/` | which servers the user has set up, and how each is asked |
//! | `questions/`, `opened` | from a survey of the page to the options, with an open panel's first |
//! | `spans`, `numbers`, `revisions` | from the goal and a field's text to the values that it may be given |
//! | `pursuit/`, `progress`, `entry` | the loop, its guards, what counts as getting on, and how a value gets in |
//! | `session`, `secrets` | the requests to the daemon, and the variables that never reach a model |
//! | `report` | the result as text or JSON |

mod asked;
mod chooser;
mod config;
mod entry;
mod numbers;
mod opened;
mod progress;
mod pursuit;
mod questions;
mod report;
mod revisions;
mod secrets;
mod session;
mod spans;

use std::time::Instant;

use browse_protocol::{Error, Format, Reply, limits};

pub use self::asked::Goal;
use self::chooser::Chooser;
use self::config::Config;
use self::pursuit::Pursuit;
use self::secrets::Secrets;
use self::session::Session;
use crate::output::Caller;
use crate::settings::Settings;

/// An `Err` means that nothing was sent to a model or to the page.
pub fn pursue(goal: &Goal, settings: &Settings, format: Format, caller: &mut dyn Caller) -> Result<Reply, Error> {
    let started = Instant::now();
    let config = Config::from_variables(&|name| std::env::var(name).ok())?;
    let secrets = Secrets::in_goal(&goal.text, &|name| crate::script::variable(name, settings))?;
    let mut session = Session::new(settings, caller, started + settings.timeout.unwrap_or(limits::GOAL_TIMEOUT));
    let mut chooser = Chooser::new(config);
    let trail = Pursuit::new(goal, &secrets, &mut session, &mut chooser).run()?;

    let format = settings.format(format);
    let view = report::view_options(goal, &trail, format).and_then(|options| session.view(options));
    let reply = report::reply(&trail, &chooser.usage, started.elapsed(), view, format);
    Ok(secrets.redactor.reply(reply, format))
}
