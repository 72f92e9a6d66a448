//! A piece of JSON exactly as the browser sent it.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use serde::de::DeserializeOwned;

use crate::CdpError;

/// A reply's `result` or an event's `params`. Clones share the bytes of the message that it came in.
#[derive(Clone)]
pub struct Raw {
    message: Arc<Vec<u8>>,
    range: Range<usize>,
}

impl Raw {
    pub(crate) fn within(message: Vec<u8>, range: Option<Range<usize>>) -> Self {
        match range {
            Some(range) => Self { message: Arc::new(message), range },
            None => b"{}".to_vec().into(),
        }
    }

    pub fn bytes(&self) -> &[u8] {
        self.message.get(self.range.clone()).unwrap_or_default()
    }

    /// Lone surrogates, which Chrome passes on and serde_json rejects, are read as U+FFFD.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, CdpError> {
        serde_json::from_slice(self.bytes())
            .or_else(|_| serde_json::from_slice(&replace_invalid_unicode(self.bytes())))
            .map_err(|error| CdpError::Malformed(error.to_string()))
    }
}

impl From<Vec<u8>> for Raw {
    fn from(bytes: Vec<u8>) -> Self {
        Self { range: 0..bytes.len(), message: Arc::new(bytes) }
    }
}

impl AsRef<[u8]> for Raw {
    fn as_ref(&self) -> &[u8] {
        self.bytes()
    }
}

impl fmt::Debug for Raw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Raw({} bytes)", self.range.len())
    }
}

/// A copy of `json` with U+FFFD for each lone surrogate and each byte that is not UTF-8.
fn replace_invalid_unicode(json: &[u8]) -> Vec<u8> {
    let mut json = String::from_utf8_lossy(json).into_owned().into_bytes();
    let mut at = 0;
    while let Some(offset) = json.get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += offset;
        at += match (code_unit(&json, at), code_unit(&json, at + 6)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => 12,
            (Some(0xD800..=0xDFFF), _) => {
                json[at..at + 6].copy_from_slice(br"\ufffd");
                6
            }
            _ => 2,
        };
    }
    json
}

fn code_unit(json: &[u8], at: usize) -> Option<u16> {
    let digits = json.get(at..at + 6)?.strip_prefix(br"\u")?;
    u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_utf16_is_read_lossily(units in prop::collection::vec(prop_oneof![0xD7FEu16..0xE002, any::<u16>()], 0..8)) {
            let escaped: String = units.iter().map(|unit| format!("\\u{unit:04x}")).collect();
            let raw = Raw::from(format!(r#""\\ud83d{escaped}""#).into_bytes());
            prop_assert_eq!(raw.parse::<String>()?, format!(r"\ud83d{}", String::from_utf16_lossy(&units)));
        }
    }
}
