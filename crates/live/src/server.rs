//! Serves the page and its socket on a loopback port. Each connection carries one request.

use std::io;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use browse_protocol::limits;
use parking_lot::Mutex;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::{AbortHandle, JoinHandle, JoinSet};
use tokio::time::{sleep, timeout};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::handshake::derive_accept_key;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};

use crate::gate::{Admission, Asked, Gate};
use crate::viewer::{self, Host, Socket};

const PAGE: &str = include_str!("../web/live.html");
const SCRIPT: &str = include_str!("../web/live.js");
/// A browser sends the cookies of every other server on this host too.
const HEAD_BYTES: usize = 64 << 10;
const MOST_HEADERS: usize = 100;
const REQUEST_TIME: Duration = Duration::from_secs(10);
const MOST_CONNECTIONS: usize = 32;

/// It closes when it is dropped.
pub struct LivePage {
    pub address: String,
    server: JoinHandle<()>,
    viewer: Arc<Mutex<Option<AbortHandle>>>,
}

impl LivePage {
    pub async fn open(host: Host) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let (gate, ticket) = Gate::new()?;
        let address = format!("http://{}/{ticket}", listener.local_addr()?);
        let viewer = Arc::default();
        Ok(Self { address, server: tokio::spawn(serve(listener, gate, host, Arc::clone(&viewer))), viewer })
    }

    pub fn has_viewer(&self) -> bool {
        self.viewer.lock().as_ref().is_some_and(|viewer| !viewer.is_finished())
    }

    /// Returns once the port is closed.
    pub async fn close(mut self) {
        self.server.abort();
        let _ = (&mut self.server).await;
    }
}

impl Drop for LivePage {
    fn drop(&mut self) {
        self.server.abort();
    }
}

/// A task set ends its tasks when it is dropped, so no connection outlives the server.
async fn serve(listener: TcpListener, gate: Gate, host: Host, viewer: Arc<Mutex<Option<AbortHandle>>>) {
    let (gate, host) = (Arc::new(Mutex::new(gate)), Arc::new(host));
    let (mut requests, mut viewers) = (JoinSet::new(), JoinSet::new());
    loop {
        tokio::select! {
            accepted = listener.accept(), if requests.len() < MOST_CONNECTIONS => match accepted {
                Ok((stream, _)) => drop(requests.spawn(timeout(REQUEST_TIME, answer(stream, gate.clone())))),
                // Descriptors may have run out.
                Err(_) => sleep(Duration::from_millis(100)).await,
            },
            Some(answered) = requests.join_next() => {
                if let Ok(Ok(Ok(Some(socket)))) = answered {
                    // A reload takes the place of the page before it.
                    viewers.shutdown().await;
                    *viewer.lock() = Some(viewers.spawn(viewer::serve(socket, host.clone())));
                }
            }
        }
    }
}

/// Returns the socket, if that is what was asked for and admitted.
async fn answer(mut stream: TcpStream, gate: Arc<Mutex<Gate>>) -> io::Result<Option<Socket>> {
    let mut head = Vec::new();
    while !head.windows(4).any(|end| end == b"\r\n\r\n") {
        if head.len() > HEAD_BYTES || stream.read_buf(&mut head).await? == 0 {
            return Ok(None);
        }
    }
    let mut headers = [httparse::EMPTY_HEADER; MOST_HEADERS];
    let mut request = httparse::Request::new(&mut headers);
    request.parse(&head).map_err(io::Error::other)?;
    let header = |name: &str| {
        let found = request.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name));
        found.map_or("", |header| str::from_utf8(header.value).unwrap_or("?"))
    };
    let is_socket = header("Upgrade").eq_ignore_ascii_case("websocket");
    let asked = Asked {
        method: request.method.unwrap_or_default(),
        path: request.path.unwrap_or_default(),
        host: header("Host"),
        origin: header("Origin"),
        is_socket,
        is_indirect: !header("Sec-Purpose").is_empty()
            || !is_socket && !["", "document"].contains(&header("Sec-Fetch-Dest")),
    };
    let (admission, key) = {
        let mut gate = gate.lock();
        (gate.admit(&asked), gate.key().to_owned())
    };
    let (status, kind, body) = match admission {
        Admission::Page => {
            ("200 OK", "text/html", format!("{PAGE}<script type=module nonce={key}>\n{SCRIPT}</script>\n"))
        }
        Admission::Refused(why) => ("403 Forbidden", "text/plain", format!("{why}\n")),
        Admission::Socket => {
            let accept = derive_accept_key(header("Sec-WebSocket-Key").as_bytes());
            let switch = "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket";
            stream.write_all(format!("{switch}\r\nSec-WebSocket-Accept: {accept}\r\n\r\n").as_bytes()).await?;
            stream.set_nodelay(true)?;
            // A pasted text grows as it is escaped.
            let most = Some(8 * limits::FILL_BYTES);
            let config = WebSocketConfig::default().max_message_size(most).max_frame_size(most);
            return Ok(Some(WebSocketStream::from_raw_socket(stream, Role::Server, Some(config)).await));
        }
    };
    let script = if admission == Admission::Page { format!("'nonce-{key}'") } else { "'none'".into() };
    let response = format!(
        "HTTP/1.1 {status}\r\nContent-Type: {kind}; charset=utf-8\r\nContent-Length: {}\r\nConnection: close\r\n\
         Cache-Control: no-store\r\nReferrer-Policy: no-referrer\r\nX-Content-Type-Options: nosniff\r\n\
         Cross-Origin-Opener-Policy: same-origin\r\nContent-Security-Policy: default-src 'none'; script-src {script}; \
         style-src 'unsafe-inline'; img-src data:; connect-src 'self'; frame-ancestors 'none'\r\n\r\n{body}",
        body.len()
    );
    stream.write_all(response.as_bytes()).await?;
    Ok(None)
}
