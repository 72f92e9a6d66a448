//! Writes the journal, and finds the locators for it.
//!
//! An input is noted before it is sent, since its element may not outlive it. Noting never fails the input: an element
//! that cannot be located gets an empty locator, and the exported test fails there.

use browse_view::{ElementId, LocateBy, LocatorPart};

use super::journal::{Located, Portion, Sent, Sighting};
use crate::scripts::world::{IsolatedWorld, arg};
use crate::{Aim, Deadline, ElementHandle, InputLog, Point, Tab};

/// While it lasts, the inputs that make up a noted one are not noted.
pub struct Muted<'a>(&'a Tab);

impl Drop for Muted<'_> {
    fn drop(&mut self) {
        let journal = &mut self.0.state().journal;
        journal.muted = journal.muted.saturating_sub(1);
    }
}

impl InputLog {
    pub fn take(&self) -> Vec<Sent> {
        let mut state = self.state();
        let (now, mut journal) = (state.log.position(), std::mem::take(&mut state.journal));
        journal.note_requests(now);
        journal.entries
    }

    /// Has the element located in the row or the card with this text, also if it has no namesake today.
    pub fn prefer_record(&self, element: ElementId, text: &str) {
        self.state().journal.record = Some((element, text.to_owned()));
    }

    pub(super) fn aimed_at(&self, element: ElementId, is_as_in_tree: bool) {
        self.state().journal.as_in_tree = is_as_in_tree.then_some(element);
    }

    pub fn note(&self, sent: Sent) {
        let mut state = self.state();
        let (now, journal) = (state.log.position(), &mut state.journal);
        if journal.muted == 0 {
            (journal.approached, journal.as_in_tree) = (None, None);
            journal.note_requests(now);
            journal.push(sent);
        }
    }

    /// Notes an input that is sent as several.
    pub fn note_whole(&self, sent: Sent) -> Muted<'_> {
        self.note(sent);
        self.mute()
    }

    pub(super) fn mute(&self) -> Muted<'_> {
        self.state().journal.muted += 1;
        Muted(self)
    }

    /// Notes a hover or a focus. The input that follows on the same element needs no new locator.
    pub(super) fn note_approach(&self, element: Option<&ElementHandle>, on: Located, sent: fn(Located) -> Sent) {
        self.note(sent(on.clone()));
        let journal = &mut self.state().journal;
        if journal.muted == 0 {
            journal.approached = element.map(|element| (element.id, on));
        }
    }

    /// Takes back the last input, which the page did not get or did not heed.
    pub(super) fn retract(&self) {
        let journal = &mut self.state().journal;
        if journal.muted == 0 {
            journal.entries.pop();
        }
    }

    pub async fn locate(&self, element: &ElementHandle, part: Portion, deadline: Deadline) -> Located {
        self.locate_in(&element.world, Some(element), part, None, deadline).await
    }

    pub(super) async fn locate_aim(&self, aim: &Aim, deadline: Deadline) -> Located {
        let part = if aim.is_spot { Portion::Spot } else { Portion::Whole };
        self.locate_in(&aim.world, aim.element.as_ref(), part, Some(aim.local), deadline).await
    }

    pub(super) async fn locate_in(
        &self,
        world: &IsolatedWorld,
        element: Option<&ElementHandle>,
        part: Portion,
        point: Option<Point>,
        deadline: Deadline,
    ) -> Located {
        let id = element.map(|element| element.id);
        let (is_as_in_tree, record) = {
            let journal = &self.state().journal;
            match &journal.approached {
                _ if journal.muted > 0 => return Located::default(),
                Some((approached, known)) if Some(*approached) == id && part == Portion::Whole => return known.clone(),
                _ => {}
            }
            let record =
                journal.record.as_ref().filter(|(meant, _)| id.is_some_and(|id| id.document == meant.document));
            // A label or a wrapper may stand for the element, so the first input is taken to be on it.
            let record = record.filter(|(meant, _)| Some(*meant) == id || journal.entries.is_empty());
            (journal.as_in_tree == id && part == Portion::Whole, record.map(|(_, text)| text.clone()))
        };
        let in_tree = id
            .filter(|_| is_as_in_tree)
            .and_then(|id| self.last_snapshot()?.capture.tree_of(id.document)?.locator(id.node, record.as_deref()));
        let own = match in_tree {
            Some(parts) => Some(Located { parts, position: None }),
            None => self.ask(world, element, Sighting { part, point, record }, deadline).await,
        };
        self.through_frames(world, own, deadline).await.unwrap_or_default()
    }

    async fn ask(
        &self,
        world: &IsolatedWorld,
        element: Option<&ElementHandle>,
        sighting: Sighting,
        deadline: Deadline,
    ) -> Option<Located> {
        let node = element.map_or_else(|| arg(()), ElementHandle::arg);
        self.runtime().run(world, "locate", [node, arg(sighting)], deadline).await.ok()?
    }

    async fn through_frames(&self, world: &IsolatedWorld, own: Option<Located>, deadline: Deadline) -> Option<Located> {
        let mut located = own?;
        for frame in self.runtime().frame_elements(world, deadline).await.ok()? {
            let sighting = Sighting { part: Portion::Whole, point: None, record: None };
            let outer = self.ask(&frame.world, Some(&frame), sighting, deadline).await?.parts;
            located.parts.splice(0..0, outer.into_iter().chain([LocatorPart::new(LocateBy::Frame, "")]));
        }
        Some(located)
    }
}
