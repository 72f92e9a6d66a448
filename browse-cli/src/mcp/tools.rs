//! Translates each MCP tool call into a command line, so that it gets the same parsing and policy check.

use browse_protocol::{Error, Format, Reply};
use rmcp::model::{JsonObject, Tool};
use serde_json::Value;
use tokio::sync::watch;

use super::buffer::Buffer;
use super::images::Images;
use super::pages::{self, LongResults};
use crate::args::{Ending, Job, Parser, Step, values};
use crate::errors::invalid;
use crate::output::{Caller, Output, one_line};
use crate::script::Script;
use crate::settings::Settings;
use crate::{script, step};

pub struct ToolResult {
    pub texts: Vec<String>,
    pub images: Images,
    pub failed: bool,
}

pub fn call(
    tool: &Tool,
    arguments: JsonObject,
    settings: &Settings,
    results: &LongResults,
    cancelled: &dyn Fn() -> bool,
    progress: &watch::Sender<String>,
) -> ToolResult {
    let mut buffer = Buffer::new(cancelled, progress);
    let outcome = Arguments::checked(tool, arguments).and_then(|arguments| match tool.name.as_ref() {
        "browser_recover" => recover(&arguments, settings, results, &mut buffer).map(ToolOutput::Pages),
        name => perform(name, &arguments, settings, &mut buffer).map(ToolOutput::Status),
    });
    let images = std::mem::take(&mut buffer.images);
    match outcome {
        Ok(ToolOutput::Pages(texts)) => ToolResult { texts, images, failed: false },
        Ok(ToolOutput::Status(status)) => ToolResult { texts: buffer.finish(results), images, failed: status != 0 },
        Err(error) => {
            buffer.note(&error.to_string());
            ToolResult { texts: buffer.finish(results), images, failed: true }
        }
    }
}

enum ToolOutput {
    /// The result is in the buffer.
    Status(u8),
    Pages(Vec<String>),
}

fn perform(tool: &str, arguments: &Arguments, settings: &Settings, buffer: &mut Buffer<'_>) -> Result<u8, Error> {
    let mut send = |words: &[&str], format| {
        let reply = step::perform(parse(words)?, settings, format, buffer)?;
        buffer.reply(&reply)?;
        reply.failure.map_or(Ok(()), Err)
    };
    let given = |name| arguments.text(name).unwrap_or_default();
    match tool {
        "browser_snapshot" => {
            let (url, query, wait) = (given("url"), format!("--query={}", given("query")), given("wait"));
            let view = if url.is_empty() { vec!["snapshot", &query] } else { vec!["open", &query, "--", &url] };
            if matches!(wait.as_str(), "" | "0") {
                send(&view, Format::Text)?;
            } else {
                let millis = wait.parse().ok().or_else(|| values::duration(&wait).ok().map(|time| time.as_millis()));
                let flag = millis.map(|millis| format!("--ms={millis}"));
                let waiting = flag.as_ref().map_or_else(|| vec!["wait", "--", &wait], |flag| vec!["wait", flag]);
                parse(&waiting).and(parse(&view))?;
                if !url.is_empty() {
                    send(&["open", "--", &url], Format::Digest)?;
                }
                send(&waiting, Format::Digest)?;
                send(&["snapshot", &query], Format::Text)?;
            }
        }
        "browser_act" => {
            let (uid, action, text) = (given("uid"), given("action"), arguments.text("text"));
            let flags = ["in", "query"].into_iter().filter(|name| !given(name).is_empty());
            let flags: Vec<_> = flags.map(|name| format!("--{name}={}", given(name))).collect();
            let words = ["act"]
                .into_iter()
                .chain(flags.iter().map(String::as_str))
                .chain(["--", &uid, &action])
                .chain(text.as_deref());
            send(&words.collect::<Vec<_>>(), Format::Text)?;
        }
        "browser_eval" => send(&["eval", "--", &given("expression")], Format::Text)?,
        "browser_run" => {
            let script = given("script");
            // An agent with no shell has no other way to read the help.
            let words: Vec<_> = script.split_whitespace().take(4).map(str::to_owned).collect();
            match Parser::new().parse(&words).map(|parsed| parsed.job) {
                Ok(Job::Print(help)) if !script.trim().contains('\n') && !words.is_empty() => buffer.line(&help)?,
                _ => return script::run(Script::Text(&script), &Ending::default(), settings, buffer),
            }
        }
        _ => return Err(invalid("no such tool; see tools/list")),
    }
    Ok(0)
}

fn parse(words: &[&str]) -> Result<Step, Error> {
    match Parser::new().parse(&words.iter().map(|word| (*word).to_owned()).collect::<Vec<_>>())?.job {
        Job::Step(step) => Ok(step),
        _ => Err(invalid("there is no stdin here; give the expression itself")),
    }
}

/// Returns the requested page as its own text block, and notes in further blocks, so that the pages concatenate to the
/// exact bytes.
fn recover(
    arguments: &Arguments,
    settings: &Settings,
    results: &LongResults,
    caller: &mut dyn Caller,
) -> Result<Vec<String>, Error> {
    let given = |name| arguments.text(name).unwrap_or_default();
    let number = arguments.text("page").map_or(Ok(1), |page| values::positive::<usize>(&page));
    let number = number.map_err(|advice| invalid(format!("bad value for page; {advice}")))?;
    let (handle, query) = (given("recovery_handle"), given("query"));
    let Reply { output: whole, notes, .. } = match results.find(&handle, &query) {
        Some(result) => Reply::new(result?),
        None => step::perform(parse(&["recover", "--", &handle, &query])?, settings, Format::Text, caller)?,
    };
    let (page, position) = pages::page(&whole, number)?;
    Ok([page.to_owned()].into_iter().chain(position).chain(notes).collect())
}

struct Arguments(JsonObject);

impl Arguments {
    /// An argument that was ignored could mislead, so an unknown one is refused.
    fn checked(tool: &Tool, arguments: JsonObject) -> Result<Self, Error> {
        let known = tool.input_schema.get("properties").and_then(Value::as_object);
        let names: Vec<_> = known.into_iter().flat_map(JsonObject::keys).map(String::as_str).collect();
        for (name, value) in &arguments {
            if !names.contains(&name.as_str()) {
                return Err(invalid(format!(
                    "{} has no argument {}; use {}",
                    tool.name,
                    one_line(name, 32),
                    names.join(", ")
                )));
            }
            if !(value.is_string() || value.is_number() || value.is_null()) {
                return Err(invalid(format!("{name} has the wrong type; give a string")));
            }
        }
        let arguments = Self(arguments);
        let required = tool.input_schema.get("required").and_then(Value::as_array);
        match required.into_iter().flatten().filter_map(Value::as_str).find(|name| arguments.text(name).is_none()) {
            Some(name) => Err(invalid(format!("{} needs {name}; add it", tool.name))),
            None => Ok(arguments),
        }
    }

    /// Models send a uid as a number as often as a string.
    fn text(&self, name: &str) -> Option<String> {
        match self.0.get(name)? {
            Value::String(text) => Some(text.clone()),
            Value::Number(number) => Some(number.to_string()),
            _ => None,
        }
    }
}
