//! The DevTools connection to one browser, and the ways to get one: find and launch it, attach to it, or borrow it
//! from a Selenium Grid. The connection pairs replies with calls and routes events. It knows nothing of pages, and
//! keeps a reply's bytes as they came.

mod address;
mod connection;
pub mod cookies;
mod endpoint;
mod envelope;
mod find;
mod flags;
mod grid;
mod launch;
mod pipe;
mod process;
mod profile;
mod raw;
mod transport;
mod websocket;

use browse_protocol::{Code, Error};

pub use address::{Address, Proxy};
pub use connection::{Call, CdpError, Channel, Connection, Event, Listening};
pub use endpoint::Endpoint;
pub use find::find_browser;
pub use grid::{Lease, grid_status};
pub use launch::{Launch, Launched};
pub use process::Process;
pub use profile::{default_profile, profile_in_use};
pub use raw::Raw;

fn unavailable(message: impl Into<String>) -> Error {
    Error::new(Code::BrowserUnavailable, message)
}
