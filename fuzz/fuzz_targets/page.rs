//! Two pages, each written as an outline, through to every output. Mutated JSON is rarely a tree; any outline is.
//!
//! `=` parts the pages. A line is a node: its depth in spaces, a letter for its role, pairs of a letter and a digit for
//! its facts and properties, and after `:` its name.
#![no_main]

#[path = "common/outputs.rs"]
mod outputs;

use browse_view::{Clickable, Display, Document, ElementFacts, Facts, FrameFacts, Tree};
use serde_json::{Value, json};

/// For the letters from `a` on, and then from `A`.
const ROLES: &str = "article button cell dialog textbox form grid heading image checkbox link list main navigation option \
    paragraph combobox row status StaticText listitem listbox columnheader generic table rowheader \
    alert LabelText code deletion term definition LayoutTable LineBreak ListMarker menu treeitem slider rowgroup";

fn document(outline: &str) -> Document {
    let mut nodes =
        vec![json!({ "nodeId": "1", "backendDOMNodeId": 1, "role": { "value": "RootWebArea" }, "childIds": [] })];
    let mut frame = FrameFacts::default();
    let mut open = vec![0];
    for line in outline.lines() {
        let content = line.trim_start_matches(' ');
        let (head, name) = content.split_once(':').unwrap_or((content, ""));
        let Some((&letter, pairs)) = head.as_bytes().split_first() else { continue };
        let place = if letter.is_ascii_uppercase() { letter - b'A' + 26 } else { letter.wrapping_sub(b'a') };
        let role = ROLES.split(' ').nth(place.into()).unwrap_or("StaticText");
        let (facts, properties) = details(pairs);
        let id = nodes.len() as u32 + 1;
        frame.elements.insert(id, facts);
        open.truncate(line.len() - content.len() + 1);
        let parent = open[open.len() - 1];
        nodes[parent]["childIds"].as_array_mut().expect("an array").push(id.to_string().into());
        open.push(nodes.len());
        nodes.push(json!({
            "nodeId": id.to_string(), "backendDOMNodeId": id, "role": { "value": role }, "name": { "value": name },
            "properties": properties, "childIds": [],
        }));
    }
    let tree = Tree::parse(json!({ "nodes": nodes }).to_string().as_bytes()).expect("a tree");
    Document::build(&[&tree], &Facts { frames: vec![frame], ..Facts::default() })
}

fn details(pairs: &[u8]) -> (ElementFacts, Vec<Value>) {
    let (mut facts, mut properties) = (ElementFacts::default(), Vec::new());
    for &[key, digit] in pairs.as_chunks().0 {
        let number = match digit {
            b'0'..=b'9' => u32::from(digit - b'0'),
            b'!' => u32::MAX,
            other => u32::from(other) * 8,
        };
        let mut set = |name: &str, value: Value| properties.push(json!({ "name": name, "value": { "value": value } }));
        match key {
            b'r' => facts.index = Some(number),
            b'R' => facts.rows = Some(number),
            b'c' => facts.column = Some(number),
            b'C' => facts.columns = Some(number),
            b'w' => facts.span.get_or_insert((1, 1)).0 = number,
            b'h' => facts.span.get_or_insert((1, 1)).1 = number,
            b'd' => facts.display = Some([Display::Inline, Display::InlineBlock, Display::Block][number as usize % 3]),
            b'k' => {
                facts.clickable = Some([Clickable::Listener, Clickable::Label, Clickable::Pointer][number as usize % 3])
            }
            b'p' => facts.preformatted = true,
            b't' => facts.transparent = true,
            b's' => facts.struck = true,
            b'l' => set("level", number.into()),
            b'm' => set("modal", true.into()),
            b'f' => set("focused", true.into()),
            b'i' => set("invalid", "true".into()),
            b'e' => set("expanded", (number > 0).into()),
            b'u' => set("url", format!("http://a.test/{number}").into()),
            _ => {}
        }
    }
    (facts, properties)
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let text = String::from_utf8_lossy(data);
    let (before, after) = text.split_once('=').unwrap_or((&text, ""));
    outputs::check(document(before), document(after));
});
