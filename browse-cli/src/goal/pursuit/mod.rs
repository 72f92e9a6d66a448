//! The loop: observe, ask, act and verify.

mod value;

use std::time::Duration;

use browse_protocol::{
    Act, Action, Code, Command, Direction, Edit, Error, Secret, Survey, SurveyRequest, SurveyedControl, Target, Until,
    ViewOptions, limits,
};
use browse_view::{clip, quote};

use super::asked::Goal;
use super::chooser::Chooser;
use super::chooser::exchange::{Call, Decision, Failure, Ranked, Text};
use super::entry::entry;
use super::opened::Opened;
use super::progress::Progress;
use super::questions::{Choice, Kind, Operation, Questions, Situation};
use super::report::{End, Likely, Reason, TakenStep, Trail};
use super::secrets::Secrets;
use super::session::Session;
use super::spans::spans;
use crate::output::Caller;

/// The page's text in a request, and after the model has asked for more.
const TEXT_TOKENS: [usize; 2] = [400, 2500];
/// How often a request that is too large is halved.
const MOST_SHRINKS: u32 = 4;
/// A choice is unsure below this probability, or with less of a lead.
const MIN_PROBABILITY: f64 = 0.4;
const MIN_LEAD: f64 = 0.1;
const MOST_LIKELY: usize = 3;
const PAUSE: Duration = Duration::from_millis(400);
/// Pauses for suggestions, or for the check after the model has said that it is done.
const MOST_PAUSES: usize = 4;
/// The buttons of a native dialog. No element has these uids.
const ACCEPT: u64 = 0;
const DISMISS: u64 = u64::MAX;

pub struct Pursuit<'a, 'b> {
    goal: &'a Goal,
    secrets: &'a Secrets,
    session: &'a mut Session<'b>,
    chooser: &'a mut Chooser,
    progress: Progress,
    opened: Opened,
    trail: Trail,
    page: Survey,
    /// The origin that the goal began on, which alone gets its secrets.
    origin: String,
    /// The field of the last step, if that typed.
    typed_in: Option<u64>,
    /// Steps that BACK could undo.
    navigations: usize,
    more: usize,
    shrinks: u32,
    questions_asked: usize,
}

/// A step that has passed the guards.
struct Move {
    operation: Operation,
    choice: Option<Choice>,
    command: Command,
    secrets: Vec<(String, Secret)>,
    step: TakenStep,
}

impl From<Reason> for End {
    fn from(reason: Reason) -> Self {
        Self::Stuck(reason)
    }
}

impl<'a, 'b> Pursuit<'a, 'b> {
    pub fn new(goal: &'a Goal, secrets: &'a Secrets, session: &'a mut Session<'b>, chooser: &'a mut Chooser) -> Self {
        Self {
            goal,
            secrets,
            session,
            chooser,
            progress: Progress::default(),
            opened: Opened::default(),
            trail: Trail::default(),
            page: Survey::default(),
            origin: String::new(),
            typed_in: None,
            navigations: 0,
            more: 0,
            shrinks: 0,
            questions_asked: 0,
        }
    }

    /// An `Err` is from the first look at the page, such as the refusal of a read-only session.
    pub fn run(mut self) -> Result<Trail, Error> {
        self.read_page()?;
        self.origin = self.page.origin.clone();
        self.progress.arrive(&self.page.fingerprint, None);
        self.trail.end = loop {
            if let Err(end) = self.turn() {
                break end;
            }
        };
        self.trail.matches_goal = self.page.matches_goal;
        self.trail.url = self.page.url;
        Ok(self.trail)
    }

    /// One question, and the step that it leads to. `Err` ends the goal, well or badly.
    fn turn(&mut self) -> Result<(), End> {
        if self.page.check_holds {
            return Err(End::Done);
        }
        if self.progress.idle >= limits::GOAL_IDLE_STEPS {
            return Err(Reason::NoProgress.into());
        }
        self.check_question_limit()?;
        // With no check, only the model can say that the last step has finished the goal.
        if self.trail.steps.len() >= self.goal.max_steps && self.goal.check.is_given() {
            return Err(Reason::StepLimit(self.goal.max_steps).into());
        }
        self.session.progress(&format!("step {}", self.trail.steps.len() + 1));
        let questions = self.questions();
        self.questions_asked += 1;
        self.trail.most_left_out = self.trail.most_left_out.max(questions.left_out);
        let decision = match self.ask(|chooser, call| chooser.choose(&questions, call)) {
            Err(Failure::TooLarge(_)) if self.shrinks < MOST_SHRINKS => {
                self.shrinks += 1;
                return self.observe(None);
            }
            decision => decision.map_err(|failure| self.failed(failure))?,
        };
        self.trail.likeliest = self.likeliest(&decision);
        if is_unsure(&decision.operations) || is_unsure(&decision.targets) || is_unsure(&decision.texts) {
            return Err(Reason::Unsure.into());
        }
        match decision.operations[0].0 {
            Operation::Done => self.verify(decision.met),
            Operation::Blocked => Err(Reason::Blocked.into()),
            Operation::More => {
                self.more += 1;
                self.observe(None)
            }
            _ if self.trail.steps.len() >= self.goal.max_steps => Err(Reason::StepLimit(self.goal.max_steps).into()),
            _ => {
                let next = self.plan(&decision, &questions)?;
                self.perform(next)
            }
        }
    }

    fn check_question_limit(&self) -> Result<(), End> {
        let is_reached = self.questions_asked >= 2 * self.goal.max_steps + limits::GOAL_SPARE_QUESTIONS;
        if is_reached { Err(Reason::QuestionLimit(self.questions_asked).into()) } else { Ok(()) }
    }

    fn ask<T>(&mut self, ask: impl FnOnce(&mut Chooser, &Call<'_>) -> Result<T, Failure>) -> Result<T, Failure> {
        let (session, secrets) = (&*self.session, self.secrets);
        ask(self.chooser, &Call { is_stopped: &|| session.cancelled(), redact: &|text| secrets.redactor.text(text) })
    }

    fn failed(&self, failure: Failure) -> End {
        End::Stuck(match failure {
            Failure::Stopped => self.why_stopped(),
            Failure::TooLarge(message) => Reason::Chooser(format!("{message}; use a model with a longer context")),
            Failure::Other(message) => Reason::Chooser(message),
        })
    }

    fn why_stopped(&self) -> Reason {
        if self.session.is_out_of_time() { Reason::TimeLimit } else { Reason::Cancelled }
    }

    fn read_page(&mut self) -> Result<(), Error> {
        // Which lines match a value would tell a confined agent about it.
        let goal =
            if self.session.is_confined() { self.goal.text.clone() } else { self.secrets.expand(&self.goal.text).0 };
        let (mut page, notes) = self.session.survey(SurveyRequest {
            goal,
            check: self.goal.check.clone(),
            text_tokens: TEXT_TOKENS[self.more.min(1)] >> self.shrinks,
            steps: self.trail.steps.len(),
        })?;
        if let Some(dialog) = &page.dialog {
            let button = |uid, name: &str| SurveyedControl {
                uid,
                label: format!("button \"{name}\""),
                takes_click: true,
                ..SurveyedControl::default()
            };
            page.text = format!("! a dialog asks {}", quote(&clip(&dialog.text, limits::QUERY_BYTES)));
            page.fingerprint = format!("{} {}", self.page.fingerprint.split(' ').next().unwrap_or_default(), page.text);
            let ok = SurveyedControl { hazard: dialog.hazard.clone(), ..button(ACCEPT, "OK") };
            let answer = SurveyedControl {
                label: "textbox \"Answer\"".into(),
                takes_click: false,
                takes_text: true,
                origin: page.origin.clone(),
                ..ok.clone()
            };
            page.controls =
                [ok, button(DISMISS, "Cancel")].into_iter().chain(dialog.takes_text.then_some(answer)).collect();
        }
        notes.into_iter().chain(std::mem::take(&mut page.messages)).for_each(|note| self.trail.remark(note));
        // An excerpt of a secret could not be masked.
        let has_secret = |text: &str| self.secrets.redactor.text(text) != text;
        page.controls.iter_mut().filter(|field| has_secret(&field.text)).for_each(|field| field.text.clear());
        if page.dialog.is_none() {
            self.opened.update(&page, self.trail.steps.len());
        }
        self.page = page;
        Ok(())
    }

    /// `worked` says how the step before went, if there was one.
    fn observe(&mut self, worked: Option<bool>) -> Result<(), End> {
        self.read_page()
            .map_err(|error| if self.session.cancelled() { self.why_stopped() } else { Reason::Page(error) })?;
        self.progress.arrive(&self.page.fingerprint, worked);
        Ok(())
    }

    /// Reads the page again until it `is_ready`, for a short while.
    fn linger(&mut self, is_ready: impl Fn(&Survey) -> bool) -> Result<(), End> {
        for _ in 0..MOST_PAUSES {
            if is_ready(&self.page) || self.page.dialog.is_some() {
                break;
            }
            std::thread::sleep(PAUSE);
            self.observe(None)?;
        }
        Ok(())
    }

    fn questions(&self) -> Questions {
        let check = &self.goal.check;
        let text = check.text.iter().map(|text| format!("the page shows {}", quote(text)));
        let until = text.chain(check.url.iter().map(|part| format!("the address holds {}", quote(part))));
        let is_possible = |operation| {
            self.progress.allows(operation, None)
                && match operation {
                    Operation::Enter => self.typed_field().is_some(),
                    Operation::Escape => {
                        let has_news = self.page.controls.iter().any(|control| control.is_new);
                        self.page.has_popup || has_news || !self.opened.is_empty() || self.typed_field().is_some()
                    }
                    Operation::Back => self.navigations > 0,
                    _ => true,
                }
        };
        let is_allowed = |choice: &Choice| {
            let operation = match choice.kind {
                Kind::Click => Operation::Click,
                Kind::Type => Operation::TypeText,
                Kind::Select => Operation::Select,
            };
            self.progress.allows(operation, Some(choice))
        };
        let names: Vec<String> = self.secrets.names().collect();
        let others = spans(&self.goal.text).into_iter().filter(|span| !names.contains(&span.replace(['{', '}'], "")));
        let situation = Situation {
            goal: &self.goal.text,
            until: until.reduce(|text, url| format!("{text} and {url}")),
            steps: &self.trail.for_model(),
            values: &names.iter().cloned().chain(others).collect::<Vec<_>>(),
            opened: &self.opened,
            most_options: (self.chooser.most_options >> self.shrinks)
                .max(self.chooser.most_options.min(Operation::ALL.len())),
            more: self.more,
            is_possible: &is_possible,
            is_allowed: &is_allowed,
        };
        Questions::new(&self.page, &situation)
    }

    fn typed_field(&self) -> Option<&SurveyedControl> {
        self.page.controls.iter().find(|control| Some(control.uid) == self.typed_in)
    }

    fn likeliest(&self, decision: &Decision) -> Vec<Likely> {
        let has_doubt = |share: &f64, nth: usize| nth == 0 || *share > 0.0;
        let operation = decision.operations[0].0.words().0;
        let targets = decision.targets.iter().map(|(choice, share)| {
            let uid = Some(self.page.controls[choice.control].uid).filter(|_| self.page.dialog.is_none());
            Likely { operation, uid, target: choice.description.clone(), probability: *share }
        });
        let texts = decision.texts.iter().filter(|_| is_unsure(&decision.texts)).filter_map(|(text, share)| {
            let Text::Given(text) = text else { return None };
            Some(Likely { operation, uid: None, target: quote(text), probability: *share })
        });
        let operations = decision.operations.iter().filter(|_| is_unsure(&decision.operations));
        let operations = operations.map(|(it, share)| Likely {
            operation: it.words().0,
            uid: None,
            target: String::new(),
            probability: *share,
        });
        let best = |all: Vec<Likely>| {
            all.into_iter().enumerate().filter(|(nth, it)| has_doubt(&it.probability, *nth)).take(MOST_LIKELY)
        };
        [operations.collect(), targets.collect(), texts.collect()]
            .into_iter()
            .flat_map(best)
            .map(|(_, likely)| likely)
            .collect()
    }

    /// The model has said that the goal is met.
    fn verify(&mut self, met: Option<f64>) -> Result<(), End> {
        if !self.goal.check.is_given() {
            return Err(if met.is_none_or(|met| met >= 0.5) { End::Claimed } else { Reason::Unproven.into() });
        }
        let holds = |page: &Survey| page.check_holds;
        self.linger(holds)?;
        if holds(&self.page) {
            return Err(End::Done);
        }
        self.trail.false_claims += 1;
        self.trail.remark("DONE was wrong: `until` does not hold".into());
        self.progress.idle += 1;
        Ok(())
    }

    /// Builds the command from our own table, and applies the guards. Nothing of the model's is in it but a field's text.
    fn plan(&mut self, decision: &Decision, questions: &Questions) -> Result<Move, End> {
        let (operation, choice) =
            (decision.operations[0].0, decision.targets.first().map(|(choice, _)| choice.clone()));
        let control = match &choice {
            Some(choice) => Some(self.page.controls[choice.control].clone()),
            None => self.typed_field().filter(|_| operation == Operation::Enter).cloned(),
        };
        let option = control
            .as_ref()
            .zip(choice.as_ref().and_then(|choice| choice.option))
            .map(|(list, nth)| &list.options[nth]);
        let hazard = control.as_ref().and_then(|control| match operation {
            Operation::Hover | Operation::RightClick => None,
            Operation::Enter => control.enter_hazard.clone(),
            Operation::Select => option?.hazard.clone(),
            _ => control.hazard.clone(),
        });
        if let Some(deed) = hazard {
            return Err(Reason::Hazard(deed).into());
        }

        let (mut shown, mut secrets) = (option.map(|option| option.name.clone()), Vec::new());
        let press = |key: &str| Action::Press { keys: vec![key.to_owned()] };
        let action = match (operation, &control, &choice) {
            (Operation::TypeText, Some(field), Some(choice)) => {
                let value = self.value(decision, questions, choice, field)?;
                secrets = value.secrets;
                if let Some((name, _)) =
                    secrets.first().filter(|_| self.origin.is_empty() || field.origin != self.origin)
                {
                    return Err(Reason::ForeignSite(name.clone()).into());
                }
                let action = match value.is_verbatim {
                    true => Action::Fill { text: value.text, submit: false },
                    false => entry(field, value.text, choice.edit),
                };
                let sign = if choice.edit == Edit::Replace { "" } else { choice.edit.sign() };
                shown = (action != Action::Click).then(|| format!("{sign}{}", value.shown));
                action
            }
            (Operation::Select, ..) => Action::Select { options: Vec::from_iter(shown.clone()) },
            // A replay then ends in the same state, whatever state it began in.
            (Operation::Click, Some(SurveyedControl { is_checked: Some(true), .. }), _) => Action::Uncheck,
            (Operation::Click, Some(SurveyedControl { is_checked: Some(false), .. }), _) => Action::Check,
            (Operation::DoubleClick, ..) => Action::DoubleClick,
            (Operation::RightClick, ..) => Action::RightClick,
            (Operation::Hover, ..) => Action::Hover,
            (Operation::Enter, ..) => press("Enter"),
            (Operation::Escape, ..) => press("Escape"),
            (Operation::Scroll, ..) => Action::Scroll { direction: Some(Direction::Bottom), pixels: None },
            _ => Action::Click,
        };
        if let Action::Press { keys } = &action {
            shown = keys.first().cloned();
        }
        let view = ViewOptions::default();
        let uid = control.as_ref().map(|control| control.uid);
        let (verb, command) = match (operation, action) {
            (Operation::Back, _) => ("back", Command::Back(view)),
            (Operation::Wait, _) => ("wait", Command::Wait { until: Until::Millis(1000), view }),
            (_, Action::Fill { text, .. }) if self.page.dialog.is_some() => {
                ("answer", Command::Dialog { accept: true, text: Some(text), view })
            }
            _ if self.page.dialog.is_some() => {
                ("answer", Command::Dialog { accept: uid == Some(ACCEPT), text: None, view })
            }
            (_, action) => (action.verb().name(), act(uid, action)),
        };
        let target = control.map(|control| control.label).unwrap_or_default();
        let step = TakenStep {
            action: verb,
            uid: uid.filter(|_| self.page.dialog.is_none()),
            target,
            text: shown,
            ..TakenStep::default()
        };
        Ok(Move { operation, choice, command, secrets, step })
    }

    fn perform(&mut self, Move { operation, choice, command, secrets, mut step }: Move) -> Result<(), End> {
        let typed = step.text.as_ref().filter(|text| step.action == "fill" && !text.is_empty());
        let typed = typed.map(|text| self.secrets.expand(text).0);
        let field = choice.as_ref().filter(|it| it.kind == Kind::Type).map(|it| self.page.controls[it.control].clone());
        (self.more, self.typed_in) = (0, step.uid.filter(|_| field.as_ref().is_some_and(|field| !field.is_widget)));
        let mut is_miss = false;
        let mut is_stale = false;
        let failure;
        match self.session.act(command, secrets) {
            Ok(acted) => {
                step.result = if acted.verdict.is_empty() { "done".into() } else { acted.verdict };
                // The model reads what the page kept, and may give another value.
                let fatal = acted.failure.filter(|error| error.code != Code::ValueNotKept);
                (step.notes, failure) = (acted.notes, fatal.map(Reason::Page));
            }
            Err(_) if self.session.cancelled() => (step.result, failure) = ("unknown".into(), Some(self.why_stopped())),
            Err(error) => {
                is_stale = matches!(error.code, Code::StaleUid | Code::DialogOpen | Code::NoDialog);
                step.result = if is_stale { "stale" } else { "refused" }.into();
                step.notes.extend(error.message.split("; ").next().map(str::to_owned));
                // A miss names the options that there are.
                is_miss = matches!(error.code, Code::OptionNotFound | Code::AmbiguousTarget);
                step.notes.extend(error.details.iter().filter(|_| is_miss).cloned());
                let is_fatal =
                    error.code.exit_status() != 1 && !matches!(error.code, Code::UrlDenied | Code::InvalidArguments);
                failure = is_fatal.then_some(Reason::Page(error));
            }
        }
        let worked = matches!(step.result.as_str(), "changed" | "navigated" | "dialog" | "done");
        self.navigations = match operation {
            Operation::Back => self.navigations.saturating_sub(1),
            _ => self.navigations + usize::from(step.result == "navigated"),
        };
        self.trail.steps.push(step);
        self.trail.likeliest.clear();
        failure.map_or(Ok(()), Err)?;
        // A stale choice was never tried, so it is offered again.
        if !is_stale {
            self.progress.note_tried(operation, choice.as_ref());
        }
        if !is_stale && !worked {
            self.progress.note_failed(operation, choice.as_ref());
        }
        self.observe(Some(worked))?;
        // The goal has other words for the option than the list, so the model is to pick it there.
        if let Some(list) = field.as_ref().filter(|field| is_miss && field.is_list) {
            let is_closed = |now: &&SurveyedControl| now.uid == list.uid && now.is_list && now.takes_click;
            return self.page.controls.iter().find(is_closed).cloned().map_or(Ok(()), |list| self.click_unasked(&list));
        }
        let suggests = field.is_some_and(|field| field.suggests);
        typed.filter(|_| worked).map_or(Ok(()), |text| self.take_suggestion(&text, suggests))
    }

    /// Picks the suggestion that is the very text. Among others, the model picks. Only a field that says that it
    /// `suggests` is waited for, and of any other only what the typing has brought counts.
    fn take_suggestion(&mut self, typed: &str, suggests: bool) -> Result<(), End> {
        self.linger(|page| !suggests || page.check_holds || page.controls.iter().any(|control| control.is_suggestion))?;
        let is_it = |control: &&SurveyedControl| {
            control.is_suggestion
                && (suggests || control.is_new)
                && control.name.to_lowercase() == typed.trim().to_lowercase()
        };
        let found: Vec<_> = self.page.controls.iter().filter(is_it).collect();
        let [option] = found[..] else { return Ok(()) };
        self.click_unasked(&option.clone())
    }

    /// A step that follows from the last one, and needs no question.
    fn click_unasked(&mut self, control: &SurveyedControl) -> Result<(), End> {
        if control.hazard.is_some() || self.trail.steps.len() >= self.goal.max_steps {
            return Ok(());
        }
        let step = TakenStep {
            action: "click",
            uid: Some(control.uid),
            target: control.label.clone(),
            ..TakenStep::default()
        };
        let command = act(Some(control.uid), Action::Click);
        let choice = Choice {
            kind: Kind::Click,
            key: control.uid.to_string(),
            description: String::new(),
            control: usize::MAX,
            option: None,
            edit: Edit::Replace,
        };
        self.perform(Move { operation: Operation::Click, choice: Some(choice), command, secrets: Vec::new(), step })
    }
}

fn act(uid: Option<u64>, action: Action) -> Command {
    let (target, view) = (uid.map(Target::Uid), ViewOptions::default());
    Command::Act(Box::new(Act { target, within: None, action, view, no_wait: false, force: false, watch: None }))
}

fn is_unsure<T>(ranked: &Ranked<T>) -> bool {
    let share = |nth: usize| ranked.get(nth).map(|(_, share)| *share);
    share(0).is_some_and(|top| top < MIN_PROBABILITY || top - share(1).unwrap_or(0.0) < MIN_LEAD)
}
