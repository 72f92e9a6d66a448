//! The daemon's own process: what it inherits, its orphans, its memory and its executable.

use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustix::fs::Mode;
use rustix::process::{Resource, Rlimit, WaitOptions};

/// Must run before any file is opened or thread started.
pub fn prepare() {
    // Chrome inherits it, so its profile and downloads are private too.
    rustix::process::umask(Mode::from_raw_mode(0o077));
    // Whoever waits for the end of a pipe that our caller leaked would otherwise wait for ours.
    let open = fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let open: Vec<i32> = open.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    for descriptor in open.into_iter().filter(|descriptor| *descriptor > 2) {
        // SAFETY: nothing in this process owns a descriptor yet.
        unsafe { libc::close(descriptor) };
    }
    // SAFETY: no handler is installed. A write past a quota then fails, where it would have ended the process.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
    let _ = std::env::set_current_dir("/");
    let files = rustix::process::getrlimit(Resource::Nofile);
    let current = files.current.map(|current| current.max(files.maximum.unwrap_or(u64::MAX).min(8192)));
    let _ = rustix::process::setrlimit(Resource::Nofile, Rlimit { current, ..files });

    // Chrome's helpers outlive it for a moment. As their parent we can wait for them, and leave no zombie.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
    // Left alone, glibc raises this to the largest block freed so far, and keeps later trees' memory for good.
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

pub fn give_back_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it only releases pages that are free.
    unsafe {
        libc::malloc_trim(0)
    };
}

/// A file as it was when we first saw it.
pub struct Witness {
    path: PathBuf,
    identity: Option<(u64, u64)>,
}

impl Witness {
    pub fn of(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        Self { identity: identity(&path), path }
    }

    pub fn is_intact(&self) -> bool {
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
