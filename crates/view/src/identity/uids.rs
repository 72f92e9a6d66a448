//! A session's uids: the element that each was assigned to, and its identity at that time.

use rustc_hash::FxHashMap;

use super::action_effects::ActionEffects;
use super::fingerprint::{Identity, could_replace, find_shown, identity_of, matches_identity};
use crate::document::Document;
use crate::facts::{DocumentId, ElementId};
use crate::indexes::NodeIndex;

/// The status of a uid in the current document.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum UidStatus {
    Live(ElementId),
    /// It was never assigned.
    Unknown,
    /// Its document is still there, but the element is hidden or removed.
    Absent(ElementId),
    /// Its document is not in this page.
    Left,
    /// Its node was reused for other content, so it is permanently stale. `now` is that node, if it still exists.
    Recycled {
        now: Option<ElementId>,
    },
}

#[derive(Debug)]
struct Entry {
    element: ElementId,
    shown: Identity,
    /// Its node was reused for other content.
    is_stale: bool,
}

/// Assigns uids in the order in which they are printed, and never reuses one.
#[derive(Debug)]
pub struct Uids {
    /// No uids are assigned or printed.
    is_disabled: bool,
    next: u64,
    entries: FxHashMap<u64, Entry>,
    current: FxHashMap<ElementId, u64>,
}

impl Default for Uids {
    fn default() -> Self {
        Self::starting_at(1)
    }
}

impl Uids {
    /// Lower numbers are treated as belonging to pages that were left.
    pub fn starting_at(next: u64) -> Self {
        Self { is_disabled: false, next: next.max(1), entries: FxHashMap::default(), current: FxHashMap::default() }
    }

    /// For a difference between stored pages, whose controls are printed without uids: none of them is live.
    pub fn disabled() -> Self {
        Self { is_disabled: true, ..Self::default() }
    }

    pub(crate) fn is_disabled(&self) -> bool {
        self.is_disabled
    }

    /// The number that will be given next.
    pub fn next(&self) -> u64 {
        self.next
    }

    /// The element's uid. A new one is assigned if it has none, or no longer matches its recorded identity.
    pub fn number(&mut self, document: &Document, element: ElementId) -> u64 {
        match document.index_of(element) {
            Some(node_index) => self.number_at(document, node_index, element),
            None => self.current.get(&element).copied().unwrap_or_else(|| self.assign(element, Identity::default())),
        }
    }

    /// The status of a uid. One that is found to be recycled is marked permanently stale.
    pub fn check(&mut self, uid: u64, document: &Document) -> UidStatus {
        let Some(entry) = self.entries.get_mut(&uid) else {
            return if (1..self.next).contains(&uid) { UidStatus::Left } else { UidStatus::Unknown };
        };
        if !document.documents.contains(&entry.element.document) {
            return UidStatus::Left;
        }
        let node_index = find_shown(document, entry.element, &entry.shown);
        entry.is_stale |= node_index.is_some_and(|node_index| !matches_identity(document, node_index, &entry.shown));
        match node_index {
            _ if entry.is_stale => UidStatus::Recycled { now: node_index.map(|_| entry.element) },
            Some(_) => UidStatus::Live(entry.element),
            None => UidStatus::Absent(entry.element),
        }
    }

    /// For an absent or recycled uid: the only control that now has its role, name and record.
    pub fn successor(&self, uid: u64, document: &Document) -> Option<ElementId> {
        let entry = self.entries.get(&uid).filter(|entry| document.documents.contains(&entry.element.document))?;
        let mut found = document
            .controls_among(document.nodes.range())
            .filter(|&node_index| could_replace(document, node_index, &entry.shown));
        found.next().filter(|_| found.next().is_none()).map(|node_index| document.nodes[node_index].id)
    }

    /// Forgets a document that is gone. Its uids are [`UidStatus::Left`] from now on.
    pub fn retire_document(&mut self, document: DocumentId) {
        self.entries.retain(|_, entry| entry.element.document != document);
        self.current.retain(|element, _| element.document != document);
        self.entries.shrink_to_fit();
        self.current.shrink_to_fit();
    }

    /// Keeps the uids of elements that the action edited, and marks stale those whose nodes now show another record.
    /// Call it before the difference is printed.
    pub fn after_action(&mut self, before: &Document, after: &Document, target: Option<ElementId>) {
        let effects = ActionEffects::new(before, after, target.and_then(|target| before.index_of(target)));
        for entry in self.entries.values_mut().filter(|entry| !entry.is_stale) {
            let now = find_shown(after, entry.element, &entry.shown);
            let Some(now) = now.filter(|&now| !matches_identity(after, now, &entry.shown)) else { continue };
            let was = before.index_of(entry.element).filter(|&was| matches_identity(before, was, &entry.shown));
            if was.is_some_and(|was| effects.is_own_change(was, now, &entry.shown)) {
                entry.shown = identity_of(after, now);
            } else {
                entry.is_stale = true;
            }
        }
    }

    pub(crate) fn number_at(&mut self, document: &Document, node_index: NodeIndex, element: ElementId) -> u64 {
        let identity = if document.nodes[node_index].id == element {
            identity_of(document, node_index)
        } else {
            Identity::default()
        };
        if let Some((uid, entry)) = self.current.get(&element).and_then(|uid| Some((*uid, self.entries.get_mut(uid)?)))
        {
            entry.is_stale |= entry.shown != identity && !matches_identity(document, node_index, &entry.shown);
            if !entry.is_stale {
                entry.shown = identity;
                return uid;
            }
        }
        self.assign(element, identity)
    }

    /// Whether the element's latest uid is marked stale.
    pub(crate) fn is_stale(&self, element: ElementId) -> bool {
        self.known(element).and_then(|uid| self.entries.get(&uid)).is_some_and(|entry| entry.is_stale)
    }

    /// The element's latest uid.
    pub(crate) fn known(&self, element: ElementId) -> Option<u64> {
        self.current.get(&element).copied()
    }

    fn assign(&mut self, element: ElementId, shown: Identity) -> u64 {
        let uid = self.next;
        self.next = self.next.saturating_add(1);
        self.entries.insert(uid, Entry { element, shown, is_stale: false });
        self.current.insert(element, uid);
        uid
    }
}
