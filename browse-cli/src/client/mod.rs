//! Sends one request to the daemon, starting one if need be. A request that a daemon has accepted is never sent again.

mod start;

use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use browse_protocol::wire::{self, Hello, VERSION, Welcome};
use browse_protocol::{Answer, Code, Command, Error, Home, Request, Response, limits, sandbox};

pub use start::daemon_path;

use crate::output::Caller;

/// A daemon with no session exits after each command, so concurrent commands may each find it exiting.
const ATTEMPTS: usize = 20;
/// The daemon answers the handshake immediately, however busy its sessions are.
const WELCOME_TIMEOUT: Duration = Duration::from_secs(10);
/// Extra time for the daemon's work around a command, such as stopping a browser.
const MARGIN: Duration = Duration::from_secs(20);
const CANCEL_POLL: Duration = Duration::from_millis(20);

pub enum Greeting {
    /// No daemon is listening, or it exited before it read the hello.
    NoDaemon,
    Answered(Welcome, BufReader<UnixStream>),
}

/// Returns `None` if no daemon is running and `needs_daemon` says not to start one.
pub fn send(
    home: &Home,
    request: &Request,
    needs_daemon: &dyn Fn() -> bool,
    caller: &mut dyn Caller,
) -> Result<Option<Response>, Error> {
    let mut frame = Vec::new();
    wire::encode(request, limits::REQUEST_BYTES, &mut frame).map_err(|cause| match cause.kind() {
        ErrorKind::FileTooLarge => Error::new(Code::LimitExceeded, format!("{cause}; send less in one command")),
        _ => Error::new(Code::InvalidArguments, format!("the command cannot be sent: {cause}; use UTF-8 paths")),
    })?;
    let time_limit = request.timeout().clamp(limits::MIN_START_TIMEOUT, WELCOME_TIMEOUT);
    for attempt in 0..ATTEMPTS {
        if caller.cancelled() {
            return Err(cancelled());
        }
        match greet(home, &frame, time_limit)? {
            Greeting::Answered(welcome, stream) if welcome.accepted => {
                let mut response = receive(stream, request, welcome.pid, caller)?;
                if let (Response::Reply(reply), 1..) = (&mut response, attempt) {
                    reply.notes.extend(home.stand_in_note());
                }
                return Ok(Some(response));
            }
            // It declined the request. The daemon started below replaces it.
            Greeting::Answered(..) => {}
            Greeting::NoDaemon if needs_daemon() => {}
            Greeting::NoDaemon => return Ok(None),
        }
        start::start(home)?;
    }
    Err(unavailable(format!("no daemon would take the command; see {}", home.log().display())))
}

/// Sends the hello and the encoded `request` in one write, and reads the welcome.
pub fn greet(home: &Home, request: &[u8], time_limit: Duration) -> Result<Greeting, Error> {
    let socket = home.socket();
    // In /tmp, another user could have created the folder first in order to receive our passwords.
    if let Some(folder) = socket.parent()
        && folder.symlink_metadata().is_ok_and(|folder| folder.uid() != rustix::process::geteuid().as_raw())
    {
        return Err(unavailable(format!("{} belongs to another user; set CAVEMAN_HOME to your own", folder.display())));
    }
    let exchange = || {
        let mut stream = UnixStream::connect(&socket)?;
        stream.set_read_timeout(Some(time_limit))?;
        stream.set_write_timeout(Some(time_limit))?;
        let mut bytes = Vec::with_capacity(request.len() + 64);
        wire::encode(&Hello { version: VERSION.into(), take_over: false }, limits::REQUEST_BYTES, &mut bytes)?;
        bytes.extend(request);
        // A daemon that declines closes without reading the request. Ignore the write error, and read its welcome.
        let _ = stream.write_all(&bytes);
        let mut stream = BufReader::new(stream);
        io::Result::Ok(Greeting::Answered(wire::read(&mut stream, limits::REPLY_BYTES)?, stream))
    };
    exchange().or_else(|cause| classify_failure(home, &cause))
}

/// Only some failures mean that no daemon is there. After any other, starting one would be wrong.
fn classify_failure(home: &Home, cause: &io::Error) -> Result<Greeting, Error> {
    let socket = home.socket();
    match cause.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::ConnectionRefused => Ok(Greeting::NoDaemon),
        ErrorKind::ConnectionReset | ErrorKind::UnexpectedEof | ErrorKind::InvalidInput => Ok(Greeting::NoDaemon),
        ErrorKind::WouldBlock | ErrorKind::TimedOut => {
            let pid = std::fs::read_to_string(home.lock()).unwrap_or_default();
            Err(unavailable(format!(
                "the daemon does not answer, and ran nothing; end it with `kill -9 {}`",
                pid.trim()
            )))
        }
        _ if cause.raw_os_error() == Some(libc::EPERM) => Err(unavailable(format!(
            "{} denies Unix sockets, without which Chrome cannot run either; {}",
            sandbox::name(),
            sandbox::advice()
        ))),
        _ => Err(unavailable(format!("{} cannot be used: {cause}; run `browse doctor`", socket.display()))),
    }
}

fn receive(
    mut stream: BufReader<UnixStream>,
    request: &Request,
    pid: u32,
    caller: &mut dyn Caller,
) -> Result<Response, Error> {
    // One timeout each for the queue, the browser's start and the command.
    let time_limit = request.timeout() * 3 + MARGIN;
    let response = loop {
        // Returning closes the connection, on which the daemon interrupts the command.
        if !await_answer(&mut stream, time_limit, caller) {
            return Err(cancelled());
        }
        match wire::read(&mut stream, limits::REPLY_BYTES) {
            Ok(Answer::Progress(line)) => caller.progress(&line),
            Ok(Answer::Done(result)) => break result.map(Response::Reply),
            Ok(Answer::Outcome(outcome)) => break Ok(Response::Daemon(outcome)),
            Err(cause) if matches!(cause.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {
                let message =
                    format!("the daemon did not finish the command, which may have run; end it with `kill -9 {pid}`");
                return Err(Error {
                    input_sent: request.command.traits().changes_page,
                    ..Error::new(Code::Timeout, message)
                });
            }
            Err(_) => {
                let message = "the daemon stopped during the command, which may or may not have run; take a snapshot \
                    before repeating it";
                return Err(Error { input_sent: request.command.traits().changes_page, ..unavailable(message) });
            }
        }
    };
    if matches!(request.command, Command::Close { .. }) {
        // A daemon that is about to exit holds the connection open, so this returns once it has gone.
        let _ = io::copy(&mut stream, &mut io::sink());
    }
    response
}

/// Returns false if the caller cancels first. Otherwise the next read has an answer, an error or the timeout.
fn await_answer(stream: &mut BufReader<UnixStream>, time_limit: Duration, caller: &dyn Caller) -> bool {
    let deadline = Instant::now() + time_limit;
    let _ = stream.get_ref().set_read_timeout(Some(CANCEL_POLL));
    while Instant::now() < deadline {
        if caller.cancelled() {
            return false;
        }
        let is_silent = |cause: io::Error| {
            matches!(cause.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted)
        };
        if !stream.fill_buf().is_err_and(is_silent) {
            let _ = stream.get_ref().set_read_timeout(Some(time_limit));
            break;
        }
    }
    true
}

fn cancelled() -> Error {
    Error::new(Code::Timeout, "the command was cancelled; take a snapshot to see the page")
}

fn unavailable(message: impl Into<String>) -> Error {
    Error::new(Code::DaemonUnavailable, message)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_denied_socket_is_not_taken_for_a_stale_one() {
        let after = |errno| classify_failure(&Home::at("/nowhere"), &io::Error::from_raw_os_error(errno));
        assert!(after(libc::EPERM).is_err_and(|error| error.message.contains("sandbox")));
        assert!(matches!(after(libc::ECONNREFUSED), Ok(Greeting::NoDaemon)));
    }
}
