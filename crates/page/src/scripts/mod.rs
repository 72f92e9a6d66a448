//! Running JavaScript in a page: our own scripts under `js/`, and the user's `eval`.

pub(crate) mod bundle;
pub(crate) mod eval;
pub(crate) mod init;
pub(crate) mod owners;
mod syntax;
pub(crate) mod world;

#[cfg(test)]
mod contract;
