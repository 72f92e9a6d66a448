//! Turns actions into steps as they happen, while the pages that they met are still at hand.

use std::sync::Arc;

use browse_page::{Cursor, Notice, Tab};
use browse_protocol::{Act, Action, Command, Expectation, Request, Target, Verb, credentials};
use browse_view::{Clues, ControlKind, Document, ElementId, Evidence, FindResult, Naming, Needs, PageMessage, State};
use tokio::task::block_in_place;

use super::command_steps::{name_alone, open_tabs};
use super::line::{Line, literal};
use super::playwright::{self, Acted, Code, Statement, TestStep};
use super::spelling::{self, Aim};
use super::step::{Entered, Step};
use crate::action::outcome::ActionOutcome;
use crate::commands::expect::address_holds;
use crate::context::{CommandContext, Memory, Resources};
use crate::failure::{Failure, Refusal};
use crate::locate::Query;
use crate::outcome::{Note, PageError, Verdict};

/// An action whose input has not been sent yet.
pub(crate) struct Draft {
    tab: Arc<Tab>,
    since: Cursor,
    naming: Option<Naming>,
    before: Arc<Document>,
    element: Option<ElementId>,
    is_password: bool,
    /// None for a drag to a place that has no name.
    action: Option<Action>,
}

impl Draft {
    pub fn new(
        context: &mut CommandContext<'_>,
        tab: &Arc<Tab>,
        act: &Act,
        before: &Arc<Document>,
        element: Option<ElementId>,
        is_password: bool,
    ) -> Self {
        let action = match &act.action {
            &Action::Drag { ref to, place } => {
                name_alone(to, before, &mut context.memory.uids).map(|to| Action::Drag { to, place })
            }
            action => Some(action.clone()),
        };
        // Keys with no target go to the focus.
        let is_password = is_password || element.or(before.focused()).is_some_and(|id| before.is_password(id));
        let typed = &context.memory.history.typed;
        let naming = element.and_then(|id| block_in_place(|| before.naming(id, needs(&act.action), typed)));
        if let Some((id, record)) = element.zip(naming.as_ref().and_then(|naming| naming.within.as_ref())) {
            tab.input_log().prefer_record(id, record);
        }
        let since = context.session.tabs.state.timeline().now();
        Self { tab: tab.clone(), since, naming, before: before.clone(), element, is_password, action }
    }

    pub async fn record(mut self, context: &mut CommandContext<'_>, act: &Act, outcome: &ActionOutcome) {
        let state_set = self.state_set(&act.action, outcome);
        if is_in_vain(&act.action, outcome) {
            return;
        }
        let mut test = self.test(context, state_set.as_ref().unwrap_or(&act.action)).await;
        let (history, naming) = (&mut context.memory.history, self.naming.take());
        let is_given = [&act.target, &act.within].iter().all(|target| !matches!(target, Some(Target::Uid(_))));
        // A cell or a text is set by its header or its label, since what it shows changes.
        let is_by_data = matches!(act.within, Some(Target::Records { .. }));
        let naming = naming.filter(|_| !(is_given && (act.action.verb() == Verb::Set || is_by_data)));
        let (aim, is_ambiguous) = match naming {
            Some(naming) if naming.is_unique => (Aim::from(naming), false),
            // The caller's own name or selector has just found it.
            _ if is_given => (Aim { target: act.target.clone(), within: act.within.clone(), is_exact: false }, false),
            Some(naming) => (Aim::from(naming), true),
            None => return history.pending.push(Step::only_in_test(test)),
        };
        let Some(action) = &self.action else { return history.pending.push(Step::only_in_test(test)) };
        let action = state_set.as_ref().unwrap_or(action);
        let mut password = None;
        if let Action::Fill { text, .. } | Action::Type { text, .. } | Action::Set { text, .. } = action {
            let is_masked = context.session.secrets.redactor().text(text) != *text;
            password =
                (self.is_password && !text.is_empty()).then(|| history.variables.add("PASSWORD", text, is_masked));
            password.iter().for_each(|variable| test.replace_value(text, variable, false));
            if !self.is_password && !is_masked {
                history.note_typed(text);
            }
        }
        let record = match &aim.within {
            Some(Target::Name { role: None, name }) => Some(name.clone()),
            _ => None,
        };
        let only_messages = matches!(
            action,
            Action::Fill { submit: false, .. }
                | Action::Type { submit: false, .. }
                | Action::Set { .. }
                | Action::Scroll { .. }
        );
        let is_on_wall = is_sign_in_wall(&self.before);
        let leads_to_wall = || {
            let now = context.session.tabs.current().and_then(|tab| tab.last_snapshot());
            matches!(&aim.target, Some(Target::Name { name, .. }) if browse_view::asks_to_sign_in(name))
                && now.is_some_and(|now| is_sign_in_wall(&now.document))
        };
        let step = Step {
            value: self.entered(action, act.target.as_ref(), context).filter(|_| password.is_none()),
            sign_in: (if is_on_wall { password.is_some() } else { leads_to_wall() }).then(|| aim.clone()),
            lines: vec![spelling::action(action, &aim, password)],
            page: Some(self.before.url().to_owned()),
            record,
            test,
            is_ambiguous,
            is_on_wall,
            ..Step::default()
        };
        // These check their own result, and bring nothing new where the state is as wanted already.
        if matches!(action, Action::Check | Action::Uncheck | Action::Expand { .. }) {
            return context.memory.history.pending.push(step);
        }
        finish(context, step, self.element, outcome, only_messages).await;
    }

    async fn test(&self, context: &CommandContext<'_>, action: &Action) -> TestStep {
        let acted = Acted { tab: &self.tab, action, element: self.element, deadline: context.deadline };
        let mut test = playwright::of_action(acted).await;
        let notices = context.session.tabs.state.timeline().notices_since(self.since);
        test.download =
            notices.iter().any(|it| matches!(it, Notice::Downloaded { earlier: false, .. })).then(Code::default);
        let texts: Vec<&str> = match action {
            Action::Select { options } => options.iter().map(String::as_str).collect(),
            action => Vec::from_iter(action.text()),
        };
        let secrets = context.session.secrets.redactor();
        let is_secret =
            |text: &&str| self.is_password || secrets.text(text) != **text || !credentials::find(text).is_empty();
        texts.into_iter().filter(|text| !text.is_empty()).filter(is_secret).for_each(|text| test.keep_secret(text));
        test
    }

    /// The action that sets the state which a click has set. An app may remember it, and a second click would undo it.
    fn state_set(&self, action: &Action, outcome: &ActionOutcome) -> Option<Action> {
        let after = &outcome.details.changes.as_ref().filter(|_| *action == Action::Click)?.after;
        let control = self.before.control_around(self.element?)?;
        let was = self.before.element(control)?;
        let redrawn = || match after.find(Some(was.seen_role()), &was.name, None, ControlKind::Any) {
            FindResult::One(id) if !was.name.is_empty() => after.element(id).filter(|now| now.name == was.name),
            _ => None,
        };
        let now = after.element(control).or_else(redrawn)?;
        let turned = |state| Some(now.has_state(state)).filter(|&has| has != was.has_state(state));
        let is_checkable = was.actions.iter().any(|action| action == "check");
        // A click on a link, a tab or a tree's item does more than open it.
        let only_opens = matches!(was.seen_role(), "button" | "clickable" | "generic")
            && (was.has_state(State::Expanded) || was.has_state(State::Collapsed));
        match (turned(State::Checked).or(turned(State::Pressed)), turned(State::Expanded)) {
            (Some(is_on), _) if is_checkable => Some(if is_on { Action::Check } else { Action::Uncheck }),
            (_, Some(is_open)) if only_opens => Some(Action::Expand { path: Vec::new(), is_open }),
            _ => None,
        }
    }

    fn entered(&self, action: &Action, given: Option<&Target>, context: &CommandContext<'_>) -> Option<Entered> {
        let field = self.element.or(self.before.focused()).and_then(|id| self.before.element(id));
        let (text, is_typed) = match action {
            Action::Fill { text, .. } | Action::Type { text, .. } => (text, true),
            Action::Set { text, .. } => (text, field.as_ref().is_some_and(|field| field.seen_role() == "textbox")),
            Action::Select { options } if options.len() == 1 => (&options[0], false),
            _ => return None,
        };
        let given = if let Some(Target::Name { name, .. }) = given { Some(name.clone()) } else { None };
        let label = given.filter(|name| !name.is_empty()).or(field.map(|field| field.name)).unwrap_or_default();
        let is_submitted = matches!(action, Action::Fill { submit: true, .. } | Action::Type { submit: true, .. });
        let is_plain = context.session.secrets.redactor().text(text) == *text && credentials::find(text).is_empty();
        (is_plain && !text.trim().is_empty()).then(|| Entered { label, text: literal(text), is_typed, is_submitted })
    }
}

fn is_sign_in_wall(page: &Document) -> bool {
    browse_view::page_messages(page).contains(&PageMessage::SignInWall)
}

pub(crate) async fn record_answer(
    context: &mut CommandContext<'_>,
    kind: &str,
    accept: bool,
    text: Option<&str>,
    outcome: &ActionOutcome,
) {
    let line = Line::new(if accept { "dialog accept" } else { "dialog dismiss" }).with(text.map(literal));
    text.inspect(|text| context.memory.history.note_typed(text));
    let test = TestStep::of(vec![playwright::of_answer(kind, accept, text)]);
    finish(context, Step { lines: vec![line], test, ..Step::default() }, None, outcome, false).await;
}

fn needs(action: &Action) -> Needs {
    let any = Target::Uid(0);
    let for_click = action.verb() == Verb::Click;
    let want = if action.verb() == Verb::Set { ControlKind::Field } else { crate::action::want(action) };
    Query { want, for_click, ..Query::anywhere(&any) }.needs()
}

/// A field that had its value already may not have it on the next run, so setting it is never in vain.
fn is_in_vain(action: &Action, outcome: &ActionOutcome) -> bool {
    let has_sent = outcome.details.notes.iter().any(|note| matches!(note, Note::Sent(sent) if !sent.is_empty()));
    let is_on_field = || {
        let element = outcome.details.idle_target.as_ref().and_then(|target| target.document.element(target.id));
        element.is_some_and(|element| element.value.is_some())
    };
    match action.verb() {
        Verb::Scroll => outcome.details.changes.as_ref().is_some_and(|changes| changes.difference.is_empty()),
        Verb::Click | Verb::DoubleClick | Verb::RightClick | Verb::Hover => {
            outcome.verdict == Verdict::Unchanged && !has_sent && !is_on_field()
        }
        _ => false,
    }
}

/// Adds the `expect` lines.
async fn finish(
    context: &mut CommandContext<'_>,
    mut step: Step,
    element: Option<ElementId>,
    outcome: &ActionOutcome,
    only_messages: bool,
) {
    let (history, details) = (&mut context.memory.history, &outcome.details);
    let tab = context.session.tabs.current();
    let now = tab.as_ref().and_then(|tab| tab.last_snapshot());
    step.test.statements.extend(details.tab.map(|tab| Statement::Switch(tab, open_tabs(&context.session.tabs))));
    let is_error_page =
        details.changes.is_none() && now.as_ref().is_some_and(|now| now.capture.facts.status >= Some(400));
    // A missing picture or a failed beacon says nothing of the step.
    let is_refusal = |error: &PageError| matches!(error, PageError::FailedRequest(request) if request.is_for_data() && request.status.is_some_and(|status| status >= 400 && status != 404));
    let was_refused =
        details.notes.iter().any(|note| matches!(note, Note::PageErrors(errors) if errors.iter().any(is_refusal)));
    step.met_error = is_error_page || was_refused;
    let messages = tab
        .as_ref()
        .map(|tab| context.session.tabs.state.timeline().messages_since(tab.number, context.memory.last_step));
    let by_earlier_work: Vec<String> =
        messages.into_iter().flatten().filter(|it| it.earlier).map(|it| it.text).collect();
    let pages = match (&details.changes, &details.left, &now) {
        (Some(changes), ..) => Some((&changes.before, &changes.after)),
        (None, Some(left), Some(now)) => Some((left, &now.document)),
        _ => None,
    };
    if let Some((before, after)) = pages.filter(|_| !step.met_error) {
        let flashed = details.notes.iter().filter_map(|note| match note {
            Note::CameAndWent(messages) => Some(messages.iter().filter(|message| message.live)),
            _ => None,
        });
        let flashed: Vec<String> = flashed.flatten().map(|message| message.text.clone()).collect();
        // The step that removes a row is often the answer to a question about it.
        let earlier = history.pending.last().or(history.steps.back()).and_then(|step| step.record.as_deref());
        let clues = Clues {
            flashed: &flashed,
            by_earlier_work: &by_earlier_work,
            typed: &history.typed,
            self_updating: now.as_ref().map_or(&[], |now| &now.self_updating),
            record: step.record.as_deref().or(earlier),
            element,
            only_messages,
        };
        let path = browse_view::steady_path(after.url()).filter(|path| !address_holds(before.url(), path));
        let texts = block_in_place(|| browse_view::evidence(before, after, &clues)).into_iter().map(|it| match it {
            Evidence::Shown(text) => (text, false, None),
            Evidence::ShownIn(text, name) => (text, false, Some(Target::Name { role: None, name })),
            Evidence::Gone(text) => (text, true, None),
        });
        let secrets = context.session.secrets.redactor();
        let texts = texts.filter(|(text, ..)| secrets.text(text) == *text && credentials::find(text).is_empty());
        let texts = texts.map(|(text, gone, within)| Expectation::Text { text, gone, within });
        for expectation in path.map(Expectation::Url).into_iter().chain(texts).collect::<Vec<_>>() {
            step.lines.push(spelling::expect(&expectation));
            let mut area = None;
            if let (Expectation::Text { within: Some(Target::Name { name, .. }), .. }, Some(tab)) = (&expectation, &tab)
                && let Ok(scope) = after.scope(None, name)
            {
                tab.input_log().prefer_record(scope.element(), name);
                area = Some(playwright::area(tab, scope.element(), context.deadline).await);
            }
            step.test.statements.push(playwright::of_expectation(&expectation, area.as_ref()));
        }
    }
    history.pending.push(step);
}

/// For an `--exact` action whose target is gone: the same step on each control that may have taken its place.
pub(crate) fn corrections(session: &Resources, memory: &Memory, request: &Request, failure: &Failure) -> Vec<String> {
    let (Command::Act(act), true) = (&request.command, request.exact) else { return Vec::new() };
    let (page, namesakes) = match failure {
        Failure::Refused(Refusal::NotFound(miss) | Refusal::OnlyMentioned(miss)) => (&miss.document, None),
        Failure::Refused(Refusal::Ambiguous { document, candidates, .. }) => (document, Some(candidates)),
        _ => return Vec::new(),
    };
    let Some(Target::Name { role, name }) = &act.target else { return Vec::new() };
    let within = match &act.within {
        Some(Target::Name { name, .. }) => Some(name.as_str()),
        _ => None,
    };
    let (needs, mut variables) = (needs(&act.action), memory.history.variables.clone());
    // The text may be a password that was written into the script, and errors do not repeat those.
    let password = match &act.action {
        Action::Fill { text, .. } | Action::Type { text, .. } => Some(text),
        _ => None,
    };
    let line = |id: ElementId| {
        let naming = page.naming(id, needs, &[]).filter(|naming| naming.is_unique)?;
        let is_secret = |text: &&String| page.is_password(id) || session.secrets.redactor().text(text) != **text;
        let password = password.filter(is_secret).map(|text| variables.add("PASSWORD", text, false));
        let line = spelling::action(&act.action, &naming.into(), password).without_credentials(&mut variables);
        Some(line.spell(&variables.redactor(), &mut Vec::new()))
    };
    // A target that is there twice has not been replaced by something else.
    let may_be_meant = |id: &ElementId| namesakes.is_none_or(|namesakes| namesakes.contains(id));
    let stand_ins = block_in_place(|| page.stand_ins(role.as_deref(), name, within, needs));
    block_in_place(|| stand_ins.into_iter().filter(may_be_meant).filter_map(line).collect())
}
