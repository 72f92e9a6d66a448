//! Attaches to a browser that somebody else runs.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use browse_protocol::{Error, Secret, limits};
use serde::Deserialize;
use serde_json::Value;
use tokio::time::timeout;

use crate::websocket::refusal_status;
use crate::{Address, Connection, unavailable};

const PORT_FILE: &str = "DevToolsActivePort";
const ENABLE: &str = "turn on remote debugging at chrome://inspect/#remote-debugging";
/// Some hosts end a connection after one minute without a call.
const KEEP_ALIVE: Duration = Duration::from_secs(20);
/// Chrome's status for a `Host` header that is neither an IP address nor localhost.
const HOST_REFUSED: u16 = 500;

/// What `--cdp` names.
#[derive(Clone, PartialEq, Eq)]
pub enum Endpoint {
    Address(Address),
    /// A profile folder, or the `DevToolsActivePort` file in it.
    Profile(PathBuf),
    /// The user's everyday browser.
    Auto,
}

impl Endpoint {
    pub fn parse(text: &Secret, headers: &[(String, Secret)]) -> Result<Self, Error> {
        match text.expose().trim() {
            "auto" => Ok(Self::Auto),
            path if path.starts_with('/') => Ok(Self::Profile(path.into())),
            address => Address::parse("--cdp", address, headers).map(Self::Address),
        }
    }

    /// A name that is safe to show.
    pub fn label(&self) -> String {
        match self {
            Self::Address(address) => address.label(),
            Self::Profile(path) => path.display().to_string(),
            Self::Auto => "auto".into(),
        }
    }

    /// Makes a single attempt and waits for it, because a user's own Chrome prompts for every connection.
    /// Also returns the websocket's address, if that holds no credential.
    pub async fn attach(&self, time_limit: Duration) -> Result<(Connection, Option<String>), Error> {
        let socket = match self {
            Self::Address(address) if address.url.scheme().starts_with("ws") => address.clone(),
            Self::Address(address) => discover(address, time_limit).await?,
            Self::Profile(path) => read_port_file(path).ok_or_else(|| {
                unavailable(format!("{} has no usable {PORT_FILE}; start that browser and {ENABLE}", path.display()))
            })?,
            Self::Auto => user_browsers().next().ok_or_else(|| {
                unavailable(format!("no everyday Chrome, Chromium or Edge accepts connections; start it and {ENABLE}"))
            })?,
        };
        Ok((connect(&socket, time_limit).await?, socket.public()))
    }
}

pub(crate) async fn connect(socket: &Address, time_limit: Duration) -> Result<Connection, Error> {
    let mut opened = None;
    let greet = async {
        let dial =
            async |to: &Address| Connection::over_websocket(to.url.as_str(), &to.headers, limits::TREE_BYTES).await;
        let connection = match (dial(socket).await, socket.with_numeric_host()) {
            (Err(cause), Some(renamed)) if refusal_status(&cause) == Some(HOST_REFUSED) => dial(&renamed).await,
            (connection, _) => connection,
        };
        let connection = opened.insert(connection.map_err(|cause| cause.to_string())?);
        connection.root().call("Browser.getVersion", Value::Null).await.map_err(|cause| cause.to_string())?;
        connection.keep_alive(KEEP_ALIVE);
        Ok::<_, String>(connection.clone())
    };
    let failure = match timeout(time_limit, greet).await {
        Ok(Ok(connection)) => return Ok(connection),
        Ok(Err(cause)) => unreachable_at(socket, &cause),
        Err(_) => unavailable(format!(
            "the browser at {} did not answer in {time_limit:.0?}; if it is asking whether to allow remote debugging, \
             allow it and try again",
            socket.label()
        )),
    };
    opened.inspect(Connection::close);
    Err(failure)
}

async fn discover(address: &Address, time_limit: Duration) -> Result<Address, Error> {
    #[derive(Default, Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Version {
        web_socket_debugger_url: Option<String>,
    }
    let ask = async |at: &Address| at.join("json/version").request::<Version>("GET", None, time_limit).await;
    let fetched = match (ask(address).await, address.with_numeric_host()) {
        (Ok((HOST_REFUSED, _)), Some(renamed)) => ask(&renamed).await,
        (fetched, _) => fetched,
    };
    let (status, version) = fetched.map_err(|cause| unreachable_at(address, &cause))?;
    let socket = match status {
        200 => version.web_socket_debugger_url.and_then(|advertised| address.websocket(&advertised)),
        // With debugging enabled at chrome://inspect, Chrome serves only the websocket and no HTTP endpoints.
        404 => user_browsers()
            .find(|browser| address.is_local() && browser.url.port() == address.url.port())
            .or_else(|| address.websocket("ws://localhost/devtools/browser")),
        _ => None,
    };
    socket.ok_or_else(|| unreachable_at(address, &format!("it answered with status {status} and named no websocket")))
}

fn unreachable_at(address: &Address, cause: &str) -> Error {
    unavailable(format!(
        "no browser could be attached to at {}: {cause}; check the address and its credentials, and that the \
         browser runs with --remote-debugging-port",
        address.label()
    ))
}

/// The file has the port on its first line and the websocket's path on the second.
fn read_port_file(path: &Path) -> Option<Address> {
    let file =
        Some(if path.is_dir() { path.join(PORT_FILE) } else { path.to_owned() }).filter(|file| file.is_file())?;
    let mut text = String::new();
    File::open(file).ok()?.take(1024).read_to_string(&mut text).ok()?;
    let (port, path) = text.trim().split_once('\n')?;
    let (port, path) = (port.trim().parse::<u16>().ok()?, path.strip_prefix('/')?);
    Address::parse("--cdp", &format!("ws://127.0.0.1:{port}/{path}"), &[]).ok()
}

/// The most recently started comes first, since a browser that has exited leaves its file behind.
fn user_browsers() -> impl Iterator<Item = Address> {
    let home = std::env::home_dir().unwrap_or_default();
    let profiles = if cfg!(target_os = "macos") {
        let support = home.join("Library/Application Support");
        ["Google/Chrome", "Google/Chrome Beta", "Chromium", "Microsoft Edge"].map(|name| support.join(name)).to_vec()
    } else {
        let config = std::env::var_os("XDG_CONFIG_HOME").map_or_else(|| home.join(".config"), PathBuf::from);
        let native =
            ["google-chrome", "google-chrome-beta", "chromium", "microsoft-edge"].map(|name| config.join(name));
        native.into_iter().chain([home.join("snap/chromium/common/chromium")]).collect()
    };
    let mut files: Vec<_> = profiles.into_iter().map(|profile| profile.join(PORT_FILE)).collect();
    files.sort_by_cached_key(|file| file.metadata().and_then(|file| file.modified()).ok());
    files.into_iter().rev().filter_map(|file| read_port_file(&file))
}
