//! What one step of the history is in a test.

use std::time::{Duration, SystemTime};

use super::code::{Code, Kind};

#[derive(Clone, PartialEq)]
pub(crate) enum Statement {
    Act(Code),
    /// That something is there. It is tested at once, since a message may go before the page has settled.
    Check(Code),
    /// That something is gone or counted, which could hold by chance while the page is still at work.
    LateCheck(Code),
    /// The page has work under way, which must end before the next input.
    Settle,
    /// It goes before the input that brings the dialog up.
    Answer(Code),
    /// The step has made this tab the current one. The others are those that are open then.
    Switch(u32, Vec<u32>),
    /// Why the step cannot be repeated.
    Fail(&'static str),
}

#[derive(Clone, Default)]
pub(crate) struct TestStep {
    pub statements: Vec<Statement>,
    /// The number of its tab.
    pub tab: Option<u32>,
    /// The tabs that were open before it.
    pub open_tabs: Vec<u32>,
    /// Its input brings a file, which is saved under this path unless that is empty.
    pub download: Option<Code>,
    /// Opens the page that it began on, for a test that starts with it.
    pub resume: Option<Code>,
    /// When it was recorded, if its clicks count from that day.
    pub today: Option<SystemTime>,
    /// How long it paused on purpose.
    pub patience: Duration,
}

impl Statement {
    pub fn code(&self) -> Option<&Code> {
        match self {
            Self::Act(code) | Self::Check(code) | Self::LateCheck(code) | Self::Answer(code) => Some(code),
            Self::Settle | Self::Switch(..) | Self::Fail(_) => None,
        }
    }

    fn code_mut(&mut self) -> Option<&mut Code> {
        match self {
            Self::Act(code) | Self::Check(code) | Self::LateCheck(code) | Self::Answer(code) => Some(code),
            Self::Settle | Self::Switch(..) | Self::Fail(_) => None,
        }
    }

    pub fn is_check(&self) -> bool {
        matches!(self, Self::Check(_) | Self::LateCheck(_))
    }

    /// `made` is None if an element has no locator.
    pub(super) fn or_fail(made: Option<Self>) -> Self {
        made.unwrap_or(Self::Fail("no locator reaches its element, as in a closed shadow root or a PDF"))
    }
}

impl TestStep {
    pub fn of(statements: Vec<Statement>) -> Self {
        Self { statements, ..Self::default() }
    }

    pub fn bytes(&self) -> usize {
        self.statements.iter().filter_map(Statement::code).chain(&self.resume).map(Code::bytes).sum()
    }

    pub(in crate::history) fn edit(&mut self, mut edit: impl FnMut(Kind, &str) -> String) {
        let all = self
            .statements
            .iter_mut()
            .filter_map(Statement::code_mut)
            .chain(&mut self.download)
            .chain(&mut self.resume);
        all.for_each(|code| code.edit(&mut edit));
    }

    /// Whether its inputs have the value whole and in no other form. The clicks in a calendar do not.
    pub fn holds_value(&self, value: &str) -> bool {
        let inputs =
            || self.statements.iter().filter(|it| !it.is_check()).filter_map(Statement::code).flat_map(Code::texts);
        inputs().any(|(kind, text)| kind != Kind::Fixed && text.trim() == value.trim())
            && inputs().all(|(kind, text)| kind != Kind::Value || text.is_empty() || text.trim() == value.trim())
    }

    /// In what is entered, and with `is_said` also in the names of the options that are clicked.
    pub fn replace_value(&mut self, value: &str, variable: &str, is_said: bool) {
        let is_meant = |kind| kind == Kind::Value || kind == Kind::Said && is_said;
        self.edit(|kind, text| if is_meant(kind) && text.trim() == value.trim() { variable } else { text }.to_owned());
    }

    /// For a step that enters a secret. Inputs that hold a part or another form of it would give it away.
    pub fn keep_secret(&mut self, secret: &str) {
        self.statements.retain(|it| !it.is_check());
        if !self.holds_value(secret) {
            self.statements = vec![Statement::Fail("its inputs would give away a secret")];
        }
    }

    /// Edits what the page says, where that may repeat a value.
    pub fn edit_said(&mut self, edit: impl Fn(&str) -> String) {
        self.edit(|kind, text| if kind == Kind::Said { edit(text) } else { text.to_owned() });
    }
}
