//! A key chord as typed. Every key that it presses is released.
#![no_main]
#![allow(dead_code, reason = "only the parser of the included file is called")]

#[path = "../../crates/page/src/input/keys.rs"]
mod keys;
#[path = "../../crates/page/src/input/mac_commands.rs"]
mod mac_commands;
#[path = "../../crates/page/src/input/modifier_bits.rs"]
mod modifier_bits;

libfuzzer_sys::fuzz_target!(|typed: &str| {
    let Ok(chord) = keys::Chord::parse(typed) else { return };
    let events = chord.events();
    assert_eq!(2 * events.iter().filter(|event| event["type"] == "keyUp").count(), events.len(), "{events:?}");
});
