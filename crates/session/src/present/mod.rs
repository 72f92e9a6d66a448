//! Outcomes and failures as text, JSON or a script's digest. Only this folder knows formats, budgets and advice.
//!
//! Each outcome fills in a [`report::Report`] through its [`Outcome`] implementation, and the [`Presenter`] adds what
//! happened meanwhile and picks the format.

mod action;
mod batch;
pub mod budget;
mod conditions;
mod debugging;
mod documents;
mod effects;
mod expect;
mod history;
mod logins;
mod logs;
mod names;
mod network;
mod notes;
mod pages;
mod playwright;
mod presenter;
mod recording;
mod records;
mod refusal;
mod report;
mod screenshot;
mod signature;
mod strict;
mod survey;
mod tabs;
mod tools;
mod verdict;
mod window;

pub(crate) use self::history::corrections;
pub(crate) use self::pages::stored_comparison;
pub(crate) use self::presenter::{Outcome, Presenter};
pub(crate) use self::recording::{problem_lines, recorded_step};
pub(crate) use self::records::progress;
pub(crate) use self::refusal::{error, name_seen_elsewhere};
