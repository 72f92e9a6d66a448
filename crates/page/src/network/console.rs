//! Turns console calls, exceptions and Chrome's own complaints into text.

use std::collections::HashMap;
use std::sync::Arc;

use browse_cdp::Channel;
use browse_cdp::events::{ConsoleCalled, LogEntry};
use browse_cdp::types::{CallFrame, ExceptionDetails, ObjectKind, ObjectSubtype, RemoteObject};
use browse_view::clip;
use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};
use serde_json::json;

pub(super) const MAX_ENTRY_CHARS: usize = 2000;
const MOST_FRAMES: usize = 10;
/// How far one message's objects are opened: levels, objects in all, and members of each.
const MOST_DEPTH: usize = 5;
const MOST_OBJECTS: usize = 30;
const MOST_MEMBERS: usize = 30;
/// Chrome sends all of an array's items when it is asked for any.
const LONGEST_ARRAY: usize = 2000;

#[derive(Clone, Default, Serialize)]
pub struct ConsoleEntry {
    /// The console method as Chrome names it, or `exception` for an uncaught one.
    pub level: String,
    pub text: String,
    /// `file:line`, when known.
    pub source: String,
    /// For errors and traces: `function file:line:column`, the innermost first.
    pub stack: Vec<String>,
    /// The address of the tab when it was logged.
    pub page: String,
    /// How many times the tab's page had changed by then.
    #[serde(skip)]
    pub visit: u64,
    /// Chrome says that a security policy of the page has stopped something.
    #[serde(skip)]
    pub is_blocked: bool,
    #[serde(skip)]
    pub(super) number: u64,
    /// Set until its objects have been opened.
    #[serde(skip)]
    pub(super) folded: Option<Arc<Folded>>,
}

/// The arguments of a message that shows only the first level of some object.
pub(crate) struct Folded {
    channel: Channel,
    args: Vec<RemoteObject>,
}

impl ConsoleEntry {
    pub fn is_error(&self) -> bool {
        matches!(self.level.as_str(), "error" | "exception" | "assert")
    }

    pub(super) fn of_call(channel: &Channel, call: &ConsoleCalled) -> Self {
        let frames = &call.stack_trace.call_frames;
        let caller = frames.iter().find(|frame| !frame.url.is_empty());
        let mut entry = Self::of_arguments(channel, &call.kind, &call.args);
        entry.source = caller.and_then(|caller| source_label(&caller.url, caller.line_number)).unwrap_or_default();
        if entry.stack.is_empty() && matches!(call.kind.as_str(), "error" | "assert" | "trace") {
            entry.stack = frames.iter().filter_map(frame_label).take(MOST_FRAMES).collect();
        }
        entry
    }

    pub(super) fn of_exception(channel: &Channel, details: &ExceptionDetails) -> Self {
        let mut entry = Self::of_arguments(channel, "exception", details.exception.as_slice());
        entry.text = clip(&details.message(), MAX_ENTRY_CHARS);
        entry.source = source_label(&details.url, details.line_number).unwrap_or_default();
        if entry.stack.is_empty() {
            entry.stack = details.stack_trace.call_frames.iter().filter_map(frame_label).take(MOST_FRAMES).collect();
        }
        entry
    }

    /// None for what is only advice, and for a failed request, which the request log has.
    pub(super) fn of_browser(logged: &LogEntry) -> Option<Self> {
        let matters = matches!(logged.level.as_str(), "error" | "warning");
        (matters && !logged.text.starts_with("Failed to load resource")).then(|| Self {
            level: logged.level.clone(),
            text: clip(logged.text.trim_end(), MAX_ENTRY_CHARS),
            source: source_label(&logged.url, logged.line_number).unwrap_or_default(),
            is_blocked: logged.level == "error" && logged.source == "security",
            ..Self::default()
        })
    }

    fn of_arguments(channel: &Channel, level: &str, args: &[RemoteObject]) -> Self {
        let error = args.iter().find(|arg| arg.subtype == ObjectSubtype::Error);
        Self {
            level: level.to_owned(),
            text: message(args, args.iter().map(RemoteObject::summary).collect()),
            stack: error.and_then(|error| error.description.as_deref()).map(stack_in).unwrap_or_default(),
            folded: args.iter().any(has_more).then(|| Arc::new(Folded { channel: channel.clone(), args: args.into() })),
            ..Self::default()
        }
    }
}

impl Folded {
    /// The message with its objects opened. This runs none of the page's code, not even a getter.
    pub async fn expand(&self) -> String {
        let (mut objects_left, mut texts) = (MOST_OBJECTS, Vec::new());
        for arg in &self.args {
            texts.push(if has_more(arg) { self.open(arg, MOST_DEPTH, &mut objects_left).await } else { arg.summary() });
        }
        message(&self.args, texts)
    }

    fn open<'a>(
        &'a self,
        object: &'a RemoteObject,
        depth: usize,
        objects_left: &'a mut usize,
    ) -> BoxFuture<'a, String> {
        Box::pin(async move {
            if !has_more(object) || depth == 0 || *objects_left == 0 {
                return object.as_member();
            }
            *objects_left -= 1;
            let params = json!({ "objectId": object.object_id, "ownProperties": true, "generatePreview": true });
            let Ok(Ok(own)) =
                self.channel.call("Runtime.getProperties", params).await.map(|raw| raw.parse::<Properties>())
            else {
                return object.as_member();
            };
            let target = own.internal_properties.iter().find(|inner| inner.name == "[[Target]]");
            if let Some(target) = target.and_then(|target| target.value.as_ref()) {
                return self.open(target, depth, objects_left).await;
            }
            // The preview has the values as they were logged, and those of built-in getters.
            let logged = object.preview.as_ref().map_or(&[][..], |preview| &preview.properties);
            let values: HashMap<&str, &RemoteObject> =
                own.result.iter().filter_map(|property| Some((&*property.name, property.value.as_ref()?))).collect();
            let overflows = object.preview.as_ref().is_none_or(|preview| preview.overflow);
            let further = own.result.iter().filter(|property| overflows && property.enumerable);
            let further =
                further.map(|property| &*property.name).filter(|name| !logged.iter().any(|known| known.name == *name));
            let mut names = logged.iter().map(|property| &*property.name).chain(further);
            let mut members = Vec::new();
            for name in names.by_ref().take(MOST_MEMBERS).collect::<Vec<_>>() {
                let preview = logged.iter().find(|property| property.name == name);
                let text = match (preview, values.get(name)) {
                    (Some(preview), value) if !preview.is_partial() || value.is_none() => preview.as_member(),
                    (_, Some(value)) => self.open(value, depth - 1, objects_left).await,
                    _ => "(getter)".into(),
                };
                members.push((name, text));
            }
            object.with_members(members, names.next().is_some())
        })
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Properties {
    result: Vec<Property>,
    internal_properties: Vec<Property>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Property {
    name: String,
    value: Option<RemoteObject>,
    enumerable: bool,
}

/// Whether opening it would show more than its preview does.
fn has_more(object: &RemoteObject) -> bool {
    let length = || object.description.as_deref()?.strip_suffix(')')?.rsplit_once('(')?.1.parse::<usize>().ok();
    let can_open = match object.subtype {
        ObjectSubtype::Plain | ObjectSubtype::Proxy => object.kind == ObjectKind::Object,
        ObjectSubtype::Array => length().is_some_and(|length| length <= LONGEST_ARRAY),
        _ => false,
    };
    let is_partial = object
        .preview
        .as_ref()
        .is_none_or(|preview| preview.overflow || preview.properties.iter().any(|property| property.is_partial()));
    can_open && is_partial && object.object_id.is_some()
}

/// Joins the texts of a call's arguments, the first of which may be a format string.
fn message(args: &[RemoteObject], texts: Vec<String>) -> String {
    let mut texts = texts.into_iter();
    let is_format = args.len() > 1 && args[0].kind == ObjectKind::String;
    let first = texts.next().unwrap_or_default();
    let first = if is_format { fill_in(&first, &mut texts) } else { first };
    clip(&[first].into_iter().chain(texts).collect::<Vec<_>>().join(" "), MAX_ENTRY_CHARS)
}

/// Chrome has already converted the values for `%d` and `%f`.
fn fill_in(format: &str, values: &mut impl Iterator<Item = String>) -> String {
    let (mut filled, mut rest) = (String::new(), format);
    while let Some((before, after)) = rest.split_once('%') {
        filled.push_str(before);
        let value = match after.chars().next() {
            Some('%') => Some("%".to_owned()),
            Some('c') => values.next().map(|_style| String::new()),
            Some('s' | 'd' | 'i' | 'f' | 'o' | 'O') => values.next(),
            _ => None,
        };
        filled.push_str(value.as_deref().unwrap_or("%"));
        rest = &after[usize::from(value.is_some())..];
    }
    filled + rest
}

/// The frames in an error's `stack`, which tells where it was made.
fn stack_in(description: &str) -> Vec<String> {
    let frame = |line: &str| {
        let line = line.strip_prefix("    at ")?;
        let (function, place) = line.strip_suffix(')').and_then(|line| line.split_once(" (")).unwrap_or(("", line));
        let mut parts = place.rsplitn(3, ':');
        let (column, line, url) =
            (parts.next()?.parse::<u64>().ok()?, parts.next()?.parse::<u64>().ok()?, parts.next()?);
        frame_label(&CallFrame {
            function_name: function.to_owned(),
            url: url.contains("://").then_some(url)?.to_owned(),
            line_number: line.checked_sub(1),
            column_number: column.checked_sub(1),
        })
    };
    description.lines().filter_map(frame).take(MOST_FRAMES).collect()
}

/// None for a script with no address, as ours are.
pub(super) fn frame_label(frame: &CallFrame) -> Option<String> {
    let (place, column) = (source_label(&frame.url, frame.line_number)?, frame.column_number? + 1);
    Some(format!("{} {place}:{column}", clip(&frame.function_name, 60)).trim_start().to_owned())
}

/// `file:line` for a zero-based line of a script.
fn source_label(url: &str, line: Option<u64>) -> Option<String> {
    let path = url.split(['?', '#']).next().filter(|path| !path.is_empty() && !path.starts_with("data:"))?;
    let file = path.rsplit('/').next().filter(|file| !file.is_empty()).unwrap_or("index");
    Some(format!("{}:{}", clip(file, 60), line? + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_format_string_takes_its_values_and_leaves_the_rest() {
        let mut values = ["color: red", "hi", "7", "left"].map(String::from).into_iter();
        assert_eq!(fill_in("%cstyled %s, %d%% at 5%é", &mut values), "styled hi, 7% at 5%é");
        assert_eq!(fill_in("%s and %s %", &mut values), "left and %s %");
    }

    #[test]
    fn a_stack_has_the_pages_frames_only() {
        let stack = "Error: x\n    at inner (http://a.test/app.js?v=2:5:28)\n    at wrapper (<anonymous>:9:1)\n    \
                     at Array.map (<anonymous>)\n    at http://a.test/:7:3";
        assert_eq!(stack_in(stack), ["inner app.js:5:28", "index:7:3"]);
    }
}
