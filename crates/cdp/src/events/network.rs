//! The parameters of the events about requests and downloads.

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::types::{StackTrace, lenient};

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DownloadWillBegin {
    pub guid: String,
    pub frame_id: String,
    pub suggested_filename: String,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DownloadProgress {
    pub guid: String,
    pub state: DownloadState,
    pub received_bytes: f64,
    pub total_bytes: f64,
    pub file_path: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DownloadState {
    Completed,
    Canceled,
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AuthRequired {
    pub request_id: String,
    pub request: Request,
    pub auth_challenge: AuthChallenge,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AuthChallenge {
    pub source: AuthSource,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
pub enum AuthSource {
    Proxy,
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RequestPaused {
    pub request_id: String,
    pub request: Request,
    pub frame_id: String,
    pub resource_type: ResourceType,
    /// Its id in the events of the Network domain.
    pub network_id: String,
    /// One of these two is set when it is the response that has been paused.
    #[serde(deserialize_with = "lenient")]
    pub response_status_code: Option<u16>,
    pub response_error_reason: Option<String>,
    pub response_headers: Vec<Header>,
}

impl RequestPaused {
    /// A header of the response.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.response_headers.iter().find(|header| header.name.eq_ignore_ascii_case(name)).map(|header| &*header.value)
    }
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Header {
    pub name: String,
    pub value: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
pub enum ResourceType {
    Document,
    /// Interception calls a script's `fetch` this too.
    #[serde(rename = "XHR", alias = "Fetch")]
    Xhr,
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Request {
    pub url: String,
    pub method: String,
    pub headers: Map<String, Value>,
    pub has_post_data: bool,
    /// Left out when it is long, or has a file in it.
    pub post_data: Option<String>,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(given, _)| given.eq_ignore_ascii_case(name))?.1.as_str()
    }
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LoadingFailed {
    pub request_id: String,
    pub error_text: String,
    pub timestamp: f64,
    pub blocked_reason: Option<String>,
    pub cors_error_status: Option<CorsError>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CorsError {
    pub cors_error: String,
    pub failed_parameter: String,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LoadingFinished {
    pub request_id: String,
    pub encoded_data_length: Option<f64>,
    pub timestamp: f64,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RequestWillBeSent {
    pub request_id: String,
    pub loader_id: String,
    pub request: Request,
    /// The resource type. It is text because the request log prints it.
    #[serde(rename = "type")]
    pub kind: String,
    pub initiator: Initiator,
    pub redirect_response: Response,
    pub redirect_has_extra_info: bool,
    /// Seconds on Chrome's own clock, and since 1970.
    pub timestamp: f64,
    pub wall_time: f64,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Initiator {
    #[serde(rename = "type")]
    pub kind: InitiatorKind,
    pub stack: StackTrace,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum InitiatorKind {
    Script,
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ResponseReceived {
    pub request_id: String,
    pub response: Response,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Response {
    #[serde(deserialize_with = "lenient")]
    pub status: Option<u16>,
    pub status_text: String,
    pub headers: Map<String, Value>,
    pub protocol: String,
    pub from_disk_cache: bool,
    pub timing: Option<Timing>,
}

/// `request_time` is in seconds. The others are milliseconds after it, or -1.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Timing {
    pub request_time: f64,
    pub dns_start: f64,
    pub dns_end: f64,
    pub connect_start: f64,
    pub connect_end: f64,
    pub send_start: f64,
    pub send_end: f64,
    pub receive_headers_end: f64,
}

/// A request or a response as it went over the network. It may come before or after the page's own event.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ExtraInfo {
    pub request_id: String,
    pub headers: Map<String, Value>,
    #[serde(deserialize_with = "lenient")]
    pub status_code: Option<u16>,
}
