//! Runs a script's steps and blocks, and stops at the first failure.

use std::time::Duration;

use browse_protocol::{
    Action, Branch, Code, Command, Error, Format, Inputs, Member, PagerControl, Probe, RecordFormat, Reply, Strictness,
    Target, ViewOptions, limits,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::plan::{Node, Place, Planned, last, late_names, plan_line};
use super::printer::{Data, Printer};
use super::progress::Loop;
use crate::args::late::Values;
use crate::args::{Block, Ending, Parser, Step};
use crate::errors::invalid;
use crate::output::{Caller, one_line};
use crate::settings::Settings;
use crate::step;

/// Enough to see the messages and the controls that a failed step might have meant.
const FAILURE_VIEW_TOKENS: usize = 400;
const FAILURE_VIEW_TIMEOUT: Duration = Duration::from_secs(5);

pub struct Runner<'a> {
    pub printer: Printer<'a>,
    pub(super) ending: &'a Ending,
    settings: &'a Settings,
    parser: Parser,
    /// The cells of the present row, and what `get --as` has read.
    values: Values,
    /// The innermost is last.
    pub(super) loops: Vec<Loop>,
    /// The ids of the `if` blocks that are running.
    blocks: Vec<u64>,
    steps: usize,
    /// A step of the present outermost loop has sent input.
    pub(super) has_acted: bool,
    /// The texts that its steps have entered.
    pub(super) entered: Vec<String>,
    row: Option<RowState>,
}

/// What the steps for a row of `--csv` have done so far.
#[derive(Default)]
pub struct RowState {
    key: String,
    /// What `get` has read outside any loop.
    values: Vec<String>,
    /// A step has clicked, pressed or submitted something, or may have.
    pub has_committed: bool,
    pub error: Option<Error>,
}

pub(super) enum Halt {
    Failed(Box<Failed>),
    Cancelled,
    /// The output cannot be written.
    Broken(Error),
}

pub(super) struct Failed {
    place: Place,
    pub error: Error,
    shown: Shown,
}

/// What goes with a step's error.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shown {
    Page,
    /// The step has printed as much of its result as it has.
    OwnOutput,
    Nothing,
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Broken(error)
    }
}

pub(super) fn failed(place: &Place, error: Error, shown: Shown) -> Halt {
    Halt::Failed(Box::new(Failed { place: place.clone(), error, shown }))
}

/// What the session says to a [`Probe`].
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Probed {
    present: bool,
    pub members: Vec<Member>,
    pub keys: Vec<String>,
    pub is_lost: bool,
    link: Option<u64>,
    pub pager: Option<PagerControl>,
    notes: Vec<String>,
}

impl<'a> Runner<'a> {
    pub fn new(printer: Printer<'a>, ending: &'a Ending, settings: &'a Settings) -> Self {
        let (values, loops, blocks, steps, has_acted, entered, row) = Default::default();
        Self { printer, ending, settings, parser: Parser::new(), values, loops, blocks, steps, has_acted, entered, row }
    }

    pub fn prints_json(&self) -> bool {
        self.settings.json
    }

    /// Returns the exit status.
    pub fn run(mut self, nodes: &[Node]) -> Result<u8, Error> {
        match self.nodes(nodes, true, None) {
            Ok(()) => self.printer.release().map(|()| 0),
            Err(Halt::Cancelled) => Ok(1),
            Err(Halt::Broken(error)) => Err(error),
            Err(Halt::Failed(failed)) => self.fail(*failed),
        }
    }

    /// Runs the script for one row of `--csv`. A failure is printed here.
    pub fn run_row(&mut self, nodes: &[Node], key: &str, cells: Values) -> Result<RowState, Error> {
        (self.values, self.steps, self.row) = (cells, 0, Some(RowState { key: key.to_owned(), ..RowState::default() }));
        let error = match self.nodes(nodes, false, None) {
            Ok(()) => None,
            Err(Halt::Cancelled) => {
                Some(Error::new(Code::Timeout, "the job was cancelled; run it again with --resume"))
            }
            Err(Halt::Broken(error)) => return Err(error),
            Err(Halt::Failed(failed)) => {
                let error = failed.error.clone();
                self.fail(*failed)?;
                Some(error)
            }
        };
        let keys = self.keys();
        let row = self.row.take().unwrap_or_default();
        if error.is_none() && !row.values.is_empty() {
            self.printer.record(&[&keys[..], &row.values].concat())?;
        }
        (self.loops, self.blocks) = Default::default();
        Ok(RowState { error, ..row })
    }

    /// Of the row and the records that the present step is for.
    pub(super) fn keys(&self) -> Vec<String> {
        self.row.iter().map(|row| row.key.clone()).chain(self.loops.iter().map(Loop::key)).collect()
    }

    /// `ends` is true when nothing follows these nodes, so that the last prints in full. `after` is what follows them.
    pub(super) fn nodes(&mut self, nodes: &[Node], ends: bool, after: Option<&Node>) -> Result<(), Halt> {
        let last = last(nodes);
        for (index, node) in nodes.iter().enumerate() {
            let ends = ends && last.is_none_or(|last| last == index);
            if self.printer.cancelled() {
                return Err(Halt::Cancelled);
            }
            self.steps += 1;
            if self.steps > limits::SCRIPT_STEPS {
                let message = format!("the loops are over the limit of {} steps; narrow them", limits::SCRIPT_STEPS);
                return Err(failed(&node.place, Error::new(Code::LimitExceeded, message), Shown::Nothing));
            }
            self.printer.begin_step(&node.place);
            let (mut place, head) =
                self.with_values(node).map_err(|error| failed(&node.place, error, Shown::Nothing))?;
            place.settings.blocks.clone_from(&self.blocks);
            let next = nodes.get(index + 1).or(after);
            match head {
                Planned::Step(step) => {
                    if place.settings.strict == Strictness::All && next.is_some_and(may_sign_in) {
                        place.settings.strict = Strictness::ExceptSignIn;
                    }
                    self.step(&place, step, ends)?;
                }
                Planned::Block(Block::If { target, within }) => {
                    let branch = Branch {
                        id: fastrand::u64(1..),
                        then: as_history(&node.body),
                        otherwise: as_history(&node.otherwise),
                        has_otherwise: !node.otherwise.is_empty(),
                    };
                    let id = branch.id;
                    let present =
                        self.probe(&place, Probe::Presence { target: target.clone(), within, branch })?.present;
                    self.printer.block(&place, json!({ "present": present }))?;
                    let part = if present { &node.body } else { &node.otherwise };
                    self.blocks.push(id);
                    self.nodes(part, ends, next)?;
                    self.blocks.pop();
                    if ends && part.is_empty() && !present {
                        self.nothing_fits(&place, &target, None);
                        self.answer_query(&place)?;
                    }
                }
                Planned::Block(Block::Each { target, within, pager }) => {
                    self.each(&place, node, (&target, &within), pager.as_ref(), ends)?;
                }
                Planned::Block(Block::Else | Block::End) => {}
            }
        }
        Ok(())
    }

    /// The node as it reads with the values that its placeholders have now.
    fn with_values(&mut self, node: &Node) -> Result<(Place, Planned), Error> {
        let Some(line) = &node.late else { return Ok((node.place.clone(), node.head.clone())) };
        let value = |name: &str| match self.values.get(name) {
            Some(value) => Ok((name.to_owned(), value.clone())),
            None => Err(invalid(format!(
                "${name} is not set, since its `get --as` has not run; move that out of its block"
            ))),
        };
        let values: Values = late_names(line).into_iter().map(value).collect::<Result<_, _>>()?;
        self.printer.add_secrets(&super::variables::secret_values(&values, None));
        let (place, head) = plan_line(line, &values, &mut self.parser, self.settings)?;
        self.printer.add_secrets(&place.settings.secrets);
        Ok((place, head))
    }

    fn step(&mut self, place: &Place, mut step: Step, ends: bool) -> Result<(), Halt> {
        let (mut is_routine, mut only_enters, mut tells_of_page) = (false, false, false);
        if let Step::Send(command) = &mut step {
            self.replace_it(place, command)?;
            if let Some(view) = command.view_mut().filter(|_| ends) {
                self.ending.apply(view);
            }
            let acts = matches!(command, Command::Act(_) | Command::Batch(_) | Command::Dialog { .. });
            command.view_mut().filter(|_| acts).into_iter().for_each(|view| view.quiet |= self.ending.quiet);
            tells_of_page = command.view_mut().is_some();
            self.has_acted |= command.traits().changes_page;
            is_routine = (!self.loops.is_empty() || self.row.is_some()) && prints_only_messages(command);
            let (texts, submits) = entered_by(command);
            only_enters = !texts.is_empty() && !submits;
            let is_new = |text: &String| !self.loops.is_empty() && !self.entered.contains(text);
            self.entered.extend(texts.into_iter().filter(is_new).collect::<Vec<_>>());
        }
        if let Step::Do(goal) = &mut step {
            if ends {
                self.ending.apply(&mut goal.view);
            }
            self.has_acted = true;
        }
        let shown = if matches!(step, Step::Send(_)) { Shown::Page } else { Shown::Nothing };
        let format = if ends { Format::Text } else { Format::Digest };
        let traits = step.traits();
        let (is_input, is_opaque) = (traits.changes_page, traits.runs_script || matches!(step, Step::Do(_)));
        let (data, variable) = match &step {
            Step::Send(Command::Get { variable, .. }) => (Some(Data::Value), variable.clone()),
            Step::Send(Command::Extract(asked)) if asked.format == RecordFormat::Csv => (Some(Data::Csv), None),
            Step::Send(Command::Extract(_)) => (Some(Data::JsonLines), None),
            Step::Send(Command::Read { .. }) => (Some(Data::Text), None),
            _ => (None, None),
        };
        let reply = step::perform(step, &place.settings, format, &mut self.printer);
        let failure = reply.as_ref().map_or_else(Some, |reply| reply.failure.as_ref());
        if is_opaque || (is_input && failure.is_none_or(|error| error.input_sent)) {
            self.loops.iter_mut().for_each(|each| each.is_begun = true);
            self.row.iter_mut().for_each(|row| row.has_committed |= !only_enters);
        }
        let reply = reply.map_err(|error| failed(place, error, shown))?;
        match (data, variable) {
            (_, Some(name)) => self.keep(place, name, &reply)?,
            (Some(Data::Value), None) if !place.settings.json && !self.keys().is_empty() => {
                let values =
                    self.loops.last_mut().map(|each| &mut each.values).or(self.row.as_mut().map(|row| &mut row.values));
                values.into_iter().for_each(|values| values.push(reply.output.clone()));
                self.printer.notes(&reply.notes);
            }
            (Some(kind), None) => self.printer.data_reply(place, &reply, kind, &self.keys())?,
            _ if is_routine && reply.failure.is_none() && !place.settings.json => self.printer.hold(&reply),
            _ if tells_of_page && !ends && reply.failure.is_none() => self.printer.earlier_reply(place, &reply)?,
            _ => self.printer.reply(place, &reply)?,
        }
        // Nobody reads along in a job, so a value that may not have arrived must not be saved.
        let doubt = || Error::new(Code::ExpectationFailed, "the value could not be read back; do this row again");
        let failure = reply.failure.or_else(|| (reply.is_unknown && only_enters && self.row.is_some()).then(doubt));
        failure.map_or(Ok(()), |error| Err(failed(place, error, Shown::OwnOutput)))
    }

    /// `get --as`. The value comes unmasked, and so is not printed.
    fn keep(&mut self, place: &Place, name: String, reply: &Reply) -> Result<(), Error> {
        let object = place.settings.json.then(|| serde_json::from_str::<Value>(&reply.output).ok()).flatten();
        let value = object.as_ref().and_then(|object| object["value"].as_str()).unwrap_or(&reply.output);
        self.printer.notes(&reply.notes);
        self.printer.block(place, json!({ "variable": name }))?;
        self.values.insert(name, value.to_owned());
        Ok(())
    }

    pub(super) fn net_change(&mut self, place: &Place, view: ViewOptions) -> Result<Reply, Error> {
        let net = Step::Send(Command::Probe(Probe::NetChange(view)));
        step::perform(net, &place.settings, Format::Text, &mut self.printer)
    }

    /// For `run --query`, when the last block has nothing to report.
    pub(super) fn answer_query(&mut self, place: &Place) -> Result<(), Halt> {
        let snapshot = Step::Send(Command::View { url: None, view: ViewOptions::default(), no_wait: false });
        if self.ending.query.is_some() { self.step(place, snapshot, true) } else { Ok(()) }
    }

    pub(super) fn nothing_fits(&mut self, place: &Place, target: &Target, within: Option<&Target>) {
        if !place.settings.json {
            let conditions = within.filter(|within| matches!(within, Target::Records { .. }));
            let target = [target].into_iter().chain(conditions).map(Target::to_string).collect::<Vec<_>>().join(" ");
            let target = self.printer.redacted(&target);
            self.printer.hold(&Reply::new(format!("! line {}: nothing fits {}", place.line, one_line(&target, 100))));
        }
    }

    pub(super) fn probe(&mut self, place: &Place, probe: Probe) -> Result<Probed, Halt> {
        let mut command = Command::Probe(probe);
        self.replace_it(place, &mut command)?;
        let reply = step::perform(Step::Send(command), &place.settings, Format::Json, &mut self.printer);
        let reply = reply.map_err(|error| failed(place, error, Shown::Page))?;
        if let Some(error) = reply.failure {
            return Err(failed(place, error, Shown::Page));
        }
        let unreadable =
            |_| Error::new(Code::DaemonUnavailable, "the daemon's answer is unreadable; run `browse close --all`");
        let probed: Probed =
            serde_json::from_str(&reply.output).map_err(|cause| failed(place, unreadable(cause), Shown::Nothing))?;
        let notes = probed.notes.iter().map(|note| format!("! {note}"));
        self.printer.hold(&Reply { notes: reply.notes, ..Reply::new(notes.collect::<Vec<_>>().join("\n")) });
        Ok(probed)
    }

    /// Puts the innermost loop's element in the place of `it`.
    fn replace_it(&mut self, place: &Place, command: &mut Command) -> Result<(), Halt> {
        let is_it = |target: &Target| matches!(target, Target::Name { role: None, name } if name == "it");
        let opens = matches!(command, Command::Act(act) if act.action == Action::Click && act.target.as_ref().is_some_and(is_it));
        let mut its = command.targets_mut();
        its.retain(|target| is_it(target));
        let Some(inner) = self.loops.last().filter(|_| !its.is_empty()) else { return Ok(()) };
        let again = Probe::Again(inner.members[inner.current].clone());
        let Probed { mut members, link, .. } = self.probe(place, again)?;
        if let Some((member, inner)) = members.pop().zip(self.loops.last_mut()) {
            let uid = link.filter(|_| opens).unwrap_or(member.uid);
            its.into_iter().for_each(|target| *target = Target::Uid(uid));
            inner.members[inner.current] = member;
        }
        Ok(())
    }

    /// What was done comes first and the error after it, so that one pipe for both keeps them in order.
    fn fail(&mut self, Failed { place, mut error, shown }: Failed) -> Result<u8, Error> {
        if let Some(each) = self.loops.last().filter(|each| each.is_lost) {
            let key = browse_view::quote(&each.key());
            error.details.push(format!(
                "! {key} was not on the page at its turn; if the loop's steps leave the list, end them with `back`"
            ));
        }
        let status = error.code.exit_status();
        let is_reachable = !matches!(error.code, Code::BrowserUnavailable | Code::DaemonUnavailable);
        let mut has_report = false;
        if let Some(outermost) = self.loops.first().filter(|_| self.has_acted && is_reachable) {
            let place = outermost.place.clone();
            if let Ok(report) = self.net_change(&place, ViewOptions::default()) {
                self.printer.report(&place, &report)?;
                has_report = true;
            }
        }
        let wants_view =
            place.settings.json || (error.details.is_empty() && !has_report && error.code != Code::InvalidArguments);
        let view = (wants_view && is_reachable && shown == Shown::Page).then(|| self.current_view(&place)).flatten();
        let progress = self.loops.iter().map(Loop::progress).collect();
        self.printer.failure(&place, error, view, progress, shown == Shown::OwnOutput)?;
        Ok(status)
    }

    fn current_view(&mut self, place: &Place) -> Option<String> {
        let mut settings = place.settings.clone();
        if !std::mem::take(&mut settings.secrets).is_empty() {
            // They may hold the secrets, and were meant for the step that failed.
            (settings.options.headers, settings.options.http_auth) = (Vec::new(), None);
        }
        let view = ViewOptions { budget: Some(FAILURE_VIEW_TOKENS), ..ViewOptions::default() };
        let snapshot = Step::Send(Command::View { url: None, view, no_wait: true });
        let settings =
            Settings { json: false, strict: Strictness::Off, timeout: Some(FAILURE_VIEW_TIMEOUT), ..settings };
        step::perform(snapshot, &settings, Format::Text, &mut self.printer).ok().map(|reply| reply.output)
    }
}

/// The steps of a part of an `if`, for `history`, which keeps the part that does not run too. None of them may enter a
/// value, since only a step that runs can tell whether that is a password.
fn as_history(nodes: &[Node]) -> Vec<Command> {
    let command = |node: &Node| match &node.head {
        Planned::Step(Step::Send(command)) if node.late.is_none() && node.place.settings.secrets.is_empty() => {
            let is_prompt = matches!(command, Command::Dialog { text: Some(_), .. });
            (entered_by(command).0.is_empty() && !is_prompt).then(|| command.clone())
        }
        _ => None,
    };
    nodes.iter().map(command).collect::<Option<_>>().unwrap_or_default()
}

/// The values that a command enters, and whether it then submits them.
fn entered_by(command: &Command) -> (Vec<String>, bool) {
    let action = match command {
        Command::Act(act) => Some(&act.action),
        Command::Batch(batch) if let Inputs::Fields { fields, submit } = &batch.inputs => {
            return (fields.iter().map(|(_, value)| value.clone()).collect(), *submit);
        }
        Command::Batch(batch) => batch.inputs.action(),
        Command::Dialog { text: Some(text), .. } => return (vec![text.clone()], true),
        _ => None,
    };
    match action {
        Some(Action::Fill { text, submit } | Action::Type { text, submit }) => (vec![text.clone()], *submit),
        Some(Action::Select { options }) => (options.clone(), false),
        _ => (Vec::new(), false),
    }
}

/// Whether a step deals with a sign-in form, or waits for one to go. If it did not mean to, it fails by itself.
fn may_sign_in(node: &Node) -> bool {
    match &node.head {
        Planned::Block(block) => matches!(block, Block::If { .. }),
        Planned::Step(step) => {
            matches!(
                step,
                Step::Do(_)
                    | Step::Send(Command::Act(_) | Command::Batch(_) | Command::Wait { .. } | Command::Expect(_))
            )
        }
    }
}

/// Whether the command's digest has only messages and warnings, which a loop would repeat.
fn prints_only_messages(command: &mut Command) -> bool {
    let moves_or_acts = matches!(
        command,
        Command::Act(_)
            | Command::Batch(_)
            | Command::Dialog { .. }
            | Command::View { url: Some(_), .. }
            | Command::Back(_)
            | Command::Reload(_)
            | Command::Wait { .. }
    );
    moves_or_acts
        && command.view_mut().is_some_and(|view| *view == ViewOptions { quiet: view.quiet, ..ViewOptions::default() })
}
