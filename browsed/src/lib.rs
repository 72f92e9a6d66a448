//! The daemon behind `browse`. The first command starts it, and it exits when no session is left.
//! Its modules depend one way: `server` → `sessions` → `browsers` → `saved`. See docs/architecture.md.

mod browsers;
mod keeper;
mod log;
mod saved;
mod server;
mod sessions;
mod system;

use std::io::Write;
use std::process::ExitCode;
use std::sync::Arc;

use browse_protocol::wire::{Ready, VERSION};
use browse_protocol::{Code, Error, Home};

use crate::server::HomeLock;
use crate::sessions::Registry;

/// The futures of a widget's driver nest deeply, and an unoptimized build gives each a large frame.
const STACK_BYTES: usize = 16 << 20;

const USAGE: &str = "browsed holds the browser for `browse`, which starts it when needed.

usage: browsed            serve the home in CAVEMAN_HOME, in the foreground
       browsed --version";

pub fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).map(|text| text.to_string_lossy().into_owned()).collect();
    let outcome = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["--version" | "-V"] => return print(&format!("browsed {VERSION}")),
        ["--help" | "-h"] => return print(USAGE),
        [browse_pdf::CHILD_FLAG] => return browse_pdf::serve(),
        [browse_session::schema::CHILD_FLAG] => return browse_session::schema::serve(),
        [browse_cdp::keeper::CHILD_FLAG, socket] => return keeper::run(socket.as_ref()),
        [] => run(|| ()).inspect_err(|error| eprintln!("{error}")),
        // How `browse` starts the daemon. Every release must accept this, so that it can report a version mismatch.
        ["--for-client", version] => for_client(version).inspect_err(|error| report_ready(&Err(error.clone()))),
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
    run(|| report_ready(&Ok(())))
}

fn run(ready: impl FnOnce()) -> Result<(), Error> {
    let home = Home::from_env()?;
    let idle = server::idle_time()?;
    system::prepare();
    let Some(home_lock) = HomeLock::take(&home)? else {
        ready();
        return Ok(());
    };
    log::start(home.log());
    let registry = Arc::new(Registry::new(home)?);
    // Commands parse and render on these threads. Extra threads keep one large page from blocking other sessions.
    let workers = std::thread::available_parallelism().map_or(4, |cores| cores.get().clamp(4, 8));
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(workers)
        .thread_stack_size(STACK_BYTES)
        .enable_all()
        .build();
    let cannot_run = |cause: &dyn std::fmt::Display| {
        Error::new(Code::DaemonUnavailable, format!("the daemon cannot run: {cause}; check this user's limits"))
    };
    let runtime = runtime.map_err(|cause| cannot_run(&cause))?;
    ready();
    // Run the accept loop on a worker, so that a new connection's task starts on the same thread without a wake-up.
    let served = runtime.block_on(runtime.spawn(server::run(home_lock, registry, idle)));
    runtime.shutdown_background();
    served.map_err(|cause| cannot_run(&cause))?.map_err(|cause| cannot_run(&cause))
}

fn report_ready(ready: &Ready) {
    print(&serde_json::to_string(ready).unwrap_or_default());
    system::close_stdout();
}

fn print(text: &str) -> ExitCode {
    let _ = writeln!(std::io::stdout(), "{text}");
    ExitCode::SUCCESS
}
