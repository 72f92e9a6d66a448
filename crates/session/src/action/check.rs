//! Checks that an element can take an action: that it suits it, and that a person could reach it.

use std::sync::Arc;

use browse_page::{Aim, Deadline, ElementHandle, Field, FieldKind, Obstacle, PageSnapshot, Purpose, Requirements, Tab};
use browse_protocol::{Action, ElementKind, Pointer, Verb};
use browse_view::{ControlKind, ElementId, has_words};

use crate::failure::{ElementRef, Failure, Refusal, Unsuited};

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

impl Subject {
    /// For an action with no target.
    pub fn page(before: Arc<PageSnapshot>) -> Self {
        Self { id: None, element: None, field: None, aim: None, before }
    }
}

pub(crate) async fn check(
    tab: &Tab,
    page: &Arc<PageSnapshot>,
    id: ElementId,
    action: &Action,
    deadline: Deadline,
) -> Result<Result<Subject, Obstacle>, Failure> {
    let (verb, spec) = (action.verb(), action.verb().spec());
    let named = tab.runtime().element(id, deadline).await?;
    let mut element = named.clone();
    let mut subject = Subject { id: Some(id), ..Subject::page(page.clone()) };
    let is_widget = page.document.is_whole_widget(id) && matches!(verb, Verb::Fill | Verb::Clear | Verb::Select);
    if let Some(purpose) = if is_widget { Some(Purpose::Value) } else { purpose(action) } {
        let mut field = tab.fields().field(&element, purpose, deadline).await?;
        if !field.connected {
            return Ok(Err(Obstacle::Detached));
        }
        // The label of a date in parts is often taken for that of its first part.
        if let (Action::Fill { text, .. }, Some(date)) = (action, field.date) {
            let whole = tab
                .fields()
                .field(&tab.runtime().element(element.sibling_id(date), deadline).await?, purpose, deadline)
                .await?;
            if whole.takes_date(text) {
                field = whole;
            }
        }
        let is_list = || {
            let is_drawn = page.document.element(id).is_some_and(|element| element.seen_role() == "combobox");
            let has_option = matches!(action, Action::Select { options } if options.iter().all(|it| has_words(&field.hidden_text, it)));
            has_option
                || field.has_list
                || field.kind != FieldKind::Other
                || is_drawn
                || !page.document.options_inside(id).is_empty()
        };
        let holds_no_value = || (verb == Verb::Select && !is_list()).then_some(Unsuited::HoldsNoValue);
        let leads_away = || {
            let address = page.document.element(id)?.url?;
            let is_elsewhere =
                address.starts_with("http") && address.split('#').next() != page.document.url().split('#').next();
            (verb == Verb::Upload && field.kind != FieldKind::File && is_elsewhere).then_some(Unsuited::TakesNoFiles)
        };
        if let Some(problem) = unsuited(verb, &field).or_else(holds_no_value).or_else(leads_away).filter(|_| !is_widget)
        {
            return Err(Refusal::Unsuited(ElementRef::new(&page.document, id), problem).into());
        }
        if field.node != id.node {
            element = tab.runtime().element(element.sibling_id(field.node), deadline).await?;
        }
        subject.field = Some(field);
    }
    // Each option of an open list is checked when its turn comes.
    let is_open_list = verb == Verb::Select
        && subject.field.as_ref().is_some_and(|field| field.options.is_empty())
        && !page.document.options_inside(id).is_empty();
    if uses_pointer(action, subject.field.as_ref())
        && !is_open_list
        && !is_widget
        && !is_date_in_parts(subject.field.as_ref())
    {
        let needs = Requirements {
            enabled: spec.needs_enabled,
            editable: spec.element == ElementKind::TextField,
            through_cover: false,
        };
        let drawn = page.document.element(id).and_then(|element| element.canvas_text);
        // A hidden checkbox is reached through the wrapper that was named.
        let is_hidden_box =
            spec.element == ElementKind::Checkable && !tab.runtime().presence(&element, deadline).await?.shown;
        match tab.pointer().aim(if is_hidden_box { &named } else { &element }, needs, drawn.as_ref(), deadline).await? {
            Ok(aim) => subject.aim = Some(aim),
            Err(obstacle) => return Ok(Err(obstacle)),
        }
    } else {
        let presence = tab.runtime().presence(&element, deadline).await?;
        if !presence.connected {
            return Ok(Err(Obstacle::Detached));
        } else if presence.disabled && spec.needs_enabled {
            return Ok(Err(Obstacle::Disabled));
        } else if !presence.shown && spec.needs_visible {
            return Ok(Err(Obstacle::Hidden));
        }
    }
    Ok(Ok(Subject { element: Some(element), ..subject }))
}

/// What has the focus, as the subject of keys that have no target.
pub(crate) async fn check_focus(tab: &Tab, page: Arc<PageSnapshot>, deadline: Deadline) -> Result<Subject, Failure> {
    let id = page.document.focused().ok_or(Refusal::NothingFocused)?;
    let element = tab.runtime().element(id, deadline).await?;
    let field = tab.fields().field(&element, Purpose::Text, deadline).await?;
    if let Some(problem) = unsuited(Verb::Type, &field) {
        return Err(Refusal::Unsuited(ElementRef::new(&page.document, id), problem).into());
    }
    Ok(Subject { id: Some(id), element: Some(element), field: Some(field), aim: None, before: page })
}

/// Its parts fill it, and each takes the focus without a click.
fn is_date_in_parts(field: Option<&Field>) -> bool {
    field.is_some_and(|field| field.kind == FieldKind::Parts)
}

/// Which elements a name is matched against first.
pub(crate) fn want(action: &Action) -> ControlKind {
    match action.verb().spec().element {
        ElementKind::TextField => ControlKind::Field,
        ElementKind::Checkable => ControlKind::Checkable,
        ElementKind::Choice => ControlKind::Choice,
        ElementKind::Holder => ControlKind::Holder,
        ElementKind::Any | ElementKind::File => ControlKind::Any,
    }
}

/// Which control a label or a wrapper stands for. None for an action that takes any element as it is.
pub(crate) fn purpose(action: &Action) -> Option<Purpose> {
    match action.verb().spec().element {
        ElementKind::TextField => Some(Purpose::Text),
        ElementKind::Checkable => Some(Purpose::Check),
        ElementKind::Choice => Some(Purpose::Choice),
        ElementKind::File => Some(Purpose::File),
        ElementKind::Holder => Some(Purpose::Value),
        ElementKind::Any => None,
    }
}

/// Whether the element must be where a person could point at it.
pub(crate) fn uses_pointer(action: &Action, field: Option<&Field>) -> bool {
    match action.verb().spec().pointer {
        Pointer::Required => true,
        Pointer::Unused => false,
        Pointer::UnlessFileInput => field.is_none_or(|field| field.kind != FieldKind::File),
    }
}

fn unsuited(verb: Verb, field: &Field) -> Option<Unsuited> {
    let is_button = field.checked.is_some() || ["button", "submit", "a"].contains(&field.type_name.as_str());
    match (verb, field.kind) {
        (Verb::Check | Verb::Uncheck, _) if field.checked.is_none() => Some(Unsuited::NotCheckable),
        (Verb::Uncheck, _) if field.type_name == "radio" && field.checked == Some(true) => Some(Unsuited::CheckedRadio),
        (Verb::Select, _)
            if field.checked.is_some() && ["checkbox", "radio", "switch", "button"].contains(&&*field.type_name) =>
        {
            Some(Unsuited::HasNoOptions)
        }
        (Verb::Fill | Verb::Clear, FieldKind::File) => Some(Unsuited::TakesFiles),
        (Verb::Clear, FieldKind::Menu | FieldKind::List) => Some(Unsuited::IsOptionList),
        (Verb::Fill | Verb::Clear, FieldKind::Other) => Some(Unsuited::NotFillable),
        (Verb::Type, _) if is_button => Some(Unsuited::NotTypable),
        _ => None,
    }
}
