//! The parameters of the events about targets, frames, scripts and input.

use serde::Deserialize;
use serde_json::Value;

use crate::types::{ExceptionDetails, FrameInfo, RemoteObject, StackTrace, TargetInfo, lenient};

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

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ScreencastFrame {
    /// In base64.
    pub data: String,
    pub metadata: ScreencastMetadata,
    /// What acknowledges the frame.
    pub session_id: i64,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ScreencastMetadata {
    pub device_width: f64,
    pub device_height: f64,
    pub page_scale_factor: f64,
    /// Seconds since 1970, on the browser's machine.
    pub timestamp: f64,
}
