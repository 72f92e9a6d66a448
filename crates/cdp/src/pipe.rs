//! The transport of `--remote-debugging-pipe`: JSON messages, each ended by a NUL.

use std::io;

use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, BufReader};
use tokio::sync::mpsc;

use crate::Connection;
use crate::transport::{self, MessageBuffer, Outgoing, READ_BUFFER};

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
    let mut reader = BufReader::with_capacity(READ_BUFFER, reader);
    let mut message = MessageBuffer::default();
    loop {
        let available = reader.fill_buf().await?;
        if available.is_empty() {
            return Ok(());
        }
        let end = memchr::memchr(0, available);
        let length = end.unwrap_or(available.len());
        if !message.too_large {
            message.bytes.extend(&available[..length]);
            if message.bytes.len() > limit {
                message.discard_rest();
            }
        }
        reader.consume(length + usize::from(end.is_some()));
        if end.is_some() {
            connection.deliver(message.finish());
        }
    }
}
