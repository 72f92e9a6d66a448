//! Dialogs, tabs and pop-ups.

use browse_tests::{Response, Site, assert_has, assert_lacks, eventually, uid};

use crate::support::{assert_verdict, open, open_on};

#[test]
fn a_dialog_waits_for_its_answer_and_nothing_hangs_on_it() {
    let (_site, browse, _) = open(
        "<button onclick='out.append(confirm(`Sure?`) && prompt(`Name?`, `Ann`))'>Ask</button><p id=out></p>
         <button onclick='alert(`One`); alert(`Two`)'>Tell</button>",
    );
    assert_eq!(browse.ok(&["click", "Tell"]).trim(), "changed\n! alert \"One\"\n! alert \"Two\"");
    browse.err(&["dialog", "accept"], "cave_no_dialog");
    assert_has(&browse.ok(&["click", "Ask"]), "dialog confirm \"Sure?\"");
    assert_verdict(&browse.ok(&["snapshot"]), "dialog");
    assert_has(&browse.err(&["click", "Tell"], "cave_dialog_open"), "Sure?");
    browse.err(&["eval", "1"], "cave_dialog_open");
    assert_has(&browse.ok(&["dialog", "accept"]), "prompt \"Name?\"");
    assert_has(&browse.ok(&["dialog", "accept"]), "+ Ann");

    browse.eval("setTimeout(() => out.append(confirm('Still there?')), 200)");
    eventually("the late dialog showed", || browse.ok(&["snapshot"]).contains("Still there?"));
    assert_has(&browse.ok(&["dialog", "dismiss"]), "false");
}

#[test]
fn dialogs_while_loading_and_leaving() {
    let site = Site::new()
        .page("/asks", "<script>alert('Welcome'); document.write(confirm('Adult?') ? 'Entered' : 'Left')</script>");
    let (site, browse, _) =
        open_on(site, "<a href=/asks>Leave</a><script>onbeforeunload = (event) => event.preventDefault()</script>");
    assert_has(&browse.ok(&["click", "Leave"]), "dialog beforeunload");
    assert_verdict(&browse.ok(&["dialog", "dismiss"]), "unchanged");
    let report = browse.ok(&[&site.url("/asks")]);
    ["dialog confirm \"Adult?\"", "alert \"Welcome\"", "unsaved"].iter().for_each(|part| assert_has(&report, part));
    assert_has(&browse.ok(&["dialog", "accept"]), "Entered");
    assert_verdict(&browse.ok(&["reload"]), "dialog");
    assert_has(&browse.ok(&[&site.url("/")]), "link \"Leave\"");
}

#[test]
fn a_popup_is_followed_and_work_returns_to_its_opener() {
    let site = Site::new().page(
        "/login",
        "<title>Sign on</title><button onclick='opener.postMessage(`Ada`, `*`); window.close()'>Allow</button>",
    );
    let (site, browse, view) = open_on(
        site,
        "<title>Home</title><button onclick='window.open(`http://localhost:{port}/login`, ``, `width=400`)'>Connect</button>
         <button onclick='window.open().document.write(`<button onclick=this.remove()>Written</button>`)'>Blank</button>
         <script>onmessage = ({ data }) => document.body.append(`Hello ${data}`)</script>",
    );
    let report = browse.ok(&["click", "Connect"]);
    assert!(report.starts_with(&format!("navigated {} in new tab 2", site.cross_url("/login"))), "{report}");
    assert_has(&browse.ok(&["tabs"]), "2 \"Sign on\"");
    browse.err(&["click", &uid(&view, "button", "Blank")], "cave_stale_uid");
    let report = browse.ok(&["click", "Allow"]);
    assert_has(&report, "back in tab 1");
    assert_has(&report, "Hello Ada");

    assert_has(&browse.ok(&["click", &uid(&view, "button", "Blank")]), "button \"Written\"");
    assert_verdict(&browse.ok(&["click", "Written"]), "changed");
    assert_has(&browse.ok(&["tab", "new", &site.url("/login")]), "Allow");
    assert_has(&browse.ok(&["tab", "1"]), "Connect");
    browse.ok(&["tab", "close", "3"]);
    browse.err(&["tab", "3"], "cave_unknown_tab");
    assert_has(&browse.ok(&["tab", "close"]), "now in tab 4");
    assert_lacks(&browse.ok(&["tabs"]), "Home");
}

/// Its request races our listening, so it is opened several times.
#[test]
fn a_new_tab_always_has_its_http_status() {
    let site = Site::new().respond("/gone", Response::html("<h1>Sorry</h1>").status(410));
    let (_site, browse, _) = open_on(site, "<button onclick='window.open(`/gone`)'>Help</button>");
    for _ in 0..5 {
        assert_has(&browse.ok(&["click", "Help"]), "HTTP 410");
        browse.ok(&["tab", "close"]);
    }
}
