//! The one vocabulary of `browse` and `browsed`: requests, replies, errors, their framing on the socket, and the
//! paths and limits that both sides must agree on. The command line, `run` and `mcp` all build the same [`Request`].

mod action;
mod command;
mod error;
mod home;
pub mod limits;
mod options;
mod request;
mod target;
pub mod url;
pub mod wire;

pub use action::{Act, Action, Direction};
pub use command::{Command, Extract, RecordFormat, Rows, Screenshot, Until, ViewOptions};
pub use error::{Code, Error};
pub use home::{Home, private_dir};
pub use options::{BrowserOptions, Secret, SessionOptions, Viewport};
pub use request::{Answer, Format, Reply, Request};
pub use target::Target;
