//! Checks a command against the policy, and sends it to the daemon.

use browse_protocol::{Closed, Code, Command, DaemonOutcome, Error, Format, Home, Reply, Response, Scope, Traits};
use std::path::Path;

use crate::outcome::Outcome;
use crate::output::{Caller, one_line};
use crate::settings::Settings;
use crate::{client, present};

/// As `step::perform`, for a caller that only ever sends commands to the daemon.
pub fn perform_command(
    command: Command,
    settings: &Settings,
    format: Format,
    caller: &mut dyn Caller,
) -> Result<Reply, Error> {
    check(&command.traits(), settings)?;
    let outcome = send(&Home::from_env()?, command, settings, format, caller)?;
    Ok(present::render(outcome, settings.format(format)))
}

pub fn check(traits: &Traits<'_>, settings: &Settings) -> Result<(), Error> {
    settings.authorize(traits)?;
    let scripts = settings.options.init_scripts.iter().filter(|_| traits.scope == Scope::Session);
    traits.reads_files.iter().chain(scripts).try_for_each(|path| check_file(path, settings))
}

pub fn send(
    home: &Home,
    mut command: Command,
    settings: &Settings,
    format: Format,
    caller: &mut dyn Caller,
) -> Result<Outcome, Error> {
    let is_quiet = command.view_mut().is_some_and(|view| view.quiet);
    let mut request = settings.request(command, format);
    // The session shortens an action's report itself, since that keeps its verdict.
    if is_quiet && !request.is_quiet() && request.format == Format::Text {
        request.format = Format::Digest;
    }
    let has_saved_sessions = || home.sessions_file().exists();
    // Only a daemon can close what a dead one left behind.
    let needs_daemon = || match request.command {
        Command::Status => false,
        Command::Close { .. } => has_saved_sessions(),
        _ => true,
    };
    Ok(match client::send(home, &request, &needs_daemon, caller)? {
        Some(Response::Reply(reply)) => {
            if let Some(path) = &reply.image {
                caller.image(path);
            }
            Outcome::Session(reply)
        }
        Some(Response::Daemon(outcome)) => Outcome::Daemon(outcome),
        None if request.command == Command::Status => Outcome::NotRunning { has_saved_sessions: has_saved_sessions() },
        None => Outcome::Daemon(DaemonOutcome::Closed(Closed::default())),
    })
}

/// Not done while parsing, since an earlier step of a script may create the file.
fn check_file(path: &Path, settings: &Settings) -> Result<(), Error> {
    let name = || one_line(&path.to_string_lossy(), 200);
    let real = path.canonicalize().map_err(|cause| {
        Error::new(Code::FileError, format!("{} could not be read ({cause}); check the path", name()))
    })?;
    // A process's `environ` has the variables that were not named.
    if settings.named_variables.is_some() && real.starts_with("/proc") {
        return Err(Error::new(
            Code::Confined,
            format!("{} is in /proc, which an MCP server does not read; give a file", name()),
        ));
    }
    Ok(())
}
