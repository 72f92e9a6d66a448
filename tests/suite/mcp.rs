//! `browse mcp`, through the official TypeScript client, and message by message where timing matters.

use std::io::{BufRead, BufReader, Write};
use std::process::Child;
use std::sync::mpsc;

use base64::prelude::{BASE64_STANDARD, Engine};
use browse_tests::{Browse, PATIENCE, Site, assert_has, assert_lacks, eventually, handle, repo};
use serde_json::{Value, json};

pub fn converse(browse: &Browse, flags: &str, calls: Value) -> Value {
    let client = browse.shell(&format!(r#"node "$CLIENT" "$BROWSE" mcp {flags}"#));
    let stdout = client.env("CLIENT", repo("tests/node/mcp-client.mjs")).stdin(calls.to_string()).ok();
    serde_json::from_str(&stdout).unwrap()
}

/// Each call's first text, after `ERROR ` if it failed.
fn texts(conversation: &Value) -> Vec<String> {
    let text = |result: &Value| {
        let mark = if result["isError"] == true { "ERROR " } else { "" };
        format!("{mark}{}", result["content"][0]["text"].as_str().unwrap())
    };
    conversation["results"].as_array().unwrap().iter().map(text).collect()
}

#[test]
fn the_catalog_is_small_and_marks_what_only_reads() {
    let browse = Browse::new();
    let conversation = converse(&browse, "", json!([["browser_fly", {}]]));
    let tools = conversation["tools"].as_array().unwrap().iter();
    let tools: Vec<_> =
        tools.map(|tool| (tool["name"].as_str().unwrap(), tool["annotations"]["readOnlyHint"] == true)).collect();
    let expected = [
        ("browser_snapshot", false),
        ("browser_act", false),
        ("browser_eval", false),
        ("browser_recover", true),
        ("browser_run", false),
    ];
    assert_eq!(tools, expected);
    assert!(conversation["tokens"].as_u64().unwrap() <= 500, "{}", conversation["tokens"]);
    assert_eq!(conversation["results"][0]["protocolError"], -32602);
    assert!(!browse.home().dir().exists());

    let read_only = converse(&browse, "--read-only", json!([]));
    assert_eq!(read_only["tools"][0]["annotations"]["readOnlyHint"], true);
    assert!(read_only["tokens"].as_u64().unwrap() <= 500, "{}", read_only["tokens"]);
}

#[test]
fn the_tools_work_a_form_in_the_session_of_the_command_line() {
    let site = Site::new()
        .page("/late", "<script>setTimeout(() => document.body.append('Parcel found'), 700)</script><p>Searching");
    let browse = Browse::new();
    let save: u64 =
        browse_tests::uid(&browse.ok(&[&site.url("/checkout.html")]), "button", "Save order").parse().unwrap();
    let calls = json!([
        ["browser_act", {"uid": "Email", "action": "fill", "text": "--json"}],
        ["browser_run", {"script": "select Plan Pro"}],
        ["browser_act", {"uid": save, "action": "click"}],
        ["browser_eval", {"expression": "outcome.textContent"}],
        ["browser_act", {"action": "scroll", "text": "top"}],
        ["browser_run", {"script": "click 'Cancel order'"}],
        ["browser_snapshot", {"url": site.url("/late"), "wait": "Parcel found", "query": "parcel"}],
        ["browser_snapshot", {"wait": 10}],
        ["browser_run", {"script": "help"}],
    ]);
    let texts = texts(&converse(&browse, "", calls));
    assert!(texts[2].starts_with("changed") && texts[4].starts_with("changed"), "{texts:?}");
    assert_eq!(texts[3], "Saved --json pro");
    assert!(texts[5].starts_with("ERROR cave_target_not_found: line 1"), "{texts:?}");
    assert_has(&texts[5], "button \"Save order\"");
    for view in &texts[6..8] {
        assert_has(view, "Parcel found");
        assert_has(view, "ccr_");
    }
    assert_has(&texts[8], "extract");
}

#[test]
fn a_large_recovery_comes_in_pages_that_join_exactly() {
    let site = Site::new();
    let browse = Browse::new();
    let handle = handle(&browse.ok(&[&site.url("/orders.html?rows=15")]));
    let whole = browse.run(&["recover", &handle]).stdout;
    let pages = whole.len().div_ceil(browse_protocol::limits::MCP_PAGE_BYTES);
    let calls = (1..=pages + 1).map(|page| json!(["browser_recover", {"recovery_handle": handle, "page": page}]));
    let conversation = converse(&browse, "", calls.collect());
    let texts = texts(&conversation);
    assert!(texts[..pages].concat() == whole);
    assert_has(&conversation["results"][0]["content"][1].to_string(), &format!("page 1 of {pages}"));
    assert_has(&texts[pages], "ERROR cave_invalid_arguments");
}

#[test]
fn bad_calls_and_restrictions_are_tool_errors() {
    let site = Site::new();
    let browse = Browse::new();
    let calls = json!([
        ["browser_snapshot", {"url": "file:///tmp/page.html"}],
        ["browser_act", {"uid": "1"}],
        ["browser_act", {"uid": "1", "action": "fill", "value": "a"}],
        ["browser_recover", {"recovery_handle": "ccr_1"}],
        ["browser_snapshot", {"url": site.cross_url("/orders.html")}],
        ["browser_run", {"script": format!("{}\nclose\n{0}\nclick 'Save order'", site.url("/checkout.html"))}],
        ["browser_run", {"script": "eval 1 --session other"}],
    ]);
    let texts = texts(&converse(&browse, "--read-only --allow-hosts 127.0.0.1", calls));
    let codes = [
        "browser_url_denied",
        "invalid_arguments",
        "invalid_arguments",
        "unknown_handle",
        "browser_url_denied",
        "read_only",
        "option_conflict",
    ];
    for (text, code) in texts.iter().zip(codes) {
        assert!(text.starts_with("ERROR "), "{text}");
        assert_has(text, &format!("cave_{code}: "));
        assert_lacks(text, "Saved");
    }
    assert_eq!(site.hits("/orders.html"), 0);
}

#[test]
fn a_long_result_comes_in_pages_and_its_error_is_shown_at_once() {
    let script = "eval Array.from({ length: 9000 }, (_, n) => 'row ' + n).join('\\n')\nclick Absent";
    let recover = |page: usize, query: &str| json!(["browser_recover", {"recovery_handle": "result_1", "page": page, "query": query}]);
    let calls = json!([["browser_run", {"script": script}], recover(1, ""), recover(2, ""), recover(3, ""), recover(1, "row 8999")]);
    let texts = texts(&converse(&Browse::new(), "", calls));
    assert!(texts.iter().all(|text| text.len() < 32 * 1024));
    assert_has(&texts[0], "page 1 of 3; for the rest call browser_recover with recovery_handle result_1");
    assert_has(&texts[0], "cave_target_not_found");
    assert!(texts[1..4].concat().starts_with(&(0..9000).map(|n| format!("row {n}\n")).collect::<String>()));
    assert_eq!(texts[4], "row 8999\n");
}

#[test]
fn a_script_gets_only_the_variables_that_were_named() {
    let site = Site::new().page("/", "<h1>Shop</h1>");
    let browse = Browse::new().env("GIVEN", "for-the-agent").env("OTHER", "hush-hush");
    let mut server = Server::start(&browse, &["--env", "GIVEN,ABSENT"]);
    let open = |name: &str| format!("{}?v=${name}", site.url("/"));
    assert_has(&server.run(&open("GIVEN")), "Shop");
    assert_has(&server.run(&open("ABSENT")), "env_vars");
    assert_has(&server.run(&open("OTHER")), "mcp --env OTHER");
    if cfg!(target_os = "linux") {
        assert_has(&server.run("mock /variables --file /proc/self/environ"), "cave_confined: ");
    }
    assert_eq!(server.run(r#"eval `$OTHER`.length"#), "6");
    let queries: Vec<_> =
        site.requests().into_iter().map(|request| request.query).filter(|it| !it.is_empty()).collect();
    assert_eq!(queries, ["v=for-the-agent"]);
}

#[test]
fn no_image_is_over_a_models_limit_in_any_format() {
    let site = Site::new().page(
        "/",
        "<meta name=viewport content=width=device-width><body style=margin:0><p style='height:9000px;margin:0'>Tall",
    );
    let scripts =
        ["screenshot a.jpg --full", "screenshot a.webp --full --part 2", "emulate --device 'iPhone 15'\nscreenshot"];
    let calls = [site.url("/").as_str()]
        .iter()
        .chain(&scripts)
        .map(|script| json!(["browser_run", {"script": script}]))
        .collect();
    let conversation = converse(&Browse::new(), "", calls);
    let heights = |call: usize| -> Vec<u32> {
        let blocks = conversation["results"][call]["content"].as_array().unwrap().iter();
        let images = blocks.filter_map(|block| BASE64_STANDARD.decode(block["data"].as_str()?).ok());
        images.map(|bytes| image::load_from_memory(&bytes).unwrap().height()).collect()
    };
    assert_eq!([heights(1), heights(2)], [vec![2000; 4], vec![1000]]);
    assert!(matches!(heights(3)[..], [1500..=2000]), "{:?}", heights(3));
    assert_has(&texts(&conversation)[1], "--part 2");
}

struct Server {
    process: Child,
    messages: mpsc::Receiver<Value>,
}

impl Server {
    fn start(browse: &Browse, flags: &[&str]) -> Self {
        let mut process = browse.cmd(&[&["mcp"], flags].concat()).spawn();
        let (lines, (sender, messages)) = (BufReader::new(process.stdout.take().unwrap()).lines(), mpsc::channel());
        std::thread::spawn(move || {
            lines.map_while(Result::ok).try_for_each(|line| sender.send(serde_json::from_str(&line).unwrap()))
        });
        let mut server = Self { process, messages };
        let client = json!({"name": "test", "version": "1"});
        let params = json!({"protocolVersion": "2025-03-26", "capabilities": {}, "clientInfo": client});
        server.send(json!({"id": 0, "method": "initialize", "params": params}));
        server.until(|message| message["id"] == 0);
        server.send(json!({"method": "notifications/initialized"}));
        server
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        writeln!(self.process.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    fn until(&self, is_it: impl Fn(&Value) -> bool) -> Value {
        std::iter::repeat_with(|| self.messages.recv_timeout(PATIENCE).unwrap()).find(is_it).unwrap()
    }

    fn begin(&mut self, id: u64, script: &str) {
        let params = json!({"name": "browser_run", "arguments": {"script": script}, "_meta": {"progressToken": id}});
        self.send(json!({"id": id, "method": "tools/call", "params": params}));
    }

    fn cancel(&mut self, id: u64) {
        self.send(json!({"method": "notifications/cancelled", "params": {"requestId": id}}));
    }

    fn run(&mut self, script: &str) -> String {
        self.begin(99, script);
        self.until(|message| message["id"] == 99)["result"]["content"][0]["text"].as_str().unwrap().to_owned()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = (self.process.kill(), self.process.wait());
    }
}

const TILL: &str = "<button onclick='paid++'>Pay</button><button id=late hidden onclick='paid++'>Late</button>
    <script>var paid = 0</script>";

#[test]
fn a_long_call_reports_progress_and_a_cancelled_one_sends_nothing_more() {
    let (site, browse) = (Site::new().page("/", TILL), Browse::new());
    browse.ok(&[&site.url("/")]);
    let mut server = Server::start(&browse, &[]);
    server.begin(1, "snapshot\nclick Late --timeout 10m\nclick Pay");
    server.begin(2, "click Pay");
    let first = server.until(|message| message["params"]["message"] == "line 2 (click)");
    let second = server.until(|message| message["params"]["progressToken"] == 1);
    assert!(second["params"]["progress"].as_f64() > first["params"]["progress"].as_f64());
    server.cancel(2);
    server.cancel(1);
    assert_eq!(server.run("eval late.hidden = false\nwait --ms 300\neval paid"), "false\n0");
}

#[test]
fn typing_stops_when_its_call_is_cancelled() {
    let page = "<input id=note aria-label=Note oninput=\"if (value.length == 1) fetch('/begun')\">";
    let (site, browse) = (Site::new().page("/", page), Browse::new());
    browse.ok(&[&site.url("/")]);
    let mut server = Server::start(&browse, &[]);
    server.begin(1, &format!("type Note {} --timeout 10m", "a".repeat(5000)));
    eventually("the typing began", || site.hits("/begun") > 0);
    server.cancel(1);
    assert_eq!(server.run("eval note.value.length < 5000 --timeout 1m"), "true");
}

#[test]
fn a_killed_client_sends_no_input_later() {
    let (site, browse) = (Site::new().page("/", TILL), Browse::new());
    browse.ok(&[&site.url("/")]);
    let mut client = browse.cmd(&["click", "Late", "--timeout", "10m"]).spawn();
    eventually("the click waits", || browse.json(&["status"])["sessions"][0]["state"] == "busy");
    client.kill().and_then(|()| client.wait()).unwrap();
    assert_eq!(browse.eval("late.hidden = false; new Promise((done) => setTimeout(() => done(paid), 300))"), "0");
}

#[test]
fn a_confined_server_reaches_no_file_and_no_other_session() {
    let (site, browse) = (Site::new(), Browse::new());
    let foreign = handle(&browse.ok(&[&site.url("/orders.html?rows=3")]));
    let earlier = handle(&browse.ok(&[&site.cross_url("/orders.html?rows=3"), "--session", "agent"]));
    browse.ok(&["close", "--session", "agent"]);
    std::fs::write(browse.path("mine"), "precious").unwrap();
    let flags = ["--session", "agent", "--allow-hosts", "127.0.0.1"];
    let own = handle(&Server::start(&browse, &flags).run(&site.url("/checkout.html")));

    let mut server = Server::start(&browse, &flags);
    let refused = "screenshot mine|screenshot .|pdf mine|state save mine --isolated|state load mine|upload Email mine|\
        pdf --downloads .|tabs --take-tab orders|reload --insecure|cookies|status|stats|store list|store verify|\
        store prune --all|close --all|record start .|screenshot --against mine|window show --web|\
        reload --init-script mine";
    for line in refused.split('|') {
        assert_has(&server.run(line), "cave_confined: ");
    }
    for other in [&foreign, &earlier] {
        for line in [format!("recover {other}"), format!("diff {other}"), format!("diff {own} {other}")] {
            assert!(server.run(&line).starts_with("cave_unknown_handle: "), "{line}");
        }
    }
    assert_eq!(std::fs::read(browse.path("mine")).unwrap(), b"precious");
    assert_has(&server.run(&format!("recover {own}")), "Save order");
    assert_eq!(server.run(&format!("diff {own} {own}")), "unchanged");
    assert_has(&server.run(&format!("fill Email ada\ndiff {own}")), "ada");
    assert!(std::path::Path::new(&server.run("screenshot")).starts_with(browse.home().downloads()));
    assert_has(&browse.ok(&["recover", &foreign]), "ORD-0001");
    browse.ok(&[&["screenshot", "mine"], &flags[..]].concat());
}

#[test]
fn a_confined_server_sends_a_variable_to_its_host_and_cannot_read_it_back() {
    let site = Site::new().page("/", "<form><input name=q aria-label=Word></form>");
    let browse = Browse::new().env("WORD", "plain-words").env("BASE", site.url("/")).env("CAVEMAN_X", "ours");
    let mut server = Server::start(&browse, &["--allow-hosts", "127.0.0.1", "--env", "WORD,BASE"]);
    let own = handle(&server.run("$BASE"));
    assert_has(&server.run(&format!("recover {own}")), "Word");
    assert_has(&server.run("fill Word $CAVEMAN_X"), "was not given");
    for line in [
        "data:text/html,$WORD",
        "eval '$WORD'+\"$WORD\"",
        "x$WORD",
        "snapshot $WORD",
        "fill $WORD a",
        "http://$WORD.test",
    ] {
        let answer = server.run(line);
        assert_has(&answer, "cave_confined: ");
        assert_lacks(&answer, "plain");
    }

    server.run("fill Word $WORD");
    for line in ["eval document.forms[0].q.value.length", "wait --js true", "data:text/html,a", "press Backspace"] {
        assert_has(&server.run(line), "cave_confined: ");
    }
    for line in ["snapshot", "press Word Enter", "tabs", "network", "snapshot --json"] {
        let answer = server.run(line);
        assert_has(&answer, "$WORD");
        assert_lacks(&answer, "ccr_");
    }
    assert!(site.requests().iter().any(|request| request.query == "q=plain-words"));

    // Code that is there first could lie in wait.
    assert_eq!(server.run("close\n$BASE\neval 1"), "1");
    assert_has(&server.run("fill Word $WORD"), "cave_confined: ");
}
