//! Checks a tool's input against its JSON Schema, which Chrome does not do. A page wrote the schema, and one of a few
//! lines can take for ever, so this is done in a child process.

use std::process::ExitCode;

use browse_child::Child;
use browse_protocol::limits;
use browse_view::clip;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// The daemon must call [`serve`] when this is its only argument.
pub const CHILD_FLAG: &str = "--check-schema";
const CHILD: Child =
    Child { flag: CHILD_FLAG, input_bytes: limits::REQUEST_BYTES, memory_bytes: 512 << 20, time: limits::SCHEMA_TIME };
const MOST_PROBLEMS: usize = 10;
const LONGEST_PROBLEM: usize = 300;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Checked {
    Fits,
    /// What is wrong, each with its place in the input.
    Differs(Vec<String>),
    /// Why the schema cannot be used.
    Unchecked(String),
}

pub(crate) async fn check(schema: &Value, input: &Value) -> Checked {
    let unchecked = |why: &str| Checked::Unchecked(why.to_owned());
    match CHILD.ask(json!([schema, input]).to_string().as_bytes()).await {
        Ok(Some(answer)) => {
            serde_json::from_slice(&answer).unwrap_or_else(|_| unchecked("it is too large or too deep"))
        }
        Ok(None) => unchecked("it takes too long"),
        Err(cause) => unchecked(&format!("no process could be started: {cause}")),
    }
}

pub fn serve() -> ExitCode {
    CHILD.serve(|asked, output| {
        let (schema, input) = serde_json::from_slice(&asked)?;
        Ok(serde_json::to_writer(output, &validate(&schema, &input))?)
    })
}

/// The validator is built without its resolvers, so a `$ref` reaches neither the network nor a file.
fn validate(schema: &Value, input: &Value) -> Checked {
    let validator = match jsonschema::options().should_validate_formats(true).build(schema) {
        Ok(validator) => validator,
        Err(cause) => return Checked::Unchecked(clip(&cause.to_string(), LONGEST_PROBLEM)),
    };
    let mut problems = validator.iter_errors(input).map(|error| match error.instance_path().as_str() {
        "" => clip(&error.to_string(), LONGEST_PROBLEM),
        path => clip(&format!("{}: {error}", &path[1..]), LONGEST_PROBLEM),
    });
    let mut listed: Vec<String> = problems.by_ref().take(MOST_PROBLEMS).collect();
    listed.extend(Some(problems.count()).filter(|more| *more > 0).map(|more| format!("and {more} more")));
    if listed.is_empty() { Checked::Fits } else { Checked::Differs(listed) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_problem_names_its_place() {
        let schema = json!({ "properties": { "rows": { "items": { "type": "integer" } } }, "required": ["name"] });
        assert_eq!(validate(&schema, &json!({ "name": 1, "rows": [1] })), Checked::Fits);
        let Checked::Differs(mut problems) = validate(&schema, &json!({ "rows": [1, "2"] })) else { panic!() };
        problems.sort();
        assert_eq!(problems, ["\"name\" is a required property", "rows/1: \"2\" is not of type \"integer\""]);
    }

    #[test]
    fn a_reference_reaches_no_file() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "true").unwrap();
        let schema = json!({ "$ref": format!("file://{}", file.path().display()) });
        assert!(matches!(validate(&schema, &json!({})), Checked::Unchecked(_)));
    }
}
