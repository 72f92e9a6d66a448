//! The ways in which real chat servers differ, each imitated for `do`.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;

use browse_tests::{Browse, Output, Response, Site, assert_has};
use serde_json::{Value, json};

use crate::scripted_model::{Model, Turn, chat, error, raw};

/// Pursues a goal on a long page, which the last turn finds met. Returns the requests too.
fn pursue(turns: impl IntoIterator<Item = Turn>) -> (Output, Vec<Value>) {
    let buttons: String = (0..200).map(|n| format!("<button>Open the report number {n}</button>")).collect();
    let (site, model) = (Site::new().page("/", &buttons), Model::new());
    let browse = model.user().env("CAVEMAN_BROWSE_CHAT_MODEL", "small").env("TYPESAFE_BASE_URL", "");
    browse.ok(&[&site.url("/")]);
    (model.play(browse.cmd(&["do", "Look at the reports"]), turns), model.bodies())
}

fn done() -> Turn {
    chat(|_| r#"{"operation": "DONE", "target": null, "text": null, "sure": true}"#.into())
}

fn refusal(message: &str) -> Turn {
    error(400, json!({ "error": { "message": message } }))
}

fn reply(body: Value) -> Turn {
    raw(Response::json(&body).header("retry-after-ms", "1"))
}

#[test]
fn a_model_that_runs_out_of_tokens_while_thinking_gets_more() {
    let cut = || reply(json!({ "choices": [{ "message": { "content": "" }, "finish_reason": "length" }] }));
    let (output, bodies) = pursue([cut(), cut(), done()]);
    output.ok();
    assert_eq!(bodies.iter().map(|body| &body["max_tokens"]).collect::<Vec<_>>(), [1024, 4096, 16384]);
    assert_has(&pursue([cut(), cut(), cut()]).0.stderr, "ran out of tokens");
}

#[test]
fn a_prompt_that_is_refused_or_cut_for_its_length_is_halved() {
    let blocked = json!({ "message": { "content": r#"{"operation": "BLOCKED"}"# } });
    for turn in [
        refusal("This model's maximum context length is 4096 tokens. However, you requested 5000 tokens"),
        refusal("prompt is too long: 5000 tokens > 4096 maximum"),
        reply(json!({ "choices": [blocked], "usage": { "prompt_tokens": 1026 } })),
    ] {
        let (output, bodies) = pursue([turn, done()]);
        output.ok();
        assert!(bodies[1].to_string().len() < bodies[0].to_string().len() * 3 / 4);
        assert_eq!(bodies[1]["response_format"]["type"], "json_schema");
    }
}

#[test]
fn an_error_inside_a_success_is_retried_and_shown() {
    let busy = || reply(json!({ "error": { "code": 429, "message": "the provider is overloaded" } }));
    pursue([busy(), done()]).0.ok();
    assert_has(&pursue([busy(), busy(), busy()]).0.stderr, "429: the provider is overloaded");
    let midway = json!({ "choices": [{ "error": { "code": 402, "message": "no credit is left" } }] });
    assert_has(&pursue([reply(midway)]).0.stderr, "no credit is left");
}

#[test]
fn a_refused_parameter_costs_one_request_and_not_the_schema() {
    let (output, bodies) =
        pursue([refusal("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."), done()]);
    output.ok();
    let sent = |name: &str| bodies[1].get(name).is_some();
    assert_eq!([sent("max_tokens"), sent("temperature"), sent("max_completion_tokens")], [false, false, true]);
    assert!(bodies.iter().all(|body| body["response_format"]["json_schema"]["strict"] == true));
}

#[test]
fn the_http_proxy_is_used_beside_a_socks_one() {
    let (proxy, socks) = (TcpListener::bind("127.0.0.1:0").unwrap(), TcpListener::bind("127.0.0.1:0").unwrap());
    let address = |scheme: &str, server: &TcpListener| format!("{scheme}://{}", server.local_addr().unwrap());
    let browse = Browse::new();
    browse.ok(&["data:text/html,<button>Go</button>"]);
    let folder = browse.path("model");
    let variables = [
        ("ALL_PROXY", address("socks5", &socks)),
        ("HTTPS_PROXY", address("http", &proxy)),
        ("NO_PROXY", String::new()),
        ("HF_ENDPOINT", "https://hub.test".into()),
        ("OPENAI_BASE_URL", "https://chat.test/v1".into()),
        ("CAVEMAN_BROWSE_CHAT_MODEL", "small".into()),
    ];
    let browse = variables.iter().fold(browse, |browse, (name, value)| browse.env(name, value));
    let (asked, lines) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        proxy.incoming().flatten().try_for_each(|peer| asked.send(BufReader::new(peer).lines().next()))
    });
    browse.cmd(&["model", "install"]).env("CAVEMAN_BROWSE_MODEL_DIR", folder).err("cave_model_unavailable");
    assert_ne!(browse.run(&["do", "Go on"]).status, 0);
    let mut lines: Vec<String> = lines.try_iter().flatten().flatten().collect();
    lines.dedup();
    assert_eq!(lines, ["CONNECT hub.test:443 HTTP/1.1", "CONNECT chat.test:443 HTTP/1.1"]);
}
