//! What the tests in `suite/` stand on: the real binaries in a home of their own ([`Browse`]), a loopback web server
//! ([`Site`]), a second DevTools client ([`Cdp`]) and a browser that the product did not start ([`OtherBrowser`]).
//!
//! ```ignore
//! let site = Site::new().page("/", "<button onclick='this.remove()'>Go</button>");
//! let browse = Browse::new();
//! let view = browse.ok(&[&site.url("/")]);
//! assert_has(&browse.ok(&["click", &uid(&view, "button", "Go")]), "changed");
//! ```

mod browse;
mod cdp;
mod process;
mod relay;
mod site;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub use browse::{Browse, Output, Run, binary};
pub use cdp::{Cdp, OtherBrowser};
pub use process::{Guard, display, is_running, kill, signal};
pub use relay::Relay;
pub use rustix::process::Signal;
pub use site::{HttpRequest, Response, Site};

/// For anything that must happen. It is only ever used up by a failing test.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// A path from the top of the repository.
pub fn repo(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("").join(path)
}

/// The uid of the first control in `view` that is printed as `[uid] role "name"`.
#[track_caller]
pub fn uid(view: &str, role: &str, name: &str) -> String {
    let label = format!("] {role} \"{name}\"");
    let digits = view.find(&label).and_then(|end| view[..end].rsplit_once('[')).map(|(_, digits)| digits);
    digits.unwrap_or_else(|| panic!("no {role} {name:?} in:\n{view}")).to_owned()
}

/// The last recovery handle in `view`.
#[track_caller]
pub fn handle(view: &str) -> String {
    let start = view.rfind("ccr_").unwrap_or_else(|| panic!("no handle in:\n{view}"));
    view[start..].chars().take_while(|c| c.is_ascii_alphanumeric() || *c == '_').collect()
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is missing from:\n{text}");
}

#[track_caller]
pub fn assert_lacks(text: &str, part: &str) {
    assert!(!text.contains(part), "{part:?} should not be in:\n{text}");
}

/// Waits until `holds`, and fails the test with `what` if it never does.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE / 2;
    while !holds() {
        assert!(Instant::now() < deadline, "it never happened that {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}
