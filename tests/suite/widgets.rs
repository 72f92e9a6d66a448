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

#[test]
fn a_bar_that_saves_the_form_is_not_taken_for_the_calendars_own_button() {
    let (_site, browse, _) = crate::support::open(
        "<form onsubmit='sent = true; return false'><label>Due <input id=due placeholder=YYYY-MM-DD></label>
        <div id=pop hidden style='position:absolute;background:#fff'><b>March 2031</b><table id=days></table></div>
        <div id=bar hidden style='position:fixed;top:0;left:240px'><p>Unsaved<p>Edited<p>by Ada<p>today</p>
        <button type=submit>Save</button></div></form><script>
        sent = false;
        for (let day = 1; day < 32; day++) (day % 7 == 1 ? days.insertRow() : days.rows[days.rows.length - 1]).insertCell().textContent = day;
        due.onfocus = () => pop.hidden = bar.hidden = false;
        due.onblur = () => pop.hidden = true;
        </script>",
    );
    browse.ok(&["set", "Due=2031-03-09"]);
    assert_eq!(browse.eval("[due.value, sent].join()"), "2031-03-09,false");
}
