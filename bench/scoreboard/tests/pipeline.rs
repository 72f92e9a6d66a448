//! A small app is recorded, replayed and scored, so that a change to the page scripts cannot break the scoreboard unseen.

use std::path::Path;
use std::process::Command;

use browse_tests::{Site, assert_has, repo};
use serde_json::json;

/// The second label is declared for the field that it does not stand beside, so the right guess is scored as wrong.
const APP: &str = "
    <p><label for=city>City</label> <input id=city>
    <p><label for=street>Country</label> <input id=country>
    <p><label for=country>Street</label> <input id=street>
    <ul id=list onclick='list.innerHTML += ``'>
      <li data-id=a><b>Choir rota</b> <i>Ada Finch</i> <button>Open</button>
      <li data-id=b><b>Tax letter</b> <i>Bo Wren</i> <button>Open</button>
      <li data-id=c><b>Lost keys</b> <i>Cy Stone</i> <button>Open</button>
    </ul>";

fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn node(script: &str, from: &Path, to: &Path) {
    output(Command::new("node").arg(repo("bench/scoreboard").join(script)).args([from, to]));
}

#[test]
fn a_recorded_app_is_scored_against_what_it_declares() {
    let (site, folder) = (Site::new().page("/", APP), tempfile::tempdir().unwrap());
    let [apps, recordings, replayed] = ["apps", "recordings", "replayed"].map(|name| folder.path().join(name));
    std::fs::create_dir_all(apps.join("own")).unwrap();
    std::fs::write(apps.join("own/letters.json"), json!({ "urls": [site.url("/")], "steps": 3 }).to_string()).unwrap();

    node("record/main.js", &apps, &recordings);
    node("replay/main.js", &recordings, &replayed);
    let table = output(Command::new(env!("CARGO_BIN_EXE_browse-scoreboard")).args([&recordings, &replayed]));

    assert_has(&table, "| labels: precision | 33.3% (2/6) |");
    for figure in ["replay finds the browser's facts", "records: recall", "identity: precision", "identity: recall"] {
        assert_has(&table, &format!("| {figure} | 100.0% "));
    }
}
