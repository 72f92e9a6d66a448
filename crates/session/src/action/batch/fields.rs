//! `set`: which action gives a field its value, and what sends the form.

use std::sync::Arc;

use browse_page::{FieldKind, Freshness, PageSnapshot, Purpose, Tab};
use browse_protocol::{Action, Target, Verb};
use browse_view::{ControlKind, ElementId, ElementInfo, FindResult, State, has_words};

use super::outcome::Stop;
use crate::context::CommandContext;
use crate::failure::{Failure, Refusal};
use crate::locate::{self, Query, find_all, locate_all};

const ON: [&str; 6] = ["on", "true", "yes", "1", "checked", "enabled"];
const OFF: [&str; 6] = ["off", "false", "no", "0", "unchecked", "disabled"];
/// The first of these is the one that Enter would click.
const SUBMIT_BUTTONS: &str = "form:focus-within :is([type=submit], button:not([type]))";

/// In the order of preference among fields that fit a label equally well.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    /// Enter in it sends its form.
    Line,
    /// Any other that is filled.
    Text,
    /// It takes text, and offers options.
    Suggesting,
    Choice,
    Choices,
    Switch,
    /// Perhaps a button that opens a list.
    Other,
}

pub(super) struct Setting {
    pub target: Target,
    pub action: Action,
    pub kind: Kind,
    pub id: ElementId,
}

struct Candidate {
    id: ElementId,
    kind: Kind,
    is_exact: bool,
}

/// `searches` is true for the text that is about to be submitted, which must not turn into a suggestion.
pub(super) async fn setting(
    context: &mut CommandContext<'_>,
    tab: &Tab,
    query: Query<'_>,
    value: &str,
    searches: bool,
) -> Result<Setting, Stop> {
    let switch = switch_action(value);
    let mut page = context.read(tab, Freshness::Current).await?;
    let mut best = best_candidate(context, tab, &page, query, switch.is_some()).await?;
    if best.as_ref().is_none_or(|best| !best.is_exact || best.kind >= Kind::Switch)
        && let Some(id) = choice_in_group(context, tab, &page, query, value).await
    {
        let target = Target::Uid(context.memory.uids.number(&page.document, id));
        return Ok(Setting { target, action: Action::Check, kind: Kind::Switch, id });
    }
    if best.is_none() {
        // The last input may still be bringing it.
        page = locate_all(context, tab, Query { want: ControlKind::Field, ..query }, Freshness::Current).await?.0;
        best = best_candidate(context, tab, &page, query, switch.is_some()).await?;
    }
    let Candidate { id, kind, .. } = best.ok_or(browse_page::Fault::Gone)?;
    let fill = Action::Fill { text: value.to_owned(), submit: false };
    let action = match kind {
        Kind::Line | Kind::Text => fill,
        Kind::Suggesting if searches || value.is_empty() => fill,
        Kind::Switch => switch.ok_or(Stop::NeitherOnNorOff)?,
        Kind::Choices => Action::Select { options: options(context, tab, id, value).await? },
        Kind::Suggesting | Kind::Choice | Kind::Other => Action::Select { options: vec![value.to_owned()] },
    };
    Ok(Setting { target: query.target.clone(), action, kind, id })
}

fn switch_action(value: &str) -> Option<Action> {
    let is_among = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(value.trim()));
    if is_among(&ON) { Some(Action::Check) } else { is_among(&OFF).then_some(Action::Uncheck) }
}

/// Several are parted by commas, unless one option has them all.
async fn options(context: &CommandContext<'_>, tab: &Tab, id: ElementId, value: &str) -> Result<Vec<String>, Failure> {
    let field = tab
        .fields()
        .field(&tab.runtime().element(id, context.deadline).await?, Purpose::Choice, context.deadline)
        .await?;
    if field.options.iter().any(|option| option.label.eq_ignore_ascii_case(value)) {
        return Ok(vec![value.to_owned()]);
    }
    Ok(value.split(',').map(|option| option.trim().to_owned()).collect())
}

/// Only the kind is settled here. The action looks the target up again, and refuses it if several of that kind fit.
async fn best_candidate(
    context: &mut CommandContext<'_>,
    tab: &Tab,
    page: &Arc<PageSnapshot>,
    query: Query<'_>,
    value_is_switch: bool,
) -> Result<Option<Candidate>, Failure> {
    let mut candidates: Vec<Candidate> = Vec::new();
    for want in [ControlKind::Field, ControlKind::Choice, ControlKind::Checkable] {
        let id = match find_all(context, tab, page, Query { want, ..query }).await {
            Err(failure) if failure.is_miss() => None,
            found => found?.first().copied(),
        };
        let Some(id) = id.filter(|id| candidates.iter().all(|known| known.id != *id)) else { continue };
        let element = page.document.element(id);
        let is_exact = match (query.target, &element) {
            (Target::Name { name, .. }, Some(element)) => is_same_name(&element.name, name),
            _ => true,
        };
        candidates.push(Candidate { id, kind: kind(context, tab, id, element.as_ref()).await?, is_exact });
    }
    let rank = |it: &Candidate| (it.kind == Kind::Other, !it.is_exact, (it.kind == Kind::Switch) != value_is_switch);
    candidates.sort_by_key(|it| (rank(it), it.kind));
    let mut rivals: Vec<ElementId> =
        candidates.iter().filter(|it| rank(it) == rank(&candidates[0])).map(|it| it.id).collect();
    let first = rivals.first().copied();
    rivals.retain(|&id| first.is_some_and(|first| id == first || !page.document.may_be_one_field(first, id)));
    if rivals.len() > 1
        && !page
            .document
            .blocking_overlay_role()
            .is_some_and(|_| rivals.iter().any(|&id| !page.document.is_in_dialog(id)))
    {
        let (target, document) = (query.target.clone(), page.document.clone());
        return Err(Refusal::Ambiguous { target, document, candidates: rivals }.into());
    }
    Ok(candidates.into_iter().next())
}

fn is_same_name(name: &str, wanted: &str) -> bool {
    let letters =
        |text: &str| text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect::<String>();
    letters(name) == letters(wanted)
}

async fn kind(
    context: &CommandContext<'_>,
    tab: &Tab,
    id: ElementId,
    element: Option<&ElementInfo>,
) -> Result<Kind, Failure> {
    let takes = |verb: Verb| element.is_some_and(|element| element.actions.iter().any(|name| name == verb.name()));
    if takes(Verb::Check) {
        return Ok(Kind::Switch);
    }
    // A label or a wrapper stands for its control, which only the page knows.
    let handle = tab.runtime().element(id, context.deadline).await?;
    let field = tab.fields().field(&handle, Purpose::Text, context.deadline).await?;
    let is_multiple = field.multiple || element.is_some_and(|element| element.has_state(State::Multiple));
    Ok(match field.kind {
        FieldKind::Menu | FieldKind::List | FieldKind::Other if is_multiple => Kind::Choices,
        FieldKind::Menu | FieldKind::List => Kind::Choice,
        FieldKind::Text | FieldKind::Editor if field.is_picker => Kind::Choice,
        FieldKind::Text if takes(Verb::Select) && field.readonly => Kind::Choice,
        FieldKind::Text if takes(Verb::Select) && field.suggestions.is_empty() => Kind::Suggesting,
        FieldKind::Text if field.type_name != "textarea" => Kind::Line,
        FieldKind::Other if takes(Verb::Select) => Kind::Choice,
        FieldKind::Other if tab.fields().field(&handle, Purpose::Check, context.deadline).await?.checked.is_some() => {
            Kind::Switch
        }
        FieldKind::Other => Kind::Other,
        _ => Kind::Text,
    })
}

/// For `Plan=Pro`, the only radio button or checkbox named Pro in the part of the page that is named Plan.
async fn choice_in_group(
    context: &mut CommandContext<'_>,
    tab: &Tab,
    page: &Arc<PageSnapshot>,
    query: Query<'_>,
    value: &str,
) -> Option<ElementId> {
    let document = &page.document;
    let outer = locate::scope(context, tab, document, query.within).await.ok()?;
    let group = locate::scope(context, tab, document, Some(query.target)).await.ok().flatten();
    // `Gift=on` is about the box named Gift.
    let roles = ["radio"].into_iter().chain(switch_action(value).is_none().then_some("checkbox"));
    let in_group = roles.filter(|_| group.is_some()).find_map(|role| {
        let FindResult::One(id) = document.find(Some(role), value, group.as_ref(), ControlKind::Checkable) else {
            return None;
        };
        Some(id)
    });
    let id = match (in_group, query.target) {
        (Some(id), _) => id,
        (None, Target::Name { role: None, name }) if switch_action(value).is_none() => {
            document.checkbox_under_label(name, value)?
        }
        (None, _) => return None,
    };
    let is_it = |name: &str| has_words(name, value) || is_same_name(name, value);
    let is_named = document.element(id).is_some_and(|choice| !value.is_empty() && is_it(&choice.name));
    (is_named && outer.is_none_or(|outer| document.is_within(id, &outer))).then_some(id)
}

/// Enter in the last one-line field, whose uid is `line`. A form that has none is sent by its button.
pub(super) async fn submission(
    context: &mut CommandContext<'_>,
    tab: &Tab,
    line: Option<u64>,
) -> Result<(Target, Action), Stop> {
    if let Some(uid) = line {
        return Ok((Target::Uid(uid), Action::Press { keys: vec!["Enter".to_owned()] }));
    }
    let page = context.read(tab, Freshness::Current).await?;
    let buttons = tab.runtime().select_css(SUBMIT_BUTTONS, None, context.deadline).await?;
    let button = buttons.into_iter().find(|id| page.document.element(*id).is_some()).ok_or(Stop::NothingSubmits)?;
    Ok((Target::Uid(context.memory.uids.number(&page.document, button)), Action::Click))
}
