//! Writes the files that commands make.

use std::fs::{self, File, OpenOptions};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use browse_protocol::NewFile;

use crate::context::CommandContext;
use crate::failure::Refusal;

pub(crate) struct SavedFile {
    pub path: PathBuf,
    pub bytes: usize,
}

/// A file that is being written. Until it is finished, what was at its path stays as it was.
pub(crate) struct Saving {
    /// The file, or the folder that it goes into.
    pub path: PathBuf,
    kind: Kind,
}

enum Kind {
    /// A name of ours never replaces a file.
    InFolder(NewFile),
    /// A path that the user gave is written over, as any tool's output is.
    AtPath(NewFile),
    /// Such as `/dev/null`, which must not be replaced.
    Device(File),
}

impl Saving {
    /// Without a path, in the session's folder for downloads.
    pub fn begin(context: &CommandContext<'_>, path: Option<&Path>) -> Result<Self, Refusal> {
        let is_folder = path.is_none_or(|path| path.as_os_str().as_encoded_bytes().ends_with(b"/") || path.is_dir());
        let path = path.map_or_else(|| context.session.tabs.state.settings().downloads.clone(), Path::to_owned);
        let kind = match fs::metadata(&path) {
            _ if is_folder => NewFile::in_folder(&path).map(Kind::InFolder),
            // Opening a named pipe would wait for its reader.
            Ok(found) if !found.is_file() => {
                OpenOptions::new().write(true).custom_flags(libc::O_NONBLOCK).open(&path).map(Kind::Device)
            }
            old => NewFile::for_path(&path).map(|mut new| {
                let _ = old.and_then(|old| new.file().set_permissions(old.permissions()));
                Kind::AtPath(new)
            }),
        };
        match kind {
            Ok(kind) => Ok(Self { path, kind }),
            Err(cause) => Err(Refusal::CannotWrite { path, cause }),
        }
    }

    pub fn file(&mut self) -> &mut File {
        match &mut self.kind {
            Kind::InFolder(new) | Kind::AtPath(new) => new.file(),
            Kind::Device(file) => file,
        }
    }

    /// `name` is for a file that goes into a folder.
    pub fn finish(self, name: &str, bytes: usize) -> Result<SavedFile, Refusal> {
        let Self { path, kind } = self;
        let kept = match kind {
            Kind::InFolder(new) => new.keep_as_new(name),
            // A network file system may tell of a full disk only now, and a power cut must not cost both versions.
            Kind::AtPath(mut new) => new.file().sync_data().and_then(|()| new.replace(&path)).map(|()| path.clone()),
            Kind::Device(_) => Ok(path.clone()),
        };
        kept.map(|path| SavedFile { path, bytes }).map_err(|cause| Refusal::CannotWrite { path, cause })
    }
}

pub(crate) fn save(
    context: &CommandContext<'_>,
    path: Option<&Path>,
    name: &str,
    mut content: impl io::Read,
) -> Result<SavedFile, Refusal> {
    let mut saving = Saving::begin(context, path)?;
    match io::copy(&mut content, saving.file()) {
        Ok(bytes) => saving.finish(name, bytes as usize),
        Err(cause) => Err(Refusal::CannotWrite { path: saving.path, cause }),
    }
}
