//! Fields and the text around them: labels, errors and what is required.

use browse_tests::{Browse, Site, assert_has, assert_lacks};

use crate::views::{open, repeated};

#[test]
fn an_empty_required_control_is_invalid_only_after_a_try() {
    let site = Site::new().page(
        "/",
        "<form><select required aria-label=Plan><option value=''>None<option>Pro</select>
        <p><input type=checkbox required aria-label=Terms><p><input type=radio name=r required aria-label=Post>
        <p><button>Save</button></form>",
    );
    let browse = Browse::new();
    let view = open(&browse, &site, "/", &[]);
    assert_lacks(&view, "invalid");
    assert_eq!(view.matches(" required").count(), 3, "{view}");
    browse.run(&["click", "Save"]);
    assert_has(&browse.ok(&["snapshot"]), "(None|Pro) required invalid");
}

#[test]
fn an_invalid_field_moves_with_its_label_and_error() {
    let prose = repeated(200, |n| format!("<p>Paragraph {n} says little, and takes some room to say it.</p>"));
    let site = Site::new().page(
        "/",
        &format!(
            "<h1>User</h1><p>Mind the following.</p><ul><li>Be brief<li>Be kind</ul>{prose}<h2>Dates</h2>
            <ul><li>Enter a valid date.</ul><div><label>Last login:</label>
            <p>Date: <input aria-invalid=true> Time: <input aria-invalid=true></p></div><h2>End</h2>"
        ),
    );
    let browse = Browse::new();
    let view = open(&browse, &site, "/", &[]);
    assert!(view.starts_with("Enter a valid date.\nLast login:\n[1] textbox \"Date\""), "{view}");
    assert_has(&view, "## Dates … moved to the top");
    assert_has(&browse.ok(&["snapshot", "error"]), "Enter a valid date.\nLast login:\n[1] textbox \"Date\"");
    assert_has(&browse.ok(&["snapshot", "mind"]), "Be brief\nBe kind");
}

#[test]
fn a_nameless_field_goes_by_the_text_beside_it() {
    let row =
        |name: &str| format!("<tr><td><div>{name}</div><div>string</div><td><select><option>fast<option>safe</select>");
    let site = Site::new().page(
        "/",
        &format!(
            "<table>{}{}</table><h2>Dates</h2><p>Start date: <input> Start time: <input>",
            row("kind"),
            row("mode")
        ),
    );
    let browse = Browse::new();
    open(&browse, &site, "/", &[]);
    browse.ok(&["select", "mode", "safe"]);
    let view = browse.ok(&["snapshot"]);
    assert_has(&view, "[1] combobox \"kind\" = \"fast\"");
    assert_has(&view, "[2] combobox \"mode\" = \"safe\"");
    let refusal = browse.run(&["fill", "Start", "1"]).stderr;
    assert_has(&refusal, "Start date");
    assert_has(&refusal, "Start time");
}

#[test]
fn a_picture_does_not_repeat_the_text_before_it() {
    let site = Site::new().page(
        "/",
        "<table><tr><th>User<th>Staff<tr><td>Ada<td><img alt=False src=x><tr><td>Bo<td>True <img alt=True src=x></table>",
    );
    let view = open(&Browse::new(), &site, "/", &[]);
    assert_eq!((view.matches("False").count(), view.matches("True").count()), (1, 1), "{view}");
}

#[test]
fn a_control_with_a_name_of_its_own_is_not_placed_by_its_neighbour() {
    let site = Site::new().page(
        "/",
        "<p><button>Open</button> <button>Close</button><p><button>Cut</button> <button>Paste</button>
        <p><button id=p disabled>Publish</button> <button onclick='p.disabled=false'>Unlock</button>",
    );
    let browse = Browse::new();
    open(&browse, &site, "/", &[]);
    let said = browse.ok(&["click", "Unlock"]);
    assert_has(&said, "button \"Publish\" enabled");
    assert_lacks(&said, "enabled in");
}

#[test]
fn a_refused_form_names_the_fields_that_it_misses() {
    let site = Site::new().page(
        "/",
        "<form><p><input required aria-label=Name value=Ada><p><input required aria-label=Town>
        <p><textarea required aria-label=Story></textarea><p><button>Save</button></form>",
    );
    let browse = Browse::new();
    assert_lacks(&open(&browse, &site, "/", &[]), "invalid");
    let report = browse.ok(&["click", "Save"]);
    assert_has(&report, "textbox \"Town\" required invalid");
    assert_has(&report, "textbox \"Story\" required invalid");
    assert_lacks(&report, "Name");
}

#[test]
fn a_value_keeps_its_indents() {
    let site = Site::new().page("/", "<textarea aria-label=Code>if ready:\n    go()\n\tstop()</textarea>");
    assert_has(&open(&Browse::new(), &site, "/", &[]), r#"= "if ready:\n    go()\n\tstop()""#);
}

#[test]
fn a_field_keeps_its_uid_when_its_error_goes() {
    let field = |name: &str| {
        format!(
            "<div><label for={name}>{name}</label><div><input id={name} aria-invalid=true aria-describedby={name}-why
             oninput='this.ariaInvalid = false; this.nextSibling.remove()'><div id={name}-why>{name} is needed</div></div></div>"
        )
    };
    let count = "<input role=spinbutton aria-label=Count>";
    let site =
        Site::new().page("/", &format!("<form>{}</form>{count}", ["Name", "Town", "Street"].map(field).concat()));
    let browse = Browse::new();
    assert_lacks(&open(&browse, &site, "/", &[]), "= \"0\"");
    assert_has(&browse.ok(&["fill", "1", "Ada"]), "[1] textbox \"Name\" = \"Ada\"");
}

#[test]
fn drawn_sliders_and_stand_ins_take_what_their_fields_would() {
    let site = Site::new().page(
        "/",
        "<div role=slider tabindex=0 aria-label=Volume aria-valuenow=10 style='height: 20px'
          onkeydown='this.ariaValueNow = Math.min(+this.ariaValueNow + (event.key === `ArrowUp` ? 5 : -5), 50)'></div>
         <label for=story>Story</label><textarea id=story hidden></textarea>
         <div><button>Bold</button><div id=editor contenteditable></div></div>",
    );
    let browse = Browse::new();
    open(&browse, &site, "/", &[]);
    assert_eq!(browse.ok(&["fill", "Volume", "35"]), "changed\n~ [1] slider \"Volume\" = \"35\"");
    assert_has(&browse.not_kept(&["fill", "Volume", "70"]), "the page kept \"50\"");
    browse.ok(&["fill", "Story", "Once"]);
    assert_eq!(browse.eval("editor.textContent"), "Once");
}

#[test]
fn a_label_leads_past_a_list_to_the_box_that_takes_text() {
    let row = |name: &str| format!("<tr><th>{name}<td><select><option>none<option>sum</select><td><input id={name}>");
    let site = Site::new().page("/", &format!("<table>{}{}</table>", row("title"), row("price")));
    let browse = Browse::new();
    open(&browse, &site, "/", &[]);
    browse.ok(&["fill", "price", "99"]);
    assert_eq!(browse.eval("price.value"), "99");
}

#[test]
fn a_nameless_opener_goes_by_its_role() {
    let site = Site::new().page(
        "/",
        "<div role=combobox tabindex=0 aria-expanded=false aria-controls=more>Label</div><p id=more hidden>Archived ones",
    );
    assert_has(&open(&Browse::new(), &site, "/", &["archived"]), "hidden until that combobox is clicked");
}
