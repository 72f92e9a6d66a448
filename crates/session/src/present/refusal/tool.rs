//! Why a tool was not called.

use browse_page::Tool;
use browse_protocol::{Code, Error};
use browse_view::{clip, escape, quote};

use crate::failure::ToolMiss;
use crate::present::names::MOST_CANDIDATES;
use crate::present::signature::tool_line;

pub(super) fn refusal(miss: ToolMiss) -> Error {
    let listed = |tools: &[Tool]| {
        let more = (tools.len() > MOST_CANDIDATES).then(|| format!("and {} more", tools.len() - MOST_CANDIDATES));
        tools.iter().take(MOST_CANDIDATES).map(tool_line).chain(more).collect::<Vec<_>>()
    };
    match miss {
        ToolMiss::NoObject(cause) => {
            let cause = cause.map(|cause| format!(" ({})", escape(&cause))).unwrap_or_default();
            let message = format!("the input is not a JSON object{cause}; write it as '{{\"name\":\"value\"}}'");
            Error::new(Code::InvalidArguments, message)
        }
        ToolMiss::Unknown { name, others } => {
            let advice = if others.is_empty() { "it has none, so use its controls" } else { "call one of these" };
            let message = format!("the page has no tool {}; {advice}", quote(&clip(&name, 100)));
            Error::new(Code::TargetNotFound, message).with_details(listed(&others))
        }
        ToolMiss::InSeveralFrames(tools) => {
            let message = "several frames have a tool of that name; open one of them by itself, or use its controls";
            Error::new(Code::AmbiguousTarget, message).with_details(listed(&tools))
        }
        ToolMiss::Input { tool, problems } => {
            let details = problems.iter().map(|problem| escape(problem)).chain([tool_line(&tool)]);
            Error::new(Code::InvalidArguments, "the input does not fit the tool, which was not called; correct it")
                .with_details(details)
        }
    }
}
