//! A DevTools client that shares no code with the product's, and a browser that the product did not start.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{self, WebSocket};

use crate::{PATIENCE, eventually};

trait Stream: Read + Write + Send {}
impl<T: Read + Write + Send> Stream for T {}

pub struct Cdp {
    socket: WebSocket<Box<dyn Stream>>,
    calls: u64,
    session: Option<String>,
}

impl Cdp {
    pub fn connect(address: &str) -> Self {
        let stream =
            TcpStream::connect(address.split('/').nth(2).expect("a ws:// address")).expect("the browser listens");
        stream.set_read_timeout(Some(PATIENCE)).expect("a timeout can be set");
        Self::over(address, Box::new(stream))
    }

    pub fn through_keeper(socket: &Path) -> Self {
        let stream = UnixStream::connect(socket).expect("the keeper listens");
        stream.set_read_timeout(Some(PATIENCE)).expect("a timeout can be set");
        Self::over("ws://localhost/", Box::new(stream))
    }

    fn over(address: &str, stream: Box<dyn Stream>) -> Self {
        let unlimited = WebSocketConfig::default().max_frame_size(None).max_message_size(None);
        let (socket, _) = tungstenite::client::client_with_config(address, stream, Some(unlimited))
            .unwrap_or_else(|cause| panic!("{cause}"));
        Self { socket, calls: 0, session: None }
    }

    /// The addresses of the browser's tabs.
    pub fn tabs(&mut self) -> Vec<String> {
        self.pages().iter().filter_map(|page| page["url"].as_str().map(str::to_owned)).collect()
    }

    /// Sends later calls to the tab whose address holds `part`.
    #[must_use]
    pub fn tab(mut self, part: &str) -> Self {
        let pages = self.pages();
        let page = pages.iter().find(|page| page["url"].as_str().is_some_and(|url| url.contains(part)));
        let page = page.unwrap_or_else(|| panic!("no tab at {part} among {pages:?}"));
        let attached = self.call("Target.attachToTarget", json!({ "targetId": page["targetId"], "flatten": true }));
        Self { session: attached["sessionId"].as_str().map(str::to_owned), ..self }
    }

    fn pages(&mut self) -> Vec<Value> {
        let targets = self.call("Target.getTargets", json!({}));
        targets["targetInfos"]
            .as_array()
            .into_iter()
            .flatten()
            .filter(|target| target["type"] == "page")
            .cloned()
            .collect()
    }

    pub fn call(&mut self, method: &str, params: Value) -> Value {
        serde_json::from_str(&self.raw(method, params)).expect("a JSON result")
    }

    /// The reply's `result` member as it arrived.
    pub fn raw(&mut self, method: &str, params: Value) -> String {
        self.send(method, params);
        let start = format!(r#"{{"id":{},"#, self.calls);
        let end = self.session.as_ref().map_or("}".into(), |session| format!(r#","sessionId":"{session}"}}"#));
        loop {
            let message = self.socket.read().expect("a reply");
            if let Some(reply) = message.to_text().expect("text").strip_prefix(&start) {
                let result = reply.strip_prefix(r#""result":"#).and_then(|rest| rest.strip_suffix(&end));
                return result.unwrap_or_else(|| panic!("{method} failed: {reply}")).to_owned();
            }
        }
    }

    /// For a call that is never answered, such as `Page.crash`.
    pub fn send(&mut self, method: &str, params: Value) {
        self.calls += 1;
        let mut call = json!({ "id": self.calls, "method": method, "params": params });
        if let Some(session) = &self.session {
            call["sessionId"] = session.as_str().into();
        }
        self.socket.send(call.to_string().into()).expect("the call is sent");
    }
}

/// A headless browser with one tab, as a user might have started it.
pub struct OtherBrowser {
    child: Child,
    profile: TempDir,
    pub port: u16,
    /// Its websocket.
    pub address: String,
}

impl OtherBrowser {
    pub fn start(url: &str) -> Self {
        let profile = tempfile::Builder::new().prefix("browse-other-").tempdir().expect("a temporary folder");
        // For `chrome://discards`.
        std::fs::write(profile.path().join("Local State"), r#"{"internal_only_uis_enabled":true}"#).expect("a file");
        let mut command = Command::new(Self::executable());
        command.args(["--headless", "--disable-gpu", "--no-first-run", "--remote-debugging-port=0"]);
        // It reaches nothing but loopback.
        command
            .args(["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"]);
        // A page then has the same built-ins as in a browser that the product launches.
        command.arg("--enable-features=WebMCP");
        command.args(["--password-store=basic", "--use-mock-keychain"]);
        command.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        command.arg(format!("--user-data-dir={}", profile.path().display())).arg(url);
        let child = command.stdout(Stdio::null()).stderr(Stdio::null()).process_group(0).spawn().expect("it starts");
        let mut browser = Self { child, profile, port: 0, address: String::new() };
        eventually("the other browser listened", || {
            let file = std::fs::read_to_string(browser.profile().join("DevToolsActivePort")).unwrap_or_default();
            let Some((port, path)) = file.split_once('\n') else { return false };
            (browser.port, browser.address) = (port.parse().expect("a port"), format!("ws://127.0.0.1:{port}{path}"));
            true
        });
        eventually("its tab opened", || browser.cdp().tabs() == [url]);
        browser
    }

    /// The browser that the product would launch.
    pub fn executable() -> std::path::PathBuf {
        let path: Vec<_> = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
        let wanted = std::env::var_os("CAVEMAN_BROWSE_CHROME");
        browse_cdp::find_browser(wanted.as_ref().map(Path::new), &path).expect("the tests need a browser")
    }

    /// Has it write its profile and exit. The profile lasts until this is dropped.
    pub fn quit(&mut self) {
        let mut cdp = self.cdp();
        cdp.send("Browser.close", json!({}));
        eventually("the other browser exited", || self.child.try_wait().is_ok_and(|status| status.is_some()));
    }

    /// Discards the tab whose address holds `part`, as Chrome does to save memory.
    pub fn discard(&self, part: &str) {
        self.cdp().call("Target.createTarget", json!({ "url": "chrome://discards" }));
        let script = format!(
            "import('chrome://discards/discards.js').then(async (page) => {{
               const tabs = page.getOrCreateDetailsProvider(), {{ infos }} = await tabs.getTabDiscardsInfo();
               await tabs.discardById(infos.find((tab) => tab.tabUrl.includes({})).id, 1);
               return true;
             }})",
            json!(part)
        );
        let (mut page, script) = (self.cdp().tab("discards"), json!({ "expression": script, "awaitPromise": true }));
        eventually("it has loaded", || {
            page.call("Runtime.evaluate", json!({ "expression": "document.title" }))["result"]["value"] == "Discards"
        });
        assert_eq!(page.call("Runtime.evaluate", script)["result"]["value"], true);
    }

    pub fn profile(&self) -> &Path {
        self.profile.path()
    }

    pub fn cdp(&self) -> Cdp {
        Cdp::connect(&self.address)
    }
}

impl Drop for OtherBrowser {
    fn drop(&mut self) {
        let _ = rustix::process::kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        let _ = self.child.wait();
    }
}
