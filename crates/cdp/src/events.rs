//! The CDP events that we listen to.
//!
//! Each struct declares only the fields that we read. Unknown fields are ignored, missing ones get their default, and
//! an unknown value of an enum becomes `Other`, so that a newer or an older Chrome still works.

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::Raw;
use crate::types::{ExceptionDetails, FrameInfo, RemoteObject, StackTrace, TargetInfo, lenient};

/// An event as it arrived. Listeners decode it only if they need it.
#[derive(Debug, Clone)]
pub struct Event {
    pub method: String,
    pub params: Raw,
}

/// Declares [`EventKind`] and its decoder from one table of `"method" => Variant(Params)`.
macro_rules! events {
    ($($method:literal => $variant:ident $(($params:ty))?,)*) => {
        #[derive(Debug, Clone)]
        pub enum EventKind {
            $(#[doc = $method] $variant $(($params))?,)*
            /// Any other event of the Network domain, such as a websocket frame.
            OtherNetwork,
            /// An event that is very frequent and tells us nothing.
            Ignored,
            /// An event that we do not know, or could not decode.
            Other,
        }

        impl Event {
            fn try_decode(&self) -> Option<EventKind> {
                Some(match self.method.as_str() {
                    $($method => EventKind::$variant $((self.params.parse::<$params>().ok()?))?,)*
                    "Network.dataReceived" => EventKind::Ignored,
                    method if method.starts_with("Network.") => EventKind::OtherNetwork,
                    _ => EventKind::Other,
                })
            }
        }
    };
}

events! {
    "Browser.downloadWillBegin" => DownloadWillBegin(DownloadWillBegin),
    "Browser.downloadProgress" => DownloadProgress(DownloadProgress),
    "Fetch.authRequired" => AuthRequired(AuthRequired),
    "Fetch.requestPaused" => RequestPaused(RequestPaused),
    "Input.dragIntercepted" => DragIntercepted(DragIntercepted),
    "Inspector.targetCrashed" => TargetCrashed,
    "Inspector.targetReloadedAfterCrash" => TargetReloadedAfterCrash,
    "Log.entryAdded" => LogEntryAdded(LogEntryAdded),
    "Network.loadingFailed" => LoadingFailed(LoadingFailed),
    "Network.loadingFinished" => LoadingFinished(LoadingFinished),
    "Network.requestWillBeSent" => RequestWillBeSent(Box<RequestWillBeSent>),
    "Network.requestWillBeSentExtraInfo" => RequestExtraInfo(ExtraInfo),
    "Network.responseReceived" => ResponseReceived(ResponseReceived),
    "Network.responseReceivedExtraInfo" => ResponseExtraInfo(ExtraInfo),
    "Page.downloadProgress" => PageDownloadProgress(DownloadProgress),
    "Page.downloadWillBegin" => PageDownloadWillBegin(DownloadWillBegin),
    "Page.fileChooserOpened" => FileChooserOpened(FileChooserOpened),
    "Page.frameAttached" => FrameAttached(FrameAttached),
    "Page.frameDetached" => FrameDetached(FrameDetached),
    "Page.frameNavigated" => FrameNavigated(FrameNavigated),
    "Page.frameRequestedNavigation" => NavigationRequested(NavigationRequested),
    "Page.frameScheduledNavigation" => NavigationScheduled(NavigationScheduled),
    "Page.frameStartedLoading" => FrameStartedLoading(FrameRef),
    "Page.frameStartedNavigating" => NavigationStarted(NavigationStarted),
    "Page.frameStoppedLoading" => FrameStoppedLoading(FrameRef),
    "Page.javascriptDialogClosed" => DialogClosed(DialogClosed),
    "Page.javascriptDialogOpening" => DialogOpening(DialogOpening),
    "Page.navigatedWithinDocument" => NavigatedWithinDocument(NavigatedWithinDocument),
    "Page.windowOpen" => WindowOpen(WindowOpen),
    "Runtime.bindingCalled" => BindingCalled(BindingCalled),
    "Runtime.consoleAPICalled" => ConsoleCalled(ConsoleCalled),
    "Runtime.exceptionThrown" => ExceptionThrown(Box<ExceptionThrown>),
    "Runtime.executionContextCreated" => ContextCreated(ContextCreated),
    "Runtime.executionContextDestroyed" => ContextDestroyed(ContextDestroyed),
    "Runtime.executionContextsCleared" => ContextsCleared,
    "Target.attachedToTarget" => AttachedToTarget(AttachedToTarget),
    "Target.detachedFromTarget" => DetachedFromTarget(DetachedFromTarget),
    "Target.targetCreated" => TargetCreated(TargetCreated),
}

impl Event {
    pub fn decode(&self) -> EventKind {
        self.try_decode().unwrap_or(EventKind::Other)
    }
}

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
pub struct LogEntryAdded {
    pub entry: LogEntry,
}

/// A message of Chrome's own, such as why it has blocked a request.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LogEntry {
    pub source: String,
    pub level: String,
    pub text: String,
    pub url: String,
    #[serde(deserialize_with = "lenient")]
    pub line_number: Option<u64>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DragIntercepted {
    /// Opaque: it is only passed back to `Input.dispatchDragEvent`.
    pub data: Value,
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

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FileChooserOpened {
    pub frame_id: String,
    /// The file input. There is none for the File System Access API.
    #[serde(deserialize_with = "lenient")]
    pub backend_node_id: Option<u32>,
    pub mode: ChooserMode,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ChooserMode {
    SelectMultiple,
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FrameRef {
    pub frame_id: String,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FrameAttached {
    pub frame_id: String,
    pub parent_frame_id: Option<String>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FrameDetached {
    pub frame_id: String,
    pub reason: DetachReason,
}

/// `Swap` means that the frame has only moved to another process.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DetachReason {
    Swap,
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FrameNavigated {
    pub frame: FrameInfo,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NavigationRequested {
    pub frame_id: String,
    pub url: String,
    pub disposition: Disposition,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Disposition {
    CurrentTab,
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NavigationScheduled {
    pub frame_id: String,
    pub reason: NavigationReason,
    pub url: String,
    /// In seconds.
    pub delay: Option<f64>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum NavigationReason {
    #[serde(alias = "httpHeaderRefresh")]
    MetaTagRefresh,
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NavigationStarted {
    pub frame_id: String,
    pub url: String,
    pub navigation_type: NavigationType,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum NavigationType {
    SameDocument,
    HistorySameDocument,
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NavigatedWithinDocument {
    pub frame_id: String,
    pub url: String,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DialogOpening {
    /// `alert`, `confirm`, `prompt` or `beforeunload`. It is text because reports print it.
    #[serde(rename = "type")]
    pub kind: String,
    pub message: String,
    pub default_prompt: String,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DialogClosed {
    /// Whether it was accepted.
    pub result: Option<bool>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct WindowOpen {
    pub url: String,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct BindingCalled {
    pub payload: String,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ConsoleCalled {
    /// The console method. It is text because the console log prints it.
    #[serde(rename = "type")]
    pub kind: String,
    pub args: Vec<RemoteObject>,
    pub stack_trace: StackTrace,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ExceptionThrown {
    pub exception_details: ExceptionDetails,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ContextCreated {
    pub context: ExecutionContext,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ExecutionContext {
    #[serde(deserialize_with = "lenient")]
    pub id: Option<i64>,
    pub unique_id: String,
    pub name: String,
    pub aux_data: FrameRef,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ContextDestroyed {
    pub execution_context_unique_id: String,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AttachedToTarget {
    pub session_id: String,
    pub target_info: TargetInfo,
    pub waiting_for_debugger: bool,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DetachedFromTarget {
    pub session_id: String,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TargetCreated {
    pub target_info: TargetInfo,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decode(method: &str, params: &str) -> EventKind {
        Event { method: method.into(), params: params.as_bytes().to_vec().into() }.decode()
    }

    #[test]
    fn unknown_fields_and_values_do_not_lose_an_event() {
        let detached = decode("Page.frameDetached", r#"{"frameId":"F","reason":"novel","extra":["\ud83d"]}"#);
        let EventKind::FrameDetached(detached) = detached else { panic!("{detached:?}") };
        assert_eq!((detached.frame_id.as_str(), detached.reason), ("F", DetachReason::Other));

        let received = decode("Network.responseReceived", r#"{"requestId":"R","response":{"status":-1}}"#);
        let EventKind::ResponseReceived(received) = received else { panic!("{received:?}") };
        assert_eq!((received.request_id.as_str(), received.response.status), ("R", None));
    }

    #[test]
    fn a_lone_surrogate_is_replaced() {
        let opening = decode("Page.javascriptDialogOpening", r#"{"type":"confirm","message":"a\ud83d"}"#);
        let EventKind::DialogOpening(dialog) = opening else { panic!("{opening:?}") };
        assert_eq!((dialog.message.as_str(), dialog.default_prompt.as_str()), ("a\u{fffd}", ""));
    }

    #[test]
    fn unknown_and_malformed_events_are_other() {
        assert!(matches!(decode("Novel.event", "{}"), EventKind::Other));
        assert!(matches!(decode("Page.windowOpen", r#"{"url":7}"#), EventKind::Other));
        assert!(matches!(decode("Network.webSocketFrameSent", "{}"), EventKind::OtherNetwork));
    }
}
