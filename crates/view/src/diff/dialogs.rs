//! Tells that a dialog has stayed, after a press on one of the buttons that end it.

use super::change::Difference;
use crate::document::Document;
use crate::flags::Flags;
use crate::indexes::{IndexRange, NodeIndex};
use crate::role::Role;

impl Difference {
    /// Whether the target is one of the buttons at the foot of a dialog, which is still there. One that has gone on to
    /// its next step has not stayed.
    pub fn leaves_dialog_open(&self, before: &Document, after: &Document) -> bool {
        let Some(button) = self.options.target.and_then(|id| before.control_at(before.index_of(id)?)) else {
            return false;
        };
        let Some(dialog) = before.ancestors(button).find(|&at| before.nodes[at].role.is_dialog()) else { return false };
        let is_plain_button = |at: NodeIndex| {
            let node = &before.nodes[at];
            node.role == Role::Button
                && node.name.contains(char::is_alphabetic)
                && !node.is(Flags::EXPANDED | Flags::COLLAPSED | Flags::PRESSED)
        };
        // A cross that closes the dialog may come last, wherever it is painted.
        let is_last =
            before.controls_among(button..before.nodes[dialog].end()).all(|at| before.nodes[at].role == Role::Button);
        let is_in_list = before.records_around(button).any(|row| row > dialog && before.collection_of(row).is_some());
        let had = parts(before, dialog);
        let is_same = |at: NodeIndex| {
            after.nodes[at].role.is_dialog() && {
                let has = parts(after, at);
                had.iter().all(|part| has.contains(part))
            }
        };
        is_plain_button(button) && is_last && !is_in_list && after.nodes.indexes().any(is_same)
    }
}

/// The headings and controls that a dialog shows.
fn parts(document: &Document, dialog: NodeIndex) -> Vec<(Role, &str)> {
    let nodes = document.subtree(dialog).iter().map(|at| &document.nodes[at]);
    let shown = nodes.filter(|node| (node.is_control() || node.role == Role::Heading) && !node.is(Flags::TRANSPARENT));
    shown.map(|node| (node.role, &*node.name)).collect()
}
