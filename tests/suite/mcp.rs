//! `browse mcp`, through the official TypeScript client.

use browse_tests::{Browse, Site, assert_has, assert_lacks, handle, repo};
use serde_json::{Value, json};

fn converse(browse: &Browse, flags: &str, calls: Value) -> Value {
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
        ("browser_snapshot", true),
        ("browser_act", false),
        ("browser_eval", false),
        ("browser_recover", true),
        ("browser_run", false),
    ];
    assert_eq!(tools, expected);
    assert!(conversation["tokens"].as_u64().unwrap() <= 450, "{}", conversation["tokens"]);
    assert_eq!(conversation["results"][0]["protocolError"], -32602);
    assert!(!browse.home().dir().exists());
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
