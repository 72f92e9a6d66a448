//! One frame's accessibility tree, kept compactly in page order.

mod formulas;
mod node;
mod painted;
mod wire;

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

pub use self::node::TreeError;
pub(crate) use self::node::{Details, TreeNode};
pub(crate) use self::wire::{raw_nodes, raw_words};
use crate::facts::BackendId;
use crate::flags::Flags;

/// A parsed reply of `Accessibility.getFullAXTree`.
#[derive(Debug, Clone)]
pub struct Tree {
    pub(crate) nodes: Vec<TreeNode>,
    by_backend_id: OnceLock<FxHashMap<BackendId, usize>>,
}

impl Tree {
    /// Parses the `result` member of the reply. Duplicate ids after the first are ignored, and cycles are cut.
    pub fn parse(result: &[u8]) -> Result<Self, TreeError> {
        let reply = wire::parse(result)?;
        let root = reply.nodes.iter().position(|node| !node.has_parent).unwrap_or(0);
        let (nodes, _) = arrange(reply, root)?;
        Ok(Self { nodes, by_backend_id: OnceLock::new() })
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// Whether the DOM node is in the tree, ignored or not.
    pub fn contains(&self, node: BackendId) -> bool {
        self.index_of(node).is_some()
    }

    pub(crate) fn index_of(&self, node: BackendId) -> Option<usize> {
        let by_backend_id = self.by_backend_id.get_or_init(|| {
            let with_dom_node = self.nodes.iter().enumerate().rev().filter(|(_, node)| node.backend != 0);
            with_dom_node.map(|(node_index, node)| (node.backend, node_index)).collect()
        });
        by_backend_id.get(&node).copied()
    }

    pub(crate) fn end(&self, node_index: usize) -> usize {
        node_index + self.nodes[node_index].size as usize
    }

    /// The ancestors of the node at `node_index`, from the root down.
    pub(crate) fn ancestors(&self, node_index: usize) -> Vec<usize> {
        let (mut found, mut at) = (Vec::new(), 0);
        while at < node_index {
            if self.end(at) > node_index {
                found.push(at);
                at += 1;
            } else {
                at = self.end(at);
            }
        }
        found
    }

    /// The root and size of the smallest subtree to read again after a change inside `chain[0]`. The rest of `chain` is
    /// that element's DOM ancestors. `None` if the whole tree must be read.
    pub fn reread_root(&self, chain: &[BackendId]) -> Option<(BackendId, usize)> {
        let changed = chain.iter().find_map(|&node| self.index_of(node))?;
        let mut path = self.ancestors(changed);
        path.push(changed);
        let outermost_reader = path.iter().position(|&node_index| {
            let node = &self.nodes[node_index];
            node.role.is_named_by_content() || node.flags.contains(Flags::EDITABLE)
        });
        path.truncate(outermost_reader.map_or(path.len(), |depth| depth + 1));
        let stands_alone =
            |node: &TreeNode| node.backend != 0 && !node.flags.contains(Flags::IGNORED) && !node.role.flows_inline();
        while let Some(node_index) = path.pop().filter(|&node_index| node_index != 0) {
            let node = &self.nodes[node_index];
            if stands_alone(node) && !self.labels_outside_node(node_index, chain) {
                return Some((node.backend, node.size as usize));
            }
        }
        None
    }

    /// Whether a node outside the subtree is labelled or described by a node in the subtree or in `chain`.
    fn labels_outside_node(&self, root: usize, chain: &[BackendId]) -> bool {
        let inside = root..self.end(root);
        let outsiders = self.nodes[..inside.start].iter().chain(&self.nodes[inside.end..]);
        outsiders
            .filter_map(|node| node.details.as_deref())
            .flat_map(|details| details.labelled_by.iter().chain(&details.described_by))
            .any(|source| {
                chain.contains(source) || self.index_of(*source).is_some_and(|node_index| inside.contains(&node_index))
            })
    }

    /// Replaces the subtree at `root` with the `result` of `Accessibility.queryAXTree`. On error the tree is unchanged,
    /// and must be read in full.
    pub fn replace(&mut self, root: BackendId, query_result: &[u8]) -> Result<(), TreeError> {
        let node_index = self.index_of(root).ok_or(TreeError::CannotSplice("its root was not in the tree"))?;
        let reply = wire::parse(query_result)?;
        let top = reply.nodes.iter().position(|node| node.node.backend == root);
        let (fresh, complete) = arrange(reply, top.ok_or(TreeError::CannotSplice("its root is gone"))?)?;
        if !complete {
            return Err(TreeError::CannotSplice("some children are missing"));
        }
        if fresh[0].flags.contains(Flags::IGNORED) || fresh[0].role != self.nodes[node_index].role {
            return Err(TreeError::CannotSplice("its root has another role now"));
        }
        let old = node_index..self.end(node_index);
        if fresh.iter().any(|node| self.index_of(node.backend).is_some_and(|node_index| !old.contains(&node_index))) {
            return Err(TreeError::CannotSplice("a node has moved into it"));
        }
        if fresh.iter().any(|node| node.flags.contains(Flags::FOCUSED)) {
            self.nodes.iter_mut().skip(1).for_each(|node| node.flags.remove(Flags::FOCUSED));
        }
        for ancestor in self.ancestors(node_index) {
            self.nodes[ancestor].size = self.nodes[ancestor].size - old.len() as u32 + fresh[0].size;
        }
        match self.by_backend_id.get_mut() {
            Some(by_backend_id) if fresh.len() == old.len() => {
                for node in &self.nodes[old.clone()] {
                    by_backend_id.remove(&node.backend);
                }
                let moved = fresh.iter().zip(old.clone()).rev().filter(|(node, _)| node.backend != 0);
                by_backend_id.extend(moved.map(|(node, node_index)| (node.backend, node_index)));
            }
            _ => self.by_backend_id = OnceLock::new(),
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
        let Some((node_index, children)) = open.last_mut() else { break };
        if let Some(child) = children.next().map(|at| reply.children[at]) {
            next = by_id.get(&child).copied();
            complete &= next.is_some();
        } else {
            nodes[*node_index].size = (nodes.len() - *node_index) as u32;
            open.pop();
        }
    }
    Ok((nodes, complete))
}
