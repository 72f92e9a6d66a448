//! Whether the loop is getting anywhere, and which choices it no longer offers.

use std::collections::{HashMap, HashSet};

use super::questions::{Choice, Operation};

/// A choice that has failed this often is not offered again, whatever happens to the page.
const MOST_FAILURES: usize = 2;
/// After so many other steps, a page that looks the same may not be: a form may have been put right out of sight.
const STEPS_TO_RETRY: usize = 2;

#[derive(Default)]
pub struct Progress {
    /// The fingerprints of the pages that were seen.
    pages: HashSet<String>,
    current: String,
    /// What was done on each. A control is known by its place there, since a redraw may give it another uid.
    /// With the count of steps from which it may be done once more, or None if it has been.
    tried: HashMap<(String, Operation, Option<Place>), Option<usize>>,
    steps: usize,
    /// By the key of the option: how often it has failed, and whether it has since the last progress.
    failures: HashMap<(Operation, String), (usize, bool)>,
    /// Steps in a row that led nowhere new.
    pub idle: usize,
}

type Place = (usize, Option<usize>);

impl Progress {
    /// `worked` is None unless a step came just before.
    pub fn arrive(&mut self, fingerprint: &str, worked: Option<bool>) {
        let is_new = self.pages.insert(fingerprint.to_owned());
        self.current = fingerprint.to_owned();
        match worked {
            Some(true) if is_new => {
                self.idle = 0;
                self.failures.values_mut().for_each(|(_, is_recent)| *is_recent = false);
            }
            Some(_) => self.idle += 1,
            None => {}
        }
    }

    /// Doing the same on the same page would only go round again. Typing may go on with another text.
    pub fn note_tried(&mut self, operation: Operation, choice: Option<&Choice>) {
        self.steps += 1;
        if !matches!(operation, Operation::TypeText | Operation::Wait) {
            let deed = (self.current.clone(), operation, choice.map(|choice| (choice.control, choice.option)));
            self.tried.entry(deed).and_modify(|from| *from = None).or_insert(Some(self.steps + STEPS_TO_RETRY));
        }
    }

    pub fn note_failed(&mut self, operation: Operation, choice: Option<&Choice>) {
        let failure = self.failures.entry((operation, key(choice))).or_default();
        *failure = (failure.0 + 1, true);
    }

    pub fn allows(&self, operation: Operation, choice: Option<&Choice>) -> bool {
        let place = choice.map(|choice| (choice.control, choice.option));
        let tried = self.tried.get(&(self.current.clone(), operation, place));
        tried.is_none_or(|from| from.is_some_and(|from| from <= self.steps))
            && self
                .failures
                .get(&(operation, key(choice)))
                .is_none_or(|&(count, is_recent)| !is_recent && count < MOST_FAILURES)
    }
}

fn key(choice: Option<&Choice>) -> String {
    choice.map(|choice| choice.key.clone()).unwrap_or_default()
}
