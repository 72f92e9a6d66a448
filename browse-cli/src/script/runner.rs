//! Runs a script's steps and blocks, and stops at the first failure.

use std::time::Duration;

use browse_protocol::{Code, Command, Error, Format, Member, Probe, Reply, Strictness, Target, ViewOptions, limits};
use serde::Deserialize;
use serde_json::json;

use super::plan::{Kind, Node, Place, last};
use super::printer::{Printer, Progress};
use crate::args::{Ending, Step};
use crate::output::{Caller, one_line};
use crate::settings::Settings;
use crate::step;

/// Enough to see the messages and the controls that a failed step might have meant.
const FAILURE_VIEW_TOKENS: usize = 400;
const FAILURE_VIEW_TIMEOUT: Duration = Duration::from_secs(5);

pub struct Runner<'a> {
    printer: Printer<'a>,
    ending: &'a Ending,
    /// The innermost is last.
    loops: Vec<Loop>,
    steps: usize,
    /// A step of the present outermost loop has sent input.
    has_acted: bool,
}

struct Loop {
    place: Place,
    members: Vec<Member>,
    current: usize,
    /// A step has sent input for the current member, or may have.
    is_begun: bool,
}

enum Halt {
    Failed(Box<Failed>),
    Cancelled,
    /// The output cannot be written.
    Broken(Error),
}

struct Failed {
    place: Place,
    error: Error,
    shown: Shown,
}

/// What goes with a step's error.
#[derive(Clone, Copy, PartialEq)]
enum Shown {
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

fn failed(place: &Place, error: Error, shown: Shown) -> Halt {
    Halt::Failed(Box::new(Failed { place: place.clone(), error, shown }))
}

/// What the session says to a [`Probe`].
#[derive(Default, Deserialize)]
#[serde(default)]
struct Probed {
    present: bool,
    members: Vec<Member>,
    notes: Vec<String>,
}

impl<'a> Runner<'a> {
    pub fn new(printer: Printer<'a>, ending: &'a Ending) -> Self {
        Self { printer, ending, loops: Vec::new(), steps: 0, has_acted: false }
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

    /// `ends` is true when nothing follows these nodes, so that the last prints in full. `after` is what follows them.
    fn nodes(&mut self, nodes: &[Node], ends: bool, after: Option<&Node>) -> Result<(), Halt> {
        let last = last(nodes);
        for (index, Node { place, kind }) in nodes.iter().enumerate() {
            let ends = ends && last.is_none_or(|last| last == index);
            if self.printer.cancelled() {
                return Err(Halt::Cancelled);
            }
            self.steps += 1;
            if self.steps > limits::SCRIPT_STEPS {
                let message = format!("the loops are over the limit of {} steps; narrow them", limits::SCRIPT_STEPS);
                return Err(failed(place, Error::new(Code::LimitExceeded, message), Shown::Nothing));
            }
            self.printer.begin_step(place);
            let next = nodes.get(index + 1).or(after);
            match kind {
                Kind::Step(step) if place.settings.strict == Strictness::All && next.is_some_and(may_sign_in) => {
                    let settings = Settings { strict: Strictness::ExceptSignIn, ..place.settings.clone() };
                    self.step(&Place { settings, ..place.clone() }, step.clone(), ends)?;
                }
                Kind::Step(step) => self.step(place, step.clone(), ends)?,
                Kind::If { target, within, then, otherwise } => {
                    let probe = Probe::Presence { target: target.clone(), within: within.clone() };
                    let present = self.probe(place, probe)?.present;
                    self.printer.block(place, json!({ "present": present }))?;
                    let branch = if present { then } else { otherwise };
                    self.nodes(branch, ends, next)?;
                    if ends && branch.is_empty() && !present {
                        self.nothing_fits(place, target);
                        self.answer_query(place)?;
                    }
                }
                Kind::Each { target, within, body, end_line } => {
                    let count = self.each(place, target, within, body)?;
                    let end = Place { line: *end_line, name: "end".into(), ..place.clone() };
                    self.end_each(place.line, &end, count, ends)?;
                }
            }
        }
        Ok(())
    }

    fn step(&mut self, place: &Place, mut step: Step, ends: bool) -> Result<(), Halt> {
        let mut is_routine = false;
        if let Step::Send(command) = &mut step {
            self.replace_it(place, command)?;
            if let Some(view) = command.view_mut().filter(|_| ends) {
                self.ending.apply(view);
            }
            self.has_acted |= command.traits().changes_page;
            is_routine = !self.loops.is_empty() && prints_only_messages(command);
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
        let reply = step::perform(step, &place.settings, format, &mut self.printer);
        let failure = reply.as_ref().map_or_else(Some, |reply| reply.failure.as_ref());
        if is_opaque || (is_input && failure.is_none_or(|error| error.input_sent)) {
            self.loops.iter_mut().for_each(|each| each.is_begun = true);
        }
        let reply = reply.map_err(|error| failed(place, error, shown))?;
        if is_routine && reply.failure.is_none() && !place.settings.json {
            self.printer.hold(&reply);
        } else {
            self.printer.reply(place, &reply)?;
        }
        reply.failure.map_or(Ok(()), |error| Err(failed(place, error, Shown::OwnOutput)))
    }

    /// Returns how many elements there were.
    fn each(&mut self, place: &Place, target: &Target, within: &Option<Target>, body: &[Node]) -> Result<usize, Halt> {
        let outermost = self.loops.is_empty();
        self.has_acted &= !outermost;
        let members =
            self.probe(place, Probe::Members { target: target.clone(), within: within.clone(), outermost })?.members;
        self.printer.block(place, json!({ "uids": members.iter().map(|member| member.uid).collect::<Vec<_>>() }))?;
        let count = members.len();
        if count == 0 {
            self.nothing_fits(place, target);
        }
        let mut this = Loop { place: place.clone(), members, current: 0, is_begun: false };
        while this.current < this.members.len() {
            // The loop is not entered yet, so that an `it` in its own line means the outer loop's element.
            if this.current > 0 && !self.still_fits(&mut this, target, within)? {
                continue;
            }
            self.loops.push(this);
            self.nodes(body, false, body.first())?;
            let Some(done) = self.loops.pop() else { return Ok(count) };
            this = Loop { current: done.current + 1, is_begun: false, ..done };
        }
        Ok(this.members.len())
    }

    /// Drops the current member if its record no longer meets the loop's condition.
    fn still_fits(&mut self, each: &mut Loop, target: &Target, within: &Option<Target>) -> Result<bool, Halt> {
        let member = each.members[each.current].clone();
        let uid = member.uid;
        let recheck = Probe::Recheck { target: target.clone(), within: within.clone(), member };
        match self.probe(&each.place, recheck).map(|mut probed| probed.members.pop()) {
            Ok(Some(member)) => each.members[each.current] = member,
            Ok(None) => {
                each.members.remove(each.current);
                if each.place.settings.json {
                    self.printer.block(&each.place, json!({ "skipped": uid }))?;
                } else {
                    self.printer
                        .hold(&Reply::new(format!("! line {}: skipped {uid}: no longer fitted", each.place.line)));
                }
                return Ok(false);
            }
            // The member's first step meets the same fault, and reports it with the loop's progress.
            Err(Halt::Failed(_)) => {}
            Err(halt) => return Err(halt),
        }
        Ok(true)
    }

    fn end_each(&mut self, line: usize, end: &Place, count: usize, ends: bool) -> Result<(), Halt> {
        if !self.loops.is_empty() {
            return Ok(());
        }
        if self.has_acted && !end.settings.json {
            self.printer.hold(&Reply::new(format!("! line {line}: {count} done")));
        }
        if ends && self.has_acted {
            let mut view = ViewOptions::default();
            self.ending.apply(&mut view);
            let report = self.net_change(end, view).map_err(|error| failed(end, error, Shown::Page))?;
            self.printer.report(end, &report)?;
            report.failure.map_or(Ok(()), |error| Err(failed(end, error, Shown::OwnOutput)))?;
        } else if ends {
            self.answer_query(end)?;
        }
        Ok(self.printer.release()?)
    }

    fn net_change(&mut self, place: &Place, view: ViewOptions) -> Result<Reply, Error> {
        let net = Step::Send(Command::Probe(Probe::NetChange(view)));
        step::perform(net, &place.settings, Format::Text, &mut self.printer)
    }

    /// For `run --query`, when the last block has nothing to report.
    fn answer_query(&mut self, place: &Place) -> Result<(), Halt> {
        let snapshot = Step::Send(Command::View { url: None, view: ViewOptions::default(), no_wait: false });
        if self.ending.query.is_some() { self.step(place, snapshot, true) } else { Ok(()) }
    }

    fn nothing_fits(&mut self, place: &Place, target: &Target) {
        if !place.settings.json {
            let target = self.printer.redacted(&target.to_string());
            self.printer.hold(&Reply::new(format!("! line {}: nothing fits {}", place.line, one_line(&target, 100))));
        }
    }

    fn probe(&mut self, place: &Place, probe: Probe) -> Result<Probed, Halt> {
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
        let mut its = command.targets_mut();
        its.retain(|target| matches!(target, Target::Name { role: None, name } if name == "it"));
        let Some(inner) = self.loops.last().filter(|_| !its.is_empty()) else { return Ok(()) };
        let again = Probe::Again(inner.members[inner.current].clone());
        let member = self.probe(place, again)?.members.pop();
        if let Some((member, inner)) = member.zip(self.loops.last_mut()) {
            its.into_iter().for_each(|target| *target = Target::Uid(member.uid));
            inner.members[inner.current] = member;
        }
        Ok(())
    }

    /// What was done comes first and the error after it, so that one pipe for both keeps them in order.
    fn fail(mut self, Failed { place, error, shown }: Failed) -> Result<u8, Error> {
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

impl Loop {
    fn progress(&self) -> Progress {
        let uids = |members: &[Member]| members.iter().map(|member| member.uid).collect();
        let (done, rest) = self.members.split_at(self.current);
        let (begun, not_done) = rest.split_at(usize::from(self.is_begun));
        Progress { line: self.place.line, done: uids(done), may_be_done: uids(begun), not_done: uids(not_done) }
    }
}

/// Whether a step deals with a sign-in form, or waits for one to go. If it did not mean to, it fails by itself.
fn may_sign_in(node: &Node) -> bool {
    match &node.kind {
        Kind::If { .. } => true,
        Kind::Each { .. } => false,
        Kind::Step(step) => {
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
