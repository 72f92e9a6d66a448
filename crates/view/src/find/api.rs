//! What other crates ask of a [`Document`] when a name fits several elements, or none.

use super::candidates::are_in_like_records;
use super::nearest::other_open_tab;
use crate::document::{Document, Scope, scope_lines};
use crate::facts::ElementId;
use crate::indexes::{IndexRange, NodeIndex};
use crate::role::Role;
use crate::search::{missing_words, search};

const MAX_FORM_BUTTONS: usize = 4;

impl Document {
    /// Whether the elements are in several records of one table or list.
    pub fn are_in_like_records(&self, found: &[ElementId]) -> bool {
        are_in_like_records(self, &self.indexes_of(found))
    }

    /// The buttons that may send a field's form: the last ones of its form or dialog, or else the next ones after it.
    pub fn buttons_after(&self, field: ElementId) -> Vec<ElementId> {
        let Some(field) = self.index_of(field) else { return Vec::new() };
        let form = self
            .ancestors(field)
            .find(|&at| matches!(self.nodes[at].role, Role::Form | Role::Dialog | Role::AlertDialog));
        let end = form.map_or(self.nodes.range().end, |form| self.nodes[form].end());
        let buttons: Vec<_> =
            self.controls_among(field + 1..end).filter(|&at| self.nodes[at].role == Role::Button).collect();
        let skipped = form.map_or(0, |_| buttons.len().saturating_sub(MAX_FORM_BUTTONS));
        self.ids(buttons.into_iter().skip(skipped).take(MAX_FORM_BUTTONS))
    }

    /// Whether two controls may be parts of one field, as a slider and its number are: one holds the other, or
    /// no text stands between them.
    pub fn may_be_one_field(&self, a: ElementId, b: ElementId) -> bool {
        self.index_of(a).zip(self.index_of(b)).is_none_or(|(a, b)| {
            let is_label = |at: NodeIndex| self.nodes[at].is_text() && self.control_at(at).is_none();
            self.subtree(a.min(b)).contains(&a.max(b))
                || !(a.min(b)..a.max(b))
                    .iter()
                    .any(|at| is_label(at) && self.nodes[at].name.contains(char::is_alphabetic))
        })
    }

    pub fn has_heading(&self, text: &str) -> bool {
        self.sections.iter().any(|section| *self.nodes[section.node_range.start].name == *text)
    }

    /// Whether a query has any match.
    pub fn answers(&self, query: &str, scope: Option<&Scope>) -> bool {
        !search(self, query, &scope_lines(self, scope)).hits.is_empty()
    }

    /// The words of a query that the page has in no form.
    pub fn missing_words(&self, query: &str) -> Vec<String> {
        missing_words(self, query)
    }

    /// The name of the tab that is open in this page, and that must be opened to get here from `now`.
    pub fn other_open_tab(&self, now: &Document) -> Option<String> {
        other_open_tab(self, now)
    }

    pub(super) fn indexes_of(&self, elements: &[ElementId]) -> Vec<NodeIndex> {
        elements.iter().filter_map(|&id| self.index_of(id)).collect()
    }
}
