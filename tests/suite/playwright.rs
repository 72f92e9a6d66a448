//! `history --format playwright`. Each exported file runs, unedited, under the real test runner.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use browse_tests::{Browse, HttpRequest, OtherBrowser, Output, Response, Site, assert_has, assert_lacks, repo};
use serde_json::{Value, json};

use crate::mcp::converse;

const EXPORT: [&str; 3] = ["history", "--format", "playwright"];
/// Steps that send the page's own state to the server, when they are recorded and when they are replayed.
const REPORT: &str = r#"wait --ms 200
wait --js "fetch('/state', { method: 'POST', body: JSON.stringify(content()) })""#;

fn site() -> Site {
    Site::new().page("/state", "ok")
}

/// `variables` are the test's environment.
fn replay(browse: &Browse, test: &str, variables: &[(&str, &str)]) -> Output {
    let config = json!({ "testMatch": "*.spec.js", "use": { "launchOptions": { "executablePath": OtherBrowser::executable() } } });
    fs::create_dir_all(browse.path("replay")).unwrap();
    fs::write(browse.path("replay/playwright.config.js"), format!("module.exports = {config};")).unwrap();
    fs::write(browse.path("replay/task.spec.js"), test).unwrap();
    let script = r#"cd replay && ln -sfn "$MODULES" node_modules && node node_modules/@playwright/test/cli.js test --reporter=line"#;
    let run = browse.shell(script).env("MODULES", repo("node_modules"));
    variables.iter().fold(run, |run, (name, value)| run.env(name, value)).run()
}

#[track_caller]
fn assert_passes(browse: &Browse, test: &str, variables: &[(&str, &str)]) {
    let run = replay(browse, test, variables);
    assert!(run.status == 0, "{}\n{}\n{}", test.split("\n/**").next().unwrap(), run.stdout, run.stderr);
}

#[track_caller]
fn assert_fails(browse: &Browse, test: &str, message: &str) {
    let run = replay(browse, test, &[]);
    assert_eq!(run.status, 1, "{}", run.stdout);
    assert_has(&run.stdout, message);
}

fn posted(site: &Site, path: &str) -> Vec<String> {
    let posts = site.requests().into_iter().filter(|it| it.path == path && it.method == "POST");
    posts.map(|it| String::from_utf8(it.body).unwrap()).collect()
}

/// Records the steps and replays them. Returns the test, and the states that both runs have reported alike.
#[track_caller]
fn round_trip(site: &Site, browse: &Browse, steps: &str) -> (String, Vec<Value>) {
    browse.cmd(&["run"]).stdin(steps.replace("REPORT", REPORT).replace("SITE", &site.url(""))).ok();
    let (test, recorded) = (browse.ok(&EXPORT), posted(site, "/state"));
    assert_passes(browse, &test, &[]);
    assert_eq!(posted(site, "/state")[recorded.len()..], recorded, "{test}");
    (test, recorded.iter().map(|state| serde_json::from_str(state).unwrap()).collect())
}

#[test]
fn clicks_keys_and_fields_are_found_by_what_the_page_declares() {
    let (site, browse) = (site(), Browse::new());
    let steps = r#"open SITE/harbour.html
        if Cookies
        click Accept
        end
        click Sail --in Ann --exact
        expect 'under way' --count 1
        click Sail --in Tern
        expect moored --gone --in Tern
        click Order --in Tar
        fill Captain Ada
        fill Memo "it's"
        type Memo ' `${1}` \ done'
        press Backspace --times 2
        set Tide=High Leaves=2031-03-09 Insured=on
        click 'Sound horn' --with Shift
        if Ring
        click Ring --times 2
        end
        click '"so"'
        dblclick Winch
        rightclick Winch
        expand Rules
        scroll bottom
        REPORT"#;
    let (test, states) = round_trip(&site, &browse, steps);
    let expected = json!([
        "sail Ann",
        "sail Tern",
        "tar",
        "captain Ada",
        "High",
        "insured true",
        "horn true",
        "bell",
        "bell",
        "quoted",
        "twice",
        "menu",
        "rules true",
        "scrolled",
        "it's `${1}` \\ do",
        "2031-03-09"
    ]);
    assert_eq!(states, [expected]);
    assert_has(
        &test,
        "page.getByRole('row').filter({ hasText: 'Tern' }).getByRole('button', { name: 'Sail', exact: true })",
    );
    assert_has(&test, "page.getByLabel('Leaves', { exact: true }).fill('2031-03-09')");
    assert_has(&test, "name: 'Sound horn', exact: true }).click({ modifiers: ['Shift'] })");
    // We infer that field's label, and Playwright would not find it.
    assert_has(&test, "page.locator('#captain').fill('Ada')");
}

#[test]
fn dialogs_tabs_frames_and_files_are_replayed() {
    let office = "<h1>Office</h1><button onclick=\"fetch('/state', { method: 'POST', body: window == top }); textContent = 'Signed'\">Sign</button>";
    let site = site().page("/office", office).respond("/chart.txt", Response::new("text/plain", "depths"));
    let browse = Browse::new();
    fs::write(browse.path("deed.txt"), "deed").unwrap();
    let steps = "open SITE/harbour.html
        click Scrap
        dialog dismiss
        dialog accept rust
        upload Papers deed.txt
        upload 'Add photo' deed.txt
        click Sign
        download Export tides.txt
        download Chart chart.txt
        click 'button \"Office\"'
        tab 2
        click Sign
        tab close
        REPORT
        tab new SITE/office
        open SITE/state
        back
        forward
        reload
        expect --url /state";
    browse.cmd(&["run"]).stdin(steps.replace("REPORT", REPORT).replace("SITE", &site.url(""))).ok();
    let state = r#"["false rust","deed.txt","photo deed.txt","",""]"#;
    ["tides.txt", "chart.txt"].iter().for_each(|name| fs::remove_file(browse.path(name)).unwrap());
    assert_passes(&browse, &browse.ok(&EXPORT), &[]);
    assert_eq!(posted(&site, "/state"), ["false", "true", state].repeat(2));
    assert_eq!(
        ["tides.txt", "chart.txt"].map(|name| fs::read_to_string(browse.path(name)).unwrap()),
        ["tides", "depths"]
    );
}

#[test]
fn drawn_lists_and_drags_get_the_inputs_that_their_drivers_sent() {
    let steps = "open SITE/libraries/lists.html
        set Country=Peru Keywords+=new Ports=Leith,Oslo Topics=wind Crew+=Bo
        REPORT
        open SITE/libraries/reorder.html
        drag Leith Brest --before --in Homebound
        drag resize --by 40,0
        REPORT";
    let (_, states) = round_trip(&site(), &Browse::new(), steps);
    assert_eq!([&states[0]["country"], &states[0]["ports"], &states[1][2]], ["Peru", "Leith,Oslo", "40px"]);
}

#[test]
fn calendars_sliders_and_other_widgets_end_with_their_values() {
    let steps = "open SITE/libraries/values.html
        set Due=2031-03-09 Stay=2031-03-09..2031-04-14 Price=40..80 Phone=5551234567
        REPORT
        open SITE/widgets.html
        set Service=4 Code=4815 Flag=#0000d0 Aboard=Ada,Bo
        set Boat=Gannet --in B-2
        REPORT";
    let (test, states) = round_trip(&site(), &Browse::new(), steps);
    assert_has(&test, "await context.clock.setSystemTime(");
    assert_eq!([&states[0]["due"], &states[0]["price"], &states[1]["code"]], ["09.03.2031", "40,80", "4815"]);
}

#[test]
fn a_loop_over_pages_a_mock_and_a_drop_are_replayed() {
    let list = |names: [&str; 2], next: &str| {
        let row =
            |name| format!("<tr><td>{name}<td>late<td><button onclick=\"remind(this, '{name}')\">Remind</button>");
        format!(
            "<table><tr><th>Name<th>State<th>Action{}</table>{next}
            <div ondragover='return false' ondrop='remind(this, event.dataTransfer.files[0].name); return false'>Drop files here</div>
            <script>async function remind(on, name) {{
                const {{ word }} = await (await fetch('/word')).json();
                on.textContent = 'Done';
                await fetch('/state', {{ method: 'POST', body: JSON.stringify(`${{word}} ${{name}} ${{innerWidth}}`) }});
            }}</script>",
            names.map(row).concat()
        )
    };
    let site = site().page("/1", &list(["Ada", "Bo"], "<a href=/2>Next</a>")).page("/2", &list(["Cy", "Di"], ""));
    let browse = Browse::new();
    fs::write(browse.path("deed.txt"), "deed").unwrap();
    let steps = r#"mock /word --body '{"word":"hi"}'
        open SITE/1
        emulate --size 700x600
        each Remind --next Next
        click it
        end
        upload 'Drop files here' deed.txt
        state save login.json
        cookies clear
        state load login.json"#;
    let (_, states) = round_trip(&site, &browse, steps);
    assert_eq!(states, ["Ada", "Bo", "Cy", "Di", "deed.txt"].map(|name| format!("hi {name} 700")));
}

fn shop(is_broken: &Arc<AtomicBool>) -> Site {
    let is_broken = is_broken.clone();
    let sign_in = "<form method=post action=/home><label>User <input name=user></label>
        <label>Password <input name=word type=password></label><button>Sign in</button></form>";
    let home = "<form method=post action=/notes><label>Title <input name=title></label><button>Save</button></form>";
    let saved = move |request: &HttpRequest| {
        let title = String::from_utf8_lossy(&request.body).replace("title=", "");
        Response::html(&if is_broken.load(Ordering::SeqCst) {
            "<p>Nothing".into()
        } else {
            format!("<h1>Saved {title}</h1>")
        })
    };
    Site::new().page("/", sign_in).page("/home", home).route("/notes", saved)
}

#[test]
fn secrets_and_values_come_from_the_environment() {
    let (site, browse) = (shop(&Arc::default()), Browse::new());
    browse.ok(&[&site.url("/?token=t0ken-0f-the-day")]);
    browse.ok(&["run", "fill User ada", "fill Password hunter2-x --submit", "fill Title Frost", "click Save"]);
    let exported = browse.json(&[&EXPORT[..], &["--variables"]].concat());
    assert_eq!(exported["variables"], json!(["URL_TOKEN", "PASSWORD", "Title"]));
    let test = exported["script"].as_str().unwrap();
    ["hunter2", "t0ken-0f", "Frost"].iter().for_each(|value| assert_lacks(test, value));
    assert_fails(&browse, test, "Set these environment variables, then run the test again: URL_TOKEN, PASSWORD, Title");
    assert_passes(&browse, test, &[("URL_TOKEN", "other"), ("PASSWORD", "new-word"), ("Title", "Thaw")]);
    assert_eq!([&posted(&site, "/home")[1], &posted(&site, "/notes")[1]], ["user=ada&word=new-word", "title=Thaw"]);

    let calls = json!([["browser_run", { "script": "history --format playwright --last 2" }]]);
    let latest = converse(&browse, "--read-only", calls)["results"][0]["content"][0]["text"].to_string();
    assert_has(&latest, &format!("await page.goto('{}');", site.url("/home")));
    assert_lacks(&latest, "PASSWORD");
}

#[test]
fn the_test_fails_when_the_page_is_broken() {
    let is_broken = Arc::default();
    let (site, browse) = (shop(&is_broken), Browse::new());
    browse.ok(&["run", &site.url("/home"), "fill Title Frost", "click Save"]);
    is_broken.store(true, Ordering::SeqCst);
    assert_fails(&browse, &browse.ok(&EXPORT), r#"Expected the page to show "Saved Frost". It shows:"#);
    assert_eq!(posted(&site, "/notes").len(), 2);
}

#[test]
fn a_step_that_cannot_be_exported_fails_the_test_and_is_told() {
    let (site, browse) = (site(), Browse::new());
    browse.ok(&["run", &site.url("/harbour.html"), "click Sealed", "eval 'log(1)'"]);
    let exported = browse.run(&EXPORT);
    assert_has(&exported.stderr, "the test will fail at step 2: no locator reaches its element");
    assert_has(&exported.stderr, "the test will fail at step 3: history does not keep the code of `eval`");
    assert_fails(&browse, &exported.stdout, "Error: browse could not export step 2");
}
