//! Detects dialogs, menus and listboxes that block the rest of the page.

use super::lines::{Line, LineKind, Span};
use super::messages::is_message_line;
use super::model::Document;
use super::node::Node;
use crate::facts::Region;
use crate::flags::Flags;
use crate::indexes::{LineIndex, NodeIndex, TypedIndex};
use crate::role::Role;

/// A pop-up that hides the page may add visually hidden dismiss buttons outside itself.
const MAX_STRAY_CONTROLS: usize = 2;

impl Document {
    /// Whether a node lies outside the modal, and is painted over it: a toast, or a calendar that the modal opened.
    pub(crate) fn is_above_modal(&self, node_index: NodeIndex) -> bool {
        let is_above = |at: NodeIndex| self.nodes[at].fact(|facts| facts.region) == Some(Region::AboveModal);
        is_above(node_index) || self.ancestors(node_index).any(is_above)
    }
}

/// Whether a dialog or a menu has taken the rest of the page out of the tree, as a modal one does.
pub(crate) fn is_only_overlay(document: &Document) -> bool {
    overlay_line(document).is_some()
}

/// The role of the open menu, list or dialog behind which the rest of the page cannot be reached.
pub(crate) fn blocking_overlay_role(document: &Document) -> Option<&'static str> {
    let popup = || overlay_line(document).filter(|_| document.has_withdrawn).map(|line| document.lines[line].owner);
    document.modal.or_else(popup).map(|node_index| match document.nodes[node_index].role {
        Role::Menu => "menu",
        Role::Listbox => "listbox",
        _ => "dialog",
    })
}

/// The label line of a dialog or menu, if the tree contains nothing else.
pub(crate) fn overlay_line(document: &Document) -> Option<LineIndex> {
    let is_overlay = |line: &Line| {
        let role = document.nodes[line.owner].role;
        line.kind == LineKind::Label && (role.is_dialog() || matches!(role, Role::Menu | Role::Listbox))
    };
    let is_page = |&line: &LineIndex| {
        let mut around = std::iter::once(line).chain(document.labels_around(line));
        document.lines[line].kind != LineKind::Title
            && !around.any(|at| is_overlay(&document.lines[at]))
            && !is_message_line(document, line)
            && !is_backdrop(document, line)
    };
    let overlay = document.lines.iter().position(is_overlay).map(LineIndex::new)?;
    let mut page = document.lines.indexes().filter(is_page).peekable();
    // A combobox stays in the tree beside its list, and so do live regions.
    let is_opener = |node: &Node| node.role == Role::Combobox && node.is(Flags::EXPANDED);
    let is_alone = if document.has_withdrawn && document.focus().is_some_and(|focus| is_opener(&document.nodes[focus]))
    {
        page.flat_map(|line| document.controls_on(line)).nth(MAX_STRAY_CONTROLS + 1).is_none()
    } else {
        page.peek().is_none()
    };
    is_alone.then_some(overlay)
}

/// Whether a line has only nameless clickables, such as the shade behind a dialog.
fn is_backdrop(document: &Document, line: LineIndex) -> bool {
    let mut nodes = document.spans_of(line).iter().filter_map(Span::node).map(|node_index| &document.nodes[node_index]);
    document.lines[line].kind == LineKind::Text
        && nodes.all(|node| node.fact(|facts| facts.clickable).is_some() && !node.has_name())
}
