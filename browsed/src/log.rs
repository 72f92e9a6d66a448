//! The daemon's bounded log. It gets events and error codes, never a message, an address or a page's text.

use std::fmt;
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::time::SystemTime;

use browse_protocol::limits;
use parking_lot::Mutex;

static PATH: Mutex<Option<PathBuf>> = Mutex::new(None);

macro_rules! log {
    ($($words:tt)*) => { $crate::log::write(format_args!($($words)*)) };
}
pub(crate) use log;

pub fn start(path: PathBuf) {
    *PATH.lock() = Some(path);
    // A panic's own message may quote a page.
    std::panic::set_hook(Box::new(|panic| {
        log!("panic at {}", panic.location().map(ToString::to_string).unwrap_or_default());
    }));
    log!("started, version {}", browse_protocol::wire::VERSION);
}

/// Write errors are ignored, so that they never fail a command.
pub fn write(event: fmt::Arguments<'_>) {
    let line = format!("{} [{}] {event}\n", humantime::format_rfc3339_millis(SystemTime::now()), std::process::id());
    let path = PATH.lock();
    let Some(path) = &*path else { return };
    if fs::metadata(path).is_ok_and(|log| log.len() + line.len() as u64 > limits::LOG_BYTES as u64) {
        let _ = fs::rename(path, path.with_extension("log.1"));
    }
    let _ = File::options().append(true).create(true).open(path).and_then(|mut log| log.write_all(line.as_bytes()));
}
