//! Navigating, and waiting for the work that a load or an action started.

pub(crate) mod arrival;
pub(crate) mod navigate;
pub(crate) mod pending;
pub(crate) mod settle;
