//! The net change over several actions: one difference, from the page before the first to the page after the last.

use browse_page::{Message, Tab};
use browse_protocol::{Verb, ViewOptions};
use tokio::task::block_in_place;

use super::start::Start;
use crate::action::flashed;
use crate::action::observe::observe;
use crate::action::outcome::ActionOutcome;
use crate::action::pending::PendingAction;
use crate::context::CommandContext;
use crate::failure::Failure;
use crate::page_view::freshness;

impl Start {
    pub async fn now(context: &CommandContext<'_>, tab: &Tab, view: &ViewOptions) -> Result<Self, Failure> {
        let page = context.read(tab, freshness(view)).await?;
        Ok(Self {
            tab: tab.number,
            location: tab.location(),
            page,
            behind_overlay: context.memory.behind_overlay.clone(),
            since: context.session.tabs.state.timeline().now(),
            watched: None,
        })
    }

    /// Observes the page as if one action with this verb had done it all.
    pub async fn net_change(
        &self,
        context: &mut CommandContext<'_>,
        verb: Option<Verb>,
        view: &ViewOptions,
        waits: bool,
    ) -> Result<ActionOutcome, Failure> {
        let tab = context.tab()?;
        let mut pending = PendingAction::already_sent(&tab);
        self.rewind(context, &mut pending);
        pending.since = context.session.tabs.state.timeline().now();
        pending.view = ViewOptions { within: None, ..view.clone() };
        (pending.baseline.verb, pending.baseline.waits) = (verb, waits);
        observe(context, pending, Ok(())).await
    }

    /// Makes an action count from this start.
    pub fn rewind(&self, context: &mut CommandContext<'_>, action: &mut PendingAction) {
        action.before = (action.tab.number == self.tab).then(|| self.page.clone());
        action.baseline.location = self.location.clone();
        action.watched = self.watched.clone();
        context.memory.behind_overlay = self.behind_overlay.clone();
    }

    /// The messages that one action brought and a later one took away, which no difference shows.
    pub fn passing_messages(&self, context: &CommandContext<'_>) -> Vec<Message> {
        let tab = context.session.tabs.current().filter(|tab| tab.number == self.tab);
        let Some(after) = tab.and_then(|tab| tab.last_snapshot()) else { return Vec::new() };
        let messages = context.session.tabs.state.timeline().messages_since(self.tab, self.since);
        let shape = |message: &Message| browse_view::without_numbers(&message.text);
        // "3 selected" is no news beside "4 selected".
        let staying: Vec<String> = messages.iter().filter(|message| !message.gone).map(shape).collect();
        let mut passing =
            block_in_place(|| flashed::sort(messages, &self.page.document, &after.document)).came_and_went;
        passing.retain(|message| !staying.contains(&shape(message)));
        passing
    }
}
