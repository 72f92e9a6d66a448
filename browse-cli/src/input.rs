//! Reads a script from a file or stdin, in the encodings that editors save.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::Path;

use browse_protocol::{Code, Error, limits};

use crate::invalid;
use crate::output::one_line;

pub fn read(path: Option<&Path>) -> Result<String, Error> {
    let name = path.map_or("stdin".to_owned(), |path| one_line(&path.to_string_lossy(), 200));
    if path.is_none() && io::stdin().is_terminal() {
        return Err(invalid("stdin is a terminal; pipe the script in, or name a file"));
    }
    let max = limits::SCRIPT_BYTES as u64 + 1;
    let mut bytes = Vec::new();
    let read = match path {
        Some(path) => File::open(path).and_then(|file| file.take(max).read_to_end(&mut bytes)),
        None => io::stdin().lock().take(max).read_to_end(&mut bytes),
    };
    read.map_err(|cause| Error::new(Code::FileError, format!("{name} could not be read ({cause}); check the path")))?;
    check_size(bytes.len())?;
    decode(&bytes)
}

pub fn check_size(bytes: usize) -> Result<(), Error> {
    if bytes > limits::SCRIPT_BYTES {
        return Err(invalid(format!("the script is over the limit of {} bytes; split it", limits::SCRIPT_BYTES)));
    }
    Ok(())
}

fn decode(bytes: &[u8]) -> Result<String, Error> {
    // PowerShell's `>` writes UTF-16.
    let (units, unit): (_, fn([u8; 2]) -> u16) = match bytes {
        [0xff, 0xfe, rest @ ..] => (rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => (rest, u16::from_be_bytes),
        [1..=255, 0, ..] => (bytes, u16::from_le_bytes),
        [0, 1..=255, ..] => (bytes, u16::from_be_bytes),
        _ => return utf8(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)),
    };
    let (pairs, odd) = units.as_chunks();
    let text = char::decode_utf16(pairs.iter().copied().map(unit)).collect::<Result<String, _>>().ok();
    text.filter(|text| odd.is_empty() && !text.contains('\0'))
        .ok_or_else(|| invalid("the script is not text; save it as UTF-8"))
}

fn utf8(bytes: &[u8]) -> Result<String, Error> {
    str::from_utf8(bytes).map(str::to_owned).map_err(|error| {
        let line = 1 + bytes.iter().take(error.valid_up_to()).filter(|byte| **byte == b'\n').count();
        invalid(format!("line {line} is not UTF-8; save the script as UTF-8"))
    })
}
