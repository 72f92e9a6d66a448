//! Shares one pipe among several clients, so that each sees what a connection of its own would show.
//!
//! Each client works through a session on the browser target, which is added to its calls and taken off the answers.
//! Detaching that session undoes all that the client had set up. Calls are renumbered, since Chrome's reply to a call
//! on a session that has ended names no session.

use std::collections::HashMap;
use std::io;

use browse_protocol::limits;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::sync::oneshot;

use super::queue::Sender;
use super::sessions::{ClientId, Sessions};
use crate::connection::ID_RANGE;
use crate::envelope::{self, Message};
use crate::events::EventKind;
use crate::types::Attached;

/// A longer reply is passed on in parts as it arrives, so that the keeper adds neither delay nor memory.
const PART_BYTES: usize = 128 * 1024;
/// The end of a part is kept back, since it may turn out to name the session.
const TAIL_BYTES: usize = 128;

/// A message for a client, or a part of one.
pub(super) struct Part {
    pub bytes: Vec<u8>,
    pub is_first: bool,
    pub is_last: bool,
}

impl AsRef<[u8]> for Part {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Call<'a> {
    id: u64,
    method: &'a str,
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    params: Option<&'a RawValue>,
    #[serde(default, skip_serializing_if = "str::is_empty")]
    session_id: &'a str,
}

struct Client {
    parts: Sender<Part>,
    /// Its session on the browser target.
    root: String,
}

enum Pending {
    Root { client: ClientId, ready: oneshot::Sender<()> },
    Call { client: ClientId, id: u64, session: String },
}

/// What is known of the message that is arriving.
enum Arriving {
    Unknown,
    Reply(ClientId),
    Unwanted,
}

pub(super) struct Router {
    browser: Sender<Vec<u8>>,
    clients: HashMap<ClientId, Client>,
    sessions: Sessions,
    pending: HashMap<u64, Pending>,
    connections: ClientId,
    calls: u64,
    message: Vec<u8>,
    arriving: Arriving,
}

impl Router {
    pub fn new(browser: Sender<Vec<u8>>) -> Self {
        let (clients, sessions, pending, message) = Default::default();
        Self { browser, clients, sessions, pending, connections: 0, calls: 0, message, arriving: Arriving::Unknown }
    }

    pub fn has_clients(&self) -> bool {
        !self.clients.is_empty()
    }

    /// The client may call once the returned channel has fired.
    pub fn connect(&mut self, parts: Sender<Part>) -> (ClientId, oneshot::Receiver<()>) {
        self.connections += 1;
        let (client, (ready, is_ready)) = (self.connections, oneshot::channel());
        self.clients.insert(client, Client { parts, root: String::new() });
        if let Ok(id) = self.forward("", "Target.attachToBrowserTarget", None) {
            self.pending.insert(id, Pending::Root { client, ready });
        }
        (client, is_ready)
    }

    pub fn disconnect(&mut self, client: ClientId) {
        self.clients.remove(&client);
        self.detach_unneeded();
    }

    /// After an error, the client must be disconnected.
    pub fn call(&mut self, client: ClientId, text: &str) -> io::Result<()> {
        #[derive(Deserialize)]
        struct Hold {
            held: bool,
        }
        let mut call: Call = serde_json::from_str(text)?;
        let root = &self.clients.get(&client).ok_or(io::ErrorKind::NotConnected)?.root;
        let session = if call.session_id.is_empty() { root.clone() } else { call.session_id.to_owned() };
        if call.method == HOLD {
            let Hold { held } = serde_json::from_str(call.params.map_or("", RawValue::get))?;
            self.sessions.set_held(&session, held);
            self.detach_unneeded();
            // The browser gives the reply, because one of ours could land between the parts of another.
            (call.method, call.params) = ("Target.getTargetInfo", None);
        }
        let id = self.forward(&session, call.method, call.params)?;
        self.pending.insert(id, Pending::Call { client, id: call.id, session });
        Ok(())
    }

    /// Takes the next bytes of a message from the browser.
    pub fn receive(&mut self, bytes: &[u8], is_last: bool) {
        self.message.extend(bytes);
        if !is_last && self.message.len() < PART_BYTES {
            return;
        }
        let is_first = matches!(self.arriving, Arriving::Unknown);
        if is_first {
            self.arriving = self.identify(is_last);
        }
        match self.arriving {
            Arriving::Reply(client) => {
                let tail = if is_last { Vec::new() } else { self.message.split_off(self.message.len() - TAIL_BYTES) };
                let bytes = std::mem::replace(&mut self.message, tail);
                self.pass_on(client, Part { bytes, is_first, is_last });
            }
            Arriving::Unknown if is_last => {
                let event = std::mem::take(&mut self.message);
                self.on_event(event);
            }
            // An event names its session at its end.
            Arriving::Unknown => {}
            Arriving::Unwanted => self.message = Vec::new(),
        }
        if is_last {
            self.arriving = Arriving::Unknown;
        }
    }

    /// Gives a reply the number that its client chose.
    fn identify(&mut self, is_whole: bool) -> Arriving {
        let Some((number, rest)) = envelope::leading_id(&self.message) else {
            return if self.message.len() > limits::TREE_BYTES { Arriving::Unwanted } else { Arriving::Unknown };
        };
        let start = ..self.message.len() - rest.len();
        match self.pending.remove(&number) {
            Some(Pending::Call { client, id, .. }) => {
                self.message.splice(start, format!(r#"{{"id":{id}"#).into_bytes());
                return Arriving::Reply(client);
            }
            Some(Pending::Root { client, ready }) if is_whole => {
                if let Message::Reply { result: Ok(result), .. } = envelope::open(self.message.clone())
                    && let Ok(Attached { session_id }) = result.parse()
                {
                    self.sessions.add(session_id.clone(), client, "", "");
                    self.clients.entry(client).and_modify(|client| client.root = session_id);
                    let _ = ready.send(());
                    self.detach_unneeded();
                }
            }
            _ => {}
        }
        Arriving::Unwanted
    }

    fn on_event(&mut self, bytes: Vec<u8>) {
        let whole = |bytes| Part { bytes, is_first: true, is_last: true };
        let Some((_, id)) = envelope::split_session(&bytes) else {
            // Chrome could not read a call, and does not say whose it was.
            if bytes.starts_with(br#"{"error":"#) {
                self.clients.retain(|_, client| client.parts.send(whole(bytes.clone())).is_ok());
            }
            return;
        };
        let Some(client) = self.sessions.get(id).map(|session| session.client) else { return };
        let is_abandoned = !self.clients.contains_key(&client);
        if (is_abandoned || bytes.starts_with(br#"{"method":"Target."#))
            && let Message::Event { session, event } = envelope::open(bytes.clone())
        {
            let event = event.decode();
            self.track(client, &session, &event);
            if is_abandoned {
                self.stand_in(&session, &event);
            }
        }
        self.pass_on(client, whole(bytes));
    }

    fn track(&mut self, client: ClientId, session: &str, event: &EventKind) {
        match event {
            EventKind::AttachedToTarget(child) => {
                self.sessions.add(child.session_id.clone(), client, session, &child.target_info.target_id);
            }
            EventKind::DetachedFromTarget(child) => self.forget(&child.session_id),
            _ => {}
        }
    }

    /// Answers for a client that has gone, so that a held tab reaches no server and opens no other tab. Its new frames
    /// and workers stay paused.
    fn stand_in(&mut self, session: &str, event: &EventKind) {
        match event {
            EventKind::RequestPaused(paused) => {
                let refusal = json!({ "requestId": paused.request_id, "errorReason": "Aborted" });
                self.send(session, "Fetch.failRequest", &refusal);
            }
            EventKind::AttachedToTarget(child) if !self.sessions.is_in_held_tab(session) => {
                let tab = &child.target_info;
                if tab.opener_id.as_ref().is_some_and(|opener| self.sessions.holds_target(opener)) {
                    self.sessions.set_held(&child.session_id, true);
                    self.send(&child.session_id, "Fetch.enable", &json!({}));
                    self.send(session, "Target.closeTarget", &json!({ "targetId": tab.target_id }));
                }
                // Its opener's `window.open` blocks until then.
                self.send(&child.session_id, "Runtime.runIfWaitingForDebugger", &json!({}));
                self.detach_unneeded();
            }
            EventKind::DetachedFromTarget(_) => self.detach_unneeded(),
            _ => {}
        }
    }

    fn detach_unneeded(&mut self) {
        for (id, parent) in self.sessions.unneeded(|client| self.clients.contains_key(&client)) {
            self.send(&parent, "Target.detachFromTarget", &json!({ "sessionId": id }));
            self.forget(&id);
        }
    }

    /// The calls of a session that has ended may never be answered.
    fn forget(&mut self, id: &str) {
        let ended = self.sessions.remove(id);
        self.pending.retain(|_, call| !matches!(call, Pending::Call { session, .. } if ended.contains(session)));
    }

    fn pass_on(&mut self, id: ClientId, mut part: Part) {
        let Some(client) = self.clients.get(&id) else { return };
        if part.is_last
            && let Some((before, _)) = envelope::split_session(&part.bytes).filter(|(_, named)| *named == client.root)
        {
            part.bytes.truncate(before.len());
            part.bytes.push(b'}');
        }
        if client.parts.send(part).is_err() {
            self.disconnect(id);
        }
    }

    /// A call of the keeper's own, whose reply is dropped.
    fn send(&mut self, session: &str, method: &str, params: &Value) {
        let _ = self.forward(session, method, serde_json::value::to_raw_value(params).ok().as_deref());
    }

    fn forward(&mut self, session_id: &str, method: &str, params: Option<&RawValue>) -> io::Result<u64> {
        self.calls = self.calls % ID_RANGE + 1;
        let mut bytes = serde_json::to_vec(&Call { id: self.calls, method, params, session_id })?;
        bytes.push(0);
        self.browser.send(bytes).map(|()| self.calls)
    }
}

/// A call of the keeper's own, on a tab's session, with the parameter `held`. If the client goes away while the tab is
/// held, the session stays attached and each request that it intercepts fails. The same call on the same tab, from any
/// client, ends that. A keeper outlives an upgrade, so this must keep its meaning.
pub const HOLD: &str = "Keeper.hold";

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::keeper::queue::{self, Receiver};

    struct Bench {
        router: Router,
        browser: Receiver<Vec<u8>>,
    }

    impl Bench {
        fn new() -> Self {
            let (sender, browser) = queue::new();
            Self { router: Router::new(sender), browser }
        }

        fn connect(&mut self, root: &str) -> (ClientId, Receiver<Part>) {
            let (sender, parts) = queue::new();
            let (client, _ready) = self.router.connect(sender);
            let id = &self.calls()[0]["id"];
            self.says(&json!({ "id": id, "result": { "sessionId": root } }));
            (client, parts)
        }

        fn says(&mut self, message: &Value) {
            self.router.receive(message.to_string().as_bytes(), true);
        }

        fn attach(&mut self, parent: &str, session: &str, target: &str) {
            let params = json!({ "sessionId": session, "targetInfo": { "targetId": target } });
            self.says(&json!({ "method": "Target.attachedToTarget", "params": params, "sessionId": parent }));
        }

        fn calls(&mut self) -> Vec<Value> {
            let calls = self.browser.take().now_or_never().flatten().unwrap_or_default();
            calls.iter().map(|call| serde_json::from_slice(&call[..call.len() - 1]).unwrap()).collect()
        }

        fn detached(&mut self) -> Vec<Value> {
            let calls = self.calls().into_iter().filter(|call| call["method"] == "Target.detachFromTarget");
            calls.map(|call| call["params"]["sessionId"].clone()).collect()
        }
    }

    fn text(parts: &mut Receiver<Part>) -> String {
        let parts = parts.take().now_or_never().flatten().unwrap_or_default();
        String::from_utf8(parts.into_iter().flat_map(|part| part.bytes).collect()).unwrap()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..ProptestConfig::default() })]

        #[test]
        fn a_reply_arrives_as_on_a_connection_of_its_own(length in 0..3 * PART_BYTES, step in 1000..2 * PART_BYTES) {
            let mut bench = Bench::new();
            let ((_, mut others), (client, mut parts)) = (bench.connect("R1"), bench.connect("R2"));
            bench.router.call(client, r#"{"id":700,"method":"A.b"}"#).unwrap();
            let call = bench.calls().remove(0);
            prop_assert_eq!(&call["sessionId"], "R2");
            let result = format!(r#"{{"text":"{}"}}"#, "x".repeat(length));
            let reply = format!(r#"{{"id":{},"result":{result},"sessionId":"R2"}}"#, call["id"]);
            reply.as_bytes().chunks(step).for_each(|bytes| bench.router.receive(bytes, false));
            bench.router.receive(&[], true);
            prop_assert_eq!(text(&mut parts), format!(r#"{{"id":700,"result":{result}}}"#));
            prop_assert_eq!(text(&mut others), "");
        }
    }

    #[test]
    fn a_client_that_goes_leaves_only_its_held_tab_until_another_holds_it() {
        let mut bench = Bench::new();
        let (first, _parts) = bench.connect("R1");
        for (parent, session) in [("R1", "B1"), ("R1", "B2"), ("B1", "T1"), ("T1", "F1")] {
            bench.attach(parent, session, &format!("target of {session}"));
        }
        bench.router.call(first, r#"{"id":1,"method":"Keeper.hold","params":{"held":true},"sessionId":"T1"}"#).unwrap();
        bench.router.disconnect(first);
        assert_eq!(bench.detached(), ["B2"]);

        bench.says(&json!({ "method": "Fetch.requestPaused", "params": { "requestId": "7" }, "sessionId": "F1" }));
        assert_eq!(bench.calls()[0]["method"], "Fetch.failRequest");

        let (second, _parts) = bench.connect("R2");
        bench.attach("R2", "T2", "target of T1");
        bench
            .router
            .call(second, r#"{"id":1,"method":"Keeper.hold","params":{"held":false},"sessionId":"T2"}"#)
            .unwrap();
        assert_eq!(bench.detached(), ["B1"]);
    }
}
