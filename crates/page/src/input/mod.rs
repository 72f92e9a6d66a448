//! Trusted mouse and keyboard input, and the actionability checks that precede it.

pub(crate) mod action;
pub(crate) mod aim;
pub(crate) mod choose;
pub(crate) mod date;
pub(crate) mod date_parts;
pub(crate) mod drag;
pub(crate) mod editor;
pub(crate) mod field;
pub(crate) mod gesture;
pub(crate) mod journal;
pub(crate) mod keyboard;
pub(crate) mod keys;
mod mac_commands;
pub(crate) mod modifier_bits;
mod noting;
pub(crate) mod pointer;
pub(crate) mod remote;
pub(crate) mod scroll;
pub(crate) mod state;
pub(crate) mod steps;
pub(crate) mod upload;
pub(crate) mod widgets;
