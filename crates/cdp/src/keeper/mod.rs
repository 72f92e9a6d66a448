//! The keeper is a small process that holds a browser's pipe and serves it as a websocket on a Unix socket.
//!
//! A debugging port is open to every user of the machine, and a browser on a pipe exits with the process that holds
//! the other end. With the keeper there is no port, and the tabs outlive the daemon.

mod queue;
mod router;
mod sessions;

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use browse_protocol::limits;
use futures_util::{SinkExt, StreamExt};
use parking_lot::Mutex;
use tokio::io::AsyncWriteExt;
use tokio::net::{UnixListener, UnixStream};
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::protocol::frame::Frame;
use tokio_tungstenite::tungstenite::protocol::frame::coding::{Data, OpCode};

pub use self::router::HOLD;
use self::router::{Part, Router};
use crate::{Process, pipe};

/// The program that starts a keeper must call [`serve`] when it is given this and the socket's path.
pub const CHILD_FLAG: &str = "--keep-browser";

const TICK: Duration = Duration::from_secs(1);
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);

/// How to start a keeper.
pub struct Keeper {
    pub program: PathBuf,
    /// In a private folder.
    pub socket: PathBuf,
}

impl Keeper {
    /// The keeper joins the browser's process group, so whatever ends the browser ends it too. Its socket is bound
    /// first, so that a client can connect at once.
    pub(crate) fn start(&self, pipe: OwnedFd, browser: &Process) -> io::Result<()> {
        let _ = std::fs::remove_file(&self.socket);
        let listener = OwnedFd::from(std::os::unix::net::UnixListener::bind(&self.socket)?);
        let mut command = Command::new(&self.program);
        command.arg0("browsed").arg(CHILD_FLAG).arg(&self.socket);
        command.stdin(listener).stdout(pipe).stderr(Stdio::null()).process_group(browser.id()).spawn().map(drop)
    }
}

/// Runs until the browser ends. While no client is connected, `gives_up` is asked each second with the time since the
/// last one left. The browser exits when the keeper does.
pub fn serve(gives_up: impl Fn(Duration) -> bool) -> io::Result<()> {
    let listener = std::os::unix::net::UnixListener::from(io::stdin().as_fd().try_clone_to_owned()?);
    let pipe = std::os::unix::net::UnixStream::from(io::stdout().as_fd().try_clone_to_owned()?);
    listener.set_nonblocking(true)?;
    pipe.set_nonblocking(true)?;
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let (from_browser, mut to_browser) = UnixStream::from_std(pipe)?.into_split();
        let (sender, mut calls) = queue::new();
        let router = Arc::new(Mutex::new(Router::new(sender)));
        let write = async {
            while let Some(batch) = calls.take().await {
                to_browser.write_all(&batch.concat()).await?;
            }
            Ok(())
        };
        tokio::select! {
            ended = pipe::read_parts(from_browser, |bytes, is_last| router.lock().receive(bytes, is_last)) => ended,
            ended = write => ended,
            ended = accept(UnixListener::from_std(listener)?, &router, gives_up) => ended,
        }
    })
}

async fn accept(
    listener: UnixListener,
    router: &Arc<Mutex<Router>>,
    gives_up: impl Fn(Duration) -> bool,
) -> io::Result<()> {
    let mut last_client = Instant::now();
    loop {
        match tokio::time::timeout(TICK, listener.accept()).await {
            Ok(Ok((stream, _)))
                if stream.peer_cred().is_ok_and(|peer| peer.uid() == rustix::process::geteuid().as_raw()) =>
            {
                tokio::spawn(serve_client(stream, router.clone()));
            }
            Ok(Ok(_)) => {}
            // Most likely there are no file descriptors left, which may pass.
            Ok(Err(_)) => tokio::time::sleep(TICK).await,
            Err(_) if router.lock().has_clients() => last_client = Instant::now(),
            Err(_) if gives_up(last_client.elapsed()) => return Ok(()),
            Err(_) => {}
        }
    }
}

async fn serve_client(stream: UnixStream, router: Arc<Mutex<Router>>) {
    let largest = Some(limits::TREE_BYTES);
    let config = WebSocketConfig::default().max_message_size(largest).max_frame_size(largest);
    let handshake = tokio_tungstenite::accept_async_with_config(stream, Some(config));
    let Ok(Ok(socket)) = tokio::time::timeout(HANDSHAKE_TIMEOUT, handshake).await else { return };
    let (mut writer, mut reader) = socket.split();
    let (sender, mut parts) = queue::new();
    let (client, is_ready) = router.lock().connect(sender);
    let read = async {
        is_ready.await.ok()?;
        loop {
            if let Message::Text(call) = reader.next().await?.ok()? {
                router.lock().call(client, &call).ok()?;
            }
        }
    };
    let write = async {
        loop {
            for Part { bytes, is_first, is_last } in parts.take().await? {
                let kind = OpCode::Data(if is_first { Data::Text } else { Data::Continue });
                writer.feed(Message::Frame(Frame::message(bytes, kind, is_last))).await.ok()?;
            }
            writer.flush().await.ok()?;
        }
    };
    let _: Option<()> = tokio::select! { ended = read => ended, ended = write => ended };
    router.lock().disconnect(client);
}
