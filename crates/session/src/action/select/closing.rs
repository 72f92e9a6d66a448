//! Closes a list that stays open after a choice. It covers what is to be acted on next, and many pages save the choice
//! only when it closes.

use browse_page::{Freshness, Press, Purpose};
use browse_view::ElementId;

use super::option_list::BeforeOpening;
use crate::action::check::Subject;
use crate::action::input::Input;
use crate::failure::Failure;
use crate::outcome::Note;

/// A list with such a button discards its choice when it is closed in any other way.
const CONFIRMING_NAMES: &[&str] = &["apply", "ok", "save", "confirm", "done"];

pub(super) async fn close_list(input: &mut Input<'_>, widget: &Subject, chosen: ElementId) -> Result<(), Failure> {
    let (Some(element), Some(field)) = (&widget.element, &widget.field) else { return Ok(()) };
    if !input.action.baseline.waits || !is_open(input, widget, chosen).await? {
        return Ok(());
    }
    // A list that the user has opened is theirs to close.
    if !field.expanded && !has_confirming_button(input, widget).await? {
        // A click outside comes first, since Escape takes the choice back on some pages.
        if let Some(aim) = input.tab.fields().aim_beside_list(element, input.deadline).await? {
            let landing = input.action.trace.landing;
            input.click(&aim, Press::Click).await?;
            input.action.trace.landing = landing;
            if !is_open(input, widget, chosen).await? {
                return Ok(());
            }
        }
        // The key might close a dialog around the widget too, and lose what is in it.
        if !widget.before.document.is_in_dialog(element.id) {
            input.tab.keyboard().press_key("Escape", 1, input.deadline).await?;
            if !is_open(input, widget, chosen).await? {
                return Ok(());
            }
        }
    }
    input.action.trace.notes.push(Note::ListStillOpen);
    Ok(())
}

async fn is_open(input: &Input<'_>, widget: &Subject, chosen: ElementId) -> Result<bool, Failure> {
    let Some(element) = &widget.element else { return Ok(false) };
    input.settle(Some(element)).await?;
    if input.tab.location().load != input.action.baseline.location.load || input.tab.pending_navigation().is_some() {
        return Ok(false);
    }
    let page = input.tab.reader().read(Freshness::Current, input.deadline).await?;
    let options = BeforeOpening::of(widget).options_in(page).options;
    // A widget without ARIA does not say that it is open, but still shows the option.
    Ok(options.iter().any(|option| option.id == chosen)
        || (!options.is_empty() && input.tab.fields().field(element, Purpose::Choice, input.deadline).await?.expanded))
}

async fn has_confirming_button(input: &Input<'_>, widget: &Subject) -> Result<bool, Failure> {
    let page = input.tab.reader().read(Freshness::Current, input.deadline).await?;
    let new = BeforeOpening::of(widget).new_controls(&page.document);
    let confirms = |name: &str| CONFIRMING_NAMES.contains(&name.to_lowercase().as_str());
    Ok(new.iter().any(|control| control.role == "button" && confirms(&control.name)))
}
