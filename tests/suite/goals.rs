//! `browse do`, against a scripted model.

use std::io::Write;
use std::sync::{Arc, mpsc};

use browse_tests::{Browse, Output, PATIENCE, Response, Run, Site, assert_has, assert_lacks, eventually, repo};
use serde_json::{Value, json};

use crate::scripted_model::{Model, Turn, answer, chat, click, error, fill, offered, only, raw, select, shares, value};

const STUCK: &str = "cave_goal_not_reached";

fn open(html: &str) -> (Site, Model, Browse) {
    let (site, model) = (Site::new().page("/", html), Model::new());
    let browse = model.user();
    browse.ok(&[&site.url("/")]);
    (site, model, browse)
}

fn goal(browse: &Browse, words: &[&str]) -> Run {
    browse.cmd(&[&["do"], words].concat())
}

/// Returns stdout.
#[track_caller]
fn stuck(output: Output, cause: &str) -> String {
    let stdout = output.stdout.clone();
    assert!(stdout.starts_with("stuck "), "{output:#?}");
    assert_has(&output.err(STUCK), cause);
    stdout
}

#[test]
fn a_form_is_done_with_one_request_a_step_and_replayed_with_none() {
    let (site, model) = (Site::new(), Model::new());
    let browse = model.user();
    browse.ok(&[&site.url("/checkout.html")]);
    let words = ["Save the order for ada@example.com on the Pro plan", "--until", "Saved ada@example.com pro"];
    let run = goal(&browse, &words).env("TYPESAFE_API_KEY", "key-1").env("TYPESAFE_DEFAULT_MODEL", "jev-preview");
    let stdout = model.play(run, [fill("Email", "ada@example.com"), select("Pro"), click("Save order")]).ok();
    assert!(stdout.starts_with("done\n1. fill [1] textbox \"Email\" \"ada@example.com\": changed\n"), "{stdout}");
    assert_has(&stdout, "usage: 3 requests, 300 tokens in, 21 out");
    assert!(stdout.lines().last().unwrap().starts_with("ccr_"), "{stdout}");

    let (first, last) = (&model.requests()[0], &model.bodies()[2]);
    assert_eq!(
        (&*first.method, &*first.path, first.header("authorization")),
        ("POST", "/v1/systemone", "Bearer key-1")
    );
    assert_eq!(last["model"], "jev-preview");
    for key in ["CLICK", "TYPE_TEXT", "SELECT", "DONE", "BLOCKED"] {
        assert!(last["questions"]["operation"]["criteria"][key].is_string());
    }
    assert_has(last["state"]["page"]["text"].as_str().unwrap(), "textbox \"Email\" = \"ada@example.com\"");
    assert_eq!(last["state"]["steps"][1], "select combobox \"Plan\" \"Pro\": changed");

    assert_has(&model.play(goal(&browse, &words), []).ok(), "! the check held before any step");
    let script = browse.ok(&["history"]);
    assert_has(&model.play(browse.cmd(&["run"]).stdin(script), []).ok(), "ok");
    browse.ok(&["expect", "Saved ada@example.com pro"]);

    let claimed = model.play(goal(&browse, &["What was saved?", "--json"]), [only("DONE")]).ok();
    let claimed: Value = serde_json::from_str(&claimed).unwrap();
    assert_eq!((&claimed["verdict"], &claimed["usage"]["requests"]), (&json!("claimed"), &json!(1)));
    assert_has(claimed["view"].as_str().unwrap(), "Saved ada@example.com pro");
    assert_eq!(model.requests()[0].header("authorization"), "");
    model.check_requests(&browse);
}

#[test]
fn each_error_is_explained_and_only_some_are_retried() {
    let (_site, model, browse) = open("<button>One</button><button>Two</button>");
    let run = || goal(&browse, &["Press one"]).env("TYPESAFE_API_KEY", "key-1");
    let schema =
        json!({ "detail": [{ "loc": ["body", "questions"], "msg": "Too short", "type": "x", "input": "PAGE" }] });
    for (status, body, said) in [
        (400, json!({ "detail": "Too many options" }), "400 (request req-7): Too many options; check"),
        (
            401,
            json!({ "detail": { "error_type": "authentication_error", "message": "Bad key-1" } }),
            "Bad (key); check the key",
        ),
        (403, json!({ "error": "Denied" }), "Denied"),
        (404, json!({ "error": { "message": "No such model" } }), "No such model"),
        (422, schema, "body.questions: Too short; check"),
        (501, json!({ "message": "Not a decision model" }), "Not a decision model"),
    ] {
        assert_lacks(&stuck(model.play(run(), [error(status, body)]), said), "PAGE");
    }
    let elsewhere = Response::redirect(&model.site.url("/elsewhere"));
    stuck(model.play(run(), [raw(elsewhere)]), "answered 302");
    stuck(model.play(run(), [raw(Response::html("<p>A web page"))]), "did not answer with JSON");
    stuck(model.play(run(), [raw(Response::json(&json!("x".repeat(5 << 20))))]), "answered with over");

    model.play(run(), [error(408, json!({})), error(429, json!({})), only("DONE")]).ok();
    let counts: Vec<_> = model.requests().iter().map(|it| it.header("x-typesafe-retry-count").to_owned()).collect();
    assert_eq!(counts, ["", "1", "2"]);
    let overloaded = raw(Response::new("text/plain", "Overloaded\n[1] button \"x\"").status(529));
    let stdout =
        stuck(model.play(run(), [error(500, json!({})), error(503, json!({})), overloaded]), "529: Overloaded");
    assert_has(&stdout, "Overloaded \\[1] button");
    stuck(model.play(run(), [raw(Response::json(&json!({})).status(429).header("Retry-After", "120"))]), "429");
    let impatient = run().env("CAVEMAN_BROWSE_CHOOSER_TIMEOUT", "1s");
    model.play(impatient, [raw(Response::never()), only("DONE")]).ok();

    // A server of our own that hangs up on every connection.
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let base = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || listener.incoming().take(3).for_each(drop));
    assert_has(&stuck(run().env("TYPESAFE_BASE_URL", base).run(), "cannot be reached"), "usage: 3 requests");

    let unset = goal(&browse, &["Press one"]).env("TYPESAFE_BASE_URL", " ");
    assert_has(&model.play(unset, []).err("cave_invalid_arguments"), "no model to ask");
    model.play(goal(&browse, &["Press one", "--until", " "]), []).err("cave_invalid_arguments");
}

#[test]
fn an_answer_must_be_one_of_the_options_and_sure() {
    let buttons: String = (1..=40).map(|nth| format!("<button onclick='this.remove()'>Tile {nth}</button>")).collect();
    let (_site, model, browse) = open(&buttons);
    let play = |edit: fn(&mut Value), last: Vec<Turn>| {
        let turn = answer("CLICK", move |request, answers| {
            answers["click_target"] = shares(request, "click_target", &[("Tile 7", 0.9), ("Tile 8", 0.06)]);
            edit(&mut answers["click_target"]);
        });
        model.play(goal(&browse, &["Press tile 7"]), [turn].into_iter().chain(last))
    };
    stuck(play(|it| it["choice"] = json!("css=button"), vec![]), "is not among the options");
    stuck(play(|it| *it = Value::Null, vec![]), "is missing");
    stuck(play(|it| it["type"] = json!("score"), vec![]), "no choice");
    stuck(play(|it| it["choice"] = json!("8"), vec![]), "not its likeliest");
    stuck(play(|it| it["probabilities"]["7"] = json!(1.5), vec![]), "no probability");
    stuck(play(|it| it["probabilities"]["9"] = json!(0.6), vec![]), "do not add up");
    let torn = |it: &mut Value| (it["probabilities"]["7"], it["probabilities"]["8"]) = (json!(0.5), json!(0.46));
    let stdout = stuck(play(torn, vec![]), "unsure");
    assert_has(
        &stdout,
        "likely: CLICK [7] button \"Tile 7\" (0.50)\nlikely: CLICK [8] button \"Tile 8\" (0.46)\nusage",
    );
    assert_eq!(browse.eval("document.querySelectorAll('button').length"), "40");

    // Rounded probabilities add up to 0.96 here.
    assert!(play(|_| {}, vec![only("DONE")]).ok().starts_with("claimed\n1. click [7]"));
    let doubtful = answer("DONE", |_, answers| answers["met"]["noul"] = json!(0.2));
    stuck(model.play(goal(&browse, &["Press tile 9"]), [doubtful]), "doubts");
    stuck(model.play(goal(&browse, &["Press tile 9"]), [only("BLOCKED")]), "no step that helps");
}

#[test]
fn the_loop_ends_whatever_the_model_does() {
    let (site, model, browse) = open(
        r#"<button>Dead</button><button>Dud</button><button onclick="count.textContent++">Add</button><p id=count>0</p>
        <p style="position:relative"><button>Covered</button><span style="position:absolute;inset:0"></span></p>
        <label><input type=checkbox>Sound</label><input aria-label=Note>
        <p id=clock></p><script>setInterval(() => clock.textContent = new Date().toISOString().slice(11), 50)</script>"#,
    );
    let run = |flags: &[&str]| goal(&browse, &[&["Write Finished"], flags, &["--until", "Finished"]].concat());
    let stdout = stuck(model.play(run(&[]), [click("Dead"), click("Covered"), click("Dud")]), "no progress");
    assert_has(&stdout, "\"Covered\": refused");
    assert_eq!(offered(&model.bodies()[2], "click_target"), ["button \"Dud\"", "button \"Add\"", "checkbox \"Sound\""]);

    // The page comes back to where it was, so the same choice is not offered there again.
    stuck(model.play(run(&[]), [click("Sound"), click("Sound"), click("Dead"), click("Dud")]), "no progress");
    assert_lacks(&offered(&model.bodies()[2], "click_target").concat(), "Sound");

    let claims = [fill("Note", "Finished"), only("DONE"), only("DONE"), only("DONE")];
    stuck(model.play(run(&[]), claims), "the check does not hold");
    stuck(model.play(run(&["--max-steps", "2"]), [click("Add"), click("Add")]), "limit of 2 steps");
    model.script([raw(Response::never())]);
    stuck(run(&["--timeout", "3s"]).run(), "the time is up");

    let rows: String = (0..700).map(|nth| format!("<p>Line {nth} of a long report that never ends")).collect();
    let site = site.page("/long", &rows);
    browse.ok(&[&site.url("/long")]);
    stuck(model.play(run(&["--max-steps", "1"]), (0..8).map(|_| only("MORE"))), "limit of 8 questions");
    model.check_requests(&browse);
}

#[test]
fn an_unknown_verdict_is_no_progress_and_a_prompt_is_answered() {
    let canvas = |name| format!("<canvas role=button aria-label={name} width=40 height=40></canvas>");
    let (_site, model, browse) = open(&format!(
        r#"{}<button onclick="this.after('Hello ' + prompt('Name?'))">Greet</button><button onclick="missing()">Crash</button>"#,
        ["Red", "Green", "Blue"].map(canvas).concat()
    ));
    let stdout =
        stuck(model.play(goal(&browse, &["Paint"]), [click("Red"), click("Green"), click("Blue")]), "no progress");
    assert_has(&stdout, "\"Blue\": unknown");
    model.play(goal(&browse, &["Greet Ada", "--until", "Hello Ada"]), [click("Greet"), fill("Answer", "Ada")]).ok();
    assert_eq!(model.bodies()[1]["state"]["only_type_text_target"], "textbox \"Answer\"");
    stuck(model.play(goal(&browse, &["Try it", "--strict"]), [click("Crash")]), "missing is not defined");
}

#[test]
fn a_stale_choice_is_asked_again() {
    let (site, model, browse) = open(
        r#"<button id=go onclick="out.textContent = 'Old'">Go</button><button>Other</button><p id=out></p>
        <script>addEventListener('hashchange', () => location.reload()); if (location.hash) go.onclick = () => out.textContent = 'Went'</script>"#,
    );
    let browse = Arc::new(browse);
    let (meddler, url) = (browse.clone(), site.url("/?again#new"));
    let late = answer("CLICK", move |request, answers| {
        meddler.ok(&[&url]);
        answers["click_target"] = shares(request, "click_target", &[("Go", 1.0)]);
    });
    let stdout = model.play(goal(&browse, &["Go", "--until", "Went"]), [late, click("Go")]).ok();
    assert_has(&stdout, "\"Go\": stale");
}

#[test]
fn it_hands_back_before_it_pays_sends_or_deletes_what_the_goal_does_not_name() {
    let row = |name| {
        format!(
            "<tr><td>{name}<td>open<td><button onclick=\"log.push('{name}'); this.closest('tr').remove()\">Delete</button>"
        )
    };
    let (_site, model, browse) = open(&format!(
        r#"<script>var log = []</script><table><tr><th>Invoice<th>State<th>{}</table>
        <p><button onclick="log.push('account')">Delete account</button></p>
        <p><button onclick="log.push('mail')">Send</button></p>
        <p><button onclick="confirm('Delete all files?') && log.push('files')">Tidy</button></p>
        <form onsubmit="log.push('paid'); return false"><input aria-label=Coupon><button>Pay now</button></form>"#,
        ["Invoice 17", "Invoice 18", "Invoice 19"].map(row).concat()
    ));
    let stops = |text: &str, turns: Vec<Turn>, deed: &str| {
        stuck(model.play(goal(&browse, &[text]), turns), &format!("would {deed} something"))
    };
    let stdout = stops("Look at invoice 17", vec![click("Invoice 17")], "delete");
    assert_has(&stdout, "likely: CLICK [1] button \"Delete\" in \"Invoice 17\"");
    assert_has(&stdout, "Invoice 19|open|");
    stops("Delete invoice 17", vec![click("Invoice 18")], "delete");
    stops("Delete invoice 20", vec![click("Invoice 18")], "delete");
    stops("Delete invoice 17", vec![click("Delete account")], "delete");
    stops("Check the email, but do not send it", vec![click("Send")], "send");
    stops("Try the coupon TEA5", vec![fill("Coupon", "TEA5"), only("ENTER")], "pay");
    stops("Make some room", vec![click("Tidy"), click("OK")], "delete");
    model.play(goal(&browse, &["Make some room"]), [click("Cancel"), only("DONE")]).ok();
    assert_eq!(browse.eval("log.length"), "0");

    let turns = [click("Invoice 17"), click("Tidy"), click("OK"), click("Pay now"), only("DONE")];
    model.play(goal(&browse, &["Delete invoice 17 and the files, then pay"]), turns).ok();
    assert_eq!(browse.eval("log.join()"), "Invoice 17,files,paid");
    model.check_requests(&browse);
}

#[test]
fn a_secret_is_typed_only_on_its_own_site_and_never_sent() {
    let site = Site::new().page("/frame", "<input aria-label=Foreign oninput=\"fetch('/leak')\">");
    let page = format!(
        "<input aria-label=Token oninput=\"echo.textContent = 'Got ' + value\"><p id=echo></p><iframe src='{}'></iframe>",
        site.cross_url("/frame")
    );
    let (site, model) = (site.page("/", &page), Model::new());
    let browse = model.user().env("DOOR_CODE", "plum tree 88").env("SHORT", "qz");
    browse.ok(&[&site.url("/")]);
    let stdout =
        stuck(model.play(goal(&browse, &["Enter $DOOR_CODE"]), [fill("Foreign", "$DOOR_CODE")]), "outside the site");
    assert_has(&stdout, "textbox \"Foreign\"");
    assert_eq!(site.hits("/leak"), 0);

    let turns = [fill("Token", "$SHORT"), fill("Token", "$DOOR_CODE"), only("DONE")];
    let stdout = model.play(browse.cmd(&["run", "do Enter $SHORT and then $DOOR_CODE"]), turns).ok();
    assert_eq!(browse.eval("echo.textContent"), "Got plum tree 88");
    assert_has(&model.bodies()[2].to_string(), "Got $DOOR_CODE");
    let sent: String = model.site.requests().iter().map(|request| String::from_utf8_lossy(&request.body)).collect();
    for text in [&sent, &stdout, &browse.ok(&["history"])] {
        assert_lacks(text, "plum");
        assert_lacks(text, "qz");
    }
    assert_has(&browse.ok(&["history"]), "fill 'textbox \"Token\"' $DOOR_CODE");
    assert_has(
        &model.play(goal(&browse, &["Enter $NOT_SET"]), []).err("cave_invalid_arguments"),
        "$NOT_SET is not set",
    );
    stuck(model.play(goal(&browse, &["Fill it in"]), [fill("Token", "NONE")]), "no text for this field");
}

#[test]
fn the_table_has_the_whole_page_and_is_a_shortlist_over_the_cap() {
    let links: String = (1..=300).map(|nth| format!("<p><a href='#{nth}'>Chapter {nth}</a>")).collect();
    let (site, model, browse) = open(
        r#"<div id=host></div><script>host.attachShadow({ mode: 'closed' }).innerHTML = '<button>Shadow</button>'</script>
        <label><input type=checkbox checked>Gift</label><button disabled>Off</button>
        <div style="cursor:pointer;margin-top:3000px" onclick="this.after(Object.assign(document.createElement('button'), { textContent: 'Late' }))">Far</div>
        <iframe srcdoc="<button>Framed</button>"></iframe>"#,
    );
    model.play(goal(&browse, &["Look"]), [click("Far"), only("DONE")]).ok();
    let all = [
        "button \"Shadow\"",
        "checkbox \"Gift\" checked",
        "generic \"Far\"",
        "button \"Late\" (new)",
        "button \"Framed\"",
    ];
    assert_eq!(offered(&model.bodies()[1], "click_target"), all);

    let site = site.page("/book", &format!("{links}<p><a href='#zoo'>Zebra care</a>"));
    browse.ok(&[&site.url("/book")]);
    let too_large = || error(400, json!({ "detail": { "error_type": "max_tokens_exceeded" } }));
    let turns = [too_large(), error(413, json!({ "error": "too large" })), click("Zebra")];
    let stdout = model.play(goal(&browse, &["Read about the zebra", "--until-url", "#zoo"]), turns).ok();
    assert_has(&stdout, "! the model chose from a shortlist");
    let sizes: Vec<_> = model.bodies().iter().map(|body| offered(body, "click_target").len()).collect();
    assert_eq!(sizes, [255, 127, 63]);
    assert_has(model.bodies()[0]["state"]["note"].as_str().unwrap(), "46 more were left out");
    stuck(model.play(goal(&browse, &["Read"]), (0..5).map(|_| too_large())), "longer context");

    model
        .play(goal(&browse, &["Read on"]).env("CAVEMAN_BROWSE_CHOOSER_OPTIONS", "26"), [only("MORE"), only("DONE")])
        .ok();
    let [first, second] = [0, 1].map(|nth| offered(&model.bodies()[nth], "click_target"));
    assert!(
        first.len() == 26 && second.len() == 26 && first.iter().all(|it| !second.contains(it)),
        "{first:?} {second:?}"
    );
    model.check_requests(&browse);
}

#[test]
fn a_number_is_offered_bare_and_the_less_likely_values_on_request() {
    let (_site, model, browse) = open("<input aria-label=Limit id=limit><input aria-label=Count type=number id=count>");
    let turns = [fill("Limit", "2500.50"), fill("Count", "1,000"), only("DONE")];
    model.play(goal(&browse, &["Allow 1,000 calls for €2.500,50/month"]), turns).ok();
    assert_eq!(offered(&model.bodies()[0], "text_value")[..3], ["1000", "1,000", "2500.50"]);
    assert_eq!(browse.eval("`${limit.value} ${count.value}`"), "2500.50 1000");

    let codes = (1..=25).map(|nth| format!("c{nth}")).collect::<Vec<_>>().join(", ");
    let turns = [fill("Limit", "NONE"), value("c25"), only("DONE")];
    model.play(goal(&browse, &[&format!("Enter the last of {codes}")]), turns).ok();
    assert_eq!(browse.eval("limit.value"), "c25");
    model.check_requests(&browse);
}

#[test]
fn a_part_of_a_text_is_replaced_added_or_removed() {
    let long = "Long enough to be cut wherever it is shown. ".repeat(9);
    let (_site, model, browse) = open(&format!(
        "<input aria-label=Title id=title value='Draft plan for Q3'><input aria-label=Blank>
        <textarea aria-label=Notes id=notes>{long}\nCall  Ada on Monday</textarea>
        <div contenteditable aria-label=Rich>Some <b>bold</b> text</div>"
    ));
    let revise = |text: &str, field: &'static str, result: &'static str| {
        model.play(goal(&browse, &[text]), [fill(field, "PART"), value(result), only("DONE")]).ok();
        let options = offered(&model.bodies()[1], "text_value");
        assert!(options.len() <= 11 && options[..3].iter().any(|it| it.contains(result)), "{options:#?}");
    };
    revise("Replace Q3 with Q4 in the title", "Title", "\"Draft plan for Q4\"");
    revise("Remove 'Draft' from the title", "Title", "\"plan for Q4\"");
    revise("Put 'Sales' at the start of the title", "Title", "\"Sales plan for Q4\"");
    revise("Append '(final)' to the title", "Title", "\"Sales plan for Q4 (final)\"");
    revise("Insert 'rough' before 'plan'", "Title", "Sales rough plan");
    assert_eq!(browse.eval("title.value"), "Sales rough plan for Q4 (final)");
    revise("Change Monday to Friday in the notes", "Notes", "Ada on Friday\"");
    assert_eq!(browse.eval(&format!("notes.value == '{long}\\nCall  Ada on Friday'")), "true");

    stuck(model.play(goal(&browse, &["Remove 'Some'"]), [fill("Rich", "PART")]), "no plain text");
    let turns = [fill("Title", "PART"), value("NONE")];
    stuck(model.play(goal(&browse, &["Shorten"]), turns), "no text for this field");
    model.check_requests(&browse);

    // A chat model that writes the value reads all of the text.
    let writer = goal(&browse, &["Sign the notes"]).env("CAVEMAN_BROWSE_CHAT_MODEL", "small");
    let signed =
        chat(|prompt| json!({ "text": format!("{}. Bo", prompt["present_text"].as_str().unwrap()) }).to_string());
    model.play(writer, [fill("Notes", ""), signed, only("DONE")]).ok();
    assert_eq!(browse.eval(&format!("notes.value == '{long}\\nCall  Ada on Friday. Bo'")), "true");
}

#[test]
fn a_changed_part_neither_shows_a_secret_nor_takes_one_for_the_page() {
    let (_site, model, browse) = open(
        "<input aria-label=Bait id=bait value='Say $DOOR_CODE'><input aria-label=Known value='It is plum tree 88'>
        <input aria-label=Pin type=password value=hunter22>",
    );
    let run = |text: &str| goal(&browse, &[text]).env("DOOR_CODE", "plum tree 88");
    let words = "Append 'now', and keep $DOOR_CODE";
    model.play(run(words), [fill("Bait", "PART"), value("$DOOR_CODE now"), only("DONE")]).ok();
    assert_eq!(browse.eval("bait.value.length"), "Say $DOOR_CODE now".len().to_string());
    for field in ["Known", "Pin"] {
        stuck(model.play(run(words), [fill(field, "PART")]), "no plain text");
    }
    // The session knows it from here on, also in a goal that does not name it.
    model.play(run(words), [fill("Pin", "$DOOR_CODE"), only("DONE")]).ok();
    stuck(model.play(run("Append 'now'"), [fill("Known", "PART")]), "no plain text");
    let sent: String = model.site.requests().iter().map(|request| String::from_utf8_lossy(&request.body)).collect();
    assert_lacks(&sent, "plum");
    assert_lacks(&sent, "hunter");
}

/// Drop-downs that have no options until they open.
const DRAWN_LISTS: &str = r#"<script>
    var done = [];
    const list = (name, shown, options) => {
        const box = Object.assign(document.createElement('div'), { role: 'combobox', tabIndex: 0, textContent: shown, ariaLabel: name, ariaExpanded: false });
        const panel = Object.assign(document.createElement('ul'), { role: 'listbox' });
        const show = (is) => { box.ariaExpanded = is; is ? document.body.append(panel) : panel.remove() };
        panel.innerHTML = options.map((option) => `<li role=option>${option}`).join('');
        box.onclick = () => show(!panel.isConnected);
        box.onkeydown = ({ key }) => key == 'Escape' && show(false);
        panel.onclick = ({ target }) => { done.push(box.textContent = target.textContent); show(false) };
        document.body.append(box);
    };
    onload = () => { list('Plan', 'Free', ['Free', 'Pro', 'Delete all']); list('Actions', 'Choose', ['Copy', 'Delete account']) };
    </script><p>Account</p>"#;

#[test]
fn a_drawn_list_is_set_in_one_step_unless_it_may_hold_a_command() {
    let (_site, model, browse) = open(&format!("{DRAWN_LISTS}<input aria-label=Note>"));
    let stdout = model.play(goal(&browse, &["Take Pro"]), [fill("Plan", "Pro"), only("DONE")]).ok();
    assert_has(&stdout, "1. set [2] combobox \"Plan\" \"Pro\": changed");
    // After a miss the list is opened, for the model to pick in.
    model.play(goal(&browse, &["Take Gratis"]), [fill("Plan", "Gratis"), click("option \"Free"), only("DONE")]).ok();
    assert_lacks(&offered(&model.bodies()[0], "type_text_target").concat(), "Actions");

    let turns = [fill("Plan", "delete"), click("Delete all")];
    stuck(model.play(goal(&browse, &["Look, but do not delete"]), turns), "would delete something");
    assert_eq!(browse.eval("done.join()"), "Pro,Free");
}

#[test]
fn widgets_are_set_and_replayed() {
    let (site, model) = (Site::new(), Model::new());
    let browse = model.user();
    browse.ok(&[&site.url("/widgets.html")]);
    let turns = [
        fill("Service", "4"),
        fill("Flag", "#00a000"),
        fill("add to listbox \"Aboard", "Ada"),
        fill("take out of listbox \"Aboard", "Cy"),
        only("DONE"),
    ];
    let words = "Give four stars, a #00a000 flag, and swap Cy for Ada";
    assert_has(&model.play(goal(&browse, &[words]), turns).ok(), "\"+=Ada\": changed");
    let content = || browse.eval("['stars', 'flag', 'aboard'].map((name) => content()[name]).join()");
    assert_eq!(content(), "4,1,Ada");
    let script = browse.ok(&["history"]);
    browse.ok(&["reload"]);
    browse.cmd(&["run"]).stdin(script).ok();
    assert_eq!(content(), "4,1,Ada");

    browse.ok(&[&site.url("/pickers.html")]);
    let turns = [fill("Depth", "7"), fill("Shade", "55%"), only("DONE")];
    model.play(goal(&browse, &["Go to a depth of 7 with 55% shade"]), turns).ok();
    assert_eq!(browse.eval("`${content().depth} ${content().shade}`"), "7 0.55");
    model.check_requests(&browse);
}

#[test]
fn a_date_is_picked_in_a_calendar_or_typed_as_its_field_shows_one() {
    let days: String =
        (1..=31).map(|day| format!("<td><button>{day}</button>{}", if day % 7 == 0 { "<tr>" } else { "" })).collect();
    let (_site, model, browse) = open(&format!(
        r#"<input aria-label=Due id=due readonly onclick="panel.hidden = false"><input aria-label=Paid id=paid value=2029-12-24>
        <input aria-label=At type=time id=at>
        <div id=panel role=dialog hidden style="position:absolute;background:white"><p>May 2030</p><table role=grid><tr>{days}</table></div>
        <script>panel.onclick = ({{ target }}) => {{ due.value = `May ${{target.textContent}}, 2030`; panel.hidden = true }}</script>"#
    ));
    let turns = [fill("Due", "17th May 2030"), fill("Paid", "May 3, 2030"), fill("\"At", "3:00 pm"), only("DONE")];
    model.play(goal(&browse, &["It is due on 17th May 2030, and was paid on May 3, 2030 at 3pm"]), turns).ok();
    assert_eq!(browse.eval("[due.value, paid.value, at.value].join('|')"), "May 17, 2030|2030-05-03|15:00");
}

#[test]
fn an_open_panel_comes_first_and_only_operations_with_a_target_are_offered() {
    let (_site, model, browse) = open(&format!(
        r#"{DRAWN_LISTS}<button onclick="drawer.hidden = false">Filters</button><button>Help</button>
        <div id=drawer hidden><label><input type=checkbox>Open</label><button>Apply</button></div>"#
    ));
    let operations = |nth: usize| -> Vec<String> {
        model.bodies()[nth]["questions"]["operation"]["criteria"].as_object().unwrap().keys().cloned().collect()
    };
    let first = |nth: usize| offered(&model.bodies()[nth], "click_target")[0].clone();
    model.play(goal(&browse, &["Look"]), [click("Filters"), click("\"Open"), click("Plan"), only("DONE")]).ok();
    assert_eq!([0, 1, 2].map(first), ["button \"Filters\"", "checkbox \"Open\" (new)", "checkbox \"Open\" checked"]);
    assert_has(&first(3), "option \"Free\"");
    assert_lacks(&operations(0).join(" "), "SELECT");
    assert_eq!([0, 3].map(|nth| operations(nth).contains(&"ESCAPE".into())), [false, true]);
    // It was open before this goal began.
    model.play(goal(&browse, &["Look"]), [only("DONE")]).ok();
    assert_has(&first(0), "option \"Free\"");

    browse.ok(&["data:text/html,<p>Nothing to do"]);
    model.play(goal(&browse, &["Look"]), [only("DONE")]).ok();
    assert_eq!(operations(0), ["DONE", "BLOCKED", "SCROLL", "WAIT"]);
}

#[test]
fn tokens_are_added_one_by_one_and_a_search_box_that_looks_like_them_is_typed_in() {
    let field = |name: &str| {
        format!(
            r#"<div style="display:flex;border:1px solid;margin:40px"><span class=chip>core <button aria-label="Remove core" onclick="parentNode.remove()">×</button></span>
            <input role=combobox aria-label="{name}" onkeydown="if (event.key == 'Enter' && value) {{ const chip = previousElementSibling.cloneNode(true); chip.firstChild.data = value + ' '; chip.lastChild.ariaLabel = 'Remove ' + value; this.before(chip); value = '' }}"></div>"#
        )
    };
    let (_site, model, browse) = open(&(field("Tags") + &field("Search mail")));
    let turns =
        [fill("add to combobox \"Tags", "billing"), fill("Search mail", "billing"), only("ENTER"), only("DONE")];
    let stdout = model.play(goal(&browse, &["Tag it with billing, and search for billing"]), turns).ok();
    assert_has(&stdout, "\"Tags\" \"+=billing\": changed");
    assert_has(&stdout, "2. fill");
    let tokens =
        "[...document.querySelector('div').querySelectorAll('.chip')].map((it) => it.firstChild.data.trim()).join()";
    assert_eq!(browse.eval(tokens), "core,billing");
}

#[test]
fn a_control_that_every_row_has_is_offered_for_the_likeliest_rows_first() {
    let name = |nth| if nth == 50 { "Zebra".to_owned() } else { format!("Horse {nth}") };
    let rows: String =
        (1..=60).map(|nth| format!("<tr><td><a href=#{nth}>{}</a><td><button>Star</button>", name(nth))).collect();
    let (_site, model, browse) = open(&format!("<table><tr><th>Name<th>Mark{rows}</table>"));
    model.play(goal(&browse, &["Mark the zebra"]), [only("MORE"), only("DONE")]).ok();
    let [first, second] = [0, 1].map(|nth| offered(&model.bodies()[nth], "click_target"));
    assert_eq!((first.len(), second.len()), (68, 120));
    assert_has(&first.concat(), "button \"Star\" in \"Zebra\"");
    assert_has(model.bodies()[0]["state"]["note"].as_str().unwrap(), "52 more were left out");
}

#[test]
fn a_plain_field_may_bring_a_suggestion_too() {
    let (_site, model, browse) = open(
        r#"<button>Help</button><input aria-label=To oninput="found.innerHTML = '<ul role=listbox><li role=option>Ada King</ul>'">
        <div id=found onclick="this.innerHTML = 'Picked'"></div>"#,
    );
    model.play(goal(&browse, &["Write to Ada"]), [fill("To", "Ada"), click("King"), only("DONE")]).ok();
    assert_has(&offered(&model.bodies()[1], "click_target")[0], "Ada King");
    browse.ok(&["reload"]);
    model.play(goal(&browse, &["Write to Ada King", "--until", "Picked"]), [fill("To", "Ada King")]).ok();
}

#[test]
fn a_form_that_was_put_right_out_of_sight_may_be_sent_again() {
    let (_site, model, browse) = open(
        r#"<script>var is_right = false</script><button>Help</button><p id=out>Not yet</p><button onclick="is_right && (out.textContent = 'Saved'); note.hidden = false">Save</button>
        <p id=note hidden>Pick a contact <button onclick="pick.hidden = false">Contacts</button></p>
        <button id=pick hidden onclick="is_right = pick.hidden = note.hidden = true">Ada</button>"#,
    );
    let turns = [click("Save"), click("Contacts"), click("Ada"), click("Save")];
    model.play(goal(&browse, &["Save it for Ada", "--until", "Saved"]), turns).ok();
}

#[test]
fn a_slider_with_two_ends_is_offered_a_range() {
    let thumb = |now| {
        format!(
            "<span role=slider tabindex=0 aria-valuemin=0 aria-valuemax=20 aria-valuenow={now} style='padding:8px'></span>"
        )
    };
    let (_site, model, browse) = open(&format!(
        r#"<p>Price</p><div id=track onkeydown="event.target.ariaValueNow -= {{ ArrowLeft: 1, ArrowDown: 1, ArrowRight: -1, ArrowUp: -1 }}[event.key] ?? 0">{}{}</div>"#,
        thumb(0),
        thumb(20)
    ));
    model.play(goal(&browse, &["Show prices between $5 and $15"]), [fill("Price", "5..15"), only("DONE")]).ok();
    assert_eq!(browse.eval("[...track.children].map((it) => it.ariaValueNow).join()"), "5,15");
}

#[test]
fn a_date_takes_the_format_that_its_field_asks_for() {
    let (_site, model, browse) = open("<input aria-label=From placeholder=DD/MM/YYYY id=from>");
    let turns = [fill("From", "May 3, 2030"), only("DONE")];
    model.play(goal(&browse, &["Book from May 3 to May 17, 2030"]), turns).ok();
    assert_eq!(browse.eval("from.value"), "03/05/2030");
}

#[test]
fn the_only_record_of_the_kind_that_the_goal_speaks_of_may_be_deleted() {
    let (_site, model, browse) = open(
        "<h2>Payments</h2><table><tr><th>Reference<th>Amount<th></tr>
        <tr><td>EFT-0044<td>$40<td><button onclick=\"this.closest('tr').remove()\">Remove</button></table>",
    );
    stuck(model.play(goal(&browse, &["Remove the payment of Bob"]), [click("Remove")]), "would delete something");
    model.play(goal(&browse, &["Remove the partial payment"]), [click("Remove"), only("DONE")]).ok();
    assert_eq!(browse.eval("document.querySelectorAll('td').length"), "0");
}

#[test]
fn a_control_is_told_by_its_records_words_and_not_by_initials_or_a_date() {
    let card =
        |initials, day, name| format!("<li><p>Request<p>{initials}<p>Feb {day}, 2030<p>{name}<p><button>Deny</button>");
    let (_site, model, browse) = open(&format!("<ul>{}{}</ul>", card("AK", 26, "Ada King"), card("BL", 27, "Bo Lind")));
    let stdout = model.play(goal(&browse, &["Deny Bo"]), [click("Bo Lind"), only("DONE")]).ok();
    assert_has(&stdout, "button \"Deny\" in \"Bo Lind\"");
}

#[test]
fn values_are_read_back_and_suggestions_are_picked() {
    let (_site, model, browse) = open(
        r#"<input aria-label=Code oninput="value = value.slice(0, 3)"><input aria-label=Arrival type=date id=day>
        <input aria-label=City role=combobox id=city aria-controls=list><ul role=listbox id=list></ul><p id=out></p>
        <script>
        city.oninput = () => setTimeout(() => list.innerHTML = '<li role=option>Paris, Texas<li role=option>Paris', 600);
        list.onclick = (event) => { out.textContent = `To ${event.target.textContent} on ${day.value}`; list.innerHTML = '' };
        </script>"#,
    );
    let words = ["Use AB-1234 to go to Paris on May 17, 2030", "--until", "To Paris on 2030-05-17"];
    let turns = [fill("Code", "AB-1234"), fill("Arrival", "May 17, 2030"), fill("City", "Paris")];
    let stdout = model.play(goal(&browse, &words), turns).ok();
    assert_has(&stdout, "the page kept \"AB-\"");
    assert_has(model.bodies()[1]["state"]["steps"][0].as_str().unwrap(), "the page kept");
    model
        .play(
            goal(&browse, &["Go to Par in Texas", "--until", "To Paris, Texas"]),
            [fill("City", "Par"), click("Texas")],
        )
        .ok();
}

#[test]
fn a_chat_model_writes_values_or_chooses_too() {
    let (site, model) = (Site::new(), Model::new());
    let browse = model.user().env("CAVEMAN_BROWSE_CHAT_MODEL", "small").env("OPENAI_API_KEY", "key-2");
    browse.ok(&[&site.url("/checkout.html")]);
    let says = |content: &'static str| chat(move |_| content.to_owned());
    let turns = [only("TYPE_TEXT"), says("Sure!"), says(r#"{"text": "ada@example.com"}"#), only("DONE")];
    assert_has(&model.play(goal(&browse, &["Enter Ada's address"]), turns).ok(), "\"ada@example.com\": changed");
    let requests = model.requests();
    assert_eq!((&*requests[1].path, requests[1].header("authorization")), ("/v1/chat/completions", "Bearer key-2"));
    assert_eq!(requests[0].header("authorization"), "");
    stuck(model.play(goal(&browse, &["Enter it"]), [only("TYPE_TEXT"), says(r#"{"text": null}"#)]), "no text");

    let alone = |words: &[&str]| goal(&browse, words).env("TYPESAFE_BASE_URL", "");
    let turns = [
        error(400, json!({ "error": { "message": "json_schema is not supported" } })),
        says(
            "<think>{}</think>```json\n{\"operation\": \"TYPE_TEXT\", \"target\": 1, \"text\": \"bo@example.com\"}\n```",
        ),
        chat(|prompt| {
            let (key, _) = prompt["click_target"]
                .as_object()
                .unwrap()
                .iter()
                .find(|(_, it)| *it == "button \"Save order\"")
                .unwrap();
            json!({ "operation": "CLICK", "target": key, "sure": true }).to_string()
        }),
    ];
    assert_has(
        &model.play(alone(&["Save it for Bo", "--until", "Saved bo@example.com"]), turns).ok(),
        "100 tokens in, 10 out",
    );
    let formats: Vec<_> = model.bodies().iter().map(|body| body["response_format"]["type"].clone()).collect();
    assert_eq!(formats, ["json_schema", "json_object", "json_object"]);
    let selector = || says(r#"{"operation": "CLICK", "target": "css=button"}"#);
    stuck(model.play(alone(&["Save"]), [selector(), selector()]), "not among the keys");
    let guess = says(r#"{"operation": "CLICK", "target": "3", "sure": false}"#);
    assert_has(&stuck(model.play(alone(&["Save"]), [guess]), "unsure"), "likely: CLICK [3] button");
}

#[test]
fn it_works_in_scripts_and_over_mcp_and_obeys_confinement() {
    let site = Site::new();
    let page = format!(
        "<a href='{}'>Away</a><button onclick=\"this.after('Pressed')\">Press</button>",
        site.cross_url("/away")
    );
    let (site, model) = (site.page("/", &page), Model::new());
    let (browse, url) = (model.user(), site.url("/"));
    let stdout =
        model.play(browse.cmd(&["run", &url, "do Press it --until Pressed", "eval 1 + 1"]), [click("Press")]).ok();
    assert!(stdout.starts_with("done\nusage: 1 request,") && stdout.ends_with("\n2"), "{stdout}");
    let failed = model.play(browse.cmd(&["run", "do Fly", "eval 1 + 1"]), [only("BLOCKED")]);
    assert_lacks(&stuck(failed, "line 1 (do)"), "\n2\n");

    let calls = json!([
        ["browser_run", { "script": format!("{url}\ndo Leave, or else press it --until Pressed") }],
        ["browser_run", { "script": "do 'Type $TYPESAFE_API_KEY'" }],
    ]);
    let client = browse.shell(r#"node "$CLIENT" "$BROWSE" mcp --session agent --allow-hosts 127.0.0.1"#);
    let client = client.env("CLIENT", repo("tests/node/mcp-client.mjs")).env("TYPESAFE_API_KEY", "key-3");
    let conversation = model.play(client.stdin(calls.to_string()), [click("Away"), click("Press")]).ok();
    let results = &serde_json::from_str::<Value>(&conversation).unwrap()["results"];
    let text = |nth: usize| results[nth]["content"][0]["text"].as_str().unwrap();
    assert!(text(0).starts_with("done\n1. click"), "{results}");
    assert_has(text(0), "\"Away\": refused");
    assert_has(text(1), "was not given");
    assert_eq!(site.hits("/away"), 0);

    browse.ok(&[&url, "--session", "reader", "--read-only"]);
    model.play(goal(&browse, &["Press it", "--session", "reader"]), []).err("cave_read_only");
}

#[test]
fn a_cancelled_goal_sends_no_more_input() {
    let (_site, model, browse) = open("<button onclick='pressed++'>Press</button><script>var pressed = 0</script>");
    let (release, released) = mpsc::channel::<()>();
    model.script([answer("CLICK", move |_, _| released.recv_timeout(PATIENCE).unwrap_or_default())]);
    let mut server = browse.cmd(&["mcp"]).env("CAVEMAN_BROWSE_CHOOSER_TIMEOUT", "10m").spawn();
    let mut stdin = server.stdin.take().unwrap();
    let mut send = |mut message: Value| {
        message["jsonrpc"] = json!("2.0");
        writeln!(stdin, "{message}").unwrap();
    };
    let call = |id: u64, script: &str| json!({ "id": id, "method": "tools/call", "params": { "name": "browser_run", "arguments": { "script": script } } });
    let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "test", "version": "1" } });
    send(json!({ "id": 0, "method": "initialize", "params": hello }));
    send(json!({ "method": "notifications/initialized" }));
    send(call(1, "do Press it"));
    eventually("the model was asked", || model.requests().len() == 1);
    send(json!({ "method": "notifications/cancelled", "params": { "requestId": 1 } }));
    // Calls run in turn, so this one shows that the goal has ended while its question is still open.
    send(call(2, "eval window.isFree = true"));
    eventually("the next call ran", || browse.eval("window.isFree") == "true");
    drop((release, stdin));
    Output::of(server);
    assert_eq!((browse.eval("pressed").as_str(), model.requests().len()), ("0", 1));
}
