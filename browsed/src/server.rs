//! The daemon's main loop: accepts connections until there is a reason to exit, and then exits in good order.

use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::net::{UnixListener, UnixStream};
use tokio::signal::unix::{SignalKind, signal};
use tokio::task::JoinSet;
use tokio::time::{MissedTickBehavior, interval, timeout};

use crate::ledger::Loss;
use crate::log::log;
use crate::registry::Registry;
use crate::serve::{Served, serve};
use crate::startup::Claim;
use crate::system::{self, Witness};

const TICK: Duration = Duration::from_secs(1);
/// How long a new daemon waits for the command that it was started for.
const FIRST_COMMAND: Duration = Duration::from_secs(10);
/// How long running commands get to finish before a successor takes over.
const HANDOVER: Duration = Duration::from_secs(10);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Exit {
    NoSessionLeft,
    Idle,
    Signal,
    HomeDeleted,
    Succeeded,
}

struct Server {
    claim: Claim,
    registry: Arc<Registry>,
    idle: Option<Duration>,
    connections: JoinSet<Served>,
    /// Clients of `close`, which wait for their connection to end with the daemon.
    parting: Vec<UnixStream>,
    last_command: Instant,
    has_served: bool,
    has_trimmed: bool,
}

pub async fn run(claim: Claim, registry: Arc<Registry>, idle: Option<Duration>) -> io::Result<()> {
    let (connections, parting, last_command) = (JoinSet::new(), Vec::new(), Instant::now());
    let mut server =
        Server { claim, registry, idle, connections, parting, last_command, has_served: false, has_trimmed: true };
    let registry = server.registry.clone();
    server.connections.spawn(async move {
        registry.inherit().await;
        Served::Nothing
    });
    let exit = server.accept().await?;
    server.finish(exit).await;
    Ok(())
}

impl Server {
    async fn accept(&mut self) -> io::Result<Exit> {
        let executable = Arc::new(Witness::of(std::env::current_exe().unwrap_or_default()));
        let mut listener = UnixListener::from_std(self.claim.new_listener().ok_or(io::ErrorKind::NotFound)?)?;
        let mut terminate = signal(SignalKind::terminate())?;
        let mut interrupt = signal(SignalKind::interrupt())?;
        let mut hangup = signal(SignalKind::hangup())?;
        let mut tick = interval(TICK);
        tick.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            let exit = tokio::select! {
                biased;
                Some(served) = self.connections.join_next() => self.after(served.unwrap_or(Served::Command)),
                _ = terminate.recv() => Some(Exit::Signal),
                _ = interrupt.recv() => Some(Exit::Signal),
                _ = hangup.recv() => Some(Exit::Signal),
                _ = tick.tick() => {
                    if let Some(new) = self.claim.new_listener() {
                        listener = UnixListener::from_std(new)?;
                    }
                    self.keep_house().await
                }
                accepted = listener.accept() => {
                    match accepted {
                        Ok((stream, _)) => {
                            self.connections.spawn(serve(stream, self.registry.clone(), executable.clone()));
                        }
                        // Out of descriptors, most likely, until some connection ends.
                        Err(_) => tokio::time::sleep(Duration::from_millis(50)).await,
                    }
                    None
                }
            };
            if let Some(exit) = exit {
                return Ok(exit);
            }
        }
    }

    fn after(&mut self, served: Served) -> Option<Exit> {
        self.has_served |= !matches!(served, Served::Nothing);
        match served {
            Served::TakeOver => return Some(Exit::Succeeded),
            Served::Close(client) if self.registry.is_empty() => self.parting.push(client),
            Served::Command => (self.last_command, self.has_trimmed) = (Instant::now(), false),
            Served::Close(_) | Served::Status | Served::Nothing => {}
        }
        (self.has_served && self.is_unused()).then_some(Exit::NoSessionLeft)
    }

    fn is_unused(&self) -> bool {
        self.connections.is_empty() && self.registry.is_empty()
    }

    async fn keep_house(&mut self) -> Option<Exit> {
        let quiet = self.last_command.elapsed();
        if quiet >= TICK || !self.registry.is_empty() {
            self.parting.clear();
        }
        if quiet >= TICK && !self.has_trimmed {
            self.has_trimmed = true;
            tokio::task::spawn_blocking(system::give_back_memory);
        }
        if !self.claim.holds_home() {
            return Some(Exit::HomeDeleted);
        }
        if quiet >= FIRST_COMMAND && self.is_unused() {
            return Some(Exit::NoSessionLeft);
        }
        if self.connections.is_empty() && self.idle.is_some_and(|idle| quiet >= idle) {
            if !self.registry.browsers.shows_window().await {
                return Some(Exit::Idle);
            }
            self.last_command = Instant::now();
        }
        None
    }

    async fn finish(mut self, exit: Exit) {
        self.claim.give_up();
        let mut drain = async |patience| {
            let _ = timeout(patience, async { while self.connections.join_next().await.is_some() {} }).await;
        };
        match exit {
            Exit::Succeeded => {
                drain(HANDOVER).await;
                self.registry.hand_over().await;
            }
            Exit::HomeDeleted => {
                self.registry.ledger.abandon();
                self.registry.suspend(Loss::DaemonStopped).await;
            }
            Exit::Idle => self.registry.suspend(Loss::Idle).await,
            Exit::Signal | Exit::NoSessionLeft => self.registry.suspend(Loss::DaemonStopped).await,
        }
        drain(TICK).await;
        if exit != Exit::HomeDeleted {
            log!("exits: {exit:?}");
        }
        std::mem::forget(self.parting);
    }
}
