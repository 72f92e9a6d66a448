//! A tool and its JSON Schema in the few words that a caller needs: `add(text: string, size?: "S"|"M")`.

use browse_page::Tool;
use browse_view::{clip, escape, quote};
use serde_json::Value;

const MOST_DEPTH: usize = 4;
const MOST_CHOICES: usize = 20;
const LONGEST_DESCRIPTION: usize = 500;
const LONGEST_SIGNATURE: usize = 2000;

pub(super) fn tool_line(tool: &Tool) -> String {
    let declared = &tool.declared;
    let signature = clip(&declared.input_schema.as_ref().map(parameters).unwrap_or_default(), LONGEST_SIGNATURE);
    let remarks = [
        declared.annotations.read_only.then(|| "read-only".to_owned()),
        declared.annotations.consequential.then(|| "consequential".to_owned()),
        tool.only_fills().then(|| "only fills a form".to_owned()),
        tool.frame.as_ref().map(|origin| format!("in a frame of {}", escape(origin))),
    ];
    let remarks: String = remarks.into_iter().flatten().map(|remark| format!("; {remark}")).collect();
    let description = quote(&clip(&declared.description, LONGEST_DESCRIPTION));
    format!("{}({signature}) {description}{remarks}", escape(&declared.name))
}

/// The members of an object.
fn parameters(schema: &Value) -> String {
    members(schema, MOST_DEPTH)
}

fn members(schema: &Value, depth: usize) -> String {
    let is_required = |name: &str| schema["required"].as_array().is_some_and(|names| names.iter().any(|it| it == name));
    let member = |(name, schema): (&String, &Value)| {
        let description = schema["description"].as_str().filter(|text| !text.is_empty());
        let description = description.map(|text| format!(" ({})", quote(&clip(text, LONGEST_DESCRIPTION))));
        let sign = if is_required(name) { "" } else { "?" };
        format!("{}{sign}: {}{}", escape(name), kind(schema, depth), description.unwrap_or_default())
    };
    schema["properties"].as_object().into_iter().flatten().map(member).collect::<Vec<_>>().join(", ")
}

fn kind(schema: &Value, depth: usize) -> String {
    let Some(depth) = depth.checked_sub(1) else { return "…".into() };
    let literal = |value: &Value| value.as_str().map_or_else(|| escape(&value.to_string()), quote);
    let either = |choices: &[Value], spell: &dyn Fn(&Value) -> String| {
        let more = (choices.len() > MOST_CHOICES).then(|| format!("{} more", choices.len() - MOST_CHOICES));
        choices.iter().take(MOST_CHOICES).map(spell).chain(more).collect::<Vec<_>>().join("|")
    };
    let word = |name: &Value| escape(name.as_str().unwrap_or("any"));
    if let Some(value) = schema.get("const") {
        literal(value)
    } else if let Some(values) = schema["enum"].as_array() {
        either(values, &literal)
    } else if let Some(schemas) = schema["oneOf"].as_array().or(schema["anyOf"].as_array()) {
        either(schemas, &|schema| kind(schema, depth))
    } else if schema["properties"].is_object() {
        format!("{{{}}}", members(schema, depth))
    } else if schema["items"].is_object() {
        format!("array of {}", kind(&schema["items"], depth))
    } else if let Some(names) = schema["type"].as_array() {
        either(names, &word)
    } else if schema.get("$ref").is_some() {
        "…".into()
    } else {
        word(schema.get("format").unwrap_or(&schema["type"]))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_schema_reads_as_a_signature() {
        let line = json!({ "properties": { "sku": { "type": ["string", "null"] } }, "required": ["sku"] });
        let schema = json!({ "required": ["lines"], "properties": {
            "lines": { "type": "array", "items": line },
            "size": { "enum": ["S", 2], "description": "a\nb" },
            "due": { "type": "string", "format": "date" },
        }});
        assert_eq!(parameters(&schema), r#"lines: array of {sku: string|null}, size?: "S"|2 ("a b"), due?: date"#);
    }
}
