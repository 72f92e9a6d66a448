//! Starts, finds and ends a browser's process group, which may outlive the daemon that started it.
//!
//! The browser leads a process group and inherits a lock on a file that holds its id. That lock, unlike an id that
//! may have been reused, tells a later daemon that the group is still the one that we started.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read};
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use rustix::io::Errno;
use rustix::process::{
    Pid, Signal, WaitOptions, kill_process, kill_process_group, test_kill_process_group, waitpgid, waitpid,
};

/// The descriptor on which the browser inherits the lock file. Higher numbers are used for staging before `dup2`.
const LOCK_FD: i32 = 9;
const PIPE_FDS: [i32; 2] = [3, 4];
const KILL_WAIT: Duration = Duration::from_secs(1);

/// Dropping it kills the browser, unless it was [left running](Self::leave_running).
pub struct Process {
    pid: Pid,
    lock_file: File,
    is_child: bool,
    released: bool,
}

impl Process {
    /// The browser reads calls from the socket `pipe`, and writes replies to it.
    pub(crate) fn spawn(mut command: Command, lock_file: &Path, pipe: OwnedFd) -> io::Result<Self> {
        // A new file, in case a straggler of the last browser still locks the old one.
        let _ = fs::remove_file(lock_file);
        let held = File::options().write(true).create_new(true).mode(0o600).open(lock_file)?;
        held.lock()?;
        let lock_file = File::open(lock_file)?;
        let inherited = ([pipe.try_clone()?, pipe].into_iter().zip(PIPE_FDS).chain([(held.into(), LOCK_FD)]))
            .map(|(fd, place)| Ok((rustix::io::fcntl_dupfd_cloexec(fd, LOCK_FD + 1)?, place)))
            .collect::<io::Result<Vec<_>>>()?;
        let put_in_place = move || {
            for (fd, place) in &inherited {
                // SAFETY: only the child's own table of descriptors changes.
                if unsafe { libc::dup2(fd.as_raw_fd(), *place) } < 0 {
                    return Err(io::Error::last_os_error());
                }
            }
            // The child writes its own pid, so the browser never runs without the file naming it.
            // SAFETY: the descriptor was opened just above.
            let held = unsafe { BorrowedFd::borrow_raw(LOCK_FD) };
            rustix::io::write(held, &rustix::process::getpid().as_raw_nonzero().get().to_be_bytes())?;
            Ok(())
        };
        // SAFETY: the closure makes system calls only, and allocates nothing.
        let child = unsafe { command.process_group(0).pre_exec(put_in_place) }.spawn()?;
        Ok(Self { pid: Pid::from_child(&child), lock_file, is_child: true, released: false })
    }

    /// The browser that an earlier daemon started, if it is still running.
    pub fn from_lock_file(lock_file: &Path) -> Option<Self> {
        let mut lock_file = File::open(lock_file).ok().filter(is_locked)?;
        let mut id = [0; 4];
        lock_file.read_exact(&mut id).ok()?;
        let pid = Some(i32::from_be_bytes(id)).filter(|id| *id > 1).and_then(Pid::from_raw)?;
        Some(Self { pid, lock_file, is_child: false, released: false })
    }

    pub fn id(&self) -> i32 {
        self.pid.as_raw_nonzero().get()
    }

    pub fn is_running(&mut self) -> bool {
        if self.is_child && !matches!(waitpid(Some(self.pid), WaitOptions::NOHANG), Ok(None)) {
            self.is_child = false;
        }
        self.is_child || is_locked(&self.lock_file)
    }

    /// Asks the browser to write its profile and exit.
    pub fn terminate(&mut self) {
        if self.is_running() {
            let _ = kill_process(self.pid, Signal::TERM);
        }
    }

    /// For a successor to take over.
    pub fn leave_running(mut self) {
        self.released = true;
    }

    /// Gives the browser `grace` to exit by itself, then kills what is left. True if it did exit by itself.
    pub async fn end(mut self, grace: Duration) -> bool {
        let was_running = self.is_running();
        let exited = poll(grace, || !self.is_running()).await;
        // The id of a group that ended long ago may be somebody else's by now.
        if was_running {
            let _ = kill_process_group(self.pid, Signal::KILL);
            poll(KILL_WAIT, || self.group_is_gone()).await;
        }
        self.released = true;
        exited
    }

    fn group_is_gone(&mut self) -> bool {
        loop {
            match waitpgid(self.pid, WaitOptions::NOHANG) {
                Ok(Some(_)) => {}
                Err(Errno::CHILD) => return test_kill_process_group(self.pid).is_err(),
                Ok(None) | Err(_) => return false,
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if !self.released && self.is_running() {
            let _ = kill_process_group(self.pid, Signal::KILL);
        }
    }
}

fn is_locked(lock_file: &File) -> bool {
    let attempt = lock_file.try_lock_shared();
    let _ = lock_file.unlock();
    matches!(attempt, Err(TryLockError::WouldBlock))
}

/// Polls, because there is no portable way to wait for a process that is not our child.
async fn poll(time_limit: Duration, mut done: impl FnMut() -> bool) -> bool {
    let deadline = Instant::now() + time_limit;
    while !done() {
        if Instant::now() >= deadline {
            return false;
        }
        tokio::time::sleep(Duration::from_millis(2)).await;
    }
    true
}
