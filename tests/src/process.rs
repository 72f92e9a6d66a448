//! Processes that a test has started, by their ids.

use std::process::{Child, Command};

use rustix::process::{Pid, Signal};

/// A child that is killed when the test ends.
pub struct Guard(pub Child);

impl Drop for Guard {
    fn drop(&mut self) {
        let _ = self.0.kill();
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
