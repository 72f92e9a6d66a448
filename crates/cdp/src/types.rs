//! The protocol objects that appear in several events and replies. Each declares only the fields that we read.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TargetInfo {
    pub target_id: String,
    #[serde(rename = "type")]
    pub kind: TargetKind,
    pub url: String,
    pub title: String,
    pub opener_id: Option<String>,
    pub parent_frame_id: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TargetKind {
    Page,
    Iframe,
    /// A dedicated one, which belongs to one page.
    Worker,
    #[default]
    #[serde(other)]
    Other,
}

/// The reply to `Target.attachToTarget` or `Target.attachToBrowserTarget`.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Attached {
    pub session_id: String,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FrameInfo {
    pub id: String,
    pub parent_id: Option<String>,
    pub loader_id: String,
    pub url: String,
    pub url_fragment: String,
    /// Set when the frame shows Chrome's error page.
    pub unreachable_url: Option<String>,
    pub mime_type: String,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FrameTree {
    pub frame: FrameInfo,
    pub child_frames: Vec<FrameTree>,
}

/// The reply to `Runtime.evaluate`, `Runtime.callFunctionOn` or `Runtime.compileScript`.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Evaluation {
    pub result: RemoteObject,
    pub exception_details: Option<ExceptionDetails>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RemoteObject {
    #[serde(rename = "type")]
    pub kind: ObjectKind,
    pub subtype: ObjectSubtype,
    pub class_name: String,
    /// The page's own data, for a primitive or a result returned by value.
    pub value: Value,
    pub unserializable_value: Option<String>,
    pub description: Option<String>,
    pub object_id: Option<String>,
    pub preview: Option<ObjectPreview>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ObjectKind {
    Undefined,
    String,
    Number,
    Object,
    Function,
    Accessor,
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ObjectSubtype {
    /// No subtype was given.
    #[default]
    Plain,
    Array,
    Typedarray,
    Map,
    Set,
    Proxy,
    Promise,
    Error,
    #[serde(other)]
    Other,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ObjectPreview {
    pub description: String,
    pub properties: Vec<PropertyPreview>,
    /// Those of a map or a set.
    pub entries: Vec<EntryPreview>,
    pub overflow: bool,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct EntryPreview {
    pub key: Option<ObjectPreview>,
    pub value: ObjectPreview,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PropertyPreview {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: ObjectKind,
    pub subtype: ObjectSubtype,
    pub value: String,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ExceptionDetails {
    pub text: String,
    pub exception: Option<RemoteObject>,
    pub url: String,
    /// Zero-based.
    #[serde(deserialize_with = "lenient")]
    pub line_number: Option<u64>,
    pub stack_trace: StackTrace,
}

impl FrameInfo {
    /// The URL with its fragment. For Chrome's error page, the URL that failed.
    pub fn full_url(&self) -> String {
        self.unreachable_url.clone().unwrap_or_else(|| format!("{}{}", self.url, self.url_fragment))
    }
}

impl RemoteObject {
    /// One line, much as the DevTools console shows a collapsed value.
    pub fn summary(&self) -> String {
        let has_members = !matches!(self.subtype, ObjectSubtype::Error | ObjectSubtype::Other);
        if let Some(preview) = self.preview.as_ref().filter(|_| has_members) {
            let properties = preview.properties.iter().map(|property| (&*property.name, property.as_member()));
            let entries = preview.entries.iter().map(|EntryPreview { key, value }| {
                (key.as_ref().map_or("", |key| &key.description), value.description.clone())
            });
            let is_collection = matches!(self.subtype, ObjectSubtype::Map | ObjectSubtype::Set);
            let members = if is_collection { entries.collect() } else { properties.collect() };
            return self.with_members(members, preview.overflow);
        }
        match (&self.value, &self.description) {
            (Value::String(value), _) => value.clone(),
            (_, Some(description)) => description.split("\n    at ").next().unwrap_or(description).to_owned(),
            _ if self.kind == ObjectKind::Undefined => "undefined".into(),
            (value, None) => value.to_string(),
        }
    }

    /// As [`Self::summary`], inside another object, where `"3"` must differ from `3`.
    pub fn as_member(&self) -> String {
        match self.kind {
            ObjectKind::String => self.value.to_string(),
            ObjectKind::Function => "function".into(),
            _ => self.summary(),
        }
    }

    /// This object with the given names and texts of its members. `has_more` adds an ellipsis.
    pub fn with_members(&self, members: Vec<(&str, String)>, has_more: bool) -> String {
        let is_list = matches!(self.subtype, ObjectSubtype::Array | ObjectSubtype::Typedarray | ObjectSubtype::Set);
        let member = |(name, text): (&str, String)| if is_list { text } else { format!("{name}: {text}") };
        let members: Vec<String> = members.into_iter().map(member).chain(has_more.then(|| "…".into())).collect();
        let class = if matches!(&*self.class_name, "Object" | "Array") { "" } else { &self.class_name };
        let (open, close) = if is_list { ('[', ']') } else { ('{', '}') };
        format!("{class} {open}{}{close}", members.join(", ")).trim_start().to_owned()
    }
}

impl PropertyPreview {
    pub fn as_member(&self) -> String {
        match self.kind {
            ObjectKind::String => Value::from(&*self.value).to_string(),
            ObjectKind::Function => "function".into(),
            ObjectKind::Accessor => "(getter)".into(),
            _ => self.value.clone(),
        }
    }

    /// Whether it stands for an object with members, or for a longer text.
    pub fn is_partial(&self) -> bool {
        match self.kind {
            ObjectKind::Object => self.subtype != ObjectSubtype::Other && self.value != "Array(0)",
            ObjectKind::String => self.value.contains('…'),
            _ => false,
        }
    }
}

/// The classes of exception that callers treat differently.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ExceptionKind {
    /// The syntax error for a `return` outside a function.
    IllegalReturn,
    Syntax,
    Other,
}

impl ExceptionDetails {
    /// What was thrown, without its stack.
    pub fn message(&self) -> String {
        self.exception.as_ref().map_or_else(|| self.text.clone(), RemoteObject::summary)
    }

    pub fn kind(&self) -> ExceptionKind {
        match self.message().strip_prefix("SyntaxError") {
            Some(rest) if rest.contains("Illegal return") => ExceptionKind::IllegalReturn,
            Some(_) => ExceptionKind::Syntax,
            None => ExceptionKind::Other,
        }
    }
}

/// Reads a value of the wrong type or range as `None`, so that one odd field does not lose a whole event.
pub(crate) fn lenient<'de, D: Deserializer<'de>, T: DeserializeOwned>(from: D) -> Result<Option<T>, D::Error> {
    Ok(T::deserialize(Value::deserialize(from)?).ok())
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct StackTrace {
    pub call_frames: Vec<CallFrame>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CallFrame {
    pub function_name: String,
    pub url: String,
    /// Zero-based, as the column is.
    #[serde(deserialize_with = "lenient")]
    pub line_number: Option<u64>,
    #[serde(deserialize_with = "lenient")]
    pub column_number: Option<u64>,
}
