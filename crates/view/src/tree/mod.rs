//! One frame's accessibility tree, kept compactly in page order.

mod wire;

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

pub(crate) use self::wire::{raw_nodes, raw_words};
use crate::facts::BackendId;
use crate::flags::Flags;
use crate::role::Role;

#[derive(Debug, thiserror::Error)]
pub enum TreeError {
    #[error("the accessibility tree is not valid: {0}")]
    Malformed(#[from] serde_json::Error),
    #[error("the accessibility tree is not UTF-8: {0}")]
    Encoding(#[from] std::str::Utf8Error),
    #[error("the accessibility tree has no nodes")]
    Empty,
    #[error("a part of the tree cannot be replaced: {0}")]
    Doubtful(&'static str),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct TreeNode {
    /// 0 where there is no DOM node.
    pub backend: BackendId,
    /// This node and its descendants, which follow it.
    pub size: u32,
    pub role: Role,
    pub level: u8,
    pub flags: Flags,
    pub name: Box<str>,
    pub details: Option<Box<Details>>,
}

/// What few nodes have.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Details {
    pub value: String,
    pub description: String,
    pub url: String,
    pub labelled_by: Vec<BackendId>,
    /// Its error message and its description.
    pub described_by: Vec<BackendId>,
    pub active_descendant: Option<BackendId>,
}

/// A parsed reply of `Accessibility.getFullAXTree`.
#[derive(Debug, Clone)]
pub struct Tree {
    pub(crate) nodes: Vec<TreeNode>,
    places: OnceLock<FxHashMap<BackendId, usize>>,
}

impl Tree {
    /// Reads the `result` member of the reply. Of nodes with one id the first counts, and a cycle is cut.
    pub fn parse(result: &[u8]) -> Result<Self, TreeError> {
        let reply = wire::parse(result)?;
        let root = reply.nodes.iter().position(|node| !node.has_parent).unwrap_or(0);
        let (nodes, _) = arrange(reply, root)?;
        Ok(Self { nodes, places: OnceLock::new() })
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// Whether the DOM node is in the tree, ignored or not.
    pub fn contains(&self, node: BackendId) -> bool {
        self.place(node).is_some()
    }

    pub(crate) fn place(&self, node: BackendId) -> Option<usize> {
        let places = self.places.get_or_init(|| {
            let with_dom_node = self.nodes.iter().enumerate().rev().filter(|(_, node)| node.backend != 0);
            with_dom_node.map(|(place, node)| (node.backend, place)).collect()
        });
        places.get(&node).copied()
    }

    pub(crate) fn end(&self, place: usize) -> usize {
        place + self.nodes[place].size as usize
    }

    /// The ancestors of the node at `place`, from the root down.
    fn ancestors(&self, place: usize) -> Vec<usize> {
        let (mut found, mut at) = (Vec::new(), 0);
        while at < place {
            if self.end(at) > place {
                found.push(at);
                at += 1;
            } else {
                at = self.end(at);
            }
        }
        found
    }

    /// The smallest subtree that holds all that a change inside `chain[0]` can alter, and its size. `chain` goes on
    /// with that element's DOM ancestors. There is none when only the whole tree would do.
    pub fn reread_root(&self, chain: &[BackendId]) -> Option<(BackendId, usize)> {
        let changed = chain.iter().find_map(|&node| self.place(node))?;
        let mut path = self.ancestors(changed);
        path.push(changed);
        let outermost_reader = path.iter().position(|&place| {
            let node = &self.nodes[place];
            node.role.reads_its_content() || node.flags.contains(Flags::EDITABLE)
        });
        path.truncate(outermost_reader.map_or(path.len(), |depth| depth + 1));
        let stands_alone =
            |node: &TreeNode| node.backend != 0 && !node.flags.contains(Flags::IGNORED) && !node.role.flows_inline();
        while let Some(place) = path.pop().filter(|&place| place != 0) {
            let node = &self.nodes[place];
            if stands_alone(node) && !self.names_an_outsider(place, chain) {
                return Some((node.backend, node.size as usize));
            }
        }
        None
    }

    /// Whether a node outside the subtree takes its name or description from inside it, or from around it.
    fn names_an_outsider(&self, root: usize, chain: &[BackendId]) -> bool {
        let inside = root..self.end(root);
        let outsiders = self.nodes[..inside.start].iter().chain(&self.nodes[inside.end..]);
        outsiders
            .filter_map(|node| node.details.as_deref())
            .flat_map(|details| details.labelled_by.iter().chain(&details.described_by))
            .any(|source| chain.contains(source) || self.place(*source).is_some_and(|place| inside.contains(&place)))
    }

    /// Puts the `result` of `Accessibility.queryAXTree` for `root` in place of that subtree. After an error the tree
    /// is as it was, and must be read in full.
    pub fn replace(&mut self, root: BackendId, query_result: &[u8]) -> Result<(), TreeError> {
        let place = self.place(root).ok_or(TreeError::Doubtful("its root was not in the tree"))?;
        let reply = wire::parse(query_result)?;
        let top = reply.nodes.iter().position(|node| node.node.backend == root);
        let (fresh, complete) = arrange(reply, top.ok_or(TreeError::Doubtful("its root is gone"))?)?;
        if !complete {
            return Err(TreeError::Doubtful("some children are missing"));
        }
        if fresh[0].flags.contains(Flags::IGNORED) || fresh[0].role != self.nodes[place].role {
            return Err(TreeError::Doubtful("its root has another role now"));
        }
        let old = place..self.end(place);
        if fresh.iter().any(|node| self.place(node.backend).is_some_and(|place| !old.contains(&place))) {
            return Err(TreeError::Doubtful("a node has moved into it"));
        }
        if fresh.iter().any(|node| node.flags.contains(Flags::FOCUSED)) {
            self.nodes.iter_mut().skip(1).for_each(|node| node.flags.remove(Flags::FOCUSED));
        }
        for ancestor in self.ancestors(place) {
            self.nodes[ancestor].size = self.nodes[ancestor].size - old.len() as u32 + fresh[0].size;
        }
        match self.places.get_mut() {
            Some(places) if fresh.len() == old.len() => {
                for node in &self.nodes[old.clone()] {
                    places.remove(&node.backend);
                }
                let moved = fresh.iter().zip(old.clone()).rev().filter(|(node, _)| node.backend != 0);
                places.extend(moved.map(|(node, place)| (node.backend, place)));
            }
            _ => self.places = OnceLock::new(),
        }
        self.nodes.splice(old, fresh);
        Ok(())
    }
}

/// The subtree at `root` in page order, and whether every child that it names was in the reply.
fn arrange(mut reply: wire::Reply, root: usize) -> Result<(Vec<TreeNode>, bool), TreeError> {
    let root_id = reply.nodes.get(root).ok_or(TreeError::Empty)?.id;
    let by_id: FxHashMap<u64, usize> = reply.nodes.iter().enumerate().rev().map(|(at, node)| (node.id, at)).collect();
    let mut taken = vec![false; reply.nodes.len()];
    let mut nodes: Vec<TreeNode> = Vec::with_capacity(reply.nodes.len());
    let mut open = Vec::new();
    let mut complete = true;
    let mut next = by_id.get(&root_id).copied();
    loop {
        if let Some(at) = next.take().filter(|&at| !std::mem::replace(&mut taken[at], true)) {
            open.push((nodes.len(), reply.nodes[at].children.clone()));
            nodes.push(std::mem::take(&mut reply.nodes[at].node));
        }
        let Some((place, children)) = open.last_mut() else { break };
        if let Some(child) = children.next().map(|at| reply.children[at]) {
            next = by_id.get(&child).copied();
            complete &= next.is_some();
        } else {
            nodes[*place].size = (nodes.len() - *place) as u32;
            open.pop();
        }
    }
    Ok((nodes, complete))
}
