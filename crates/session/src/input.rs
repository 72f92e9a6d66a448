//! Sends each action's input, and notes what the page should hold afterwards.

use std::path::PathBuf;

use browse_page::{
    Aim, Chord, ElementHandle, Fault, Field, FieldKind, Press, Purpose, Requirements, Tab, match_option,
};
use browse_protocol::{Act, Action, Code, Direction, Error, Target};
use browse_view::{Clickable, escape};

use crate::act::Subject;
use crate::readback::Expected;
use crate::turn::Turn;
use crate::verdict::Watch;

/// Hovering can move an element or raise a tooltip over it, and then it is aimed at again.
const HOVERS: u32 = 3;

/// Refuses bad arguments before the page is touched.
pub(crate) fn check_arguments(action: &Action) -> Result<(), Error> {
    match action {
        Action::Press { keys } => chords(keys).map(drop),
        Action::Upload { paths } => paths.iter().try_for_each(|path| {
            let problem = match std::fs::metadata(path) {
                Ok(metadata) if !metadata.is_file() && !metadata.is_dir() => "it is not a file".to_owned(),
                found => match found.and_then(|_| std::fs::File::open(path)) {
                    Ok(_) => return Ok(()),
                    Err(error) => error.to_string(),
                },
            };
            Err(Error::new(
                Code::FileError,
                format!("cannot upload {}: {problem}; check the path", escape(&path.to_string_lossy())),
            ))
        }),
        _ => Ok(()),
    }
}

fn chords(keys: &[String]) -> Result<Vec<Chord>, Error> {
    keys.iter().map(|key| Chord::parse(key)).collect()
}

impl Turn<'_> {
    pub async fn perform(&mut self, tab: &Tab, subject: Subject, act: &Act, watch: &mut Watch) -> Result<(), Fault> {
        let control = subject.element.as_ref().zip(subject.field.as_ref());
        match (&act.action, &subject.aim, control) {
            (Action::Click, Some(aim), _) => self.click(tab, aim, Press::Click, watch).await,
            (Action::DoubleClick, Some(aim), _) => self.click(tab, aim, Press::Double, watch).await,
            (Action::RightClick, Some(aim), _) => self.click(tab, aim, Press::Right, watch).await,
            (Action::Hover, Some(aim), _) => {
                watch.sent = true;
                tab.hover(aim, self.deadline).await.map(drop)
            }
            (Action::Check | Action::Uncheck, Some(aim), Some((element, field))) => {
                let wanted = act.action == Action::Check;
                watch.expect(element, field, Expected::Ticked(wanted));
                if field.checked == Some(wanted) { Ok(()) } else { self.click(tab, aim, Press::Click, watch).await }
            }
            (Action::Fill { text, .. }, _, Some((element, field)))
                if matches!(field.kind, FieldKind::Menu | FieldKind::List) =>
            {
                self.select_native(tab, element, field, std::slice::from_ref(text), watch).await
            }
            (Action::Fill { text, submit }, Some(aim), Some(control)) => {
                self.fill(tab, aim, control, text, *submit, watch).await
            }
            (Action::Clear, Some(aim), Some(control)) => self.fill(tab, aim, control, "", false, watch).await,
            (Action::Type { text, submit }, Some(aim), Some((element, field))) => {
                self.focus(tab, element, Some(aim), watch).await?;
                if matches!(field.kind, FieldKind::Text | FieldKind::Editor) {
                    tab.caret_to_end(element, self.deadline).await?;
                }
                watch.expect(element, field, Expected::Anything);
                tab.type_text(element, text, self.deadline).await?;
                self.submit(tab, *submit, watch).await
            }
            (Action::Select { options }, _, Some((element, field)))
                if matches!(field.kind, FieldKind::Menu | FieldKind::List) =>
            {
                self.select_native(tab, element, field, options, watch).await
            }
            (Action::Select { options }, Some(aim), Some((element, field))) if !field.suggestions.is_empty() => {
                let pairs: Vec<_> = field.suggestions.iter().map(|(label, value)| (&**label, &**value)).collect();
                let (_, value) = pairs[match_option(&pairs, &options.join(" "))?];
                self.fill(tab, aim, (element, field), value, false, watch).await
            }
            (Action::Select { options }, Some(_), Some(_)) => {
                self.select_in_widget(tab, &subject, options, watch).await
            }
            (Action::Focus, ..) => {
                self.focus(tab, subject.element.as_ref().ok_or_else(needs_target)?, None, watch).await
            }
            (Action::Press { keys }, ..) => self.press(tab, subject.element.as_ref(), keys, watch).await,
            (Action::Scroll { direction, pixels }, ..) => {
                self.scroll(tab, subject.element.as_ref(), *direction, *pixels, watch).await
            }
            (Action::Upload { paths }, aim, Some(control)) => {
                self.upload(tab, aim.as_ref(), control, paths, watch).await
            }
            (Action::Drag { to }, Some(_), _) => self.drag(tab, &subject, to, act, watch).await,
            _ => Err(needs_target().into()),
        }
    }

    /// Brings the pointer to rest on the element. Nothing is pressed.
    async fn approach(&self, tab: &Tab, aim: &Aim) -> Result<Aim, Fault> {
        let mut aim = aim.clone();
        for _ in 0..HOVERS {
            if tab.hover(&aim, self.deadline).await? {
                return Ok(aim);
            }
            match tab.aim_again(&aim, self.deadline).await? {
                Some(again) => aim = again,
                None => break,
            }
        }
        let message =
            "the element is covered or gone as soon as the pointer is on it, so nothing was pressed; take a snapshot";
        Err(Error::new(Code::ElementCovered, message).into())
    }

    pub async fn click(&self, tab: &Tab, aim: &Aim, press: Press, watch: &mut Watch) -> Result<(), Fault> {
        let aim = self.approach(tab, aim).await?;
        watch.sent = true;
        watch.landing = tab.press_mouse(&aim, press, self.deadline).await?;
        Ok(())
    }

    /// Some fields take the focus only from a click.
    pub async fn focus(
        &self,
        tab: &Tab,
        element: &ElementHandle,
        aim: Option<&Aim>,
        watch: &mut Watch,
    ) -> Result<(), Fault> {
        if tab.focus(element, self.deadline).await? {
            watch.sent = true;
            return Ok(());
        }
        if let Some(aim) = aim {
            self.click(tab, aim, Press::Click, watch).await?;
            if tab.focus(element, self.deadline).await? {
                return Ok(());
            }
        }
        let message = "the element does not take the focus, or the page moves it elsewhere; take a snapshot to see where keys would go";
        Err(Error::new(Code::InputMissed, message).into())
    }

    async fn fill(
        &mut self,
        tab: &Tab,
        aim: &Aim,
        (element, field): (&ElementHandle, &Field),
        text: &str,
        submit: bool,
        watch: &mut Watch,
    ) -> Result<(), Fault> {
        let value = tab.check_value(element, field, text, self.deadline).await?;
        self.focus(tab, element, Some(aim), watch).await?;
        watch.expect(element, field, Expected::Value(value.clone()));
        // Getting the focus may have changed the text, as when a price loses its currency sign.
        let focused = tab.field(element, Purpose::Text, self.deadline).await?;
        tab.fill(element, &focused, &value, self.deadline).await?;
        if field.kind == FieldKind::Color {
            watch.notes.push("set by script, since Chrome's colour picker takes no input".into());
        }
        self.submit(tab, submit, watch).await
    }

    async fn submit(&mut self, tab: &Tab, submit: bool, watch: &mut Watch) -> Result<(), Fault> {
        if !submit {
            return Ok(());
        }
        // A form that is sent often empties its field, so what it held is checked first.
        self.read_back(watch).await?;
        watch.readback = None;
        tab.press_key("Enter", 1, self.deadline).await
    }

    async fn select_native(
        &self,
        tab: &Tab,
        element: &ElementHandle,
        field: &Field,
        wanted: &[String],
        watch: &mut Watch,
    ) -> Result<(), Fault> {
        let indexes = field.find_options(wanted)?;
        let labels = indexes.iter().filter_map(|index| field.options.get(*index)).map(|option| option.label.clone());
        watch.expect(element, field, Expected::Options(labels.collect()));
        if field.options.iter().enumerate().all(|(index, option)| option.selected == indexes.contains(&index)) {
            return Ok(());
        }
        self.focus(tab, element, None, watch).await?;
        match (field.kind, &indexes[..]) {
            (FieldKind::Menu, [index]) => tab.choose_in_menu(element, field, *index, self.deadline).await,
            _ => tab.choose_in_list(element, field, &indexes, self.deadline).await,
        }
    }

    async fn press(
        &self,
        tab: &Tab,
        element: Option<&ElementHandle>,
        keys: &[String],
        watch: &mut Watch,
    ) -> Result<(), Fault> {
        if let Some(element) = element {
            self.focus(tab, element, None, watch).await?;
        }
        watch.scroll_state = Some(tab.scroll_state(element, self.deadline).await?);
        watch.sent = true;
        match element {
            Some(element) => tab.press_on(element, &chords(keys)?, self.deadline).await,
            None => tab.press(&chords(keys)?, self.deadline).await,
        }
    }

    async fn scroll(
        &self,
        tab: &Tab,
        element: Option<&ElementHandle>,
        direction: Option<Direction>,
        pixels: Option<u32>,
        watch: &mut Watch,
    ) -> Result<(), Fault> {
        watch.sent = true;
        if let (Some(element), None) = (element, direction) {
            watch.scroll_state = Some(tab.scroll_state(Some(element), self.deadline).await?);
            return tab.bring_into_view(element, self.deadline).await;
        }
        let scrolled = tab.scroll(element, direction.unwrap_or(Direction::Down), pixels, self.deadline).await?;
        if scrolled.to != scrolled.from {
            watch.scrolled = Some(scrolled);
        }
        Ok(())
    }

    async fn upload(
        &self,
        tab: &Tab,
        aim: Option<&Aim>,
        (element, field): (&ElementHandle, &Field),
        paths: &[PathBuf],
        watch: &mut Watch,
    ) -> Result<(), Fault> {
        match aim {
            None => {
                watch.sent = true;
                tab.upload_to_input(element, field, paths, self.deadline).await?;
            }
            Some(aim) => {
                let aim = self.approach(tab, aim).await?;
                watch.sent = true;
                if !tab.upload_by_click(&aim, paths, self.deadline).await? {
                    let frames = watch.before.iter().flat_map(|before| &before.capture.facts.frames);
                    let facts = frames
                        .filter(|frame| frame.document == element.id.document)
                        .find_map(|frame| frame.elements.get(&element.id.node));
                    if facts.and_then(|facts| facts.clickable) != Some(Clickable::DropZone) {
                        let message = "it was clicked, but opened no file chooser; upload to the file input or to the button that opens it";
                        return Err(Error::new(Code::WrongElement, message).into());
                    }
                    return tab.upload_by_drop(&aim, paths, self.deadline).await;
                }
            }
        }
        let names: Vec<_> =
            paths.iter().filter_map(|path| path.file_name()).map(|name| name.to_string_lossy()).collect();
        watch.attached = Some(names.join(", "));
        Ok(())
    }

    async fn drag(
        &mut self,
        tab: &Tab,
        subject: &Subject,
        to: &Target,
        act: &Act,
        watch: &mut Watch,
    ) -> Result<(), Fault> {
        let destination = self.subject(tab, to, None, &Action::Hover, act).await?.aim.ok_or_else(needs_target)?;
        // Looking at the destination may have scrolled the source away.
        let source = match (&subject.element, &subject.aim) {
            (Some(element), _) => tab.aim(element, Requirements::default(), None, self.deadline).await?.ok(),
            (None, aim) => aim.clone(),
        };
        let lost = || Error::new(Code::InputMissed, "what was to be dragged has gone; take a snapshot");
        let source = self.approach(tab, &source.ok_or_else(lost)?).await?;
        watch.sent = true;
        tab.drag(&source, &destination, self.deadline).await
    }
}

fn needs_target() -> Error {
    Error::new(Code::InvalidArguments, "this action needs a target; give a uid or a name")
}
