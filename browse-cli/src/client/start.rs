//! Starts `browsed`, detached, and waits for it to say that it is ready or why it is not.

use std::io::{self, BufRead, BufReader, Read};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use browse_protocol::wire::{Ready, VERSION};
use browse_protocol::{Error, Home};

use super::unavailable;

/// Longer than a new daemon waits for an old one to hand over.
const READY_TIMEOUT: Duration = Duration::from_secs(30);
const REPORT_BYTES: u64 = 64 * 1024;

/// The `browsed` beside this executable, or else the one on `PATH`.
pub fn daemon_path() -> Result<PathBuf, Error> {
    let this = std::env::current_exe().map(|this| this.canonicalize().unwrap_or(this));
    let path = std::env::var_os("PATH").unwrap_or_default();
    let on_path =
        std::env::split_paths(&path).filter(|folder| folder.is_absolute()).map(|folder| folder.join("browsed"));
    (this.map(|this| this.with_file_name("browsed")).into_iter().chain(on_path))
        .find(|daemon| daemon.is_file())
        .ok_or_else(|| unavailable("browsed is neither beside browse nor on PATH; install both programs together"))
}

pub fn start(home: &Home) -> Ready {
    let daemon = daemon_path()?;
    let failed =
        |cause: String| unavailable(format!("{} did not start: {cause}; run `browse doctor`", daemon.display()));
    let report = spawn(Command::new(&daemon), home).map_err(|cause| failed(cause.to_string()))?;
    serde_json::from_str(&report).map_err(|_| failed("it exited without saying why".into()))?
}

fn spawn(mut command: Command, home: &Home) -> io::Result<String> {
    // A socket rather than a pipe, because reading it can have a deadline.
    let (report, stdout) = UnixStream::pair()?;
    report.set_read_timeout(Some(READY_TIMEOUT))?;
    command.args(["--for-client", VERSION]).env("CAVEMAN_HOME", home.root());
    command.stdin(Stdio::null()).stdout(OwnedFd::from(stdout)).stderr(Stdio::null());
    // SAFETY: `detach` makes system calls only.
    unsafe { command.pre_exec(detach) }.spawn()?.wait()?;
    // `command` holds a copy of the daemon's end of the socket, which would keep us from seeing EOF.
    drop(command);
    let mut line = String::new();
    BufReader::new(report.take(REPORT_BYTES)).read_line(&mut line)?;
    Ok(line)
}

/// Leaves the caller's session, process group and process tree, since agent tools kill any of them on a timeout.
fn detach() -> io::Result<()> {
    rustix::process::setsid()?;
    // SAFETY: this is the only thread of a child that has just been forked, and one of the two goes on to exec.
    match unsafe { libc::fork() } {
        0 => Ok(()),
        -1 => Err(io::Error::last_os_error()),
        // SAFETY: it ends the process at once, running nothing of ours.
        _ => unsafe { libc::_exit(0) },
    }
}
