//! AG Grid and jQuery UI from npm, each checked through its own API. `tests/cases/reach` has the hand-made widgets.

use browse_tests::{Browse, Site, assert_has, assert_lacks};

fn open(page: &str) -> (Site, Browse) {
    let (site, browse) = (Site::new(), Browse::new());
    browse.ok(&[&site.url(&format!("/libraries/{page}"))]);
    browse.ok(&["wait", "--js", "window.content"]);
    (site, browse)
}

#[test]
fn ag_grid_is_extracted_down_and_sideways_past_its_pinned_columns() {
    let (_site, browse) = open("ag-grid.html?pinned");
    assert_has(&browse.ok(&["snapshot"]), "of its 16 columns are rendered");
    let line = |start: String| (0..16).map(|column| format!("{start}{column}")).collect::<Vec<_>>().join(",") + "\n";
    let rows: String = (0..45).map(|row| line(format!("r{row}c"))).collect();
    assert_eq!(browse.ok(&["extract", "--scroll"]) + "\n", line("C".into()) + &rows);
}

#[test]
fn ag_grid_rows_are_selected_with_modifiers() {
    let (_site, browse) = open("ag-grid.html");
    browse.ok(&["click", "r1c0"]);
    browse.ok(&["click", "r3c0", "--with", "Shift"]);
    browse.ok(&["click", "r6c0", "--with", "ControlOrMeta"]);
    assert_eq!(browse.eval("content().join()"), "r1c0,r2c0,r3c0,r6c0");
}

#[test]
fn jquery_ui_autocomplete_that_has_a_value_and_spinner() {
    let (_site, browse) = open("jquery-ui.html");
    assert_lacks(&browse.ok(&["select", "Town", "Hull"]), "kept");
    browse.err(&["select", "Town", "York"], "cave_option_not_found");
    browse.ok(&["fill", "Nights", "7"]);
    assert_eq!(browse.eval("[...content(), town.value].join()"), "Hull,7,Hull");
}
