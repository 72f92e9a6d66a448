//! Carries out one step, here or in the daemon.

use browse_protocol::{Action, Code, Command, Error, Format, Home, Reply};

use crate::args::Step;
use crate::output::one_line;
use crate::settings::Settings;
use crate::{client, recover, store};

pub fn perform(
    step: Step,
    settings: &Settings,
    format: Format,
    progress: &mut dyn FnMut(&str),
) -> Result<Reply, Error> {
    let home = Home::from_env()?;
    match step {
        Step::Send(command) => {
            check_files(&command)?;
            client::send(&home, &settings.request(command, format), progress)
        }
        Step::Recover(args) => Ok(recover::recover(&home, &args, settings.json)?.into_reply()),
        Step::Store(verb) => store::perform(&home, &verb, settings),
    }
}

/// Not done while parsing, since an earlier step of a script may make the file.
fn check_files(command: &Command) -> Result<(), Error> {
    let paths = match command {
        Command::StateLoad { path } => std::slice::from_ref(path),
        Command::Act(act) => match &act.action {
            Action::Upload { paths } => paths.as_slice(),
            _ => &[],
        },
        _ => &[],
    };
    paths.iter().try_for_each(|path| {
        path.metadata().map(drop).map_err(|cause| {
            let name = one_line(&path.to_string_lossy(), 200);
            Error::new(Code::FileError, format!("{name} could not be read ({cause}); check the path"))
        })
    })
}
