//! Many sessions in one browser.

use browse_protocol::limits;
use browse_tests::{Browse, Output, Site, assert_has, eventually, is_running, uid};

#[test]
fn each_has_its_own_page_and_uids_and_the_last_to_close_ends_the_browser() {
    let (site, browse) = (Site::new(), Browse::new());
    let email = uid(&browse.ok(&[&site.url("/checkout.html"), "--session", "a"]), "textbox", "Email");
    assert_eq!(uid(&browse.ok(&[&site.url("/checkout.html?b"), "--session", "b"]), "textbox", "Email"), email);
    browse.ok(&["fill", &email, "a@a.test", "--session", "a"]);
    let value = |session| browse.ok(&["eval", "document.querySelector('input').value", "--session", session]);
    assert_eq!((value("a"), value("b")), ("a@a.test".into(), String::new()));
    let status = browse.ok(&["status"]);
    assert_has(&status, "session a: ");
    assert_has(&status, &site.url("/checkout.html?b"));

    let browser = browse.browser_pid();
    browse.ok(&["close", "--session", "a"]);
    eventually("its tab closed", || browse.cdp().tabs() == [site.url("/checkout.html?b")]);
    assert_eq!(browse.ok(&["close", "--session", "a"]), "nothing to close");
    browse.ok(&["close", "--session", "b"]);
    assert!(!is_running(browser));
}

#[test]
fn a_stuck_session_delays_no_other_even_on_the_same_site() {
    let (site, browse) = (Site::new(), Browse::new());
    browse.ok(&[&site.url("/checkout.html"), "--session", "stuck"]);
    let spin = "navigator.sendBeacon('/spinning'); for (;;);";
    let stuck = browse.cmd(&["eval", spin, "--session", "stuck", "--timeout", "1000s"]).spawn();
    eventually("it spun", || site.hits("/spinning") == 1);
    browse.ok(&[&site.url("/checkout.html")]);
    assert_has(&browse.ok(&["click", "Save order"]), "changed");
    browse.ok(&["close", "--session", "stuck"]);
    Output::of(stuck).err("cave_page_lost");
    assert_has(&browse.ok(&["snapshot"]), "Save order");
}

#[test]
fn sessions_have_a_limit() {
    let browse = Browse::new();
    // `cookies` opens a session without the cost of a tab.
    let script: String =
        (0..limits::SESSIONS).map(|n| format!("\"$BROWSE\" cookies --session s{n} || exit\n")).collect();
    browse.shell(&script).ok();
    browse.err(&["cookies", "--session", "more"], "cave_limit_exceeded");
    browse.ok(&["close", "--session", "s0"]);
    browse.ok(&["cookies", "--session", "more"]);
    assert_eq!(browse.ok(&["close", "--all"]), format!("closed {} sessions", limits::SESSIONS));
}
