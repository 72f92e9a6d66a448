//! Turns stored accessibility trees, and the few DOM facts that they lack, into views, answers and differences.
//! It needs no browser, socket or clock.
//!
//! A [`Tree`] for each frame and the [`Facts`] make a [`Document`], which is laid out as lines. [`view`] prints all
//! of them, the most important, or those that answer a query; [`diff`] compares two documents' lines; [`Uids`] numbers
//! what is printed, and knows when a number no longer means what it did.

mod diff;
mod document;
pub mod facts;
mod fields;
mod find;
mod flags;
mod identity;
mod query;
mod read;
mod records;
mod render;
mod role;
mod text;
mod tokens;
mod tree;
mod uids;
mod views;

pub use diff::{Change, ChangeKind, Diff, DiffOptions, diff};
pub use document::{Document, ElementInfo};
pub use facts::*;
pub use find::{Found, OptionMatch, Scope, Want, match_option, normalize_option};
pub use query::matching_nodes;
pub use read::{MarkdownPage, read};
pub use records::{Collected, Record, Records, records, records_like};
pub use text::{clip, clip_escaped, escape, is_loading_text, quote};
pub use tokens::{count_tokens, load_tokenizer};
pub use tree::{Tree, TreeError};
pub use uids::{Standing, Uids};
pub use views::{
    DEFAULT_BUDGET, Options, PageMessage, Rows, SIGN_IN_WALL, Seen, ShownElement, View, messages, page_messages, view,
};
