//! Panels that have no role: controls that a step brought together count as one for as long as they stay.

use std::collections::HashMap;

use browse_protocol::{Survey, SurveyedControl};

#[derive(Default)]
pub struct Opened {
    /// By uid, the number of the step that brought it.
    steps: HashMap<u64, usize>,
}

impl Opened {
    pub fn update(&mut self, page: &Survey, step: usize) {
        let new = || page.controls.iter().filter(|control| control.is_new);
        // A lone control is no panel, unless it is the one suggestion that is left.
        let are_several = new().nth(1).is_some();
        let brought = new().filter(|control| are_several || control.is_suggestion).map(|control| (control.uid, step));
        let kept = page.controls.iter().filter_map(|control| Some((control.uid, *self.steps.get(&control.uid)?)));
        self.steps = brought.chain(kept).collect();
    }

    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    /// Higher for what lies further on top, and 0 for the page itself.
    pub fn height(&self, control: &SurveyedControl) -> usize {
        2 * self.steps.get(&control.uid).copied().unwrap_or(0) + usize::from(control.is_in_panel)
    }
}
