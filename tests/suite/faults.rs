//! Kills, crashes, hangs and full disks. Each ends in recovery or a clear error, and the next command works.

use std::fs;

use browse_tests::{
    Browse, Output, Response, Signal, Site, assert_has, assert_lacks, eventually, handle, is_running, kill, signal, uid,
};
use serde_json::json;

const PAGE: &str = "<h1>Shop</h1><button onclick=\"fetch('/buy'); this.after('Bought')\">Buy</button>
    <button onclick=\"navigator.sendBeacon('/spun'); for (;;);\">Spin</button>";

fn shop() -> (Site, Browse, String) {
    let (site, browse) =
        (Site::new().page("/", PAGE).page("/buy", "").respond("/never", Response::never()), Browse::new());
    let buy = uid(&browse.ok(&[&site.url("/")]), "button", "Buy");
    (site, browse, buy)
}

fn until_busy(browse: &Browse) {
    eventually("the command started", || browse.json(&["status"])["sessions"][0]["state"] == "busy");
}

#[test]
fn the_next_daemon_takes_over_the_browser_and_no_old_uid_reaches_an_element() {
    let (site, browse, buy) = shop();
    browse.eval("window.mark = 7");
    let browser = browse.browser_pid();
    browse.cdp().call("Target.createTarget", json!({ "url": "about:blank#stray" }));
    kill(browse.daemon_pid());

    browse.err(&["click", &buy], "cave_stale_uid");
    assert_eq!((browse.eval("mark"), browse.browser_pid()), ("7".into(), browser));
    assert_ne!(browse.uid("button", "Buy"), buy);
    browse.err(&["click", &buy], "cave_stale_uid");
    assert_eq!(site.hits("/buy"), 0);
    eventually("the stray tab closed", || browse.cdp().tabs() == [site.url("/")]);
}

#[test]
fn close_ends_the_browser_of_a_killed_daemon() {
    let browse = Browse::new();
    browse.eval("1");
    let browser = browse.browser_pid();
    kill(browse.daemon_pid());
    browse.ok(&["close"]);
    assert!(!is_running(browser));
}

#[test]
fn a_kill_lifts_no_restriction() {
    let (site, browse) = (Site::new().page("/", PAGE), Browse::new());
    browse.ok(&[&site.url("/"), "--read-only", "--isolated", "--allow-hosts", "127.0.0.1"]);
    kill(browse.daemon_pid());
    browse.err(&["click", "Buy"], "cave_read_only");
    browse.err(&[&site.cross_url("/")], "cave_browser_url_denied");
    assert_has(&browse.ok(&["snapshot"]), "Shop");
    assert_eq!(browse.json(&["status"])["sessions"][0]["isolated"], true);
}

#[test]
fn a_command_whose_daemon_dies_is_not_sent_again() {
    let (site, browse, _) = shop();
    let command = browse.cmd(&["eval", "fetch('/buy').then(() => new Promise(() => {}))"]).spawn();
    eventually("the command ran", || site.hits("/buy") == 1);
    kill(browse.daemon_pid());
    assert_has(&Output::of(command).err("cave_daemon_unavailable"), "may or may not have run");
    assert_has(&browse.ok(&["snapshot"]), "Shop");
    assert_eq!(site.hits("/buy"), 1);
}

#[test]
fn a_stopped_daemon_never_runs_the_command_that_gave_up_on_it() {
    let (site, browse, buy) = shop();
    let daemon = browse.daemon_pid();
    signal(daemon, Signal::STOP);
    let refused = browse.run(&["click", &buy, "--timeout", "1s"]);
    signal(daemon, Signal::CONT);
    assert_has(&refused.err("cave_daemon_unavailable"), &daemon.to_string());
    assert_lacks(&browse.ok(&["snapshot"]), "Bought");
    assert_eq!(site.hits("/buy"), 0);
}

#[test]
fn a_terminated_daemon_ends_its_browser() {
    let (site, browse, _) = shop();
    signal(browse.daemon_pid(), Signal::TERM);
    eventually("all has exited", || browse.processes().is_empty());
    let reopened = browse.run(&[&site.url("/")]);
    assert_has(&reopened.stderr, "page was lost");
    assert_has(&reopened.ok(), "Shop");
}

#[test]
fn a_killed_browser_is_reported_and_started_again() {
    let (site, browse, buy) = shop();
    kill(browse.browser_pid());
    browse.err(&["click", &buy], "cave_page_lost");
    assert_ne!(uid(&browse.ok(&[&site.url("/")]), "button", "Buy"), buy);
    browse.err(&["click", &buy], "cave_stale_uid");

    let running = browse.cmd(&["eval", "fetch('/never')"]).spawn();
    eventually("the command ran", || site.hits("/never") == 1);
    kill(browse.browser_pid());
    Output::of(running).err("cave_page_lost");
    assert_eq!(browse.eval("1"), "1");
}

#[test]
fn a_frozen_browser_is_replaced() {
    let (site, browse, _) = shop();
    let frozen = browse.browser_pid();
    signal(frozen, Signal::STOP);
    browse.err(&["eval", "1", "--timeout", "1s"], "cave_timeout");
    eventually("the daemon hung up", || browse.json(&["status"])["browsers"] == json!([]));
    assert_has(&browse.ok(&[&site.url("/")]), "Shop");
    assert!(!is_running(frozen));
}

#[test]
fn a_crashed_tab_is_reported_and_the_next_command_works() {
    let (site, browse, buy) = shop();
    let mut tab = browse.cdp().tab("127.0.0.1");
    tab.send("Page.crash", json!({}));
    eventually("the crash was reported", || browse.run(&["eval", "1"]).stderr.starts_with("cave_page_lost"));
    assert_has(&browse.ok(&[&site.url("/")]), "Shop");
    browse.err(&["click", &buy], "cave_stale_uid");
}

#[test]
fn an_endless_eval_and_a_silent_server_time_out() {
    let (site, browse, _) = shop();
    browse.err(&["eval", "for (;;);", "--timeout", "1s"], "cave_timeout");
    assert_eq!(browse.eval("1"), "1");
    browse.err(&[&site.url("/never"), "--timeout", "1s"], "cave_timeout");
    assert_has(&browse.ok(&[&site.url("/")]), "Shop");
}

#[test]
fn a_click_that_hangs_the_page_is_sent_once_and_the_page_can_be_left() {
    let (site, browse, _) = shop();
    let clicked = browse.run(&["click", "Spin", "--timeout", "3s"]);
    assert!(clicked.stdout.starts_with("unknown") || clicked.stderr.starts_with("cave_timeout"), "{clicked:?}");
    assert_has(&browse.ok(&[&site.url("/checkout.html")]), "Save order");
    assert_eq!(site.hits("/spun"), 1);
}

#[test]
fn close_does_not_wait_behind_a_stuck_page() {
    let (_site, browse, _) = shop();
    let stuck = browse.cmd(&["eval", "for (;;);", "--timeout", "1000s"]).spawn();
    until_busy(&browse);
    browse.ok(&["close"]);
    assert_has(&Output::of(stuck).err("cave_page_lost"), "closed");
    assert_eq!(browse.processes(), []);
}

#[test]
fn an_interrupted_client_frees_its_session_and_a_waiting_command_of_one_never_runs() {
    let (site, browse, buy) = shop();
    let mut waiting = browse.cmd(&["wait", "words that never come", "--timeout", "1000s"]).spawn();
    until_busy(&browse);
    assert_has(&browse.err(&["click", &buy, "--timeout", "200ms"], "cave_timeout"), "not started");
    waiting.kill().unwrap();
    waiting.wait().unwrap();
    assert_lacks(&browse.ok(&["snapshot"]), "Bought");
    assert_eq!(site.hits("/buy"), 0);
}

#[test]
fn a_closed_stdout_ends_the_command_quietly() {
    let (site, browse) = (Site::new(), Browse::new());
    let mut command = browse.cmd(&[&site.url("/orders.html"), "--full"]).spawn();
    drop(command.stdout.take());
    assert_eq!(Output::of(command).stderr, "");
    assert_has(&browse.ok(&["snapshot", "ORD-0173"]), "Customer 173");
}

#[test]
fn a_home_that_cannot_be_written_is_named() {
    let browse = Browse::with_home("file/home");
    fs::write(browse.path("file"), "").unwrap();
    assert_has(&browse.err(&["eval", "1"], "cave_daemon_unavailable"), "file/home");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_fails_the_view_and_loses_nothing() {
    use rustix::process::{Pid, Resource, Rlimit, prlimit};
    let (site, browse, _) = shop();
    let stored = handle(&browse.ok(&["snapshot"]));
    let tree = browse.ok(&["recover", &stored]);
    let daemon = Pid::from_raw(browse.daemon_pid());
    let room = |current| prlimit(daemon, Resource::Fsize, Rlimit { current, maximum: None }).unwrap();
    room(Some(0));
    let failed = browse.run(&[&site.url("/checkout.html")]);
    assert_eq!(failed.stdout, "");
    failed.err("cave_store_failed");
    assert_eq!(browse.ok(&["recover", &stored]), tree);
    room(None);
    assert_has(&browse.ok(&["snapshot"]), "Save order");
}

#[test]
fn a_damaged_ledger_is_set_aside_and_its_browser_is_not_orphaned() {
    let (site, browse, _) = shop();
    let browser = browse.browser_pid();
    kill(browse.daemon_pid());
    fs::write(browse.home().sessions_file(), "{ torn").unwrap();
    assert_has(&browse.ok(&[&site.url("/")]), "Shop");
    assert!(!is_running(browser));
    let mut files = fs::read_dir(browse.home().dir()).unwrap().flatten();
    assert!(files.any(|file| fs::read(file.path()).is_ok_and(|bytes| bytes == b"{ torn")));
}
