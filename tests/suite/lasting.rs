//! What belongs to a session outlives its browser.

use browse_tests::{Browse, Signal, Site, assert_has, assert_lacks, kill, signal};

fn shop() -> Site {
    let page = "<button onclick='fetch(`/pay`).then((r) => r.text()).then((text) => this.after(text))'>Pay</button>";
    Site::new().page("/", page).page("/pay", "really paid")
}

#[test]
fn mocks_emulation_headers_and_history_outlive_a_crash() {
    let (site, browse) = (shop(), Browse::new());
    browse.ok(&[&site.url("/"), "--header", "X-Key: given"]);
    browse.ok(&["run", "mock /pay --body pretended", "emulate --dark --timezone Asia/Tokyo", "click Pay"]);
    kill(browse.browser_pid());

    assert_has(&browse.ok(&["history"]), "Pay");
    browse.ok(&[&site.url("/")]);
    assert_has(&browse.ok(&["click", "Pay"]), "pretended");
    assert_eq!(site.hits("/pay"), 0);
    assert_eq!(
        browse.eval("[matchMedia('(prefers-color-scheme: dark)').matches, new Date().getTimezoneOffset()]"),
        "[true,-540]"
    );
    assert!(site.requests().iter().all(|request| request.header("x-key") == "given" || request.path != "/"));
}

#[test]
fn mocks_that_ended_with_the_daemon_stop_the_next_input() {
    let (site, browse) = (shop(), Browse::new());
    browse.ok(&["run", &site.url("/"), "mock /pay --body pretended", "emulate --dark"]);
    kill(browse.daemon_pid());

    let looked = browse.run(&["snapshot"]);
    assert_has(&looked.stderr, "emulation ended");
    assert_has(&looked.stderr, "mocks ended");
    browse.ok(&["mock", "/other", "--status", "404"]);
    assert_has(&browse.err(&["click", "Pay"], "cave_page_lost"), "mocks ended");
    assert_eq!(site.hits("/pay"), 0);
    assert_has(&browse.ok(&["click", "Pay"]), "really paid");

    kill(browse.daemon_pid());
    browse.err(&["download", "/pay"], "cave_page_lost");
    // A script that adds its mocks again is not stopped.
    browse.ok(&["mock", "/pay", "--body", "pretended"]);
    kill(browse.daemon_pid());
    browse.ok(&["run", "mock /pay --body pretended", "reload", "click Pay", "expect pretended"]);
    assert_eq!(site.hits("/pay"), 1);
}

#[test]
fn an_input_that_may_have_been_sent_is_not_listed_as_not_done() {
    let rows: String =
        (1..=3).map(|row| format!("<li>INV-{row} <button onclick='fetch(`/remind/{row}`)'>Remind</button>")).collect();
    let (site, browse) = (Site::new().page("/", &format!("<ul>{rows}</ul>")), Browse::new());
    browse.ok(&[&site.url("/")]);
    let failed = browse.run(&["run", "each Remind", "click it", "expect Absent --timeout 1s", "end", "--json"]).stdout;
    assert_has(&failed, r#""done":[],"may_be_done":[1],"not_done":[2,3]"#);
    assert_has(&browse.run(&["run", "each Remind", "click Absent", "end"]).stderr, "done: none; not done: 1,2,3");

    let browser = browse.browser_pid();
    let _site = site.route("/remind/2", move |_| {
        signal(browser, Signal::KILL);
        browse_tests::Response::never()
    });
    let failed = browse.err(&["click", "2"], "cave_page_lost");
    assert_has(&failed, "may have been sent");
    assert_lacks(&failed, "not done");
}
