//! `select` on what shows its options all the time: a listbox, a radio group, a group of checkboxes, a row of tabs.

use browse_page::{Fault, Freshness, Press};
use browse_view::{ElementId, ElementInfo, State};

use super::option_list::{BeforeOpening, OptionList, press_option, seek};
use crate::action::check::Subject;
use crate::action::input::Input;
use crate::failure::Failure;
use crate::outcome::{Kept, Note};

pub(crate) async fn select(input: &mut Input<'_>, subject: &Subject, wanted: &[String]) -> Result<(), Failure> {
    let before = BeforeOpening::of(subject);
    let mut list = before.options_in(subject.before.clone());
    // Unquoted words reach us one by one.
    let joined = [wanted.join(" ")];
    let takes_several = list.options.iter().any(|option| list.takes_several(option));
    let wanted =
        if wanted.is_empty() || takes_several && list.pick(&joined[0]).is_err() { wanted } else { &joined[..] };
    // No option is clicked unless all are there.
    let mut names = Vec::new();
    for words in wanted {
        if !list.has_exactly(words) {
            list = seek(input, &before, &list, words).await?;
        }
        names.push(list.pick(words)?.name.clone());
    }

    let mut chosen: Vec<ElementId> = Vec::new();
    for name in &names {
        if !list.has_exactly(name) {
            list = seek(input, &before, &list, name).await?;
        }
        let option = list.pick(name)?.clone();
        if !(option.has_state(State::Checked) || list.is_ticked(&option)) {
            // A plain click replaces the selection in some lists and adds to it in others. With the key, it adds in both.
            let adds = !chosen.is_empty() && list.page.document.is_in_multiselect(option.id);
            press_option(input, &list, &option, if adds { Press::AddToSelection } else { Press::Click }).await?;
            let Some(now) = options_now(input, &before).await? else { return Ok(()) };
            list = now;
        }
        chosen.push(option.id);
    }
    // As in a native list, these become the selection.
    let is_extra = |option: &ElementInfo| !names.contains(&option.name) && !chosen.contains(&option.id);
    let extras: Vec<_> = list.options.iter().filter(|it| list.is_ticked(it) && is_extra(it)).cloned().collect();
    for extra in extras {
        let Some(option) = list.options.iter().find(|it| it.name == extra.name && list.is_ticked(it)) else { continue };
        press_option(input, &list, option, Press::AddToSelection).await?;
        let Some(now) = options_now(input, &before).await? else { return Ok(()) };
        list = now;
    }
    input.action.trace.notes.extend(kept(&list, &names).map(Note::Kept));
    Ok(())
}

/// None if the choice has led to another page, or is not to be waited for.
async fn options_now(input: &Input<'_>, before: &BeforeOpening) -> Result<Option<OptionList>, Failure> {
    let read = async {
        if input.action.baseline.waits {
            input.settle(input.action.element.as_ref()).await?;
        }
        if input.tab.location().load != input.action.baseline.location.load || input.tab.pending_navigation().is_some()
        {
            return Err(Fault::Gone);
        }
        input.tab.reader().read(Freshness::Current, input.deadline).await
    };
    match read.await {
        Err(Fault::Gone) => Ok(None),
        page => Ok(Some(before.options_in(page?))),
    }
}

/// What is chosen, if one of `names` is not. A list that marks no option tells nothing.
fn kept(list: &OptionList, names: &[String]) -> Option<Kept> {
    let is_on = |option: &&ElementInfo| option.has_state(State::Selected) || option.has_state(State::Checked);
    let on: Vec<&str> = list.options.iter().filter(is_on).map(|option| option.name.as_str()).collect();
    let mut missed = list.options.iter().filter(|option| names.contains(&option.name) && !is_on(option));
    missed
        .any(|option| !on.is_empty() || matches!(option.seen_role(), "radio" | "checkbox"))
        .then(|| Kept::Text(on.join(", ")))
}
