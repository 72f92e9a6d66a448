//! One named session: its tabs, its uids and its commands. Commands of one session run in turn; sessions share a
//! browser and a store, and nothing that one waits for holds up another.
//!
//! | folder | job |
//! |---|---|
//! | `commands/` | a function for each command, which returns a typed outcome or a typed [`failure::Failure`] |
//! | `action/` | resolve the target, check it, perform the input, observe the page, and decide the verdict |
//! | `present/` | outcomes and failures as text, JSON or a script's digest; all wording, budgets and advice |

mod action;
mod carry_over;
mod commands;
mod context;
mod failure;
mod history;
mod inbox;
mod init_scripts;
mod locate;
mod meaning;
mod options;
mod outcome;
mod page_view;
mod present;
mod recording;
pub mod schema;
mod secrets;
mod session;
mod strict;

pub use carry_over::CarryOver;
pub use session::{Session, Setup, Summary, diff_stored};
