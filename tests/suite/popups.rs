//! Lists and menus that open over the page, and boxes that listen for all that they hold.

use browse_tests::{assert_has, assert_lacks, uid};

use crate::support::open;

/// As the list opens, all else is hidden from the tree. It stays open until Escape.
const HIDING_LIST: &str = "<main id=rest><h1>Loans</h1><button>Quote</button>
    <i onclick='0' style='display: block; height: 20px'></i><label><input type=checkbox> Insured</label></main>
    <input role=combobox aria-label=Tags aria-expanded=false aria-controls=list id=box readonly>
    <div id=pop hidden><div id=list role=listbox><div role=option>new</div><div role=option>vip</div></div>
    <button>Dismiss</button></div>
    <script>const show = (open) => [pop.hidden, rest.ariaHidden, box.ariaExpanded] = [!open, open, open];
    box.onclick = () => show(true); onkeydown = ({ key }) => key === 'Escape' && show(false);
    list.onmousedown = () => false; list.onclick = ({ target }) => box.value = target.textContent</script>";

#[test]
fn a_list_that_hides_the_page_says_so() {
    let (_site, browse, _) = open(HIDING_LIST);
    let report = browse.ok(&["click", "Tags"]);
    assert_has(&report, "option \"vip\"");
    assert_lacks(&report, "\n- ");
    let view = browse.ok(&["snapshot"]);
    assert_has(&view, "! an open listbox hides the rest of the page");
    assert_lacks(&view, "clickable");
    assert_lacks(&view, "checkbox");
    assert_has(&browse.err(&["click", "Quote", "--timeout", "500ms"], "cave_target_not_found"), "press Escape");
    assert_lacks(&browse.ok(&["press", "Escape"]), "Quote");
}

#[test]
fn select_closes_the_list_that_it_opened() {
    let (_site, browse, _) = open(HIDING_LIST);
    assert_has(&browse.ok(&["select", "Tags", "vip"]), "= \"vip\"");
    assert_eq!(browse.eval("pop.hidden"), "true");
}

#[test]
fn a_text_in_a_listening_box_is_hit_itself() {
    let (_site, browse, _) = open(
        "<ul style='height: 500px' ondrop='0' ondblclick='opened = event.target.textContent'><li>notes.txt<li>app.py</ul>
         <div style='height: 200px; cursor: pointer' onclick='opened = event.target.textContent'><p>Left<p>Right</div>",
    );
    for (action, name) in [("dblclick", "app.py"), ("dblclick", "notes.txt"), ("click", "Left")] {
        browse.ok(&[action, name]);
        assert_eq!(browse.eval("opened"), name);
    }
}

#[test]
fn the_items_of_a_menu_are_not_one_anothers_record() {
    let (_site, browse, _) = open(
        "<div><p>Files<p><button onclick='pop.hidden = false'>More</button></div>
         <div id=pop hidden><ul role=menu><li role=menuitem>Paste<li role=menuitem>New file</ul></div>",
    );
    let report = browse.ok(&["click", "More"]);
    assert_has(&report, "menuitem \"Paste\"");
    assert_lacks(&report, " in \"");
}

#[test]
fn select_passes_over_a_decoy_and_scrolls_a_virtual_list() {
    let (_site, browse, view) = open(
        "<input role=combobox aria-label=City aria-expanded=false autocomplete=new-password id=box readonly>
         <div id=pop hidden><div role=listbox style='width: 0; height: 0; overflow: hidden'><div role=option>City 0</div></div>
         <div id=area style='height: 240px; overflow: auto'><div id=rows style='height: 1800px; position: relative'></div></div></div>
         <script>area.onscroll = () => { const first = Math.floor(area.scrollTop / 30); rows.innerHTML = '';
           for (let n = first; n < Math.min(first + 9, 60); n++)
             rows.innerHTML += `<div style='position: absolute; top: ${30 * n}px; height: 30px; cursor: pointer'>City ${n}</div>` };
         const show = (open) => { [pop.hidden, box.ariaExpanded] = [!open, open]; area.onscroll() };
         box.onclick = () => show(true); onkeydown = () => show(false);
         onclick = ({ target }) => target.parentElement === rows && (box.value = target.textContent, show(false))</script>",
    );
    assert_lacks(&view, "password");
    for city in ["City 47", "City 0"] {
        assert_has(&browse.ok(&["select", "City", city]), &format!("= \"{city}\""));
    }
    assert_has(&browse.err(&["select", "City", "Atlantis"], "cave_option_not_found"), "and 35 more");
}

#[test]
fn a_list_that_shows_only_when_open_that_it_takes_several() {
    let (_site, browse, _) = open(
        "<div role=combobox tabindex=0 aria-label=Tags aria-expanded=false id=box>none</div>
         <div id=list role=listbox aria-multiselectable=true hidden><p role=option>red<p role=option>green<p role=option>blue</div>
         <script>const show = (open) => [list.hidden, box.ariaExpanded] = [!open, open];
         box.onclick = () => show(true); onkeydown = () => show(false);
         list.onclick = ({ target }) => { target.ariaSelected = target.ariaSelected !== 'true';
           box.textContent = [...list.querySelectorAll('[aria-selected=true]')].map((each) => each.textContent) }</script>",
    );
    browse.ok(&["select", "Tags", "red", "blue"]);
    assert_has(&browse.ok(&["select", "Tags", "red", "green"]), "= \"red,green,blue\"");
}

#[test]
fn a_dialogs_shade_and_focus_traps_are_not_the_page() {
    let (_site, browse, _) = open(
        "<main id=rest><h1>Team</h1><button onclick='show(true)'>Leave</button></main>
         <div id=pop hidden><div onclick=0 style='height: 50px'></div><div tabindex=0></div>
         <div role=dialog><button onclick='show(false)'>Stay</button></div><div tabindex=0></div></div>
         <script>const show = (open) => { document.activeElement.blur(); [pop.hidden, rest.ariaHidden] = [!open, open] }</script>",
    );
    let report = browse.ok(&["click", "Leave"]);
    assert_lacks(&report, "Team");
    assert_eq!(report.matches("clickable").count(), 1, "{report}");
    assert_eq!(browse.ok(&["click", "Stay"]), "changed\n- dialog");
}

#[test]
fn a_whole_text_beats_the_middle_of_a_controls_name() {
    let (_site, browse, _) =
        open("<p>age</p><button>Next page</button><script>onclick = ({ target }) => hit = target.textContent</script>");
    browse.ok(&["click", "age"]);
    assert_eq!(browse.eval("hit"), "age");
}

#[test]
fn a_uid_outlives_being_hidden_behind_a_menu() {
    let (_site, browse, view) = open(
        "<p><button id=more onclick='show(true)'>Options</button></p>
         <div id=pop role=menu aria-labelledby=more hidden><p role=menuitem onclick='show(false)'>Edit</div>
         <script>const show = (open) => { more.blur(); [pop.hidden, more.parentElement.ariaHidden] = [!open, open] }</script>",
    );
    let options = uid(&view, "button", "Options");
    for _ in 0..2 {
        browse.ok(&["click", &options]);
        browse.ok(&["click", "Edit"]);
    }
    assert_eq!(uid(&browse.ok(&["snapshot"]), "button", "Options"), options);
}

#[test]
fn an_input_that_lets_the_pointer_through_is_reached_by_its_wrapper() {
    let (_site, browse, _) = open(
        "<div onclick='opened = true'><select hidden></select><input role=combobox aria-label=State style='pointer-events: none'></div>",
    );
    browse.ok(&["click", "combobox \"State\""]);
    assert_eq!(browse.eval("opened"), "true");
}

#[test]
fn an_option_that_is_only_highlighted_is_still_clicked() {
    let (_site, browse, _) = open(
        "<div role=combobox tabindex=0 aria-label=Tags aria-expanded=false id=box>none</div>
         <div id=list role=listbox aria-multiselectable=true hidden><p role=option aria-selected=true>red<p role=option>blue</div>
         <script>const show = (open) => [list.hidden, box.ariaExpanded] = [!open, open];
         box.onclick = () => show(true); onkeydown = () => show(false);
         list.onclick = ({ target }) => box.textContent = target.textContent</script>",
    );
    assert_has(&browse.ok(&["select", "Tags", "red"]), "= \"red\"");
}
