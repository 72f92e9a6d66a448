//! What a view shows of a page, within its budget, and how its folds open.

use browse_tests::{Browse, Response, Site, assert_has, assert_lacks};
use browse_view::count_tokens;

/// The view of a page, without its handle.
pub fn open(browse: &Browse, site: &Site, path: &str, flags: &[&str]) -> String {
    without_handle(&browse.ok(&[&[site.url(path).as_str()], flags].concat()))
}

pub fn without_handle(view: &str) -> String {
    view.rsplit_once('\n').map_or("", |(view, _)| view).to_owned()
}

pub fn repeated(count: usize, item: impl Fn(usize) -> String) -> String {
    (1..=count).map(item).collect()
}

/// The flags that the first fold after `marker` says to use.
fn opener<'a>(view: &'a str, marker: &str) -> Vec<&'a str> {
    let rest = &view[view.find(marker).unwrap_or_else(|| panic!("no {marker:?} in:\n{view}"))..];
    let flags = &rest[rest.find("(--").expect("a fold") + 1..];
    flags[..flags.find(')').expect("a closing bracket")].split(' ').collect()
}

#[test]
fn the_headline_views_are_small() {
    let (browse, site) = (Browse::new(), Site::new());
    let tokens = |arguments: &[&str]| count_tokens(&browse.run(arguments).stdout);
    assert!(tokens(&[&site.url("/checkout.html")]) <= 60);
    assert!(tokens(&[&site.url("/orders.html"), "ORD-0173"]) <= 62);
    assert!(tokens(&["snapshot", "--full"]) <= 5800);
    assert_has(&browse.ok(&["snapshot", "--full"]), "ORD-0199|Customer 199|ready|EUR 219.00|[");
}

#[test]
fn text_stays_in_its_sentence_and_is_said_once() {
    let site = Site::new().page(
        "/",
        "<title>Notes</title><h1>Notes</h1>
        <p>Read <em>the</em> <a href=/rules>rules</a>, then <span id=x>si</span>gn. 10<sup>2</sup> is <del>99</del> 100.
        <div style=display:flex><span>Left</span><span>Right</span></div>
        <dl><dt>Weight<dd>3 kg</dl>
        <ul><li>Tea<ul><li>Green</ul><li><img alt=Cake src=x> Cake</ul>
        <table role=presentation><tr><td>One<td>Two</table>
        <pre>if a:\n  b()</pre>",
    );
    let expected = "# Notes\nRead the [1] link \"rules\", then sign. 10^2 is ~~99~~ 100.\nLeft · Right\nWeight: 3 kg\n\
        Tea\n Green\nCake\nOne · Two\nif a:\n  b()";
    assert_eq!(open(&Browse::new(), &site, "/", &[]), expected);
}

#[test]
fn styles_that_carry_meaning_show() {
    let site = Site::new().page(
        "/",
        "<p><span style=text-decoration:line-through>£9</span> £7<p>Inbox<span style=margin-left:6px>3</span>
        <p>Java<b>Script</b><p style=opacity:0>Saved",
    );
    assert_eq!(open(&Browse::new(), &site, "/", &[]), "~~£9~~ £7\nInbox 3\nJavaScript\nSaved (invisible)");
}

#[test]
fn fields_show_their_values_and_states() {
    let site = Site::new().page(
        "/",
        "<label>Mail <input required aria-invalid=true aria-describedby=e value=x></label><p id=e>Not an address</p>
        <label>Secret <input type=password value=hunter2></label>
        <label>Sum <input type=number step=any value=328.72></label>
        <label>Day <input type=date value=2031-03-09></label>
        <label><input type=checkbox checked> Gift</label>
        <label>Scan <input type=file></label>
        <div contenteditable aria-label=Note><p>Dear <b>Ada</b></p></div>
        <select aria-label=Size><option>S<option disabled>M<option selected>L</select>
        <details><summary>More</summary>Hidden</details>",
    );
    let expected = r#"[1] textbox "Mail" = "x" required invalid
Not an address
[2] textbox "Secret" (password) filled
[3] spinbutton "Sum" = "328.72"
[4] textbox "Day" = "2031-03-09" (date)
[5] checkbox "Gift" checked
[6] button "Scan" (file)
[7] textbox "Note" = "Dear Ada"
[8] combobox "Size" = "L" (S|M (disabled)|L)
[9] button "More" collapsed"#;
    let browse = Browse::new();
    assert_eq!(open(&browse, &site, "/", &[]), expected);
    let json = browse.json(&["snapshot"]).to_string();
    assert!(!json.contains("hunter2") && !json.contains('•'), "{json}");
}

#[test]
fn tables_keep_their_columns() {
    let site = Site::new().page(
        "/",
        "<table><tr><th aria-sort=descending>Year<th>Film<th>Note</table>
        <div style=overflow:auto><table><tr><td rowspan=2>1993<td>A|B<td><p>one<p>two
        <tr><td><td>late<tr><td colspan=2>none<td>end</table></div>",
    );
    let expected = "table 3 rows\nYear (sorted descending)|Film|Note\n1993|A\\|B|one · two\n1993||late\nnone||end";
    assert_eq!(open(&Browse::new(), &site, "/", &[]), expected);
}

#[test]
fn clickables_get_one_uid_and_lose_no_text() {
    let site = Site::new().page(
        "/",
        "<div id=root><div style=cursor:pointer><div onclick=void(0)>Leek soup</div></div>
        <p>Or <span style=cursor:pointer>skip</span> it
        <div style=cursor:pointer><h2>Plum tart</h2><p>Baked daily, with plums from the orchard behind the old mill</div>
        <div onclick=void(0)><p>Stew <button>Order</button></div></div>
        <script>root.addEventListener('click', () => {})</script>",
    );
    let view = open(&Browse::new(), &site, "/", &[]);
    assert_eq!(view.matches("] ").count(), 4, "{view}");
    for part in
        ["[1] clickable \"Leek soup\"", "Or [2] clickable \"skip\" it", "[3] clickable \"Plum tart\"", "old mill"]
    {
        assert_has(&view, part);
    }
}

#[test]
fn a_long_page_keeps_what_matters_and_each_fold_opens() {
    let page = format!(
        "<nav aria-label=Site>{}</nav><main><h1>Stock</h1><label>Filter <input></label>
        <table><tr><th>Part<th>Count{}</table><a href=?2>Next</a>
        <h2>Terms</h2>{}<h2>Returns</h2><p>Within a month.<p role=alert>Stock is low</main>",
        repeated(60, |n| format!("<a href=/{n}>Aisle {n}</a> ")),
        repeated(300, |n| format!("<tr><td>P-{n}<td>{}", n * 3)),
        repeated(200, |n| format!("<p>Clause {n} says a good deal about very little, at some length.")),
    );
    let (browse, site) = (Browse::new(), Site::new().page("/", &page));
    let view = browse.ok(&[&site.url("/")]);
    assert!(count_tokens(&view) < 1500);
    assert!(view.starts_with("alert \"Stock is low\"\n"), "{view}");
    for part in ["navigation \"Site\" … 60 links", "textbox \"Filter\"", "P-1|3", "link \"Next\"", "## Returns"] {
        assert_has(&view, part);
    }
    let opened = |marker| browse.ok(&[&["snapshot"], &opener(&view, marker)[..]].concat());
    assert_has(&opened("navigation"), "link \"Aisle 60\"");
    assert_has(&opened("more rows"), "P-11|33");
    let rest = opened("Clause 1 ");
    assert_lacks(&rest, "Clause 1 ");
    assert_has(&rest, "Clause 100 ");
    let rows = without_handle(&browse.ok(&["snapshot", "--rows", "90-91"]));
    assert_eq!(rows, "table rows 90-91 of 300\nPart|Count\nP-90|270\nP-91|273");
    assert_has(&browse.ok(&["snapshot", "--rows", "last"]), "P-300|900");
    assert_has(&browse.ok(&["snapshot", "--in", "Returns"]), "## Returns\nWithin a month.");
    for budget in [40, 200] {
        assert!(count_tokens(&browse.run(&["snapshot", "--budget", &budget.to_string()]).stdout) <= budget);
    }
}

#[test]
fn a_header_that_the_previous_page_showed_is_folded() {
    let header = format!("<header>{}</header>", repeated(8, |n| format!("<a href=/{n}>Dept {n}</a> ")));
    let site = Site::new().page("/a", &format!("{header}<h1>A</h1>")).page("/b", &format!("{header}<h1>B</h1>"));
    let browse = Browse::new();
    assert_has(&open(&browse, &site, "/a", &[]), "Dept 8");
    assert_has(&browse.ok(&["snapshot"]), "Dept 8");
    assert_eq!(open(&browse, &site, "/b", &[]), "banner … 8 links as before (--in 9)\n# B");
    assert_has(&browse.ok(&["snapshot", "--in", "9"]), "Dept 8");
}

#[test]
fn a_modal_is_all_that_shows() {
    let site = Site::new().page(
        "/",
        "<h1>Files</h1><button>Delete</button>
        <div role=dialog aria-modal=true aria-label=Sure?><p>It cannot be undone.</p><button>Delete</button></div>",
    );
    let browse = Browse::new();
    let dialog = "dialog \"Sure?\":\n It cannot be undone.\n [2] button \"Delete\"";
    let covers = "! a modal dialog is open, and covers: # Files [1] button \"Delete\"";
    assert_eq!(open(&browse, &site, "/", &[]), format!("{covers}\n{dialog}"));
    browse.eval("document.querySelector('h1').outerHTML += '<p>A file'.repeat(20)");
    let view = browse.ok(&["snapshot"]);
    assert_has(&view, &format!("! a modal dialog is open; 22 lines behind it left out (--full)\n{dialog}"));
    assert_has(&browse.ok(&["snapshot", "--full"]), "# Files");
}

#[test]
fn errors_and_walls_are_named() {
    let form = "<label>User <input></label><label>Password <input type=password></label><button>Sign in</button>";
    let article = repeated(30, |_| "<p>An article that anyone may read, with a box for members beside it.".into());
    let site = Site::new()
        .respond("/gone", Response::html("<h1>Gone</h1>").status(410))
        .page("/wall", form)
        .page("/open", &format!("{form}{article}"))
        .page("/check", "<h1>Verify you are human</h1>");
    let browse = Browse::new();
    assert_has(&open(&browse, &site, "/gone", &[]), "! HTTP 410");
    assert_has(&open(&browse, &site, "/wall", &[]), "! sign-in wall");
    assert_lacks(&open(&browse, &site, "/open", &[]), "! ");
    assert_has(&open(&browse, &site, "/check", &[]), "! captcha");
}

#[test]
fn closing_a_modal_reports_only_what_it_did_to_the_page() {
    let site = Site::new().page(
        "/",
        "<h1>Guests</h1><ul><li>Ada<li id=bo>Bo<li>Cy</ul><button onclick=sure.showModal()>Remove</button>
        <dialog id=sure aria-label=Sure?><button onclick='bo.remove(); sure.close()'>Yes</button></dialog>",
    );
    let browse = Browse::new();
    open(&browse, &site, "/", &[]);
    assert_eq!(browse.ok(&["click", "Remove"]), "changed\n+ dialog \"Sure?\":\n+ [2] button \"Yes\"");
    assert_eq!(browse.ok(&["click", "Yes"]), "changed\n- dialog \"Sure?\"\n- Bo");
}

#[test]
fn a_drop_zone_is_not_named_by_what_lies_in_it() {
    let site =
        Site::new().page("/", "<h2>To do</h2><ul ondrop=void(0)><li draggable=true>Ash<li draggable=true>Elm</ul>");
    let expected =
        "## To do\n[1] list \"To do\" dropzone\n[2] listitem \"Ash\" draggable\n[3] listitem \"Elm\" draggable";
    assert_eq!(open(&Browse::new(), &site, "/", &[]), expected);
}

#[test]
fn widgets_give_uids_to_their_parts_and_a_data_grid_does_not() {
    let site = Site::new().page(
        "/",
        "<select aria-label=Days multiple><option selected>Mon<option>Tue</select>
        <div role=listbox tabindex=0 aria-label=Fruit aria-invalid=false><div role=option>Pear</div></div>
        <ul role=tree><li role=treeitem aria-expanded=true><span>src</span><ul role=group><li role=treeitem>a.rs</ul></ul>
        <div role=grid><div role=row aria-selected=true><div role=gridcell tabindex=-1>Ada</div><div role=gridcell tabindex=-1>4</div></div></div>
        <p><input aria-label=Weight> required</p>",
    );
    let expected = r#"[1] listbox "Days" = "Mon" (Mon|Tue) multiple
listbox "Fruit":
 [2] option "Pear"
[3] treeitem "src" expanded
 [4] treeitem "a.rs"
grid 1 row
Ada|4 (row selected)
[5] textbox "Weight" · required"#;
    assert_eq!(open(&Browse::new(), &site, "/", &[]), expected);
}

#[test]
fn fallback_content_that_has_no_style_does_not_hang_the_scan() {
    let inside = "<source src=a.ogg><span style='position:relative'>Old browser</span>";
    let (_site, _browse, view) = crate::support::open(&format!(
        "<h1>Anthem</h1><audio controls>{inside}</audio><video>{inside}</video><meter>{inside}</meter>"
    ));
    assert_has(&view, "# Anthem");
}
