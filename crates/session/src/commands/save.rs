//! Writes the files that commands make.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use browse_page::create_unique;

use crate::context::CommandContext;
use crate::failure::Refusal;

pub(crate) struct SavedFile {
    pub path: PathBuf,
    pub bytes: usize,
}

pub(crate) fn save(
    context: &CommandContext<'_>,
    path: Option<&Path>,
    name: &str,
    mut bytes: &[u8],
) -> Result<SavedFile, Refusal> {
    save_from(context, path, name, &mut bytes)
}

/// A path that the user gave is written over, as any tool's output is. A name of ours never replaces a file.
pub(crate) fn save_from(
    context: &CommandContext<'_>,
    path: Option<&Path>,
    name: &str,
    content: &mut impl io::Read,
) -> Result<SavedFile, Refusal> {
    let folder = context.session.tabs.state.settings().downloads.clone();
    let opened = match path {
        Some(path) if !is_folder(path) => create(path).map(|file| (path.to_owned(), file)),
        _ => create_unique(path.unwrap_or(&folder), name),
    };
    let written = opened.and_then(|(path, mut file)| {
        let bytes = io::copy(content, &mut file)? as usize;
        file.flush().map(|()| SavedFile { path, bytes })
    });
    written.map_err(|cause| Refusal::CannotWrite { path: path.unwrap_or(&folder).to_owned(), cause })
}

fn is_folder(path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().ends_with(b"/") || fs::metadata(path).is_ok_and(|found| found.is_dir())
}

fn create(path: &Path) -> io::Result<File> {
    // Opening a named pipe would wait for its reader.
    OpenOptions::new().write(true).create(true).truncate(true).mode(0o600).custom_flags(libc::O_NONBLOCK).open(path)
}
