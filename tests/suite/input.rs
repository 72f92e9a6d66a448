//! Each kind of input, judged by what the page received.

use browse_tests::{Browse, Site, assert_has, assert_lacks, uid};

use crate::support::{assert_idle, assert_verdict, open};

#[test]
fn the_checkout_form_is_filled_saved_and_verified() {
    let (site, browse) = (Site::new(), Browse::new());
    let view = browse.ok(&[&site.url("/checkout.html")]);
    browse.ok(&["act", &uid(&view, "textbox", "Email"), "fill", "ada@example.com"]);
    browse.ok(&["select", &uid(&view, "combobox", "Plan"), "Pro"]);
    let report = browse.ok(&["act", &uid(&view, "button", "Save order"), "click"]);
    assert_eq!(report.trim(), "changed\n~ status \"Saved ada@example.com pro\"");
    assert_eq!(browse.eval("outcome.textContent"), "Saved ada@example.com pro");
}

#[test]
fn pointer_actions_are_trusted_and_sent_once() {
    let (_site, browse, _) = open(
        "<button id=b>Go</button><nav id=menu>More <a href=#x style=display:none>Secret</a></nav>
         <style>nav:hover a { display: inline !important }</style>
         <script>seen = []; for (const type of ['click', 'dblclick', 'contextmenu'])
           b.addEventListener(type, (event) => { event.preventDefault(); seen.push(type + event.isTrusted) })</script>",
    );
    for (verb, events) in
        [("click", "clicktrue"), ("dblclick", "clicktrue,clicktrue,dblclicktrue"), ("rightclick", "contextmenutrue")]
    {
        browse.ok(&[verb, "css=#b"]);
        assert_eq!(browse.eval("seen.splice(0).join()"), events);
    }
    assert_has(&browse.ok(&["hover", "More"]), "link \"Secret\"");
    browse.ok(&["click", "Secret"]);
    assert_eq!(browse.eval("location.hash"), "#x");
    let point = browse.eval("(({ x, y }) => `xy=${x + 5},${y + 5}`)(b.getBoundingClientRect())");
    browse.ok(&["click", &point]);
    assert_eq!(browse.eval("seen.join()"), "clicktrue");
}

#[test]
fn a_card_is_not_clicked_on_the_button_inside_it() {
    let (_site, browse, _) = open(
        "<div id=card onclick='hit = event.target.localName' style='width:200px;height:60px;display:grid;place-items:center'>
         <button style='width:120px'>Delete</button></div>",
    );
    browse.ok(&["click", "css=#card"]);
    assert_eq!(browse.eval("hit"), "div");
}

#[test]
fn every_kind_of_field_takes_its_value() {
    let cases = [
        ("date", "1999-12-31"),
        ("time", "00:05"),
        ("time", "17:30"),
        ("datetime-local", "2031-03-09T12:45"),
        ("month", "2031-11"),
        ("week", "2031-W07"),
        ("number", "-328.72"),
        ("range", "73"),
        ("color", "#ff8800"),
        ("email", "a@b.c"),
    ];
    let fields: String =
        cases.iter().enumerate().map(|(n, (kind, _))| format!("<input id=f{n} type={kind}>")).collect();
    let (_site, browse, _) = open(&format!("{fields}<textarea id=notes>old</textarea>"));
    for (n, (kind, value)) in cases.iter().enumerate() {
        assert_lacks(&browse.ok(&["fill", &format!("css=#f{n}"), value]), "kept");
        assert_eq!(browse.eval(&format!("f{n}.value")), *value, "{kind}");
    }
    assert_has(&browse.err(&["fill", "css=#f0", "31/12/2000"], "cave_invalid_arguments"), "2031-03-09");
    browse.err(&["fill", "css=#f6", "many"], "cave_invalid_arguments");
    assert_eq!(browse.eval("[f0.value, f6.value].join()"), "1999-12-31,-328.72");
    browse.ok(&["fill", "css=#f0", "2000-02-29"]);
    browse.ok(&["clear", "css=#f1"]);
    browse.ok(&["type", "css=#f9", "om"]);
    browse.ok(&["fill", "css=#notes", "one\ntwo \"');alert(1)//"]);
    assert_eq!(
        browse.eval("[f0.value, f1.value, f9.value, notes.value].join()"),
        "2000-02-29,,a@b.com,one\ntwo \"');alert(1)//"
    );
}

#[test]
fn what_the_page_kept_is_said_and_a_password_is_not() {
    let (_site, browse, _) = open(
        "<label>Pin <input maxlength=4></label><label>Password <input id=secret type=password value=first></label>
         <label>Locked <input type=checkbox onclick='return false'></label>
         <label>Plan <select onchange='this.selectedIndex = 0'><option>Free<option>Pro</select></label>
         <button onclick='secret.type = `text`'>Show</button>",
    );
    assert_has(&browse.not_kept(&["fill", "Pin", "123456"]), "the page kept \"1234\"");
    assert_has(&browse.not_kept(&["check", "Locked"]), "the page kept it unchecked");
    assert_has(&browse.not_kept(&["select", "Plan", "Pro"]), "the page kept \"Free\"");
    let filled = browse.ok(&["fill", "Password", "hunter2"]);
    assert_verdict(&filled, "changed");
    let shown = browse.ok(&["click", "Show"]);
    assert_lacks(&format!("{filled}{shown}{}", browse.ok(&["snapshot", "--json"])), "hunter2");
    assert_eq!(browse.eval("secret.value"), "hunter2");
}

#[test]
fn typing_follows_a_mask_and_a_focus_that_moves_late() {
    let (_site, browse, _) = open(
        r"<input id=phone aria-label=Phone oninput='this.value = this.value.replace(/\D/g, ``).replace(/^(\d{3})(\d)/, `($1) $2`)'>
         <p id=code><input aria-label=First maxlength=1><input maxlength=1><input maxlength=1></p>
         <form onsubmit='sent = q.value; q.value = ``; return false'><input name=q aria-label=Search></form>
         <script>code.oninput = ({ target }) => setTimeout(() => target.nextSibling?.focus(), 10)</script>",
    );
    browse.ok(&["type", "Phone", "5551234"]);
    browse.ok(&["type", "First", "407"]);
    assert_lacks(&browse.ok(&["fill", "Search", "owls", "--submit"]), "kept");
    assert_eq!(
        browse.eval("[phone.value, ...[...code.children].map((box) => box.value), sent].join()"),
        "(555) 1234,4,0,7,owls"
    );
}

#[test]
fn a_select_changes_once_and_lists_its_options_on_a_miss() {
    let (_site, browse, _) = open(
        "<select aria-label=City oninput='changes.push(this.value)'><option disabled selected>Choose<optgroup label=US>
         <option value=bos>Boston<option hidden>Gone<option disabled>Dallas<option value=ny>New York</optgroup><option>Oslo</select>
         <select id=tags aria-label=Tags multiple><option selected>Red<option>Green<option>Blue</select>
         <input id=fruit aria-label=Fruit list=fruits><datalist id=fruits><option>Apple<option>Pear</datalist>
         <script>changes = []</script>",
    );
    browse.ok(&["select", "Fruit", "pear"]);
    assert_eq!(browse.eval("fruit.value"), "Pear");
    browse.ok(&["select", "City", "New", "York"]);
    browse.ok(&["select", "City", "bos"]);
    assert_verdict(&browse.ok(&["select", "City", "Boston"]), "unchanged");
    assert_has(&browse.err(&["select", "City", "Paris"], "cave_option_not_found"), "\"Oslo\"");
    browse.err(&["select", "City", "Dallas"], "cave_element_disabled");
    browse.ok(&["select", "Tags", "Green", "Blue"]);
    assert_eq!(
        browse.eval("[changes, [...tags.selectedOptions].map((option) => option.text)].join()"),
        "ny,bos,Green,Blue"
    );
}

#[test]
fn keys_chords_and_focus() {
    let (_site, browse, _) = open(
        "<input id=a aria-label=First value=text><input aria-label=Second><div style=height:3000px></div>
         <script>keys = []; onkeydown = (event) => keys.push([event.key, event.code, event.ctrlKey, event.shiftKey].join(' '))</script>",
    );
    assert_verdict(&browse.ok(&["press", "PageDown"]), "changed");
    assert_verdict(&browse.ok(&["focus", "First"]), "changed");
    browse.ok(&["press", "ControlOrMeta+a"]);
    browse.ok(&["press", "Backspace"]);
    browse.ok(&["press", "Control+Shift+k"]);
    assert_eq!(browse.eval("[a.value, keys.at(-1)].join()"), ",K KeyK true true");
    assert_has(&browse.ok(&["press", "Tab"]), "\"Second\"");
    browse.err(&["press", "Hyper"], "cave_invalid_arguments");
}

#[test]
fn scrolling_that_was_asked_for_is_a_change_and_ours_is_not() {
    let (_site, browse, _) = open(
        "<div id=list role=region aria-label=List style='height:100px;overflow:auto'><p style=height:900px>Long</div>
         <div style=height:3000px></div><button>Far</button>",
    );
    assert_verdict(&browse.ok(&["scroll", "up"]), "unchanged");
    assert_has(&browse.ok(&["scroll", "List", "down", "50"]), "~ scrolled to 6%");
    assert_has(&browse.ok(&["scroll", "down", "300"]), "scrolled");
    assert_eq!(browse.eval("[list.scrollTop, scrollY].join()"), "50,300");
    assert_idle(&browse.ok(&["click", "Far"]), "Far");
    assert_has(&browse.ok(&["scroll", "top"]), "the start");
    assert_verdict(&browse.ok(&["scroll", "Far"]), "changed");
}
