//! What an action waits for, and what it then says.

use browse_tests::{Response, Site, assert_has, assert_lacks, handle};
use serde_json::json;

use crate::support::{assert_idle, assert_verdict, open, open_on};

fn slow_site() -> Site {
    Site::new().respond("/slow", Response::html("ok").after_ms(400)).respond("/never", Response::never())
}

#[test]
fn an_action_waits_for_all_that_it_started() {
    let (_site, browse, _) = open_on(
        slow_site().respond("/late.js", Response::new("text/javascript", "say('by script')").after_ms(400)),
        "<p id=out>Idle</p><script>const say = (text) => out.textContent = text</script>
         <button onclick='setTimeout(async () => { await (await fetch(`/slow`)).text(); await fetch(`/slow`); say(`by chain`) }, 300)'>Chain</button>
         <button onclick='const xhr = new XMLHttpRequest(); xhr.open(`GET`, `/slow`); xhr.onload = () => say(`by xhr`); xhr.send()'>Xhr</button>
         <button onclick='import(`/late.js`)'>Script</button>
         <button onclick='say(`Saving…`); setTimeout(() => say(`by long timer`), 2500)'>Timer</button>
         <button onclick='out.style.marginLeft = `50px`; out.ontransitionend = () => say(`by transition`)'>Transition</button>
         <style>#out { margin-left: 0; transition: margin-left 0.4s }</style>",
    );
    for (button, result) in [
        ("Chain", "by chain"),
        ("Xhr", "by xhr"),
        ("Script", "by script"),
        ("Timer", "by long timer"),
        ("Transition", "by transition"),
    ] {
        assert_has(&browse.ok(&["click", button]), result);
    }
}

#[test]
fn what_was_running_already_is_no_effect() {
    let (_site, browse, _) = open_on(
        slow_site(),
        "<p>Tick <b id=tick>0</b>, poll <b id=poll>0</b>, frame <b id=frame>0</b><p id=word>ebb<p id=state>Running</p>
         <button>Dead</button><button onclick='halted = true'>Halt</button>
         <script>
           setInterval(() => tick.textContent++, 30);
           setInterval(() => word.textContent = word.textContent === 'ebb' ? 'flow' : 'ebb', 40);
           (async () => { for (;;) { await fetch('/'); poll.textContent++; await new Promise((go) => setTimeout(go, 50)) } })();
           (function draw() { frame.textContent++; state.textContent = window.halted ? 'Halted' : 'Running'; requestAnimationFrame(draw) })();
           setInterval(() => fetch('/missing'), 100);
         </script>",
    );
    browse.ok(&["wait", "--js", "poll.textContent > 5"]);
    for _ in 0..2 {
        assert_idle(&browse.ok(&["click", "Dead"]), "Dead");
    }
    let report = browse.ok(&["click", "Halt"]);
    assert_has(&report, "Halted");
    assert_lacks(&report, "Tick");
}

#[test]
fn a_page_that_is_still_busy_is_never_called_unchanged() {
    let (_site, browse, _) = open_on(
        slow_site(),
        "<button onclick='fetch(`/never`)'>Silent</button><button onclick='this.after(`Sent`); fetch(`/never`)'>Loud</button>
         <button onclick='for (;;);'>Spin</button><a href=/never>Away</a>",
    );
    let report = browse.ok(&["click", "Silent", "--timeout", "4s"]);
    assert_verdict(&report, "unknown");
    assert_has(&report, "/never");
    let report = browse.ok(&["click", "Loud", "--timeout", "4s"]);
    assert_verdict(&report, "changed");
    assert_has(&report, "still busy");
    assert_verdict(&browse.ok(&["click", "Silent", "--no-wait"]), "unknown");
    assert_verdict(&browse.ok(&["click", "Spin", "--timeout", "4s"]), "unknown");
    assert_eq!(browse.eval("1 + 1"), "2");
    assert_verdict(&browse.ok(&["click", "Away", "--timeout", "4s"]), "unknown");
}

#[test]
fn messages_are_reported_however_briefly_they_show() {
    let (_site, browse, _) = open(
        "<style>#fade { opacity: 0; transition: opacity 0.05s } #fade.on { opacity: 1 }</style>
         <script>function toast(text, ms) { const box = document.body.appendChild(document.createElement('div')); box.append(text); setTimeout(() => box.remove(), ms) }</script>
         <button onclick='toast(`Code K-58`, 100)'>Plain</button>
         <button onclick='box.hidden = false; setTimeout(() => box.hidden = true, 100)'>Unhide</button><p id=box hidden>Copied it</p>
         <button onclick='fade.className = `on`; setTimeout(() => fade.className = ``, 200)'>Fade</button><p id=fade>Faded in</p>",
    );
    for (button, message) in [("Plain", "Code K-58"), ("Unhide", "Copied it"), ("Fade", "Faded in")] {
        let report = browse.ok(&["click", button]);
        assert_verdict(&report, "changed");
        assert_has(&report, message);
    }
    browse.eval("setTimeout(() => toast('Session ends soon', 50), 200); setTimeout(() => window.over = true, 400)");
    std::thread::sleep(std::time::Duration::from_millis(1500));
    assert_has(&browse.ok(&["snapshot"]), "Session ends soon");
    assert_lacks(&browse.ok(&["snapshot"]), "Session ends soon");
}

#[test]
fn effects_outside_the_tree_are_told() {
    let (_site, browse, _) = open_on(
        Site::new().respond("/save", Response::html("")).respond("/broken", Response::html("no").status(500)),
        "<script>app = { cart: [{ n: 1 }] }</script>
         <button onclick='app.cart[0].n++'>Add</button><button onclick='this.className = `glow`'>Like</button>
         <button onclick='this.className = `is-focused`'>Focus</button><button onclick='missing()'>Throw</button>
         <button onclick='fetch(`/broken`)'>Break</button><button onclick='fetch(`/save`, { method: `POST` })'>Save</button>
         <a href=mailto:a@b.test>Write</a><form><input aria-label=Email required><button>Send</button></form>",
    );
    assert_has(&browse.ok(&["click", "Write"]), "mailto:a@b.test");
    assert_eq!(browse.ok(&["click", "Add", "--watch", "app"]).trim(), "changed\n~ $.cart[0].n: 1 -> 2");
    let change = json!({ "kind": "watch", "path": "$.cart[0].n", "old": 2, "new": 3 });
    assert_eq!(browse.json(&["click", "Add", "--watch", "app"])["changes"], json!([change]));
    assert_eq!(browse.ok(&["click", "Like"]).trim(), "changed\n~ look of \"Like\": +glow");
    assert_idle(&browse.ok(&["click", "Focus"]), "Focus");
    assert_has(&browse.ok(&["click", "Throw"]), "missing is not defined");
    assert_has(&browse.ok(&["click", "Break"]), "/broken (500)");
    assert_has(&browse.ok(&["click", "Save"]), "it sent POST");
    assert_has(&browse.ok(&["click", "Send"]), "+ alert \"Please fill");
}

#[test]
fn a_navigation_gives_its_address_and_view() {
    let site = slow_site()
        .respond("/moved", Response::redirect("/form").after_ms(300))
        .page("/form", "<h1>Form</h1><p>Fee: 12 coins<p>Other words<p role=alert>Card declined")
        .respond("/empty", Response::html("").status(503));
    let (site, browse, _) = open_on(
        site,
        "<a href=/moved>Pay</a><a href=#end>End</a><a href=http://127.0.0.1:1/>Broken</a><main id=end></main>
         <button onclick='history.pushState(0, ``, `/routed`); fetch(`/slow`).then(() => end.append(`Routed screen`))'>Route</button>",
    );
    assert_has(&browse.ok(&["click", "End"]), "~ address");
    let report = browse.ok(&["click", "Route"]);
    assert!(report.starts_with("navigated /routed\n"), "{report}");
    assert_has(&report, "Routed screen");
    let report = browse.ok(&["click", "Pay"]);
    assert!(report.starts_with("navigated /form\nalert \"Card declined\""), "{report}");
    assert_has(&browse.ok(&["reload", "--query", "fee"]), "12 coins");
    browse.err(&["forward"], "cave_navigation_failed");

    assert_has(&browse.ok(&[&site.url("/moved")]), &format!("redirected to {}", site.url("/form")));
    assert_has(&browse.ok(&[&site.url("/empty")]), "HTTP 503");
    assert_has(&browse.ok(&[&site.url("/absent")]), "HTTP 404");
    browse.ok(&[&site.url("/")]);
    assert_has(&browse.err(&["click", "Broken"], "cave_navigation_failed"), "ERR_UNSAFE_PORT");
    assert_has(&browse.ok(&["back"]), "link \"Pay\"");
}

#[test]
fn wait_and_diff() {
    let (_site, browse, first) = open("<p id=out>Pending</p><button>Stay</button>");
    assert_eq!(browse.ok(&["diff"]).trim(), "unchanged");
    browse.eval("setTimeout(() => { out.textContent = 'Shipped on Monday'; history.pushState(0, '', '/done'); window.app = { ready: 1 } }, 500)");
    browse.ok(&["wait", "--js", "app.ready"]);
    browse.ok(&["wait", "Pending", "--gone"]);
    browse.ok(&["wait", "--url", "/done"]);
    browse.ok(&["wait", "--ms", "10"]);
    assert_has(&browse.ok(&["diff"]), "Shipped on Monday");
    let second = browse.ok(&["wait", "shipped"]);
    assert_has(&second, "Shipped on Monday");
    assert_has(&browse.err(&["wait", "Delivered", "--timeout", "1s"], "cave_timeout"), "did not appear");
    assert_has(&browse.ok(&["diff", &handle(&first)]), "Shipped on Monday");

    browse.ok(&["close"]);
    let changes = browse.json(&["diff", &handle(&first), &handle(&second)])["changes"].clone();
    assert_eq!((&changes[0]["old"], &changes[0]["new"]), (&json!("Pending"), &json!("Shipped on Monday")));
}

#[test]
fn a_clock_is_no_message_however_it_is_drawn() {
    let (_site, browse, _) = open(
        "<p id=age>Open for 0 ticks</p><p id=twice>Seen 0 times</p>
         <button onclick='tick(); tick()'>Flush</button> <button>Nothing</button>
         <script>n = 0; const tick = () => age.firstChild.data = `Open for ${++n} ticks`;
         setInterval(() => { tick(); twice.textContent = 'Counting'; twice.textContent = `Seen ${n} times` }, 40)</script>",
    );
    browse.ok(&["wait", "--js", "n > 5"]);
    assert_lacks(&browse.ok(&["click", "Flush"]), "!");
    browse.ok(&["wait", "--js", "(window.from ??= n) + 2 < n"]);
    assert_idle(&browse.ok(&["click", "Nothing"]), "Nothing");
}

#[test]
fn a_workers_script_is_not_waited_for() {
    let script = || Response::new("text/javascript", "onmessage = () => postMessage('worked')");
    let (_site, browse, view) = open_on(
        Site::new().respond("/own.js", script()).respond("/shared.js", script()),
        "<p id=out>Idle</p><script>new Worker('/own.js'); new SharedWorker('/shared.js')</script>
         <button onclick='w = new Worker(`/own.js`); w.onmessage = (e) => out.textContent = e.data; w.postMessage(1)'>Go</button>",
    );
    assert_lacks(&view, "busy");
    assert_lacks(&browse.ok(&["click", "Go"]), "busy");
    browse.ok(&["wait", "worked"]);
    assert_lacks(&browse.ok(&["network", "own.js"]), "pending");
}

#[test]
fn what_only_changes_its_line_has_not_come_or_gone() {
    let (_site, browse, _) = open(
        "<p id=tools><a href=/write>Write</a> <button id=bold>Bold</button> <span id=tip>Be brief</span></p>
         <div id=tags>Tags <span id=none>none yet</span> Pick a few</div>
         <h2>Try</h2><button onclick='none.outerHTML = `<div>Rust</div>`'>Tag</button>
         <button onclick='bold.remove(); tip.style.display = `block`'>Preview</button>",
    );
    assert_eq!(browse.ok(&["click", "Tag"]), "changed\n+ Rust\n- none yet");
    assert_eq!(browse.ok(&["click", "Preview"]), "changed\n- button \"Bold\"");
}

#[test]
fn a_list_that_stays_open_in_a_dialog_is_counted() {
    let (_site, browse, _) = open(
        "<div role=dialog><div role=combobox tabindex=0 aria-label=Tags aria-expanded=false aria-controls=list
          onclick='list.hidden = false; this.ariaExpanded = true'>none</div><div id=list role=listbox hidden></div></div>
         <script>for (let n = 0; n < 40; n++) list.innerHTML += `<div role=option>Tag ${n}</div>`;
         list.onclick = ({ target }) => { target.ariaSelected = true; list.previousSibling.textContent = target.textContent }</script>",
    );
    let report = browse.ok(&["select", "Tags", "Tag 7"]);
    assert_has(&report, "option \"Tag 7\" selected");
    assert_has(&report, "39 added");
    assert_lacks(&report, "Tag 8");
}

#[test]
fn a_blank_page_is_given_time_to_start() {
    // No timer or request shows that this is coming, just as while a large script is compiled.
    let app = "document.body.animate([], 400).finished.then(() => document.body.innerHTML = '<h1>Started</h1>')";
    let site = Site::new().respond("/app.js", Response::new("text/javascript", app));
    assert_has(&open_on(site, "<body><script src=/app.js></script>").2, "# Started");
}

#[test]
fn a_cause_is_followed_through_the_pages_own_listeners() {
    let (_site, browse, _) = open_on(
        slow_site(),
        "<p id=age>Tick 0</p><button>Nothing</button><script>n = 0; const { port1, port2 } = new MessageChannel();
         port1.onmessage = () => { age.textContent = `Tick ${++n}`; setTimeout(() => {}, 900) };
         setInterval(() => port2.postMessage(0), 50);
         (function poll() { const xhr = new XMLHttpRequest(); xhr.open('GET', '/slow');
           xhr.onload = () => setTimeout(poll, 10); xhr.send() })()</script>",
    );
    assert_idle(&browse.ok(&["click", "Nothing"]), "Nothing");
}

#[test]
fn content_that_holds_a_live_region_is_no_message() {
    let (_site, browse, _) = open("<div id=out></div><button>Nothing</button>");
    browse.eval("out.innerHTML = `<div>${'<p>A row of some length</p>'.repeat(9)}<p role=status>9 rows</p></div>`; 0");
    assert_lacks(&browse.ok(&["click", "Nothing"]), "A row");
}

#[test]
fn what_a_new_page_builds_and_replaces_is_no_message() {
    let next = "<h1>Feed</h1><div id=feed></div><script>setTimeout(() => { feed.innerHTML = `<p>${'An early entry. '.repeat(9)}`;
                setTimeout(() => feed.innerHTML = '<p>All entries', 100) }, 100)</script>";
    let (_site, browse, _) = open_on(Site::new().page("/next", next), "<a href=/next>Next</a>");
    let report = browse.ok(&["click", "Next"]);
    assert_has(&report, "All entries");
    assert_lacks(&report, "early");
}

#[test]
fn a_toast_is_not_lost_in_a_flood_of_other_texts() {
    let (_site, browse, _) = open(
        "<button>Go</button><div id=list></div><div id=top_></div><script>list.innerHTML = '<div>old</div>'.repeat(500);
         const toast = (text) => { const box = top_.appendChild(document.createElement('p')); box.append(text); setTimeout(() => box.remove(), 200) };
         document.querySelector('button').onclick = () => { [...list.children].forEach((row, n) => row.textContent = `new ${n}`); toast('Card declined') }</script>",
    );
    assert_has(&browse.ok(&["click", "Go"]), "came and went: \"Card declined\"");
}

#[test]
fn only_the_text_that_left_the_screen_came_and_went() {
    let (_site, browse, _) = open(
        "<div id=out></div><button onclick='out.innerHTML = `<div><h3>Report one</h3><p>Queued</p></div>`;
           setTimeout(() => out.querySelector(`p`).remove(), 100)'>Part</button>
         <button onclick='out.innerHTML = `<p>Sent <button>Undo</button> today</p>`;
           setTimeout(() => out.innerHTML = `<div>${out.innerHTML}<input aria-label=Note></div>`, 100)'>Redraw</button>",
    );
    assert_eq!(browse.json(&["click", "Part"])["messages"], json!(["Queued"]));
    assert_lacks(&browse.ok(&["click", "Redraw"]), "came and went");
}

#[test]
fn a_page_that_stays_blank_is_noted_only_if_something_may_fill_it() {
    let site = Site::new()
        .page("/late", "<input hidden><script>setTimeout(() => document.body.append('Late'), 60000)</script>")
        .page(
            "/poll",
            "<body><script>n = 0; setInterval(() => ++n === 8 && document.body.append('Polled'), 100)</script>",
        );
    let (site, browse, empty) = open_on(site, "<script>window.done = true</script>");
    assert_lacks(&empty, "busy");
    assert_has(&browse.ok(&[&site.url("/late")]), "the page is blank");
    assert_has(&browse.ok(&[&site.url("/poll")]), "Polled");
}
