//! The options that a widget has on show, and how to reach those that it has not drawn yet.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use browse_page::{After, Fault, Freshness, PageSnapshot, Press, Tab, match_option};
use browse_protocol::{Action, Code, Error, Target};
use browse_view::{ElementId, ElementInfo};

use crate::act::Subject;
use crate::turn::Turn;
use crate::verdict::Watch;

/// For options that come by a way that we cannot follow.
const OPTION_PATIENCE: Duration = Duration::from_millis(400);
/// Less than a list is high, so that a turn of the wheel passes over no option.
const WHEEL_PIXELS: f64 = 200.0;
/// In each direction.
const MOST_WHEEL_TURNS: usize = 100;

/// The page before a widget's list opened, by which its options are told from all else.
pub(crate) struct Opening {
    before: Arc<PageSnapshot>,
    /// A widget that holds its options, and needs no opening.
    inline: Option<ElementId>,
    /// The options of another list that was open all along.
    others: HashSet<ElementId>,
}

impl Opening {
    pub fn of(subject: &Subject) -> Self {
        let page = &subject.before.document;
        let holds_options = |id: &ElementId| {
            let roles = ["listbox", "radiogroup", "menu", "tablist", "tree", "group"];
            page.element(*id)
                .is_some_and(|widget| roles.contains(&widget.role.as_str()) && page.controls_in(*id) != [*id])
        };
        let is_open = subject.field.as_ref().is_some_and(|field| field.expanded);
        let others = page.options().iter().filter(|_| !is_open).map(|option| option.id).collect();
        Self { before: subject.before.clone(), inline: subject.id.filter(holds_options), others }
    }

    pub fn is_inline(&self) -> bool {
        self.inline.is_some()
    }

    pub fn offer_in(&self, page: Arc<PageSnapshot>) -> Offer {
        let document = &page.document;
        let mut options = match self.inline {
            Some(widget) => document.controls_in(widget).into_iter().filter_map(|id| document.element(id)).collect(),
            None => Vec::from_iter(document.options().into_iter().filter(|option| !self.others.contains(&option.id))),
        };
        if options.is_empty() && !self.is_inline() {
            // Suggestions without ARIA are whatever can be clicked and was not there before.
            let old: HashSet<_> = self.before.document.controls().into_iter().collect();
            let new = document.controls().into_iter().filter(|id| !old.contains(id) && !document.is_transparent(*id));
            options = new.filter_map(|id| document.element(id)).filter(|new| !new.name.is_empty()).collect();
        }
        Offer { page, options }
    }
}

/// The options on show, and the page that shows them.
#[derive(Clone)]
pub(crate) struct Offer {
    pub page: Arc<PageSnapshot>,
    pub options: Vec<ElementInfo>,
}

impl Offer {
    pub fn pick(&self, wanted: &str) -> Result<&ElementInfo, Error> {
        let labels: Vec<_> = self.options.iter().map(|option| (option.name.as_str(), option.name.as_str())).collect();
        match_option(&labels, wanted).map(|index| &self.options[index])
    }

    pub fn has_exactly(&self, wanted: &str) -> bool {
        self.pick(wanted).is_ok_and(|option| option.name.to_lowercase() == wanted.trim().to_lowercase())
    }

    /// Whether the words are an option each in a list that takes several, and not one option together.
    pub fn takes_each(&self, words: &[String]) -> bool {
        let takes = |word: &String| self.pick(word).is_ok_and(|option| self.page.document.is_one_of_several(option.id));
        !self.has_exactly(&words.join(" ")) && words.iter().all(takes)
    }

    /// Whether an option is marked in a list that takes several, where a second click would take it back.
    pub fn marks(&self, option: &ElementInfo) -> bool {
        option.states.iter().any(|state| state == "selected") && self.page.document.is_one_of_several(option.id)
    }

    fn names(&self) -> Vec<&str> {
        self.options.iter().map(|option| option.name.as_str()).collect()
    }
}

impl Turn<'_> {
    /// Waits for the page, and gives the options that it has brought up.
    pub async fn offer(&self, tab: &Tab, opening: &Opening, insist: bool, watch: &Watch) -> Result<Offer, Fault> {
        tab.settle(After::Action, watch.mark, watch.element.as_ref(), self.deadline).await?;
        let patience = self.deadline.soft_limit(OPTION_PATIENCE).within(OPTION_PATIENCE);
        loop {
            let offer = opening.offer_in(tab.read(Freshness::Current, self.deadline).await?);
            if !offer.options.is_empty() || !insist || patience.passed() {
                return Ok(offer);
            }
            self.session.tabs.state.pause(patience.within(OPTION_PATIENCE / 8)).await?;
        }
    }

    /// Scrolls a virtual list to the option. If there is none, the offer has all those that went by.
    pub async fn seek(
        &mut self,
        tab: &Tab,
        opening: &Opening,
        first: &Offer,
        wanted: &str,
        watch: &Watch,
    ) -> Result<Offer, Fault> {
        let (offer, all) = self.scroll_to_option(tab, opening, first, wanted, watch).await?;
        match all.pick(wanted) {
            Ok(option) if !offer.has_exactly(&option.name) => {
                Ok(self.scroll_to_option(tab, opening, &offer, &option.name, watch).await?.0)
            }
            Ok(_) => Ok(offer),
            Err(_) => Ok(all),
        }
    }

    /// Goes down the list and then up, until an option has just this name. Gives what shows then, and all it saw.
    async fn scroll_to_option(
        &mut self,
        tab: &Tab,
        opening: &Opening,
        first: &Offer,
        name: &str,
        watch: &Watch,
    ) -> Result<(Offer, Offer), Fault> {
        let (mut offer, mut all) = (first.clone(), first.clone());
        let Some(middle) = first.options.get(first.options.len() / 2) else { return Ok((offer, all)) };
        if !tab.is_in_virtual_list(&tab.element(middle.id, self.deadline).await?, self.deadline).await? {
            return Ok((offer, all));
        }
        let Ok(Subject { aim: Some(aim), .. }) = self.check(tab, &first.page, middle.id, &Action::Hover).await? else {
            return Ok((offer, all));
        };
        for pixels in [WHEEL_PIXELS, -WHEEL_PIXELS] {
            for _ in 0..MOST_WHEEL_TURNS {
                tab.wheel(aim.point, 0.0, pixels, self.deadline).await?;
                let mut next = self.offer(tab, opening, false, watch).await?;
                if next.names() == offer.names() {
                    // The page hears of a scroll some frames after the wheel has turned.
                    self.session.tabs.state.pause(self.deadline.within(OPTION_PATIENCE / 4)).await?;
                    next = self.offer(tab, opening, false, watch).await?;
                }
                let has_moved = next.names() != offer.names();
                offer = next;
                let new = offer.options.iter().filter(|option| all.options.iter().all(|old| old.name != option.name));
                all.options.extend(new.cloned().collect::<Vec<_>>());
                if offer.has_exactly(name) {
                    return Ok((offer, all));
                } else if !has_moved {
                    break;
                }
            }
        }
        Ok((offer, all))
    }

    pub async fn click_option(
        &mut self,
        tab: &Tab,
        offer: &Offer,
        option: &ElementInfo,
        watch: &mut Watch,
    ) -> Result<(), Fault> {
        let target = Target::Name { role: None, name: option.name.clone() };
        let aim = match self.check(tab, &offer.page, option.id, &Action::Click).await? {
            Ok(subject) => subject.aim.ok_or(Fault::Gone)?,
            Err(obstacle) => return Err(self.refusal(&offer.page.document, &target, option.id, obstacle).into()),
        };
        if aim.page_changed {
            let now = tab.read(Freshness::Current, self.deadline).await?;
            if now.document.element(option.id).is_none_or(|now| now.name != option.name) {
                return Err(Error::new(
                    Code::InputMissed,
                    "the options changed under the pointer, and none was chosen; try again",
                )
                .into());
            }
        }
        self.click(tab, &aim, Press::Click, watch).await
    }
}
