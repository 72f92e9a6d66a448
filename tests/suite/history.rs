//! `browse history`, and its scripts on a later day.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use browse_tests::{Browse, Response, Site, assert_has, assert_lacks, uid};

/// Serves the page that the counter picks.
fn changing_site(pages: &[String]) -> (Site, Arc<AtomicUsize>) {
    let (day, pages) = (Arc::new(AtomicUsize::new(0)), pages.to_vec());
    let today = day.clone();
    (Site::new().route("/", move |_| Response::html(&pages[today.load(Ordering::SeqCst)])), day)
}

const SCRIPT: &str = r#"<p id=note role=status></p><script>
    var log = [];
    function ship(name) { log.push(name); note.textContent = `Ticket #${Date.now()} shipped at ${new Date().toLocaleTimeString()}` }
    function save(name) { log.push(name + ' ' + memo.value); note.textContent = 'Memo saved' }
    </script>"#;

fn table(names: &[&str], save: &str) -> String {
    let row = |name| format!("<tr><td>{name}<td>open<td><button onclick=\"ship('{name}')\">Ship</button>");
    let rows: String = names.iter().map(row).collect();
    format!(
        "<table><tr><th>Customer<th>State<th>{rows}</table><label>Memo <input id=memo></label>
        <button onclick=\"save(this.textContent)\">{save}</button><button>Idle</button>{SCRIPT}"
    )
}

#[test]
fn a_script_survives_moved_rows_and_new_markup_and_never_guesses() {
    let card =
        |name| format!("<li><h3>{name}</h3> <p>open</p> <a href=# onclick=\"ship('{name}'); return false\">Ship</a>");
    let cards = format!(
        "<ul>{}</ul><textarea id=memo aria-label=Memo></textarea>
        <div style='cursor:pointer' onclick=\"save('Save')\">Save</div>{SCRIPT}",
        ["Cy", "Ann Lee", "Bo", "Ann"].map(card).concat()
    );
    let (site, day) = changing_site(&[
        table(&["Bo", "Ann", "Cy"], "Save"),
        cards,
        table(&["Bo", "Ann Lee", "Cy"], "Save"),
        table(&["Ann"], "Save and close"),
        table(&["Ann", "Bo"], "Save").replace("note.textContent = 'Memo saved'", ""),
    ]);
    let browse = Browse::new();
    let view = browse.ok(&[&site.url("/")]);
    browse.ok(&["click", &uid(view.split_once("Ann").unwrap().1, "button", "Ship")]);
    browse.ok(&["snapshot", "memo"]);
    browse.ok(&["click", "Idle"]);
    browse.err(&["click", "Missing", "--timeout", "1s"], "cave_target_not_found");
    browse.ok(&["fill", &uid(&view, "textbox", "Memo"), "--", "--it's \"$5\" #1"]);
    browse.ok(&["click", &uid(&view, "button", "Save")]);
    let script = browse.ok(&["history"]);
    let expected = format!(
        r#"open {}
click 'button "Ship"' --in Ann --exact
expect 'shipped at'
fill --exact -- 'textbox "Memo"' "--it's \"\$5\" #1"
click 'button "Save"' --exact
expect 'Memo saved'"#,
        site.url("/")
    );
    assert_eq!(script, expected);
    assert_eq!(browse.ok(&["history", "--last", "1"]), "click 'button \"Save\"' --exact\nexpect 'Memo saved'");

    let replay = |on: usize| {
        day.store(on, Ordering::SeqCst);
        browse.cmd(&["run"]).stdin(script.as_str()).run()
    };
    replay(1).ok();
    assert_eq!(browse.eval("log.join()"), "Ann,Save --it's \"$5\" #1");

    let other_row = replay(2);
    assert_has(&other_row.stdout, "write: click 'button \"Ship\"' --in 'Ann Lee' --exact");
    assert_has(&other_row.err("cave_target_not_found"), "line 2");
    assert_eq!(browse.eval("log.length"), "0");

    let renamed = replay(3);
    let correction = renamed.stdout.lines().find_map(|line| line.split_once("write: ")).unwrap().1.to_owned();
    assert_eq!(correction, "click 'button \"Save and close\"' --exact");
    assert_has(&renamed.err("cave_target_not_found"), "line 5");
    assert_eq!(browse.eval("log.join()"), "Ann");
    browse.ok(&["run", &correction]);

    assert_has(&replay(4).err("cave_expectation_failed"), "line 6");
}

#[test]
fn secrets_become_variables() {
    let site = Site::new();
    let browse = Browse::new();
    browse
        .cmd(&["run", &format!("{}?key=$API_KEY&token=t-81x", site.url("/members.html"))])
        .env("API_KEY", "k-5150")
        .ok();
    browse.ok(&["fill", "Password", "abc"]);
    browse.ok(&["set", "Email=ada@example.com", "Password=lantern-4711", "--submit"]);
    let script = browse.ok(&["history"]);
    for secret in ["k-5150", "t-81x", "abc", "lantern", "(password)"] {
        assert_lacks(&script, secret);
    }
    assert_eq!(script.lines().next(), Some("# Export first: API_KEY URL_TOKEN PASSWORD PASSWORD_2"));
    assert_has(&script, "expect 'Signed in as ada@example.com'");
    assert_eq!(browse.json(&["history"])["variables"][3], "PASSWORD_2");

    let replay = |session: &str, password: &str| {
        let run = browse.cmd(&["run", "--isolated", "--session", session]).stdin(script.as_str());
        run.env("API_KEY", "k-1").env("URL_TOKEN", "t-1").env("PASSWORD", "xyz").env("PASSWORD_2", password).run()
    };
    replay("right", "lantern-4711").ok();
    replay("wrong", "expired-2029").err("cave_expectation_failed");
}

#[test]
fn every_kind_of_step_is_repeated() {
    let site = Site::new().page("/orders/4821/paid", "<h1>Receipt</h1>").page(
        "/",
        r#"<script>var log = []; addEventListener('change', (event) => log.push(event.target.value))</script>
        <select aria-label=Plan><option>Free<option>Team plan</select>
        <table><tr><th>File<th>Pick<th>
        <tr><td>a.txt<td><input type=checkbox aria-label=Pick value=a><td><button>Delete</button>
        <tr><td>b.txt<td><input type=checkbox aria-label=Pick value=b><td><button>Delete</button>
        <tr><td>1042<td><input type=checkbox aria-label=Pick value=c><td><button onclick="confirm('Sure?') && this.closest('tr').remove()">Delete</button></table>
        <iframe srcdoc="<input aria-label=Code onchange='parent.log.push(this.value)'>"></iframe>
        <a href=/orders/4821/paid>Receipts (12)</a>"#,
    );
    let browse = Browse::new();
    let steps = [
        "select Plan Team",
        "check Pick --all",
        "fill Code 7 --submit",
        "click Delete --in '\"1042\"'",
        "dialog accept",
    ];
    browse.ok(&[&["run", &site.url("/")][..], &steps].concat());
    let log = browse.eval("log.join()");
    browse.ok(&["run", "click Receipts", "expect Receipt"]);
    let history = browse.run(&["history"]);
    assert_has(&history.stderr, "(`eval`, or a target with no name), and may have changed the page: 1");
    let script = history.ok();
    for line in [
        "check 'checkbox \"Pick\"' --in b.txt --exact",
        "expect 1042 --gone",
        "'link \"Receipts\"'",
        "expect --url /orders/\n",
    ] {
        assert_has(&script, line);
    }
    let before_leaving = script.split_once("click 'link").unwrap().0;
    browse.cmd(&["run"]).stdin(before_leaving).ok();
    assert_eq!(browse.eval("log.join()"), log);
    browse.cmd(&["run"]).stdin(script.as_str()).ok();

    browse.ok(&["run", &site.url("/orders.html?rows=20"), "click Review --in ORD-0007"]);
    assert_has(&browse.ok(&["history", "--last", "1"]), "\nexpect reviewed --in ORD-0007");

    let site = site.page("/", "<h1>Twins</h1><button onclick='this.remove()'>Twin</button><button>Twin</button>");
    browse.ok(&["click", &uid(&browse.ok(&[&site.url("/")]), "button", "Twin")]);
    let last = browse.run(&["history", "--last", "1"]);
    assert_has(&last.stderr, "not unique");
    assert_has(&last.stdout, "# No text told this target from others");
    browse.err(&["run", &site.url("/"), &last.stdout], "cave_ambiguous_target");
}

#[test]
fn a_name_that_fits_twice_is_corrected_only_to_one_of_the_two() {
    let site = Site::new().page(
        "/",
        "<nav><a href=#c>Customers</a> <a href=#o>Orders</a></nav>\
         <aside><a href=#all>Orders</a></aside><main><h1>New order</h1><label>Order title <input></label></main>",
    );
    let browse = Browse::new();
    browse.ok(&["open", &site.url("/")]);
    let refused = browse.cmd(&["run", "click 'link \"Orders\"' --exact"]).run().err("cave_ambiguous_target");
    assert_has(&refused, "write: click 'link \"Orders\"' --in navigation --exact");
    assert_lacks(&refused, "textbox");
    assert_lacks(&refused, "in \"Customers\"");
}

#[test]
fn history_and_network_hide_the_same_credentials() {
    let jwt = "eyJhbGciOiJIUzI1NiJ9.eyJ1IjoxfQ.hushsignature";
    let (site, browse) = (Site::new().page("/", "<input aria-label=Note>").page("/file", "text"), Browse::new());
    browse.ok(&[&site.url(&format!("/?csrf=hush1&next=%2Fcb%3Ftoken%3Dhush2&as={jwt}&page=2"))]);
    browse.ok(&["download", "/file?X-Amz-Signature=hush3"]);
    browse.ok(&["fill", "Note", &format!("Bearer {jwt}")]);
    browse.ok(&["wait", "--url", "csrf=hush1"]);
    browse.ok(&["mock", "/api", "--body", r#"{"credentials":{"value":"hush4"}}"#]);
    for command in [&["history"][..], &["network"], &["network", "--json"], &["network", "1"]] {
        let output = browse.ok(command);
        assert_has(&output, "page=2");
        assert_lacks(&output, "hush");
    }
}
