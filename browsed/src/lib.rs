//! The daemon behind `browse`. It owns the socket, the browsers and the register of sessions, and hands each command
//! to its session. The first command starts it, and it exits when no session is left. docs/daemon.md has its life.

mod browser;
mod browsers;
mod files;
mod ledger;
mod log;
mod logins;
mod no_page;
mod opening;
mod place;
mod registry;
mod reports;
mod serve;
mod server;
mod slot;
mod startup;
mod system;

use std::io::Write;
use std::process::ExitCode;
use std::sync::Arc;

use browse_protocol::wire::{Ready, VERSION};
use browse_protocol::{Code, Error, Home};

use crate::registry::Registry;
use crate::startup::Claim;

const USAGE: &str = "browsed holds the browser for `browse`, which starts it when needed.

usage: browsed            serve the home in CAVEMAN_HOME, in the foreground
       browsed --version";

pub fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).map(|text| text.to_string_lossy().into_owned()).collect();
    let outcome = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["--version" | "-V"] => return say(&format!("browsed {VERSION}")),
        ["--help" | "-h"] => return say(USAGE),
        [] => run(|| ()).inspect_err(|error| eprintln!("{error}")),
        // How `browse` starts us. Every release must understand it, to be able to say that it is the wrong one.
        ["--for-client", version] => for_client(version).inspect_err(|error| report(&Err(error.clone()))),
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(Code::InvalidArguments.exit_status());
        }
    };
    outcome.map_or_else(|error| error.code.exit_status().into(), |()| ExitCode::SUCCESS)
}

fn for_client(version: &str) -> Result<(), Error> {
    if version != VERSION {
        let message = format!("browse is {version} but browsed is {VERSION}; install both from one release");
        return Err(Error::new(Code::DaemonUnavailable, message));
    }
    run(|| report(&Ok(())))
}

fn run(ready: impl FnOnce()) -> Result<(), Error> {
    let home = Home::from_env()?;
    let idle = startup::idle_time()?;
    system::prepare();
    let Some(claim) = Claim::take(&home)? else {
        ready();
        return Ok(());
    };
    log::start(home.log());
    let registry = Arc::new(Registry::new(home)?);
    // Handlers parse and render on these threads, so a small machine gets more of them than it has cores.
    let workers = std::thread::available_parallelism().map_or(4, |cores| cores.get().clamp(4, 8));
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(workers).enable_all().build();
    let cannot_run = |cause: &dyn std::fmt::Display| {
        Error::new(Code::DaemonUnavailable, format!("the daemon cannot run: {cause}; check this user's limits"))
    };
    let runtime = runtime.map_err(|cause| cannot_run(&cause))?;
    ready();
    // On a worker, a new connection's task runs next on the same thread, with no other to wake.
    let served = runtime.block_on(runtime.spawn(server::run(claim, registry, idle)));
    runtime.shutdown_background();
    served.map_err(|cause| cannot_run(&cause))?.map_err(|cause| cannot_run(&cause))
}

fn report(ready: &Ready) {
    say(&serde_json::to_string(ready).unwrap_or_default());
    system::close_stdout();
}

fn say(text: &str) -> ExitCode {
    let _ = writeln!(std::io::stdout(), "{text}");
    ExitCode::SUCCESS
}
