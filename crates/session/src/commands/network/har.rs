//! Writes requests as an HTTP Archive, version 1.2.

use std::time::{Duration, UNIX_EPOCH};

use base64::prelude::{BASE64_STANDARD, Engine};
use browse_page::Headers;
use browse_protocol::redact::Redactor;
use serde_json::{Value, json};

use super::{Body, FullRequest};

/// `redactor` has the passwords and secret variables that the session was given.
pub(super) fn write(requests: &[FullRequest], redactor: &Redactor) -> Vec<u8> {
    // Finding is quick, and replacing is not.
    let clean =
        |text: &str| if redactor.find(text.as_bytes()).is_some() { redactor.text(text) } else { text.to_owned() };
    let entries: Vec<Value> = requests.iter().map(|request| entry(request, &clean)).collect();
    let creator = json!({ "name": "browse", "version": env!("CARGO_PKG_VERSION") });
    format!("{:#}\n", json!({ "log": { "version": "1.2", "creator": creator, "entries": entries } })).into_bytes()
}

fn entry(request: &FullRequest, clean: &dyn Fn(&str) -> String) -> Value {
    let (entry, exchange) = (&request.entry, &request.entry.exchange);
    let (head, phases, url) = (exchange.response.clone().unwrap_or_default(), exchange.phases(), clean(&entry.url));
    let pair = |name: &str, value: &str| json!({ "name": name, "value": clean(value) });
    let pairs = |headers: &Headers| headers.iter().map(|(name, value)| pair(name, value)).collect::<Vec<_>>();
    let header = |headers: &Headers, wanted: &str| {
        headers
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(wanted))
            .map(|(_, value)| clean(value))
            .unwrap_or_default()
    };
    let query =
        url::Url::parse(&url).map(|url| url.query_pairs().map(|(name, value)| pair(&name, &value)).collect::<Vec<_>>());
    let content = |body: &Body, headers: &Headers| {
        let mut content = json!({ "mimeType": header(headers, "content-type") });
        match body {
            Body::None => content["text"] = json!(""),
            Body::Text(text) => content["text"] = json!(clean(text)),
            Body::Binary(bytes) => {
                (content["text"], content["encoding"]) = (json!(BASE64_STANDARD.encode(bytes)), json!("base64"))
            }
            Body::NotKept => content["comment"] = json!("the body was not kept"),
        }
        content
    };
    let mut sent = json!({
        "method": entry.method, "url": url, "httpVersion": head.protocol, "cookies": [],
        "headers": pairs(&request.request_headers), "queryString": query.unwrap_or_default(),
        "headersSize": -1, "bodySize": request.request_body.len(),
    });
    if exchange.has_request_body {
        sent["postData"] = content(&request.request_body, &request.request_headers);
    }
    let mut received = content(&request.response_body, &request.response_headers);
    received["size"] = json!(request.response_body.len());
    let started = UNIX_EPOCH + Duration::try_from_secs_f64(exchange.started_at).unwrap_or_default();
    let [total, send, wait, receive] =
        [phases.total, phases.send, phases.wait, phases.receive].map(Option::unwrap_or_default);
    let blocked = (total - send - wait - receive - phases.dns.unwrap_or(0.0) - phases.connect.unwrap_or(0.0)).max(0.0);
    json!({
        "startedDateTime": humantime::format_rfc3339_millis(started).to_string(),
        "time": total,
        "request": sent,
        "response": {
            "status": entry.status.unwrap_or(0), "statusText": head.status_text, "httpVersion": head.protocol, "cookies": [],
            "headers": pairs(&request.response_headers), "content": received,
            "redirectURL": header(&request.response_headers, "location"), "headersSize": -1, "bodySize": -1,
            "_transferSize": entry.bytes, "_error": entry.failure,
        },
        "cache": {},
        "timings": {
            "blocked": (blocked * 10.0).round() / 10.0, "dns": phases.dns.unwrap_or(-1.0), "connect": phases.connect.unwrap_or(-1.0),
            "send": send, "wait": wait, "receive": receive,
        },
        "_resourceType": entry.kind,
        "_mocked": entry.mocked,
    })
}
