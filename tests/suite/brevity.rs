//! What views and reports leave out, and what they keep, so that a task takes few calls and few tokens.

use browse_tests::{assert_has, assert_lacks};

use crate::support::open;

fn parts(count: usize) -> String {
    let row = |nth: usize| {
        format!(
            "<tr><td><a href=/p/{nth}>Part {nth:02}</a><td>Bin {nth}<td><button onclick='document.title=`edit {nth}`'>Edit</button>
             <button>Copy</button> | <button {}>Delete</button>",
            if nth == 3 { "disabled" } else { "" }
        )
    };
    format!("<table><tr><th>Part<th>Bin<th>Actions{}</table>", (1..=count).map(row).collect::<String>())
}

#[test]
fn buttons_that_every_row_has_are_said_once_and_reached_by_the_row() {
    let (_site, browse, view) = open(&parts(14));
    assert_has(&view, "… each row has (--in <row>): button \"Edit\" button \"Copy\" button \"Delete\"\n");
    assert_eq!(view.matches("\"Edit\"").count(), 1, "{view}");
    assert_has(&view, "link \"Part 14\"|Bin 14|\n");
    assert_has(&view, "button \"Delete\" disabled");
    browse.ok(&["click", "Edit", "--in", "Part 09"]);
    assert_eq!(browse.eval("document.title"), "edit 9");

    for whole in [&["snapshot", "--full"][..], &["snapshot", "--json"]] {
        assert!(browse.ok(whole).matches("Edit").count() >= 14);
    }
    for one in [&["snapshot", "--rows", "5"][..], &["snapshot", "Part 05"], &["snapshot", "--in", "Part 05"]] {
        assert_has(&browse.ok(one), "] button \"Edit\"");
    }
    assert_has(&browse.ok(&["snapshot", "--rows", "6-14"]), "each row has");
}

#[test]
fn a_short_list_keeps_its_buttons() {
    let (_site, _browse, view) = open(&parts(4));
    assert_eq!(view.matches("] button \"Edit\"").count(), 4, "{view}");
}

#[test]
fn initials_beside_their_name_and_doubled_names_are_dropped() {
    let (_site, browse, view) = open(
        "<style>.a{display:inline-block;width:30px;height:30px;border-radius:50%;background:teal}</style>
         <p><span class=a>AK</span> <span>Ada King</span><p>Owner <span class=a>BL</span><p><b>US</b> <span>United States</span>
         <p><button onclick='this.remove()'><span style='position:absolute;clip:rect(0 0 0 0)'>Theme</span> <span>Theme</span></button>
         <a href=/b>Bora Bora</a><div style='cursor:pointer' onclick=''>Inbox</div>",
    );
    assert_lacks(&view, "AK");
    for kept in ["Ada King", "BL", "US United States", "button \"Theme\"", "link \"Bora Bora\"", "clickable \"Inbox\""]
    {
        assert_has(&view, kept);
    }
    browse.ok(&["hover", "clickable \"Inbox\""]);
    browse.ok(&["hover", "generic \"Inbox\""]);
    assert_has(&browse.ok(&["click", "Theme Theme"]), "changed");
}

#[test]
fn a_header_with_a_search_box_is_no_token_field() {
    let (_site, _browse, view) = open(
        "<div style='display:flex;border:1px solid;height:50px'><div><button aria-label=Menu>≡</button><span>Post</span></div>
         <input placeholder='Search mail' style='border:0;background:none'><div><button aria-label=Settings>*</button><span>AJ</span></div></div>",
    );
    assert_has(&view, "textbox \"Search mail\"");
    assert_has(&view, "button \"Settings\"");
}

#[test]
fn a_report_leads_with_its_target_and_cuts_rows_before_a_panel() {
    let (_site, browse, _) = open(
        "<ul id=list></ul><div id=panel></div><button aria-pressed=false onclick='go(this)'>Filters</button><script>
         const draw = (word) => list.innerHTML = Array.from({length: 9}, (_, n) => `<li><a href=/${word}${n}>${word} crate ${n}</a> from the ${word} yard, ${'well packed '.repeat(n)}`).join('');
         draw('Apple');
         function go(button) { button.ariaPressed = true; draw('Quince'); panel.innerHTML = '<label>Lowest price <input></label>' }</script>",
    );
    let report = browse.ok(&["click", "Filters", "--budget", "90"]);
    assert!(report.lines().nth(1).unwrap().ends_with("button \"Filters\" pressed"), "{report}");
    assert_has(&report, "textbox \"Lowest price\"");
}

#[test]
fn when_most_of_the_page_is_new_the_report_is_its_view() {
    let (_site, browse, _) = open(
        "<nav><button onclick='draw([`h3`, `Setting`, `<input>`])'>Settings</button></nav><main id=pane></main><script>
         const draw = ([tag, word, more]) => pane.innerHTML = Array.from({length: 14}, (_, n) => `<${tag}>${word} ${'abcdefghijklmn'[n].repeat(5)}</${tag}>${more}`).join('');
         draw(['p', 'Story', ''])</script>",
    );
    let report = browse.ok(&["click", "Settings"]);
    assert!(report.starts_with("changed\n"), "{report}");
    assert_has(&report, "\n### Setting aaaaa\n");
    assert_lacks(&report, "Story");
    assert_has(&report, "\nccr_");
}

#[test]
fn a_quiet_script_keeps_messages_and_says_which_step_printed_them() {
    let (_site, browse, _) = open(
        "<button onclick='note.textContent=`Give a name first`'>Save</button><p id=note></p>
         <button onclick='pane.innerHTML=`<p>Quarterly outlook</p>` + [1,2,3,4,5].map((n) => `<h2>Part ${n}</h2>`).join(``)'>Open</button>
         <div id=pane></div><button onclick='this.remove()'>Done</button>",
    );
    let output = browse.ok(&["run", "click Save", "click Open", "click Done", "--quiet"]);
    assert_eq!(output, "line 1 (click):\n+ Give a name first\nchanged");
}

#[test]
fn a_drag_does_not_print_what_it_announces_to_screen_readers() {
    let (_site, browse, _) = open(
        "<div id=a style='cursor:grab;padding:20px' role=button>Ash</div><div id=b style='padding:20px' role=button>Elm</div>
         <div id=live role=status style='position:fixed;width:1px;height:1px;overflow:hidden;clip:rect(0 0 0 0)'></div><script>
         let held; a.onpointerdown = () => { held = 1; live.textContent = 'Picked up item Ash' };
         b.onpointermove = () => { if (held) live.textContent = 'Item Ash is over Elm' };
         b.onpointerup = () => { held = 0; b.after(a); live.textContent = 'Item Ash was dropped over Elm' }</script>",
    );
    let report = browse.ok(&["drag", "Ash", "Elm"]);
    assert_has(&report, "button \"Elm\" [1] button \"Ash\"");
    assert_lacks(&report, "Item Ash");
    assert_lacks(&report, "Picked");
}

#[test]
fn an_answer_has_what_it_is_about_and_marks_its_gaps() {
    let keys: String = (1..=5).map(|nth| format!("<p>Robot {nth} <button>Revoke</button></p>")).collect();
    let filler: String =
        (1..=6).map(|nth| format!("<h4>Note {nth}</h4><p>Nothing of interest, number {nth}")).collect();
    let (_site, browse, _) = open(&format!(
        "<a href=/save>Save</a><p>Harbour dues rise in May<p>One<p>Two<p>Three<h5>x</h5><button>Save</button><h2>Access tokens</h2>{keys}<h2>Other</h2>{filler}
         <label>Code <input aria-describedby=help></label><p id=help>Six digits from your authenticator"
    ));
    assert_has(&browse.ok(&["snapshot", "Access tokens"]), "Robot 5");
    assert_has(&browse.ok(&["snapshot", "authenticator"]), "textbox \"Code\"");
    let buttons = browse.ok(&["snapshot", "button \"Save\""]);
    assert_has(&buttons, "button \"Save\"");
    assert_lacks(&buttons, "link");
    assert_has(&browse.ok(&["snapshot", "textbox \"Save\""]), "no match");

    let (_site, browse, _) =
        open(&format!("<p>{0} harbour.{1}<p>{0} harbour again.", "Long words ".repeat(12), "<p>Other".repeat(9)));
    assert_has(&browse.ok(&["snapshot", "harbour"]), "harbour.\n…\nLong");
}

#[test]
fn a_near_miss_offers_the_near_name_and_no_navigation() {
    let (_site, browse, _) = open(
        "<nav><a href=/a>Boards</a><a href=/b>Epics</a></nav><main><button>Add iteration</button><button>Export</button></main>",
    );
    let near = browse.err(&["click", "New iteration"], "cave_target_not_found");
    assert_has(&near, "Add iteration");
    assert_lacks(&near, "Boards");
    assert_has(&browse.err(&["click", "Zebra"], "cave_target_not_found"), "Boards");
}

#[test]
fn a_page_that_has_only_its_logo_or_its_frame_is_not_taken_for_loaded() {
    for shell in
        ["<svg width=40 height=40></svg><div id=app></div>", "<nav><a href=/>Home</a></nav><main id=app></main>"]
    {
        let (_site, _browse, view) = open(&format!(
            "{shell}<script>const worker = new Worker(URL.createObjectURL(new Blob(['setTimeout(() => postMessage(1), 1200)'])));
             worker.onmessage = () => app.textContent = 'Three runs are ready'</script>"
        ));
        assert!(view.contains("Three runs are ready") || view.contains("the page is blank"), "{view}");
    }
}

#[test]
fn set_says_when_a_plain_field_wants_a_choice() {
    let (_site, browse, _) = open(
        "<label>To <input oninput='found.innerHTML=`<li role=option>Atlas Ltd`' onblur='found.innerHTML=``'></label><ul id=found role=listbox></ul>
         <label>Note <input></label>",
    );
    assert_has(&browse.ok(&["set", "To=Atlas", "Note=x"]), "`select` one of \"Atlas Ltd\"");
}

#[test]
fn set_uses_an_editor_that_a_cell_opens_in_a_dialog_with_its_value() {
    let (_site, browse, _) = open(
        "<table><tr><th>Feature<th>Share<tr><td>Sync<td id=cell style='cursor:text' onclick='box.showModal(); entry.value = this.textContent'>81%<tr><td>Chat<td>5%</table>
         <dialog id=box><input id=entry><button onclick='box.close()'>Cancel</button><button onclick='cell.textContent = entry.value; box.close()'>Save</button></dialog>",
    );
    browse.ok(&["set", "Share=86%", "--in", "Sync"]);
    assert_eq!(browse.eval("cell.textContent + box.open"), "86%false");
}

#[test]
fn a_short_table_on_a_large_canvas_is_complete() {
    let (_site, browse, _) =
        open(&format!("<div style='height:500px;overflow:auto'><div style='height:900px'>{}</div></div>", parts(3)));
    assert_eq!(browse.run(&["extract"]).stderr, "");
}

#[test]
fn a_new_page_s_own_text_is_not_told_as_messages() {
    let site = browse_tests::Site::new().page("/", "<a href=/done>Publish</a>").page(
        "/done",
        "<div id=top><p role=status>The page is published</p></div><p>Drafts
         <script>setTimeout(() => document.body.insertAdjacentHTML('beforeend', '<div><h2>Blog</h2><p role=status>3 posts</p></div>'))</script>",
    );
    let browse = browse_tests::Browse::new();
    let output = browse.ok(&["run", &site.url("/"), "click Publish", "snapshot Drafts"]);
    assert_has(&output, "The page is published");
    assert_lacks(&output, "meanwhile");
}

#[test]
fn tokens_that_are_the_input_s_own_siblings_all_count() {
    let (_site, browse, _) = open(
        "<label for=j>Labels</label><div><span class=c>core <button aria-label=Remove>x</button></span><input id=j placeholder='Add tag'></div>
         <script>j.onkeydown = ({key}) => { if (key == 'Enter') { const token = j.previousSibling.cloneNode(true);
         token.firstChild.data = j.value + ' '; j.before(token); j.value = '' } }</script>",
    );
    assert_lacks(&browse.ok(&["set", "Labels+=billing"]), "removed");
    assert_eq!(browse.ok(&["get", "Labels"]), "core,billing");
}

#[test]
fn a_nameless_password_field_is_found_by_its_kind_before_a_link_that_mentions_it() {
    let (_site, browse, _) =
        open("<a href=/7>Password reset link expires</a><div><input type=password id=secret></div>");
    browse.ok(&["set", "password=hush"]);
    assert_eq!(browse.eval("secret.value.length"), "4");
}

#[test]
fn an_editor_that_opens_is_no_message() {
    let (_site, browse, _) = open(
        "<button onclick='pane.innerHTML = `<div><div class=cm-scroller><p aria-hidden=true>1 2</p><div contenteditable>Rent paid</div></div></div>`'>Edit</button><div id=pane></div>",
    );
    assert_lacks(&browse.ok(&["click", "Edit"]), "! appeared");
}

#[test]
fn rows_come_with_the_details_that_stand_under_them() {
    let row = |nth: usize| format!("<tr><td>Entry {nth}<td>Open<td>{nth}.00<tr><td colspan=3>Posted to account {nth}");
    let (_site, browse, _) =
        open(&format!("<table><tr><th>Entry<th>State<th>Sum{}</table>", (1..=6).map(row).collect::<String>()));
    let rows = browse.ok(&["snapshot", "--rows", "1-2"]);
    assert_has(&rows, "Posted to account 1");
    assert_lacks(&rows, "Entry 3");
}

#[test]
fn titles_over_one_row_of_links_are_no_table() {
    let (_site, _browse, view) = open(
        "<div style='display:grid;grid-template-columns:1fr 1fr 1fr'><b>Acme</b><b>Projects</b><b>Account</b>
         <a href=/a>Home</a><a href=/b>All</a><a href=/c>Sign out</a></div>",
    );
    assert_lacks(&view, "table");
    assert_has(&view, "link \"Sign out\"");
}

#[test]
fn a_long_table_in_a_new_dialog_is_cut_before_the_dialog_s_buttons() {
    let rows: String =
        (1..=30).map(|nth| format!("<tr><td>Medicine number {nth}<td>Twice a day<td><input type=checkbox>")).collect();
    let (_site, browse, _) = open(&format!(
        "<button onclick=box.showModal()>Review</button><dialog id=box><table><tr><th>Name<th>Dose<th>Keep{rows}</table><button>Complete</button></dialog>"
    ));
    assert_has(&browse.ok(&["click", "Review", "--budget", "200"]), "button \"Complete\"");
}

#[test]
fn a_drag_still_tells_of_an_alert_that_came_and_went() {
    let (_site, browse, _) = open(
        "<div style='cursor:grab;padding:20px' role=button>Ash</div><div id=b style='padding:20px' role=button>Elm</div><p id=warning role=alert></p>
         <script>b.onpointerup = () => { warning.textContent = 'That list is locked'; setTimeout(() => warning.textContent = '', 150) }</script>",
    );
    assert_has(&browse.ok(&["drag", "Ash", "Elm"]), "That list is locked");
}

#[test]
fn an_alert_that_a_new_page_shows_for_a_moment_is_told_though_the_page_has_its_words() {
    let site = browse_tests::Site::new().page("/", "<a href=/done>Publish</a>").page(
        "/done",
        "<h1>Saved drafts</h1><p>Not published<p id=warning role=alert></p><script>
         setTimeout(() => { warning.textContent = 'Not Saved'; setTimeout(() => warning.textContent = '', 60) }, 20)</script>",
    );
    let browse = browse_tests::Browse::new();
    assert_has(&browse.ok(&["run", &site.url("/"), "click Publish"]), "Not Saved");
}
