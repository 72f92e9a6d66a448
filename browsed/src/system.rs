//! Process-level set-up: inherited descriptors, limits, child processes and the allocator.

use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustix::fs::Mode;
use rustix::process::{Resource, Rlimit, WaitOptions};

/// Must run before any file is opened or thread started.
pub fn prepare() {
    // Chrome inherits it, so its profile and downloads are private too.
    rustix::process::umask(Mode::from_raw_mode(0o077));
    // Close inherited descriptors. A caller that waits for EOF on a leaked pipe would hang until the daemon exits.
    let open = fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let open: Vec<i32> = open.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    for descriptor in open.into_iter().filter(|descriptor| *descriptor > 2) {
        // SAFETY: nothing in this process owns a descriptor yet.
        unsafe { libc::close(descriptor) };
    }
    // SAFETY: no handler is installed. With the signal ignored, a write past the file size limit fails instead of
    // killing the process.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
    let _ = std::env::set_current_dir("/");
    let files = rustix::process::getrlimit(Resource::Nofile);
    let current = files.current.map(|current| current.max(files.maximum.unwrap_or(u64::MAX).min(8192)));
    let _ = rustix::process::setrlimit(Resource::Nofile, Rlimit { current, ..files });

    // Chrome's helper processes outlive it briefly. As their subreaper we can wait for them, and leave no zombies.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
    // By default glibc raises this threshold to the largest block freed so far, and then never returns the memory of
    // later trees to the system.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it only sets a parameter of the allocator.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 4 << 20)
    };
}

pub fn close_stdout() {
    let _ = File::options().write(true).open("/dev/null").map(rustix::stdio::dup2_stdout);
}

/// Collects the children that have ended. True if none is left.
pub fn reap() -> bool {
    loop {
        match rustix::process::wait(WaitOptions::NOHANG) {
            Ok(Some(_)) => {}
            Ok(None) => return false,
            Err(_) => return true,
        }
    }
}

pub fn release_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it only releases pages that are free.
    unsafe {
        libc::malloc_trim(0)
    };
}

/// A path's device and inode at one moment, to detect later that the file was deleted or replaced.
pub struct FileIdentity {
    path: PathBuf,
    identity: Option<(u64, u64)>,
}

impl FileIdentity {
    pub fn of(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        Self { identity: identity(&path), path }
    }

    pub fn is_unchanged(&self) -> bool {
        identity(&self.path) == self.identity
    }

    /// True if another file now has its path.
    pub fn is_replaced(&self) -> bool {
        identity(&self.path).is_some_and(|now| Some(now) != self.identity)
    }
}

fn identity(path: &Path) -> Option<(u64, u64)> {
    fs::metadata(path).ok().map(|file| (file.dev(), file.ino()))
}
