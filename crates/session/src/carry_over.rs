//! What a session keeps when its browser is replaced: after a crash all that only it holds, and after a restart its
//! tabs too.

use std::sync::Arc;
use std::time::Duration;

use browse_page::{Deadline, Navigation, Notice, Tab};

use crate::Session;
use crate::commands::state::{self, Origin};
use crate::context::{CommandContext, Memory};
use crate::recording::RecordingState;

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
    /// An isolated session's, which no profile keeps.
    storage: Vec<Origin>,
    has_all_storage: bool,
}

impl Session {
    /// Makes this new session go on from `old`, whose browser or connection has gone.
    pub async fn inheriting(mut self, old: &Self) -> Self {
        self.resources.secrets = old.resources.secrets.clone();
        self.resources.is_handed_over = old.resources.is_handed_over.clone();
        let (state, old_state) = (&self.resources.tabs.state, &old.resources.tabs.state);
        {
            let (mut settings, old) = (state.settings(), old_state.settings().clone());
            (settings.mocks, settings.emulation, settings.chrome_version) =
                (old.mocks, old.emulation, old.chrome_version);
            (settings.trusted_origins, settings.init_scripts) = (old.trusted_origins, old.init_scripts);
        }
        let recording = std::mem::replace(&mut *old.resources.recording.lock(), RecordingState::Off);
        if let RecordingState::Running(running) = &recording {
            running.move_to(&self.resources.tabs);
        }
        *self.resources.recording.lock() = recording;
        state.clipboard().clone_from(&old_state.clipboard());
        let (memory, old) = (self.memory.get_mut(), old.memory.lock().await);
        (memory.history, memory.handles, memory.origins) =
            (old.history.clone(), old.handles.clone(), old.origins.clone());
        (memory.is_confined, memory.credentials_need_host) = (old.is_confined, old.credentials_need_host);
        self
    }

    /// The caller must keep the session's commands from running.
    pub async fn carry_over(&self) -> CarryOver {
        let (session, mut memory) = (&self.resources, self.memory.lock().await);
        let context = self.context(&mut memory, Deadline::after(STEP_TIME));
        for target in std::mem::take(&mut context.memory.to_adopt) {
            if let Ok(tab) = session.tabs.adopt(&target, context.deadline).await {
                // Its address has arrived by the time that it answers.
                tab.navigator().is_responsive().await;
            }
        }
        let (storage, has_all_storage) = match session.browser_context {
            Some(_) => state::read_storage(&context).await.unwrap_or_default(),
            None => (Vec::new(), true),
        };
        let (tabs, current) = (session.tabs.all(), session.tabs.current());
        CarryOver {
            addresses: tabs.iter().map(|tab| tab.location().url).collect(),
            current: tabs
                .iter()
                .position(|tab| current.as_ref().is_some_and(|it| it.number == tab.number))
                .unwrap_or(0),
            asked_by: None,
            storage,
            has_all_storage,
        }
    }

    /// Opens the tabs again. What cannot be restored is reported by the next command.
    pub async fn resumed(self, carried: CarryOver, deadline: Deadline) -> Self {
        let (tabs, mut memory) = (&self.resources.tabs, self.memory.lock().await);
        let context = self.context(&mut memory, deadline);
        let is_written = state::write_storage(&context, carried.storage).await.is_ok_and(|all| all);
        let has_storage = is_written && carried.has_all_storage;
        tabs.state.notify(Notice::BrowserRestarted { asked_by: carried.asked_by, has_storage });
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
        && tab.navigator().navigate(Navigation::To(address), false, context.deadline.within(STEP_TIME)).await.is_err()
    {
        tabs.state.notify(Notice::NotReopened { url: address.to_owned() });
    }
    Some(tab)
}
