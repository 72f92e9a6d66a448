//! What arrives on the daemon's socket. A request that is read can be sent again, and is then the same.
#![no_main]

use browse_protocol::{Answer, Request, wire};

const LIMIT: usize = 1 << 20;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let _ = wire::read::<wire::Hello>(&mut &data[..], LIMIT);
    let frame = [&(data.len() as u32).to_be_bytes(), data].concat();
    let _ = wire::read::<Answer>(&mut &frame[..], LIMIT);
    let Ok(request) = wire::read::<Request>(&mut &frame[..], LIMIT) else { return };
    assert!(request.timeout() <= browse_protocol::limits::MAX_TIMEOUT);
    let mut sent = Vec::new();
    wire::encode(&request, LIMIT, &mut sent).expect("it can be written");
    assert_eq!(wire::read::<Request>(&mut &sent[..], LIMIT).expect("it can be read").command, request.command);
});
