//! A session's uids, which follow their elements from each page that is read to the next.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::correspondence::Correspondence;
use super::items::listed_around;
use super::proof::{description, row_of};
use super::record_texts::{record_key, records_with_text};
use crate::document::{Document, is_only_overlay};
use crate::facts::{DocumentId, ElementId};
use crate::flags::Flags;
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
    /// The serial number of the last page that is known to have had it.
    seen_on: u64,
    /// Its [`description`] on that page, once that page may be gone.
    description: Option<u64>,
    is_stale: bool,
}

/// Assigns uids in the order in which they are printed, and never reuses one.
#[derive(Debug)]
pub struct Uids {
    /// No uids are assigned or printed.
    is_disabled: bool,
    next: u64,
    entries: FxHashMap<u64, Entry>,
    /// The latest uid of each element.
    current: FxHashMap<ElementId, u64>,
    /// The page as it was last seen, by its top document.
    pages: FxHashMap<DocumentId, SeenPage>,
    opened: Opened,
    /// The latest ones, by the serial numbers of their two pages, since the report needs them too.
    correspondences: Vec<((u64, u64), Arc<Correspondence>)>,
}

/// What a click in a record brought up outside its list, such as its menu.
#[derive(Debug, Default)]
struct Opened {
    /// That record's key.
    by: u64,
    controls: FxHashSet<ElementId>,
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
            opened: Opened::default(),
            correspondences: Vec::new(),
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

    /// The element's uid. A new one is assigned if it has none, or only a stale one.
    pub fn number(&mut self, document: &Document, element: ElementId) -> u64 {
        match document.index_of(element) {
            Some(node_index) => self.number_at(document, node_index, element),
            None => self.known(element).unwrap_or_else(|| self.assign(element, 0, Some(0))),
        }
    }

    pub(crate) fn number_at(&mut self, document: &Document, node_index: NodeIndex, element: ElementId) -> u64 {
        let is_node = document.nodes[node_index].id == element;
        let live = self.known(element).filter(|&uid| matches!(self.check(uid, document), UidStatus::Live(_)));
        live.unwrap_or_else(|| {
            let is_latest = self.pages.get(&top_of(document)).is_some_and(|seen| seen.latest.serial == document.serial);
            let described = if is_node { (!is_latest).then(|| description(document, node_index)) } else { Some(0) };
            self.assign(element, document.serial, described)
        })
    }

    /// The status of a uid. One that is found to be recycled is marked permanently stale.
    pub fn check(&mut self, uid: u64, document: &Document) -> UidStatus {
        let Some(entry) = self.entries.get_mut(&uid) else {
            return if (1..self.next).contains(&uid) { UidStatus::Left } else { UidStatus::Unknown };
        };
        if !document.documents.contains(&entry.element.document) {
            return UidStatus::Left;
        }
        let shown = entry.find(document);
        if let Some(now) = shown.filter(|_| entry.seen_on != document.serial) {
            let latest = self.pages.get(&top_of(document)).map(|seen| &*seen.latest);
            let as_latest = || latest.and_then(|latest| Some(description(latest, latest.index_of(entry.element)?)));
            let described = entry.description.or_else(as_latest);
            entry.is_stale |= described != Some(0) && described != Some(description(document, now));
        }
        match shown {
            _ if entry.is_stale => UidStatus::Recycled { now: shown.map(|_| entry.element) },
            Some(_) => UidStatus::Live(entry.element),
            None => UidStatus::Absent(entry.element),
        }
    }

    /// For an absent or recycled uid: the only control that now has its role, name and record. This is only an offer.
    pub fn successor(&self, uid: u64, document: &Document) -> Option<ElementId> {
        let entry = self.entries.get(&uid).filter(|entry| document.documents.contains(&entry.element.document))?;
        let controls = document.controls_among(document.nodes.range());
        let mut found = controls.filter(|&control| entry.description == Some(description(document, control)));
        found.next().filter(|_| found.next().is_none()).map(|node_index| document.nodes[node_index].id)
    }

    /// Forgets a document that is gone. Its uids are [`UidStatus::Left`] from now on.
    pub fn retire_document(&mut self, document: DocumentId) {
        self.entries.retain(|_, entry| entry.element.document != document);
        self.current.retain(|element, _| element.document != document);
        self.pages.remove(&document);
        self.correspondences = Vec::new();
        self.entries.shrink_to_fit();
        self.current.shrink_to_fit();
    }

    /// Brings the uids up to date with what the page has done by itself since it was last seen. Call this or
    /// [`Self::catch_up_with_action`] with each new document, before any uid is used with it.
    pub fn catch_up(&mut self, document: &Arc<Document>) {
        self.catch_up_with_action(document, None);
    }

    /// `target` is what the action was aimed at. Returns the element that has taken its place, if it was redrawn.
    pub fn catch_up_with_action(&mut self, document: &Arc<Document>, target: Option<ElementId>) -> Option<ElementId> {
        let seen = self.pages.get(&top_of(document)).cloned();
        if seen.as_ref().is_some_and(|seen| seen.latest.serial == document.serial) {
            return None;
        }
        self.correspondences.clear();
        let redrawn = seen.as_ref().and_then(|seen| self.follow(&seen.latest, document, target));
        let behind_modal = seen.and_then(|SeenPage { latest, behind_modal }| {
            if is_only_overlay(document) {
                return behind_modal.or(Some(latest));
            }
            behind_modal.and_then(|behind| self.follow(&behind, document, None));
            None
        });
        self.pages.insert(top_of(document), SeenPage { latest: document.clone(), behind_modal });
        redrawn
    }

    /// Moves the uids that were last seen on `before` to their elements on `after`, or ends them.
    fn follow(&mut self, before: &Document, after: &Document, target: Option<ElementId>) -> Option<ElementId> {
        let target = target.and_then(|target| before.index_of(target));
        let correspondence = Arc::new(Correspondence::new(before, after, target));
        let for_other_record = self.opened.follow((before, after), &correspondence, target);
        let mut moved = Vec::new();
        for (&uid, entry) in self.entries.iter_mut().filter(|(_, entry)| !entry.is_stale) {
            let Some(was) = entry.find(before).filter(|_| after.documents.contains(&entry.element.document)) else {
                continue;
            };
            if entry.description == Some(0) {
                continue;
            }
            if entry.seen_on != before.serial && entry.description != Some(description(before, was)) {
                continue;
            }
            let is_doubtful = for_other_record.contains(&entry.element);
            let now = correspondence.successor((before, after), was);
            match now.map(|now| after.nodes[now].id).filter(|&now| now == entry.element || !is_doubtful) {
                Some(now) => {
                    moved.extend((now != entry.element).then_some((uid, entry.element, now)));
                    (entry.element, entry.seen_on, entry.description) = (now, after.serial, None);
                }
                None => {
                    entry.description = Some(description(before, was));
                    entry.is_stale = entry.find(after).is_some();
                }
            }
        }
        for (uid, was, _) in &moved {
            if self.current.get(was) == Some(uid) {
                self.current.remove(was);
            }
        }
        self.current.extend(moved.into_iter().map(|(uid, _, now)| (now, uid)));
        let redrawn = target.and_then(|target| correspondence.successor((before, after), target));
        self.correspondences.push(((before.serial, after.serial), correspondence));
        redrawn.map(|now| after.nodes[now].id).filter(|&now| Some(now) != target.map(|was| before.nodes[was].id))
    }

    pub(crate) fn correspondence(&self, before: &Document, after: &Document) -> Arc<Correspondence> {
        let known = self.correspondences.iter().find(|(serials, _)| *serials == (before.serial, after.serial));
        known.map_or_else(|| Arc::new(Correspondence::new(before, after, None)), |(_, known)| known.clone())
    }

    /// The uids that are not known to be on `document`, by the last element that each had.
    pub(crate) fn lost_on(&self, document: &Document) -> FxHashMap<ElementId, u64> {
        let is_lost = |entry: &Entry| entry.is_stale || entry.find(document).is_none();
        let mut lost: Vec<_> = self.entries.iter().filter(|(_, entry)| is_lost(entry)).collect();
        lost.sort_unstable_by_key(|(uid, _)| **uid);
        lost.into_iter().map(|(uid, entry)| (entry.element, *uid)).collect()
    }

    /// The element's latest uid, unless that is stale.
    pub(crate) fn known(&self, element: ElementId) -> Option<u64> {
        self.current.get(&element).copied().filter(|uid| self.entries.get(uid).is_some_and(|entry| !entry.is_stale))
    }

    fn assign(&mut self, element: ElementId, seen_on: u64, description: Option<u64>) -> u64 {
        let uid = self.next;
        self.next = self.next.saturating_add(1);
        self.entries.insert(uid, Entry { element, seen_on, description, is_stale: false });
        self.current.insert(element, uid);
        uid
    }
}

impl Opened {
    /// Returns the controls that one record had opened, if the click was in another. They look the same for each.
    fn follow(
        &mut self,
        (before, after): (&Document, &Document),
        correspondence: &Correspondence,
        target: Option<NodeIndex>,
    ) -> FxHashSet<ElementId> {
        let earlier = std::mem::take(&mut self.controls);
        let partner = |&id: &ElementId| Some(after.nodes[correspondence.partner(before.index_of(id)?)?].id);
        self.controls = earlier.iter().filter_map(partner).collect();
        // Ticking rows brings up one toolbar for all of them.
        let opener = target.filter(|&target| !before.nodes[target].role.is_checkable());
        let opener = opener.filter(|&opener| !earlier.contains(&before.nodes[opener].id));
        let record = opener.and_then(|opener| listed_around(before, opener).next());
        let Some((record, key)) = record.and_then(|record| Some((record, record_key(before, record)?))) else {
            return FxHashSet::default();
        };
        let last = std::mem::replace(&mut self.by, key);
        let is_sibling = last != key && records_with_text(before, record, last) > 0;
        if !is_sibling && last != key {
            self.controls.clear();
        }
        let added = correspondence.added.iter().filter(|&&control| row_of((after, control)).is_none());
        self.controls.extend(added.map(|&control| after.nodes[control].id));
        if is_sibling { earlier } else { FxHashSet::default() }
    }
}

impl Entry {
    /// Its node, unless that is only the empty, ignored one that a hidden control leaves.
    fn find(&self, document: &Document) -> Option<NodeIndex> {
        let node_index = document.index_of(self.element)?;
        let node = &document.nodes[node_index];
        let is_empty = node.is(Flags::IGNORED) && !node.is_control() && node.leaf_count == 0;
        (!is_empty || self.description == Some(0)).then_some(node_index)
    }
}

fn top_of(document: &Document) -> DocumentId {
    document.nodes[NodeIndex::ROOT].id.document
}
