//! A session's uids: which element each was given to, and what that element was then.

use rustc_hash::FxHashMap;

use crate::document::Document;
use crate::facts::{DocumentId, ElementId};
use crate::identity::{Aftermath, Identity};
use crate::render::{Detail, Out, Printer};
use crate::text::quote;

/// What has become of a uid.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Live(ElementId),
    /// It was never given.
    Unknown,
    /// Its document is still there, but the element is hidden or removed.
    Absent(ElementId),
    /// Its document is not in this page.
    Left,
    /// Its node has shown something else since, so it is stale for good. `now` is that node, if it is still there.
    Recycled {
        now: Option<ElementId>,
    },
}

#[derive(Debug)]
struct Entry {
    element: ElementId,
    shown: Identity,
    /// Its node has shown something else since.
    has_ended: bool,
}

/// Numbers are given in the order in which they are printed, and never twice.
#[derive(Debug)]
pub struct Uids {
    /// Nothing is numbered.
    is_off: bool,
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
    /// Lower numbers count as given to pages that were left.
    pub fn starting_at(next: u64) -> Self {
        Self { is_off: false, next: next.max(1), entries: FxHashMap::default(), current: FxHashMap::default() }
    }

    /// For a difference between stored pages, whose controls are printed without uids: none of them is live.
    pub fn none() -> Self {
        Self { is_off: true, ..Self::default() }
    }

    pub(crate) fn is_off(&self) -> bool {
        self.is_off
    }

    /// The number that will be given next.
    pub fn next(&self) -> u64 {
        self.next
    }

    /// The element's uid. It gets a new one if it has none, or is no longer what its uid stood for.
    pub fn number(&mut self, document: &Document, element: ElementId) -> u64 {
        match document.place(element) {
            Some(place) => self.number_at(document, place, element),
            None => self.current.get(&element).copied().unwrap_or_else(|| self.give(element, Identity::default())),
        }
    }

    /// `[4] button "Review"`, with its record's words where the name alone would not tell which.
    pub fn label(&mut self, document: &Document, element: ElementId) -> String {
        let Some(place) = document.place(element) else {
            return format!("[{}] generic \"\"", self.number(document, element));
        };
        let node = &document.nodes[place];
        let mut out = Out::default();
        if node.is_control() {
            Printer::new(document, Detail::Brief, false).name(&mut out, place);
        } else {
            out.push("[");
            out.push_uid(place);
            out.push(&format!("] {} {}", node.role.word(), quote(&document.name_of(place))));
        }
        let is_unclear = node.is_control() && (!node.has_name() || document.has_namesake(place));
        let is_unclear_field = is_unclear && node.role.is_field() && !node.role.is_checkable();
        if let Some(text) = is_unclear_field.then(|| document.telling_text_before(place)).flatten() {
            out.push(&format!(" after {}", quote(&text)));
        }
        if let Some(context) = is_unclear.then(|| document.context_of(place).or(document.locate(place))).flatten() {
            out.push(&format!(" in {}", quote(&context)));
        }
        out.print(document, self)
    }

    /// Finding a uid recycled makes it so for good.
    pub fn check(&mut self, uid: u64, document: &Document) -> Standing {
        let Some(entry) = self.entries.get_mut(&uid) else {
            return if (1..self.next).contains(&uid) { Standing::Left } else { Standing::Unknown };
        };
        if !document.documents.contains(&entry.element.document) {
            return Standing::Left;
        }
        let place = document.place_on_show(entry.element, &entry.shown);
        entry.has_ended |= place.is_some_and(|place| !document.is_still(place, &entry.shown));
        match place {
            _ if entry.has_ended => Standing::Recycled { now: place.map(|_| entry.element) },
            Some(_) => Standing::Live(entry.element),
            None => Standing::Absent(entry.element),
        }
    }

    /// For a uid whose element is gone or recycled: the one control that has its role, name and record now.
    pub fn successor(&self, uid: u64, document: &Document) -> Option<ElementId> {
        let entry = self.entries.get(&uid).filter(|entry| document.documents.contains(&entry.element.document))?;
        let mut found =
            document.controls_among(0..document.nodes.len()).filter(|&place| document.could_be(place, &entry.shown));
        found.next().filter(|_| found.next().is_none()).map(|place| document.nodes[place].id)
    }

    /// Forgets a document that is gone. Its uids are [`Standing::Left`] from now on.
    pub fn retire_document(&mut self, document: DocumentId) {
        self.entries.retain(|_, entry| entry.element.document != document);
        self.current.retain(|element, _| element.document != document);
        self.entries.shrink_to_fit();
        self.current.shrink_to_fit();
    }

    /// Lets uids outlive what the action itself changed, and ends those whose nodes it filled with other records.
    /// Call it before the difference is printed.
    pub fn after_action(&mut self, before: &Document, after: &Document, target: Option<ElementId>) {
        let aftermath = Aftermath::new(before, after, target.and_then(|target| before.place(target)));
        for entry in self.entries.values_mut().filter(|entry| !entry.has_ended) {
            let now = after.place_on_show(entry.element, &entry.shown);
            let Some(now) = now.filter(|&now| !after.is_still(now, &entry.shown)) else { continue };
            let was = before.place(entry.element).filter(|&was| before.is_still(was, &entry.shown));
            if was.is_some_and(|was| aftermath.is_own_change(was, now, &entry.shown)) {
                entry.shown = after.identity(now);
            } else {
                entry.has_ended = true;
            }
        }
    }

    pub(crate) fn number_at(&mut self, document: &Document, place: usize, element: ElementId) -> u64 {
        let identity = if document.nodes[place].id == element { document.identity(place) } else { Identity::default() };
        if let Some((uid, entry)) = self.current.get(&element).and_then(|uid| Some((*uid, self.entries.get_mut(uid)?)))
        {
            entry.has_ended |= entry.shown != identity && !document.is_still(place, &entry.shown);
            if !entry.has_ended {
                entry.shown = identity;
                return uid;
            }
        }
        self.give(element, identity)
    }

    /// Whether the uid that an element was last given has been found stale.
    pub(crate) fn has_ended(&self, element: ElementId) -> bool {
        self.known(element).and_then(|uid| self.entries.get(&uid)).is_some_and(|entry| entry.has_ended)
    }

    /// The uid that an element was last given.
    pub(crate) fn known(&self, element: ElementId) -> Option<u64> {
        self.current.get(&element).copied()
    }

    fn give(&mut self, element: ElementId, shown: Identity) -> u64 {
        let uid = self.next;
        self.next = self.next.saturating_add(1);
        self.entries.insert(uid, Entry { element, shown, has_ended: false });
        self.current.insert(element, uid);
        uid
    }
}
