//! The list of a page's tools, and a tool's answer. All of their text is the page's.

use browse_page::{Tool, ToolEnd};
use browse_protocol::{Code, Error, limits};
use browse_view::{clip, escape, quote};
use serde_json::{Value, json};

use super::presenter::{Outcome, Presenter};
use super::report::Report;
use super::signature::tool_line;
use crate::commands::tools::ToolList;

const LONGEST_ANSWER: usize = 8000;

impl Outcome for ToolList {
    fn present(self: Box<Self>, to: &mut Presenter<'_>) {
        let mut lines: Vec<String> = self.tools.iter().map(tool_line).collect();
        lines.extend(lines.is_empty().then(|| "the page has no tools".to_owned()));
        lines.extend(
            (self.dropped > 0).then(|| format!("… {} more, over the limit of {}", self.dropped, limits::TOOLS)),
        );
        if self.tools.is_empty() && self.may_be_off {
            to.report
                .notes
                .push("a page has tools only if its browser was started with --enable-features=WebMCP".into());
        }
        to.report.body = lines.join("\n");
        to.report.set("tools", self.tools.iter().map(object).collect::<Vec<_>>());
    }
}

fn object(tool: &Tool) -> Value {
    let declared = &tool.declared;
    json!({
        "name": declared.name, "description": declared.description, "input_schema": declared.input_schema,
        "read_only": declared.annotations.read_only, "consequential": declared.annotations.consequential,
        "only_fills": tool.only_fills(), "frame": tool.frame,
    })
}

pub(super) fn add_tool_end(report: &mut Report, end: &ToolEnd) {
    let fail = |why: &str| {
        let message = format!("the tool failed with {}; check its input, or use the page", quote(&clip(why, 500)));
        Some(Error::new(Code::ToolFailed, message))
    };
    match end {
        ToolEnd::Returned(None) => {}
        ToolEnd::Returned(Some(answer)) => {
            report.set("result", answer);
            let text = text_of(answer);
            if answer["isError"] == true {
                report.failure = fail(text.as_deref().unwrap_or(&answer.to_string()));
                return;
            }
            let whole = text.map_or_else(|| escape(&answer.to_string()), |text| quote(&text));
            let more = whole.chars().count().saturating_sub(LONGEST_ANSWER);
            report.notes.push(format!("the tool returned {}", clip(&whole, LONGEST_ANSWER)));
            report.notes.extend((more > 0).then(|| format!("{more} more characters of that are only in --json")));
        }
        ToolEnd::Failed(why) => report.failure = fail(why),
        ToolEnd::Filled => report.notes.push("the tool has only filled its form; click its button to submit it".into()),
        ToolEnd::Unanswered => report.notes.push("the tool's page went away before it answered".into()),
    }
}

/// An answer that is only text, by itself or in MCP's wrapping.
fn text_of(answer: &Value) -> Option<String> {
    let is_wrapping = answer.as_object().is_some_and(|it| it.keys().all(|key| key == "content" || key == "isError"));
    match answer["content"].as_array().filter(|_| is_wrapping) {
        Some(parts) => {
            parts.iter().map(|part| part["text"].as_str()).collect::<Option<Vec<_>>>().map(|it| it.join("\n"))
        }
        None => answer.as_str().map(str::to_owned),
    }
}
