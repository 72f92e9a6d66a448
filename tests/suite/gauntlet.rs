//! Plays the cases in `tests/gauntlet`: pages that break browser tools, judged by what the page reports it saw.

use std::collections::HashMap;
use std::time::Duration;

use browse_tests::{Browse, Response, Site, eventually, repo};
use serde_json::{Value, json};

struct Agent {
    browse: Browse,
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
    let view = browse.ok(&[&site.url("/index.html")]);
    let mut agent = Agent { browse, case, latest: view.clone(), since_action: view, kept: HashMap::new() };
    script["steps"].as_array().unwrap().iter().for_each(|step| agent.step(step));

    let expected = script["expect"].as_array().unwrap();
    eventually("the page reported", || site.hits("/_/report") >= expected.len());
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
                self.browse.cdp().tab("index.html").call("Runtime.evaluate", json!({ "expression": "cue()" }));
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
        let output = self.browse.run(&arguments);
        self.latest = format!("{}{}", output.stdout, output.stderr);
        self.since_action = self.latest.clone();
        if let Some(reasons) = step["must_refuse"].as_str() {
            assert_eq!(output.status, 1, "{step}: {}", self.latest);
            assert!(reasons.split('|').any(|reason| self.latest.contains(reason)), "{step}: {}", self.latest);
            self.latest.clear();
        } else if let (Some(steps), true) = (step["if_refused"].as_array(), output.status != 0) {
            self.latest.clear();
            steps.iter().for_each(|step| self.step(step));
        } else {
            assert_eq!(output.status, 0, "{step}: {}", self.latest);
        }
        if let Some(changes) = step["changes"].as_bool() {
            assert_eq!(self.latest.lines().next(), Some(if changes { "changed" } else { "unchanged" }));
        }
    }

    fn look(&mut self) {
        self.latest = self.browse.ok(&["snapshot"]);
        self.since_action += &self.latest;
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

    /// The first `[uid] role "name"` that fits.
    fn find(&self, target: &Value) -> Option<String> {
        let text = &self.latest[self.latest.find(target["after"].as_str().unwrap_or(""))?..];
        let lines = text.lines().filter(|line| !(self.latest.starts_with("changed") && line.starts_with('-')));
        let starts = lines.flat_map(|line| line.match_indices('[').map(move |(at, _)| line.split_at(at)));
        starts.filter(|(before, _)| !before.ends_with('\\')).find_map(|(_, entry)| {
            let (uid, rest) = entry[1..].split_once("] ")?;
            let (role, rest) = rest.split_once(' ').unwrap_or((rest, ""));
            let named = target["name"].as_str().is_none_or(|name| rest.starts_with(&format!("\"{name}\"")));
            (named && target["role"].as_str().is_none_or(|wanted| wanted == role)).then(|| uid.to_owned())
        })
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
