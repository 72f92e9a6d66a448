//! `select` on a widget: open it, type if need be, wait for its options, and click one.

use std::sync::Arc;
use std::time::Duration;

use browse_page::{After, Fault, FieldKind, Freshness, Press, Purpose, Reading, Tab, match_option};
use browse_protocol::{Action, Code, Error, Target};
use browse_view::{Document, Element, ElementId, quote};

use crate::act::Subject;
use crate::readback::Expected;
use crate::turn::Turn;
use crate::verdict::Watch;

/// For options that come by a way that we cannot follow.
const OPTION_PATIENCE: Duration = Duration::from_millis(400);

/// The options on show, and the page that shows them.
struct Offer {
    page: Arc<Reading>,
    options: Vec<Element>,
}

impl Offer {
    fn pick(&self, wanted: &str) -> Result<&Element, Error> {
        let labels: Vec<_> = self.options.iter().map(|option| (option.name.as_str(), option.name.as_str())).collect();
        match_option(&labels, wanted).map(|index| &self.options[index])
    }

    fn has_exactly(&self, wanted: &str) -> bool {
        self.pick(wanted).is_ok_and(|option| option.name.to_lowercase() == wanted.trim().to_lowercase())
    }
}

impl Turn<'_> {
    pub async fn select_in_widget(
        &mut self,
        tab: &Tab,
        subject: &Subject,
        wanted: &[String],
        watch: &mut Watch,
    ) -> Result<(), Fault> {
        // Unquoted words reach us one by one.
        let (Some(id), true) = (subject.id, subject.field.as_ref().is_some_and(|field| field.multiple)) else {
            return self.select_one(tab, subject, &wanted.join(" "), watch).await;
        };
        let mut subject = subject.clone();
        for (done, option) in wanted.iter().enumerate() {
            if done > 0 {
                tab.settle(After::Action, watch.mark, watch.element.as_ref(), self.deadline).await?;
                let page = tab.read(Freshness::Current, self.deadline).await?;
                let again = self.check(tab, &page, id, &Action::Select { options: Vec::new() }).await?;
                subject = again.map_err(|obstacle| {
                    self.refusal(&page.document, &Target::Name { role: None, name: option.clone() }, id, obstacle)
                })?;
            }
            let so_far = (done > 0).then(|| format!("! chosen so far: {}", quote(&wanted[..done].join(", "))));
            self.select_one(tab, &subject, option, watch).await.map_err(|fault| match fault {
                Fault::Failed(error) => error.with_details(so_far).into(),
                other => other,
            })?;
        }
        Ok(())
    }

    async fn select_one(&mut self, tab: &Tab, subject: &Subject, wanted: &str, watch: &mut Watch) -> Result<(), Fault> {
        let (Some(id), Some(element), Some(field), Some(aim)) =
            (subject.id, &subject.element, &subject.field, &subject.aim)
        else {
            return Err(Fault::Gone);
        };
        let before = &subject.before.document;
        let widget = before.element(id);
        let role = widget.as_ref().map_or("", |widget| widget.role.as_str());
        if ["listbox", "radiogroup", "menu", "tablist", "tree", "group"].contains(&role) {
            let options = before.controls_in(id).into_iter().filter_map(|option| before.element(option)).collect();
            let offer = Offer { page: subject.before.clone(), options };
            return self.click_option(tab, &offer, offer.pick(wanted)?, watch).await;
        }

        // Another list that was open all along is not this widget's.
        let others: Vec<ElementId> =
            if field.expanded { Vec::new() } else { before.options().iter().map(|option| option.id).collect() };
        let typable = field.kind == FieldKind::Text && !field.readonly;
        if !field.expanded {
            self.click(tab, aim, Press::Click, watch).await?;
        }
        let opened = self.offer(tab, before, &others, !typable, watch).await?;
        // A search box may come with the list.
        let search = match opened.page.document.focused() {
            _ if typable => Some(element.clone()),
            Some(focused) => Some(tab.element(focused, self.deadline).await?),
            None => None,
        };
        let mut typed_in = None;
        let mut narrowed = None;
        if let Some(search) = search.filter(|_| !opened.has_exactly(wanted)) {
            let box_ = tab.field(&search, Purpose::Text, self.deadline).await?;
            if box_.kind == FieldKind::Text && !box_.readonly && box_.node == search.id.node {
                self.focus(tab, &search, None, watch).await?;
                tab.fill(&search, &box_, wanted, self.deadline).await?;
                narrowed = Some(self.offer(tab, before, &others, true, watch).await?);
                typed_in = Some((search, box_));
            }
        }

        let offer = narrowed.as_ref().unwrap_or(&opened);
        match offer.pick(wanted) {
            Ok(option) => {
                tab.take_messages();
                if role == "combobox" || field.type_name == "combobox" || typable {
                    watch.expect(element, field, Expected::Choice(option.name.clone()));
                }
                self.click_option(tab, offer, option, watch).await
            }
            Err(error) => {
                let error = if offer.options.is_empty() { opened.pick(wanted).err().unwrap_or(error) } else { error };
                // A failed choice leaves the widget as it was.
                if let Some((search, held)) = typed_in {
                    let now = tab.field(&search, Purpose::Text, self.deadline).await?;
                    tab.fill(&search, &now, &held.value, self.deadline).await?;
                    tab.settle(After::Action, watch.mark, Some(element), self.deadline).await?;
                }
                if !field.expanded && tab.field(element, Purpose::Choice, self.deadline).await?.expanded {
                    tab.press_key("Escape", 1, self.deadline).await?;
                    tab.settle(After::Action, watch.mark, Some(element), self.deadline).await?;
                }
                tab.take_messages();
                Err(error.into())
            }
        }
    }

    /// Waits for the page, and gives the options that it has brought up.
    async fn offer(
        &self,
        tab: &Tab,
        before: &Document,
        others: &[ElementId],
        insist: bool,
        watch: &Watch,
    ) -> Result<Offer, Fault> {
        tab.settle(After::Action, watch.mark, watch.element.as_ref(), self.deadline).await?;
        let patience = self.deadline.patience(OPTION_PATIENCE).within(OPTION_PATIENCE);
        loop {
            let page = tab.read(Freshness::Current, self.deadline).await?;
            let mut options = page.document.options();
            options.retain(|option| !others.contains(&option.id));
            if options.is_empty() {
                // Suggestions without ARIA are whatever can be clicked and was not there before.
                let old: std::collections::HashSet<_> = before.controls().into_iter().collect();
                let new = page.document.controls().into_iter().filter(|id| !old.contains(id));
                options = new.filter_map(|id| page.document.element(id)).filter(|new| !new.name.is_empty()).collect();
            }
            if !options.is_empty() || !insist || patience.passed() {
                return Ok(Offer { page, options });
            }
            self.session.tabs.hub.pause(patience.within(OPTION_PATIENCE / 8)).await?;
        }
    }

    async fn click_option(
        &mut self,
        tab: &Tab,
        offer: &Offer,
        option: &Element,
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
