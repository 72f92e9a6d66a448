//! Request interception, downloads, and the request and console logs.

pub(crate) mod active_downloads;
pub(crate) mod awaited_download;
pub(crate) mod console;
pub(crate) mod downloads;
pub(crate) mod exchange;
pub(crate) mod fetch;
pub(crate) mod inspect;
pub(crate) mod intercept;
pub(crate) mod known_frames;
pub(crate) mod late_requests;
pub(crate) mod log;
pub(crate) mod mocks;
pub(crate) mod set_mocks;
pub(crate) mod state;
pub(crate) mod workers;
