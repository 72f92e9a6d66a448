//! The live tabs of one session: their frames, reading them, real input, and waiting for what input started.
//!
//! Every wait spends from one [`Deadline`], and every call to a page is raced against its dialogs. Checks are
//! retried; input is sent once. The scripts under `js/` are the half of this crate that runs in the page.

mod agent;
mod aim;
mod choose;
mod date;
mod deadline;
mod downloads;
mod drag;
mod eval;
mod events;
mod fault;
mod field;
mod frames;
mod hub;
mod intercept;
mod journal;
mod keyboard;
mod keys;
mod navigate;
mod picture;
mod pointer;
mod read;
mod scripts;
mod scroll;
mod settle;
mod tab;
mod tabs;
mod upload;
mod walk;

pub use agent::{ElementHandle, Presence};
pub use aim::{Aim, Needs, Obstacle, Point};
pub use choose::match_option;
pub use deadline::Deadline;
pub use downloads::create_unique;
pub use eval::Evaluated;
pub use fault::Fault;
pub use field::{Field, FieldKind, Purpose};
pub use hub::{Dialog, Message, Notice, SessionState, Settings};
pub use journal::{ConsoleEntry, Mark, RequestEntry, clip, short_url, without_credentials};
pub use keys::Chord;
pub use navigate::{Arrival, Travel, load_failure};
pub use picture::Picture;
pub use pointer::{Landing, Press, Slip};
pub use read::{Capture, Freshness, PageSnapshot};
pub use scroll::Scrolled;
pub use settle::{After, Settled};
pub use tab::{Location, Tab};
pub use tabs::Tabs;
