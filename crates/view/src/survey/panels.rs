//! Which controls lie in a menu, a list, a popover or a drawer that is open over the page.

use crate::document::Document;
use crate::flags::Flags;
use crate::indexes::NodeIndex;
use crate::role::Role;

pub(super) struct Panels<'a> {
    document: &'a Document,
    /// Some control says that it is open, and is of a kind that opens a panel.
    has_opener: bool,
}

impl<'a> Panels<'a> {
    pub fn new(document: &'a Document) -> Self {
        let has_opener = (document.nodes.iter())
            .any(|node| node.is(Flags::EXPANDED) && node.is_control() && node.role != Role::TreeItem);
        Self { document, has_opener }
    }

    /// A modal does not count, since nothing behind it is offered. What it has opened does.
    pub fn hold(&self, control: NodeIndex) -> bool {
        let document = self.document;
        let is_panel = |at: NodeIndex| match document.nodes[at].role {
            // Without an opener, it is a part of the page, such as its navigation.
            Role::Menu | Role::Listbox => self.has_opener && !document.nodes[at].is(Flags::BOILERPLATE),
            role => role.is_dialog(),
        };
        let mut around = document.ancestors(control).take_while(|&at| Some(at) != document.modal);
        document.is_above_modal(control) || around.any(is_panel)
    }

    /// Whether Escape may have something to close.
    pub fn is_any_open(&self) -> bool {
        let is_popup = |role: Role| role.is_dialog() || matches!(role, Role::Menu | Role::Tooltip);
        self.has_opener || self.document.modal.is_some() || self.document.nodes.iter().any(|node| is_popup(node.role))
    }
}
