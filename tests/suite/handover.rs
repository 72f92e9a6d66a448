//! `window show` and `window hide`, on a virtual display.

use browse_tests::{Browse, Response, Site, assert_has, assert_lacks, display, eventually};
use serde_json::json;

fn site() -> Site {
    let login = Response::html("<script>localStorage.token = 'kept'; location = '/account'</script>");
    Site::new()
        .page("/form", "<title>Form</title><input aria-label=Note><button onclick='fetch(`/sent`)'>Send</button>")
        .respond("/login", login.header("Set-Cookie", "id=ada; HttpOnly"))
        .route("/account", |asked| {
            let (cookie, key) = (asked.header("cookie"), asked.header("x-key"));
            Response::html(&format!(
                "<title>Account</title><p>{cookie} {key} <script>document.write(localStorage.token)</script>"
            ))
        })
}

fn show(browse: &Browse, display: &str) -> String {
    browse.cmd(&["window", "show"]).env("DISPLAY", display).env("WAYLAND_DISPLAY", "").ok()
}

/// Does what a person at the window would.
fn log_in(browse: &Browse, site: &Site) {
    browse.cdp().tab("/form").call("Page.navigate", json!({ "url": site.url("/login") }));
    eventually("the person is logged in", || browse.ok(&["tabs"]).contains("Account"));
}

#[test]
fn a_person_logs_in_at_the_window_and_the_session_goes_on_from_there() {
    let ((_xvfb, display), site) = (display(), site());
    // The daemon starts with no display.
    let browse = Browse::new().env("DISPLAY", "").env("WAYLAND_DISPLAY", "");
    browse.err(&["window", "show"], "cave_no_page");
    browse.ok(&[&site.cross_url("/form"), "--session", "other"]);
    browse.ok(&[&site.url("/checkout.html"), "--header", "X-Key: given"]);
    browse.ok(&["tab", "new", &site.url("/form")]);
    browse.ok(&["fill", "Note", "typed"]);
    let old_uid = browse.uid("button", "Send");
    if cfg!(target_os = "linux") {
        assert_has(&browse.err(&["window", "show"], "cave_browser_unavailable"), "no display");
        assert_has(&browse.ok(&["snapshot"]), "typed");
    }

    let shown = show(&browse, &display);
    assert!(shown.contains("unsaved input") && shown.contains("browse window hide"), "{shown}");
    assert_lacks(&browse.eval("navigator.userAgent"), "Headless");
    assert_lacks(&show(&browse, &display), "restarted");
    browse.err(&["click", &old_uid], "cave_stale_uid");
    log_in(&browse, &site);
    browse.cdp().call("Target.createTarget", json!({ "url": site.url("/guide.html") }));
    eventually("the person's own tab loaded", || site.hits("/guide.html") > 0 && browse.cdp().tabs().len() == 3);

    assert_has(&browse.ok(&["window", "hide"]), "id=ada given kept");
    assert_has(&browse.ok(&["history"]), "typed");
    assert_has(&browse.eval("navigator.userAgent"), "Headless");
    let tabs = browse.json(&["tabs"]);
    let tabs: Vec<_> =
        tabs["tabs"].as_array().unwrap().iter().map(|tab| (tab["url"].clone(), tab["current"] == true)).collect();
    let expected = [("/checkout.html", false), ("/account", true), ("/guide.html", false)];
    assert_eq!(tabs, expected.map(|(path, current)| (json!(site.url(path)), current)));

    // Another session learns of the restart before it can send a form that has been emptied.
    assert_has(&browse.err(&["click", "Send", "--session", "other"], "cave_page_lost"), "in session \"default\"");
    assert_eq!(site.hits("/sent"), 0);
    assert_has(&browse.ok(&["snapshot", "--session", "other"]), "button \"Send\"");
}

#[test]
fn an_isolated_and_confined_session_keeps_its_login_and_its_limits_even_if_the_window_is_closed() {
    let ((_xvfb, display), site, browse) = (display(), site(), Browse::new());
    browse.ok(&[&site.url("/form"), "--isolated", "--read-only", "--allow-hosts", "127.0.0.1"]);
    show(&browse, &display);
    log_in(&browse, &site);
    browse.cdp().tab("/account").send("Page.close", json!({}));
    eventually("the window closed", || browse.cdp().tabs().is_empty());

    assert_has(&browse.ok(&["window", "hide"]), "button \"Send\"");
    assert_has(&browse.ok(&[&site.url("/account")]), "id=ada kept");
    browse.err(&[&site.cross_url("/form")], "cave_browser_url_denied");
    browse.err(&["eval", "1"], "cave_read_only");
    assert_lacks(&browse.ok(&[&site.url("/account"), "--session", "shared"]), "ada");
}

#[test]
fn a_headless_browser_leaves_the_users_clipboard_alone() {
    let ((_xvfb, display), site) = (display(), site());
    let [user, agent] = [(); 2].map(|()| Browse::new().env("DISPLAY", &display).env("WAYLAND_DISPLAY", ""));
    user.ok(&[&site.url("/form"), "--headed"]);
    user.ok(&["clipboard", "mine"]);
    let paste = |browse: &Browse| {
        browse.ok(&["focus", "Note"]);
        browse.ok(&["press", if cfg!(target_os = "macos") { "Meta+v" } else { "Control+v" }])
    };
    agent.ok(&[&site.url("/form")]);
    assert_lacks(&paste(&agent), "mine");
    agent.ok(&["clipboard", "the agent's"]);
    assert_has(&paste(&user), "= \"mine\"");
}

#[test]
fn work_in_a_window_brings_no_tab_to_the_front_unless_it_is_shown() {
    let ((_xvfb, display), site) = (display(), site());
    let browse = Browse::new().env("DISPLAY", display).env("WAYLAND_DISPLAY", "");
    let front = || {
        let tabs = browse.cdp().call("Target.getTargets", json!({ "filter": [{ "type": "tab" }] }));
        let front = tabs["targetInfos"].as_array().unwrap().iter().find(|tab| tab["embedderData"]["tabActive"] == true);
        front.unwrap_or_else(|| panic!("no tab is in front: {tabs}"))["url"].clone()
    };
    browse.ok(&[&site.url("/form"), "--headed"]);
    browse.ok(&["tab", "new", &site.url("/account")]);
    let before = front();
    let other = if before == site.url("/form") { "2" } else { "1" };
    browse.ok(&[
        "run",
        &format!("tab {other}"),
        "screenshot",
        "tab 1",
        "fill Note typed",
        "click Send",
        &format!("tab {other}"),
    ]);
    assert_eq!((front(), site.hits("/sent")), (before.clone(), 1));
    browse.ok(&["window", "show"]);
    eventually("the session's tab came to the front", || front() != before);
}
