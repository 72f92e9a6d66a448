//! The types that `browse` and `browsed` share: requests, replies, errors and their framing on the socket, what each
//! command may do, and the paths and limits that both sides must agree on. The command line, `run` and `mcp` all build
//! the same [`Request`].

mod action;
mod batch;
mod command;
mod condition;
pub mod credentials;
mod debugging;
pub mod devices;
mod error;
mod expect;
mod files;
mod goal;
mod home;
pub mod limits;
mod options;
mod outcome;
mod parts;
pub(crate) mod permissions;
pub mod policy;
pub mod redact;
mod request;
pub mod roles;
pub mod sandbox;
mod target;
pub mod text;
mod traits;
pub mod url;
mod verb;
pub(crate) mod view_options;
pub mod wire;

pub use action::{Act, Action, ClickKind, Direction, Edit, Place};
pub use batch::{Batch, Inputs, Member, RecordKey};
pub use command::{
    Branch, Command, Download, DownloadSource, Extract, HistoryFormat, PagerControl, Probe, RecordFormat, Screenshot,
    Until,
};
pub use condition::{Comparison, Condition};
pub use debugging::{Emulation, Mock, MockCommand, Window};
pub use error::{Code, Error};
pub use expect::{Expectation, Strictness};
pub use files::{NewFile, move_to_new, own_executable, private_dir, write_atomically};
pub use goal::{GoalCheck, Survey, SurveyRequest, SurveyedControl, SurveyedDialog, SurveyedOption};
pub use home::Home;
pub use options::{BrowserOptions, Extension, Secret, SessionOptions, Viewport};
pub use outcome::{
    Activity, BrowserKind, BrowserStatus, Closed, DaemonOutcome, DaemonStatus, LaunchStatus, SessionStatus, TokenStats,
};
pub use permissions::{LoginUse, PageUse, Scope, Traits, VariableUse};
pub use request::{Answer, Format, Reply, Request, Response};
pub use target::Target;
pub use verb::{Argument, ElementKind, Pointer, Verb, VerbSpec};
pub use view_options::{Rows, ViewOptions};
