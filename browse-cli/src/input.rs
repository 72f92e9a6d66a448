//! Reads a script or its rows from a file or stdin, in the encodings that editors save.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::Path;

use browse_protocol::{Code, Error, limits, text};

use crate::errors::invalid;
use crate::output::one_line;

pub fn read(path: Option<&Path>) -> Result<String, Error> {
    let bytes = read_bytes(path, limits::SCRIPT_BYTES)?;
    check_size(bytes.len())?;
    text::decode(&bytes).map_err(|why| invalid(format!("{why}; save the script as UTF-8")))
}

/// Stops one byte after `limit`.
pub fn read_bytes(path: Option<&Path>, limit: usize) -> Result<Vec<u8>, Error> {
    let name = path.map_or("stdin".to_owned(), |path| one_line(&path.to_string_lossy(), 200));
    if path.is_none() && io::stdin().is_terminal() {
        return Err(invalid("stdin is a terminal; pipe the text in, or name a file"));
    }
    let (max, mut bytes) = (limit as u64 + 1, Vec::new());
    let read = match path {
        Some(path) => File::open(path).and_then(|file| file.take(max).read_to_end(&mut bytes)),
        None => io::stdin().lock().take(max).read_to_end(&mut bytes),
    };
    read.map_err(|cause| Error::new(Code::FileError, format!("{name} could not be read ({cause}); check the path")))?;
    Ok(bytes)
}

pub fn check_size(bytes: usize) -> Result<(), Error> {
    if bytes > limits::SCRIPT_BYTES {
        return Err(invalid(format!("the script is over the limit of {} bytes; split it", limits::SCRIPT_BYTES)));
    }
    Ok(())
}
