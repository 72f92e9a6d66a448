//! Pins what each command prints. `tests/transcripts/<topic>.txt` has the commands, and `<topic>.snap` their output.
//!
//! | line | is |
//! |---|---|
//! | `click Save` | a command, played as text, with `--json`, and as a middle step of `run` |
//! | `$ browse --help \| head` | a line for the shell, played as it stands; a topic of only these is played once |
//! | `# …` | a comment |
//!
//! `{url}` is the site with `tests/transcripts/pages`, `{other}` the same under another host name, and `{handle}` and
//! `{first}` the latest and the first handle printed. `INSTA_UPDATE=always scripts/test transcripts` records anew.

use std::fmt::Write;
use std::sync::LazyLock;

use browse_tests::{Browse, HttpRequest, Output, Response, Site, repo};
use regex_lite::Regex;
use serde_json::{Value, json};

use crate::scripted_model::{answer, click, only, shares};

/// Follows a command to make it a middle step. It touches no page, and always prints the same.
const LAST_STEP: (&str, &str) = ("tabs --session spare", "no tabs\n");
/// These print the state of the whole home, so each format needs one of its own.
const ABOUT_THE_HOME: [&str; 2] = ["housekeeping", "store"];

/// What differs from run to run. JSON stays JSON, with the same types.
const MASKS: &[(&str, &str)] = &[
    (r"ccr_\d{12}", "ccr_HANDLE"),
    (r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", "TIME"),
    (r"127.0.0.1:\d+/[0-9a-f]{32}", "127.0.0.1:PORT/SECRET"),
    (r"pid \d+", "pid PID"),
    (
        r#""(pid|cdp_calls|cookie_checks|whole_trees_read|raw_bytes|tokens_before|expires|ms|waited_ms|seconds)":[\d.]+"#,
        r#""$1":0"#,
    ),
    // A size of 1,000 bytes or more is that of a picture, a tree or the store.
    (r#""bytes":\d{4,}"#, r#""bytes":0"#),
    (r"\d{4,} bytes", "N bytes"),
    (r"\d+ KiB", "N KiB"),
    (r"out, [\d.]+ s", "out, N s"),
    (r"tokens_before \d+", "tokens_before N"),
    (r"for \d+ raw \([\d.]+%", "for N raw (N%"),
    (r#"ws://127.0.0.1:\d+/[^"]+"#, "ws://DEVTOOLS"),
    (r#"(browser:? |"executable":"|"detail":")/[^ ,"]+(,|"| starts)"#, "${1}CHROME$2"),
    (r#"and is \w+/[\d.]+"#, "and is VERSION"),
    (r"off, as it must be for root; run as another user to have it|the browser starts with it", "ON OR OFF"),
];

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Text,
    Json,
    Digest,
}

impl Format {
    fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Json => "json",
            Self::Digest => "digest",
        }
    }
}

fn site() -> Site {
    let file = Response::new("text/csv", "a,b\n1,2\n").header("Content-Disposition", "attachment; filename=report.csv");
    Site::new()
        .folder("/", repo("tests/transcripts/pages"))
        .respond("/api", Response::json(&json!({ "stock": 3 })))
        .respond("/broken", Response::html("<h1>Sorry</h1>").status(500))
        .respond("/moved", Response::redirect("/guide.html"))
        .respond("/never", Response::never())
        .respond("/report.csv", file)
        .route("/v1/systemone", model)
}

/// Clicks Save once, and cannot make up its mind about the goal `Guess`.
fn model(request: &HttpRequest) -> Response {
    let request: Value = serde_json::from_slice(&request.body).unwrap();
    let state = request["state"].to_string();
    let turn = if state.contains("Guess") {
        answer("CLICK", |request, answers| {
            answers["click_target"] = shares(request, "click_target", &[("Save", 0.5), ("Swap", 0.5)])
        })
    } else if state.contains("changed") {
        only("DONE")
    } else {
        click("Save")
    };
    turn(&request)
}

struct Player<'a> {
    browse: &'a Browse,
    site: &'a Site,
    format: Format,
    handles: Vec<String>,
}

impl Player<'_> {
    fn play(&mut self, line: &str) -> String {
        if line.is_empty() || line.starts_with('#') {
            return format!("{line}\n");
        }
        let line = line
            .replace("{url}", &self.site.url(""))
            .replace("{other}", &self.site.cross_url(""))
            .replace("{first}", self.handles.first().map_or("", String::as_str))
            .replace("{handle}", self.handles.last().map_or("", String::as_str));
        let (shown, output) = match (line.strip_prefix("$ "), self.format) {
            (Some(shell), _) => self.shell(shell.to_owned(), ""),
            (None, Format::Text) => self.shell(format!("browse {line}"), ""),
            (None, Format::Json) => self.shell(format!("browse --json {line}"), ""),
            (None, Format::Digest) => {
                let (_, mut output) = self.shell("browse run".into(), &format!("{line}\n{}", LAST_STEP.0));
                if output.status == 0 {
                    output.stdout = output.stdout.strip_suffix(LAST_STEP.1).expect("the last step prints").to_owned();
                }
                (format!("browse run: {line}"), output)
            }
        };
        if output.stdout.contains("ccr_") {
            self.handles.push(browse_tests::handle(&output.stdout));
        }
        self.mask(&entry(&shown, &output))
    }

    fn shell(&self, line: String, stdin: &str) -> (String, Output) {
        let run = self.browse.shell(&format!(r#"PATH="${{BROWSE%/*}}:$PATH"; {line}"#));
        // The formats share a browser, for speed, and each has a session of its own.
        let run = run.env("CAVEMAN_BROWSE_SESSION", self.format.name()).env("REPO", repo(""));
        (line, run.stdin(stdin).run())
    }

    fn mask(&self, text: &str) -> String {
        static PATTERNS: LazyLock<Vec<(Regex, &str)>> =
            LazyLock::new(|| MASKS.iter().map(|(pattern, mask)| (Regex::new(pattern).unwrap(), *mask)).collect());
        let text = text
            .replace(&format!(":{}", self.site.port()), ":PORT")
            .replace(&*self.browse.path("").to_string_lossy(), "/TMP/")
            .replace(&*browse_tests::binary("browsed").to_string_lossy(), "BROWSED")
            .replace(&format!(" {}", env!("CARGO_PKG_VERSION")), " VERSION")
            .replace(&format!("\"{}\"", env!("CARGO_PKG_VERSION")), "\"VERSION\"");
        PATTERNS.iter().fold(text, |text, (pattern, mask)| pattern.replace_all(&text, *mask).into_owned())
    }
}

fn entry(command: &str, output: &Output) -> String {
    let mut entry = format!("$ {command}\n{}", output.stdout);
    if !entry.ends_with('\n') {
        entry += "\n[no newline]\n";
    }
    output.stderr.lines().for_each(|line| writeln!(entry, "[stderr] {line}").unwrap());
    if output.status != 0 {
        writeln!(entry, "[exit {}]", output.status).unwrap();
    }
    entry
}

fn pin(topic: &str) {
    let script = std::fs::read_to_string(repo(&format!("tests/transcripts/{topic}.txt"))).unwrap();
    let has_commands = script.lines().any(|line| !line.is_empty() && !line.starts_with(['$', '#']));
    let formats: &[Format] = if has_commands { &[Format::Text, Format::Json, Format::Digest] } else { &[Format::Text] };
    let (site, mut browse, mut transcript) = (site(), Browse::new(), String::new());
    for &format in formats {
        if format != Format::Text && ABOUT_THE_HOME.contains(&topic) {
            browse = Browse::new();
        }
        let mut player = Player { browse: &browse, site: &site, format, handles: Vec::new() };
        writeln!(transcript, "======== {} ========", format.name()).unwrap();
        transcript.extend(script.lines().map(|line| player.play(line)));
        transcript.push('\n');
    }
    let mut settings = insta::Settings::new();
    settings.set_snapshot_path(repo("tests/transcripts"));
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_snapshot!(topic, transcript));
}

macro_rules! topics {
    ($($topic:ident)*) => {
        $(#[test]
        fn $topic() {
            pin(stringify!($topic));
        })*

        #[test]
        fn every_topic_is_played() {
            let files = std::fs::read_dir(repo("tests/transcripts")).unwrap().flatten();
            let scripts = files.filter(|file| file.file_name().to_string_lossy().ends_with(".txt"));
            assert_eq!(scripts.count(), [$(stringify!($topic)),*].len());
        }
    };
}

topics! {
    actions developing extract goals help housekeeping inspecting mcp notes policy refusals scripts showing store usage variables
    views windows
}
