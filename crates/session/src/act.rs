//! An action from start to end: find the target, check it, send the input once, and report.

use std::sync::Arc;

use browse_page::{
    Aim, ElementHandle, Fault, Field, FieldKind, Obstacle, PageSnapshot, Point, Purpose, Requirements, Tab,
};
use browse_protocol::{Act, Action, Code, Error, Target};
use browse_view::{DiffOptions, ElementId, Uids, Want};

use crate::look::current;
use crate::report::{Report, Verdict};
use crate::turn::Turn;
use crate::verdict::Watch;

/// After this many identical actions without effect, the report says so, and the next such click is refused.
const LONGEST_STREAK: u32 = 3;
/// How often a target is looked up again because the page changed while we aimed at it.
const RECHECKS: u32 = 3;

/// Identical actions in a row that did nothing that we could see.
pub(crate) struct Streak {
    action: (Option<ElementId>, Option<Target>, Action),
    length: u32,
    page: Arc<PageSnapshot>,
}

/// A target that has passed its checks.
#[derive(Clone)]
pub(crate) struct Subject {
    /// What the user named. `element` is the control behind it, if that was a label or a wrapper.
    pub id: Option<ElementId>,
    pub element: Option<ElementHandle>,
    pub field: Option<Field>,
    /// None for an action that needs no pointer.
    pub aim: Option<Aim>,
    /// The page as it is just before the input.
    pub before: Arc<PageSnapshot>,
}

impl Turn<'_> {
    pub async fn act(&mut self, act: &Act) -> Result<Report, Fault> {
        self.refuse_if_read_only("an action")?;
        crate::input::check_arguments(&act.action)?;
        let tab = self.tab()?;
        let subject = match &act.target {
            Some(target) => self.subject(&tab, target, act.within.as_ref(), &act.action, act).await?,
            None => Subject::none(tab.read(current(&act.view), self.deadline).await?),
        };
        let point = act.target.clone().filter(|_| subject.id.is_none());
        let identity = (subject.id, point, act.action.clone());
        let streak = self.streak(&identity, &subject.before, act)?;

        let before = subject.before.clone();
        let mut watch = self.watch(&tab, &subject, act).await?;
        let input = self.perform(&tab, subject, act, &mut watch).await;
        let mut report = self.observe(watch, input).await?;

        self.memory.streak = None;
        if matches!(report.verdict, Some(Verdict::Unchanged | Verdict::Unknown)) {
            let length = streak + 1;
            self.memory.streak = Some(Streak { action: identity, length, page: before });
            if length >= LONGEST_STREAK {
                report.notes.push(format!("no progress: the same action {length} times in a row; try another way"));
                report.set("repeats", length);
            }
        }
        Ok(report)
    }

    /// How often this very action has just been tried in vain.
    fn streak(
        &self,
        action: &(Option<ElementId>, Option<Target>, Action),
        page: &PageSnapshot,
        act: &Act,
    ) -> Result<u32, Error> {
        let Some(streak) = self.memory.streak.as_ref().filter(|streak| streak.action == *action) else { return Ok(0) };
        let options = DiffOptions { ignore: page.self_updating.clone(), budget: Some(50), ..DiffOptions::default() };
        if !browse_view::diff(&streak.page.document, &page.document, &options, &mut Uids::starting_at(1)).is_empty() {
            return Ok(0);
        }
        let click = matches!(act.action, Action::Click | Action::DoubleClick | Action::RightClick);
        if streak.length >= LONGEST_STREAK && click && !act.force {
            let message = format!(
                "this click has done nothing {} times in a row; try another way, or add --force",
                streak.length
            );
            return Err(Error::new(Code::NoProgress, message));
        }
        Ok(streak.length)
    }

    /// Finds the target and checks that it can take `action`.
    pub async fn subject(
        &mut self,
        tab: &Tab,
        target: &Target,
        within: Option<&Target>,
        action: &Action,
        act: &Act,
    ) -> Result<Subject, Fault> {
        if let (Target::Point { x, y }, None, true) = (target, purpose(action), uses_pointer(action, None)) {
            let outside = || {
                Error::new(Code::TargetNotFound, "that point lies outside the viewport; take a screenshot to see it")
            };
            let aim =
                tab.aim_at(Point { x: f64::from(*x), y: f64::from(*y) }, self.deadline).await?.ok_or_else(outside)?;
            return Ok(Subject { aim: Some(aim), ..Subject::none(tab.read(current(&act.view), self.deadline).await?) });
        }
        let want = match action {
            Action::Fill { .. } | Action::Type { .. } | Action::Clear => Want::Field,
            Action::Check | Action::Uncheck => Want::Checkable,
            Action::Select { .. } => Want::Choice,
            _ => Want::Any,
        };
        let mut checked: Option<Subject> = None;
        let mut rechecks = 0;
        loop {
            let found = self.locate(tab, target, within, want, current(&act.view)).await?;
            // Our own scrolling can make a virtual list recycle the very row that we aimed at.
            if let Some(subject) = checked.take().filter(|subject| subject.id == Some(found.id) && !found.absent) {
                return Ok(Subject { before: found.reading, ..subject });
            }
            rechecks += 1;
            let obstacle = match self.check(tab, &found.reading, found.id, action).await {
                Ok(Ok(_)) if found.absent => Obstacle::Hidden,
                Ok(Ok(subject)) if !subject.aim.as_ref().is_some_and(|aim| aim.page_changed) => return Ok(subject),
                Ok(Ok(subject)) if rechecks <= RECHECKS => {
                    checked = Some(subject);
                    continue;
                }
                Ok(Ok(_)) => Obstacle::Moving,
                Ok(Err(obstacle)) => obstacle,
                Err(Fault::Gone) => Obstacle::Detached,
                Err(fault) => return Err(fault),
            };
            // A name still means whatever has it now.
            if obstacle == Obstacle::Detached && !matches!(target, Target::Uid(_)) && rechecks <= RECHECKS {
                continue;
            }
            let now = tab.read(browse_page::Freshness::Current, self.deadline).await?;
            return Err(self.refusal(&now.document, target, found.id, obstacle).into());
        }
    }

    pub async fn check(
        &mut self,
        tab: &Tab,
        page: &Arc<PageSnapshot>,
        id: ElementId,
        action: &Action,
    ) -> Result<Result<Subject, Obstacle>, Fault> {
        let mut element = tab.element(id, self.deadline).await?;
        let mut subject = Subject { id: Some(id), ..Subject::none(page.clone()) };
        let named = element.clone();
        if let Some(purpose) = purpose(action) {
            let field = tab.field(&element, purpose, self.deadline).await?;
            if !field.connected {
                return Ok(Err(Obstacle::Detached));
            }
            if let Some(problem) = unsuited(action, &field) {
                return Err(
                    Error::new(Code::WrongElement, format!("{} {problem}", self.label(&page.document, id))).into()
                );
            }
            if field.node != id.node {
                element = tab.element(element.sibling_id(field.node), self.deadline).await?;
            }
            subject.field = Some(field);
        }
        if uses_pointer(action, subject.field.as_ref()) {
            let editable = matches!(action, Action::Fill { .. } | Action::Type { .. } | Action::Clear);
            let needs = Requirements { enabled: *action != Action::Hover, editable, through_cover: false };
            let drawn = page.document.element(id).and_then(|element| element.canvas_text);
            // A hidden checkbox is reached through the wrapper that was named.
            let aimed = if matches!(action, Action::Check | Action::Uncheck)
                && !tab.presence(&element, self.deadline).await?.shown
            {
                &named
            } else {
                &element
            };
            match tab.aim(aimed, needs, drawn.as_ref(), self.deadline).await? {
                Ok(aim) => subject.aim = Some(aim),
                Err(obstacle) => return Ok(Err(obstacle)),
            }
        } else {
            let presence = tab.presence(&element, self.deadline).await?;
            let scroll = matches!(action, Action::Scroll { .. });
            match presence {
                _ if !presence.connected => return Ok(Err(Obstacle::Detached)),
                _ if presence.disabled && !scroll => return Ok(Err(Obstacle::Disabled)),
                _ if !presence.shown && !matches!(action, Action::Upload { .. }) => return Ok(Err(Obstacle::Hidden)),
                _ => {}
            }
        }
        Ok(Ok(Subject { element: Some(element), ..subject }))
    }

    pub async fn answer_dialog(
        &mut self,
        accept: bool,
        text: Option<&str>,
        view: &browse_protocol::ViewOptions,
    ) -> Result<Report, Fault> {
        let hub = &self.session.tabs.state;
        let Some(dialog) = hub.dialog() else {
            return Err(Error::new(
                Code::NoDialog,
                "no dialog is open (an alert is accepted by itself); take a snapshot",
            )
            .into());
        };
        if accept {
            self.refuse_if_read_only("accepting a dialog")?;
        }
        if text.is_some() && dialog.kind != "prompt" {
            return Err(Error::new(Code::InvalidArguments, format!("{dialog} takes no text; answer without it")).into());
        }
        let tab = self.any_tab()?;
        let mut watch = self.memory.suspended.take().unwrap_or_else(|| Watch::from_last_reading(&tab));
        watch.view = view.clone();
        watch.earlier = self.memory.inbox.skip_notices();
        self.memory.inbox.rewind_notices(watch.earlier.start);
        watch.earlier.end = watch.earlier.start;
        hub.answer_dialog(accept, text, self.deadline).await?;
        watch.tab.disarm_input_guards();
        self.observe(watch, Ok(())).await
    }
}

impl Subject {
    fn none(before: Arc<PageSnapshot>) -> Self {
        Self { id: None, element: None, field: None, aim: None, before }
    }
}

fn purpose(action: &Action) -> Option<Purpose> {
    match action {
        Action::Fill { .. } | Action::Type { .. } | Action::Clear => Some(Purpose::Text),
        Action::Check | Action::Uncheck => Some(Purpose::Check),
        Action::Select { .. } => Some(Purpose::Choice),
        Action::Upload { .. } => Some(Purpose::File),
        _ => None,
    }
}

/// Whether the element must be where a person could point at it.
fn uses_pointer(action: &Action, field: Option<&Field>) -> bool {
    match action {
        Action::Focus | Action::Press { .. } | Action::Scroll { .. } => false,
        Action::Upload { .. } => field.is_none_or(|field| field.kind != FieldKind::File),
        _ => true,
    }
}

fn unsuited(action: &Action, field: &Field) -> Option<&'static str> {
    let filling = matches!(action, Action::Fill { .. } | Action::Clear);
    match (action, field.kind) {
        (Action::Check | Action::Uncheck, _) if field.checked.is_none() => Some("cannot be checked; use `click`"),
        (Action::Uncheck, _) if field.type_name == "radio" && field.checked == Some(true) => {
            Some("is a radio button, which cannot be unchecked; check another of its group")
        }
        (Action::Select { .. }, _) if field.checked.is_some() => Some("has no options; use `check` or `click`"),
        (_, FieldKind::File) if filling => Some("takes files; use `upload`"),
        (Action::Clear, FieldKind::Menu | FieldKind::List) => Some("is a list of options; use `select`"),
        (_, FieldKind::Other) if filling => Some("takes no text; use `click`, `check` or `select`, or fill a textbox"),
        (Action::Type { .. }, _)
            if field.checked.is_some() || ["button", "submit", "a"].contains(&field.type_name.as_str()) =>
        {
            Some("takes no text; use `click` or `press`, or type in a textbox")
        }
        _ => None,
    }
}
