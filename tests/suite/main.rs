//! The real binaries against a real browser, a file for each topic.

mod attach;
mod command_line;
mod confinement;
mod daemon;
mod exactness;
mod extract;
mod faults;
mod launching;
mod logins;
mod mcp;
mod options;
mod queries;
mod recipes;
mod scripts;
mod sessions;
mod store;
mod views;
