//! The process that holds the browser's pipe, in place of a debugging port.

use std::fs;

use browse_tests::{Browse, Cdp, Response, Site, assert_has, eventually, is_running, kill};
use serde_json::json;

fn keeper_pid(browse: &Browse) -> i32 {
    browse.processes().iter().find(|(_, line)| line.contains("--keep-browser")).expect("a keeper runs").0
}

#[test]
fn a_port_is_opened_only_when_it_is_asked_for() {
    let (site, browse) = (Site::new().page("/", "<h1>Shop</h1>"), Browse::new());
    browse.ok(&[&site.url("/")]);
    assert!(browse.json(&["status"])["browsers"][0]["cdp"].is_null());
    assert!(browse.processes().iter().all(|(_, line)| !line.contains("--remote-debugging-port")));
    browse.ok(&["snapshot", "--pipe"]);
    browse.err(&["run", "snapshot --debug-port"], "cave_invalid_arguments");
    browse.ok(&["close"]);

    browse.ok(&[&site.url("/"), "--debug-port"]);
    let address = browse.json(&["status"])["browsers"][0]["cdp"].as_str().unwrap().to_owned();
    assert_eq!(Cdp::connect(&address).tabs(), [site.url("/")]);
    assert_has(&browse.ok(&["status"]), "with a debugging port");
    browse.err(&["snapshot", "--pipe"], "cave_option_conflict");

    // The next browser does not inherit the port.
    kill(browse.browser_pid());
    browse.ok(&[&site.url("/")]);
    assert!(browse.json(&["status"])["browsers"][0]["cdp"].is_null());
}

#[test]
fn the_browser_and_its_keeper_end_together() {
    let browse = Browse::new();
    browse.eval("1");
    let (browser, keeper) = (browse.browser_pid(), keeper_pid(&browse));
    kill(keeper);
    eventually("the browser ended", || !is_running(browser));

    browse.ok(&["about:blank"]);
    let (browser, keeper) = (browse.browser_pid(), keeper_pid(&browse));
    kill(browser);
    eventually("the keeper ended", || !is_running(keeper));
}

#[test]
fn a_browser_that_no_daemon_comes_back_to_ends() {
    let browse = Browse::new().env("CAVEMAN_BROWSE_IDLE", "5s");
    browse.eval("1");
    kill(browse.daemon_pid());
    eventually("it ended when it was idle", || browse.processes().is_empty());

    let browse = Browse::new();
    browse.eval("1");
    kill(browse.daemon_pid());
    fs::remove_file(browse.home().keeper_socket()).unwrap();
    eventually("it ended when nobody could reach it", || browse.processes().is_empty());
}

#[test]
fn a_confined_page_reaches_nothing_while_no_daemon_runs() {
    let site =
        Site::new().page("/", "<button onclick='location = `/file`'>Export</button>").page("/out", "").page("/in", "");
    let (site, browse) = (site.respond("/file", Response::new("application/zip", "a,b")), Browse::new());
    browse.ok(&[&site.url("/"), "--allow-hosts", "127.0.0.1"]);
    kill(browse.daemon_pid());

    let outside = json!(site.cross_url("/out"));
    let script = format!(
        "window.open({outside}); navigator.sendBeacon({outside});
         fetch({outside}, {{ mode: 'no-cors' }}).then(() => 'sent', () => 'failed')"
    );
    let params = json!({ "expression": script, "awaitPromise": true });
    assert_eq!(browse.cdp().tab("127.0.0.1").call("Runtime.evaluate", params)["result"]["value"], "failed");
    eventually("the pop-up closed", || browse.cdp().tabs() == [site.url("/")]);

    assert_eq!(browse.eval("fetch('/in').then((reply) => reply.status)"), "200");
    assert_eq!(site.hits("/out"), 0);
    assert_eq!(fs::read(browse.ok(&["download", "Export", "got"])).unwrap(), b"a,b");
    browse.ok(&["close"]);
    assert!(!browse.home().keeper_socket().exists());
}
