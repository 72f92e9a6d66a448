//! Runs the user's JavaScript in the page's own world.

use browse_protocol::{Code, limits};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::network::log::{exception_message, text};
use crate::scripts::bundle::SERIALIZE;
use crate::scripts::world::OBJECT_GROUP;
use crate::{Deadline, Fault, Tab, clip};

#[derive(Debug, Clone, PartialEq)]
pub enum Evaluated {
    Undefined,
    Text(String),
    Json(String),
    /// `NaN`, `Infinity`, `-0` or a BigInt, which JSON cannot spell.
    Number(String),
}

impl Evaluated {
    pub fn is_truthy(&self) -> bool {
        match self {
            Self::Undefined => false,
            Self::Text(text) => !text.is_empty(),
            Self::Json(json) => !["null", "false", "0"].contains(&json.as_str()),
            Self::Number(number) => !["NaN", "-0", "0"].contains(&number.as_str()),
        }
    }

    pub fn to_json(&self) -> Value {
        match self {
            Self::Undefined => Value::Null,
            Self::Text(text) | Self::Number(text) => json!(text),
            // Only a value nested deeper than the parser goes stays text.
            Self::Json(json) => serde_json::from_str(json).unwrap_or_else(|_| json!(json)),
        }
    }
}

#[derive(Deserialize)]
struct Serialized {
    kind: String,
    text: String,
}

impl Tab {
    pub async fn eval(&self, source: &str, deadline: Deadline) -> Result<Evaluated, Fault> {
        let source = self.as_meant(source, deadline).await?;
        // The console's mode: top-level `await`, and `const` may be declared again by the next command.
        let params = json!({ "expression": source, "replMode": true, "awaitPromise": true, "userGesture": true, "objectGroup": OBJECT_GROUP });
        let reply = self.evaluated("Runtime.evaluate", params, deadline).await?;
        let result = &reply["result"];
        let Some(object) = result["objectId"].as_str() else { return primitive(result) };
        self.state().holding = true;
        let params = json!({
            "objectId": object,
            "functionDeclaration": format!("function (longest) {{ {SERIALIZE}\n return serialize.call(this, longest) }}"),
            "arguments": [{ "value": limits::EVAL_RESULT_BYTES }],
            "awaitPromise": true,
            "returnByValue": true,
        });
        let reply = self.evaluated("Runtime.callFunctionOn", params, deadline).await?;
        let Serialized { kind, text } =
            Serialized::deserialize(&reply["result"]["value"]).map_err(|error| Fault::Refused(error.to_string()))?;
        match kind.as_str() {
            "undefined" => Ok(Evaluated::Undefined),
            _ if kind == "long" || text.len() > limits::EVAL_RESULT_BYTES => Err(too_long()),
            "string" => Ok(Evaluated::Text(text)),
            _ => Ok(Evaluated::Json(text)),
        }
    }

    /// People write `{a: 1}` for an object and `return x` for a result. Each reading is compiled, and none is run, to
    /// see which holds.
    async fn as_meant(&self, source: &str, deadline: Deadline) -> Result<String, Fault> {
        let complaint = async |source: &str| {
            let params = json!({ "expression": source, "sourceURL": "", "persistScript": false });
            let reply: Value = self.ask(self.channel.call("Runtime.compileScript", params), deadline).await?;
            Ok::<_, Fault>(reply.get("exceptionDetails").map(exception_message))
        };
        let trimmed = source.trim();
        if trimmed.starts_with('{')
            && trimmed.ends_with('}')
            && complaint(&format!("async () => ({source}\n)")).await?.is_none()
        {
            return Ok(format!("({source}\n)"));
        }
        // A compiled script may not `await`, and that complaint would hide the one that we look for.
        if source.contains("return") {
            let plain = complaint(&source.replace("for await", "for").replace("await ", "")).await?;
            if plain.is_some_and(|complaint| complaint.contains("Illegal return")) {
                return Ok(format!("(async () => {{ {source}\n}})()"));
            }
        }
        Ok(source.to_owned())
    }

    async fn evaluated(&self, method: &str, params: Value, deadline: Deadline) -> Result<Value, Fault> {
        let load = self.location().load;
        let reply: Value =
            self.ask(self.channel.call(method, params), deadline).await.map_err(|fault| match fault {
                Fault::Timeout(_) => Fault::Timeout("the script".into()),
                Fault::Refused(why)
                    if load != self.location().load || why.contains("navigated") || why.contains("context") =>
                {
                    Fault::failed(Code::EvalFailed, "the page navigated before the script ended; take a snapshot")
                }
                other => other,
            })?;
        match reply.get("exceptionDetails") {
            Some(details) => {
                let thrown = browse_view::escape(&clip(&exception_message(details), 1000));
                Err(Fault::failed(Code::EvalFailed, format!("{thrown}; correct the script and run it again")))
            }
            None => Ok(reply),
        }
    }
}

fn primitive(result: &Value) -> Result<Evaluated, Fault> {
    Ok(match (text(&result["type"]), result["unserializableValue"].as_str()) {
        ("undefined", _) => Evaluated::Undefined,
        (_, Some(number)) => Evaluated::Number(number.trim_end_matches('n').to_owned()),
        ("string", _) if text(&result["value"]).len() > limits::EVAL_RESULT_BYTES => return Err(too_long()),
        ("string", _) => Evaluated::Text(text(&result["value"]).to_owned()),
        // Chrome's description is JavaScript's own spelling, where its JSON would say 3e+09.
        ("number", _) => Evaluated::Json(text(&result["description"]).to_owned()),
        _ => Evaluated::Json(result["value"].to_string()),
    })
}

fn too_long() -> Fault {
    let message = format!("the result is over {} MiB; return a part of it", limits::EVAL_RESULT_BYTES >> 20);
    Fault::failed(Code::LimitExceeded, message)
}
