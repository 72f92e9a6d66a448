//! A list that opens, for one choice or for several: tokens, ticked options, a tree or a cascade.

use browse_page::{Field, FieldKind, Press};
use browse_protocol::{Action, Code, Edit};
use browse_view::{State, WidgetKind, clip, has_words, quote};

use super::branches;
use super::hand::{Hand, refuse, shown_value};
use super::values::{Wanted, is_same, items, leaf, levels};
use crate::action::check::Subject;
use crate::action::input::Control;
use crate::action::select::option_list::{BeforeOpening, OptionList, await_options, press_option, seek};
use crate::action::select::widget::{choose, give_up, narrow, open_list};
use crate::failure::Failure;
use crate::outcome::{Kept, Note};

/// The open list, and the widget as it was before that.
struct Open {
    subject: Subject,
    before: BeforeOpening,
    list: OptionList,
}

struct Dropdown<'a, 'b, 'c> {
    hand: &'a mut Hand<'b, 'c>,
    is_typable: bool,
    open: Option<Open>,
    /// What the list offered when it first opened, for a miss to name.
    offered: Option<OptionList>,
}

fn tokens_of(field: &Field) -> Option<&browse_page::Widget> {
    field.widget.as_ref().filter(|widget| widget.kind == WidgetKind::Tokens)
}

/// A token may show only the last level of its path.
fn is_token_for(token: &str, value: &str) -> bool {
    is_same(token, value)
        || is_same(&token.replace(" / ", " > "), &value.replace(" / ", " > "))
        || (token == leaf(token) || value == leaf(value)) && is_same(leaf(token), leaf(value))
}

pub(super) async fn set(hand: &mut Hand<'_, '_>, field: &Field, wanted: Wanted<'_>) -> Result<(), Failure> {
    let is_typable = matches!(field.kind, FieldKind::Text | FieldKind::Editor) && !field.readonly;
    let mut dropdown = Dropdown { hand, is_typable, open: None, offered: None };
    let text = wanted.text.trim();
    let Open { list, .. } = dropdown.list(text).await?;
    let names: Vec<&str> = list.options.iter().map(|option| option.name.as_str()).collect();
    let held = tokens_of(field).map_or(&[][..], |tokens| &tokens.values);
    let values = items(text, &[&names[..], &held.iter().map(String::as_str).collect::<Vec<_>>()].concat());
    let is_declared = list
        .options
        .iter()
        .any(|option| list.page.document.is_in_multiselect(option.id) || option.seen_role() == "checkbox");
    let are_options = values.len() > 1
        && (values.iter().all(|value| value.contains(" > "))
            || list.has_exactly(&values[0])
            // An empty token field looks like any autocomplete. Prose has a space after its comma, and a number digits.
            || !text.contains(", ") && !text.starts_with(char::is_numeric)
            || !is_typable && list.pick(text).is_err());
    if tokens_of(field).is_some() || field.suggests_tokens || is_declared || are_options || wanted.edit != Edit::Replace
    {
        dropdown.set_several(field, values, wanted.edit).await
    } else {
        dropdown.set_one(text).await
    }
}

impl Dropdown<'_, '_, '_> {
    /// The list as it is now, opened if need be.
    async fn list(&mut self, value: &str) -> Result<&Open, Failure> {
        let words = [value.to_owned()];
        let is_open = self.open.is_some() && (self.hand.field().await?.expanded || self.hand.popup().await?.open);
        let open = match self.open.take().filter(|_| is_open) {
            Some(Open { subject, before, .. }) => {
                let before = before.looking_for(&words);
                Open { list: await_options(self.hand.input, &before, false).await?, subject, before }
            }
            None => {
                let subject = self.hand.subject(&Action::Select { options: words.to_vec() }).await?;
                let before = BeforeOpening::of(&subject).looking_for(&words);
                Open { list: open_list(self.hand.input, &subject, &before).await?, subject, before }
            }
        };
        self.offered.get_or_insert_with(|| open.list.clone());
        Ok(self.open.insert(open))
    }

    /// The levels of a value that is a path, or that a tree does not show yet.
    fn path_to<'v>(&self, value: &'v str) -> Option<Vec<&'v str>> {
        let list = &self.open.as_ref()?.list;
        let slashed: Vec<&str> = value.split(" / ").map(str::trim).collect();
        let is_tree = list.options.iter().any(|option| option.seen_role() == "treeitem");
        match levels(value) {
            _ if list.has_exactly(value) && !is_tree => None,
            levels if levels.len() > 1 => Some(levels),
            _ if slashed.len() > 1 && list.has_exactly(slashed[0]) => Some(slashed),
            levels => is_tree.then_some(levels),
        }
    }

    /// Clicks the last item of a path, unless it is as wanted. Returns its name.
    async fn pick_by_path(&mut self, levels: &[&str], is_on: bool) -> Result<String, Failure> {
        let item = branches::reach_or_search(self.hand, levels).await?;
        if item.disabled {
            return Err(refuse(Code::ElementDisabled, format!("{} is disabled; choose another", quote(&item.text))));
        } else if item.chosen != is_on || is_on && item.checkbox.is_none() && !item.in_tree {
            self.hand.click(item.checkbox.unwrap_or(item.label)).await?;
        }
        Ok(item.text)
    }

    async fn set_one(&mut self, text: &str) -> Result<(), Failure> {
        let Some(levels) = self.path_to(text) else {
            let Some(Open { subject, before, list }) = self.open.take() else { return Ok(()) };
            return match choose(self.hand.input, &subject, &before, &list, text).await {
                Err(miss) if self.is_typable && miss.code() == Some(Code::OptionNotFound) => {
                    self.type_instead(text, miss).await
                }
                chosen => chosen,
            };
        };
        let picked = self.pick_by_path(&levels, true).await;
        self.end(picked.is_ok()).await?;
        let (name, now) = (picked?, self.hand.field().await?);
        let shown = shown_value(&now);
        self.hand.finish((now.connected && !has_words(&shown, &name)).then_some(shown));
        Ok(())
    }

    /// The options may be only suggestions. A field that takes no other text drops it as it is left.
    async fn type_instead(&mut self, text: &str, miss: Failure) -> Result<(), Failure> {
        let (element, field) = (self.hand.element.clone(), self.hand.field().await?);
        self.hand.input.fill(None, Control { element: &element, field: &field }, text).await?;
        self.hand.settle().await?;
        self.hand.leave().await?;
        let now = self.hand.field().await?;
        if now.connected && !has_words(&shown_value(&now), text) {
            return Err(miss);
        }
        self.hand.finish(None);
        self.hand.input.action.trace.notes.push(Note::OnlyTyped);
        Ok(())
    }

    async fn end(&mut self, is_confirmed: bool) -> Result<(), Failure> {
        self.open = None;
        if is_confirmed {
            self.hand.confirm().await?;
        }
        self.hand.close().await
    }

    /// The tokens. Where the widget shows none or not all, they are the options that its list marks.
    async fn held(&mut self) -> Result<Vec<String>, Failure> {
        let field = self.hand.field().await?;
        let (shown, hidden) =
            tokens_of(&field).map_or((Vec::new(), 0), |tokens| (tokens.values.clone(), tokens.hidden));
        let is_pending = self.hand.popup().await?.confirm.is_some();
        if hidden == 0 && !is_pending && (!shown.is_empty() || self.is_typable) {
            return Ok(shown);
        }
        let list = self.list("").await?.list.clone();
        let mut marked = Vec::new();
        // A search for no option scrolls a virtual list through all of them.
        let all = match &self.open {
            Some(open) if hidden > 0 => seek(self.hand.input, &open.before, &list, "\0").await?,
            _ => list.clone(),
        };
        // While the field shows its prompt, an item that only looks selected is the highlight.
        let shows_prompt = field.widget.as_ref().is_some_and(|it| it.values.is_empty() && !it.prompt.is_empty());
        for option in &all.options {
            let is_selected =
                option.has_state(State::Selected) && (option.role == "option" || !shows_prompt || is_pending);
            let is_marked = is_selected || option.has_state(State::Checked);
            if is_marked && !marked.contains(&option.name) {
                marked.push(option.name.clone());
            }
        }
        if hidden > 0 && marked.len() != shown.len() + hidden {
            self.end(false).await?;
            let message = format!(
                "this field hides {hidden} of its values, and its list does not show them; open it, and click its options"
            );
            return Err(refuse(Code::WrongElement, message));
        }
        // A tree marks only the items that are open, and its field names them all.
        let is_tree = list.options.iter().any(|option| option.seen_role() == "treeitem");
        Ok(if is_tree && field.kind == FieldKind::Text && !is_pending && hidden == 0 {
            items(&field.value, &[])
        } else {
            marked
        })
    }

    async fn set_several(&mut self, field: &Field, values: Vec<String>, edit: Edit) -> Result<(), Failure> {
        let start = self.held().await?;
        let held_for = |value: &String| start.iter().find(|token| is_token_for(token, value)).cloned();
        let (mut kept, mut added, mut extras) = (Vec::new(), Vec::new(), Vec::new());
        for value in &values {
            let outcome = match (edit, held_for(value)) {
                (Edit::Remove, Some(token)) => Ok(token),
                (Edit::Remove, None) => self.absent(value, &start).await,
                (_, Some(token)) => Ok(token),
                (_, None) => self.add(value, &start).await.inspect(|token| added.push((token.clone(), value.clone()))),
            };
            match outcome {
                Ok(token) if edit == Edit::Remove => extras.push(token),
                Ok(token) => kept.push(token),
                Err(failure) => return self.take_back(field, &start, &added, (failure, &values)).await,
            }
            if edit != Edit::Remove && !self.holds_several().await? {
                return self.end_single(field, &values).await;
            }
        }
        extras.retain(|token| start.contains(token));
        if edit == Edit::Replace {
            extras = start.iter().filter(|token| !kept.contains(token)).cloned().collect();
        }
        for token in &extras {
            self.remove(token, token).await?;
        }
        let mut now = self.held().await?;
        // A field that was full takes the rest once it has room.
        for (_, value) in added.iter().filter(|(token, _)| !extras.is_empty() && !now.contains(token)) {
            self.add(value, &now).await?;
        }
        now = self.held().await?;
        self.end(true).await?;
        let closed = self.hand.field().await?;
        if let Some(tokens) = tokens_of(&closed).filter(|tokens| tokens.hidden == 0) {
            now = tokens.values.clone();
        } else if self.is_typable && tokens_of(&closed).is_none() && closed.connected {
            now.clear();
        }
        let has = |token: &String| now.iter().any(|held| is_token_for(held, token));
        let is_expected = |held: &String| {
            kept.iter().any(|token| is_token_for(held, token)) || edit != Edit::Replace && !extras.contains(held)
        };
        let is_right = kept.iter().all(has) && now.iter().all(is_expected);
        let removed = start.iter().filter(|token| !has(token) && edit != Edit::Remove).cloned().collect();
        self.hand.input.action.trace.notes.push(Note::Removed(removed));
        self.hand.finish((!is_right).then(|| now.join(", ")));
        Ok(())
    }

    /// Whether the field has shown, by a token or by a list that stays open, that it holds more than one value.
    async fn holds_several(&mut self) -> Result<bool, Failure> {
        let field = self.hand.field().await?;
        let is_declared =
            |open: &Open| open.list.options.iter().any(|option| open.list.page.document.is_in_multiselect(option.id));
        Ok(tokens_of(&field).is_some()
            || self.open.as_ref().is_some_and(is_declared)
            || !self.is_typable && self.hand.popup().await?.open)
    }

    /// The field has taken the first value as its only one.
    async fn end_single(&mut self, start: &Field, values: &[String]) -> Result<(), Failure> {
        let was = shown_value(start);
        if values.len() > 1 && !was.is_empty() {
            self.list(&was).await?;
            self.set_one(&was).await?;
        }
        self.end(values.len() == 1).await?;
        let shown = shown_value(&self.hand.field().await?);
        self.hand.finish((values.len() > 1 || !has_words(&shown, leaf(&values[0]))).then_some(shown));
        Ok(())
    }

    /// A value that is to be removed, and is not there. It must at least be one that could be, or it may be a typo.
    async fn absent(&mut self, value: &str, held: &[String]) -> Result<String, Failure> {
        if self.list(value).await?.list.has_exactly(value) {
            return Ok(value.to_owned());
        }
        let tokens: Vec<_> = held.iter().map(|token| (token.as_str(), "")).collect();
        Ok(held[browse_page::match_option(&tokens, value)?].clone())
    }

    /// After a miss, takes out what was added. A field that has turned out to be plain gets the text as it is.
    async fn take_back(
        &mut self,
        field: &Field,
        start: &[String],
        added: &[(String, String)],
        (failure, values): (Failure, &[String]),
    ) -> Result<(), Failure> {
        for (token, value) in added.iter().filter(|(token, _)| !start.contains(token)) {
            self.remove(token, value).await?;
        }
        self.end(false).await?;
        self.hand.finish(None);
        let is_plain = self.is_typable && !field.offers_list && field.widget.is_none() && added.is_empty();
        if is_plain && failure.code() == Some(Code::OptionNotFound) && !values.is_empty() {
            let element = self.hand.element.clone();
            return self.hand.input.fill(None, Control { element: &element, field }, &values.join(",")).await;
        }
        Err(failure)
    }

    /// Returns the token that it has become, which may be one that was `held`.
    async fn add(&mut self, value: &str, held: &[String]) -> Result<String, Failure> {
        self.list(value).await?;
        if let Some(levels) = self.path_to(value) {
            return self.pick_by_path(&levels, true).await;
        }
        let Some(Open { subject, before, list }) = &self.open else { return Ok(value.to_owned()) };
        let (subject, before, opened) = (subject.clone(), before.clone(), list.clone());
        let tokens_before = self.hand.values().await?;
        let (mut list, mut typed) = narrow(self.hand.input, &subject, &before, &opened, value).await?;
        // Enter would take a token out, if the list has put its highlight on that.
        let offers_held = list.options.first().is_some_and(|first| held.contains(&first.name));
        if self.is_typable && !list.has_exactly(value) && !offers_held {
            let fitting = list.pick(value).ok().map(|option| option.name.clone());
            if let Some(token) = self.add_typed(value, fitting.as_deref(), &tokens_before).await? {
                return Ok(token);
            }
            (list, typed) = narrow(self.hand.input, &subject, &before, &opened, value).await?;
        }
        let option = match list.pick(value) {
            Ok(option) => option.clone(),
            Err(error) => {
                let offered =
                    self.offered.as_ref().filter(|offered| list.options.len() <= 1 && !offered.options.is_empty());
                let error = offered.and_then(|offered| offered.pick(value).err()).unwrap_or(error);
                give_up(self.hand.input, &subject, typed).await?;
                return Err(error.into());
            }
        };
        if !held.contains(&option.name) {
            press_option(self.hand.input, &list, &option, Press::Click).await?;
            self.hand.settle().await?;
        }
        self.clear_search().await?;
        let new = self.hand.values().await?.into_iter().find(|token| !tokens_before.contains(token));
        Ok(new.filter(|token| has_words(&option.name, token) || has_words(token, &option.name)).unwrap_or(option.name))
    }

    /// Types the value and presses Enter. A token that is neither the value nor the option that fits it is taken out.
    async fn add_typed(
        &mut self,
        value: &str,
        fitting: Option<&str>,
        before: &[String],
    ) -> Result<Option<String>, Failure> {
        let (element, field) = (self.hand.element.clone(), self.hand.field().await?);
        if field.value != value {
            self.hand.input.focus(&element, None).await?;
            self.hand.tab.fields().fill(&element, &field, value, self.hand.deadline).await?;
            self.hand.settle().await?;
        }
        self.hand.enter().await?;
        let field = self.hand.field().await?;
        let Some(token) =
            tokens_of(&field).and_then(|now| now.values.iter().find(|token| !before.contains(token))).cloned()
        else {
            return Ok(None);
        };
        if is_same(&token, value) {
            return Ok(Some(token));
        } else if fitting.is_some_and(|name| is_same(name, &token))
            || browse_view::is_same_value(value, token.trim_start_matches(['#', '@']))
        {
            self.hand.input.action.trace.notes.push(Note::Kept(Kept::Reformatted(token.clone())));
            return Ok(Some(token));
        }
        self.remove(&token, &token).await.map(|()| None)
    }

    /// Some fields keep the words that were searched for, and would add them as they are left.
    async fn clear_search(&mut self) -> Result<(), Failure> {
        let field = self.hand.field().await?;
        if self.is_typable && !field.value.is_empty() && tokens_of(&field).is_some() && field.focused {
            self.hand.tab.fields().fill(&self.hand.element, &field, "", self.hand.deadline).await?;
            self.hand.settle().await?;
        }
        Ok(())
    }

    /// By its cross, or else by its option. `value` is how it was given.
    async fn remove(&mut self, token: &str, value: &str) -> Result<(), Failure> {
        let field = self.hand.field().await?;
        let cross = tokens_of(&field)
            .and_then(|tokens| *tokens.removers.get(tokens.values.iter().position(|held| held == token)?)?);
        let popup = self.hand.popup().await?;
        // A list that takes the focus lies over the page, and so over the cross.
        if let Some(cross) = cross.filter(|_| !popup.has_focus && popup.confirm.is_none()) {
            return self.hand.click(cross).await;
        }
        self.list(token).await?;
        if let Some(levels) = self.path_to(value) {
            return self.pick_by_path(&levels, false).await.map(drop);
        }
        let Some(Open { subject, before, list }) = &self.open else { return Ok(()) };
        let (list, _) = narrow(self.hand.input, subject, before, list, token).await?;
        match list.pick(token).ok().filter(|_| list.has_exactly(token)) {
            Some(option) => press_option(self.hand.input, &list, option, Press::Click).await?,
            None => {
                self.end(false).await?;
                return Err(refuse(
                    Code::ValueNotKept,
                    format!("{} has no cross and no option to take it out; leave it in", quote(&clip(token, 80))),
                ));
            }
        }
        self.hand.settle().await?;
        self.clear_search().await
    }
}
