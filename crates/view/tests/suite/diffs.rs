//! What a difference says.

use std::sync::Arc;

use browse_view::{Canvas, CanvasText, DiffOptions, ElementFacts, ElementId, Uids, count_tokens, diff};

use crate::page::{Node, button, field, labelled, list, node, page, paragraph, table, text, whole};

fn between(before: Vec<Node>, after: Vec<Node>, options: &DiffOptions) -> browse_view::Diff {
    let (before, after, mut uids) = (Arc::new(page(before)), Arc::new(page(after)), Uids::default());
    uids.catch_up(&before);
    whole(&before, &mut uids);
    uids.catch_up(&after);
    diff(&before, &after, options, &mut uids)
}

fn said(before: Node, after: Node) -> String {
    between(vec![before], vec![after], &DiffOptions::default()).text
}

fn group(children: impl IntoIterator<Item = Node>) -> Node {
    node("generic", children)
}

#[test]
fn a_replaced_text_is_altered_and_an_equal_one_is_nothing() {
    let status = |words, id| node("status", [text(words)]).id(id);
    assert_eq!(said(status("Ready", 50), status("Saved", 60)), "~ status \"Saved\"");
    assert_eq!(said(status("Ready", 50), status("Ready", 60)), "");
}

#[test]
fn a_control_shows_its_new_value_or_state() {
    assert_eq!(said(field("Mail", ""), field("Mail", "a@b.c")), "~ [1] textbox \"Mail\" = \"a@b.c\"");
    assert_eq!(said(field("Mail", "a"), field("Mail", "")), "~ [1] textbox \"Mail\" empty");
    let gift = |state| node("checkbox", []).named("Gift").with("checked", state);
    assert_eq!(said(gift("true"), gift("false")), "~ [1] checkbox \"Gift\" unchecked");
}

#[test]
fn a_change_names_its_record() {
    let orders = |status: &str| table("Order|Status", &["A-1|ready", &format!("A-2|{status}")]);
    let found = between(vec![orders("ready")], vec![orders("sent")], &DiffOptions::default());
    assert_eq!(found.text, "~ Status: \"sent\" in \"A-2\"");
    let change = &found.changes[0];
    assert_eq!(
        [&change.old, &change.new, &change.record].map(Option::as_deref),
        [Some("ready"), Some("sent"), Some("A-2")]
    );
    let card = |title, stock| group([labelled("heading", title), paragraph(stock), button("Buy")]);
    let shop = |a, b| group([card("Kettle", a), card("Whisk", b)]);
    assert_eq!(
        said(shop("In stock", "Sold out"), shop("Sold out", "In stock")),
        "~ Sold out in \"Kettle\"\n~ In stock in \"Whisk\""
    );
}

#[test]
fn a_deleted_item_is_the_one_that_is_gone_whichever_node_went() {
    assert_eq!(said(list(&["Ada", "Bo", "Cy"]), list(&["Ada", "Cy"])), "- Bo button \"Delete\"");
}

#[test]
fn a_redraw_is_a_change_only_if_it_ends_a_uid_or_has_a_new_order() {
    assert_eq!(said(button("Go").id(50), button("Go").id(60)), "");
    let twins = |id| list(&["Ada", "Ada"]).id(id);
    assert_eq!(said(twins(50), twins(60)), "… stale uids 1-2");
    let items = |order: [(&str, u32); 3]| node("list", order.map(|(words, id)| node("listitem", [text(words)]).id(id)));
    let (a, b, c) = (("Ada", 50), ("Bo", 60), ("Cy", 70));
    assert_eq!(said(items([a, b, c]), items([b, c, a])), "~ Ada (moved to place 3)");
}

#[test]
fn a_clock_is_no_change_but_its_neighbour_is() {
    let line = |time, state| vec![node("paragraph", [text(time).id(50), text(state)])];
    let options = DiffOptions { ignore: vec![ElementId { document: 0, node: 50, part: 0 }], ..DiffOptions::default() };
    assert!(between(line("10:00", " on"), line("10:01", " on"), &options).is_empty());
    assert_eq!(between(line("10:00", " on"), line("10:01", " off"), &options).text, "~ 10:01 off");
}

#[test]
fn focus_counts_only_when_asked() {
    let pair = |first: bool| vec![button("A").with("focused", first), button("B").with("focused", !first)];
    assert!(between(pair(true), pair(false), &DiffOptions::default()).is_empty());
    let options = DiffOptions { focus: true, ..DiffOptions::default() };
    assert_eq!(between(pair(true), pair(false), &options).text, "~ [2] button \"B\" focused");
}

#[test]
fn over_budget_messages_come_first_and_the_rest_is_counted() {
    let rows = node("list", (0..300).map(|n| node("listitem", [text(&format!("Result {n}"))])));
    let options = DiffOptions { budget: Some(60), ..DiffOptions::default() };
    let found = between(vec![], vec![rows, node("alert", [text("Partial results")])], &options);
    assert!(found.text.starts_with("+ alert \"Partial results\"\n+ Result 0\n"), "{}", found.text);
    assert!(found.text.contains(" added") && count_tokens(&found.text) < 60);
}

#[test]
fn a_native_modal_has_not_removed_the_page() {
    let dialog = node("dialog", [button("Yes")]).named("Sure?").with("modal", true).id(50);
    assert_eq!(said(list(&["Ada", "Bo"]), dialog), "+ dialog \"Sure?\":\n+ [3] button \"Yes\"");
}

#[test]
fn canvas_text_keeps_its_uid_as_it_moves() {
    let chart = |texts: &[(&str, f32, f32)]| {
        let text = |&(text, x, y): &(&str, f32, f32)| CanvasText {
            text: text.into(),
            x,
            y,
            width: 30.0,
            height: 10.0,
            ..CanvasText::default()
        };
        let canvas = Some(Canvas { opaque: false, texts: texts.iter().map(text).collect() });
        node("Canvas", []).facts(ElementFacts { canvas, ..ElementFacts::default() })
    };
    let before = || chart(&[("Feb", 50.0, 91.0), ("Jan", 0.0, 90.0), ("Rain 12", 0.0, 0.0)]);
    let expected = "canvas:\n [1] text \"Rain 12\"\n [2] text \"Jan\" [3] text \"Feb\"";
    assert_eq!(whole(&page([before()]), &mut Uids::default()), expected);
    let after = chart(&[("Rain 46", 0.0, 0.0), ("Jan", 5.0, 80.0), ("Feb", 55.0, 80.0)]);
    assert_eq!(said(before(), after), "~ [4] text \"Rain 46\"");
}

#[test]
fn stored_pages_are_compared_without_uids() {
    let (before, after) = (page([button("Go").id(50)]), page([button("Go").id(60), button("Stop").id(70)]));
    assert_eq!(
        diff(&before, &after, &DiffOptions::default(), &mut Uids::disabled()).text,
        "~ button \"Go\" button \"Stop\""
    );
}

#[test]
fn a_control_that_never_had_a_uid_gets_no_new_one() {
    let (before, after) = (page(vec![button("Go").id(50)]), page(vec![button("Go").id(60)]));
    assert_eq!(diff(&before, &after, &DiffOptions::default(), &mut Uids::default()).text, "");
}

#[test]
fn a_run_of_added_lines_names_its_record_once() {
    let long = "It has been open since May. ".repeat(12);
    let item = |title: &str, id: u32, more: &[&str]| {
        let texts = [title, &long].into_iter().chain(more.iter().copied());
        let lines = texts.zip(1..).map(|(words, nth)| node("paragraph", [text(words).id(id + 50 + nth)]).id(id + nth));
        node("listitem", lines).id(id)
    };
    let tickets = |more| node("list", [item("Printer", 100, &[]), item("Scanner", 200, more)]);
    let text = said(tickets(&[]), tickets(&["First note", "Second note", "Third note"]));
    assert_eq!((text.lines().count(), text.matches(" in \"Scanner\"").count()), (3, 1), "{text}");
}
