//! An answer that comes in parts is waited for, or said to go on.

use std::net::TcpListener;
use std::thread;
use std::time::Duration;

use browse_tests::{Browse, Site, assert_has};
use tokio_tungstenite::tungstenite;

#[test]
fn a_reply_in_parts_on_a_quiet_socket_is_reported_whole() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    thread::spawn(move || {
        let mut socket = tungstenite::accept(listener.accept().unwrap().0).unwrap();
        while socket.read().is_ok() {
            for word in "Your parcel has left the depot and will come to your door on Thursday".split(' ') {
                socket.send(format!("{word} ").into()).ok();
                thread::sleep(Duration::from_millis(40));
            }
        }
    });
    let site = Site::new().page(
        "/",
        &format!(
            "<h1>Helpdesk</h1><button onclick='socket.send(1)'>Ask</button><p id=answer></p><script>
             const socket = new WebSocket('ws://127.0.0.1:{port}'); socket.onmessage = ({{data}}) => answer.append(data)</script>"
        ),
    );
    let browse = Browse::new();
    browse.ok(&[&site.url("/")]);
    browse.ok(&["wait", "--js", "socket.readyState == 1"]);
    assert_has(&browse.ok(&["click", "Ask"]), "on Thursday");
}
