//! Moving pictures of a session: taking them, and encoding them.

pub(crate) mod camera;
pub(crate) mod encoder;
