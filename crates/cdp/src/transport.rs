//! What the websocket and the pipe share: a writer task, and buffering of incoming messages under a size limit.

use std::io;

use tokio::io::{AsyncWrite, AsyncWriteExt};
use tokio::sync::mpsc;

use crate::envelope::{self, Message, Outgoing};
use crate::{CdpError, Connection};

pub(crate) const READ_BUFFER: usize = 256 * 1024;
/// Enough of a message to tell which call it answers.
pub(crate) const HEAD: usize = 64;

/// One message as it arrives. Each has an allocation of its own, so a large tree's memory goes when the tree does.
#[derive(Default)]
pub(crate) struct MessageBuffer {
    pub bytes: Vec<u8>,
    /// When set, `bytes` holds only the start. The rest is skipped, and the connection lives on.
    pub too_large: bool,
}

impl MessageBuffer {
    pub fn discard_rest(&mut self) {
        self.too_large = true;
        self.bytes.truncate(HEAD);
        self.bytes.shrink_to_fit();
    }

    pub fn finish(&mut self) -> Message {
        match std::mem::take(self) {
            Self { bytes, too_large: true } => envelope::failed(&bytes, CdpError::TooLarge),
            Self { bytes, too_large: false } => envelope::open(bytes),
        }
    }
}

/// Runs `task` until it ends or the connection closes; either ends the other.
pub(crate) fn spawn(connection: &Connection, task: impl Future<Output = io::Result<()>> + Send + 'static) {
    let connection = connection.clone();
    tokio::spawn(async move {
        tokio::select! {
            _ = task => connection.close(),
            () = connection.closed() => {}
        }
    });
}

/// Calls that are made together go out in one write.
pub(crate) async fn write_all(
    mut writer: impl AsyncWrite + Unpin,
    mut queue: mpsc::UnboundedReceiver<Outgoing>,
    encode: fn(Outgoing, &mut Vec<u8>) -> io::Result<()>,
) -> io::Result<()> {
    let mut batch = Vec::new();
    while queue.recv_many(&mut batch, 256).await > 0 {
        let mut bytes = Vec::new();
        batch.drain(..).try_for_each(|message| encode(message, &mut bytes))?;
        writer.write_all(&bytes).await?;
        writer.flush().await?;
    }
    Ok(())
}
