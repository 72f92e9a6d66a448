//! A query that is written as a target, such as `button "Save"`, asks for elements of that role only.

use browse_protocol::Target;

use crate::document::{Document, Span};
use crate::indexes::{LineIndex, NodeIndex};
use crate::search::{Hit, SearchResults};
use crate::words::matching::{match_name, normalize_name};

pub(super) struct Wanted {
    role: String,
    pub name: String,
}

impl Wanted {
    pub fn parse(query: &str) -> Option<Self> {
        match Target::parse(query) {
            Ok(Target::Name { role: Some(role), name }) if !name.is_empty() && !name.contains('"') => {
                Some(Self { role, name })
            }
            _ => None,
        }
    }

    /// Keeps the hits for the name that are in such an element.
    pub fn narrow(&self, document: &Document, results: &mut SearchResults<'_>) {
        let is_wanted = |hit: &Hit| self.is_on(document, hit.line);
        results.hits.retain(is_wanted);
        results.alike.iter_mut().for_each(|group| group.retain(is_wanted));
        results.alike.retain(|group| !group.is_empty());
        results.for_meaning.clear();
    }

    fn is_on(&self, document: &Document, line: LineIndex) -> bool {
        let wanted = normalize_name(&self.name);
        let fits = |control: NodeIndex| {
            let node = &document.nodes[control];
            let mut names = std::iter::once(&*node.name).chain(node.other_names());
            node.has_role(&self.role) && names.any(|name| match_name(name, &wanted).is_some())
        };
        let is_around = || {
            let around =
                std::iter::once(document.lines[line].owner).chain(document.ancestors(document.lines[line].owner));
            around.map(|at| &document.nodes[at]).any(|node| !node.is_control() && node.has_role(&self.role))
        };
        document.spans_of(line).iter().filter_map(Span::node).any(fits) || is_around()
    }
}
