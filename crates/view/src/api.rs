//! The queries that other crates make of a [`Document`]. They take and return [`ElementId`]s, never node indexes.

use crate::document::{
    Document, ElementInfo, Scope, blocking_overlay_role, element_info, is_only_overlay, scope_nodes,
};
use crate::facts::{ElementId, WidgetKind};
use crate::find::{ControlKind, FindResult, count_lines_with, find_element, find_scope, scope_of};
use crate::flags::Flags;
use crate::indexes::{IndexRange, NodeIndex};
use crate::role::Role;
use crate::words::values::is_same_value;

impl Document {
    /// Whether one line of the page shows `text` as whole words, in a value too, whatever their case and spacing.
    pub fn contains_text(&self, text: &str) -> bool {
        self.count_text(text) > 0
    }

    /// The name and the value of every node, a line each, whether or not a view prints them.
    pub fn all_texts(&self) -> String {
        let nodes = self.nodes.indexes().map(|at| &self.nodes[at]);
        nodes
            .flat_map(|node| [&*node.name, node.value()])
            .filter(|text| !text.is_empty())
            .collect::<Vec<_>>()
            .join("\n")
    }

    /// On how many lines the page shows `text`.
    pub fn count_text(&self, text: &str) -> usize {
        count_lines_with(self, text)
    }

    /// A rich editor whose Markdown differs from what it was on `before`. Its value in the tree has no formatting.
    pub fn reformatted_editor(&self, before: &Document) -> Option<ElementId> {
        let markdown =
            |node: &'_ crate::document::Node| node.fact(|facts| facts.markdown.as_deref()).map(str::to_owned);
        let mut editors = self.nodes.iter().chain(before.nodes.iter()).filter(|node| markdown(node).is_some());
        let on = |document: &Document, id| document.index_of(id).map(|at| markdown(&document.nodes[at]));
        let differs = |id| on(before, id).zip(on(self, id)).is_some_and(|(old, new)| old != new);
        editors.find(|editor| differs(editor.id)).map(|editor| editor.id)
    }

    /// How many fields, tokens and runs of one-letter boxes hold just this value.
    pub fn count_holders(&self, value: &str) -> usize {
        let value = value.trim().trim_end_matches([',', ';']);
        let is_it = |text: &str| !text.is_empty() && is_same_value(value, text);
        let fields = || self.nodes.iter().filter(|node| node.role.takes_text());
        let boxes: String = fields().map(|field| field.value()).filter(|held| held.chars().count() == 1).collect();
        let tokens = self
            .nodes
            .iter()
            .filter(|node| node.is_text() && node.name.trim().trim_end_matches(':').eq_ignore_ascii_case(value));
        fields().filter(|field| is_it(field.value())).count() + tokens.count() + usize::from(is_it(&boxes))
    }

    /// Everything that can be acted on, in page order.
    pub fn controls(&self) -> Vec<ElementId> {
        self.ids(self.controls_among(self.nodes.range()))
    }

    /// The controls in an element, itself included.
    pub fn controls_in(&self, element: ElementId) -> Vec<ElementId> {
        self.index_of(element)
            .map_or_else(Vec::new, |node_index| self.ids(self.controls_among(self.subtree(node_index))))
    }

    /// The control that an element is, or is a part of.
    pub fn control_around(&self, element: ElementId) -> Option<ElementId> {
        self.control_at(self.index_of(element)?).map(|at| self.nodes[at].id)
    }

    /// The text nodes of each row, list item and card.
    pub fn record_texts(&self) -> Vec<Vec<ElementId>> {
        let texts = |&item: &NodeIndex| self.ids(self.subtree(item).iter().filter(|&at| self.nodes[at].is_text()));
        self.collections.iter().flat_map(|list| &list.items).map(texts).collect()
    }

    pub fn focused(&self) -> Option<ElementId> {
        self.focus().map(|node_index| self.nodes[node_index].id)
    }

    /// Every visible option, menu item and tree item, except those of a native `select`.
    pub fn options(&self) -> Vec<ElementInfo> {
        let is_option = |&node_index: &NodeIndex| {
            self.nodes[node_index].role.is_choice() && !self.nodes[node_index].is(Flags::TRANSPARENT)
        };
        self.controls_among(self.nodes.range())
            .filter(is_option)
            .map(|node_index| element_info(self, node_index))
            .collect()
    }

    /// Whether an element is in the tree, and not on the screen.
    pub fn is_transparent(&self, element: ElementId) -> bool {
        self.index_of(element).is_some_and(|node_index| self.nodes[node_index].is(Flags::TRANSPARENT))
    }

    /// Whether it is clipped away, or off the screen where no scrolling reaches.
    pub fn is_clipped(&self, element: ElementId) -> bool {
        self.index_of(element).is_some_and(|node_index| self.nodes[node_index].is(Flags::CLIPPED))
    }

    /// The nearest record around an element that can be seen, and so hovered over.
    pub fn row_scope_of(&self, element: ElementId) -> Option<Scope> {
        let at = self.index_of(element)?;
        let is_seen = |&row: &NodeIndex| {
            let is_own =
                |text: NodeIndex| !self.nodes[text].is(Flags::TRANSPARENT) && !self.subtree(at).contains(&text);
            self.subtree(row).iter().any(|text| self.nodes[text].is_text() && is_own(text))
        };
        let row = self.records_around(at).find(is_seen).map(|row| Scope { element: self.nodes[row].id });
        row.or_else(|| self.scope_of(element))
    }

    /// Whether an option is in a list that takes several.
    pub fn is_in_multiselect(&self, option: ElementId) -> bool {
        self.index_of(option)
            .is_some_and(|node_index| self.ancestors(node_index).any(|at| self.nodes[at].is(Flags::MULTIPLE)))
    }

    pub fn element(&self, element: ElementId) -> Option<ElementInfo> {
        self.index_of(element).map(|node_index| element_info(self, node_index))
    }

    /// Whether it is the box of a widget, and no input itself.
    pub fn is_whole_widget(&self, element: ElementId) -> bool {
        let widget = self.index_of(element).and_then(|at| self.nodes[at].widget());
        widget.is_some_and(|widget| !matches!(widget.kind, WidgetKind::Choice | WidgetKind::Tokens))
    }

    /// Whether it is a part of a widget, such as a token or its cross.
    pub fn is_folded(&self, element: ElementId) -> bool {
        self.index_of(element).is_some_and(|at| self.nodes[at].folded_into().is_some())
    }

    pub fn is_in_cell(&self, element: ElementId) -> bool {
        let mut around =
            self.index_of(element).into_iter().flat_map(|at| std::iter::once(at).chain(self.ancestors(at)));
        around.any(|at| matches!(self.nodes[at].role, Role::Cell | Role::GridCell))
    }

    pub fn is_in_dialog(&self, element: ElementId) -> bool {
        self.index_of(element)
            .is_some_and(|node_index| self.ancestors(node_index).any(|at| self.nodes[at].role.is_dialog()))
    }

    pub fn is_in_listbox(&self, element: ElementId) -> bool {
        self.index_of(element)
            .is_some_and(|node_index| self.ancestors(node_index).any(|at| self.nodes[at].role == Role::Listbox))
    }

    pub fn is_within(&self, element: ElementId, scope: &Scope) -> bool {
        self.index_of(element).is_some_and(|node_index| scope_nodes(self, Some(scope)).contains(&node_index))
    }

    /// Whether a dialog or a menu has removed the rest of the page from the tree, as a modal one does.
    pub fn is_only_overlay(&self) -> bool {
        is_only_overlay(self)
    }

    /// The role of the open menu, list or dialog that blocks the rest of the page.
    pub fn blocking_overlay_role(&self) -> Option<&'static str> {
        blocking_overlay_role(self)
    }

    /// The element with this name, ignoring case, spacing, a trailing colon and a required star.
    pub fn find(&self, role: Option<&str>, name: &str, within: Option<&Scope>, want: ControlKind) -> FindResult {
        find_element(self, role, name, within, want)
    }

    /// What `--in` names: a container by its name or role, a heading's section, or the record that contains the text.
    pub fn scope(&self, role: Option<&str>, name: &str) -> Result<Scope, FindResult> {
        find_scope(self, role, name)
    }

    /// The scope of a container itself; for a control or a text, that of its record.
    pub fn scope_of(&self, element: ElementId) -> Option<Scope> {
        scope_of(self, element)
    }
}
