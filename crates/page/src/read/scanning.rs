//! Runs a frame's scan, and asks for its whole tree in the same breath where that is sure to be needed.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use browse_cdp::Call;
use serde_json::json;

use crate::read::scan::{FrameScan, Metrics, RenderPasses, Scan, SinceTree, Unchanged};
use crate::scripts::world::{IsolatedWorld, arg, gone_if_refused};
use crate::{Deadline, Fault, Reader};

impl Reader {
    /// Scans a frame, or reuses `last` if it is provably still valid. The call is for a whole tree that goes with the scan.
    pub(super) async fn scan_frame(
        &self,
        world: &IsolatedWorld,
        last: Option<&FrameScan>,
        has_tree: bool,
        may_be_partial: bool,
        deadline: Deadline,
    ) -> Result<(FrameScan, Option<Call>), Fault> {
        let document = world.document;
        let world = &IsolatedWorld { document: None, ..world.clone() };
        // A frame in another process gets less time for its scan than its tree may take.
        let has_time = has_tree && world.channel.id() == self.channel.id();
        if last.is_none() && has_time {
            // A document's first tree costs a style pass, which would pass for a change if it came after the counts.
            drop(world.channel.call("Accessibility.getFullAXTree", json!({ "frameId": world.frame, "depth": 1 })));
        }
        // A page that did not stand still the last time is scanned first.
        let may_go_first = has_time && last.is_none_or(|last| !last.may_follow_tree);
        let last = last.filter(|last| !last.may_follow_tree);
        let unchanged = self.runtime().run::<Option<Unchanged>, _>(world, "checkUnchanged", [], deadline);
        let goes_first = may_go_first
            .then(|| self.runtime().run::<bool, _>(world, "beginTreeFirst", [arg(last.is_none())], deadline));
        let unchanged = unchanged.await?;
        let goes_first = match goes_first {
            Some(answer) => answer.await?,
            None => false,
        };
        let passes = self.passes(world, deadline).await?;
        if let (Some(last), Some(unchanged)) = (last, unchanged)
            && (unchanged.document, unchanged.serial) == (last.scan.document, last.scan.serial)
            && (may_be_partial || !last.scan.is_partial())
            && passes.is_some_and(|passes| Some(passes) == last.passes)
        {
            let observations = unchanged.observations;
            return Ok((FrameScan { scan: last.scan.clone(), observations, passes, may_follow_tree: false }, None));
        }

        // A change between a scan and the tree after it is seen by the next scan. The other order needs proof.
        let base = last.map(|last| &*last.scan).filter(|base| may_be_partial && Some(base.document) == document);
        let before = goes_first.then(|| self.whole_tree(world));
        let scan = self.runtime().run::<Scan, _>(world, "scan", [arg(base.map(|base| base.serial))], deadline);
        let needs_whole_tree = last.is_none_or(|last| !last.scan.fingerprinted && has_time);
        let after = (!goes_first && needs_whole_tree && has_tree).then(|| self.whole_tree(world));
        let mut scan = scan.await?;
        base.inspect(|base| scan.complete_from(base));
        let (tree, may_follow_tree) = match scan.since_tree.filter(|_| goes_first) {
            None => (after, false),
            Some(SinceTree::Changed) => (Some(self.whole_tree(world)), false),
            Some(SinceTree::Unsure) => (before, true),
            Some(SinceTree::Same) => (before, passes.is_none() || self.passes(world, deadline).await? != passes),
        };
        Ok((FrameScan { observations: scan.observations.clone(), scan: Arc::new(scan), passes, may_follow_tree }, tree))
    }

    pub(super) fn whole_tree(&self, world: &IsolatedWorld) -> Call {
        self.session.whole_trees_read.fetch_add(1, Ordering::Relaxed);
        world.channel.call("Accessibility.getFullAXTree", json!({ "frameId": world.frame }))
    }

    /// Chrome answers this call out of order, even in the middle of a script, so no other may be under way.
    async fn passes(&self, world: &IsolatedWorld, deadline: Deadline) -> Result<Option<RenderPasses>, Fault> {
        let metrics = world.channel.call("Performance.getMetrics", json!({}));
        Ok(self.parsed_reply::<Metrics>(metrics, deadline).await.map_err(gone_if_refused)?.passes())
    }
}
