//! The connection against a scripted peer, for what Chrome will not do on demand.

use std::sync::Arc;

use browse_cdp::{CdpError, Connection, RemoteKind};
use futures_util::{SinkExt, StreamExt};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::io::{AsyncWriteExt, DuplexStream};
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::frame::Frame;
use tokio_tungstenite::tungstenite::protocol::frame::coding::{Data, OpCode};

const LIMIT: usize = 1000;

struct Peer(DuplexStream);

impl Peer {
    /// Its messages arrive a few bytes at a time.
    fn new() -> (Connection, Self) {
        let (replies, peer) = tokio::io::duplex(7);
        (Connection::over_pipe(replies, tokio::io::sink(), LIMIT), Self(peer))
    }

    async fn say(&mut self, message: impl ToString) {
        self.0.write_all(format!("{}\0", message.to_string()).as_bytes()).await.unwrap();
    }
}

#[tokio::test]
async fn a_bad_or_oversized_reply_fails_its_own_call_only() {
    let (connection, mut peer) = Peer::new();
    let [broken, large, refused, good] = [(); 4].map(|()| connection.root().call("Any.thing", Value::Null));
    peer.say(r#"{"id":1,"result":{"#).await;
    peer.say(json!({ "id": 2, "result": { "text": "x".repeat(LIMIT) } })).await;
    peer.say(json!({ "id": 3, "error": { "code": -32000, "message": "No" } })).await;
    peer.say(r#"{"id":4,"result":{"a": "\ud83d"}}"#).await;
    assert!(matches!(broken.await, Err(CdpError::Malformed(_))));
    assert_eq!(large.await.unwrap_err(), CdpError::TooLarge);
    assert_eq!(
        refused.await.unwrap_err(),
        CdpError::Remote { code: -32000, kind: RemoteKind::Other, message: "No".into() }
    );
    assert_eq!(good.await.unwrap().bytes(), br#"{"a": "\ud83d"}"#);
}

#[tokio::test]
async fn calls_fail_with_their_session_its_parent_or_the_connection() {
    let (connection, mut peer) = Peer::new();
    let call = |session| connection.channel(session).call("Any.thing", Value::Null);
    let [tab, frame, crashed, other] = ["tab", "frame", "crashed", "other"].map(call);
    peer.say(json!({ "method": "Target.attachedToTarget", "params": { "sessionId": "frame" }, "sessionId": "tab" }))
        .await;
    peer.say(json!({ "method": "Target.detachedFromTarget", "params": { "sessionId": "tab" } })).await;
    peer.say(json!({ "method": "Inspector.targetCrashed", "sessionId": "crashed" })).await;
    for ended in [tab.await, frame.await, crashed.await, call("crashed").await] {
        assert_eq!(ended.unwrap_err(), CdpError::Detached);
    }
    drop(peer);
    assert_eq!(other.await.unwrap_err(), CdpError::Closed);
    assert_eq!(call("other").await.unwrap_err(), CdpError::Closed);
}

#[tokio::test]
async fn a_listener_runs_before_later_replies_and_may_remove_itself() {
    let (connection, mut peer) = Peer::new();
    let (heard, guard) = (Arc::new(Mutex::new(Vec::new())), Arc::new(Mutex::new(None)));
    let reply = connection.root().call("Any.thing", Value::Null);
    let (root, own_guard, hear) = (connection.root(), guard.clone(), heard.clone());
    *guard.lock() = Some(connection.root().listen(move |event| {
        hear.lock().push(event.method.clone());
        drop((root.call("Any.thing", Value::Null), root.listen(|_| ()), own_guard.lock().take()));
    }));
    for message in [json!({ "method": "First" }), json!({ "method": "Second" }), json!({ "id": 1, "result": {} })] {
        peer.say(message).await;
    }
    reply.await.unwrap();
    assert_eq!(*heard.lock(), ["First"]);
}

#[tokio::test]
async fn a_websocket_takes_fragments_and_pings_and_outlives_an_oversized_reply() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = format!("ws://{}", listener.local_addr().unwrap());
    let accept = async { tokio_tungstenite::accept_async(listener.accept().await.unwrap().0).await.unwrap() };
    let (connection, mut peer) = tokio::join!(Connection::over_websocket(&address, &[], LIMIT), accept);
    let connection = connection.unwrap();
    let [large, split] = ["A.a", "B.b"].map(|method| connection.channel("S").call(method, json!({ "x": "é" })));
    let first = peer.next().await.unwrap().unwrap();
    assert_eq!(first.to_text().unwrap(), r#"{"id":1,"method":"A.a","params":{"x":"é"},"sessionId":"S"}"#);
    peer.next().await;

    let fragment = |text: &'static str, kind, last| Message::Frame(Frame::message(text, OpCode::Data(kind), last));
    for message in [
        json!({ "id": 1, "result": { "text": "x".repeat(100_000) } }).to_string().into(),
        fragment(r#"{"id":2,"res"#, Data::Text, false),
        Message::Ping("there?".into()),
        fragment(r#"ult":{"a":1}}"#, Data::Continue, true),
    ] {
        peer.send(message).await.unwrap();
    }
    assert_eq!(large.await.unwrap_err(), CdpError::TooLarge);
    assert_eq!(split.await.unwrap().bytes(), br#"{"a":1}"#);
    assert_eq!(peer.next().await.unwrap().unwrap(), Message::Pong("there?".into()));
    peer.close(None).await.unwrap();
    connection.closed().await;
}

#[tokio::test]
async fn an_idle_connection_keeps_calling_and_counts_none_of_it() {
    use tokio::io::{AsyncBufReadExt, BufReader};
    let ((replies, _peer), (calls, heard)) = (tokio::io::duplex(LIMIT), tokio::io::duplex(LIMIT));
    let connection = Connection::over_pipe(replies, calls, LIMIT);
    connection.keep_alive(std::time::Duration::from_millis(5));
    let mut heard = BufReader::new(heard).split(0);
    for _ in 0..3 {
        let call: Value = serde_json::from_slice(&heard.next_segment().await.unwrap().unwrap()).unwrap();
        assert_eq!(call["method"], "Browser.getVersion");
    }
    assert_eq!(connection.calls(), 0);
}
