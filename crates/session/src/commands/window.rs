//! `window show` and `window hide`: the live page, or a window once the daemon has put the session into a browser of
//! that kind.

use std::sync::atomic::Ordering;

use browse_live::{Host, LivePage};
use browse_protocol::{ViewOptions, Window};

use super::network::Masker;
use super::view::{self, Visit};
use crate::context::{CommandContext, Resources};
use crate::failure::{Failure, Refusal};

pub(crate) enum WindowState {
    Shown,
    Live {
        address: String,
        is_read_only: bool,
    },
    /// With the page as the person left it.
    Hidden(Box<Visit>),
    /// The browser is not one that we launched, so its window is not ours to change.
    Foreign {
        in_front: bool,
    },
}

pub(crate) async fn window(context: &mut CommandContext<'_>, asked: &Window) -> Result<WindowState, Failure> {
    let session = context.session;
    // Whatever comes next, the last address and its page stop working.
    let earlier = session.live_page.lock().take();
    let was_live = earlier.is_some();
    if let Some(page) = earlier {
        page.close().await;
        // The person may have changed any field.
        context.memory.entered.forget();
    }
    session.is_handed_over.store(asked.show, Ordering::Relaxed);
    if asked.web {
        context.any_tab()?;
        let page = LivePage::open(host(session)).await.map_err(Refusal::NoLivePage)?;
        let address = session.live_page.lock().insert(page).address.clone();
        return Ok(WindowState::Live { address, is_read_only: context.restrictions().read_only });
    }
    if asked.show {
        context.any_tab()?.bring_to_front();
    }
    let is_launched = session.tabs.state.browser.launched;
    Ok(match asked.show {
        true if is_launched => WindowState::Shown,
        in_front if !is_launched && (in_front || !was_live) => WindowState::Foreign { in_front },
        _ if context.tab().is_err() => WindowState::Hidden(Box::default()),
        _ => WindowState::Hidden(Box::new(view::snapshot(context, &ViewOptions::default(), true, false).await?)),
    })
}

fn host(session: &Resources) -> Host {
    let (options, secrets) = (session.options.clone(), session.secrets.clone());
    Host {
        tabs: session.tabs.clone(),
        is_read_only: Box::new(move || options.lock().read_only),
        mask: Box::new(move |text| Masker::new(Vec::new()).text(&secrets.redactor().text(text))),
    }
}
