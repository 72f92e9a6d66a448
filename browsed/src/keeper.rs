//! This program as a browser's keeper, and when a keeper that no daemon has come back to ends its browser.

use std::path::Path;
use std::process::ExitCode;

use browse_protocol::Home;

use crate::saved::SavedState;
use crate::server;
use crate::system::FileIdentity;

pub fn run(socket: &Path) -> ExitCode {
    let (socket, idle) = (FileIdentity::of(socket), server::idle_time().ok().flatten());
    // A person may be working in the window.
    let has_window = || {
        let launched = Home::from_env().ok().and_then(|home| SavedState::open(home.sessions_file()).launched());
        launched.is_some_and(|launched| launched.launch.headed)
    };
    let served = browse_cdp::keeper::serve(|alone| {
        !socket.is_unchanged() || (idle.is_some_and(|idle| alone >= idle) && !has_window())
    });
    if served.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
