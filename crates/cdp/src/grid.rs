//! Borrows a browser from a Selenium Grid.

use std::time::Duration;

use browse_protocol::Error;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Address, Connection, endpoint, flags, unavailable};

const SHORT_REQUEST: Duration = Duration::from_secs(5);

#[derive(Default, Deserialize)]
struct WebDriverReply {
    value: WebDriverValue,
}

/// The fields that we read of a new session, an error or a status.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct WebDriverValue {
    session_id: Option<String>,
    capabilities: Capabilities,
    message: Option<String>,
    ready: bool,
}

#[derive(Default, Deserialize)]
struct Capabilities {
    #[serde(rename = "se:cdp", default, deserialize_with = "crate::types::lenient")]
    cdp: Option<String>,
}

/// One WebDriver session. The Grid takes it back by itself if it is neither renewed nor given back.
#[derive(Clone)]
pub struct Lease {
    grid: Address,
    id: String,
}

impl Lease {
    pub async fn acquire(grid: &Address, headed: bool, time_limit: Duration) -> Result<(Self, Connection), Error> {
        let refused = |cause: &str| {
            let cause: String = cause.lines().next().unwrap_or_default().chars().take(300).collect();
            let grid = grid.label();
            unavailable(format!("the Grid at {grid} gave no browser: {cause:?}; check that it has a free Chrome node"))
        };
        let asked =
            grid.join("session").request::<WebDriverReply>("POST", Some(capabilities(grid, headed)), time_limit).await;
        let (status, reply) = asked.map_err(|cause| refused(&cause))?;
        let reply = reply.value;
        let Some(id) = &reply.session_id else {
            return Err(refused(&reply.message.unwrap_or_else(|| format!("status {status}"))));
        };
        let lease = Self::resume(grid, id);
        let connection = match reply.capabilities.cdp.and_then(|socket| grid.websocket(&socket)) {
            Some(socket) => endpoint::connect(&socket, time_limit).await,
            None => Err(refused("its session has no se:cdp address")),
        };
        if connection.is_err() {
            lease.release().await;
        }
        Ok((lease, connection?))
    }

    /// A lease that an earlier daemon took.
    pub fn resume(grid: &Address, id: &str) -> Self {
        Self { grid: grid.clone(), id: id.to_owned() }
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    /// Keeps the session alive. A Grid's idle timeout ignores websocket traffic.
    pub async fn renew(&self) {
        let _ =
            self.grid.join(&format!("session/{}/timeouts", self.id)).request::<()>("GET", None, SHORT_REQUEST).await;
    }

    pub async fn release(&self) {
        let _ = self.grid.join(&format!("session/{}", self.id)).request::<()>("DELETE", None, SHORT_REQUEST).await;
    }
}

/// Says that the Grid has a browser to give, without taking one.
pub async fn grid_status(grid: &Address) -> Result<String, Error> {
    let label = grid.label();
    let cause = match grid.join("status").request::<WebDriverReply>("GET", None, SHORT_REQUEST).await {
        Ok((_, status)) if status.value.ready => return Ok(format!("the Grid at {label} is ready")),
        Ok((status, _)) => format!("it answered with status {status}, but is not ready"),
        Err(cause) => cause,
    };
    Err(unavailable(format!("the Grid at {label} cannot be used: {cause}; check the address and its nodes")))
}

fn capabilities(grid: &Address, headed: bool) -> Value {
    let mut arguments = [flags::AUTOMATION, if headed { &[] } else { flags::HEADLESS }].concat();
    // A Grid on this machine most likely runs as we do, and as root Chrome does not start with its sandbox.
    if grid.is_local() && rustix::process::geteuid().is_root() {
        arguments.push("--no-sandbox");
    }
    json!({ "capabilities": { "alwaysMatch": {
        "browserName": "chrome",
        "unhandledPromptBehavior": "ignore",
        "goog:chromeOptions": { "args": arguments },
    } } })
}
