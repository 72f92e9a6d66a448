//! What a session has done, kept as the lines of a script that does it again.

mod line;
mod record;
mod spelling;

use std::collections::VecDeque;

use browse_protocol::limits;

use self::line::{Line, Variables};
pub(crate) use self::record::{Draft, begin, corrections, end, record_answer};
pub(crate) use self::spelling::open;

/// Texts that were typed, and that name what they made.
const MOST_TYPED: usize = 32;

#[derive(Clone, Default)]
pub(crate) struct History {
    steps: VecDeque<Step>,
    bytes: usize,
    /// Steps that made room for later ones.
    dropped: usize,
    /// Commands that may have changed the page, and that no line repeats.
    left_out: usize,
    variables: Variables,
    typed: Vec<String>,
    /// The steps of the running command, which count once it has succeeded.
    pending: Vec<Step>,
}

#[derive(Clone, Default)]
pub(crate) struct Step {
    /// The step, and then what is expected of it.
    pub lines: Vec<Line>,
    /// The address of the page that it began on, unless it opens one itself.
    pub page: Option<String>,
    /// The record that it was about.
    pub record: Option<String>,
    /// Its target also fitted other elements.
    pub is_ambiguous: bool,
}

/// The outcome of `history`.
pub(crate) struct Script {
    pub steps: Vec<Step>,
    pub variables: Variables,
    /// It has every step since the session began.
    pub is_whole: bool,
    pub dropped: usize,
    pub left_out: usize,
}

impl History {
    pub fn script(&self, last: Option<usize>) -> Script {
        let skipped = last.map_or(0, |last| self.steps.len().saturating_sub(last));
        Script {
            steps: self.steps.iter().skip(skipped).cloned().collect(),
            variables: self.variables.clone(),
            is_whole: last.is_none() && self.dropped == 0,
            dropped: if skipped == 0 { self.dropped } else { 0 },
            left_out: if skipped == 0 { self.left_out } else { 0 },
        }
    }

    fn push(&mut self, step: Step) {
        self.bytes += step.bytes();
        self.steps.push_back(step);
        while self.steps.len() > limits::HISTORY_STEPS || self.bytes > limits::SCRIPT_BYTES {
            self.bytes -= self.steps.pop_front().map_or(0, |step| step.bytes());
            self.dropped += 1;
        }
    }

    fn note_typed(&mut self, text: &str) {
        if !text.trim().is_empty() && text.len() <= limits::QUERY_BYTES {
            self.typed.drain(..self.typed.len().saturating_sub(MOST_TYPED - 1));
            self.typed.push(text.trim().to_owned());
        }
    }
}

impl Step {
    fn bytes(&self) -> usize {
        self.lines.iter().map(Line::bytes).sum()
    }
}
