//! Which input each action sends.

use std::io;
use std::path::Path;

use browse_page::{Chord, FieldKind, Modifiers, Press, match_option};
use browse_protocol::{Act, Action, ClickKind, Edit, Error};

use super::check::Subject;
use super::dragging::{drag, drag_by};
use super::input::{Control, Input};
use super::pending::PendingAction;
use super::resolve::resolve;
use super::select::{native, open_list, widget};
use super::widgets::branches::expand;
use super::widgets::driver::Wanted;
use super::widgets::hand::Hand;
use super::widgets::set::{needs_driver, set};
use crate::context::CommandContext;
use crate::failure::{Failure, Refusal};
use crate::locate::{Query, find_all};
use crate::outcome::Note;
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

/// The value that a widget's driver is to set. `fill`, `clear` and `select` on a widget that has no input of its own are a `set`.
fn value_for_driver(action: &Action, subject: &Subject) -> Option<(String, Edit)> {
    let is_driven = subject.field.as_ref().is_some_and(needs_driver);
    match action {
        Action::Set { text, edit } => Some((text.clone(), *edit)),
        Action::Clear if is_driven => Some((String::new(), Edit::Replace)),
        Action::Fill { text, .. } if is_driven => Some((text.clone(), Edit::Replace)),
        Action::Select { options } if is_driven => Some((options.join(","), Edit::Replace)),
        _ => None,
    }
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
    if let Some((text, edit)) = value_for_driver(&act.action, subject) {
        Box::pin(set(&mut input, subject, Wanted { text: &text, edit })).await?;
        let is_sent = matches!(act.action, Action::Fill { submit: true, .. })
            && !input.action.trace.notes.iter().any(Note::is_other_value);
        return if is_sent { input.press(None, &[Chord::parse("Enter")?]).await } else { Ok(()) };
    }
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
        Action::Drag { to, place } => {
            let fresh = freshness(&act.view);
            // `--in` may name the list of both ends, or only that of the item.
            let query = Query { within: act.within.as_ref(), ..Query::anywhere(to) };
            let is_inside =
                act.within.is_some() && find_all(context, &pending.tab, &subject.before, query).await.is_ok();
            let within = act.within.as_ref().filter(|_| is_inside);
            let destination = resolve(context, &pending.tab, to, within, &Action::Hover, fresh).await?;
            let (tab, state) = (pending.tab.clone(), &context.session.tabs.state);
            drag(&mut Input { tab, state, deadline: context.deadline, action: pending }, subject, &destination, *place)
                .await
        }
        Action::DragBy { x, y } => drag_by(&mut input, subject, *x, *y).await,
        Action::Expand { path, is_open } => {
            Box::pin(expand(&mut Hand::new(&mut input, element.ok_or(Refusal::NeedsTarget)?.clone()), path, *is_open))
                .await
        }
        Action::Set { .. } => Ok(()),
    }
}
