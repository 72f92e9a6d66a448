//! Reading only what has changed never gives a stale answer: two sessions get the same random changes, and the one
//! that may take short cuts must say exactly what the one that reads whole trees says.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use browse_tests::{Browse, Cdp, OtherBrowser, Relay, Site, assert_has, eventually, handle};
use serde_json::json;

/// SplitMix64, so that a failure can be repeated.
struct Random(u64);

impl Random {
    fn below(&mut self, end: u64) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed ^ (mixed >> 31)) % end
    }
}

/// Every kind of change once, in an order that the seed decides.
fn shuffled_kinds(browse: &Browse, random: &mut Random) -> Vec<u64> {
    let mut kinds: Vec<u64> = (0..browse.eval("Object.keys(KINDS).length").parse().unwrap()).collect();
    for last in (1..kinds.len()).rev() {
        kinds.swap(last, random.below(last as u64 + 1) as usize);
    }
    kinds
}

fn without_handle(view: &str) -> &str {
    view.rsplit_once("ccr_").map_or(view, |(text, _)| text)
}

#[test]
fn a_view_equals_that_of_a_fresh_tree() {
    let (site, browse, mut random) = (Site::new(), Browse::new(), Random(7));
    browse.ok(&[&site.url("/changes.html")]);
    let mut outsider = browse.cdp().tab("changes.html");
    for kind in shuffled_kinds(&browse, &mut random) {
        // From outside, so that no command of ours can be what gives the change away.
        if random.below(4) == 0 {
            outsider.call(
                "Input.dispatchMouseEvent",
                json!({ "type": "mouseMoved", "x": 20, "y": 450 + random.below(300) }),
            );
            let quick = browse.ok(&["snapshot", "--full"]);
            assert_eq!(without_handle(&quick), without_handle(&browse.ok(&["snapshot", "--full", "--fresh"])), "hover");
        }
        outsider.call("Runtime.evaluate", json!({ "expression": format!("change({kind}, {})", random.below(1000)) }));
        let quick = browse.ok(&["snapshot", "--full"]);
        assert_eq!(
            without_handle(&quick),
            without_handle(&browse.ok(&["snapshot", "--full", "--fresh"])),
            "kind {kind}"
        );
    }
}

/// No fingerprint holds these properties: only Chrome's count of layout passes gives them away.
#[test]
fn a_rare_style_rule_is_seen() {
    let (site, browse) = (Site::new(), Browse::new());
    let mut last = browse.ok(&[&site.url("/changes.html"), "--full"]);
    let mut outsider = browse.cdp().tab("changes.html");
    for rule in [
        "#quoted::first-letter { text-transform: uppercase }",
        "q { quotes: '<' '>' }",
        "#more::details-content { content-visibility: visible }",
    ] {
        outsider.call("Runtime.evaluate", json!({ "expression": format!("sheet.sheet.insertRule(`{rule}`)") }));
        let quick = browse.ok(&["snapshot", "--full"]);
        let fresh = browse.ok(&["snapshot", "--full", "--fresh"]);
        assert_ne!(without_handle(&fresh), without_handle(&last), "{rule} changed nothing");
        assert_eq!(without_handle(&quick), without_handle(&fresh), "{rule}");
        last = fresh;
    }
}

/// The row that is drawn again explains the layout pass, and reading only that row finds nothing new.
#[test]
fn a_rare_style_rule_beside_a_redrawn_row_is_never_called_unchanged() {
    let (site, browse) = (Site::new(), Browse::new());
    browse.ok(&[&site.url("/changes.html"), "--full"]);
    browse.eval(
        "window.restyle = (to) => {
            sheet.sheet.insertRule(`#quoted::first-letter { text-transform: ${to} }`, sheet.sheet.cssRules.length);
            const text = row(3).cells[0].firstChild;
            text.replaceWith(text.data);
        };
        row(5).querySelector('button').onclick = () => restyle('none')",
    );
    browse.ok(&["snapshot", "--full"]);
    browse.eval("restyle('uppercase')");
    assert_has(&browse.ok(&["diff"]), "Said");
    assert_has(&browse.ok(&["click", "Open 5"]), "said");
}

/// Chrome answers some calls ahead of those queued before them, and a busy page gives it every chance to.
#[test]
fn a_style_edit_on_a_busy_page_is_seen() {
    let (site, browse) = (Site::new(), Browse::new());
    browse.ok(&[&site.url("/changes.html")]);
    let mut outsider = browse.cdp().tab("changes.html");
    for (transform, caption) in [("uppercase", "STOCK"), ("lowercase", "stock"), ("none", "Stock")] {
        for _ in 0..2 {
            browse.ok(&["snapshot", "--full"]);
        }
        let edit = format!(
            "sheet.sheet.insertRule('#caption {{ text-transform: {transform} }}', sheet.sheet.cssRules.length);
            fetch('/{transform}'); for (const end = Date.now() + 400; Date.now() < end;);"
        );
        outsider.send("Runtime.evaluate", json!({ "expression": edit }));
        eventually("the edit was made", || site.hits(&format!("/{transform}")) == 1);
        assert_has(&browse.ok(&["snapshot", "--full"]), &format!("textbox \"{caption}\""));
    }
}

#[test]
fn a_difference_equals_that_of_fresh_trees() {
    let (site, browse, mut random) = (Site::new(), Browse::new(), Random(11));
    let url = site.url("/changes.html");
    browse.ok(&[&url, "--full"]);
    browse.ok(&[&url, "--full", "--session", "whole"]);
    for kind in shuffled_kinds(&browse, &mut random) {
        let next = format!("next = [{kind}, {}]", random.below(1000));
        let hover = format!("css=#rows tr:nth-child({}) td:first-child", 1 + random.below(10));
        let mut steps = vec![vec!["eval", &next], vec!["click", "Go", "--force"]];
        steps.extend((random.below(4) == 0).then(|| vec!["hover", &hover]));
        for step in steps {
            let fresh: &[&str] = if step[0] == "eval" { &[] } else { &["--fresh"] };
            assert_eq!(
                browse.ok(&step),
                browse.ok(&[&step[..], fresh, &["--session", "whole"]].concat()),
                "{next} {step:?}"
            );
        }
    }
    // The tree that all those patches have made, against a whole one.
    assert_eq!(browse.ok(&["diff", "--full"]), browse.ok(&["diff", "--full", "--fresh", "--session", "whole"]));
}

/// A scan passes over the items of a long list that nothing has touched, and these changes touch none.
#[test]
fn a_far_item_of_a_long_list_that_only_a_style_or_a_property_changes_is_reported() {
    let items: String = (0..300).map(|n| format!("<li><input type=checkbox aria-label='Pick {n}'> Item {n}")).collect();
    let changes = [
        ("list.children[200].firstChild.checked = true", "Pick 200"),
        ("list.firstChild.className = `open`", "sold out"),
        ("sheet.sheet.insertRule(`li:nth-child(101) { visibility: hidden }`)", "Item 100"),
    ];
    let buttons: String =
        (0..).zip(changes).map(|(n, (run, _))| format!("<button onclick='{run}'>Go {n}</button>")).collect();
    let page = format!(
        "<style id=sheet>.open ~ li:nth-child(151)::after {{ content: 'sold out' }}</style>{buttons}<ul id=list>{items}</ul>"
    );
    let (site, browse) = (Site::new().page("/", &page), Browse::new());
    browse.ok(&[&site.url("/"), "--full"]);
    for (n, (_, told)) in changes.iter().enumerate() {
        assert_has(&browse.ok(&["click", &format!("Go {n}")]), told);
    }
}

#[test]
fn the_whole_tree_is_read_only_when_it_must_be() {
    let (site, browse) = (Site::new(), Browse::new());
    let first = browse.ok(&[&site.url("/orders.html"), "ORD-0173"]);
    let trees_read = || browse.json(&["status"])["sessions"][0]["whole_trees_read"].as_u64().unwrap();
    assert_eq!(handle(&browse.ok(&["snapshot", "ORD-0042"])), handle(&first));
    assert_has(&browse.ok(&["click", "Review ORD-0173"]), "reviewed");
    assert_eq!(trees_read(), 1);

    let second = browse.ok(&["snapshot", "ORD-0173"]);
    assert_has(&browse.ok(&["recover", &handle(&second)]), "reviewed");
    browse.ok(&["snapshot", "--fresh"]);
    assert_eq!(trees_read(), 3);
}

/// A large page's tree is read before its scan. A relay holds the scan back while the page is changed.
#[test]
fn a_change_between_the_tree_and_the_scan_is_seen() {
    let (site, browse, other) = (Site::new(), Browse::new(), OtherBrowser::start("about:blank"));
    let pending: Arc<Mutex<Option<(Cdp, &str)>>> = Arc::default();
    let (armed, is_after_tree) = (pending.clone(), AtomicBool::new(false));
    let relay = Relay::editing(other.port, move |call| {
        let is_whole_tree = call.contains("getFullAXTree") && !call.contains("depth");
        if is_after_tree.swap(is_whole_tree, Ordering::SeqCst)
            && call.contains(r#""scan""#)
            && let Some((mut outsider, change)) = armed.lock().unwrap().take()
        {
            // The first call lets the tree, which comes over another connection, get ahead.
            for expression in ["0", change] {
                outsider.call("Runtime.evaluate", json!({ "expression": expression }));
            }
        }
        call.to_owned()
    });
    browse.ok(&[&site.url("/changes.html"), "--cdp", &relay.port.to_string()]);
    browse.eval("frame.remove()");
    for change in [
        "row(1).cells[0].firstChild.data = 'Renamed'",
        "row(2).querySelector('[type=checkbox]').indeterminate = true",
        "row(3).querySelector('button').ariaLabel = 'Named'",
        "go.focus()",
        "sheet.sheet.insertRule('#row9 { display: none }')",
    ] {
        *pending.lock().unwrap() = Some((other.cdp().tab("changes.html"), change));
        browse.ok(&["snapshot", "--full", "--fresh"]);
        assert!(pending.lock().unwrap().is_none(), "the tree was not read first");
        let quick = browse.ok(&["snapshot", "--full"]);
        let fresh = browse.ok(&["snapshot", "--full", "--fresh"]);
        assert_eq!(without_handle(&quick), without_handle(&fresh), "{change}");
    }
}

/// Only the scan can make Chrome put such content in the tree.
#[test]
fn the_first_view_of_a_large_page_has_what_is_not_rendered_yet() {
    let filler = "<p style='height: 50px'>Filler</p>".repeat(500);
    let page = format!("{filler}<section style='content-visibility: auto'><button>Far below</button></section>");
    let (site, browse) = (Site::new().page("/", &page), Browse::new());
    assert_has(&browse.ok(&[&site.url("/"), "--full"]), "button \"Far below\"");
}
