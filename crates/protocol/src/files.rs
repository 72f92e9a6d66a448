//! Private folders, and files that appear whole or not at all.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, Seek, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::{Access, AtFlags, CWD};
use tempfile::TempPath;

const MAX_NAME_SUFFIX: u32 = 10_000;

/// Makes `path` a folder that only this user can enter, and refuses one that belongs to somebody else.
pub fn private_dir(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)?;
    let user = rustix::process::geteuid().as_raw();
    let folder = fs::metadata(path)?;
    // The owner of a symlink could point it elsewhere later.
    if folder.uid() != user || fs::symlink_metadata(path)?.uid() != user {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it belongs to another user"));
    }
    if folder.mode() & 0o077 != 0 {
        fs::set_permissions(path, Permissions::from_mode(0o700))?;
    }
    Ok(())
}

/// A file that has no name until it is whole, so that neither a failure nor a kill leaves a part of it behind. Only
/// this user can read it.
pub struct NewFile {
    file: File,
    folder: PathBuf,
}

impl NewFile {
    /// In a folder that is made if need be. Finish it with [`Self::keep_as_new`].
    pub fn in_folder(folder: &Path) -> io::Result<Self> {
        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        Self::in_existing(folder)
    }

    /// Finish it with [`Self::replace`]. A symlink at `path` stays, and the file that it leads to is replaced.
    pub fn for_path(path: &Path) -> io::Result<Self> {
        if path.exists() {
            // Renaming would get past a file's own protection.
            rustix::fs::access(path, Access::WRITE_OK)?;
        }
        Self::in_existing(resolved(path).parent().unwrap_or(Path::new("/")))
    }

    fn in_existing(folder: &Path) -> io::Result<Self> {
        let file = tempfile::tempfile_in(folder)?;
        // Some file systems have no modes.
        let _ = file.set_permissions(Permissions::from_mode(0o600));
        Ok(Self { file, folder: folder.to_owned() })
    }

    pub fn file(&mut self) -> &mut File {
        &mut self.file
    }

    pub fn replace(self, path: &Path) -> io::Result<()> {
        Ok(self.named()?.persist(resolved(path))?)
    }

    /// Calls it `name`, or `name-2` and so on where that is taken.
    pub fn keep_as_new(self, name: &str) -> io::Result<PathBuf> {
        let folder = self.folder.clone();
        rename_to_new(self.named()?, &folder, name).map_err(|failed| failed.error)
    }

    /// Only Linux can give an open file a name. Elsewhere it is copied.
    fn named(mut self) -> io::Result<TempPath> {
        let mut builder = tempfile::Builder::new();
        builder.prefix(".browse-");
        let open = format!("/proc/self/fd/{}", self.file.as_raw_fd());
        let link = |name: &Path| Ok(rustix::fs::linkat(CWD, &open, CWD, name, AtFlags::SYMLINK_FOLLOW)?);
        if let Ok(linked) = builder.make_in(&self.folder, link) {
            return Ok(linked.into_temp_path());
        }
        let mut copy = builder.tempfile_in(&self.folder)?;
        self.file.rewind()?;
        io::copy(&mut self.file, &mut copy)?;
        let _ = copy.as_file().set_permissions(self.file.metadata()?.permissions());
        Ok(copy.into_temp_path())
    }
}

fn resolved(path: &Path) -> PathBuf {
    fs::canonicalize(path).or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.to_owned())
}

fn rename_to_new(mut file: TempPath, folder: &Path, name: &str) -> Result<PathBuf, tempfile::PathPersistError> {
    let (stem, extension) = name.split_at(name.find('.').unwrap_or(name.len()));
    for number in 1..=MAX_NAME_SUFFIX {
        let path = folder.join(if number == 1 { name.to_owned() } else { format!("{stem}-{number}{extension}") });
        match file.persist_noclobber(&path) {
            Err(failed) if failed.error.kind() == io::ErrorKind::AlreadyExists => file = failed.path,
            renamed => return renamed.map(|()| path),
        }
    }
    let error = io::Error::other(format!("{MAX_NAME_SUFFIX} files there have its name already"));
    Err(tempfile::PathPersistError { error, path: file })
}

/// Moves a finished file into `folder` under a name that is free, as [`NewFile::keep_as_new`] does. If that fails, the
/// file is deleted.
pub fn move_to_new(file: &Path, folder: &Path, name: &str) -> io::Result<PathBuf> {
    let file = TempPath::try_from_path(file)?;
    let mut copy = NewFile::in_folder(folder)?;
    fs::set_permissions(&file, Permissions::from_mode(0o600))?;
    rename_to_new(file, folder, name).or_else(|failed| {
        // The folder is on another file system.
        io::copy(&mut File::open(&failed.path)?, copy.file())?;
        copy.keep_as_new(name)
    })
}

/// Replaces `path` with a [`NewFile`]. The folder must exist.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut new = NewFile::for_path(path)?;
    new.file().write_all(bytes)?;
    new.replace(path)
}

/// This program, to start a child of the same release. On Linux it still leads there after an upgrade has replaced
/// the file.
pub fn own_executable() -> io::Result<PathBuf> {
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { std::env::current_exe() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_has_no_name_until_it_is_whole_and_a_symlink_stays() {
        let folder = tempfile::tempdir().unwrap();
        let (real, link) = (folder.path().join("real"), folder.path().join("link"));
        fs::write(&real, "old").unwrap();
        std::os::unix::fs::symlink(&real, &link).unwrap();
        let mut new = NewFile::for_path(&link).unwrap();
        new.file().write_all(b"new").unwrap();
        assert_eq!((folder.path().read_dir().unwrap().count(), fs::read(&real).unwrap()), (2, b"old".into()));
        new.replace(&link).unwrap();
        assert_eq!((folder.path().read_dir().unwrap().count(), fs::read(&real).unwrap()), (2, b"new".into()));
        assert!(link.is_symlink());
        assert_eq!(
            NewFile::in_folder(folder.path()).unwrap().keep_as_new("real").unwrap(),
            folder.path().join("real-2")
        );
    }
}
