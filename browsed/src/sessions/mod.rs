//! The sessions: queues each one's commands, connects it to a browser, and closes it. No session waits for another.

mod close;
mod connect;
mod entry;
mod no_page;
mod registry;
mod run;
mod window;

pub use entry::{Client, SessionEntry};
pub use registry::Registry;
