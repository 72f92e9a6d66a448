//! A web developer's tools: a request in full, the console, mocks, emulation and `--chrome-arg`.

use std::fs;

use browse_tests::{Browse, Response, Site, assert_has, assert_lacks};
use serde_json::{Value, json};

use crate::support::{assert_verdict, open_on};

fn number_of(browse: &Browse, filter: &str) -> String {
    browse.ok(&["network", filter]).split(' ').next().unwrap().to_owned()
}

#[test]
fn a_request_is_shown_in_full_and_saved_without_its_credentials() {
    let refusal = json!({ "errors": { "qty": "is required" }, "access_token": "hush.Response1" });
    let site = Site::new()
        .respond("/orders", Response::json(&refusal).status(422).header("Set-Cookie", "sid=hush-new; HttpOnly"))
        .respond("/login", Response::redirect("/done"))
        .page("/done", "<h1>In</h1>");
    let (_site, browse, _) = open_on(
        site,
        "<button onclick=save()>Save</button>
         <form method=post action=/login><input name=user value=ada><input name=pw type=password aria-label=Password><button>Enter</button></form>
         <script>document.cookie = 'sid=' + ['hush', 'cookie'].join('-');
         function save() { const hush = 'hush'; fetch(`/orders?api_key=${hush}-query&page=2`, { method: 'POST',
           headers: { Authorization: `Bearer ${hush}-bearer`, 'X-CSRF': undefined },
           body: JSON.stringify({ quantity: '3', password: `${hush}-body` }) }) }</script>",
    );
    assert_has(&browse.ok(&["click", "Save", "--header", "X-Tenant: hush-given"]), "(422)");
    let number = number_of(&browse, "/orders");
    let full = browse.ok(&["network", &number]);
    for part in [
        "POST 422 fetch",
        "api_key=(masked)&page=2",
        "from save index:4",
        " ms",
        "> Authorization: Bearer (masked)",
        "> Cookie: sid=(masked)",
        "> X-CSRF: undefined",
        r#"> {"quantity":"3","password":"(masked)"}"#,
        "< Set-Cookie: sid=(masked); HttpOnly",
        r#"< {"errors":{"qty":"is required"}"#,
    ] {
        assert_has(&full, part);
    }
    let as_json = browse.json(&["network", &number]);
    assert!(as_json["requests"][0]["timing_ms"]["wait"].is_number(), "{as_json}");
    assert_has(&browse.ok(&["network", "422"]), "/orders");

    // What a form sent is still there after its page has gone.
    browse.ok(&["fill", "Password", "hush-typed", "--submit"]);
    let posted = browse.ok(&["network", &number_of(&browse, "/login"), "--read-only"]);
    assert!(
        posted.contains("> user=ada&pw=") && posted.contains("< Location: /done") && !posted.contains("<h1>"),
        "{posted}"
    );
    let har = fs::read_to_string(browse.ok(&["network", "--har", "all.har"])).unwrap();
    for text in [&full, &as_json.to_string(), &posted, &har] {
        assert_lacks(&text.replace("hush = 'hush'", "").replace("{hush}", "").replace("'hush'", ""), "hush");
    }
    let har: Value = serde_json::from_str(&har).unwrap();
    let entries = har["log"]["entries"].as_array().unwrap();
    let saved = entries.iter().find(|entry| entry["response"]["status"] == 422).unwrap();
    assert_has(saved["response"]["content"]["text"].as_str().unwrap(), "is required");
    assert!(entries.iter().any(|entry| entry["response"]["redirectURL"] == "/done"));
}

#[test]
fn the_console_has_stacks_objects_and_chromes_reasons_and_marks_a_new_page() {
    let page = "<button onclick='fetch(`//localhost:${location.port}/next`).catch(() => {})'>Cross</button>
        <script>function inner() { null.x }
        function outer() { inner() }
        console.log('%c%s has %d', 'color: red', 'cart', 2, new Map([['a', 1]]));
        const cart = { a: 1, b: 2, c: 3, d: 4, e: 5, get f() { window.touched = true }, items: [{ sku: { id: '7' } }] };
        console.warn(cart, new Proxy({ deep: { er: true } }, {})); cart.a = 9; outer()</script>";
    let strict = Response::html(
        "<button>Go</button><script>document.querySelector('button').onclick = () => fetch('/x').catch(() => {})</script>",
    );
    let site = Site::new()
        .page("/next", "")
        .respond("/strict", strict.header("Content-Security-Policy", "connect-src 'none'"));
    let (site, browse, _) = open_on(site, page);
    assert_has(&browse.ok(&["click", "Cross"]), "CORS: missing allow origin header");
    assert_eq!(browse.eval("window.touched"), "undefined");
    browse.ok(&[&site.url("/strict")]);
    assert_has(&browse.ok(&["click", "Go"]), "Content Security Policy");
    let console = browse.ok(&["console"]);
    for part in [
        "log: cart has 2 Map {a: 1}",
        r#"warning: {a: 1, b: 2, c: 3, d: 4, e: 5, "#,
        r#"items: [{sku: {id: "7"}}]"#,
        "{deep: {er: true}}",
        "\n  at inner index:2:",
        " < outer index:3:",
        "blocked by CORS policy",
        &format!("\n--- the page changed to {}\nerror: ", site.url("/strict")),
    ] {
        assert_has(&console, part);
    }
}

const FETCHING: &str = "<p id=out></p><button onclick='get(`/api/stock`)'>Load</button>
    <button onclick='get(`//localhost:{port}/api/stock`, { method: `PUT`, headers: { a: 1 } })'>Cross</button>
    <script>const get = (...request) => fetch(...request).then(async (reply) => `${reply.status} ${await reply.text()}`, () => 'broken')
      .then((text) => out.textContent = text)</script>";

#[test]
fn a_mock_answers_delays_or_fails_and_a_view_says_so() {
    let (site, browse, _) = open_on(Site::new().respond("/api/stock", Response::new("text/plain", "real")), FETCHING);
    browse.ok(&["mock", "*/api/*", "--status", "503", "--body", "down"]);
    let report = browse.ok(&["click", "Load"]);
    assert!(report.contains("503 down") && report.contains("(503 mocked)"), "{report}");
    assert_has(&browse.ok(&["snapshot"]), "! mock active: \"*/api/*\" answers 503");
    fs::write(browse.path("stock.json"), "[7]").unwrap();
    browse.ok(&["mock", "/stock", "--file", "stock.json", "--method", "put"]);
    assert_has(&browse.ok(&["click", "Cross"]), "200 [7]");
    browse.ok(&["mock", "*/api/*", "--abort"]);
    assert_has(&browse.ok(&["click", "Load"]), "broken");
    assert_eq!(browse.ok(&["mock", "list"]), "PUT \"/stock\" answers 200; used once\n\"*/api/*\" fails; used once");
    assert_eq!(site.hits("/api/stock"), 0);

    browse.ok(&[&site.url("/"), "--session", "other"]);
    assert_has(&browse.ok(&["click", "Load", "--session", "other"]), "200 real");
    browse.ok(&["mock", "*/api/*", "--delay", "10m"]);
    browse.ok(&["click", "Load", "--no-wait"]);
    browse.ok(&["wait", "--ms", "300"]);
    assert_has(&browse.ok(&["network"]), "pending mocked");
    assert_eq!(browse.ok(&["mock", "clear"]), "cleared 2 mocks");
    assert_lacks(&browse.ok(&["wait", "200 real", "--full"]), "mock");
    for wrong in
        [&["mock", "/api"][..], &["mock", "/api", "--status", "42"], &["mock", "/api", "--abort", "--body", "a"]]
    {
        browse.err(wrong, "cave_invalid_arguments");
    }
}

#[test]
fn a_mock_opens_no_other_host_and_a_read_only_session_has_none() {
    let (site, browse) = (Site::new().page("/", FETCHING), Browse::new());
    browse.ok(&["mock", "/api/", "--body", "made up", "--allow-hosts", "127.0.0.1"]);
    browse.ok(&[&site.url("/")]);
    assert_has(&browse.ok(&["click", "Load"]), "made up");
    assert_has(&browse.ok(&["click", "Cross"]), "broken");
    browse.ok(&["mock", "clear"]);
    browse.err(&[&site.cross_url("/api/")], "cave_browser_url_denied");
    assert_eq!(
        browse.eval("fetch('//localhost:' + location.port + '/api/', { mode: 'no-cors' }).catch(() => 'held')"),
        "held"
    );
    browse.err(&["snapshot", "--chrome-arg=--disable-web-security"], "cave_confined");
    browse.err(&["mock", "/api/", "--abort", "--read-only"], "cave_read_only");
    assert_eq!(browse.ok(&["mock", "list"]), "no mocks");
    assert_has(&browse.ok(&["emulate", "--dark"]), "emulating dark");
}

#[test]
fn emulation_changes_a_running_session_and_ends_with_reset() {
    let probe = "[document.documentElement.clientWidth, devicePixelRatio, navigator.maxTouchPoints, /iPhone/.test(navigator.userAgent),
        ...['(pointer: coarse)', '(prefers-color-scheme: dark)'].map((query) => matchMedia(query).matches),
        navigator.language, (1.5).toLocaleString(), new Date(0).getHours(), navigator.onLine].join(' ')";
    let place = "new Promise((done) => navigator.geolocation.getCurrentPosition(({ coords }) => done(coords.latitude), () => done('denied')))";
    let (site, browse, view) = open_on(
        Site::new().page("/old", "<p>Old</p><p style=height:600px></p><button onclick=this.remove()>Far</button>"),
        "<meta name=viewport content='width=device-width'><div style=overflow:auto><p style=width:2000px>Scrolls</p></div>
         <main><table id=wide width=700><tr><td>Orders<td align=right><button onclick=this.remove()>Edge</button></table></main>",
    );
    assert_lacks(&view, "overflow");
    let usual = browse.eval(probe);
    let phone = browse.ok(&[
        "emulate",
        "--device",
        "iphone 14",
        "--dark",
        "--locale",
        "de_DE",
        "--timezone",
        "Asia/Tokyo",
        "--geo",
        "-33.9,18.4",
    ]);
    assert_has(&phone, "! emulating iPhone 14, 390x844, dark, de-DE, Asia/Tokyo, at -33.9,18.4");
    assert_has(&phone, "! the page overflows sideways: 708 px in 390; table#wide \"Orders Edge\" sticks out");
    assert_eq!(browse.eval(probe), "390 3 5 true true true de-DE 1,5 9 true");
    assert_eq!(browse.eval(place), "-33.9");
    assert_verdict(&browse.ok(&["click", "Edge"]), "changed");

    assert_has(&browse.ok(&["tab", "new", &site.cross_url("/old")]), "laid out 980 px wide and shrunk to 390");
    assert_verdict(&browse.ok(&["click", "Far"]), "changed");
    assert_eq!(browse.eval(place), "-33.9");
    let asked = site.requests().into_iter().find(|request| request.path == "/old").unwrap();
    assert!(asked.header("user-agent").contains("iPhone") && asked.header("accept-language").starts_with("de-DE"));
    browse.ok(&["emulate", "--offline"]);
    assert_has(&browse.err(&["reload"], "cave_navigation_failed"), "offline");
    for wrong in
        [["--timezone", "Mars/Base"], ["--device", "Nokia"], ["Nokia", "3310"], ["--geo", "91,0"], ["--size", "0x0"]]
    {
        browse.err(&[&["emulate"], &wrong[..]].concat(), "cave_invalid_arguments");
    }
    browse.ok(&["tab", "1"]);
    assert_eq!(browse.eval(probe), "390 3 5 true true true de-DE 1,5 9 false");
    assert_has(&browse.ok(&["emulate", "reset"]), "emulating nothing");
    assert_eq!((browse.eval(probe), browse.eval(place)), (usual, "denied".into()));
    assert_has(&browse.ok(&["emulate", "pixel", "7"]), "emulating Pixel 7");
}

#[test]
fn an_argument_reaches_a_new_browser_and_no_running_one() {
    let browse = Browse::new();
    browse.err(&["about:blank", "--chrome-arg", "--user-agent=probe", "--read-only"], "cave_confined");
    browse.err(&["about:blank", "--chrome-arg", "--user-data-dir=elsewhere"], "cave_invalid_arguments");
    assert_eq!(browse.ok(&["eval", "navigator.userAgent", "--chrome-arg", "--user-agent=probe"]), "probe");
    assert_eq!(browse.ok(&["eval", "navigator.userAgent", "--chrome-arg=--user-agent=probe"]), "probe");
    browse.err(&["snapshot", "--chrome-arg", "--user-agent=other"], "cave_option_conflict");
}

#[test]
fn over_mcp_a_screenshot_is_an_image_and_a_confined_server_reaches_no_file_or_window() {
    let (site, browse) = (Site::new(), Browse::new());
    fs::write(browse.path("own.json"), "[]").unwrap();
    let refused =
        ["mock /a --file own.json", "network --har a.har", "window show", "download /a got", "tabs --chrome-arg=--a"];
    let first = format!("{}\nscreenshot\nnetwork 1", site.url("/checkout.html"));
    let mut calls: Vec<Value> =
        [&*first].iter().chain(&refused).map(|script| json!(["browser_run", { "script": script }])).collect();
    calls.push(json!(["browser_run", { "script": "fill Email $SHOP_TOKEN\nscreenshot" }]));
    let client = browse.shell(r#"node "$CLIENT" "$BROWSE" mcp --allow-hosts 127.0.0.1 --env SHOP_TOKEN"#);
    let client = client.env("CLIENT", browse_tests::repo("tests/node/mcp-client.mjs")).stdin(json!(calls).to_string());
    let conversation: Value = serde_json::from_str(&client.env("SHOP_TOKEN", "hush-hush").ok()).unwrap();
    let (shot, refusals) = conversation["results"].as_array().unwrap().split_first().unwrap();
    let image = &shot["content"][1];
    assert_eq!((&image["type"], &image["mimeType"]), (&json!("image"), &json!("image/png")), "{shot}");
    assert!(image["data"].as_str().unwrap().starts_with("iVBORw0KGgo"));
    // A picture would show a secret that no mask can reach.
    let with_secret = refusals.last().unwrap();
    assert!(with_secret["isError"] != true && with_secret["content"][1].is_null(), "{with_secret}");
    for (script, refusal) in refused.iter().zip(refusals) {
        let text = refusal["content"][0]["text"].as_str().unwrap();
        assert!(
            text.contains(if script.contains("chrome-arg") { "cave_invalid_arguments" } else { "cave_confined" }),
            "{script}: {text}"
        );
    }
}
