//! Translates each MCP tool call into a command line, so that it gets the same parsing and policy check.

use std::path::Path;

use browse_protocol::{Error, Format, Reply, limits};
use rmcp::model::{JsonObject, Tool};
use serde_json::Value;
use tokio::sync::watch;

use super::images::Images;
use crate::args::{Ending, Job, Parser, Step, values};
use crate::output::{Caller, Output, one_line};
use crate::script::Script;
use crate::settings::Settings;
use crate::{invalid, script, step};

pub struct ToolResult {
    pub texts: Vec<String>,
    pub images: Images,
    pub failed: bool,
}

pub fn call(
    tool: &Tool,
    arguments: JsonObject,
    settings: &Settings,
    cancelled: &dyn Fn() -> bool,
    progress: &watch::Sender<String>,
) -> ToolResult {
    let mut buffer = Buffer { text: String::new(), omitted_bytes: 0, images: Images::default(), cancelled, progress };
    let outcome = Arguments::checked(tool, arguments).and_then(|arguments| match tool.name.as_ref() {
        "browser_recover" => recover(&arguments, settings, &mut buffer).map(ToolOutput::Pages),
        name => perform(name, &arguments, settings, &mut buffer).map(ToolOutput::Status),
    });
    let images = std::mem::take(&mut buffer.images);
    match outcome {
        Ok(ToolOutput::Pages(texts)) => ToolResult { texts, images, failed: false },
        Ok(ToolOutput::Status(status)) => ToolResult { texts: vec![buffer.finish()], images, failed: status != 0 },
        Err(error) => {
            buffer.note(&error.to_string());
            ToolResult { texts: vec![buffer.finish()], images, failed: true }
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
fn recover(arguments: &Arguments, settings: &Settings, caller: &mut dyn Caller) -> Result<Vec<String>, Error> {
    let given = |name| arguments.text(name).unwrap_or_default();
    let number = arguments.text("page").map_or(Ok(1), |page| values::positive::<usize>(&page));
    let number = number.map_err(|advice| invalid(format!("bad value for page; {advice}")))?;
    let step = parse(&["recover", "--", &given("recovery_handle"), &given("query")])?;
    let Reply { output: whole, notes, .. } = step::perform(step, settings, Format::Text, caller)?;

    let pages = whole.len().div_ceil(limits::MCP_PAGE_BYTES).max(1);
    if number > pages {
        return Err(invalid(format!("there is no page {number}; ask for 1 to {pages}")));
    }
    let edge = |page: usize| char_boundary(&whole, page * limits::MCP_PAGE_BYTES);
    let next = if number < pages {
        format!("; ask for page {}, or narrow it with a query", number + 1)
    } else {
        String::new()
    };
    let position = (pages > 1).then(|| format!("page {number} of {pages}{next}"));
    Ok([whole[edge(number - 1)..edge(number)].to_owned()].into_iter().chain(position).chain(notes).collect())
}

fn char_boundary(text: &str, at_most: usize) -> usize {
    (0..=at_most.min(text.len())).rfind(|at| text.is_char_boundary(*at)).unwrap_or(0)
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

struct Buffer<'a> {
    text: String,
    omitted_bytes: usize,
    images: Images,
    cancelled: &'a dyn Fn() -> bool,
    progress: &'a watch::Sender<String>,
}

impl Buffer<'_> {
    fn append(&mut self, text: &str, limit: usize) {
        let room = limit.saturating_sub(self.text.len());
        let fits = char_boundary(text, room);
        self.omitted_bytes += text.len() - fits;
        if fits > 0 {
            self.text.push_str(&text[..fits]);
            self.text.push('\n');
        }
    }

    fn finish(mut self) -> String {
        self.text.pop();
        if self.omitted_bytes > 0 {
            self.text.push_str(&format!("\n{} more bytes were left out; ask for less", self.omitted_bytes));
        }
        self.text
    }
}

impl Output for Buffer<'_> {
    fn line(&mut self, text: &str) -> Result<(), Error> {
        self.append(text, limits::MCP_RESULT_BYTES);
        Ok(())
    }

    /// Notes have extra room, so that an error is not cut off after a large result.
    fn note(&mut self, text: &str) {
        self.append(text, limits::MCP_RESULT_BYTES + limits::MCP_PAGE_BYTES);
    }

    fn begin_step(&mut self, line: usize, command: &str) {
        self.progress(&format!("line {line} ({command})"));
    }
}

impl Caller for Buffer<'_> {
    fn progress(&mut self, text: &str) {
        self.progress.send_replace(text.to_owned());
    }

    fn image(&mut self, path: &Path) {
        if let Err(note) = self.images.add(path) {
            self.note(&note);
        }
    }

    fn cancelled(&self) -> bool {
        (self.cancelled)()
    }
}
