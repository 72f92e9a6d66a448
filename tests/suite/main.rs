//! The real binaries against a real browser, a file for each topic.

mod command_line;
mod mcp;
mod recipes;
mod scripts;
mod store;
