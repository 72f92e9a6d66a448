//! One client's connection: the peer check, the handshake, its request and the answers.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use browse_protocol::wire::{self, Hello, VERSION, Welcome};
use browse_protocol::{Answer, Code, Command, Error, Request, limits};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;
use tokio::sync::{mpsc, watch};
use tokio::time::timeout;

use super::dispatch::dispatch;
use crate::log::log;
use crate::sessions::{Client, Registry};
use crate::system::FileIdentity;

/// For a client to send its request, and to take each answer.
const IO_TIMEOUT: Duration = Duration::from_secs(10);
const PROGRESS_BACKLOG: usize = 256;

/// What a connection was for, which decides whether the daemon stays.
pub enum Served {
    Nothing,
    Status,
    Command,
    Close(UnixStream),
    TakeOver,
}

pub async fn serve(mut stream: UnixStream, registry: Arc<Registry>, executable: Arc<FileIdentity>) -> Served {
    if !stream.peer_cred().is_ok_and(|peer| peer.uid() == rustix::process::geteuid().as_raw()) {
        log!("refused a connection from another user");
        return Served::Nothing;
    }
    let (reader, mut writer) = stream.split();
    let mut reader = BufReader::new(reader);
    let Ok(hello) = read::<Hello>(&mut reader).await else { return Served::Nothing };
    let accepted = hello.version == VERSION && !hello.take_over && !executable.is_replaced();
    // If this fails the client has given up, and has told its user that nothing was run.
    let welcomed = write(&mut writer, &Welcome { version: VERSION.into(), pid: std::process::id(), accepted }).await;
    if welcomed.is_err() || !accepted {
        return if hello.take_over && welcomed.is_ok() { Served::TakeOver } else { Served::Nothing };
    }
    let request = match read::<Request>(&mut reader).await {
        Ok(request) => request,
        Err(cause) => {
            let _ = write(&mut writer, &Answer::Done(Err(unreadable(&cause)))).await;
            return Served::Nothing;
        }
    };
    answer(&request, &registry, reader, writer).await;
    match request.command {
        Command::Close { .. } => Served::Close(stream),
        Command::Status => Served::Status,
        _ => Served::Command,
    }
}

/// Runs the request to its end even if the client goes away, so that no input is left half done.
async fn answer(
    request: &Request,
    registry: &Arc<Registry>,
    mut reader: impl AsyncRead + Unpin,
    mut writer: impl AsyncWrite + Unpin,
) {
    let (progress, mut lines) = mpsc::channel(PROGRESS_BACKLOG);
    let (disconnect, gone) = watch::channel(false);
    let run = async move { dispatch(registry, request, &Client { progress, gone }).await };
    let relay_progress = async {
        loop {
            tokio::select! {
                line = lines.recv() => match line {
                    Some(line) if !*disconnect.borrow() => {
                        disconnect.send_replace(write(&mut writer, &Answer::Progress(line)).await.is_err());
                    }
                    Some(_) => {}
                    None => return,
                },
                _ = reader.read_u8(), if !*disconnect.borrow() => drop(disconnect.send_replace(true)),
            }
        }
    };
    let (outcome, ()) = tokio::join!(run, relay_progress);
    let failure = outcome.as_ref().err().map(|error| error.code);
    if write(&mut writer, &Answer::from(outcome)).await.is_err_and(|cause| cause.kind() == io::ErrorKind::FileTooLarge)
    {
        let message = format!("the output is over {} MiB; ask for less of it", limits::REPLY_BYTES >> 20);
        let _ = write(&mut writer, &Answer::Done(Err(Error::new(Code::LimitExceeded, message)))).await;
    }
    if let Some(code) = failure {
        log!("a command failed with {}", code.as_str());
    }
}

fn unreadable(cause: &io::Error) -> Error {
    if cause.kind() == io::ErrorKind::FileTooLarge {
        return Error::new(Code::LimitExceeded, format!("{cause}; send less in one command"));
    }
    Error::new(Code::DaemonUnavailable, "the daemon could not read the request; install browse and browsed together")
}

async fn read<T: DeserializeOwned>(from: &mut (impl AsyncRead + Unpin)) -> io::Result<T> {
    let frame = async {
        let length = wire::body_length(from.read_u32().await?.to_be_bytes(), limits::REQUEST_BYTES)?;
        let mut body = vec![0; length];
        from.read_exact(&mut body).await?;
        Ok(serde_json::from_slice(&body)?)
    };
    timeout(IO_TIMEOUT, frame).await?
}

async fn write(to: &mut (impl AsyncWrite + Unpin), message: &impl Serialize) -> io::Result<()> {
    let mut frame = Vec::new();
    wire::encode(message, limits::REPLY_BYTES, &mut frame)?;
    timeout(IO_TIMEOUT, to.write_all(&frame)).await?
}
