//! A loopback server that answers `do` from a script, as a System One server or as a chat model.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, LazyLock, Mutex};

use browse_tests::{Browse, HttpRequest, Output, Response, Run, Site, repo};
use serde_json::{Map, Value, json};

/// How the server answers one request.
pub type Turn = Box<dyn FnOnce(&Value) -> Response + Send>;

pub struct Model {
    pub site: Site,
    turns: Arc<Mutex<VecDeque<Turn>>>,
    /// How many requests came before the last script.
    earlier: Mutex<usize>,
}

impl Model {
    pub fn new() -> Self {
        let turns: Arc<Mutex<VecDeque<Turn>>> = Arc::default();
        let script = turns.clone();
        let site = Site::new().handler(move |request| {
            let turn = script.lock().unwrap().pop_front();
            let body = serde_json::from_slice(&request.body).unwrap();
            Some(turn.map_or_else(|| Response::html("the script has ended").status(418), |turn| turn(&body)))
        });
        Self { site, turns, earlier: Mutex::new(0) }
    }

    /// A user whose only model is this one, whatever the variables of the test's own process.
    pub fn user(&self) -> Browse {
        let unset = ["TYPESAFE_API_KEY", "TYPESAFE_DEFAULT_MODEL", "OPENAI_API_KEY"];
        let browse = unset.iter().fold(Browse::new(), |browse, name| browse.env(name, ""));
        browse.env("TYPESAFE_BASE_URL", self.site.url("/")).env("OPENAI_BASE_URL", self.site.url("/v1"))
    }

    pub fn script(&self, turns: impl IntoIterator<Item = Turn>) {
        *self.turns.lock().unwrap() = turns.into_iter().collect();
        *self.earlier.lock().unwrap() = self.site.requests().len();
    }

    /// Runs a command, which must use up the turns and ask no more.
    #[track_caller]
    pub fn play(&self, run: Run, turns: impl IntoIterator<Item = Turn>) -> Output {
        self.script(turns);
        let count = self.turns.lock().unwrap().len();
        let output = run.run();
        assert_eq!(self.requests().len(), count, "{output:#?}\n{:#}", json!(self.bodies().last()));
        output
    }

    /// Those since the last script.
    pub fn requests(&self) -> Vec<HttpRequest> {
        self.site.requests().split_off(*self.earlier.lock().unwrap())
    }

    pub fn bodies(&self) -> Vec<Value> {
        self.requests().iter().map(|request| serde_json::from_slice(&request.body).unwrap()).collect()
    }

    /// Every System One request so far fits the official schema, and the subset that local servers take.
    pub fn check_requests(&self, browse: &Browse) {
        let requests = self.site.requests().into_iter().filter(|request| request.path == "/v1/systemone");
        let bodies: Vec<Value> = requests.map(|request| serde_json::from_slice(&request.body).unwrap()).collect();
        assert!(!bodies.is_empty());
        for question in bodies.iter().flat_map(|body| body["questions"].as_object().unwrap().values()) {
            let is_text = |text: &Value| text.as_str().is_some_and(|text| !text.is_empty());
            assert!(is_text(&question["instructions"]), "{question}");
            let criteria = question["criteria"].as_object();
            assert!(criteria.is_none_or(|it| (2..=255).contains(&it.len()) && it.values().all(is_text)), "{question}");
        }
        let check = browse.shell(r#""$PYTHON" "$CHECK""#).env("PYTHON", &*PYTHON);
        let passed =
            check.env("CHECK", repo("tests/support/system_one_schema.py")).stdin(json!(bodies).to_string()).ok();
        assert_eq!(passed, bodies.len().to_string());
    }
}

/// One that has the official SDK, which the first test to need it installs.
static PYTHON: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("system-one-sdk");
    let script = r#"cmp -s "$1" "$0/requirements.txt" || {
        python3 -m venv "$0" && "$0/bin/pip" install -q --disable-pip-version-check -r "$1" && cp "$1" "$0"; }"#;
    let status =
        Command::new("sh").args(["-c", script]).arg(&folder).arg(repo("tests/support/requirements.txt")).status();
    assert!(status.unwrap().success(), "the System One SDK cannot be installed");
    folder.join("bin/python")
});

/// The descriptions that a question offers.
pub fn offered(request: &Value, question: &str) -> Vec<String> {
    let criteria = request["questions"][question]["criteria"].as_object().into_iter().flat_map(Map::values);
    criteria.map(|description| description.as_str().unwrap().to_owned()).collect()
}

/// A choice among the options whose key is, or whose description is or holds, each text.
pub fn shares(request: &Value, question: &str, shares: &[(&str, f64)]) -> Value {
    let Some(criteria) = request["questions"][question]["criteria"].as_object() else { return Value::Null };
    let key = |text: &str| {
        let exact = criteria.iter().find(|(key, description)| *key == text || *description == text);
        let found = exact.or_else(|| criteria.iter().find(|(_, it)| it.as_str().unwrap().contains(text)));
        found.unwrap_or_else(|| panic!("{text} is not offered in {criteria:#?}")).0.clone()
    };
    let mut probabilities: Map<_, _> = criteria.keys().map(|key| (key.clone(), json!(0))).collect();
    probabilities.extend(shares.iter().map(|(text, share)| (key(text), json!(share))));
    json!({ "type": "choice", "choice": key(shares[0].0), "probabilities": probabilities, "confidence": 0.1 })
}

/// The reply that picks `operation`, after `edit` has added the other answers.
pub fn answer(operation: &'static str, edit: impl FnOnce(&Value, &mut Value) + Send + 'static) -> Turn {
    Box::new(move |request| {
        let mut answers = json!({ "operation": shares(request, "operation", &[(operation, 0.99)]), "met": { "type": "noul", "noul": 0.9 } });
        edit(request, &mut answers);
        Response::json(
            &json!({ "model": "scripted", "answers": answers, "usage": { "input_tokens": 100, "output_tokens": 7 } }),
        )
    })
}

pub fn only(operation: &'static str) -> Turn {
    answer(operation, |_, _| {})
}

pub fn click(target: &'static str) -> Turn {
    answer("CLICK", move |request, answers| answers["click_target"] = shares(request, "click_target", &[(target, 1.0)]))
}

pub fn select(option: &'static str) -> Turn {
    answer("SELECT", move |request, answers| {
        answers["select_target"] = shares(request, "select_target", &[(option, 1.0)])
    })
}

pub fn fill(field: &'static str, text: &'static str) -> Turn {
    answer("TYPE_TEXT", move |request, answers| {
        answers["type_text_target"] = shares(request, "type_text_target", &[(field, 1.0)]);
        answers["text_value"] = shares(request, "text_value", &[(text, 1.0)]);
    })
}

/// Answers the question that follows a field's choice, when its value did not come with that.
pub fn value(text: &'static str) -> Turn {
    Box::new(move |request| {
        Response::json(&json!({ "answers": { "text_value": shares(request, "text_value", &[(text, 1.0)]) } }))
    })
}

pub fn raw(response: Response) -> Turn {
    Box::new(move |_| response)
}

pub fn error(status: u16, body: Value) -> Turn {
    raw(Response::json(&body).status(status).header("retry-after-ms", "1").header("x-typesafe-request-id", "req-7"))
}

/// A chat model's reply, made from the prompt.
pub fn chat(content: impl FnOnce(&Value) -> String + Send + 'static) -> Turn {
    Box::new(move |request| {
        let prompt = serde_json::from_str(request["messages"][1]["content"].as_str().unwrap()).unwrap();
        let message = json!({ "role": "assistant", "content": content(&prompt) });
        Response::json(
            &json!({ "choices": [{ "message": message }], "usage": { "prompt_tokens": 50, "completion_tokens": 5 } }),
        )
    })
}
