//! Processes that a test has started, by their ids.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal};

/// A child that is ended when the test ends.
pub struct Guard(pub Child);

impl Guard {
    /// Starts a server that prints where it listens.
    pub fn with_first_line(command: &mut Command) -> (Self, String) {
        let child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut guard = Self(child.unwrap_or_else(|cause| panic!("this test needs {command:?}: {cause}")));
        let line = BufReader::new(guard.0.stdout.take().expect("stdout is piped")).lines().next();
        (guard, line.and_then(Result::ok).unwrap_or_else(|| panic!("{command:?} printed nothing")))
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        // Unlike a kill, this lets it remove its sockets and end its own children.
        signal(self.0.id() as i32, Signal::TERM);
        let _ = self.0.wait();
    }
}

pub fn signal(pid: i32, signal: Signal) {
    let _ = rustix::process::kill_process(Pid::from_raw(pid).expect("a process id"), signal);
}

/// A zombie does not count: in a container, nobody may ever collect it.
pub fn is_running(pid: i32) -> bool {
    running().iter().any(|(id, _)| *id == pid)
}

/// The id and the command line of every process.
pub(crate) fn running() -> Vec<(i32, String)> {
    let table = Command::new("ps").args(["-axww", "-o", "pid=,stat=,args="]).output().expect("ps runs");
    let row = |line: &str| {
        let (pid, rest) = line.trim_start().split_once(' ')?;
        let (state, arguments) = rest.trim_start().split_once(' ')?;
        (!state.starts_with('Z')).then_some((pid.parse().ok()?, arguments.trim().to_owned()))
    };
    String::from_utf8_lossy(&table.stdout).lines().filter_map(row).collect()
}

/// A virtual display, and the value of `DISPLAY` for it. macOS shows a window on its own screen.
pub fn display() -> (Option<Guard>, String) {
    if cfg!(target_os = "macos") {
        return (None, String::new());
    }
    let (xvfb, number) =
        Guard::with_first_line(Command::new("Xvfb").args(["-displayfd", "1", "-nolisten", "tcp", "-noreset"]));
    (Some(xvfb), format!(":{number}"))
}

/// Returns once the process has ended.
pub fn kill(pid: i32) {
    signal(pid, Signal::KILL);
    crate::eventually("the process ended", || !is_running(pid));
}
