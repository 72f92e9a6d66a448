//! `extract`: the records of one page, of every page of a pager, or of a list that must be scrolled.

mod arrival;
pub mod crawl;
mod json;
mod pager;
pub mod run;
mod scroll;
