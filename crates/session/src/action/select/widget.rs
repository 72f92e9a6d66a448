//! `select` on a widget: open it, type if need be, wait for its options, and click one.

use browse_page::{ElementHandle, Fault, Field, FieldKind, Press, Purpose};
use browse_protocol::{Action, Code, Target};

use browse_view::{ElementId, WidgetKind};

use super::closing::close_list;
use super::option_list::{BeforeOpening, OptionList, await_options, press_option, seek};
use crate::action::check::{Subject, check};
use crate::action::input::{Control, Input};
use crate::action::readback::Expected;
use crate::failure::{Failure, Refusal};

pub(crate) async fn select(input: &mut Input<'_>, subject: &Subject, wanted: &[String]) -> Result<(), Failure> {
    let Some(chosen) = select_each(input, subject, wanted).await? else { return Ok(()) };
    close(input, subject, chosen).await
}

/// Chooses one option in a list that [`open_list`] has opened.
pub(crate) async fn choose(
    input: &mut Input<'_>,
    subject: &Subject,
    before: &BeforeOpening,
    opened: &OptionList,
    wanted: &str,
) -> Result<(), Failure> {
    let chosen = select_one(input, subject, before, opened, wanted).await?;
    close(input, subject, chosen).await
}

async fn close(input: &mut Input<'_>, subject: &Subject, chosen: ElementId) -> Result<(), Failure> {
    match close_list(input, subject, chosen).await {
        // The choice may have led away, or replaced the widget.
        Err(Failure::Page(Fault::Gone)) => Ok(()),
        closed => closed,
    }
}

/// Returns the last option.
async fn select_each(input: &mut Input<'_>, first: &Subject, wanted: &[String]) -> Result<Option<ElementId>, Failure> {
    let (Some(id), Some(field)) = (first.id, &first.field) else { return Err(Fault::Gone.into()) };
    let mut before = BeforeOpening::of(first).looking_for(wanted);
    let mut subject = first.clone();
    // Unquoted words reach us one by one. Only the open list may tell that it takes several.
    let joined = [wanted.join(" ")];
    let mut list = open_list(input, &subject, &before).await?;
    let has_tokens = field.widget.as_ref().is_some_and(|widget| widget.kind == WidgetKind::Tokens)
        && wanted.iter().all(|word| list.has_exactly(word));
    let wanted = if field.multiple || list.accepts_each(wanted) || has_tokens && !list.has_exactly(&joined[0]) {
        wanted
    } else {
        &joined[..]
    };
    let mut chosen = None;
    for (done, option) in wanted.iter().enumerate() {
        if done > 0 {
            list = await_options(input, &before, false).await?;
        }
        if done > 0 && !list.has_exactly(option) {
            let again =
                check(&input.tab, &list.page, id, &Action::Select { options: Vec::new() }, input.deadline).await?;
            subject = again.map_err(|obstacle| {
                Refusal::obstructed(
                    Target::Name { role: None, name: option.clone() },
                    &list.page.document,
                    id,
                    obstacle,
                )
            })?;
            before = BeforeOpening::of(&subject).looking_for(wanted);
            list = open_list(input, &subject, &before).await?;
        }
        let picked = select_one(input, &subject, &before, &list, option).await.map_err(|cause| match cause {
            Failure::Refused(_) | Failure::Page(Fault::Failed(_)) if done > 0 => {
                Refusal::PartlyChosen { chosen: wanted[..done].to_vec(), cause: Box::new(cause) }.into()
            }
            cause => cause,
        })?;
        chosen = Some(picked);
    }
    Ok(chosen)
}

pub(crate) async fn open_list(
    input: &mut Input<'_>,
    subject: &Subject,
    before: &BeforeOpening,
) -> Result<OptionList, Failure> {
    let (Some(field), Some(aim)) = (&subject.field, &subject.aim) else { return Err(Fault::Gone.into()) };
    if !field.expanded {
        input.click(aim, Press::Click).await?;
    }
    await_options(input, before, !is_typable(field)).await
}

async fn select_one(
    input: &mut Input<'_>,
    subject: &Subject,
    before: &BeforeOpening,
    opened: &OptionList,
    wanted: &str,
) -> Result<ElementId, Failure> {
    let (Some(id), Some(element), Some(field)) = (subject.id, &subject.element, &subject.field) else {
        return Err(Fault::Gone.into());
    };
    let typable = is_typable(field);
    let (list, typed_in) = narrow(input, subject, before, opened, wanted).await?;
    let list = &list;
    match list.pick(wanted) {
        Ok(option) => {
            input.state.timeline().mute_messages(input.tab.number);
            let is_combobox =
                subject.before.document.element(id).is_some_and(|widget| widget.seen_role() == "combobox");
            if is_combobox || field.type_name == "combobox" || typable {
                let names = opened.options.iter().chain(&list.options).map(|other| other.name.clone());
                let others = names.filter(|name| *name != option.name && !name.is_empty()).collect();
                input.expect(Control { element, field }, Expected::Choice { label: option.name.clone(), others });
            }
            // Some lists mark the option under the highlight too, so the widget itself must have shown it.
            let was_shown = [&field.widget_text, &field.value].iter().any(|text| text.contains(&option.name));
            let is_token = field
                .widget
                .as_ref()
                .is_some_and(|it| it.kind == WidgetKind::Tokens && it.values.contains(&option.name));
            if !(is_token || list.is_ticked(option) && was_shown) {
                press_option(input, list, option, Press::Click).await?;
            }
            Ok(option.id)
        }
        Err(error) => {
            let error = if list.options.len() <= 1 && !opened.options.is_empty() {
                opened.pick(wanted).err().unwrap_or(error)
            } else {
                error
            };
            give_up(input, subject, typed_in).await?;
            Err(error.into())
        }
    }
}

/// A search box that was typed into, and what it held before.
type Typed = Option<(ElementHandle, Field)>;

/// Searches or scrolls the list, until it shows the option or is known to lack it.
pub(crate) async fn narrow(
    input: &mut Input<'_>,
    subject: &Subject,
    before: &BeforeOpening,
    opened: &OptionList,
    wanted: &str,
) -> Result<(OptionList, Typed), Failure> {
    let (Some(element), Some(field)) = (&subject.element, &subject.field) else { return Err(Fault::Gone.into()) };
    let typable = is_typable(field);
    // A search box may come with the list.
    let search = match opened.page.document.focused() {
        _ if typable => Some(element.clone()),
        Some(focused) => Some(input.tab.runtime().element(focused, input.deadline).await?),
        None => None,
    };
    let mut typed_in = None;
    let mut narrowed = None;
    if let Some(search) = search.filter(|_| !opened.has_exactly(wanted)) {
        let search_box = input.tab.fields().field(&search, Purpose::Text, input.deadline).await?;
        if search_box.kind == FieldKind::Text && !search_box.readonly && search_box.node == search.id.node {
            input.focus(&search, None).await?;
            narrowed = Some(search_for(input, before, Control { element: &search, field: &search_box }, wanted).await?);
            typed_in = Some((search, search_box));
        }
    }
    // A box that takes the keys does not always narrow its list.
    if let Some(list) = Some(narrowed.as_ref().unwrap_or(opened)).filter(|list| !list.has_exactly(wanted)) {
        narrowed = Some(seek(input, before, list, wanted).await?);
    }

    Ok((narrowed.unwrap_or_else(|| opened.clone()), typed_in))
}

/// A failed choice leaves the widget as it was.
pub(crate) async fn give_up(input: &mut Input<'_>, subject: &Subject, typed_in: Typed) -> Result<(), Failure> {
    let (Some(id), Some(element), Some(field)) = (subject.id, &subject.element, &subject.field) else { return Ok(()) };
    if let Some((search, held)) = typed_in {
        let now = input.tab.fields().field(&search, Purpose::Text, input.deadline).await?;
        input.tab.fields().fill(&search, &now, &held.value, input.deadline).await?;
        input.settle(Some(element)).await?;
    }
    if !field.expanded && input.tab.fields().field(element, Purpose::Choice, input.deadline).await?.expanded {
        // A drawn list seldom heeds the key, which may close the dialog around it instead.
        let is_drawn = subject.before.document.element(id).is_some_and(|widget| widget.looks_like.is_some());
        match subject.aim.as_ref().filter(|_| is_drawn) {
            Some(aim) => input.click(aim, Press::Click).await?,
            None => input.tab.keyboard().press_key("Escape", 1, input.deadline).await?,
        }
        input.settle(Some(element)).await?;
    }
    input.state.timeline().mute_messages(input.tab.number);
    Ok(())
}

/// Narrows a list by its text box.
async fn search_for(
    input: &mut Input<'_>,
    before: &BeforeOpening,
    search: Control<'_>,
    wanted: &str,
) -> Result<OptionList, Failure> {
    input.tab.fields().fill(search.element, search.field, wanted, input.deadline).await?;
    let mut list = await_options(input, before, true).await?;
    // Some lists heed only real keys. Others search one column, and find nothing for all that an option shows.
    let first_word = wanted.split([' ', ',']).next().filter(|word| word.len() < wanted.len() && !word.is_empty());
    for words in [wanted].into_iter().chain(first_word) {
        if !list.pick(wanted).is_err_and(|error| error.code == Code::OptionNotFound) {
            break;
        }
        let last = words.char_indices().last().map_or(0, |(at, _)| at);
        let held = input.tab.fields().field(search.element, Purpose::Text, input.deadline).await?;
        input.tab.fields().fill(search.element, &held, &words[..last], input.deadline).await?;
        input.tab.keyboard().type_text(search.element, &words[last..], input.deadline).await?;
        let found = await_options(input, before, false).await?;
        if !found.options.is_empty() || list.options.is_empty() {
            list = found;
        }
    }
    Ok(list)
}

fn is_typable(field: &Field) -> bool {
    field.kind == FieldKind::Text && !field.readonly
}
