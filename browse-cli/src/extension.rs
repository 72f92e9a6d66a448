//! Checks the folder of `--extension`, and notes when it was last edited.

use std::fs;
use std::path::Path;
use std::time::SystemTime;

use browse_protocol::{Code, Error, Extension};

use crate::errors::absolute;
use crate::output::one_line;

pub fn at(folder: &Path) -> Result<Extension, Error> {
    let folder = absolute(folder)?;
    if !folder.join("manifest.json").is_file() {
        let name = one_line(&folder.to_string_lossy(), 200);
        return Err(Error::new(
            Code::FileError,
            format!("{name} has no manifest.json; give an unpacked extension's folder"),
        ));
    }
    Ok(Extension { edited: last_edit(&folder), folder })
}

/// Chrome writes `_metadata` itself, and the other folders that are passed over hold tools and not the extension.
fn last_edit(folder: &Path) -> Option<SystemTime> {
    let edited = |entry: fs::DirEntry| {
        let (name, about) = (entry.file_name(), entry.metadata().ok()?);
        match name.to_str() {
            Some(name) if name.starts_with('.') || matches!(name, "_metadata" | "node_modules") => None,
            _ if about.is_dir() => last_edit(&entry.path()),
            _ => about.modified().ok(),
        }
    };
    fs::read_dir(folder).ok()?.flatten().filter_map(edited).max()
}
