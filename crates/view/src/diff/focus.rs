//! Where keyboard input goes.

use crate::document::Document;
use crate::facts::ElementId;
use crate::flags::Flags;
use crate::indexes::NodeIndex;

/// The focused node, or its `aria-activedescendant`.
pub(super) fn keyboard_target(document: &Document) -> Option<NodeIndex> {
    let focus = document.focus()?;
    let node = &document.nodes[focus];
    let active =
        node.details.as_ref().and_then(|details| details.active_descendant).filter(|_| !node.is(Flags::SELECT));
    active.and_then(|active| document.related(focus, active)).or(Some(focus))
}

pub(super) fn keyboard_target_id(document: &Document) -> Option<ElementId> {
    keyboard_target(document).map(|node_index| document.nodes[node_index].id)
}
