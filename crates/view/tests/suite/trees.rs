//! Reading replies, splicing parts into them, and joining frames.

use browse_view::{Document, ElementId, Facts, FrameFacts, MissingFrame, Tree, Uids, matching_nodes};

use crate::page::{Node, button, labelled, node, paragraph, table, whole};

fn shown(tree: &Tree) -> String {
    whole(&Document::build(&[tree], &Facts::default()), &mut Uids::default())
}

fn root(body: impl IntoIterator<Item = Node>) -> Node {
    node("RootWebArea", body)
}

#[test]
fn lone_surrogates_and_unknown_values_are_read() {
    let reply = br#"{"nodes":[{"nodeId":"1","role":{"value":"Novel"},"childIds":["2","2","9"],"later":[1]},
        {"nodeId":"2","parentId":"1","role":{"value":"StaticText"},"name":{"value":"a\ud83d b\ud83c\udf51\u001b"},
         "properties":[{"name":"level","value":{"value":{"odd":true}}}]}]}"#;
    assert_eq!(shown(&Tree::parse(reply).expect("a tree")), "a\u{fffd} b🍑");
    for broken in [&b"{}"[..], br#"{"nodes":[]}"#, b"{\"nodes\":[\xff]}", &reply[..90]] {
        assert!(Tree::parse(broken).is_err());
    }
}

#[test]
fn a_part_is_read_again_from_where_names_stop_depending_on_it() {
    let mut tree = root([table("Id", &["A-1", "A-2"]).id(10), paragraph("End")]).tree();
    // The table is 10, its header row 11 to 15, and the first row 16 with its first text at 18.
    assert_eq!(tree.reread_root(&[99, 18, 17, 16, 10]), Some((16, 6)));
    assert_eq!(tree.reread_root(&[99, 1]), None);
    let row = node("row", [labelled("cell", "B-1").id(80)]).id(16);
    tree.replace(16, &row.reply().0).expect("a splice");
    assert_eq!(shown(&tree), "table 2 rows\nId|Action\nB-1\nA-2|[1] button \"Delete\"\nEnd");
    assert!(tree.contains(80) && !tree.contains(18));
}

#[test]
fn a_doubtful_part_is_refused_and_changes_nothing() {
    let mut tree = root([paragraph("One").id(10), paragraph("Two").id(20)]).tree();
    let orphaned =
        br#"{"nodes":[{"nodeId":"10","backendDOMNodeId":10,"role":{"value":"paragraph"},"childIds":["77"]}]}"#;
    let moved_in = node("paragraph", [paragraph("Two").id(20)]).id(10).reply().0;
    for reply in [&orphaned[..], &moved_in, &button("One").id(10).reply().0, &paragraph("One").id(30).reply().0] {
        assert!(tree.replace(10, reply).is_err());
    }
    assert_eq!(shown(&tree), "One\nTwo");
}

#[test]
fn frames_stand_in_place_and_unread_ones_are_named() {
    let top = root([button("Pay"), node("Iframe", []).named("Card").id(50), paragraph("End")]).tree();
    let owner = Some(ElementId { document: 7, node: 50, part: 0 });
    let facts = Facts {
        frames: vec![
            FrameFacts { document: 7, ..FrameFacts::default() },
            FrameFacts { document: 8, owner, ..FrameFacts::default() },
        ],
        missing: vec![MissingFrame { owner: None, url: "http://ads/".into(), reason: "did not answer".into() }],
        status: None,
    };
    let document = Document::build(&[&top, &root([button("Pay")]).tree()], &facts);
    let expected = "! frame \"http://ads/\" not read: did not answer\n[1] button \"Pay\"\niframe \"Card\":\n [2] button \"Pay\"\nEnd";
    assert_eq!(whole(&document, &mut Uids::default()), expected);
}

#[test]
fn matching_nodes_are_given_as_they_were_written() {
    let wanted = r#"{"nodeId":"2", "role":{"value":"button"},"name":{"value":"Caf\u00e9 \ud83d"}}"#;
    let reply = format!(r#"{{"nodes":[{{"nodeId":"1","name":{{"value":"cafe"}}}},{wanted}]}}"#);
    assert_eq!(matching_nodes(reply.as_bytes(), "CAFE button").expect("nodes"), format!("[{wanted}]"));
    assert_eq!(matching_nodes(reply.as_bytes(), "tea").expect("nodes"), "[]");
}
