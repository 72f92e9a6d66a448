//! Joins the frames' trees into one list of nodes, with their facts, and with the elements that the trees lack.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::canvas::text_nodes;
use super::controls::apply_facts;
use crate::document::node::Node;
use crate::facts::{BackendId, Display, DocumentId, ElementFacts, ElementId, Facts, FrameFacts, Gap};
use crate::flags::{Contents, Flags};
use crate::indexes::{NodeIndex, TypedIndex};
use crate::role::Role;
use crate::tree::{Tree, TreeNode};
use crate::words::vocabulary::LIST_BULLETS;

/// Frames nest no deeper than this in any browser.
const MAX_FRAME_DEPTH: usize = 128;

/// An element missing from the tree. It is inserted before tree node `at`, under `parent`, and wraps the nodes up to
/// `end`.
struct Insertion {
    at: usize,
    end: usize,
    parent: usize,
    backend: BackendId,
}

struct Open {
    node_index: usize,
    /// Its index in its frame's tree, if it has one, and the end of its subtree there.
    source: Option<usize>,
    end: usize,
}

struct Assembly<'a> {
    trees: &'a [&'a Tree],
    facts: &'a Facts,
    frames_by_owner: FxHashMap<ElementId, usize>,
    nodes: Vec<Node>,
    documents: Vec<DocumentId>,
}

/// The nodes, of which there is at least a root, and the documents that they come from.
pub(super) fn assemble(trees: &[&Tree], facts: &Facts) -> (Vec<Node>, Vec<DocumentId>) {
    let owner = |frame: usize| facts.frames.get(frame).and_then(|frame| frame.owner);
    let mut assembly = Assembly {
        trees,
        facts,
        frames_by_owner: (1..trees.len()).filter_map(|frame| Some((owner(frame)?, frame))).collect(),
        nodes: Vec::with_capacity(trees.iter().map(|tree| tree.len()).sum()),
        documents: Vec::new(),
    };
    if trees.is_empty() {
        assembly.push(0, &TreeNode { role: Role::Root, ..TreeNode::default() }, None, 0);
    }
    for frame in (0..trees.len()).filter(|&frame| frame == 0 || owner(frame).is_none()) {
        assembly.add_frame(frame, 0, 0);
    }
    assembly.nodes[0].end = NodeIndex::new(assembly.nodes.len());
    (assembly.nodes, assembly.documents)
}

impl Assembly<'_> {
    fn add_frame(&mut self, frame: usize, owner: usize, depth: usize) {
        let facts = self.facts.frames.get(frame);
        let completed = facts.and_then(|facts| self.trees[frame].with_painted(facts));
        let tree = completed.as_ref().unwrap_or(self.trees[frame]);
        let written = tree.with_formulas();
        let tree = written.as_ref().unwrap_or(tree);
        let document = facts.map_or(frame as DocumentId, |facts| facts.document);
        let facts_of = |backend: BackendId| facts.and_then(|facts| facts.elements.get(&backend));
        self.documents.push(document);
        let mut insertions = facts.map(|facts| insertions(tree, facts)).unwrap_or_default().into_iter().peekable();
        let mut open: Vec<Open> = Vec::new();
        let mut at = 0;
        loop {
            while let Some(missing) = insertions.next_if(|missing| missing.at <= at) {
                if missing.at < at {
                    continue;
                }
                self.close(&mut open, depth, |top| top.end <= at && top.source != Some(missing.parent));
                let Some(parent) = open.last() else { continue };
                let source = TreeNode { backend: missing.backend, ..TreeNode::default() };
                let (node_index, end) = (self.nodes.len(), missing.end.min(parent.end));
                self.push(document, &source, facts_of(missing.backend), parent.node_index);
                if let Some(facts) = self.nodes[node_index].facts.as_mut().filter(|facts| facts.canvas.is_none()) {
                    facts.display.get_or_insert(Display::InlineBlock);
                }
                open.push(Open { node_index, source: None, end });
            }
            self.close(&mut open, depth, |top| top.end <= at);
            let Some(source) = tree.nodes.get(at) else { break };
            let node_index = self.nodes.len();
            self.push(
                document,
                source,
                facts_of(source.backend),
                open.last().map_or(owner, |parent| parent.node_index),
            );
            if is_inline_around_generated_text(tree, at) {
                self.nodes[node_index].facts.get_or_insert_default().display.get_or_insert(Display::Inline);
            }
            let is_whole = apply_facts(&mut self.nodes[node_index], &tree.nodes[at + 1..tree.end(at)]);
            open.push(Open { node_index, source: Some(at), end: tree.end(at) });
            at = if is_whole { tree.end(at) } else { at + 1 };
        }
    }

    fn close(&mut self, open: &mut Vec<Open>, depth: usize, is_over: impl Fn(&Open) -> bool) {
        while let Some(Open { node_index, .. }) = open.pop_if(|top| is_over(top)) {
            let id = self.nodes[node_index].id;
            if let Some(frame) = self.frames_by_owner.remove(&id).filter(|_| depth < MAX_FRAME_DEPTH) {
                self.nodes[node_index].role = Role::Iframe;
                self.add_frame(frame, node_index, depth + 1);
            }
            if let Some(drawn) = self.nodes[node_index].facts.as_mut().and_then(|facts| facts.canvas.as_mut()) {
                let texts = std::mem::take(&mut drawn.texts);
                self.nodes[node_index].role = Role::Canvas;
                for (part, facts, name) in text_nodes(texts) {
                    let piece = self.nodes.len();
                    let source = TreeNode { role: Role::Text, flags: Flags::CONTROL, name, ..TreeNode::default() };
                    self.push(id.document, &source, Some(&facts), node_index);
                    self.nodes[piece].id = ElementId { part, ..id };
                }
            }
            self.nodes[node_index].end = NodeIndex::new(self.nodes.len());
        }
    }

    fn push(&mut self, document: DocumentId, source: &TreeNode, facts: Option<&ElementFacts>, parent: usize) {
        let node_index = self.nodes.len() as u32;
        let inherited = Flags::FADED | Flags::CLIPPED | Flags::STRUCK | Flags::PREFORMATTED;
        let mut flags = source.flags | self.nodes.get(parent).map_or(Flags::empty(), |parent| parent.flags & inherited);
        if source.role == Role::Deletion {
            flags |= Flags::STRUCK;
        }
        if let Some(facts) = facts {
            let told = [
                (facts.transparent, Flags::FADED),
                (facts.struck, Flags::STRUCK),
                (facts.preformatted, Flags::PREFORMATTED),
                (facts.missing, Flags::INVALID | Flags::REQUIRED),
            ];
            flags.extend(told.into_iter().filter_map(|(is_so, flag)| is_so.then_some(flag)));
            if let Some(is_clipped) = facts.clipped {
                flags.set(Flags::CLIPPED, is_clipped);
            }
            if facts.unfilled {
                flags = flags.difference(Flags::INVALID) | Flags::REQUIRED;
            }
        }
        flags.set(Flags::TRANSPARENT, flags.intersects(Flags::FADED | Flags::CLIPPED));
        // An `li` with a role of its own has its marker as plain text.
        let is_bullet =
            source.role == Role::Text && parent + 1 == node_index as usize && LIST_BULLETS.contains(&&*source.name);
        let gap = facts.and_then(|facts| facts.gap).filter(|_| !ends_with_generated_separator(&self.nodes));
        let name = match gap {
            _ if facts.is_some_and(|facts| facts.twin) => " ".into(),
            // A space would read as indentation.
            Some(Gap::Line) if flags.contains(Flags::PREFORMATTED) => source.name.clone(),
            Some(Gap::Space) if self.nodes.last().is_some_and(is_blank_text) => source.name.clone(),
            Some(_) if !source.name.starts_with(' ') => format!(" {}", source.name).into(),
            _ => source.name.clone(),
        };
        self.nodes.push(Node {
            // A node with no DOM node is identified by its index.
            id: ElementId { document, node: source.backend, part: if source.backend == 0 { node_index } else { 0 } },
            role: match source.role {
                _ if is_bullet => Role::Marker,
                Role::Generic if facts.is_some_and(|facts| facts.raised) => Role::Superscript,
                role => role,
            },
            level: source.level,
            flags,
            contents: Contents::empty(),
            parent: NodeIndex::new(parent),
            end: NodeIndex::new(self.nodes.len() + 1),
            record: NodeIndex::ROOT,
            text_len: 0,
            leaf_count: 0,
            name,
            details: source.details.clone(),
            facts: facts.map(|facts| Box::new(ElementFacts { painted: None, gap, ..facts.clone() })),
            inferred: None,
        });
    }
}

/// The insertions, in order, for the clickables, canvases and struck or unseen texts that the tree lacks.
fn insertions(tree: &Tree, facts: &FrameFacts) -> Vec<Insertion> {
    let mut lacking = facts
        .elements
        .iter()
        .filter(|(backend, facts)| !(facts.holds.is_empty() && facts.near.is_empty() || tree.contains(**backend)))
        .peekable();
    if lacking.peek().is_none() {
        return Vec::new();
    }
    let parents = parents(tree);
    let mut found: Vec<Insertion> = lacking
        .filter_map(|(&backend, facts)| {
            let held =
                || facts.holds.iter().filter_map(|&node| tree.index_of(node)).filter(|&node_index| node_index != 0);
            if let Some((mut first, mut last)) = held().min().zip(held().max()) {
                while tree.end(parents[first]) <= last {
                    first = parents[first];
                }
                while parents[last] > parents[first] {
                    last = parents[last];
                }
                return Some(Insertion { at: first, end: tree.end(last), parent: parents[first], backend });
            }
            let near = facts.near.iter().find_map(|&node| tree.index_of(node))?;
            let parent = if tree.nodes[near].role == Role::Text { parents[near] } else { near };
            Some(Insertion { at: tree.end(near), end: tree.end(near), parent, backend })
        })
        .collect();
    found.sort_by_key(|missing| (missing.at, missing.end > missing.at, Reverse(missing.parent), Reverse(missing.end)));
    found
}

fn is_blank_text(node: &Node) -> bool {
    node.role == Role::Text && !node.name.is_empty() && node.name.trim().is_empty()
}

/// Whether the last text is a separator from CSS, such as a decimal point. It fills the gap that was measured after it.
fn ends_with_generated_separator(nodes: &[Node]) -> bool {
    let last = nodes.iter().rev().take(4).find(|node| node.role == Role::Text);
    last.is_some_and(|text| text.id.node == 0 && matches!(&*text.name, "." | "," | ":" | "/" | "-"))
}

/// Whether a node is an inline `::before` or `::after`, or a span that has one. Neither has facts, and Chrome does not
/// ignore a block that holds text.
fn is_inline_around_generated_text(tree: &Tree, at: usize) -> bool {
    let is_ignored = |at: usize| tree.nodes[at].flags.contains(Flags::IGNORED);
    let is_pseudo = |at: usize| {
        let is_generated = |text: &TreeNode| {
            text.role == Role::Text
                && text.backend == 0
                && !text.name.trim().is_empty()
                && !LIST_BULLETS.contains(&&*text.name)
        };
        is_ignored(at) && tree.nodes[at].size == 2 && is_generated(&tree.nodes[at + 1])
    };
    let is_phrase = || {
        tree.nodes[at + 1..tree.end(at)]
            .iter()
            .take(24)
            .all(|inner| inner.role.flows_inline() || inner.flags.contains(Flags::IGNORED))
    };
    let has_pseudo = || tree.nodes[at].size > 2 && (is_pseudo(at + 1) || is_pseudo(tree.end(at) - 2));
    let has_own_text = || {
        let mut children =
            std::iter::successors(Some(at + 1), |&child| Some(tree.end(child)).filter(|&next| next < tree.end(at)));
        children.any(|child| tree.nodes[child].role == Role::Text || is_pseudo(child))
    };
    is_ignored(at) && (is_pseudo(at) || has_pseudo() && is_phrase() && has_own_text())
}

fn parents(tree: &Tree) -> Vec<usize> {
    let mut parents = vec![0; tree.len()];
    for node_index in 1..tree.len() {
        let mut parent = node_index - 1;
        while tree.end(parent) <= node_index {
            parent = parents[parent];
        }
        parents[node_index] = parent;
    }
    parents
}
