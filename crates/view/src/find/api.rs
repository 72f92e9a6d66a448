//! What other crates ask of a [`Document`] when a name fits several elements, or none.

use super::by_name::{ControlKind, find_element};
use super::contexts::has_context;
use super::likeliest::{Needs, are_in_like_records, likeliest};
use super::nearest::other_open_tab;
use super::scope::find_scope;
use crate::document::{Document, Scope, Span, scope_lines};
use crate::facts::ElementId;
use crate::flags::Flags;
use crate::indexes::{IndexRange, LineIndex, NodeIndex};
use crate::matching::{NameMatch, match_name, normalize_name};
use crate::role::Role;
use crate::search::{missing_words, search};

/// With more scopes than this, the words of `--in` name none.
const MAX_SCOPES_TRIED: usize = 12;
const MAX_FORM_BUTTONS: usize = 4;

/// A role, if one was given, and a name.
type Name<'a> = (Option<&'a str>, &'a str);

impl Document {
    /// Of the elements that fit `name`, those that a person could mean: one, if there is no real doubt.
    pub fn likeliest(&self, found: &[ElementId], name: &str, needs: Needs) -> Vec<ElementId> {
        let nodes = self.indexes_of(found);
        if nodes.len() < found.len().max(2) { found.to_vec() } else { self.ids(likeliest(self, nodes, name, needs)) }
    }

    /// Whether the elements are in several records of one table or list.
    pub fn are_in_like_records(&self, found: &[ElementId]) -> bool {
        are_in_like_records(self, &self.indexes_of(found))
    }

    /// The one element that `target` and `within` name together, when `within` alone does not lead to one: it is the
    /// context that we print for that element, or it fits several unlike parts of which only one has the target.
    pub fn find_by_both(&self, target: Name<'_>, within: Name<'_>, needs: Needs) -> Option<ElementId> {
        let fits = |scope: Option<&Scope>| find_element(self, target.0, target.1, scope, needs.kind).into_ids();
        let mut printed = self.indexes_of(&fits(None));
        let has_namesakes = printed.len() > 1;
        printed.retain(|&at| within.0.is_none() && has_context(self, at, within.1));
        if let (&[one], true) = (&printed[..], has_namesakes) {
            return Some(self.nodes[one].id);
        }
        let scopes = find_scope(self, within.0, within.1).err()?.into_ids();
        let holding = |&element: &ElementId| {
            Some((element, fits(Some(&Scope { element })))).filter(|(_, found)| !found.is_empty())
        };
        let holders: Vec<_> = scopes.iter().filter(|_| scopes.len() <= MAX_SCOPES_TRIED).filter_map(holding).collect();
        let [(holder, found)] = &holders[..] else { return None };
        // The row that was meant may be the one that lacks the control.
        let has_like = scopes.iter().any(|other| self.are_in_like_records(&[*holder, *other]));
        match self.likeliest(found, target.1, needs)[..] {
            [one] if !has_like && self.index_of(one).is_some_and(|at| self.nodes[at].is_control()) => Some(one),
            _ => None,
        }
    }

    /// The one of `found` that is in no ticked row, if the others are all in one of several ticked rows. The toolbar is
    /// then meant, and not the row's own button, which shows because the pointer is still there.
    pub fn only_one_outside_ticked_rows(&self, found: &[ElementId]) -> Option<ElementId> {
        let row = |at| self.records_around(at).find(|record| self.memberships.contains_key(record));
        let is_ticked = |row| self.controls_among(self.subtree(row)).any(|at| self.nodes[at].is(Flags::CHECKED));
        let (inside, outside): (Vec<_>, Vec<_>) =
            self.indexes_of(found).into_iter().partition(|&at| row(at).is_some_and(is_ticked));
        let ticked = row(*inside.first()?)?;
        let list = self.collection_of(ticked)?;
        let is_one_of_several = inside.iter().all(|&at| row(at) == Some(ticked))
            && list.items.iter().any(|&other| other != ticked && is_ticked(other));
        matches!(outside[..], [one] if is_one_of_several && !list.node_range.contains(&one))
            .then(|| self.nodes[outside[0]].id)
    }

    /// The checkbox with this name, in a run of checkboxes that has nothing but `label` before it.
    pub fn checkbox_under_label(&self, label: &str, name: &str) -> Option<ElementId> {
        let is_label =
            |at: &NodeIndex| match_name(&self.nodes[*at].name, &normalize_name(label)) == Some(NameMatch::Exact);
        let is_under_label = |&checkbox: &NodeIndex| {
            let lines = (LineIndex::FIRST..self.lines_of(self.subtree(checkbox)).end).iter().rev();
            let spans = lines.flat_map(|line| self.spans_of(line).iter().rev());
            let mut above = spans.filter_map(Span::node).filter(|&at| at < checkbox);
            above.find(|&at| !self.nodes[at].role.is_checkable()).filter(is_label).is_some()
        };
        let found = find_element(self, Some("checkbox"), name, None, ControlKind::Checkable).into_ids();
        match self.indexes_of(&found).into_iter().filter(is_under_label).collect::<Vec<_>>()[..] {
            [one] => Some(self.nodes[one].id),
            _ => None,
        }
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

    fn indexes_of(&self, elements: &[ElementId]) -> Vec<NodeIndex> {
        elements.iter().filter_map(|&id| self.index_of(id)).collect()
    }
}
