//! Pairs replies with calls and routes events, for every flat session on one connection.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};
use std::task::{Context, Poll};
use std::time::Duration;

use parking_lot::Mutex;
use serde::Serialize;
use serde_json::Value;
use tokio::sync::{mpsc, oneshot, watch};

use crate::envelope::{Message, Outgoing};
use crate::events::{Event, EventKind};
use crate::{CdpError, Raw};

/// Chrome reads a call's id as a signed 32-bit number.
pub(crate) const ID_RANGE: u64 = i32::MAX as u64;

/// The connection to one browser. It stays open until either side closes it.
#[derive(Clone)]
pub struct Connection(Arc<Shared>);

/// The browser itself, or one attached target.
#[derive(Clone)]
pub struct Channel {
    connection: Connection,
    session: Arc<str>,
}

/// A pending reply. Dropping it discards the reply; the call is still sent.
pub struct Call {
    shared: Arc<Shared>,
    id: u64,
    reply: oneshot::Receiver<Result<Raw, CdpError>>,
}

/// Keeps a listener in place.
#[must_use = "the listener is removed when this is dropped"]
pub struct ListenerGuard {
    shared: Weak<Shared>,
    session: Arc<str>,
    number: u64,
}

type Listener = Arc<dyn Fn(&Event) + Send + Sync>;

struct Shared {
    outgoing: mpsc::UnboundedSender<Outgoing>,
    closed: watch::Sender<bool>,
    calls: AtomicU64,
    /// Those of the calls that only kept the connection alive.
    idle_calls: AtomicU64,
    routes: Mutex<Routes>,
}

#[derive(Default)]
struct Routes {
    pending: HashMap<u64, Pending>,
    listeners: HashMap<Arc<str>, BTreeMap<u64, Listener>>,
    listeners_added: u64,
    /// Chrome does not report the end of a frame's session when it ends with its parent's.
    parents: HashMap<String, String>,
    /// Chrome holds calls to a crashed target until it is reloaded, which may be never.
    crashed: HashSet<String>,
}

struct Pending {
    session: Arc<str>,
    reply: oneshot::Sender<Result<Raw, CdpError>>,
}

impl Connection {
    pub(crate) fn new(outgoing: mpsc::UnboundedSender<Outgoing>) -> Self {
        let closed = watch::Sender::new(false);
        let (calls, idle_calls) = Default::default();
        Self(Arc::new(Shared { outgoing, closed, calls, idle_calls, routes: Mutex::default() }))
    }

    pub fn root(&self) -> Channel {
        self.channel("")
    }

    pub fn channel(&self, session_id: &str) -> Channel {
        Channel { connection: self.clone(), session: session_id.into() }
    }

    pub fn is_closed(&self) -> bool {
        *self.0.closed.borrow()
    }

    pub async fn closed(&self) {
        let _ = self.0.closed.subscribe().wait_for(|closed| *closed).await;
    }

    /// How many calls have been made so far, apart from those of [`Self::keep_alive`].
    pub fn calls(&self) -> u64 {
        let idle = self.0.idle_calls.load(Ordering::Relaxed);
        self.0.calls.load(Ordering::Relaxed).saturating_sub(idle)
    }

    /// Makes a trivial call every `period`. Hosted browsers drop a connection that sends none, whatever its pings.
    pub fn keep_alive(&self, period: Duration) {
        let connection = self.clone();
        tokio::spawn(async move {
            while tokio::time::timeout(period, connection.closed()).await.is_err() {
                drop(connection.root().call("Browser.getVersion", Value::Null));
                connection.0.idle_calls.fetch_add(1, Ordering::Relaxed);
            }
        });
    }

    /// Closes the connection. A browser on a websocket keeps running.
    pub fn close(&self) {
        self.0.closed.send_replace(true);
        // Dropped outside the lock, since a listener may own calls and guards.
        let routes = std::mem::take(&mut *self.0.routes.lock());
        drop(routes);
    }

    pub(crate) fn deliver(&self, message: Message) {
        match message {
            Message::Reply { id, result } => {
                if let Some(pending) = self.0.routes.lock().pending.remove(&id) {
                    let _ = pending.reply.send(result);
                }
            }
            Message::Event { session, event } => {
                // Run listeners first, so that a task woken by a failed call already sees the state that explains it.
                self.notify(&session, &event);
                self.0.routes.lock().track(&session, &event);
            }
            Message::Unreadable(error) => self.0.routes.lock().fail(|_| true, &error),
            Message::Dropped => {}
        }
    }

    /// Holds no lock while a listener runs. One that is added meanwhile starts with the next event.
    fn notify(&self, session: &str, event: &Event) {
        let mut waiting = 0..self.0.routes.lock().listeners_added;
        loop {
            let routes = self.0.routes.lock();
            let next = routes.listeners.get(session).and_then(|all| all.range(waiting.clone()).next());
            let Some((number, listener)) = next.map(|(number, listener)| (*number, listener.clone())) else { return };
            drop(routes);
            waiting.start = number + 1;
            // A fault in one session's listener must not end the connection that all of them share.
            let _ = catch_unwind(AssertUnwindSafe(|| listener(event)));
        }
    }
}

impl Routes {
    fn track(&mut self, session: &str, event: &Event) {
        // Other domains are far more frequent, and are not worth decoding here.
        if !event.method.starts_with("Target.") && !event.method.starts_with("Inspector.") {
            return;
        }
        match event.decode() {
            EventKind::AttachedToTarget(child) if !session.is_empty() => {
                self.parents.insert(child.session_id, session.to_owned());
            }
            EventKind::DetachedFromTarget(child) => self.detach(&child.session_id),
            EventKind::TargetCrashed => {
                self.crashed.insert(session.to_owned());
                self.fail(|pending| pending == session, &CdpError::Detached);
            }
            EventKind::TargetReloadedAfterCrash => drop(self.crashed.remove(session)),
            _ => {}
        }
    }

    fn detach(&mut self, session: &str) {
        self.crashed.remove(session);
        self.parents.remove(session);
        self.fail(|pending| pending == session, &CdpError::Detached);
        let children: Vec<_> = self.parents.extract_if(|_, parent| parent == session).collect();
        children.iter().for_each(|(child, _)| self.detach(child));
    }

    fn fail(&mut self, in_session: impl Fn(&str) -> bool, error: &CdpError) {
        for (_, pending) in self.pending.extract_if(|_, pending| in_session(&pending.session)) {
            let _ = pending.reply.send(Err(error.clone()));
        }
    }
}

impl Channel {
    /// The session's id, which is empty for the browser itself.
    pub fn id(&self) -> &str {
        &self.session
    }

    pub fn connection(&self) -> &Connection {
        &self.connection
    }

    /// Queues the call at once, so calls go out in the order in which they are made. There is no timeout.
    pub fn call(&self, method: &str, params: Value) -> Call {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Envelope<'a> {
            id: u64,
            method: &'a str,
            #[serde(skip_serializing_if = "Value::is_null")]
            params: Value,
            #[serde(skip_serializing_if = "str::is_empty")]
            session_id: &'a str,
        }
        let shared = self.connection.0.clone();
        let id = shared.calls.fetch_add(1, Ordering::Relaxed) % ID_RANGE + 1;
        let (sender, reply) = oneshot::channel();
        let text = serde_json::to_vec(&Envelope { id, method, params, session_id: &self.session });
        let mut routes = shared.routes.lock();
        match text {
            _ if self.connection.is_closed() => drop(sender),
            _ if routes.crashed.contains(&*self.session) => drop(sender.send(Err(CdpError::Detached))),
            Err(error) => drop(sender.send(Err(CdpError::Malformed(error.to_string())))),
            Ok(text) => {
                routes.pending.insert(id, Pending { session: self.session.clone(), reply: sender });
                let _ = shared.outgoing.send(Outgoing::Call(text));
            }
        }
        drop(routes);
        Call { shared, id, reply }
    }

    /// `listener` runs on the reader's task, for each event in order, before any later reply is delivered. It may
    /// call, listen and drop guards, but must not block.
    pub fn listen(&self, listener: impl Fn(&Event) + Send + Sync + 'static) -> ListenerGuard {
        let shared = &self.connection.0;
        let mut routes = shared.routes.lock();
        let number = routes.listeners_added;
        routes.listeners_added += 1;
        if !self.connection.is_closed() {
            routes.listeners.entry(self.session.clone()).or_default().insert(number, Arc::new(listener));
        }
        drop(routes);
        ListenerGuard { shared: Arc::downgrade(shared), session: self.session.clone(), number }
    }
}

impl Future for Call {
    type Output = Result<Raw, CdpError>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        Pin::new(&mut self.reply).poll(context).map(|reply| reply.unwrap_or(Err(CdpError::Closed)))
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        self.shared.routes.lock().pending.remove(&self.id);
    }
}

impl Drop for ListenerGuard {
    fn drop(&mut self) {
        let Some(shared) = self.shared.upgrade() else { return };
        let mut routes = shared.routes.lock();
        let Some(listeners) = routes.listeners.get_mut(&self.session) else { return };
        let removed = listeners.remove(&self.number);
        if listeners.is_empty() {
            routes.listeners.remove(&self.session);
        }
        // The listener may own further guards.
        drop(routes);
        drop(removed);
    }
}
