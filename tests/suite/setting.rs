//! Widgets are one line each, and `set` and `get` reach their values. Each is checked by the page's own state.

use browse_tests::{Browse, Site, assert_has, assert_lacks};
use serde_json::{Value, json};

fn open(page: &str) -> (Site, Browse, String) {
    let (site, browse) = (Site::new(), Browse::new());
    browse.ok(&[&site.url(page)]);
    browse.ok(&["wait", "--js", "window.content"]);
    let view = browse.ok(&["snapshot"]);
    (site, browse, view)
}

fn content(browse: &Browse) -> Value {
    browse.json(&["eval", "content()"])["value"].clone()
}

#[test]
fn lists_of_four_libraries_are_one_line_each_and_hold_exactly_what_is_set() {
    let (_site, browse, view) = open("/libraries/lists.html");
    for line in ["\"Country\" = \"Chile\"\n", "\"Ports\" = \"Cadiz\" multiple\n", "\"Crew\" = \"Ada\" multiple\n"] {
        assert_has(&view, line);
    }
    assert_lacks(&view, "Remove");
    assert_has(&browse.ok(&["snapshot", "--in", "Country"]), "\"Uganda\"");

    let start = content(&browse);
    assert_has(&browse.err(&["set", "Herbs=Mint,Basil"], "cave_option_not_found"), "\"Sage\"");
    assert_eq!(content(&browse), start);

    let herbs = "Herbs=Mint,Sea salt, coarse";
    let report = browse.ok(&["set", "Country=Peru", herbs, "Keywords+=new", "Ports=Leith,Oslo", "Size=Large"]);
    assert_has(&report, "removed \"Dill\"");
    browse.ok(&["set", "Topics=wind,rain", "Crew+=Bo,Cy", "Crew-=Bo"]);
    let expected = json!({
        "country": "Peru", "herbs": "Mint,Sea salt, coarse", "keywords": "old,new", "ports": "Leith,Oslo",
        "size": "Large", "topics": "wind,rain", "crew": "Ada,Cy", "sent": false,
    });
    assert_eq!(content(&browse), expected);
    assert_eq!(browse.ok(&["get", "Ports"]), "Leith,Oslo");
    // A list with no cross is not called empty.
    let cleared = browse.run(&["set", "Size="]);
    assert_eq!(cleared.status == 0, content(&browse)["size"] == "");
    browse.err(&["set", "Send+=x"], "cave_wrong_element");
}

#[test]
fn expand_and_collapse_follow_a_path_and_are_safe_to_repeat() {
    let (_site, browse, _) = open("/libraries/lists.html");
    browse.ok(&["expand", "src > lib"]);
    assert_has(&browse.ok(&["expand", "docs > lib"]), "guide.md");
    assert!(browse.ok(&["expand", "docs > lib"]).starts_with("unchanged"));
    assert_has(&browse.err(&["expand", "src > test"], "cave_option_not_found"), "\"bin\"");
    browse.ok(&["collapse", "docs"]);
    browse.ok(&["expect", "guide.md", "--gone"]);
    browse.ok(&["expect", "tide.rs"]);
    browse.err(&["expand", "Send"], "cave_wrong_element");
    assert_eq!(content(&browse)["sent"], false);
}

#[test]
fn dates_sliders_masks_and_colours_take_one_spelling() {
    let (_site, browse, view) = open("/libraries/values.html");
    assert_has(&view, "slider \"Price\" = \"10.0..30.0\"");
    browse.ok(&[
        "set",
        "Due=2031-03-09",
        "Stay=2031-03-09..2031-04-14",
        "Sails at=2032-03-09T14:30",
        "Born=2030-03-09",
    ]);
    browse.ok(&["set", "Price=40..80", "Depth=1234", "Phone=5551234567", "Hull colour=rgb(235 47 150)"]);
    browse.err(&["set", "Due=2031-03-10"], "cave_option_not_found");
    browse.err(&["set", "Price=41..90"], "cave_value_not_kept");
    browse.err(&["set", "Depth=2001"], "cave_invalid_arguments");
    browse.err(&["set", "Hull colour=shiny"], "cave_invalid_arguments");
    let expected = json!({
        "due": "09.03.2031", "stay": "2031-03-09 to 2031-04-14", "sails": "2032-03-09 14:30", "born": "09/03/2030",
        "price": "40,80", "depth": 1234, "phone": "(555) 123-4567", "hull": "#EB2F96", "sent": false,
    });
    assert_eq!(content(&browse), expected);
}

#[test]
fn widgets_without_a_library_are_set_and_replayed() {
    let (site, browse, view) = open("/widgets.html");
    for line in ["slider \"Service\" = \"0\" (rating of 5)", "textbox \"Code\" (4 characters)", "\"Aboard\" = \"Cy\""] {
        assert_has(&view, line);
    }
    let start = content(&browse);
    browse.err(&["set", "Service=6"], "cave_invalid_arguments");
    browse.err(&["set", "Code=481"], "cave_invalid_arguments");
    assert_has(&browse.err(&["set", "Flag=#123456"], "cave_option_not_found"), "#00a000");
    browse.err(&["set", "Aboard=Ada,Di"], "cave_option_not_found");
    browse.err(&["set", "Stores=Tar,Rum"], "cave_option_not_found");
    assert_eq!(content(&browse), start);

    let report =
        browse.ok(&["set", "Service=4", "Code=4815", "Flag=#0000d0", "Aboard=Ada,Bo", "Stores=Tar,Oil", "Dial=12"]);
    assert_has(&report, "removed \"Cy\"");
    assert_has(&report, "removed \"Rope\"");
    let expected =
        json!({ "stars": 4, "code": "4815", "flag": 2, "aboard": "Ada,Bo", "stores": "Tar,Oil", "dial": "12" });
    assert_eq!(content(&browse), expected);

    let script = browse.ok(&["history"]);
    let again = Browse::new();
    again.ok(&[&site.url("/widgets.html")]);
    again.ok(&["run", &script]);
    assert_eq!(content(&again), expected);
}

#[test]
fn a_cell_is_set_and_read_by_its_header() {
    let (_site, browse, _) = open("/widgets.html");
    browse.ok(&["set", "Boat=Gannet", "Fee=45", "--in", "B-2"]);
    assert_eq!(browse.ok(&["get", "Boat", "--in", "B-2"]), "Gannet");
    assert_eq!(browse.ok(&["get", "Boat", "--in", "B-1"]), "Tern");
    assert_has(&browse.not_kept(&["set", "Fee=500", "--in", "B-1"]), "\"99\"");
    browse.err(&["set", "Fee=1"], "cave_ambiguous_target");
    // A link is not followed to see whether it edits.
    browse.err(&["set", "Owner=Cy", "--in", "B-1"], "cave_wrong_element");
    browse.ok(&["expect", "--url", "/widgets.html"]);
}

#[test]
fn get_prints_only_the_value_and_never_a_password() {
    let (_site, browse, _) = open("/widgets.html");
    for (name, value) in
        [("High water", "14:05"), ("Stores", "Rope"), ("Tar", "off"), ("Service", "0"), ("Log", "wind rain")]
    {
        assert_eq!(browse.ok(&["get", name]), value);
    }
    assert_eq!(browse.json(&["get", "Rope"])["value"], "on");
    assert_lacks(&browse.err(&["get", "Secret"], "cave_wrong_element"), "hunter22");
    browse.err(&["get", "Low water", "--timeout", "500ms"], "cave_target_not_found");
}

#[test]
fn repeated_input_is_not_lost_and_typing_keeps_an_editors_caret() {
    let (_site, browse, _) = open("/widgets.html");
    assert_has(&browse.ok(&["click", "Ring", "--times", "5"]), "Rung 5");
    browse.ok(&["press", "Dial", "ArrowUp", "--times", "20"]);
    assert_eq!(content(&browse)["dial"], "20");
    browse.err(&["hover", "Ring", "--times", "2"], "cave_invalid_arguments");
    assert_has(&browse.ok(&["expand", "Charts > North"]), "Pentland Firth");
    browse.ok(&["press", "Log", "Home"]);
    browse.ok(&["type", "Log", "no "]);
    assert_eq!(browse.ok(&["get", "Log"]), "no wind rain");
}

#[test]
fn drag_finds_the_handle_and_the_place() {
    let (_site, browse, view) = open("/libraries/reorder.html");
    browse.ok(&["drag", "Leith", "Brest", "--before", "--in", "Homebound"]);
    browse.ok(&["drag", "Brest", "Oslo", "--after", "--in", "Homebound"]);
    assert!(browse.ok(&["drag", "Brest", "Oslo", "--after", "--in", "Homebound"]).starts_with("unchanged"));
    assert_has(&view, "(resize)");
    browse.ok(&["drag", "resize", "--by", "40,0"]);
    assert_eq!(content(&browse), json!(["Leith,Oslo,Cadiz,Brest", "Oslo,Brest,Cadiz,Leith", "40px"]));
}

#[test]
fn a_picker_is_emptied_by_its_cross_and_one_that_puts_its_value_back_fails() {
    let (_site, browse, view) = open("/pickers.html");
    assert_lacks(&view, "selected");
    browse.ok(&["set", "High water=", "Shade=55%", "Depth=2"]);
    browse.err(&["set", "Low water="], "cave_value_not_kept");
    browse.err(&["set", "Chart="], "cave_wrong_element");
    browse.err(&["set", "Tide=Rising"], "cave_wrong_element");
    assert_eq!(content(&browse), json!({ "high": "", "low": "08:30", "shade": "0.55", "depth": "2" }));
}

#[test]
fn new_formatting_in_an_editor_is_a_change() {
    let (_site, browse, _) = open("/pickers.html");
    assert!(browse.ok(&["click", "Heading"]).starts_with("changed"));
}

#[test]
fn set_claims_no_more_than_it_has_read_back() {
    let (_site, browse, _) = open("/pickers.html");
    browse.err(&["set", "Boat=", "--in", "B-1"], "cave_value_not_kept");
    browse.ok(&["set", "Skipper=Cy", "--in", "B-1"]);
    assert_eq!(browse.eval("skipper.textContent.trim()"), "Cy on board");
    assert_has(&browse.ok(&["set", "Heading to=South"]), "does not mark it as chosen");
    assert_eq!(browse.eval("went"), "South");
    browse.ok(&["set", "Sail=Genoa"]);
    assert_eq!(browse.eval("sails.querySelector('.item-selected').textContent"), "Genoa");
}
