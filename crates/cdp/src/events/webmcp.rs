//! The parameters of the events about a page's tools.

use serde::Deserialize;
use serde_json::Value;

use crate::types::{RemoteObject, lenient};

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Tools {
    pub tools: Vec<Tool>,
}

/// One that was removed has only its name and its frame.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Tool {
    pub name: String,
    pub description: String,
    pub input_schema: Option<Value>,
    pub annotations: ToolHints,
    pub frame_id: String,
    /// The form, for a tool that is declared in markup.
    #[serde(deserialize_with = "lenient")]
    pub backend_node_id: Option<u32>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ToolHints {
    pub read_only: bool,
    pub consequential: bool,
    pub autosubmit: bool,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ToolResponded {
    pub invocation_id: String,
    pub status: ToolStatus,
    pub output: Option<Value>,
    pub error_text: String,
    pub exception: Option<RemoteObject>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
pub enum ToolStatus {
    Completed,
    Canceled,
    #[default]
    #[serde(other)]
    Other,
}
