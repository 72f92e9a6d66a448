//! Gives a role to the boxes that only their place on the screen makes a dialog, a header or a sidebar.

use crate::document::model::Document;
use crate::facts::Region;
use crate::flags::Flags;
use crate::role::Role;

pub(super) fn apply(document: &mut Document) {
    for node in document.nodes.iter_mut().skip(1) {
        let Some(region) = node.fact(|facts| facts.region) else { continue };
        let is_plain = matches!(node.role, Role::Generic | Role::Group | Role::Region);
        // A fieldset at the top of a page is still a group of fields.
        let is_unnamed_box = is_plain && !(node.role == Role::Group && node.has_name());
        // A drawer or a form is a dialog while it blocks the page.
        let may_block = is_plain || matches!(node.role, Role::Form | Role::Sidebar | Role::Navigation | Role::Article);
        node.role = match region {
            Region::Modal if node.role.is_dialog() => node.role,
            Region::Modal if may_block => Role::Dialog,
            Region::Window if is_plain => Role::Dialog,
            Region::Banner if is_unnamed_box => Role::Banner,
            Region::Sidebar if is_plain => Role::Sidebar,
            _ => continue,
        };
        node.flags.remove(Flags::IGNORED);
        node.flags.set(Flags::MODAL, region == Region::Modal);
    }
}
