//! Counts identical actions in a row that had no effect that we could see.

use std::sync::Arc;

use browse_page::PageSnapshot;
use browse_protocol::{Act, Action, Target};
use browse_view::{DiffOptions, ElementId, Uids};

/// After this many, the report says so, and the next such click is refused.
pub(crate) const LONGEST_STREAK: u32 = 3;

/// An action and its element. Two ways to name one element give equal attempts.
#[derive(PartialEq)]
pub(crate) struct Attempt {
    action: Action,
    element: Option<ElementId>,
    point: Option<Target>,
}

impl Attempt {
    pub fn new(act: &Act, element: Option<ElementId>) -> Self {
        Self { action: act.action.clone(), element, point: act.target.clone().filter(|_| element.is_none()) }
    }
}

pub(crate) struct Streak {
    pub attempt: Attempt,
    pub length: u32,
    /// The page before the latest attempt.
    pub page: Arc<PageSnapshot>,
}

impl Streak {
    /// How often `attempt` has just been made in vain. A page that has changed since then starts the count again.
    pub fn length_for(&self, attempt: &Attempt, page: &PageSnapshot) -> u32 {
        let is_same_page = || {
            let options =
                DiffOptions { ignore: page.self_updating.clone(), budget: Some(50), ..DiffOptions::default() };
            browse_view::diff(&self.page.document, &page.document, &options, &mut Uids::starting_at(1)).is_empty()
        };
        if self.attempt == *attempt && is_same_page() { self.length } else { 0 }
    }
}
