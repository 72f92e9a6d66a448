//! `select` on a widget: open it, type if need be, wait for its options, and click one.

use browse_page::{After, Fault, Field, FieldKind, Freshness, Press, Purpose, Tab};
use browse_protocol::{Action, Target};
use browse_view::quote;

use crate::act::Subject;
use crate::offer::{Offer, Opening};
use crate::readback::Expected;
use crate::turn::Turn;
use crate::verdict::Watch;

impl Turn<'_> {
    pub async fn select_in_widget(
        &mut self,
        tab: &Tab,
        subject: &Subject,
        wanted: &[String],
        watch: &mut Watch,
    ) -> Result<(), Fault> {
        self.select_each(tab, subject, wanted, watch).await?;
        match self.close_list(tab, subject, watch).await {
            // The choice may have led away, or replaced the widget.
            Err(Fault::Gone) => Ok(()),
            closed => closed,
        }
    }

    /// A list for several choices stays open after one, and covers or hides what is to be acted on next.
    async fn close_list(&self, tab: &Tab, subject: &Subject, watch: &Watch) -> Result<(), Fault> {
        let (Some(element), Some(field)) = (&subject.element, &subject.field) else { return Ok(()) };
        let is_open = async || Ok::<_, Fault>(tab.field(element, Purpose::Choice, self.deadline).await?.expanded);
        if field.expanded || !watch.waits {
            return Ok(());
        }
        let load = tab.location().load;
        tab.settle(After::Action, watch.mark, Some(element), self.deadline).await?;
        if load != tab.location().load || !is_open().await? {
            return Ok(());
        }
        // The key might close a dialog around the widget too, and lose what is in it.
        let page = tab.read(Freshness::Current, self.deadline).await?;
        if !subject.before.document.is_in_dialog(element.id) && !Opening::of(subject).offer_in(page).options.is_empty()
        {
            tab.press_key("Escape", 1, self.deadline).await?;
        }
        Ok(())
    }

    async fn select_each(
        &mut self,
        tab: &Tab,
        first: &Subject,
        wanted: &[String],
        watch: &mut Watch,
    ) -> Result<(), Fault> {
        let (Some(id), Some(field)) = (first.id, &first.field) else { return Err(Fault::Gone) };
        let mut opening = Opening::of(first);
        let mut subject = first.clone();
        // Unquoted words reach us one by one. Only the open list may tell that it takes several.
        let joined = [wanted.join(" ")];
        let mut offer = self.open_list(tab, &subject, &opening, watch).await?;
        let wanted = if field.multiple || offer.takes_each(wanted) { wanted } else { &joined[..] };
        for (done, option) in wanted.iter().enumerate() {
            if done > 0 {
                offer = self.offer(tab, &opening, false, watch).await?;
            }
            if done > 0 && !offer.has_exactly(option) {
                let again = self.check(tab, &offer.page, id, &Action::Select { options: Vec::new() }).await?;
                subject = again.map_err(|obstacle| {
                    self.refusal(&offer.page.document, &Target::Name { role: None, name: option.clone() }, id, obstacle)
                })?;
                opening = Opening::of(&subject);
                offer = self.open_list(tab, &subject, &opening, watch).await?;
            }
            let so_far = (done > 0).then(|| format!("! chosen so far: {}", quote(&wanted[..done].join(", "))));
            self.select_one(tab, &subject, &opening, &offer, option, watch).await.map_err(|fault| match fault {
                Fault::Failed(error) => error.with_details(so_far).into(),
                other => other,
            })?;
        }
        Ok(())
    }

    async fn open_list(
        &mut self,
        tab: &Tab,
        subject: &Subject,
        opening: &Opening,
        watch: &mut Watch,
    ) -> Result<Offer, Fault> {
        let (Some(field), Some(aim)) = (&subject.field, &subject.aim) else { return Err(Fault::Gone) };
        if opening.is_inline() {
            return Ok(opening.offer_in(subject.before.clone()));
        }
        if !field.expanded {
            self.click(tab, aim, Press::Click, watch).await?;
        }
        self.offer(tab, opening, !is_typable(field), watch).await
    }

    async fn select_one(
        &mut self,
        tab: &Tab,
        subject: &Subject,
        opening: &Opening,
        opened: &Offer,
        wanted: &str,
        watch: &mut Watch,
    ) -> Result<(), Fault> {
        let (Some(id), Some(element), Some(field)) = (subject.id, &subject.element, &subject.field) else {
            return Err(Fault::Gone);
        };
        if opening.is_inline() {
            let option = opened.pick(wanted)?;
            return if opened.marks(option) { Ok(()) } else { self.click_option(tab, opened, option, watch).await };
        }
        let typable = is_typable(field);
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
                narrowed = Some(self.offer(tab, opening, true, watch).await?);
                typed_in = Some((search, box_));
            }
        }
        // A box that takes the keys does not always narrow its list.
        if let Some(offer) = Some(narrowed.as_ref().unwrap_or(opened)).filter(|offer| !offer.has_exactly(wanted)) {
            narrowed = Some(self.seek(tab, opening, offer, wanted, watch).await?);
        }

        let offer = narrowed.as_ref().unwrap_or(opened);
        match offer.pick(wanted) {
            Ok(option) => {
                self.session.tabs.state.timeline().mute_messages(tab.number);
                let is_combobox = subject.before.document.element(id).is_some_and(|widget| widget.role == "combobox");
                if is_combobox || field.type_name == "combobox" || typable {
                    watch.expect(element, field, Expected::Choice(option.name.clone()));
                }
                // Some lists mark the option under the highlight too, so the widget itself must have shown it.
                let was_shown = [&field.widget_text, &field.value].iter().any(|text| text.contains(&option.name));
                if offer.marks(option) && was_shown {
                    return Ok(());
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
                self.session.tabs.state.timeline().mute_messages(tab.number);
                Err(error.into())
            }
        }
    }
}

fn is_typable(field: &Field) -> bool {
    field.kind == FieldKind::Text && !field.readonly
}
