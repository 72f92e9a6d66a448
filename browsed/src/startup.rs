//! Becoming the one daemon of a home. Only the holder of its lock may remove or bind the socket.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use browse_protocol::wire::{self, Hello, VERSION, Welcome};
use browse_protocol::{Code, Error, Home, limits, private_dir};

use crate::system::Witness;

/// Longer than a daemon takes to finish its commands and end its browser.
const PATIENCE: Duration = Duration::from_secs(25);

/// The lock of a home, and its socket.
pub struct Claim {
    lock: File,
    lock_file: Witness,
    socket: PathBuf,
    socket_file: Witness,
    listener: Option<UnixListener>,
}

impl Claim {
    /// `None` if another daemon of this version serves the home. One of another version is asked to make way.
    pub fn take(home: &Home) -> Result<Option<Self>, Error> {
        let socket = home.socket();
        for folder in [home.dir(), socket.parent().unwrap_or(home.dir())] {
            private_dir(folder).map_err(|cause| unusable(folder, &cause))?;
        }
        let opened = File::options().write(true).create(true).truncate(false).open(home.lock());
        let mut lock = opened.map_err(|cause| unusable(&home.lock(), &cause))?;
        let deadline = Instant::now() + PATIENCE;
        // The holder is starting, serving or leaving. A lock has no wait that could also see the first turn into
        // the second, so this polls; a lone first command never gets here.
        while let Err(refusal) = lock.try_lock() {
            if let TryLockError::Error(cause) = refusal {
                return Err(unusable(&home.lock(), &cause));
            }
            match greet(&socket, false) {
                Ok(Welcome { accepted: true, .. }) => return Ok(None),
                Ok(_) => drop(greet(&socket, true)),
                Err(_) => {}
            }
            if Instant::now() >= deadline {
                let holder = fs::read_to_string(home.lock()).unwrap_or_default();
                let message = format!("the daemon does not answer; end it with `kill -9 {}`", holder.trim());
                return Err(Error::new(Code::DaemonUnavailable, message));
            }
            std::thread::sleep(Duration::from_millis(5));
        }
        // For people and for messages. A full disk must not keep `close` from working.
        let _ = lock.set_len(0).and_then(|()| writeln!(lock, "{}", std::process::id()));
        let listener = Some(bind(&socket).map_err(|cause| unusable(&socket, &cause))?);
        Ok(Some(Self {
            lock,
            lock_file: Witness::of(home.lock()),
            socket_file: Witness::of(&socket),
            socket,
            listener,
        }))
    }

    /// A listener, at first and whenever the socket's file has gone, as old files in /tmp do.
    pub fn new_listener(&mut self) -> Option<UnixListener> {
        if self.listener.is_none() && !self.socket_file.is_intact() && self.holds_home() {
            private_dir(self.socket.parent()?).ok()?;
            self.listener = bind(&self.socket).ok();
            self.socket_file = Witness::of(&self.socket);
        }
        self.listener.take()
    }

    /// False once the home has been deleted under us. It may be another daemon's by now.
    pub fn holds_home(&self) -> bool {
        self.lock_file.is_intact()
    }

    /// Removes the socket. The lock stays until the process has gone.
    pub fn give_up(self) {
        if self.socket_file.is_intact() {
            let _ = fs::remove_file(&self.socket);
        }
        std::mem::forget(self.lock);
    }
}

/// `None` is for ever.
pub fn idle_time() -> Result<Option<Duration>, Error> {
    match std::env::var("CAVEMAN_BROWSE_IDLE").unwrap_or_default().trim() {
        "" => Ok(Some(limits::IDLE_EXIT)),
        "0" | "never" => Ok(None),
        time => humantime::parse_duration(time).map(Some).map_err(|_| {
            Error::new(Code::InvalidArguments, "CAVEMAN_BROWSE_IDLE is not a time; give one such as 30m, or never")
        }),
    }
}

fn bind(socket: &Path) -> io::Result<UnixListener> {
    let _ = fs::remove_file(socket);
    let listener = UnixListener::bind(socket)?;
    listener.set_nonblocking(true)?;
    Ok(listener)
}

fn greet(socket: &Path, take_over: bool) -> io::Result<Welcome> {
    let mut stream = UnixStream::connect(socket)?;
    stream.set_read_timeout(Some(Duration::from_secs(2)))?;
    let mut hello = Vec::new();
    wire::encode(&Hello { version: VERSION.into(), take_over }, limits::REQUEST_BYTES, &mut hello)?;
    stream.write_all(&hello)?;
    wire::read(&mut stream, limits::REPLY_BYTES)
}

fn unusable(path: &Path, cause: &io::Error) -> Error {
    let mend = match cause.raw_os_error() {
        Some(libc::EPERM) => "if a sandbox denies it, allow this folder and Unix sockets there",
        Some(libc::ENOSPC | libc::EDQUOT) => "free some space",
        _ => "set CAVEMAN_HOME to a folder that you can write to",
    };
    Error::new(Code::DaemonUnavailable, format!("the daemon cannot use {}: {cause}; {mend}", path.display()))
}
