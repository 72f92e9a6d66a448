//! The live tabs of one session: their frames, reading them, real input, and waiting for what input started.
//!
//! Every wait spends from one [`Deadline`], and every call to a page is raced against its dialogs. Checks are
//! retried; input is sent once. The scripts under `js/` are the half of this crate that runs in the page.

mod deadline;
mod fault;
mod input;
mod network;
mod read;
mod scripts;
mod tabs;
mod timeline;
mod wait;

pub use deadline::Deadline;
pub use fault::Fault;
pub use input::aim::{Aim, Obstacle, Point, Requirements};
pub use input::choose::match_option;
pub use input::field::{Field, FieldKind, Purpose};
pub use input::keys::Chord;
pub use input::pointer::{ClickOutcome, MissedRelease, Press};
pub use input::scroll::Scrolled;
pub use network::downloads::create_unique;
pub use network::log::{ConsoleEntry, LogPosition, RequestEntry, clip, short_url, without_credentials};
pub use read::screenshot::Screenshot;
pub use read::snapshot::{Capture, Freshness, PageSnapshot};
pub use scripts::eval::Evaluated;
pub use scripts::world::{ElementHandle, Presence};
pub use tabs::list::Tabs;
pub use tabs::session_state::{Dialog, SessionState, Settings};
pub use tabs::tab::{Location, Tab};
pub use timeline::{Cursor, Message, Notice, Timeline};
pub use wait::navigate::{Navigation, NavigationOutcome, load_failure};
pub use wait::settle::{After, Settled};
