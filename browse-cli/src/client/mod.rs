//! Sends one request to the daemon, starting one if need be. A request that a daemon has accepted is never sent again.

mod start;

use std::io::{self, BufReader, ErrorKind, Write};
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;
use std::time::Duration;

use browse_protocol::wire::{self, Hello, VERSION, Welcome};
use browse_protocol::{Answer, Code, Command, Error, Format, Home, Reply, Request, limits};

pub use start::daemon_path;

/// A daemon with no session exits after each command, so racing commands may each find it leaving.
const ATTEMPTS: usize = 20;
/// A daemon welcomes a client at once, whatever its sessions are doing.
const WELCOME: Duration = Duration::from_secs(10);
/// For what the daemon does around a command, such as ending a browser.
const MARGIN: Duration = Duration::from_secs(20);

pub enum Greeting {
    /// No daemon is there, or it went away before it looked at us.
    Nobody,
    Answered(Welcome, BufReader<UnixStream>),
}

pub fn send(home: &Home, request: &Request, progress: &mut dyn FnMut(&str)) -> Result<Reply, Error> {
    let mut frame = Vec::new();
    wire::encode(request, limits::REQUEST_BYTES, &mut frame).map_err(|cause| match cause.kind() {
        ErrorKind::FileTooLarge => Error::new(Code::LimitExceeded, format!("{cause}; send less in one command")),
        _ => Error::new(Code::InvalidArguments, format!("the command cannot be sent: {cause}; use UTF-8 paths")),
    })?;
    let patience = request.timeout().clamp(limits::MIN_START_TIMEOUT, WELCOME);
    for _ in 0..ATTEMPTS {
        match greet(home, &frame, patience)? {
            Greeting::Answered(welcome, stream) if welcome.accepted => {
                return receive(stream, request, welcome.pid, progress);
            }
            // A new daemon takes its place.
            Greeting::Answered(..) => {}
            Greeting::Nobody => {
                if let Some(reply) = without_daemon(home, request) {
                    return Ok(reply);
                }
            }
        }
        start::start(home)?;
    }
    Err(unavailable(format!("no daemon would take the command; see {}", home.log().display())))
}

/// Says hello, with `request` right behind it, and reads the welcome.
pub fn greet(home: &Home, request: &[u8], patience: Duration) -> Result<Greeting, Error> {
    let socket = home.socket();
    // In /tmp, somebody else could have made the folder first, to be sent our passwords.
    if let Some(folder) = socket.parent()
        && folder.symlink_metadata().is_ok_and(|folder| folder.uid() != rustix::process::geteuid().as_raw())
    {
        return Err(unavailable(format!("{} belongs to another user; set CAVEMAN_HOME to your own", folder.display())));
    }
    let exchange = || {
        let mut stream = UnixStream::connect(&socket)?;
        stream.set_read_timeout(Some(patience))?;
        stream.set_write_timeout(Some(patience))?;
        let mut bytes = Vec::with_capacity(request.len() + 64);
        wire::encode(&Hello { version: VERSION.into(), take_over: false }, limits::REQUEST_BYTES, &mut bytes)?;
        bytes.extend(request);
        // A daemon that refuses us hangs up without reading the rest. Its welcome says so.
        let _ = stream.write_all(&bytes);
        let mut stream = BufReader::new(stream);
        io::Result::Ok(Greeting::Answered(wire::read(&mut stream, limits::REPLY_BYTES)?, stream))
    };
    exchange().or_else(|cause| unanswered(home, &cause))
}

/// Only some failures mean that no daemon is there. After any other, starting one would be wrong.
fn unanswered(home: &Home, cause: &io::Error) -> Result<Greeting, Error> {
    let socket = home.socket();
    match cause.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::ConnectionRefused => Ok(Greeting::Nobody),
        ErrorKind::ConnectionReset | ErrorKind::UnexpectedEof | ErrorKind::InvalidInput => Ok(Greeting::Nobody),
        ErrorKind::WouldBlock | ErrorKind::TimedOut => {
            let pid = std::fs::read_to_string(home.lock()).unwrap_or_default();
            Err(unavailable(format!(
                "the daemon does not answer, and ran nothing; end it with `kill -9 {}`",
                pid.trim()
            )))
        }
        ErrorKind::PermissionDenied => Err(unavailable(format!(
            "connecting to {} was denied: {cause}; if this runs in a sandbox, allow that socket",
            socket.display()
        ))),
        _ => Err(unavailable(format!("{} cannot be used: {cause}; run `browse doctor`", socket.display()))),
    }
}

fn receive(
    mut stream: BufReader<UnixStream>,
    request: &Request,
    pid: u32,
    progress: &mut dyn FnMut(&str),
) -> Result<Reply, Error> {
    // It may wait for its turn, then for a browser, and then run.
    let _ = stream.get_ref().set_read_timeout(Some(request.timeout() * 3 + MARGIN));
    loop {
        match wire::read(&mut stream, limits::REPLY_BYTES) {
            Ok(Answer::Progress(line)) => progress(&line),
            Ok(Answer::Done(outcome)) => {
                if matches!(request.command, Command::Close { .. }) {
                    // A daemon that is about to exit keeps the connection until it has.
                    let _ = io::copy(&mut stream, &mut io::sink());
                }
                return outcome;
            }
            Err(cause) if matches!(cause.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {
                let message =
                    format!("the daemon did not finish the command, which may have run; end it with `kill -9 {pid}`");
                return Err(Error::new(Code::Timeout, message));
            }
            Err(_) => {
                return Err(unavailable(
                    "the daemon stopped during the command, which may or may not have run; take a snapshot before \
                     repeating it",
                ));
            }
        }
    }
}

/// The reply to a command that is not worth starting a daemon for.
fn without_daemon(home: &Home, request: &Request) -> Option<Reply> {
    let has_leftovers = || home.ledger().exists();
    Some(Reply::new(match (&request.command, request.format) {
        // Only a daemon can end what a dead one left.
        (Command::Close { .. }, _) if has_leftovers() => return None,
        (Command::Close { .. }, Format::Json) => r#"{"closed":[]}"#,
        (Command::Close { .. }, Format::Digest) => "",
        (Command::Close { .. }, Format::Text) => "nothing to close",
        (Command::Status, Format::Json) => r#"{"running":false,"browsers":[],"sessions":[]}"#,
        (Command::Status, _) if has_leftovers() => {
            "not running; the next command resumes the sessions that were not closed"
        }
        (Command::Status, _) => "not running",
        _ => return None,
    }))
}

fn unavailable(message: impl Into<String>) -> Error {
    Error::new(Code::DaemonUnavailable, message)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_denied_socket_is_not_taken_for_a_stale_one() {
        let after = |errno| unanswered(&Home::at("/nowhere"), &io::Error::from_raw_os_error(errno));
        assert!(after(libc::EPERM).is_err_and(|error| error.message.contains("sandbox")));
        assert!(matches!(after(libc::ECONNREFUSED), Ok(Greeting::Nobody)));
    }
}
