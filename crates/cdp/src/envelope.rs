//! Parses the envelope of a CDP message without copying its payload.

use std::ops::Range;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::{CdpError, Event, Raw};

/// From this size on, a reply with Chrome's usual field order is sliced by its prefix and suffix instead of parsed.
const LARGE: usize = 64 * 1024;

#[derive(Debug)]
pub(crate) enum Message {
    Reply {
        id: u64,
        result: Result<Raw, CdpError>,
    },
    Event {
        session: String,
        event: Event,
    },
    /// It may have been the reply to any call.
    Unreadable(CdpError),
    /// An event that could not be read.
    Dropped,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Fields<'a> {
    id: Option<u64>,
    method: Option<String>,
    session_id: Option<String>,
    #[serde(borrow)]
    result: Option<&'a RawValue>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
    #[serde(borrow)]
    error: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Failure {
    code: i64,
    message: String,
    data: serde_json::Value,
}

pub(crate) fn open(bytes: Vec<u8>) -> Message {
    if bytes.len() >= LARGE
        && let Some((id, range)) = slice_result(&bytes)
    {
        return Message::Reply { id, result: Ok(Raw::within(bytes, Some(range))) };
    }
    let fields: Fields = match serde_json::from_slice(&bytes) {
        Ok(fields) => fields,
        Err(_) if str::from_utf8(&bytes).is_err() => return open(String::from_utf8_lossy(&bytes).into_owned().into()),
        Err(error) => return failed(&bytes, CdpError::Malformed(error.to_string())),
    };
    let range = |member: &RawValue| {
        let start = member.get().as_ptr().addr() - bytes.as_ptr().addr();
        start..start + member.get().len()
    };
    let (result, params, error) = (fields.result.map(range), fields.params.map(range), fields.error.map(range));
    match (fields.id, fields.method, fields.session_id.unwrap_or_default()) {
        (Some(id), ..) if error.is_some() => Message::Reply { id, result: Err(remote(&Raw::within(bytes, error))) },
        (Some(id), ..) => Message::Reply { id, result: Ok(Raw::within(bytes, result)) },
        (None, Some(method), session) => {
            Message::Event { session, event: Event { method, params: Raw::within(bytes, params) } }
        }
        // Chrome answers so, with no id, when it could not read a call.
        (None, None, _) if error.is_some() => Message::Unreadable(remote(&Raw::within(bytes, error))),
        (None, None, _) => Message::Dropped,
    }
}

/// Routes `error` for a truncated or malformed message, using the id at its start if there is one.
pub(crate) fn failed(start: &[u8], error: CdpError) -> Message {
    match leading_id(start) {
        Some((id, _)) => Message::Reply { id, result: Err(error) },
        None if start.starts_with(br#"{"method":"#) => Message::Dropped,
        None => Message::Unreadable(error),
    }
}

fn remote(error: &Raw) -> CdpError {
    match error.parse::<Failure>() {
        Ok(Failure { code, message, data }) => match data.as_str() {
            Some(data) => CdpError::remote(code, format!("{message}: {data}")),
            None => CdpError::remote(code, message),
        },
        Err(error) => error,
    }
}

pub(crate) fn leading_id(bytes: &[u8]) -> Option<(u64, &[u8])> {
    let rest = bytes.strip_prefix(br#"{"id":"#)?;
    let (digits, rest) = rest.split_at(rest.iter().position(|byte| !byte.is_ascii_digit())?);
    Some((str::from_utf8(digits).ok()?.parse().ok()?, rest))
}

/// Splits `…,"sessionId":"A1"}` into what comes before the comma, and the id.
pub(crate) fn split_session(bytes: &[u8]) -> Option<(&[u8], &str)> {
    let rest = bytes.strip_suffix(br#""}"#)?;
    let (before, id) = rest.split_at(rest.iter().rposition(|byte| !byte.is_ascii_alphanumeric())? + 1);
    Some((before.strip_suffix(br#","sessionId":""#)?, str::from_utf8(id).ok()?))
}

/// Finds the result in `{"id":1,"result":{…},"sessionId":"…"}`.
fn slice_result(bytes: &[u8]) -> Option<(u64, Range<usize>)> {
    let (id, rest) = leading_id(bytes)?;
    let rest = rest.strip_prefix(br#","result":"#)?;
    let start = bytes.len() - rest.len();
    let (result, _) = split_session(rest)?;
    (result.starts_with(b"{") && result.ends_with(b"}")).then_some((id, start..start + result.len()))
}

pub(crate) enum Outgoing {
    Call(Vec<u8>),
    Pong(Vec<u8>),
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_result_keeps_its_bytes_in_any_layout(id: u64, text: String, large: bool, layout in 0..4usize) {
            let padding = " ".repeat(if large { LARGE } else { 0 });
            let result = format!(r#"{{"a":"\ud83d",{padding}"sessionId":{}}}"#, json!(text));
            let layouts = [
                format!(r#"{{"id":{id},"result":{result},"sessionId":"A1"}}"#),
                format!(r#"{{"id":{id},"result":{result}}}"#),
                format!(r#"{{"sessionId":"A1", "result": {result} ,"id":{id}}}"#),
                format!(r#"{{"id":{id},"result":{result},"sessionId":"A1","more":"B"}}"#),
            ];
            let Message::Reply { id: got, result: Ok(raw) } = open(layouts[layout].clone().into()) else {
                panic!("not a reply")
            };
            prop_assert_eq!((got, raw.bytes()), (id, result.as_bytes()));
        }

        #[test]
        fn a_broken_reply_fails_its_own_call(id: u64, noise: Vec<u8>) {
            let bytes = [format!(r#"{{"id":{id},"result":[}}"#).as_bytes(), &noise].concat();
            let failed = matches!(open(bytes), Message::Reply { id: got, result: Err(_) } if got == id);
            prop_assert!(failed);
        }

        #[test]
        fn noise_is_never_a_result(noise: Vec<u8>) {
            prop_assert!(matches!(open(noise), Message::Unreadable(_) | Message::Dropped));
        }
    }
}
