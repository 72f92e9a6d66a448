//! The socket: holding the home's lock, accepting clients, and routing their requests.

mod connection;
mod dispatch;
mod home_lock;
mod main_loop;
mod status;

pub use home_lock::HomeLock;
pub use main_loop::{idle_time, run};
