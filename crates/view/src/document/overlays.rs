//! Dialogs, menus and lists that stand between the user and the rest of the page.

use super::{Document, Kind, Line, Node, Span};
use crate::facts::ElementId;
use crate::flags::Flags;
use crate::role::Role;

/// A pop-up that hides the page may bring unseen buttons that dismiss it.
const MOST_STRAY_CONTROLS: usize = 2;

impl Document {
    /// Whether a dialog or a menu has taken the rest of the page out of the tree, as a modal one does.
    pub fn is_only_overlay(&self) -> bool {
        self.overlay().is_some()
    }

    /// The role of the open menu, list or dialog behind which the rest of the page cannot be reached.
    pub fn obstruction(&self) -> Option<&'static str> {
        let popup = || self.overlay().filter(|_| self.has_withdrawn).map(|line| self.lines[line].owner);
        self.modal.or_else(popup).map(|place| match self.nodes[place].role {
            Role::Menu => "menu",
            Role::Listbox => "listbox",
            _ => "dialog",
        })
    }

    pub fn is_in_dialog(&self, element: ElementId) -> bool {
        self.place(element).is_some_and(|place| self.ancestors(place).any(|at| self.nodes[at].role.is_dialog()))
    }

    /// The label line of the dialog or menu that is all that the tree has.
    pub(crate) fn overlay(&self) -> Option<usize> {
        let is_overlay = |line: &Line| {
            let role = self.nodes[line.owner].role;
            line.kind == Kind::Label && (role.is_dialog() || matches!(role, Role::Menu | Role::Listbox))
        };
        let is_page = |&line: &usize| {
            let mut around = std::iter::once(line).chain(self.labels_around(line));
            self.lines[line].kind != Kind::Title
                && !around.any(|at| is_overlay(&self.lines[at]))
                && !self.is_message(line)
                && !self.is_backdrop(line)
        };
        let overlay = self.lines.iter().position(is_overlay)?;
        let mut page = (0..self.lines.len()).filter(is_page).peekable();
        // A combobox stays in the tree beside its list, and so do live regions.
        let is_opener = |node: &Node| node.role == Role::Combobox && node.is(Flags::EXPANDED);
        let is_alone = if self.has_withdrawn && self.focus().is_some_and(|focus| is_opener(&self.nodes[focus])) {
            page.flat_map(|line| self.controls_on(line)).nth(MOST_STRAY_CONTROLS + 1).is_none()
        } else {
            page.peek().is_none()
        };
        is_alone.then_some(overlay)
    }

    /// Whether a line has only nameless clickables, such as the shade behind a dialog.
    fn is_backdrop(&self, line: usize) -> bool {
        let mut nodes = self.spans_of(line).iter().filter_map(Span::node).map(|place| &self.nodes[place]);
        self.lines[line].kind == Kind::Text
            && nodes.all(|node| node.fact(|facts| facts.clickable).is_some() && !node.has_name())
    }

    /// A frame's modal blocks only that frame, so it does not count.
    pub(super) fn find_modal(&self) -> Option<usize> {
        let is_open = |node: &Node| {
            node.role.is_dialog()
                && node.is(Flags::MODAL)
                && !node.is(Flags::TRANSPARENT)
                && node.leaves > 0
                && node.id.document == self.nodes[0].id.document
        };
        let last = self.nodes.iter().rposition(is_open)?;
        let focused = self.focus().and_then(|focus| self.ancestors(focus).find(|&at| is_open(&self.nodes[at])));
        Some(focused.filter(|&dialog| !self.subtree(dialog).contains(&last)).unwrap_or(last))
    }
}
