//! `set`: which action gives a field its value, and what sends the form.

use std::sync::Arc;

use browse_page::{FieldKind, Freshness, PageSnapshot, Purpose, Tab, match_option};
use browse_protocol::{Action, Edit, Error, Target, Verb};
use browse_view::{ControlKind, Document, ElementId, ElementInfo, FindResult, Moment, State, has_words};

use super::outcome::Stop;
use crate::action::widgets::driver::{Driver, Wanted, items, switch_state};
use crate::context::CommandContext;
use crate::failure::{Failure, Refusal};
use crate::locate::{self, Query, find, find_all, locate_all};
use crate::outcome::Note;

const MOST_SUGGESTIONS: usize = 3;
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
    /// The actions that give the field its value. There is at least one.
    pub acts: Vec<(Target, Action)>,
    pub kind: Kind,
    pub id: ElementId,
    /// What these take out of a field that holds several.
    pub removed: Vec<String>,
}

pub(crate) struct Candidate {
    pub id: ElementId,
    kind: Kind,
    is_exact: bool,
}

impl Candidate {
    /// Whether it is a field, and has just the name that was given.
    pub fn is_sure(&self) -> bool {
        self.is_exact && self.kind != Kind::Other
    }
}

/// `Tags+` is an addition to `Tags`, unless a field is really called that.
fn edit_of(target: &Target, page: &Document) -> (Target, Edit) {
    let (Target::Name { name, .. } | Target::Css(name)) = target else { return (target.clone(), Edit::Replace) };
    let edit = match name.chars().last() {
        Some('+') => Edit::Add,
        Some('-') => Edit::Remove,
        _ => Edit::Replace,
    };
    let is_own = |id: ElementId| page.element(id).is_some_and(|field| field.name.eq_ignore_ascii_case(name));
    if edit == Edit::Replace || page.controls().into_iter().any(is_own) {
        return (target.clone(), Edit::Replace);
    }
    let bare = &name[..name.len() - 1];
    let stripped = if let Target::Css(_) = target { Ok(Target::Css(bare.to_owned())) } else { Target::parse(bare) };
    stripped.map_or((target.clone(), Edit::Replace), |target| (target, edit))
}

/// `searches` is true for the text that is about to be submitted, which must not turn into a suggestion.
pub(super) async fn setting(
    context: &mut CommandContext<'_>,
    tab: &Tab,
    query: Query<'_>,
    value: &str,
    searches: bool,
) -> Result<Setting, Stop> {
    let switch = switch_state(value);
    let mut page = context.read(tab, Freshness::Current).await?;
    let (target, edit) = edit_of(query.target, &page.document);
    let (query, wanted) = (Query { target: &target, ..query }, Wanted { text: value, edit });
    let set = Action::Set { text: value.to_owned(), edit };
    let one = |target, action, kind, id| Setting { acts: vec![(target, action)], kind, id, removed: Vec::new() };
    let mut best = best_candidate(context, tab, &page, query, switch.is_some()).await?;
    if best.as_ref().is_none_or(|best| !best.is_exact || best.kind >= Kind::Switch) {
        if let Some(id) = radio_in_group(context, tab, &page, query, value).await {
            let target = Target::Uid(context.memory.uids.number(&page.document, id));
            return Ok(one(target, Action::Check, Kind::Switch, id));
        }
        // `Gift=on` is about the box named Gift.
        if switch.is_none()
            && !value.contains(" > ")
            && let Some(setting) = checkboxes(context, tab, &page, query, wanted).await?
        {
            return Ok(setting);
        }
        // A list of years beside a calendar's title is not what takes a date.
        let is_date = Moment::parse(value.split("..").next().unwrap_or(value)).is_some_and(|date| date.day > 0);
        let rival = best.as_ref().filter(|best| {
            !(is_date && best.kind >= Kind::Suggesting || best.kind == Kind::Switch && switch.is_none())
        });
        if let Some(id) = holder(context, tab, &page, query, rival).await? {
            return Ok(one(target, set, Kind::Other, id));
        }
        // A calendar that has no label is named by its month.
        if is_date
            && best.is_none()
            && let Ok(found) = find(context, tab, &page, query).await
        {
            let grid = Target::Uid(context.memory.uids.number(&page.document, found.id));
            if page.document.element(found.id).is_some_and(|it| matches!(it.seen_role(), "grid" | "table")) {
                return Ok(one(grid, set, Kind::Other, found.id));
            }
        }
    }
    if best.is_none() {
        // The last input may still be bringing it.
        page = locate_all(context, tab, Query { want: ControlKind::Field, ..query }, Freshness::Current).await?.0;
        best = best_candidate(context, tab, &page, query, switch.is_some()).await?;
    }
    let Candidate { id, kind, .. } = best.ok_or(browse_page::Fault::Gone)?;
    let handle = tab.runtime().element(id, context.deadline).await?;
    let field = tab.fields().field(&handle, Purpose::Value, context.deadline).await?;
    let is_token_field =
        field.widget.is_some() && !field.widget.iter().all(|widget| widget.values.is_empty()) && field.suggests_tokens;
    let is_typed = kind == Kind::Suggesting && searches && !is_token_field;
    // What only has the name is never clicked to see whether it turns into a field.
    let is_in_cell = kind == Kind::Other && !matches!(target, Target::Name { .. }) && page.document.is_in_cell(id);
    let is_open_list = !page.document.options_inside(id).is_empty() && !value.contains(" > ") && field.node == id.node;
    if kind != Kind::Switch
        && !is_typed
        && !is_open_list
        && (is_in_cell
            || value.contains(" > ") && field.kind == FieldKind::Other
            || Driver::of(&field, wanted).is_some())
    {
        let want = if kind == Kind::Choice || kind == Kind::Choices { ControlKind::Choice } else { ControlKind::Field };
        // The name is refused here if several fields fit it.
        let found = find(context, tab, &page, Query { want, ..query }).await.map(|found| found.id);
        let id = found.or_else(|failure| if failure.is_miss() { Ok(id) } else { Err(failure) })?;
        let target = Target::Uid(context.memory.uids.number(&page.document, id));
        return Ok(one(target, set, kind, id));
    }
    let takes_several = kind == Kind::Choices
        || page.document.options_inside(id).iter().any(|it| page.document.is_in_multiselect(it.id));
    if takes_several {
        let options: Vec<(String, bool)> = match is_open_list && field.options.is_empty() {
            true => page
                .document
                .options_inside(id)
                .into_iter()
                .map(|it| (it.has_state(State::Selected), it.name))
                .map(|(on, name)| (name, on))
                .collect(),
            false => field.options.iter().map(|option| (option.label.clone(), option.selected)).collect(),
        };
        let (options, removed) = selection(&options, wanted, field.options.is_empty())?;
        return Ok(Setting { removed, ..one(target, Action::Select { options }, Kind::Choices, id) });
    } else if edit != Edit::Replace {
        return Err(Stop::HoldsOne);
    }
    let action = match (kind, switch) {
        (Kind::Switch, Some(true)) => Action::Check,
        (Kind::Switch, Some(false)) => Action::Uncheck,
        (Kind::Switch, None) => return Err(Stop::NeitherOnNorOff),
        _ if is_typed || kind <= Kind::Text => Action::Fill { text: value.to_owned(), submit: false },
        _ => Action::Select { options: vec![value.to_owned()] },
    };
    Ok(one(target, action, kind, id))
}

/// The options that a field's text has brought up. Leaving the field closes them, so no later report shows them.
pub(super) fn suggestions(before: &Document, after: &Document) -> Option<Note> {
    let known: Vec<String> = before.options().into_iter().map(|option| option.name).collect();
    let new = after.options().into_iter().map(|option| option.name).filter(|name| !known.contains(name));
    Some(new.take(MOST_SUGGESTIONS).collect::<Vec<_>>()).filter(|names| !names.is_empty()).map(Note::Suggested)
}

/// The names that a list is to have chosen, and those that it loses. `may_hide` is set if it may not show all it has.
fn selection(
    options: &[(String, bool)],
    wanted: Wanted<'_>,
    may_hide: bool,
) -> Result<(Vec<String>, Vec<String>), Error> {
    let names: Vec<&str> = options.iter().map(|(name, _)| name.as_str()).collect();
    let pairs: Vec<_> = names.iter().map(|name| (*name, "")).collect();
    let mut named = Vec::new();
    for item in items(wanted.text, &names) {
        named.push(match match_option(&pairs, &item) {
            Ok(index) => names[index].to_owned(),
            // It may be an option's value, or lie further down.
            Err(_) if (may_hide || wanted.edit == Edit::Replace) && wanted.edit != Edit::Remove => item,
            Err(error) => return Err(error),
        });
    }
    let held = options.iter().filter(|(_, is_on)| *is_on).map(|(name, _)| name.clone());
    let only_held: Vec<String> = held.filter(|name| !named.contains(name)).collect();
    Ok(match wanted.edit {
        Edit::Replace => (named, only_held),
        Edit::Add => ([only_held, named].concat(), Vec::new()),
        Edit::Remove => (only_held, Vec::new()),
    })
}

/// For `Toppings=Ham,Olives`, where that is the caption of some checkboxes.
async fn checkboxes(
    context: &mut CommandContext<'_>,
    tab: &Tab,
    page: &Arc<PageSnapshot>,
    query: Query<'_>,
    wanted: Wanted<'_>,
) -> Result<Option<Setting>, Failure> {
    let (Target::Name { name, .. }, Ok(scope)) =
        (query.target, locate::scope(context, tab, &page.document, query.within).await)
    else {
        return Ok(None);
    };
    let boxes = page.document.checkbox_group(name, scope.as_ref());
    let Some(first) = boxes.first() else { return Ok(None) };
    let options: Vec<_> = boxes.iter().map(|it| (it.printed_name.clone(), it.has_state(State::Checked))).collect();
    let (chosen, removed) = selection(&options, wanted, false)?;
    let pairs: Vec<_> = options.iter().map(|(name, _)| (name.as_str(), "")).collect();
    chosen.iter().try_for_each(|name| match_option(&pairs, name).map(drop))?;
    let mut act = |it: &ElementInfo| {
        let action = if chosen.contains(&it.printed_name) { Action::Check } else { Action::Uncheck };
        (Target::Uid(context.memory.uids.number(&page.document, it.id)), action)
    };
    let differs = |it: &&ElementInfo| chosen.contains(&it.printed_name) != it.has_state(State::Checked);
    let mut changed: Vec<&ElementInfo> = boxes.iter().filter(differs).collect();
    // A group may limit how many are ticked.
    changed.sort_by_key(|it| !it.has_state(State::Checked));
    let settled = boxes.iter().find(|it| !it.has_state(State::Mixed) && !it.has_state(State::Disabled));
    let acts =
        if changed.is_empty() { vec![act(settled.unwrap_or(first))] } else { changed.into_iter().map(act).collect() };
    Ok(Some(Setting { acts, kind: Kind::Switch, id: first.id, removed }))
}

/// The cell under a header of this name, or the text that labels what is no field. It counts only if no field fits well.
pub(crate) async fn holder(
    context: &mut CommandContext<'_>,
    tab: &Tab,
    page: &Arc<PageSnapshot>,
    query: Query<'_>,
    best: Option<&Candidate>,
) -> Result<Option<ElementId>, Failure> {
    if !matches!(query.target, Target::Name { role: None, .. }) || best.is_some_and(|best| best.is_sure()) {
        return Ok(None);
    }
    let is_cell = |id: ElementId| page.document.element(id).is_some_and(|it| it.role != "text");
    match find(context, tab, page, Query { want: ControlKind::Holder, ..query }).await {
        Ok(found) if is_cell(found.id) || best.is_none_or(|best| best.kind == Kind::Other) => Ok(Some(found.id)),
        Err(failure) if !failure.is_miss() && best.is_none() => Err(failure),
        _ => Ok(None),
    }
}

/// Only the kind is settled here. The action looks the target up again, and refuses it if several of that kind fit.
pub(crate) async fn best_candidate(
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
            (Target::Name { name, .. }, Some(element)) => {
                is_same_name(&element.name, name) || is_same_name(&element.printed_name, name)
            }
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
    if element
        .is_some_and(|element| matches!(element.seen_role(), "slider" | "textbox") && element.looks_like.is_some())
    {
        return Ok(Kind::Text);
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

/// For `Plan=Pro`, the only radio button named Pro in the part of the page that is named Plan.
async fn radio_in_group(
    context: &mut CommandContext<'_>,
    tab: &Tab,
    page: &Arc<PageSnapshot>,
    query: Query<'_>,
    value: &str,
) -> Option<ElementId> {
    let document = &page.document;
    let outer = locate::scope(context, tab, document, query.within).await.ok()?;
    let group = locate::scope(context, tab, document, Some(query.target)).await.ok().flatten();
    let FindResult::One(id) = document.find(Some("radio"), value, Some(&group?), ControlKind::Checkable) else {
        return None;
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
