//! The daemon's main loop: accepts connections until there is a reason to exit, and then shuts down cleanly.

use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use browse_protocol::{Code, Error, limits};
use tokio::net::{UnixListener, UnixStream};
use tokio::signal::unix::{SignalKind, signal};
use tokio::task::JoinSet;
use tokio::time::{MissedTickBehavior, interval, timeout};

use super::connection::{Served, serve};
use super::home_lock::HomeLock;
use crate::log::log;
use crate::saved::PageLoss;
use crate::sessions::Registry;
use crate::system::{self, FileIdentity};

const TICK: Duration = Duration::from_secs(1);
/// How long a new daemon waits for the command that it was started for.
const FIRST_COMMAND_TIMEOUT: Duration = Duration::from_secs(10);
/// How long running commands get to finish before a successor takes over.
const HANDOVER_GRACE: Duration = Duration::from_secs(10);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Exit {
    NoSessionLeft,
    Idle,
    Signal,
    HomeDeleted,
    TakenOver,
}

struct Server {
    home_lock: HomeLock,
    registry: Arc<Registry>,
    idle: Option<Duration>,
    connections: JoinSet<Served>,
    /// Connections of `close` commands, held open so that those clients return only once the daemon has exited.
    closing_clients: Vec<UnixStream>,
    last_command: Instant,
    has_served: bool,
    memory_released: bool,
}

/// How long the daemon stays without a command. `None` disables the idle exit.
pub fn idle_time() -> Result<Option<Duration>, Error> {
    match std::env::var("CAVEMAN_BROWSE_IDLE").unwrap_or_default().trim() {
        "" => Ok(Some(limits::IDLE_EXIT)),
        "0" | "never" => Ok(None),
        time => humantime::parse_duration(time).map(Some).map_err(|_| {
            Error::new(Code::InvalidArguments, "CAVEMAN_BROWSE_IDLE is not a time; give one such as 30m, or never")
        }),
    }
}

pub async fn run(home_lock: HomeLock, registry: Arc<Registry>, idle: Option<Duration>) -> io::Result<()> {
    let (connections, closing_clients, last_command) = (JoinSet::new(), Vec::new(), Instant::now());
    let mut server = Server {
        home_lock,
        registry,
        idle,
        connections,
        closing_clients,
        last_command,
        has_served: false,
        memory_released: true,
    };
    let registry = server.registry.clone();
    server.connections.spawn(async move {
        registry.resume_saved_sessions().await;
        Served::Nothing
    });
    let exit = server.accept().await?;
    server.finish(exit).await;
    Ok(())
}

impl Server {
    async fn accept(&mut self) -> io::Result<Exit> {
        let executable = Arc::new(FileIdentity::of(std::env::current_exe().unwrap_or_default()));
        let mut listener = UnixListener::from_std(self.home_lock.new_listener().ok_or(io::ErrorKind::NotFound)?)?;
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
                    if let Some(new) = self.home_lock.new_listener() {
                        listener = UnixListener::from_std(new)?;
                    }
                    self.on_tick().await
                }
                accepted = listener.accept() => {
                    match accepted {
                        Ok((stream, _)) => {
                            self.connections.spawn(serve(stream, self.registry.clone(), executable.clone()));
                        }
                        // Most likely out of file descriptors. Retry after some connection has had time to end.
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
            Served::TakeOver => return Some(Exit::TakenOver),
            Served::Close(client) if self.registry.is_empty() => self.closing_clients.push(client),
            Served::Command => (self.last_command, self.memory_released) = (Instant::now(), false),
            Served::Close(_) | Served::Status | Served::Nothing => {}
        }
        (self.has_served && self.is_unused()).then_some(Exit::NoSessionLeft)
    }

    fn is_unused(&self) -> bool {
        self.connections.is_empty() && self.registry.is_empty()
    }

    async fn on_tick(&mut self) -> Option<Exit> {
        let quiet = self.last_command.elapsed();
        if quiet >= TICK || !self.registry.is_empty() {
            self.closing_clients.clear();
        }
        if browse_meaning::unload_if_idle() {
            self.memory_released = false;
        }
        if quiet >= TICK && !self.memory_released {
            self.memory_released = true;
            tokio::task::spawn_blocking(system::release_free_memory);
        }
        if !self.home_lock.holds_home() {
            return Some(Exit::HomeDeleted);
        }
        if quiet >= FIRST_COMMAND_TIMEOUT && self.is_unused() {
            return Some(Exit::NoSessionLeft);
        }
        if self.connections.is_empty() && self.idle.is_some_and(|idle| quiet >= idle) {
            if !self.registry.is_attended().await {
                return Some(Exit::Idle);
            }
            self.last_command = Instant::now();
        }
        None
    }

    async fn finish(mut self, exit: Exit) {
        self.home_lock.remove_socket();
        let mut drain = async |time_limit| {
            let _ = timeout(time_limit, async { while self.connections.join_next().await.is_some() {} }).await;
        };
        match exit {
            Exit::TakenOver => {
                drain(HANDOVER_GRACE).await;
                self.registry.hand_over().await;
            }
            Exit::HomeDeleted => {
                self.registry.saved.abandon();
                self.registry.suspend(PageLoss::DaemonStopped).await;
            }
            Exit::Idle => self.registry.suspend(PageLoss::Idle).await,
            Exit::Signal | Exit::NoSessionLeft => self.registry.suspend(PageLoss::DaemonStopped).await,
        }
        drain(TICK).await;
        if exit != Exit::HomeDeleted {
            log!("exits: {exit:?}");
        }
        std::mem::forget(self.closing_clients);
    }
}
