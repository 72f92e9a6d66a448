//! One session as the daemon sees it: its queue, its browser, and running a command in it.

use std::sync::Arc;
use std::time::Duration;

use browse_protocol::policy::{self, Restrictions};
use browse_protocol::{Code, Command, Error, PageUse, Reply, Request};
use browse_session::Session;
use parking_lot::Mutex;
use tokio::sync::{mpsc, watch};
use tokio::time::{sleep, timeout};

use crate::browser::Browser;
use crate::ledger::{Ledger, Record};
use crate::log::log;
use crate::logins::Logins;
use crate::place::Place;

/// A session keeps its own deadlines. Only a fault of ours lets a command run this much longer.
const OVERRUN: Duration = Duration::from_secs(15);
const CLOSING: Duration = Duration::from_secs(3);

/// The client that a command came from.
pub struct Caller {
    pub progress: mpsc::Sender<String>,
    pub left: watch::Receiver<bool>,
}

impl Caller {
    pub fn nobody() -> Self {
        Self { progress: mpsc::channel(1).0, left: watch::channel(false).1 }
    }

    pub async fn leaves(&self) {
        if self.left.clone().wait_for(|left| *left).await.is_err() {
            std::future::pending().await
        }
    }
}

/// A session that is connected to its browser.
pub struct Live {
    pub session: Session,
    pub browser: Arc<Browser>,
    /// An isolated session's own.
    pub logins: Option<Logins>,
}

impl Live {
    /// Passes the command to the session, unless the session's restrictions or those that the request adds refuse it.
    async fn handle(&self, request: &Request, progress: &(dyn Fn(String) + Send + Sync)) -> Result<Reply, Error> {
        let restrictions = Restrictions::from(&self.session.summary().options.merged(&request.options)?);
        let traits = request.command.traits();
        match policy::check(&traits, &restrictions) {
            Err(refusal) if traits.page != PageUse::Dialog => {
                Err(self.refuse(request, refusal.into_error(browse_view::escape)).await)
            }
            _ => self.session.handle(request, progress).await,
        }
    }

    /// A refused request must still reattach the session's tabs, apply its options (`--read-only` lasts) and deliver
    /// pending notices. The session does all that for `status`, and then rejects it as not being one of its commands.
    async fn refuse(&self, request: &Request, refusal: Error) -> Error {
        let mut options_only = Request { command: Command::Status, ..request.clone() };
        if request.command.traits().opens.is_some() {
            // They were meant for the refused address, and must not go to the current page's host.
            (options_only.options.headers, options_only.options.http_auth) = (Vec::new(), None);
        }
        match self.session.handle(&options_only, &|_| {}).await {
            Err(rejection) if rejection.code == Code::InvalidArguments => refusal.with_details(rejection.details),
            Err(error) => error,
            Ok(_) => refusal,
        }
    }
}

pub struct Slot {
    pub name: String,
    /// Commands take turns here rather than in the session, so that one whose client has left is never started, and
    /// an interruption reaches no other client's command.
    pub turn: tokio::sync::Mutex<()>,
    pub state: Mutex<State>,
    closed: watch::Sender<bool>,
}

#[derive(Default)]
pub struct State {
    /// Set while the session is open. It keeps that browser, and the daemon, running.
    pub place: Option<Place>,
    pub live: Option<Arc<Live>>,
    /// Commands that are running or waiting.
    pub commands: usize,
    /// The last command has already said that the page was lost.
    pub knows_of_loss: bool,
}

impl Slot {
    pub fn new(name: &str, place: Option<Place>) -> Arc<Self> {
        let state = Mutex::new(State { place, ..State::default() });
        Arc::new(Self {
            name: name.into(),
            turn: tokio::sync::Mutex::default(),
            state,
            closed: watch::Sender::new(false),
        })
    }

    pub fn live(&self) -> Option<Arc<Live>> {
        self.state.lock().live.clone()
    }

    pub fn close(&self) {
        let _state = self.state.lock();
        self.closed.send_replace(true);
    }

    pub async fn closes(&self) -> Error {
        let _ = self.closed.subscribe().wait_for(|closed| *closed).await;
        closed()
    }

    /// Changes the session's record. Once it is closed, a record under its name is another session's.
    pub fn write(&self, ledger: &Ledger, edit: impl FnOnce(&mut Record)) -> Result<(), Error> {
        let _state = self.state.lock();
        if *self.closed.borrow() { Err(closed()) } else { ledger.update(&self.name, edit) }
    }

    pub async fn run(&self, live: &Live, ledger: &Ledger, request: &Request, caller: &Caller) -> Result<Reply, Error> {
        let progress = |line| drop(caller.progress.try_send(line));
        let interrupt = async {
            caller.leaves().await;
            live.session.interrupt();
            std::future::pending().await
        };
        let abandon = async {
            let closed = self.closes().await;
            sleep(CLOSING).await;
            closed
        };
        let handle = timeout(request.timeout() + OVERRUN, live.handle(request, &progress));
        let mut outcome = tokio::select! {
            biased;
            outcome = handle => outcome.unwrap_or_else(|_| {
                log!("a command overran its deadline");
                Err(Error::new(Code::Timeout, "the command did not end in time; take a snapshot to see where it got to"))
            }),
            closed = abandon => Err(closed),
            never = interrupt => never,
        };
        live.logins.as_ref().or(live.browser.own.as_ref().map(|own| &own.logins)).inspect(|logins| logins.refresh());

        let failure = outcome.as_ref().err().map(|error| error.code);
        self.state.lock().knows_of_loss = failure == Some(Code::PageLost);
        if failure == Some(Code::Timeout) {
            live.browser.clone().check_pulse();
        }
        match (self.note_progress(live, ledger), &mut outcome) {
            (_, Err(error)) if *self.closed.borrow() => *error = closed(),
            // The command has happened, so to call it failed would mislead.
            (Err(error), Ok(reply)) if error.code == Code::StoreFailed => reply.notes.push(error.message),
            _ => {}
        }
        outcome
    }

    /// Before a reply goes out, so that no successor gives one of its uids to another element.
    pub fn note_progress(&self, live: &Live, ledger: &Ledger) -> Result<(), Error> {
        let summary = live.session.summary();
        let connected = !live.browser.connection.is_closed();
        self.write(ledger, |record| {
            record.next_uid = record.next_uid.max(summary.next_uid);
            record.options = summary.options;
            if connected {
                record.borrows = summary.tabs > summary.targets.len();
                record.targets = summary.targets;
            }
        })
    }
}

fn closed() -> Error {
    Error::new(Code::PageLost, "the session was closed during this command; open a page to start it again")
}
