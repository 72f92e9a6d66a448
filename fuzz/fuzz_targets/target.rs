//! A target as typed. It is printed in a form that reads back as the same target.
#![no_main]

use browse_protocol::{Target, limits};

libfuzzer_sys::fuzz_target!(|typed: &str| {
    let Ok(target) = Target::parse(typed) else { return };
    let printed = target.to_string();
    if printed.len() <= limits::QUERY_BYTES {
        assert_eq!(Target::parse(&printed).ok(), Some(target), "printed as {printed:?}");
    }
});
