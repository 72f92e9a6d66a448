//! Notices a field that a later input has reset, as a country resets the city. The net difference has no trace of it.

use browse_view::{Document, State, UidStatus, Uids};

/// What a field holds, as far as the tree shows it.
#[derive(PartialEq)]
pub(super) struct Held {
    value: Option<String>,
    states: [bool; 3],
}

pub(super) fn held(uid: u64, document: &Document, uids: &mut Uids) -> Option<Held> {
    let UidStatus::Live(id) = uids.check(uid, document) else { return None };
    let element = document.element(id)?;
    let states = [State::Checked, State::Pressed, State::Filled].map(|state| element.has_state(state));
    Some(Held { value: element.value, states })
}

/// A field that its input has changed.
pub(super) struct Changed {
    /// Its place among the inputs.
    pub index: usize,
    pub uid: u64,
    pub before: Held,
}

impl Changed {
    pub fn is_undone(&self, document: &Document, uids: &mut Uids) -> bool {
        held(self.uid, document, uids).is_some_and(|now| now == self.before)
    }
}
