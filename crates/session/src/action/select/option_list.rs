//! The options that a widget has on show, and how to reach those that it has not drawn yet.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use browse_page::{ElementHandle, Fault, Freshness, PageSnapshot, Press, match_option};
use browse_protocol::{Action, Error, Target};
use browse_view::{Document, ElementId, ElementInfo, State};

use crate::action::check::{Subject, check};
use crate::action::input::Input;
use crate::failure::{Failure, Refusal};

/// For options that arrive by a route that the page script cannot follow.
const OPTION_PATIENCE: Duration = Duration::from_millis(400);
/// Less than a list is high, so that a turn of the wheel passes over no option.
const WHEEL_PIXELS: f64 = 200.0;
/// With this many fitting options in the list itself, a partial name is ambiguous whatever the others are.
const ENOUGH_OWN_OPTIONS: usize = 8;
const MOST_CHECKED_OPTIONS: usize = 50;
/// In each direction.
const MOST_WHEEL_TURNS: usize = 100;

/// The page before a widget's list opened. The widget's options are those that are new since.
#[derive(Clone)]
pub(crate) struct BeforeOpening {
    before: Arc<PageSnapshot>,
    /// A widget that holds its options, and needs no opening.
    inline: Option<ElementId>,
    /// The options of another list that was open all along.
    others: HashSet<ElementId>,
    was_open: bool,
    widget: Option<ElementHandle>,
    /// In lower case.
    wanted: Vec<String>,
}

impl BeforeOpening {
    pub fn of(subject: &Subject) -> Self {
        let page = &subject.before.document;
        let holds_options = |id: &ElementId| !page.options_inside(*id).is_empty();
        let is_open = subject.field.as_ref().is_some_and(|field| field.expanded);
        let others = page.options().iter().filter(|_| !is_open).map(|option| option.id).collect();
        Self {
            before: subject.before.clone(),
            inline: subject.id.filter(holds_options),
            others,
            was_open: is_open,
            widget: subject.element.clone(),
            wanted: Vec::new(),
        }
    }

    pub fn looking_for(self, words: &[String]) -> Self {
        let words = words.iter().flat_map(|words| words.split_whitespace());
        Self { wanted: words.map(str::to_lowercase).collect(), ..self }
    }

    /// What can be clicked and was not there before, as suggestions without ARIA are.
    pub fn new_controls(&self, document: &Document) -> Vec<ElementInfo> {
        let page = &self.before.document;
        // What a list holds counts as new even if the list was opened by an earlier command.
        let is_old = |id: &ElementId| !(self.was_open && page.is_in_listbox(*id));
        let old: HashSet<_> = page.controls().into_iter().filter(is_old).collect();
        let new = document
            .controls()
            .into_iter()
            .filter(|id| !old.contains(id) && !document.is_transparent(*id) && !document.is_folded(*id));
        let is_clickable =
            |new: &ElementInfo| !["textbox", "searchbox", "combobox", "listbox"].contains(&new.seen_role());
        new.filter_map(|id| document.element(id)).filter(|new| !new.name.is_empty() && is_clickable(new)).collect()
    }

    /// Drops what appeared elsewhere on the page. Asking costs a call for each option, so only those are asked about
    /// that could be picked, the likeliest first.
    async fn keep_own(&self, input: &Input<'_>, mut list: OptionList) -> Result<OptionList, Fault> {
        let Some(widget) = self.widget.as_ref().filter(|_| !self.is_inline()) else { return Ok(list) };
        let fits = |option: &&ElementInfo| self.wanted.iter().any(|word| option.name.to_lowercase().contains(word));
        let mut fitting: Vec<_> = list.options.iter().filter(fits).collect();
        let whole = self.wanted.join(" ");
        fitting.sort_by_key(|option| {
            (option.name.to_lowercase() != whole, !self.wanted.contains(&option.name.to_lowercase()))
        });
        let (mut outside, mut own) = (HashSet::new(), 0);
        for option in fitting {
            if own >= ENOUGH_OWN_OPTIONS && outside.is_empty() {
                break;
            } else if own + outside.len() < MOST_CHECKED_OPTIONS
                && input.tab.fields().is_in_list_of(widget, option.id, input.deadline).await?
            {
                own += 1;
            } else {
                outside.insert(option.id);
            }
        }
        list.options.retain(|option| !outside.contains(&option.id));
        if list.options.is_empty() && !outside.is_empty() {
            // Those were another list's options, and this widget's have no role.
            let others = self.new_controls(&list.page.document).into_iter().filter(|new| !outside.contains(&new.id));
            for option in others.take(MOST_CHECKED_OPTIONS) {
                if input.tab.fields().is_in_list_of(widget, option.id, input.deadline).await? {
                    list.options.push(option);
                }
            }
        }
        Ok(list)
    }

    /// Adds the rows and the plain texts of the widget's list, where no option or control will do.
    async fn add_plain(&self, input: &Input<'_>, mut list: OptionList) -> Result<OptionList, Fault> {
        let Some(widget) = self.widget.as_ref().filter(|_| !self.is_inline()) else { return Ok(list) };
        if list.options.iter().any(|option| option.seen_role() == "option") {
            return Ok(list);
        }
        let document = list.page.document.clone();
        let mut items = document.items_since(&self.before.document);
        // A cell stands for its row, and a box that listens for all its items is not one of them.
        let is_only = list.options.len() == 1;
        list.options.retain(|option| {
            let held = items.iter().filter(|item| document.is_inside(item.id, option.id)).count();
            let is_box = option.role != "link" && option.role != "button" && (held > 3 || held > 1 && is_only);
            !is_box && !option.role.ends_with("cell")
        });
        let fits = |option: &ElementInfo| {
            let text = option.value.as_ref().unwrap_or(&option.name).to_lowercase();
            self.wanted.iter().any(|word| text.contains(word))
        };
        if list.options.iter().any(fits) {
            return Ok(list);
        }
        let overlaps = |a, b| document.is_inside(a, b) || document.is_inside(b, a);
        items.retain(|item| !list.options.iter().any(|option| overlaps(item.id, option.id)));
        let whole = self.wanted.join(" ");
        items.sort_by_key(|item| (item.name.to_lowercase() != whole, !fits(item)));
        for item in items.into_iter().take(MOST_CHECKED_OPTIONS) {
            if input.tab.fields().is_suggestion_of(widget, item.id, input.deadline).await? {
                list.options.push(item);
            }
        }
        Ok(list)
    }

    fn is_inline(&self) -> bool {
        self.inline.is_some()
    }

    pub fn options_in(&self, page: Arc<PageSnapshot>) -> OptionList {
        let document = &page.document;
        let mut options = match self.inline {
            Some(widget) => document.options_inside(widget),
            None => Vec::from_iter(document.options().into_iter().filter(|option| !self.others.contains(&option.id))),
        };
        if options.is_empty() && !self.is_inline() {
            options = self.new_controls(document);
        }
        OptionList { page, options }
    }
}

/// The options on show, and the page that shows them.
#[derive(Clone)]
pub(crate) struct OptionList {
    pub page: Arc<PageSnapshot>,
    pub options: Vec<ElementInfo>,
}

impl OptionList {
    pub fn pick(&self, wanted: &str) -> Result<&ElementInfo, Error> {
        let labels: Vec<_> = self
            .options
            .iter()
            .map(|option| (&*option.name, option.value.as_deref().unwrap_or(&option.name)))
            .collect();
        match_option(&labels, wanted).map(|index| &self.options[index])
    }

    pub fn has_exactly(&self, wanted: &str) -> bool {
        self.pick(wanted).is_ok_and(|option| option.name.to_lowercase() == wanted.trim().to_lowercase())
    }

    /// Whether the words are an option each in a list that takes several, and not one option together.
    pub fn accepts_each(&self, words: &[String]) -> bool {
        let takes = |word: &String| self.pick(word).is_ok_and(|option| self.page.document.is_in_multiselect(option.id));
        !self.has_exactly(&words.join(" ")) && words.iter().all(takes)
    }

    pub fn takes_several(&self, option: &ElementInfo) -> bool {
        option.seen_role().ends_with("checkbox") || self.page.document.is_in_multiselect(option.id)
    }

    /// Whether an option is marked in a list that takes several, where a second click would take it back.
    pub fn is_ticked(&self, option: &ElementInfo) -> bool {
        option.has_state(State::Selected) && self.page.document.is_in_multiselect(option.id)
    }

    fn names(&self) -> Vec<&str> {
        self.options.iter().map(|option| option.name.as_str()).collect()
    }
}

/// Waits for the page, and gives the options that it has brought up.
pub(crate) async fn await_options(
    input: &Input<'_>,
    before: &BeforeOpening,
    expect_some: bool,
) -> Result<OptionList, Failure> {
    input.settle(input.action.element.as_ref()).await?;
    let patience = input.deadline.soft_limit(OPTION_PATIENCE).within(OPTION_PATIENCE);
    loop {
        let list = before.options_in(input.tab.reader().read(Freshness::Current, input.deadline).await?);
        let list = before.add_plain(input, before.keep_own(input, list).await?).await?;
        if !list.options.is_empty() || !expect_some || patience.passed() {
            return Ok(list);
        }
        input.state.pause(patience.within(OPTION_PATIENCE / 8)).await?;
    }
}

/// Scrolls a virtual list to the option. If there is none, the result has all the options that went by.
pub(crate) async fn seek(
    input: &mut Input<'_>,
    before: &BeforeOpening,
    first: &OptionList,
    wanted: &str,
) -> Result<OptionList, Failure> {
    let (list, all) = scroll_to_option(input, before, first, wanted).await?;
    match all.pick(wanted) {
        Ok(option) if !list.has_exactly(&option.name) => {
            Ok(scroll_to_option(input, before, &list, &option.name).await?.0)
        }
        Ok(_) => Ok(list),
        Err(_) => Ok(all),
    }
}

/// Scrolls down and then up, until an option has exactly this name. Returns the options shown then, and all it saw.
async fn scroll_to_option(
    input: &mut Input<'_>,
    before: &BeforeOpening,
    first: &OptionList,
    name: &str,
) -> Result<(OptionList, OptionList), Failure> {
    let (mut list, mut all) = (first.clone(), first.clone());
    let Some(middle) = first.options.get(first.options.len() / 2) else { return Ok((list, all)) };
    if !input
        .tab
        .pointer()
        .is_in_virtual_list(&input.tab.runtime().element(middle.id, input.deadline).await?, input.deadline)
        .await?
    {
        return Ok((list, all));
    }
    let Ok(Subject { aim: Some(aim), .. }) =
        check(&input.tab, &first.page, middle.id, &Action::Hover, input.deadline).await?
    else {
        return Ok((list, all));
    };
    for pixels in [WHEEL_PIXELS, -WHEEL_PIXELS] {
        for _ in 0..MOST_WHEEL_TURNS {
            input.tab.pointer().wheel(aim.point, 0.0, pixels, input.deadline).await?;
            let mut next = await_options(input, before, false).await?;
            if next.names() == list.names() {
                // The page gets the scroll event some frames after the wheel has turned.
                input.state.pause(input.deadline.within(OPTION_PATIENCE / 4)).await?;
                next = await_options(input, before, false).await?;
            }
            let has_moved = next.names() != list.names();
            list = next;
            let new = list.options.iter().filter(|option| all.options.iter().all(|old| old.name != option.name));
            all.options.extend(new.cloned().collect::<Vec<_>>());
            if list.has_exactly(name) {
                return Ok((list, all));
            } else if !has_moved {
                break;
            }
        }
    }
    Ok((list, all))
}

pub(crate) async fn press_option(
    input: &mut Input<'_>,
    list: &OptionList,
    option: &ElementInfo,
    press: Press,
) -> Result<(), Failure> {
    let target = Target::Name { role: None, name: option.name.clone() };
    let namesakes: Vec<_> =
        list.options.iter().filter(|other| other.name == option.name).map(|other| other.id).collect();
    if namesakes.len() > 1 {
        // The list stays open, so that one of them can be clicked by its uid.
        return Err(Refusal::Ambiguous { target, document: list.page.document.clone(), candidates: namesakes }.into());
    }
    let aim = match check(&input.tab, &list.page, option.id, &Action::Click, input.deadline).await? {
        Ok(subject) => subject.aim.ok_or(Fault::Gone)?,
        Err(obstacle) => return Err(Refusal::obstructed(target, &list.page.document, option.id, obstacle).into()),
    };
    if aim.page_changed {
        let now = input.tab.reader().read(Freshness::Current, input.deadline).await?;
        let name_in = |page: &PageSnapshot| page.document.element(option.id).map(|option| option.name);
        if name_in(&now).is_none_or(|name| Some(name) != name_in(&list.page)) {
            return Err(Refusal::OptionsChanged.into());
        }
    }
    if let (Some(element), true) = (&aim.element, input.action.trace.expectation.is_some()) {
        let was_marked = input.tab.fields().is_marked_chosen(element, input.deadline).await?;
        input.approach(&aim).await?;
        // A mark that comes with the pointer says nothing of the choice.
        let is_highlight = !was_marked && input.tab.fields().is_marked_chosen(element, input.deadline).await?;
        if let Some(expectation) = input.action.trace.expectation.as_mut().filter(|_| !is_highlight) {
            expectation.watch_option(element.clone(), was_marked);
        }
    }
    input.click(&aim, press).await
}
