//! `screenshot --against`.

use std::fs;

use browse_tests::{Browse, Site, assert_has, assert_lacks};

use crate::support::{open, open_on};

const FORM: &str = "<h1>Order</h1><p>Total <b>130</b></p><p><button id=save>Save</button> <button>Cancel</button></p>
    <p><input aria-label=Note></p><div style='height:2000px'></div><a href=/ id=far>Terms</a>";

/// The report of a comparison that must find a difference.
#[track_caller]
fn differs(browse: &Browse, flags: &[&str]) -> String {
    let output = browse.run(&[&["screenshot", "new.png", "--against", "old.png"], flags].concat());
    let report = output.stdout.clone();
    assert_has(&output.err("cave_expectation_failed"), "new.diff.png");
    report
}

#[test]
fn the_same_page_is_the_same_although_its_caret_blinks() {
    let (_site, browse, _) = open(FORM);
    browse.ok(&["fill", "Note", "Ring twice"]);
    browse.ok(&["screenshot", "old.png"]);
    for _ in 0..6 {
        assert_eq!(browse.json(&["screenshot", "new.png", "--against", "old.png"])["same"], true);
        browse.ok(&["wait", "--ms", "150"]);
    }
    assert!(!browse.path("new.diff.png").exists());
}

#[test]
fn a_difference_names_its_controls_and_is_saved() {
    let (_site, browse, _) = open(FORM);
    browse.ok(&["screenshot", "old.png"]);
    browse.eval("save.style.color = 'red'; document.querySelector('b').textContent = '180'");
    let report = differs(&browse, &[]);
    let areas: Vec<&str> = report.lines().filter(|line| line.starts_with("~ ")).collect();
    assert!(matches!(areas[..], [a, b] if a.ends_with("no control") && b.ends_with("] button \"Save\"")), "{report}");
    assert!(fs::read(browse.path("new.diff.png")).unwrap().starts_with(b"\x89PNG"));
}

#[test]
fn controls_are_found_below_the_fold_in_frames_and_on_a_dense_screen() {
    let site =
        Site::new().page("/frame", "<p><button onclick=\"this.style.color='red'\">Inner</button> <a href=/>Other</a>");
    let hidden = "<div style='height:20px;overflow:hidden'><p style='margin-top:50px'><button>Cut off</button></div>";
    let page = format!(
        "<meta name=viewport content='width=device-width'>{hidden}<iframe src='{}'></iframe>{FORM}",
        site.cross_url("/frame")
    );
    let (_site, browse, _) = open_on(site, &page);
    browse.ok(&["emulate", "Pixel 7"]);
    browse.ok(&["screenshot", "old.png", "--full"]);
    browse.ok(&["click", "Inner"]);
    browse.eval("far.style.color = 'green'");
    let report = differs(&browse, &["--full"]);
    assert!(report.contains("button \"Inner\"") && report.contains("link \"Terms\""), "{report}");
    ["Other", "Cut off", "Save"].into_iter().for_each(|name| assert_lacks(&report, name));
}

#[test]
fn anti_aliasing_is_no_difference_and_a_faint_fill_is() {
    let (_site, browse, _) = open(
        "<svg width=400 height=200><g id=shapes><circle cx=100 cy=100 r=70 /><path d='M220 20 380 60 300 180z' fill=teal /></g></svg>
        <div id=box style='width:50px;height:50px'></div>",
    );
    browse.ok(&["screenshot", "old.png"]);
    browse.eval("shapes.setAttribute('shape-rendering', 'crispEdges')");
    assert_has(
        &browse.json(&["screenshot", "new.png", "--against", "old.png"])["notes"].to_string(),
        "apart from anti-aliasing",
    );
    browse.eval("box.style.background = '#eee'");
    assert_has(&differs(&browse, &[]), "~ 50x50 at");
}

#[test]
fn another_size_differs_and_an_unusable_picture_is_refused() {
    let (_site, browse, _) = open(FORM);
    browse.ok(&["screenshot", "old.png"]);
    assert_has(&differs(&browse, &["--viewport", "900x600"]), "and is 900x600");

    let old = fs::read(browse.path("old.png")).unwrap();
    browse.err(&["screenshot", "./old.png", "--against", "old.png"], "cave_invalid_arguments");
    assert_eq!(fs::read(browse.path("old.png")).unwrap(), old);
    browse.err(&["screenshot", "new.jpg", "--against", "old.png"], "cave_invalid_arguments");
    fs::write(browse.path("cut.png"), &old[..old.len() / 2]).unwrap();
    for unusable in ["missing.png", "cut.png", "."] {
        browse.err(&["screenshot", "new.png", "--against", unusable], "cave_file_error");
    }
}

#[test]
fn a_tab_behind_that_of_another_session_can_be_pictured() {
    let (site, browse, _) = open(FORM);
    browse.ok(&["--session", "other", &site.url("/checkout.html")]);
    for flags in [&[][..], &["--full"], &["--in", "Save"]] {
        // Chrome stops drawing a hidden tab only after a while.
        browse.ok(&["wait", "--ms", "2000"]);
        browse.ok(&[&["screenshot", "old.png"], flags].concat());
    }
}

#[test]
fn one_changed_mark_of_punctuation_is_a_difference() {
    let (_site, browse, _) = open("<p id=total>");
    for font in ["12px sans-serif", "14px sans-serif", "16px serif"] {
        for (old, new) in [("1.000", "1,000"), ("a: b", "a; b"), ("il", "ii")] {
            browse.eval(&format!("total.style.font = '{font}'; total.textContent = '{old}'"));
            browse.ok(&["screenshot", "old.png", "--in", "css=p"]);
            browse.eval(&format!("total.textContent = '{new}'"));
            differs(&browse, &["--in", "css=p"]);
        }
    }
}

#[test]
fn a_page_of_several_pictures_is_compared_only_part_by_part() {
    let (_site, browse, _) = open("<div style='height:9000px'></div>");
    browse.ok(&["screenshot", "old.png", "--full", "--viewport", "200x400"]);
    let compare = ["screenshot", "new.png", "--full", "--against", "old.png"];
    assert_has(&browse.err(&compare, "cave_invalid_arguments"), "--part");
    browse.ok(&[&compare[..], &["--part", "1"]].concat());
}
