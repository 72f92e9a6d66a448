//! Starts a browser and connects to it, or says why it did not start.

use std::io;
use std::io::ErrorKind::{NotFound, StorageFull, WouldBlock};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use browse_protocol::{Error, limits, sandbox};
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::net::unix::pipe::Receiver;
use tokio::sync::oneshot;
use tokio::time::timeout;

use crate::flags::{KeyFlags, Launch};
use crate::keeper::Keeper;
use crate::{Connection, Process, flags, profile, unavailable};

const STDERR_LINE_BYTES: u64 = 1024;
const STDERR_LINES: usize = 40;

pub struct Launched {
    pub connection: Connection,
    pub process: Process,
    /// The websocket on its debugging port, if it has one.
    pub address: Option<String>,
}

impl Launch {
    pub(crate) async fn start_with(
        &self,
        key: KeyFlags,
        lock_file: &Path,
        keeper: Option<&Keeper>,
        time_limit: Duration,
    ) -> Result<Launched, Error> {
        let executable = self.executable.display();
        let (process, stderr, pipe) = self.spawn(key, lock_file).map_err(|cause| {
            unavailable(format!("{executable} could not be run: {cause}; set CAVEMAN_BROWSE_CHROME to a browser"))
        })?;
        let (announce, announced) = oneshot::channel();
        let stderr_tail = tokio::spawn(read_stderr(stderr, announce));
        let connect = async {
            let connection = match keeper {
                Some(keeper) => {
                    keeper.start(pipe.into(), &process)?;
                    Connection::through_keeper(&keeper.socket, limits::TREE_BYTES).await?
                }
                None => {
                    pipe.set_nonblocking(true)?;
                    let (replies, calls) = tokio::net::UnixStream::from_std(pipe)?.into_split();
                    Connection::over_pipe(replies, calls, limits::TREE_BYTES)
                }
            };
            connection.root().call("Browser.getVersion", Value::Null).await.map_err(io::Error::other)?;
            let address = if self.debug_port { Some(announced.await.map_err(io::Error::other)?) } else { None };
            Ok::<_, io::Error>((connection, address))
        };
        let outcome = timeout(time_limit, connect).await;
        if let Ok(Ok((connection, address))) = outcome {
            return Ok(Launched { connection, process, address });
        }
        process.end(Duration::ZERO).await;
        let said = timeout(Duration::from_secs(1), stderr_tail).await.ok().and_then(Result::ok).unwrap_or_default();
        let what = match outcome {
            // The system refused something of ours, so the browser is not to blame.
            Ok(Err(cause)) if said.is_empty() && matches!(cause.kind(), NotFound | StorageFull | WouldBlock) => {
                return Err(unavailable(format!("the browser's keeper did not start: {cause}; run `browse doctor`")));
            }
            Ok(_) => "stopped as it started".to_owned(),
            Err(_) => format!("was not ready after {time_limit:.0?}"),
        };
        Err(unavailable(format!("{executable} {what}{}", self.diagnose(&said))))
    }

    fn spawn(&self, key: KeyFlags, lock_file: &Path) -> io::Result<(Process, Receiver, UnixStream)> {
        let (stderr, stderr_writer) = io::pipe()?;
        let mut command = Command::new(&self.executable);
        command.args(flags::arguments(self, key)).stdin(Stdio::null()).stdout(Stdio::null()).stderr(stderr_writer);
        // Else crash dumps, which hold pages, would go to the folder of the user's everyday browser.
        command.env("BREAKPAD_DUMP_LOCATION", self.profile.join("Crash Reports"));
        if !self.display.is_empty() {
            command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").envs(self.display.clone());
        }
        let stderr = Receiver::from_owned_fd(stderr.into())?;
        let (ours, theirs) = UnixStream::pair()?;
        Ok((Process::spawn(command, lock_file, theirs.into())?, stderr, ours))
    }

    /// The rest of a sentence about a failed start: its cause and how to fix it.
    fn diagnose(&self, stderr: &[String]) -> String {
        let said = |words: &[&str]| stderr.iter().any(|line| words.iter().any(|word| line.contains(word)));
        let has_no_sandbox = said(&["No usable sandbox", "SUID sandbox", "Failed to move to new namespace"]);
        if said(&["MachPortRendezvousServer", "socket() failed: Operation not permitted"])
            || (sandbox::is_announced() && (has_no_sandbox || said(&["Operation not permitted"])))
        {
            format!(": {} denies what it needs; {}", sandbox::name(), sandbox::advice())
        } else if has_no_sandbox {
            ": it has no usable sandbox; install your distribution's chromium-sandbox or Google's own package, or \
             allow it user namespaces (on Ubuntu 24.04, with an AppArmor profile)"
                .into()
        } else if said(&["Missing X server", "cannot open display"]) {
            ": there is no display for its window; set DISPLAY, or leave out --headed".into()
        } else if said(&["non-default data directory"]) {
            ": it cannot be driven on its everyday profile; unset CAVEMAN_BROWSE_USER_DATA_DIR, or attach with --cdp auto"
                .into()
        } else if profile::snap_name(&self.executable).is_some() && said(&["Permission denied", "data directory"]) {
            ": a snap cannot write to hidden folders or outside your home; unset CAVEMAN_BROWSE_USER_DATA_DIR".into()
        } else if said(&["SingletonLock", "ProcessSingleton", "profile appears to be in use"]) {
            let lock = self.profile.join("SingletonLock");
            format!(": its profile is locked; if no browser is using it, remove {}", lock.display())
        } else {
            let last = stderr.last().map(|line| format!(", saying {line:?}")).unwrap_or_default();
            format!("{last}; check that it runs by itself, or set CAVEMAN_BROWSE_CHROME to another browser")
        }
    }
}

/// Sends the websocket URL to `announce`, and keeps reading so that the browser never blocks. Returns the last lines.
async fn read_stderr(stderr: Receiver, announce: oneshot::Sender<String>) -> Vec<String> {
    let (mut stderr, mut announce, mut last) = (BufReader::new(stderr), Some(announce), Vec::new());
    loop {
        let mut line = Vec::new();
        if !matches!((&mut stderr).take(STDERR_LINE_BYTES).read_until(b'\n', &mut line).await, Ok(1..)) {
            return last;
        }
        let line = String::from_utf8_lossy(&line).trim().to_owned();
        if let Some((_, address)) = line.split_once("DevTools listening on ") {
            announce.take().map(|announce| announce.send(address.to_owned()));
        } else if !line.is_empty() {
            last.push(line);
            last.drain(..last.len().saturating_sub(STDERR_LINES));
        }
    }
}
