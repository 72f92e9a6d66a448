//! `drag`: onto another element, before or after another item, or by a distance.

use browse_page::{Aim, ElementHandle, Requirements};
use browse_protocol::Place;

use super::check::Subject;
use super::input::Input;
use crate::failure::{Failure, Refusal};
use crate::outcome::{Kept, Note};

/// An item that comes from another list may land one place off, and is then moved within its new list.
const ATTEMPTS: usize = 2;

/// Puts the pointer on the item's handle, or on the item if it has none.
async fn grip(input: &mut Input<'_>, subject: &Subject) -> Result<Aim, Failure> {
    let aim = async |element: &ElementHandle| {
        input.tab.pointer().aim(element, Requirements::default(), None, input.deadline).await
    };
    let source = match &subject.element {
        Some(element) => {
            // Aiming at the destination may have scrolled the source away.
            let mut source = aim(element).await?.ok();
            if let Some(own) = &source
                && let Some(handle) = input.tab.widgets().drag_handle(element, input.deadline).await?
            {
                // The handle may show only under the pointer.
                input.approach(own).await?;
                let handle = input.tab.runtime().element(element.sibling_id(handle), input.deadline).await?;
                source = aim(&handle).await?.ok().or(source);
            }
            source
        }
        None => subject.aim.clone(),
    };
    let source = input.approach(&source.ok_or(Refusal::DragSourceGone)?).await?;
    input.action.trace.sent = true;
    Ok(source)
}

pub(super) async fn drag_by(input: &mut Input<'_>, subject: &Subject, x: i32, y: i32) -> Result<(), Failure> {
    let source = grip(input, subject).await?;
    Ok(input.tab.pointer().drag(&source, &source.moved_by(x.into(), y.into()), None, input.deadline).await?)
}

pub(super) async fn drag(input: &mut Input<'_>, subject: &Subject, to: &Subject, place: Place) -> Result<(), Failure> {
    let destination = to.aim.as_ref().ok_or(Refusal::NeedsTarget)?;
    if place == Place::Onto {
        let source = grip(input, subject).await?;
        return Ok(input.tab.pointer().drag(&source, destination, None, input.deadline).await?);
    }
    let (Some(item), Some(beside)) = (&subject.element, &to.element) else {
        return Err(Refusal::PointNotUsable.into());
    };
    let (tab, deadline) = (input.tab.clone(), input.deadline);
    let mut texts = None;
    let mut subject = subject.clone();
    let mut pair = (item.clone(), beside.clone());
    for attempt in 0..=ATTEMPTS {
        let drop = tab.widgets().drop_place(&pair.0, &pair.1, place == Place::After, deadline).await?;
        if drop.placed {
            return Ok(());
        } else if attempt == ATTEMPTS {
            break;
        }
        let names: &[String; 2] = texts.get_or_insert(drop.texts);
        let over = tab.runtime().element(pair.0.sibling_id(drop.over), deadline).await?;
        let mut aim = destination.clone();
        aim.element = Some(over);
        let source = grip(input, &subject).await?;
        tab.pointer().drag(&source, &aim, Some(drop.share), deadline).await?;
        input.settle(None).await?;
        // Many lists are drawn anew after a drop.
        let mut found = Vec::new();
        for (element, name) in [&pair.0, &pair.1].into_iter().zip(names) {
            let Some(node) = tab.widgets().item_again(element, name, deadline).await? else { return Ok(()) };
            found.push(tab.runtime().element(element.sibling_id(node), deadline).await?);
        }
        pair = (found[0].clone(), found[1].clone());
        subject.element = Some(pair.0.clone());
    }
    input.action.trace.notes.push(Note::Kept(Kept::State("the item in another place")));
    Ok(())
}
