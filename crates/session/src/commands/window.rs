//! `window show` and `window hide`, once the daemon has put the session into a browser of that kind.

use browse_protocol::ViewOptions;

use super::view::{self, Visit};
use crate::context::CommandContext;
use crate::failure::Failure;

pub(crate) enum WindowState {
    Shown,
    /// With the page as the person left it.
    Hidden(Box<Visit>),
    /// The browser is not one that we launched, so its window is not ours to change.
    Foreign {
        in_front: bool,
    },
}

pub(crate) async fn window(context: &mut CommandContext<'_>, show: bool) -> Result<WindowState, Failure> {
    let tabs = &context.session.tabs;
    if show {
        context.any_tab()?.bring_to_front();
    }
    Ok(match (tabs.state.browser.launched, show) {
        (false, _) => WindowState::Foreign { in_front: show },
        (true, true) => WindowState::Shown,
        (true, false) if context.tab().is_err() => WindowState::Hidden(Box::default()),
        (true, false) => {
            WindowState::Hidden(Box::new(view::snapshot(context, &ViewOptions::default(), true, false).await?))
        }
    })
}
