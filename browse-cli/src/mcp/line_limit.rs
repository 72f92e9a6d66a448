//! A reader that fails on an endless line, which the transport would otherwise buffer without limit.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, ReadBuf};

pub struct LineLimit<R> {
    reader: R,
    max_bytes: usize,
    line_bytes: usize,
}

impl<R> LineLimit<R> {
    pub fn new(reader: R, max_bytes: usize) -> Self {
        Self { reader, max_bytes, line_bytes: 0 }
    }
}

impl<R: AsyncRead + Unpin> AsyncRead for LineLimit<R> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        if self.line_bytes > self.max_bytes {
            let message = format!("a message is over the limit of {} bytes; send less at once", self.max_bytes);
            // The transport ends on an error without showing it.
            let _ = io::Write::write_all(&mut io::stderr(), format!("{}\n", crate::invalid(&message)).as_bytes());
            return Poll::Ready(Err(io::Error::other(message)));
        }
        let before = buffer.filled().len();
        ready!(Pin::new(&mut self.reader).poll_read(context, buffer))?;
        let read = &buffer.filled()[before..];
        self.line_bytes = read.iter().rev().position(|byte| *byte == b'\n').unwrap_or(self.line_bytes + read.len());
        Poll::Ready(Ok(()))
    }
}
