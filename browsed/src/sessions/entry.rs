//! One session as the daemon sees it: its queue, its browser, and running a command in it.

use std::sync::Arc;
use std::time::Duration;

use browse_protocol::policy::{self, ConfinedServer, Refusal, Restrictions};
use browse_protocol::{Code, Command, Error, MockCommand, PageUse, Reply, Request, VariableUse};
use browse_session::{CarryOver, Session};
use parking_lot::Mutex;
use tokio::sync::{mpsc, watch};
use tokio::time::{sleep, timeout};

use crate::browsers::{Browser, BrowserSource, CookieBackup};
use crate::log::log;
use crate::saved::{SavedState, SessionRecord};

/// A session enforces its own deadlines. This backstop ends a command that a bug lets run on.
const OVERRUN_GRACE: Duration = Duration::from_secs(15);
const CLOSE_GRACE: Duration = Duration::from_secs(3);

/// The client that a command came from.
pub struct Client {
    pub progress: mpsc::Sender<String>,
    pub gone: watch::Receiver<bool>,
}

impl Client {
    pub fn detached() -> Self {
        Self { progress: mpsc::channel(1).0, gone: watch::channel(false).1 }
    }

    pub async fn disconnected(&self) {
        if self.gone.clone().wait_for(|gone| *gone).await.is_err() {
            std::future::pending().await
        }
    }
}

/// A session that is connected to its browser.
pub struct ConnectedSession {
    pub session: Session,
    pub browser: Arc<Browser>,
    /// Only an isolated session has cookies of its own to back up.
    pub cookie_backup: Option<CookieBackup>,
}

impl ConnectedSession {
    /// A refused request must still reattach the session's tabs, apply its options (`--read-only` lasts) and deliver
    /// pending notices. The session does all that for `status`, and then rejects it as not being one of its commands.
    pub(super) async fn refuse(&self, request: &Request, refusal: Error) -> Error {
        let mut options_only = Request { command: Command::Status, secrets: Vec::new(), ..request.clone() };
        if request.command.traits().opens.is_some() || refusal.code == Code::Confined {
            // They were meant for the refused command, and must not go to the current page's host.
            (options_only.options.headers, options_only.options.http_auth) = (Vec::new(), None);
        }
        match self.session.handle(&options_only, &|_| {}).await {
            Err(rejection) if rejection.code == Code::InvalidArguments => refusal.with_details(rejection.details),
            Err(error) => error,
            Ok(_) => refusal,
        }
    }
}

pub struct SessionEntry {
    pub name: String,
    /// Commands queue here, not in the session, so that one whose client has disconnected never starts, and an
    /// interruption cannot reach another client's command.
    pub queue: tokio::sync::Mutex<()>,
    pub state: Mutex<State>,
    closed: watch::Sender<bool>,
}

#[derive(Default)]
pub struct State {
    /// Set while the session is open. It keeps that browser, and the daemon, running.
    pub source: Option<BrowserSource>,
    pub connected: Option<Arc<ConnectedSession>>,
    /// Commands that are running or waiting.
    pub commands: usize,
    /// The last command has already said that the page was lost.
    pub loss_reported: bool,
    /// Set from a restart of the browser until the session's next command.
    pub carried: Option<CarryOver>,
    /// The addresses that `window show` opened, and which was the current one.
    pub shown: Option<(Vec<String>, usize)>,
}

impl SessionEntry {
    pub fn new(name: &str, source: Option<BrowserSource>) -> Arc<Self> {
        let state = Mutex::new(State { source, ..State::default() });
        Arc::new(Self {
            name: name.into(),
            queue: tokio::sync::Mutex::default(),
            state,
            closed: watch::Sender::new(false),
        })
    }

    pub fn connected(&self) -> Option<Arc<ConnectedSession>> {
        self.state.lock().connected.clone()
    }

    pub fn close(&self) {
        let _state = self.state.lock();
        self.closed.send_replace(true);
    }

    pub async fn wait_closed(&self) -> Error {
        let _ = self.closed.subscribe().wait_for(|closed| *closed).await;
        closed()
    }

    /// Fails once the session is closed, since a record with its name then belongs to a new session.
    pub fn update_record(&self, saved: &SavedState, edit: impl FnOnce(&mut SessionRecord)) -> Result<(), Error> {
        let _state = self.state.lock();
        if *self.closed.borrow() { Err(closed()) } else { saved.update(&self.name, edit) }
    }

    /// Passes the command to the session, unless the session's restrictions or those that the request adds refuse it.
    async fn handle(
        &self,
        connected: &ConnectedSession,
        saved: &SavedState,
        request: &Request,
        progress: &(dyn Fn(String) + Send + Sync),
    ) -> Result<Reply, Error> {
        let summary = connected.session.summary();
        let mut restrictions = Restrictions::from(&summary.options.merged(&request.options)?);
        let mut traits = request.command.traits();
        if request.from_confined_server {
            let exposure = saved.record(&self.name).unwrap_or_default().exposure;
            restrictions.server = Some(ConfinedServer { page: summary.url, exposure, foreign_handle: false });
            traits.variables = if request.secrets.is_empty() { VariableUse::None } else { VariableUse::ForSite };
        }
        match policy::check(&traits, &restrictions) {
            Err(Refusal::ReadOnly { .. }) if traits.page == PageUse::Dialog => {}
            Err(refusal) => return Err(connected.refuse(request, refusal.into_error(browse_view::escape)).await),
            Ok(()) => {}
        }
        if let Some(refusal) = self.check_mocks(saved, &request.command, &summary.mocks)? {
            return Err(connected.refuse(request, refusal).await);
        }
        if let Some(server) = restrictions.server.filter(|server| server.exposure.after(&traits) != server.exposure) {
            self.update_record(saved, |record| record.exposure = server.exposure.after(&traits))?;
        }
        connected.session.handle(request, progress).await
    }

    /// Refuses, once, a command that would reach the real server while its user takes that for mocked. `mocks` are
    /// those that the session has now.
    fn check_mocks(&self, saved: &SavedState, command: &Command, mocks: &[u64]) -> Result<Option<Error>, Error> {
        let traits = command.traits();
        let loads =
            matches!(command, Command::Back(_) | Command::Forward(_) | Command::Reload(_) | Command::Download(_));
        let sends = !matches!(command, Command::Mock(_))
            && (loads || traits.opens.is_some() || traits.changes_page || traits.runs_script);
        let has_lost = || saved.record(&self.name).is_some_and(|record| !record.lost_mocks.is_empty());
        if !(sends || *command == Command::Mock(MockCommand::Clear)) || !has_lost() {
            return Ok(None);
        }
        let mut lost = Vec::new();
        self.update_record(saved, |record| lost = std::mem::take(&mut record.lost_mocks))?;
        let message = "the session's mocks ended with the last daemon, so nothing was done; add them again, or repeat \
            this to reach the real server";
        Ok((sends && lost.iter().any(|mock| !mocks.contains(mock))).then(|| Error::new(Code::PageLost, message)))
    }

    pub async fn run(
        &self,
        connected: &ConnectedSession,
        saved: &SavedState,
        request: &Request,
        client: &Client,
    ) -> Result<Reply, Error> {
        // It may have gone while the browser was starting.
        if *client.gone.borrow() {
            return Err(Error::new(Code::Timeout, "the command was given up before it started; run it again"));
        }
        let may_send_input = request.command.traits().changes_page;
        let progress = |line| drop(client.progress.try_send(line));
        let interrupt = async {
            client.disconnected().await;
            connected.session.interrupt();
            std::future::pending().await
        };
        let abandon = async {
            let closed = self.wait_closed().await;
            sleep(CLOSE_GRACE).await;
            closed
        };
        let handle = timeout(request.timeout() + OVERRUN_GRACE, self.handle(connected, saved, request, &progress));
        let mut outcome = tokio::select! {
            biased;
            outcome = handle => outcome.unwrap_or_else(|_| {
                log!("a command overran its deadline");
                let message = "the command did not end in time; take a snapshot to see where it got to";
                Err(Error { input_sent: may_send_input, ..Error::new(Code::Timeout, message) })
            }),
            closed = abandon => Err(closed),
            never = interrupt => never,
        };
        let shared = connected.browser.launched.as_ref().map(|launched| &launched.cookie_backup);
        if let Some(cookie_backup) = connected.cookie_backup.as_ref().or(shared) {
            cookie_backup.refresh().await;
        }

        let failure = outcome.as_ref().err().map(|error| error.code);
        self.state.lock().loss_reported = failure == Some(Code::PageLost);
        if failure == Some(Code::Timeout) {
            connected.browser.clone().disconnect_if_unresponsive();
        }
        match (self.save_progress(connected, saved), &mut outcome) {
            (_, Err(error)) if *self.closed.borrow() => *error = Error { input_sent: may_send_input, ..closed() },
            // The command has already run, so reporting it as failed would mislead.
            (Err(error), Ok(reply)) if error.code == Code::StoreFailed => reply.notes.push(error.message),
            _ => {}
        }
        outcome
    }

    /// Must run before a reply is sent, so that the next daemon never reuses a uid that the reply shows.
    pub fn save_progress(&self, connected: &ConnectedSession, saved: &SavedState) -> Result<(), Error> {
        let summary = connected.session.summary();
        let is_connected = !connected.browser.connection.is_closed();
        self.update_record(saved, |record| {
            record.next_uid = record.next_uid.max(summary.next_uid);
            (record.options, record.recording) = (summary.options, summary.recording);
            (record.mocks, record.is_emulating) = (summary.mocks, summary.is_emulating);
            if is_connected {
                record.has_taken_tab = summary.tabs > summary.targets.len();
                record.targets = summary.targets;
            }
        })
    }
}

fn closed() -> Error {
    Error::new(Code::PageLost, "the session was closed during this command; open a page to start it again")
}
