//! From a name to the element that is meant, for every command: scope, candidates, filters, and then rank.

use super::by_name::{ControlKind, find_element};
use super::candidates::FindResult;
use super::contexts::has_context;
use super::exact::MAX_BOX_LEN;
use super::likeliest::{Needs, likeliest};
use super::prose::{is_mention, is_shared_with_button};
use super::scope::find_scope;
use crate::document::{Document, Scope};
use crate::facts::ElementId;
use crate::flags::Flags;
use crate::indexes::NodeIndex;
use crate::role::Role;

/// With more scopes than this, the words of `--in` name none.
const MAX_SCOPES_TRIED: usize = 12;

/// A role, if one was given, and a name.
pub type Name<'a> = (Option<&'a str>, &'a str);

#[derive(Debug, Clone, Copy)]
pub enum Within<'a> {
    Page,
    Scope(Scope),
    Named(Name<'a>),
}

#[derive(Debug, Clone, Copy)]
pub struct Wanted<'a> {
    pub name: Name<'a>,
    pub within: Within<'a>,
    pub needs: Needs,
    /// The names must be whole ones, as under `--exact`.
    pub is_exact: bool,
}

/// Neither list is empty.
#[derive(Debug)]
pub struct Found {
    /// All that fit, in page order.
    pub fitting: Vec<ElementId>,
    /// Those that a person could mean. A command acts only if there is one.
    pub meant: Vec<ElementId>,
}

/// Why nothing fits, and the elements to offer instead.
#[derive(Debug)]
pub struct Offer {
    pub reason: Unresolved,
    pub elements: Vec<ElementId>,
    pub scope: Option<Scope>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unresolved {
    NoScope,
    SeveralScopes,
    NotFound,
    /// The name is only a word in running text or code, which no click is meant for.
    OnlyMentioned,
}

impl Document {
    pub fn resolve(&self, wanted: &Wanted<'_>) -> Result<Found, Offer> {
        let found = self.fitting(wanted).map(|fitting| Found { meant: self.rank(&fitting, wanted), fitting });
        let (Within::Named(within), false) = (wanted.within, found.as_ref().is_ok_and(|found| found.meant.len() == 1))
        else {
            return found;
        };
        match self.find_by_both(wanted.name, within, wanted.needs).map(|one| self.filter(vec![one], wanted, None)) {
            Some(Ok(one)) => Ok(Found { fitting: one.clone(), meant: one }),
            _ => found,
        }
    }

    /// All that fit, for a command that takes any number. There is at least one.
    pub fn fitting(&self, wanted: &Wanted<'_>) -> Result<Vec<ElementId>, Offer> {
        let offer = |reason, elements, scope| Offer { reason, elements, scope };
        let scope = match wanted.within {
            Within::Page => None,
            Within::Scope(scope) => Some(scope),
            Within::Named((role, name)) => Some(find_scope(self, role, name).map_err(|found| match found {
                FindResult::None { nearest } => offer(Unresolved::NoScope, nearest, None),
                several => offer(Unresolved::SeveralScopes, several.into_ids(), None),
            })?),
        };
        let find = |scope: Option<&Scope>| find_element(self, wanted.name.0, wanted.name.1, scope, wanted.needs.kind);
        let found = match find(scope.as_ref()) {
            FindResult::None { nearest } => {
                let outer = scope.and_then(|scope| self.in_record_around(scope, |outer| find(Some(outer)).into_ids()));
                outer.ok_or_else(|| offer(Unresolved::NotFound, nearest, scope))?
            }
            found => found.into_ids(),
        };
        self.filter(found, wanted, scope)
    }

    /// For a part of a row that lacks the target, such as its title with a button of its own: the row's own controls.
    fn in_record_around(&self, scope: Scope, find: impl Fn(&Scope) -> Vec<ElementId>) -> Option<Vec<ElementId>> {
        let part = self.index_of(scope.element)?;
        let row = self.records_around(part).find(|&row| row != part && self.collection_of(row).is_some())?;
        // An item of an inner list is a thing of its own. The Delete of its post is not that of a reply.
        let is_own_thing = self.collection_of(part).is_some() || self.nodes[part].role == Role::Heading;
        let is_small = self.nodes[row].text_len <= MAX_BOX_LEN;
        let mut found =
            if is_own_thing || !is_small { Vec::new() } else { find(&Scope { element: self.nodes[row].id }) };
        found.retain(|&id| {
            self.index_of(id).is_some_and(|at| self.nodes[at].is_control() && self.item_around_control(at) == Some(row))
        });
        Some(found).filter(|found| !found.is_empty())
    }

    fn item_around_control(&self, control: NodeIndex) -> Option<NodeIndex> {
        let has_own_text = |&item: &NodeIndex| {
            let in_controls: u32 = self
                .controls_among(self.subtree(item))
                .filter(|&at| at != item && self.nodes[at].role != Role::Link)
                .map(|at| self.nodes[at].leaf_count)
                .sum();
            self.nodes[item].leaf_count > in_controls.max(self.nodes[control].leaf_count)
        };
        self.records_around(control)
            .filter(|&item| item != control && self.collection_of(item).is_some())
            .find(has_own_text)
    }

    /// Of the elements in a record, those that are its own and not those of the records in it, such as its replies.
    fn own_elements(&self, fitting: &[ElementId], wanted: &Wanted<'_>) -> Option<Vec<ElementId>> {
        let scope = match wanted.within {
            Within::Named((role, name)) if fitting.len() > 1 => find_scope(self, role, name).ok()?,
            Within::Scope(scope) => scope,
            _ => return None,
        };
        let record = self.index_of(scope.element).filter(|&record| self.collection_of(record).is_some())?;
        let own = self.indexes_of(fitting).into_iter().filter(|&at| self.item_around_control(at) == Some(record));
        Some(self.ids(own)).filter(|own| !own.is_empty())
    }

    fn filter(
        &self,
        found: Vec<ElementId>,
        wanted: &Wanted<'_>,
        scope: Option<Scope>,
    ) -> Result<Vec<ElementId>, Offer> {
        let keep = |found: Vec<ElementId>, reason, passes: &dyn Fn(ElementId) -> bool| {
            let (passed, elements): (Vec<_>, Vec<_>) = found.into_iter().partition(|&id| passes(id));
            if passed.is_empty() { Err(Offer { reason, elements, scope }) } else { Ok(passed) }
        };
        let (role, name) = wanted.name;
        let within = if let Within::Named((_, within)) = wanted.within { Some(within) } else { None };
        let found =
            keep(found, Unresolved::NotFound, &|id| !wanted.is_exact || self.fits_exactly(id, Some(name), within))?;
        keep(found, Unresolved::OnlyMentioned, &|id| {
            role.is_some()
                || !wanted.needs.click
                || !(is_mention(self, id, name) || is_shared_with_button(self, id, name, scope.as_ref()))
        })
    }

    fn rank(&self, fitting: &[ElementId], wanted: &Wanted<'_>) -> Vec<ElementId> {
        let own = self.own_elements(fitting, wanted);
        let fitting = own.as_deref().unwrap_or(fitting);
        let outside = self.only_one_outside_ticked_rows(fitting).filter(|_| wanted.needs.kind == ControlKind::Any);
        outside.map_or_else(|| self.likeliest(fitting, wanted.name.1, wanted.needs), |one| vec![one])
    }

    /// Of the elements that fit `name`, those that a person could mean: one, if there is no real doubt.
    fn likeliest(&self, found: &[ElementId], name: &str, needs: Needs) -> Vec<ElementId> {
        let nodes = self.indexes_of(found);
        if nodes.len() < found.len().max(2) { found.to_vec() } else { self.ids(likeliest(self, nodes, name, needs)) }
    }

    /// The one element that `target` and `within` name together, when `within` alone does not lead to one: it is the
    /// context that we print for that element, or it fits several unlike parts of which only one has the target.
    fn find_by_both(&self, target: Name<'_>, within: Name<'_>, needs: Needs) -> Option<ElementId> {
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
    fn only_one_outside_ticked_rows(&self, found: &[ElementId]) -> Option<ElementId> {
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
}
