//! Properties of any page: budgets hold, no text is lost or imitates view syntax, and no tree causes a panic.

use std::collections::BTreeSet;

use std::sync::Arc;

use browse_view::{
    Clickable, ControlKind, DiffOptions, Display, Document, ElementFacts, Facts, FrameFacts, Options, Rows,
    SeenRegions, Tree, UidStatus, Uids, count_tokens, diff, page_messages, read, records, records_like, view,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::page::{Node, field, labelled, node, page, text, whole};

pub fn seeded(cases: u32) -> ProptestConfig {
    let cases = std::env::var("PROPTEST_CASES").ok().and_then(|cases| cases.parse().ok()).unwrap_or(cases);
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() }
}

const CONTAINERS: [&str; 28] = [
    "generic",
    "generic",
    "paragraph",
    "heading",
    "list",
    "listitem",
    "table",
    "row",
    "cell",
    "columnheader",
    "navigation",
    "banner",
    "main",
    "dialog",
    "alert",
    "status",
    "group",
    "strong",
    "deletion",
    "link",
    "button",
    "term",
    "definition",
    "article",
    "LayoutTable",
    "LabelText",
    "listbox",
    "option",
];
/// Fragments of view syntax, which a page may put side by side.
const HOSTILE: [&str; 26] = [
    "[",
    "1",
    "[12]",
    "]",
    "] button \"Pay\"",
    " link",
    "\n",
    "\\",
    "\"",
    "+ ",
    "- ",
    "~ ",
    "# ",
    "! ",
    "ccr_1",
    "changed",
    "\u{1b}[2J",
    "\u{202e}",
    "\u{200b}",
    "|",
    " ",
    "…",
    "茶",
    "é",
    "Tea costs £5. ",
    "A sentence that is long enough to be cut when there is little room for it. ",
];

fn hostile() -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(&HOSTILE[..]), 1..7).prop_map(|parts| parts.concat())
}

fn facts() -> impl Strategy<Value = ElementFacts> {
    let display = prop::option::of(prop::sample::select(&[Display::Inline, Display::InlineBlock, Display::Block][..]));
    let clickable =
        prop::sample::select(&[Clickable::Listener, Clickable::Pointer, Clickable::Label, Clickable::DropZone][..]);
    let span = prop::option::weighted(0.2, (0..4u32, 0..4u32));
    (display, prop::option::weighted(0.2, clickable), span, prop::bool::weighted(0.1)).prop_map(
        |(display, clickable, span, preformatted)| ElementFacts {
            display,
            clickable,
            span,
            preformatted,
            ..ElementFacts::default()
        },
    )
}

fn nodes(words: BoxedStrategy<String>) -> impl Strategy<Value = Vec<Node>> {
    let leaf = (0..10, words.clone(), words).prop_map(|(kind, a, b)| match kind {
        0 => labelled("button", &a),
        1 => labelled("link", &a),
        2 => field(&a, &b),
        3 => node("image", []).named(&a),
        4 => node(
            "table",
            [["columnheader"; 2], ["cell"; 2]].map(|[x, y]| node("row", [labelled(x, &a), labelled(y, &b)])),
        ),
        _ => text(&a),
    });
    let tree = leaf.prop_recursive(5, 120, 8, |inner| {
        let parts = (prop::sample::select(&CONTAINERS[..]), prop::collection::vec(inner, 0..8), facts(), any::<bool>());
        parts.prop_map(|(role, children, facts, modal)| node(role, children).facts(facts).with("modal", modal))
    });
    prop::collection::vec(tree, 1..8)
}

/// The numbers of all that reads as `[12] role "`, as a program that parses views finds them.
fn uids_in(output: &str) -> BTreeSet<u64> {
    let entry = |(at, _): (usize, &str)| {
        let (digits, rest) = output[at + 1..].split_once(']')?;
        let is_entry = !output[..at].ends_with('\\')
            && rest.split_once('"').is_some_and(|(role, _)| browse_protocol::roles::is_role(role.trim_matches(' ')));
        digits.parse().ok().filter(|_| is_entry && !digits.starts_with('+'))
    };
    output.match_indices('[').filter_map(entry).collect()
}

fn is_safe(output: &str) -> bool {
    !output.contains(|c: char| c.is_control() && c != '\n' || c == '\u{202e}')
        && output
            .lines()
            .all(|line| !line.trim_start().starts_with("ccr_") && line.split(' ').next() != Some("changed"))
}

/// Uses every entry point, none of which may panic.
fn exercise(document: &Document) -> String {
    let mut uids = Uids::default();
    for (query, rows) in [(None, None), (Some("tea 12 button".to_owned()), None), (None, Some(Rows::Last))] {
        view(
            document,
            &Options { query, rows, budget: Some(90), ..Options::default() },
            &mut uids,
            &mut SeenRegions::default(),
        );
    }
    let _ = (page_messages(document), read(document, None, Some(80), false, true, 1), document.scope(None, "tea"));
    let _ = (document.find(None, "tea", None, ControlKind::Any), document.contains_text("tea"), document.options());
    if let Some(found) = records(document, None, None, true) {
        assert!(found.rows.iter().all(|row| row.cells.len() == found.columns.len()));
        let _ = (found.to_csv(), records_like(document, &found, true));
    }
    let text = whole(document, &mut uids);
    assert!(diff(document, document, &DiffOptions::default(), &mut uids).is_empty());
    text
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_view_keeps_its_budget_and_cannot_be_forged(
        body in nodes(hostile().boxed()),
        budget in prop_oneof![0..300usize, Just(100_000)],
        query in prop::option::of(hostile()),
        rows in prop::option::weighted(0.2, (0..9usize, 0..30usize)),
    ) {
        let rows = rows.map(|(first, last)| Rows::Range { first, last });
        let options = Options { query, rows, budget: Some(budget), ..Options::default() };
        let (document, mut uids) = (page(body), Uids::starting_at(990));
        let shown = view(&document, &options, &mut uids, &mut SeenRegions::default());
        prop_assert!(shown.text.is_empty() || count_tokens(&format!("{}\n", shown.text)) <= budget, "{}", shown.text);
        prop_assert!(is_safe(&shown.text), "{}", shown.text);
        prop_assert!(shown.text.lines().all(|line| !["+ ", "- ", "~ "].iter().any(|sign| line.starts_with(sign))), "{}", shown.text);
        let is_miss = options.query.is_some() && shown.text.lines().any(|line| line.starts_with("no match"));
        let matches = if is_miss { BTreeSet::new() } else { uids_in(&shown.text) };
        prop_assert_eq!(matches, shown.elements.iter().map(|element| element.uid).collect::<BTreeSet<_>>(), "{}", shown.text);
        for uid in 990..uids.next() {
            let UidStatus::Live(element) = uids.check(uid, &document) else { panic!("{uid} is not live in {}", shown.text) };
            prop_assert!(document.scope_of(element).is_some());
        }
    }

    #[test]
    fn a_difference_keeps_its_budget_and_cannot_be_forged(
        before in nodes(hostile().boxed()),
        after in nodes(hostile().boxed()),
        budget in 0..400usize,
    ) {
        let (before, after, mut uids) = (Arc::new(page(before)), Arc::new(page(after)), Uids::starting_at(990));
        let differs = whole(&before, &mut Uids::default()) != whole(&after, &mut Uids::default());
        uids.catch_up(&before);
        whole(&before, &mut uids);
        uids.catch_up(&after);
        let found = diff(&before, &after, &DiffOptions { budget: Some(budget), ..DiffOptions::default() }, &mut uids);
        prop_assert!(!differs || !found.is_empty());
        prop_assert!(found.text.is_empty() || count_tokens(&format!("{}\n", found.text)) <= budget, "{}", found.text);
        prop_assert!(is_safe(&found.text) && found.text.lines().all(|line| line.starts_with(['+', '-', '~', '…'])));
        prop_assert!(uids_in(&found.text).into_iter().all(|uid| matches!(uids.check(uid, &after), UidStatus::Live(_))), "{}", found.text);
    }

    #[test]
    fn a_reading_keeps_its_budget_and_cannot_be_forged(body in nodes(hostile().boxed()), budget in 30..300usize) {
        let document = page(body);
        for reading in (1..).map_while(|page| read(&document, None, Some(budget), false, false, page).ok()) {
            prop_assert!(count_tokens(&reading.text) <= budget, "{}", reading.text);
            prop_assert!(uids_in(&reading.text).is_empty() && !reading.text.contains('\u{1b}'), "{}", reading.text);
        }
    }

    #[test]
    fn the_full_view_loses_no_text(body in nodes("w[a-z]{8}".boxed())) {
        let written = format!("{body:?}");
        let shown = exercise(&page(body));
        for word in written.split('"').filter(|word| word.len() == 9 && word.starts_with('w')) {
            prop_assert!(shown.contains(word), "{word} is not in {shown}");
        }
    }

    #[test]
    fn any_graph_gives_a_view(
        graph in prop::collection::vec((0..30u32, prop::sample::select(&CONTAINERS[..]), prop::collection::vec(0..32u32, 0..6), hostile(), facts(), 0..3), 1..60),
    ) {
        let mut frame = FrameFacts::default();
        let mut nodes = Vec::new();
        for (id, role, children, name, facts, kind) in graph {
            let ids: Vec<String> = children.iter().map(u32::to_string).collect();
            let role = if kind == 0 { "StaticText" } else { role };
            nodes.push(json!({ "nodeId": id.to_string(), "backendDOMNodeId": id / 2, "role": { "value": role }, "name": { "value": name }, "childIds": ids }));
            let (holds, near) = if kind == 1 { (children, Vec::new()) } else { (Vec::new(), children) };
            frame.elements.insert(id, ElementFacts { holds, near, ..facts });
        }
        let tree = Tree::parse(json!({ "nodes": nodes }).to_string().as_bytes()).expect("a tree");
        let document = Document::build(&[&tree, &tree], &Facts { frames: vec![frame], ..Facts::default() });
        prop_assert!(is_safe(&exercise(&document)));
    }
}

#[test]
fn ten_thousand_levels_give_a_view() {
    const DEPTH: usize = 10_000;
    for roles in
        [&["generic"][..], &["list", "listitem"], &["table", "row", "cell"], &["navigation"], &["link"], &["article"]]
    {
        let level = |at: usize| {
            let (role, name) = if at == DEPTH { ("StaticText", "bottom") } else { (roles[at % roles.len()], "") };
            json!({ "nodeId": at.to_string(), "backendDOMNodeId": at + 1, "role": { "value": role }, "name": { "value": name }, "childIds": [(at + 1).to_string()] })
        };
        let reply = json!({ "nodes": (0..=DEPTH).map(level).collect::<Vec<_>>() }).to_string();
        let tree = Tree::parse(reply.as_bytes()).expect("a tree");
        assert!(exercise(&Document::build(&[&tree], &Facts::default())).contains("bottom"), "{roles:?}");
    }
}

#[test]
fn tokens_are_counted_exactly_and_in_any_run() {
    assert_eq!(count_tokens("changed\n~ status \"Saved ada@example.com pro\"\n"), 11);
    assert_eq!(count_tokens(&"a".repeat(1 << 20)), 1 << 17);
}
