//! A recorded walk, joined with what its replay found. `recording.d.ts` and `replay/truth.js` describe the fields.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use browse_view::{BackendId, Document, DocumentId, ElementFacts, ElementId, Facts, FrameFacts, Tree};
use flate2::read::GzDecoder;
use serde::Deserialize;
use std::error::Error;

pub type Outcome<T> = Result<T, Box<dyn Error + Send + Sync>>;
pub type FactsById = BTreeMap<BackendId, ElementFacts>;

pub struct Screen {
    pub id: DocumentId,
    pub page: Page,
    /// The same page with no roles, ARIA or `for`.
    pub stripped: Option<Page>,
    pub truth: Truth,
    pub clicked: Option<BackendId>,
    pub took_text: Option<BackendId>,
    pub typed: Option<TypedName>,
    pub is_as_in_browser: Option<bool>,
}

pub struct Page {
    pub document: Arc<Document>,
    pub facts: FactsById,
}

#[derive(Deserialize)]
pub struct Truth {
    pub parents: HashMap<BackendId, BackendId>,
    pub keys: HashMap<BackendId, String>,
    pub labels: BTreeMap<BackendId, DeclaredLabel>,
    pub states: BTreeMap<BackendId, bool>,
    pub records: Vec<Vec<BackendId>>,
}

#[derive(Deserialize)]
pub struct DeclaredLabel {
    pub seen: String,
    pub spoken: String,
}

#[derive(Deserialize)]
pub struct TypedName {
    pub verb: String,
    pub target: String,
    pub within: Option<String>,
    /// Model-labelled: the controls that would be right, and none if the page has no such control.
    #[serde(skip)]
    pub meant: Option<Vec<BackendId>>,
}

#[derive(Deserialize)]
struct Screens<T> {
    screens: Vec<T>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Recorded {
    document: DocumentId,
    tree: String,
    stripped_tree: Option<String>,
    clicked: Option<BackendId>,
    took_text: Option<BackendId>,
    typed: Option<TypedName>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Replayed {
    url: String,
    title: String,
    facts: FactsById,
    stripped_facts: Option<FactsById>,
    as_in_browser: Option<bool>,
    truth: Truth,
}

pub fn read(recording: &Path, replay: &Path) -> Outcome<Vec<Screen>> {
    let mut json = Vec::new();
    GzDecoder::new(fs::File::open(recording)?).read_to_end(&mut json)?;
    let mut recorded: Screens<Recorded> = serde_json::from_slice(&json)?;
    if let Ok(labels) = fs::read(recording.with_extension("meant")) {
        let mut labels: HashMap<usize, Vec<BackendId>> = serde_json::from_slice(&labels)?;
        for (at, screen) in recorded.screens.iter_mut().enumerate() {
            screen.typed.iter_mut().for_each(|typed| typed.meant = labels.remove(&at));
        }
    }
    let replayed: Screens<Replayed> = serde_json::from_slice(&fs::read(replay)?)?;
    let join = |(recorded, replayed): (Recorded, Replayed)| {
        let page = |tree: &str, facts: FactsById| -> Outcome<Page> {
            let (url, title, elements) = (replayed.url.clone(), replayed.title.clone(), facts.clone());
            let frame = FrameFacts { document: recorded.document, url, title, elements, ..FrameFacts::default() };
            let stored = Facts { frames: vec![frame], ..Facts::default() };
            Ok(Page { document: Arc::new(Document::build(&[&Tree::parse(tree.as_bytes())?], &stored)), facts })
        };
        let stripped = recorded.stripped_tree.as_deref().zip(replayed.stripped_facts);
        Ok(Screen {
            id: recorded.document,
            stripped: stripped.map(|(tree, facts)| page(tree, facts)).transpose()?,
            page: page(&recorded.tree, replayed.facts)?,
            truth: replayed.truth,
            clicked: recorded.clicked,
            took_text: recorded.took_text,
            typed: recorded.typed,
            is_as_in_browser: replayed.as_in_browser,
        })
    };
    recorded.screens.into_iter().zip(replayed.screens).map(join).collect()
}

impl Screen {
    pub fn element(&self, node: BackendId) -> ElementId {
        ElementId { document: self.id, node, part: 0 }
    }

    /// A node and its ancestors, nearest first.
    pub fn ancestry(&self, node: BackendId) -> impl Iterator<Item = BackendId> {
        std::iter::successors(Some(node), |node| self.truth.parents.get(node).copied())
    }

    /// The control that took the recorded click.
    pub fn target(&self) -> Option<ElementId> {
        let controls = self.page.document.controls();
        self.ancestry(self.clicked?).map(|node| self.element(node)).find(|id| controls.contains(id))
    }

    /// The element of `next` that the page's own keys make the same as `node`.
    pub fn counterpart(&self, node: BackendId, next: &Self) -> Option<BackendId> {
        let key = self.truth.keys.get(&node);
        if next.id == self.id && next.truth.parents.contains_key(&node) && key == next.truth.keys.get(&node) {
            return Some(node);
        }
        let only = |screen: &Self| {
            let mut keyed = screen.truth.keys.iter().filter(|(_, other)| Some(*other) == key).map(|(node, _)| *node);
            keyed.next().filter(|_| keyed.next().is_none())
        };
        only(self).and(only(next)).filter(|_| next.id == self.id)
    }
}
