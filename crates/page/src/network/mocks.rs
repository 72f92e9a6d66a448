//! Answers, delays or fails the requests that fit a pattern.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use base64::prelude::{BASE64_STANDARD, Engine};
use browse_cdp::Channel;
use browse_cdp::events::RequestPaused;
use browse_protocol::Mock;
use serde_json::{Value, json};

use crate::calls::send;

#[derive(Debug)]
pub struct ActiveMock {
    pub mock: Mock,
    /// The text, or what the file held when the mock was added.
    body: Vec<u8>,
    hits: AtomicU64,
}

impl ActiveMock {
    pub fn new(mock: Mock, body: Vec<u8>) -> Self {
        Self { mock, body, hits: AtomicU64::new(0) }
    }

    pub fn hits(&self) -> u64 {
        self.hits.load(Ordering::Relaxed)
    }

    /// False for one that only delays or fails.
    pub fn answers(&self) -> bool {
        self.mock.status.is_some() || self.mock.body.is_some() || self.mock.file.is_some()
    }

    pub(super) fn fits(&self, paused: &RequestPaused) -> bool {
        let method = preflight_for(paused).unwrap_or(&paused.request.method);
        self.mock.method.as_ref().is_none_or(|wanted| wanted == method)
            && url_fits(&self.mock.pattern, &paused.request.url)
            && (self.answers() || preflight_for(paused).is_none())
    }

    /// `resume` has the parameters with which the request would go on to its server.
    pub(super) fn apply(self: Arc<Self>, channel: &Channel, paused: &RequestPaused, resume: Value) {
        let id = &paused.request_id;
        if preflight_for(paused).is_some() {
            let allowed = json!({ "requestId": id, "responseCode": 204, "responseHeaders": cors_headers(paused) });
            return send(channel, "Fetch.fulfillRequest", allowed);
        }
        self.hits.fetch_add(1, Ordering::Relaxed);
        let headers = cors_headers(paused);
        let (channel, id) = (channel.clone(), id.clone());
        tokio::spawn(async move {
            tokio::time::sleep(self.mock.delay).await;
            if self.mock.abort {
                send(&channel, "Fetch.failRequest", json!({ "requestId": id, "errorReason": "ConnectionFailed" }));
            } else if self.answers() {
                send(&channel, "Fetch.fulfillRequest", self.response(&id, headers));
            } else {
                send(&channel, "Fetch.continueRequest", resume);
            }
        });
    }

    fn response(&self, request_id: &str, mut headers: Vec<Value>) -> Value {
        headers.extend([header("Content-Type", &self.content_type()), header("Cache-Control", "no-store")]);
        json!({
            "requestId": request_id,
            "responseCode": self.mock.status.unwrap_or(200),
            // Chrome refuses a status that it has no phrase for.
            "responsePhrase": "Mocked",
            "responseHeaders": headers,
            "body": BASE64_STANDARD.encode(&self.body),
        })
    }

    /// By the file's extension, else by the pattern's, else by the body.
    fn content_type(&self) -> String {
        let name = self.mock.file.as_ref().map(|file| file.to_string_lossy());
        let by_name = name.as_deref().and_then(media_type).or_else(|| media_type(&self.mock.pattern));
        let body = self.body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.body).trim_ascii_start();
        let media_type = by_name.unwrap_or(match body.first() {
            Some(b'{' | b'[') => "application/json",
            Some(b'<') => "text/html",
            _ => "text/plain",
        });
        let charset =
            if str::from_utf8(body).is_ok() && media_type.starts_with("text/") { "; charset=utf-8" } else { "" };
        format!("{media_type}{charset}")
    }
}

fn media_type(name: &str) -> Option<&'static str> {
    Some(match name.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
        "json" => "application/json",
        "html" | "htm" => "text/html",
        "js" | "mjs" => "text/javascript",
        "css" => "text/css",
        "csv" => "text/csv",
        "xml" => "application/xml",
        "pdf" => "application/pdf",
        "wasm" => "application/wasm",
        "svg" => "image/svg+xml",
        "png" => "image/png",
        "jpg" | "jpeg" => "image/jpeg",
        "gif" => "image/gif",
        "webp" => "image/webp",
        _ => return None,
    })
}

fn header(name: &str, value: &str) -> Value {
    json!({ "name": name, "value": value })
}

/// The method that a CORS preflight asks about.
fn preflight_for(paused: &RequestPaused) -> Option<&str> {
    paused.request.header("access-control-request-method").filter(|_| paused.request.method == "OPTIONS")
}

/// A page must be able to read the answer, whichever origin it asked.
fn cors_headers(paused: &RequestPaused) -> Vec<Value> {
    let Some(origin) = paused.request.header("origin") else { return Vec::new() };
    let mut headers =
        vec![header("Access-Control-Allow-Origin", origin), header("Access-Control-Allow-Credentials", "true")];
    if let Some(method) = preflight_for(paused) {
        let asked = paused.request.header("access-control-request-headers").unwrap_or_default();
        let allowed = [("Allow-Methods", method), ("Allow-Headers", asked), ("Max-Age", "0")];
        headers.extend(allowed.map(|(name, value)| header(&format!("Access-Control-{name}"), value)));
    }
    headers
}

/// A pattern may start anywhere in the address. With a `*` in it, it must also reach the end of the path or the query.
fn url_fits(pattern: &str, url: &str) -> bool {
    let Some((parts, last)) = pattern.rsplit_once('*') else { return url.contains(pattern) };
    let fits = |url: &str| {
        let rest = parts.split('*').try_fold(url, |rest, part| Some(rest.split_once(part)?.1));
        rest.is_some_and(|rest| rest.ends_with(last))
    };
    fits(url) || url.split_once('?').is_some_and(|(path, _)| fits(path))
}

#[cfg(test)]
mod tests {
    use super::url_fits;

    #[test]
    fn a_pattern_is_a_part_or_a_glob() {
        let url = "http://shop.test/api/orders/7.json?full=1";
        for pattern in ["/api/orders", "*", "**/api/**", "*.json", "/api/*/7.json", "shop.test/*full=1"] {
            assert!(url_fits(pattern, url), "{pattern}");
        }
        for pattern in ["/api/users", "*.js", "**/api/orders", "orders*api*"] {
            assert!(!url_fits(pattern, url), "{pattern}");
        }
    }
}
