//! The headers and the times of one request, as its events have given them.

use browse_cdp::events::{RequestWillBeSent, Response, Timing};
use serde_json::{Map, Value};

use super::console::frame_label;

pub type Headers = Vec<(String, String)>;

#[derive(Debug, Clone, Default)]
pub struct Exchange {
    /// Seconds since 1970.
    pub started_at: f64,
    /// The script that made the request, if one did.
    pub initiator: Option<String>,
    pub has_request_body: bool,
    /// The response, once its head has come.
    pub response: Option<Response>,
    /// It ended in a redirect. The body that Chrome keeps under its id is a later request's.
    pub was_redirected: bool,
    /// The body, if it was text and came with the event.
    pub(super) request_body: Option<String>,
    /// As the page saw them, and as they went over the network, with cookies.
    pub(super) request_headers: Map<String, Value>,
    pub(super) sent_headers: Option<Map<String, Value>>,
    pub(super) received_headers: Option<Map<String, Value>>,
    /// It never reached the network, so no headers from there will come for it.
    pub(super) was_local: bool,
    /// In seconds, on Chrome's own clock.
    pub(super) began: f64,
    pub(super) ended: Option<f64>,
}

/// In milliseconds. None for a phase that did not happen, or has not ended.
#[derive(Debug, Clone, Copy, Default, serde::Serialize)]
pub struct Phases {
    pub total: Option<f64>,
    pub dns: Option<f64>,
    /// With the TLS handshake.
    pub connect: Option<f64>,
    pub send: Option<f64>,
    /// For the server's first byte.
    pub wait: Option<f64>,
    pub receive: Option<f64>,
}

impl Exchange {
    pub(super) fn new(sent: &RequestWillBeSent) -> Self {
        Self {
            started_at: sent.wall_time,
            initiator: sent.initiator.stack.call_frames.iter().find_map(frame_label),
            has_request_body: sent.request.has_post_data,
            request_body: sent.request.post_data.clone(),
            request_headers: sent.request.headers.clone(),
            began: sent.timestamp,
            ..Self::default()
        }
    }

    pub fn request_headers(&self) -> Headers {
        list(self.sent_headers.as_ref().unwrap_or(&self.request_headers))
    }

    pub fn response_headers(&self) -> Headers {
        let seen_by_page = self.response.as_ref().map(|response| &response.headers);
        self.received_headers.as_ref().or(seen_by_page).map(list).unwrap_or_default()
    }

    pub fn phases(&self) -> Phases {
        let between =
            |start: f64, end: f64| (start >= 0.0 && end >= start).then(|| ((end - start) * 10.0).round() / 10.0);
        let total = self.ended.and_then(|ended| between(self.began * 1000.0, ended * 1000.0));
        let Some(timing) = self.response.as_ref().and_then(|response| response.timing.as_ref()) else {
            return Phases { total, ..Phases::default() };
        };
        let Timing {
            request_time,
            dns_start,
            dns_end,
            connect_start,
            connect_end,
            send_start,
            send_end,
            receive_headers_end,
        } = *timing;
        Phases {
            // Chrome reports no end for a body that the page never reads.
            total: total.or_else(|| between(self.began * 1000.0, request_time * 1000.0 + receive_headers_end)),
            dns: between(dns_start, dns_end),
            connect: between(connect_start, connect_end),
            send: between(send_start, send_end),
            wait: between(send_end, receive_headers_end),
            receive: self.ended.and_then(|ended| between(receive_headers_end, (ended - request_time) * 1000.0)),
        }
    }
}

/// Chrome joins the values of a repeated header with newlines.
fn list(headers: &Map<String, Value>) -> Headers {
    let values = |(name, value): (&String, &Value)| {
        value.as_str().unwrap_or_default().split('\n').map(|line| (name.clone(), line.to_owned())).collect::<Vec<_>>()
    };
    headers.iter().flat_map(values).collect()
}
