//! The DevTools connection to one browser, and the ways to get one: find and launch it, attach to it, or borrow it
//! from a Selenium Grid. The connection pairs replies with calls and routes events. It holds no page state, and
//! keeps a reply's bytes as they came.

mod address;
mod connection;
pub mod cookies;
mod endpoint;
mod envelope;
mod error;
pub mod events;
mod find;
mod flags;
mod grid;
pub mod keeper;
mod keyring;
mod launch;
mod pipe;
mod process;
mod profile;
mod raw;
mod start;
mod transport;
pub mod types;
mod websocket;

use browse_protocol::{Code, Error};

pub use address::{Address, Proxy};
pub use connection::{Call, Channel, Connection, ListenerGuard};
pub use endpoint::Endpoint;
pub use error::{CdpError, NetError, RemoteKind};
pub use events::Event;
pub use find::find_browser;
pub use flags::Launch;
pub use grid::{Lease, grid_status};
pub use launch::Launched;
pub use process::Process;
pub use profile::{
    default_profile, download_staging, is_own_profile, profile_in_use, remove_unfinished_downloads, snap_name,
};
pub use raw::Raw;

fn unavailable(message: impl Into<String>) -> Error {
    Error::new(Code::BrowserUnavailable, message)
}
