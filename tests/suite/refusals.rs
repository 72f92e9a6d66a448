//! Input that would miss, or reach the wrong thing, is never sent.

use browse_tests::{Site, assert_has, uid};

use crate::support::{assert_idle, assert_verdict, open, open_on};

#[test]
fn each_obstacle_has_its_code() {
    let (_site, browse, view) = open(
        "<body onclick='clicked = true'><fieldset disabled><button>Off</button></fieldset>
         <div aria-disabled=true role=group><button>Aria</button></div><input aria-label=Fixed readonly value=x>
         <button id=shy>Shy</button><button id=gone>Gone</button><a href=#a style='position:fixed;left:-999px'>Skip</a>
         <label>Yes <input type=radio checked></label>",
    );
    browse.eval("shy.hidden = true; gone.remove()");
    browse.err(&["click", "Off"], "cave_element_disabled");
    browse.err(&["click", "Aria"], "cave_element_disabled");
    browse.err(&["fill", "Fixed", "y"], "cave_element_readonly");
    browse.err(&["click", &uid(&view, "button", "Shy")], "cave_element_hidden");
    browse.err(&["click", "Skip"], "cave_element_hidden");
    browse.err(&["click", &uid(&view, "button", "Gone")], "cave_stale_uid");
    browse.err(&["click", "999"], "cave_unknown_uid");
    browse.err(&["click", "Nowhere at all"], "cave_target_not_found");
    browse.err(&["click", "css=[["], "cave_invalid_arguments");
    browse.err(&["fill", &uid(&view, "link", "Skip"), "text"], "cave_wrong_element");
    browse.err(&["uncheck", "Yes"], "cave_wrong_element");
    assert_eq!(browse.eval("window.clicked"), "undefined");
}

#[test]
fn a_cover_is_named_with_its_way_out_and_a_placeholder_is_none() {
    let (_site, browse, view) = open(
        "<div style=position:relative><input id=city aria-label=City><span style='position:absolute;inset:0'>Type a city</span></div>
         <button onclick='ask.showModal()'>Open</button><button>Buy</button>
         <dialog id=ask>We use cookies <a href=#p>Policy</a> <button onclick='ask.close()'>Accept all</button></dialog>",
    );
    browse.ok(&["fill", "City", "Oslo"]);
    assert_eq!(browse.eval("city.value"), "Oslo");
    browse.ok(&["click", "Open"]);
    let refusal = browse.err(&["click", &uid(&view, "button", "Buy")], "cave_element_covered");
    assert_has(&refusal, "We use cookies");
    assert_has(refusal.lines().nth(1).unwrap(), "button \"Accept all\"");
    browse.ok(&["click", &uid(&refusal, "button", "Accept all")]);
    browse.ok(&["click", &uid(&view, "button", "Buy")]);
}

#[test]
fn a_cover_that_comes_with_the_pointer_gets_no_click() {
    let (_site, browse, _) = open(
        "<button onclick='hit = `button`' onpointerenter='trap.hidden = false'>Pay</button>
         <div id=trap hidden onclick='hit = `trap`' style='position:fixed;inset:0'>Offer</div>",
    );
    browse.err(&["click", "Pay"], "cave_element_covered");
    assert_eq!(browse.eval("window.hit"), "undefined");
}

/// No script follows the pointer here, so the move and the press are sent together.
#[test]
fn a_cover_that_a_style_brings_with_the_pointer_gets_no_click() {
    let (_site, browse, _) = open(
        "<style>#trap { display: none; position: absolute; inset: 0 } #box:hover #trap { display: block }</style>
         <div id=box style=position:relative><button onclick='hit = `button`'>Pay</button>
         <div id=trap onclick='hit = `trap`' onmousedown='hit = `trap`'>Offer</div></div>",
    );
    browse.err(&["click", "Pay"], "cave_element_covered");
    assert_eq!(browse.eval("window.hit"), "undefined");
}

#[test]
fn a_button_that_is_pushed_away_between_press_and_release_is_an_error() {
    let (_site, browse, _) = open(
        "<input aria-label=Name onblur='warning.hidden = false'><p id=warning hidden style=height:60px>Too short</p>
         <div><button onclick='saved = true'>Save</button></div>",
    );
    browse.ok(&["fill", "Name", "x"]);
    assert_has(&browse.err(&["click", "Save"], "cave_input_missed"), "Too short");
    assert_eq!(browse.eval("window.saved"), "undefined");
    browse.ok(&["click", "Save"]);
    assert_eq!(browse.eval("window.saved"), "true");
}

#[test]
fn a_name_waits_and_several_need_narrowing() {
    let row = |id: &str| format!("<tr><td>{id}<td><button onclick='picked = `{id}`'>More</button>");
    let (_site, browse, _) = open(&format!("<table><tr><th>Order<th>Action{}{}</table>", row("ORD-1"), row("ORD-2")));
    let refusal = browse.err(&["click", "more"], "cave_ambiguous_target");
    assert_eq!(refusal.matches("] button \"More\"").count(), 2, "{refusal}");
    browse.ok(&["click", "More", "--in", "ORD-2"]);
    assert_eq!(browse.eval("picked"), "ORD-2");
    browse.ok(&["click", "css=button", "--in", "ORD-1"]);
    assert_eq!(browse.eval("picked"), "ORD-1");
    browse.eval("setTimeout(() => document.body.innerHTML += '<button onclick=this.remove()>Late:</button>', 500)");
    assert_verdict(&browse.ok(&["click", "late", "--timeout", "20s"]), "changed");
}

#[test]
fn a_uid_dies_with_its_record_and_not_with_a_clock() {
    let (_site, browse, view) = open(
        "<ul><li><b id=who>Ada Finch</b> <span id=age>1</span> s ago <button onclick='deleted = who.textContent'>Delete</button>
         <li><b>Bo Wren</b> 9 s ago <button>Delete</button></ul>
         <button onclick='this.textContent = this.textContent === `Play` ? `Pause` : `Play`'>Play</button>
         <script>setInterval(() => age.textContent++, 50)</script>",
    );
    let (delete, play) = (uid(&view, "button", "Delete"), uid(&view, "button", "Play"));
    assert_eq!(browse.ok(&["click", &delete]).trim(), "unchanged");
    assert_has(&browse.ok(&["click", &play]), &format!("[{play}] button \"Pause\""));
    browse.ok(&["click", &play]);

    browse.eval("who.textContent = 'Cy Stone'");
    let refusal = browse.err(&["click", &delete], "cave_stale_uid");
    assert_has(&refusal, "Cy Stone");
    assert_ne!(uid(&refusal, "button", "Delete"), delete);
    browse.eval("who.textContent = 'Ada Finch'; deleted = 'nobody'");
    browse.err(&["click", &delete], "cave_stale_uid");
    assert_eq!(browse.eval("deleted"), "nobody");
}

#[test]
fn a_control_that_was_drawn_anew_keeps_its_uid_under_the_same_heading_only() {
    let (_site, browse, view) = open(
        "<h1 id=folder>Inbox</h1><ul id=list onclick='hit = event.target.parentNode.firstChild.data'>
         <li>Choir rota <button>Open</button><li>Tax letter <button>Open</button></ul>",
    );
    let first = uid(&view, "button", "Open");
    browse.eval("list.innerHTML = '<li>Lost keys <button>Open</button>' + list.innerHTML");
    browse.ok(&["click", &first]);
    assert_eq!(browse.eval("hit").trim(), "Choir rota");

    browse.eval("folder.textContent = 'Spam'; list.innerHTML += ''");
    assert_has(&browse.err(&["click", &first], "cave_stale_uid"), "\"Open\" in \"Choir rota\"");
}

/// `show` keeps the nodes and writes other texts into them, as a list that is keyed by position does.
const REUSED_ROWS: &str = "<ul id=list onclick='hit = event.target.parentNode.querySelector(`i`).textContent'>
    <li><b>Passenger 1</b> <i>Ada Finch</i> <button>Remove</button>
    <li><b>Passenger 2</b> <i>Bo Wren</i> <button>Remove</button>
    <li><b>Passenger 3</b> <i>Cy Stone</i> <button>Remove</button></ul>
    <script>show = (...names) => list.querySelectorAll('i').forEach((who, at) => who.textContent = names[at])</script>";

#[test]
fn a_position_is_no_key() {
    let (_site, browse, view) = open(REUSED_ROWS);
    browse.eval("show('Di Marsh', 'Bo Wren', 'Cy Stone')");
    browse.err(&["click", &uid(&view, "button", "Remove")], "cave_stale_uid");
    assert_eq!(browse.eval("window.hit"), "undefined");
}

#[test]
fn a_uid_follows_its_record_to_other_nodes() {
    let (_site, browse, view) = open(&REUSED_ROWS.replace(|c: char| c.is_ascii_digit(), ""));
    browse.eval("show('Cy Stone', 'Bo Wren', 'Ada Finch')");
    browse.ok(&["click", &uid(&view, "button", "Remove")]);
    assert_eq!(browse.eval("hit"), "Ada Finch");
}

#[test]
fn a_row_that_our_own_scrolling_recycles_is_not_clicked() {
    let (_site, browse, view) = open(
        "<div style=height:3000px></div><button id=row onclick='hit = this.textContent'>Void 501</button>
         <script>onscroll = () => row.textContent = 'Void 777'</script>",
    );
    browse.err(&["click", &uid(&view, "button", "Void 501")], "cave_stale_uid");
    assert_eq!(browse.eval("window.hit"), "undefined");
}

#[test]
fn a_uid_from_before_a_navigation_is_refused_on_any_site() {
    let page = "<button onclick='this.remove()'>Confirm</button>";
    let (site, browse, view) = open_on(Site::new().page("/next", page), page);
    let mut old = uid(&view, "button", "Confirm");
    for url in [site.url("/next"), site.cross_url("/next"), site.url("/")] {
        let view = browse.ok(&[&url]);
        browse.err(&["click", &old], "cave_stale_uid");
        old = uid(&view, "button", "Confirm");
    }
    browse.ok(&["back"]);
    browse.ok(&["forward"]);
    browse.err(&["click", &old], "cave_stale_uid");
}

#[test]
fn a_fourth_useless_click_is_refused() {
    let (_site, browse, _) = open("<button onclick='window.clicks = (window.clicks ?? 0) + 1'>Export</button>");
    for _ in 0..2 {
        assert_idle(&browse.ok(&["click", "Export"]), "Export");
    }
    assert_has(&browse.ok(&["click", "1"]), "3 times in a row");
    browse.ok(&["snapshot"]);
    browse.err(&["click", "Export"], "cave_no_progress");
    assert_verdict(&browse.ok(&["click", "Export", "--force"]), "unchanged");
    assert_eq!(browse.eval("clicks"), "4");
}

#[test]
fn a_uid_outlives_a_menu_that_opens_beside_it() {
    let (_site, browse, view) = open(
        "<nav><a href=/code>Code</a></nav><h1>Files</h1>
         <div><button role=menu onclick='items.hidden = false'>Add file<span id=items hidden></span></button>
         <button onclick='clicked = true'>Code</button></div>
         <script>items.innerHTML = [...'ABCDEFGH'].map((kind) => `<i role=menuitem>Kind ${kind}</i>`).join('')</script>",
    );
    let report = browse.ok(&["click", &uid(&view, "menu", "Add file")]);
    assert_has(&report, "Kind H");
    assert!(!report.contains("new uid"), "{report}");
    browse.ok(&["click", &uid(&view, "button", "Code")]);
    assert_eq!(browse.eval("clicked"), "true");
}
