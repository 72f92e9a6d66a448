//! `expect`, `--strict` and `--min-rows`.

use browse_tests::{Browse, Response, Site, assert_has, assert_lacks};

use crate::support::open;

const FAILED: &str = "cave_expectation_failed";

#[test]
fn expect_says_ok_or_what_is_there() {
    let (_site, browse, _) = open(
        r#"<h1>Invoices</h1>
        <table><tr><th>Id<th>State<tr><td>INV-17<td>Paid<tr><td>INV-18<td>Overdue</table>
        <button onclick="note.textContent = 'Reminder sent'; setTimeout(() => note.textContent = '', 150)">Remind</button>
        <button onclick="this.textContent = 'Other'">Next</button><p id=note role=status></p>"#,
    );
    for holds in
        [&["overdue"][..], &["Paid", "--in", "INV-17"], &["Overdue", "--gone", "--in", "INV-17"], &["--url", "127"]]
    {
        assert_eq!(browse.ok(&[&["expect"], holds].concat()), "ok");
    }
    let fails = |words: &[&str]| browse.err(&[&["expect", "--timeout", "1s"], words].concat(), FAILED);
    assert_has(&fails(&["Paid", "--in", "INV-18"]), "INV-18|Overdue");
    assert_has(&fails(&["Overdue", "--gone"]), "\"Overdue\" is still at");
    assert_has(&fails(&["INV-1"]), "\"INV-1\" is not at");
    assert_has(&fails(&["--url", "/account"]), "# Invoices");
    assert_has(&fails(&["Overdue", "--gone", "--in", "INV-99"]), "nothing fits --in");
    for wrong in [&["expect"][..], &["expect", "a", "--url", "b"], &["expect", "--url", "b", "--gone"]] {
        browse.err(wrong, "cave_invalid_arguments");
    }

    browse.ok(&["run", "click Remind", "wait Reminder sent --gone", "expect Reminder sent"]);
    assert_eq!(browse.json(&["expect", "Reminder sent"])["came_and_went"], true);
    assert_has(&browse.err(&["run", "click Next", "expect Reminder sent --timeout 1s"], FAILED), "line 2 (expect)");

    browse.ok(&["extract", "--min-rows", "2"]);
    let short = browse.run(&["extract", "--min-rows", "3"]);
    assert_has(&short.stdout, "INV-18,Overdue");
    assert_has(&short.err(FAILED), "2 of at least 3 rows");
}

#[test]
fn strict_fails_on_each_oddity_and_on_nothing_else() {
    let site = Site::new()
        .respond("/broken", Response::html("<h1>Sorry</h1>").status(500))
        .respond("/api", Response::html("no").status(503))
        .page("/throws", "<p>Report</p><script>missing()</script>")
        .page("/fetches", "<p>Report</p><script>fetch('/api')</script>")
        .page(
            "/",
            r#"<img src="/missing.png" alt="Logo"><button onclick="fetch('/api')">Sync</button>
            <button onclick="missing()">Crash</button><button>Idle</button>"#,
        );
    let browse = Browse::new();
    let odd = |words: &[&str], reason: &str| {
        browse.ok(words);
        assert_has(&browse.err(&[words, &["--strict"]].concat(), FAILED), reason);
    };
    odd(&[&site.url("/broken")], "HTTP 500");
    odd(&["read"], "HTTP 500");
    browse.ok(&["network", "--strict"]);
    odd(&[&site.url("/throws")], "missing is not defined");
    odd(&[&site.url("/fetches")], "/api (503)");
    odd(&[&site.url("/members.html")], "sign-in wall");

    browse.ok(&[&site.url("/"), "--strict"]);
    browse.ok(&["snapshot", "sync", "--strict"]);
    odd(&["click", "Idle"], "the click did nothing");
    odd(&["snapshot", "zebra"], "no match for \"zebra\"");
    odd(&["click", "Sync"], "/api (503)");
    odd(&["click", "Crash"], "missing is not defined");
    odd(&["click", "Idle", "--no-wait"], "unknown");

    browse.ok(&[&site.url("/orders.html")]);
    browse.ok(&["extract", "--strict"]);
    odd(&["extract", "--max-rows", "5"], "cut off");
    let object = browse.run(&["snapshot", "zebra", "--strict", "--json"]).stdout;
    assert_eq!(serde_json::from_str::<serde_json::Value>(&object).unwrap()["error"]["code"], FAILED);
}

#[test]
fn a_strict_script_may_pass_a_sign_in_form_but_not_stay_at_it() {
    let site = Site::new();
    let browse = Browse::new();
    let url = site.url("/members.html");
    let sign_in = |password: &str| {
        let steps = [&*url, "if Password", "fill Password $PASSWORD", "click 'button \"Sign in\"'", "end", "read"];
        browse.cmd(&[&["run", "--strict"][..], &steps].concat()).env("PASSWORD", password).run()
    };
    assert_has(&browse.err(&["run", "--strict", &url, "read"], FAILED), "line 1 (open)");
    let refused = sign_in("not-the-one");
    assert_has(&refused.stdout, "Wrong email or password");
    assert_has(&refused.err(FAILED), "line 4 (click): --strict: the page is a sign-in wall");
    browse.ok(&["fill", "Email", "ada@example.com", "--strict"]);
    browse.ok(&["set", "Password=lantern-4711", "--submit", "--strict"]);
    let again = sign_in("not-needed").ok();
    assert_has(&again, "Grace Hopper");
    assert_lacks(&again, "Wrong");
}
