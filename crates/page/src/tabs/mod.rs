//! The tabs of a session, their frames, and the CDP events that keep both up to date.

pub(crate) mod clipboard;
pub(crate) mod dialog;
pub(crate) mod emulate;
pub(crate) mod emulation;
pub(crate) mod events;
pub(crate) mod frames;
pub(crate) mod list;
pub(crate) mod parts;
pub(crate) mod session_state;
pub(crate) mod setup;
pub(crate) mod side_tab;
pub(crate) mod state;
pub(crate) mod tab;
