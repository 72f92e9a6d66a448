//! What a session has done, kept as the lines of a script that does it again.

mod blocks;
mod caption;
mod command_steps;
mod export;
mod line;
pub(crate) mod playwright;
mod record;
mod signing_in;
mod spelling;
mod step;
mod values;

use std::collections::VecDeque;
use std::sync::Arc;

use browse_page::Located;
use browse_protocol::limits;

pub(crate) use self::blocks::open_block;
pub(crate) use self::caption::{caption, is_recorded};
pub(crate) use self::command_steps::{begin, end};
pub(crate) use self::export::Test;
pub(crate) use self::line::Line;
use self::line::Variables;
pub(crate) use self::record::{Draft, corrections, record_answer};
pub(crate) use self::spelling::open;
pub(crate) use self::step::{Block, Step};

/// Texts that were typed, and that name what they made.
const MOST_TYPED: usize = 32;

#[derive(Clone, Default)]
pub(crate) struct History {
    steps: VecDeque<Step>,
    bytes: usize,
    test_bytes: usize,
    /// Steps that made room for later ones.
    dropped: usize,
    /// Commands that may have changed the page, and that no line repeats.
    left_out: usize,
    variables: Variables,
    typed: Vec<String>,
    /// The steps of the running command, which count once it has succeeded.
    pending: Vec<Step>,
    /// What the running command's `--in` has found, or the link that it downloads.
    located: Option<Located>,
    /// The `if` blocks around the latest step.
    blocks: Vec<Arc<Block>>,
}

/// The outcome of `history`.
pub(crate) struct Script {
    pub steps: Vec<Step>,
    pub variables: Variables,
    /// With `--variables`, each with the value that was entered.
    pub values: Vec<(String, String)>,
    /// It has every step since the session began.
    pub is_whole: bool,
    pub dropped: usize,
    pub left_out: usize,
}

impl History {
    /// How many steps `--last` leaves out.
    fn skipped(&self, last: Option<usize>) -> usize {
        let mut with_lines = self.steps.iter().enumerate().rev().filter(|(_, step)| !step.lines.is_empty());
        last.and_then(|last| with_lines.nth(last)).map_or(0, |(at, _)| at + 1)
    }

    pub fn script(&self, last: Option<usize>, with_variables: bool) -> Script {
        let skipped = self.skipped(last);
        let mut steps: Vec<Step> =
            self.steps.iter().skip(skipped).filter(|step| !step.is_only_in_test).cloned().collect();
        signing_in::make_signing_in_optional(&mut steps);
        Script {
            values: if with_variables {
                values::use_variables(&mut steps, &self.variables.names())
            } else {
                Vec::new()
            },
            steps,
            variables: self.variables.clone(),
            is_whole: last.is_none() && self.dropped == 0,
            dropped: if skipped == 0 { self.dropped } else { 0 },
            left_out: if skipped == 0 { self.left_out } else { 0 },
        }
    }

    /// Names the value of the running command's latest step as its user did. `set` has found the field before it acts.
    pub fn name_latest_value(&mut self, label: &str) {
        if let Some(value) = self.pending.last_mut().and_then(|step| step.value.as_mut()) {
            label.clone_into(&mut value.label);
        }
    }

    /// Keeps the locator of what the running command is about, for its step in a test.
    pub fn note_located(&mut self, located: Located) {
        self.located = Some(located);
    }

    fn push(&mut self, step: Step) {
        // A run of `eval`s must not push out the steps before it.
        let is_repeat = |last: &Step| last.is_only_in_test && last.test.statements == step.test.statements;
        if matches!(step.test.statements[..], [playwright::Statement::Fail(_)])
            && step.is_only_in_test
            && self.steps.back().is_some_and(is_repeat)
        {
            return;
        }
        self.test_bytes += step.test.bytes();
        self.bytes += step.bytes();
        self.steps.push_back(step);
        while self.steps.len() > limits::HISTORY_STEPS
            || self.bytes > limits::SCRIPT_BYTES
            || self.test_bytes > limits::HISTORY_TEST_BYTES
        {
            let Some(oldest) = self.steps.pop_front() else { break };
            self.bytes -= oldest.bytes();
            self.test_bytes -= oldest.test.bytes();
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
