//! The live page of `window show --web`: a loopback server that shows a session's current tab to one person, and
//! passes on their input. The page holds the session's logins, so `gate.rs` decides about every request.

mod gate;
mod server;
mod viewer;

pub use server::LivePage;
pub use viewer::Host;
