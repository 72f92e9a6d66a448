//! Stands between the product and a browser's debugging port, to look at connections, refuse, alter or cut them.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use tokio_tungstenite::tungstenite::WebSocket;
use tokio_tungstenite::tungstenite::protocol::Role;

type Edit = Arc<dyn Fn(&str) -> String + Send + Sync>;

pub struct Relay {
    pub port: u16,
    open: Arc<Mutex<Vec<TcpStream>>>,
}

impl Relay {
    /// `judge` sees the head of each connection's request. It returns a status to refuse it with, or `None`.
    pub fn to(upstream: u16, judge: impl Fn(&str) -> Option<u16> + Send + 'static) -> Self {
        Self::start(upstream, judge, None)
    }

    /// Passes on what `edit` makes of each call, once it returns.
    pub fn editing(upstream: u16, edit: impl Fn(&str) -> String + Send + Sync + 'static) -> Self {
        Self::start(upstream, |_| None, Some(Arc::new(edit)))
    }

    fn start(upstream: u16, judge: impl Fn(&str) -> Option<u16> + Send + 'static, edit: Option<Edit>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a free port");
        let relay = Self { port: listener.local_addr().expect("an address").port(), open: Arc::default() };
        let open = relay.open.clone();
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                open.lock().unwrap().extend(client.try_clone());
                let _ = pass_on(client, upstream, &judge, edit.clone());
            }
        });
        relay
    }

    pub fn cut(&self) {
        for client in self.open.lock().unwrap().drain(..) {
            let _ = client.shutdown(Shutdown::Both);
        }
    }
}

fn pass_on(
    mut client: TcpStream,
    upstream: u16,
    judge: &impl Fn(&str) -> Option<u16>,
    edit: Option<Edit>,
) -> io::Result<()> {
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        let mut byte = [0];
        client.read_exact(&mut byte)?;
        head.extend(byte);
    }
    if let Some(status) = judge(&String::from_utf8_lossy(&head)) {
        return write!(client, "HTTP/1.1 {status} No\r\nContent-Length: 0\r\nConnection: close\r\n\r\n");
    }
    let mut server = TcpStream::connect(("127.0.0.1", upstream))?;
    server.write_all(&head)?;
    let edit = edit.filter(|_| head.starts_with(b"GET /devtools"));
    for (mut from, mut to, edit) in [(client.try_clone()?, server.try_clone()?, edit), (server, client, None)] {
        to.set_nodelay(true)?;
        std::thread::spawn(move || {
            let _ = match edit {
                Some(edit) => edit_frames(from, &mut to, edit),
                None => io::copy(&mut from, &mut to).ok().map(drop),
            };
            to.shutdown(Shutdown::Both)
        });
    }
    Ok(())
}

fn edit_frames(from: TcpStream, to: &mut TcpStream, edit: Edit) -> Option<()> {
    let mut calls = WebSocket::from_raw_socket(from, Role::Server, None);
    let mut edited = WebSocket::from_raw_socket(to, Role::Client, None);
    loop {
        edited.send(edit(calls.read().ok()?.to_text().ok()?).into()).ok()?;
    }
}
