//! A message from the browser: its envelope, and an event's parameters.
#![no_main]
#![allow(dead_code, reason = "only the parsers of the included files are called")]

#[path = "../../crates/cdp/src/envelope.rs"]
mod envelope;
#[path = "../../crates/cdp/src/error.rs"]
mod error;
#[path = "../../crates/cdp/src/events/mod.rs"]
mod events;
#[path = "../../crates/cdp/src/raw.rs"]
mod raw;
#[path = "../../crates/cdp/src/types.rs"]
mod types;

use envelope::Message;
use error::CdpError;
use events::{Event, EventKind};
use raw::Raw;

fn open(bytes: Vec<u8>) {
    match envelope::open(bytes) {
        Message::Reply { result: Ok(raw), .. } => drop(raw.parse::<serde_json::Value>()),
        Message::Event { event, .. } => match event.decode() {
            EventKind::ConsoleCalled(call) => call.args.iter().for_each(|argument| drop(argument.summary())),
            EventKind::ExceptionThrown(thrown) => drop(thrown.exception_details.message()),
            EventKind::FrameNavigated(navigated) => drop(navigated.frame.full_url()),
            _ => {}
        },
        _ => {}
    }
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    open(data.to_vec());
    // A large reply is sliced and not parsed. A tab marks where to pad.
    if let Some(at) = data.iter().position(|&byte| byte == b'\t') {
        open([&data[..at], &[b' '; 64 * 1024], &data[at..]].concat());
    }
});
