//! A session's uids: the element that each was assigned to, and its identity at that time.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::action_effects::ActionEffects;
use super::fingerprint::{Identity, could_replace, find_shown, identity_of, matches_identity};
use super::record_texts::record_key;
use super::redraw::{Redraw, commits_to_subject};
use crate::document::{Document, is_only_overlay};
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
    /// See [`commits_to_subject`].
    commits: bool,
}

/// Assigns uids in the order in which they are printed, and never reuses one.
#[derive(Debug)]
pub struct Uids {
    /// No uids are assigned or printed.
    is_disabled: bool,
    next: u64,
    entries: FxHashMap<u64, Entry>,
    current: FxHashMap<ElementId, u64>,
    /// The page as it was last seen, by its top document.
    pages: FxHashMap<DocumentId, SeenPage>,
    /// The key of the record that was last acted in, and the first uid that was assigned after that.
    last_record: Option<(Option<u64>, u64)>,
}

#[derive(Debug, Clone)]
struct SeenPage {
    latest: Arc<Document>,
    /// The page that an open modal has taken out of the tree. It may come back redrawn.
    behind_modal: Option<Arc<Document>>,
}

impl Default for Uids {
    fn default() -> Self {
        Self::starting_at(1)
    }
}

impl Uids {
    /// Lower numbers are treated as belonging to pages that were left.
    pub fn starting_at(next: u64) -> Self {
        Self {
            is_disabled: false,
            next: next.max(1),
            entries: FxHashMap::default(),
            current: FxHashMap::default(),
            pages: FxHashMap::default(),
            last_record: None,
        }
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
        self.pages.remove(&document);
        self.entries.shrink_to_fit();
        self.current.shrink_to_fit();
    }

    /// Brings the uids up to date with what the page has done by itself since it was last seen. Call this or
    /// [`Self::catch_up_with_action`] with each new document, before any uid is used with it.
    pub fn catch_up(&mut self, document: &Arc<Document>) {
        let seen = self.pages.get(&document.nodes[NodeIndex::ROOT].id.document).map(|seen| seen.latest.clone());
        // A new address is mostly the user's own doing, and is reported with its view.
        if let Some(before) = seen.filter(|before| !Arc::ptr_eq(before, document) && before.url() == document.url()) {
            self.end_uids_of_other_subjects(&before, document);
        }
        self.catch_up_with_action(document, None);
    }

    /// A pane that keeps its nodes may show another letter under the same Delete button, which nobody has seen yet.
    fn end_uids_of_other_subjects(&mut self, before: &Document, after: &Document) {
        let mut redraw = None;
        for entry in self.entries.values_mut().filter(|entry| !entry.is_stale && entry.commits) {
            if let Some(was) = before.index_of(entry.element).filter(|_| after.index_of(entry.element).is_some()) {
                entry.is_stale = redraw.get_or_insert_with(|| Redraw::new(before, after, None)).has_new_subject(was);
            }
        }
    }

    /// Passes the uids of controls that were redrawn on to their new elements. `target` is what the action was aimed at.
    pub fn catch_up_with_action(&mut self, document: &Arc<Document>, target: Option<ElementId>) {
        let top = document.nodes[NodeIndex::ROOT].id.document;
        let Some(seen) = self.pages.get(&top).cloned() else {
            self.pages.insert(top, SeenPage { latest: document.clone(), behind_modal: None });
            return;
        };
        if Arc::ptr_eq(&seen.latest, document) {
            return;
        }
        self.follow(&seen.latest, document, target);
        let behind_modal = match (is_only_overlay(document), seen.behind_modal) {
            (true, behind) => behind.or(Some(seen.latest)),
            (false, behind) => {
                behind.inspect(|behind| self.follow(behind, document, None));
                None
            }
        };
        self.pages.insert(top, SeenPage { latest: document.clone(), behind_modal });
    }

    fn follow(&mut self, before: &Document, after: &Document, target: Option<ElementId>) {
        let target = target.and_then(|target| before.index_of(target));
        let record = target.and_then(|target| before.records_around(target).next());
        // What appeared after a click in one record, such as its menu, is not what a click in another brings up.
        let key = record.map(|record| record_key(before, record));
        let first_doubtful = self.last_record.filter(|(last, _)| key.is_some_and(|key| key.is_none() || key != *last));
        let list = record.and_then(|record| before.collection_of(record));
        let is_doubtful = |uid: u64, was: NodeIndex| {
            first_doubtful.is_some_and(|(_, first)| uid >= first)
                && !list.is_some_and(|list| list.node_range.contains(&was))
        };
        let mut redraw = None;
        for (&uid, entry) in self.entries.iter_mut().filter(|(_, entry)| !entry.is_stale) {
            let is_gone = after.documents.contains(&entry.element.document) && after.index_of(entry.element).is_none();
            let Some(was) = is_gone.then(|| before.index_of(entry.element)).flatten() else { continue };
            if is_doubtful(uid, was) || !matches_identity(before, was, &entry.shown) {
                continue;
            }
            let now = redraw.get_or_insert_with(|| Redraw::new(before, after, target)).successor(was);
            let Some(now) = now.filter(|&now| !self.current.contains_key(&after.nodes[now].id)) else { continue };
            self.current.remove(&entry.element);
            (entry.element, entry.shown) = (after.nodes[now].id, identity_of(after, now));
            self.current.insert(entry.element, uid);
        }
        if let Some(key) = key.filter(|key| self.last_record.is_none_or(|(last, _)| key.is_none() || *key != last)) {
            self.last_record = Some((key, self.next));
        }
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
        let uid = self.assign(element, identity);
        self.entries.entry(uid).and_modify(|entry| entry.commits = commits_to_subject(document, node_index));
        uid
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
        self.entries.insert(uid, Entry { element, shown, is_stale: false, commits: false });
        self.current.insert(element, uid);
        uid
    }
}
