//! The commands that need no daemon. Each returns data, which `present` renders.

pub mod doctor;
pub mod model;
pub mod recover;
pub mod store;
