//! Builds replies of `Accessibility.getFullAXTree`.

use browse_view::{
    ControlKind, Document, ElementFacts, ElementId, Facts, FindResult, FrameFacts, Options, SeenRegions, Tree, Uids,
    view,
};
use serde_json::{Value, json};

/// A node. Unless it is given an id, it has one from its position, as if every render reused the same DOM nodes.
#[derive(Debug, Clone, Default)]
pub struct Node {
    role: String,
    name: String,
    id: Option<u32>,
    value: Option<String>,
    properties: Vec<Value>,
    facts: Option<ElementFacts>,
    children: Vec<Node>,
}

pub fn node(role: &str, children: impl IntoIterator<Item = Node>) -> Node {
    Node { role: role.into(), children: children.into_iter().collect(), ..Node::default() }
}

pub fn text(words: &str) -> Node {
    node("StaticText", []).named(words)
}

/// An element that is named by its one text.
pub fn labelled(role: &str, words: &str) -> Node {
    node(role, [text(words)]).named(words)
}

pub fn paragraph(words: &str) -> Node {
    node("paragraph", [text(words)])
}

pub fn button(name: &str) -> Node {
    labelled("button", name)
}

pub fn field(name: &str, value: &str) -> Node {
    Node { value: Some(value.into()), ..node("textbox", []).named(name).with("editable", "plaintext") }
}

/// A table whose rows end in a Delete button. The cells of a row are parted by `|`.
pub fn table(header: &str, rows: &[&str]) -> Node {
    let cells = |role: &'static str, row: &str| row.split('|').map(|cell| labelled(role, cell)).collect::<Vec<_>>();
    let row = |row: &&str| node("row", cells("cell", row).into_iter().chain([node("cell", [button("Delete")])]));
    node(
        "table",
        [node("row", cells("columnheader", &format!("{header}|Action")))].into_iter().chain(rows.iter().map(row)),
    )
}

/// A list whose items each have a text and a Delete button.
pub fn list(items: &[&str]) -> Node {
    node("list", items.iter().map(|item| node("listitem", [text(item), button("Delete")])))
}

impl Node {
    pub fn named(self, name: &str) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Its descendants count on from this id.
    pub fn id(self, id: u32) -> Self {
        Self { id: Some(id), ..self }
    }

    pub fn with(mut self, property: &str, value: impl Into<Value>) -> Self {
        self.properties.push(json!({ "name": property, "value": { "value": value.into() } }));
        self
    }

    pub fn facts(self, facts: ElementFacts) -> Self {
        Self { facts: Some(facts), ..self }
    }

    fn write(&self, next: &mut u32, parent: Option<u32>, nodes: &mut Vec<Value>, frame: &mut FrameFacts) -> u32 {
        let mut own = self.id.unwrap_or_default();
        let next = if self.id.is_some() { &mut own } else { next };
        let (id, place) = (*next, nodes.len());
        *next += 1;
        nodes.push(Value::Null);
        frame.elements.extend(self.facts.clone().map(|facts| (id, facts)));
        let children: Vec<String> =
            self.children.iter().map(|child| child.write(next, Some(id), nodes, frame).to_string()).collect();
        nodes[place] = json!({
            "nodeId": id.to_string(), "backendDOMNodeId": id, "ignored": false, "parentId": parent.map(|id| id.to_string()),
            "role": { "value": self.role }, "name": { "value": self.name }, "value": { "value": self.value },
            "properties": self.properties, "childIds": children,
        });
        id
    }

    pub fn reply(&self) -> (Vec<u8>, FrameFacts) {
        let (mut nodes, mut frame) = (Vec::new(), FrameFacts::default());
        self.write(&mut 1, None, &mut nodes, &mut frame);
        (json!({ "nodes": nodes }).to_string().into_bytes(), frame)
    }

    pub fn tree(&self) -> Tree {
        Tree::parse(&self.reply().0).expect("a valid tree")
    }
}

pub fn page(body: impl IntoIterator<Item = Node>) -> Document {
    let root = node("RootWebArea", body);
    Document::build(&[&root.tree()], &Facts { frames: vec![root.reply().1], ..Facts::default() })
}

pub fn whole(document: &Document, uids: &mut Uids) -> String {
    view(document, &Options { full: true, ..Options::default() }, uids, &mut SeenRegions::default()).text
}

/// The control with this name in the record that says `record`; in the whole page, if that is empty.
#[track_caller]
pub fn control(document: &Document, name: &str, record: &str) -> ElementId {
    let scope = (!record.is_empty()).then(|| document.scope(None, record).expect("one such record"));
    match document.find(None, name, scope.as_ref(), ControlKind::Any) {
        FindResult::One(id) => id,
        other => panic!("{name:?} gave {other:?}"),
    }
}
