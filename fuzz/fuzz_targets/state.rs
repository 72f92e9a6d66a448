//! A storage-state file. One that is accepted can be saved, and is then accepted again.
#![no_main]
#![allow(dead_code, reason = "only the parser of the included file is called")]

#[path = "../../crates/session/src/commands/state/file.rs"]
mod file;

use browse_cdp::cookies::Cookie;
use file::State;

/// What the included file takes from its parent module.
fn web_origin(address: &str) -> Option<String> {
    let url = url::Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    Some(url.origin().ascii_serialization())
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let file = tempfile::NamedTempFile::new().expect("a temporary file");
    let read = |bytes: &[u8]| {
        std::fs::write(file.path(), bytes).expect("a writable file");
        State::read(file.path())
    };
    let Ok(mut state) = read(data) else { return };
    state.cookies = state.cookies.into_iter().map(|stored| Cookie::from(stored).into()).collect();
    let again = read(&serde_json::to_vec(&state).expect("it can be written")).expect("it can be read");
    assert_eq!((again.cookies.len(), again.origins.len()), (state.cookies.len(), state.origins.len()));
});
