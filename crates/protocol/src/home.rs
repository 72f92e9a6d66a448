//! Where everything lives on disk: under `browse/` in the Caveman home, which we share with other programs.

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};

use rustix::fs::Access;
use rustix::io::Errno;

use crate::{Code, Error, private_dir, sandbox};

/// `sun_path` holds 104 bytes on macOS and 108 on Linux, the final NUL included.
const SOCKET_PATH_BYTES: usize = 103;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Home {
    root: PathBuf,
    dir: PathBuf,
    /// The usual home, if this one stands in for it.
    unwritable: Option<PathBuf>,
}

impl Home {
    /// `CAVEMAN_HOME`, or `~/.caveman`, or a folder for temporary files where a sandbox keeps us from writing to that.
    pub fn from_env() -> Result<Self, Error> {
        let home = match std::env::var_os("CAVEMAN_HOME").filter(|value| !value.is_empty()) {
            Some(root) => std::path::absolute(root).ok().map(Self::at),
            None => directories::BaseDirs::new().map(|dirs| Self::at(dirs.home_dir().join(".caveman")).or_stand_in()),
        };
        home.ok_or_else(|| {
            Error::new(Code::InvalidArguments, "no home folder could be found; set CAVEMAN_HOME to an absolute path")
        })
    }

    fn or_stand_in(self) -> Self {
        let nearest = self
            .dir
            .ancestors()
            .map(|folder| rustix::fs::access(folder, Access::WRITE_OK))
            .find(|access| *access != Err(Errno::NOENT));
        let is_denied = match nearest {
            Some(Err(Errno::ROFS | Errno::PERM)) => true,
            // Otherwise it is a matter of the folder's owner, which the user should hear of.
            Some(Err(Errno::ACCESS)) => sandbox::is_announced(),
            _ => false,
        };
        // A daemon that runs outside the sandbox does the writing itself.
        if !is_denied || UnixStream::connect(self.socket()).is_ok() {
            return self;
        }
        let root = std::env::temp_dir().join(format!("caveman-{}", rustix::process::geteuid().as_raw()));
        if private_dir(&root).is_ok() { Self { unwritable: Some(self.root), ..Self::at(root) } } else { self }
    }

    /// Says that this home stands in for the usual one, if it does.
    pub fn stand_in_note(&self) -> Option<String> {
        let (usual, used) = (self.unwritable.as_ref()?.display(), self.root.display());
        Some(format!("{usual} cannot be written in {}, so {used} is used, which has its own logins", sandbox::name()))
    }

    /// The home whose `CAVEMAN_HOME` is the absolute path `root`.
    pub fn at(root: impl Into<PathBuf>) -> Self {
        let root = root.into();
        Self { dir: root.join("browse"), root, unwritable: None }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// `browse/` under the root. Nothing else in the root belongs to us.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// The SQLite file.
    pub fn store(&self) -> PathBuf {
        self.dir.join("store.db")
    }

    pub fn downloads(&self) -> PathBuf {
        self.dir.join("downloads")
    }

    /// Where `run --csv` notes which rows it has done.
    pub fn jobs(&self) -> PathBuf {
        self.dir.join("jobs")
    }

    /// Locked by the daemon for as long as it lives.
    pub fn lock(&self) -> PathBuf {
        self.dir.join("daemon.lock")
    }

    pub fn log(&self) -> PathBuf {
        self.dir.join("daemon.log")
    }

    pub fn profile(&self) -> PathBuf {
        self.dir.join("profile")
    }

    /// The launched browser, and each session's tabs and restrictions, saved for the next daemon. The file exists only
    /// while there is a session or a browser to close.
    pub fn sessions_file(&self) -> PathBuf {
        self.dir.join("sessions.json")
    }

    /// Holds the launched browser's pid, and is locked for as long as that browser runs.
    pub fn browser_lock(&self) -> PathBuf {
        self.dir.join("browser.held")
    }

    /// The daemon's socket.
    pub fn socket(&self) -> PathBuf {
        self.socket_named("daemon.sock", "sock")
    }

    /// Where the launched browser's keeper serves its websocket.
    pub fn keeper_socket(&self) -> PathBuf {
        self.socket_named("keeper.sock", "keeper")
    }

    /// In [`Self::dir`], unless that is too long for a socket address.
    fn socket_named(&self, name: &str, extension_elsewhere: &str) -> PathBuf {
        // Paths that reach the same home through symlinks share one lock, so they must share their sockets too.
        let socket = canonicalize_existing(&self.dir).join(name);
        if socket.as_os_str().len() <= SOCKET_PATH_BYTES {
            return socket;
        }
        // Not TMPDIR: clients of one daemon may disagree about it.
        format!("/tmp/browse-{}/{}.{extension_elsewhere}", rustix::process::geteuid().as_raw(), self.id()).into()
    }

    /// A hash of the home's path, to name the few files that live outside it. It must stay the same in every release.
    pub fn id(&self) -> String {
        let fnv1a = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3);
        format!(
            "{:016x}",
            canonicalize_existing(&self.dir).as_os_str().as_bytes().iter().fold(0xcbf2_9ce4_8422_2325, fnv1a)
        )
    }
}

/// Resolves symlinks in the part of `path` that exists.
fn canonicalize_existing(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => canonicalize_existing(parent).join(name),
        _ => path.to_owned(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_home_gets_a_short_socket_of_its_own() {
        let long = |name: &str| Home::at(format!("/nowhere/{}", name.repeat(120))).socket();
        assert!(long("a").as_os_str().len() <= SOCKET_PATH_BYTES);
        assert_ne!(long("a"), long("b"));
        assert_eq!(Home::at("/nowhere").socket(), Path::new("/nowhere/browse/daemon.sock"));
    }
}
