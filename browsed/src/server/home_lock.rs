//! The lock that makes a daemon the only one for its home. Only its holder may remove or bind the socket.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use browse_protocol::wire::{self, Hello, VERSION, Welcome};
use browse_protocol::{Code, Error, Home, limits, private_dir, sandbox};

use crate::system::FileIdentity;

/// Longer than a daemon takes to finish its commands and end its browser.
const LOCK_TIMEOUT: Duration = Duration::from_secs(25);

/// The lock of a home, and its socket.
pub struct HomeLock {
    lock: File,
    lock_file: FileIdentity,
    socket: PathBuf,
    socket_file: FileIdentity,
    listener: Option<UnixListener>,
}

impl HomeLock {
    /// `None` if another daemon of this version serves the home. A daemon of another version is asked to hand over.
    pub fn take(home: &Home) -> Result<Option<Self>, Error> {
        let socket = home.socket();
        for folder in [home.dir(), socket.parent().unwrap_or(home.dir())] {
            private_dir(folder).map_err(|cause| unusable(folder, &cause))?;
        }
        let opened = File::options().write(true).create(true).truncate(false).open(home.lock());
        let mut lock = opened.map_err(|cause| unusable(&home.lock(), &cause))?;
        let deadline = Instant::now() + LOCK_TIMEOUT;
        // The holder may be starting, serving or exiting. A blocking lock would never notice that it has begun to
        // serve, so poll. An uncontended start does not enter this loop.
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
        // The pid is only for messages. Ignore a failure, so that `close` works on a full disk.
        let _ = lock.set_len(0).and_then(|()| writeln!(lock, "{}", std::process::id()));
        let listener = Some(bind(&socket).map_err(|cause| unusable(&socket, &cause))?);
        Ok(Some(Self {
            lock,
            lock_file: FileIdentity::of(home.lock()),
            socket_file: FileIdentity::of(&socket),
            socket,
            listener,
        }))
    }

    /// Returns a listener on the first call, and again whenever the socket file has been deleted, as by a /tmp cleaner.
    pub fn new_listener(&mut self) -> Option<UnixListener> {
        if self.listener.is_none() && !self.socket_file.is_unchanged() && self.holds_home() {
            private_dir(self.socket.parent()?).ok()?;
            self.listener = bind(&self.socket).ok();
            self.socket_file = FileIdentity::of(&self.socket);
        }
        self.listener.take()
    }

    /// False once the home has been deleted. A new one at the same path may belong to another daemon.
    pub fn holds_home(&self) -> bool {
        self.lock_file.is_unchanged()
    }

    /// The lock is kept until the process exits.
    pub fn remove_socket(self) {
        if self.socket_file.is_unchanged() {
            let _ = fs::remove_file(&self.socket);
        }
        std::mem::forget(self.lock);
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
    let advice = sandbox::advice_for_home(cause);
    Error::new(Code::DaemonUnavailable, format!("the daemon cannot use {}: {cause}; {advice}", path.display()))
}
