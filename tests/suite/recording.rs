//! `record`. Each recording is opened and played in Chromium.

use std::fs;

use browse_tests::{Browse, Response, Site, assert_has, assert_lacks, eventually, kill, repo};
use serde_json::{Value, json};

use crate::support::{open, open_on};

/// Each button paints the page in the colour that it is called.
const PAINT: &str = "<style>html{background:white}</style><output></output><script>
  for (const color of ['red', 'lime', 'blue']) {
    const button = document.body.appendChild(document.createElement('button'));
    button.textContent = color;
    button.onclick = () => { document.documentElement.style.background = document.querySelector('output').value = color };
  }</script>";

/// Opens the report in a session of its own.
struct Playback<'a> {
    browse: &'a Browse,
    _site: Site,
}

impl<'a> Playback<'a> {
    fn of(browse: &'a Browse, folder: &str) -> Self {
        let site = Site::new().folder("/made/", browse.path(folder));
        browse.ok(&["--session", "player", &site.url("/made/index.html")]);
        Self { browse, _site: site }
    }

    fn eval(&self, source: &str) -> Value {
        self.browse.json(&["--session", "player", "eval", source])["value"].take()
    }

    fn steps(&self) -> Vec<String> {
        serde_json::from_value(self.eval("[...document.querySelectorAll('article')].map(step => step.innerText)"))
            .unwrap()
    }

    /// Those of the pictures, and those of the video.
    fn colors(&self) -> (Value, Value) {
        let mut colors = self.eval(&fs::read_to_string(repo("tests/support/colors.js")).unwrap());
        (colors["pictures"].take(), colors["video"].take())
    }
}

fn report(browse: &Browse, folder: &str) -> String {
    fs::read_to_string(browse.path(folder).join("index.html")).unwrap()
}

/// Long enough for the last step's picture.
fn pause(browse: &Browse) {
    std::thread::sleep(std::time::Duration::from_millis(700));
    browse.ok(&["tabs"]);
}

#[test]
fn a_recording_shows_each_step_and_follows_tabs_without_a_reload() {
    let site = Site::new().page("/other", "<style>html{background:#eee}</style><h1>Other</h1>");
    let (site, browse, _) = open_on(site, &format!("{PAINT}<a href=/other target=_blank>More</a>"));
    // Another session's tab is in front.
    browse.ok(&["--session", "other", &site.url("/other")]);
    browse.ok(&["record", "start", "made"]);
    let lime = browse.uid("button", "lime");
    for step in
        [&["click", "red"][..], &["run", &format!("click {lime}"), "tabs"], &["--json", "click", "More"], &["tab", "1"]]
    {
        pause(&browse);
        browse.ok(step);
    }
    let stopped = browse.json(&["record", "stop"]);
    assert_eq!((&stopped["steps"], &stopped["complete"], site.hits("/")), (&json!(5), &json!(true), 1));

    let playback = Playback::of(&browse, "made");
    let steps = playback.steps();
    assert!(steps[2].starts_with("changed") && steps[2].contains("click 'button \"lime\"'"), "{steps:?}");
    assert_has(&steps[2], "status \"lime\"");
    assert_has(&steps[3], "in new tab 2");
    // A video whose colour range is not declared shows a pale grey as white.
    let colors = json!(["white", "red", "lime", "pale", "lime"]);
    assert_eq!(playback.colors(), (colors.clone(), colors));
    assert_eq!(playback.eval("document.querySelector('.unfinished').checkVisibility()"), false);
}

#[test]
fn a_step_has_its_errors_and_page_text_stays_text() {
    let markup = "</pre><img src=/leak><script>document.title='run'</script>";
    let page = format!(
        "<button onclick='fail()'>Fail</button><button>Idle</button><p></p><script>function fail() {{
          const markup = {}; document.querySelector('p').textContent = markup; console.error(markup);
          fetch('/api?token=t0ken-0f-the-page'); }}
          console.error('before')</script>",
        json!(markup).to_string().replace("</", "<\\/")
    );
    let (_site, browse, _) = open_on(Site::new().respond("/api", Response::html("").status(503)), &page);
    browse.ok(&["record", "start", "made"]);
    browse.ok(&["click", "Fail"]);
    browse.ok(&["click", "Idle"]);
    browse.err(&["run", "fill Missing hunter2", "tabs"], "cave_target_not_found");
    browse.eval("'the value of a ' + 'cookie'");
    browse.ok(&["record", "stop"]);

    let playback = Playback::of(&browse, "made");
    let steps = playback.steps();
    assert_eq!(steps.len(), 4);
    assert_has(&steps[0], &format!("error: {markup}"));
    assert_has(&steps[0], "/api?token=(masked) (503)");
    assert!(steps[1].starts_with("unchanged") && !steps[1].contains("Errors"), "{steps:?}");
    assert!(steps[2].starts_with("failed") && steps[2].contains("cave_target_not_found"), "{steps:?}");
    assert_eq!(playback.eval("document.querySelectorAll('script, img[src^=\"/\"]').length"), 0);
    for private in ["t0ken", "hunter2", "of a cookie", "error: before"] {
        assert_lacks(&report(&browse, "made"), private);
    }
}

#[test]
fn no_secret_is_written_or_pictured() {
    // The page is red whenever it shows the key.
    let page = "<style>html{background:white} html:has(#key:not(:placeholder-shown)){background:red}</style>
        <input aria-label=Password type=password><input id=key aria-label=Key placeholder=none>
        <button onclick=\"key.value=''; document.documentElement.style.background='lime'\">Done</button>";
    let (_site, browse, _) = open(page);
    let browse = browse.env("API_KEY", "k3y-0f-the-shop");
    browse.ok(&["record", "start", "made"]);
    for step in ["fill Password correct-horse", "fill Key $API_KEY", "hover Password", "click Done"] {
        pause(&browse);
        browse.ok(&["run", step, "tabs"]);
    }
    let stopped = browse.run(&["record", "stop"]);
    assert_has(&stopped.stderr, "the page showed a secret");

    let html = report(&browse, "made");
    assert!(html.contains("$PASSWORD") && !html.contains("correct-horse") && !html.contains("k3y-0f"));
    assert_eq!(
        Playback::of(&browse, "made").colors(),
        (json!(["white", null, null, "lime"]), json!(["white", "dark", "lime"]))
    );
}

#[test]
fn nothing_is_pictured_while_a_person_has_the_session() {
    let (_site, browse, _) = open(PAINT);
    browse.ok(&["record", "start", "made"]);
    pause(&browse);
    let address = browse.ok(&["window", "show", "--web"]);
    for step in [&["click", "red"], &["click", "lime"], &["window", "hide"]] {
        browse.ok(step);
        pause(&browse);
    }
    browse.ok(&["record", "stop"]);
    assert_lacks(&report(&browse, "made"), address.rsplit('/').next().unwrap());
    assert_eq!(
        Playback::of(&browse, "made").colors(),
        (json!([null, null, null, "lime"]), json!(["white", "dark", "lime"]))
    );
}

#[test]
fn a_secret_that_only_a_style_or_a_shadow_root_shows_is_not_pictured() {
    let (_site, browse, _) = open(
        "<style>p::after{content:attr(data-shown)}</style><input id=word aria-label=Password type=password><p id=echo></p>
        <button onclick='echo.dataset.shown = word.value'>Show</button>",
    );
    browse.ok(&["run", "fill Password correct-horse", "record start made", "click Show", "record stop"]);
    assert_eq!(Playback::of(&browse, "made").colors().0, json!([null]));

    browse.ok(&["run", "reload", "record start made"]);
    browse.eval("echo.attachShadow({ mode: 'closed' }).append('correct-' + 'horse')");
    browse.ok(&["record", "stop"]);
    assert_eq!(Playback::of(&browse, "made").colors().0, json!([null]));
}

#[test]
fn a_recording_that_begins_while_a_window_is_shown_has_no_pictures() {
    let (_screen, display) = browse_tests::display();
    let (_site, browse, _) = open(PAINT);
    let browse = browse.env("DISPLAY", display);
    browse.ok(&["window", "show"]);
    browse.ok(&["run", "record start made", "click red", "record stop"]);
    assert_eq!(Playback::of(&browse, "made").colors(), (json!([null]), json!(["dark"])));
}

#[test]
fn pictures_that_could_not_be_checked_are_left_out_with_a_note() {
    let (_site, browse, _) = open("<input aria-label=Password type=password><button onclick='confirm(1)'>Ask</button>");
    browse.ok(&["run", "fill Password correct-horse", "record start made", "click Ask"]);
    assert_has(&browse.run(&["record", "stop"]).stderr, "could not be checked for secrets");
}

#[test]
fn a_killed_daemon_leaves_what_it_had() {
    let (_site, browse, _) = open(PAINT);
    browse.ok(&["record", "start", "made"]);
    pause(&browse);
    browse.ok(&["click", "red"]);
    eventually("the step has its picture", || report(&browse, "made").contains("<img"));
    let playback = Playback::of(&browse, "made");
    eventually("the video has the step", || playback.colors().1.as_array().unwrap().contains(&json!("red")));
    kill(browse.daemon_pid());

    assert_has(&browse.run(&["click", "blue"]).stderr, "recording ended with the last daemon");
    assert_eq!(browse.json(&["record", "stop"])["complete"], false);
    let playback = Playback::of(&browse, "made");
    assert_eq!(playback.colors(), (json!(["red"]), json!(["white", "red"])));
    assert_eq!(playback.eval("document.querySelector('.unfinished').checkVisibility()"), true);
    browse.err(&["record", "stop"], "cave_invalid_arguments");
}

#[test]
fn a_recording_goes_on_in_a_new_browser_and_close_finishes_it() {
    let (site, browse, _) = open(PAINT);
    browse.ok(&["record", "start", "made"]);
    for color in ["red", "blue"] {
        pause(&browse);
        browse.ok(&["click", color]);
        pause(&browse);
        if color == "red" {
            kill(browse.browser_pid());
            browse.ok(&[&site.url("/")]);
        }
    }
    browse.ok(&["close"]);
    assert_has(&report(&browse, "made"), "Steps: 3.");
    assert_has(&report(&browse, "made"), "the browser ended");
    assert_eq!(Playback::of(&browse, "made").colors().1, json!(["white", "red", "white", "blue"]));
}

#[test]
fn a_recording_replaces_only_an_earlier_one() {
    let (site, browse) = (Site::new().page("/", PAINT), Browse::new());
    fs::write(browse.path("index.html"), "my site").unwrap();
    browse.err(&["record", "start", "."], "cave_file_error");
    assert_eq!(report(&browse, "."), "my site");

    browse.ok(&["record", "start", "made"]);
    browse.err(&["record", "start"], "cave_option_conflict");
    browse.err(&["--session", "b", "record", "start", "made"], "cave_file_error");
    browse.ok(&["run", &site.url("/"), "click red", "record stop", "record start made", "click blue", "record stop"]);
    assert_eq!(Playback::of(&browse, "made").steps().len(), 1);

    browse.ok(&["record", "start", "made"]);
    fs::remove_dir_all(browse.path("made")).unwrap();
    browse.err(&["record", "stop"], "cave_file_error");

    // A confined session records too, by default among its downloads.
    let confined =
        ["--session", "c", "--read-only", "--allow-hosts", &site.url("").replace("http://", "")].map(str::to_owned);
    let steps = ["run", "record start", &site.url("/"), "record stop"].map(str::to_owned);
    let paths = browse.ok(&confined.iter().chain(&steps).map(String::as_str).collect::<Vec<_>>());
    let video = paths.lines().last().unwrap();
    assert!(video.ends_with("downloads/recording/video.webm") && fs::metadata(video).unwrap().len() > 1000, "{paths}");
}
