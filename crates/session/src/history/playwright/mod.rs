//! The steps of the history as a test for `@playwright/test`.
//!
//! A script names its targets as we see them, guesses included. A test cannot, so an action's code is made from the
//! inputs that were really sent, whose locators the tab's input log has proved unique at that moment.

mod actions;
mod checks;
mod code;
mod commands;
mod inputs;
mod locators;
mod statement;

pub(crate) use self::actions::{Acted, of_action};
pub(crate) use self::checks::{Condition, area, of_expectation};
pub(crate) use self::code::Code;
pub(crate) use self::commands::{of_answer, of_command, of_link_download, open};
pub(crate) use self::statement::{Statement, TestStep};

/// The functions that a test may call. Each starts with a comment, after an empty line.
pub(crate) const HELPERS: &str = include_str!("helpers.js");
