//! The socket's framing and handshake. A frame is a 4-byte big-endian length and that many bytes of JSON.
//!
//! The client writes a [`Hello`] and its request together. The daemon writes a [`Welcome`] and then, only if that
//! accepted the request, its answers. So a command takes one round trip, and one that was not accepted has not run.
//! The framing, `Hello` and `Welcome` are how different releases recognise each other: they may only gain fields.

use std::io::{self, Read};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Error;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hello {
    pub version: String,
    /// Sent by a new daemon, with no request after it, to ask this one to exit and leave its browser and sessions.
    #[serde(default)]
    pub take_over: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Welcome {
    pub version: String,
    pub pid: u32,
    /// False when the daemon is of another version, has been replaced on disk, or is shutting down.
    pub accepted: bool,
}

/// The line that a new daemon writes to stdout: `Ok` if some daemon now serves this home, or why none can.
pub type Ready = Result<(), Error>;

/// Appends one frame to `out`.
pub fn encode(message: &impl Serialize, limit: usize, out: &mut Vec<u8>) -> io::Result<()> {
    let body = serde_json::to_vec(message)?;
    let header = u32::try_from(body.len()).map_err(|_| too_large(limit))?.to_be_bytes();
    body_length(header, limit)?;
    out.extend(header);
    out.extend(body);
    Ok(())
}

/// The length that a frame's header announces, if it is within `limit`.
pub fn body_length(header: [u8; 4], limit: usize) -> io::Result<usize> {
    usize::try_from(u32::from_be_bytes(header)).ok().filter(|length| *length <= limit).ok_or_else(|| too_large(limit))
}

/// Reads one frame. Memory grows with the bytes that arrive, not with the length that is announced.
pub fn read<T: DeserializeOwned>(from: &mut impl Read, limit: usize) -> io::Result<T> {
    let mut header = [0; 4];
    from.read_exact(&mut header)?;
    let length = body_length(header, limit)?;
    let mut body = Vec::new();
    if from.take(length as u64).read_to_end(&mut body)? < length {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(serde_json::from_slice(&body)?)
}

fn too_large(limit: usize) -> io::Error {
    io::Error::new(io::ErrorKind::FileTooLarge, format!("the message is over {limit} bytes"))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::{Answer, Request};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn frames_come_back_in_order(texts: Vec<String>) {
            let answers: Vec<_> = texts.into_iter().map(Answer::Progress).collect();
            let mut bytes = Vec::new();
            for answer in &answers {
                encode(answer, 4096, &mut bytes)?;
            }
            let mut rest = bytes.as_slice();
            for answer in &answers {
                prop_assert_eq!(&read::<Answer>(&mut rest, 4096)?, answer);
            }
            prop_assert!(rest.is_empty());
        }

        #[test]
        fn a_cut_frame_is_never_taken_for_a_whole_one(number: u64, cut: prop::sample::Index) {
            let mut bytes = Vec::new();
            encode(&number, 64, &mut bytes)?;
            let error = read::<u64>(&mut &bytes[..cut.index(bytes.len())], 64).unwrap_err();
            prop_assert_eq!(error.kind(), io::ErrorKind::UnexpectedEof);
        }

        #[test]
        fn noise_is_an_error(length in 0u32..200, noise: Vec<u8>) {
            let bytes = [&length.to_be_bytes()[..], &noise].concat();
            prop_assert!(read::<Request>(&mut bytes.as_slice(), 100).is_err());
        }
    }

    #[test]
    fn the_limit_holds_on_both_sides() {
        assert_eq!(encode(&"12345", 6, &mut Vec::new()).unwrap_err().kind(), io::ErrorKind::FileTooLarge);
        assert_eq!(read::<String>(&mut &[0xff; 4][..], 6).unwrap_err().kind(), io::ErrorKind::FileTooLarge);
    }
}
