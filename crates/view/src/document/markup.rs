//! The classes and attributes inside lists of cards. They are read only for a command that needs records, and not stored.

use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::facts::{BackendId, DocumentId, ElementId};

/// Attributes by which a page says which field an element shows.
const FIELD_ATTRIBUTES: [&str; 3] = ["itemprop", "data-field", "data-label"];

/// A node as `DOM.describeNode` gives it.
#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub struct DomNode {
    backend_node_id: BackendId,
    local_name: String,
    /// Names and values in turn.
    attributes: Vec<String>,
    children: Vec<DomNode>,
    shadow_roots: Vec<DomNode>,
}

#[derive(Debug, Default)]
pub struct Markup(FxHashMap<(DocumentId, BackendId), Tag>);

#[derive(Debug)]
pub(crate) struct Tag {
    parent: BackendId,
    pub name: String,
    pub classes: String,
    pub field: Option<String>,
}

impl Markup {
    pub fn add(&mut self, document: DocumentId, root: DomNode) {
        let mut open = vec![(0, root)];
        while let Some((parent, node)) = open.pop() {
            let attribute = |name: &str| {
                node.attributes.as_chunks().0.iter().find(|[key, _]| key == name).map(|[_, value]| value.clone())
            };
            let (classes, field) =
                (attribute("class").unwrap_or_default(), FIELD_ATTRIBUTES.into_iter().find_map(attribute));
            let id = node.backend_node_id;
            self.0.entry((document, id)).or_insert(Tag { parent, name: node.local_name, classes, field });
            open.extend(node.children.into_iter().chain(node.shadow_roots).map(|child| (id, child)));
        }
    }

    /// From a node up to, and without, `outer`.
    pub(crate) fn tags_up_to(&self, node: ElementId, outer: ElementId) -> impl Iterator<Item = &Tag> {
        let tag = move |id: BackendId| self.0.get(&(node.document, id)).filter(|_| id != outer.node);
        std::iter::successors(tag(node.node), move |inner| tag(inner.parent))
    }
}
