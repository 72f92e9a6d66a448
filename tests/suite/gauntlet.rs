//! Plays the cases in `tests/gauntlet`: pages that break browser tools, judged by what the page reports it saw.
//! The agent takes no detour: it has the last output and one more view, and finds uids in their text alone.

use std::collections::HashMap;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use browse_tests::{Browse, Response, Site, repo};
use regex_lite::Regex;
use serde_json::{Value, json};

/// A command that takes longer has hung, unless the case sets its own `limit`.
const COMMAND_SECONDS: f64 = 60.0;
/// For the page's last report to arrive.
const REPORT_PATIENCE: Duration = Duration::from_secs(4);

struct Agent {
    browse: Browse,
    limit: Duration,
    case: &'static str,
    /// What the last command printed, and all that was printed since the last action.
    latest: String,
    since_action: String,
    kept: HashMap<String, String>,
}

fn play(case: &'static str) {
    let folder = repo("tests/gauntlet").join(case);
    let script: Value = serde_json::from_slice(&std::fs::read(folder.join("case.json")).unwrap()).unwrap();
    let kit = Response::new("text/javascript", std::fs::read(repo("tests/gauntlet/kit.js")).unwrap());
    let site = Site::new()
        .folder("/", folder)
        .respond("/_/kit.js", kit)
        .respond("/_/report", Response::html(""))
        .route("/_/delay", |request| Response::html("ok").after_ms(request.query.parse().unwrap()));
    let browse = Browse::new();
    // The limit is not for starting the browser.
    browse.ok(&["about:blank"]);
    let limit = Duration::from_secs_f64(script["limit"].as_f64().unwrap_or(COMMAND_SECONDS));
    let mut agent =
        Agent { browse, limit, case, latest: String::new(), since_action: String::new(), kept: HashMap::new() };
    assert_eq!(agent.run(&[&site.url("/index.html")]), 0, "{}", agent.latest);
    script["steps"].as_array().unwrap().iter().for_each(|step| agent.step(step));

    let expected = script["expect"].as_array().unwrap();
    let deadline = Instant::now() + REPORT_PATIENCE;
    while site.hits("/_/report") < expected.len() && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(20));
    }
    // Time for a report too many, such as that of a doubled click.
    std::thread::sleep(Duration::from_millis(300));
    let reports = site.requests().into_iter().filter(|request| request.path == "/_/report");
    let mut reports: Vec<(f64, Value)> = reports.map(|report| serde_json::from_slice(&report.body).unwrap()).collect();
    reports.sort_by(|a, b| a.0.total_cmp(&b.0));
    assert_eq!(&reports.into_iter().map(|(_, event)| event).collect::<Vec<_>>(), expected);
}

impl Agent {
    fn step(&mut self, step: &Value) {
        let word = |key: &str| step[key].as_str().unwrap_or_default().to_owned();
        let arguments = match word("do").as_str() {
            "keep" => {
                let uid = self.locate(&step["on"]);
                self.kept.insert(word("as"), uid);
                return;
            }
            "cue" => {
                let mut page = self.browse.cdp().tab("index.html");
                let answer = page.call("Runtime.evaluate", json!({ "expression": "cue()" }));
                assert!(answer["exceptionDetails"].is_null(), "the page did not take its cue: {answer}");
                return self.latest.clear();
            }
            "pause" => {
                std::thread::sleep(Duration::from_secs_f64(step["seconds"].as_f64().unwrap()));
                return self.latest.clear();
            }
            "see" => {
                if !self.since_action.contains(&word("text")) {
                    self.look();
                }
                return browse_tests::assert_has(&self.since_action, &word("text"));
            }
            "dialog" => vec!["dialog".into(), word("answer"), word("text")],
            "tab" => {
                let tabs = self.browse.ok(&["tabs"]);
                let line = tabs.lines().find(|line| line.contains(&word("title"))).unwrap();
                vec!["tab".into(), line.split(' ').next().unwrap().into()]
            }
            "drag" => vec!["drag".into(), self.locate(&step["on"]), self.locate(&step["to"])],
            "upload" => {
                let file = repo("tests/gauntlet").join(self.case).join(word("file"));
                vec!["upload".into(), self.locate(&step["on"]), file.display().to_string()]
            }
            verb => vec!["act".into(), self.locate(&step["on"]), verb.into(), word("text")],
        };
        let arguments: Vec<&str> = arguments.iter().map(String::as_str).filter(|word| !word.is_empty()).collect();
        self.since_action.clear();
        let status = self.run(&arguments);
        if let Some(reasons) = step["must_refuse"].as_str() {
            assert_eq!(status, 1, "{step}: {}", self.latest);
            assert!(reasons.split('|').any(|reason| self.latest.contains(reason)), "{step}: {}", self.latest);
            self.latest.clear();
        } else if let (Some(steps), true) = (step["if_refused"].as_array(), status != 0) {
            self.latest.clear();
            steps.iter().for_each(|step| self.step(step));
        } else {
            assert_eq!(status, 0, "{step}: {}", self.latest);
        }
        if let Some(changes) = step["changes"].as_bool() {
            assert_eq!(self.latest.lines().next(), Some(if changes { "changed" } else { "unchanged" }));
        }
    }

    /// Gives the exit status.
    fn run(&mut self, arguments: &[&str]) -> i32 {
        let started = Instant::now();
        let output = self.browse.run(arguments);
        assert!(started.elapsed() <= self.limit, "{arguments:?} hung for {:?}", started.elapsed());
        assert!(output.bytes == output.stdout.as_bytes(), "{arguments:?} printed bytes that are not UTF-8");
        self.latest = output.stdout + &output.stderr;
        self.since_action += &self.latest;
        output.status
    }

    fn look(&mut self) {
        assert_eq!(self.run(&["snapshot"]), 0, "{}", self.latest);
    }

    fn locate(&mut self, target: &Value) -> String {
        if let Some(name) = target["kept"].as_str() {
            return self.kept[name].clone();
        }
        if target["after"].is_string() || self.find(target).is_none() {
            self.look();
        }
        self.find(target).unwrap_or_else(|| panic!("no {target} in:\n{}", self.latest))
    }

    /// The first `[uid] role "name"` that fits, wherever in a line it stands.
    fn find(&self, target: &Value) -> Option<String> {
        static ENTRY: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#"(\\?)\[(\d+)\] ?([A-Za-z][\w-]*)(?: ?("(?:[^"\\\n]|\\.)*"))?"#).unwrap());
        let is_removed = |line: &&str| self.latest.starts_with("changed") && line.trim_start().starts_with('-');
        let text = self.latest.lines().filter(|line| !is_removed(line)).collect::<Vec<_>>().join("\n");
        let anchor = target["after"].as_str().unwrap_or("");
        let start = text.find(anchor)? + anchor.len();
        let fits = |entry: &regex_lite::Captures| {
            let name = entry.get(4).map_or("", |quoted| quoted.as_str());
            entry[1].is_empty()
                && entry.get(0).unwrap().end() > start
                && target["role"].as_str().is_none_or(|role| role == &entry[3])
                && target["name"].as_str().is_none_or(|wanted| name == format!("\"{wanted}\""))
        };
        let uids: Vec<String> = ENTRY.captures_iter(&text).filter(fits).map(|entry| entry[2].to_owned()).collect();
        // The page has one such control, so a second is a duplicate, or page text that passes for a control.
        let is_unique = anchor.is_empty() && target["role"].is_string();
        assert!(!is_unique || uids.iter().all(|uid| *uid == uids[0]), "several of {target} in:\n{text}");
        uids.into_iter().next()
    }
}

macro_rules! cases {
    ($($case:ident)*) => {
        $(#[test]
        fn $case() {
            play(stringify!($case).replace('_', "-").leak());
        })*

        #[test]
        fn every_case_is_played() {
            let folders = std::fs::read_dir(repo("tests/gauntlet")).unwrap().flatten().filter(|entry| entry.path().is_dir());
            assert_eq!(folders.count(), [$(stringify!($case)),*].len());
        }
    };
}

cases! {
    brief_toast canvas_text contenteditable covered_button date_input dead_button dialogs disabled_controls
    drag_and_drop frames hidden_upload hostile_text icon_only_button late_content moving_target nested_scroll never_idle
    new_tab otp_boxes recycled_row rerendered_list roleless_clickables select_and_listbox shadow_dom slow_autocomplete
    sticky_header styled_checkbox trusted_input uid_after_navigation wrapped_link
}
