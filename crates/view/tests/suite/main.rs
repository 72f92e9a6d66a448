//! The pure side of views, on trees in Chrome's format that are built here. `tests/` at the top has the real browser.

mod batches;
mod collected;
mod diffs;
mod names;
mod page;
mod properties;
mod redraws;
mod trees;
mod uids;
