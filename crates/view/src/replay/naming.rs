//! Names an element by its role, its name and its record, and tests whether such a name is exactly its own.

use crate::document::{Document, is_password};
use crate::facts::ElementId;
use crate::find::exact::{MAX_ANCHORS_TRIED, MAX_NAME_LEN, MAX_NAMES_TRIED, MAX_NODES_READ, anchors, names};
use crate::find::{Found, Needs, Wanted, Within, controls_sharing_words, reachable};
use crate::flags::Flags;
use crate::identity::{has_duplicate_name, record_name};
use crate::indexes::{IndexRange, NodeIndex};
use crate::role::Role;
use crate::search::split_words;
use crate::text::fold;
use crate::words::steady::is_steady_name;

const MAX_STAND_INS: usize = 3;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Naming {
    pub role: Option<String>,
    pub name: String,
    /// For `--in`.
    pub within: Option<String>,
    /// It fits this element and no other.
    pub is_unique: bool,
}

impl Document {
    /// The best name for an element. Texts among `typed` are preferred, since a later run will type them again.
    pub fn naming(&self, element: ElementId, needs: Needs, typed: &[String]) -> Option<Naming> {
        let at = self.index_of(element)?;
        let node = &self.nodes[at];
        // New markup may give a clickable box a role, and turn a clickable row into a card.
        let role = match node.role.word() {
            _ if !node.is_control() => None,
            "generic" if node.has_name() => Some("clickable"),
            word => Some(word).filter(|word| browse_protocol::roles::is_role(word)),
        };
        let roles = match role {
            Some("clickable") => vec![role, Some("generic")],
            Some("row") => vec![None, role],
            _ => vec![role],
        };
        let by_preference = |mut texts: Vec<String>, most: usize| {
            let mut seen = rustc_hash::FxHashSet::default();
            texts.retain(|text| text.len() <= MAX_NAME_LEN && seen.insert(text.clone()));
            texts.sort_by_key(|text| (!typed.contains(text), !is_steady_name(text)));
            texts.truncate(most);
            texts
        };
        let names = by_preference(names(self, at), MAX_NAMES_TRIED);
        let anchors = by_preference(anchors(self, at), MAX_ANCHORS_TRIED);
        let mut places: Vec<Option<&String>> = anchors.iter().map(Some).collect();
        // The only `Delete` of today may be another row's tomorrow.
        places.insert(if is_about_its_record(self, at) { places.len() } else { 0 }, None);

        let mut namings = places.into_iter().flat_map(|within| {
            let pairs = names.iter().flat_map(|name| roles.iter().map(move |role| (role, name)));
            pairs.filter(|(role, name)| role.is_some() || !name.is_empty()).map(move |(role, name)| Naming {
                role: role.map(str::to_owned),
                name: name.clone(),
                within: within.cloned(),
                is_unique: true,
            })
        });
        let first = namings.clone().next()?;
        let is_its =
            |naming: &Naming| resolve(self, naming, needs).is_some_and(|found| is_same_control(self, found, at));
        Some(namings.find(is_its).unwrap_or(Naming { is_unique: false, ..first }))
    }

    /// A name that fits only this element, for where no `--in` can be given.
    pub fn lone_naming(&self, element: ElementId) -> Option<Naming> {
        let at = self.index_of(element)?;
        let role = Some(self.nodes[at].role.word()).filter(|word| browse_protocol::roles::is_role(word));
        let naming = |name| Naming { role: role.map(str::to_owned), name, within: None, is_unique: true };
        let namings = names(self, at).into_iter().filter(|name| role.is_some() || !name.is_empty()).map(naming);
        namings.take(MAX_NAMES_TRIED).find(|naming| {
            resolve(self, naming, Needs::default()).is_some_and(|found| is_same_control(self, found, at))
        })
    }

    pub fn is_password(&self, element: ElementId) -> bool {
        self.index_of(element).is_some_and(|at| is_password(self, at))
    }

    /// The controls that may have taken the place of one that is gone, the likeliest first.
    pub fn stand_ins(&self, role: Option<&str>, name: &str, within: Option<&str>, needs: Needs) -> Vec<ElementId> {
        let mut found = controls_sharing_words(self, name, needs.kind);
        let namesakes = self.find(role, name, None, needs.kind).into_ids();
        found.splice(0..0, namesakes.into_iter().filter_map(|id| self.index_of(id)));
        let has_role = |&at: &NodeIndex| role.is_some_and(|word| self.nodes[at].has_role(word));
        if let Some(within) = within {
            // Only in a record that has all the words of the old one. Any other record is another thing.
            let wanted = fold(within);
            let is_there = |&at: &NodeIndex| {
                let has_words = |text: &String| {
                    let text = fold(text);
                    split_words(&wanted).iter().all(|word| split_words(&text).contains(word))
                };
                anchors(self, at).iter().any(has_words)
            };
            found.retain(is_there);
            if found.is_empty() {
                found = reachable(self).filter(has_role).filter(is_there).collect();
            }
        } else if found.is_empty() {
            found = reachable(self).filter(has_role).collect();
            found.truncate(if found.len() > MAX_STAND_INS { 0 } else { MAX_STAND_INS });
        }
        let mut seen = rustc_hash::FxHashSet::default();
        let controls = found.into_iter().map(|at| control_around(self, at));
        self.ids(
            controls
                .filter(|&at| self.nodes[at].is_control() && needs.kind.suits(&self.nodes[at]) && seen.insert(at))
                .take(MAX_STAND_INS),
        )
    }
}

/// The one element that an action with `--exact` would find, with no need to choose among several.
fn resolve(document: &Document, naming: &Naming, needs: Needs) -> Option<NodeIndex> {
    let within = naming.within.as_deref().map_or(Within::Page, |within| Within::Named((None, within)));
    let wanted = Wanted { name: (naming.role.as_deref(), &naming.name), within, needs, is_exact: true };
    let Found { fitting, .. } = document.resolve(&wanted).ok()?;
    document.index_of(fitting[0]).filter(|_| fitting.len() == 1)
}

fn control_around(document: &Document, at: NodeIndex) -> NodeIndex {
    document.control_at(at).unwrap_or(at)
}

/// A name may find a text inside the control, and a click there reaches the control.
fn is_same_control(document: &Document, found: NodeIndex, meant: NodeIndex) -> bool {
    found == meant || control_around(document, found) == meant
}

/// Whether a control is one that each record of a list has, as `Delete` is, and not the record itself.
pub(crate) fn is_about_its_record(document: &Document, at: NodeIndex) -> bool {
    let node = &document.nodes[at];
    let is_listed = |record| document.collection_of(record).is_some() || document.nodes[record].is(Flags::DATA_ROW);
    let Some(record) = document.records_around(at).find(|&record| record != at && is_listed(record)) else {
        return false;
    };
    let Some(key) = record_name(document, at, Some(at)).map(|key| fold(key.trim_end_matches('…'))) else {
        return false;
    };
    let is_repeated = has_duplicate_name(document, at) || document.nodes[record].is(Flags::DATA_ROW);
    let is_key = |other: NodeIndex| {
        let (control, other) = (&document.nodes[control_around(document, other)], &document.nodes[other]);
        // In a toolbar or a menu, the other texts are the other commands.
        let is_command = control.is_control() && control.role != Role::Link && !control.is(Flags::RECORD);
        (other.is_text() || other.role == Role::Link)
            && (is_repeated || !is_command)
            && fold(&other.name).contains(&key)
    };
    let is_own = record_name(document, at, None).is_some_and(|own| fold(&node.name).contains(&fold(&own)));
    !is_own && !fold(&node.name).contains(&key) && document.subtree(record).iter().take(MAX_NODES_READ).any(is_key)
}
