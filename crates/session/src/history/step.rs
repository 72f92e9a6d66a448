//! A step of the history, and the `if` blocks around it.

use std::sync::Arc;

use super::line::Line;
use super::playwright::{Condition, TestStep};
use super::spelling::Aim;

#[derive(Clone, Default)]
pub(crate) struct Step {
    /// The step, and then what is expected of it. An `if` itself has none.
    pub lines: Vec<Line>,
    /// The address of the page that it began on, unless it opens one itself.
    pub page: Option<String>,
    /// The record that it was about.
    pub record: Option<String>,
    /// Its target also fitted other elements.
    pub is_ambiguous: bool,
    /// It led to an error page or a failed request, so nothing is expected of it.
    pub met_error: bool,
    /// The outermost first.
    pub blocks: Vec<Arc<Block>>,
    pub test: TestStep,
    /// A script leaves it out.
    pub(super) is_only_in_test: bool,
    pub(super) value: Option<Entered>,
    /// It began on a sign-in page.
    pub(super) is_on_wall: bool,
    /// Its target, if that is the password of a sign-in page or the link to one.
    pub(super) sign_in: Option<Aim>,
}

impl Step {
    pub(super) fn only_in_test(test: TestStep) -> Self {
        Self { test, is_only_in_test: true, ..Self::default() }
    }

    pub(super) fn bytes(&self) -> usize {
        let own_block = self.blocks.last().filter(|_| self.lines.is_empty()).map(|block| block.lines().concat());
        self.lines.iter().chain(own_block.iter().flatten()).map(Line::bytes).sum()
    }
}

/// A value that a step entered.
#[derive(Clone)]
pub(crate) struct Entered {
    /// The field's name.
    pub label: String,
    pub text: String,
    /// It was not chosen among the page's own options, whose words the page also uses elsewhere.
    pub is_typed: bool,
    pub is_submitted: bool,
}

pub(crate) struct Block {
    pub(super) id: u64,
    pub(super) condition: Line,
    /// Its steps are those of the first part, and not of `else`.
    pub is_present: bool,
    /// The part that did not run.
    pub(super) other: Vec<Line>,
    /// None if a test always takes its steps.
    pub test: Option<Condition>,
}

impl Block {
    /// The lines before and after its steps.
    pub fn lines(&self) -> [Vec<Line>; 2] {
        let (mut opening, mut closing) = (vec![self.condition.clone()], Vec::new());
        if !self.is_present {
            opening.extend(self.other.iter().cloned().chain([Line::new("else")]));
        } else if !self.other.is_empty() {
            closing.extend([Line::new("else")].into_iter().chain(self.other.iter().cloned()));
        }
        closing.push(Line::new("end"));
        [opening, closing]
    }

    /// The lines that it has if no step ran in it.
    pub fn lines_alone(&self) -> Vec<Line> {
        match (self.other.is_empty(), self.is_present) {
            (true, _) => Vec::new(),
            (false, true) => self.lines().concat(),
            (false, false) => [std::slice::from_ref(&self.condition), &self.other[..], &[Line::new("end")]].concat(),
        }
    }
}
