//! Adds to a tree the content that is painted although `aria-hidden` keeps it out.

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::wire::flag;
use super::{Details, Tree, TreeNode};
use crate::facts::{BackendId, FrameFacts, Painted, PaintedNode};
use crate::flags::Flags;
use crate::role::Role;

const CUT_NOTICE: &str = "(the rest of this aria-hidden content was not read: take a screenshot to see it)";

impl Tree {
    /// A copy with the painted parts in their places. `None` if there are none.
    pub(crate) fn with_painted(&self, facts: &FrameFacts) -> Option<Self> {
        let mut parts: Vec<&Painted> = facts.elements.values().filter_map(|facts| facts.painted.as_deref()).collect();
        if parts.is_empty() {
            return None;
        }
        parts.sort_by_key(|part| part.order);
        let depths = self.depths();
        // Chrome keeps some of these nodes as ignored ones, and all of them while the focus is inside.
        let replaced: FxHashSet<BackendId> = parts.iter().flat_map(|part| &part.nodes).map(|node| node.node).collect();
        let mut places: FxHashMap<usize, Vec<(usize, &Painted)>> = FxHashMap::default();
        for part in parts {
            if let Some((before, parent)) = self.place_of(part) {
                places.entry(before).or_default().push((depths[parent] + 1, part));
            }
        }
        let mut nodes = Vec::with_capacity(self.len());
        let mut skipped_end = 0;
        // A part may also follow the last node.
        for (at, next) in self.nodes.iter().zip(depths).map(Some).chain([None]).enumerate() {
            let mut here = places.remove(&at).unwrap_or_default();
            // A part at the end of an inner box comes before one that follows that box.
            here.sort_by_key(|&(depth, _)| std::cmp::Reverse(depth));
            for (depth, part) in here {
                nodes.extend(part.nodes.iter().map(|node| (depth + node.depth as usize, self.painted_node(node))));
                let notice = || TreeNode { role: Role::Text, name: CUT_NOTICE.into(), ..TreeNode::default() };
                nodes.extend(part.cut.then(|| (depth + 1, notice())));
            }
            let Some((node, depth)) = next.filter(|_| at >= skipped_end) else { continue };
            if at > 0 && node.backend != 0 && replaced.contains(&node.backend) {
                skipped_end = self.end(at);
            } else {
                nodes.push((depth, node.clone()));
            }
        }
        Some(Self { nodes: with_sizes(nodes), by_backend_id: OnceLock::new() })
    }

    /// The node before which a part goes, and its parent.
    fn place_of(&self, part: &Painted) -> Option<(usize, usize)> {
        let parent = part.within.iter().find_map(|&node| self.index_of(node)).or((!self.is_empty()).then_some(0))?;
        let own = part.nodes.first().and_then(|root| self.index_of(root.node));
        let after = own.or_else(|| self.index_of(part.after?)).filter(|&after| after < self.end(parent));
        let mut before = parent + 1;
        while after.is_some_and(|after| before <= after) {
            before = self.end(before);
        }
        Some((before, parent))
    }

    pub(super) fn depths(&self) -> Vec<usize> {
        let mut ends: Vec<usize> = Vec::new();
        let depth_of = |at: usize| {
            ends.truncate(ends.partition_point(|&end| end > at));
            ends.push(self.end(at));
            ends.len() - 1
        };
        (0..self.len()).map(depth_of).collect()
    }

    fn painted_node(&self, node: &PaintedNode) -> TreeNode {
        let details = Details {
            value: node.value.clone(),
            url: node.url.clone(),
            labelled_by: node.labels.clone(),
            ..Details::default()
        };
        let focus = self.index_of(node.node).map_or(Flags::empty(), |at| self.nodes[at].flags & Flags::FOCUSED);
        TreeNode {
            backend: node.node,
            size: 1,
            role: Role::from_chrome(&node.role),
            level: node.level,
            flags: node.states.iter().map(|state| flag(state, "true")).chain([focus]).collect(),
            name: node.name.as_str().into(),
            details: (details != Details::default()).then(|| Box::new(details)),
        }
    }
}

/// Gives each node the size of its subtree, from the depths.
pub(super) fn with_sizes(nodes: Vec<(usize, TreeNode)>) -> Vec<TreeNode> {
    let (depths, mut nodes): (Vec<usize>, Vec<TreeNode>) = nodes.into_iter().unzip();
    let mut open: Vec<usize> = Vec::new();
    for at in 0..=nodes.len() {
        while let Some(closed) = open.pop_if(|top| depths.get(at).is_none_or(|&depth| depth <= depths[*top])) {
            nodes[closed].size = (at - closed) as u32;
        }
        open.push(at);
    }
    nodes
}
