//! Several inputs in one command. Each is a whole action, with its own checks; only the report is shared.

mod all;
pub mod fields;
pub mod net;
pub mod outcome;
pub mod probe;
pub mod run;
pub mod start;
mod undone;
