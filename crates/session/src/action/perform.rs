//! Which input each action sends.

use std::io;
use std::path::Path;

use browse_page::{Aim, Chord, FieldKind, Modifiers, Press, Requirements, match_option};
use browse_protocol::{Act, Action, ClickKind, Error};

use super::check::Subject;
use super::input::{Control, Input};
use super::pending::PendingAction;
use super::resolve::resolve;
use super::select::{native, open_list, widget};
use crate::context::CommandContext;
use crate::failure::{Failure, Refusal};
use crate::page_view::freshness;

/// Refuses bad arguments before the page is touched.
pub(crate) fn check_arguments(action: &Action) -> Result<(), Failure> {
    if let Action::Press { keys } = action {
        chords(keys)?;
    }
    if let Action::ClickWith { modifiers, .. } = action {
        Modifiers::parse(modifiers)?;
    }
    if let Action::Upload { paths } = action {
        for path in paths {
            check_readable(path).map_err(|cause| Refusal::UnreadableUpload { path: path.clone(), cause })?;
        }
    }
    Ok(())
}

fn check_readable(path: &Path) -> io::Result<()> {
    let metadata = std::fs::metadata(path)?;
    if !metadata.is_file() && !metadata.is_dir() {
        return Err(io::Error::other("it is not a file"));
    }
    std::fs::File::open(path).map(drop)
}

fn chords(keys: &[String]) -> Result<Vec<Chord>, Error> {
    keys.iter().map(|key| Chord::parse(key)).collect()
}

#[deny(clippy::wildcard_enum_match_arm)]
pub(crate) async fn perform(
    context: &mut CommandContext<'_>,
    pending: &mut PendingAction,
    subject: &Subject,
    act: &Act,
) -> Result<(), Failure> {
    let (tab, state) = (pending.tab.clone(), &context.session.tabs.state);
    let mut input = Input { tab, state, deadline: context.deadline, action: pending };
    let element = subject.element.as_ref();
    let aim = || subject.aim.as_ref().ok_or(Refusal::NeedsTarget);
    let control = element.zip(subject.field.as_ref()).map(|(element, field)| Control { element, field });
    let native_list = control.filter(|control| matches!(control.field.kind, FieldKind::Menu | FieldKind::List));
    let control = || control.ok_or(Refusal::NeedsTarget);
    match &act.action {
        Action::Click => input.click(aim()?, Press::Click).await,
        Action::DoubleClick => input.click(aim()?, Press::Double).await,
        Action::RightClick => input.click(aim()?, Press::Right).await,
        Action::ClickWith { button, modifiers } => {
            let press = match button {
                ClickKind::Single => Press::Click,
                ClickKind::Double => Press::Double,
                ClickKind::Right => Press::Right,
            };
            input.click_with(aim()?, press, &Modifiers::parse(modifiers)?).await
        }
        Action::Hover => input.hover(aim()?).await,
        Action::Focus => input.focus(element.ok_or(Refusal::NeedsTarget)?, None).await,
        Action::Check => input.set_checked(aim()?, control()?, true).await,
        Action::Uncheck => input.set_checked(aim()?, control()?, false).await,
        Action::Clear => input.fill(subject.aim.as_ref(), control()?, "").await,
        Action::Fill { text, submit } => {
            if let Some(list) = native_list {
                return native::select(&mut input, list, std::slice::from_ref(text)).await;
            }
            input.fill(subject.aim.as_ref(), control()?, text).await?;
            if *submit { input.submit(control()?).await } else { Ok(()) }
        }
        Action::Type { text, submit } => {
            match act.target {
                Some(_) => input.type_text(subject.aim.as_ref(), control()?, text).await?,
                None => input.type_at_caret(control()?, text).await?,
            }
            if *submit { input.submit(control()?).await } else { Ok(()) }
        }
        Action::Select { options } => match (native_list, &control()?.field.suggestions[..]) {
            (Some(list), _) => native::select(&mut input, list, options).await,
            (None, []) if subject.id.is_some_and(|id| !subject.before.document.options_inside(id).is_empty()) => {
                open_list::select(&mut input, subject, options).await
            }
            (None, []) => widget::select(&mut input, subject, options).await,
            (None, suggestions) => {
                let pairs: Vec<_> = suggestions.iter().map(|(label, value)| (&**label, &**value)).collect();
                let (_, value) = pairs[match_option(&pairs, &options.join(" "))?];
                input.fill(subject.aim.as_ref(), control()?, value).await
            }
        },
        Action::Press { keys } => input.press(element, &chords(keys)?).await,
        Action::Scroll { direction, pixels } => input.scroll(element, *direction, *pixels).await,
        Action::Upload { paths } => input.upload(subject.aim.as_ref(), control()?, paths).await,
        Action::Drag { to } => {
            let destination = resolve(context, &input.tab, to, None, &Action::Hover, freshness(&act.view)).await?;
            drag(&mut input, subject, &destination.aim.ok_or(Refusal::NeedsTarget)?).await
        }
    }
}

async fn drag(input: &mut Input<'_>, subject: &Subject, destination: &Aim) -> Result<(), Failure> {
    // Aiming at the destination may have scrolled the source away.
    let source = match &subject.element {
        Some(element) => input.tab.pointer().aim(element, Requirements::default(), None, input.deadline).await?.ok(),
        None => subject.aim.clone(),
    };
    let source = input.approach(&source.ok_or(Refusal::DragSourceGone)?).await?;
    input.action.trace.sent = true;
    Ok(input.tab.pointer().drag(&source, destination, input.deadline).await?)
}
