//! Launching, attaching to and releasing browsers, and backing up their cookies.

mod browser;
pub mod cookie_backup;
mod extensions;
mod pool;
pub mod source;

pub use browser::{Browser, call_failed};
pub use cookie_backup::CookieBackup;
pub use pool::BrowserPool;
pub use source::BrowserSource;
