//! A cell or a text that turns into a field when it is clicked.

use browse_page::{Fault, FieldKind, Freshness, InlineEditor, Press};
use browse_protocol::{Code, Edit};
use browse_view::{Moment, has_words, is_hard_to_undo, is_same_value};

use super::driver::set_field;
use super::hand::{Hand, refuse};
use super::plain::switch_state;
use super::values::{Wanted, is_same, items, leaf};
use crate::failure::Failure;
use crate::outcome::{Kept, Note};

async fn read(hand: &Hand<'_, '_>) -> Result<InlineEditor, Failure> {
    Ok(hand.tab.widgets().inline_editor(&hand.element, hand.deadline).await?)
}

pub(super) async fn set(hand: &mut Hand<'_, '_>, wanted: Wanted<'_>) -> Result<(), Failure> {
    let start = read(hand).await?;
    // Only a pencil shows that the text is a field's, and not one beside it that happens to say the same.
    if start.field.is_none()
        && start.pencil.is_some()
        && wanted.edit == Edit::Replace
        && start.text == wanted.text.trim()
    {
        return Ok(());
    }
    let opened = match open(hand, &start).await {
        Err(Failure::Page(Fault::Gone)) => {
            return Err(refuse(
                Code::WrongElement,
                "a click on that value led to another page, and nothing was set; take a snapshot",
            ));
        }
        opened => opened?,
    };
    let Some(node) = opened else {
        let page = hand.tab.reader().read(Freshness::Current, hand.deadline).await?;
        let had_dialog = hand.input.action.before.as_ref().is_some_and(|page| page.document.has_modal());
        let message = if page.document.has_modal() && !had_dialog {
            "a click on that value opened a dialog, and nothing was set; go on in that dialog"
        } else {
            "that value opens no editor; click the button beside it, if it has one, or take a snapshot"
        };
        return Err(refuse(Code::WrongElement, message));
    };
    let field = hand.on(node).await?.field().await?;
    let mut inner = hand.on(field.node).await?;
    if let Err(failure) = set_field(&mut inner, &field, wanted).await {
        if read(hand).await?.field.is_some() && start.field.is_none() {
            hand.key("Escape").await?;
        }
        return Err(failure);
    }
    hand.settle().await?;
    let has_lines = field.type_name == "textarea" || field.kind == FieldKind::Editor && wanted.text.contains('\n');
    let is_kept = hand.input.action.trace.notes.iter().all(|note| !note.is_other_value());
    if is_kept {
        commit(hand, node, has_lines).await?;
    }
    let now = read(hand).await?;
    let shown = match now.field {
        // It has not taken the value, and its message says why.
        Some(_) if start.field.is_none() && field.kind != FieldKind::Editor => {
            hand.input.action.trace.notes.push(Note::StillEditing);
            Some(start.text)
        }
        Some(_) => return Ok(()),
        // An emptied value may give way to a prompt, but not to the text that the editor opened with.
        None if wanted.text.trim().is_empty() && !field.value.is_empty() && now.connected && now.text == start.text => {
            Some(now.text)
        }
        // The box may hold a caption beside the value.
        None if !field.value.is_empty()
            && now.text != start.text
            && now.text == start.text.replacen(&field.value, wanted.text.trim(), 1) =>
        {
            None
        }
        None if now.connected && shows(&now.text, wanted, field.checked.is_some()) => {
            let is_literal = now.text == wanted.text.trim() || field.checked.is_some();
            hand.input.action.trace.notes.extend((!is_literal).then_some(Note::Kept(Kept::Reformatted(now.text))));
            None
        }
        None if now.connected => Some(now.text),
        None => {
            let page = hand.tab.reader().read(Freshness::Current, hand.deadline).await?;
            let count = |page: &browse_view::Document| page.count_holders(wanted.text);
            let before = hand.input.action.before.as_ref().map_or(0, |before| count(&before.document));
            (count(&page.document) <= before).then_some(start.text)
        }
    };
    hand.finish(shown);
    Ok(())
}

fn shows(text: &str, wanted: Wanted<'_>, is_switch: bool) -> bool {
    let value = wanted.text.trim();
    let all_shown =
        || items(value, &[]).iter().all(|item| has_words(text, leaf(item)) != (wanted.edit == Edit::Remove));
    match Moment::parse(value) {
        // A tick may be drawn as an icon, which has no words.
        _ if is_switch => switch_state(text).is_none_or(|shown| Some(shown) == switch_state(value)),
        Some(moment) => moment.is_shown_by(text),
        None if value.is_empty() => !text.contains(char::is_numeric) || is_same(text, value),
        None if wanted.edit != Edit::Replace || value.contains(" > ") => all_shown(),
        None => {
            let (has, wants) =
                (text.chars().filter(|c| c.is_alphanumeric()), value.chars().filter(|c| c.is_alphanumeric()));
            is_same_value(value, text) || value.contains(',') && all_shown() && has.count() == wants.count()
        }
    }
}

/// Tries the pencil, a click, a double click and F2. Returns the field that one of them has brought up.
async fn open(hand: &mut Hand<'_, '_>, start: &InlineEditor) -> Result<Option<u32>, Failure> {
    let mut now = read(hand).await?;
    // A box that is drawn as text may be a command all the same.
    if now.pencil.is_none() && is_hard_to_undo(&now.text) {
        return Ok(now.field);
    }
    for attempt in 0..4 {
        match (attempt, now.pencil, now.shown) {
            _ if now.field.is_some() || !now.connected || now.text != start.text => break,
            (0, Some(pencil), _) => {
                // It may show only under the pointer.
                if let Ok(aim) = hand.tab.pointer().aim(&hand.element, Default::default(), None, hand.deadline).await? {
                    hand.input.hover(&aim).await?;
                }
                hand.click(pencil).await?;
            }
            (1, _, Some(shown)) => hand.click(shown).await?,
            (2, _, Some(shown)) => {
                hand.press(shown, Press::Double).await?;
                hand.settle().await?;
            }
            (3, _, Some(_)) => hand.key("F2").await?,
            _ => continue,
        }
        now = read(hand).await?;
    }
    Ok(now.field)
}

/// Presses the editor's own button, or else Enter, and then leaves it.
async fn commit(hand: &mut Hand<'_, '_>, field: u32, has_lines: bool) -> Result<(), Failure> {
    let now = read(hand).await?;
    if let Some(button) = now.confirm {
        hand.click(button).await?;
        hand.note_pressed(now.confirm_name);
        return Ok(());
    }
    if now.field.is_some() && !has_lines {
        hand.input.focus(&hand.part(now.field.unwrap_or(field)).await?, None).await?;
        hand.key("Enter").await?;
    }
    if read(hand).await?.field.is_some() {
        hand.leave().await?;
    }
    if read(hand).await?.field.is_some()
        && let Some(aim) = hand.tab.fields().aim_beside_list(&hand.element, hand.deadline).await?
    {
        hand.input.click(&aim, Press::Click).await?;
        hand.settle().await?;
    }
    Ok(())
}
