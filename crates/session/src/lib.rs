//! One named session: its tabs, its uids, and a handler for each command. Commands of one session run in turn;
//! sessions share a browser and a store, and nothing that one waits for holds up another.
//!
//! A handler gathers facts into a [`report::Report`]; text, JSON and a script's digest are renderings of that.

mod act;
mod changes;
mod combobox;
mod compare;
mod cookies;
mod crawl;
mod extract;
mod inbox;
mod input;
mod logs;
mod look;
mod news;
mod offer;
mod options;
mod pictures;
mod readback;
mod refusal;
mod report;
mod script;
mod session;
mod state;
mod tabs;
mod target;
mod turn;
mod verdict;
mod visit;
mod wait;
mod watch;

pub use compare::diff_stored;
pub use session::{Session, Setup, Summary};
