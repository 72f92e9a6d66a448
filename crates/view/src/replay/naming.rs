//! Names an element by its role, its name and its record, and tests whether such a name is exactly its own.

use super::steady::is_steady_name;
use crate::document::{Document, MAX_LABEL_DISTANCE, display_name, is_password, line_text, subtree_text};
use crate::facts::ElementId;
use crate::find::{Needs, controls_sharing_words, reachable};
use crate::flags::Flags;
use crate::identity::{has_duplicate_name, record_name};
use crate::indexes::{IndexRange, NodeIndex, TypedIndex};
use crate::matching::normalize_name;
use crate::role::Role;
use crate::search::split_words;
use crate::text::{clean_text, fold};
use crate::vocabulary::ORDINAL_WORDS;

/// A longer name is a whole row's, of which one text is the better name.
const MAX_SHORT_NAME_LEN: usize = 60;
const MAX_NAME_LEN: usize = 400;
const MAX_NAMES_TRIED: usize = 4;
const MAX_ANCHORS_TRIED: usize = 8;
const MAX_NODES_READ: usize = 300;
/// A box with more text than this is not one thing.
const MAX_BOX_LEN: u32 = 600;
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

    /// Whether `name` is all of one of the element's names, and `within` all of a text around it.
    pub fn fits_exactly(&self, element: ElementId, name: Option<&str>, within: Option<&str>) -> bool {
        let Some(at) = self.index_of(element) else { return within.is_none() };
        let is_among = |wanted: &str, texts: Vec<String>| {
            let wanted = normalize_name(wanted);
            texts.iter().any(|text| normalize_name(text) == wanted || normalize_name(without_count(text)) == wanted)
        };
        name.is_none_or(|name| is_among(name, [names(self, at), names(self, control_around(self, at))].concat()))
            && within.is_none_or(|within| is_among(within, anchors(self, at)))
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

/// The one element that an action would find.
fn resolve(document: &Document, naming: &Naming, needs: Needs) -> Option<NodeIndex> {
    let (role, name, within) = (naming.role.as_deref(), naming.name.as_str(), naming.within.as_deref());
    let in_scope = || {
        let scope = within.map(|within| document.scope(None, within)).transpose().ok()?;
        let mut found = document.find(role, name, scope.as_ref(), needs.kind).into_ids();
        found.retain(|&id| document.fits_exactly(id, Some(name), within));
        (found.len() == 1).then(|| found[0])
    };
    let by_both = || {
        let found = document.find_by_both((role, name), (None, within?), needs)?;
        document.fits_exactly(found, Some(name), within).then_some(found)
    };
    document.index_of(in_scope().or_else(by_both)?)
}

fn control_around(document: &Document, at: NodeIndex) -> NodeIndex {
    std::iter::once(at).chain(document.ancestors(at)).find(|&at| document.nodes[at].is_control()).unwrap_or(at)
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

/// `Inbox` of `Inbox (12)`.
fn without_count(name: &str) -> &str {
    let start = name.strip_suffix(')').map(|rest| rest.trim_end_matches(char::is_numeric));
    start.and_then(|start| start.strip_suffix('(')).map(str::trim_end).filter(|start| !start.is_empty()).unwrap_or(name)
}

fn texts_in(document: &Document, root: NodeIndex) -> impl Iterator<Item = NodeIndex> {
    document.subtree(root).iter().take(MAX_NODES_READ).filter(|&at| document.nodes[at].is_text())
}

/// What an element is called, the best for a script first.
fn names(document: &Document, at: NodeIndex) -> Vec<String> {
    let node = &document.nodes[at];
    let own = display_name(document, at);
    let mut parts: Vec<String> = texts_in(document, at).map(|text| clean_text(&document.nodes[text].name)).collect();
    parts.retain(|part| part.contains(char::is_alphanumeric));
    let is_badge = |count: &str| count.len() <= 3 && count.chars().all(char::is_numeric);
    let mut names = match &parts[..] {
        _ if node.role.takes_text() => Vec::new(),
        [label, count] if is_badge(count) && !ORDINAL_WORDS.split(' ').any(|word| word == fold(label)) => {
            vec![label.clone()]
        }
        [_, _, ..] if own.len() > MAX_SHORT_NAME_LEN || !is_steady_name(&own) || node.is(Flags::RECORD) => {
            let key = record_name(document, at, None);
            parts.sort_by_key(|part| Some(part) != key.as_ref());
            parts.retain(|part| part.contains(char::is_alphabetic) || Some(part) == key.as_ref());
            parts
        }
        _ => Vec::new(),
    };
    let mut others: Vec<String> = node.other_names().map(clean_text).collect();
    others.extend(node.fact(|facts| facts.placeholder.as_deref().map(clean_text)));
    if own.is_empty() {
        let before = (at.saturating_sub(MAX_LABEL_DISTANCE)..at).iter().rev().map(|near| &document.nodes[near]);
        let label = before.take_while(|near| !near.is_control()).find(|near| near.is_text());
        others.extend(label.filter(|_| node.role.is_field()).map(|label| clean_text(&label.name)));
        names.append(&mut others);
    }
    // A row's whole name must be tried before its lesser texts use up the tries.
    let position = if own.is_empty() { names.len() } else { names.len().min(MAX_NAMES_TRIED - 1) };
    names.splice(position..position, [without_count(&own).to_owned(), own]);
    names.append(&mut others);
    names
}

/// Whole texts that say where an element is: those of its records, then the names of the parts around it.
fn anchors(document: &Document, at: NodeIndex) -> Vec<String> {
    let is_small = |&around: &NodeIndex| around != NodeIndex::ROOT && document.nodes[around].text_len <= MAX_BOX_LEN;
    let records: Vec<NodeIndex> = document.records_around(at).filter(|&record| record != at).take(3).collect();
    let boxes = document.ancestors(at).take(4).take_while(is_small);
    let texts_of = |around: NodeIndex| {
        let others =
            document.subtree(around).iter().take(MAX_NODES_READ).filter(|it| !document.subtree(at).contains(it));
        others.flat_map(|other| {
            let node = &document.nodes[other];
            let is_phrase = node.is_text() && document.nodes[node.parent()].text_len as usize <= MAX_SHORT_NAME_LEN;
            let own = (node.is_text() || node.role == Role::Link).then(|| clean_text(&node.name));
            let value = node.role.takes_text().then(|| clean_text(node.value()));
            own.into_iter()
                .chain(value)
                .chain(is_phrase.then(|| clean_text(&subtree_text(document, node.parent(), MAX_NAME_LEN))))
        })
    };
    let mut near: Vec<String> = records.into_iter().chain(boxes).flat_map(texts_of).collect();
    near.retain(|text| text.contains(char::is_alphanumeric));
    let key = record_name(document, at, Some(at));
    near.extend(key.clone().filter(|key| !key.ends_with('…')));
    let is_key = |text: &String| key.as_ref().is_some_and(|key| text.starts_with(key.trim_end_matches('…')));
    near.sort_by_key(|text| (!is_key(text), Some(text) != key.as_ref()));
    near.dedup();

    let mut parts = Vec::new();
    if let Some(line) = document.lines_of(document.subtree(at)).iter().next() {
        let containers = document.labels_around(line).map(|label| &document.nodes[document.lines[label].owner]);
        parts.extend(containers.map(|it| if it.has_name() { clean_text(&it.name) } else { it.role.word().to_owned() }));
        parts.extend(document.sections_around(line).map(|section| line_text(document, section.line)));
    }
    // Outside a record, a heading or a dialog outlasts the text that happens to stand beside the element.
    let position = if key.is_some() { near.len().min(MAX_ANCHORS_TRIED / 2) } else { 0 };
    near.splice(position..position, parts.into_iter().filter(|text| !text.is_empty()));
    near
}
