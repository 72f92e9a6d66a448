//! What a session takes with it when its browser is restarted: its tabs' addresses, and all that only it holds.

use std::sync::Arc;
use std::time::Duration;

use browse_page::{Copied, Deadline, Navigation, Notice, Settings, Tab};

use crate::Session;
use crate::commands::state::{self, Origin};
use crate::context::{CommandContext, Memory};
use crate::secrets::Secrets;

/// For reading a session's storage, and for starting to load one tab.
const STEP_TIME: Duration = Duration::from_secs(15);

#[derive(Clone)]
pub struct CarryOver {
    /// In the order of the tabs.
    pub addresses: Vec<String>,
    /// An index into `addresses`.
    pub current: usize,
    /// The session that asked for the restart, if it was another.
    pub asked_by: Option<String>,
    settings: Settings,
    secrets: Arc<Secrets>,
    clipboard: Option<Copied>,
    origins: Vec<String>,
    credentials_need_host: bool,
    /// An isolated session's `localStorage`, which no profile keeps. None if it could not be read.
    storage: Option<Vec<Origin>>,
}

impl Session {
    /// The caller must keep the session's commands from running.
    pub async fn carry_over(&self) -> CarryOver {
        let (session, mut memory) = (&self.resources, self.memory.lock().await);
        let context = self.context(&mut memory, Deadline::after(STEP_TIME));
        for target in std::mem::take(&mut context.memory.to_adopt) {
            if let Ok(tab) = session.tabs.adopt(&target, context.deadline).await {
                // Its address has arrived by the time that it answers.
                tab.is_responsive().await;
            }
        }
        let storage = match session.browser_context {
            Some(_) => state::read_storage(&context).await.ok(),
            None => Some(Vec::new()),
        };
        let (tabs, current) = (session.tabs.all(), session.tabs.current());
        let settings = session.tabs.state.settings().clone();
        let clipboard = session.tabs.state.clipboard().clone();
        CarryOver {
            addresses: tabs.iter().map(|tab| tab.location().url).collect(),
            current: tabs
                .iter()
                .position(|tab| current.as_ref().is_some_and(|it| it.number == tab.number))
                .unwrap_or(0),
            asked_by: None,
            settings,
            secrets: session.secrets.clone(),
            clipboard,
            origins: memory.origins.clone(),
            credentials_need_host: memory.credentials_need_host,
            storage,
        }
    }

    /// Makes this new session go on from an old one. What cannot be restored is reported by the next command.
    pub async fn resumed(mut self, carried: CarryOver, deadline: Deadline) -> Self {
        self.resources.secrets = carried.secrets;
        let tabs = &self.resources.tabs;
        *tabs.state.settings() = carried.settings;
        *tabs.state.clipboard() = carried.clipboard;
        let mut memory = self.memory.lock().await;
        (memory.origins, memory.credentials_need_host) = (carried.origins, carried.credentials_need_host);
        let context = self.context(&mut memory, deadline);
        let has_storage = match carried.storage {
            Some(storage) => state::write_storage(&context, storage).await.is_ok_and(|all| all),
            None => false,
        };
        let is_isolated = self.resources.browser_context.is_some();
        tabs.state.notify(Notice::BrowserRestarted { asked_by: carried.asked_by, is_isolated, has_storage });
        let mut current = None;
        for (index, address) in carried.addresses.iter().enumerate() {
            match reopen(&context, address).await {
                Some(tab) if index <= carried.current || current.is_none() => current = Some(tab),
                Some(_) => {}
                None => tabs.state.notify(Notice::NotReopened { url: address.clone() }),
            }
        }
        current.inspect(|tab| tabs.select(tab));
        drop(memory);
        self
    }

    fn context<'a>(&'a self, memory: &'a mut Memory, deadline: Deadline) -> CommandContext<'a> {
        CommandContext {
            session: &self.resources,
            memory,
            deadline,
            wants_views: false,
            exact: false,
            progress: &|_| {},
        }
    }
}

/// A tab whose page fails to load stays open, so that a reload can try again.
async fn reopen(context: &CommandContext<'_>, address: &str) -> Option<Arc<Tab>> {
    if address.starts_with("blob:") || !context.restrictions().allows_url(address) {
        return None;
    }
    let tabs = &context.session.tabs;
    let tab = tabs.open(context.deadline).await.ok()?;
    if address != "about:blank"
        && tab.navigate(Navigation::To(address), false, context.deadline.within(STEP_TIME)).await.is_err()
    {
        tabs.state.notify(Notice::NotReopened { url: address.to_owned() });
    }
    Some(tab)
}
