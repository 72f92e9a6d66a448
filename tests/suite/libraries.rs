//! Real editors and widgets from npm, each checked through its own API.

use browse_tests::{Browse, Site, assert_has, assert_lacks, uid};
use serde_json::{Value, json};

use crate::support::assert_idle;

fn open(page: &str) -> (Site, Browse, String) {
    let (site, browse) = (Site::new(), Browse::new());
    browse.ok(&[&site.url(&format!("/libraries/{page}.html"))]);
    browse.ok(&["wait", "--js", "window.content || window.Chart || window.Sortable"]);
    let view = browse.ok(&["snapshot"]);
    (site, browse, view)
}

fn content(browse: &Browse) -> Value {
    browse.json(&["eval", "content()"])["value"].clone()
}

fn edit(page: &str) {
    let (_site, browse, view) = open(page);
    assert_eq!(view.matches("] textbox").count(), 1, "{view}");
    let editor = view.split("] textbox").next().unwrap().rsplit('[').next().unwrap();
    for text in ["Roof repair 緑茶 🍵", "Two\nlines"] {
        let report = browse.ok(&["fill", editor, text]);
        assert!(report.starts_with("changed"), "{report}");
        assert_lacks(&report, "kept");
        assert_eq!(content(&browse), text);
    }
    browse.ok(&["type", editor, " and é👩‍🌾!"]);
    assert_eq!(content(&browse), "Two\nlines and é👩‍🌾!");
    browse.ok(&["clear", editor]);
    assert_eq!(content(&browse), "");
    browse.ok(&["fill", editor, "Again"]);
    assert_eq!(content(&browse), "Again");
}

#[test]
fn draft_js() {
    edit("draft");
}

#[test]
fn prosemirror() {
    edit("prosemirror");
}

#[test]
fn quill() {
    edit("quill");
}

#[test]
fn ckeditor() {
    edit("ckeditor");
}

#[test]
fn react_controlled_inputs() {
    let (_site, browse, _) = open("react");
    browse.ok(&["fill", "Name", "Ada"]);
    assert_has(&browse.ok(&["fill", "Code", "ab1"]), "the page kept \"AB1\"");
    browse.ok(&["fill", "Day", "2031-03-09"]);
    browse.ok(&["select", "Size", "Large"]);
    browse.ok(&["check", "Terms"]);
    assert_idle(&browse.ok(&["click", "Nothing"]), "Nothing");

    let view = browse.ok(&["snapshot"]);
    let of = |row: &str| uid(&view[view.find(row).unwrap()..], "button", "Remove");
    browse.ok(&["click", &of("Anchor")]);
    browse.err(&["click", &of("Anchor")], "cave_stale_uid");
    // Its uid has followed the record to the first row's node.
    browse.ok(&["click", &of("Buoy")]);
    let expected =
        json!({ "name": "Ada", "code": "AB1", "size": "l", "terms": true, "day": "2031-03-09", "rows": ["Compass"] });
    assert_eq!(content(&browse), expected);
}

#[test]
fn select2_by_its_label_and_flatpickr_by_its_month() {
    let (_site, browse, _) = open("pickers");
    assert_lacks(&browse.ok(&["select", "Country", "Japan"]), "kept");
    browse.ok(&["select", "Tags", "red", "blue"]);
    browse.ok(&["click", "Due"]);
    browse.ok(&["select", "Month", "March"]);
    browse.ok(&["click", "March 4, 2031"]);
    assert_eq!(content(&browse), json!(["Japan", ["red", "blue"], "2031-03-04"]));
}

#[test]
fn chart_js_text_is_seen_compared_and_clicked() {
    let (_site, browse, view) = open("chart");
    assert!(view.find("Summer weather").unwrap() < view.find("July").unwrap(), "{view}");
    let found = browse.json(&["snapshot", "Sunshine"]);
    let legend = found["elements"].as_array().unwrap().iter().find(|element| element["name"] == "Sunshine").unwrap();
    assert_has(&legend.to_string(), "\"font\"");

    let report = browse.ok(&["click", "button \"Winter\""]);
    assert_has(&report, "December");
    assert_lacks(&browse.ok(&["snapshot"]), "July");
    browse.ok(&["click", "Sunshine"]);
    assert_eq!(browse.eval("[0, 1].map((set) => chart.isDatasetVisible(set))"), "[true,false]");
}

#[test]
fn sortable_js_by_drag_events_and_by_pointer() {
    let (_site, browse, _) = open("sortable");
    assert_has(&browse.ok(&["drag", "Ash", "Cedar"]), "changed");
    assert_eq!(browse.eval("native.textContent"), "BeechCedarAsh");
    browse.ok(&["drag", "Fern", "Dahlia"]);
    assert_eq!(browse.eval("pointer.textContent"), "FernDahliaErica");
}
