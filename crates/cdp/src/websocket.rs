//! The websocket transport.
//!
//! tungstenite does the handshake and the frame headers, but payloads are read here. Its own reader keeps a buffer as
//! large as the largest tree so far, and answers a message over its limit by ending the connection for everybody.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, Cursor};
use std::path::Path;

use browse_protocol::Secret;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, BufReader};
use tokio::net::UnixStream;
use tokio::sync::mpsc;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Error;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::http::{self, HeaderName, HeaderValue};
use tokio_tungstenite::tungstenite::protocol::frame::coding::{Control, Data, OpCode};
use tokio_tungstenite::tungstenite::protocol::frame::{Frame, FrameHeader};

use crate::envelope::Outgoing;
use crate::transport::{HEAD, MessageBuffer, READ_BUFFER};
use crate::{Connection, transport};

/// The most that a control frame may carry.
const CONTROL_BYTES: u64 = 125;

impl Connection {
    /// Dials `url` directly, whatever proxy the environment names. A reply of more than `limit` bytes fails its call.
    pub async fn over_websocket(url: &str, headers: &[(String, Secret)], limit: usize) -> io::Result<Self> {
        let handshake = async {
            let mut request = url.into_client_request()?;
            for (name, value) in headers {
                let name = HeaderName::try_from(name).map_err(http::Error::from)?;
                request.headers_mut().insert(name, HeaderValue::try_from(value.expose()).map_err(http::Error::from)?);
            }
            let no_delay = true;
            tokio_tungstenite::connect_async_with_config(request, None, no_delay).await
        };
        let (socket, _) = handshake.await.map_err(|error| match error {
            Error::Io(error) => error,
            // Its text would repeat the address, which may hold a credential.
            Error::Url(_) => io::Error::other("the websocket address is not usable"),
            other => io::Error::other(other),
        })?;
        Ok(Self::after_handshake(socket, limit))
    }

    /// Connects to the websocket that a [keeper](crate::keeper) serves at `socket`.
    pub async fn through_keeper(socket: &Path, limit: usize) -> io::Result<Self> {
        let handshake = tokio_tungstenite::client_async("ws://localhost/", UnixStream::connect(socket).await?);
        Ok(Self::after_handshake(handshake.await.map_err(io::Error::other)?.0, limit))
    }

    fn after_handshake<S: AsyncRead + AsyncWrite + Unpin + Send + 'static>(
        socket: WebSocketStream<S>,
        limit: usize,
    ) -> Self {
        // A browser says nothing until it is called, so no message is left behind in the handshake's buffer.
        let (reader, writer) = tokio::io::split(socket.into_inner());
        let (outgoing, queue) = mpsc::unbounded_channel();
        let connection = Self::new(outgoing.clone());
        transport::spawn(&connection, transport::write_all(writer, queue, encode));
        transport::spawn(&connection, read_all(reader, connection.clone(), outgoing, limit));
        connection
    }
}

/// The HTTP status with which a server refused the handshake, if that is why dialling failed.
pub(crate) fn refusal_status(error: &io::Error) -> Option<u16> {
    match error.get_ref()?.downcast_ref()? {
        Error::Http(response) => Some(response.status().as_u16()),
        _ => None,
    }
}

fn encode(message: Outgoing, out: &mut Vec<u8>) -> io::Result<()> {
    let mut frame = match message {
        Outgoing::Call(text) => Frame::message(text, OpCode::Data(Data::Text), true),
        Outgoing::Pong(payload) => Frame::pong(payload),
    };
    frame.header_mut().mask = Some((RandomState::new().hash_one(()) as u32).to_ne_bytes());
    frame.format(out).map_err(io::Error::other)
}

async fn read_all(
    reader: impl AsyncRead + Unpin,
    connection: Connection,
    outgoing: mpsc::UnboundedSender<Outgoing>,
    limit: usize,
) -> io::Result<()> {
    let mut reader = BufReader::with_capacity(READ_BUFFER, reader);
    let mut message = MessageBuffer::default();
    loop {
        let (header, length) = read_header(&mut reader).await?;
        match header.opcode {
            OpCode::Data(_) => {
                let fits = !message.too_large && length <= limit.saturating_sub(message.bytes.len()) as u64;
                let kept = if fits { length } else { length.min(HEAD as u64) };
                append(&mut reader, kept, &mut message.bytes).await?;
                if !fits {
                    message.discard_rest();
                    tokio::io::copy_buf(&mut (&mut reader).take(length - kept), &mut tokio::io::sink()).await?;
                }
                if header.is_final {
                    connection.deliver(message.finish());
                }
            }
            OpCode::Control(kind @ (Control::Ping | Control::Pong)) if length <= CONTROL_BYTES => {
                let mut payload = Vec::new();
                append(&mut reader, length, &mut payload).await?;
                if kind == Control::Ping {
                    let _ = outgoing.send(Outgoing::Pong(payload));
                }
            }
            OpCode::Control(_) => return Ok(()),
        }
    }
}

async fn read_header(reader: &mut (impl AsyncRead + Unpin)) -> io::Result<(FrameHeader, u64)> {
    let mut bytes = Vec::with_capacity(10);
    loop {
        bytes.push(reader.read_u8().await?);
        if let Some(header) = FrameHeader::parse(&mut Cursor::new(&bytes)).map_err(io::Error::other)? {
            return Ok(header);
        }
    }
}

async fn append(reader: &mut (impl AsyncRead + Unpin), length: u64, to: &mut Vec<u8>) -> io::Result<()> {
    to.try_reserve(usize::try_from(length).map_err(io::Error::other)?)?;
    let mut payload = reader.take(length);
    while payload.limit() > 0 {
        if payload.read_buf(to).await? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    Ok(())
}
