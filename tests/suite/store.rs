//! `recover`, `store` and `stats`, with the daemon running and without it.

use std::fs;

use browse_tests::{Browse, Site, assert_has, assert_lacks, handle};
use serde_json::Value;

fn sql(browse: &Browse, statement: &str) -> String {
    browse.shell(r#"sqlite3 "$STORE" "$SQL""#).env("STORE", browse.home().store()).env("SQL", statement).ok()
}

#[test]
fn recover_gives_frames_facts_and_matches_without_a_daemon() {
    let site = Site::new().page("/", "<h1>Outer</h1><iframe src=http://localhost:{port}/checkout.html></iframe>");
    let browse = Browse::new();
    let handle = handle(&browse.ok(&[&site.url("/")]));
    browse.ok(&["close"]);

    let top = browse.run(&["recover", &handle]).stdout;
    assert!(top.starts_with("{\"nodes\":") && top.ends_with('}'));
    assert_lacks(&top, "Save order");
    assert_has(&browse.ok(&["recover", &handle, "--frames"]), &format!("1 {}", site.cross_url("/checkout.html")));
    let inner = browse.ok(&["recover", &handle, "--frame", "1"]);
    let matches = browse.ok(&["recover", &handle, "Save", "order", "--frame", "1"]);
    assert_has(&matches, "Save order");
    assert!(serde_json::from_str::<Value>(&matches).is_ok() && matches.len() < inner.len() / 2);
    assert_has(&browse.run(&["recover", &handle, "Save order"]).stderr, "--frame 1");
    assert_eq!(browse.json(&["recover", &handle, "--facts"])["frames"].as_array().unwrap().len(), 2);
    browse.err(&["recover", &handle, "--frame", "2"], "cave_invalid_arguments");
    browse.err(&["recover", "ccr_000000000000"], "cave_unknown_handle");
    assert_eq!(browse.processes(), []);
}

#[test]
fn pruning_under_a_running_daemon_leaves_no_printed_handle_empty() {
    let site = Site::new();
    let browse = Browse::new();
    let first = handle(&browse.ok(&[&site.url("/checkout.html")]));
    let raw = browse.ok(&["recover", &first]);
    assert_has(&browse.ok(&["store", "list"]), &first);
    assert_eq!(browse.json(&["stats"])["basis"], "inferred");
    assert_eq!(browse.json(&["store", "prune", "--older-than", "1d", "--max-size", "1GB"])["removed"], 0);

    assert_eq!(browse.json(&["store", "prune", "--all"])["kept"], 0);
    browse.err(&["recover", &first], "cave_handle_pruned");
    assert_lacks(&String::from_utf8_lossy(&fs::read(browse.home().store()).unwrap()), "checkout");
    assert_eq!(browse.ok(&["recover", &handle(&browse.ok(&["snapshot"]))]), raw);

    fs::remove_file(browse.home().store()).unwrap();
    assert_eq!(browse.ok(&["recover", &handle(&browse.ok(&["snapshot"]))]), raw);
}

#[test]
fn damage_is_refused_set_aside_and_outlived() {
    let site = Site::new();
    let browse = Browse::new();
    let spared = handle(&browse.ok(&[&site.url("/checkout.html")]));
    let hit = handle(&browse.ok(&[&site.url("/orders.html?rows=20")]));
    sql(&browse, "UPDATE blobs SET zstd = randomblob(length(zstd)) WHERE size = (SELECT max(size) FROM blobs)");
    assert_eq!(browse.run(&["recover", &hit]).stdout, "");
    browse.err(&["recover", &hit], "cave_store_damaged");
    assert_has(&browse.err(&["store", "verify"], "cave_store_damaged"), &hit);

    let verified = browse.run(&["store", "verify"]);
    assert_has(&verified.stderr, "store.db.damaged-");
    assert_eq!(verified.ok(), "1 intact");
    assert_has(&browse.ok(&["recover", &spared]), "Save order");
    assert_has(&browse.ok(&["recover", &handle(&browse.ok(&["snapshot"]))]), "ORD-0019");
}

#[test]
fn a_newer_store_fails_the_view_and_is_left_untouched() {
    let site = Site::new();
    let browse = Browse::new();
    browse.ok(&["about:blank"]);
    browse.ok(&["close"]);
    sql(&browse, "PRAGMA user_version = 99");
    let before = fs::read(browse.home().store()).unwrap();
    let view = browse.run(&[&site.url("/checkout.html")]);
    assert_eq!(view.stdout, "");
    view.err("cave_store_too_new");
    browse.err(&["store", "prune", "--all"], "cave_store_too_new");
    browse.ok(&["close"]);
    assert!(fs::read(browse.home().store()).unwrap() == before);
}

/// A limit of zero on the size of files stands in for a full disk.
#[cfg(target_os = "linux")]
#[test]
fn on_a_full_disk_a_view_fails_and_what_is_stored_stays_readable() {
    use rustix::process::{Pid, Resource, Rlimit, getrlimit, prlimit};

    let site = Site::new();
    let browse = Browse::new();
    let stored = handle(&browse.shell(&format!(r#"trap '' XFSZ; "$BROWSE" {}"#, site.url("/checkout.html"))).ok());
    let (daemon, usual) = (Pid::from_raw(browse.daemon_pid()), getrlimit(Resource::Fsize));
    prlimit(daemon, Resource::Fsize, Rlimit { current: Some(0), ..usual }).unwrap();
    let view = browse.run(&[&site.url("/orders.html")]);
    assert_eq!(view.stdout, "");
    view.err("cave_store_failed");
    prlimit(daemon, Resource::Fsize, usual).unwrap();
    assert_has(&browse.ok(&["recover", &handle(&browse.ok(&["snapshot"]))]), "ORD-0173");

    browse.ok(&["close"]);
    assert_has(&browse.shell(&format!(r#"trap '' XFSZ; ulimit -f 0; "$BROWSE" recover {stored}"#)).ok(), "Save order");
}

#[test]
fn an_action_reports_what_it_did_when_its_view_cannot_be_stored() {
    let site = Site::new().page("/", "<a href=/paid>Pay</a>").page("/paid", "<h1>Payment taken</h1>");
    let browse = Browse::new();
    browse.ok(&[&site.url("/")]);
    sql(&browse, "PRAGMA user_version = 99; PRAGMA wal_checkpoint(TRUNCATE)");
    let report = browse.ok(&["click", "Pay"]);
    assert!(report.starts_with("navigated") && report.contains("Payment taken"), "{report}");
    assert!(report.lines().last().unwrap().starts_with("no handle: the store"), "{report}");
    let back = browse.json(&["back"]);
    assert!(back["verdict"] == "navigated" && back["recovery_handle"].is_null(), "{back}");
    assert_has(&back["notes"].to_string(), "no handle: the store");
}

/// Everything that the store, the log and the sessions file hold.
fn kept(browse: &Browse) -> String {
    let listing = browse.json(&["store", "list"]);
    let handles = listing["captures"].as_array().unwrap().iter().map(|it| it["recovery_handle"].as_str().unwrap());
    let captures = handles.map(|handle| browse.ok(&["recover", handle]) + &browse.ok(&["recover", handle, "--facts"]));
    let files = [browse.home().log(), browse.home().sessions_file()].map(|path| fs::read_to_string(path).unwrap());
    captures.chain(files).chain([listing.to_string()]).collect()
}

#[test]
fn a_password_in_clear_is_neither_printed_nor_stored() {
    let page = r#"<form action=/in><p id=box><input id=p name=p type=password aria-label=Password value=4711></p></form>
        <button onclick="p.type = p.type == 'text' ? 'password' : 'text'">Toggle</button>
        <button onclick="box.innerHTML = `<input aria-label=Shown value='${p.value}'> is ${p.value}`">Replace</button>"#;
    let (site, browse) = (Site::new().page("/", page).page("/in", "Welcome"), Browse::new());
    assert_has(&browse.ok(&[&site.url("/")]), "ccr_");
    browse.ok(&["click", "Toggle"]);
    assert_has(&browse.ok(&["snapshot"]), "no handle: the page holds a password");
    browse.ok(&["click", "Toggle"]);
    browse.ok(&["fill", "Password", "tr0ub\"ädor 3"]);
    assert_has(&browse.ok(&["snapshot"]), "ccr_");

    let mut printed = browse.ok(&["click", "Replace"]) + &browse.ok(&["snapshot"]) + &browse.ok(&["read"]);
    browse.ok(&[&site.url("/")]);
    printed += &(browse.ok(&["fill", "Password", "tr0ub&other", "--submit"]) + &browse.ok(&["status"]));
    assert_has(&printed, "is (password)");
    assert_has(&printed, "/in?p=(password)");
    assert_lacks(&(printed + &kept(&browse)), "tr0ub");
    assert_lacks(&kept(&browse), "\"4711\"");
}

#[test]
fn a_secret_in_an_address_is_not_stored_and_other_variables_keep_their_handles() {
    let site = Site::new().page("/", "<h1>Orders</h1><a href=#top>Top</a>");
    let browse = Browse::new().env("BASE_URL", site.url("/")).env("QUERY", "green tea 2024");
    let run = |script: &str, name: &str, value: &str| browse.cmd(&["run"]).env(name, value).stdin(script).ok();
    assert_has(&run("$BASE_URL?q=$QUERY&id=$ORDER_ID", "ORDER_ID", "ORD-2024-000173"), "ccr_");
    for (script, name, value) in [
        ("$BASE_URL?a=$API_KEY", "API_KEY", "hush one"),
        ("$BASE_URL?access_token=$T", "T", "hush/two"),
        ("$BASE_URL#$X", "X", "hush3f9a8b7c6d"),
        ("$LINK", "LINK", &site.url("/?sig=hushfour&page=2")),
    ] {
        assert_has(&run(script, name, value), &format!("no handle: the page holds ${name}"));
        assert_lacks(&browse.ok(&["snapshot", "--urls", "--json"]), "hush");
    }
    browse.ok(&[&site.url("/?login").replace("://", "://ada:hushfive@")]);
    assert_has(&browse.ok(&[&site.url("/")]), "ccr_");
    assert_lacks(&kept(&browse), "hush");
}
