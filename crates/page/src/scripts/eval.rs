//! Runs the user's JavaScript in the page's main world.

use browse_cdp::RemoteKind;
use browse_cdp::types::{Evaluation, ExceptionKind, ObjectKind, RemoteObject};
use browse_protocol::{Code, Error, limits};
use browse_view::clip;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::scripts::bundle::SERIALIZE;
use crate::scripts::world::OBJECT_GROUP;
use crate::{Deadline, Fault, Runtime};

#[derive(Debug, Clone, PartialEq)]
pub enum Evaluated {
    Undefined,
    Text(String),
    Json(String),
    /// `NaN`, `Infinity`, `-0` or a BigInt, which JSON cannot represent.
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
pub(super) struct Serialized {
    kind: SerializedKind,
    text: String,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum SerializedKind {
    Undefined,
    String,
    Json,
    /// Over the size limit.
    Long,
}

impl Runtime {
    pub async fn eval(&self, source: &str, deadline: Deadline) -> Result<Evaluated, Fault> {
        let source = self.wrap_source(source, deadline).await?;
        // The console's mode: top-level `await`, and `const` may be declared again by the next command.
        let params = json!({ "expression": source, "replMode": true, "awaitPromise": true, "userGesture": true, "objectGroup": OBJECT_GROUP });
        let reply = self.evaluated("Runtime.evaluate", params, deadline).await?;
        let Some(object) = &reply.result.object_id else { return primitive(reply.result) };
        self.state().has_remote_objects = true;
        let params = json!({
            "objectId": object,
            "functionDeclaration": format!("function (longest) {{ {SERIALIZE}\n return serialize.call(this, longest) }}"),
            "arguments": [{ "value": limits::EVAL_RESULT_BYTES }],
            "awaitPromise": true,
            "returnByValue": true,
        });
        let reply = self.evaluated("Runtime.callFunctionOn", params, deadline).await?;
        let Serialized { kind, text } =
            Serialized::deserialize(reply.result.value).map_err(|error| Fault::refused(error.to_string()))?;
        match kind {
            SerializedKind::Undefined => Ok(Evaluated::Undefined),
            _ if kind == SerializedKind::Long || text.len() > limits::EVAL_RESULT_BYTES => Err(too_long()),
            SerializedKind::String => Ok(Evaluated::Text(text)),
            _ => Ok(Evaluated::Json(text)),
        }
    }

    /// Wraps `{a: 1}` in parentheses and a top-level `return` in a function. The source is compiled, but not run, to
    /// find out which applies.
    async fn wrap_source(&self, source: &str, deadline: Deadline) -> Result<String, Fault> {
        let compile_error = async |source: &str| {
            let params = json!({ "expression": source, "sourceURL": "", "persistScript": false });
            let reply: Evaluation =
                self.parsed_reply(self.channel.call("Runtime.compileScript", params), deadline).await?;
            Ok::<_, Fault>(reply.exception_details.map(|details| details.kind()))
        };
        let trimmed = source.trim();
        if trimmed.starts_with('{')
            && trimmed.ends_with('}')
            && compile_error(&format!("async () => ({source}\n)")).await?.is_none()
        {
            return Ok(format!("({source}\n)"));
        }
        // A compiled script may not `await`, and that error would hide the one that we look for.
        if source.contains("return") {
            let plain = compile_error(&source.replace("for await", "for").replace("await ", "")).await?;
            if plain == Some(ExceptionKind::IllegalReturn) {
                return Ok(format!("(async () => {{ {source}\n}})()"));
            }
        }
        Ok(source.to_owned())
    }

    async fn evaluated(&self, method: &str, params: Value, deadline: Deadline) -> Result<Evaluation, Fault> {
        let load = self.location().load;
        let reply: Evaluation =
            self.parsed_reply(self.channel.call(method, params), deadline).await.map_err(|fault| match fault {
                Fault::Timeout(_) => Fault::Timeout("the script".into()),
                Fault::Refused { kind, .. } if kind == RemoteKind::ContextLost || load != self.location().load => {
                    Fault::failed(Code::EvalFailed, "the page navigated before the script ended; take a snapshot")
                }
                other => other,
            })?;
        match &reply.exception_details {
            Some(details) => {
                let thrown = browse_view::escape(&clip(&details.message(), 1000));
                let error = Error::new(Code::EvalFailed, format!("{thrown}; correct the script and run it again"));
                Err(Fault::Threw { error, is_syntax_error: details.kind() != ExceptionKind::Other })
            }
            None => Ok(reply),
        }
    }
}

fn primitive(result: RemoteObject) -> Result<Evaluated, Fault> {
    Ok(match (result.kind, result.unserializable_value, result.value) {
        (ObjectKind::Undefined, ..) => Evaluated::Undefined,
        (_, Some(number), _) => Evaluated::Number(number.trim_end_matches('n').to_owned()),
        (.., Value::String(text)) if text.len() > limits::EVAL_RESULT_BYTES => return Err(too_long()),
        (.., Value::String(text)) => Evaluated::Text(text),
        // The description is formatted as JavaScript would, whereas Chrome's JSON has forms such as 3e+09.
        (ObjectKind::Number, ..) => Evaluated::Json(result.description.unwrap_or_default()),
        (.., value) => Evaluated::Json(value.to_string()),
    })
}

fn too_long() -> Fault {
    let message = format!("the result is over {} MiB; return a part of it", limits::EVAL_RESULT_BYTES >> 20);
    Fault::failed(Code::LimitExceeded, message)
}
