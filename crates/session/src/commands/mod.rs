//! A function for each command, and the one place that picks among them.

pub mod clipboard;
pub mod cookies;
pub mod diff;
pub mod dispatch;
pub mod download;
pub mod emulate;
pub mod eval;
pub mod expect;
pub mod extract;
pub mod get;
pub mod logs;
pub mod mock;
pub mod network;
pub mod read;
pub mod save;
pub mod screenshot;
pub mod state;
pub mod survey;
pub mod tabs;
pub mod text;
pub mod tools;
pub mod view;
pub mod wait;
pub mod window;
