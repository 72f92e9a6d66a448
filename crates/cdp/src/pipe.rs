//! The transport of `--remote-debugging-pipe`: JSON messages, each ended by a NUL.

use std::io;

use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, BufReader};
use tokio::sync::mpsc;

use crate::envelope::Outgoing;
use crate::transport::{MessageBuffer, READ_BUFFER};
use crate::{Connection, transport};

impl Connection {
    /// A reply of more than `limit` bytes fails its call.
    pub fn over_pipe(
        reader: impl AsyncRead + Unpin + Send + 'static,
        writer: impl AsyncWrite + Unpin + Send + 'static,
        limit: usize,
    ) -> Self {
        let (outgoing, queue) = mpsc::unbounded_channel();
        let connection = Self::new(outgoing);
        transport::spawn(&connection, transport::write_all(writer, queue, encode));
        transport::spawn(&connection, read_all(reader, connection.clone(), limit));
        connection
    }
}

fn encode(message: Outgoing, out: &mut Vec<u8>) -> io::Result<()> {
    if let Outgoing::Call(text) = message {
        out.extend(text);
        out.push(0);
    }
    Ok(())
}

async fn read_all(reader: impl AsyncRead + Unpin, connection: Connection, limit: usize) -> io::Result<()> {
    let mut message = MessageBuffer::default();
    let collect = |bytes: &[u8], is_last| {
        if !message.too_large {
            message.bytes.extend(bytes);
            if message.bytes.len() > limit {
                message.discard_rest();
            }
        }
        if is_last {
            connection.deliver(message.finish());
        }
    };
    read_parts(reader, collect).await
}

/// Hands `receive` the bytes of each message as they arrive, and whether they are its last.
pub(crate) async fn read_parts(reader: impl AsyncRead + Unpin, mut receive: impl FnMut(&[u8], bool)) -> io::Result<()> {
    let mut reader = BufReader::with_capacity(READ_BUFFER, reader);
    loop {
        let available = reader.fill_buf().await?;
        if available.is_empty() {
            return Ok(());
        }
        let end = memchr::memchr(0, available);
        let length = end.unwrap_or(available.len());
        receive(&available[..length], end.is_some());
        reader.consume(length + usize::from(end.is_some()));
    }
}
