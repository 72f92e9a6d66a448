//! Browsers that we did not launch: `--cdp` in all its forms, and `--grid`.

use std::fs;
use std::net::TcpListener;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use browse_tests::{
    Browse, Guard, OtherBrowser, Relay, Response, Signal, Site, assert_has, assert_lacks, eventually, is_running,
    signal,
};
use serde_json::json;

fn with_a_users_tab() -> (Site, OtherBrowser, Browse) {
    let site = Site::new().page("/mine", "<title>My mail</title><h1>Inbox</h1>");
    let other = OtherBrowser::start(&site.url("/mine"));
    eventually("the user's page loaded", || {
        other.cdp().call("Target.getTargets", json!({})).to_string().contains("My mail")
    });
    (site, other, Browse::new())
}

fn kill_daemon(browse: &Browse) {
    let daemon = browse.daemon_pid();
    signal(daemon, Signal::KILL);
    eventually("the daemon ended", || !is_running(daemon));
}

#[test]
fn every_form_of_address_works_in_a_tab_of_its_own_and_leaves_the_browser_running() {
    let (site, other, browse) = with_a_users_tab();
    let proxy = Site::new();
    let everyday =
        browse.path(if cfg!(target_os = "macos") { "Library/Application Support/Chromium" } else { "chromium" });
    let port_file = other.profile().join("DevToolsActivePort");
    fs::create_dir_all(&everyday).unwrap();
    fs::copy(&port_file, everyday.join("DevToolsActivePort")).unwrap();
    let (user, proxy_url) = (browse.path(""), proxy.url(""));
    let browse = browse.env("HOME", &user).env("XDG_CONFIG_HOME", &user).env("no_proxy", "").env("NO_PROXY", "");
    let browse = browse.env("http_proxy", &proxy_url).env("HTTP_PROXY", &proxy_url).env("ALL_PROXY", &proxy_url);

    let (port, http) = (other.port.to_string(), format!("http://localhost:{}", other.port));
    for cdp in [&port, &http, &other.address, other.profile().to_str().unwrap(), port_file.to_str().unwrap(), "auto"] {
        assert_has(&browse.cmd(&[&site.url("/checkout.html")]).env("CAVEMAN_BROWSE_CDP", cdp).ok(), "Save order");
        assert_eq!(browse.eval("location.pathname"), "/checkout.html");
        // A discarded tab would never answer, so we attach to none but ours.
        let targets = other.cdp().call("Target.getTargets", json!({}));
        let mine = targets["targetInfos"].as_array().unwrap().iter().find(|target| target["url"] == site.url("/mine"));
        assert_eq!(mine.unwrap()["attached"], false);
        browse.ok(&["close"]);
        eventually("only the user's tab is left", || other.cdp().tabs() == [site.url("/mine")]);
    }
    assert!(proxy.requests().is_empty() && !browse.home().profile().exists());
}

#[test]
fn a_taken_tab_is_not_closed() {
    let (site, other, browse) = with_a_users_tab();
    assert_has(&browse.ok(&["snapshot", "--cdp", &other.address, "--take-tab", "/mine"]), "Inbox");
    kill_daemon(&browse);
    assert_has(&browse.err(&["eval", "1"], "cave_page_lost"), "--take-tab");
    assert_has(&browse.ok(&["snapshot", "--take-tab", "My mail"]), "Inbox");
    browse.ok(&["close"]);
    assert_eq!(other.cdp().tabs(), [site.url("/mine")]);
}

#[test]
fn a_tab_that_still_has_the_scripts_of_an_earlier_build_can_be_used() {
    let (_site, other, browse) = with_a_users_tab();
    let mut tab = other.cdp().tab("/mine");
    let frame = tab.call("Page.getFrameTree", serde_json::json!({}))["frameTree"]["frame"]["id"].clone();
    let old_script =
        "Object.assign(globalThis, { browsed: document, browse() { throw new TypeError('no such method') } }), 0";
    for name in ["browse", "browse-0.2.0"] {
        let world = tab.call("Page.createIsolatedWorld", json!({ "frameId": frame, "worldName": name }));
        tab.call("Runtime.evaluate", json!({ "contextId": world["executionContextId"], "expression": old_script }));
    }
    assert_has(&browse.ok(&["snapshot", "--cdp", &other.address, "--take-tab", "/mine"]), "Inbox");
}

#[test]
fn headers_reach_the_endpoint_and_credentials_reach_nothing_else() {
    let (site, other, browse) = with_a_users_tab();
    let is_welcome = |head: &str| head.contains("YWRhOmh1c2g=") && head.to_lowercase().contains("x-key: hush");
    let relay = Relay::to(other.port, move |head| (!is_welcome(head)).then_some(401));
    let cdp = format!("http://ada:hush@127.0.0.1:{}", relay.port);
    let mut said = browse.err(&["eval", "1", "--cdp", &cdp], "cave_browser_unavailable");
    assert_has(&said, "401");
    let attach = ["--cdp", &cdp, "--cdp-header", "X-Key: hush"];
    browse.ok(&[&[site.url("/checkout.html").as_str()][..], &attach].concat());
    said += &(browse.ok(&["status"]) + &browse.ok(&["status", "--json"]));

    kill_daemon(&browse);
    said += &browse.err(&["snapshot"], "cave_browser_unavailable");
    assert_has(&browse.ok(&[&["snapshot"][..], &attach].concat()), "Save order");
    said.extend([browse.home().log(), browse.home().sessions_file()].map(|file| fs::read_to_string(file).unwrap()));
    assert_lacks(&said, "hush");
}

#[test]
fn https_and_wss_need_a_certificate_that_verifies() {
    let (_site, other, browse) = with_a_users_tab();
    let (_relay, port) = browse.tls_front(other.port);
    let wss = other.address.replace(&format!("ws://127.0.0.1:{}", other.port), &format!("wss://127.0.0.1:{port}"));
    for cdp in [format!("https://127.0.0.1:{port}"), wss] {
        assert_has(&browse.err(&["eval", "1", "--cdp", &cdp], "cave_browser_unavailable"), "certificate");
        eventually("the daemon exited", || browse.processes().is_empty());
        assert_eq!(browse.cmd(&["eval", "1", "--cdp", &cdp]).env("SSL_CERT_FILE", browse.path("cert.pem")).ok(), "1");
        browse.ok(&["close"]);
    }
}

#[test]
fn an_everyday_chrome_that_asks_its_user_is_asked_once_and_patiently() {
    let (_site, other, browse) = with_a_users_tab();
    let asked = Arc::new(AtomicUsize::new(0));
    let count = asked.clone();
    let relay = Relay::to(other.port, move |head| {
        if head.starts_with("GET /json") {
            return Some(404);
        }
        count.fetch_add(1, Ordering::SeqCst);
        std::thread::sleep(std::time::Duration::from_secs(6));
        None
    });
    let everyday =
        browse.path(if cfg!(target_os = "macos") { "Library/Application Support/Chromium" } else { "chromium" });
    fs::create_dir_all(&everyday).unwrap();
    let path = &other.address[other.address.find("/devtools").unwrap()..];
    fs::write(everyday.join("DevToolsActivePort"), format!("{}\n{path}", relay.port)).unwrap();
    let user = browse.path("");
    let browse =
        browse.env("HOME", &user).env("XDG_CONFIG_HOME", &user).env("CAVEMAN_BROWSE_CDP", relay.port.to_string());
    for session in ["a", "b"] {
        assert_eq!(browse.ok(&["eval", "1", "--session", session]), "1");
    }
    assert_eq!(asked.load(Ordering::SeqCst), 1);
}

#[test]
fn a_dropped_websocket_is_dialled_again_and_close_finds_the_tabs_of_a_killed_daemon() {
    let (site, other, browse) = with_a_users_tab();
    let relay = Relay::to(other.port, |_| None);
    browse.ok(&[&site.url("/checkout.html"), "--cdp", &relay.port.to_string()]);
    browse.eval("window.mark = 7");
    relay.cut();
    eventually("the daemon noticed", || browse.json(&["status"])["browsers"] == json!([]));
    let again = browse.run(&["eval", "mark"]);
    assert_has(&again.stderr, "reconnected");
    assert_eq!(again.ok(), "7");

    kill_daemon(&browse);
    browse.ok(&["close"]);
    eventually("only the user's tab is left", || other.cdp().tabs() == [site.url("/mine")]);
}

#[test]
fn an_attached_browser_that_has_gone_is_named_and_another_can_take_its_place() {
    let (site, other, browse) = with_a_users_tab();
    let page = site.url("/checkout.html");
    browse.ok(&[&page, "--cdp", &other.address]);
    let next = OtherBrowser::start("about:blank");
    drop(other);
    eventually("the daemon noticed", || browse.json(&["status"])["browsers"] == json!([]));
    assert_has(&browse.err(&["snapshot"], "cave_browser_unavailable"), "browse close");
    let moved = browse.run(&[&page, "--cdp", &next.address]);
    assert_has(&moved.stderr, "page was lost");
    assert_has(&moved.ok(), "Save order");
}

#[test]
fn a_grid_lends_a_browser_to_each_session_and_gets_it_back() {
    let (site, other, browse) = with_a_users_tab();
    let (address, lent) = (other.address.clone(), AtomicUsize::new(0));
    let grid = Site::new().route("/wd/hub/session", move |_| match lent.fetch_add(1, Ordering::SeqCst) {
        2.. => Response::json(&json!({ "value": { "message": "No nodes are free" } })).status(500),
        id => {
            Response::json(&json!({ "value": { "sessionId": id.to_string(), "capabilities": { "se:cdp": address } } }))
        }
    });
    let (page, hub) = (site.url("/checkout.html"), grid.url("/wd/hub"));
    for session in ["a", "b"] {
        assert_has(&browse.ok(&[&page, "--grid", &hub, "--session", session]), "Save order");
    }
    assert_has(&browse.err(&[&page, "--grid", &hub], "cave_browser_unavailable"), "No nodes are free");
    let returned =
        || grid.requests().into_iter().filter(|request| request.method == "DELETE").map(|request| request.path);
    browse.ok(&["close", "--session", "a"]);
    assert!(returned().eq(["/wd/hub/session/0"]));
    kill_daemon(&browse);
    browse.ok(&["close", "--session", "b"]);
    assert!(returned().eq(["/wd/hub/session/0", "/wd/hub/session/1"]));
}

#[test]
#[ignore = "needs java, chromedriver, and SELENIUM_JAR set to the jar of `npm i --ignore-scripts @nightwatch/selenium-server`"]
fn a_real_grid() {
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string();
    let mut java = Command::new("java");
    java.args(["-jar", &std::env::var("SELENIUM_JAR").expect("SELENIUM_JAR is set"), "standalone"]);
    java.args(["--host", "127.0.0.1", "--port", &port, "--selenium-manager", "false", "--detect-drivers", "false"]);
    java.args([
        "--max-sessions",
        "2",
        "--override-max-sessions",
        "true",
        "--driver-configuration",
        "display-name=Chrome",
    ]);
    java.args(["max-sessions=2", r#"stereotype={"browserName":"chrome"}"#]).env("SE_OFFLINE", "true");
    let _grid = Guard(java.stdout(Stdio::null()).spawn().expect("java runs"));
    let (site, browse) = (Site::new(), Browse::new().env("CAVEMAN_BROWSE_GRID", format!("http://127.0.0.1:{port}")));
    let is_ready = || browse.run(&["doctor"]).status == 0;
    eventually("the Grid was ready", is_ready);

    assert_has(&browse.ok(&[&site.url("/orders.html"), "ORD-0173", "--session", "a"]), "Customer 173");
    browse.ok(&["eval", "document.cookie = 'a=1'", "--session", "a"]);
    browse.ok(&[&site.url("/checkout.html"), "--session", "b"]);
    assert_eq!(browse.ok(&["eval", "document.cookie", "--session", "b"]), "");
    assert_has(&browse.ok(&["click", "Save order", "--session", "b"]), "changed");
    // Both of its places are taken, so a third session gets a browser only if one has been given back.
    browse.ok(&["close", "--session", "a"]);
    assert_eq!(browse.ok(&["eval", "1", "--session", "c"]), "1");
}

#[test]
fn the_owner_of_an_attached_browser_keeps_other_sites_cookies_and_the_download_folder() {
    let (site, other, browse) = with_a_users_tab();
    let file = Response::new("text/csv", "a,b").header("Content-Disposition", "attachment; filename=report.csv");
    let site = site.respond("/file", file).respond("/loop", Response::redirect("/loop"));
    let (mut owner, folder) = (other.cdp(), browse.path("theirs"));
    owner.call("Browser.setDownloadBehavior", json!({ "behavior": "allow", "downloadPath": folder }));
    let cookie = |url: String| json!({ "name": "id", "value": "1", "url": url, "httpOnly": true });
    owner.call("Storage.setCookies", json!({ "cookies": [cookie(site.url("/deep/")), cookie(site.cross_url("/"))] }));

    browse.err(&["cookies", "clear", "--cdp", &other.address], "cave_invalid_arguments");
    assert_lacks(&browse.err(&[&site.url("/loop"), "--cdp", &other.address], "cave_navigation_failed"), "clear");
    assert_eq!(browse.ok(&["cookies", "clear"]), "cleared 1 cookie of 127.0.0.1; other sites keep theirs");
    assert_eq!(browse.ok(&["cookies"]), "localhost id session httponly");
    assert_has(&browse.ok(&[&site.url("/file")]), &format!("downloaded {}", folder.join("report.csv").display()));
    browse.ok(&["close"]);
    fs::remove_file(folder.join("report.csv")).unwrap();
    other.cdp().tab("/mine").call("Page.navigate", json!({ "url": site.url("/file") }));
    eventually("the owner's download arrived", || folder.join("report.csv").exists());

    let no_contexts = Relay::editing(other.port, |call| call.replace("Target.createBrowserContext", "Target.refused"));
    assert_has(&browse.ok(&[&site.url("/file"), "--cdp", &no_contexts.port.to_string()]), "downloaded report.csv");
}

#[test]
fn a_discarded_tab_is_loaded_again_when_it_is_taken() {
    let (_site, other, browse) = with_a_users_tab();
    other.discard("/mine");
    assert_has(&browse.ok(&["snapshot", "--cdp", &other.address, "--take-tab", "/mine"]), "Inbox");
    assert_eq!(browse.eval("document.wasDiscarded"), "true");
}

#[test]
fn a_browser_that_refuses_its_host_name_is_reached_all_the_same() {
    let (_site, other, browse) = with_a_users_tab();
    // Chrome does this for every name but this one, and a test can count on no other.
    let relay = Relay::to(other.port, |head| head.to_lowercase().contains("host: localhost").then_some(500));
    let named = format!("localhost:{}", relay.port);
    for cdp in [format!("http://{named}"), other.address.replace(&format!("127.0.0.1:{}", other.port), &named)] {
        assert_eq!(browse.ok(&["eval", "1", "--cdp", &cdp]), "1");
        browse.ok(&["close"]);
    }
}

#[test]
fn a_browser_that_cannot_read_our_files_is_sent_their_bytes() {
    let (site, other, browse) = with_a_users_tab();
    let site = site.page(
        "/",
        "<input type=file multiple aria-label=Photos onchange='take(event, files)'>
         <button onclick='const input = document.createElement(`input`); input.type = `file`; input.onchange = (event) => take(event, input.files); input.click()'>Attach</button>
         <div ondragover='return false' ondrop='take(event, event.dataTransfer.files); return false'>Drop here</div>
         <script>take = (event, files) => { trusted = event.isTrusted; got = Promise.all([...files].map((body) => fetch(`/got?${body.name}`, { method: 'POST', body }))) }</script>",
    );
    let bytes: Vec<u8> = (0..1_200_000_u32).map(|index| (index % 251) as u8).collect();
    fs::create_dir(browse.path("only-here")).unwrap();
    fs::write(browse.path("only-here/a.png"), &bytes).unwrap();
    fs::write(browse.path("only-here/b.txt"), "").unwrap();
    fs::File::create(browse.path("only-here/huge")).unwrap().set_len(101 << 20).unwrap();
    let upload = |target: &str, files: &[&str]| {
        let before = site.requests().len();
        browse.ok(&[&["upload", target], files].concat());
        browse.eval("got.then(() => 0)");
        let got = site.requests().into_iter().skip(before).filter(|request| request.path == "/got");
        let mut got: Vec<_> = got.map(|it| (format!("{} {}", it.query, it.header("Content-Type")), it.body)).collect();
        got.sort();
        got
    };
    let expected = [("a.png image/png".to_owned(), bytes), ("b.txt text/plain".to_owned(), Vec::new())];

    let far = Relay::editing(other.port, |call| call.replace("only-here", "not-there"));
    browse.ok(&[&site.url("/"), "--cdp", &far.port.to_string()]);
    assert!(upload("Photos", &["only-here/a.png", "only-here/b.txt"]) == expected);
    assert!(upload("Attach", &["only-here/a.png"]) == expected[..1]);
    assert!(upload("Drop here", &["only-here/a.png"]) == expected[..1]);
    browse.err(&["upload", "Photos", "only-here/huge"], "cave_limit_exceeded");
    browse.err(&["upload", "Photos", "only-here"], "cave_wrong_element");
    browse.ok(&["close"]);

    let site = site.page("/folder", "<input id=all type=file webkitdirectory aria-label=Folder>");
    browse.ok(&[&site.url("/"), "--cdp", &other.address]);
    browse.ok(&["upload", "Photos", "only-here/a.png"]);
    assert_eq!(browse.eval("trusted"), "true");
    browse.ok(&[&site.url("/folder")]);
    browse.ok(&["upload", "Folder", "only-here"]);
    eventually("the folder was listed", || browse.eval("all.files.length") == "3");
}

#[test]
fn an_app_that_opens_no_tabs_is_used_through_its_own_window() {
    let site = Site::new();
    let app = OtherBrowser::start(&site.url("/checkout.html"));
    let relay = Relay::editing(app.port, |call| call.replace("Target.createTarget", "Target.createNothing"));
    let browse =
        Browse::new().env("CAVEMAN_BROWSE_CDP", app.address.replace(&app.port.to_string(), &relay.port.to_string()));
    assert_has(&browse.err(&[&site.url("/checkout.html")], "cave_browser_error"), "--take-tab");
    assert_has(&browse.ok(&["--take-tab", "checkout", "snapshot"]), "Save order");
    assert_has(&browse.err(&["record", "start", "made"], "cave_browser_error"), "do without this command");
}
