//! The live tabs of one session: their frames, snapshots, trusted input, and waiting for what an input started.
//!
//! All waits of a command share one [`Deadline`], and a call to a page ends early when a dialog opens. Checks are
//! retried; input is sent only once. The scripts under `js/` run in the page: `js/isolated` in our isolated world,
//! and `js/main` in the page's main world.
//!
//! `tabs/` defines [`Tab`] and feeds it events. Each other folder does one job through a type of its own, such as
//! [`Reader`] or [`Pointer`], and keeps its part of the tab's state in a type whose fields are private to the folder.

mod calls;
mod copied;
mod deadline;
mod fault;
mod input;
mod network;
mod read;
mod scripts;
mod tabs;
mod timeline;
mod tools;
mod urls;
mod video;
mod wait;

pub use browse_view::clip;
pub use copied::Copied;
pub use deadline::Deadline;
pub use fault::Fault;
pub use input::aim::{Aim, Obstacle, Requirements};
pub use input::choose::match_option;
pub use input::editor::EditorText;
pub use input::field::{ByScript, Field, FieldKind, Purpose};
pub use input::gesture::{Point, Press};
pub use input::journal::{Located, Portion, Sent};
pub use input::keys::{Chord, Modifiers};
pub use input::pointer::{ClickOutcome, MissedRelease};
pub use input::remote::{ListedOption, RemoteInput};
pub use input::scroll::Scrolled;
pub use input::widgets::{Branch, Calendar, CalendarLevel, Entry, InlineEditor, Palette, Popup, Transfer, Widget};
pub use network::console::ConsoleEntry;
pub use network::downloads::{safe_name, too_large};
pub use network::exchange::{Exchange, Headers, Phases};
pub use network::fetch::{Fetched, Sink};
pub use network::log::{LogPosition, RequestEntry};
pub use network::mocks::ActiveMock;
pub use read::capture::{Capture, PageSnapshot, ShownPdf};
pub use read::overflow::Overflow;
pub use read::screenshot::{Area, Screenshot};
pub use read::snapshot::Freshness;
pub use read::source::Link;
pub use read::storage::{Database, Storage};
pub use scripts::eval::Evaluated;
pub use scripts::world::{ElementHandle, Presence};
pub use tabs::dialog::Dialog;
pub use tabs::list::Tabs;
pub use tabs::parts::{Fields, InputLog, Keyboard, Logs, Navigator, Pointer, Reader, Runtime, Tools, Waiter, Widgets};
pub use tabs::session_state::{BrowserTraits, SessionState, Settings};
pub use tabs::tab::{Location, Tab};
pub use timeline::{Cursor, Message, Notice, Timeline};
pub use tools::call::{Tool, ToolEnd};
pub use urls::{short_url, without_credentials};
pub use video::camera::{Camera, Frame};
pub use video::encoder::{Chunk, Picture, VideoEncoder, VideoFormat};
pub use wait::navigate::{Navigation, NavigationOutcome, load_failure};
pub use wait::pending::{After, Busy};
pub use wait::settle::Settled;
