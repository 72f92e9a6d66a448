//! Stands between the product and a browser's debugging port, to look at connections, refuse them or cut them.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

pub struct Relay {
    pub port: u16,
    open: Arc<Mutex<Vec<TcpStream>>>,
}

impl Relay {
    /// `judge` sees the head of each connection's request. It returns a status to refuse it with, or `None`.
    pub fn to(upstream: u16, judge: impl Fn(&str) -> Option<u16> + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a free port");
        let relay = Self { port: listener.local_addr().expect("an address").port(), open: Arc::default() };
        let open = relay.open.clone();
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                open.lock().unwrap().extend(client.try_clone());
                let _ = pass_on(client, upstream, &judge);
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

fn pass_on(mut client: TcpStream, upstream: u16, judge: &impl Fn(&str) -> Option<u16>) -> io::Result<()> {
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
    for (mut from, mut to) in [(client.try_clone()?, server.try_clone()?), (server, client)] {
        to.set_nodelay(true)?;
        std::thread::spawn(move || (io::copy(&mut from, &mut to), to.shutdown(Shutdown::Both)));
    }
    Ok(())
}
