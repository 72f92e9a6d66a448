//! The DevTools connection to one browser, and the ways to get one: find and launch it, attach to it, or borrow it
//! from a Selenium Grid. The connection pairs replies with calls and routes events. It knows nothing of pages, and
//! keeps a reply's bytes as they came.

mod connection;
mod envelope;
mod pipe;
mod raw;
mod transport;
mod websocket;

pub use connection::{Call, CdpError, Channel, Connection, Event, Listening};
pub use raw::Raw;
