//! `emulate`.

use browse_page::After;
use browse_protocol::{Emulation, ViewOptions};

use super::view::{self, Visit};
use crate::context::CommandContext;
use crate::failure::Failure;
use crate::inbox::Phase;
use crate::page_view::is_asked_for;

pub(crate) struct Emulating {
    /// The open page was loaded as another device, or in another language or time zone.
    pub needs_reload: bool,
    /// The page in its new size.
    pub visit: Visit,
}

pub(crate) async fn emulate(
    context: &mut CommandContext<'_>,
    reset: bool,
    change: &Emulation,
    options: &ViewOptions,
) -> Result<Emulating, Failure> {
    let tabs = &context.session.tabs;
    let before = tabs.state.settings().clone();
    let now = if reset { Emulation::default() } else { before.emulation.clone() }.with(change.clone());
    // Only a tab can tell whether Chrome takes the values.
    let tab = match tabs.current() {
        Some(tab) => tab,
        None => tabs.open(context.deadline).await?,
    };
    let has_page = context.check_page(&tab).is_ok() && !matches!(tab.location().url.as_str(), "" | "about:blank");
    let identity = |of: &Emulation| (of.device.clone(), of.locale.clone(), of.timezone.clone());
    let needs_reload = has_page && identity(&now) != identity(&before.emulation);
    if now != before.emulation {
        let since = tab.logs().log_position();
        if has_page {
            tab.begin_action();
        }
        tabs.emulate(now, context.deadline).await?;
        context.memory.streak = None;
        if has_page {
            tab.waiter().settle(After::Action, since, None, context.deadline).await?;
            context.memory.inbox.end_phase(&tab, Phase::Waiting);
        }
    }
    let is_resized = tabs.state.settings().size() != before.size();
    let visit = match has_page && (is_resized || is_asked_for(options)) {
        true => view::snapshot(context, options, true, false).await?,
        false => Visit::default(),
    };
    Ok(Emulating { needs_reload, visit })
}
