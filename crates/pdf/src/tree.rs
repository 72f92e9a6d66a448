//! Writes blocks as the nodes of an accessibility tree.

use serde::Serialize;

use crate::blocks::Block;

/// Chrome's own node ids never get this high, so no input can reach a real node by one of ours.
const FIRST_ID: usize = 1 << 30;
const ROOT: usize = 0;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Node {
    node_id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    parent_id: Option<String>,
    #[serde(rename = "backendDOMNodeId")]
    backend: usize,
    role: Value<&'static str>,
    name: Value<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    properties: Vec<Property>,
    child_ids: Vec<String>,
}

#[derive(Serialize)]
struct Value<T> {
    value: T,
}

#[derive(Serialize)]
struct Property {
    name: &'static str,
    value: Value<u8>,
}

#[derive(Serialize)]
pub(crate) struct TreeWriter {
    nodes: Vec<Node>,
}

impl Default for TreeWriter {
    fn default() -> Self {
        let mut tree = Self { nodes: Vec::new() };
        tree.add(None, "RootWebArea", "");
        tree
    }
}

impl TreeWriter {
    pub fn heading(&mut self, text: &str) {
        let heading = self.add_with_text(ROOT, "heading", text);
        self.nodes[heading].properties.push(Property { name: "level", value: Value { value: 2 } });
    }

    pub fn paragraph(&mut self, text: &str) {
        self.add_with_text(ROOT, "paragraph", text);
    }

    pub fn block(&mut self, block: &Block) {
        match block {
            Block::Paragraph(text) => self.paragraph(text),
            Block::Table { rows, has_header } => self.table(rows, *has_header),
            Block::Continued(page) => self.paragraph(&format!("(The rows here are in the table on page {page}.)")),
        }
    }

    pub fn finish(mut self, title: &str) -> Vec<u8> {
        title.clone_into(&mut self.nodes[ROOT].name.value);
        serde_json::to_vec(&self).unwrap_or_default()
    }

    fn table(&mut self, rows: &[Vec<String>], has_header: bool) {
        let table = self.add(Some(ROOT), "table", "");
        for (index, cells) in rows.iter().enumerate() {
            let is_header = index == 0 && has_header;
            let row = self.add(Some(table), "row", "");
            for cell in cells {
                self.add_with_text(row, if is_header { "columnheader" } else { "cell" }, cell);
            }
        }
    }

    fn add_with_text(&mut self, parent: usize, role: &'static str, text: &str) -> usize {
        let node = self.add(Some(parent), role, if role == "paragraph" { "" } else { text });
        if !text.is_empty() {
            self.add(Some(node), "StaticText", text);
        }
        node
    }

    fn add(&mut self, parent: Option<usize>, role: &'static str, name: &str) -> usize {
        let index = self.nodes.len();
        if let Some(parent) = parent {
            self.nodes[parent].child_ids.push(index.to_string());
        }
        self.nodes.push(Node {
            node_id: index.to_string(),
            parent_id: parent.map(|parent| parent.to_string()),
            backend: FIRST_ID + index,
            role: Value { value: role },
            name: Value { value: name.to_owned() },
            properties: Vec::new(),
            child_ids: Vec::new(),
        });
        index
    }
}
